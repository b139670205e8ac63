"""Benchmarks of the search alone."""

import heapq
import math
from collections import defaultdict
from functools import partial
from statistics import geometric_mean
from unittest.mock import patch

from measuring import Case, Settings, best_in_turn, peer_seconds, row, search, spike_seconds


def _compare(settings: Settings, usual: str, strategies: list[str], with_spike: bool) -> None:
    rivals = ["spike"] * with_spike + [peer.name for peer in settings.peers]
    row(
        "game",
        "strategy",
        "total",
        "ours",
        *(f"{name}{kind}" for name in rivals for kind in ("", " / ours")),
        header=True,
    )
    ratios = []
    for case in settings.cases(usual):
        for strategy in strategies:
            spike = partial(spike_seconds, case, settings.jobs) if with_spike else float
            ours, spike_time = best_in_turn(partial(search, case, strategy, settings.jobs), spike)
            peers = [peer_seconds(peer, case._replace(first=ours.first), strategy, settings) for peer in settings.peers]
            times = [spike_time] * with_spike + peers
            ratios.append([seconds / ours.seconds for seconds in times])
            row(
                str(case),
                strategy,
                ours.total,
                ours.seconds,
                *(x for pair in zip(times, ratios[-1], strict=True) for x in pair),
            )
    if rivals:
        known = [[ratio for ratio in column if not math.isnan(ratio)] for column in zip(*ratios, strict=True)]
        row(
            "geometric mean",
            "",
            "",
            "",
            *(x for column in known for x in ("", geometric_mean(column) if column else "-")),
        )


def knuth(settings: Settings) -> None:
    """Seconds for Knuth's rule: ours and the spike's without start-up, best of three; a peer's whole command, once."""
    cases = "4x15:1123 5x8:11223 5x10:12345 5x12:12345 6x6:111234 6x8:112234 7x5:1112234 8x4:11122334"
    _compare(settings, cases, ["knuth"], with_spike=True)


def strategies(settings: Settings) -> None:
    """Seconds for the summed costs. The spike's time is for Knuth's rule on the same game."""
    cases = "5x8:11223 5x10:12345 6x6:111234 5x10n"
    _compare(settings, cases, ["most-parts", "expected-size", "entropy"], with_spike=True)


def exact(settings: Settings) -> None:
    """Seconds to prove the least total."""
    _compare(settings, "4x7 3x10 5x5 4x9n 4x10n", ["optimal"], with_spike=False)


def workers(settings: Settings) -> None:
    """Seconds for Knuth's rule with one worker and with several, best of five."""
    row("game", "1 worker", f"{settings.jobs} workers", "ratio", header=True)
    for case in settings.cases("6x8:112234"):
        one, many = best_in_turn(*(partial(search, case, "knuth", jobs) for jobs in (1, settings.jobs)), rounds=5)
        row(str(case), one.seconds, many.seconds, one.seconds / many.seconds)


def balance(settings: Settings) -> None:
    """Tasks cut for 64 workers are run and timed here, and then replayed in the solver's order on 64 imagined ones."""
    row("game", "tasks", "task seconds", "seconds on 64", "busy", "serial seconds", "busy with those", header=True)
    for case in settings.cases("7x10:1122345"):
        times = _task_times(case, settings.jobs, 64)
        serial = times.pop(())[1]
        span, work = _span(times, 64), sum(seconds for _, seconds in times.values())
        overall = (work + serial) / 64 / (span + serial)
        row(str(case), len(times), work, span, f"{work / 64 / span:.0%}", serial, f"{overall:.0%}")


def _task_times(case: Case, jobs: int, planned_workers: int) -> dict[tuple, tuple[int, float]]:
    """The pool size and seconds of each task, by history."""
    import knuthstudy
    from knuthstudy.rules.game import make_rules
    from knuthstudy.rules.strategy import make_strategy
    from knuthstudy.solver import splitting
    from knuthstudy.solver.run import Run
    from knuthstudy.solver.tasks import Job
    from knuthstudy.solver.workers import hired

    knuthstudy.build()
    rules, run = make_rules(case.pegs, case.colors, no_repeats=not case.repeats), Run(jobs)
    grain = splitting.grain_for(rules.secret_count, planned_workers)
    with hired(run) as team, patch.object(splitting, "grain_for", lambda *_: grain):
        job = Job(rules, make_strategy(rules, first=case.first), True, team.stop)
        results = team.drive(lambda: splitting.run_tasks(job, team, run.watcher))
    return {history: (int(result.nodes["pool_size"][0]), result.effort.seconds) for history, result in results.items()}


def _span(times: dict[tuple, tuple[int, float]], workers: int) -> float:
    """When the last task ends, if each can be sent once its parent has ended, the largest first."""
    from knuthstudy.solver.workers import tasks_in_flight

    children = defaultdict(list)
    for history, (size, _) in times.items():
        children[history[:-1]].append((-size, history))
    now, free, waiting, sent = 0.0, [0.0] * workers, sorted(children[()]), []
    while waiting or sent:
        while waiting and len(sent) < tasks_in_flight(workers):
            history = heapq.heappop(waiting)[1]
            end = max(now, free[0]) + times[history][1]
            heapq.heapreplace(free, end)
            heapq.heappush(sent, (end, history))
        now, history = heapq.heappop(sent)
        for child in children[history]:
            heapq.heappush(waiting, child)
    return now
