"""Preparing a pool for the scan: the colours worth playing, and its members as bits."""

import numpy as np

from knuthstudy.kernels.bits import count_bits, first_bits, signed, unsigned, without_lowest
from knuthstudy.kernels.compiling import inlined, inner
from knuthstudy.kernels.lanes import TABLE
from knuthstudy.kernels.pools import Pool, Turns, color_at, color_in_lane, colors_in
from knuthstudy.kernels.symmetry import find_symmetries, interchangeable_colors
from knuthstudy.kernels.tables import Tables, copy_rows
from knuthstudy.kernels.workspace import GROUP, PAGE, State, Work
from knuthstudy.rules.packing import PEG_BITS, PEG_MASK

SYMMETRIC_POOL = 1000  # from here on, testing a probe for a lower image is cheaper than counting its parts


@inner
def survey(tables: Tables, work: Work, pool: Pool, turns: Turns, depth: int) -> None:
    """Fills in all that the scan needs to know of the pool, which the first `depth` turns have left."""
    state = work.state
    state["size"], state["words"], state["some_member"] = len(pool), (len(pool) + 63) >> 6, pool[0]["code"]
    state["absent"], state["unplayed"] = interchangeable_colors(
        tables, _colors_present(tables.pegs, pool), turns, depth
    )
    _choose_palette(tables, state)
    _choose_rows(tables, state, pool)
    _mark_matches(tables, work, pool)
    _list_runs(tables, work, pool)
    state["symmetries"] = 0
    if state["shortcuts"] and len(pool) >= SYMMETRIC_POOL:
        count = find_symmetries(tables.reorderings, tables.renamable, turns, depth, work.symmetries)
        state["symmetries"] = count if count > 1 or without_lowest(state["unplayed"]) else 0


@inlined
def _colors_present(pegs: int, pool: Pool) -> int:
    present = 0
    for member in pool:
        present |= colors_in(member["code"], pegs)
    return present


@inlined
def _choose_palette(tables: Tables, state: State) -> None:
    """Of interchangeable colours a probe needs only the lowest: one a peg, or one absent colour if it may repeat."""
    absent, unplayed = (state["absent"], state["unplayed"]) if state["shortcuts"] else (0, 0)
    needed_absent = 1 if tables.max_copies > 1 else tables.pegs
    palette = first_bits(tables.colors) & ~_beyond(absent, needed_absent) & ~_beyond(unplayed, tables.pegs)
    table_color = state["lowest_color"] = tables.colors - count_bits(palette)
    last_absent = last_unplayed = -1
    for color in range(tables.colors):
        state["table_colors"][color] = tables.colors
        if palette >> color & 1:
            previous = -1
            if absent >> color & 1:
                previous, last_absent = last_absent, table_color
            elif unplayed >> color & 1:
                previous, last_unplayed = last_unplayed, table_color
            state["table_colors"][color], state["real_colors"][table_color] = table_color, color
            state["after"][table_color] = table_color if previous < 0 else previous
            table_color += 1


@inlined
def _beyond(colors: int, count: int) -> int:
    for _ in range(count):
        colors = without_lowest(colors)
    return colors


@inlined
def _choose_rows(tables: Tables, state: State, pool: Pool) -> None:
    """A position on which all members agree adds the same blacks to each, so it gets no row."""
    differences = 0 if state["shortcuts"] else -1
    for member in pool:
        differences |= member["code"] ^ pool[0]["code"]
    rows = varying = settled_bits = 0
    for position in range(tables.pegs):
        settled_bits <<= PEG_BITS
        if color_at(differences, position, tables.pegs) == 0:
            settled_bits |= PEG_MASK
            continue
        varying += 1
        for first_color in range(state["lowest_color"], tables.colors, PAGE):
            state["row_positions"][rows], state["row_colors"][rows] = position, first_color
            rows += 1
    state["rows"], state["varying"], state["settled_bits"] = rows, varying, settled_bits
    for hits in range(tables.pegs + 1):
        state["ways"][hits] = min(hits, varying) + 1
    # With every peg a hit, all but one cannot be black. All of them can only for a member.
    state["ways"][tables.pegs] = max(1, min(varying + 1, tables.pegs - state["members_done"]))


@inlined
def _mark_matches(tables: Tables, work: Work, pool: Pool) -> None:
    state, rows = work.state, work.state["rows"]
    for row in range((len(pool) + GROUP - 1) // GROUP * rows):
        for entry in range(TABLE):
            work.matches[row, entry] = 0
    for row in range(rows):
        position, first_color = state["row_positions"][row], signed(state["row_colors"][row])
        entries = unsigned(min(PAGE, tables.colors - first_color))
        for number in range(len(pool)):
            color = unsigned(color_at(pool[number]["code"], position, tables.pegs))
            entry = unsigned(state["table_colors"][color] - first_color)
            if entry < entries:
                work.matches[unsigned(number // GROUP * rows + row), entry] |= 1 << number % GROUP


@inlined
def _list_runs(tables: Tables, work: Work, pool: Pool) -> None:
    words, count, start = work.state["words"], 0, 0
    for copy in range(work.state["lowest_color"] * tables.max_copies, copy_rows(tables)):
        for word in range(words):
            work.owners[unsigned(copy), word] = 0
    for end in range(1, len(pool) + 1):
        if end == len(pool) or end & 63 == 0 or pool[end]["bag"] != pool[unsigned(start)]["bag"]:
            _describe_run(tables, work, work.runs[unsigned(count)], pool[unsigned(start)]["bag"], start, end)
            work.run_ends[unsigned(start >> 6)], count, start = count + 1, count + 1, end


@inlined
def _describe_run(tables: Tables, work: Work, run: np.void, bag: int, start: int, end: int) -> None:
    """Enters the run's copies, in table colours. A colour off the palette gets the copy that no bag holds."""
    run["size"], bits = end - start, first_bits(end - start) << (start & 63)
    for position in range(tables.pegs):
        color = color_in_lane(tables, bag, tables.bags[unsigned(bag)]["first_block"], position, 0)
        shift = (signed(work.state["table_colors"][color]) - signed(color)) * tables.max_copies
        copy = unsigned(min(tables.bags[unsigned(bag)]["copies"][position] + shift, copy_rows(tables) - 1))
        run["copies"][position] = copy
        work.owners[copy, unsigned(start >> 6)] |= bits
