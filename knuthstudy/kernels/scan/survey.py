"""Step 2 of the scan, once for each pool: the colours worth playing, and the members as bits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import count_bits, first_bits, has_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import inlined, inner
from knuthstudy.kernels.jit.lanes import TABLE, TABLES_PER_VECTOR, aligned
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import Pool, Turns, color_at, color_in_lane
from knuthstudy.kernels.pricing import Best
from knuthstudy.kernels.symmetry import (
    SYMMETRY,
    Symmetries,
    find_symmetries,
    has_separate_pegs,
    interchangeable_colors,
    needless_at,
)
from knuthstudy.kernels.tables import NO_COLOR, Bytes, Integers, Tables, copy_rows
from knuthstudy.rules.codes import PEG_BITS, PEG_MASK
from knuthstudy.rules.game import MAX_COLORS, MAX_PEGS

GROUP = 8  # members in the bits of one byte
WORD = 64  # members in the bits of one int64
PAGE_COLORS = TABLE - 1  # colours in one lookup table; its last entry is empty, for the colours of other pages
PAGES = -(-MAX_COLORS // PAGE_COLORS)
MAX_ROWS = MAX_PEGS * PAGES
CLASSES = MAX_PEGS + 1  # a class is the members with the same number of hits
SYMMETRIC_POOL = 1000  # from here on, testing a probe for a lower image is cheaper than counting its parts

# The colours that candidates use. They stand as the highest colours of the tables, whose bags come last.
PALETTE = np.dtype(
    [
        ("absent", np.int64),  # two sets of interchangeable colours
        ("unplayed", np.int64),
        ("symmetries", np.int64),  # how many are listed; 0 if they are not worth testing
        ("present", np.int64, MAX_PEGS),  # the colours that members have at each position
        ("lowest_color", np.int64),
        ("limited", np.int64),  # the number of first positions at which candidates leave out some colours
        ("left_out", np.uint8, (MAX_ROWS, TABLE)),  # [position * PAGES + page, entry]: 1 for such a table colour
        ("places", np.uint8, MAX_COLORS),  # the most pegs of a table colour
        ("real_colors", np.uint8, MAX_COLORS),
        ("table_colors", np.uint8, MAX_COLORS),  # `tables.colors` for a colour off the palette
        ("after", np.uint8, MAX_COLORS),  # a bag may hold a table colour only if it holds this one
    ],
    align=True,
)
Palette = np.void

# How the members are laid out. Each position on which they differ has a row for each page of the palette.
LAYOUT = np.dtype(
    [
        ("size", np.int64),
        ("words", np.int64),
        ("rows", np.int64),
        ("varying", np.int64),  # the number of positions on which members differ
        ("settled_bits", np.int64),  # the other positions, as a mask for packed codes
        ("some_member", np.int64),
        ("twin_count", np.int64),
        ("twins", np.uint8, (MAX_PEGS, 2)),  # pairs of positions whose pegs can be swapped at no cost
        ("ways", np.int64, CLASSES),  # the most parts that blacks can cut each class into
        ("row_positions", np.uint8, MAX_ROWS),
        ("row_colors", np.uint8, MAX_ROWS),  # the table colour of each row's first entry
    ],
    align=True,
)
Layout = np.void

# A run is some members of one bag whose bits are in one word.
RUN = np.dtype([("copies", np.uint16, MAX_PEGS), ("size", np.uint16)])


@by_reference
class Survey(NamedTuple):
    """All that the scan knows of a pool. Member j is bit j % 8 of group j // 8."""

    palette: Palette
    symmetries: Symmetries
    layout: Layout
    matches: Bytes  # [group * rows + row, entry]: the group's members with a colour at a position
    runs: NDArray[np.void]
    run_ends: Integers  # [word]: the number of runs up to its end
    owners: Integers  # [copy, word]: the members that have it


def make_survey(tables: Tables, size: int) -> Survey:
    """Room for any pool up to the size. What is never touched costs nothing."""
    words, rows = -(-size // WORD), tables.pegs * -(-tables.colors // PAGE_COLORS)
    return Survey(
        np.zeros(1, PALETTE)[0],
        np.empty(len(tables.reorderings), SYMMETRY),
        np.zeros(1, LAYOUT)[0],
        aligned(-(-size // GROUP) * rows + TABLES_PER_VECTOR, TABLE),
        np.empty(min(size, len(tables.bags) + words), RUN),
        np.empty(words, np.int64),
        np.empty((copy_rows.py_func(tables), words), np.int64),
    )


@inner
def take_survey(tables: Tables, survey: Survey, pool: Pool, turns: Turns, depth: int, best: Best) -> None:
    """Surveys the pool that the first `depth` turns have left."""
    palette, layout = survey.palette, survey.layout
    present = _find_colors(tables.pegs, pool, best["members_done"], palette["present"])
    palette["absent"] = palette["unplayed"] = palette["symmetries"] = layout["twin_count"] = 0
    if not best["wants_images"]:
        palette["absent"], palette["unplayed"] = interchangeable_colors(tables, present, turns, depth)
    if len(pool) >= SYMMETRIC_POOL and not best["wants_images"]:
        count = find_symmetries(tables.reorderings, tables.renamable, turns, depth, survey.symmetries)
        palette["symmetries"] = count if count > 1 or count_bits(palette["unplayed"]) > 1 else 0
    _choose_palette(tables, palette)
    _limit_positions(tables, palette, turns, depth, has_separate_pegs(tables) and not best["wants_images"])
    if best["members_done"] and tables.absent_needed == 1:
        _limit_copies(tables, palette)
    _choose_layout(tables, palette["lowest_color"], pool, best["members_done"], layout)
    if not best["wants_images"]:
        _list_twins(tables, turns, depth, best["members_done"], layout)
    _mark_matches(tables, palette, layout, pool, survey.matches)
    _list_runs(tables, survey, pool)


@inlined
def _find_colors(pegs: int, pool: Pool, members_done: bool, present: Integers) -> int:
    """Notes the members' colours at each position, and returns all those that can tell members apart.

    A colour that members have only where they all agree adds the same hits and blacks to each, as if it were absent.
    But a probe needs it to be a member.
    """
    telling = 0
    for position in range(pegs):
        colors = 0
        for member in pool:
            colors |= 1 << color_at(member["code"], position, pegs)
        present[position] = colors
        telling |= colors if without_lowest(colors) or not members_done else 0
    return telling


@inlined
def _choose_palette(tables: Tables, palette: Palette) -> None:
    """Of interchangeable colours a probe needs only the lowest: one per peg, or one absent colour if it may repeat.

    A list keeps every colour, since its bags cannot stand for those of other colours.
    """
    absent, unplayed, needed = palette["absent"], palette["unplayed"], tables.absent_needed
    kept = first_bits(tables.colors) & ~_beyond(absent, needed) & ~_beyond(unplayed, max(needed, tables.pegs))
    table_color = palette["lowest_color"] = tables.colors - count_bits(kept)
    last_absent = last_unplayed = -1
    for color in range(tables.colors):
        palette["table_colors"][color] = tables.colors
        if has_bit(kept, color):
            previous = -1
            if has_bit(absent, color):
                previous, last_absent = last_absent, table_color
            elif has_bit(unplayed, color):
                previous, last_unplayed = last_unplayed, table_color
            palette["table_colors"][color], palette["real_colors"][table_color] = table_color, color
            palette["after"][table_color] = table_color if previous < 0 else previous
            table_color += 1


@inlined
def _limit_positions(tables: Tables, palette: Palette, turns: Turns, depth: int, separately: bool) -> None:
    """Leaves out the barred colour at the first position and, if pegs are taken separately, needless ones at each."""
    palette["limited"] = tables.pegs if separately else signed(tables.barred != NO_COLOR)
    for color in range(palette["lowest_color"], tables.colors):
        palette["places"][color] = tables.pegs
    for position in range(palette["limited"]):
        needless = needless_at(tables, position, palette["present"][position], turns, depth) if separately else 0
        for color in range(palette["lowest_color"], tables.colors):
            real = palette["real_colors"][color]
            is_left_out = has_bit(needless, signed(real)) or (position == 0 and real == tables.barred)
            palette["left_out"][position * PAGES + color // PAGE_COLORS, color % PAGE_COLORS] = is_left_out
            palette["places"][color] -= is_left_out


@inlined
def _limit_copies(tables: Tables, palette: Palette) -> None:
    """A colour needs no more pegs than the positions where members have it, if a lower, absent one can fill in."""
    for color in range(palette["lowest_color"], tables.colors):
        real, places = signed(palette["real_colors"][color]), 0
        if palette["absent"] & first_bits(real):
            for position in range(tables.pegs):
                places += has_bit(palette["present"][position], real)
            palette["places"][color] = min(places, signed(palette["places"][color]))


@inlined
def _beyond(colors: int, count: int) -> int:
    for _ in range(count):
        colors = without_lowest(colors)
    return colors


@inlined
def _choose_layout(tables: Tables, lowest_color: int, pool: Pool, members_done: bool, layout: Layout) -> None:
    """A position on which all members agree adds the same blacks to each, so it gets no row."""
    differences = rows = varying = settled_bits = 0
    for member in pool:
        differences |= member["code"] ^ pool[0]["code"]
    for position in range(tables.pegs):
        settled_bits <<= PEG_BITS
        if color_at(differences, position, tables.pegs) == 0:
            settled_bits |= PEG_MASK
            continue
        varying += 1
        for first_color in range(lowest_color, tables.colors, PAGE_COLORS):
            layout["row_positions"][rows], layout["row_colors"][rows] = position, first_color
            rows += 1
    layout["size"], layout["words"], layout["some_member"] = len(pool), (len(pool) + WORD - 1) // WORD, pool[0]["code"]
    layout["rows"], layout["varying"], layout["settled_bits"] = rows, varying, settled_bits
    for hits in range(tables.pegs):
        layout["ways"][hits] = min(hits, varying) + 1
    # With every peg a hit, all but one cannot be black. All of them can only for a member.
    layout["ways"][tables.pegs] = max(1, min(varying + 1, tables.pegs + tables.blacks_only - members_done))


@inlined
def _list_twins(tables: Tables, turns: Turns, depth: int, members_done: bool, layout: Layout) -> None:
    """Pairs each position with the nearest twin before it.

    Positions that every probe so far treated alike are twins, by symmetry. So are settled ones, since swapping two
    such pegs moves all members' blacks alike. That can make an outsider of a member, so members must be done.
    """
    count, pegs, settled = 0, tables.pegs, layout["settled_bits"] if members_done else 0
    for later in range(1, pegs):
        for earlier in range(later - 1, -1, -1):
            differences = 0
            for turn in range(depth):
                probe = turns[turn]["probe"]
                differences |= color_at(probe, earlier, pegs) ^ color_at(probe, later, pegs)
            are_settled = color_at(settled, earlier, pegs) & color_at(settled, later, pegs)
            movable = tables.probe_movable if are_settled else (0 if differences else tables.movable)
            if has_bit(movable, earlier) and has_bit(movable, later):
                layout["twins"][count, 0], layout["twins"][count, 1], count = earlier, later, count + 1
                break
    layout["twin_count"] = count


@inlined
def _mark_matches(tables: Tables, palette: Palette, layout: Layout, pool: Pool, matches: Bytes) -> None:
    rows = layout["rows"]
    for row in range(((len(pool) + GROUP - 1) // GROUP) * rows):
        for entry in range(TABLE):
            matches[row, entry] = 0
    for row in range(rows):
        position, first_color = layout["row_positions"][row], signed(layout["row_colors"][row])
        entries = unsigned(min(PAGE_COLORS, tables.colors - first_color))
        for number in range(len(pool)):
            color = unsigned(color_at(pool[number]["code"], position, tables.pegs))
            entry = unsigned(palette["table_colors"][color] - first_color)
            if entry < entries:
                matches[unsigned((number // GROUP) * rows + row), entry] |= 1 << (number % GROUP)


@inlined
def _list_runs(tables: Tables, survey: Survey, pool: Pool) -> None:
    count = start = 0
    for copy in range(survey.palette["lowest_color"] * tables.max_copies, copy_rows(tables)):
        for word in range(survey.layout["words"]):
            survey.owners[unsigned(copy), word] = 0
    for end in range(1, len(pool) + 1):
        bag = pool[unsigned(start)]["bag"]
        if end == len(pool) or end % WORD == 0 or pool[end]["bag"] != bag:
            _describe_run(tables, survey.palette, bag, start, end, survey.runs[unsigned(count)], survey.owners)
            survey.run_ends[unsigned(start // WORD)], count, start = count + 1, count + 1, end


@inlined
def _describe_run(
    tables: Tables, palette: Palette, bag: int, start: int, end: int, run: np.void, owners: Integers
) -> None:
    """Enters the run's copies, in table colours. A colour off the palette gets the copy that no bag holds.

    A bag's first arrangement has its colours in the order of its copies, except in a list, where no colour shifts.
    """
    run["size"], bits = end - start, first_bits(end - start) << (start % WORD)
    for position in range(tables.pegs):
        color = color_in_lane(tables, bag, tables.bags[unsigned(bag)]["first_block"], position, 0)
        shift = (signed(palette["table_colors"][color]) - signed(color)) * tables.max_copies
        copy = unsigned(min(tables.bags[unsigned(bag)]["copies"][position] + shift, copy_rows(tables) - 1))
        run["copies"][position] = copy
        owners[copy, unsigned(start // WORD)] |= bits
