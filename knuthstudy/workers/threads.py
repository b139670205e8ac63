"""joblib's threads, serving a queue of calls.

Each result of a search decides its next tasks, and `joblib.Parallel` takes none midway. So each of its own tasks is one
worker's loop.
"""

import atexit
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any

import joblib

from knuthstudy.errors import BadInput
from knuthstudy.wording import setting

CLOSING_SECONDS = 0.3  # a kernel stops at once, but the compiler cannot


class Threads:
    """So many threads, from the first call until they are closed."""

    def __init__(self, count: int) -> None:
        self._count, self._calls = count, SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]()
        self._unfinished: set[Future[Any]] = set()
        self._starting = threading.Lock()  # kept by the call that starts them

    def submit[T](self, function: Callable[[], T], future: Future[T] | None = None) -> Future[T]:
        """Calls the function as soon as a thread is free, and gives a future its result or its error."""
        future = future or Future()
        if self._starting.acquire(blocking=False):
            try:
                # joblib's caller only polls. Like joblib's threads it is a daemon, so that no compile holds up an exit.
                threading.Thread(target=self._run, name=__name__, daemon=True).start()
            except RuntimeError as error:
                self._starting.release()
                future.set_exception(self._no_room())  # another thread may be waiting for it
                raise self._no_room() from error
        self._unfinished.add(future)
        self._calls.put((future, function))
        return future

    def close(self) -> None:
        """Ends the threads, and waits briefly for their calls."""
        for _ in range(self._count):
            self._calls.put(None)
        if unfinished := self._unfinished.copy():
            wait(unfinished, CLOSING_SECONDS)

    def _run(self) -> None:
        parallel = joblib.Parallel(self._count, "threading", batch_size=1, pre_dispatch="all")
        try:
            parallel(joblib.delayed(self._serve)() for _ in range(self._count))
        except Exception:  # they did not all start
            while call := self._calls.get():
                call[0].set_exception(self._no_room())

    def _serve(self) -> None:
        while call := self._calls.get():
            future, function = call
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)
            self._unfinished.discard(future)

    def _no_room(self) -> BadInput:
        return BadInput(f"There is no room for {self._count:,} threads. Lower {setting('jobs')}.")


@atexit.register
def _let_joblib_end() -> None:
    """Its caller tidies up some milliseconds after a search. Cut short, that would warn of leaked locks."""
    for thread in threading.enumerate():
        if thread.name == __name__:
            thread.join(CLOSING_SECONDS)
