"""The sizes of the parts of 64 probes at once, from a table that has a row of their replies for each member."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.bounds import capacity
from knuthstudy.kernels.exact.state import IMPOSSIBLE, Frame, Indexes
from knuthstudy.kernels.jit.bits import unsigned
from knuthstudy.kernels.jit.compiling import apart, inlined
from knuthstudy.kernels.jit.lanes import (
    BYTE_MAX,
    LANES,
    TABLE,
    Lanes,
    Mask,
    aligned,
    count_lane_bits,
    least,
    load,
    look_up,
    majority,
    only,
    store,
    widen,
    zeros,
)
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Integers, Tables

_PAGE_REPLIES = TABLE - 1  # replies in one lookup table; its last entry is empty, for those of other pages
NO_BOUND = 2**32 - 1
_PASS_VALUES = 8  # values counted in one pass over the members


@by_reference
class BlockSizes(NamedTuple):
    """One worker's counts for the block of probes at hand."""

    sizes: NDArray[np.uint32]  # [reply, lane]
    lows: NDArray[np.uint32]  # [0, lane]: a bound on the probe's total
    ones: Bytes
    value_bits: Bytes  # one lookup table, which gives each value of a pass a bit
    reply_bits: Bytes  # [2 * page + half]: lookup tables that give each reply a bit, and the winning one two


def make_block_sizes(tables: Tables) -> BlockSizes:
    """Buffers for the counts."""
    bits = np.zeros((tables.win // _PAGE_REPLIES + 1, TABLE), np.uint16)
    for reply in range(tables.win + 1):
        bits[divmod(reply, _PAGE_REPLIES)] = (1 << (reply % _PAGE_REPLIES)) | ((reply == tables.win) << _PAGE_REPLIES)
    halves = np.stack([bits & BYTE_MAX, bits >> 8], axis=1).reshape(-1, TABLE).astype(np.uint8)
    sizes, lows = aligned(MAX_REPLIES, dtype=np.uint32), aligned(1, dtype=np.uint32)
    value_bits = (1 << np.arange(TABLE)[None]).astype(np.uint8)
    return BlockSizes(sizes, lows, np.ones(MAX_REPLIES, np.uint8), value_bits, halves)


@apart
def count_sizes(table: Bytes, rows: Indexes, stride: int, block: int, values: int, counts: BlockSizes) -> None:
    """Counts the rows that have each value in each lane of a block, into `sizes`."""
    last = widen(zeros()) + len(rows)  # the last value has the rows that no other has
    for first in range(0, values - 1, _PASS_VALUES):
        for start in range(0, len(rows), BYTE_MAX):
            counted = _count_values(table, rows[start : start + BYTE_MAX], stride, block, first, counts.value_bits)
            for place in range(min(_PASS_VALUES, values - 1 - first)):
                found = widen(counted[place])
                store(counts.sizes, first + place, found + load(counts.sizes, first + place) if start else found)
                last -= found
    store(counts.sizes, values - 1, last)


@inlined
def _count_values(table: Bytes, rows: Indexes, stride: int, block: int, first: int, bits: Bytes) -> tuple[Lanes, ...]:
    """For eight values from `first` on, the number of rows that have it in each lane. There are at most 255 rows.

    Each value has one bit of a lane, and a to h are the binary digits of all eight counts.
    """
    a = b = c = d = e = f = g = h = zeros()
    for start in range(0, len(rows), 4):
        w = _bit_of(table, rows, start, stride, block, first, bits)
        x = _bit_of(table, rows, start + 1, stride, block, first, bits)
        y = _bit_of(table, rows, start + 2, stride, block, first, bits)
        z = _bit_of(table, rows, start + 3, stride, block, first, bits)
        a, x = a ^ w ^ x, majority(a, w, x)
        a, y = a ^ y ^ z, majority(a, y, z)
        b, carry = b ^ x ^ y, majority(b, x, y)
        c, carry = c ^ carry, c & carry
        d, carry = d ^ carry, d & carry
        e, carry = e ^ carry, e & carry
        f, carry = f ^ carry, f & carry
        g, h = g ^ carry, h | (g & carry)
    return _transposed(a, b, c, d, e, f, g, h)


@inlined
def _bit_of(table: Bytes, rows: Indexes, number: int, stride: int, block: int, first: int, bits: Bytes) -> Lanes:
    """The bit for a row's value in each lane, or none if the value or the row is past the end."""
    if number >= len(rows):
        return zeros()
    return look_up(bits, 0, least(load(table, rows[unsigned(number)] * stride + block) - first, _PASS_VALUES))


@inlined
def _transposed(a: Lanes, b: Lanes, c: Lanes, d: Lanes, e: Lanes, f: Lanes, g: Lanes, h: Lanes) -> tuple[Lanes, ...]:
    """In each lane, bit i of vector j becomes bit j of vector i."""
    (a, b), (c, d), (e, f), (g, h) = _swap(a, b, 1), _swap(c, d, 1), _swap(e, f, 1), _swap(g, h, 1)
    (a, c), (b, d), (e, g), (f, h) = _swap(a, c, 2), _swap(b, d, 2), _swap(e, g, 2), _swap(f, h, 2)
    (a, e), (b, f), (c, g), (d, h) = _swap(a, e, 4), _swap(b, f, 4), _swap(c, g, 4), _swap(d, h, 4)
    return a, b, c, d, e, f, g, h


@inlined
def _swap(first: Lanes, second: Lanes, bits: int) -> tuple[Lanes, Lanes]:
    """Of each two runs of so many bits, exchanges the higher in the first vector with the lower in the second."""
    changed = ((first >> bits) ^ second) & (BYTE_MAX // ((1 << bits) + 1))
    return first ^ (changed * (1 << bits)), second ^ changed


@inlined
def count_merits(table: Bytes, rows: Indexes, stride: int, block: int, reply_bits: Bytes) -> Lanes:
    """The merits of one block of probes."""
    merits = zeros()
    for page in range(len(reply_bits) >> 1):
        low = high = zeros()
        for number in range(len(rows)):
            entries = least(load(table, rows[number] * stride + block) - page * _PAGE_REPLIES, _PAGE_REPLIES)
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
    lows = widen(zeros()) + 5 * size - least(load(counts.sizes, len(ways) - 1), 1)
    for codes in (1, merit - 1, merit * merit):  # of a part. Each further one adds a guess to its bound
        lows -= _within(counts, ways, size, codes)
    lows = ~only(lanes & (_within(counts, ways, size, most) == size), ~lows)
    store(counts.lows, 0, lows)
    return lows


@inlined
def _within(counts: BlockSizes, ways: Bytes, size: int, codes: int) -> Lanes:
    """In each lane, the most members that fit if each part may have so many codes."""
    fitting = widen(zeros())
    if codes >= size:
        return fitting + size
    for row in range(len(ways)):
        fitting += least(load(counts.sizes, row), ways[row] * codes)
    return fitting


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
