"""The agenda of `least-worst`: a tree within ever tighter caps, until one is refuted.

A pool is tried at ever greater widths, and plays the first probe that wins at the least of them. Whether a probe
wins at a width depends on nothing but the history and the cap, so neither does the tree.
"""

from collections.abc import Iterator
from itertools import count

from knuthstudy.kernels.exact.least_worst import WIDEST, wider
from knuthstudy.kernels.exact.state import IMPOSSIBLE, UNLIMITED
from knuthstudy.rules.game import History
from knuthstudy.run import Run
from knuthstudy.solver.exact.agenda import Assigner, LedgerAgenda
from knuthstudy.solver.exact.ledger import CapEntry, CapLedger, Split, Subsearch, Trial, worst_of
from knuthstudy.solver.exact.task import Attempt, ExactJob, Finding, Part
from knuthstudy.workers.checkpoint import Checkpoint
from knuthstudy.workers.scheduler import Workers

BOUNDING_SHARE = 0.05  # of the proof's work, for refuting the caps below its own. Only a stopped search needs that


class Caps(LedgerAgenda[CapLedger]):
    """With a given cap it stops at the first tree. Its figures count guesses from the start of the game."""

    def __init__(
        self, job: ExactJob, workers: Workers, run: Run, checkpoint: Checkpoint | None, ledger: CapLedger | None
    ) -> None:
        super().__init__(job, workers, run, checkpoint)
        self.ledger = ledger or CapLedger(self._under(job.strategy.max_guesses or UNLIMITED), self._first_bounding())
        self._trials = _CapTrials(job)
        self._report()

    @property
    def tree(self) -> bytes:
        """The nodes of the tree with the fewest guesses so far."""
        return self.ledger.tree

    @property
    def lower_bound(self) -> int:
        """No strategy has a lower worst case."""
        return self.ledger.bounding.cap

    @property
    def _has_had_a_pass(self) -> bool:
        return self.ledger.proof.root.lost_at > 0

    @property
    def best(self) -> int | None:
        """The tree's worst case."""
        return len(self._job.history) + worst_of(self.tree) if self.tree else None

    def _due(self) -> list[Subsearch[CapEntry]]:
        proof, bounding = self.ledger.subsearches()
        is_open = self.tree and bounding.cap < proof.cap and not bounding.root.nodes
        return [bounding, proof] if is_open and bounding.work <= BOUNDING_SHARE * proof.work else [proof]

    def _end_pass(self, subsearch: Subsearch[CapEntry]) -> None:
        """A tree that bounding finds is not kept, since that would make the result depend on timing."""
        ledger = self.ledger
        if not subsearch.root.nodes:
            ledger.bounding = self._under(subsearch.cap + 1, ledger.bounding.work, lost_at=WIDEST)
        elif subsearch is ledger.proof:
            ledger.tree = subsearch.root.nodes
            ledger.proof = self._under(len(self._job.history) + worst_of(ledger.tree) - 1, subsearch.work)
        ledger.is_finished = ledger.bounding.cap > ledger.proof.cap or bool(self._job.strategy.max_guesses)

    def _first_bounding(self) -> Subsearch[CapEntry]:
        """It starts at the fewest guesses that the number of replies allows."""
        guesses = next(power + 1 for power in count() if len(self._job.rules.replies) ** power >= self._job.size)
        return self._under(len(self._job.history) + guesses, lost_at=WIDEST)

    def _under(self, cap: int, work: int = 0, lost_at: int = 0) -> Subsearch[CapEntry]:
        return Subsearch(CapEntry(self._job.size, lost_at=lost_at), UNLIMITED, cap, work=work)


class _CapTrials(Assigner[CapEntry]):
    """An entry that is not won has a trial at the first width at which it is not yet lost."""

    def _tasks(self, entry: CapEntry, history: History, width: int = UNLIMITED) -> Iterator[Attempt]:
        """The tasks that tell whether the entry is won at a width, the most useful first."""
        while not entry.nodes and entry.lost_at < width:
            given = None if history else self._job.given_first
            trial = entry.trial or entry.start(IMPOSSIBLE, wider(entry.lost_at, self._job.rules.probe_count), given)
            if not (trial.is_listed or trial.running):
                yield self._assign(entry, trial, history)
            for place in [*trial.opened]:
                if _matters(trial, place):
                    yield from self._tasks_of_split(entry, trial, history, place)
            if trial.free and _matters(trial, trial.free[0]):
                yield self._assign(entry, trial, history)
            # The trial is over once no probe that matters is left. The task that lists them has no places, and matters.
            waiting = [*trial.free[:1], *trial.opened, *(min(places, default=0) for places in trial.running)]
            if any(_matters(trial, place) for place in waiting):
                return
            entry.trial = None
            if trial.best:
                entry.nodes, entry.splits = trial.best[2], {}
            else:
                entry.lost_at = trial.width

    def _tasks_of_split(self, entry: CapEntry, trial: Trial, history: History, place: int) -> Iterator[Attempt]:
        """The largest part goes alone, since it is the likeliest to refute the probe. Once it is won, all do."""
        probe = trial.probes[place]
        parts = entry.splits[probe].parts
        for number, (reply, part) in enumerate(parts.items()):
            if any(other.lost_at >= trial.width for other in parts.values()):
                break
            yield from self._tasks(part, self._after(history, probe, reply), trial.width)
            if number == 0 and not part.nodes:
                break
        if all(part.nodes for part in parts.values()):
            _found(trial, place, entry.tree_after(probe, self._job.rules))
        elif (lost_at := max(part.lost_at for part in parts.values())) < trial.width:
            return
        elif lost_at == UNLIMITED:  # until then, the parts that are won serve the greater widths
            del entry.splits[probe]
        trial.opened.remove(place)

    def _enter(self, _entry: CapEntry, trial: Trial, _task: Attempt, finding: Finding, places: list[int]) -> None:
        if finding.tree:
            _found(trial, min(places, default=0), finding.tree)

    def _open(self, entry: CapEntry, probe: int, parts: list[Part]) -> None:
        entry.splits[probe] = Split({part.reply: CapEntry(part.size) for part in sorted(parts, key=lambda p: -p.size)})


def _matters(trial: Trial, place: int) -> bool:
    """Whether no probe before this one is known to win."""
    return not trial.best or place < trial.best[1]


def _found(trial: Trial, place: int, tree: bytes) -> None:
    if _matters(trial, place):
        trial.best = 0, place, tree
