"""The probes of `lookahead`: a pool's best few by entropy, found by the one-step scan."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.bits import unsigned
from knuthstudy.kernels.compiling import implements, inlined, view
from knuthstudy.kernels.exact.bounds import counting_bound
from knuthstudy.kernels.exact.search import (
    IMPOSSIBLE,
    NO_PROBE,
    Indexes,
    Search,
    list_probes,
    list_symmetries,
    next_probe,
)
from knuthstudy.kernels.pools import MEMBER, Pool
from knuthstudy.kernels.shortlist import Shortlister, best_by_entropy, most_parts, shortlist
from knuthstudy.kernels.tables import Integers, Tables

COUNTED_POOL = 64  # in larger pools the number of parts says little
CURSOR = np.dtype([("given", np.int64), ("count", np.int64), ("cutoff", np.int64)])


class Shortlists(NamedTuple):
    """One worker's source."""

    lister: Shortlister
    pool: Pool
    entries: Integers  # [level, place], the best first
    cursors: NDArray[np.void]


def make_shortlists(lister: Shortlister, size: int, levels: int, width: int) -> Shortlists:
    """A source for searches of so many levels, from a pool of that size."""
    entries, cursors = np.empty((levels, width), np.int64), np.zeros(levels, CURSOR)
    return Shortlists(lister, np.empty(size, MEMBER), entries, cursors)


@implements(list_probes, Shortlists)
def _list_probes(source: Shortlists, tables: Tables, search: Search, level: int, pool: Indexes) -> None:
    frame = search.frames[level]
    source.cursors[level]["given"] = 0
    frame["untried_low"] = counting_bound(len(pool), frame["most_parts"], frame["guesses"])
    list_symmetries(tables, search, level)


@implements(next_probe, Shortlists)
def _next_probe(source: Shortlists, tables: Tables, search: Search, level: int, pool: Indexes, budget: int) -> int:
    """The best probe comes from the quick one-step search. Often its total shows that no other is needed."""
    frame, cursor = search.frames[level], source.cursors[level]
    if frame["untried_low"] >= budget:
        return NO_PROBE
    cursor["given"] += 1
    if cursor["given"] == 1:
        # A total of 2n or less takes a probe that separates all, or all but a pair, and entropy puts the best of
        # those first. So any probe that beats the first totals more.
        frame["untried_low"] = max(frame["untried_low"], 2 * len(pool) + 1)
        return best_by_entropy(
            source.lister, tables, _members(source, search, pool), search.turns, search.depth + level
        )
    if cursor["given"] == 2:
        members = _members(source, search, pool)
        if len(pool) <= COUNTED_POOL:
            frame["untried_low"] = max(frame["untried_low"], _parts_bound(source, tables, search, level, members))
            if frame["untried_low"] >= budget:
                return NO_PROBE
        _fill(source, tables, search, level, members, budget)
    if cursor["given"] <= cursor["count"]:
        return source.entries[level, cursor["given"] - 1]
    frame["untried_low"] = IMPOSSIBLE if cursor["count"] == source.entries.shape[1] else cursor["cutoff"]
    return NO_PROBE


@view
def _members(source: Shortlists, search: Search, pool: Indexes) -> Pool:
    for number in range(len(pool)):
        source.pool[number] = search.members[unsigned(pool[number])]
    return source.pool[: len(pool)]


@inlined
def _parts_bound(source: Shortlists, tables: Tables, search: Search, level: int, pool: Pool) -> int:
    """A probe with s fewer parts than codes totals at least 2n + s, or one less if it is a member."""
    parts, is_member = most_parts(source.lister, tables, pool, search.turns, search.depth + level)
    return 3 * len(pool) - parts - is_member


@inlined
def _fill(source: Shortlists, tables: Tables, search: Search, level: int, pool: Pool, budget: int) -> None:
    """Lists the best probes, as far as they could total less than the budget.

    A probe with s fewer parts than codes costs at most as much as one part of s + 1 codes.
    """
    cursor = source.cursors[level]
    largest = min(budget - 2 * len(pool) + 1, len(pool) - 1)
    cursor["count"], cursor["cutoff"] = 0, budget if largest < len(pool) - 1 else IMPOSSIBLE
    if source.entries.shape[1] == 1:
        cursor["count"] = 1
        return
    cursor["count"] = shortlist(
        source.lister, tables, pool, search.turns, search.depth + level, largest, source.entries[level]
    )
