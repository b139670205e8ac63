"""One node of a strategy, for any history."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.pools import MEMBER, Pool, pool_after, pool_size
from knuthstudy.memory import require_memory
from knuthstudy.rules.game import Code, History, Reply, Rules
from knuthstudy.rules.openings import first_parts
from knuthstudy.rules.packing import unpack, unpack_all
from knuthstudy.rules.scoring import replies_to
from knuthstudy.rules.strategy import EXACT, Strategy
from knuthstudy.solver.exact import choose_exact
from knuthstudy.solver.run import Run
from knuthstudy.solver.tasks import TASK_BYTES_PER_CODE, Job, Task, run_task, tables_of
from knuthstudy.solver.workers import Workers

_BLOCK = 2**16  # codes scored at a time, so that memory does not grow with the pool


class Choice(NamedTuple):
    """A strategy's probe for a pool."""

    probe: Code
    finished: bool  # False if a time limit stopped the search
    parts: dict[Reply, int]
    lowest: list[int]  # the first packed codes of the pool


def search_node(rules: Rules, strategy: Strategy, history: History, run: Run, listed: int) -> Choice | None:
    """The strategy's choice after the turns, with that many codes of the pool. None if no code fits."""
    if not history and strategy.name in EXACT:
        probe, finished = choose_exact(rules, strategy, history, run)
        return Choice(probe, finished, first_parts(probe, rules), [])
    with Workers(1, run.watcher) as workers:
        pool = workers.call(partial(_pool, rules, history))
        if not len(pool):
            return None
        if any(turn.reply == rules.win for turn in history):
            probe, finished = unpack(pool["code"][0], rules.pegs), True
        elif strategy.name in EXACT:
            probe, finished = choose_exact(rules, strategy, history, run)
        else:
            job, task = Job(rules, strategy, run.shortcuts), Task(history, len(pool), largest=0)
            nodes = workers.call(partial(run_task, job, task, workers.stop)).nodes
            probe, finished = unpack(nodes["probe"][0], rules.pegs), True
    return Choice(probe, finished, _part_sizes(pool["code"], probe, rules), _lowest(pool, listed))


def lowest_codes(rules: Rules, history: History, limit: int | None, run: Run) -> list[int]:
    """The packed codes that fit the turns, in order: all of them, or the first `limit`."""
    with Workers(1, run.watcher) as workers:
        return _lowest(workers.call(partial(_pool, rules, history)), limit)


def part_sizes(rules: Rules, history: History, probe: Code, run: Run) -> dict[Reply, int]:
    """The number of codes that fit the turns and give each reply to the probe."""
    if not history:
        return first_parts(probe, rules)
    with Workers(1, run.watcher) as workers:
        return _part_sizes(workers.call(partial(_pool, rules, history))["code"], probe, rules)


def _pool(rules: Rules, history: History) -> Pool:
    size = pool_size(tables_of(rules), history)
    require_memory(size * (TASK_BYTES_PER_CODE + MEMBER.itemsize), f"A pool of {size:,} codes")
    return pool_after(tables_of(rules), history, size)


def _lowest(pool: Pool, limit: int | None) -> list[int]:
    codes = pool["code"]
    return np.sort(codes if limit is None or limit >= len(codes) else np.partition(codes, limit)[:limit]).tolist()


def _part_sizes(codes: NDArray[np.int64], probe: Code, rules: Rules) -> dict[Reply, int]:
    sizes, numbers = Counter[Reply](), np.array(rules.reply_numbers)
    for start in range(0, len(codes), _BLOCK):
        secrets = unpack_all(codes[start : start + _BLOCK], rules.pegs)
        blacks, whites = replies_to(secrets, np.array(probe, np.uint8)[:, None])
        sizes.update(dict(zip(rules.replies, np.bincount(numbers[blacks, blacks + whites]).tolist(), strict=False)))
    return +sizes
