"""Benchmarks of whole processes."""

import json
import re
import sys
from functools import partial
from pathlib import Path

from measuring import AVX2, COMMAND, OURS, Settings, best_in_turn, process, row

_BASELINE = """
import joblib, numba, polars

@numba.njit(cache=True)
def trivial(x):
    return x + 1

trivial(1)
"""
_ASSEMBLY = """
import knuthstudy
from knuthstudy.kernels.grow import _grow
knuthstudy.build(5, 8)
print(*_grow.inspect_asm().values())
"""
_SCORE_ALL = """
import hashlib, timeit, knuthstudy
digits = (knuthstudy.score_all() + ord("0")).astype("uint8").tobytes()
print(*(min(timeit.repeat(job, number=1)) for job in (knuthstudy.score_all, lambda: hashlib.md5(digits).digest())))
"""


def startup(_settings: Settings) -> None:
    """Seconds for whole commands, best of five taken in turn with what each is compared to."""
    Path("baseline.py").write_text(_BASELINE)
    polars, baseline = [sys.executable, "-c", "import polars"], [sys.executable, "-c", "import baseline"]
    large = ["--pegs", "7", "--colors", "7"]
    pairs = [
        (["build"], "numba, joblib, polars and a trivial kernel", baseline),
        *(
            (words, "import polars", polars)
            for words in (["--help"], ["score", "1124", "1412"], ["stats"], ["trace", "3632"])
        ),
        (["sql", "SELECT count(*) FROM tree"], "import polars", polars),
        (["next", "--pegs", "6", "--colors", "10", "112345=1,2"], "next on 4x6", [*COMMAND, "next"]),
        (["verify", *large], "its build", [*COMMAND, "build", *large]),
        (["stats", *large], "stats on 4x6", [*COMMAND, "stats"]),
        (["trace", "7654321", *large], "trace on 4x6", [*COMMAND, "trace", "3632"]),
        (["export", "--format", "games", "--out", "games.txt", *large], "its build", [*COMMAND, "build", *large]),
    ]
    row("command", "seconds", "compared to", "seconds", "ratio", header=True)
    for words, name, other in pairs:
        theirs, ours = best_in_turn(partial(process, other), partial(process, COMMAND + words), rounds=5)
        row(f"`{' '.join(words)}`", ours.seconds, name, theirs.seconds, ours.seconds / theirs.seconds)
    ours, theirs = map(float, OURS.python(_SCORE_ALL).out.split())
    row("`score_all()`", ours, "the md5 of its result", theirs, ours / theirs)


def memory(settings: Settings) -> None:
    """One build each. Peak MB against 300 + 100 a worker + 48 a million codes; seconds against 1.25 searches + 4x6."""
    default = best_in_turn(partial(process, [*COMMAND, "build"]))[0].seconds
    columns = "total", "worst", "bound MB", "build MB", "stats MB", "trace MB", "verify MB"
    row("game", *columns, "search s", "process s", "allowed s", "verify s", header=True)
    for case in settings.cases("4x35 6x10:112345 7x8:1122345"):
        build = process([*COMMAND, "build", *case.options(), "--jobs", str(settings.jobs), "--json"])
        facts = json.loads(build.out)
        reads = [
            process([*COMMAND, *words, *case.options()])
            for words in (["stats"], ["trace", facts["first"][::-1]], ["verify"])
        ]
        bound, searching = 300 + 100 * settings.jobs + 48 * facts["codes"] / 1e6, facts["search_seconds"]
        peaks = [run.megabytes for run in (build, *reads)]
        times = searching, build.seconds, 1.25 * searching + default, reads[-1].seconds
        row(str(case), facts["total_guesses"], facts["max_guesses"], bound, *peaks, *times)


def estimates(settings: Settings) -> None:
    """`build --dry-run` beside one whole build."""
    columns = "seconds", "MB of memory", "MB of file"
    row("game", "dry run's seconds", *(f"{kind}{name}" for name in columns for kind in ("estimated ", "")), header=True)
    for case in settings.cases("4x35 5x15 6x11 7x8 8x5 9x4 7x10n"):
        words = ["build", *case.options(), "--jobs", str(settings.jobs), "--out", "tree.parquet"]
        dry, real = OURS.command(*words, "--dry-run", "--json"), OURS.command(*words)
        seconds, memory_bytes, file_bytes = json.loads(dry.out).values()
        sizes = memory_bytes / 1e6, real.megabytes, file_bytes / 1e6, Path("tree.parquet").stat().st_size / 1e6
        row(str(case), dry.seconds, seconds, real.seconds, *sizes)


def vectors(_settings: Settings) -> None:
    """Vector instructions in the compiled search, on x86-64."""
    patterns = {
        "512-bit": "%zmm",
        "256-bit": "%ymm",
        "128-bit": "%xmm",
        "byte shuffles": "pshufb",
        "byte popcounts": "popcntb",
    }
    row("compiled for", *patterns, header=True)
    for name, target in {"this processor": {}, "AVX2": AVX2, "generic": {"NUMBA_CPU_NAME": "generic"}}.items():
        assembly = OURS.python(_ASSEMBLY, NUMBA_CACHE_DIR=f"empty-{name}", **target).out
        row(name, *(len(re.findall(f"(?m)^.*{pattern}", assembly)) for pattern in patterns.values()))
