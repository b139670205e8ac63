"""Assigning the probes of a ledger's trials to tasks, and taking back those that a task did not get to."""

from abc import ABC, abstractmethod

from knuthstudy.kernels.exact.bounds import FIRST_CURVE
from knuthstudy.rules.codes import unpack
from knuthstudy.rules.game import History, Turn
from knuthstudy.solver.exact.ledger import Entry, Subsearch, Trial, first_probe_of
from knuthstudy.solver.exact.task import Attempt, ExactJob, Finding, Part

MOST_PROBES = 4096  # in one task


class Assigner(ABC):
    """Knows which trial each running task belongs to. What a result means is for a subclass to say."""

    def __init__(self, job: ExactJob, line: Subsearch) -> None:
        self._job, self._line = job, line  # the line at hand
        self._running: dict[int, tuple[Subsearch, Entry, Trial, list[int]]] = {}  # by the id of each running task
        self.allowance, self.curve = 0, FIRST_CURVE

    @abstractmethod
    def _enter(self, entry: Entry, trial: Trial, task: Attempt, finding: Finding, places: list[int]) -> None:
        """Enters a result. The places are those tried, or with a tree, its own and those tried after it."""

    @abstractmethod
    def _open(self, entry: Entry, probe: int, parts: list[Part]) -> None:
        """Gives a probe its split."""

    def accept(self, task: Attempt, finding: Finding) -> None:
        """Enters a task's result, unless its trial has ended meanwhile."""
        self._line, entry, trial, places = self._running.pop(id(task))
        self._line.work += finding.work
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

    def _assign(self, entry: Entry, trial: Trial, history: History, most: int = MOST_PROBES) -> Attempt:
        """A task with as many of the free probes as it is likely to get through, or else one that lists them."""
        count = min(most, int(2 * self.allowance / trial.pace) + 1)
        places, trial.free = trial.free[:count], trial.free[count:]
        probes = tuple(trial.probes[place] for place in places) if trial.is_listed else None
        limits = trial.budget, self._line.cap - len(history), trial.width
        task = Attempt(history, entry.size, entry.low, *limits, probes, self.curve, self.allowance)
        self._running[id(task)] = self._line, entry, trial, places
        trial.running.append(places)
        return task

    def _after(self, history: History, probe: int, reply: int) -> History:
        rules = self._job.rules
        return (*history, Turn(unpack(probe, rules.pegs), rules.replies[reply]))
