"""The command as a process in a batch queue: signals, closed streams and errors that nobody expected."""

import os
import signal
import subprocess
import sys

import pytest


def test_sigterm_ends_the_command_as_ctrl_c_does_with_143(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, "assist"], **pipes) as child:
        assert any(line.startswith(b"Guess 1: play") for line in child.stdout)
        child.send_signal(signal.SIGTERM)
        assert (child.communicate(timeout=30)[1], child.returncode) == (b"Terminated.\n", 143)


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_without_standard_error_no_note_lands_in_standard_output(command, redirection):
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *command, "score", "1", "2"], capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"")


@pytest.mark.parametrize("dev_mode", ["", "1"])
def test_an_unexpected_error_exits_with_2_and_shows_a_traceback_only_on_request(command, dev_mode):
    broken = "from knuthstudy.cli import app; from knuthstudy.cli.commands import score\n"
    broken += "score.read_code = lambda *_: 1 / 0; app.main()"
    environment = os.environ | {"PYTHONDEVMODE": dev_mode}
    line = [sys.executable, "-c", broken, "score", "1122", "1122"]
    done = subprocess.run(line, env=environment, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (2, bool(dev_mode))
    assert "Unexpected error: ZeroDivisionError" in done.stderr


def test_a_search_without_the_compiler_is_refused(command):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run([*command, "build"], env=environment, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "Unset NUMBA_DISABLE_JIT" in done.stderr


@pytest.mark.parametrize("line", ["export tree --format games", "stats tree", "diff tree tree"])
def test_no_output_is_appended_to_the_tree_being_read(command, naive_tree, tmp_path, line):
    naive_tree(2, "12").save(path := tmp_path / "tree")
    before = path.read_bytes()
    with path.open("ab") as out:
        done = subprocess.run([*command, *line.split()], stdout=out, stderr=subprocess.PIPE)
    assert (done.returncode, path.read_bytes()) == (2, before)
    assert b"the file being read" in done.stderr
