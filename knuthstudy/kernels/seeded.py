"""The seeded order of random ties, as kernels use it."""

import math

import numpy as np

from knuthstudy.kernels.jit.bits import lowest_bit, without_lowest
from knuthstudy.kernels.jit.compiling import inlined, kernel
from knuthstudy.kernels.jit.lanes import LANES
from knuthstudy.kernels.pools import code_at, probe_lanes
from knuthstudy.kernels.tables import Integers, Tables
from knuthstudy.rules.costs import seeded_place

PLACES = 2**60
place_of = inlined(seeded_place)


def earliest_probes(tables: Tables, key: int) -> Integers:
    """The first probes of the order. There are about as many as a scan would meet ties, if none of these is one."""
    wanted = math.isqrt(tables.probe_count) // 2
    probes = np.empty(2 * wanted, np.int64)
    count = _before(tables, key, PLACES * wanted // tables.probe_count, probes)
    probes = probes[: count if count <= len(probes) else 0]
    return probes[np.argsort(seeded_place(probes, key))]


@kernel
def _before(tables: Tables, key: int, end: int, probes: Integers) -> int:
    """Counts the probes whose places are before the end, and writes as many as there is room for."""
    count = 0
    for bag in range(len(tables.bags)):
        for start in range(0, tables.bags[bag]["arrangements"], LANES):
            lanes = probe_lanes(tables, bag, start)
            while lanes:
                probe, lanes = code_at(tables, bag, start + lowest_bit(lanes)), without_lowest(lanes)
                if place_of(probe, key) < end:
                    if count < len(probes):
                        probes[count] = probe
                    count += 1
    return count
