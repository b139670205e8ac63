"""Benchmarks of what users wait for, each beside an earlier release."""

import math
import subprocess
import time
from functools import partial
from statistics import geometric_mean

from measuring import AVX2, OURS, Case, Install, Settings, best_in_turn, row, search

ONE_STEP = {
    "knuth": "4x20:1234 5x12:12345 6x9:112234 7x7:1122334",
    "entropy": "5x10:12345",
    "most-parts": "6x7:112234",
    "expected-size": "7x5:1112234",
}
FEW_BAGS = {"knuth": "8x5:11122334 9x4:111222334 7x10n 8x9n"}

_LOOP = """
import sys, timeit, knuthstudy
built = knuthstudy.build()
built.save("loop.parquet")
loaded, turns = knuthstudy.load("loop.parquet"), ["1122=1,0", "1344=0,1"]
built_root, loaded_root = built.root, loaded.root
print(min(timeit.repeat(sys.argv[1], number=200, repeat=5, globals=globals())) / 200)
"""
_CALLS = {
    "`child` on a built 4x6 tree": "built.child(built_root, (1, 0))",
    "`child` on a loaded 4x6 tree": "loaded.child(loaded_root, (1, 0))",
    "`next_probe` on 4x6 after two turns": "knuthstudy.next_probe(turns)",
    "the same with `tree=`": "knuthstudy.next_probe(turns, tree=loaded)",
}


def one_step(settings: Settings) -> None:
    """Seconds for one-step searches, without start-up; best of three."""
    _race(settings, ONE_STEP)


def few_bags(settings: Settings) -> None:
    """Seconds for games with few bags, as for one-step: on this processor, and then compiled for AVX2."""
    _race(settings, FEW_BAGS)
    print()
    _race(settings, FEW_BAGS, **AVX2)


def _race(settings: Settings, suite: dict[str, str], **env: str) -> None:
    row("game", "strategy", "ours", "release", "release / ours", header=True)
    ratios = []
    for strategy, cases in suite.items():
        for case in settings.cases(cases):
            measures = (partial(search, case, strategy, settings.jobs, each, **env) for each in settings.installs)
            ours, theirs = _padded([result.seconds for result in best_in_turn(*measures)])
            ratios.append(theirs / ours)
            row(str(case), strategy, ours, theirs, ratios[-1])
    row("geometric mean", "", "", "", geometric_mean(ratios) if settings.release else math.nan)


def calls(settings: Settings) -> None:
    """Milliseconds for a call in a Python loop."""
    row("call", "ours", "release", "release / ours", header=True)
    for name, call in _CALLS.items():
        ours, theirs = _padded([1000 * float(each.python(_LOOP, call).out) for each in settings.installs])
        row(name, ours, theirs, theirs / ours)


def waits(settings: Settings) -> None:
    """Seconds and peak MB of whole commands, once each. The release needs 5 GB."""
    million = Case.read("6x10:112345").options()
    OURS.command("build", *million, "--out", "million.parquet")
    for form in ("games", "knuth"):
        OURS.command("export", "million.parquet", "--format", form, "--out", f"{form}.txt")
    lines = [
        "build --pegs 6 --colors 10 --first 112345",
        "next",
        "next --pegs 10 --colors 6",
        "next --pegs 8 --colors 11",
        "next --pegs 10 --colors 6 1112223344=2,3",
        "import games.txt --format games --pegs 6 --colors 10 --out imported.parquet",
        "import knuth.txt --format knuth --pegs 6 --colors 10 --out imported.parquet",
    ]
    row("command", "seconds", "MB", "release's seconds", "release's MB", header=True)
    firsts = [each.command("build", NUMBA_CACHE_DIR=f"empty-{n}") for n, each in enumerate(settings.installs)]
    row("the first `build` ever", *_padded([figure for run in firsts for figure in run[:2]], 4))
    for each in settings.installs:  # compiles what the commands below use
        each.command("next", "--pegs", "6", "--colors", "8", "112233=1,1")
    for line in lines:
        runs = [each.command(*line.split()) for each in settings.installs]
        row(f"`{line}`", *_padded([figure for run in runs for figure in run[:2]], 4))
    ours, theirs = _padded([_quitting(each) for each in settings.installs])
    row("`play` on 8x11: one guess and `quit`, stopped at 30 s", ours, "", theirs, "")


def _quitting(install: Install) -> float:
    words, started = install.words("play", "--pegs", "8", "--colors", "11", "--seed", "1"), time.perf_counter()
    try:
        subprocess.run(words, input=b"11223344\nquit\n", stdout=subprocess.DEVNULL, env=install.env, timeout=30)
    except subprocess.TimeoutExpired:
        return math.inf
    return time.perf_counter() - started


def _padded(figures: list[float], count: int = 2) -> list[float]:
    """With blanks for a release that was not given."""
    return figures + [math.nan] * (count - len(figures))
