"""The parts of the probe being tried: finding them, and sharing the budget between them."""

import numpy as np

from knuthstudy.kernels.bits import unsigned
from knuthstudy.kernels.compiling import inlined, view
from knuthstudy.kernels.exact.bounds import counting_bound, member_bound
from knuthstudy.kernels.exact.memo import Key, recall
from knuthstudy.kernels.exact.search import IMPOSSIBLE, TURN_WORDS, Frame, Indexes, Search
from knuthstudy.kernels.pools import copies_in_code, reply_of
from knuthstudy.kernels.tables import Tables


@inlined
def split(tables: Tables, search: Search, level: int, pool: Indexes, probe: int, budget: int) -> int:
    """A bound on the probe's total. If that is under the budget, its parts of three or more codes are open."""
    frame, tally, count = search.frames[level], search.tally, 0
    copies, parts = copies_in_code(probe, tables.pegs, tables.max_copies), frame["parts"]
    for number in range(len(pool)):
        reply = reply_of(tables, search.members[unsigned(pool[number])], probe, copies)
        search.replies[number] = parts[unsigned(count)]["reply"] = reply
        count += tally[reply] == 0
        tally[reply] += 1
    total = len(pool) - tally[tables.win]  # the winning part needs no further guess
    start, frame["open"], frame["current"] = frame["end"] - len(pool), 0, -1
    for number in range(count):
        reply = parts[number]["reply"]
        size, tally[reply] = tally[reply], 0
        low = counting_bound(size, frame["most_parts"], frame["guesses"] - (reply != tables.win))
        total += low
        if size > 2:
            _open(frame, reply, start, size, low)
            start += size
    if count == 1 < len(pool):  # a probe that tells nothing
        return max(total, IMPOSSIBLE)
    if total < budget:
        _gather_parts(search, frame, pool, start)
    return total


@inlined
def _open(frame: Frame, reply: int, start: int, size: int, low: int) -> None:
    """Inserts a part among the open ones, which run from the smallest to the largest."""
    parts, place = frame["parts"], frame["open"]
    while place and parts[place - 1]["size"] > size:
        parts[place], place = parts[place - 1], place - 1
    part = parts[place]
    part["reply"], part["start"], part["size"], part["low"], part["is_exact"] = reply, start, size, low, False
    frame["open"] += 1


@inlined
def _gather_parts(search: Search, frame: Frame, pool: Indexes, spare: int) -> None:
    """Writes each open part's members to its place. The others all go to the spare place."""
    tally = search.tally
    for number in range(frame["open"]):
        tally[frame["parts"][number]["reply"]] = frame["parts"][number]["start"] - spare
    for number in range(len(pool)):
        offset = tally[search.replies[number]]
        search.indexes[unsigned(spare + offset)] = pool[number]
        tally[search.replies[number]] = offset + (offset < 0)
    for number in range(frame["open"]):
        tally[frame["parts"][number]["reply"]] = 0


@view
def enter_part(search: Search, level: int, part: np.void) -> Indexes:
    """Makes a part the pool of the next level."""
    frame, below = search.frames[level], search.frames[level + 1]
    search.turns[search.depth + level]["reply"] = part["reply"]
    below["guesses"], below["most_parts"] = frame["guesses"] - 1, frame["most_parts"]
    below["end"] = frame["end"] + part["size"] + 1
    return search.indexes[part["start"] : part["start"] + part["size"]]


@view
def key_of(search: Search, level: int, pool: Indexes) -> Key:
    """What a pool's total depends on, besides the guesses left."""
    return pool if search.exhaustive else search.turn_words[: (search.depth + level) * TURN_WORDS]


@inlined
def raise_bounds(tables: Tables, search: Search, level: int, total: int, budget: int) -> int:
    """The probe's bound, after what members and the memo say of its open parts."""
    frame = search.frames[level]
    for number in range(frame["open"] - 1, -1, -1):
        if total >= budget:
            break
        part, low, is_exact = frame["parts"][number], 0, False
        pool, guesses = enter_part(search, level, part), frame["guesses"] - 1
        if len(pool) <= frame["most_parts"] + 1:
            low, is_exact = member_bound(tables, search, pool, guesses)
        total += settle(part, low, is_exact)
        if search.shortcuts and not is_exact:
            low, is_exact = recall(search.memo, key_of(search, level + 1, pool), min(guesses, len(pool)))
            total += settle(part, low, is_exact)
    return total


@inlined
def turn_to_next_part(frame: Frame) -> bool:
    """Moves `current` round the open parts to the next whose total is not known. False if all are."""
    for _ in range(frame["open"]):
        frame["current"] = frame["current"] + 1 if frame["current"] + 1 < frame["open"] else 0
        if not frame["parts"][frame["current"]]["is_exact"]:
            return True
    return False


@inlined
def settle(part: np.void, low: int, is_exact: bool) -> int:
    """Takes in a bound on a part, and returns how much its bound rose."""
    rise = max(0, low - part["low"])
    part["low"], part["is_exact"] = part["low"] + rise, is_exact
    return rise


@inlined
def part_budget(parts: np.ndarray, number: int, count: int, shortfall: int, exhaustive: bool) -> int:
    """What to show that a part totals at least, when the probe's bound is short of its budget by so much.

    A bound costs steeply more to prove as it nears the true total, so the shortfall is spread over this part
    and the larger ones, by size. That pays only where most probes are far from the best.
    """
    size, rest = parts[number]["size"], 0
    for later in range(number + 1, count):
        rest += 0 if parts[later]["is_exact"] or not exhaustive else parts[later]["size"]
    return min(IMPOSSIBLE, parts[number]["low"] + max(1, (shortfall * size + size + rest - 1) // (size + rest)))
