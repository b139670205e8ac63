"""The source that gives only a pool's members. It scores them as it goes, and needs no table of all replies."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.parts import lay_out, replies_in_word
from knuthstudy.kernels.exact.protocols import best_merit, extend_key, list_probes, next_probe
from knuthstudy.kernels.exact.sources.queue import has_lower_image, key_for, make_queues, pop, push
from knuthstudy.kernels.exact.sources.sizes import (
    BlockSizes,
    bound_lanes,
    count_merits,
    count_sizes,
    likely_total,
    lowest_of,
    make_block_sizes,
    under,
)
from knuthstudy.kernels.exact.state import NO_PROBE, Indexes, SearchState, find_interchangeable, pool_at, words_of
from knuthstudy.kernels.jit.bits import first_bits, is_raised, lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import implements, inlined
from knuthstudy.kernels.jit.lanes import LANES, aligned, least, store, widen, zeros
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import Pool
from knuthstudy.kernels.tables import Bytes, Integers, Tables


@by_reference
class MembersOnly(NamedTuple):
    """One worker's source. A member's rank is its place in order of code."""

    counts: BlockSizes
    queues: NDArray[np.void]
    numbers: Bytes  # [member of the pool, lane]: its replies to one word of the pool
    rows: Indexes  # 0, 1, 2 ...
    ranks: Integers  # [member]
    codes: Integers  # [rank]


def make_members_only(tables: Tables, members: Pool) -> MembersOnly:
    """A source for searches among the members."""
    size, order = len(members), np.argsort(members["code"])
    buffers = make_block_sizes(tables), make_queues(tables, size, size), aligned(size), np.arange(size, dtype=np.int32)
    return MembersOnly(*buffers, np.argsort(order), members["code"][order])


@inlined
def _score_word(source: MembersOnly, tables: Tables, search: SearchState, level: int, word: int) -> None:
    """Fills `numbers`. A reply is the same whichever of two codes is the probe."""
    pool, first = pool_at(search, level), search.frames[level]["word"]
    for number in range(len(pool)):
        code = search.members[unsigned(pool[number])]["code"]
        store(source.numbers, number, replies_in_word(tables, search.reply_offsets, search.columns, first + word, code))
    search.progress["work"] += 4 * len(pool)


@implements(best_merit, MembersOnly, inline=True)
def _best_merit(source: MembersOnly, tables: Tables, search: SearchState, level: int, _enough: int) -> int:
    size, merit = search.frames[level]["size"], search.frames[level]["merit"]
    if size > LANES:
        return merit
    lay_out(tables, search, level)
    _score_word(source, tables, search, level, signed(0))
    merits = count_merits(source.numbers, source.rows[:size], signed(1), signed(0), source.counts.reply_bits)
    while not (first_bits(size) & (merits > merit - 1)):
        merit -= 1
    return merit


@implements(list_probes, MembersOnly, inline=True)
def _list_probes(source: MembersOnly, tables: Tables, search: SearchState, level: int, budget: int) -> None:
    frame, queue, counts, pool = search.frames[level], source.queues[level], source.counts, pool_at(search, level)
    find_interchangeable(tables, search, level)
    queue[0]["key"], lowest = 0, ~widen(zeros())
    for word in range(words_of(frame)):
        if is_raised(search.stop):
            return
        _score_word(source, tables, search, level, word)
        count_sizes(source.numbers, source.rows[: len(pool)], signed(1), signed(0), tables.win + 1, counts)
        lows = bound_lanes(frame, counts, counts.ones[: tables.win + 1], first_bits(len(pool) - word * LANES))
        lanes, lowest = under(lows, budget), least(lowest, lows)
        while lanes:
            lane, lanes = lowest_bit(lanes), without_lowest(lanes)
            likely = likely_total(search.likely_totals, counts, tables.win, lane)
            key = key_for(likely, source.ranks[pool[word * LANES + lane]])
            push(queue, key, signed(counts.lows[0, lane]), signed(0))
    frame["low"] = max(frame["low"], lowest_of(lowest, counts))


@implements(next_probe, MembersOnly, inline=True)
def _next_probe(source: MembersOnly, tables: Tables, search: SearchState, level: int, budget: int) -> int:
    queue = source.queues[level]
    while queue[0]["key"]:
        rank, low, _ = pop(queue)
        if low < budget and not has_lower_image(tables, search, level, source.codes[rank]):
            return source.codes[rank]
    return NO_PROBE


@implements(extend_key, MembersOnly, inline=True)
def _extend_key(_source: MembersOnly, _tables: Tables, _search: SearchState, _level: int, end: int) -> int:
    return end
