"""Estimates of time, memory and disk. A task's time is replaced by a count of its work, so that nothing is timed."""

from itertools import accumulate
from pathlib import Path

import pytest
import tuned

import knuthstudy
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Watcher
from knuthstudy.solver import estimate, one_step
from knuthstudy.solver.build import build_tree
from knuthstudy.solver.task import run_task

CUBES = knuthstudy.Cost("cubes", lambda sizes: sizes**3)


@pytest.fixture
def seconds(monkeypatch):
    """The times of the tasks so far: a second for each code in the pool of a chosen node."""
    times = []

    def counted(job, task, stop):
        result = run_task(job, task, stop)
        times.append(float(result.nodes["pool_size"][result.nodes["probe"] >= 0].sum()))
        return result._replace(effort=result.effort._replace(seconds=times[-1]))

    monkeypatch.setattr(estimate, "run_task", counted)
    monkeypatch.setattr(one_step, "run_task", counted)
    return times


@pytest.mark.usefixtures("seconds")
@pytest.mark.parametrize(
    "settings",
    [
        {"pegs": 1, "colors": 2},
        {"pegs": 4, "colors": 6},
        {"pegs": 6, "colors": 7},
        {"pegs": 4, "colors": 20, "strategy": "simple"},
        {"pegs": 5, "colors": 11, "no_repeats": True, "strategy": "entropy", "pool_only": True},
        {"pegs": 5, "symbols": "0123456", "no_leading_zero": True, "blacks_only": True, "ties": "random"},
        {"pegs": 5, "colors": 9, "no_repeats": True, "free_probes": True, "strategy": CUBES},
        {"secrets": [f"{number**2 % 999_983:06}" for number in range(9000)]},
        {"secrets": ["WORD"], "free_probes": True},
    ],
)
def test_the_estimate_is_near_the_whole_build_s_work_and_file(settings, tmp_path):
    expected, tree = tuned.estimate(jobs=1, sampling_seconds=1000, **settings), knuthstudy.build(**settings)
    tree.save(tmp_path / "tree")
    assert expected.seconds == pytest.approx(tree.total_guesses, rel=0.15, abs=5)
    assert expected.file_bytes == pytest.approx((tmp_path / "tree").stat().st_size, rel=0.2)


@pytest.mark.usefixtures("seconds")
def test_pools_too_large_to_search_are_passed_with_random_probes():
    expected = tuned.estimate(6, 7, jobs=1, first="112234", sampling_seconds=1000, largest_sampled=3000).seconds
    assert 0.5 < expected / knuthstudy.build(6, 7, first="112234").total_guesses < 2


def test_a_dry_run_writes_nothing_and_has_no_time_for_an_exact_search(cli):
    assert list(cli("build --dry-run --json").json) == ["seconds", "memory_bytes", "file_bytes"]
    assert cli("build --dry-run --json --strategy optimal").json["seconds"] is None
    assert "25 kB" in cli("build --dry-run --out new/tree").out
    assert list(Path().iterdir()) == []


def test_progress_is_the_share_of_the_time(seconds):
    shares, watcher = [], Watcher()
    watcher.progress = shares.append
    build_tree(Rules(6, "1234567"), Strategy(), tuned.run(jobs=1, watcher=watcher, most_pairs=1))
    spent = [part / sum(seconds[1:]) for part in accumulate(seconds[1:])]
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert all(
        0.6 < (1 - share) / share * true / (1 - true) < 1.6
        for share, true in zip(shares, spent, strict=True)
        if 0.3 < true < 0.95
    )
