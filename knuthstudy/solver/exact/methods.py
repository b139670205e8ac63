"""Each exact strategy's goal, its source of probes, and the memory that those take."""

import math
from functools import cached_property, lru_cache
from typing import Any

from knuthstudy.kernels.exact.any_probe import ReplyTable, make_any_probe, make_reply_table
from knuthstudy.kernels.exact.bounds import likely_totals
from knuthstudy.kernels.exact.by_cubes import make_by_cubes
from knuthstudy.kernels.exact.by_entropy import make_by_entropy
from knuthstudy.kernels.exact.least_total import LeastTotal
from knuthstudy.kernels.exact.least_worst import AnyTree
from knuthstudy.kernels.exact.members_only import make_members_only
from knuthstudy.kernels.exact.memo import MOST_BYTES
from knuthstudy.kernels.exact.state import UNLIMITED, SearchState, make_state
from knuthstudy.kernels.pools import pool_after
from knuthstudy.kernels.pricing import pricing_of
from knuthstudy.kernels.scan.shortlist import make_shortlister
from knuthstudy.kernels.tables import Tables
from knuthstudy.rules.game import History, Rules
from knuthstudy.rules.openings import first_entropy
from knuthstudy.rules.strategy import DEFAULT_WIDTH, Strategy
from knuthstudy.solver.exact.task import Attempt, Buffers, ExactJob, Finding, attempted
from knuthstudy.workers.scheduler import Stop

ALL_FIRST_WORK = 1000  # per code, times width^1.5. A game that takes more is too hard to search with all probes


class LeastWorst(ExactJob):
    """The evenest probes first, from the bag scan."""

    goal = AnyTree()

    def memory_needed(self, workers: int) -> int:
        """Each has the scan's buffers, a sieve, a memo, and all candidates at each of the last few levels."""
        candidates = self.size if self.strategy.pool_only else self.rules.probe_count
        sieve = 350 * min(self.size, len(self.rules.replies) ** 3)
        return workers * (_state_bytes(self) + sieve + MOST_BYTES + 100 * (self.size + candidates))

    def _new_buffers(self, tables: Tables, stop: Stop) -> Buffers:
        members = pool_after(tables, self.history, self.size)
        search = make_state(tables, members, likely_totals(1, 1), tables.probe_count, self.shortcuts)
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
        return (self.size / 12_000 if self.strategy.pool_only else math.sqrt(pairs) / 4000) ** 2.1

    @property
    def _has_all_probes(self) -> bool:
        return True

    @property
    def has_table(self) -> bool:
        """Whether it needs the table of replies."""
        return self._has_all_probes and not self.strategy.pool_only

    def memory_needed(self, workers: int) -> int:
        """They share the table, and each has a memo and queues."""
        probes = self.rules.probe_count * self.has_table
        own = _state_bytes(self) + min(MOST_BYTES, 12 * self.size**2) + 60 * probes
        return probes * (self.size + self.rules.pegs + self.rules.colors + 50) + workers * own

    def _new_buffers(self, tables: Tables, stop: Stop) -> Buffers:
        members = pool_after(tables, self.history, self.size)
        likely = likely_totals(self.size, _nats(self.rules)) if self._has_all_probes else likely_totals(1, 1)
        search = make_state(tables, members, likely, self.strategy.width or tables.probe_count, self.shortcuts)
        if not self.has_table:
            return make_members_only(tables, members if self._has_all_probes else members[:1]), search
        replies = self._replies or make_reply_table(tables, members, search.reply_offsets, stop)
        self._replies = None if stop[0] else replies
        return make_any_probe(tables, replies), search

    def _search(self, attempt: Attempt, source: Any, tables: Tables, search: SearchState) -> Finding:
        return attempted(attempt, self.goal, source, tables, search, has_total=attempt.width == UNLIMITED)


class Lookahead(Optimal):
    """The best few probes by entropy. If they are many, it is quicker to rule parts out first as `Optimal` does."""

    def __init__(self, *settings: Any) -> None:
        super().__init__(*settings)
        self._width = self.strategy.width or DEFAULT_WIDTH
        self._all_first_width = max(4 * self.widest, 0 if self.strategy.pool_only else DEFAULT_WIDTH)
        self._all_first_work = ALL_FIRST_WORK * self.size * self._width**1.5  # what is left of it

    @property
    def _has_all_probes(self) -> bool:
        return self._width > self._all_first_width

    def _new_buffers(self, tables: Tables, stop: Stop) -> Buffers:
        unnarrowed, search = super()._new_buffers(tables, stop)
        pricing = pricing_of("entropy", self.rules.secret_count, self.size)
        lister = make_shortlister(tables, pricing, self.size, self._width, self.strategy.pool_only, stop)
        return make_by_entropy(unnarrowed, lister, self.size, len(search.frames), self._width), search

    def _search(self, attempt: Attempt, source: Any, tables: Tables, search: SearchState) -> Finding:
        source = source._replace(lister=source.lister.with_stop(search.stop))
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
