"""`assist` and `play` as processes of their own, on a real pseudo-terminal and on pipes."""

import io
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import knuthstudy

pexpect = pytest.importorskip("pexpect")


@pytest.fixture
def terminal(command, naive_tree):
    """Starts a command on a terminal, beside a tree file. `logfile_read` keeps all that it prints."""
    knuthstudy.assist("1122=B").advise()  # compiles, so that the command need not
    naive_tree(3, "1234").save("tree.parquet")
    children = []

    def start(line, **variables):
        plain = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        environment = plain | {"TERM": "xterm-256color"} | variables
        child = pexpect.spawn(command[0], command[1:] + line.split(), env=environment, encoding="utf-8", timeout=60)
        child.logfile_read = io.StringIO()
        children.append(child)
        return child

    yield start
    for child in children:
        child.close()


def ending(child):
    child.expect(pexpect.EOF)
    child.close()
    screen = child.logfile_read.getvalue()
    assert "Traceback" not in screen
    return child.exitstatus, screen


def converse(child, *exchanges):
    for prompt, line in exchanges:
        child.expect_exact(prompt)
        child.sendline(line)
    return ending(child)


def pegs_on(screen):
    """Each peg's background colour and symbol."""
    return re.findall(r"48;5;(\d+)m (\w) ", screen)


def await_read(pid):
    """A prompt is printed just before the read starts, and Python misses a signal between the two."""
    while psutil.Process(pid).status() == psutil.STATUS_RUNNING:
        time.sleep(0.01)


def test_assist_to_a_win(terminal):
    status, screen = converse(
        terminal("assist"),
        ("Reply to 1122: ", "0"),
        ("Reply to 3345: ", "0"),
        ("Reply to 6666: ", "BBB"),
        ("Correction: ", "undo"),
        ("Reply to 6666: ", "BBBB"),
    )
    assert status == 0
    assert "Won in 3 guesses" in screen
    pegs = pegs_on(screen)
    assert [symbol for _, symbol in pegs[:4]] == list("1122")
    assert len(set(pegs)) == len(dict(pegs)) == 6


def test_play_to_a_win_with_letters_in_their_colours(terminal):
    status, screen = converse(
        terminal("play --symbols YBR --pegs 2 --secret RB"),
        ("Guess 1: ", "br"),
        ("Guess 2: ", "hint"),
        ("Guess 2: ", "r b"),
    )
    assert (status, pegs_on(screen)[:2]) == (0, [("26", "B"), ("160", "R")])
    assert "Knuth's strategy finds it" in screen


def test_no_color_gives_plain_codes(terminal):
    status, screen = converse(terminal("assist --tree tree.parquet", NO_COLOR="1"), ("Reply to", "quit"))
    assert (status, pegs_on(screen)) == (0, [])
    assert re.search(r"play \d{3} ", screen)


@pytest.mark.parametrize(
    ("line", "prompt"), [("assist --tree tree.parquet", "Reply to"), ("play --pegs 2", "Guess 1: ")]
)
@pytest.mark.parametrize(("key", "status"), [("c", 130), ("d", 0)])
def test_ctrl_c_and_end_of_input(terminal, line, prompt, key, status):
    child = terminal(line)
    child.expect_exact(prompt)
    await_read(child.pid)
    child.sendcontrol(key)
    assert ending(child)[0] == status


def test_a_program_can_converse_through_pipes_and_interrupt(command, naive_tree):
    naive_tree(3, "1234").save("tree.parquet")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, "assist", "--tree", "tree.parquet"], **pipes) as child:
        assert any(line.startswith(b"Guess 1: play") for line in child.stdout)
        child.stdin.write(b"\xff\nB\n")
        child.stdin.flush()
        assert any(line.startswith(b"Guess 2: play") for line in child.stdout)
        await_read(child.pid)
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=30) == 130


def test_ctrl_c_ends_the_wait_for_a_tree_from_a_pipe(command):
    os.mkfifo("pipe")
    with subprocess.Popen([*command, "stats", "pipe"]) as child, Path("pipe").open("wb"):
        await_read(child.pid)
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=30) == 130
