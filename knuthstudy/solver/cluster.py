"""The workers of a Dask cluster. They come and go, and any of them may be unable to run our tasks."""

import pkgutil
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from knuthstudy.errors import BadInput
from knuthstudy.kernels.version import SEARCH_VERSION
from knuthstudy.solver.run import Watcher
from knuthstudy.solver.workers import Stop, TaskFunction, Workers

PATIENCE = 5  # seconds to wait for the scheduler, and then for its first worker
COUNT_SECONDS = 0.5  # between counts of the workers
_stops: dict[str, Stop] = {}  # in a worker's process: the stop flag of each run


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client of the scheduler at an address, or the client that is given."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise BadInput('A cluster needs Dask. In the project folder, run: pip install ".[cluster]"') from error
    try:
        client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"No Dask scheduler answers at {scheduler}. Check the address, or start one.") from error
    with client:
        yield client


class Cluster(Workers):
    """Runs tasks through a Dask client. `count` follows the cluster's threads."""

    is_local = False

    def __init__(self, client: Any, watcher: Watcher) -> None:
        super().__init__(1, watcher)
        self._client, self._address = client, client.scheduler.address
        self._executor, self._run = client.get_executor(pure=False), uuid.uuid4().hex
        self._known: set[str] = set()
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise BadInput(
                f"The scheduler at {self._address} has no workers. Start some: dask worker {self._address}"
            ) from error
        self._count_workers()

    def _capacity(self) -> int:
        if self._client.status != "running":
            raise BadInput(f"Lost the Dask scheduler at {self._address}. Start it, and run the build again.")
        if time.monotonic() > self._counted + COUNT_SECONDS:
            with suppress(OSError):  # a lost scheduler soon shows in the client's status
                self._count_workers()
        return self.count + max(1, self.count // 4)  # a few wait at the cluster, so that no worker waits for us

    def _submit(self, function: TaskFunction, task: Any, stop: Stop) -> Future[Any]:
        return self._executor.submit(_run_task, self._run, function, task)

    def _result(self, future: Future[Any]) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except (CancelledError, KilledWorker) as error:
            self._capacity()
            raise BadInput("The cluster gave up on a task. See the workers' logs, and run the build again.") from error

    def _abandon(self, futures: list[Future[Any]]) -> None:
        if futures and self._client.status == "running":
            with suppress(OSError):
                self._client.run(_stop, self._run, workers=list(self._known), on_error="ignore")
        self._run = uuid.uuid4().hex

    def _count_workers(self) -> None:
        threads = self._client.nthreads()
        if new := threads.keys() - self._known:
            self._check(list(new))
        if self._known and not threads:
            self.watcher.note(f"No workers are left. Waiting for some: dask worker {self._address}")
        self._known, self.count, self._counted = set(threads), max(1, sum(threads.values())), time.monotonic()

    def _check(self, workers: list[str]) -> None:
        versions = self._client.run(
            pkgutil.resolve_name, "knuthstudy.kernels.version:SEARCH_VERSION", workers=workers, on_error="return"
        )
        for worker, version in versions.items():
            if version != SEARCH_VERSION and not isinstance(version, OSError):
                found = version if isinstance(version, str) else "missing"
                raise BadInput(
                    f"knuthstudy is {found} on the worker {worker}, and {SEARCH_VERSION} here. Install the same."
                )


def _run_task(run: str, function: TaskFunction, task: Any) -> Any:
    return function(task, _stops.setdefault(run, np.zeros(1, np.uint8)))


def _stop(run: str) -> None:
    _stops.setdefault(run, np.zeros(1, np.uint8))[0] = 1
