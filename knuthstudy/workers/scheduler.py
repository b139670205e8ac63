"""The scheduler. It starts an agenda's tasks as workers come free."""

import math
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numba.core import event
from numpy.typing import NDArray

from knuthstudy.run import Watcher
from knuthstudy.workers.remote import NotInstalled
from knuthstudy.workers.threads import Threads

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

    def accept(self, task: Any, result: Any, /) -> None:
        """Takes a task's result."""


class Workers:
    """joblib's threads, for the length of a `with` block. A subclass runs the tasks elsewhere."""

    is_local = True  # whether the tasks take this machine's memory

    def __init__(self, count: int, watcher: Watcher, threads: int | None = None) -> None:
        self.count, self.watcher = count, watcher
        self.stop: Stop = np.zeros(1, np.uint8)  # for what `call` runs; raised when the block ends
        self._threads, self._lone_thread = Threads(threads or count), Threads(1)
        self._compiling, self._started = _Compiling(watcher), time.perf_counter()

    def __enter__(self) -> Self:
        event.register("numba:compile", self._compiling)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop[0] = 1
        event.unregister("numba:compile", self._compiling)
        self._threads.close()
        self._lone_thread.close()

    @property
    def seconds(self) -> float:
        """The time so far, without that spent compiling."""
        return time.perf_counter() - self._started - self._compiling.seconds

    def run(self, function: TaskFunction, agenda: Agenda, until: float = math.inf) -> bool:
        """Works through the agenda, unless `seconds` passes the limit. True if it went on until no task was left."""
        stop = np.zeros(1, np.uint8)  # raised once no more results will be accepted
        running: dict[Future[Any], Any] = {}
        finished: SimpleQueue[Future[Any]] = SimpleQueue()

        def start(sent: TaskFunction, task: Any) -> None:
            future = self._submit(sent, task, stop)
            running[future] = task
            future.add_done_callback(finished.put)

        try:
            usual = self._hand_out(function)
            while not agenda.is_done and self.seconds <= until:
                while len(running) < self._capacity() and (task := agenda.next_task()) is not None:
                    start(usual, task)
                if not running:
                    return True
                try:  # looking for a task may have shown the agenda that it is done
                    future = finished.get(timeout=0 if agenda.is_done else WAKE_SECONDS)
                except Empty:
                    continue
                task, result = running.pop(future), self._result(future)
                if isinstance(result, NotInstalled):
                    start(replace(usual, function=function), task)
                else:
                    agenda.accept(task, result)
        finally:
            stop[0] = 1
            self._abandon(list(running))
        return False

    def run_each(
        self, function: TaskFunction, tasks: Iterable[Any], accept: Callable[[Any], None], until: float = math.inf
    ) -> bool:
        """Runs the tasks, making each only when a worker is free. False if `seconds` reached the limit first."""
        return self.run(function, _Each(partial(next, iter(tasks), None), lambda _, result: accept(result)), until)

    def call[T](self, function: Callable[[], T]) -> T:
        """Calls a function on a thread of this process, since neither a kernel nor the compiler heeds Ctrl-C."""
        future = self._lone_thread.submit(function)
        while not future.done():
            wait([future], WAKE_SECONDS)
        return future.result()

    def _hand_out(self, function: TaskFunction) -> Any:
        """Starts a run, and returns what its tasks take as their function."""
        return function

    def _capacity(self) -> int:
        """The number of tasks that may be under way now."""
        return self.count

    def _submit(self, function: TaskFunction, task: Any, stop: Stop) -> Future[Any]:
        return self._threads.submit(partial(function, task, stop))

    def _result[T](self, future: Future[T]) -> T:
        return future.result()

    def _abandon(self, futures: list[Future[Any]]) -> None:
        """Ends a run, whose stop flag is raised. The futures are those of its unfinished tasks."""


class _Each(NamedTuple):
    """The agenda of an iterator."""

    next_task: Callable[[], Any]
    accept: Callable[[Any, Any], None]
    is_done: bool = False  # it ends when its tasks do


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
        self._depth = max(0, self._depth - 1)  # a compile may have begun before anyone listened
        if self._depth == 0:
            self._clock = self.seconds, None
            self._open.close()
