"""Choosing a run's workers, and running tasks on a joblib backend."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from itertools import count as numbers
from numbers import Real
from queue import SimpleQueue
from typing import Any

import joblib

from knuthstudy.run import Run, Watcher
from knuthstudy.workers.dask import Cluster, connected
from knuthstudy.workers.remote import RemoteFunction
from knuthstudy.workers.scheduler import Stop, TaskFunction, Workers

usable_cores = cache(joblib.cpu_count)


@contextmanager
def workers_for(run: Run) -> Iterator[Workers]:
    """The run's workers: its Dask cluster, the backend of an outer `joblib.parallel_config`, or threads."""
    backend, jobs = _chosen(run)
    # joblib's own Dask backend waits for ever on a task that the cluster gives up, and counts the workers only once.
    outer = nullcontext(getattr(backend, "client", None))
    with connected(run.scheduler, run.tuning.patience_seconds) if run.scheduler else outer as client:
        if hasattr(client, "get_executor"):
            chosen: Workers = Cluster(client, run)
        elif backend is None or _is_a(backend, "threading") or _is_a(backend, "sequential"):
            chosen = Workers(thread_count(run), run.watcher)
        else:
            chosen = Backend(backend, jobs, run.watcher)
        with chosen:
            yield chosen


def thread_count(run: Run) -> int:
    """The number of threads for a run on this machine."""
    backend, jobs = _chosen(run)
    if backend and _is_a(backend, "sequential"):
        return 1
    return jobs if jobs > 0 else max(1, usable_cores() + 1 + jobs)


def _is_a(backend: Any, name: str) -> bool:
    """Whether joblib has this backend under the name. It does not export their classes."""
    with joblib.parallel_config(name) as config:
        return type(backend) is type(config["backend"])


def _chosen(run: Run) -> tuple[Any, int]:
    """The backend that the caller has chosen, if any, and the number of jobs in joblib's terms."""
    with joblib.parallel_config() as config:
        backend, jobs = config["backend"], config["n_jobs"]
    is_set = isinstance(backend, joblib.ParallelBackendBase)
    return backend if is_set else None, run.jobs or (isinstance(jobs, Real) and int(float(jobs))) or -1


class Backend(Workers):
    """The workers of a joblib backend. `joblib.Parallel` ends when it finds no task waiting, and is then called again.

    joblib cannot reach a task in another process, so one that is abandoned there runs to its end.
    """

    def __init__(self, backend: Any, jobs: int, watcher: Watcher) -> None:
        super().__init__(joblib.effective_n_jobs(jobs), watcher, threads=1)
        forks = _is_a(backend, "multiprocessing")  # which is not safe once Polars is loaded
        self._parallel = joblib.Parallel(
            jobs,
            "loky" if forks else backend,
            return_as="generator_unordered" if getattr(backend, "supports_return_generator", False) else "list",
            batch_size=1,
            pre_dispatch="n_jobs",
        )
        self._waiting: SimpleQueue[tuple[int, Callable[[], Any]]] = SimpleQueue()
        self._futures: dict[int, Future[Any]] = {}
        self._numbers = numbers()

    def _hand_out(self, function: TaskFunction) -> RemoteFunction:
        return RemoteFunction()

    def _capacity(self) -> int:
        return 3 * self.count  # joblib takes as many tasks at a time as it has workers

    def _submit(self, function: TaskFunction, task: Any, stop: Stop) -> Future[Any]:
        number = next(self._numbers)
        future = self._futures[number] = Future()
        self._waiting.put((number, partial(function, task, stop)))
        self._threads.submit(self._run_waiting)
        return future

    def _abandon(self, futures: list[Future[Any]]) -> None:
        self._futures.clear()

    def _run_waiting(self) -> None:
        try:
            for number, result in self._parallel(self._taken()) if not self._waiting.empty() else ():
                self._futures.pop(number, Future()).set_result(result)
        except BaseException as error:
            for number in list(self._futures):
                self._futures.pop(number, Future()).set_exception(error)

    def _taken(self) -> Iterator[Any]:
        while not self._waiting.empty():
            number, call = self._waiting.get()
            if number in self._futures:
                yield joblib.delayed(_numbered)(number, call)


def _numbered(number: int, call: Callable[[], Any]) -> tuple[int, Any]:
    return number, call()
