"""Where an output may go, and that nothing else is lost on the way."""

import errno
import fcntl
import io
import os
import shlex
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import filelock
import polars as pl
import psutil
import pytest

import knuthstudy
from knuthstudy import BadInput, files
from knuthstudy.solver import build

SMALL = "--pegs 2 --colors 3"
WRITERS = [f"build {SMALL}", "export tree.parquet --format games", f"import games.txt --format games {SMALL}"]


@pytest.fixture
def games(cli, naive_tree):
    """The text of games.txt, which is saved beside tree.parquet."""
    naive_tree(2, "123").save("tree.parquet")
    assert cli("export tree.parquet --format games --out games.txt").status == 0
    return Path("games.txt").read_text()


@pytest.fixture
def shell(command):
    def run(script, *before):
        words = [*before, "sh", "-c", f'k() {{ {shlex.join(command)} "$@"; }}; {script}']
        return subprocess.run(words, capture_output=True, text=True)

    return run


def names():
    return sorted(os.listdir())  # noqa: PTH208


def failing(number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


def test_an_export_to_standard_output_appends_to_a_log(games, shell):
    shell("echo earlier > log; k export tree.parquet --format games --out /dev/stdout >> log")
    assert Path("log").read_text() == "earlier\n" + games


@pytest.mark.parametrize("name", ["/dev/fd/{}", "/proc/self/fd/{}", "/proc/thread-self/fd/{}", "link"])
def test_every_name_of_an_open_file_appends(cli, games, name):
    with Path("log").open("a") as log:
        print("earlier", file=log, flush=True)
        Path("link").symlink_to(f"/dev/fd/{log.fileno()}")
        assert cli("export tree.parquet --format games --out", name.format(log.fileno())).status == 0
        print("later", file=log)
    assert Path("log").read_text() == f"earlier\n{games}later\n"


def test_text_goes_to_a_dash_a_device_and_a_pipe(cli, games):
    assert cli("export tree.parquet --format games --out -").out == games
    assert cli("export tree.parquet --format games --out /dev/null").status == 0
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE, text=True) as reader:
        cli("export tree.parquet --format games --out pipe")
        assert reader.stdout.read() == games


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("new/", "is a folder"),
        ("new/.", "is a folder"),
        ("s3://bucket/tree", "is a URL"),
        ("~nosuch/tree", "no home folder"),
        ("loop", "symbolic links"),
        ("loop/tree", "Cannot write"),
        ("config.toml", "being read"),
        ("alias", "being read"),
    ],
)
def test_a_bad_output_is_refused_and_nothing_is_made(cli, games, writer, out, message):
    Path("config.toml").write_text("# mine")
    Path("loop").symlink_to("loop")
    Path("alias").symlink_to("config.toml")
    before = names()
    assert message in cli(writer, "--out", out).refusal
    assert (names(), Path("config.toml").read_text()) == (before, "# mine")


@pytest.mark.parametrize("writer", [WRITERS[0], WRITERS[2]])
@pytest.mark.parametrize("out", ["-", "/dev/stdout"])
def test_parquet_goes_to_no_stream(cli, games, writer, out):
    assert "Parquet needs a file" in cli(writer, "--out", out).refusal


@pytest.mark.parametrize(
    ("out", "message"), [("-", "Give a folder"), ("s3://bucket", "URL"), ("~nosuch", "no home"), (".", "being read")]
)
def test_a_study_s_folder_is_checked_too(cli, out, message):
    Path("study.csv").write_text("jobs = 1")
    assert message in cli("study --no-report --config study.csv --out", out).refusal
    assert names() == ["study.csv"]


def test_a_url_is_refused_in_python_too(cli, knuth_tree):
    with pytest.raises(BadInput, match="is a URL"):
        knuth_tree.save(Path("s3://bucket/tree.parquet"))


def test_text_does_not_replace_any_tree_file(cli, games):
    shutil.copy("tree.parquet", "other")
    assert "is a Parquet file" in cli("export tree.parquet --format games --out other").refusal
    assert Path("other").read_bytes() == Path("tree.parquet").read_bytes()


def test_the_file_on_standard_input_is_not_replaced(games, shell):
    result = shell(f"k import - --format games {SMALL} --out games.txt < games.txt")
    assert (result.returncode, Path("games.txt").read_text()) == (2, games)


def test_a_draft_is_judged_by_its_lock_whatever_its_name(cli):
    live, orphan = Path(".out.draft-4194999-00"), Path(".out.draft-1-00")
    orphan.touch()
    live.touch()
    with filelock.FileLock(f"{live}.lock"):
        files.check_writable("out")
    assert names() == [live.name, f"{live}.lock"]


def test_holders_of_a_lock_take_turns(cli):
    events, is_waiting = [], threading.Event()

    def second():
        with files.locked(Path("lock"), is_waiting.set):
            events.append("second")

    with files.locked(Path("lock")):
        (thread := threading.Thread(target=second)).start()
        assert is_waiting.wait(60)
        events.append("first")
    thread.join()
    assert (events, names()) == (["first", "second"], [])


@pytest.fixture
def windows_rules(tmp_path, monkeypatch):
    """No open file is renamed, replaced or deleted, no folder is opened, and as on SMB no locked file is written."""
    locks, flock, os_open, io_open = {}, fcntl.flock, os.open, io.open

    def is_open(path):
        return os.path.realpath(path) in [file.path for file in psutil.Process().open_files()]

    def unless(is_refused, function):
        def guarded(path, *args, **more):
            is_here = not isinstance(path, int) and Path(os.fsdecode(path)).absolute().is_relative_to(tmp_path)
            return (failing(errno.EACCES) if is_here and is_refused(path, *args) else function)(path, *args, **more)

        return guarded

    def lock(descriptor, operation):
        flock(descriptor, operation)
        locks[os.path.realpath(f"/proc/self/fd/{descriptor}")] = operation != fcntl.LOCK_UN

    def is_locked(path, *_):
        return locks.get(os.path.realpath(path)) and is_open(path)

    monkeypatch.setattr(fcntl, "flock", lock)
    monkeypatch.setattr(io, "open", unless(is_locked, io_open))
    monkeypatch.setattr("builtins.open", io.open)
    monkeypatch.setattr(os, "open", unless(lambda path, *_: Path(path).is_dir(), os_open))
    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, unless(lambda *paths: any(map(is_open, paths)), getattr(os, name)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_every_writer_keeps_the_rules_of_windows_and_smb(cli, games, windows_rules):
    Path("config.toml").write_text('[study]\ngames = "2x2"')
    Path(".out.draft-of-a-killed-writer").touch()
    for writer in WRITERS:
        assert cli(writer, "--out", "out").status == 0, writer
        Path("out").rename(writer.split()[0])
    assert [cli("study --no-report --out .").status for _ in range(2)] == [0, 0]
    assert Path("export").read_text() == games and cli("diff build import").status == 0
    assert [name for name in names() if name.startswith(".")] == []


def test_on_windows_polars_is_given_a_large_tree_by_name(tmp_path, monkeypatch):
    (tree := knuthstudy.build(5, 8)).save(path := tmp_path / "[large]*.parquet")

    def by_name_only(function):
        return lambda source, **more: function(os.fspath(source), **more)

    for name in ("scan_parquet", "read_parquet_metadata"):
        monkeypatch.setattr(pl, name, by_name_only(getattr(pl, name)))
    monkeypatch.setattr("knuthstudy.tree.file.sys", SimpleNamespace(platform="win32"))
    knuthstudy.load(path).save(path)
    assert knuthstudy.load(path).frame.equals(tree.frame)


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_or_modes(cli, games, monkeypatch, number):
    recent, old = Path(".tree.parquet.draft-a"), Path(".tree.parquet.draft-b")
    recent.touch()
    old.touch()
    os.utime(old, (0, time.time() - 2 * files.ORPHAN_SECONDS))
    monkeypatch.setattr(fcntl, "flock", failing(number))
    monkeypatch.setattr(os, "chmod", failing(errno.EPERM))
    assert cli("build --out tree.parquet").status == 0
    assert knuthstudy.load("tree.parquet").total_guesses == 5801
    assert names() == [recent.name, f"{recent}.lock", "games.txt", "tree.parquet"]


@pytest.mark.parametrize("refused", [os.O_RDWR, os.O_RDONLY])
def test_an_old_lock_that_cannot_be_written_or_even_read(cli, monkeypatch, refused):
    Path(".out.lock").touch()
    open_file = os.open

    def as_another_account(path, flags, *mode):
        is_refused = Path(path).name == ".out.lock" and flags & refused == refused
        return (failing(errno.EACCES) if is_refused else open_file)(path, flags, *mode)

    monkeypatch.setattr(os, "open", as_another_account)
    assert cli(f"build {SMALL} --out out").status == 0
    assert names() == ["out"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_an_output_that_is_a_mount_point_is_filled(shell):
    if shell("touch host out && unshare -rm mount --bind host out").returncode:
        pytest.skip("needs a mount namespace")
    result = shell("mount --bind host out && k build --out out", "unshare", "-rm")
    assert result.returncode == 0, result.stderr
    assert (knuthstudy.load("host").total_guesses, names()) == (5801, ["host", "out"])


def test_the_folder_is_synced_after_the_rename_and_before_the_checkpoint_goes(cli, monkeypatch, tune_commands):
    at_sync, fsync = [], os.fsync

    def sync(descriptor):
        if os.path.samestat(os.fstat(descriptor), Path().stat()):
            at_sync.extend(name.rpartition(".")[2] for name in names())
        fsync(descriptor)

    tune_commands(save_seconds=0)
    monkeypatch.setattr(os, "fsync", sync)
    assert cli("build --out out").status == 0
    assert (at_sync, names()) == (["lock", "lock", "out", "checkpoint"], ["out"])


def test_an_output_is_refused_before_the_search(cli, monkeypatch):
    monkeypatch.setattr(build, "build_tree", None)
    assert "is a folder" in cli("build --out new/").refusal
