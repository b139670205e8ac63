"""Timing our search, whole processes and peers."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+ssse3,+avx2,+bmi,+bmi2,+popcnt,+lzcnt,+fma"}

# In a fresh process, after small builds have loaded the kernels.
_SEARCH = """
import sys, time, knuthstudy
settings = eval(sys.argv[1])
knuthstudy.build(5, 8)
knuthstudy.build(4, 7, strategy=settings["strategy"], first="1123")
started = time.perf_counter()
tree = knuthstudy.build(**settings)
print(tree.total_guesses, time.perf_counter() - started, tree.first)
"""


class Case(NamedTuple):
    """A game, and perhaps its first probe."""

    pegs: int
    colors: int
    repeats: bool
    first: str | None

    @classmethod
    def read(cls, text: str) -> Case:
        size, _, first = text.partition(":")
        pegs, colors = map(int, size.removesuffix("n").split("x"))
        return cls(pegs, colors, not size.endswith("n"), first or None)

    def __str__(self) -> str:
        return f"{self.pegs}x{self.colors}{'' if self.repeats else ' no repeats'} {self.first or ''}".strip()

    def options(self) -> list[str]:
        words = ["--pegs", str(self.pegs), "--colors", str(self.colors)]
        return words + ["--no-repeats"] * (not self.repeats) + (["--first", self.first] if self.first else [])


class Peer(NamedTuple):
    """Another solver's command."""

    name: str
    command: str


class Settings(NamedTuple):
    """What the command line asked for. Peers run in the caller's folder."""

    chosen: list[Case]
    peers: list[Peer]
    jobs: int
    folder: Path

    def cases(self, usual: str) -> list[Case]:
        return self.chosen or [Case.read(text) for text in usual.split()]


class Search(NamedTuple):
    """A timed search."""

    seconds: float
    total: int
    first: str


class Process(NamedTuple):
    """A finished process."""

    seconds: float
    megabytes: float
    out: str


def command(*words: str, fresh: bool = False, **env: str) -> Process:
    """Runs knuthstudy, in the current folder or in an empty one."""
    with tempfile.TemporaryDirectory() as folder:
        return _process([sys.executable, "-m", "knuthstudy", *words], folder if fresh else None, env)


def python(program: str, *arguments: str, **env: str) -> Process:
    """Runs a program in a fresh Python."""
    return _process([sys.executable, "-c", program, *arguments], None, env)


def _process(words: list[str], folder: str | None, env: dict[str, str]) -> Process:
    started = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=folder, env=os.environ | env) as child:
        out = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed: {shlex.join(words)}")
    return Process(
        time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), out
    )


def best_in_turn(*measures, rounds: int = 3) -> list:
    """The quickest result of each measure. They take turns, so that a slow spell falls on all alike."""
    return [min(results) for results in zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)]


def search(case: Case, strategy: str, jobs: int, **env: str) -> Search:
    """`knuthstudy.build`, without start-up and compiling."""
    settings = {"pegs": case.pegs, "colors": case.colors, "no_repeats": not case.repeats, "first": case.first}
    out = python(_SEARCH, repr(settings | {"strategy": strategy, "jobs": jobs}), **env).out
    total, seconds, first = out.split()
    return Search(float(seconds), int(total), first)


def peer_seconds(peer: Peer, case: Case, strategy: str, settings: Settings) -> float:
    """The wall time of one run of a peer's command; NaN if it fails."""
    values = case._asdict() | {"repeats": str(case.repeats).lower(), "strategy": strategy, "jobs": settings.jobs}
    words, started = [word.format(**values) for word in shlex.split(peer.command)], time.perf_counter()
    failed = subprocess.run(words, capture_output=True, cwd=settings.folder).returncode
    return float("nan") if failed else time.perf_counter() - started


def row(*cells: object, header: bool = False) -> None:
    """Prints a row of a Markdown table."""
    print("|", " | ".join(map(_text, cells)), "|", flush=True)
    if header:
        row(*["---"] * len(cells))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return "-" if cell != cell else f"{cell:,.0f}" if cell >= 100 else f"{cell:#.3g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
