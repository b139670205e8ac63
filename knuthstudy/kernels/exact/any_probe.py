"""The source that gives every probe, from a table of all replies.

The table keeps the probes of a bag together. Hits depend only on the bag, so one count for each bag bounds all its
probes, and most blocks of the table are never read. With blacks only, every peg counts as a hit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.parts import fill_columns, replies_in_word
from knuthstudy.kernels.exact.queue import Queue, has_lower_image, key_for, make_queues, pop, push
from knuthstudy.kernels.exact.sizes import (
    VALUES_PER_PASS,
    BlockSizes,
    bound_lanes,
    count_merits,
    count_sizes,
    count_values,
    likely_total,
    lowest_of,
    make_block_sizes,
    under,
)
from knuthstudy.kernels.exact.state import (
    NO_PROBE,
    Frame,
    Indexes,
    SearchState,
    best_merit,
    extend_key,
    find_interchangeable,
    list_probes,
    next_probe,
    pool_at,
)
from knuthstudy.kernels.jit.bits import first_bits, is_raised, lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import implements, inlined, kernel
from knuthstudy.kernels.jit.lanes import (
    BYTE_MAX,
    LANES,
    Lanes,
    Mask,
    aligned,
    greatest,
    least,
    load,
    store,
    widen,
    zeros,
)
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import Pool, differing_pegs, probes_by_bag
from knuthstudy.kernels.tables import Bytes, Integers, Tables, copy_rows


@by_reference
class ReplyTable(NamedTuple):
    """What all workers share. A probe's place is in order of bag and then code, and its rank in order of code."""

    blocks: int
    bag_blocks: int
    numbers: Bytes  # [member * blocks + block, lane]: its reply to the probe at that place
    hits: Bytes  # [row * bag_blocks + block, lane]: the hits of one bag of members against each bag
    hit_rows: Indexes  # [member]
    first_places: Integers  # [bag], and the end
    ranks: Indexes  # [place]
    places: Indexes  # [rank]
    codes: Integers  # [rank]


@by_reference
class AnyProbe(NamedTuple):
    """One worker's source."""

    replies: ReplyTable
    counts: BlockSizes
    queues: NDArray[np.void]
    rows: Indexes  # the pool's rows of `hits`
    weights: Bytes  # the members that each of those stands for
    ways: Bytes  # [7 + hits]: the most parts that blacks can cut such a class into
    bag_merits: Bytes


def make_reply_table(tables: Tables, members: Pool, offsets: Bytes, stop: Bytes) -> ReplyTable:
    """The table of the members' replies to all probes. It is not whole if `stop` is raised."""
    probes = probes_by_bag(tables)
    blocks = -(-len(probes) // LANES) | 1  # odd, so that the rows of one block fall in different cache sets
    bag_blocks, places = -(-len(tables.bags) // LANES), np.argsort(probes["code"], kind="stable").astype(np.int32)
    bags, hit_rows = np.unique(members["bag"], return_inverse=True)
    replies = ReplyTable(
        blocks,
        bag_blocks,
        numbers=aligned(len(members) * blocks),
        hits=aligned(len(bags) * bag_blocks),
        hit_rows=hit_rows.astype(np.int32),
        first_places=np.searchsorted(probes["bag"], np.arange(len(tables.bags) + 1)),
        ranks=np.empty_like(places),
        places=places,
        codes=probes["code"][places],
    )
    replies.ranks[places] = np.arange(len(places))
    padded = np.minimum(np.arange(blocks * LANES, dtype=np.int32), len(probes) - 1)  # copies of the last do no harm
    _fill(tables, replies, members, probes, padded, aligned(blocks * (tables.pegs + tables.colors)), offsets, stop)
    return replies


def make_any_probe(tables: Tables, replies: ReplyTable) -> AnyProbe:
    """A source with buffers of its own."""
    size = len(replies.hit_rows)
    return AnyProbe(
        replies,
        make_block_sizes(tables),
        make_queues(tables, size, tables.probe_count + replies.blocks),
        rows=np.empty(size, np.int32),
        weights=np.empty(BYTE_MAX, np.uint8),
        ways=np.zeros(VALUES_PER_PASS + tables.pegs + 1, np.uint8),
        bag_merits=aligned(replies.bag_blocks),
    )


@kernel
def _fill(
    tables: Tables,
    replies: ReplyTable,
    members: Pool,
    probes: Pool,
    padded: Indexes,
    columns: Bytes,
    offsets: Bytes,
    stop: Bytes,
) -> None:
    fill_columns(tables.pegs, tables.colors, probes, padded, columns, signed(0))
    for number in range(len(members)):
        code, bag = members[number]["code"], members[number]["bag"]
        for block in range(0 if is_raised(stop) else replies.blocks):
            store(
                replies.numbers, number * replies.blocks + block, replies_in_word(tables, offsets, columns, block, code)
            )
        for block in range(replies.bag_blocks if number == 0 or bag != members[number - 1]["bag"] else 0):
            hits = zeros()
            for position in range(tables.pegs):
                hits += load(tables.holds, block * copy_rows(tables) + tables.bags[bag]["copies"][position])
            hits = zeros() + tables.pegs if tables.blacks_only else hits
            store(replies.hits, replies.hit_rows[number] * replies.bag_blocks + block, hits)


@inlined
def _set_ways(ways: Bytes, tables: Tables, members: Pool, pool: Indexes) -> None:
    """A position on which all members agree cuts nothing, and no reply has one peg white and the others black."""
    differences, pegs = 0, tables.pegs
    for index in pool:
        differences |= members[unsigned(index)]["code"] ^ members[unsigned(pool[0])]["code"]
    for hits in range(pegs + 1):
        ways[VALUES_PER_PASS + hits] = min(hits, differing_pegs(differences), pegs - 1 + tables.blacks_only) + 1


@inlined
def _list_bags(source: AnyProbe, pool: Indexes) -> int:
    """Puts the bags of a small pool in `rows` and `weights`, and returns their number."""
    last, previous, weight = -1, -1, 0
    for index in pool:
        row = signed(source.replies.hit_rows[unsigned(index)])
        last, weight, previous = last + (row != previous), weight * (row == previous) + 1, row
        source.rows[unsigned(last)], source.weights[unsigned(last)] = row, weight
    return last + 1


@implements(best_merit, AnyProbe, inline=True)
def _best_merit(source: AnyProbe, tables: Tables, search: SearchState, level: int, enough: int) -> int:
    """Counts only the probes of those bags that could have the highest merit not yet ruled out."""
    pool, merit = pool_at(search, level), search.frames[level]["merit"]
    if len(pool) > BYTE_MAX:
        return merit
    bound, found = _bound_bags(source, tables, search, pool), zeros()
    while not (bound > merit - 1):  # no lane reaches it
        merit -= 1
    top = merit
    while merit > enough and not (found > merit - 1):
        counted = -1
        for bag_block in range(source.replies.bag_blocks):
            bags = first_bits(len(tables.bags) - bag_block * LANES)
            bags &= least(load(source.bag_merits, bag_block), top) == merit
            while bags:
                bag, bags = bag_block * LANES + lowest_bit(bags), without_lowest(bags)
                start, end = source.replies.first_places[unsigned(bag)], source.replies.first_places[unsigned(bag + 1)]
                for block in range(max(start >> 6, counted + 1), ((end - 1) >> 6) + 1):
                    merits = count_merits(
                        source.replies.numbers, pool, source.replies.blocks, block, source.counts.reply_bits
                    )
                    search.progress["work"] += len(pool)
                    if merits > merit - 1:
                        return merit
                    found, counted = greatest(found, merits), block
        merit -= 1
    return merit


@inlined
def _bound_bags(source: AnyProbe, tables: Tables, search: SearchState, pool: Indexes) -> Lanes:
    """Puts a bound on the merits of each bag's probes in `bag_merits`, and returns the greatest in each lane."""
    _set_ways(source.ways, tables, search.members, pool)
    rows, bag_blocks, highest = source.rows[: _list_bags(source, pool)], source.replies.bag_blocks, zeros()
    for block in range(bag_blocks):
        merits = zeros()
        for first in range(tables.pegs + 1 - VALUES_PER_PASS, -VALUES_PER_PASS, -VALUES_PER_PASS):
            a, b, c, d, e, f, g = count_values(source.replies.hits, rows, source.weights, bag_blocks, block, first)
            ways = source.ways[unsigned(VALUES_PER_PASS + first) :]
            merits += least(a, ways[0]) + least(b, ways[1]) + least(c, ways[2]) + least(d, ways[3])
            merits += least(e, ways[4]) + least(f, ways[5]) + least(g, ways[6])
            merits += least(g, signed(first + VALUES_PER_PASS > tables.pegs))  # only a bag with all hits has members
        store(source.bag_merits, block, merits)
        highest = greatest(highest, merits)
    search.progress["work"] += (len(rows) + 2) * bag_blocks
    return highest


@implements(list_probes, AnyProbe, inline=True)
def _list_probes(source: AnyProbe, tables: Tables, search: SearchState, level: int, budget: int) -> None:
    """Queues the blocks that hold a bag whose evenest cut is under the budget."""
    frame, queue, replies, counts = search.frames[level], source.queues[level], source.replies, source.counts
    pool, ways, lowest = pool_at(search, level), source.ways[VALUES_PER_PASS:], ~widen(zeros())
    find_interchangeable(tables, search, level)
    _set_ways(source.ways, tables, search.members, pool)
    for number in range(len(pool)):
        source.rows[number] = replies.hit_rows[unsigned(pool[number])]
    queue[0]["key"], waiting = 0, (-1, 0, 0, 0)
    for bag_block in range(replies.bag_blocks):
        bags = first_bits(len(tables.bags) - bag_block * LANES) & _in_order(tables, frame, bag_block)
        if bags:
            count_sizes(replies.hits, source.rows[: len(pool)], replies.bag_blocks, bag_block, len(ways), counts)
            search.progress["work"] += len(pool)
            lows = bound_lanes(frame, counts, ways, bags)
            bags, lowest = under(lows, budget), least(lowest, lows)
        while bags:
            lane, bags = lowest_bit(bags), without_lowest(bags)
            low, likely = signed(counts.lows[0, lane]), _evenest_total(search.likely_totals, counts, ways, lane)
            waiting = _queue_bag(replies, queue, waiting, bag_block * LANES + lane, likely, low)
    if waiting[0] >= 0:
        push(queue, waiting[1], waiting[2], waiting[3])
    frame["low"] = max(frame["low"], lowest_of(lowest, counts))


@inlined
def _in_order(tables: Tables, frame: Frame, block: int) -> Mask:
    """The bags that skip none of a set of interchangeable colours, with one absent colour at most if it may repeat."""
    lanes = -1
    for colors, is_single in ((frame["absent"], tables.absent_needed == 1), (frame["unplayed"], False)):
        earlier = zeros() + 1
        while colors:
            held = load(tables.holds, block * copy_rows(tables) + lowest_bit(colors) * tables.max_copies)
            lanes &= held <= earlier
            earlier, colors = zeros() if is_single else held, without_lowest(colors)
    return lanes


@inlined
def _evenest_total(likely_totals: Integers, counts: BlockSizes, ways: Bytes, lane: int) -> int:
    """The least likely total of a bag's probes. Likely totals are convex, so the evenest cut has it."""
    sizes, total = counts.sizes, 0
    for hits in range(len(ways)):
        small = signed(sizes[hits, lane] // ways[hits])
        larger = signed(sizes[hits, lane]) - small * ways[hits]
        total += (ways[hits] - larger) * likely_totals[small] + larger * likely_totals[small + (larger > 0)]
    return total - likely_totals[min(1, sizes[len(ways) - 1, lane])]


Waiting = tuple[int, int, int, Mask]  # a block that is not queued yet: its number, key, bound and lanes


@inlined
def _queue_bag(replies: ReplyTable, queue: Queue, waiting: Waiting, bag: int, likely: int, low: int) -> Waiting:
    """Queues a bag's blocks. The last one waits, since the next bag may share it."""
    place, end = replies.first_places[bag], replies.first_places[bag + 1]
    while place < end:
        block, key = place >> 6, key_for(likely, replies.ranks[place])
        lanes = first_bits(end - block * LANES) & ~first_bits(place & 63)
        if block == waiting[0]:
            waiting = block, min(key, waiting[1]), min(low, waiting[2]), lanes | waiting[3]
        else:
            if waiting[0] >= 0:
                push(queue, waiting[1], waiting[2], waiting[3])
            waiting = block, key, low, lanes
        place = (block + 1) * LANES
    return waiting


@implements(next_probe, AnyProbe, inline=True)
def _next_probe(source: AnyProbe, tables: Tables, search: SearchState, level: int, budget: int) -> int:
    queue, replies, counts = source.queues[level], source.replies, source.counts
    while queue[0]["key"] and not is_raised(search.stop):
        rank, low, lanes = pop(queue)
        if low >= budget:
            continue
        if not lanes:
            if not has_lower_image(tables, search, level, replies.codes[rank]):
                return replies.codes[rank]
            continue
        block, pool = replies.places[rank] >> 6, pool_at(search, level)
        count_sizes(replies.numbers, pool, replies.blocks, block, tables.win + 1, counts)
        search.progress["work"] += 3 * len(pool) + 200
        lanes = under(bound_lanes(search.frames[level], counts, counts.ones[: tables.win + 1], lanes), budget)
        while lanes:
            lane, lanes = lowest_bit(lanes), without_lowest(lanes)
            key = key_for(
                likely_total(search.likely_totals, counts, tables.win, lane), replies.ranks[block * LANES + lane]
            )
            push(queue, key, signed(counts.lows[0, lane]), signed(0))
    return NO_PROBE


@implements(extend_key, AnyProbe, inline=True)
def _extend_key(_source: AnyProbe, _tables: Tables, _search: SearchState, _level: int, end: int) -> int:
    return end
