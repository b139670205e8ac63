"""The pool of any history. Before the first turn a formula describes it, so Numba is loaded only after that."""

from knuthstudy.rules.game import Code, History, Reply, Rules
from knuthstudy.rules.openings import first_parts
from knuthstudy.run import Run
lazy from knuthstudy.solver.node import lowest_codes, part_sizes

LISTED = 100  # the most codes that an answer lists


def secrets_after(rules: Rules, history: History, limit: int | None, run: Run) -> list[str]:
    """The codes that fit the turns, in order: all of them, or the first `limit`."""
    if not history:
        return rules.first_secrets(limit)
    return lowest_codes(rules, history, limit, run)


def parts_after(rules: Rules, history: History, probe: Code, run: Run) -> dict[Reply, int]:
    """The number of codes that fit the turns and give each reply to the probe."""
    if not history:
        return first_parts(probe, rules)
    return part_sizes(rules, history, probe, run)
