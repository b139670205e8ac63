"""The workers of an exact search. Each has its own buffers and memo, which last from one pool to the next."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from types import SimpleNamespace
from typing import Any

import numpy as np

from knuthstudy.kernels.exact import branch
from knuthstudy.kernels.exact.every import make_every, make_replies
from knuthstudy.kernels.exact.memo import MOST_BYTES
from knuthstudy.kernels.exact.race import RACE, entry_of
from knuthstudy.kernels.exact.search import Indexes, Search, make_search, started_at
from knuthstudy.kernels.exact.shortlist import make_shortlists
from knuthstudy.kernels.pools import pool_after
from knuthstudy.kernels.shortlist import make_shortlister
from knuthstudy.memory import require_memory
from knuthstudy.rules.game import History
from knuthstudy.rules.strategy import MAX_GUESSES
from knuthstudy.solver.tasks import TASK_BYTES_PER_CODE, Job, tables_of
from knuthstudy.solver.workers import Workers


class Team:
    """Searches the pool of one history, or of any that continues it."""

    def __init__(self, job: Job, history: History, size: int, workers: Workers) -> None:
        self.job, self.size, self.workers = job, size, workers
        self.exhaustive = job.strategy.name == "optimal"
        self.most_parts = len(job.rules.replies)
        self._cap = job.strategy.max_guesses or len(history) + MAX_GUESSES
        self._check_memory()
        self._tables = tables_of(job.rules)
        self._members = pool_after(self._tables, history, size)
        self._by_code = np.argsort(self._members["code"]).astype(np.int32)
        levels = min(size, MAX_GUESSES) + 2
        make_source = self._source_maker(levels)
        self._idle: SimpleQueue[tuple[Any, Search]] = SimpleQueue()
        for _ in range(workers.count):
            search = make_search(
                self._tables, self._members, len(history), levels, self.exhaustive, job.shortcuts, self.workers.stop
            )
            self._idle.put((make_source(), search))

    def map(self, function: Callable[[Any], Any], tasks: Any) -> list[Any]:
        """The function's results, in any order."""
        results: list[Any] = []
        agenda = SimpleNamespace(
            is_done=False, next_task=partial(next, iter(tasks), None), accept=lambda _, result: results.append(result)
        )
        self.workers.run(lambda task, _: function(task), agenda)
        if self.workers.stop[0]:
            raise InterruptedError
        return results

    def guesses_after(self, history: History) -> int:
        """The guesses that the cap leaves."""
        return self._cap - len(history)

    def first_probes(self) -> tuple[int, ...]:
        """The first probes that are worth trying, in order."""
        probes = np.empty(self.size, np.int64)
        with self._searcher(()) as searcher:
            count = branch.write_probes(*searcher, self._pool((), self.size), probes)
        return tuple(probes[:count].tolist())

    def race(self, history: History, size: int, budget: int) -> tuple[int, int]:
        """The pool's least total and its probe; or, if that is not under the budget, a bound that shows it."""
        pool, race = self._pool(history, size), np.array([(0, entry_of.py_func(budget, 0))], RACE)[0]

        def take_part(_: int) -> tuple[int, int, int]:
            with self._searcher(history) as (source, tables, search):
                low = branch.run_race(source, tables, search, pool, race)
                return low, int(search.frames[0]["best"]), int(search.frames[0]["probe"])

        low, _, probe = min(self.map(take_part, range(self.workers.count)))
        return low, probe

    def script(self, history: History, size: int, probe: int) -> tuple[int, ...]:
        """The best probes of a subtree's pools of three or more codes, depth first, given the first of them."""
        script = np.empty(size, np.int64)
        with self._searcher(history) as searcher:
            length = branch.write_script(*searcher, self._pool(history, size), probe, script)
        return tuple(script[:length].tolist())

    @contextmanager
    def _searcher(self, history: History) -> Iterator[tuple[Any, Any, Search]]:
        source, search = self._idle.get()
        try:
            yield (
                source,
                self._tables,
                started_at(self._tables, search, history, self.guesses_after(history), self.most_parts),
            )
        finally:
            self._idle.put((source, search))

    def _pool(self, history: History, size: int) -> Indexes:
        codes = pool_after(self._tables, history, size)["code"]
        return self._by_code[np.searchsorted(self._members["code"], codes, sorter=self._by_code)]

    def _source_maker(self, levels: int) -> Callable[[], Any]:
        job, tables, size = self.job, self._tables, self.size
        if self.exhaustive:
            replies = make_replies(tables, pool_after(tables, (), tables.probe_count), self._members, self.workers.stop)
            return lambda: make_every(replies, levels, job.strategy.pool_only)
        width = job.strategy.width or 1
        new = partial(
            make_shortlister, tables, job.rules.secret_count, size, width, job.strategy.pool_only, self.workers.stop
        )
        return lambda: make_shortlists(new(), size, levels, width)

    def _check_memory(self) -> None:
        rules = self.job.rules
        table = rules.secret_count * (self.size + rules.colors + TASK_BYTES_PER_CODE) if self.exhaustive else 0
        needed = (
            table
            + TASK_BYTES_PER_CODE * self.size
            + self.workers.count * (MOST_BYTES + TASK_BYTES_PER_CODE * self.size)
        )
        require_memory(needed, f"{self.job.strategy.name} on {rules}", "Use fewer jobs, or a smaller game.")
