"""The scheduler's promises, on threads and on joblib's backends."""

import operator
import os
import random
import subprocess
import threading
import time
import traceback
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from multiprocessing.pool import ThreadPool

import joblib
import numpy as np
import pytest
from numba.core import event

import knuthstudy
from knuthstudy import BadInput
from knuthstudy.run import Run
from knuthstudy.workers.joblib import workers_for
from knuthstudy.workers.remote import RemoteFunction
from knuthstudy.workers.threads import Threads


class Plain(joblib.ParallelBackendBase):
    """A backend that leaves all it can to joblib's defaults, and so gives results only at the end of a call."""

    submitted = 0

    def effective_n_jobs(self, n_jobs):
        return 2

    def start_call(self):
        self.pool = ThreadPool(2)

    def stop_call(self):
        self.pool.close()

    def submit(self, func, callback=None):
        self.submitted += 1
        return self.pool.apply_async(func, callback=callback, error_callback=callback)


@pytest.fixture(params=["threading", "loky", Plain])
def workers(request):
    backend = request.param if isinstance(request.param, str) else request.param()
    with joblib.parallel_config(backend, n_jobs=2), workers_for(Run()) as chosen:
        yield chosen


def test_each_task_that_a_result_brings_is_run_once(workers, listed):
    agenda, delays = listed(1), [random.Random(task).random() / 500 for task in range(64)]

    def accept(task, result):
        agenda.results.append((task, result))
        agenda.waiting += [later for later in (2 * task, 2 * task + 1) if later < 64]

    agenda.accept = accept
    workers.run(lambda task, _: time.sleep(delays[task]) or -task, agenda)
    assert sorted(agenda.results) == [(task, -task) for task in range(1, 64)]


def test_a_task_s_error_reaches_the_caller(workers, listed):
    with pytest.raises(ZeroDivisionError):
        workers.run(lambda task, _: 1 / task, listed(2, 1, 0, 3))


def test_after_a_deadline_the_same_workers_go_on_and_give_no_old_result(workers, listed):
    late = listed()
    assert not workers.run_each(lambda *_: time.sleep(0.5), [1, 2, 3], late.results.append, workers.seconds + 0.05)
    workers.run(lambda task, stop: (task, stop[0]), after := listed(4))
    assert (late.results, after.results) == ([], [(4, 0)])


def test_threads_are_given_a_task_only_when_one_is_free(listed):
    agenda, under_way = listed(*range(40)), []
    next_task = agenda.next_task
    agenda.next_task = lambda: under_way.append(40 - len(agenda.waiting) - len(agenda.results)) or next_task()
    with workers_for(Run(3)) as workers:
        workers.run(lambda task, _: time.sleep(0.001), agenda)
    assert max(under_way) == 2


def test_an_agenda_that_is_done_stops_the_running_tasks_and_drops_their_results(listed):
    agenda, stopped = listed("endless", "quick"), threading.Event()

    def run_task(task, stop):
        while task == "endless" and not stopped.wait(0.001):
            if stop[0]:
                stopped.set()
        return task

    agenda.accept = lambda _, result: (agenda.results.append(result), setattr(agenda, "is_done", True))
    with workers_for(Run(2)) as workers:
        workers.run(run_task, agenda)
        assert stopped.wait(30)
    assert agenda.results == ["quick"]


def test_a_build_on_a_backend_with_the_default_interface():
    with joblib.parallel_config(backend := Plain()):
        assert knuthstudy.build(5, 8, first="11223").total_guesses == 183775
    assert backend.submitted > 5


@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_an_outer_config_puts_tasks_in_other_processes(listed, backend):
    with joblib.parallel_config(backend, n_jobs=2), workers_for(Run()) as workers:
        workers.run(lambda *_: os.getpid(), agenda := listed(1, 2))
    assert len(agenda.results) == 2 and os.getpid() not in agenda.results


class Heavy:
    """A task's function that counts how often it is sent."""

    sent = 0

    def __reduce__(self):
        self.sent += 1
        return partial, (operator.is_,)


def test_other_processes_are_sent_the_function_only_until_they_have_it(listed):
    with joblib.parallel_config("loky", n_jobs=2), workers_for(Run()) as workers:
        workers.run(function := Heavy(), agenda := listed(*range(300)))
    assert agenda.results == [False] * 300
    assert 0 < function.sent < 100


@pytest.mark.parametrize(
    ("outer", "jobs", "expected"),
    [
        ({"n_jobs": 3}, None, 3),
        ({"n_jobs": 3}, 5, 5),
        ({"n_jobs": np.int64(1)}, None, 1),
        ({"n_jobs": 3.0}, None, 3),
        ({"backend": "threading", "n_jobs": 3}, None, 3),
        ({"backend": "sequential"}, None, 1),
        (None, None, joblib.cpu_count()),
    ],
)
def test_the_number_of_workers(outer, jobs, expected):
    with ExitStack() as stack:
        if outer:
            stack.enter_context(joblib.parallel_config(**outer))
        assert stack.enter_context(workers_for(Run(jobs))).count == expected


def refuse(_):
    raise RuntimeError("can't start new thread")


def test_a_thread_that_cannot_start_is_reported(monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(BadInput, match="Lower jobs"):
        knuthstudy.build(5, 8, jobs=300)


def test_the_clock_stands_still_while_numba_compiles(monkeypatch):
    now = [0]
    monkeypatch.setattr("knuthstudy.workers.scheduler.time.perf_counter", lambda: now[0])
    with workers_for(Run(1)) as workers:
        now[0] += 1
        with event.trigger_event("numba:compile"):
            now[0] += 10
            assert workers.seconds == 1
        now[0] += 2
        assert workers.seconds == 3


def test_a_worker_of_another_version_refuses_a_task():
    with pytest.raises(BadInput, match="the same"):
        RemoteFunction(print, version="another")()


def test_a_default_build_runs_its_tasks_on_joblib(listed):
    with workers_for(Run(2)) as workers:
        workers.run(lambda *_: [frame.filename for frame in traceback.extract_stack()], agenda := listed(1))
    assert joblib.parallel.__file__ in agenda.results[0]


def test_a_future_hears_that_no_thread_started_and_the_next_call_tries_again(monkeypatch):
    """A cluster's results are fetched by calls from Dask's own thread, where an error reaches nobody."""
    threads, waiting = Threads(2), Future()
    with monkeypatch.context() as patch, pytest.raises(BadInput, match="no room"):
        patch.setattr(threading.Thread, "start", refuse)
        threads.submit(int, waiting)
    assert isinstance(waiting.exception(0), BadInput)
    assert threads.submit(lambda: 7).result(30) == 7
    threads.close()


def test_the_clock_stands_still_after_a_compile_that_began_before_the_workers(monkeypatch):
    now = [0]
    monkeypatch.setattr("knuthstudy.workers.scheduler.time.perf_counter", lambda: now[0])
    event.start_event("numba:compile")  # such as one that Ctrl-C left running, or another thread's
    with workers_for(Run(1)) as workers:
        event.end_event("numba:compile")
        with event.trigger_event("numba:compile"):
            now[0] += 10
        assert workers.seconds == 0


def test_a_program_may_end_right_after_a_search(command):
    script = (
        "import atexit, threading; atexit.register(lambda: print([one.name for one in threading.enumerate()]))\n"
        "import knuthstudy; knuthstudy.build(5, 7, jobs=2)"
    )
    done = subprocess.run([command[0], "-c", script], capture_output=True, text=True, check=True)
    assert ("knuthstudy" in done.stdout, done.stderr) == (False, "")
