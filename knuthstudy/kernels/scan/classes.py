"""Step 3 of the scan. Hits depend only on a probe's bag, so a bag's classes bound all its arrangements."""

from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.jit.bits import bit_length, first_bits, has_bit, signed, unsigned
from knuthstudy.kernels.jit.compiling import inlined
from knuthstudy.kernels.jit.lanes import (
    BYTE_MAX,
    LANES,
    TABLE,
    Lanes,
    Mask,
    add_to_max,
    aligned,
    greatest,
    least,
    load,
    look_up,
    narrow,
    only,
    record,
    store,
    widen,
    zeros,
)
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pricing import Best, Pricing
from knuthstudy.kernels.scan.survey import CLASSES, WORD, Layout, Survey
from knuthstudy.kernels.tables import Bytes, Integers, Tables, copy_rows
from knuthstudy.rules.costs import CONVEX_SIZES

WORDS_PER_BYTE = BYTE_MAX // WORD  # the words whose members a byte can count
_KEY = 16  # a class's key is size * _KEY + hits, which sorts classes by size

# Multiplying by these divides exactly, for sizes up to 2^28, and several times faster.
_RECIPROCAL_BITS = 34
_RECIPROCALS = np.array([2**_RECIPROCAL_BITS // max(ways, 1) + 1 for ways in range(CLASSES + 1)], np.uint64)
_SHORT_BITS = 16  # enough for sizes that fit a byte, whose products then fit a lane
_SHORT_RECIPROCALS = (_RECIPROCALS >> (_RECIPROCAL_BITS - _SHORT_BITS)) + 1

# A block of bags, one per lane.
_BAGS = np.dtype(
    [
        ("sizes", np.uint32, (CLASSES, LANES)),
        ("largest_keys", np.uint32, (1, LANES)),
        ("rough_prices", np.uint8, (1, TABLE)),  # the prices of small parts in a byte each, rounded down
        ("rough_shift", np.int64),  # the low bits that those leave out
    ]
)

# The bag at hand. Its classes are ranked, and their members listed, only when asked for.
_BAG = np.dtype(
    [
        ("number", np.uint64),
        ("ranking", np.int64, CLASSES),  # its classes' keys, the largest first
        ("ranked", np.int64),
        ("listed", np.int64),  # the set of classes that are in `members`
        ("weighed_for", np.int64),  # the largest part for which its pegs' weights were set, or -1
        ("floors", np.int64, CLASSES),  # the least that each class can cost, for a summed cost
        ("floor", np.int64),  # their sum, or 0
    ]
)


@by_reference
class Classes(NamedTuple):
    """A pool's classes against a block of bags, and against one of those."""

    run_hits: Bytes  # [run, lane]
    bags: np.void
    bag: np.void
    members: Integers  # [hits, word]


def make_classes(survey: Survey) -> Classes:
    """Room for any pool that the survey has room for."""
    members = np.empty((CLASSES, len(survey.run_ends)), np.int64)
    return Classes(aligned(len(survey.runs)), record(_BAGS), record(_BAG), members)


@inlined
def classify(tables: Tables, survey: Survey, block: int, classes: Classes) -> Mask:
    """Finds the size of each class for a block of bags, and returns the bags that hold members.

    With blacks only, all members are in one class, the last.
    """
    first, largest, rest = block * copy_rows(tables), widen(zeros()), widen(zeros()) + survey.layout["size"]
    most_hits = zeros()
    for number in range(survey.run_ends[unsigned(survey.layout["words"] - 1)]):
        hits = zeros()
        for position in range(tables.pegs):
            hits += load(tables.holds, first + survey.runs[number]["copies"][position])
        store(classes.run_hits, number, hits)
        most_hits = greatest(most_hits, hits)
    for hits in range(tables.pegs):
        sizes = widen(zeros()) if tables.blacks_only else _class_sizes(survey, classes.run_hits, hits)
        store(classes.bags["sizes"], hits, sizes)
        largest, rest = greatest(largest, sizes * _KEY + hits), rest - sizes
    store(classes.bags["sizes"], tables.pegs, rest)
    store(classes.bags["largest_keys"], 0, greatest(largest, rest * _KEY + tables.pegs))
    return most_hits == tables.pegs


@inlined
def _class_sizes(survey: Survey, run_hits: Bytes, hits: int) -> Lanes:
    sizes, start, words = widen(zeros()), 0, survey.layout["words"]
    for word in range(0, words, WORDS_PER_BYTE):
        few, end = zeros(), survey.run_ends[unsigned(min(word + WORDS_PER_BYTE, words) - 1)]
        for number in range(start, end):
            few += only(load(run_hits, number) == hits, zeros() + survey.runs[unsigned(number)]["size"])
        sizes, start = sizes + widen(few), end
    return sizes


@inlined
def can_cut(pegs: int, layout: Layout, classes: Classes, most: int) -> Mask:
    """The bags whose classes could all be cut into parts of at most that size."""
    fullest = widen(zeros())  # a class that just fits counts as the whole pool
    for hits in range(pegs + 1):
        spare = max(0, layout["size"] - most * layout["ways"][hits])
        fullest = greatest(fullest, load(classes.bags["sizes"], hits) + spare)
    return fullest <= layout["size"]


@inlined
def set_rough_prices(prices: Integers, size: int, best: Best, classes: Classes) -> None:
    """Scales the prices so that the best cost fits a byte. Vectors can then sum them, for a lower bound on a cost."""
    shift = classes.bags["rough_shift"] = bit_length(min(best["cost"], prices[unsigned(size)]) >> 8)
    for part in range(TABLE):
        classes.bags["rough_prices"][0, part] = min(prices[unsigned(min(part, size))] >> shift, BYTE_MAX)


@inlined
def rough_price(classes: Classes, sizes: Lanes) -> Lanes:
    """The rough price of each lane's part. A large part is priced as the largest in the table."""
    return look_up(classes.bags["rough_prices"], 0, least(sizes, TABLE - 1))


@inlined
def rough_limit(classes: Classes, limit: int) -> int:
    """The most that the rough prices of some parts add up to, if their prices are within the limit."""
    return min(limit >> classes.bags["rough_shift"], BYTE_MAX)


@inlined
def rough_floors(pegs: int, layout: Layout, classes: Classes) -> Lanes:
    """The rough prices of the evenest cuts of each bag's classes."""
    floors = zeros()
    for hits in range(pegs + 1):
        ways = layout["ways"][hits]
        sizes = least(load(classes.bags["sizes"], hits), ways * (TABLE - 1))
        small = narrow(sizes * _SHORT_RECIPROCALS[unsigned(ways)] >> _SHORT_BITS)
        larger = narrow(sizes) - small * ways
        for part in range(ways):
            floors = add_to_max(floors, rough_price(classes, small + only(larger > part, zeros() + 1)))
    return floors


@inlined
def start_bag(pegs: int, pricing: Pricing, layout: Layout, number: int, classes: Classes) -> None:
    """Makes one of the block's bags the one at hand."""
    bag, lane, floor = classes.bag, unsigned(number % LANES), 0
    for hits in range(pegs + 1 if pricing.summed else 0):
        bag["floors"][hits] = _evenest_cost(pricing, signed(classes.bags["sizes"][hits, lane]), layout["ways"][hits])
        floor += bag["floors"][hits]
    bag["number"], bag["floor"], bag["listed"], bag["weighed_for"] = number, floor, 0, -1
    bag["ranking"][0], bag["ranked"] = classes.bags["largest_keys"][0, lane], 1


@inlined
def _evenest_cost(pricing: Pricing, size: int, ways: int) -> int:
    """The least sum of prices for a class in so many parts: prices are convex, so the evenest cut is cheapest."""
    small = (unsigned(size) * _RECIPROCALS[unsigned(ways)]) >> unsigned(_RECIPROCAL_BITS)
    larger = size - signed(small) * ways
    cost = (ways - larger) * pricing.prices[small] + larger * pricing.prices[small + unsigned(larger > 0)]
    return max(0, cost - pricing.slack * size) if size > CONVEX_SIZES else cost


@inlined
def class_at(classes: Classes, pegs: int, place: int) -> tuple[int, int]:
    """The hits and size of the bag's classes from the largest, which is the likeliest to lose, down."""
    bag = classes.bag
    if place == bag["ranked"]:
        largest, above = 0, bag["ranking"][unsigned(place - 1)]
        for hits in range(pegs + 1):
            key = signed(classes.bags["sizes"][hits, bag["number"] % unsigned(LANES)]) * _KEY + hits
            largest = max(largest, key if key < above else 0)
        bag["ranking"][unsigned(place)], bag["ranked"] = largest, place + 1
    key = bag["ranking"][unsigned(place)]
    return key % _KEY, key // _KEY


@inlined
def list_class(tables: Tables, survey: Survey, classes: Classes, hits: int) -> None:
    """Marks a class's members, unless that is done, by adding up the bag's copies that each has, bit by bit."""
    bag = classes.bag
    if has_bit(bag["listed"], hits):
        return
    bag["listed"] |= 1 << hits
    for word in range(survey.layout["words"]):
        ones = twos = fours = eights = 0
        for position in range(tables.pegs):
            carry = survey.owners[tables.bags[bag["number"]]["copies"][position], word]
            ones, carry = ones ^ carry, ones & carry
            twos, carry = twos ^ carry, twos & carry
            fours, eights = fours ^ carry, eights | (fours & carry)
        agree = _agree(ones, hits, 0) & _agree(twos, hits, 1) & _agree(fours, hits, 2) & _agree(eights, hits, 3)
        members = first_bits(survey.layout["size"] - WORD * word)
        classes.members[unsigned(hits), word] = members if tables.blacks_only else members & agree


@inlined
def _agree(digits: int, number: int, place: int) -> int:
    """The members whose binary digit is the one that the number has in that place."""
    return digits ^ (signed(has_bit(number, place)) - 1)


@inlined
def set_best(best: Best, prices: Integers, size: int, cost: int, rank: int) -> None:
    """Sets what probes must beat in a pool of that size."""
    best["cost"], best["rank"] = cost, rank
    best["tying_part"] = _largest_affordable(prices, min(size, best["allowed_part"]), cost)
    best["winning_part"] = 0 if best["is_least"] else _largest_affordable(prices, best["tying_part"], cost - 1)


@inlined
def part_limit(prices: Integers, best: Best, bag: np.void, hits: int, may_tie: bool) -> int:
    """The largest part that a class can have, given the least that the others cost."""
    most = best["tying_part"] if may_tie else best["winning_part"]
    others = bag["floor"] - bag["floors"][unsigned(hits)]
    return _largest_affordable(prices, most, cost_limit(best, may_tie) - others) if others > 0 else most


@inlined
def cost_limit(best: Best, may_tie: bool) -> int:
    """The most that a probe can cost and beat the best."""
    return best["cost"] if may_tie else best["cost"] - 1


@inlined
def _largest_affordable(prices: Integers, most: int, limit: int) -> int:
    """The largest part, up to `most`, whose price is within the limit."""
    low, high = 0, most
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if prices[unsigned(middle)] <= limit else (low, middle - 1)
    return low
