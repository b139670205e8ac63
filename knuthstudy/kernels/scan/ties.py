"""The fast counter of a one-step strategy: a bag scan finds the least cost, and then its ties are broken.

The scan itself prefers a member, and then the lowest code. Each other rule starts from that probe, and scans again.
"""

from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.grow import choose
from knuthstudy.kernels.jit.bits import is_raised, signed
from knuthstudy.kernels.jit.compiling import implements, inlined, inner
from knuthstudy.kernels.jit.lanes import record
from knuthstudy.kernels.pools import Pool, Turns, copies_in_code
from knuthstudy.kernels.pricing import INFINITE, OUTSIDER, Best, Pricing, Share, Tally, probe_of
from knuthstudy.kernels.scan.bag_scan import (
    SMALL_POOL,
    Scan,
    collect,
    make_scan,
    probe_cost,
    scan_bags,
    start_with_members,
)
from knuthstudy.kernels.scan.classes import set_best
from knuthstudy.kernels.tables import Bytes, Tables
from knuthstudy.kernels.tie_rules import BY_COST, BY_LOWEST, BY_MEMBER, BY_SEED, Ties, place_of

MEMBERS_PER_TRY = 256  # in a large pool, so many members pay for weighing one of them in the seeded order

# The rule by which the scan at hand takes probes. While ties are broken: their cost, and the winner so far.
_TIE = np.dtype([("rule", np.int64), ("key", np.int64), ("cost", np.int64), ("probe", np.int64)])


class Scanner(NamedTuple):
    """The counter of one task."""

    scan: Scan
    ties: Ties
    tie: np.void
    best: Best
    pool_only: bool
    stop: Bytes
    tally: Tally


class _Collector(NamedTuple):
    tie: np.void
    pool: Pool
    pricing: Pricing  # the strategy's, also while the scan has the second


def make_scanner(
    tables: Tables, size: int, pricing: Pricing, ties: Ties, pool_only: bool, share: Share, stop: Bytes
) -> Scanner:
    """A counter for pools up to the size. Only ties by member can be searched in shares."""
    scan, tie = make_scan(tables, size, pricing, pool_only, share, stop), record(_TIE)
    tie["key"] = ties.key
    return Scanner(scan, ties, tie, scan.best, pool_only, stop, scan.tally)


@implements(choose, Scanner, inline=True)
def _choose(scanner: Scanner, tables: Tables, pool: Pool, turns: Turns, depth: int) -> None:
    """All scans start from one line, since Numba would compile the scan again for each function that calls it."""
    scan, ties, tie, best = scanner.scan, scanner.ties, scanner.tie, scanner.best
    if len(pool) == 1:
        best["cost"], best["rank"], best["weighed"] = scan.pricing.prices[1], pool[0]["code"], 1
        return
    collector, pricing = _Collector(tie, pool, scan.pricing), scan.pricing
    tie["rule"], best["allowed_part"] = BY_MEMBER, len(pool) - 1  # a probe must tell something
    must_scan = start_with_members(tables, scan.pricing, scan.tally, pool, scan.pool_only, scan.share, best)
    while True:
        if must_scan:
            scan_bags(tables, Scan(pricing, *scan[1:]), collector, pool, turns, depth)
        if ties.rule == BY_MEMBER:
            return
        must_scan = _goes_on(tables, collector, ties, scan.tally, best, scan.pool_only, scan.stop)
        if not must_scan or is_raised(scan.stop):
            break
        if ties.rule == BY_COST and ties.second.summed:
            pricing = ties.second
    best["cost"], best["rank"], best["is_least"], best["wants_images"] = tie["cost"], tie["probe"], False, False


@implements(collect, _Collector)
def _collect(collector: _Collector, tables: Tables, scan: Scan, cost: int, rank: int) -> None:
    tie, probe = collector.tie, probe_of(rank)
    if tie["rule"] == BY_SEED:  # the best stays as it is, so that every tie is offered
        if place_of(probe, tie["key"]) < place_of(tie["probe"], tie["key"]):
            tie["probe"] = probe
    elif tie["rule"] != BY_COST or _is_tie(tables, collector, scan.tally, probe):
        tie["probe"] = probe
        set_best(scan.best, scan.pricing.prices, len(collector.pool), cost, rank)


@inner
def _goes_on(
    tables: Tables, collector: _Collector, ties: Ties, tally: Tally, best: Best, pool_only: bool, stop: Bytes
) -> bool:
    """Readies the best for a scan among the ties, and returns whether that is needed."""
    tie, pool, prices = collector.tie, collector.pool, collector.pricing.prices
    if tie["rule"] == BY_MEMBER:
        tie["rule"], tie["cost"], tie["probe"] = ties.rule, best["cost"], probe_of(best["rank"])
    elif ties.rule != BY_COST or ties.second.summed or best["rank"] == INFINITE:
        return False
    is_member, best["is_least"] = best["rank"] < OUTSIDER, True

    # Only a lower outsider can replace the best member. To let it, that member is ranked as an outsider.
    if ties.rule == BY_LOWEST:
        best["rank"], best["members_done"] = tie["probe"] + OUTSIDER, True
        return is_member and not pool_only

    # No symmetry keeps the seeded order. Where ties are many, one comes early in it. Where few, a scan lists them all.
    if ties.rule == BY_SEED:
        best["rank"], best["members_done"] = OUTSIDER - 1 if is_member else INFINITE, not is_member
        best["wants_images"] = True
        return not _finds_early_tie(tables, collector, ties, tally, best, is_member, stop)

    if tie["cost"] < prices[2]:  # every tie separates all codes, so all have the same second cost
        return False
    second, best["members_done"] = _weigh(tables, ties.second, tally, pool, tie["probe"], signed(INFINITE)), False
    if ties.second.summed:  # scan by the second cost, among probes that have no part too large for the first
        set_best(best, prices, len(pool), tie["cost"], best["rank"])
        best["cost"], best["allowed_part"], best["is_least"] = second, best["tying_part"], False
    else:  # Knuth's rule: ask for a tie whose largest part is smaller, again and again
        best["rank"], best["allowed_part"] = INFINITE, second - 1
    return True


@inlined
def _finds_early_tie(
    tables: Tables, collector: _Collector, ties: Ties, tally: Tally, best: Best, is_member: bool, stop: Bytes
) -> bool:
    """Weighs the first few members, or else probes, of the seeded order until one ties. Returns whether one did."""
    pool, place = collector.pool, signed(-1)
    for number in range(SMALL_POOL + len(pool) // MEMBERS_PER_TRY if is_member else len(ties.earliest)):
        probe, place = _next_member(pool, ties.key, place) if is_member else (ties.earliest[number], place)
        best["weighed"] += 1
        if is_raised(stop) or _is_tie(tables, collector, tally, probe):
            collector.tie["probe"] = probe
            return True
    return False


@inlined
def _next_member(pool: Pool, key: int, passed: int) -> tuple[int, int]:
    """The first member after a place in the seeded order, and its place."""
    probe = earliest = signed(INFINITE)
    for member in pool:
        place = place_of(member["code"], key)
        if passed < place < earliest:
            probe, earliest = member["code"], place
    return probe, earliest


@inlined
def _is_tie(tables: Tables, collector: _Collector, tally: Tally, probe: int) -> bool:
    return _weigh(tables, collector.pricing, tally, collector.pool, probe, collector.tie["cost"]) < INFINITE


@inner
def _weigh(tables: Tables, pricing: Pricing, tally: Tally, pool: Pool, probe: int, limit: int) -> int:
    """A probe's cost, or INFINITE if that is above the limit or the probe tells nothing."""
    copies = copies_in_code(probe, tables.pegs, tables.max_copies)
    return probe_cost(tables, pricing, tally, pool, probe, copies, limit, len(pool) - 1)
