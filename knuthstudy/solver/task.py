"""One task: a subtree named by its history. The worker finds the pool itself, so a task is a few bytes."""

import threading
import time
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from knuthstudy.kernels.grow import UNCHOSEN, Counter, grow
from knuthstudy.kernels.plain import make_plain
from knuthstudy.kernels.pools import pool_after
from knuthstudy.kernels.pricing import WHOLE, Share, pricing_of
from knuthstudy.kernels.scan.ties import make_scanner
from knuthstudy.kernels.tables import Bytes, Integers, Tables, make_tables
from knuthstudy.kernels.tie_rules import BY_COST, BY_LOWEST, BY_MEMBER, BY_SEED, USUAL_TIES, Ties, earliest_probes
from knuthstudy.rules.codes import pack, unpack
from knuthstudy.rules.costs import COSTS, cost_of, seed_key
from knuthstudy.rules.game import History, Reply, Rules, Turn
from knuthstudy.rules.nodes import Nodes
from knuthstudy.rules.openings import first_by_formula
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run

TASK_BYTES_PER_CODE = 48  # the most that a task takes for each code of its pool
_RULES_FOR_TIES = {"member": BY_MEMBER, "lowest": BY_LOWEST, "random": BY_SEED}
_making_tables = threading.Lock()
_cached_tables = lru_cache(maxsize=1)(make_tables)


class Job(NamedTuple):
    """What all the tasks of a search share."""

    rules: Rules
    strategy: Strategy
    run: Run

    @property
    def scans(self) -> bool:
        """Whether its counter is the bag scan, and not the plain one."""
        is_large = self.rules.probe_count > self.run.tuning.plain_game
        return self.run.shortcuts and is_large and cost_of(self.strategy).suits_scan

    def opening_script(self) -> tuple[int, ...]:
        """The first probe, if the settings fix it or the game is too large to search for it."""
        first = self.strategy.first
        if not first and self.run.shortcuts and self.rules.secret_count > self.run.tuning.searched_root:
            first = first_by_formula(self.rules, self.strategy)
        return (pack(self.rules.code(first)),) if first else ()


class Task(NamedTuple):
    """Grow the subtree of a history's pool, leaving the parts above `largest` to later tasks."""

    history: History
    size: int
    largest: int
    script: tuple[int, ...] = ()  # probes that are already chosen


class TaskEffort(NamedTuple):
    """The candidates that a task counted and those that it excluded by proof, and its time."""

    evaluated: int
    excluded: int
    seconds: float


class Subtree(NamedTuple):
    """A task's nodes, and what they took."""

    history: History
    nodes: Nodes
    effort: TaskEffort

    def unfinished(self, pegs: int) -> list[tuple[int, History, int]]:
        """The row, history and pool size of each part that is left."""
        probe, rows = unpack(self.nodes["probe"][0], pegs), np.flatnonzero(self.nodes["probe"] == UNCHOSEN)
        left = self.nodes[rows]
        columns = (column.tolist() for column in (rows, left["blacks"], left["whites"], left["pool_size"]))
        return [
            (row, (*self.history, Turn(probe, Reply(blacks, whites))), size)
            for row, blacks, whites, size in zip(*columns, strict=True)
        ]


def tables_of(rules: Rules) -> Tables:
    """The game's tables, made once in each process."""
    with _making_tables:
        return _cached_tables(rules)


def counter_for(job: Job, size: int, share: Share, stop: Bytes) -> Counter:
    """The counter for pools up to the size."""
    pricing, pool_only = pricing_of(cost_of(job.strategy), job.rules.secret_count, size), job.strategy.pool_only
    if job.scans:
        return make_scanner(tables_of(job.rules), size, pricing, _ties(job, size), pool_only, share, stop)
    return make_plain(pricing, _ties(job, size), pool_only, share, stop, job.run.shortcuts)


def _ties(job: Job, size: int) -> Ties:
    name, seed = job.strategy.ties, job.strategy.seed
    second = pricing_of(name, job.rules.secret_count, size) if name in COSTS else USUAL_TIES.second
    ties = USUAL_TIES._replace(rule=_RULES_FOR_TIES.get(name, BY_COST), second=second)
    if seed is None:
        return ties
    is_needed = job.scans and not job.strategy.pool_only
    return ties._replace(key=seed_key(seed), earliest=_earliest(job.rules, seed) if is_needed else ties.earliest)


@lru_cache(maxsize=1)
def _earliest(rules: Rules, seed: int) -> Integers:
    return earliest_probes(tables_of(rules), seed_key(seed))


def run_task(job: Job, task: Task, stop: Bytes) -> Subtree:
    """Runs a task in any thread, process or machine."""
    started, tables = time.perf_counter(), tables_of(job.rules)
    counter = counter_for(job, min(task.size, task.largest) if task.script else task.size, WHOLE, stop)
    pool = pool_after(tables, task.history, task.size)
    nodes, evaluated, excluded = grow(tables, counter, pool, task.history, task.script, task.largest)
    return Subtree(task.history, nodes, TaskEffort(evaluated, excluded, time.perf_counter() - started))
