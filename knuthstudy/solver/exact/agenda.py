"""What the agendas of all exact searches share: the size of their tasks, the time limit, and saving the ledger."""

import math
import time
from abc import ABC, abstractmethod

import msgspec

from knuthstudy.run import Watcher
from knuthstudy.solver.exact.ledger import CapLedger, Ledger
from knuthstudy.solver.exact.task import Attempt, ExactJob, Finding
from knuthstudy.workers.checkpoint import Checkpoint
from knuthstudy.workers.scheduler import Workers

LEAST_ALLOWANCE, MOST_ALLOWANCE = 2 * 10**6, 7 * 10**8  # a task's work: from some milliseconds to some seconds
TASKS_PER_WORKER = 40  # a task takes this small a part of the work so far, so that all workers end together
SAVE_SECONDS, REPORT_SECONDS = 2.0, 0.2
OVERTIME = 30  # seconds past a time limit in which the first pass may still find a tree


class LedgerAgenda[L: (Ledger, CapLedger)](ABC):
    """An `Agenda` whose whole state is a ledger, which it keeps in the checkpoint."""

    ledger: L

    def __init__(
        self, job: ExactJob, workers: Workers, time_limit: float | None, checkpoint: Checkpoint | None
    ) -> None:
        self._job, self._workers, self._checkpoint, self._work = job, workers, checkpoint, 0
        self._time_limit, self._save_at, self._report_at = time_limit or math.inf, time.monotonic() + SAVE_SECONDS, 0.0

    @property
    @abstractmethod
    def tree(self) -> bytes:
        """The nodes of the best tree so far."""

    @property
    @abstractmethod
    def lower_bound(self) -> int | None:
        """What is proven of the figure that the search makes least."""

    @property
    @abstractmethod
    def _has_had_a_pass(self) -> bool:
        """Whether the first, quickest try for a tree is over."""

    @abstractmethod
    def next_task(self) -> Attempt | None:
        """The most useful task that can start now."""

    @abstractmethod
    def _enter(self, task: Attempt, finding: Finding) -> None:
        """Enters a result in the ledger."""

    @abstractmethod
    def _report(self) -> None:
        """Tells the watcher of the incumbent and the bound."""

    @property
    def is_done(self) -> bool:
        """Whether the search has finished, or must stop. Compiling does not count, or it might never end."""
        limit = self._time_limit + (0 if self.tree or self._has_had_a_pass else OVERTIME)
        return self.ledger.is_finished or self._workers.seconds > limit

    @property
    def _allowance(self) -> int:
        allowance = self._work // (TASKS_PER_WORKER * max(1, self._workers.count))
        return min(max(LEAST_ALLOWANCE, allowance), MOST_ALLOWANCE)

    def accept(self, task: Attempt, finding: Finding) -> None:
        """Enters a result, and from time to time reports and saves."""
        self._work, self.ledger.pools = self._work + finding.work, self.ledger.pools + finding.pools
        self._enter(task, finding)
        now = time.monotonic()
        if now >= self._report_at:
            self._report()
            self._report_at = now + REPORT_SECONDS
        if now >= self._save_at and self._checkpoint:
            self._checkpoint.replace(msgspec.msgpack.encode(self.ledger))
            self._save_at = now + SAVE_SECONDS + min(20, 50 * (time.monotonic() - now))

    def wind_up(self) -> None:
        """Saves all that was found: the output may yet fail, and a stopped search is to go on later."""
        self._report()
        if self._checkpoint and self.ledger.is_finished and not self.tree:
            self._checkpoint.path.unlink(missing_ok=True)
        elif self._checkpoint:
            self._checkpoint.replace(msgspec.msgpack.encode(self.ledger))
            if not self.ledger.is_finished:
                self._checkpoint.keep()
                self._workers.watcher.note("The time is up. Another run, with more time, goes on from here.")


def saved_ledger(checkpoint: Checkpoint | None, watcher: Watcher) -> Ledger | CapLedger | None:
    """The ledger that an earlier run left."""
    if not checkpoint or not (records := list(checkpoint.records())):
        return None
    watcher.note(f"Resuming from {checkpoint.path}.")
    ledger: Ledger | CapLedger = msgspec.msgpack.decode(records[-1], type=Ledger | CapLedger)
    for line in ledger.lines():
        line.root.free_running()
    return ledger
