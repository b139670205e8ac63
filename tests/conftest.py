"""Fixtures for all tests."""

import io
import json
import os
import shlex
import sys
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import naive
import numpy as np
import pytest

from knuthstudy.cli.dispatch import run
from knuthstudy.rules.codes import pack
from knuthstudy.rules.game import Rules
from knuthstudy.rules.nodes import NODE
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run, Tuning
from knuthstudy.settings import make_rules
from knuthstudy.tree.tree import Tree, load

ROOT = Path(__file__).parent.parent


def pytest_collection_modifyitems(items):
    """The file that compiles the kernels three more times starts first, or one core would end the run alone."""
    items.sort(key=lambda item: item.path.name != "test_compiling.py")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The message of a command that must have refused its input, briefly and with no other output."""
        assert (self.status, self.out) == (2, ""), self
        assert 1 <= len(self.err.splitlines()) <= 2, self.err
        return self.err


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in an empty folder: `cli("stats --json")` or `cli("stats", path)`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "GITHUB_ACTIONS"):
        monkeypatch.delenv(name, raising=False)

    def result(line, *more, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8"))
        capfd.readouterr()
        status = run([*shlex.split(line), *map(str, more)])
        return Result(status, *capfd.readouterr())

    return result


@pytest.fixture
def tune_commands(monkeypatch):
    """Sets the tuning of the commands that follow, which have no option for it."""
    return lambda **tuning: monkeypatch.setattr("knuthstudy.settings.Run", partial(Run, tuning=Tuning(**tuning)))


@pytest.fixture
def command(tmp_path, monkeypatch):
    """The words that start knuthstudy as a process of its own. The test runs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    return [sys.executable, "-m", "knuthstudy"]


def _nodes(rows, symbols):
    records = [
        (pack([*map(symbols.index, probe)]), size, largest, blacks or 0, whites or 0, guesses, bool(secret))
        for _, _, blacks, whites, guesses, probe, secret, size, largest, *_ in rows
    ]
    return np.array(records, NODE)


@pytest.fixture(scope="session")
def naive_tree():
    """Makes the naive solver's tree as a Tree. It takes the arguments of `naive.rows`."""

    @cache
    def nodes(*game, **more):
        return _nodes(naive.rows(*game, **more), game[1])

    def tree(pegs=4, symbols="123456", repeats=True, strategy="knuth", pool_only=False, first=None, **more):
        more = {key: tuple(value) if isinstance(value, list) else value for key, value in more.items()}
        pieces = [nodes(pegs, symbols, repeats, strategy, pool_only, first, **more)]
        ties = more.pop("ties", "member")
        settings = Strategy(
            strategy, first, pool_only, ties=ties, seed=more.pop("seed", 0 if ties == "random" else None)
        )
        limits = {"no_repeats": not repeats, "no_leading_zero": not more.pop("leading_zero", True)}
        return Tree.from_nodes(make_rules(pegs, symbols=symbols, **limits, **more), settings, pieces)

    return tree


@pytest.fixture(scope="session")
def knuth_nodes():
    """Knuth's 4x6 tree as one NODE array, from the reference file: the naive solver would take seconds."""
    return _nodes(load(ROOT / "outputs/reference/knuth-4x6.parquet").frame.rows(), "123456")


@pytest.fixture
def knuth_tree(knuth_nodes):
    """Knuth's 4x6 tree, in memory."""
    return Tree.from_nodes(Rules(), Strategy(), [knuth_nodes])
