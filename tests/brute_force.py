"""Least totals with no bound and no symmetry: every probe is tried on every pool that any history leaves.

It imports nothing from the package. It is compiled, since games of 128 codes have millions of pools.
"""

from functools import cache

import naive
import numba
import numpy as np

NONE = 10**6  # the total of a pool that no strategy wins in time
MOST_GUESSES = 12


@numba.njit(cache=True)
def _size(pool):
    size = 0
    for word in pool:
        while word:
            size, word = size + 1, word & (word - np.uint64(1))
    return size


@numba.njit(cache=True)
def _solve(givers, pool_only):
    """Every pool, and its least total for each number of guesses. givers[probe, reply] is a set; the last wins."""
    pools = [(givers[0, :, 0].sum(), givers[0, :, 1].sum())]
    places = {pools[0]: 0}
    for pool in pools:
        for sets in givers.reshape(-1, 2):
            part = pool[0] & sets[0], pool[1] & sets[1]
            if (part[0] or part[1]) and part not in places:
                places[part] = len(pools)
                pools.append(part)
    sizes = np.array([_size(pool) for pool in pools])
    totals = np.full((len(pools), MOST_GUESSES + 1), NONE, np.int32)
    for place in np.argsort(sizes):
        pool, total = pools[place], np.empty(MOST_GUESSES, np.int32)
        for sets in givers:
            if pool_only and not (pool[0] & sets[-1, 0] or pool[1] & sets[-1, 1]):
                continue
            total[:] = sizes[place]
            for reply in range(len(sets) - 1):
                part = pool[0] & sets[reply, 0], pool[1] & sets[reply, 1]
                if part[0] or part[1]:
                    below = places[part]
                    for guesses in range(MOST_GUESSES):
                        total[guesses] += NONE if below == place else totals[below, guesses]
            for guesses in range(MOST_GUESSES):
                totals[place, guesses + 1] = min(totals[place, guesses + 1], total[guesses])
    return np.array(pools), totals


class Game:
    """The least totals of one game. Pools are lists of codes as text."""

    def __init__(self, pegs, symbols, repeats, pool_only):
        self.codes = naive.all_codes(pegs, symbols, repeats)
        replies = sorted({naive.score(secret, probe) for secret in self.codes for probe in self.codes})
        splits = [naive.parts(self.codes, probe) for probe in self.codes]
        givers = np.array([[self._set(split.get(reply, [])) for reply in replies] for split in splits], np.uint64)
        self._pools, self._totals = _solve(givers, pool_only)
        self._order = np.lexsort(self._pools.T[::-1])
        self._lows = self._pools[self._order, 0]

    def _set(self, pool):
        bits = sum(1 << self.codes.index(code) for code in pool)
        return np.uint64(bits % 2**64), np.uint64(bits >> 64)

    def least(self, pool, guesses=MOST_GUESSES):
        low, high = self._set(pool)
        near = self._order[self._lows.searchsorted(low) : self._lows.searchsorted(low, "right")]
        return int(self._totals[near[self._pools[near, 1] == high][0], guesses])

    def after(self, pool, probe, guesses=MOST_GUESSES):
        parts = [part for part in naive.parts(pool, probe).values() if part != [probe]]
        return NONE if pool in parts else min(NONE, len(pool) + sum(self.least(part, guesses - 1) for part in parts))


game = cache(Game)
