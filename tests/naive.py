"""Slow, plain solvers to check the package against. They import nothing from it. Codes are text."""

import itertools
import math
from collections import Counter, defaultdict
from functools import cache


def all_codes(pegs, symbols, repeats=True):
    codes = itertools.product(symbols, repeat=pegs) if repeats else itertools.permutations(symbols, pegs)
    return ["".join(code) for code in codes]


@cache
def score(secret, probe):
    blacks = sum(a == b for a, b in zip(secret, probe, strict=True))
    return blacks, sum(min(secret.count(color), probe.count(color)) for color in set(probe)) - blacks


def parts(pool, probe):
    found = defaultdict(list)
    for secret in pool:
        found[score(secret, probe)].append(secret)
    return dict(sorted(found.items()))


COSTS = {
    "knuth": max,
    "most-parts": lambda sizes: -len(sizes),
    "expected-size": lambda sizes: sum(size**2 for size in sizes),
    "entropy": lambda sizes: math.prod(size**size for size in sizes),  # exact: no logarithms
    "simple": lambda sizes: 0,
}


def choose(pool, codes, strategy="knuth", pool_only=False):
    """The cheapest probe. `min` keeps the first of equals, so members go first."""
    candidates = pool if pool_only or len(pool) <= 2 else pool + codes
    return min(candidates, key=lambda p: COSTS[strategy](Counter(score(s, p) for s in pool).values()))


def rows(pegs, symbols, repeats=True, strategy="knuth", pool_only=False, first=None):
    """The tree as the rows of its file."""
    codes, table = all_codes(pegs, symbols, repeats), []

    def grow(pool, parent, reply, turns, probe=None):
        """Adds the pool's rows, and returns its secrets' guess counts."""
        probe, node = probe or choose(pool, codes, strategy, pool_only), len(table)
        split, secret = parts(pool, probe), probe if probe in pool else None
        table.append((node, parent, *reply, len(turns) + 1, probe, secret, len(pool), max(map(len, split.values()))))
        counts = [len(turns) + 1] if secret else []
        for next_reply, part in split.items():
            if part != [probe]:
                counts += grow(part, node, next_reply, [*turns, "{}={},{}".format(probe, *next_reply)])
        table[node] += (" ".join(turns), sum(counts), max(counts))
        return counts

    grow(codes, None, (None, None), [], first)
    return table


def least_total(pegs, symbols, repeats=True, pool_only=False, first=None, max_guesses=None, pool=None):
    """The least total of guesses, by trying everything; infinite where no strategy keeps to the cap."""
    codes = all_codes(pegs, symbols, repeats)

    def total_after(pool, probe, guesses):
        rest = [tuple(part) for part in parts(pool, probe).values() if part != [probe]]
        return math.inf if pool in rest else len(pool) + sum(least(part, guesses - 1) for part in rest)

    @cache
    def least(pool, guesses):
        if guesses == 0:
            return math.inf
        return min(total_after(pool, probe, guesses) for probe in (pool if pool_only else codes))

    start, guesses = tuple(pool or codes), math.inf if max_guesses is None else max_guesses
    return total_after(start, first, guesses) if first else least(start, guesses)
