"""The totals of probes other than the chosen one, by the search of `optimal` or `lookahead`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.exact.bounds import FIRST_CURVE
from knuthstudy.kernels.exact.state import IMPOSSIBLE, UNLIMITED
from knuthstudy.kernels.pools import pool_after
from knuthstudy.memory import require_memory
from knuthstudy.rules.codes import pack, unpack, unpack_all
from knuthstudy.rules.game import Code, History, Reply, Rules, Turn
from knuthstudy.rules.scoring import numbered, replies_to
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.solver.exact.ledger import first_probe_of, total_of
from knuthstudy.solver.exact.methods import job_for
from knuthstudy.solver.exact.task import Attempt, ExactJob
from knuthstudy.solver.task import tables_of
from knuthstudy.workers.joblib import thread_count
from knuthstudy.workers.scheduler import Stop, TaskFunction, Workers

ENDLESS = 2**56  # an allowance that no attempt uses up
MOST_COMPARED = 256  # probes in one task
SCORED_PAIRS = 2**20  # of a probe and a member, at a time
Profile = tuple[bool, tuple[int, ...]]  # whether a probe is a member, and its part sizes in order


class OutOfTime(Exception):
    """The time limit came before all the totals that were asked for."""


class Totals:
    """The totals of one pool: the guesses from here on, summed over its codes. None means that no tree keeps the cap.

    One time limit holds for all the questions of a `with` block.
    """

    def __init__(self, rules: Rules, strategy: Strategy, history: History, size: int, run: Run) -> None:
        self._job = job = job_for(rules, strategy, run.shortcuts, history, size)
        self._workers, self._time_limit = Workers(thread_count(run), run.watcher), run.time_limit or np.inf
        require_memory(job.memory_needed(self._workers.count), f"Finding the totals of {size:,} codes")

    def __enter__(self) -> Totals:
        self._workers.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.__exit__()

    def after(self, probe: Code, parts: dict[Reply, int]) -> int | None:
        """The total of any probe with these parts, even one that the rules do not allow."""
        job, totals = self._job, list[int]()
        tasks = [((*job.history, Turn(probe, reply)), size) for reply, size in parts.items() if reply != job.rules.win]
        self._run(partial(_total_of_part, job), tasks, totals.append)
        total = job.size + sum(totals)
        return total if total < IMPOSSIBLE and _guesses_left(job, job.history) > 0 else None

    def least(self, count: int, besides: Code, total: int | None, probes: list[Code] | None) -> list[tuple[Code, int]]:
        """The probes with the least totals, in order, of those given or all. Of equals, the search's first comes first.

        No two have the same total, part sizes and membership. Nor has one those of `besides`, whose total is given.
        """
        job, listed = self._job, list[tuple[int, ...]]()
        if probes is None:
            self._run(partial(_listed, job), [job.history], listed.append)
        candidates = _of_distinct_cuts(job, [pack(besides), *(listed[0] if probes is None else map(pack, probes))])
        leaders = _Leaders(count, candidates, total or IMPOSSIBLE)
        self._run(partial(_totals_under, job), leaders.tasks(), leaders.enter)
        return [(unpack(row.probe, job.rules.pegs), row.total) for row in leaders.rows]

    def _run(self, function: TaskFunction, tasks: Iterable[object], accept: Callable[..., None]) -> None:
        if not self._workers.run_each(function, tasks, accept, self._time_limit):
            raise OutOfTime


class _Row(NamedTuple):
    total: int
    place: int  # among the candidates
    probe: int
    sizes: Profile


class _Leaders:
    """The best rows so far. The first candidate, whose total is known, gets no row and only keeps out its likes."""

    def __init__(self, count: int, candidates: Iterator[tuple[int, Profile]], first_total: int) -> None:
        self._count, self._candidates, (first, sizes) = count, candidates, next(candidates)
        self._started = {first: (0, sizes)}  # each probe's place and sizes
        self._firsts = {(first_total, sizes): _Row(first_total, 0, first, sizes)}

    @property
    def rows(self) -> list[_Row]:
        return sorted(row for row in self._firsts.values() if row.place)[: self._count]

    def tasks(self) -> Iterator[tuple[list[int], int]]:
        """Probes and their budget. The likeliest go singly, and a later one must beat the last row, not just tie."""
        while batch := dict(islice(self._candidates, min(1 + len(self._started) // 8, MOST_COMPARED))):
            for probe, sizes in batch.items():
                self._started[probe] = len(self._started), sizes
            yield [*batch], self.rows[-1].total if len(self._firsts) > self._count else IMPOSSIBLE

    def enter(self, totals: dict[int, int]) -> None:
        for probe, total in totals.items():
            place, sizes = self._started[probe]
            row = _Row(total, place, probe, sizes)
            self._firsts[total, sizes] = min(row, self._firsts.get((total, sizes), row))


def _of_distinct_cuts(job: ExactJob, probes: list[int]) -> Iterator[tuple[int, Profile]]:
    """The probes that cut the pool as no earlier one does, with their sizes. Only the first may tell nothing."""
    rules, seen, step = job.rules, set[tuple[bool, bytes]](), SCORED_PAIRS // job.size + 1
    members = unpack_all(pool_after(tables_of(rules), job.history, job.size)["code"], rules.pegs)
    for start in range(0, len(probes), step):
        batch = unpack_all(np.array(probes[start : start + step]), rules.pegs)
        table = numbered(*replies_to(members[:, None, :], batch[:, :, None], rules), rules)
        for probe, replies in zip(probes[start : start + step], map(bytes, table), strict=True):
            met = bytes(dict.fromkeys(replies))  # each part is named by the order in which it is met
            cut = len(rules.replies) - 1 in met, replies.translate(bytes.maketrans(met, bytes(range(len(met)))))
            if cut not in seen and (len(met) > 1 or not seen):
                seen.add(cut)
                yield probe, (cut[0], tuple(sorted(map(replies.count, met))))


def _guesses_left(job: ExactJob, history: History) -> int:
    return (job.strategy.max_guesses or UNLIMITED) - len(history)


def _attempt(job: ExactJob, history: History, size: int, probes: Iterable[int] | None, budget: int) -> Attempt:
    limits = budget, _guesses_left(job, history), job.strategy.width or UNLIMITED
    return Attempt(history, size, 0, *limits, None if probes is None else tuple(probes), FIRST_CURVE, ENDLESS)


def _listed(job: ExactJob, history: History, stop: Stop) -> tuple[int, ...]:
    """The probes that the search would try, the likeliest first, without those that a symmetry maps to lower ones."""
    finding = job(_attempt(job, history, job.size, None, IMPOSSIBLE)._replace(allowance=0), stop)
    return finding.probes if finding else ()


def _total_of_part(job: ExactJob, task: tuple[History, int], stop: Stop) -> int:
    history, size = task
    return _least(job, history, size, None, IMPOSSIBLE, stop)[0]


def _totals_under(job: ExactJob, task: tuple[list[int], int], stop: Stop) -> dict[int, int]:
    """Each probe's total, where that is under the budget. One attempt rules out all the others."""
    (probes, budget), totals = task, {}
    while probes:
        total, probe = _least(job, job.history, job.size, probes, budget, stop)
        if probe is None:
            break
        totals[probe], probes = total, [other for other in probes if other != probe]
    return totals


def _least(
    job: ExactJob, history: History, size: int, probes: list[int] | None, budget: int, stop: Stop
) -> tuple[int, int | None]:
    """The least total of the probes, or of all, and a probe that has it; or else the budget and None."""
    if _guesses_left(job, history) < 1:
        return budget, None
    finding = job(_attempt(job, history, size, probes, budget), stop)
    if finding is None or stop[0]:
        return budget, None
    best = (total_of(finding.tree), first_probe_of(finding.tree)) if finding.tree else (budget, None)
    if finding.parts is None:
        return best
    # One probe was too deep for an attempt, so each of its parts gets its own.
    deep, *rest = (probes or finding.probes)[finding.tried :]
    total, rules = size, job.rules
    for part in finding.parts:
        turn = Turn(unpack(deep, rules.pegs), rules.replies[part.reply])
        total += _total_of_part(job, ((*history, turn), part.size), stop)
    best = (total, deep) if total < best[0] else best
    later = _least(job, history, size, rest, best[0], stop) if rest else best
    return best if later[1] is None else later
