"""The rules for probes of equal cost, and the seeded order of random ties."""

import math
from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.jit.bits import lowest_bit, without_lowest
from knuthstudy.kernels.jit.compiling import inlined, kernel
from knuthstudy.kernels.jit.lanes import LANES
from knuthstudy.kernels.pools import code_at, probe_lanes
from knuthstudy.kernels.pricing import Pricing, probe_of
from knuthstudy.kernels.tables import Integers, Tables
from knuthstudy.rules.costs import seeded_place

BY_MEMBER, BY_LOWEST, BY_COST, BY_SEED = range(4)  # the rules for ties
PLACES = 2**60
place_of = inlined(seeded_place)


class Ties(NamedTuple):
    """A rule for probes of equal cost, with what it needs."""

    rule: int
    second: Pricing  # for BY_COST
    key: int  # of the order, for BY_SEED ...
    earliest: Integers  # ... and its first few probes


USUAL_TIES = Ties(BY_MEMBER, Pricing(np.zeros(0, np.int64), True, 0), 0, np.zeros(0, np.int64))


@inlined
def tie_break(ties: Ties, rank: int, second_cost: int) -> int:
    """What orders probes of one cost before their ranks do. The second cost is 0 unless the rule has one."""
    probe = probe_of(rank)
    if ties.rule == BY_SEED:
        return rank - probe + place_of(probe, ties.key)
    return probe if ties.rule == BY_LOWEST else second_cost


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
