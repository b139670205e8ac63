"""One-step strategies as integer costs over part sizes. Floats would break ties by rounding."""

import hashlib
import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.errors import BadInput
from knuthstudy.rules.strategy import Strategy

Integers = NDArray[np.int64]
CONVEX_SIZES = 4096  # up to here, rounding is too small to bend any cost's prices


class PartCost(NamedTuple):
    """A probe costs the sum, or else the maximum, of the prices of its parts.

    `prices(sizes, codes)` prices some ascending sizes in a game of that many secrets. An empty part costs 0, and
    so does a part of one code if the cost is summed; a maximum has no negative price. Prices that suit the scan
    never fall, and if summed are convex. Where rounding bends the prices of large parts, `slack` is the most, for each
    code, by which an uneven cut can undercut the evenest.
    """

    prices: Callable[[Integers, int], Integers]
    summed: bool = True
    slack: int = 0
    suits_scan: bool = True

    def of_parts(self, sizes: list[int], codes: int | None = None) -> int:
        """The cost of a probe with these parts. The game's number of secrets is needed after the first probe."""
        prices = self.prices(np.array(sorted(sizes)), codes or sum(sizes))
        return int(prices.sum() if self.summed else prices.max())


@cache
def entropy_scale(codes: int) -> int:
    """The units in one nat: the largest power of two, up to 2^38, at which a whole game's cost fits 63 bits."""
    return next(2**bits for bits in range(38, 0, -1) if codes * _logarithm(codes, 2**bits) < 2**63)


def _logarithm(number: int, scale: int) -> int:
    total = 0
    for prime in range(2, math.isqrt(number) + 1):
        while number % prime == 0:
            total, number = total + round(math.log(prime) * scale), number // prime
    return total + round(math.log(number) * scale)


def _entropy_prices(sizes: Integers, codes: int) -> Integers:
    """n log n, with log n summed over n's prime factors, so that equal products of n^n cost the same."""
    scale, end = entropy_scale(codes), len(sizes)
    if sizes[0] != 0:  # a few sizes; the sieve below needs all from 0 up
        return np.array([size * _logarithm(size, scale) for size in sizes.tolist()])
    logs = np.rint(np.log(np.maximum(sizes, 1)) * scale).astype(np.int64)
    for prime in range(2, math.isqrt(end - 1) + 1):
        if all(prime % divisor for divisor in range(2, math.isqrt(prime) + 1)):
            _refine(logs, prime)
    logs *= sizes
    return logs


def _refine(logs: Integers, prime: int) -> None:
    """Sets log(prime * m) to log(prime) + log(m), each m before its multiples."""
    start, end = prime, (len(logs) - 1) // prime + 1
    while start < end:
        stop = min(start * prime, end)
        logs[start * prime : stop * prime : prime] = logs[start:stop] + logs[prime]
        start = stop


# Subtracting the pool's size, the same for every probe, keeps a part of one code free.
COSTS = {
    "knuth": PartCost(lambda sizes, _: sizes, summed=False),
    "most-parts": PartCost(lambda sizes, _: np.maximum(sizes - 1, 0)),
    "expected-size": PartCost(lambda sizes, _: sizes * (sizes - 1)),
    "entropy": PartCost(_entropy_prices, slack=28),  # a size has at most 28 prime factors, each off by half a unit
    "simple": PartCost(lambda sizes, _: 0 * sizes),  # every probe ties, so the lowest member wins
}


def cost_of(strategy: Strategy) -> PartCost:
    """What a one-step strategy makes least, be it built in or a user's. `COSTS.get(strategy.ties)` comes second."""
    return _tabulated_cost(*_given_prices(strategy)) if strategy.cost else COSTS[strategy.name]


def price_of(sizes: list[int], strategy: Strategy) -> int:
    """What a probe with these parts costs in the prices that a user gave."""
    given, summed = _given_prices(strategy)
    prices = np.frombuffer(given, "<i8")[sizes].tolist()
    return sum(prices) if summed else max(prices)


def _given_prices(strategy: Strategy) -> tuple[bytes, bool]:
    if not (strategy.cost and strategy.cost.table):
        raise BadInput(
            f"A tree's file does not keep the prices of the cost {strategy.name!r}, so it can only play the "
            "tree's own probes. To rank probes or leave the tree, give the Cost as the strategy in Python."
        )
    return strategy.cost.table, strategy.cost.summed


@lru_cache(maxsize=2)
def _tabulated_cost(given: bytes, summed: bool) -> PartCost:
    """A cost that orders probes as a user's prices do.

    Summed prices lose the price of one code for each code, which is the same for every probe. Otherwise only
    the order of the prices matters, and they are replaced by their ranks from 1.
    """
    prices = np.frombuffer(given, "<i8")
    if summed:
        table = prices - np.arange(len(prices)) * prices[1]
    else:
        table = np.pad(np.unique(prices[1:], return_inverse=True)[1] + 1, (1, 0))
    steps = np.diff(table)
    suits_scan = (steps[1:] >= steps[:-1]).all() if summed else (steps >= 0).all()
    return PartCost(lambda sizes, _: table[sizes], summed, suits_scan=bool(suits_scan))


# Random ties go to the lowest `seeded_place`. It shuffles the numbers of 60 bits, in steps that can each be undone.
# It gives the same in Python's integers, in int64 arrays and compiled by Numba.
_BITS = 60
_MASK = (1 << _BITS) - 1
_FACTORS = (0xF58476D1CE4E5B9, 0x4D049BB133111EB, 0xE3779B97F4A7C15)  # the low bits of SplitMix64's constants


def seed_key(seed: int) -> int:
    """The 60 bits that stand for a seed. Those of neighbouring seeds are unrelated."""
    return int.from_bytes(hashlib.sha256(str(seed).encode()).digest()) & _MASK


def seeded_place[Packed: (int, Integers)](code: Packed, key: int) -> Packed:
    """A packed code's place in the order of a `seed_key`: below 2^60, and different for every code."""
    for factor in _FACTORS:
        code = ((code ^ key) * factor) & _MASK
        code = code ^ (code >> (_BITS // 2))
    return code
