"""A list of codes in the terms of the tables: its bags, and the arrangements of each that are listed."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.lanes import LANES
from knuthstudy.rules.codes import pack_all
from knuthstudy.rules.scoring import Colors

Integers = NDArray[np.int64]


def bags_of(codes: Colors) -> tuple[Colors, Integers]:
    """The bags of some ascending codes, in order of their first code, and the number of each code's bag."""
    contents = np.sort(codes, axis=0)
    _, firsts, bags = np.unique(pack_all(contents), return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return contents[:, firsts[order]], np.argsort(order)[bags]


def bags_among(contents: Colors, codes: Colors) -> Integers:
    """The number of each code's bag, among all bags in order."""
    return np.searchsorted(pack_all(contents), pack_all(np.sort(codes, axis=0)))


def most_copies(contents: Colors) -> int:
    """The most pegs of one colour in any of the bags."""
    return next((gap for gap in range(1, len(contents)) if (contents[gap:] != contents[:-gap]).all()), len(contents))


def places_in_blocks(bags: Integers) -> tuple[Integers, Integers, Integers]:
    """Each bag's first block and its number of codes, and each code's lane, counted through all the blocks."""
    counts = np.bincount(bags)
    blocks = -(-counts // LANES)
    first_blocks, places = np.cumsum(blocks) - blocks, np.empty_like(bags)
    places[np.argsort(bags, kind="stable")] = np.arange(len(bags))
    return first_blocks, counts, places + (first_blocks * LANES - (np.cumsum(counts) - counts))[bags]


def slots_of(codes: Colors) -> Colors:
    """The codes with each colour replaced by its slot: the number of lower colours in its code."""
    contents, slots = np.sort(codes, axis=0), np.zeros_like(codes)
    for lower, color in pairwise(contents):
        slots += (lower < color) & (color <= codes)
    return slots
