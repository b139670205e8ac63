"""The public names, and the one declaration of each option."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import knuthstudy
from knuthstudy import BadInput
from knuthstudy.keywords import fields
from knuthstudy.rules.strategy import Strategy
from knuthstudy.settings import BuildKeywords, make_run

PACKAGE = Path(knuthstudy.__file__).parent


def test_importing_the_package_loads_nothing_else(command):
    script = "import sys, knuthstudy; print([name for name in sys.modules if name.startswith(('knuth', 'num'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['knuthstudy']\n"


NEW_OPTION_IN_USE = """
from pathlib import Path
import knuthstudy
from knuthstudy.cli.dispatch import run
from knuthstudy.study.plan import make_plan

print(*knuthstudy.score("0000", "0099", digits=True))
run(["score", "0000", "0099", "--digits"])
Path("config.toml").write_text("digits = true")
run(["score", "0000", "0099"])
print(make_plan({"games": [{"digits": True}]}).cases[0].rules)
"""


def test_a_new_game_option_reaches_python_the_command_the_config_and_the_study(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "knuthstudy", ignore=shutil.ignore_patterns("__pycache__"))
    source = (game := tmp_path / "knuthstudy/settings.py").read_text()
    source = source.replace(
        "    pegs: Annotated", '    digits: Annotated[bool | None, Keyword("0-9.")]\n    pegs: Annotated'
    )
    game.write_text(source.replace('given.get("symbols")', '"0123456789" if given.get("digits") else None'))
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    out = subprocess.check_output([sys.executable, "-c", NEW_OPTION_IN_USE], cwd=tmp_path, env=environment, text=True)
    assert out.splitlines() == ["2 0", "2 0", "2 0", "4x10"]


@pytest.mark.parametrize("key", fields(BuildKeywords))
@pytest.mark.parametrize("value", [lambda sizes: 0, b"4", {4}, 1j], ids=["function", "bytes", "set", "complex"])
def test_a_keyword_of_the_wrong_type_is_named(key, value):
    with pytest.raises(BadInput, match=f"`{key}` must be"):
        knuthstudy.build(**{key: value})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: knuthstudy.build(colours=6), "no key `colours`. The keys are: pegs, colors"),
        (lambda: knuthstudy.build(4, pegs=4), "each setting once"),
        (lambda: knuthstudy.build(4, 6, "123456"), "by its keyword"),
        (lambda: knuthstudy.build(pegs=[4]), "`pegs` must be a whole number"),
        (lambda: knuthstudy.build(pool_only=2), "`pool_only` must be true or false"),
        (lambda: knuthstudy.build(game="bulls-and-cows", first=123), "is not a code"),
        (lambda: knuthstudy.build(pegs=True), "`pegs` must be a whole number"),
        (lambda: knuthstudy.build(no_repeats="false"), "`no_repeats` must be true or false"),
        (lambda: knuthstudy.build(max_guesses=5), "knuth takes no max_guesses. Use strategy='optimal' or"),
        (lambda: knuthstudy.next_probe(time_limit=5), "knuth takes no time_limit"),
        (lambda: knuthstudy.next_probe(5), "not a turn"),
        (lambda: knuthstudy.next_probe(tree=5), "must be a path"),
        (lambda: knuthstudy.new_game(seed=[1]), "`seed` must be a whole number"),
        (lambda: knuthstudy.assist().pool("3"), "limit must be a whole number"),
        (lambda: knuthstudy.run_study(games=[4]), "`games[0]` must be text in quotes or a table"),
    ],
)
def test_a_mistaken_call_gets_a_message(call, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        call()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda tree: knuthstudy.diff(tree, "other.parquet"), "with knuthstudy.load first"),
        (lambda _: knuthstudy.export_file("tree.parquet", "-", "games"), "with knuthstudy.load first"),
        (lambda tree: knuthstudy.export_text(tree, None), "no format None"),
        (lambda tree: knuthstudy.export_file(tree, 5, "games"), "must be a path"),
        (lambda _: knuthstudy.import_text(Path("games.txt"), "games"), "the text itself"),
        (lambda _: knuthstudy.import_text("1", None), "cannot be imported"),
        (lambda tree: tree.save(5), "must be a path"),
        (lambda tree: tree.save("a\0"), "must be a path"),
        (lambda tree: tree.sql(5), "`query` must be text"),
        (lambda tree: tree.pool(tree.root, -1), "limit must be a whole number"),
    ],
)
def test_a_mistaken_call_about_a_tree_gets_a_message(naive_tree, call, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        call(naive_tree(2, "12"))


def test_sizes_need_no_keywords_and_may_come_from_numpy():
    assert knuthstudy.build(np.int64(2), np.uint8(3), no_repeats=np.True_).rules.secret_count == 6


def test_pegs_and_colours_may_be_given_by_position():
    assert knuthstudy.score("1124", "1412", 4, 6) == knuthstudy.score("RRGY", "RYRG", 4, symbols="RGBY") == (1, 3)
    assert knuthstudy.score_all(2, 3, no_repeats=True).shape == (6, 6, 2)
    assert knuthstudy.import_text("A\nA B", "games", 1, 2, symbols="AB").total_guesses == 3


@pytest.mark.parametrize("first", [1123, np.int64(1123), [1, 1, 2, 3], tuple("1123")])
def test_a_first_probe_may_be_a_number_or_a_list_and_a_flag_one_or_zero(first):
    strategy = knuthstudy.assist(first=first, pool_only=1, no_repeats=0).strategy
    assert (strategy.first, strategy.pool_only) == ("1123", True)


@pytest.mark.parametrize(
    ("limit", "seconds"), [(90, 90), (0.5, 0.5), ("90", 90), ("90s", 90), ("20m", 1200), (" 1.5 H", 5400)]
)
def test_a_time_limit_is_seconds_or_text(limit, seconds):
    assert make_run(Strategy("lookahead"), time_limit=limit).time_limit == seconds


@pytest.mark.parametrize("limit", [0, -1, float("nan"), float("inf"), "", "0s", "2d", "1h30m", "1:30", "-5"])
def test_other_time_limits_are_refused(limit):
    with pytest.raises(BadInput, match="such as 90, 90s, 20m or 2h"):
        make_run(Strategy("optimal"), time_limit=limit)


def test_no_message_below_the_command_line_spells_out_an_option():
    """`wording.setting` names a setting as an option or as a keyword, whichever its reader would type."""
    spelled = []
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("cli/**/*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        spelled += [(path.name, text) for text in texts if re.search(r"(?<![\w(-])--[a-z]", text)]
    assert spelled == []
