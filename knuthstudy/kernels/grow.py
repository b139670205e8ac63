"""Growing a subtree, depth first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.bits import is_raised, signed
from knuthstudy.kernels.choose import choose
from knuthstudy.kernels.compiling import inlined, kernel
from knuthstudy.kernels.pools import MEMBER, Pool, Turns, copies_in_code, reply_of, turns_of
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Integers, Tables
from knuthstudy.kernels.workspace import State, Work
from knuthstudy.rules.game import History
from knuthstudy.rules.nodes import NODE, Nodes
from knuthstudy.rules.strategy import MAX_GUESSES

UNCHOSEN = -1  # in place of the probe of a node that is left for another task
SKIPPED = 2**32 - 1  # in place of where a part goes: it needs no pool here
Tally = NDArray[np.uint32]  # a number for each reply

# A pool waiting for its node is a slice of one of two buffers. Its parts go to the same slice of the other.
PENDING = np.dtype([("start", np.int64), ("size", np.int64), ("reply", np.int64), ("depth", np.int64)])


class Growth(NamedTuple):
    """The buffers of one subtree."""

    pool: Pool
    spare: Pool
    replies: Bytes
    turns: Turns
    pending: NDArray[np.void]
    nodes: Nodes


def grow(tables: Tables, work: Work, pool: Pool, history: History, script: Sequence[int], largest: int) -> Nodes:
    """The subtree of the history's pool, which it overwrites. Parts above `largest` are left unchosen.

    While it lasts, the script gives the probes: the first node's, then those for pools of three or more codes.
    """
    size = len(pool)
    growth = Growth(
        pool,
        np.empty(size, MEMBER),
        np.empty(size, np.uint8),
        turns_of(tables, history, room=MAX_GUESSES),
        np.empty(min(size, MAX_REPLIES * MAX_GUESSES), PENDING),
        np.empty(2 * min(size, MAX_REPLIES * (largest + 1)), NODE),  # a node wins a code or has two parts
    )
    count = _grow(tables, work, growth, len(history), np.array(script, np.int64), largest)
    return growth.nodes[:count].copy()


@kernel
def _grow(tables: Tables, work: Work, growth: Growth, top: int, script: Integers, largest: int) -> int:
    _push(growth, 0, 0, len(growth.pool), growth.turns[top - 1]["reply"] if top else 0, top)
    tally, count, waiting, scripted = work.state["tally"], 0, 1, 0
    while waiting and not is_raised(work.stop):
        waiting -= 1
        node, entry = growth.nodes[count], growth.pending[waiting]
        start, size, depth = entry["start"], entry["size"], entry["depth"]
        node["pool_size"], node["guess_count"] = size, depth + 1
        node["blacks"], node["whites"] = tables.replies[entry["reply"], 0], tables.replies[entry["reply"], 1]
        source, target = (growth.spare, growth.pool) if depth - top & 1 else (growth.pool, growth.spare)
        count += 1
        if depth > top and size > largest:
            node["probe"], node["largest_part"], node["wins"] = UNCHOSEN, 0, False
        elif depth > top and size == 1 and work.state["shortcuts"]:
            node["probe"], node["largest_part"], node["wins"] = source[start]["code"], 1, True
            _account(tables, work.state, 1, 1)
        else:
            pool = source[start : start + size]
            if scripted < len(script) and (depth == top or size > 2):
                probe, scripted = script[scripted], scripted + 1
            else:
                probe = choose(tables, work, pool, growth.turns, depth)
                if is_raised(work.stop):  # the choice was cut short, and may be no code at all
                    break
                _account(tables, work.state, size, work.state["weighed"])
            node["probe"] = growth.turns[depth]["probe"] = probe
            _score(tables, tally, growth.replies, pool, probe)
            waiting = _push_parts(tables.win, tally, growth, node, waiting, largest)
            _move_members(tally, growth.replies, pool, target)
    return count


@inlined
def _account(tables: Tables, state: State, size: int, weighed: int) -> None:
    candidates = size if state["pool_only"] else tables.probe_count
    evaluated = min(weighed, candidates)  # a member can be weighed twice
    state["evaluated"] += evaluated
    state["excluded"] += candidates - evaluated


@inlined
def _push(growth: Growth, waiting: int, start: int, size: int, reply: int, depth: int) -> None:
    entry = growth.pending[waiting]
    entry["start"], entry["size"], entry["reply"], entry["depth"] = start, size, reply, depth


@inlined
def _score(tables: Tables, tally: Tally, replies: Bytes, pool: Pool, probe: int) -> None:
    """Notes each member's reply, and tallies the replies."""
    copies = copies_in_code(probe, tables.pegs, tables.max_copies)
    for reply in range(MAX_REPLIES):
        tally[reply] = 0
    for number in range(len(pool)):
        replies[number] = reply = reply_of(tables, pool[number], probe, copies)
        tally[reply] += 1


@inlined
def _push_parts(win: int, tally: Tally, growth: Growth, node: np.void, waiting: int, largest: int) -> int:
    """Pushes the parts, the lowest reply on top, and turns each one's tally into its place. Returns the height."""
    start, depth = growth.pending[waiting]["start"], growth.pending[waiting]["depth"]  # still the node's own entry
    node["wins"], node["largest_part"] = tally[win], 1
    tally[win] = SKIPPED
    for reply in range(win - 1, -1, -1):
        size = signed(tally[reply])
        if size:
            _push(growth, waiting, start, size, reply, depth + 1)
            node["largest_part"] = max(size, node["largest_part"])
            tally[reply] = start if size <= largest else SKIPPED
            waiting, start = waiting + 1, start + (size if size <= largest else 0)
    return waiting


@inlined
def _move_members(places: Tally, replies: Bytes, pool: Pool, target: Pool) -> None:
    for number in range(len(pool)):
        place = places[replies[number]]
        if place != SKIPPED:
            target[place]["code"], target[place]["bag"] = pool[number]["code"], pool[number]["bag"]
            places[replies[number]] = place + 1
