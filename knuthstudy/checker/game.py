"""A game's secrets, probes and replies, listed from its rules.

A *bag* is a code's colours without their order. The *hits* of two codes, blacks plus whites, depend only on their bags.
The reply with h hits and b blacks has the number h(h + 1)/2 + b, or with blacks only b. The highest number wins.
"""

from itertools import islice, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Code = tuple[int, ...]  # colours, counted from 0
type Integers = NDArray[np.int64]
type Bytes = NDArray[np.uint8]

PEG_BITS = 6  # a code is one integer, with its first peg lowest
MOST_ORDERS = 720  # guidance: symmetries are sought among so many orders of the places


class Claim(NamedTuple):
    """Under these rules and limits, every strategy has at least this total, or else at least this worst case."""

    is_total: bool
    bound: int
    cap: int | None  # a total is of the strategies that always win within so many guesses
    pegs: int
    colors: int
    repeats: bool
    barred_first: int | None  # a colour that no secret starts with
    listed: bytes | None  # the secrets, a byte for each peg, in place of the two rules above
    free_probes: bool  # whether any arrangement may be played, and not only the secrets
    blacks_only: bool
    pool_only: bool
    first: Code | None


class Game(NamedTuple):
    """A probe is an index of `codes`, a secret is an index of `secrets`, and a pool is an ascending array of those."""

    pegs: int
    pool_only: bool
    is_complete: bool  # whether every arrangement is a probe
    codes: Integers  # of the probes, bag by bag
    bags: Integers  # [probe]: its bag
    starts: Integers  # [bag]: its first probe. One more entry ends the last bag
    secrets: Integers  # [secret]: the same code as a probe
    hidden: Integers  # [secret]: its code
    rows: Integers  # [secret]: its bag's row in `bases`
    bases: Bytes  # [row, bag]: the reply's number, less its blacks
    classes: Integers  # for each number of hits, that base and the number of replies that have it
    replies: int  # the number of replies, the winning one included
    win: int
    orders: Integers  # orders of the places that map the probes to themselves
    kin: Integers  # [colour]: the lowest colour that it can be swapped with, mapping the probes to themselves


def packed(codes: Bytes) -> Integers:
    """The integer of each row of colours."""
    return codes @ (1 << PEG_BITS * np.arange(codes.shape[-1], dtype=np.int64))


def arrangements(pegs: int, colors: int, repeats: bool = True, barred_first: int | None = None) -> Bytes:
    """Every code within these limits, as a row of colours."""
    palette = np.arange(colors, dtype=np.uint8)
    codes = palette[palette != barred_first, None]
    for _ in range(pegs - 1):
        codes = np.column_stack([codes.repeat(colors, axis=0), np.tile(palette, len(codes))])
        codes = codes if repeats else codes[(codes[:, :-1] != codes[:, -1:]).all(axis=1)]
    return codes


def game_of(claim: Claim) -> tuple[Game, list[Code], list[tuple[int, int]]]:
    """The tables of a claim's game, each probe's colours, and each reply's blacks and whites."""
    pegs, colors = claim.pegs, claim.colors
    listed = np.frombuffer(claim.listed or b"", np.uint8).reshape(-1, pegs)
    hidden = listed if claim.listed else arrangements(pegs, colors, claim.repeats, claim.barred_first)
    probes = arrangements(pegs, colors) if claim.free_probes else hidden
    _, bags, sizes = np.unique(packed(np.sort(probes)), return_inverse=True, return_counts=True)
    probes, bags, starts = probes[np.argsort(bags, kind="stable")], np.sort(bags), np.append(0, sizes.cumsum())
    secrets = np.flatnonzero(np.isin(packed(probes), packed(hidden)))
    secret_bags, rows = np.unique(bags[secrets], return_inverse=True)

    hits = np.zeros((len(secret_bags), len(sizes)), np.uint8)
    for color in range(0 if claim.blacks_only else colors):
        copies = (probes[starts[:-1]] == color).sum(axis=1, dtype=np.uint8)
        hits += np.minimum.outer(copies[secret_bags], copies)
    # With h hits there are 0 to h blacks. But if every peg is a hit, a lone white one would have nowhere to go.
    classes = [(0, pegs + 1)] if claim.blacks_only else [(h * (h + 1) // 2, min(h + 1, pegs)) for h in range(pegs + 1)]
    replies = [(b, h - b) for h in range(pegs + 1) for b in range(h + 1) if b == h or not claim.blacks_only]

    is_complete = len(probes) == colors**pegs
    tables = packed(probes), bags, starts, secrets, packed(probes[secrets]), rows, hits * (hits + 1) // 2
    counts = np.array(classes), sum(ways for _, ways in classes), len(replies) - 1
    maps = _keeping(probes, colors, is_complete or claim.pool_only)
    return Game(pegs, claim.pool_only, is_complete, *tables, *counts, *maps), [*map(tuple, probes.tolist())], replies


def _keeping(probes: Bytes, colors: int, any_will_do: bool) -> tuple[Integers, Integers]:
    """A game's `orders` and `kin`. If only members are played, a map need keep no probes but the pool."""
    codes, palette = np.sort(packed(probes)), np.arange(colors, dtype=np.uint8)

    def keeps(order: Code, one: int, other: int) -> bool:
        names = np.where(palette == one, other, np.where(palette == other, one, palette))
        return any_will_do or np.array_equal(np.sort(packed(names[probes[:, order]])), codes)

    orders = [*islice(permutations(range(probes.shape[1])), MOST_ORDERS)]
    kin = [next(lower for lower in range(color + 1) if keeps(orders[0], lower, color)) for color in range(colors)]
    return np.array([order for order in orders if keeps(order, 0, 0)]), np.array(kin)
