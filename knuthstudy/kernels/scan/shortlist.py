"""What an exact search asks of the bag scan: a pool's cheapest probes, and the most parts that it can be cut into.

Each function takes the pool that the first `depth` turns leave, with the members of one bag together. None looks at
a probe with a part above `most`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import mixed, signed, unsigned
from knuthstudy.kernels.jit.compiling import apart, implements, inlined
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import Pool, Turns, copies_in_code, reply_of
from knuthstudy.kernels.pricing import INFINITE, LISTED, OUTSIDER, WHOLE, Pricing, Tally, enlist, pricing_of, probe_of
from knuthstudy.kernels.scan.bag_scan import Scan, collect, find_best, make_scan, scan_bags
from knuthstudy.kernels.scan.classes import set_best
from knuthstudy.kernels.symmetry import SYMMETRY, Symmetries, lowering_prefix
from knuthstudy.kernels.tables import Bytes, Integers, Tables


@by_reference
class Shortlister(NamedTuple):
    """One worker's buffers. The two scans share theirs."""

    by_cost: Scan
    by_parts: Scan
    entries: NDArray[np.void]  # the best first
    listed: Integers  # one number: how many entries there are
    no_symmetries: Symmetries

    def with_stop(self, stop: Bytes) -> Shortlister:
        """The same buffers with another stop flag."""
        return self._replace(by_cost=self.by_cost._replace(stop=stop), by_parts=self.by_parts._replace(stop=stop))


class _Collector(NamedTuple):
    """With no room for entries it keeps only the best, so that one compiled scan serves all three questions."""

    pool: Pool
    entries: NDArray[np.void]
    listed: Integers
    symmetries: Symmetries
    takes_all: bool


def make_shortlister(
    tables: Tables, pricing: Pricing, size: int, width: int, pool_only: bool, stop: Bytes
) -> Shortlister:
    """Buffers for lists of up to `width` probes, for pools up to the size."""
    scan = make_scan(tables, size, pricing, pool_only, WHOLE, stop)
    by_parts = scan._replace(pricing=pricing_of("most-parts", size, size))
    return Shortlister(scan, by_parts, np.empty(width, LISTED), np.zeros(1, np.int64), np.empty(0, SYMMETRY))


@inlined
def cheapest(lister: Shortlister, tables: Tables, pool: Pool, turns: Turns, depth: int, most: int) -> int:
    """The cheapest probe, or -1 if there is none."""
    rank = _best_rank(lister, lister.by_cost, tables, pool, turns, depth, most)
    return probe_of(rank) if rank < INFINITE else -1


@inlined
def most_parts(lister: Shortlister, tables: Tables, pool: Pool, turns: Turns, depth: int) -> tuple[int, bool]:
    """The most parts that an allowed probe makes, the winning one included, and whether a member makes that many."""
    rank = _best_rank(lister, lister.by_parts, tables, pool, turns, depth, len(pool))
    return len(pool) - lister.by_parts.best["cost"], rank < OUTSIDER


@apart
def _best_rank(lister: Shortlister, scan: Scan, tables: Tables, pool: Pool, turns: Turns, depth: int, most: int) -> int:
    scan.best["allowed_part"] = most
    collector = _Collector(pool, lister.entries[:0], lister.listed, lister.no_symmetries, False)
    find_best(tables, scan, collector, pool, turns, depth)
    return scan.best["rank"]


@apart
def shortlist(
    lister: Shortlister,
    tables: Tables,
    pool: Pool,
    turns: Turns,
    depth: int,
    symmetries: Symmetries,
    most: int,
    dearest: int,
    width: int,
) -> int:
    """Lists in `entries` the cheapest probes that cost at most `dearest`, and returns how many there are.

    Of probes that a symmetry maps to each other, only the first is listed. With a width that `entries` has room for,
    the list is sorted, and has only the first of the probes that make the same parts. A greater width lists all.
    """
    scan, best = lister.by_cost, lister.by_cost.best
    best["cost"], best["rank"], best["allowed_part"], best["members_done"] = dearest, INFINITE, most, False
    lister.listed[0] = 0
    collector = _Collector(pool, lister.entries[:width], lister.listed, symmetries, width > len(lister.entries))
    scan_bags(tables, scan, collector, pool, turns, depth)
    return lister.listed[0]


@implements(collect, _Collector)
def _collect(collector: _Collector, tables: Tables, scan: Scan, cost: int, rank: int) -> None:
    """Once the list is full, its last entry is the one to beat."""
    entries, palette, probe = collector.entries, scan.survey.palette, probe_of(rank)
    if len(entries):
        if lowering_prefix(probe, tables.pegs, collector.symmetries, palette["absent"], palette["unplayed"]):
            return
        if collector.takes_all:
            entry = entries[unsigned(collector.listed[0])]
            entry["cost"], entry["rank"], collector.listed[0] = cost, rank, collector.listed[0] + 1
            return
        cut = _cut(tables, collector.pool, probe, scan.tally)
        collector.listed[0] = enlist(entries, collector.listed[0], (cost, signed(0), rank), cut)
        if collector.listed[0] < len(entries):
            return
        cost, rank = entries[-1]["cost"], entries[-1]["rank"]
    set_best(scan.best, scan.pricing.prices, len(collector.pool), cost, rank)


@inlined
def _cut(tables: Tables, pool: Pool, probe: int, names: Tally) -> int:
    """A hash of the probe's parts that ignores which reply each gives: a part is named for its first member."""
    copies, hashed = copies_in_code(probe, tables.pegs, tables.max_copies), unsigned(0)
    for reply in range(tables.win + 1):
        names[reply] = 0
    for number in range(len(pool)):
        reply = reply_of(tables, pool[number], probe, copies)
        names[reply] = names[reply] or number + 1
        hashed = mixed(hashed ^ unsigned(names[reply]))
    return hashed
