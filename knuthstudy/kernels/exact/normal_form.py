"""A pool's normal form: its image when colours and positions are put in order of how the members use them.

Only what the probes treat alike is renamed or moved, so two pools with one normal form have the same least total.
Most pools that are images of each other get the same form. The others only cost a search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import count_bits, first_bits, has_bit, mixed, signed, unsigned
from knuthstudy.kernels.jit.compiling import apart, inner
from knuthstudy.kernels.jit.lanes import LANES, aligned, load
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import Pool, color_at
from knuthstudy.kernels.tables import Tables

MOST_CODES = 4096  # sorting takes the square of their number
Numbers = NDArray[np.int32]


@by_reference
class NormalForm(NamedTuple):
    """One worker's buffers."""

    most: int  # the size of the largest pool that can have one
    renamable: int  # sets of colours and of positions
    movable: int
    uses: NDArray[np.int64]  # [position * 64 + colour]: the members that have it there; then its share of an image
    marks: NDArray[np.uint64]  # [position]
    unsorted: Numbers  # [word, lane]
    positions: Numbers  # in order
    colors: Numbers
    codes: Numbers  # the form: its codes as numbers, in order. There is room for two more words


def make_normal_form(tables: Tables, size: int, pool_only: bool) -> NormalForm:
    """Buffers for pools up to the size. If a pool's own members are the only probes, any image of it will do."""
    most = min(size, MOST_CODES) if tables.colors**tables.pegs < 2**31 else 0
    alike = (-1, -1) if pool_only else (tables.probe_renamable, tables.probe_movable)
    counts = np.empty(tables.pegs * LANES, np.int64), np.empty(tables.pegs, np.uint64)
    orders = (np.empty(length, np.int32) for length in (tables.pegs, tables.colors, most + 2))
    return NormalForm(most, *alike, *counts, aligned(most // LANES + 1, dtype=np.int32), *orders)


@apart
def normalize(form: NormalForm, members: Pool, pool: Numbers) -> None:
    """Puts the normal form of a pool of members in `codes`."""
    pegs, colors, uses = len(form.positions), len(form.colors), form.uses
    # 1. Count each colour at each position.
    for position in range(pegs):
        form.marks[position] = 0
        for color in range(colors):
            uses[position * LANES + color] = 0
    for number in range(len(pool)):
        code = members[unsigned(pool[number])]["code"]
        for position in range(pegs):
            uses[unsigned(position * LANES + color_at(code, position, pegs))] += 1
    # 2. Order the positions by a hash of their counts that no renaming changes.
    for color in range(colors):
        whole = unsigned(0)
        for position in range(pegs):
            whole += mixed(unsigned(uses[position * LANES + color]))
        for position in range(pegs):
            form.marks[position] += mixed(mixed(whole + unsigned(uses[position * LANES + color])))
    for position in range(pegs):
        form.unsorted[0, position] = _tagged(form.marks[position], position, form.movable)
    _sort(form.unsorted, form.positions)
    # 3. Order the colours by their counts at those positions.
    for color in range(colors):
        mark = unsigned(0)
        for place in range(pegs):
            mark = mixed(mark + unsigned(uses[(form.positions[place] & 63) * LANES + color]))
        form.unsorted[0, color] = _tagged(mark, color, form.renamable)
    _sort(form.unsorted, form.colors)
    # 4. Number each code by the places of its pegs in those orders.
    weight = 1
    for place in range(pegs):
        for name in range(colors):
            uses[(form.positions[place] & 63) * LANES + (form.colors[name] & 63)] = name * weight
        weight *= colors
    for number in range(len(pool)):
        code, image = members[unsigned(pool[number])]["code"], 0
        for position in range(pegs):
            image += uses[unsigned(position * LANES + color_at(code, position, pegs))]
        form.unsorted[number >> 6, number & 63] = image
    _sort(form.unsorted, form.codes[: len(pool)])


@inner
def _tagged(mark: int, number: int, alike: int) -> int:
    """A number under its mark. Those that may not change sort first, and so have the same places for every pool."""
    return number | (((signed(mark >> unsigned(40)) | 1) << 6) if has_bit(alike, number) else 0)


@apart
def _sort(unsorted: Numbers, ordered: Numbers) -> None:
    """Sorts as many numbers as `ordered` holds. They all differ, so each one's place is the count of lower ones."""
    count = len(ordered)
    for number in range(count):
        value, higher = unsorted[number >> 6, number & 63], 0
        for word in range((count + LANES - 1) >> 6):
            higher += count_bits(first_bits(count - word * LANES) & (load(unsorted, word) > value))
        ordered[unsigned(count - 1 - higher)] = value
