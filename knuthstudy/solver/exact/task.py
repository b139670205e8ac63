"""One task of an exact search: try some probes on the pool of a history, for a limited amount of work."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from knuthstudy.kernels.exact import subtree
from knuthstudy.kernels.exact.any_probe import ReplyTable, make_any_probe, make_reply_table
from knuthstudy.kernels.exact.bounds import Curve, likely_totals
from knuthstudy.kernels.exact.by_cubes import make_by_cubes
from knuthstudy.kernels.exact.by_entropy import make_by_entropy
from knuthstudy.kernels.exact.least_total import LeastTotal
from knuthstudy.kernels.exact.least_worst import AnyTree
from knuthstudy.kernels.exact.members_only import make_members_only
from knuthstudy.kernels.exact.memo import MOST_BYTES
from knuthstudy.kernels.exact.state import NEVER, NO_PROBE, TOO_DEEP, UNLIMITED, SearchState, make_state, start_at
from knuthstudy.kernels.pools import pool_after, turns_of
from knuthstudy.kernels.pricing import pricing_of
from knuthstudy.kernels.scan.shortlist import make_shortlister
from knuthstudy.kernels.tables import Tables
from knuthstudy.rules.codes import pack
from knuthstudy.rules.game import History, Rules
from knuthstudy.rules.nodes import NODE
from knuthstudy.rules.openings import first_entropy
from knuthstudy.rules.strategy import DEFAULT_WIDTH, Strategy
from knuthstudy.solver.task import tables_of
from knuthstudy.text.turns import read_code
from knuthstudy.workers.scheduler import Stop

OVERRUN = 10  # a probe that takes this many allowances is given up, and its parts become tasks
ALL_FIRST_WORK = 1000  # per code, times width^1.5. A game that takes more is too hard to search with all probes


class Attempt(NamedTuple):
    """A task: find the pool's least total over some probes, or show that it reaches the budget.

    For `least-worst`: find the first of the probes that wins within the guesses.
    """

    history: History
    size: int
    low: int  # the pool's total is known to be at least this
    budget: int
    guesses: int  # that may still be made
    width: int
    probes: tuple[int, ...] | None  # None: all, as the strategy lists them
    curve: Curve
    allowance: int  # the work after which no further probe is started


class Part(NamedTuple):
    """A part of a probe that was given up, and the bound that it had reached."""

    reply: int
    size: int
    low: int


class Finding(NamedTuple):
    """What an attempt found. Its probes were tried in order, each under the best total so far."""

    probes: tuple[int, ...]  # those that it listed, if it did not get through them all
    tried: int
    tree: bytes  # the nodes of the first best tree under the budget, if any. Guess counts start from the pool
    parts: list[Part] | None  # of the next probe, if that was given up
    low: int  # a bound on the pool's total that needed no probe tried
    work: int
    pools: int


class ExactJob:
    """The function that runs the attempts of one search. Each process makes its tables once, on first use."""

    def __init__(self, rules: Rules, strategy: Strategy, shortcuts: bool, history: History, size: int) -> None:
        self.rules, self.strategy, self.shortcuts, self.history, self.size = rules, strategy, shortcuts, history, size
        first = strategy.first or (rules.secret_count == 1 and rules.first_secrets(1)[0])  # no probe cuts a lone code
        self.given_first = [pack(read_code(first, rules))] if first and not history else None
        self._goal = AnyTree() if strategy.name == "least-worst" else LeastTotal()
        # A narrowed search wider than this takes a noticeable part of the time of a proof. The fit is rough.
        self.widest = (size / 12_000 if strategy.pool_only else math.sqrt(size * rules.probe_count) / 4000) ** 2.1
        # From about here on, `lookahead` is quicker if it first rules parts out with all probes, as `optimal` does.
        self._all_first_width = max(4 * self.widest, 0 if strategy.pool_only else DEFAULT_WIDTH)
        self._has_all_probes = strategy.name == "optimal" or (strategy.width or 0) > self._all_first_width
        self._all_first_work = ALL_FIRST_WORK * size * (strategy.width or 0) ** 1.5  # what is left of it
        self.has_table = self._has_all_probes and not strategy.pool_only
        self._lock = threading.Lock()
        self._replies: ReplyTable | None = None
        self._idle: list[tuple[Any, SearchState]] = []  # each has a memo, which lasts from one attempt to the next

    def __reduce__(self) -> tuple[Any, ...]:
        return _job_of_this_process, (self.rules, self.strategy, self.shortcuts, self.history, self.size)

    def memory_needed(self, workers: int) -> int:
        """The bytes that so many workers of one process take."""
        probes, code_bytes = self.rules.probe_count * self.has_table, self.rules.pegs + self.rules.colors
        own = (4 * code_bytes + 150) * self.size
        if isinstance(self._goal, AnyTree):  # the scan's buffers, and all candidates at each of the last few levels
            own += 100 * (self.size + (self.size if self.strategy.pool_only else self.rules.probe_count))
        else:
            own += min(MOST_BYTES, 12 * self.size**2) + 60 * probes
        return probes * (self.size + code_bytes + 50) + workers * own

    def __call__(self, attempt: Attempt, stop: Stop) -> Finding | None:
        """Runs an attempt. Once `stop` is raised, the result is not to be used."""
        tables = tables_of(self.rules)
        with self._buffers(tables, stop) as (source, search):
            if stop[0]:
                return None
            if self.strategy.name != "optimal":
                source = source._replace(lister=source.lister.with_stop(stop))
            turns = turns_of(tables, attempt.history, room=len(search.frames))
            search = search._replace(tries_all_first=self._all_first_work > 0 and attempt.width > self._all_first_width)
            search = search._replace(turns=turns, depth=len(attempt.history), curve=attempt.curve, stop=stop)
            start_at(tables, search, len(self.history), attempt.low, attempt.guesses, attempt.width)
            has_total = self.strategy.width or (self.strategy.name == "optimal" and attempt.width == UNLIMITED)
            finding = _attempted(attempt, self._goal, source, tables, search, bool(has_total))
            self._all_first_work -= finding.work
            return finding

    @contextmanager
    def _buffers(self, tables: Tables, stop: Stop) -> Iterator[tuple[Any, SearchState]]:
        with self._lock:
            source, search = self._idle.pop() if self._idle else self._new_buffers(tables, stop)
        yield source, search
        if not stop[0]:  # or else they may not be whole
            self._idle.append((source, search))

    def _new_buffers(self, tables: Tables, stop: Stop) -> tuple[Any, SearchState]:
        members, width = pool_after(tables, self.history, self.size), self.strategy.width
        likely = likely_totals(self.size, _nats(self.rules)) if self._has_all_probes else likely_totals(1, 1)
        search = make_state(tables, members, likely, width or tables.probe_count, self.shortcuts)
        if isinstance(self._goal, AnyTree):
            return make_by_cubes(tables, self.size, self.strategy.pool_only, stop), search
        if self.has_table:
            replies = self._replies or make_reply_table(tables, members, search.reply_offsets, stop)
            source: Any = make_any_probe(tables, replies)
            self._replies = None if stop[0] else replies
        else:
            source = make_members_only(tables, members if self._has_all_probes else members[:1])
        if width:
            pricing = pricing_of("entropy", self.rules.secret_count, self.size)
            lister = make_shortlister(tables, pricing, self.size, width, self.strategy.pool_only, stop)
            source = make_by_entropy(source, lister, self.size, len(search.frames), width)
        return source, search


@lru_cache(maxsize=1)
def _job_of_this_process(*settings: Any) -> ExactJob:
    return ExactJob(*settings)


@lru_cache(maxsize=8)
def _nats(rules: Rules) -> float:
    """What the best first probe tells. It is rounded, so that no machine's logarithms change the order of probes."""
    return max(round(first_entropy(rules) * math.log(2), 2), 0.01)  # a list may have one code


def _attempted(
    attempt: Attempt, goal: Any, source: Any, tables: Tables, search: SearchState, has_total: bool
) -> Finding:
    """`has_total` says whether the search's result is the total of the tree that it then writes."""
    progress, frame = search.progress, search.frames[0]
    nodes = np.zeros(2 * attempt.size, NODE)  # a node wins a code or has two parts
    run_step = partial(subtree.run_step, goal, source, tables, search, nodes)

    # 1. Try probes until they are all done, or the work is.
    _prepare(attempt, search)
    total, best = run_step(subtree.SEARCH, attempt.budget), int(frame["best_probe"])
    is_given_up = progress["work"] > progress["stop_at"]
    has_more = is_given_up or progress["work"] > progress["pause_at"]
    # A search that ends by itself has dealt with every probe: it has tried it, or has a result that it cannot beat.
    tried = int(progress["tried"] if has_more else progress["listed"])
    parts = _parts(tables, search) if is_given_up and tried < progress["listed"] else None

    # 2. Write the best one's tree. If that is too deep for the buffers, the probe is given up after all.
    progress["stop_at"] = NEVER
    tree = nodes[: 0 if best == NO_PROBE else run_step(subtree.WRITE, best)]
    if progress["stop_at"] == TOO_DEEP:
        tree, tried, has_more = nodes[:0], search.probes[:tried].tolist().index(best), True
        parts = _parts(tables, search)
    elif has_total and len(tree) and tree["pool_size"].sum() != total and not search.stop[0]:
        raise RuntimeError("A tree's total is not the one that was proved.")

    # 3. If other tasks must go on with the pool, they need its list of probes.
    must_list = has_more and attempt.probes is None
    if must_list and not progress["is_given"]:
        run_step(subtree.LIST, min(attempt.budget, total + 1))
    probes = tuple(search.probes[: progress["listed"]].tolist()) if must_list else ()
    figures = frame["low"], progress["work"], progress["pools"]
    return Finding(probes, tried, tree.tobytes(), parts, *map(int, figures))


def _prepare(attempt: Attempt, search: SearchState) -> None:
    progress, given = search.progress, attempt.probes or ()
    if attempt.size <= 2 and not given:  # the lower code is as good as any probe
        given = (search.members["code"][search.indexes[: attempt.size]].min(),)
    search.probes[: len(given)], progress["listed"], progress["is_given"] = given, len(given), bool(given)
    allowance = attempt.allowance if attempt.size > 1 else UNLIMITED  # a single code has no parts to hand on
    progress["pause_at"], progress["stop_at"] = allowance, OVERRUN * allowance


def _parts(tables: Tables, search: SearchState) -> list[Part]:
    parts = search.frames[0]["parts"][: tables.win].tolist()
    return [Part(reply, size, low) for reply, (size, low, _) in enumerate(parts) if size]
