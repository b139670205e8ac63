"""Whether a pool can be won within the cap. One part that cannot be refutes a probe, so no total is needed.

A pool is won at a *width* if one of that many of its first candidates leaves only parts that are won in turn. Only
at unlimited width does a loss prove anything.
"""

from typing import NamedTuple

from knuthstudy.kernels.exact.bounds import capacity
from knuthstudy.kernels.exact.by_cubes import ByCubes, evenest
from knuthstudy.kernels.exact.parts import enter_part, lay_out, split
from knuthstudy.kernels.exact.state import (
    IMPOSSIBLE,
    NO_PROBE,
    UNLIMITED,
    Frame,
    SearchState,
    choose_for_part,
    draw,
    is_stopped,
    list_symmetries,
    search_pool,
)
from knuthstudy.kernels.jit.bits import lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import apart, implements, inlined
from knuthstudy.kernels.tables import Tables

GROWTH = 4  # from one width to the next
WIDEST = 64  # the last width before the unlimited one


class AnyTree(NamedTuple):
    """The goal of `least-worst`."""


def wider(width: int, probe_count: int) -> int:
    """The width to try after this one, or first after 0. One that has a fair share of all probes saves nothing."""
    width = max(1, width * GROWTH)
    return width if width <= min(WIDEST, max(1, probe_count // 64)) else UNLIMITED


_wider = inlined(wider)


@implements(search_pool, AnyTree, inline=True)
def _search_pool(_goal: AnyTree, source: ByCubes, tables: Tables, search: SearchState, _budget: int) -> int:
    search.frames[0]["best_probe"] = first_winner(source, tables, search, signed(0))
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
        probe = first_winner(source, tables, search, level + 1)
    return probe


@apart
def first_winner(source: ByCubes, tables: Tables, search: SearchState, level: int) -> int:
    """The first probe that wins the level's pool at its width, or NO_PROBE."""
    frame, below = search.frames[level], search.frames[level + 1]
    frame["drawn"], is_laid_out = 0, False
    search.progress["pools"] += 1
    while frame["size"] <= capacity(tables.win + 1, frame["guesses"]):
        probe = draw(source, tables, search, level, signed(IMPOSSIBLE))
        if probe == NO_PROBE:
            break
        if not is_laid_out:  # most pools have no candidate, and never need this
            lay_out(tables, search, level)
            list_symmetries(tables, search, level)
            is_laid_out = True
        split(tables, search, level, probe)
        waiting = _in_doubt(frame, tables.win)
        while waiting and not is_stopped(search):
            reply = _largest(frame, waiting)  # the likeliest to be lost
            enter_part(search, level, reply)
            if below["guesses"] == 2:  # any candidate separates all codes
                winner = evenest(source, tables, search, level + 1) if below["size"] <= tables.win + 1 else NO_PROBE
            else:
                winner = first_winner(source, tables, search, level + 1)
            if winner == NO_PROBE:
                break
            waiting &= ~(1 << reply)
        if is_stopped(search):
            break
        search.progress["tried"] += level == 0
        if not waiting:
            return probe
    return NO_PROBE


@inlined
def _in_doubt(frame: Frame, win: int) -> int:
    """The replies whose parts have more codes than guesses left. Any other is won by playing its codes in turn."""
    replies = 0
    for reply in range(win):
        replies |= (frame["parts"][reply]["size"] >= frame["guesses"]) << reply
    return replies


@inlined
def _largest(frame: Frame, replies: int) -> int:
    largest = lowest_bit(replies)
    while replies:
        reply, replies = lowest_bit(replies), without_lowest(replies)
        if frame["parts"][unsigned(reply)]["size"] > frame["parts"][unsigned(largest)]["size"]:
            largest = reply
    return largest
