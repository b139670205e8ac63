"""One node of a strategy, for any history."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.pools import MEMBER, pool_after, pool_size
from knuthstudy.memory import require_memory
from knuthstudy.rules.game import Code, History, Rules
from knuthstudy.rules.packing import unpack
from knuthstudy.rules.strategy import EXACT, Strategy
from knuthstudy.solver.run import Run
from knuthstudy.solver.tasks import TASK_BYTES_PER_CODE, Job, Task, opening_script, run_task, tables_of
from knuthstudy.solver.workers import Stop, Workers

_PLAIN_RUN = Run()


def find_pool(rules: Rules, history: History, run: Run = _PLAIN_RUN) -> NDArray[np.int64]:
    """The packed codes that fit the history, in order."""

    def search() -> NDArray[np.int64]:
        size = _affordable_size(rules, history, MEMBER.itemsize + 8)
        return np.sort(pool_after(tables_of(rules), history, size)["code"])

    with Workers(1, run.watcher) as workers:
        return workers.call(search)


def choose_probe(rules: Rules, strategy: Strategy, history: History, run: Run = _PLAIN_RUN) -> Code:
    """The probe that the strategy plays after a history that some code fits."""
    if not history and (script := opening_script(rules, strategy, run.shortcuts)):
        return unpack(script[0], rules.pegs)
    if strategy.name in EXACT:
        from knuthstudy.solver.exact import choose_exact

        return choose_exact(rules, strategy, history, run)

    def search(stop: Stop) -> Code:
        task = Task(history, _affordable_size(rules, history, TASK_BYTES_PER_CODE), largest=0)
        return unpack(run_task(Job(rules, strategy, run.shortcuts), task, stop).nodes["probe"][0], rules.pegs)

    with Workers(1, run.watcher) as workers:
        return workers.call(partial(search, workers.stop))


def _affordable_size(rules: Rules, history: History, bytes_a_code: int) -> int:
    size = pool_size(tables_of(rules), history)
    require_memory(size * bytes_a_code, f"A pool of {size:,} codes")
    return size
