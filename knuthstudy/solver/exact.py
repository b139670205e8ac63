"""`optimal` and `lookahead`: first probes are tried in turn, and all workers race on each of their parts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from knuthstudy.errors import BadInput, NoTree
from knuthstudy.kernels.exact.bounds import counting_bound
from knuthstudy.kernels.exact.memo import MOST_BYTES
from knuthstudy.kernels.exact.parts import part_budget, settle
from knuthstudy.kernels.exact.search import IMPOSSIBLE, PART
from knuthstudy.kernels.pools import pool_size
from knuthstudy.kernels.version import SEARCH_VERSION
from knuthstudy.rules.game import Code, History, Rules
from knuthstudy.rules.nodes import Nodes
from knuthstudy.rules.packing import unpack
from knuthstudy.rules.strategy import Strategy
from knuthstudy.solver.backends import thread_count
from knuthstudy.solver.checkpoint import Checkpoint
from knuthstudy.solver.run import Run, Watcher
from knuthstudy.solver.splitting import in_order
from knuthstudy.solver.tasks import TASK_BYTES_PER_CODE, Job, Result, Task, opening_script, run_task, tables_of
from knuthstudy.solver.team import Team
from knuthstudy.solver.workers import Workers
from knuthstudy.tree.tree import Origin, Tree
from knuthstudy.wording import setting

# A pool's size times the game's codes, which is also the bytes of the table of replies.
SLOW_TABLE = 3000**2
LARGEST_TABLE = 2**28

Opening = tuple[Result, dict[History, int]]  # the first node, and the best probe for each of its parts


def build_exact(
    rules: Rules, strategy: Strategy, run: Run, checkpoint: Checkpoint | None = None, out: Path | None = None
) -> Tree:
    """The tree with the least total that the strategy can find."""
    with _hired(rules, strategy, run) as (job, workers):
        pieces = workers.call(lambda: _build(_team(job, (), rules.secret_count, workers, run.watcher), run.watcher))
    bound = sum(int(nodes["pool_size"].sum()) for nodes in pieces) if strategy.name == "optimal" else None
    return Tree.from_nodes(
        rules, strategy, pieces, {"search_seconds": workers.seconds}, Origin(SEARCH_VERSION, True, bound)
    )


def memory_needed(rules: Rules, strategy: Strategy, workers: int) -> int:
    """The bytes that the search of a whole game takes."""
    codes = rules.secret_count
    table = rules.probe_count * (codes + rules.colors + TASK_BYTES_PER_CODE) if strategy.name == "optimal" else 0
    return table + TASK_BYTES_PER_CODE * codes + workers * (MOST_BYTES + TASK_BYTES_PER_CODE * codes)


def choose_exact(rules: Rules, strategy: Strategy, history: History, run: Run) -> tuple[Code, bool]:
    """The probe that leads to the least total for the history's pool, and whether the search finished."""

    def search() -> int:
        size = pool_size(tables_of(rules), history)
        if size <= 2 and (strategy.max_guesses is None or len(history) + size <= strategy.max_guesses):
            return _scripted(job, Task(history, size, 0)).nodes["probe"][0]
        team = _team(job, history, size, workers, run.watcher)
        if not history:
            return _best_opening(team, run.watcher)[0].nodes["probe"][0]
        total, probe = team.race(history, team.size, IMPOSSIBLE)
        if total >= IMPOSSIBLE:
            raise _no_strategy(job, history)
        return probe

    with _hired(rules, strategy, run) as (job, workers):
        return unpack(workers.call(search), rules.pegs), True


@contextmanager
def _hired(rules: Rules, strategy: Strategy, run: Run) -> Iterator[tuple[Job, Workers]]:
    if run.scheduler is not None:
        raise BadInput(f"{strategy.name} runs on this machine's threads only. Leave out {setting('scheduler')}.")
    with Workers(thread_count(run), run.watcher) as workers:
        yield Job(rules, strategy, run.shortcuts), workers


def _team(job: Job, history: History, size: int, workers: Workers, watcher: Watcher) -> Team:
    if job.strategy.name == "optimal":
        problem = f"A proof for {size:,} codes of {job.rules}"
        if size * job.rules.secret_count > LARGEST_TABLE:
            raise BadInput(
                f"{problem} is far beyond reach. {setting('strategy', 'lookahead')} comes close without one."
            )
        if size * job.rules.secret_count > SLOW_TABLE and size > 100:
            watcher.note(f"{problem} could take very long. {setting('strategy', 'lookahead')} comes close without one.")
    return Team(job, history, size, workers)


def _build(team: Team, watcher: Watcher) -> list[Nodes]:
    root, probes = _best_opening(team, watcher)
    pegs = team.job.rules.pegs

    def subtree(task: Task) -> Result:
        script = team.script(task.history, task.size, probes[task.history]) if task.size > 2 else ()
        return _scripted(team.job, replace(task, script=script))

    tasks = [Task(history, size, size) for _, history, size in root.unfinished(pegs)]
    results = {result.history: result for result in team.map(subtree, tasks)}
    return list(in_order({(): root, **results}, pegs))


def _scripted(job: Job, task: Task) -> Result:
    """Where the script is silent a pool has at most two codes, and the lower is as good as any probe."""
    return run_task(job._replace(strategy=Strategy("simple"), shortcuts=True), task, np.zeros(1, np.uint8))


def _best_opening(team: Team, watcher: Watcher) -> Opening:
    job = team.job
    firsts = opening_script(job.rules, job.strategy, job.shortcuts) or team.first_probes()

    def report(openings: int, share: float) -> None:
        watcher.progress((openings + share) / len(firsts))

    best, budget = None, IMPOSSIBLE
    for number, first in enumerate(firsts):
        root = _scripted(job, Task((), team.size, 0, (first,)))
        total, probes = _try_opening(team, root, budget, partial(report, number))
        if total < budget:
            best, budget = (root, probes), total
    if best is None:
        raise _no_strategy(job, ())
    return best


def _try_opening(
    team: Team, root: Result, budget: int, report: Callable[[float], None]
) -> tuple[int, dict[History, int]]:
    """The first probe's total and its parts' best probes; or, as in the kernel, a bound that meets the budget."""
    left = sorted(root.unfinished(team.job.rules.pegs), key=lambda part: part[2])
    parts, probes = np.zeros(len(left), PART), {}
    for part, (_, history, size) in zip(parts, left, strict=True):
        low = counting_bound.py_func(size, team.most_parts, team.guesses_after(history))
        part["size"], part["low"], part["is_exact"] = size, low, size <= 2
    work, done = parts["size"] ** 2.0, 0.0
    for number in cycle(range(len(parts))):
        part, history, total = parts[number], left[number][1], team.size + int(parts["low"].sum())
        if total >= budget or parts["is_exact"].all():
            break
        if not part["is_exact"]:
            target = part_budget.py_func(parts, number, len(parts), budget - total, team.exhaustive)
            low, probes[history] = team.race(history, int(part["size"]), int(target))
            settle.py_func(part, low, low < target)
            done = max(done, work[: number + 1].sum() / work.sum())
            report(done)
    return total, probes


def _no_strategy(job: Job, history: History) -> NoTree:
    strategy = job.strategy
    conditions = [
        " from this point" if history else "",
        f" from the first probe {strategy.first}" if strategy.first and not history else "",
        " with only probes from the pool" if strategy.pool_only else "",
    ]
    goal = f"always wins {job.rules} within {strategy.max_guesses} guesses{''.join(conditions)}"
    if strategy.name == "optimal":
        return NoTree(f"No strategy {goal}. The search has proved it.", proven=True)
    return NoTree(
        f"lookahead found no strategy that {goal}. That proves nothing: "
        f"try a greater {setting('width')}, or {setting('strategy', 'optimal')}."
    )
