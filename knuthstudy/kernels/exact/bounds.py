"""Bounds on a pool's total that need no search, and the guesses that order the search."""

import math

import numpy as np

from knuthstudy.kernels.exact.state import IMPOSSIBLE, UNLIMITED, Indexes
from knuthstudy.kernels.jit.bits import unsigned
from knuthstudy.kernels.jit.compiling import inlined
from knuthstudy.kernels.pools import Pool, copies_in_bag, reply_of
from knuthstudy.kernels.tables import Integers, Tables
from knuthstudy.rules.nodes import Nodes

_UNITS = 16  # of a guess: likely totals are integers, so that they order probes alike on every machine
Curve = tuple[float, float, float]  # a, b and c, where each code of a pool of n takes a + b ln n + c ln² n guesses
FIRST_CURVE = 1.0, 0.5, 0.0


@inlined
def capacity(merit: int, guesses: int) -> int:
    """The most codes that so many guesses win: one guess wins one, and each more multiplies that by the parts."""
    if guesses > 30:
        return UNLIMITED
    won = min(guesses, 1)
    for _ in range(1, guesses):
        won = min(won * merit, UNLIMITED)
    return won


@inlined
def counting_bound(size: int, merit: int, most: int) -> int:
    """A bound for a pool whose probes have at most that merit, and whose guesses win at most `most` codes.

    All codes take a guess, and all but one a second. A part of s codes takes 2s - 1 more and the winning part
    none, so the total is also at least 3 * size - merit. All but merit² codes take a fourth guess.
    """
    low = max(2 * size - 1, 0) + max(size + 1 - merit, 0) + max(size - merit * merit, 0)
    return low if size <= most else IMPOSSIBLE


@inlined
def member_bound(tables: Tables, members: Pool, pool: Indexes, guesses: int) -> tuple[int, bool]:
    """A bound for a small pool, and whether it is exact. Only a member that separates all totals under 2n."""
    fewest = 2  # members that share their part with an earlier one
    for index in pool:
        probe = members[unsigned(index)]
        copies, seen, shared = copies_in_bag(tables, probe["bag"]), 0, 0
        for other in pool:
            reply = reply_of(tables, members[unsigned(other)], probe["code"], copies)
            bit = (other != index) << (reply & unsigned(63))  # without the winning one, 64 bits hold all replies
            shared, seen = shared + ((seen & bit) != 0), seen | bit
        if shared == 0:
            return 2 * len(pool) - 1, True
        fewest = min(fewest, shared)
    return 2 * len(pool), fewest == 1 and guesses > 2


def likely_totals(size: int, nats: float) -> Integers:
    """A guess at the total of each size of pool, which orders probes. It is convex, and right for one and two codes.

    Where a good probe tells so many nats, a pool of n codes takes about 1 + ln(n) / nats guesses for each.
    """
    steps = np.maximum(1 + (1 + np.log(np.arange(1, size + 1))) / nats, 2.125)
    steps[:2] = (1, 2)[:size]
    return np.cumsum(np.rint(_UNITS * np.append(0, steps)).astype(np.int64))


def learned_curve(nodes: Nodes) -> Curve:
    """The curve that fits the pools of a tree."""
    sizes, depths = nodes["pool_size"].astype(np.int64), nodes["guess_count"].astype(np.int64)
    wins, won_before = np.append(0, np.cumsum(depths[nodes["wins"]])), np.cumsum(nodes["wins"]) - nodes["wins"]
    means = (wins[won_before + sizes] - wins[won_before]) / sizes - (depths - 1)
    is_searched = sizes >= min(5, sizes[0])
    powers, weights = np.vander(np.log(sizes[is_searched]), 3, increasing=True), np.sqrt(sizes[is_searched])
    return tuple(np.linalg.lstsq(powers * weights[:, None], means[is_searched] * weights)[0].round(3).tolist())


def expected_total(size: int, curve: Curve) -> float:
    """The total of a pool of that size, by the curve."""
    log = math.log(size)
    return size * (curve[0] + log * (curve[1] + log * curve[2]))


def ease_of(size: int, low: int, expected: float) -> float:
    """How cheaply a part's bound can be raised. The last tenth of a guess per code is costly, as are large parts."""
    return max(expected - 0.1 * size - low, 0.02 * size) * math.pow(size, -0.6)
