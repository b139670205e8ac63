"""The probes of `lookahead`: a pool's best few by entropy, found by the one-step scan."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.bags import scan
from knuthstudy.kernels.bits import unsigned
from knuthstudy.kernels.choose import choose
from knuthstudy.kernels.compiling import implements, inlined, view
from knuthstudy.kernels.exact.bounds import counting_bound
from knuthstudy.kernels.exact.memo import mix
from knuthstudy.kernels.exact.search import (
    IMPOSSIBLE,
    NO_PROBE,
    Indexes,
    Search,
    list_probes,
    list_symmetries,
    next_probe,
)
from knuthstudy.kernels.pools import MEMBER, Pool, copies_in_code, reply_of
from knuthstudy.kernels.pricing import keep, set_best
from knuthstudy.kernels.survey import survey
from knuthstudy.kernels.symmetry import Symmetries, lowering_prefix
from knuthstudy.kernels.tables import Integers, Tables
from knuthstudy.kernels.workspace import OUTSIDER, UNLIMITED, Work

COUNTED_POOL = 64  # in larger pools the number of parts says little
ENTRY = np.dtype([("cost", np.int64), ("rank", np.int64), ("cut", np.uint64)])  # `cut` is a hash of the parts
CURSOR = np.dtype([("given", np.int64), ("count", np.int64), ("cutoff", np.int64)])


class Shortlists(NamedTuple):
    """One worker's source."""

    work: Work
    parts_work: Work  # the same buffers, with the prices of most-parts
    pool: Pool
    entries: NDArray[np.void]  # [level, place], the best first
    cursors: NDArray[np.void]


class _Keeper(NamedTuple):
    pool: Pool
    entries: NDArray[np.void]
    cursor: np.void
    symmetries: Symmetries


def make_shortlists(work: Work, parts_prices: Integers, size: int, levels: int, width: int) -> Shortlists:
    """A source for searches of so many levels, from a pool of that size."""
    entries, cursors = np.empty((levels, width), ENTRY), np.zeros(levels, CURSOR)
    return Shortlists(work, work._replace(prices=parts_prices), np.empty(size, MEMBER), entries, cursors)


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
        return choose(tables, source.work, _members(source, search, pool), search.turns, search.depth + level)
    if cursor["given"] == 2:
        members = _members(source, search, pool)
        if len(pool) <= COUNTED_POOL:
            frame["untried_low"] = max(frame["untried_low"], _parts_bound(source, tables, search, level, members))
            if frame["untried_low"] >= budget:
                return NO_PROBE
        _fill(source, tables, search, level, members, budget)
    if cursor["given"] <= cursor["count"]:
        return source.entries[level, cursor["given"] - 1]["rank"] & OUTSIDER - 1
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
    state = source.work.state
    choose(tables, source.parts_work, pool, search.turns, search.depth + level)
    return 2 * len(pool) + state["best_cost"] - (state["best_rank"] < OUTSIDER)


@inlined
def _fill(source: Shortlists, tables: Tables, search: Search, level: int, pool: Pool, budget: int) -> None:
    """Lists the best probes, as far as they could total less than the budget.

    A probe with s fewer parts than codes costs at most as much as one part of s + 1 codes.
    """
    work, state, cursor = source.work, source.work.state, source.cursors[level]
    largest = min(budget - 2 * len(pool) + 1, len(pool) - 1)
    cursor["count"], cursor["cutoff"] = 0, budget if largest < len(pool) - 1 else IMPOSSIBLE
    if source.entries.shape[1] == 1:
        cursor["count"] = 1
        return
    state["members_done"] = False
    set_best(state, work.prices, len(pool), work.prices[largest], UNLIMITED)
    survey(tables, work, pool, search.turns, search.depth + level)
    symmetries = search.symmetries[level, : search.frames[level]["symmetries"]]
    scan(tables, work, _Keeper(pool, source.entries[level], cursor, symmetries))


@implements(keep, _Keeper)
def _keep(keeper: _Keeper, tables: Tables, work: Work, cost: int, rank: int) -> None:
    state, entries, count, probe = work.state, keeper.entries, keeper.cursor["count"], rank & OUTSIDER - 1
    if lowering_prefix(probe, tables.pegs, keeper.symmetries, state["absent"], state["unplayed"]):
        return
    cut, place = _cut(tables, work, keeper.pool, probe), 0
    while place < count and entries[place]["cut"] != cut:
        place += 1
    if place < count and entries[place]["rank"] < rank:
        return
    if place == count:  # a new cut takes a free place, or the last one's
        count = keeper.cursor["count"] = min(count + 1, len(entries))
        place = count - 1
    while place and (cost, rank) < (entries[place - 1]["cost"], entries[place - 1]["rank"]):
        entries[place], place = entries[place - 1], place - 1
    entries[place]["cost"], entries[place]["rank"], entries[place]["cut"] = cost, rank, cut
    if count == len(entries):
        set_best(state, work.prices, len(keeper.pool), entries[count - 1]["cost"], entries[count - 1]["rank"])


@inlined
def _cut(tables: Tables, work: Work, pool: Pool, probe: int) -> int:
    """A hash of the probe's parts that ignores which reply each gives."""
    names, copies, hashed = (work.state["tally"], copies_in_code(probe, tables.pegs, tables.max_copies), unsigned(0))
    for reply in range(tables.win + 1):
        names[reply] = 0
    for number in range(len(pool)):
        reply = reply_of(tables, pool[number], probe, copies)
        names[reply] = names[reply] or number + 1
        hashed = mix(hashed, names[reply])
    return hashed
