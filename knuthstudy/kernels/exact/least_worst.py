"""Whether a pool can be won within the cap. One part that cannot be refutes a probe, so no total is needed.

A pool is won at a *width* if one of that many of its first candidates leaves only parts that are won in turn. Only
at unlimited width does a loss prove anything.
"""

from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.exact.bounds import capacity
from knuthstudy.kernels.exact.memo import recall, remember
from knuthstudy.kernels.exact.parts import LARGEST, enter_line, enter_part, extreme_part, lay_out, split
from knuthstudy.kernels.exact.protocols import choose_for_part, draw, search_pool
from knuthstudy.kernels.exact.sources.by_cubes import ByCubes, can_sift, evenest_within, next_sifted, separating_probe
from knuthstudy.kernels.exact.state import (
    IMPOSSIBLE,
    NO_PROBE,
    UNLIMITED,
    Frame,
    SearchState,
    is_stopped,
    list_symmetries,
    pool_at,
    scan_work,
)
from knuthstudy.kernels.jit.bits import signed
from knuthstudy.kernels.jit.compiling import apart, implements, inlined, view
from knuthstudy.kernels.tables import Tables

GROWTH = 4  # from one width to the next
WIDEST = 64  # the last width before the unlimited one
SHORT_TRY = 4  # the work of a short try with all probes: so many scans of the pool for each unit of width
WASTED_SHARE = 0.1  # of a task's work, beyond which such tries are not worth making
MOST_FOR_LINES = 256  # codes in a pool whose longest line is sought, pair by pair
SOME_PROBE = -2  # in place of a winner that the memo knows of
# The memo has two digits for a pool: guesses that are too few, and how many fewer than the base are enough.
_BASE = 2**15


class AnyTree(NamedTuple):
    """The goal of `least-worst`."""


def wider(width: int, probe_count: int) -> int:
    """The width to try after this one, or first after 0. One that has a fair share of all probes saves nothing."""
    width = max(1, width * GROWTH)
    return width if width <= min(WIDEST, max(1, probe_count // 64)) else UNLIMITED


_wider = inlined(wider)


@implements(search_pool, AnyTree, inline=True)
def _search_pool(_goal: AnyTree, source: ByCubes, tables: Tables, search: SearchState, _budget: int) -> int:
    search.frames[0]["best_probe"] = first_winner(source, tables, search, signed(0), np.bool_(True))
    return IMPOSSIBLE


@implements(choose_for_part, AnyTree, inline=True)
def _choose_for_part(
    _goal: AnyTree, source: ByCubes, tables: Tables, search: SearchState, level: int, reply: int
) -> int:
    """The first winner at the least width that has one, so that no tree depends on how its search was cut up."""
    enter_part(search, level, reply)
    below, probe = search.frames[level + 1], signed(NO_PROBE)
    below["width"] = 0
    while probe == NO_PROBE and below["width"] < UNLIMITED:
        below["width"] = _wider(below["width"], tables.probe_count)
        probe = first_winner(source, tables, search, level + 1, np.bool_(True))
    return probe


@apart
def first_winner(source: ByCubes, tables: Tables, search: SearchState, level: int, in_order: bool) -> int:
    """The first probe that wins the level's pool at its width, or NO_PROBE. If not in order, any, or SOME_PROBE."""
    frame, progress = search.frames[level], search.progress
    work, wasted = progress["work"], progress["wasted"]
    has_memo = search.shortcuts and not in_order and frame["guesses"] < _BASE
    too_few, spare = divmod(recall(search.memo, pool_at(search, level))[0] if has_memo else 0, _BASE)
    if frame["guesses"] <= too_few:  # what all probes can do does not depend on the turns that left the pool
        return NO_PROBE
    if has_memo and frame["guesses"] >= _BASE - spare and frame["width"] == UNLIMITED:
        return SOME_PROBE
    sifts, winner = not in_order and can_sift(source, tables, search, level), signed(NO_PROBE)
    if frame["guesses"] == 2 and not (in_order or sifts):
        winner = separating_probe(source, tables, search, level)
    elif sifts or not _has_lost_line(source, tables, search, level):
        winner = _try_probes(source, tables, search, level, sifts)
    if has_memo and frame["width"] == UNLIMITED and not is_stopped(search):
        if winner == NO_PROBE:
            too_few, progress["wasted"] = frame["guesses"], wasted - (progress["work"] - work)
        else:
            spare = _BASE - frame["guesses"]
        remember(search.memo, pool_at(search, level), too_few * _BASE + spare, np.bool_(False))
    return winner


@view
def _try_probes(source: ByCubes, tables: Tables, search: SearchState, level: int, sifts: bool) -> int:
    """The first of the level's probes, sifted or drawn, that leaves only parts that are won, or NO_PROBE."""
    frame, may_skip = search.frames[level], search.shortcuts and level > 0  # a task accounts for each probe of level 0
    frame["drawn"] = tried = 0
    search.progress["pools"] += 1
    while frame["size"] <= capacity(tables.win + 1, frame["guesses"]):
        if may_skip and tried == 1 and _is_soon_refuted(source, tables, search, level):
            break
        if sifts:
            probe = next_sifted(source, tables, search, level)
        else:
            probe = draw(source, tables, search, level, signed(IMPOSSIBLE))
        if probe == NO_PROBE:
            break
        if not tried:  # most pools have no candidate, and never need this
            lay_out(tables, search, level)
            list_symmetries(tables, search, level)
        split(tables, search, level, probe)
        waiting = _in_doubt(frame, tables.win)
        if may_skip and not tried and waiting and _shrinks_too_slowly(source, tables, search, level, waiting):
            break
        while waiting and not is_stopped(search):
            reply = extreme_part(frame, waiting, LARGEST)  # the likeliest to be lost
            enter_part(search, level, reply)
            if first_winner(source, tables, search, level + 1, np.bool_(False)) == NO_PROBE:
                break
            waiting &= ~(1 << reply)
        if is_stopped(search):
            break
        tried += 1
        search.progress["tried"] += level == 0
        if not waiting:
            return probe
    return NO_PROBE


@view
def _is_soon_refuted(source: ByCubes, tables: Tables, search: SearchState, level: int) -> bool:
    """Gives all probes a short try on a narrowed level. What they cannot win, a few of them cannot."""
    frame, progress = search.frames[level], search.progress
    width, drawn, work, stop_at = frame["width"], frame["drawn"], progress["work"], progress["stop_at"]
    if not 1 < width < UNLIMITED or progress["wasted"] > WASTED_SHARE * work:
        return False
    frame["width"] = UNLIMITED
    progress["stop_at"] = min(stop_at, work + SHORT_TRY * width * scan_work(tables, frame["size"]))
    is_lost = first_winner(source, tables, search, level, np.bool_(False)) == NO_PROBE and not is_stopped(search)
    frame["width"], frame["drawn"], progress["stop_at"] = width, drawn, stop_at
    progress["wasted"] += progress["work"] - work
    return is_lost


@view
def _has_lost_line(source: ByCubes, tables: Tables, search: SearchState, level: int) -> bool:
    """Whether the pool's longest line is lost. What won the pool would win any subset that allows the same probes."""
    frame, progress = search.frames[level], search.progress
    if not _may_try_line(source, tables, search, frame):
        return False
    work, stop_at = progress["work"], progress["stop_at"]
    progress["stop_at"] = stop_at if level else progress["pause_at"]
    has_line = enter_line(tables, search, level, source.lister.by_cost.tally)
    is_lost = has_line and first_winner(source, tables, search, level + 1, np.bool_(False)) == NO_PROBE
    is_lost = is_lost and not is_stopped(search)
    if level == 0:  # a task can hand on the parts of a probe, but not a line, so this must never end it
        progress["work"], progress["stop_at"] = work, stop_at
    return is_lost


@inlined
def _may_try_line(source: ByCubes, tables: Tables, search: SearchState, frame: Frame) -> bool:
    has_all_probes = frame["width"] == UNLIMITED and not source.lister.by_cost.pool_only
    is_small = 2 < frame["guesses"] < tables.colors and frame["size"] <= MOST_FOR_LINES
    return search.shortcuts and has_all_probes and is_small and not is_stopped(search)


@inlined
def _shrinks_too_slowly(source: ByCubes, tables: Tables, search: SearchState, level: int, replies: int) -> bool:
    """Whether every probe leaves too much of the pool in one part. Mostly the probe at hand shows that one does not.

    The guesses before the last must rule out all codes but one. If each probe leaves all but d in one part, it does
    so in every subset too, and the answers can be such that no guess rules out more than d.
    """
    frame = search.frames[level]
    most = frame["size"] - 1 - (frame["size"] - 2) // (frame["guesses"] - 1)
    largest = frame["parts"][extreme_part(frame, replies, LARGEST)]["size"]
    return largest > most and evenest_within(source, tables, search, level, most) == NO_PROBE


@inlined
def _in_doubt(frame: Frame, win: int) -> int:
    """The replies whose parts have more codes than guesses left. Any other is won by playing its codes in turn."""
    replies = 0
    for reply in range(win):
        replies |= (frame["parts"][reply]["size"] >= frame["guesses"]) << reply
    return replies
