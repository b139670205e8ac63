"""The scheduler, and its own workers: threads. It starts an agenda's tasks as workers come free."""

import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Protocol, Self

import numpy as np
from numba.core import event
from numpy.typing import NDArray

from knuthstudy.errors import BadInput
from knuthstudy.kernels.jit.version import SEARCH_VERSION
from knuthstudy.run import Watcher
from knuthstudy.wording import setting
from knuthstudy.workers.parcels import Parcel, Unknown

Stop = NDArray[np.uint8]  # one byte; once it is raised, a kernel returns soon, and returns rubbish
TaskFunction = Callable[[Any, Stop], Any]  # of a task and its stop flag; picklable

WAKE_SECONDS = 0.1  # a signal that another thread received is noticed only on waking


class Agenda(Protocol):
    """What is left of a search. It is used only on the thread that calls `Workers.run`."""

    @property
    def is_done(self) -> bool:
        """Whether the search is over, whatever the running tasks may find."""

    def next_task(self) -> Any | None:
        """A task to start now, or None if there is none until another result arrives."""

    def accept(self, task: Any, result: Any) -> None:
        """Takes a task's result."""


class Workers:
    """Threads, for the length of a `with` block. A subclass runs the tasks elsewhere."""

    is_local = True  # whether the tasks take this machine's memory

    def __init__(self, count: int, watcher: Watcher) -> None:
        self.count, self.watcher = count, watcher
        self.stop: Stop = np.zeros(1, np.uint8)  # for what `call` runs; raised when the block ends
        self._calls: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._servers = 0
        self._compiling, self._started = _Compiling(watcher), time.perf_counter()

    def __enter__(self) -> Self:
        event.register("numba:compile", self._compiling)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop[0] = 1
        event.unregister("numba:compile", self._compiling)
        for _thread in self._threads:
            self._calls.put(None)
        latest = time.monotonic() + 3 * WAKE_SECONDS  # a kernel stops at once, but the compiler cannot
        for thread in self._threads:
            thread.join(latest - time.monotonic())

    @property
    def seconds(self) -> float:
        """The time so far, without that spent compiling."""
        return time.perf_counter() - self._started - self._compiling.seconds

    def run(self, function: TaskFunction, agenda: Agenda, deadline: float | None = None) -> bool:
        """Works through the agenda. False if the deadline, a `time.monotonic`, came first.

        Each run has its own stop flag, which is raised only once no more results will be accepted.
        """
        stop = np.zeros(1, np.uint8)
        running: dict[Future[Any], Any] = {}
        finished: SimpleQueue[Future[Any]] = SimpleQueue()
        name = uuid.uuid4().hex

        def start(sent: TaskFunction, task: Any) -> None:
            future = self._submit(sent, task, stop)
            running[future] = task
            future.add_done_callback(finished.put)

        try:
            usual = self._hand_out(name, function)
            while not agenda.is_done:
                left = WAKE_SECONDS if deadline is None else deadline - time.monotonic()
                if left <= 0:
                    return False
                while len(running) < self._capacity() and (task := agenda.next_task()) is not None:
                    start(usual, task)
                if not running:
                    break
                try:
                    future = finished.get(timeout=min(left, WAKE_SECONDS))
                except Empty:
                    continue
                task, result = running.pop(future), self._result(future)
                if isinstance(result, Unknown):
                    start(Parcel(name, function), task)
                else:
                    agenda.accept(task, result)
            return True
        finally:
            stop[0] = 1
            self._abandon(list(running))

    def call[T](self, function: Callable[[], T]) -> T:
        """Calls a function on a thread of this process, since neither a kernel nor the compiler heeds Ctrl-C."""
        future: Future[T] = Future()
        self._start_thread(partial(settle, future, function))
        while not future.done():
            wait([future], WAKE_SECONDS)
        return future.result()

    def _hand_out(self, name: str, function: TaskFunction) -> TaskFunction:
        """Starts a run, and returns what its tasks take as their function."""
        return function

    def _capacity(self) -> int:
        """The number of tasks that may be under way now."""
        return self.count

    def _submit(self, function: TaskFunction, task: Any, stop: Stop) -> Future[Any]:
        self._keep_serving(self.count)
        future: Future[Any] = Future()
        self._calls.put(partial(settle, future, partial(function, task, stop)))
        return future

    def _result[T](self, future: Future[T]) -> T:
        return future.result()

    def _abandon(self, futures: list[Future[Any]]) -> None:
        """Ends a run, whose stop flag is raised. The futures are those of its unfinished tasks."""

    def _keep_serving(self, most: int) -> None:
        """Starts one more thread to take the queued calls, unless there are that many."""
        if self._servers < most:
            self._start_thread(self._serve)
            self._servers += 1

    def _serve(self) -> None:
        while call := self._calls.get():
            call()

    def _start_thread(self, target: Callable[[], None]) -> None:
        thread = threading.Thread(target=target, daemon=True)  # an executor's would hold up the exit while compiling
        try:
            thread.start()
        except RuntimeError as error:
            raise BadInput(f"There is no room for {self.count:,} threads. Lower {setting('jobs')}.") from error
        self._threads.append(thread)


def run_as_version(version: str, function: TaskFunction, task: Any, stop: Stop) -> Any:
    """Runs a task in another process, unless the search there is of another version."""
    if version != SEARCH_VERSION:
        raise BadInput(f"A worker has the search version {SEARCH_VERSION}, not {version}. Install the same on all.")
    return function(task, stop)


def settle[T](future: Future[T], function: Callable[[], T]) -> None:
    """Gives the future the function's result or error."""
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)


class _Compiling(event.Listener):
    """Keeps the watcher's `compiling` open for as long as Numba compiles, and adds up that time."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher, self._open, self._depth = watcher, ExitStack(), 0
        self._clock: tuple[float, float | None] = 0.0, None  # the seconds so far, and when the present compile began

    @property
    def seconds(self) -> float:
        seconds, started = self._clock
        return seconds if started is None else seconds + time.perf_counter() - started

    def on_start(self, _event: Any) -> None:
        if self._depth == 0:
            self._clock = self.seconds, time.perf_counter()
            self._open.enter_context(self._watcher.compiling())
        self._depth += 1

    def on_end(self, _event: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._clock = self.seconds, None
            self._open.close()
