"""Keeping the ledger of a search for the least total: finding the next task in it, and entering each result."""

import math
from collections.abc import Iterator

from knuthstudy.kernels.exact.bounds import ease_of, expected_total
from knuthstudy.kernels.exact.state import IMPOSSIBLE
from knuthstudy.rules.game import History
from knuthstudy.solver.exact.agenda import Assigner
from knuthstudy.solver.exact.ledger import Ledger, Split, TotalEntry, Trial, first_probe_of, total_of
from knuthstudy.solver.exact.task import Attempt, ExactJob, Finding, Part

FEW_FIRSTS = 64  # first probes. Only a game with little symmetry has more


class Trials(Assigner[TotalEntry]):
    """Assigns a subsearch's probes to tasks, and ends each trial and split once it has its answer."""

    def __init__(self, job: ExactJob, ledger: Ledger) -> None:
        super().__init__(job)
        self._ledger = ledger

    def start(self, entry: TotalEntry, budget: int, width: int, probes: list[int] | None = None) -> None:
        """Starts a trial, over the given probes or all."""
        if entry.ties is not None and budget <= entry.bound + 1:
            probes = entry.ties
        entry.start(budget, width, probes)
        for split in entry.splits.values():
            split.asked = set()

    def _tasks(self, entry: TotalEntry, history: History, budget: int = IMPOSSIBLE) -> Iterator[Attempt]:
        """The tasks of an entry's trial, the most useful first. On the way, it ends whatever is finished."""
        if (trial := entry.trial) is None:
            return
        trial.budget = min(trial.budget, budget, entry.total + 1)
        if entry.low < trial.budget:
            if not (trial.is_listed or trial.running):
                yield self._assign(entry, trial, history, entry.low)
            for place in sorted(trial.opened, key=lambda place: entry.total_after(trial.probes[place])):
                yield from self._tasks_of_split(entry, trial, history, place)
            if trial.free and (history or len(trial.probes) > FEW_FIRSTS):
                yield self._assign(entry, trial, history, entry.low)
            elif trial.free:  # they go singly, so that each one's result is known, and the incumbent's first
                trial.free.sort(key=lambda place: not entry.nodes or trial.probes[place] != first_probe_of(entry.nodes))
                yield self._assign(entry, trial, history, entry.low, most=1)
        if entry.low >= trial.budget or not (trial.free or trial.running or trial.opened):
            self._end(entry, trial)

    def _enter(self, entry: TotalEntry, trial: Trial, task: Attempt, finding: Finding, places: list[int]) -> None:
        if task.probes is None:
            self._raise(entry, finding.low)
        if tree := finding.tree:
            entry.offer(tree)
            trial.found(tree, places)
        low = total_of(tree) if tree else task.budget
        for place in () if task.history else places:
            self._note_first(trial.probes[place], low, is_exact=bool(tree) and place == places[0])

    def _open(self, entry: TotalEntry, probe: int, parts: list[Part]) -> None:
        """Gives a probe its split. If it is the incumbent's, the parts start with that tree's subtrees."""
        entries = {reply: TotalEntry(size) for reply, size, _ in sorted(parts, key=lambda part: part.size)}
        entry.splits[probe] = Split(entries)
        if entry.nodes:
            entry.hand_down(entry.nodes)
        for reply, _, low in parts:
            self._raise(entries[reply], low)

    def _tasks_of_split(self, entry: TotalEntry, trial: Trial, history: History, place: int) -> Iterator[Attempt]:
        probe, rules = trial.probes[place], self._job.rules
        parts = entry.splits[probe].parts
        while True:
            for reply, part in parts.items():
                if part.trial and (shortfall := trial.budget - entry.low_after(probe)) > 0:
                    yield from self._tasks(part, self._after(history, probe, reply), part.low + shortfall)
            is_settled = all(part.is_settled for part in parts.values())
            if is_settled or entry.low_after(probe) >= trial.budget:
                break
            if not self._ask_a_part(entry, probe, trial.budget):
                return
        trial.opened.remove(place)
        entry.gather(rules)
        if not history:
            self._note_first(probe, entry.low_after(probe), is_settled)
        if entry.low_after(probe) < trial.budget:
            tree = entry.tree_after(probe, rules)
            self._check(total_of(tree) == entry.low_after(probe))
            trial.found(tree, [place])
        elif history:  # the first probes' splits are few, and serve later passes
            del entry.splits[probe]

    def _ask_a_part(self, entry: TotalEntry, probe: int, budget: int) -> bool:
        """Asks the smallest idle part for its share of the shortfall that the running ones are likely to leave."""
        split = entry.splits[probe]
        running = [(part, part.trial.budget) for part in split.parts.values() if part.trial]
        idle = {reply: part for reply, part in split.parts.items() if not (part.trial or part.is_settled)}
        if not running and split.asked >= idle.keys():
            split.asked = set()
        waiting = [reply for reply in idle if reply not in split.asked]
        rises = sum(max(0, min(asked, math.ceil(self._likely_total(part))) - part.low) for part, asked in running)
        shortfall = budget - entry.low_after(probe) - rises
        needs_totals = budget > min(IMPOSSIBLE // 2, entry.total_after(probe))  # it cannot be ruled out
        if not waiting or (shortfall <= 0 and not needs_totals):
            return False
        eases = [ease_of(idle[reply].size, idle[reply].low, self._likely_total(idle[reply])) for reply in waiting]
        part, share = idle[waiting[0]], math.ceil(shortfall * eases[0] / sum(eases))
        self.start(part, IMPOSSIBLE if needs_totals else part.low + share, self._subsearch.width)
        split.asked.add(waiting[0])
        return True

    def _likely_total(self, part: TotalEntry) -> float:
        return part.total if part.nodes else expected_total(part.size, self._ledger.curve)

    def _end(self, entry: TotalEntry, trial: Trial) -> None:
        entry.trial = entry.ties = None
        if trial.best and trial.best[0] < trial.budget:
            total, _, tree = trial.best
            self._check(total >= entry.bound)
            entry.offer(tree)
            self._raise(entry, total)
            entry.is_settled, entry.is_proven = True, self._subsearch.is_full
            if trial.probes and self._subsearch.is_full:
                entry.ties = [trial.probes[place] for found, place in sorted(trial.ties) if found == total]
        elif trial.budget <= entry.total:
            self._raise(entry, trial.budget)
        else:
            self._check(False)
            entry.low, entry.is_settled = entry.total, True

    def _check(self, agrees: bool) -> None:
        if self._subsearch.is_full and not agrees:
            raise RuntimeError("A tree's total is not the one that was proved.")

    def _raise(self, entry: TotalEntry, low: int) -> None:
        entry.low = max(entry.low, low if self._subsearch.is_full else min(low, entry.total))
        entry.bound = entry.low if self._subsearch.is_full else entry.bound

    def _note_first(self, probe: int, low: int, is_exact: bool) -> None:
        ledger = self._ledger
        if self._subsearch.is_full and not ledger.proven_tree:
            ledger.first_bounds[probe] = max(low, ledger.first_bounds.get(probe, 0))
            if is_exact:
                ledger.first_totals[probe] = low
