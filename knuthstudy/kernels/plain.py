"""The plain counter: every candidate is scored against every member, with no bound and no symmetry.

It takes the candidates 64 at a time, one per lane.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.grow import choose
from knuthstudy.kernels.jit.bits import count_bits, has_bit, is_raised, lowest_bit, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import implements, inlined
from knuthstudy.kernels.jit.lanes import BYTE_MAX, LANES, Mask, aligned, load, only, store, widen, zeros
from knuthstudy.kernels.pools import Pool, Turns, blacks_in_block, code_at, copies_in_bag, hits_between, probe_lanes
from knuthstudy.kernels.pricing import BEST, INFINITE, Best, Pricing, Share, Tally, beats, in_share, rank_of
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Integers, Tables
from knuthstudy.kernels.tie_rules import BY_COST, BY_LOWEST, BY_MEMBER, Ties, tie_break


class Plain(NamedTuple):
    """The counter of one task."""

    pricing: Pricing
    ties: Ties
    pool_only: bool
    members_up_to: int  # in pools up to this size, only members are candidates
    share: Share
    stop: Bytes
    best: Best
    tally: Tally
    sizes: NDArray[np.uint32]  # [reply, lane]. The row after the winning one is for replies that the rules lack
    few: Bytes  # the same for up to 255 members, which are counted four times as fast
    costs: Integers  # [lane]
    second_costs: Integers


def make_plain(
    pricing: Pricing, ties: Ties, pool_only: bool, share: Share, stop: Bytes, shortcuts: bool = False
) -> Plain:
    """A counter for any pool that the prices cover. Only ties by member can be searched in shares.

    Its one shortcut: all probes that tell something cut a pool of one or two codes alike, so a member wins the tie.
    """
    members_up_to = INFINITE if pool_only else shortcuts * (1 if ties.rule == BY_LOWEST else 2)
    best, tally = np.zeros(1, BEST)[0], np.empty(MAX_REPLIES, np.uint32)
    sizes, costs = aligned(MAX_REPLIES + 1, dtype=np.uint32), np.zeros((2, LANES), np.int64)
    return Plain(pricing, ties, pool_only, members_up_to, share, stop, best, tally, sizes, aligned(len(sizes)), *costs)


@implements(choose, Plain)
def _choose(plain: Plain, tables: Tables, pool: Pool, _turns: Turns, _depth: int) -> None:
    best, previous, best_tie, members_only = plain.best, -1, 0, len(pool) <= plain.members_up_to
    best["cost"], best["rank"], best["weighed"] = plain.share.cost, plain.share.rank, 0
    for source in range(len(pool) if members_only else len(tables.bags)):
        bag = pool[source]["bag"] if members_only else source
        count = tables.bags[bag]["arrangements"] if bag != previous and in_share(plain.share, bag) else 0
        previous = bag
        for start in range(0, count, LANES):
            if is_raised(plain.stop):
                return
            _count_parts(tables, pool, bag, tables.bags[bag]["first_block"] + start // LANES, plain.sizes, plain.few)
            members = load(plain.sizes, tables.win) > 0
            lanes = probe_lanes(tables, bag, start) & (members if members_only else -1)
            best["weighed"] += count_bits(lanes)
            lanes &= ~_telling_nothing(plain.sizes, tables.win, len(pool))
            _price_parts(plain.pricing, plain.sizes, tables.win, lanes, plain.costs)
            if plain.ties.rule == BY_COST:
                _price_parts(plain.ties.second, plain.sizes, tables.win, lanes, plain.second_costs)
            best_tie = _take_best(plain, tables, bag, start, lanes, members, best_tie)


@inlined
def _take_best(plain: Plain, tables: Tables, bag: int, start: int, lanes: Mask, members: Mask, best_tie: int) -> int:
    """Compares the lanes with the best by cost, `tie_break` and rank. Returns the tie-break of the best."""
    best, lowest = plain.best, code_at(tables, bag, start)  # of the block, so that most codes need not be put together
    while lanes:
        lane, lanes = lowest_bit(lanes), without_lowest(lanes)
        cost, is_member = plain.costs[unsigned(lane)], has_bit(members, lane)
        if beats(best, cost, rank_of(lowest, is_member) if plain.ties.rule == BY_MEMBER else -1):
            rank = rank_of(code_at(tables, bag, start + lane), is_member)
            tie = tie_break(plain.ties, rank, plain.second_costs[unsigned(lane)])
            if (cost, tie, rank) < (best["cost"], best_tie, best["rank"]):
                best["cost"], best_tie, best["rank"] = cost, tie, rank
    return best_tie


@inlined
def _telling_nothing(sizes: NDArray[np.uint32], win: int, size: int) -> Mask:
    """The lanes in which one part has the whole pool, and does not win."""
    lanes = 0
    for reply in range(win):
        lanes |= load(sizes, reply) == size
    return lanes


@inlined
def _count_parts(tables: Tables, pool: Pool, bag: int, block: int, sizes: NDArray[np.uint32], few: Bytes) -> None:
    """The size of each part, for one block of a bag's arrangements."""
    copies = copies_in_bag(tables, bag)
    for start in range(0, len(pool), BYTE_MAX):
        for reply in range(tables.win + 1):
            store(few, reply, zeros())
        for member in pool[start : start + BYTE_MAX]:
            hits = hits_between(copies_in_bag(tables, member["bag"]), copies)
            found = blacks_in_block(tables, bag, block, member["code"])
            for blacks in range(hits + 1):
                reply = tables.reply_numbers[unsigned(blacks), unsigned(hits)]
                store(few, reply, load(few, reply) + only(found == blacks, zeros() + 1))
        for reply in range(tables.win + 1):
            counted = widen(load(few, reply))
            store(sizes, reply, counted + load(sizes, reply) if start else counted)


@inlined
def _price_parts(pricing: Pricing, sizes: NDArray[np.uint32], win: int, lanes: Mask, costs: Integers) -> None:
    """The cost of each of the lanes. An empty part costs nothing."""
    for lane in range(LANES):
        costs[lane] = 0
    for reply in range(win + 1):
        waiting = lanes & (load(sizes, reply) > 0)
        while waiting:
            lane, waiting = unsigned(lowest_bit(waiting)), without_lowest(waiting)
            price = pricing.prices[sizes[reply, lane]]
            costs[lane] = costs[lane] + price if pricing.summed else max(costs[lane], price)
