"""Step 4 of the scan: thinning a bag's arrangements, and packing the rest into full blocks.

Besides symmetry and twins, this uses a bound whose time does not grow with the pool. If no part may exceed m, at
most m members of a class score no black, m more score one, and so on. So the blacks of the whole class have a least
sum, and that sum is also a sum over the probe's pegs, of the members that each peg matches.

A peg that nearly all members match lifts their blacks together, and hardly separates them. So count blacks from that
level up, and charge k for each step below it, where k is the most blacks in the least sum. The least sum stays, since
no step below is cheaper than any that it uses. The peg now adds only k for each member that it misses.
"""

from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.jit.bits import count_bits, first_bits, lowest_bit, opaque, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import inlined, inner
from knuthstudy.kernels.jit.lanes import (
    BYTE_MAX,
    LANES,
    TABLE,
    TABLES_PER_VECTOR,
    Lanes,
    Mask,
    add_to_max,
    aligned,
    append,
    count_lane_bits,
    least,
    load,
    load_tables,
    look_up,
    narrow,
    store_tables,
    table_indexes,
    widen,
    zeros,
)
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pricing import Best
from knuthstudy.kernels.scan.classes import WORDS_PER_BYTE, Classes, class_at, list_class, part_limit
from knuthstudy.kernels.scan.counts import Block, block_of, entries_of, next_group, on_palette, probe_in
from knuthstudy.kernels.scan.survey import MAX_ROWS, Layout, Survey
from knuthstudy.kernels.symmetry import lowering_prefix
from knuthstudy.kernels.tables import SPARE_BLOCKS, Bytes, Integers, Tables

STRETCH = 16  # blocks that are tested together
_QUEUE_BLOCKS = 2 * STRETCH + 1  # odd, so that the rows of one block fall in different cache sets
_FRACTION = 22  # bits after the point, in the factor that scales the least sum to 255


@by_reference
class Thinning(NamedTuple):
    """A peg's weight is what it adds to the largest class's sum, in 255ths of the least sum, rounded up."""

    row_weights: Bytes  # [row, entry]
    weights: Bytes  # [position * 4, slot]
    passed: Integers  # [block of a stretch]: the lanes that reach the least sum
    queue: Bytes  # [position * _QUEUE_BLOCKS + block, lane]: the slots of the arrangements that are left


def make_thinning(pegs: int) -> Thinning:
    """The buffers for a game."""
    queue = aligned(pegs * _QUEUE_BLOCKS)
    queue.fill(0)  # lanes beyond the last arrangement are looked up too
    row_weights, weights = aligned(MAX_ROWS + TABLES_PER_VECTOR, TABLE), aligned(pegs * TABLES_PER_VECTOR, TABLE)
    return Thinning(row_weights, weights, np.empty(STRETCH, np.int64), queue)


@inlined
def weigh_pegs(
    tables: Tables, prices: Integers, survey: Survey, classes: Classes, best: Best, may_tie: bool, thinning: Thinning
) -> bool:
    """Brings the weights of the bag at hand up to date, if it is worth thinning. Returns whether it is."""
    hits, size = class_at(classes, tables.pegs, 0)
    most = max(1, part_limit(prices, best, classes.bag, hits, may_tie))
    if most != classes.bag["weighed_for"]:
        if size <= most and not (survey.palette["symmetries"] or survey.layout["twin_count"]):
            return False
        classes.bag["weighed_for"] = most
        list_class(tables, survey, classes, hits)
        _set_weights(tables, survey, classes, hits, size, most, thinning)
    return True


@inlined
def _set_weights(
    tables: Tables, survey: Survey, classes: Classes, hits: int, size: int, most: int, thinning: Thinning
) -> None:
    """If the least sum is 0, every peg reaches it."""
    full_parts = (size - 1) // most
    least_sum = full_parts * size - most * (full_parts * (full_parts + 1) // 2)
    layout, weights, bag = survey.layout, thinning.weights, signed(classes.bag["number"])
    for position in range(tables.pegs):
        store_tables(weights, position * TABLES_PER_VECTOR, zeros() + (0 if least_sum else BYTE_MAX))
    rows, factor = layout["rows"] if least_sum else 0, (BYTE_MAX << _FRACTION) // max(least_sum, 1) + 1
    for row in range(0, rows, TABLES_PER_VECTOR):
        matched = _matched(survey, classes, hits, row)
        missed = widen(zeros()) + size - matched
        scaled = least(least(matched, missed * full_parts), least_sum) * factor
        rounded_up = (scaled + ((1 << _FRACTION) - 1)) >> _FRACTION
        store_tables(thinning.row_weights, row, narrow(least(rounded_up, BYTE_MAX)))
    for row in range(rows):
        by_slot = look_up(thinning.row_weights, row, entries_of(tables, layout, bag, row, table_indexes()))
        place = layout["row_positions"][row] * TABLES_PER_VECTOR  # a position has a row for each page
        store_tables(weights, place, load_tables(weights, place) | by_slot)


@inlined
def _matched(survey: Survey, classes: Classes, hits: int, row: int) -> Lanes:
    """The class's members that have each colour, in four rows of `matches`."""
    matched, words, rows = widen(zeros()), survey.layout["words"], survey.layout["rows"]
    for start in range(0, words, WORDS_PER_BYTE):
        few = zeros()
        for word in range(start, min(start + WORDS_PER_BYTE, words)):
            members = classes.members[unsigned(hits), unsigned(word)]
            while members:
                group, in_group, members = next_group(word, members)
                few += count_lane_bits(load_tables(survey.matches, group * rows + row) & in_group)
        matched += widen(few)
    return matched


@inlined
def queued_block(thinning: Thinning, bag: int, place: int) -> Block:
    """The block that starts at a place in the queue."""
    return Block(bag, thinning.queue, place // LANES, _QUEUE_BLOCKS)


@inlined
def thin(tables: Tables, survey: Survey, bag: int, start: int, end: int, thinning: Thinning) -> tuple[int, int]:
    """Queues what is not ruled out of a range of blocks, while there is room. Returns the next block and how many."""
    queued, count = 0, signed(tables.bags[unsigned(bag)]["arrangements"])
    while start < end and queued <= STRETCH * LANES:
        length = min(STRETCH, end - start)
        blocks = _with_enough_blacks(tables, block_of(tables, bag, start).first, length, thinning)
        while blocks:
            number, blocks = lowest_bit(blocks), without_lowest(blocks)
            block = block_of(tables, bag, start + number)
            lanes = thinning.passed[unsigned(number)] & first_bits(count - (start + number) * LANES)
            lanes &= _twins_in_order(survey.layout, block)
            if lanes and survey.palette["limited"]:
                lanes &= on_palette(tables, survey.palette, block)
            if not lanes:
                continue
            if survey.palette["symmetries"]:
                lanes = _from_first_lowest(tables, survey, block, lanes)
            for position in range(tables.pegs):
                place = position * _QUEUE_BLOCKS * LANES + queued
                append(thinning.queue, place, lanes, load(block.slots, block.first + position))
            queued += count_bits(lanes)
        start += length
    return start, queued


@inlined
def _with_enough_blacks(tables: Tables, first_row: int, length: int, thinning: Thinning) -> int:
    """Sets `passed` for a stretch, four blocks at a time, and returns the set of blocks in which a lane passed."""
    blocks, pegs, weights, slots = 0, tables.pegs, thinning.weights, tables.slots
    for number in range(0, length, SPARE_BLOCKS + 1):
        a = b = c = d = zeros()
        for position in range(pegs):
            table, row = position * TABLES_PER_VECTOR, first_row + number * pegs + position
            a = add_to_max(a, look_up(weights, table, load(slots, row)))
            b = add_to_max(b, look_up(weights, table, load(slots, row + pegs)))
            c = add_to_max(c, look_up(weights, table, load(slots, row + 2 * pegs)))
            d = add_to_max(d, look_up(weights, table, load(slots, row + 3 * pegs)))
        blocks |= _note(thinning, number, a) | _note(thinning, number + 1, b)
        blocks |= _note(thinning, number + 2, c) | _note(thinning, number + 3, d)
    return blocks & first_bits(length)


@inlined
def _note(thinning: Thinning, number: int, totals: Lanes) -> int:
    """Notes which lanes of a block passed, and returns the block as a set if any did."""
    lanes = thinning.passed[unsigned(number)] = opaque(totals == BYTE_MAX)
    return signed(lanes != 0) << number


@inlined
def _twins_in_order(layout: Layout, block: Block) -> Mask:
    """The lanes that no swap of twin positions makes lower."""
    lanes = -1
    for number in range(layout["twin_count"]):
        earlier, later = layout["twins"][number, 0], layout["twins"][number, 1]
        lanes &= opaque(load(block.slots, block.first + earlier) <= load(block.slots, block.first + later))
    return lanes


@inner
def _from_first_lowest(tables: Tables, survey: Survey, block: Block, lanes: Mask) -> Mask:
    """Drops lanes that have a lower image, until one has none. Testing the rest would cost more than it saves."""
    palette = survey.palette
    symmetries = survey.symmetries[: palette["symmetries"]]
    while lanes:
        lane = lowest_bit(lanes)
        probe = probe_in(tables, palette, block, lane)
        prefix = lowering_prefix(probe, tables.pegs, symmetries, palette["absent"], palette["unplayed"])
        if not prefix:
            break
        alike = lanes
        for row in range(block.first, block.first + prefix):
            alike &= load(block.slots, row) == block.slots[unsigned(row), unsigned(lane)]
        lanes &= ~alike
    return lanes
