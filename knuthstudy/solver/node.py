"""One node of a strategy, for any history."""

from bisect import insort
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from knuthstudy.errors import BadInput
from knuthstudy.kernels.grow import grow
from knuthstudy.kernels.pools import MEMBER, Pool, pool_after, pool_size
from knuthstudy.kernels.pricing import WHOLE, Share
from knuthstudy.kernels.ranking import best_probes
from knuthstudy.memory import require_memory
from knuthstudy.rules.codes import pack, texts_of, unpack
from knuthstudy.rules.game import Code, History, Reply, Rules
from knuthstudy.rules.nodes import Nodes
from knuthstudy.rules.openings import first_parts
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.solver.exact.search import choose_exact
from knuthstudy.solver.task import TASK_BYTES_PER_CODE, Job, counter_for, tables_of
from knuthstudy.workers.joblib import thread_count
from knuthstudy.workers.scheduler import Stop, Workers

STEPS = 12  # of the progress, if the shares' surveys of the pool add no more than a fifth to the work


class Decision(NamedTuple):
    """A strategy's probe for a pool."""

    probe: Code
    finished: bool  # False if a time limit stopped the search
    parts: dict[Reply, int]
    lowest: list[str]  # the first codes of the pool


class _Best(NamedTuple):
    """The best probe of some candidates: its cost and rank, and its node followed by one for each part."""

    cost: int
    rank: int
    nodes: Nodes


def search_node(rules: Rules, strategy: Strategy, history: History, run: Run, listed: int) -> Decision | None:
    """The strategy's choice after the turns, with that many codes of the pool. None if no code fits."""
    is_small = not strategy.kind.is_exact and rules.probe_count <= run.tuning.plain_game
    return (_kept_decision if is_small else _decision)(rules, strategy, history, run, listed)


def _decision(rules: Rules, strategy: Strategy, history: History, run: Run, listed: int) -> Decision | None:
    if not history and strategy.kind.is_exact:
        probe, finished = choose_exact(rules, strategy, history, run)
        return Decision(probe, finished, first_parts(probe, rules), rules.first_secrets(listed))
    pool = _pool(rules, history, run)
    if not len(pool):
        return None
    if won := [probe for probe, reply in history if reply == rules.win]:
        probe, finished, parts = won[0], True, {rules.win: 1}
    elif strategy.kind.is_exact:
        probe, finished = choose_exact(rules, strategy, history, run)
        parts = _cut(rules, pool, probe, run)
    else:
        nodes = _cheapest(Job(rules, strategy, run), history, pool).nodes
        probe, finished, parts = unpack(nodes["probe"][0], rules.pegs), True, _parts(nodes, rules)
    return Decision(probe, finished, parts, _lowest(pool, listed, rules))


_kept_decision = lru_cache(maxsize=2048)(_decision)  # a program that plays many games meets the same pools again


def lowest_codes(rules: Rules, history: History, limit: int | None, run: Run) -> list[str]:
    """The codes that fit the turns, in order: all of them, or the first `limit`."""
    return _lowest(_pool(rules, history, run), limit, rules)


def part_sizes(rules: Rules, history: History, probe: Code, run: Run) -> dict[Reply, int]:
    """The number of codes that fit the turns and give each reply to the probe."""
    pool = _pool(rules, history, run)
    return _cut(rules, pool, probe, run) if len(pool) else {}


def cheapest_probes(rules: Rules, strategy: Strategy, history: History, count: int, run: Run) -> list[Code]:
    """A one-step strategy's best probes for a pool of two or more codes, in order. No two have the same figures."""
    pool, job, count = _pool(rules, history, run), Job(rules, strategy, run), min(count, rules.probe_count)
    _affordable_threads(1, len(pool))

    def rank(stop: Stop) -> list[int]:
        return best_probes(tables_of(rules), counter_for(job, len(pool), WHOLE, stop), pool, history, count)

    return [unpack(probe, rules.pegs) for probe in _call(rank, rules, run)]


def _call[T](function: Callable[[Stop], T], rules: Rules, run: Run) -> T:
    """Calls a kernel so that Ctrl-C is heeded. In a small game it ends sooner than a thread starts."""
    with Workers(1, run.watcher) as workers:
        small = rules.probe_count <= run.tuning.plain_game
        return function(workers.stop) if small else workers.call(partial(function, workers.stop))


def _pool(rules: Rules, history: History, run: Run) -> Pool:
    def gather(_: Stop) -> Pool:
        tables = tables_of(rules)
        room = rules.secret_count if rules.secret_count <= run.tuning.plain_game else pool_size(tables, history)
        require_memory(2 * room * MEMBER.itemsize, f"A pool of {room:,} codes")
        return pool_after(tables, history, room)

    return _call(gather, rules, run)


def _lowest(pool: Pool, limit: int | None, rules: Rules) -> list[str]:
    codes = pool["code"]
    lowest = codes if limit is None or limit >= len(codes) else np.partition(codes, limit)[:limit]
    return texts_of(np.sort(lowest), rules)


def _cheapest(job: Job, history: History, pool: Pool) -> _Best:
    """A one-step strategy's choice. A long search is cut into shares for all the cores, if ranks can break its ties."""
    (rules, strategy, run), search = job, partial(_best_of_share, job, history, pool, ())
    if (worthwhile := len(pool) * rules.probe_count // run.tuning.thread_pairs) < 2 or strategy.ties != "member":
        _affordable_threads(1, len(pool))
        return _call(partial(search, WHOLE), rules, run)
    surveys = int(rules.probe_count // len(tables_of(rules).bags) / run.tuning.survey_arrangements)  # the scan's time
    threads = _affordable_threads(min(thread_count(run), worthwhile, surveys + 1), len(pool))
    total, results = threads * max(1, min(STEPS, surveys // 5) // threads), list[_Best]()

    def accept(best: _Best) -> None:
        insort(results, best, key=lambda best: best[:2])
        run.watcher.progress(len(results) / total)

    # Each share has to beat the best probe of those that have ended.
    shares = (Share(number, total, *results[0][:2] if results else ()) for number in range(total))
    run.watcher.progress(0)
    with Workers(threads, run.watcher) as workers:
        workers.run_each(search, shares, accept)
    return results[0]


def _affordable_threads(wanted: int, size: int) -> int:
    """As many of the threads as have room to search a pool of this size. Refuses if one has none."""
    for threads in range(wanted, 1, -1):
        with suppress(BadInput):
            require_memory(threads * size * TASK_BYTES_PER_CODE, "Searching", threads=threads)
            return threads
    require_memory(size * TASK_BYTES_PER_CODE, f"Searching {size:,} codes")
    return 1


def _best_of_share(job: Job, history: History, pool: Pool, script: tuple[int, ...], share: Share, stop: Stop) -> _Best:
    """Grows only the pool's own node. That moves no member, so that threads can share the pool."""
    counter = counter_for(job, 0 if script else len(pool), share, stop)
    nodes, *_ = grow(tables_of(job.rules), counter, pool, history, script, largest=0)
    return _Best(int(counter.best["cost"]), int(counter.best["rank"]), nodes)


def _cut(rules: Rules, pool: Pool, probe: Code, run: Run) -> dict[Reply, int]:
    """The parts of a given probe. Nothing is chosen, so the plain counter does, which compiles soonest."""
    job = Job(rules, Strategy(), Run(shortcuts=False))
    return _parts(_call(partial(_best_of_share, job, (), pool, (pack(probe),), WHOLE), rules, run).nodes, rules)


def _parts(nodes: Nodes, rules: Rules) -> dict[Reply, int]:
    blacks, whites, sizes = (nodes[field][1:].tolist() for field in ("blacks", "whites", "pool_size"))
    parts = dict(zip(map(Reply, blacks, whites, strict=True), sizes, strict=True))
    return parts | {rules.win: 1} if nodes["wins"][0] else parts
