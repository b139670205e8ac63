"""The source of `least-worst`: the probes whose parts are all small enough for the guesses left, the evenest first.

It stands on the bag scan, and needs no table of replies. The sum of the cubes of the parts' sizes orders the probes,
since the large parts decide whether a cap can be kept.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.bounds import capacity
from knuthstudy.kernels.exact.protocols import next_probe
from knuthstudy.kernels.exact.sources.queue import Queue, insert, make_queues, remove_first
from knuthstudy.kernels.exact.sources.sifting import MOST_GUESSES, Sieve, make_sieve, sift
from knuthstudy.kernels.exact.state import NO_PROBE, UNLIMITED, SearchState, members_at, scan_work
from knuthstudy.kernels.jit.bits import signed
from knuthstudy.kernels.jit.compiling import apart, implements, inlined
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import MEMBER, Pool
from knuthstudy.kernels.pricing import INFINITE, OUTSIDER, Pricing, probe_of
from knuthstudy.kernels.scan.shortlist import Shortlister, cheapest, make_shortlister, most_parts, shortlist
from knuthstudy.kernels.tables import Bytes, Integers, Tables

MOST_CUBED = 2**20  # in a larger pool cubes could overflow, and squares stand in
_QUEUED = np.dtype([("key", np.int64), ("probe", np.int64)])


@by_reference
class ByCubes(NamedTuple):
    """One worker's source."""

    lister: Shortlister
    pool: Pool
    firsts: Integers  # [level]: the probe that was drawn before the others were listed
    queues: NDArray[np.void]
    sieve: Sieve
    next_bags: Integers  # [level]: the first that is not sifted yet


def make_by_cubes(tables: Tables, size: int, pool_only: bool, stop: Bytes) -> ByCubes:
    """A source for pools up to the size."""
    sizes, queues = np.arange(size + 1), make_queues(tables, size, size if pool_only else tables.probe_count, _QUEUED)
    pricing = Pricing(sizes ** (3 if size <= MOST_CUBED else 2) - sizes, summed=True, slack=0)
    lister = make_shortlister(tables, pricing, size, tables.probe_count, pool_only, stop)
    firsts, next_bags = np.empty((2, len(queues)), np.int64)
    return ByCubes(lister, np.empty(size, MEMBER), firsts, queues, make_sieve(tables, size), next_bags)


@implements(next_probe, ByCubes, inline=True)
def _next_probe(source: ByCubes, tables: Tables, search: SearchState, level: int, _budget: int) -> int:
    """Most pools have no candidate, or are won by the first, so the others are listed only once that has failed."""
    frame = search.frames[level]
    if frame["drawn"] == 0:
        source.firsts[level] = _evenest(source, tables, search, level)
        return source.firsts[level]
    if frame["drawn"] == 1:
        _list_others(source, tables, search, level)
    return _take(source.queues[level])


@inlined
def can_sift(source: ByCubes, tables: Tables, search: SearchState, level: int) -> bool:
    """Whether the level's probes are better sifted than listed: where hits count, and a part can be too large."""
    frame, suits = search.frames[level], not (source.lister.by_cost.pool_only or tables.blacks_only)
    is_tight = frame["guesses"] <= MOST_GUESSES and frame["size"] > capacity(tables.win + 1, frame["guesses"] - 1)
    return suits and is_tight and search.shortcuts and frame["width"] == UNLIMITED


@inlined
def next_sifted(source: ByCubes, tables: Tables, search: SearchState, level: int) -> int:
    """The next probe that may win, in any order, or NO_PROBE."""
    frame, queue = search.frames[level], source.queues[level]
    if frame["drawn"] == 0:
        queue[0]["key"] = source.next_bags[level] = 0
    if not queue[0]["key"]:
        start, most = source.next_bags[level], _largest_part(frame, tables.win + 1)
        source.next_bags[level] = sift(source.sieve, tables, search, level, start, most, queue)
    frame["drawn"] += 1
    if frame["drawn"] == 1 and queue[0]["key"] and frame["guesses"] == MOST_GUESSES:  # the likeliest goes first
        return _evenest(source, tables, search, level)
    return _take(queue)


@inlined
def _take(queue: Queue) -> int:
    if not queue[0]["key"]:
        return NO_PROBE
    probe = queue[1]["probe"]
    remove_first(queue)
    return probe


@inlined
def separating_probe(source: ByCubes, tables: Tables, search: SearchState, level: int) -> int:
    """A probe that wins the level's pool in two guesses, or NO_PROBE."""
    return _evenest(source, tables, search, level) if search.frames[level]["size"] <= tables.win + 1 else NO_PROBE


@inlined
def _evenest(source: ByCubes, tables: Tables, search: SearchState, level: int) -> int:
    return evenest_within(source, tables, search, level, _largest_part(search.frames[level], tables.win + 1))


@apart
def evenest_within(source: ByCubes, tables: Tables, search: SearchState, level: int, most: int) -> int:
    """The level's evenest probe with no part above `most`, or NO_PROBE."""
    pool = members_at(source.pool, tables, search, level)
    return cheapest(source.lister, tables, pool, search.turns, search.depth + level, most)


@inlined
def _largest_part(frame: np.void, parts: int) -> int:
    """The most codes that a part may have, if no probe makes more than so many parts. A probe must tell something."""
    return min(capacity(parts, frame["guesses"] - 1), frame["size"] - 1)


@apart
def _list_others(source: ByCubes, tables: Tables, search: SearchState, level: int) -> None:
    frame, queue, lister, depth = search.frames[level], source.queues[level], source.lister, search.depth + level
    pool, parts = members_at(source.pool, tables, search, level), tables.win + 1
    # No probe cuts a part into more parts than the pool. With more guesses left, that is nearly always every reply.
    if frame["guesses"] == 3:
        parts = most_parts(lister, tables, pool, search.turns, depth)[0]
    symmetries, most = search.symmetries[level, : frame["symmetries"]], _largest_part(frame, parts)
    count = shortlist(lister, tables, pool, search.turns, depth, symmetries, most, signed(INFINITE), frame["width"])
    queue[0]["key"] = 0
    search.progress["work"] += 2 * scan_work(tables, frame["size"])  # a list takes longer than its first probe
    for place in range(count):
        cost, rank = lister.entries[place]["cost"], lister.entries[place]["rank"]
        if probe_of(rank) != source.firsts[level]:  # costs are even, so members win ties
            key = place if frame["width"] < UNLIMITED else cost + (rank >= OUTSIDER)
            queue[insert(queue, key)]["probe"] = probe_of(rank)
