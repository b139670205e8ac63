"""One task of an exact search: try some probes on the pool of a history, for a limited amount of work."""

import threading
from abc import ABC, abstractmethod
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from knuthstudy.kernels.exact import subtree
from knuthstudy.kernels.exact.bounds import Curve
from knuthstudy.kernels.exact.memo import Memo, make_memo, memo_words
from knuthstudy.kernels.exact.state import NEVER, NO_PROBE, TOO_DEEP, UNLIMITED, SearchState, make_state, start_at
from knuthstudy.kernels.pools import pool_after, turns_of
from knuthstudy.kernels.tables import Integers, Tables
from knuthstudy.rules.codes import pack
from knuthstudy.rules.game import History, Rules
from knuthstudy.rules.nodes import NODE
from knuthstudy.rules.strategy import Strategy
from knuthstudy.solver.task import tables_of
from knuthstudy.workers.scheduler import Stop

OVERRUN = 10  # a probe that takes this many allowances is given up, and its parts become tasks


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


Buffers = tuple[Any, SearchState]  # one worker's source of probes, and its state


class ExactJob(ABC):
    """The function that runs the attempts of one search. `methods.py` has a subclass for each strategy."""

    goal: Any  # a named tuple that implements `search_pool`
    _memo: Memo | None = None

    def __init__(self, rules: Rules, strategy: Strategy, shortcuts: bool, history: History, size: int) -> None:
        self.rules, self.strategy, self.shortcuts, self.history, self.size = rules, strategy, shortcuts, history, size
        first = strategy.first or (rules.secret_count == 1 and rules.first_secrets(1)[0])  # no probe cuts a lone code
        self.given_first = [pack(rules.code(first))] if first and not history else None
        self._lock, self._idle = threading.Lock(), list[Buffers]()

    def __reduce__(self) -> tuple[Any, ...]:
        return _job_of_this_process, (type(self), self.rules, self.strategy, self.shortcuts, self.history, self.size)

    def __call__(self, attempt: Attempt, stop: Stop) -> Finding | None:
        """Runs an attempt. Once `stop` is raised, the result is not to be used."""
        tables = tables_of(self.rules)
        with self._lock:
            source, search = buffers = self._idle.pop() if self._idle else self._new_buffers(tables, stop)
        if stop[0]:
            return None
        turns = turns_of(tables, attempt.history, room=len(search.frames))
        search = search._replace(turns=turns, depth=len(attempt.history), curve=attempt.curve, stop=stop)
        start_at(tables, search, len(self.history), attempt.low, attempt.guesses, attempt.width)
        finding = self._search(attempt, source, tables, search)
        if not stop[0]:  # or else they may not be whole
            self._idle.append(buffers)
        return finding

    def _new_state(self, tables: Tables, likely_totals: Integers, most_probes: int) -> SearchState:
        """One more worker's state. All have the same memo, which lasts from one attempt to the next."""
        self._memo = self._memo or make_memo(memo_words(self.size))
        members, pool_only = pool_after(tables, self.history, self.size), self.strategy.pool_only
        return make_state(tables, members, likely_totals, most_probes, self.shortcuts, self._memo, pool_only)

    @abstractmethod
    def memory_needed(self, workers: int) -> int:
        """The bytes that so many workers of one process take."""

    @abstractmethod
    def _new_buffers(self, tables: Tables, stop: Stop) -> Buffers:
        """Buffers for one more worker."""

    @abstractmethod
    def _search(self, attempt: Attempt, source: Any, tables: Tables, search: SearchState) -> Finding:
        """What `attempted` finds, once the buffers suit the attempt."""


@lru_cache(maxsize=1)
def _job_of_this_process(method: type[ExactJob], *settings: Any) -> ExactJob:
    return method(*settings)


def attempted(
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
