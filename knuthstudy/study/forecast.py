"""What a study will take, said before it starts."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.solver.estimate import estimate_build
from knuthstudy.study.plan import StudyPlan
from knuthstudy.study.results import earlier_result
from knuthstudy.wording import clock, counted

# Measured on two cores. Sampling a search takes about two seconds, which is longer than a smaller game's whole build.
CASE_SECONDS, CODE_SECONDS = 0.02, 2e-6
SAMPLED_CODES, SAMPLED_PLAIN_CODES = 1_500_000, 20_000  # the second is for what may not suit the scan


def forecast(plan: StudyPlan, folder: Path, run: Run) -> str:
    """The cases of a study in this folder, those that have a result already, and what the others will take."""
    left = [case for case in plan.cases if not earlier_result(case, folder)]
    cases, reused = counted(len(plan.cases) + len(plan.failures), "case"), len(plan.cases) - len(left)
    quick = Counter((case.rules, _typical(case.strategy)) for case in left if not case.strategy.kind.is_exact)
    times = [f"about {clock(max(sum(count * _search_seconds(*each, run) for each, count in quick.items()), 1))}"]
    limits = [case.time_limit for case in left if case.strategy.kind.is_exact]  # whose time cannot be told
    if given := [*filter(None, limits)]:
        times.append(f"up to {clock(max(sum(given), 1))} for {counted(len(given), 'exact search')} with a time limit")
    if None in limits:
        times.append(f"{counted(limits.count(None), 'exact search')} with no time limit")
    cases += f", {reused:,} of them done earlier" * bool(reused)
    compiling = " On first use, compiling adds up to two minutes." * bool(left)
    return f"{cases}. Estimated time: {', plus '.join(times)}.{compiling}"


def _search_seconds(rules: Rules, strategy: Strategy, run: Run) -> float:
    """The time of a one-step search."""
    may_be_plain = rules.secrets or rules.blacks_only or strategy.cost
    with suppress(BadInput, MemoryError):  # such a case fails in its turn
        if rules.probe_count > (SAMPLED_PLAIN_CODES if may_be_plain else SAMPLED_CODES):
            run.watcher.begin(f"Estimating {rules}", None)
            return estimate_build(rules, strategy, run).seconds or 0
    return CASE_SECONDS + CODE_SECONDS * rules.secret_count


def _typical(strategy: Strategy) -> Strategy:
    """One strategy for all first probes and seeds, which are taken to change the time little."""
    return replace(strategy, first=None, seed=None if strategy.seed is None else 0)
