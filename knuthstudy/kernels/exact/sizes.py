"""The sizes of the parts of 64 probes at once, from a table that has a row of their replies for each member."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.bounds import capacity
from knuthstudy.kernels.exact.state import IMPOSSIBLE, Frame, Indexes
from knuthstudy.kernels.jit.bits import signed, unsigned
from knuthstudy.kernels.jit.compiling import inlined
from knuthstudy.kernels.jit.lanes import (
    BYTE_MAX,
    LANES,
    TABLE,
    Lanes,
    Mask,
    aligned,
    count_lane_bits,
    greatest,
    least,
    load,
    look_up,
    only,
    store,
    widen,
    zeros,
)
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Integers, Tables

_PAGE_REPLIES = TABLE - 1  # replies in one lookup table; its last entry is empty, for those of other pages
NO_BOUND = 2**32 - 1
VALUES_PER_PASS = 7  # values counted in one pass over the members
ValueCounts = tuple[Lanes, ...]


@by_reference
class BlockSizes(NamedTuple):
    """One worker's counts for the block of probes at hand."""

    sizes: NDArray[np.uint32]  # [reply, lane]
    lows: NDArray[np.uint32]  # [0, lane]: a bound on the probe's total
    ones: Bytes
    reply_bits: Bytes  # [2 * page + half]: lookup tables that give each reply a bit, and the winning one two


def make_block_sizes(tables: Tables) -> BlockSizes:
    """Buffers for the counts."""
    bits = np.zeros((tables.win // _PAGE_REPLIES + 1, TABLE), np.uint16)
    for reply in range(tables.win + 1):
        bits[divmod(reply, _PAGE_REPLIES)] = (1 << (reply % _PAGE_REPLIES)) | ((reply == tables.win) << _PAGE_REPLIES)
    halves = np.stack([bits & BYTE_MAX, bits >> 8], axis=1).reshape(-1, TABLE).astype(np.uint8)
    sizes, lows = aligned(MAX_REPLIES, dtype=np.uint32), aligned(1, dtype=np.uint32)
    return BlockSizes(sizes, lows, np.ones(BYTE_MAX, np.uint8), halves)


@inlined
def count_values(table: Bytes, rows: Indexes, weights: Bytes, stride: int, block: int, first: int) -> ValueCounts:
    """For seven values from `first` on, the weight of the rows that have it in each lane of a block. At most 255."""
    a = b = c = d = e = f = g = zeros()
    for number in range(len(rows)):
        found, weight = load(table, rows[number] * stride + block) - first, zeros() + weights[number]
        a, b, c = a + only(found == 0, weight), b + only(found == 1, weight), c + only(found == 2, weight)
        d, e, f = d + only(found == 3, weight), e + only(found == 4, weight), f + only(found == 5, weight)
        g += only(found == 6, weight)
    return a, b, c, d, e, f, g


@inlined
def count_sizes(table: Bytes, rows: Indexes, stride: int, block: int, values: int, counts: BlockSizes) -> None:
    """Counts the rows that have each value in each lane of a block, into `sizes`."""
    for start in range(0, len(rows), BYTE_MAX):
        for first in range(0, values, VALUES_PER_PASS):
            counted = count_values(table, rows[start : start + BYTE_MAX], counts.ones, stride, block, first)
            for place in range(min(VALUES_PER_PASS, values - first)):
                found = widen(counted[place])
                store(counts.sizes, first + place, found + load(counts.sizes, first + place) if start else found)


@inlined
def count_merits(table: Bytes, rows: Indexes, stride: int, block: int, reply_bits: Bytes) -> Lanes:
    """The merits of one block of probes."""
    merits = zeros()
    for page in range(len(reply_bits) >> 1):
        low = high = zeros()
        for row in rows:
            entries = least(load(table, row * stride + block) - page * _PAGE_REPLIES, _PAGE_REPLIES)
            low, high = low | look_up(reply_bits, 2 * page, entries), high | look_up(reply_bits, 2 * page + 1, entries)
        merits += count_lane_bits(low) + count_lane_bits(high)
    return merits


@inlined
def bound_lanes(frame: Frame, counts: BlockSizes, ways: Bytes, lanes: Mask) -> Lanes:
    """For each of the lanes, the sum of its parts' counting bounds. It is NO_BOUND if they cannot be won.

    Row r of `sizes` is cut into at most ways[r] parts, at best evenly. The last row has the winning part.
    """
    size, merit = frame["size"], frame["merit"]
    most = min(capacity(merit, frame["guesses"] - 1), size - 1)  # a probe must also tell something
    lows = widen(zeros()) + 3 * size - least(load(counts.sizes, len(ways) - 1), 1)
    for row in range(len(ways)):
        sizes, parts = load(counts.sizes, row), signed(ways[row])
        second, third = parts * (merit - 1), parts * merit * merit
        lows += (greatest(sizes, second) - second) + (greatest(sizes, third) - third) - least(sizes, parts)
        lanes &= sizes <= min(parts * most, size)
    lows = ~only(lanes, ~lows)
    store(counts.lows, 0, lows)
    return lows


@inlined
def under(lows: Lanes, budget: int) -> Mask:
    """The lanes whose bounds are under the budget."""
    return lows <= min(budget, NO_BOUND) - 1


@inlined
def lowest_of(lows: Lanes, counts: BlockSizes) -> int:
    """The lowest bound in any lane."""
    store(counts.lows, 0, lows)
    lowest = NO_BOUND
    for lane in range(LANES):
        lowest = min(lowest, counts.lows[0, lane])
    return IMPOSSIBLE if lowest == NO_BOUND else lowest


@inlined
def likely_total(likely_totals: Integers, counts: BlockSizes, win: int, lane: int) -> int:
    """A guess at what the parts of a lane's probe total."""
    total = 0
    for reply in range(win):
        total += likely_totals[counts.sizes[reply, unsigned(lane)]]
    return total
