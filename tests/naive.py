"""Slow, plain solvers to check the package against. They import nothing from it. Codes are text."""

import hashlib
import itertools
import math
from collections import Counter, defaultdict
from functools import cache


def all_codes(pegs, symbols, repeats=True):
    codes = itertools.product(symbols, repeat=pegs) if repeats else itertools.permutations(symbols, pegs)
    return ["".join(code) for code in codes]


def game(pegs, symbols, repeats=True, leading_zero=True, secrets=None, free_probes=False):
    """The secrets and the probes, each in order."""
    codes = [code for code in all_codes(pegs, symbols, repeats) if leading_zero or code[0] != "0"]
    hidden = codes if secrets is None else sorted(set(secrets) & set(codes), key=codes.index)
    return hidden, all_codes(pegs, symbols) if free_probes else hidden


@cache
def score(secret, probe, blacks_only=False):
    """(blacks, whites), or (blacks, None)."""
    blacks = sum(a == b for a, b in zip(secret, probe, strict=True))
    hits = sum(min(secret.count(color), probe.count(color)) for color in set(probe))
    return blacks, None if blacks_only else hits - blacks


def parts(pool, probe, blacks_only=False):
    found = defaultdict(list)
    for secret in pool:
        found[score(secret, probe, blacks_only)].append(secret)
    return dict(sorted(found.items()))


def seeded_order(symbols, seed):
    """The sorting key of codes under random ties, as docs/internals.md defines it."""
    key = int(hashlib.sha256(str(seed).encode()).hexdigest(), 16) % 2**60

    @cache
    def place(code):
        number = sum(symbols.index(symbol) * 64**power for power, symbol in enumerate(reversed(code)))
        for factor in (0xF58476D1CE4E5B9, 0x4D049BB133111EB, 0xE3779B97F4A7C15):
            number = (number ^ key) * factor % 2**60
            number ^= number // 2**30
        return number

    return place


COSTS = {
    "knuth": max,
    "most-parts": lambda sizes: -len(sizes),
    "expected-size": lambda sizes: sum(size**2 for size in sizes),
    "entropy": lambda sizes: math.prod(size**size for size in sizes),  # exact: no logarithms
    "simple": lambda sizes: 0,
}


def choose(pool, codes, strategy="knuth", pool_only=False, ties="member", blacks_only=False, order=None):
    """The cheapest of the codes that tell something. `strategy` is a name, or a function of a list of part sizes.

    `order` is the `seeded_order` of random ties. Otherwise `min` keeps the first of equals, which is the lowest.
    """
    if len(pool) == 1:
        return pool[0]
    cost, second, members = COSTS.get(strategy, strategy), COSTS.get(ties, COSTS["simple"]), set(pool)

    def rank(probe):
        sizes = [*Counter(score(secret, probe, blacks_only) for secret in pool).values()]
        outside = ties != "lowest" and probe not in members
        return len(sizes) == 1, cost(sizes), second(sizes), outside, order(probe) if order else 0

    return min(pool if pool_only or (len(pool) == 2 and ties != "lowest") else codes, key=rank)


def rows(
    pegs, symbols, repeats=True, strategy="knuth", pool_only=False, first=None,
    *, ties="member", seed=0, blacks_only=False, **limits,
):  # fmt: skip
    """The tree as the rows of its file. `limits` are the further arguments of `game`."""
    (secrets, codes), table = game(pegs, symbols, repeats, **limits), []
    order = seeded_order(symbols, seed) if ties == "random" else None

    def grow(pool, parent, reply, turns, probe=None):
        """Adds the pool's rows, and returns its secrets' guess counts."""
        probe, node = probe or choose(pool, codes, strategy, pool_only, ties, blacks_only, order), len(table)
        split, secret = parts(pool, probe, blacks_only), probe if probe in pool else None
        table.append((node, parent, *reply, len(turns) + 1, probe, secret, len(pool), max(map(len, split.values()))))
        counts = [len(turns) + 1] if secret else []
        for (blacks, whites), part in split.items():
            if part != [probe]:
                turn = f"{probe}={blacks}" + ("" if blacks_only else f",{whites}")
                counts += grow(part, node, (blacks, whites), [*turns, turn])
        table[node] += (" ".join(turns), sum(counts), max(counts))
        return counts

    grow(secrets, None, (None, None), [], first)
    return table


def least_total(
    pegs, symbols, repeats=True, pool_only=False, first=None, max_guesses=None, pool=None,
    *, blacks_only=False, **limits,
):  # fmt: skip
    """The least total of guesses, by trying everything; infinite where no strategy keeps to the cap."""
    secrets, codes = game(pegs, symbols, repeats, **limits)

    def rest(pool, probe):
        return tuple(tuple(part) for part in parts(pool, probe, blacks_only).values() if part != [probe])

    def total(pool, cut, guesses):
        return len(pool) + sum(least(part, guesses - 1) for part in cut)

    @cache
    def least(pool, guesses):
        if guesses == 0:
            return math.inf
        cuts = {rest(pool, probe) for probe in (pool if pool_only else codes)} - {(pool,)}
        return min(total(pool, cut, guesses) for cut in cuts)

    start, guesses = tuple(pool or secrets), math.inf if max_guesses is None else max_guesses
    return total(start, rest(start, first), guesses) if first else least(start, guesses)
