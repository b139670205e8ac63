"""Builds that are interrupted, killed, starved of disk, or run twice at once."""

import re
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest
import tuned

import knuthstudy
from knuthstudy import Cost
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run, Watcher
from knuthstudy.settings import settings_of
from knuthstudy.solver import one_step
from knuthstudy.solver.build import build_file
from knuthstudy.solver.task import run_task
from knuthstudy.workers import checkpoint

RULES, OUT = Rules(6, "1234567"), Path("tree.parquet")
BUILD = ["build", "--pegs", "6", "--colors", "7", "--jobs", "2", "--out", str(OUT)]

# The real command, but for keeping small tasks from the start, and pausing after each so that a signal lands midway.
PAUSE = """
from knuthstudy.solver import one_step, task
one_step.run_task = lambda *arguments: time.sleep(0.004) or task.run_task(*arguments)
"""
EAGER = tuned.command(PAUSE, save_seconds=0, most_pairs=1)

pytestmark = pytest.mark.usefixtures("command")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    path = tmp_path_factory.mktemp("unbroken") / OUT
    knuthstudy.build(6, 7).save(path)
    return path.read_bytes()


@contextmanager
def started(arguments=BUILD, **options):
    words = [sys.executable, "-c", EAGER, *arguments]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def checkpoints():
    return list(Path().glob("tree.parquet.*.checkpoint"))


def wait_for_checkpoint(process, size):
    while not any(path.stat().st_size > size for path in checkpoints()):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def assert_resumes(unbroken):
    with started() as process:
        assert "Resuming" in process.communicate()[1]
    assert OUT.read_bytes() == unbroken
    assert list(Path().iterdir()) == [OUT]


@pytest.mark.parametrize(
    ("number", "size"), [(signal.SIGKILL, 2000), (signal.SIGKILL, 1_800_000), (signal.SIGINT, 900_000)]
)
def test_a_stopped_build_resumes(unbroken, number, size):
    OUT.write_text("the earlier file")
    with started() as process:
        wait_for_checkpoint(process, size)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    assert OUT.read_text() == "the earlier file"
    assert_resumes(unbroken)


def test_a_build_resumes_after_a_full_disk(unbroken):
    with started(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))) as process:
        message = process.communicate()[1]
    assert (process.returncode, message.count("\n")) == (2, 1), message
    assert "will resume" in message
    assert_resumes(unbroken)


def test_two_builds_to_one_output_take_turns(unbroken):
    with started([*BUILD, "--strategy", "most-parts"]) as first:
        wait_for_checkpoint(first, 0)
        first.send_signal(signal.SIGSTOP)
        with started() as second:
            assert "Waiting for another build" in second.stderr.readline()
            first.send_signal(signal.SIGCONT)
            assert (first.wait(), second.wait()) == (0, 0)
    assert OUT.read_bytes() == unbroken
    assert list(Path().iterdir()) == [OUT]


class Halt(Exception):
    pass


@pytest.fixture
def build(monkeypatch):
    """Builds in this process, perhaps halting after some tasks. Returns the histories that it ran, and its notes."""

    def histories_and_notes(strategy=None, halt_after=None):
        histories, notes, watcher = [], [], Watcher()
        watcher.note = notes.append
        run = tuned.run(jobs=1, watcher=watcher, save_seconds=0, most_pairs=1)

        def counted(job, task, stop):
            if len(histories) == halt_after:
                raise Halt
            histories.append(task.history)
            return run_task(job, task, stop)

        monkeypatch.setattr(one_step, "run_task", counted)
        with pytest.raises(Halt) if halt_after else nullcontext():
            build_file(RULES, strategy or Strategy(), OUT, run)
        return histories, notes

    return histories_and_notes


def test_no_finished_task_is_run_again(build, unbroken):
    runs = [build(halt_after=40)[0], build(halt_after=100)[0], build()[0]]
    histories = [history for run in runs for history in run]
    assert sorted(histories) == sorted(build()[0])
    assert OUT.read_bytes() == unbroken


@pytest.mark.parametrize("place", [0, 7, 9, 30, 5000, -1])
def test_a_damaged_checkpoint_loses_one_record(build, unbroken, place):
    build(halt_after=80)
    (path,) = checkpoints()
    content = bytearray(path.read_bytes())
    content[place] ^= 0x41
    path.write_bytes(content)
    damage, resuming = build()[1]
    assert "is damaged" in damage
    assert "Resuming from 79" in resuming
    assert OUT.read_bytes() == unbroken


def test_a_checkpoint_of_other_settings_is_neither_used_nor_removed(build, unbroken):
    build(Strategy("entropy"), halt_after=80)
    assert build()[1] == []
    assert OUT.read_bytes() == unbroken
    assert "Resuming from 80" in build(Strategy("entropy"))[1][-1]
    assert checkpoints() == []


def test_each_list_cost_and_seed_has_a_checkpoint_of_its_own():
    def path(secrets=("11", "12", "21"), prices=lambda sizes: sizes**2, seed=0):
        rules, strategy, _ = settings_of(secrets=secrets, strategy=Cost("mine", prices), ties="random", seed=seed)
        return checkpoint.Checkpoint(OUT, (rules, strategy), "", Run()).path

    assert path() == path(["21", "11", "12"], lambda sizes: sizes * sizes)
    assert len({path(), path(["11", "12", "22"]), path(prices=lambda sizes: sizes**3), path(seed=1)}) == 4


def test_records_of_another_version_are_not_used_under_any_name(build, monkeypatch):
    build(halt_after=80)
    (old,) = checkpoints()
    monkeypatch.setattr(checkpoint, "SEARCH_VERSION", "another")
    old.rename(checkpoint.Checkpoint(OUT, (RULES, Strategy(), True), "", Run()).path)
    assert [note.endswith("All its work is done again.") for note in build()[1]] == [True]


def test_the_longest_file_name(cli):
    assert cli("build --out", "n" * 255).status == 0
    assert [path.name for path in Path().iterdir()] == ["n" * 255]


def test_stats_says_how_far_a_checkpoint_has_come(build, cli):
    build(halt_after=80)
    assert re.search(r"of knuth on 6x7: [1-9][\d,]+ of 117,649 secrets", cli("stats", *checkpoints()).refusal)


def opened():
    return checkpoint.checkpoint_beside(OUT, "settings", "a test", Run())


def test_a_few_snapshots_are_kept_through_many_runs():
    for run in range(3):
        with opened() as kept:
            kept.records()
            for number in range(10):
                kept.snapshot(bytes([10 * run + number]), "some")
            assert len(checkpoints()) == min(run, 1)  # the first is still in its grace
            kept.keep()
    with opened() as last:
        numbers = [record[0] for record in last.records()]
    assert numbers == sorted({0, *numbers, 29})
    assert len(numbers) <= 8


def test_a_snapshot_that_fails_leaves_the_earlier_one():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with opened() as kept:
        kept.keep()
        kept.snapshot(b"earlier", "some")
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
        try:
            with pytest.raises(knuthstudy.BadInput, match=r"File too large\. Fix that, and the same command will"):
                kept.snapshot(bytes(10_000), "more")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert kept.records() == [b"earlier"]
