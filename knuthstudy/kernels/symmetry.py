"""Symmetries of a pool. A probe with a lower image cuts the pool as that image does, and loses the tie to it."""

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import first_bits, has_bit, lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import apart, inlined, inner
from knuthstudy.kernels.jit.lanes import LANES, Mask, load, zeros
from knuthstudy.kernels.pools import Turns, color_at, colors_in
from knuthstudy.kernels.tables import NO_COLOR, Bytes, Tables, copy_rows
from knuthstudy.rules.game import MAX_COLORS, MAX_PEGS

# The image of a code has, at each position, the recoloured peg from its source.
SYMMETRY = np.dtype(
    [
        ("sources", np.uint8, MAX_PEGS),
        ("recolored", np.uint8, MAX_COLORS + 1),  # an empty hole is one more colour, which is never renamed
        ("renamed", np.uint8, MAX_COLORS),  # scratch
    ]
)
Symmetries = NDArray[np.void]


@inlined
def interchangeable_colors(tables: Tables, present: int, turns: Turns, depth: int) -> tuple[int, int]:
    """Two sets of renamable colours: those absent from a pool, and those present that the first `depth` probes lack."""
    played = 0
    for turn in range(depth):
        played |= colors_in(turns[turn]["probe"], tables.pegs)
    return tables.probe_renamable & ~present, tables.renamable & present & ~played


@inlined
def has_separate_pegs(tables: Tables) -> bool:
    """Whether colours can be renamed at one position alone: with blacks only, if probes may repeat and are no list."""
    return tables.blacks_only and tables.absent_needed == 1


@inlined
def played_at(turns: Turns, depth: int, position: int, pegs: int) -> int:
    """The set of colours that the first `depth` probes have at a position."""
    played = 0
    for turn in range(depth):
        played |= 1 << color_at(turns[turn]["probe"], position, pegs)
    return played


@inlined
def needless_at(tables: Tables, position: int, present: int, turns: Turns, depth: int) -> int:
    """With separate pegs: the colours for which a lower one does as well, where the members have those `present`.

    All absent colours are alike there. So are those not yet played there, if the secrets have separate pegs too.
    """
    absent = first_bits(tables.colors) & ~present
    if position == 0 and tables.barred != NO_COLOR:
        absent &= ~(1 << tables.barred)
    unplayed = present & ~played_at(turns, depth, position, tables.pegs)
    return without_lowest(absent) | (
        without_lowest(unplayed) if tables.secret_repeats and not len(tables.secrets) else 0
    )


@inner
def find_symmetries(reorderings: Bytes, renamable: int, turns: Turns, depth: int, found: Symmetries) -> int:
    """Lists the symmetries that fix the first `depth` probes, and so map their pool to itself."""
    count, pegs = 0, reorderings.shape[1]
    for number in range(len(reorderings)):
        symmetry = found[count]
        for position in range(pegs):
            symmetry["sources"][position] = reorderings[number, position]
        count += _recolor_to_fix(symmetry, renamable, turns, depth, pegs)
    return count


@inlined
def _recolor_to_fix(symmetry: np.void, renamable: int, turns: Turns, depth: int, pegs: int) -> bool:
    """Finds the recolouring that undoes the symmetry's reordering on every probe, if there is one."""
    recolored, known = symmetry["recolored"], 0
    for turn in range(depth):
        probe = turns[turn]["probe"]
        for position in range(pegs):
            old, new = color_at(probe, symmetry["sources"][position], pegs), color_at(probe, position, pegs)
            may_rename = old == new or (has_bit(renamable, old) and has_bit(renamable, new))
            if not may_rename or (has_bit(known, old) and recolored[old] != new):
                return False
            recolored[old], known = new, known | (1 << old)
    for color in range(MAX_COLORS):
        if not has_bit(known, color):
            recolored[color] = color
    return True


@inlined
def lowering_prefix(probe: int, pegs: int, symmetries: Symmetries, absent: int, unplayed: int) -> int:
    """How many of the probe's first pegs show that it has a lower image, or 0 if it has none.

    An image is made by one of the symmetries, and any renaming of absent and of unplayed colours.
    """
    for symmetry in symmetries:
        prefix = _lowers(symmetry, probe, pegs, absent, unplayed)
        if prefix:
            return prefix
    return 0


@inlined
def _lowers(symmetry: np.void, probe: int, pegs: int, absent: int, unplayed: int) -> int:
    """The lowest renaming gives interchangeable colours their names in order of first use."""
    renamed, interchangeable, met, free = symmetry["renamed"], absent | unplayed, 0, absent | unplayed
    prefix = 0
    for position in range(pegs):
        prefix = max(prefix, symmetry["sources"][position] + 1)
        color = signed(symmetry["recolored"][unsigned(color_at(probe, symmetry["sources"][position], pegs))])
        if has_bit(interchangeable, color):
            if not has_bit(met, color):
                name = lowest_bit(free & (absent if has_bit(absent, color) else unplayed))
                renamed[color], met, free = name, met | (1 << color), free & ~(1 << name)
            color = signed(renamed[color])
        if color != color_at(probe, position, pegs):
            return prefix if color < color_at(probe, position, pegs) else 0
    return 0


@apart
def worth_playing(tables: Tables, holds: Bytes, block: int, absent: int, unplayed: int) -> Mask:
    """The bags of a block that skip none of a set of interchangeable colours. Any probe cuts as one of theirs does."""
    lanes, first = first_bits(len(tables.bags) - block * LANES), block * copy_rows(tables)
    for colors, one_is_enough in (absent, tables.absent_needed == 1), (unplayed, False):
        while lanes and without_lowest(colors):
            earlier, colors = load(holds, first + lowest_bit(colors) * tables.max_copies), without_lowest(colors)
            later = load(holds, first + lowest_bit(colors) * tables.max_copies)
            lanes &= later <= (zeros() if one_is_enough else earlier)
    return lanes
