"""What a build would take, found by running samples of its search on this machine.

A sample follows a random secret down the tree, and adds up each task's seconds per code of its pool. The mean of
these sums, times the number of secrets, is the time of the whole search.
"""

import math
import random
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Unpack

import numpy as np
import psutil

from knuthstudy.errors import BadInput
from knuthstudy.kernels.pools import pool_size
from knuthstudy.memory import require_memory
from knuthstudy.rules.codes import pack, unpack
from knuthstudy.rules.game import Code, History, Rules, Turn
from knuthstudy.rules.nodes import NODE, Nodes
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.settings import BuildKeywords, settings_of
from knuthstudy.solver.build import tree_memory
from knuthstudy.solver.exact.methods import job_for
from knuthstudy.solver.one_step import memory_of_tasks
from knuthstudy.solver.task import Job, Subtree, Task, run_task, tables_of
from knuthstudy.tree.tree import Tree
from knuthstudy.workers.joblib import usable_cores, workers_for
from knuthstudy.workers.scheduler import Workers

MOST_SAMPLES, TASK_SHARE = 64, 0.15  # the share of the sampling's time that one task may take
MOST_COPIES = 4  # more would mostly time their own queue for Python
TIMED_ROWS = 2**17  # enough that writing them is not mostly start-up


class Estimate(NamedTuple):
    """A build's time (None for an exact search), its process's peak memory, and the size of its file."""

    seconds: float | None
    memory_bytes: int
    file_bytes: int


def estimate(*size: int, **keywords: Unpack[BuildKeywords]) -> Estimate:
    """What it would take to `build` with the same keywords and save the tree. It answers in a few seconds."""
    return estimate_build(*settings_of(*size, **keywords))


def estimate_build(rules: Rules, strategy: Strategy, run: Run) -> Estimate:
    """The estimate for a run. A cluster's threads are taken to be as fast as this machine's."""
    with workers_for(run) as workers:
        count, is_local = workers.count, workers.is_local
    is_exact, codes = strategy.kind.is_exact, rules.secret_count
    job = Job(rules, strategy, run)
    if is_exact:  # a one-step tree stands in for its own
        job = Job(rules, Strategy("entropy", strategy.first), replace(run, shortcuts=True))
    at_once = min(count, usable_cores()) if is_local else count
    with Workers(min(at_once, usable_cores(), MOST_COPIES), run.watcher) as here:
        sampler = _Sampler(job, here)
        loaded = psutil.Process().memory_info().rss
        search_seconds = codes * fmean(sampler.samples())
    file_seconds, file_bytes = _file_figures(rules, sampler.subtrees)
    memory = tree_memory(rules)
    if is_exact and is_local:
        memory += job_for(rules, strategy, run.shortcuts, (), codes).memory_needed(count)
    first_pools = [size for _, size in sampler.steps[()].parts] if is_local and not is_exact else []
    memory = max(memory, memory_of_tasks(first_pools, count), 0 if sampler.first else memory_of_tasks([codes], 1))
    try:
        require_memory(memory, "The build", "It would be refused.")
    except BadInput as refusal:
        run.watcher.note(str(refusal))
    seconds = search_seconds / at_once + file_seconds
    return Estimate(None if is_exact else seconds, loaded + memory, file_bytes)


class _Step(NamedTuple):
    """A pool's seconds per code (None if it was not searched), and the parts that are left."""

    rate: float | None
    parts: list[tuple[History, int]]


class _Sampler:
    """Searches the pools on the way to random secrets, each pool once, and gives up on those that take too long."""

    def __init__(self, job: Job, workers: Workers) -> None:
        self._job, self._workers, self._random = job, workers, random.Random(0)
        self._largest_searched, self._largest_whole = job.run.tuning.largest_sampled, 2 * job.run.tuning.least_grain
        self.steps: dict[History, _Step] = {}
        self.subtrees: list[Subtree] = []
        self.first = job.opening_script()
        workers.call(self._warm_up)

    def samples(self) -> Iterator[float]:
        """Seconds per secret, for as many secrets as there is time for."""
        deadline = time.monotonic() + self._job.run.tuning.sampling_seconds
        for _ in range(MOST_SAMPLES):
            yield self._sample((), self._job.rules.secret_count)[0]
            if time.monotonic() > deadline:
                break

    def _sample(self, history: History, size: int) -> tuple[float, float]:
        """The seconds per code from a pool down to one of its secrets, and those of the pool's own node."""
        rate, parts = self.steps[history] = self.steps.get(history) or self._step(history, size)
        if not parts:
            return rate or 0, (rate or 0) / 4  # a whole subtree has about four levels
        ((later, part),) = self._random.choices(parts, [size for _, size in parts])
        below, next_rate = self._sample(later, part)
        if rate is None:  # the shortcuts gain more the larger the pool is, and the plain counter's rate is constant
            rate = 0 if self.first and not history else next_rate * (part / size) ** (0.5 * self._job.scans)
        return rate + below, rate

    def _step(self, history: History, size: int) -> _Step:
        script = () if history else self.first
        if size <= self._largest_whole:
            if result := self._timed(Task(history, size, size, script)):
                self.subtrees.append(result)
                return _Step(result.effort.seconds / size, [])
            self._largest_whole = size // 2
        if size <= self._largest_searched and not script:
            if result := self._timed(Task(history, size, 0)):
                parts = [(later, part) for _, later, part in result.unfinished(self._job.rules.pegs)]
                return _Step(result.effort.seconds / size, parts)
            self._largest_searched = size // 2
        return _Step(None, self._workers.call(partial(self._parts, history, script)))

    def _timed(self, task: Task) -> Subtree | None:
        """Several workers run the task at once, so that they slow each other as in a build."""
        workers, results = self._workers, list[Subtree]()
        until = workers.seconds + TASK_SHARE * self._job.run.tuning.sampling_seconds if task.size > 2 else math.inf
        workers.run_each(partial(run_task, self._job), [task] * workers.count, results.append, until)
        return self._random.choice(results) if len(results) == workers.count else None

    def _parts(self, history: History, script: tuple[int, ...] = ()) -> list[tuple[History, int]]:
        """The parts of the scripted probe, or of a random one in place of the strategy's."""
        rules, probe = self._job.rules, unpack(script[0], self._job.rules.pegs) if script else self._random_code()
        laters = [(*history, Turn(probe, reply)) for reply in rules.replies]
        return [(later, size) for later in laters if (size := pool_size(tables_of(rules), later))]

    def _random_code(self) -> Code:
        rules, pick = self._job.rules, self._random.choices if self._job.rules.repeats else self._random.sample
        if rules.secrets:
            return rules.secrets[self._random.randrange(rules.secret_count)]
        return tuple(pick(range(rules.colors), k=rules.pegs))

    def _warm_up(self) -> None:
        """Makes the tables and loads the kernels, by searching the pool of one code."""
        rules = self._job.rules
        code = rules.code(rules.first_secrets(1)[0])
        run_task(self._job, Task((Turn(code, rules.win),), 1, 1), self._workers.stop)


def _file_figures(rules: Rules, subtrees: list[Subtree]) -> tuple[float, int]:
    """The seconds and the bytes of the whole file, from writing the sampled subtrees."""
    codes = sum(int(result.nodes["pool_size"][0]) for result in subtrees)
    copies = max(1, min(TIMED_ROWS, rules.secret_count) // codes)  # they would compress too well to give the size
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sample")

        def written(pieces: list[Nodes]) -> tuple[float, int]:
            started = time.perf_counter()
            Tree.from_nodes(rules, Strategy(), pieces).save(path)
            return time.perf_counter() - started, path.stat().st_size

        least = written([np.array([(0, 1, 1, 0, 0, 1, True)], NODE)])[1]
        size, seconds = written(_joined(subtrees))[1], written(_joined(subtrees * copies))[0]
    scale = rules.secret_count / codes
    return seconds * scale / copies, round(least + (size - least) * scale)


def _joined(subtrees: list[Subtree]) -> list[Nodes]:
    """The subtrees under one root, each at the end of a chain of nodes for its history."""
    pieces: list[Nodes] = []
    sizes = [result.nodes["pool_size"][0] for result in subtrees]
    for (history, nodes, _), size in zip(subtrees, sizes, strict=True):
        replies = [(0, 0), *(turn.reply for turn in history)]
        chain = [
            (pack(turn.probe), size if depth else sum(sizes), size, *replies[depth], depth + 1, False)
            for depth, turn in enumerate(history)
        ]
        pieces += [np.array(chain[1:] if pieces else chain, NODE), nodes]
    return [piece for piece in pieces if len(piece)]
