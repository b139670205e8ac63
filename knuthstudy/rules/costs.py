"""One-step strategies as integer costs over part sizes. Floats would break ties by rounding."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
CONVEX_SIZES = 4096  # up to here, rounding is too small to bend any cost's prices


class Cost(NamedTuple):
    """A probe costs the sum, or else the maximum, of the prices of its parts.

    `prices(sizes, codes)` prices some ascending sizes in a game of that many codes. Prices start at 0,
    never fall, and are convex. A summed cost prices a part of one code at 0. Where rounding bends the prices
    of large parts, `slack` is the most, for each code, by which an uneven cut can undercut the evenest.
    """

    prices: Callable[[Integers, int], Integers]
    summed: bool = True
    slack: int = 0

    def of_parts(self, sizes: list[int]) -> int:
        """The cost of a first probe with these parts."""
        prices = self.prices(np.array(sorted(sizes)), sum(sizes))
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
    "knuth": Cost(lambda sizes, _: sizes, summed=False),
    "most-parts": Cost(lambda sizes, _: np.maximum(sizes - 1, 0)),
    "expected-size": Cost(lambda sizes, _: sizes * (sizes - 1)),
    "entropy": Cost(_entropy_prices, slack=28),  # a size has at most 28 prime factors, each off by half a unit
    "simple": Cost(lambda sizes, _: 0 * sizes),  # every probe ties, so the lowest member wins
}
