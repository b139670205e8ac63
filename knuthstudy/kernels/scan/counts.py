"""Counting the parts of one class for 64 arrangements, a piece of them at a time.

Each lane is a probe, and each bit of a lane one member of a group. A lookup for each row gives the members that
the probe matches there, and a bitwise adder sums the rows into blacks.
"""

from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.jit.bits import count_bits, first_bits, lowest_bit, signed, unsigned
from knuthstudy.kernels.jit.compiling import inlined
from knuthstudy.kernels.jit.lanes import (
    BYTE_MAX,
    LANES,
    TABLE,
    Lanes,
    Mask,
    count_lane_bits,
    greatest,
    least,
    load,
    load_piece,
    look_up,
    majority,
    piece_lanes,
    piece_zeros,
    store,
    store_piece,
    widen,
    zeros,
)
from knuthstudy.kernels.scan.classes import Classes
from knuthstudy.kernels.scan.survey import GROUP, MAX_ROWS, PAGE_COLORS, PAGES, WORD, Layout, Palette, Survey
from knuthstudy.kernels.tables import Bytes, Tables
from knuthstudy.rules.codes import PEG_BITS

QUAD = 4  # parts of a class that are counted together
Sizes = tuple[Lanes, ...]  # of some parts

# The counts of the block at hand, one arrangement per lane.
COUNTS = np.dtype(
    [
        ("entries", np.uint8, (MAX_ROWS, LANES)),  # which entry of each row of `matches` it picks
        ("spent", np.uint8, (1, LANES)),  # the rough prices of the parts so far
        ("part_sizes", np.uint32, (QUAD, LANES)),
        ("costs", np.int64, LANES),
    ]
)
BlockCounts = np.void


class Block(NamedTuple):
    """64 arrangements of a bag, in order of code. Their slots at a position are row `first + position * step`."""

    bag: int
    slots: Bytes
    first: int
    step: int


@inlined
def block_of(tables: Tables, bag: int, number: int) -> Block:
    """One of the bag's blocks in the tables."""
    return Block(bag, tables.slots, (tables.bags[unsigned(bag)]["first_block"] + number) * tables.pegs, 1)


@inlined
def probe_in(tables: Tables, palette: Palette, block: Block, lane: int) -> int:
    """One arrangement, packed in its real colours."""
    probe = 0
    for position in range(tables.pegs):
        slot = block.slots[unsigned(block.first + position * block.step), unsigned(lane)]
        probe = (probe << PEG_BITS) | palette["real_colors"][tables.slot_colors[unsigned(block.bag), slot]]
    return probe


@inlined
def on_palette(tables: Tables, palette: Palette, block: Block) -> Mask:
    """The lanes that have no colour at a position where it is left out."""
    found = zeros()
    for position in range(palette["limited"]):
        colors = look_up(tables.slot_colors, block.bag, load(block.slots, block.first + position * block.step))
        for page in range((tables.colors + PAGE_COLORS - 1) // PAGE_COLORS):
            entries = least(colors - page * PAGE_COLORS, PAGE_COLORS)
            found |= look_up(palette["left_out"], position * PAGES + page, entries)
    return found == 0


@inlined
def entries_of(tables: Tables, layout: Layout, bag: int, row: int, slots: Lanes) -> Lanes:
    """The entries that a bag's slots pick in a row of `matches`."""
    return least(look_up(tables.slot_colors, bag, slots) - layout["row_colors"][row], TABLE - 1)


@inlined
def pick_entries(tables: Tables, layout: Layout, block: Block, counts: BlockCounts) -> None:
    """Makes the block the one that is counted."""
    for row in range(layout["rows"]):
        slots = load(block.slots, block.first + layout["row_positions"][row] * block.step)
        store(counts["entries"], row, entries_of(tables, layout, block.bag, row, slots))


@inlined
def next_piece(lanes: Mask) -> tuple[int, Mask]:
    """The first piece that has some of the lanes, and the lanes after it."""
    piece = lowest_bit(lanes) // piece_lanes()
    return piece, lanes & ~first_bits((piece + 1) * piece_lanes())


@inlined
def next_group(word: int, members: int) -> tuple[int, int, int]:
    """The first group that a word has members in, those members (the low byte), and the word without them."""
    place = lowest_bit(members) // GROUP
    return word * (WORD // GROUP) + place, members >> (place * GROUP), members & ~(BYTE_MAX << (place * GROUP))


@inlined
def count_few(
    survey: Survey, classes: Classes, counts: BlockCounts, piece: int, hits: int, fewest: int, word: int
) -> tuple[Sizes, int]:
    """Four parts from 0, 4 or 8 blacks up, from a word on while a byte can count the members; and the next word.

    The part with four blacks follows. Counting bits is the dearest step, so parts are found by subtraction.
    """
    rows, most_blacks, size = survey.layout["rows"], min(hits, survey.layout["varying"]), 0
    in_quad = with_odd = with_twos = with_both = four = piece_zeros()
    while word < survey.layout["words"]:
        members = classes.members[unsigned(hits), unsigned(word)]
        if size + count_bits(members) > BYTE_MAX:
            break
        size += count_bits(members)
        while members:
            group, in_group, members = next_group(word, members)
            odd, twos, from_four, from_eight = _blacks(survey.matches, rows, counts, piece, group)
            chosen = piece_zeros() + in_group
            if most_blacks >= QUAD:
                four_to_seven = from_four & ~from_eight & chosen
                if most_blacks > QUAD:
                    four += count_lane_bits(four_to_seven & ~twos & ~odd)
                chosen &= ~from_four if fewest == 0 else (four_to_seven if fewest == QUAD else from_eight)
                in_quad += count_lane_bits(chosen)
            with_odd += count_lane_bits(chosen & odd)
            with_twos += count_lane_bits(chosen & twos)
            with_both += count_lane_bits(chosen & twos & odd)
        word += 1
    if most_blacks < QUAD:
        in_quad += size
    elif most_blacks == QUAD:
        four = piece_zeros() + size - in_quad
    one, two = with_odd - with_both, with_twos - with_both
    return (in_quad - with_odd - two, one, two, with_both, four), word


@inlined
def _blacks(matches: Bytes, rows: int, counts: BlockCounts, piece: int, group: int) -> Sizes:
    """The two low bits of each member's blacks, and whether they reach four, and eight."""
    at = matches, group * rows, counts, piece
    odd = twos = from_four = from_eight = piece_zeros()
    if rows & 1:
        odd = _matched(*at, rows - 1)
    if rows & 2:
        odd, twos = _add(_matched(*at, 0), _matched(*at, 1), odd)
    row = rows & 2
    while row < rows & ~1:
        odd, one = _add(_matched(*at, row), _matched(*at, row + 1), odd)
        odd, other = _add(_matched(*at, row + 2), _matched(*at, row + 3), odd)
        twos, fours = _add(one, other, twos)
        from_four, from_eight, row = from_four | fours, from_eight | (from_four & fours), row + 4
    return odd, twos, from_four, from_eight


@inlined
def _matched(matches: Bytes, first: int, counts: BlockCounts, piece: int, row: int) -> Lanes:
    return look_up(matches, first + row, load_piece(counts["entries"], row, piece))


@inlined
def _add(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    """The sum and the carry of three bits."""
    return a ^ b ^ c, majority(a, b, c)


@inlined
def count_many(
    survey: Survey, classes: Classes, counts: BlockCounts, hits: int, fewest: int, lanes: Mask, most: int
) -> None:
    """Puts four parts of a class of any size in `part_sizes`. It stops once each lane has one above `most`."""
    waiting = lanes
    while waiting:
        (piece, waiting), word = next_piece(waiting), signed(0)
        a = b = c = d = widen(piece_zeros())
        while word < survey.layout["words"]:
            few, word = count_few(survey, classes, counts, piece, hits, fewest, word)
            a, b, c, d = a + widen(few[0]), b + widen(few[1]), c + widen(few[2]), d + widen(few[3])
            if not (lanes >> piece * piece_lanes()) & (greatest(greatest(a, b), c) <= most):
                break
        store_piece(counts["part_sizes"], 0, piece, a)
        store_piece(counts["part_sizes"], 1, piece, b)
        store_piece(counts["part_sizes"], 2, piece, c)
        store_piece(counts["part_sizes"], 3, piece, d)
