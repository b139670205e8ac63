"""The source of `lookahead`: a pool's best few probes by entropy, found by the bag scan."""

from typing import Any, NamedTuple

import numpy as np

from knuthstudy.kernels.exact.parts import KEY_WORDS
from knuthstudy.kernels.exact.protocols import best_merit, extend_key, list_probes, next_probe
from knuthstudy.kernels.exact.state import (
    NO_PROBE,
    UNLIMITED,
    Indexes,
    SearchState,
    find_interchangeable,
    list_symmetries,
    members_at,
)
from knuthstudy.kernels.jit.bits import count_bits, lowest_bit, signed, without_lowest
from knuthstudy.kernels.jit.compiling import implements, inlined
from knuthstudy.kernels.jit.lanes import LANES
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import MEMBER, Pool, colors_in
from knuthstudy.kernels.pricing import probe_of
from knuthstudy.kernels.scan.shortlist import Shortlister, cheapest, most_parts, shortlist
from knuthstudy.kernels.symmetry import has_separate_pegs, played_at
from knuthstudy.kernels.tables import Bytes, Integers, Tables


@by_reference
class ByEntropy(NamedTuple):
    """One worker's source."""

    lister: Shortlister
    pool: Pool
    probes: Integers  # [level, place], the best first
    counts: Integers  # [level]

    def with_stop(self, stop: Bytes) -> ByEntropy:
        """The same buffers with another stop flag."""
        return self._replace(lister=self.lister.with_stop(stop))


@by_reference
class AllFirst(NamedTuple):
    """The source of a wide `lookahead`, which may first search a part with all probes. Only it compiles those."""

    unnarrowed: Any  # for levels of unlimited width
    narrowed: ByEntropy

    def with_stop(self, stop: Bytes) -> AllFirst:
        """The same buffers with another stop flag."""
        return self._replace(narrowed=self.narrowed.with_stop(stop))


def make_by_entropy(lister: Shortlister, size: int, levels: int, width: int) -> ByEntropy:
    """A source for pools up to the size."""
    probes, counts = np.empty((levels, width), np.int64), np.zeros(levels, np.int64)
    return ByEntropy(lister, np.empty(size, MEMBER), probes, counts)


@implements(best_merit, ByEntropy, inline=True)
def _best_merit(source: ByEntropy, tables: Tables, search: SearchState, level: int, _enough: int) -> int:
    if search.frames[level]["size"] > LANES:  # in larger pools the number of parts says little
        return search.frames[level]["merit"]
    pool = members_at(source.pool, tables, search, level)
    parts, is_member = most_parts(source.lister, tables, pool, search.turns, search.depth + level)
    return parts + is_member


@implements(list_probes, ByEntropy, inline=True)
def _list_probes(_source: ByEntropy, _tables: Tables, _search: SearchState, _level: int, _budget: int) -> None:
    """Our list waits until the best probe has been tried, which often shows that no other is needed."""


@implements(next_probe, ByEntropy, inline=True)
def _next_probe(source: ByEntropy, tables: Tables, search: SearchState, level: int, budget: int) -> int:
    drawn, size, depth = search.frames[level]["drawn"], search.frames[level]["size"], search.depth + level
    if drawn == 0:
        pool = members_at(source.pool, tables, search, level)
        return cheapest(source.lister, tables, pool, search.turns, depth, size)
    # A total of 2n or less takes a probe that separates all, or all but a pair, and the best of those came first.
    if budget <= 2 * size + 1:
        return NO_PROBE
    if drawn == 1:
        # A probe with s fewer parts than codes totals at least 2n + s - 1, and costs at most a part of s + 1 codes.
        pool, largest = members_at(source.pool, tables, search, level), min(budget - 2 * size + 1, size - 1)
        symmetries = search.symmetries[level, : search.frames[level]["symmetries"]]
        limits = largest, source.lister.by_cost.pricing.prices[largest], search.frames[level]["width"]
        source.counts[level] = shortlist(source.lister, tables, pool, search.turns, depth, symmetries, *limits)
        for place in range(source.counts[level]):
            source.probes[level, place] = probe_of(source.lister.entries[place]["rank"])
    return source.probes[level, drawn] if drawn < source.counts[level] else NO_PROBE


@implements(extend_key, ByEntropy, inline=True)
def _extend_key(_source: ByEntropy, tables: Tables, search: SearchState, level: int, end: int) -> int:
    """Which probes count once depends on the symmetries, as far as they touch colours that may still be played."""
    frame, key = search.frames[level], search.indexes
    list_symmetries(tables, search, level)
    find_interchangeable(tables, search, level)
    spare = frame["absent"]
    for _ in range(tables.absent_needed):
        spare = without_lowest(spare)
    playable = ((1 << tables.colors) - 1) & ~spare
    if (frame["symmetries"] - 1) * (tables.pegs + count_bits(playable)) + 2 * tables.pegs + 4 > KEY_WORDS * LANES:
        return 0
    played = 0
    for turn in search.turns[: search.depth + level]:
        played |= colors_in(turn["probe"], tables.pegs)
    played &= playable if frame["symmetries"] > 1 else ~frame["absent"]
    end = _append_set(key, end, played)
    for position in range(tables.pegs if has_separate_pegs(tables) else 0):
        played = played_at(search.turns, search.depth + level, position, tables.pegs)
        end = _append_set(key, end, played & ~frame["absent"])
    for symmetry in search.symmetries[level, 1 : frame["symmetries"]]:
        for position in range(tables.pegs):
            key[end], end = symmetry["sources"][position], end + 1
        colors = playable
        while colors:
            key[end], end, colors = symmetry["recolored"][lowest_bit(colors)], end + 1, without_lowest(colors)
    return signed(end)


@inlined
def _append_set(key: Indexes, end: int, colors: int) -> int:
    key[end], key[end + 1] = colors & 0xFFFFF, colors >> 20
    return end + 2


@implements(best_merit, AllFirst, inline=True)
def _best_merit_of_either(source: AllFirst, tables: Tables, search: SearchState, level: int, enough: int) -> int:
    if search.tries_all_first:
        return best_merit(source.unnarrowed, tables, search, level, enough)
    return best_merit(source.narrowed, tables, search, level, enough)


@implements(list_probes, AllFirst, inline=True)
def _list_unnarrowed(source: AllFirst, tables: Tables, search: SearchState, level: int, budget: int) -> None:
    if search.frames[level]["width"] == UNLIMITED:
        list_probes(source.unnarrowed, tables, search, level, budget)


@implements(next_probe, AllFirst, inline=True)
def _next_of_either(source: AllFirst, tables: Tables, search: SearchState, level: int, budget: int) -> int:
    if search.frames[level]["width"] == UNLIMITED:
        return next_probe(source.unnarrowed, tables, search, level, budget)
    return next_probe(source.narrowed, tables, search, level, budget)


@implements(extend_key, AllFirst, inline=True)
def _extend_narrowed(source: AllFirst, tables: Tables, search: SearchState, level: int, end: int) -> int:
    return (
        end if search.frames[level]["width"] == UNLIMITED else extend_key(source.narrowed, tables, search, level, end)
    )
