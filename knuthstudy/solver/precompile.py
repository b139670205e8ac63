"""Compiling every kernel ahead of its first use, by running a small search that needs each."""

from dataclasses import replace
from typing import Any

from knuthstudy.errors import BadInput
from knuthstudy.kernels.jit.compiling import can_cache
from knuthstudy.run import Run
from knuthstudy.settings import settings_of
from knuthstudy.solver.build import build_tree
from knuthstudy.solver.confirm import confirm_tree
from knuthstudy.solver.node import cheapest_probes

_SAMPLES: list[dict[str, Any]] = [
    {"colors": 2},  # the plain counter
    {"colors": 7, "ties": "random"},  # the scan
    {"colors": 3, "strategy": "least-worst"},
    {"colors": 3, "strategy": "optimal"},
    {"colors": 3, "strategy": "optimal", "pool_only": True},
    {"colors": 3, "strategy": "lookahead"},
    {"colors": 3, "strategy": "lookahead", "width": 100},  # which has `optimal`'s source too
    {"colors": 3, "strategy": "lookahead", "width": 100, "pool_only": True},
]


def compile_kernels(run: Run | None = None) -> None:
    """Compiles every kernel for this processor, and keeps it on disk, so that no later search waits for that."""
    if not can_cache():
        raise BadInput("There is no folder to keep compiled code in. Set NUMBA_CACHE_DIR to one that is writable.")
    run = replace(run or Run(), jobs=1)
    for done, keywords in enumerate(_SAMPLES, 1):
        rules, strategy, _ = settings_of(**keywords)
        run.watcher.note(f"Compiling {done} of {len(_SAMPLES)} ...")
        tree = build_tree(rules, strategy, run)
        if strategy.kind.proves:
            confirm_tree(tree, run)
        if not strategy.kind.is_exact:
            cheapest_probes(rules, strategy, (), 2, run)
