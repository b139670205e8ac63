"""What a search shows while it runs: a live line on a terminal, and elsewhere a plain line now and then."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import monotonic
lazy import multiprocessing

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from knuthstudy.cli.output import console, note, printable
from knuthstudy.run import Run, Watcher
from knuthstudy.wording import clock, enough_or_not

QUIET_SECONDS, FRAME_SECONDS = 0.5, 0.125  # on a terminal: a search that ends sooner shows nothing
FIRST_LOG_SECONDS, LOG_SECONDS = 10, 30


@contextmanager
def watched(run: Run) -> Iterator[Run]:
    """The run with a watcher, whose display is gone when the block ends."""
    if os.name == "posix":  # nothing forks, but by default a process watches joblib's locks, and warns after Ctrl-C
        multiprocessing.set_start_method("fork", force=True)
    status, ended = Status(run.time_limit), threading.Event()
    reporter = threading.Thread(target=_paint if sys.stderr.isatty() else _log, args=(status, ended), daemon=True)
    reporter.start()
    try:
        yield replace(run, watcher=status)
    finally:
        ended.set()
        reporter.join()


class Status(Watcher):
    """Keeps the latest news. It draws nothing, since a search may outlive an interrupted command."""

    def __init__(self, time_limit: float | None) -> None:
        self._started, self._is_compiling = monotonic(), False
        self.begin("Searching", time_limit)

    def begin(self, name: str, time_limit: float | None) -> None:
        self._name, self._deadline = name, time_limit and monotonic() + time_limit
        self._bounds: list[str] = []
        self._first: tuple[float, float] | None = None  # the time and share of the first news, which may be resumed
        self._done = 0.0

    @contextmanager
    def compiling(self) -> Iterator[None]:
        self._is_compiling, started = True, monotonic()
        try:
            yield
        finally:
            self._is_compiling = False
            self._deadline = self._deadline and self._deadline + (monotonic() - started)  # it does not count

    def progress(self, done: float) -> None:
        self._first, self._done = self._first or (monotonic(), done), done

    def bounds(self, best: int | None, lower_bound: int | None, is_total: bool = True) -> None:
        self._bounds = [*_of_totals(best, lower_bound)] if is_total else [enough_or_not(best, lower_bound or 1)]

    def note(self, text: str) -> None:
        note(text)

    @property
    def share(self) -> float | None:
        """The share of the work that is done. An exact search cannot know it."""
        return self._done if self._first and not (self._bounds or self._deadline) else None

    def __str__(self) -> str:
        if self._is_compiling:
            return "Compiling the search, which can take half a minute. Later runs skip this."
        now, share = monotonic(), self.share
        achieved = self._bounds if share is None else [f"{int(100 * share)}% done"]
        phrases = [*achieved, f"{clock(now - self._started)} spent", *self._left(now)]
        return f"{self._name}: {', '.join(phrases)}"

    def _left(self, now: float) -> Iterator[str]:
        first, share = self._first, self.share
        if self._deadline:
            yield f"{clock(self._deadline - now)} to the limit"
        elif share == 1:
            yield "finishing"
        elif first and share and share > first[1]:
            yield f"about {clock((now - first[0]) * (1 - share) / (share - first[1]))} left"


def _of_totals(total: int | None, bound: int | None) -> Iterator[str]:
    yield "no tree yet" if total is None else f"best total {total:,}"
    if bound is not None:
        yield f"proven bound {bound:,}"
        if total:
            yield f"gap {total - bound:,} ({(total - bound) / total:.2%})"


def _log(status: Status, ended: threading.Event) -> None:
    pause = FIRST_LOG_SECONDS
    while not ended.wait(pause):
        note(str(status))
        pause = LOG_SECONDS


def _paint(status: Status, ended: threading.Event) -> None:
    if ended.wait(QUIET_SECONDS):
        return
    spinner = Spinner("dots", style="cyan")
    # Results that go to the same terminal are printed above the line. Those that go elsewhere are left alone.
    with Live(
        console=console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as live:
        while not ended.is_set():
            line, share = Table.grid(padding=(0, 1)), status.share
            bar = [] if share is None else [ProgressBar(1, share, width=16)]
            line.add_row(spinner, *bar, Text(printable(status), overflow="fold", no_wrap=False))
            live.update(line, refresh=True)
            ended.wait(FRAME_SECONDS)
