"""Reading Knuth's notation: each plan is played out, and each count is checked against its pool."""

import numpy as np

from knuthstudy.formats.columns import pack_all
from knuthstudy.formats.growth import Growth, Parts
from knuthstudy.formats.knuth_slots import slots
from knuthstudy.formats.knuth_syntax import Entry, Outline, Plan, parse
from knuthstudy.formats.lines import TOO_DEEP, LineError, read_probe
from knuthstudy.memory import require_memory
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.nodes import Nodes
from knuthstudy.rules.scoring import all_codes
from knuthstudy.rules.strategy import MAX_GUESSES

Split = dict[Reply, int]  # the size of each part of one pool
BYTES_A_CODE = 400
LOWEST = ""  # the probe of an implied ending


def read_knuth(text: str, rules: Rules) -> Nodes:
    """The tree that the text describes."""
    outline = parse(text)
    if outline.root.size != rules.secret_count:
        raise LineError(
            outline.root.line,
            f"the text starts with {outline.root.size:,} codes, but {rules} has {rules.secret_count:,}. "
            "Name its game with --pegs, --colors, --symbols or --no-repeats.",
        )
    # With implied endings, a very short text can describe a very large tree.
    require_memory(BYTES_A_CODE * rules.secret_count, f"Importing {rules}")
    growth = Growth(rules, pack_all(all_codes(rules)))
    plans = [_plan_of(outline.root, outline)]
    while plans:
        if growth.guesses == MAX_GUESSES:
            raise LineError(plans[0].line, TOO_DEEP)
        lowest = growth.secrets[growth.leaders].tolist()
        parts = growth.play(np.array([_probe_of(*pair, rules) for pair in zip(plans, lowest, strict=True)]))
        splits = zip(plans, _splits(parts, len(plans)), strict=True)
        plans = [child for plan, split in splits for child in _next_plans(plan, split, outline, rules)]
    return growth.nodes()


def _plan_of(entry: Entry, outline: Outline) -> Plan:
    if isinstance(entry.plan, str):
        return outline.plans[entry.plan]
    if entry.plan is None and entry.size > 2:
        raise LineError(entry.line, f"the count {entry.size} has no probe. Only 1 and 2 may stand alone.")
    return entry.plan or Plan(entry.line, LOWEST, [])


def _probe_of(plan: Plan, lowest: int, rules: Rules) -> int:
    if plan.probe == LOWEST:
        return lowest
    # An x may also be a colour, so only one past the last peg is a mark.
    marked = plan.probe[rules.pegs :] in ("x", "X", "*")
    return read_probe(plan.probe[:-1] if marked else plan.probe, plan.line, rules)


def _splits(parts: Parts, pools: int) -> list[Split]:
    splits: list[Split] = [{} for _ in range(pools)]
    for pool, blacks, whites, size in zip(*(column.tolist() for column in parts), strict=True):
        splits[pool][Reply(blacks, whites)] = size
    return splits


def _next_plans(plan: Plan, split: Split, outline: Outline, rules: Rules) -> list[Plan]:
    """The plans for the parts that do not win, in order of reply."""
    replies = [reply for reply in split if reply.blacks < rules.pegs]
    if not plan.groups:
        return [plan._replace(probe=LOWEST)] * len(replies)
    entries = _entries_by_reply(plan, rules.pegs)
    for reply, entry in entries.items():
        _check_entry(entry, reply, split.get(reply, 0), plan.probe, rules.pegs)
    return [_plan_of(entries[reply], outline) for reply in replies]


def _entries_by_reply(plan: Plan, pegs: int) -> dict[Reply, Entry]:
    if len(plan.groups) != pegs + 1:
        raise LineError(
            plan.line,
            f"the list after {plan.probe} needs {pegs + 1} groups, for 0 to {pegs} blacks, but has {len(plan.groups)}.",
        )
    entries: dict[Reply, Entry] = {}
    for replies, group in zip(slots(pegs, len(plan.groups[pegs - 1]) == 2), plan.groups, strict=True):
        if len(group) != len(replies):
            raise LineError(
                group[0].line,
                f"in the list after {plan.probe}, the group for blacks = {replies[0].blacks} "
                f"has length {len(group)} and should have {len(replies)}.",
            )
        entries.update(zip(replies, group, strict=True))
    return entries


def _check_entry(entry: Entry, reply: Reply, size: int, probe: str, pegs: int) -> None:
    if entry.size != size:
        fault = f"has the count {entry.size:,}, which should be {size:,}"
    elif entry.plan and (size == 0 or reply.blacks == pegs):
        fault = "leaves nothing to find, so no probe may follow it"
    else:
        return
    raise LineError(entry.line, f"the reply {reply.blacks},{reply.whites} to {probe} {fault}.")
