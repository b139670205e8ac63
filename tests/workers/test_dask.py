"""Builds on real Dask schedulers and workers, started here on the loopback address."""

import itertools
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import joblib
import psutil
import pytest
import tuned

import knuthstudy
from knuthstudy import BadInput
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run, Watcher
from knuthstudy.solver import task
from knuthstudy.solver.build import build_tree
from knuthstudy.workers.dask import Cluster
from knuthstudy.workers.joblib import workers_for

distributed = pytest.importorskip("distributed")
PACKAGE = Path(knuthstudy.__file__).parent
MANUAL = (PACKAGE.parent / "docs/large-games.md").read_text()
RULES = Rules(6, "123456")

# The real command, but for small tasks that are kept from the start, and a pause that lets a fault land midway.
PAUSE = """
from knuthstudy.solver.one_step import OneStepAgenda
accept = OneStepAgenda.accept
OneStepAgenda.accept = lambda *results: time.sleep(0.05) or accept(*results)
"""
EAGER = tuned.command(PAUSE, save_seconds=0, most_pairs=1, patience_seconds=1)
HURRIED = {"count_seconds": 0.05, "most_pairs": 1}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return saved(knuthstudy.build(6, 6), tmp_path_factory.mktemp("local") / "tree")


def saved(tree, path):
    tree.save(path)
    return path.read_bytes()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


class Machines:
    """A scheduler and workers, each a process with a folder of its own, started by the manual's commands."""

    def __init__(self, stack, folder):
        self._stack, self._folder, self._port, self.processes = stack, folder, free_port(), []
        self.address, self.scheduler = f"tcp://127.0.0.1:{self._port}", self._start("scheduler")
        self.client = stack.enter_context(distributed.Client(self.address, timeout=60, set_as_default=False))

    def add_worker(self, **options):
        count = len(self.client.nthreads())
        worker = self._start("worker", "--nthreads", "1", "--no-nanny", **options)
        self.client.wait_for_workers(count + 1, timeout=60)
        return worker

    def _start(self, kind, *more, python=sys.executable, path=PACKAGE.parent):
        line = re.search(f"^dask {kind} .*", MANUAL, re.MULTILINE)[0]
        words = re.sub("SCHEDULER|WORKER", "127.0.0.1", line).replace("8786", self._port).split()
        folder = self._folder / str(len(self.processes))
        folder.mkdir()
        env = os.environ | {"PYTHONPATH": str(path), "DASK_TEMPORARY_DIRECTORY": str(folder)}
        process = self._stack.enter_context(subprocess.Popen([python, "-m", *words, *more], cwd=folder, env=env))
        self._stack.callback(process.kill)
        self.processes.append(process)
        return process


@pytest.fixture
def machines(tmp_path):
    with ExitStack() as stack:
        yield Machines(stack, tmp_path)


@contextmanager
def threaded(**options):
    """A cluster within this process, which starts sooner."""
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp", "processes": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local | options) as own:
        yield own


def test_the_manual_s_cluster_gives_the_same_bytes_also_when_workers_die(machines, cli, tmp_path, expected):
    first, second = machines.add_worker(), machines.add_worker()
    sockets = [link for process in machines.processes for link in psutil.Process(process.pid).net_connections()]
    assert {link.laddr.ip for link in sockets if link.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert cli("build --pegs 6 --colors 6 --out far --scheduler", machines.address).status == 0
    assert Path("far").read_bytes() == expected

    for strategy in ("optimal", "least-worst"):
        assert cli(f"build --colors 7 --strategy {strategy} --out proof --scheduler", machines.address).status == 0
        assert Path("proof").read_bytes() == saved(knuthstudy.build(4, 7, strategy=strategy), tmp_path / "local")

    watcher, notes = Watcher(), []
    watcher.progress = lambda done: (done > 0.3 and first.kill(), done > 0.6 and second.kill())
    watcher.note = lambda text: (notes.append(text), machines.add_worker())
    run = tuned.run(scheduler=machines.address, watcher=watcher, **HURRIED)
    assert saved(build_tree(RULES, Strategy(), run), tmp_path / "t") == expected
    assert ["No workers are left" in note for note in notes] == [True]


@pytest.mark.usefixtures("command")
def test_a_restart_and_a_killed_scheduler_give_one_message_and_keep_the_checkpoint(machines, cli, expected):
    words = ["build", "--pegs", "6", "--colors", "6", "--out", "tree", "--scheduler", machines.address]

    def kept():
        return sum(path.stat().st_size for path in Path().glob("tree.*.checkpoint"))

    for fault in (lambda: machines.client.restart(wait_for_workers=False), machines.scheduler.kill):
        machines.add_worker()
        before = kept()
        with subprocess.Popen([sys.executable, "-c", EAGER, *words], stderr=subprocess.PIPE, text=True) as process:
            while kept() < before + 50_000 and process.poll() is None:
                time.sleep(0.01)
            try:
                fault()
                said = process.communicate(timeout=60)[1].splitlines()
            finally:
                process.kill()
        lines = [line for line in said if not re.match("Resuming|Searching|Compiling", line)]
        assert (process.returncode, ["Lost the Dask scheduler" in line for line in lines]) == (2, [True]), lines
    assert "Resuming" in cli(" ".join(words[:-2])).err
    assert Path("tree").read_bytes() == expected


def test_no_workers_and_a_worker_of_another_version(machines, tmp_path):
    with pytest.raises(BadInput, match="has no workers"):
        tuned.build(scheduler=machines.address, patience_seconds=1)
    other = shutil.copytree(PACKAGE, tmp_path / "other/knuthstudy", ignore=shutil.ignore_patterns("__pycache__"))
    (other / "kernels/jit/version.py").write_text('SEARCH_VERSION = "another"')
    machines.add_worker(path=other.parent)
    with pytest.raises(BadInput, match="version another on the worker"):
        knuthstudy.build(scheduler=machines.address)


def another_python():
    """Another Python 3 that can run a worker from this one's packages."""
    beside = sorted(Path(sys.base_prefix).parent.glob("3.1*/bin/python3"), reverse=True)
    program = f"import sys, distributed; sys.exit(sys.version_info[:2] == {sys.version_info[:2]})"
    for python in filter(None, [*beside, *(shutil.which(f"python3.{minor}") for minor in range(11, 16))]):
        env = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib"), "PYTHONDONTWRITEBYTECODE": "1"}
        if subprocess.run([python, "-c", program], env=env, capture_output=True).returncode == 0:
            return python
    pytest.skip("needs a second version of Python")


def test_a_worker_with_another_python_is_named_and_lives_on(machines, command, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    worker = machines.add_worker(python=another_python(), path=sysconfig.get_path("purelib"))
    result = subprocess.run([*command, "build", "--scheduler", machines.address], capture_output=True, text=True)
    assert result.returncode == 2
    assert re.fullmatch(r"Python is 3\.\d+ on the worker tcp://\S+, and 3\.\d+ here\. .*\n", result.stderr)
    assert list(machines.client.run(os.getpid).values()) == [worker.pid]


def test_workers_that_join_late_are_all_used(monkeypatch, expected, tmp_path):
    everyone, all_met, find_pool, threads = threading.Event(), [], task.pool_after, set()

    def meet(tables, history, size):
        """Holds each task of the second level until 17 threads have one."""
        if len(history) == 2:
            threads.add(threading.get_ident())
            if len(threads) == 17:
                everyone.set()
            all_met.append(everyone.wait(30))
            everyone.set()
        return find_pool(tables, history, size)

    monkeypatch.setattr(task, "pool_after", meet)
    with threaded() as own:
        watcher = Watcher()
        watcher.progress = lambda _: len(own.worker_spec) == 1 and own.scale(17)
        tree = build_tree(RULES, Strategy(), tuned.run(scheduler=own.scheduler_address, watcher=watcher, **HURRIED))
    assert all(all_met) and len(threads) == 17
    assert saved(tree, tmp_path / "tree") == expected


def test_a_list_and_prices_reach_each_worker_once(machines, monkeypatch):
    codes = ["".join(code) for code in itertools.product("123456", repeat=6) if code[0] <= code[1]]
    settings = {"secrets": codes, "strategy": knuthstudy.Cost("cubes", lambda sizes: sizes**3), "ties": "random"}
    machines.add_worker()
    carried, submit = [], Cluster._submit

    def submit_and_note(self, remote, task, stop):
        carried.append(remote.function is not None)
        if len(carried) == 10:
            machines.add_worker()
        return submit(self, remote, task, stop)

    monkeypatch.setattr(Cluster, "_submit", submit_and_note)
    tree = tuned.build(scheduler=machines.address, **settings, **HURRIED)
    assert tree.frame.equals(knuthstudy.build(**settings).frame)
    assert not any(carried[:10]) and sum(carried) < len(carried) / 3


def fail(*_):
    raise RuntimeError("no luck")


def test_an_outer_dask_config_is_used_and_a_failed_task_ends_the_build(monkeypatch, expected, tmp_path):
    with threaded() as own, distributed.Client(own), joblib.parallel_config("dask"):
        assert saved(tuned.build(6, 6, **HURRIED), tmp_path / "tree") == expected
        assert sum(worker.state.executed_count for worker in own.workers.values()) > 50
        find_pool = task.pool_after
        monkeypatch.setattr(task, "pool_after", lambda *args: fail() if args[1] else find_pool(*args))
        with pytest.raises(BadInput, match=r"gave up on a task \(RuntimeError: no luck\)"):
            knuthstudy.build(6, 6)


def test_a_task_that_kills_its_workers_ends_the_build(machines, listed):
    machines.client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0))
    machines.add_worker()
    config = joblib.parallel_config("dask", client=machines.client)
    with config, workers_for(Run()) as workers, pytest.raises(BadInput, match="KilledWorker"):
        workers.run(lambda task, _: os._exit(task), listed(1))


def wait_for_stop(task, stop):
    while task == "endless" and not stop[0]:
        time.sleep(0.01)
    return task


def test_a_deadline_stops_the_cluster_s_tasks(listed):
    with threaded() as own, workers_for(Run(scheduler=own.scheduler_address)) as workers:
        endless = listed()
        assert not workers.run_each(wait_for_stop, ["endless"], endless.results.append, workers.seconds + 0.3)
        workers.run(wait_for_stop, quick := listed("quick"))
    assert (endless.results, quick.results) == ([], ["quick"])


def certificate(folder, name):
    path = folder / f"{name}.pem"
    words = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout - -out -"
    path.write_bytes(subprocess.run(["openssl", *words.split()], capture_output=True, check=True).stdout)
    return str(path)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_tls_works_and_a_mismatch_gives_one_message(command, tmp_path):
    ours, theirs = certificate(tmp_path, "ours"), certificate(tmp_path, "theirs")
    roles = {f"tls_{role}_cert": ours for role in ("client", "scheduler", "worker")}

    def build(address, pem):
        env = {f"DASK_DISTRIBUTED__COMM__TLS__{key}": pem for key in ("CA_FILE", "CLIENT__CERT") if pem}
        words = [sys.executable, "-c", EAGER, "build", "--scheduler", address]
        return subprocess.run(words, env=os.environ | env, capture_output=True, text=True)

    with threaded(protocol="tls", security=distributed.Security(True, tls_ca_file=ours, **roles)) as own:
        address = own.scheduler_address
        assert "5,801" in build(address, ours).stdout
        for result in build(address, theirs), build(address, None), build(address.replace("tls", "tcp"), None):
            assert (result.returncode, result.stderr.count("\n"), "TLS" in result.stderr) == (2, 2, True), result.stderr


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "nonsense://127.0.0.1:{}", "127.0.0.1:port"])
def test_an_unreachable_scheduler(cli, tune_commands, address):
    tune_commands(patience_seconds=0.3)
    assert "No Dask scheduler answers" in cli("build --scheduler", address.format(free_port())).refusal


def test_a_missing_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '".[cluster]"' in cli(f"build --scheduler 127.0.0.1:{free_port()}").refusal
