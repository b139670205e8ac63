"""A game's bags and their arrangements: everything about it that no pool changes.

A code is a bag and an arrangement. A bag's distinct colours, lowest first, are its slots, and its shape says
how many pegs each slot has. Bags of one shape share their arrangements, which are words over the slots.
"""

import itertools
import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.bits import signed
from knuthstudy.kernels.compiling import inlined, kernel
from knuthstudy.kernels.lanes import LANES, TABLE, aligned
from knuthstudy.rules.game import MAX_PEGS, Rules

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]

# A bag is also a set of copies: its second peg of colour c is copy number c * max_copies + 1.
COPY_WORDS = 3  # 35 colours of 5 copies are the most that a legal game has
BAG = np.dtype(
    [
        ("copy_bits", np.int64, COPY_WORDS),
        ("first_block", np.int32),  # its arrangements, in order of code, 64 per block
        ("arrangements", np.int32),
        ("copies", np.uint8, TABLE),  # the same set, as a list
    ]
)
Bags = NDArray[np.void]
SPARE_BLOCKS = 3  # after the last arrangement, so that four blocks can be read at a time
MAX_REPLIES = len(Rules(MAX_PEGS, "12").replies)


class Tables(NamedTuple):
    """Bags are in order of their lowest code, so those made of the highest k colours come last."""

    pegs: int
    colors: int
    max_copies: int
    probe_count: int
    renamable: int  # the set of colours that the rules treat alike
    movable: int  # ... and of positions
    win: int  # the number of the winning reply, which is the last
    replies: Bytes  # [number]: its blacks and whites
    reply_numbers: Bytes  # [blacks, hits]
    bags: Bags
    slot_colors: Bytes  # [bag, slot]
    holds: Bytes  # [block of bags * copy_rows + copy, lane]: 1 if the bag has that copy
    slots: Bytes  # [block of arrangements * pegs + position, lane]
    first_bags: Integers  # [c]: the first bag with no colour below c
    reorderings: Bytes  # [k, position]: the reorderings of positions to try as symmetries, the identity first


@inlined
def copy_rows(tables: Tables) -> int:
    """The rows of `holds` for a block of bags: one per copy, and a last one that no bag holds."""
    return tables.colors * tables.max_copies + 1


def make_tables(rules: Rules) -> Tables:
    """The tables of a game."""
    pegs, max_copies = rules.pegs, rules.pegs if rules.repeats else 1
    lowest_codes = _lowest_codes(rules)
    count = len(lowest_codes)
    bags, slot_colors = np.zeros(count, BAG), np.zeros((count, TABLE), np.uint8)
    holds = aligned(-(-count // LANES) * (rules.colors * max_copies + 1))
    holds.fill(0)
    slots = aligned((_blocks_of_arrangements(rules) + SPARE_BLOCKS) * pegs)
    slots.fill(0)
    tables = Tables(
        pegs=pegs,
        colors=rules.colors,
        max_copies=max_copies,
        probe_count=rules.probe_count,
        renamable=sum(1 << color for color in rules.interchangeable.colors),
        movable=sum(1 << position for position in rules.interchangeable.positions),
        win=rules.replies.index(rules.win),
        replies=np.array(rules.replies, np.uint8),
        reply_numbers=np.array(rules.reply_numbers, np.uint8),
        bags=bags,
        slot_colors=slot_colors,
        holds=holds,
        slots=slots,
        first_bags=np.searchsorted(lowest_codes[:, 0], np.arange(rules.colors)),
        reorderings=_reorderings(pegs, rules.interchangeable.positions),
    )
    _fill(tables, lowest_codes, np.full(2**pegs, -1), np.empty(pegs, np.uint8))
    return tables


def _lowest_codes(rules: Rules) -> Bytes:
    """The lowest code of each bag, a row each, in order."""
    step = 0 if rules.repeats else 1
    codes = np.arange(rules.colors, dtype=np.uint8)[:, None]
    for _ in range(1, rules.pegs):
        shorter, color = np.nonzero(codes[:, -1:] + step <= np.arange(rules.colors))
        codes = np.column_stack([codes[shorter], color.astype(np.uint8)])
    return codes


def _blocks_of_arrangements(rules: Rules) -> int:
    """Enough blocks for the words over every number of slots, with a partly filled one for each shape."""
    if not rules.repeats:
        return math.factorial(rules.pegs) // LANES + 1
    slot_counts = range(1, min(rules.pegs, rules.colors) + 1)
    words = sum((-1) ** j * math.comb(k, j) * (k - j) ** rules.pegs for k in slot_counts for j in range(k))
    return words // LANES + 2 ** (rules.pegs - 1)


@cache
def _reorderings(pegs: int, movable: tuple[int, ...]) -> Bytes:
    """Every reordering of the movable positions while they are few; with more, those made of separate swaps."""
    places = tuple(range(len(movable)))
    orders = list(itertools.permutations(places) if len(places) <= 6 else _swaps(places, 0))
    reorderings = np.tile(np.arange(pegs, dtype=np.uint8), (len(orders), 1))
    reorderings[:, list(movable)] = np.array(movable)[np.array(orders, int)]
    return reorderings


def _swaps(order: tuple[int, ...], start: int) -> Iterator[tuple[int, ...]]:
    yield order
    for i, j in itertools.combinations(range(start, len(order)), 2):
        if order[i] == i and order[j] == j:
            yield from _swaps((*order[:i], j, *order[i + 1 : j], i, *order[j + 1 :]), i + 1)


@kernel
def _fill(tables: Tables, lowest_codes: Bytes, bag_of_shape: Integers, word: Bytes) -> None:
    free_block = 0
    for number in range(len(lowest_codes)):
        bag, shape = tables.bags[number], _describe_bag(tables, number, lowest_codes, word)
        if bag_of_shape[shape] < 0:
            bag_of_shape[shape] = number
            bag["first_block"], bag["arrangements"] = free_block, _list_arrangements(tables, free_block, word)
            free_block += (bag["arrangements"] + LANES - 1) // LANES
        alike = tables.bags[bag_of_shape[shape]]
        bag["first_block"], bag["arrangements"] = alike["first_block"], alike["arrangements"]


@inlined
def _describe_bag(tables: Tables, bag: int, lowest_codes: Bytes, word: Bytes) -> int:
    """Enters the bag's slots and copies, puts its lowest arrangement in `word`, and returns its shape."""
    shape, slot, copy, previous = 0, -1, 0, -1
    for position in range(tables.pegs):
        color = signed(lowest_codes[bag, position])
        copy += 1
        if color != previous:
            shape, slot, copy = shape | (1 << position), slot + 1, color * tables.max_copies
        tables.slot_colors[bag, slot], word[position], previous = color, slot, color
        tables.bags[bag]["copy_bits"][copy // 64] |= 1 << (copy % 64)
        tables.bags[bag]["copies"][position] = copy
        tables.holds[(bag // LANES) * copy_rows(tables) + copy, bag % LANES] = 1
    return shape


@inlined
def _list_arrangements(tables: Tables, block: int, word: Bytes) -> int:
    """Enters the word and all its later arrangements, padding the last block, and returns their number."""
    count, lane, is_new = 0, 0, True
    while is_new or lane % LANES:
        for position in range(tables.pegs):
            tables.slots[(block + lane // LANES) * tables.pegs + position, lane % LANES] = word[position]
        count, lane = count + is_new, lane + 1
        is_new = is_new and _advance(word)
    return count


@inlined
def _advance(word: Bytes) -> bool:
    """Turns the word into its next arrangement, if it has one."""
    last = len(word) - 1
    pivot, successor = last - 1, last
    while pivot >= 0 and word[pivot] >= word[pivot + 1]:
        pivot -= 1
    if pivot < 0:
        return False
    while word[successor] <= word[pivot]:
        successor -= 1
    word[pivot], word[successor] = word[successor], word[pivot]
    for k in range((last - pivot) // 2):
        word[pivot + 1 + k], word[last - k] = word[last - k], word[pivot + 1 + k]
    return True
