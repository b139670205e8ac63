"""Bounds on the merits of the probes of 512 bags at once. Each bag has one bit of a vector.

A class of s codes that blacks can cut w ways makes at most the lesser of s and w parts. A bag's bound is the sum of
those over its classes, and one more if it holds a member.
"""

from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.exact.state import UNLIMITED, Indexes
from knuthstudy.kernels.jit.bits import lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import inlined
from knuthstudy.kernels.jit.lanes import LANES, Lanes, aligned, load, majority, store, zeros
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import Pool, differing_pegs
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Tables

_BAGS_PER_VECTOR = 8 * LANES
_MOST_COUNTED = 5  # members of a class. One that has so many is taken to make all the parts that it could
_FEW_HITS = 3  # the classes with fewer are counted in one pass
_DIGITS = 6  # of a bound, in binary. The last stays set once it is, so it says only that the bound is high
_HIGH = 1 << (_DIGITS - 1)


@by_reference
class BagMerits(NamedTuple):
    """One worker's bounds for the pool at hand."""

    vectors: int
    classes: Bytes  # [starts[member] + hits * vectors + vector]: the bags that score those hits. It is shared
    starts: Indexes  # [member]
    rows: Indexes  # the starts of the pool's members
    parts: Bytes  # for each reply: the bags that may have a probe with that part
    digits: Bytes  # [vector * _DIGITS + digit]
    bags: Indexes  # those that were listed


def classes_of(hits: Bytes, tables: Tables) -> Bytes:
    """[row, hits, byte]: the bags that score those hits, from the hits of each row against each bag."""
    size, counts = -(-len(tables.bags) // _BAGS_PER_VECTOR) * LANES, max(tables.pegs + 1, _FEW_HITS)
    classes = aligned(len(hits) * counts, size).reshape(len(hits), counts, size)
    for count in range(counts):
        bits = np.packbits(hits[:, : len(tables.bags)] == count, axis=1, bitorder="little")
        classes[:, count] = np.pad(bits, ((0, 0), (0, size - bits.shape[1])))
    return classes


def make_bag_merits(classes: Bytes, hit_rows: Indexes) -> BagMerits:
    """Buffers for the bounds."""
    vectors = classes.shape[2] // LANES
    buffers = (
        np.empty_like(hit_rows),
        aligned(MAX_REPLIES + 2 * _MOST_COUNTED),
        aligned(vectors * _DIGITS),
        np.empty(vectors * _BAGS_PER_VECTOR, np.int32),
    )
    return BagMerits(vectors, classes.reshape(-1, LANES), hit_rows * (classes.shape[1] * vectors), *buffers)


@inlined
def most_ways(tables: Tables, differences: int) -> int:
    """The most parts that blacks cut any class into, if the members' codes differ only in these bits.

    A position on which all members agree cuts nothing, and no reply has one peg white and the others black.
    """
    return min(differing_pegs(differences), tables.pegs - 1 + tables.blacks_only) + 1


@inlined
def bound_bags(merits: BagMerits, tables: Tables, members: Pool, pool: Indexes) -> int:
    """Bounds each bag for the pool, and returns the highest bound."""
    count = alike = differences = signed(0)
    previous, first = -1, members[unsigned(pool[0])]["code"]
    for number in range(len(pool)):
        row = signed(merits.starts[unsigned(pool[number])])
        merits.rows[unsigned(count)], alike, previous = row, alike * (row == previous) + 1, row
        count += alike <= _MOST_COUNTED  # further members of one bag change no count
        differences |= members[unsigned(pool[number])]["code"] ^ first
    highest = 0
    for vector in range(merits.vectors):
        _add_up(merits, vector, _list_parts(merits, count, vector, tables.pegs, most_ways(tables, differences)))
        highest = max(highest, _highest(merits, vector))
    return min(highest if highest < _HIGH else UNLIMITED, len(pool) + 1)


@inlined
def _list_parts(merits: BagMerits, count: int, vector: int, pegs: int, ways: int) -> int:
    """Fills `parts`, and returns its length. Each of a to e is the bags whose class has at least so many members."""
    classes, parts, vectors = merits.classes, merits.parts, merits.vectors
    none = one_a = one_b = a = b = c = zeros()
    for number in range(count):
        row = merits.rows[number] + vector
        one, two = load(classes, row + vectors), load(classes, row + 2 * vectors)
        none, one_b, one_a = none | load(classes, row), one_b | (one_a & one), one_a | one
        c, b, a = c | (b & two), b | (a & two), a | two
    store(parts, 0, none), store(parts, 1, one_a), store(parts, 2, one_b)
    store(parts, 3, a), store(parts, 4, b), store(parts, 5, c)
    end = 3 + min(3, ways)
    for hits in range(_FEW_HITS, pegs + 1):
        a = b = c = d = e = zeros()
        for number in range(count):
            bags = load(classes, merits.rows[number] + (hits * vectors + vector))
            e, d, c, b, a = e | (d & bags), d | (c & bags), c | (b & bags), b | (a & bags), a | bags
        store(parts, end, a), store(parts, end + 1, b), store(parts, end + 2, c), store(parts, end + 3, d)
        for part in range(_MOST_COUNTED - 1, min(hits + 1, ways)):
            store(parts, end + part, e)
        end += min(hits + 1, ways)
    store(parts, end, a if pegs > 1 else one_a)  # only a bag with all hits has members
    store(parts, end + 1, zeros())
    return end + 1


@inlined
def _add_up(merits: BagMerits, vector: int, count: int) -> None:
    """Puts the sum of `parts` in `digits`."""
    a = b = c = d = e = f = zeros()
    for pair in range((count + 1) >> 1):
        x, y = load(merits.parts, 2 * pair), load(merits.parts, 2 * pair + 1)
        a, carry = a ^ x ^ y, majority(a, x, y)
        b, carry = b ^ carry, b & carry
        c, carry = c ^ carry, c & carry
        d, carry = d ^ carry, d & carry
        e, f = e ^ carry, f | (e & carry)
    digits, at = merits.digits, vector * _DIGITS
    store(digits, at, a), store(digits, at + 1, b), store(digits, at + 2, c)
    store(digits, at + 3, d), store(digits, at + 4, e), store(digits, at + 5, f)


@inlined
def _highest(merits: BagMerits, vector: int) -> int:
    leaders, highest = ~zeros(), 0
    for digit in range(_DIGITS):
        digits = load(merits.digits, (vector + 1) * _DIGITS - 1 - digit)
        is_set = ((leaders & digits) > 0) != 0
        leaders, highest = leaders & (digits | (is_set - 1)), 2 * highest + is_set
    return highest


@inlined
def list_bags(merits: BagMerits, merit: int, with_higher: bool) -> int:
    """Lists in `bags` those whose bound is the merit, or also higher, and returns their number."""
    count = 0
    for vector in range(merits.vectors):
        bags = _reaching(merits, vector, merit)
        bags = bags if with_higher else bags & ~_reaching(merits, vector, merit + 1)
        store(merits.parts, 0, bags)
        lanes = bags > 0
        while lanes:
            lane, lanes = lowest_bit(lanes), without_lowest(lanes)
            bits = signed(merits.parts[0, unsigned(lane)])
            while bits:
                merits.bags[unsigned(count)] = vector * _BAGS_PER_VECTOR + 8 * lane + lowest_bit(bits)
                count, bits = count + 1, without_lowest(bits)
    return count


@inlined
def _reaching(merits: BagMerits, vector: int, merit: int) -> Lanes:
    """The bags whose bounds are at least the merit."""
    bags = ~zeros()
    for digit in range(_DIGITS):
        is_spare = zeros() + (((min(merit, _HIGH) >> digit) & 1) - 1)
        bags = majority(bags, load(merits.digits, vector * _DIGITS + digit), is_spare)
    return bags
