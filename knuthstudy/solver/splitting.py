"""A one-step strategy's tree, split into tasks.

A pool above the grain gets a task for its own node, and its large parts become new tasks. A smaller pool gets one
task for its whole subtree.
"""

import math
from collections.abc import Iterator
from functools import partial

from knuthstudy.rules.game import History
from knuthstudy.rules.memory import require_memory
from knuthstudy.rules.nodes import Nodes
from knuthstudy.solver.checkpoint import Checkpoint
from knuthstudy.solver.run import Watcher
from knuthstudy.solver.tasks import BYTES_A_CODE, Job, Result, Task, opening_script, run_task
from knuthstudy.solver.workers import Workers

Results = dict[History, Result]

LEAST_GRAIN = 1000
MOST_PAIRS = 10**11  # a task's pool times the game's codes: keeps a task, and so a lost one, to about a second
ROOT_PARTS = 64  # the root runs alone, so it keeps only the parts that are not worth a task


def grain_for(codes: int, workers: int) -> int:
    """The largest pool whose subtree is one task. More workers need smaller tasks to end together."""
    return max(LEAST_GRAIN, min(codes // (workers * min(workers, 32)), MOST_PAIRS // codes))


def run_tasks(
    job: Job, workers: Workers, watcher: Watcher, checkpoint: Checkpoint | None = None, local: bool = True
) -> Results:
    """The result of every task of the tree."""
    codes, pegs = job.rules.secret_count, job.rules.pegs
    grain = grain_for(codes, workers.count)
    results = checkpoint.restore() if checkpoint else {}
    if results and checkpoint:
        watcher.note(f"Resuming from {len(results):,} finished tasks in {checkpoint.path}.")
    total = left = 0.0

    def follow(result: Result) -> list[Task]:
        nonlocal left
        if checkpoint and result.history not in results:
            checkpoint.add(result)
        results[result.history] = result
        later = list(_tasks_left(results, result.history, pegs, grain))
        left += sum(_weight(task.size) for task in later)
        if result.history:
            left -= _weight(int(result.nodes["pool_size"][0]))
            watcher.progress(min(1.0, 1 - left / total))
        return later

    def run_root() -> Result:
        script = opening_script(job.rules, job.strategy, job.shortcuts)
        return workers.checked(run_task(job, Task((), codes, codes if codes <= grain else ROOT_PARTS, script)))

    first_tasks = follow(results.get(()) or run_root())
    total = left
    if local:  # with many colours, the first pools take more memory than the finished tree
        running = sum(task.size for task in sorted(first_tasks)[: workers.count])
        require_memory(BYTES_A_CODE * running, f"Searching {job.rules}", "Use fewer --jobs, pegs or colours.")
    workers.map(partial(run_task, job), first_tasks, follow)
    return results


def _tasks_left(results: Results, history: History, pegs: int, grain: int) -> Iterator[Task]:
    for _, later, size in results[history].unfinished(pegs):
        if later in results:
            yield from _tasks_left(results, later, pegs, grain)
        else:
            yield Task(later, size, size if size <= grain else grain // 16)


def _weight(size: int) -> float:
    """A subtree's work: each of its levels takes about the same time for each code."""
    return size * math.log(size + 1)


def in_order(results: Results, pegs: int, history: History = ()) -> Iterator[Nodes]:
    """Slices of the results which, end to end, are the tree."""
    nodes, start = results[history].nodes, 0
    for row, later, _ in results[history].unfinished(pegs):
        if row > start:
            yield nodes[start:row]
        yield from in_order(results, pegs, later)
        start = row + 1
    if start < len(nodes):
        yield nodes[start:]
