"""A pool's best few probes by a one-step strategy. Of those with the same part sizes and membership, the first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import is_raised, lowest_bit, mixed, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import implements, inlined, inner, kernel
from knuthstudy.kernels.jit.lanes import LANES
from knuthstudy.kernels.plain import Plain
from knuthstudy.kernels.pools import Turns, code_at, copies_in_code, probe_lanes, reply_of, turns_of
from knuthstudy.kernels.pricing import INFINITE, LISTED, Pricing, Tally, enlist, probe_of, rank_of
from knuthstudy.kernels.scan.bag_scan import Scan, collect, scan_bags
from knuthstudy.kernels.scan.classes import set_best
from knuthstudy.kernels.scan.ties import Scanner
from knuthstudy.kernels.tables import Bytes, Integers, Pool, Tables
from knuthstudy.kernels.tie_rules import BY_COST, BY_MEMBER, BY_SEED, Ties, tie_break
from knuthstudy.rules.game import History


class _Ranking(NamedTuple):
    pool: Pool
    pricing: Pricing
    ties: Ties
    tally: Tally
    rows: NDArray[np.void]  # the best first
    listed: Integers  # one number: how many rows there are


def best_probes(tables: Tables, counter: Plain | Scanner, pool: Pool, history: History, count: int) -> list[int]:
    """Up to `count` probes in the counter's order, for a pool of two or more codes."""
    pricing = counter.scan.pricing if isinstance(counter, Scanner) else counter.pricing
    ranking = _Ranking(pool, pricing, counter.ties, counter.tally, np.empty(count, LISTED), np.zeros(1, np.int64))
    if isinstance(counter, Scanner):
        _rank_by_scan(ranking, tables, counter.scan, turns_of(tables, history))
    else:
        _rank_all(ranking, tables, counter.pool_only, counter.stop)
    return [probe_of.py_func(rank) for rank in ranking.rows["rank"][: ranking.listed[0]].tolist()]


@kernel
def _rank_all(ranking: _Ranking, tables: Tables, pool_only: bool, stop: Bytes) -> None:
    for member in ranking.pool[: len(ranking.pool) * pool_only]:
        if not is_raised(stop):
            _weigh(ranking, tables, member["code"])
    for bag in range(0 if pool_only else len(tables.bags)):
        for start in range(0, tables.bags[bag]["arrangements"], LANES):
            lanes = probe_lanes(tables, bag, start)
            while lanes and not is_raised(stop):
                _weigh(ranking, tables, code_at(tables, bag, start + lowest_bit(lanes)))
                lanes = without_lowest(lanes)


@kernel
def _rank_by_scan(ranking: _Ranking, tables: Tables, scan: Scan, turns: Turns) -> None:
    """The scan skips a probe's higher images, which would share its row. Only a seeded order may prefer one."""
    best, size = scan.best, len(ranking.pool)
    best["cost"], best["rank"], best["allowed_part"] = scan.pricing.prices[size], INFINITE, size - 1
    best["wants_images"] = ranking.ties.rule == BY_SEED
    scan_bags(tables, scan, ranking, ranking.pool, turns, len(turns))


@implements(collect, _Ranking)
def _collect(ranking: _Ranking, tables: Tables, scan: Scan, _cost: int, rank: int) -> None:
    """Once all rows are taken, the last is the one to beat. The scan can break only ties by member."""
    _weigh(ranking, tables, probe_of(rank))
    if ranking.listed[0] == len(ranking.rows):
        last = ranking.rows[-1]
        to_beat = last["rank"] if ranking.ties.rule == BY_MEMBER else INFINITE
        set_best(scan.best, scan.pricing.prices, len(ranking.pool), last["cost"], to_beat)


@inner
def _weigh(ranking: _Ranking, tables: Tables, probe: int) -> None:
    """Counts a probe's parts, and lists it unless it tells nothing. Its likeness is its sizes and membership."""
    sizes, copies = ranking.tally[: tables.win + 1], copies_in_code(probe, tables.pegs, tables.max_copies)
    for reply in range(len(sizes)):
        sizes[reply] = 0
    for member in ranking.pool:
        sizes[reply_of(tables, member, probe, copies)] += 1
    hashed = unsigned(sizes[tables.win])
    for size in sizes:
        if size == len(ranking.pool):
            return
        hashed += mixed(mixed(unsigned(size)))
    rank = rank_of(probe, sizes[tables.win] > 0)
    second = _cost(ranking.ties.second, sizes) if ranking.ties.rule == BY_COST else signed(0)
    order = _cost(ranking.pricing, sizes), tie_break(ranking.ties, rank, second), rank
    ranking.listed[0] = enlist(ranking.rows, ranking.listed[0], order, hashed)


@inlined
def _cost(pricing: Pricing, sizes: Tally) -> int:
    cost = 0
    for size in sizes:
        cost = cost + pricing.prices[size] if pricing.summed else max(cost, pricing.prices[size])
    return cost
