"""Branch and bound: a probe's total is the pool's size plus the totals of its parts."""

import math
from typing import Any, NamedTuple

from knuthstudy.kernels.exact.bounds import capacity, counting_bound, ease_of, expected_total, member_bound
from knuthstudy.kernels.exact.memo import Key, recall, remember
from knuthstudy.kernels.exact.normal_form import normalize
from knuthstudy.kernels.exact.parts import SMALLEST, enter_part, extreme_part, lay_out, split
from knuthstudy.kernels.exact.protocols import best_merit, choose_for_part, draw, extend_key, list_probes, search_pool
from knuthstudy.kernels.exact.state import (
    IMPOSSIBLE,
    NO_PROBE,
    UNLIMITED,
    Frame,
    SearchState,
    is_stopped,
    list_symmetries,
    pool_at,
)
from knuthstudy.kernels.jit.bits import has_bit, lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import apart, implements, inlined, inner, view
from knuthstudy.kernels.jit.lanes import LANES
from knuthstudy.kernels.tables import Tables

FEW = 5  # up to here, its members bound a part more cheaply than its bags do
_ease_of, _expected_total = inlined(ease_of), inlined(expected_total)


class LeastTotal(NamedTuple):
    """The goal of `optimal` and `lookahead`."""


@implements(search_pool, LeastTotal, inline=True)
def _search_pool(_goal: LeastTotal, source: Any, tables: Tables, search: SearchState, budget: int) -> int:
    return least_total(source, tables, search, signed(0), budget)


@implements(choose_for_part, LeastTotal, inline=True)
def _choose_for_part(
    _goal: LeastTotal, source: Any, tables: Tables, search: SearchState, level: int, reply: int
) -> int:
    """The first probe with the part's least total."""
    frame, below = search.frames[level], search.frames[level + 1]
    _examine(source, tables, search, level, reply, signed(IMPOSSIBLE))
    below["low"], below["merit"] = frame["parts"][reply]["low"], frame["parts"][reply]["merit"]
    budget = signed(IMPOSSIBLE) if has_bit(frame["open"], reply) else below["low"] + 1
    # A narrowed search may not find again what it found under another budget.
    while least_total(source, tables, search, level + 1, budget) >= budget and budget < IMPOSSIBLE:
        budget, below["low"] = signed(IMPOSSIBLE), 0
    return below["best_probe"]


@inner
def least_total(source: Any, tables: Tables, search: SearchState, level: int, budget: int) -> int:
    """The level's least total if that is under the budget, and else a bound that reaches the budget.

    The first probe with that total is left in the frame. A stopped search returns its best so far. The recursion
    is all in this function, since Numba can cache no other kind.
    """
    frame, below = search.frames[level], search.frames[level + 1]
    _start(source, tables, search, level, budget)
    while True:
        # 1. Take the likeliest probe that is left, and bound its parts in ways that need no search.
        probe = draw(source, tables, search, level, budget)
        if probe == NO_PROBE:
            break
        total, waiting = _examine_parts(source, tables, search, level, split(tables, search, level, probe), budget), 0
        # 2. Ask each open part in turn for its share of the shortfall. Any true bounds may be added.
        while total < budget and frame["open"] and not is_stopped(search):
            waiting = waiting or frame["open"]
            reply = extreme_part(frame, waiting, SMALLEST)
            asked = frame["parts"][reply]["low"] + _share(search, frame, reply, waiting, budget - total)
            waiting &= ~(1 << reply)
            enter_part(search, level, reply)
            # What all probes cannot do, a few of them cannot. Only the search of our own width gives the total.
            below["width"] = UNLIMITED if search.tries_all_first else frame["width"]
            while True:
                low, is_exact = _recall(source, tables, search, level + 1)
                if low < asked and not is_exact:
                    below["low"] = max(low, below["low"])
                    low = least_total(source, tables, search, level + 1, asked)
                    is_exact = low < asked
                    _remember(source, tables, search, level + 1, low, is_exact)
                if low >= asked or below["width"] == frame["width"]:
                    break
                below["width"], below["low"] = frame["width"], low
            if not is_stopped(search):
                total += _raise_part(frame, reply, low, is_exact and below["width"] == frame["width"])
        if is_stopped(search):
            break
        # 3. A probe that is still under the budget has no open part, so this is its total.
        if total < budget:
            budget, frame["best_probe"] = total, probe
        search.progress["tried"] += level == 0
    return max(budget, frame["low"])


@inlined
def _start(source: Any, tables: Tables, search: SearchState, level: int, budget: int) -> None:
    search.frames[level]["drawn"], search.frames[level]["best_probe"] = 0, NO_PROBE
    if not is_stopped(search):
        lay_out(tables, search, level)
        list_symmetries(tables, search, level)
        if level or not search.progress["is_given"]:
            search.progress["pools"] += 1
            list_probes(source, tables, search, level, budget)


@inlined
def _examine_parts(source: Any, tables: Tables, search: SearchState, level: int, total: int, budget: int) -> int:
    """Raises the parts' bounds without a search, until the probe's reaches the budget.

    Bounds rise most for their cost in parts with about as many codes as there are replies, so those go first.
    """
    frame = search.frames[level]
    waiting, merit = frame["open"], frame["merit"]
    for least, most in (3 * merit // 4, 3 * merit // 2), (FEW + 1, 3 * merit), (0, UNLIMITED):
        chosen = _with_sizes(frame, waiting, least, most) if total < budget else 0
        waiting &= ~chosen
        while chosen and total < budget:
            total += _examine(source, tables, search, level, lowest_bit(chosen), budget - total)
            chosen = without_lowest(chosen)
    return total


@inlined
def _with_sizes(frame: Frame, replies: int, least: int, most: int) -> int:
    found = 0
    while replies:
        reply, replies = lowest_bit(replies), without_lowest(replies)
        size = frame["parts"][unsigned(reply)]["size"]
        found |= ((least <= size) & (size <= most)) << reply
    return found


@apart
def _examine(source: Any, tables: Tables, search: SearchState, level: int, reply: int, shortfall: int) -> int:
    """Enters a part and bounds it by its members, the memo or its best merit. Returns how much its bound rose."""
    frame, part = search.frames[level], search.frames[level]["parts"][unsigned(reply)]
    size, guesses = part["size"], frame["guesses"] - 1
    enter_part(search, level, reply)
    search.progress["work"] += 40
    if size <= FEW:
        low, is_exact = member_bound(tables, search.members, pool_at(search, level + 1), guesses)
        return _raise_part(frame, reply, low, is_exact)
    if size > 2 * frame["merit"]:
        low, is_exact = _recall(source, tables, search, level + 1)
        if low:
            return _raise_part(frame, reply, low, is_exact)
    enough = 3 * size - part["low"] - shortfall  # a merit this low makes up the shortfall
    merit, is_best = _merit_of(source, tables, search, level + 1, enough)
    part["merit"], is_attained = merit, is_best and size <= LANES
    is_exact = is_attained and (merit > size or (merit == size and guesses > 2))  # 2n - 1, or 2n
    return _raise_part(frame, reply, counting_bound(size, merit, capacity(merit, guesses)), is_exact)


@inlined
def _merit_of(source: Any, tables: Tables, search: SearchState, level: int, enough: int) -> tuple[int, bool]:
    """`best_merit`, and whether its search ran to the end. A merit depends only on the pool, so it is remembered."""
    pool = pool_at(search, level)
    low, is_best = recall(search.merits, pool)
    if low and (is_best or 3 * len(pool) - low <= enough):
        return min(3 * len(pool) - low, search.frames[level]["merit"]), is_best
    merit = best_merit(source, tables, search, level, enough)
    if search.shortcuts and not is_stopped(search):
        remember(search.merits, pool, 3 * len(pool) - merit, merit > enough)
    return merit, merit > enough


@inlined
def _raise_part(frame: Frame, reply: int, low: int, is_exact: bool) -> int:
    part = frame["parts"][unsigned(reply)]
    rise = max(0, low - part["low"])
    part["low"] += rise
    frame["open"] &= ~(is_exact << reply)
    return rise


@inlined
def _share(search: SearchState, frame: Frame, reply: int, waiting: int, shortfall: int) -> int:
    """A part's share of the shortfall. A bound costs steeply more as it nears the total, so each part gives some."""
    if shortfall > IMPOSSIBLE // 2:
        return shortfall
    own = every = 0.0
    while waiting:
        other, waiting = lowest_bit(waiting), without_lowest(waiting)
        part = frame["parts"][other]
        ease = _ease_of(part["size"], part["low"], _expected_total(part["size"], search.curve))
        own, every = ease if other == reply else own, every + ease
    return min(shortfall, math.ceil(shortfall * own / every))


@view
def _key(source: Any, tables: Tables, search: SearchState, level: int) -> Key:
    """All that the level's total depends on, or nothing if it is not to be remembered.

    Which probes come first depends on the names of colours, so a narrowed search cannot use the normal form.
    """
    frame = search.frames[level]
    size, start = frame["size"], frame["word"] * LANES
    if frame["width"] == UNLIMITED and size <= search.form.most:
        normalize(search.form, search.members, pool_at(search, level))
        search.progress["work"] += 100 + 4 * size
        key = search.form.codes[: size + 2]
    else:
        key = search.indexes[start : max(start, extend_key(source, tables, search, level, start + size + 2))]
    if len(key):
        key[size], key[size + 1] = -min(frame["guesses"], size), ~frame["width"]  # one guess a code is always enough
    return key[: len(key) * search.shortcuts]


@apart
def _recall(source: Any, tables: Tables, search: SearchState, level: int) -> tuple[int, bool]:
    """The memo's bound for the level. Under a cap, what it knows of the pool without one is a bound too."""
    size, guesses = search.frames[level]["size"], search.frames[level]["guesses"]
    key = _key(source, tables, search, level)
    low, is_exact = recall(search.memo, key) if len(key) else (0, False)
    if not low and len(key) and guesses < size:
        key[size] = -size
        low = recall(search.memo, key)[0]
    return IMPOSSIBLE if low > size * min(guesses, size) else low, is_exact


@apart
def _remember(source: Any, tables: Tables, search: SearchState, level: int, low: int, is_exact: bool) -> None:
    key = _key(source, tables, search, level)
    if len(key) and not is_stopped(search):
        remember(search.memo, key, low, is_exact)
