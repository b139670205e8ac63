"""The agenda of a search for the least total: three subsearches, each a series of passes over its own entries.

*Widening* tries ever more probes in each pool, and finds trees. *Bounding* tries all under a budget below the
incumbent's total, and raises the bound. The *proof* finds the first tree with the least total. For `optimal` it is
then repeated under ever tighter caps, for as long as that total holds.
"""

import math
from collections.abc import Iterator
from typing import Any

from knuthstudy.kernels.exact.bounds import counting_bound, learned_curve
from knuthstudy.kernels.exact.state import IMPOSSIBLE, UNLIMITED
from knuthstudy.rules.codes import unpack
from knuthstudy.rules.strategy import MAX_WIDTH
from knuthstudy.run import Run
from knuthstudy.solver.exact.agenda import LedgerAgenda
from knuthstudy.solver.exact.ledger import (
    MOST_FIRSTS,
    Ledger,
    Subsearch,
    TotalEntry,
    first_probe_of,
    nodes_in,
    total_of,
    worst_of,
)
from knuthstudy.solver.exact.methods import Optimal
from knuthstudy.solver.exact.task import Attempt, Finding
from knuthstudy.solver.exact.trials import Trials
from knuthstudy.workers.checkpoint import Checkpoint
from knuthstudy.workers.scheduler import Workers

BOUND_STEP = 0.15  # the part of the gap that one pass of bounding closes


class Passes(LedgerAgenda[Ledger]):
    """For `optimal`, a given tree is the first incumbent."""

    _trials: Trials

    def __init__(
        self, job: Optimal, workers: Workers, run: Run, checkpoint: Checkpoint | None, saved: Ledger | None, tree: bytes
    ) -> None:
        super().__init__(job, workers, run, checkpoint)
        self._is_optimal, self._is_listing, self._share_at = job.strategy.kind.proves, False, 0
        self._widest = max(1, job.widest) if self._is_optimal else MAX_WIDTH  # before the proof starts
        self.ledger = saved or self._new_ledger()
        self._trials = Trials(job, self.ledger)
        if tree and self._is_optimal and not self.ledger.proven_tree:  # `lookahead` may be unable to match it
            self.ledger.proof.root.offer(tree)
            self.ledger.share_incumbents(job.rules)
        self._report()

    @property
    def _has_had_a_pass(self) -> bool:
        return self.ledger.widening.width > 1

    @property
    def tree(self) -> bytes:
        """The nodes of the best tree so far."""
        return self.ledger.proven_tree or self.ledger.proof.root.nodes

    @property
    def best(self) -> int | None:
        """That tree's total."""
        return total_of(self.tree) if self.tree else None

    @property
    def lower_bound(self) -> int | None:
        """No strategy has a lower total."""
        bound = self.ledger.bound()
        return bound if self._is_optimal and 0 < bound < IMPOSSIBLE // 2 else None

    def first_probes(self, chosen: int) -> list[dict[str, Any]]:
        """Each first probe's total if that is known, and its bound, which is None if no tree keeps the cap."""
        rules, ledger, least, rows = self._job.rules, self.ledger, self.ledger.bound(), []
        for probe in dict.fromkeys([chosen, *ledger.firsts] if ledger.firsts else ()):
            total, bound = ledger.first_totals.get(probe), max(least, ledger.bound_after(probe))
            row = {"total": total, "lower_bound": bound if bound < IMPOSSIBLE // 2 else None}
            rows.append({"probe": rules.text(unpack(probe, rules.pegs)), **row})
        return rows

    def next_task(self) -> Attempt | None:
        """The game's first probes are listed before any is tried."""
        ledger, job = self.ledger, self._job
        if ledger.firsts is None and not job.history:
            width = min(ledger.proof.width, MOST_FIRSTS)
            listing = Attempt((), job.size, 0, IMPOSSIBLE, UNLIMITED, width, None, ledger.curve, 0)
            task, self._is_listing = None if self._is_listing else listing, True
            return task
        return super().next_task()

    def _enter(self, task: Attempt, finding: Finding) -> None:
        ledger = self.ledger
        if ledger.firsts is None and not self._job.history:
            ledger.firsts, ledger.proof.root.bound = self._job.given_first or list(finding.probes), finding.low
        else:
            super()._enter(task, finding)
        if self._work >= self._share_at:  # by work and not by time, so that one worker always searches alike
            ledger.share_incumbents(self._job.rules)
            self._share_at = self._work + 20 * self._trials.allowance

    def wind_up(self) -> None:
        """First brings the best tree of any subsearch into the proof's."""
        self.ledger.share_incumbents(self._job.rules)
        super().wind_up()

    def _due(self) -> Iterator[Subsearch[TotalEntry]]:
        for subsearch in self._in_turn():
            if not subsearch.root.trial:
                self._start_pass(subsearch)
            self._trials.curve = self.ledger.curve
            yield subsearch

    def _in_turn(self) -> list[Subsearch[TotalEntry]]:
        """The proof of a hard game waits for a good incumbent."""
        ledger, proof, widening = self.ledger, self.ledger.proof, self.ledger.widening
        if ledger.proven_tree:
            return [proof]
        can_widen = widening.width <= min(MAX_WIDTH, proof.width // 4) or (widening.width == 1 and proof.width > 1)
        sides = [widening] if can_widen else []
        if self._is_optimal and self.tree and ledger.bound() < 0.99 * proof.root.total:
            sides.append(ledger.bounding)
        if can_widen and widening.width <= self._widest:
            is_bounding_due = widening.width > 1 and 4 * ledger.bounding.work < widening.work
            return sides[::-1] if is_bounding_due else [widening]
        due = self._tuning.side_share * (proof.work - self._tuning.short_proof)
        return [*(side for side in sides if side.work < due), proof]

    def _start_pass(self, subsearch: Subsearch[TotalEntry]) -> None:
        ledger, firsts, budget = self.ledger, self.ledger.firsts if self.ledger.has_all_firsts else None, IMPOSSIBLE
        if ledger.proven_tree:
            budget = total_of(ledger.proven_tree) + 1
        elif subsearch is ledger.bounding:
            budget = ledger.bound() + math.ceil(BOUND_STEP * (total_of(self.tree) - ledger.bound()))
        elif subsearch is ledger.widening:
            # A wide pass is spent on the first probe that the narrower ones found best.
            is_wide = subsearch.width > 4 and self.tree
            firsts = firsts and ([first_probe_of(self.tree)] if is_wide else firsts[: subsearch.width])
        subsearch.root.restart(subsearch.cap - len(self._job.history))
        self._trials.start(subsearch.root, budget, subsearch.width, firsts)

    def _end_pass(self, subsearch: Subsearch[TotalEntry]) -> None:
        ledger, root = self.ledger, subsearch.root
        if root.is_proven and self._is_optimal:
            probes = [first_probe_of(root.nodes), *(ledger.firsts or ())]
            ledger.first_bounds |= {probe: ledger.bound_after(probe) for probe in probes}
            ledger.first_totals[probes[0]] = root.total
            ledger.proof = subsearch  # bounding may get there first
            ledger.proven_tree, subsearch.cap = root.nodes, len(self._job.history) + worst_of(root.nodes) - 1
        elif subsearch is ledger.proof:
            ledger.is_finished = True
        elif subsearch is ledger.widening:
            subsearch.width *= 4 if subsearch.width < 16 else 2
        ledger.share_incumbents(self._job.rules)
        if self.tree:
            ledger.curve = learned_curve(nodes_in(self.tree))

    def _new_ledger(self) -> Ledger:
        size, strategy = self._job.size, self._job.strategy
        bound = counting_bound.py_func(size, len(self._job.rules.replies) + 1, size)  # until a task knows better
        cap = strategy.max_guesses or UNLIMITED
        proof = Subsearch(TotalEntry(size, bound=bound), strategy.width or UNLIMITED, cap)
        widening = Subsearch(TotalEntry(size), 1, cap, is_full=False)
        bounding = Subsearch(TotalEntry(size), UNLIMITED, cap)
        # Listing the first probes also gives a bound. It holds for a given one too, unless that is beyond the list.
        rules, first = self._job.rules, strategy.first
        is_listed = self._is_optimal and not (strategy.pool_only and first and rules.why_not_secret(rules.code(first)))
        return Ledger(proof, widening, bounding, firsts=None if is_listed else self._job.given_first)
