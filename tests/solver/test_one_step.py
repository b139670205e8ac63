"""However the work is cut up and wherever it runs, the file is the same."""

import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest
import tuned

import knuthstudy
from knuthstudy.rules.game import SYMBOLS, Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run, Watcher
from knuthstudy.solver import one_step
from knuthstudy.solver.build import build_tree
from knuthstudy.solver.task import Job, Task, run_task


def file_bytes(tmp_path, **settings):
    tuned.build(5, 7, **settings).save(tmp_path / "tree.parquet")
    return (tmp_path / "tree.parquet").read_bytes()


@pytest.mark.parametrize("strategy", ["knuth", "entropy"])
def test_the_bytes_are_the_same_for_any_jobs(tmp_path, strategy):
    assert len({file_bytes(tmp_path, jobs=jobs, strategy=strategy) for jobs in (1, 2, 3, 64)}) == 1


def test_the_bytes_are_the_same_for_the_finest_tasks(tmp_path):
    whole = file_bytes(tmp_path, jobs=1)
    assert file_bytes(tmp_path, jobs=2, least_grain=40, most_pairs=1) == whole


def test_the_bytes_are_the_same_from_other_processes(tmp_path):
    threaded = file_bytes(tmp_path)
    with joblib.parallel_config("loky", n_jobs=2):
        assert file_bytes(tmp_path) == threaded


@pytest.mark.parametrize("strategy", ["knuth", "optimal"])
def test_a_history_may_be_longer_than_any_tree_is_deep(strategy):
    histories = [["111=0"] * turns for turns in (1, 255, 256, 600)]
    probes = {knuthstudy.next_probe(turns, pegs=3, colors=4, strategy=strategy).probe for turns in histories}
    assert len(probes) == 1


def test_two_codes_need_no_table_to_be_optimal(monkeypatch):
    monkeypatch.delattr("knuthstudy.solver.exact.search.job_for")
    turns = [f"{symbol * 2}=0" for symbol in SYMBOLS[:33]] + ["YY=1,0"]
    assert knuthstudy.next_probe(turns, pegs=2, colors=35, strategy="optimal").probe == "YZ"


def test_numpy_integers_are_settings_too(tmp_path):
    knuthstudy.build(np.int64(2), np.int64(3), strategy="optimal", max_guesses=np.int64(4)).save(tmp_path / "t")
    assert knuthstudy.load(tmp_path / "t").strategy.max_guesses == 4


def test_a_task_is_small_in_any_game():
    watcher = Watcher()
    watcher.note = lambda _: None  # which cannot be pickled
    job = Job(Rules(7, "123456789A"), Strategy(), Run(watcher=watcher))
    assert len(pickle.dumps((run_task, job, Task((), 10**7, 64)))) < 1000


def test_an_error_in_a_task_reaches_the_caller(monkeypatch):
    def fail_below_the_root(job, task, stop):
        if task.history:
            raise MemoryError
        return run_task(job, task, stop)

    monkeypatch.setattr(one_step, "run_task", fail_below_the_root)
    with pytest.raises(MemoryError):
        knuthstudy.build(5, 7, jobs=2)


def test_progress_rises_to_one():
    shares, watcher = [], Watcher()
    watcher.progress = shares.append
    build_tree(Rules(5, "12345678"), Strategy(), Run(jobs=8, watcher=watcher))
    assert shares == sorted(shares)
    assert shares[0] < 0.5
    assert shares[-1] == pytest.approx(1)


@pytest.mark.parametrize("jobs", [0, -2, 1.5, 10**6])
def test_a_senseless_number_of_jobs_is_refused(jobs):
    with pytest.raises(knuthstudy.BadInput, match=r"jobs`? must be"):
        knuthstudy.build(jobs=jobs)


@pytest.mark.usefixtures("command")
def test_the_default_job_imports_no_exact_search():
    program = "import knuthstudy, sys; knuthstudy.build(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "knuthstudy.kernels.grow" in modules
    assert not [name for name in modules if ".exact" in name or name in ("dask", "matplotlib")]
