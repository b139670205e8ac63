"""Building a whole tree."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from knuthstudy.files import PathLike, check_writable
from knuthstudy.kernels.jit.version import SEARCH_VERSION
from knuthstudy.memory import require_memory
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.settings import BuildKeywords, settings_of
from knuthstudy.solver.one_step import OneStepAgenda
from knuthstudy.solver.task import Job
from knuthstudy.tree.header import Origin
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import setting
from knuthstudy.workers.checkpoint import Checkpoint, checkpoint_beside
from knuthstudy.workers.joblib import thread_count, workers_for
lazy from knuthstudy.solver.exact.search import build_exact

# Measured: writing takes a little to start with, more for each row of a batch, and then stays level.
WRITER_BYTES, BATCH_BYTES_PER_CODE, MOST_BATCH_BYTES = 50_000_000, 400, 100_000_000
TREE_BYTES_PER_CODE = 32


def build(*size: int, **keywords: Unpack[BuildKeywords]) -> Tree:
    """The complete tree of a strategy; by default Knuth's, for 4 pegs and 6 colours.

    The keywords are the options of `knuthstudy build`, and `build(5, 8)` is short for `build(pegs=5, colors=8)`.
    No config is read, and no file is written.
    """
    return build_tree(*settings_of(*size, **keywords))


def build_file(rules: Rules, strategy: Strategy, path: PathLike, run: Run) -> Tree:
    """Builds a tree and saves it, resuming an earlier build to that path."""
    out = check_writable(path)
    settings, title = (rules, strategy, run.shortcuts), f"{strategy.name} on {rules}"
    with checkpoint_beside(out, settings, title, run) as checkpoint:
        tree = build_tree(rules, strategy, run, checkpoint, out)
        tree.save(path)
    return tree


def build_tree(
    rules: Rules, strategy: Strategy, run: Run, checkpoint: Checkpoint | None = None, out: Path | None = None
) -> Tree:
    """The strategy's tree, with the effort that it took."""
    if rules.probe_count <= 4 * run.tuning.least_grain and run.shortcuts and not strategy.kind.is_exact:
        run = replace(run, jobs=1)  # starting threads would take longer than they save
    threads = 1 if run.scheduler else thread_count(run)
    advice = "Use fewer pegs or colours" + (f", or lower {setting('jobs')}." if threads > 1 else ".")
    require_memory(tree_memory(rules), f"Building {rules}", advice, threads)
    if strategy.kind.is_exact:
        return build_exact(rules, strategy, run, checkpoint, out)
    with workers_for(run) as workers:
        agenda = OneStepAgenda(Job(rules, strategy, run), workers, checkpoint)
        pieces = agenda.grow()
    effort = {
        "probes_evaluated": sum(result.effort.evaluated for result in agenda.results.values()),
        "probes_excluded": sum(result.effort.excluded for result in agenda.results.values()),
        "search_seconds": workers.seconds,
    }
    return Tree.from_nodes(rules, strategy, pieces, effort, Origin(SEARCH_VERSION))


def tree_memory(rules: Rules) -> int:
    """The bytes that it takes to hold a tree and write it. The search may take more."""
    codes = rules.secret_count
    return WRITER_BYTES + min(BATCH_BYTES_PER_CODE * codes, MOST_BATCH_BYTES) + TREE_BYTES_PER_CODE * codes
