"""What the other commands and calls take."""

import json
from functools import partial
from pathlib import Path

from measuring import Settings, best_in_turn, command, python, row

MILLION = "--pegs 6 --colors 10"
COMMANDS = [
    "--help",
    "build",
    "stats",
    "trace 3632",
    "next 1122=1,0",
    "next 1122=1,0 --top 5 --strategy optimal",
    "review 1122=1,0 1344=0,1 3526=1,2 --strategy optimal",
    f"build {MILLION}",
    f"stats {MILLION}",
    f"trace 654321 {MILLION}",
    f"verify {MILLION}",
    f"next 112345=1,2 {MILLION}",
    f"export --format games --out games.txt {MILLION}",
    f"import games.txt --format games --out imported.parquet {MILLION}",
]
_CALLS = ["tree.child(root, (1, 0))", "knuthstudy.next_probe(turns)", "knuthstudy.next_probe(turns, tree=tree)"]
_LOOP = """
import sys, timeit, knuthstudy
tree, turns = knuthstudy.build(), ["1122=1,0", "1344=0,1"]
root = tree.root
print(min(timeit.repeat(sys.argv[1], number=200, repeat=5, globals=globals())) / 200)
"""
FIRST_USES = [
    "build",
    "build --game super",
    *(f"build --strategy {name}" for name in ("optimal", "least-worst", "lookahead")),
]


def commands(_settings: Settings) -> None:
    """Whole commands, best of three."""
    row("command", "seconds", "peak MB", header=True)
    for line in COMMANDS:
        (run,) = best_in_turn(partial(command, *line.split()))
        row(f"`{line}`", run.seconds, run.megabytes)


def calls(_settings: Settings) -> None:
    """Calls in a Python loop, on 4x6 after two turns."""
    row("call", "microseconds", header=True)
    for call in _CALLS:
        row(f"`{call}`", 1e6 * float(python(_LOOP, call).out))


def compiling(_settings: Settings) -> None:
    """Commands in turn on a new installation, once each. Each compiles what the earlier ones did not need."""
    row("command", "seconds", header=True)
    for line in [*FIRST_USES, "compile"]:
        row(f"`{line}`", command(*line.split(), NUMBA_CACHE_DIR="empty").seconds)


def estimates(settings: Settings) -> None:
    """`build --dry-run` beside one whole build."""
    columns = "seconds", "MB of memory", "MB of file"
    row("game", "dry run's seconds", *(f"{kind}{name}" for name in columns for kind in ("estimated ", "")), header=True)
    for case in settings.cases("4x35 6x11 9x4 7x10n"):
        words = ["build", *case.options(), "--jobs", str(settings.jobs), "--out", "tree.parquet"]
        dry, real = command(*words, "--dry-run", "--json"), command(*words)
        seconds, memory_bytes, file_bytes = json.loads(dry.out).values()
        sizes = memory_bytes / 1e6, real.megabytes, file_bytes / 1e6, Path("tree.parquet").stat().st_size / 1e6
        row(str(case), dry.seconds, seconds, real.seconds, *sizes)
