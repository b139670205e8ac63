"""The agenda of an exact search: passes over one ledger, from a quick tree to the proof.

Narrow passes find trees. Full passes under a budget below the incumbent's total raise the bound. The last pass finds
the first tree with the least total. For `optimal` it is then repeated under ever tighter caps, while that total holds.
"""

import time
from typing import Any, NamedTuple

import msgspec

from knuthstudy.kernels.exact.bounds import expected_total, learned_curve
from knuthstudy.kernels.exact.search import IMPOSSIBLE, UNLIMITED
from knuthstudy.rules.packing import pack, unpack
from knuthstudy.rules.reading import read_code
from knuthstudy.solver.checkpoint import Checkpoint
from knuthstudy.solver.clerk import Clerk
from knuthstudy.solver.exact_tasks import Attempt, ExactJob, Finding
from knuthstudy.solver.ledger import Entry, Ledger, nodes_in, total_of, worst_of
from knuthstudy.solver.workers import Workers

LEAST_ALLOWANCE, MOST_ALLOWANCE = 2 * 10**6, 10**9  # a task's work: from some milliseconds to some seconds
TASKS_PER_WORKER = 40  # a task takes this small a part of the work so far, so that all workers end together
SAVE_SECONDS, REPORT_SECONDS = 2.0, 0.2
OVERTIME = 30  # seconds past a time limit in which the first pass may still find a tree


class Pass(NamedTuple):
    """How many probes a pool tries, and how far below the incumbent's total the budget lies."""

    width: int
    gap: float = 0


# Each takes a few times as long as the one before of its kind.
_WIDTHS = 4, 16, 32, 64, 0, 128, 0, 256, 0, 512
_GAPS = 0.12, 0.08, 0.06, 0.05, 0.045, 0.04, 0.035, 0.03, 0.025, 0.02


def passes_for(job: ExactJob) -> list[Pass]:
    """As many passes as take a small part of the time that the last one is likely to."""
    if width := job.strategy.width:
        return [Pass(narrower) for narrower in (1, 4, 16, 64) if 4 * narrower <= width or narrower == 1 < width] + [
            Pass(width)
        ]
    passes = [Pass(1)]
    for width, gap in zip(_WIDTHS, _GAPS, strict=True):
        if width > job.widest:
            break
        passes += [Pass(width)] * bool(width) + [Pass(UNLIMITED, gap)]
    return [*passes, Pass(UNLIMITED)]


class Passes:
    """An `Agenda`. Its whole state is the ledger, which it keeps in the checkpoint."""

    def __init__(
        self, job: ExactJob, workers: Workers, time_limit: float | None, checkpoint: Checkpoint | None, earlier: bytes
    ) -> None:
        self._job, self._workers, self._checkpoint, self._passes = job, workers, checkpoint, passes_for(job)
        self._is_optimal, self._work, self._is_listing = job.strategy.name == "optimal", 0, False
        now = time.monotonic()
        self._deadline, self._save_at, self._report_at = now + (time_limit or float("inf")), now + SAVE_SECONDS, now
        self.ledger = self._restored() or Ledger(Entry(job.size), job.strategy.max_guesses or UNLIMITED)
        if earlier and self._is_optimal and not self.ledger.least:  # `lookahead` may be unable to match it
            self.ledger.root.offer(earlier)
        if job.strategy.first and not job.history and not self._is_optimal:
            self.ledger.firsts = [self._given_first]
        self._clerk = self._new_clerk()
        self._report()

    @property
    def is_finished(self) -> bool:
        """Whether the tree is final, or there is none."""
        return self.ledger.step > len(self._passes)

    @property
    def is_done(self) -> bool:
        """Whether the search has finished, or must stop."""
        has_had_a_chance = self.ledger.step > 0 or self.tree
        return self.is_finished or time.monotonic() > self._deadline + (0 if has_had_a_chance else OVERTIME)

    @property
    def tree(self) -> bytes:
        """The nodes of the best tree so far."""
        return self.ledger.least or self.ledger.root.nodes

    @property
    def lower_bound(self) -> int | None:
        """No strategy has a lower total."""
        if not self._is_optimal or self.ledger.least:
            return total_of(self.tree) if self._is_optimal else None
        bounds = [self.ledger.bound_after(probe) for probe in self.ledger.firsts or ()]
        return min(max(self.ledger.root.bound, min(bounds, default=0)), self.ledger.root.total) or None

    def first_probes(self) -> list[dict[str, Any]]:
        """Each first probe's total if that is known, and its bound, which is None if no tree keeps the cap."""
        rules, rows = self._job.rules, []
        for probe in self.ledger.firsts or ():
            total, bound = self.ledger.first_totals.get(probe), self.ledger.bound_after(probe)
            row = {"total": total, "lower_bound": bound if bound < IMPOSSIBLE // 2 else None}
            rows.append({"probe": rules.text(unpack(probe, rules.pegs)), **row})
        return sorted(rows, key=lambda row: (row["lower_bound"] or IMPOSSIBLE, row["total"] is None))

    def next_task(self) -> Attempt | None:
        """The most useful task that can start now."""
        ledger, job = self.ledger, self._job
        if ledger.firsts is None and not job.history:
            listing = Attempt((), job.size, 0, IMPOSSIBLE, ledger.cap, self._passes[-1].width, None, ledger.curve, 0)
            task, self._is_listing = None if self._is_listing else listing, True
            return task
        allowance = self._work // (TASKS_PER_WORKER * max(1, self._workers.count))
        while not self.is_finished:
            if not ledger.is_under_way:
                self._start_pass()
            self._clerk.allowance = min(max(LEAST_ALLOWANCE, allowance), MOST_ALLOWANCE)
            task = next(self._clerk.tasks(ledger.root, job.history), None)
            if task or ledger.root.round:
                return task
            self._end_pass()
        return None

    def accept(self, task: Attempt, finding: Finding) -> None:
        """Enters a result, and from time to time reports and saves."""
        ledger = self.ledger
        self._work, ledger.pools = self._work + finding.work, ledger.pools + finding.pools
        if ledger.firsts is None and not self._job.history:
            ledger.firsts = [self._given_first] if self._job.strategy.first else list(finding.probes)
            ledger.root.bound = finding.low
        else:
            self._clerk.accept(task, finding)
        now = time.monotonic()
        if now >= self._report_at:
            self._report()
            self._report_at = now + REPORT_SECONDS
        if now >= self._save_at and self._checkpoint:
            self._checkpoint.replace(msgspec.msgpack.encode(ledger))
            self._save_at = now + SAVE_SECONDS + min(20, 50 * (time.monotonic() - now))

    def wind_up(self) -> None:
        """Saves all that was found: the output may yet fail, and a stopped search is to go on later."""
        self._report()
        if self._checkpoint:
            self._checkpoint.replace(msgspec.msgpack.encode(self.ledger))
            if not self.is_finished:
                self._checkpoint.keep()

    @property
    def _given_first(self) -> int:
        return pack(read_code(self._job.strategy.first, self._job.rules))

    @property
    def _pass(self) -> Pass:
        return self._passes[min(self.ledger.step, len(self._passes) - 1)]

    def _restored(self) -> Ledger | None:
        records = list(self._checkpoint.records()) if self._checkpoint else []
        if not (records and self._checkpoint):
            return None
        self._workers.watcher.note(f"Resuming from {self._checkpoint.path}.")
        ledger = msgspec.msgpack.decode(records[-1], type=Ledger)
        ledger.recall_loans()
        return ledger

    def _new_clerk(self) -> Clerk:
        return Clerk(self._job, self.ledger, self._pass.width, is_full=self._pass.width == self._passes[-1].width)

    def _report(self) -> None:
        self.ledger.root.gather(self._job.rules)
        self._workers.watcher.bounds(total_of(self.tree) if self.tree else None, self.lower_bound)

    def _start_pass(self) -> None:
        ledger, root, (width, gap) = self.ledger, self.ledger.root, self._pass
        self._clerk, firsts, budget = self._new_clerk(), ledger.firsts, IMPOSSIBLE
        if root.nodes:
            ledger.curve = learned_curve(nodes_in(root.nodes))
        if ledger.least:
            budget = total_of(ledger.least) + 1
        elif gap:
            budget = int((1 - gap) * (root.total if root.nodes else expected_total(root.size, ledger.curve)))
        elif firsts and width < self._passes[-1].width:
            # A wide pass is spent on the first probe that the narrower ones found best.
            firsts = [int(nodes_in(root.nodes)["probe"][0])] if width > 4 and root.nodes else firsts[:width]
        root.restart(ledger.cap - len(self._job.history))
        if not root.is_settled:
            self._clerk.start(root, budget, firsts)
        ledger.is_under_way = True

    def _end_pass(self) -> None:
        ledger, root = self.ledger, self.ledger.root
        ledger.is_under_way = False
        if root.is_proven and self._is_optimal:
            ledger.first_bounds |= {probe: ledger.bound_after(probe) for probe in ledger.firsts or ()}
            ledger.least, ledger.step = root.nodes, len(self._passes)
            ledger.cap = len(self._job.history) + worst_of(root.nodes) - 1
        else:
            ledger.step += 1 if ledger.step < len(self._passes) - 1 else 2
