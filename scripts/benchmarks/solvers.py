"""Whole commands that build a tree, beside those of other solvers."""

import csv
import json
import math
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from measuring import AVX2, Case, Process, Settings, best_in_turn, command, peer_seconds, row

PUBLISHED = Path(__file__).resolve().parents[2] / "tests/data/published-knuth-totals.csv"
QUICK = 5  # seconds: a command that takes longer is run only once


def knuth(settings: Settings) -> None:
    """Seconds for Knuth's rule."""
    _compare(settings, "4x15:1123 5x8:11223 5x10:12345 6x6:111234 7x5:1112234", ["knuth"])


def strategies(settings: Settings) -> None:
    """Seconds for the other one-step strategies."""
    _compare(settings, "5x8:11223 6x6:111234", ["most-parts", "expected-size", "entropy"])


def large(settings: Settings) -> None:
    """Seconds for Knuth's rule on larger games, beside those published for a GPU."""
    published = {
        Case(int(line["pegs"]), int(line["colors"]), True, line["first"]): float(line["rtx4090_seconds"])
        for line in csv.DictReader(PUBLISHED.read_text("utf-8").splitlines())
    }
    ratios = "4090 / search", "4090 / AVX2", "4090 / command"
    row("game", "total", "search", "AVX2", "command", "peak MB", "RTX 4090", *ratios, header=True)
    for case in settings.cases("5x12:12345 8x5:11122334 5x15:11234 7x7:1122334 6x10:112345 7x8:1122345 7x10:1122345"):
        ours, gpu = _build(case, "knuth", settings.jobs), published.get(case, math.nan)
        facts = json.loads(ours.out)
        times = facts["search_seconds"], _with_avx2(case, "knuth", settings.jobs), ours.seconds
        row(str(case), facts["total_guesses"], *times, ours.megabytes, gpu, *(gpu / seconds for seconds in times))


def optimal(settings: Settings) -> None:
    """Seconds to prove the least total."""
    _compare(settings, "4x7 3x10 5x5 4x9n 4x10n", ["optimal"])


def proofs(settings: Settings) -> None:
    """Seconds to prove the least total of larger games."""
    _compare(settings._replace(peers=[]), "6x4 4x9 4x11n 5x6 4x10 5x7", ["optimal"])


def least_worst(settings: Settings) -> None:
    """Seconds to prove the least worst case."""
    _compare(settings._replace(peers=[]), "4x9 4x11 5x7 6x5 7x4 5x9 4x12 5x8", ["least-worst"])


def _compare(settings: Settings, usual: str, names: list[str]) -> None:
    rivals = [f"{peer.name}{kind}" for peer in settings.peers for kind in ("", " / command")]
    row("game", "strategy", "total", "worst", "search", "AVX2", "command", "peak MB", *rivals, header=True)
    ratios = []
    for case in settings.cases(usual):
        for name in names:
            ours = _build(case, name, settings.jobs)
            facts = json.loads(ours.out)
            times = [peer_seconds(peer, case._replace(first=facts["first"]), name, settings) for peer in settings.peers]
            ratios.append([seconds / ours.seconds for seconds in times])
            searches = facts["search_seconds"], _with_avx2(case, name, settings.jobs)
            figures = facts["total_guesses"], facts["max_guesses"], *searches, ours.seconds
            theirs = (figure for pair in zip(times, ratios[-1], strict=True) for figure in pair)
            row(str(case), name, *figures, ours.megabytes, *theirs)
    if rivals:
        known = [[ratio for ratio in column if not math.isnan(ratio)] for column in zip(*ratios, strict=True)]
        means = (cell for column in known for cell in ("", geometric_mean(column) if column else "-"))
        row("geometric mean", *[""] * 7, *means)


def _with_avx2(case: Case, strategy: str, jobs: int) -> float:
    return json.loads(_build(case, strategy, jobs, **AVX2).out)["search_seconds"]


def _build(case: Case, strategy: str, jobs: int, **env: str) -> Process:
    """The best of three, each to an empty folder, since `optimal` would start from an earlier file."""
    words = "build", *case.options(), "--strategy", strategy, "--jobs", str(jobs), "--json"
    build = partial(command, *words, fresh=True, **env)
    first = build()
    return first if first.seconds > QUICK else min(first, *best_in_turn(build, rounds=2))
