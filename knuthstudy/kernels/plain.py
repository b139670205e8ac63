"""The plain counter: every candidate is scored against every member, and nothing is assumed of the cost."""

from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.bits import is_raised
from knuthstudy.kernels.compiling import implements
from knuthstudy.kernels.grow import choose
from knuthstudy.kernels.pools import Pool, Turns, code_at, copies_in_bag
from knuthstudy.kernels.pricing import BEST, UNLIMITED, Best, Pricing, Share, Tally, beats, cost_of, in_share, rank_of
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Tables


class Plain(NamedTuple):
    """The counter of one task."""

    pricing: Pricing
    pool_only: bool
    share: Share
    stop: Bytes
    best: Best
    tally: Tally


def make_plain(pricing: Pricing, pool_only: bool, share: Share, stop: Bytes) -> Plain:
    """A counter for any pool that the prices cover."""
    return Plain(pricing, pool_only, share, stop, np.zeros(1, BEST)[0], np.empty(MAX_REPLIES, np.uint32))


@implements(choose, Plain)
def _choose(plain: Plain, tables: Tables, pool: Pool, _turns: Turns, _depth: int) -> None:
    best = plain.best
    best["cost"], best["rank"], best["weighed"] = plain.share.cost, plain.share.rank, 0
    for source in range(len(pool) if plain.pool_only else len(tables.bags)):  # one member, or all of a bag
        if not in_share(plain.share, source):
            continue
        bag = pool[source]["bag"] if plain.pool_only else source
        copies = copies_in_bag(tables, bag)
        for number in range(1 if plain.pool_only else tables.bags[bag]["arrangements"]):
            if is_raised(plain.stop):
                return
            probe = pool[source]["code"] if plain.pool_only else code_at(tables, bag, number)
            cost = cost_of(tables, plain.pricing, plain.tally, pool, probe, copies, UNLIMITED)
            rank = rank_of(probe, plain.tally[tables.win] > 0)
            best["weighed"] += 1
            if beats(best, cost, rank):
                best["cost"], best["rank"] = cost, rank
