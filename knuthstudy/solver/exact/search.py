"""The exact strategies: the tree with the least total or worst case, or the best that a time limit allows."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from knuthstudy.errors import BadInput, NoAnswer, NoTree
from knuthstudy.kernels.jit.version import SEARCH_VERSION
from knuthstudy.kernels.pools import pool_after, pool_size
from knuthstudy.memory import require_memory
from knuthstudy.rules.codes import unpack
from knuthstudy.rules.game import Code, History, Rules
from knuthstudy.rules.strategy import Goal, Strategy
from knuthstudy.run import Run
from knuthstudy.solver.exact.agenda import saved_ledger
from knuthstudy.solver.exact.least_total import Passes
from knuthstudy.solver.exact.least_worst import Caps
from knuthstudy.solver.exact.ledger import Ledger, first_probe_of, nodes_in, total_of, worst_of
from knuthstudy.solver.exact.methods import Optimal, job_for
from knuthstudy.solver.exact.task import ExactJob
from knuthstudy.solver.one_step import OneStepAgenda
from knuthstudy.solver.task import Job, tables_of
from knuthstudy.text.descriptions import limits_in_words
from knuthstudy.tree.header import Origin
from knuthstudy.tree.records import nodes_of
from knuthstudy.tree.tree import Tree, load
from knuthstudy.wording import counted, setting
from knuthstudy.workers.checkpoint import Checkpoint
from knuthstudy.workers.joblib import workers_for
from knuthstudy.workers.scheduler import Workers


def build_exact(
    rules: Rules, strategy: Strategy, run: Run, checkpoint: Checkpoint | None = None, out: Path | None = None
) -> Tree:
    """The strategy's tree. Of a stopped search and a sound file at `out`, it has the better tree and bound."""
    earlier, earlier_origin = _tree_at(out, rules, strategy)
    job = job_for(rules, strategy, run.shortcuts, (), rules.secret_count)
    agenda, seconds = _searched(job, run, checkpoint, earlier)
    tree, origin = agenda.tree, Origin(SEARCH_VERSION, agenda.ledger.is_finished, agenda.lower_bound)
    if earlier and not origin.finished:
        tree = min(earlier, tree or earlier, key=partial(_figures, strategy))
        is_sound = earlier_origin.search and (earlier_origin.lower_bound or 0) <= _figures(strategy, tree)[0]
        has_higher_bound = (earlier_origin.lower_bound or 0) > (origin.lower_bound or 0)
        if is_sound and tree is earlier and (earlier_origin.finished or has_higher_bound):
            run.watcher.note(f"{out} holds the result of a search that got further, and stays as it is.")
            origin = earlier_origin
        elif is_sound and has_higher_bound:
            run.watcher.note(f"{out} gets a better tree, and keeps the higher bound of an earlier search.")
            origin = replace(earlier_origin, finished=False)
    if not tree:
        raise _no_tree(job, agenda.ledger.is_finished)
    effort: dict[str, Any] = {"search_seconds": seconds, "pools_searched": agenda.ledger.pools}
    if isinstance(agenda, Passes) and strategy.kind.proves and origin.lower_bound == agenda.lower_bound:
        effort["first_probes"] = agenda.first_probes(first_probe_of(tree))
    return Tree.from_nodes(rules, strategy, [nodes_in(tree)], effort, origin)


def choose_exact(rules: Rules, strategy: Strategy, history: History, run: Run) -> tuple[Code, bool]:
    """The strategy's probe for the history's pool, and whether the search for it finished."""
    size = pool_size(tables_of(rules), history) if history else rules.secret_count
    if history and size <= 2 and len(history) + size <= (strategy.max_guesses or np.inf):
        return unpack(pool_after(tables_of(rules), history, size)["code"].min(), rules.pegs), True
    job = job_for(rules, strategy, run.shortcuts, history, size)
    agenda, _ = _searched(job, replace(run, scheduler=None), None, b"")
    if not agenda.tree:
        raise _no_tree(job, agenda.ledger.is_finished)
    return unpack(first_probe_of(agenda.tree), rules.pegs), agenda.ledger.is_finished


def _searched(job: ExactJob, run: Run, checkpoint: Checkpoint | None, earlier: bytes) -> tuple[Caps | Passes, float]:
    with workers_for(run) as workers:
        if workers.is_local:
            has_table = isinstance(job, Optimal) and job.has_table
            other = setting("strategy", "lookahead") + " at its usual width" if has_table else "A smaller game"
            what = f"{job.strategy.name} on {counted(job.size, 'code')} of {job.rules}"
            require_memory(job.memory_needed(workers.count), what, f"{other} needs far less.")
        agenda = _work_through(job, workers, run, checkpoint, earlier)
    agenda.wind_up()
    return agenda, workers.seconds


def _work_through(
    job: ExactJob, workers: Workers, run: Run, checkpoint: Checkpoint | None, earlier: bytes
) -> Caps | Passes:
    """`optimal` under a cap first asks `least-worst` for any tree within it, unless compiling that takes longer."""
    kind, saved = job.strategy.kind, saved_ledger(checkpoint, workers.watcher)
    tests_cap = kind.proves and job.strategy.max_guesses and job.size > run.tuning.plain_game and job.shortcuts
    if not isinstance(saved, Ledger):
        if kind.goal is Goal.WORST_CASE or (tests_cap and not earlier):
            strategy = replace(job.strategy, name="least-worst")
            cap_job = job_for(job.rules, strategy, job.shortcuts, job.history, job.size)
            workers.run(cap_job, caps := Caps(cap_job, workers, run, checkpoint, saved))
            if kind.goal is Goal.WORST_CASE or not caps.tree:
                return caps
            earlier = caps.tree
        saved = None
    if kind.proves and not (earlier or job.history) and job.size > run.tuning.slow_start:
        earlier = _entropy_tree(job, workers, run)
    assert isinstance(job, Optimal)
    workers.run(job, passes := Passes(job, workers, run, checkpoint, saved, earlier))
    return passes


def _entropy_tree(job: ExactJob, workers: Workers, run: Run) -> bytes:
    """The nodes of `entropy`'s tree, if that keeps the cap."""
    strategy = Strategy("entropy", job.strategy.first, job.strategy.pool_only)
    pieces = OneStepAgenda(Job(job.rules, strategy, replace(run, shortcuts=True)), workers).grow()
    tree = b"".join(piece.tobytes() for piece in pieces)
    return tree if worst_of(tree) <= (job.strategy.max_guesses or np.inf) else b""


def _tree_at(path: Path | None, rules: Rules, strategy: Strategy) -> tuple[bytes, Origin]:
    """The nodes of the file's tree, if it has these settings and is sound."""
    with suppress(BadInput, NoAnswer):
        if path and path.is_file() and ((tree := load(path)).rules, tree.strategy) == (rules, strategy):
            tree.verify()
            return b"".join(nodes_of(batch, rules).tobytes() for batch in tree.batches()), tree.origin
    return b"", Origin()


def _figures(strategy: Strategy, tree: bytes) -> tuple[int, ...]:
    """What makes one tree better than another."""
    return (worst_of(tree),) if strategy.kind.goal is Goal.WORST_CASE else (total_of(tree), worst_of(tree))


def _no_tree(job: ExactJob, is_finished: bool) -> NoTree:
    goal = f"always wins {job.rules}{limits_in_words(job.strategy, is_under_way=bool(job.history))}"
    if not is_finished:
        return NoTree(f"The time ran out before a strategy was found that {goal}. That proves nothing: allow more.")
    if job.strategy.kind.proves:
        return NoTree(f"No strategy {goal}. The search has proved it.", proven=True)
    return NoTree(
        f"lookahead found no strategy that {goal}. That proves nothing: try a greater {setting('width')}, "
        f"or {setting('strategy', 'least-worst')}."
    )
