"""What the agendas of all exact searches share: assigning probes to tasks, the time limit, and saving the ledger."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from knuthstudy.kernels.exact.bounds import FIRST_CURVE
from knuthstudy.rules.codes import unpack
from knuthstudy.rules.game import History, Turn
from knuthstudy.rules.strategy import Goal
from knuthstudy.run import Run, Watcher
from knuthstudy.solver.exact.ledger import CapLedger, Entry, Ledger, Subsearch, Trial, first_probe_of
from knuthstudy.solver.exact.task import Attempt, ExactJob, Finding, Part
from knuthstudy.workers.checkpoint import Checkpoint
from knuthstudy.workers.scheduler import Workers

MOST_ALLOWANCE = 7 * 10**8  # a task's work: some seconds
TASKS_PER_WORKER = 40  # a task takes this small a part of the work so far, so that all workers end together
MOST_PROBES = 4096  # in one task


class LedgerAgenda[L: (Ledger, CapLedger)](ABC):
    """An `Agenda` whose whole state is a ledger, which it keeps in the checkpoint."""

    ledger: L
    _trials: Assigner[Any]

    def __init__(self, job: ExactJob, workers: Workers, run: Run, checkpoint: Checkpoint | None) -> None:
        self._job, self._workers, self._tuning, self._checkpoint, self._work = job, workers, run.tuning, checkpoint, 0
        self._time_limit, self._save_at, self._report_at = run.time_limit or math.inf, 0.0, 0.0

    @property
    @abstractmethod
    def tree(self) -> bytes:
        """The nodes of the best tree so far."""

    @property
    @abstractmethod
    def best(self) -> int | None:
        """That tree's total or worst case, whichever the search makes least."""

    @property
    @abstractmethod
    def lower_bound(self) -> int | None:
        """What is proven of that figure."""

    @property
    @abstractmethod
    def _has_had_a_pass(self) -> bool:
        """Whether the first, quickest try for a tree is over."""

    @abstractmethod
    def _due(self) -> Iterable[Subsearch[Any]]:
        """The subsearches that should have work now, in order."""

    @abstractmethod
    def _end_pass(self, subsearch: Subsearch[Any]) -> None:
        """Acts on the answer that a subsearch has found for the whole pool."""

    @property
    def is_done(self) -> bool:
        """Whether the search has finished, or must stop. Compiling does not count, or it might never end."""
        limit = self._time_limit + (0 if self.tree or self._has_had_a_pass else self._tuning.overtime_seconds)
        return self.ledger.is_finished or self._workers.seconds > limit

    def next_task(self) -> Attempt | None:
        """The most useful task that can start now."""
        allowance = self._work // (TASKS_PER_WORKER * self._workers.count)
        self._trials.allowance = min(max(self._tuning.least_allowance, allowance), MOST_ALLOWANCE)
        while not self.ledger.is_finished:
            for subsearch in self._due():
                if task := self._trials.next_task(subsearch):
                    return task
                if not subsearch.root.trial:
                    self._end_pass(subsearch)
                    break
            else:
                break
        return None

    def accept(self, task: Attempt, finding: Finding) -> None:
        """Enters a result, and from time to time reports and saves."""
        self._work, self.ledger.pools = self._work + finding.work, self.ledger.pools + finding.pools
        self._enter(task, finding)
        now = time.monotonic()
        if now >= self._report_at:
            self._report()
            self._report_at = now + self._tuning.report_seconds
        if now >= self._save_at and self._checkpoint:
            self._save(self._checkpoint)
            pause = min(self._workers.seconds, self._tuning.save_seconds)
            self._save_at = now + pause + min(20, 50 * (time.monotonic() - now))  # a slow save comes less often

    def wind_up(self) -> None:
        """Saves all that was found: the output may yet fail, and a stopped search is to go on later."""
        self._report()
        if self._checkpoint and self.ledger.is_finished and not self.tree:
            self._checkpoint.path.unlink(missing_ok=True)
        elif self._checkpoint:
            self._save(self._checkpoint)
            if not self.ledger.is_finished:
                self._checkpoint.keep()
                self._workers.watcher.note("The time is up. Another run, with more time, goes on from here.")

    def _enter(self, task: Attempt, finding: Finding) -> None:
        self._trials.accept(task, finding)

    def _report(self) -> None:
        self._workers.watcher.bounds(self.best, self.lower_bound, self._job.strategy.kind.goal is Goal.TOTAL)

    def _save(self, checkpoint: Checkpoint) -> None:
        best, bound = self.best, self.lower_bound
        progress = f"the best {self._job.strategy.kind.goal} so far is {best:,}" if best else "there is no tree yet"
        proven = f", and the proven bound is {bound:,}" if bound else ""
        checkpoint.snapshot(msgspec.msgpack.encode(self.ledger), progress + proven)


class Assigner[E: Entry](ABC):
    """Knows which trial each running task belongs to. What a result means is for a subclass to say."""

    _subsearch: Subsearch[E]  # the one at hand

    def __init__(self, job: ExactJob) -> None:
        self._job, self.allowance, self.curve = job, 0, FIRST_CURVE
        self._running: dict[int, tuple[Subsearch[E], E, Trial, list[int]]] = {}  # by the id of each running task

    @abstractmethod
    def _tasks(self, entry: E, history: History) -> Iterator[Attempt]:
        """The tasks of an entry, the most useful first."""

    @abstractmethod
    def _enter(self, entry: E, trial: Trial, task: Attempt, finding: Finding, places: list[int]) -> None:
        """Enters a result. The places are those tried, or with a tree, its own and those tried after it."""

    @abstractmethod
    def _open(self, entry: E, probe: int, parts: list[Part]) -> None:
        """Gives a probe its split."""

    def next_task(self, subsearch: Subsearch[E]) -> Attempt | None:
        """Its most useful task that can start now."""
        self._subsearch = subsearch
        return next(self._tasks(subsearch.root, self._job.history), None)

    def accept(self, task: Attempt, finding: Finding) -> None:
        """Enters a task's result, unless its trial has ended meanwhile."""
        self._subsearch, entry, trial, places = self._running.pop(id(task))
        self._subsearch.work += finding.work
        if entry.trial is not trial:
            return
        trial.running.remove(places)
        if not trial.is_listed:
            trial.is_listed, trial.probes, places = True, list(finding.probes), list(range(len(finding.probes)))
        done, rest = places[: finding.tried], places[finding.tried :]
        if finding.tree and done:
            done = done[[trial.probes[place] for place in done].index(first_probe_of(finding.tree)) :]
        self._enter(entry, trial, task, finding, done)
        if finding.parts is not None and trial.probes[rest[0]] not in entry.splits:
            self._open(entry, trial.probes[rest[0]], finding.parts)
        trial.pace = finding.work / max(1, finding.tried) + 1
        entry.hand_back(trial, rest)

    def _assign(self, entry: E, trial: Trial, history: History, low: int = 0, most: int = MOST_PROBES) -> Attempt:
        """A task with as many of the free probes as it is likely to get through, or else one that lists them."""
        count = min(most, int(2 * self.allowance / trial.pace) + 1)
        places, trial.free = trial.free[:count], trial.free[count:]
        probes = tuple(trial.probes[place] for place in places) if trial.is_listed else None
        limits = trial.budget, self._subsearch.cap - len(history), trial.width
        task = Attempt(history, entry.size, low, *limits, probes, self.curve, self.allowance)
        self._running[id(task)] = self._subsearch, entry, trial, places
        trial.running.append(places)
        return task

    def _after(self, history: History, probe: int, reply: int) -> History:
        rules = self._job.rules
        return (*history, Turn(unpack(probe, rules.pegs), rules.replies[reply]))


def saved_ledger(checkpoint: Checkpoint | None, watcher: Watcher) -> Ledger | CapLedger | None:
    """The ledger that an earlier run left."""
    if not checkpoint or not (records := checkpoint.records()):
        return None
    watcher.note(f"Resuming from {checkpoint.path}.")
    ledger: Ledger | CapLedger = msgspec.msgpack.decode(records[-1], type=Ledger | CapLedger)
    for subsearch in ledger.subsearches():
        subsearch.root.free_running()
    return ledger
