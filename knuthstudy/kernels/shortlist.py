"""What `lookahead` asks of the bag scan: a pool's best probes by entropy, and the most parts that it can be cut into.

Each function takes the pool that the first `depth` turns leave, with the members of one bag together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.bits import unsigned
from knuthstudy.kernels.classes import set_best
from knuthstudy.kernels.compiling import implements, inlined, inner
from knuthstudy.kernels.pools import Pool, Turns, copies_in_code, reply_of
from knuthstudy.kernels.pricing import INFINITE, OUTSIDER, WHOLE, Tally, pricing_of, probe_of
from knuthstudy.kernels.scan import Scan, find_best, keep, make_scan, scan_bags
from knuthstudy.kernels.symmetry import SYMMETRY, Symmetries, lowering_prefix
from knuthstudy.kernels.tables import Bytes, Integers, Tables

_ENTRY = np.dtype([("cost", np.int64), ("rank", np.int64), ("cut", np.uint64)])  # `cut` is a hash of the parts
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Shortlister(NamedTuple):
    """One worker's buffers. The two scans share theirs."""

    by_entropy: Scan
    by_parts: Scan
    entries: NDArray[np.void]  # the best first
    listed: Integers  # one number: how many entries there are
    no_symmetries: Symmetries


class _Collector(NamedTuple):
    """With no room for entries it keeps only the best, so that one compiled scan serves all three questions."""

    pool: Pool
    entries: NDArray[np.void]
    listed: Integers
    symmetries: Symmetries


def make_shortlister(
    tables: Tables, secret_count: int, size: int, width: int, pool_only: bool, stop: Bytes
) -> Shortlister:
    """Buffers for lists of up to `width` probes, for pools up to the size in a game of that many secrets."""
    scan = make_scan(tables, size, pricing_of("entropy", secret_count, size), pool_only, WHOLE, stop)
    by_parts = scan._replace(pricing=pricing_of("most-parts", secret_count, size))
    return Shortlister(scan, by_parts, np.empty(width, _ENTRY), np.zeros(1, np.int64), np.empty(0, SYMMETRY))


@inlined
def best_by_entropy(lister: Shortlister, tables: Tables, pool: Pool, turns: Turns, depth: int) -> int:
    """The probe that `entropy` plays."""
    return probe_of(_best_rank(lister, lister.by_entropy, tables, pool, turns, depth))


@inlined
def most_parts(lister: Shortlister, tables: Tables, pool: Pool, turns: Turns, depth: int) -> tuple[int, bool]:
    """The most parts that an allowed probe makes, the winning one included, and whether a member makes that many."""
    rank = _best_rank(lister, lister.by_parts, tables, pool, turns, depth)
    return len(pool) - lister.by_parts.best["cost"], rank < OUTSIDER


@inner
def _best_rank(lister: Shortlister, scan: Scan, tables: Tables, pool: Pool, turns: Turns, depth: int) -> int:
    find_best(
        tables, scan, _Collector(pool, lister.entries[:0], lister.listed, lister.no_symmetries), pool, turns, depth
    )
    return scan.best["rank"]


@inner
def shortlist(
    lister: Shortlister,
    tables: Tables,
    pool: Pool,
    turns: Turns,
    depth: int,
    symmetries: Symmetries,
    largest: int,
    probes: Integers,
) -> int:
    """Fills `probes` with the best by entropy, in order, and returns how many there are.

    Of probes that make the same parts, or that a symmetry maps to each other, only the first is listed. None costs
    more than one part of `largest` codes among single ones, which must be fewer than the whole pool.
    """
    scan, best = lister.by_entropy, lister.by_entropy.best
    best["cost"], best["rank"], best["members_done"] = scan.pricing.prices[largest], INFINITE, False
    lister.listed[0] = 0
    collector = _Collector(pool, lister.entries[: len(probes)], lister.listed, symmetries)
    scan_bags(tables, scan, collector, pool, turns, depth)
    for place in range(lister.listed[0]):
        probes[place] = probe_of(lister.entries[place]["rank"])
    return lister.listed[0]


@implements(keep, _Collector)
def _keep(collector: _Collector, tables: Tables, scan: Scan, cost: int, rank: int) -> None:
    """Once the list is full, its last entry is the one to beat."""
    entries, palette, probe = collector.entries, scan.survey.palette, probe_of(rank)
    if len(entries):
        if lowering_prefix(probe, tables.pegs, collector.symmetries, palette["absent"], palette["unplayed"]):
            return
        cut = _cut(tables, collector.pool, probe, scan.tally)
        collector.listed[0] = _enter(entries, collector.listed[0], cost, rank, cut)
        if collector.listed[0] < len(entries):
            return
        cost, rank = entries[-1]["cost"], entries[-1]["rank"]
    set_best(scan.best, scan.pricing.prices, len(collector.pool), cost, rank)


@inlined
def _enter(entries: NDArray[np.void], count: int, cost: int, rank: int, cut: int) -> int:
    """Puts a probe in its place, unless one with the same cut outranks it. Returns the new count."""
    place = 0
    while place < count and entries[place]["cut"] != cut:
        place += 1
    if place < count and entries[place]["rank"] < rank:
        return count
    if place == count:  # a new cut takes a free place, or the last one's
        count = min(count + 1, len(entries))
        place = count - 1
    while place and (cost, rank) < (entries[place - 1]["cost"], entries[place - 1]["rank"]):
        entries[place], place = entries[place - 1], place - 1
    entries[place]["cost"], entries[place]["rank"], entries[place]["cut"] = cost, rank, cut
    return count


@inlined
def _cut(tables: Tables, pool: Pool, probe: int, names: Tally) -> int:
    """A hash of the probe's parts that ignores which reply each gives: a part is named for its first member."""
    copies, hashed = copies_in_code(probe, tables.pegs, tables.max_copies), unsigned(0)
    for reply in range(tables.win + 1):
        names[reply] = 0
    for number in range(len(pool)):
        reply = reply_of(tables, pool[number], probe, copies)
        names[reply] = names[reply] or number + 1
        hashed = (hashed ^ unsigned(names[reply])) * _MIXER
        hashed ^= hashed >> unsigned(29)
    return hashed
