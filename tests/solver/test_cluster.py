"""Builds on a real Dask scheduler and workers, started here on the loopback address."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import knuthstudy
from knuthstudy import BadInput
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.solver import cluster, splitting
from knuthstudy.solver.build import build_tree
from knuthstudy.solver.run import Run, Watcher

distributed = pytest.importorskip("distributed")
PACKAGE = Path(knuthstudy.__file__).parent
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def dask(folder, *words, package=PACKAGE):
    """A `dask` process with a folder of its own."""
    folder.mkdir()
    env = os.environ | {"PYTHONPATH": str(package.parent), "DASK_TEMPORARY_DIRECTORY": str(folder)}
    with subprocess.Popen([sys.executable, "-m", "dask", *words, *LOCAL], cwd=folder, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


class Cluster:
    def __init__(self, stack, folder):
        self.address, self.workers, self._stack, self._folder = free_address(), [], stack, folder
        self.scheduler = stack.enter_context(
            dask(folder / "scheduler", "scheduler", "--port", self.address.split(":")[2])
        )
        self.client = stack.enter_context(distributed.Client(self.address, timeout=60, set_as_default=False))

    def add_workers(self, count, package=PACKAGE):
        for number in range(count):
            words = "worker", self.address, "--nthreads", "1", "--no-nanny"
            self.workers.append(self._stack.enter_context(dask(self._folder / str(number), *words, package=package)))
        self.client.wait_for_workers(count, timeout=60)


@pytest.fixture
def machines(tmp_path):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path)


def saved(tree, path):
    tree.save(path)
    return path.read_bytes()


def test_the_same_bytes_also_when_a_worker_is_killed(machines, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "MOST_PAIRS", 1)
    expected = saved(knuthstudy.build(6, 6), tmp_path / "local.parquet")
    machines.add_workers(2)
    assert cli("build --pegs 6 --colors 6 --out far.parquet --scheduler", machines.address).status == 0
    assert Path("far.parquet").read_bytes() == expected
    made = "__import__('knuthstudy.solver.tasks').solver.tasks._cached_tables.cache_info().misses"
    assert list(machines.client.run(eval, made).values()) == [1, 1]

    watcher = Watcher()
    watcher.progress = lambda done: done > 0.3 and machines.workers[0].kill()
    tree = build_tree(Rules(6, "123456"), Strategy(), Run(scheduler=machines.address, watcher=watcher))
    assert machines.workers[0].wait() != 0
    assert saved(tree, tmp_path / "survived.parquet") == expected

    def lose_the_scheduler(note):
        assert "No workers are left" in note
        machines.scheduler.kill()

    monkeypatch.setattr(cluster, "PATIENCE", 2)
    watcher.progress, watcher.note = lambda done: machines.workers[1].kill(), lose_the_scheduler
    with pytest.raises(BadInput, match="Lost the Dask scheduler"):
        build_tree(Rules(6, "123456"), Strategy(), Run(scheduler=machines.address, watcher=watcher))


def test_no_workers_and_a_worker_of_another_version(machines, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 2)
    with pytest.raises(BadInput, match="has no workers"):
        knuthstudy.build(scheduler=machines.address)
    other = shutil.copytree(PACKAGE, tmp_path / "other/knuthstudy", ignore=shutil.ignore_patterns("__pycache__"))
    with (other / "kernels/version.py").open("a") as file:
        file.write('SEARCH_VERSION = "0.0.1"\n')
    machines.add_workers(1, package=other)
    with pytest.raises(BadInput, match=r"is 0\.0\.1.* on the worker"):
        knuthstudy.build(scheduler=machines.address)


@pytest.mark.parametrize("address", [free_address, lambda: "nonsense://127.0.0.1:1", lambda: "127.0.0.1:port"])
def test_an_unreachable_scheduler(cli, monkeypatch, address):
    monkeypatch.setattr(cluster, "PATIENCE", 0.5)
    assert "No Dask scheduler answers" in cli("build --scheduler", address()).refusal


def test_a_missing_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '".[cluster]"' in cli("build --scheduler", free_address()).refusal
