"""Each exact strategy's goal, its source of probes, and the memory that those take."""

import math
from functools import cached_property, lru_cache
from typing import Any

from knuthstudy.kernels.exact.bounds import likely_totals
from knuthstudy.kernels.exact.least_total import LeastTotal
from knuthstudy.kernels.exact.least_worst import AnyTree
from knuthstudy.kernels.exact.memo import memo_bytes
from knuthstudy.kernels.exact.sources.any_probe import ReplyTable, make_any_probe, make_reply_table, useful_bags
from knuthstudy.kernels.exact.sources.by_cubes import make_by_cubes
from knuthstudy.kernels.exact.sources.by_entropy import AllFirst, make_by_entropy
from knuthstudy.kernels.exact.sources.members_only import make_members_only
from knuthstudy.kernels.exact.sources.queue import CANDIDATE
from knuthstudy.kernels.exact.state import UNLIMITED, SearchState, level_count
from knuthstudy.kernels.pools import pool_after
from knuthstudy.kernels.pricing import pricing_of
from knuthstudy.kernels.scan.shortlist import make_shortlister
from knuthstudy.kernels.tables import Tables
from knuthstudy.rules.game import History, Rules
from knuthstudy.rules.openings import first_entropy
from knuthstudy.rules.strategy import DEFAULT_WIDTH, Strategy
from knuthstudy.solver.exact.task import Attempt, Buffers, ExactJob, Finding, attempted
from knuthstudy.solver.task import tables_of
from knuthstudy.workers.scheduler import Stop

MOST_GATHERED = 2**20  # codes. For more, the table alone is too large, so its exact size is not found
ALL_FIRST_WORK = 1000  # per code, times width^1.5. A game that takes more is too hard to search with all probes


class LeastWorst(ExactJob):
    """The evenest probes first, from the bag scan."""

    goal = AnyTree()

    def memory_needed(self, workers: int) -> int:
        """They share the memo. Each has the scan's buffers, a sieve, and all candidates at the last few levels."""
        candidates = self.size if self.strategy.pool_only else self.rules.probe_count
        sieve = 350 * min(self.size, len(self.rules.replies) ** 3)
        return memo_bytes(self.size) + workers * (_state_bytes(self) + sieve + 100 * (self.size + candidates))

    def _new_buffers(self, tables: Tables, stop: Stop) -> Buffers:
        search = self._new_state(tables, likely_totals(1, 1), tables.probe_count)
        return make_by_cubes(tables, self.size, self.strategy.pool_only, stop), search

    def _search(self, attempt: Attempt, source: Any, tables: Tables, search: SearchState) -> Finding:
        source = source._replace(lister=source.lister.with_stop(search.stop))
        return attempted(attempt, self.goal, source, tables, search, has_total=False)


class Optimal(ExactJob):
    """Every probe, from a table of replies that the workers share; or with `pool_only`, every member."""

    goal = LeastTotal()
    _replies: ReplyTable | None = None

    @cached_property
    def widest(self) -> float:
        """A narrowed search wider than this takes a noticeable part of the time of a proof. The fit is rough."""
        pairs = self.size * self.rules.probe_count
        return (self.size / 12_000 if self.strategy.pool_only else math.sqrt(pairs) / 4000) ** 2.1 / 2

    @property
    def _has_all_probes(self) -> bool:
        return True

    @property
    def has_table(self) -> bool:
        """Whether it needs the table of replies."""
        return self._has_all_probes and not self.strategy.pool_only

    def memory_needed(self, workers: int) -> int:
        """They share the table and the memo. Each may queue every probe at each level."""
        shared, own = memo_bytes(self.size), _state_bytes(self)
        if not self.has_table:  # the pools of all levels are a few times the first
            return shared + workers * (own + 4 * CANDIDATE.itemsize * self.size * self._has_all_probes)
        if self.size > MOST_GATHERED:
            return self.size * self.rules.probe_count
        tables = tables_of(self.rules)
        bags = tables.bags[useful_bags(tables, pool_after(tables, self.history, self.size))]
        probes, levels = int(bags["arrangements"].sum()), min(self.size, level_count(tables))
        shared += probes * (self.size + tables.pegs + tables.colors + 60) + 4 * len(bags) * min(len(bags), self.size)
        return shared + workers * (own + (levels * CANDIDATE.itemsize + 16) * probes)

    def _new_buffers(self, tables: Tables, stop: Stop) -> Buffers:
        likely = likely_totals(self.size, _nats(self.rules))
        search = self._new_state(tables, likely, self.strategy.width or tables.probe_count)
        if not self.has_table:
            return make_members_only(tables, search.members), search
        replies = self._replies or make_reply_table(tables, search.members, search.reply_offsets, stop)
        self._replies = None if stop[0] else replies
        return make_any_probe(tables, replies), search

    def _search(self, attempt: Attempt, source: Any, tables: Tables, search: SearchState) -> Finding:
        return attempted(attempt, self.goal, source, tables, search, has_total=attempt.width == UNLIMITED)


class Lookahead(Optimal):
    """The best few probes by entropy. If they are many, it is quicker to rule parts out first as `Optimal` does."""

    def __init__(self, *settings: Any) -> None:
        super().__init__(*settings)
        self._width = self.strategy.width or DEFAULT_WIDTH
        self._all_first_width = max(8 * self.widest, 0 if self.strategy.pool_only else DEFAULT_WIDTH)
        self._all_first_work = ALL_FIRST_WORK * self.size * self._width**1.5  # what is left of it

    @property
    def _has_all_probes(self) -> bool:
        return self._width > self._all_first_width

    def _new_buffers(self, tables: Tables, stop: Stop) -> Buffers:
        pricing = pricing_of("entropy", self.rules.secret_count, self.size)
        lister = make_shortlister(tables, pricing, self.size, self._width, self.strategy.pool_only, stop)
        narrowed = make_by_entropy(lister, self.size, level_count(tables), self._width)
        if not self._has_all_probes:
            return narrowed, self._new_state(tables, likely_totals(1, 1), self._width)
        unnarrowed, search = super()._new_buffers(tables, stop)
        return AllFirst(unnarrowed, narrowed), search

    def _search(self, attempt: Attempt, source: Any, tables: Tables, search: SearchState) -> Finding:
        source = source.with_stop(search.stop)
        search = search._replace(tries_all_first=self._all_first_work > 0 and attempt.width > self._all_first_width)
        finding = attempted(attempt, self.goal, source, tables, search, has_total=True)
        self._all_first_work -= finding.work
        return finding


METHODS = {"optimal": Optimal, "least-worst": LeastWorst, "lookahead": Lookahead}


def job_for(rules: Rules, strategy: Strategy, shortcuts: bool, history: History, size: int) -> ExactJob:
    """The job of an exact strategy, for the pool of that history and size."""
    return METHODS[strategy.name](rules, strategy, shortcuts, history, size)


def _state_bytes(job: ExactJob) -> int:
    return (4 * (job.rules.pegs + job.rules.colors) + 150) * job.size


@lru_cache(maxsize=8)
def _nats(rules: Rules) -> float:
    """What the best first probe tells. It is rounded, so that no machine's logarithms change the order of probes."""
    return max(round(first_entropy(rules) * math.log(2), 2), 0.01)  # a list may have one code
