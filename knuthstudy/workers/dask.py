"""The workers of a Dask cluster. They come and go, and any of them may be unable to run our tasks."""

import logging
import pkgutil
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import Any

import numpy as np
lazy from distributed import Client

from knuthstudy.errors import BadInput
from knuthstudy.kernels.jit.version import SEARCH_VERSION
from knuthstudy.run import Run
from knuthstudy.wording import setting
from knuthstudy.workers.remote import RemoteFunction
from knuthstudy.workers.scheduler import Stop, TaskFunction, Workers

FETCHERS = 8  # threads that fetch results
_stops: dict[str, Stop] = {}  # in a worker's process: the stop flag of each run


@contextmanager
def connected(address: str, patience: float) -> Iterator[Any]:
    """A client of the scheduler at the address. It is kept quiet, since each fault gets a message of ours."""
    if not find_spec("distributed"):
        raise BadInput(f'{setting("scheduler")} needs Dask. In the project folder, run: pip install ".[cluster]"')
    connect = Client  # imports Dask now, since that sets its loggers' levels
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="distributed")
        for logger in map(logging.getLogger, ("distributed.client", "distributed.batched", "tornado.general")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        try:
            client = connect(address, timeout=patience, set_as_default=False)
        except Exception as error:  # faults of TLS come as several kinds
            raise BadInput(
                f"No Dask scheduler answers at {address} ({_brief(error)}).\n"
                "Check the address, that it is running, and that both ends have the same TLS settings."
            ) from error
        yield stack.enter_context(client)


class Cluster(Workers):
    """Runs tasks through a Dask client. `count` follows the cluster's threads."""

    is_local = False

    def __init__(self, client: Any, run: Run) -> None:
        super().__init__(1, run.watcher, threads=FETCHERS)
        self._client, self._address, self._tuning = client, client.scheduler.address, run.tuning
        self._run = uuid.uuid4().hex
        self._sentinel = client.submit(int, pure=False)  # a restart shows only as the cancelling of futures
        self._checked: set[str] = set()
        self._empty_counts = 0
        with self._reporting():
            with suppress(TimeoutError):
                client.wait_for_workers(1, timeout=self._tuning.patience_seconds)
            self._count_workers()
        if self._empty_counts:
            raise BadInput(f"The scheduler at {self._address} has no workers. Start some with `dask worker`.")

    def _hand_out(self, function: TaskFunction) -> RemoteFunction:
        remote = RemoteFunction(function)
        with self._reporting():  # a worker that this misses asks for the function with its first task
            self._client.run(RemoteFunction.install, remote, workers=[*self._checked], on_error="ignore")
        return RemoteFunction(name=remote.name)

    def _capacity(self) -> int:
        if time.monotonic() > self._counted + self._tuning.count_seconds:
            self._count_workers()
        return self.count + max(1, self.count // 4)  # a few wait at the cluster, so no thread waits for the network

    def _submit(self, function: TaskFunction, task: Any, stop: Stop) -> Future[Any]:
        future: Future[Any] = Future()
        with self._reporting():  # Dask's own executor never answers if a result is lost while it is being fetched
            remote = self._client.submit(_run_task, self._run, function, task, pure=False)
            remote.add_done_callback(lambda _: self._threads.submit(remote.result, future))
        return future

    def _result(self, future: Future[Any]) -> Any:
        if (error := future.exception()) is None or isinstance(error, BadInput):
            return future.result()
        if isinstance(error, CancelledError):
            raise self._lost() from error
        self._count_workers()  # a lost scheduler, or a newcomer that cannot run our tasks, has a better message
        raise BadInput(
            f"The cluster gave up on a task ({_brief(error)}).\n"
            "See its logs, check that the scheduler has this version of knuthstudy too, and run the build again."
        ) from error

    def _abandon(self, futures: list[Future[Any]]) -> None:
        if futures:
            with suppress(BadInput), self._reporting():
                self._client.run(_stop, self._run, on_error="ignore")
        self._run = uuid.uuid4().hex

    def _count_workers(self) -> None:
        with self._reporting():
            threads = self._client.nthreads()
            self._checked &= threads.keys()
            if newcomers := threads.keys() - self._checked:
                self._check(newcomers)
        self.count, self._counted = max(1, sum(threads.values())), time.monotonic()
        self._empty_counts = 0 if threads else self._empty_counts + 1
        if self._empty_counts == 3:  # not at once, since a cluster that is closing sheds its workers first
            self.watcher.note(f"No workers are left at {self._address}. Waiting for some.")

    def _check(self, workers: set[str]) -> None:
        """Refuses a worker with another Python or search. It sends no code, which would crash such a worker."""
        versions = self._client.get_versions()
        here = _python(versions["client"])
        for worker in workers & versions["workers"].keys():
            if (there := _python(versions["workers"][worker])) != here:
                raise BadInput(f"Python is {there} on the worker {worker}, and {here} here. Use the same on all.")
        name = "knuthstudy.kernels.jit.version:SEARCH_VERSION"
        for worker, found in self._client.run(
            pkgutil.resolve_name, name, workers=[*workers], on_error="return"
        ).items():
            if found == SEARCH_VERSION:
                self._checked.add(worker)
            elif not isinstance(found, OSError):  # which means that the worker has left
                state = f"has the search version {found}" if isinstance(found, str) else "is missing or old"
                raise BadInput(f"knuthstudy {state} on the worker {worker}. Install the same version on all.")

    def _lost(self) -> BadInput:
        return BadInput(f"Lost the Dask scheduler at {self._address}: it stopped or restarted. Run the build again.")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        if self._client.status != "running" or self._sentinel.cancelled():
            raise self._lost()
        try:
            yield
        except Exception as error:
            if isinstance(error, (OSError, CancelledError)) or self._client.status != "running":
                raise self._lost() from error
            raise


def _python(versions: dict[str, Any]) -> str:
    return ".".join(versions["host"]["python"].split(".")[:2])


def _brief(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0].split(". ")[0].rstrip(": .")[:160]


def _run_task(run: str, function: TaskFunction, task: Any) -> Any:
    return function(task, _stop_flag(run))


def _stop(run: str) -> None:
    _stop_flag(run)[0] = 1


def _stop_flag(run: str) -> Stop:
    return _stops.setdefault(run, np.zeros(1, np.uint8))
