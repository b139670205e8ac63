"""The source that gives every probe, from a table of all replies.

The table keeps the probes of a bag together. Hits depend only on the bag, so one count for each bag bounds all its
probes, and most blocks of the table are never read. With blacks only, every peg counts as a hit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.bounds import counting_bound
from knuthstudy.kernels.exact.memo import recall, remember
from knuthstudy.kernels.exact.parts import enter_part, fill_columns, replies_in_word, score
from knuthstudy.kernels.exact.protocols import best_merit, extend_key, list_probes, next_probe
from knuthstudy.kernels.exact.sources.merits import (
    BagMerits,
    bound_bags,
    classes_of,
    list_bags,
    make_bag_merits,
    most_ways,
)
from knuthstudy.kernels.exact.sources.queue import Queue, has_lower_image, key_for, make_queues, pop, push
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
from knuthstudy.kernels.exact.state import NO_PROBE, Indexes, SearchState, find_interchangeable, pool_at
from knuthstudy.kernels.jit.bits import count_bits, first_bits, is_raised, lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import apart, implements, inlined, kernel
from knuthstudy.kernels.jit.lanes import BYTE_MAX, LANES, Mask, aligned, greatest, least, load, store, widen, zeros
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import Pool, probes_by_bag
from knuthstudy.kernels.symmetry import worth_playing
from knuthstudy.kernels.tables import Bytes, Integers, Tables, copy_rows

SPARE_PROBES, CUT_MEMBERS = 256, 48  # with so many probes for each member, most cut a pool of up to so many alike
LIKELY_RISE = 3  # of a part's bound, once it has its own merit


@by_reference
class ReplyTable(NamedTuple):
    """What all workers share. A probe's place is in order of bag and then code, and its rank in order of code."""

    blocks: int
    bag_blocks: int
    holds: Bytes  # as in `Tables`, for the bags that the table has
    numbers: Bytes  # [member * blocks + block, lane]: its reply to the probe at that place
    hits: Bytes  # [row * bag_blocks + block, lane]: the hits of one bag of members against each bag
    classes: Bytes  # the same, as `BagMerits` has it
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
    ways: Bytes  # [hits]: the most parts that blacks can cut such a class into
    names: Indexes  # [reply]
    merits: BagMerits


def useful_bags(tables: Tables, members: Pool) -> NDArray[np.bool_]:
    """Which bags the table needs. A probe with a spare absent colour cuts every pool as a lower probe does."""
    contents = tables.bags["copies"][:, : tables.pegs] // tables.max_copies
    absent = np.setdiff1d(np.arange(tables.colors), contents[members["bag"]])
    spare = absent[(tables.probe_renamable >> absent) & 1 == 1][tables.absent_needed :]
    return ~np.isin(contents, spare).any(axis=1)


def _with_bags(tables: Tables, chosen: NDArray[np.bool_]) -> Tables:
    """Enough of the tables to list the probes of the chosen bags, and to score those bags."""
    places = np.pad(np.flatnonzero(chosen), (0, -int(chosen.sum()) % LANES), "edge").reshape(-1, 1, LANES)
    holds = aligned(len(places) * copy_rows.py_func(tables))
    rows = np.arange(copy_rows.py_func(tables))[:, None]
    holds[:] = tables.holds[places // LANES * len(rows) + rows, places % LANES].reshape(-1, LANES)
    return tables._replace(bags=tables.bags[chosen], slot_colors=tables.slot_colors[chosen], holds=holds)


def make_reply_table(tables: Tables, members: Pool, offsets: Bytes, stop: Bytes) -> ReplyTable:
    """The table of the members' replies to all probes. It is not whole if `stop` is raised."""
    kept = _with_bags(tables, useful_bags(tables, members))
    probes = probes_by_bag(kept)
    blocks = -(-len(probes) // LANES) | 1  # odd, so that the rows of one block fall in different cache sets
    bag_blocks, places = -(-len(kept.bags) // LANES), np.argsort(probes["code"], kind="stable").astype(np.int32)
    bags, hit_rows = np.unique(members["bag"], return_inverse=True)
    replies = ReplyTable(
        blocks,
        bag_blocks,
        kept.holds,
        numbers=aligned(len(members) * blocks),
        hits=aligned(len(bags) * bag_blocks),
        classes=aligned(0),
        hit_rows=hit_rows.astype(np.int32),
        first_places=np.searchsorted(probes["bag"], np.arange(len(kept.bags) + 1)),
        ranks=np.empty_like(places),
        places=places,
        codes=probes["code"][places],
    )
    replies.ranks[places] = np.arange(len(places))
    padded = np.minimum(np.arange(blocks * LANES, dtype=np.int32), len(probes) - 1)  # copies of the last do no harm
    _fill(tables, replies, members, probes, padded, aligned(blocks * (tables.pegs + tables.colors)), offsets, stop)
    return replies._replace(classes=classes_of(replies.hits.reshape(len(bags), -1), kept))


def make_any_probe(tables: Tables, replies: ReplyTable) -> AnyProbe:
    """A source with buffers of its own."""
    size = len(replies.hit_rows)
    return AnyProbe(
        replies,
        make_block_sizes(tables),
        make_queues(tables, size, len(replies.codes) + replies.blocks),
        rows=np.empty(size, np.int32),
        ways=np.empty(tables.pegs + 1, np.uint8),
        names=np.empty(tables.win + 1, np.int32),
        merits=make_bag_merits(replies.classes, replies.hit_rows),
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
                hits += load(replies.holds, block * copy_rows(tables) + tables.bags[bag]["copies"][position])
            hits = zeros() + tables.pegs if tables.blacks_only else hits
            store(replies.hits, replies.hit_rows[number] * replies.bag_blocks + block, hits)


@apart
def _bound_merit(source: AnyProbe, tables: Tables, search: SearchState, level: int) -> int:
    """A bound on the merit of the level's probes, from their bags alone."""
    frame = search.frames[level]
    search.progress["work"] += (frame["size"] + 16) * (source.merits.vectors + 1)
    return min(frame["merit"], bound_bags(source.merits, tables, search.members, pool_at(search, level)))


@implements(best_merit, AnyProbe, inline=True)
def _best_merit(source: AnyProbe, tables: Tables, search: SearchState, level: int, enough: int) -> int:
    """Counts only the probes of those bags that could have the highest merit not yet ruled out."""
    pool, replies, merits, found = pool_at(search, level), source.replies, source.merits, zeros()
    merit = top = _bound_merit(source, tables, search, level)
    while merit > enough and len(pool) <= BYTE_MAX and not (found > merit - 1):
        counted = -1
        for number in range(list_bags(merits, merit, merit == top)):
            bag = unsigned(merits.bags[number])
            start, end = replies.first_places[bag], replies.first_places[bag + unsigned(1)]
            for block in range(max(start >> 6, counted + 1), ((end - 1) >> 6) + 1):
                counts = count_merits(replies.numbers, pool, replies.blocks, block, source.counts.reply_bits)
                search.progress["work"] += len(pool)
                if counts > merit - 1:
                    return merit
                found, counted = greatest(found, counts), block
        merit -= 1
    return merit


@implements(list_probes, AnyProbe, inline=True)
def _list_probes(source: AnyProbe, tables: Tables, search: SearchState, level: int, budget: int) -> None:
    """Queues the blocks that hold a bag whose evenest cut is under the budget."""
    frame, queue, replies, counts = search.frames[level], source.queues[level], source.replies, source.counts
    pool, ways, lowest = pool_at(search, level), source.ways, ~widen(zeros())
    find_interchangeable(tables, search, level)
    differences = signed(0)
    for number in range(len(pool)):
        source.rows[number] = replies.hit_rows[unsigned(pool[number])]
        differences |= search.members[unsigned(pool[number])]["code"] ^ search.members[unsigned(pool[0])]["code"]
    for hits in range(len(ways)):
        ways[hits] = min(hits + 1, most_ways(tables, differences))
    queue[0]["key"], waiting = 0, (signed(-1), signed(0), signed(0), signed(0))
    for bag_block in range(replies.bag_blocks):
        bags = first_bits(len(replies.first_places) - 1 - bag_block * LANES)
        bags &= worth_playing(tables, replies.holds, bag_block, frame["absent"], frame["unplayed"])
        if bags:
            count_sizes(replies.hits, source.rows[: len(pool)], replies.bag_blocks, bag_block, len(ways), counts)
            search.progress["work"] += len(pool) + 60
            lows = bound_lanes(frame, counts, ways, bags)
            bags, lowest = under(lows, budget), least(lowest, lows)
        while bags:
            lane, bags = lowest_bit(bags), without_lowest(bags)
            search.progress["work"] += 10
            low, likely = signed(counts.lows[0, lane]), _evenest_total(search.likely_totals, counts, ways, lane)
            waiting = _queue_bag(replies, queue, waiting, bag_block * LANES + lane, likely, low)
    if waiting[0] >= 0:
        push(queue, waiting[1], waiting[2], waiting[3])
    frame["low"] = max(frame["low"], lowest_of(lowest, counts))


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
    has_spare_probes = search.shortcuts and len(replies.codes) > SPARE_PROBES * len(search.members)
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
        search.progress["work"] += 2 * len(pool) + 80
        lanes = under(bound_lanes(search.frames[level], counts, counts.ones[: tables.win + 1], lanes), budget)
        while lanes:
            lane, lanes = lowest_bit(lanes), without_lowest(lanes)
            rank = replies.ranks[unsigned(block * LANES + lane)]
            if has_spare_probes and _cuts_as_a_lower(source, tables, search, pool, block, lane):
                continue
            low = _bound_parts(source, tables, search, level, replies.codes[unsigned(rank)], lane, budget)
            search.progress["work"] += 20
            if low < budget:
                push(queue, key_for(likely_total(search.likely_totals, counts, tables.win, lane), rank), low, signed(0))
    return NO_PROBE


@apart
def _cuts_as_a_lower(
    source: AnyProbe, tables: Tables, search: SearchState, pool: Indexes, block: int, lane: int
) -> bool:
    """Whether a lower probe is known to make the same parts. That has the same total under any cap, and comes first.

    The memo keeps the lowest rank for each cut. Such a key names each member's part by its first member, and is
    negative, as no pool's key is.
    """
    replies, key, names = source.replies, source.rows[: len(pool)], source.names
    if len(pool) > CUT_MEMBERS:
        return False
    for reply in range(tables.win + 1):
        names[reply] = CUT_MEMBERS if reply == tables.win else -1
    for number in range(len(pool)):
        reply = replies.numbers[unsigned(pool[number] * replies.blocks + block), unsigned(lane)]
        names[reply] = number if names[reply] < 0 else names[reply]
        key[number] = ~(pool[number] * (CUT_MEMBERS + 1) + names[reply])
    precedence = len(replies.codes) - replies.ranks[unsigned(block * LANES + lane)]
    search.progress["work"] += 30 + 2 * len(pool)
    if recall(search.memo, key)[0] > precedence:
        return True
    remember(search.memo, key, precedence, np.bool_(False))
    return False


@inlined
def _bound_parts(
    source: AnyProbe, tables: Tables, search: SearchState, level: int, probe: int, lane: int, budget: int
) -> int:
    """A lane's bound, raised toward the budget by giving its parts their own merits in place of the pool's."""
    frame, sizes, low = search.frames[level], source.counts.sizes, signed(source.counts.lows[0, unsigned(lane)])
    merit, waiting, near = frame["merit"], 0, 0
    for reply in range(tables.win):  # a bound rises most for its cost if the part's size is near the pool's merit
        size = sizes[reply, unsigned(lane)]
        waiting |= ((4 * size >= 3 * merit) & (size <= 3 * merit)) << reply
        near |= (2 * size <= 3 * merit) << reply
    if budget - low > LIKELY_RISE * count_bits(waiting):
        return low
    if has_lower_image(tables, search, level, probe):  # it would never be tried
        return budget
    score(tables, search, level, probe)
    while waiting and low < budget:
        reply = lowest_bit(waiting & near or waiting)
        waiting &= ~(1 << reply)
        part, size = frame["parts"][unsigned(reply)], signed(sizes[unsigned(reply), unsigned(lane)])
        part["size"], part["merit"] = size, merit
        enter_part(search, level, reply)
        own = _bound_merit(source, tables, search, level + 1)
        low += counting_bound(size, own, size) - counting_bound(size, merit, size)
    return low


@implements(extend_key, AnyProbe, inline=True)
def _extend_key(_source: AnyProbe, _tables: Tables, _search: SearchState, _level: int, end: int) -> int:
    return end
