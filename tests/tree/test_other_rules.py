"""Trees under the further rules, ties and costs: their files, their walks and their checks."""

import json
from pathlib import Path

import naive
import polars as pl
import pyarrow.parquet
import pytest

from knuthstudy import Cost, NoAnswer, build, load
from knuthstudy.rules.strategy import Strategy
from knuthstudy.settings import make_rules, make_strategy
from knuthstudy.tree.file import default_path
from knuthstudy.tree.verify import verify

LISTED = naive.all_codes(3, "0123")[::3]
GAMES = {
    "blacks only": {"blacks_only": True},
    "free probes": {"repeats": False, "free_probes": True},
    "no leading zero": {"leading_zero": False},
    "list": {"secrets": LISTED},
    "all": {"secrets": LISTED[6:], "leading_zero": False, "free_probes": True, "blacks_only": True, "ties": "random"},
}


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("indexed_rows", [0, 1000])
def test_the_file_alone_gives_the_same_tree(naive_tree, tmp_path, monkeypatch, name, indexed_rows):
    monkeypatch.setattr("knuthstudy.tree.tree.INDEXED_ROWS", indexed_rows)
    built, rows = naive_tree(3, "0123", **GAMES[name]), naive.rows(3, "0123", **GAMES[name])
    built.save(tmp_path / "tree.parquet")
    loaded = load(tmp_path / "tree.parquet")
    assert (loaded.rules, loaded.strategy, loaded.stats()) == (built.rules, built.strategy, built.stats())
    last = next(row for row in reversed(rows) if row[6])
    for tree in (built, loaded):
        tree.verify()
        assert tree.frame.rows() == rows
        node = tree.root
        for step in tree.trace(last[6])[:-1]:
            assert step.reply == naive.score(last[6], step.probe, tree.rules.blacks_only)
            node = tree.child(node, step.reply)
        assert node == last


def test_the_metadata_has_only_what_differs_from_the_default(naive_tree, tmp_path):
    naive_tree(3, "0123", **GAMES["all"]).save(tmp_path / "tree.parquet")
    header = json.loads(pyarrow.parquet.read_schema(tmp_path / "tree.parquet").metadata[b"knuthstudy"])
    usual = {"pegs": 3, "symbols": "0123", "repeats": True}
    assert header["rules"] == usual | {"free_probes": True, "blacks_only": True, "secrets": LISTED[6:]}
    assert [*header["strategy"].items()][5:] == [("ties", "random"), ("seed", 0)]


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("blacks only", {"blacks_only": False}, "lacks a parent, blacks or whites"),
        ("list", {"blacks_only": True}, "Row 0 is wrong: its largest_part"),
        ("list", {"secrets": LISTED[:-1]}, "Row 0 is wrong: its pool_size is 22"),
        ("list", {"secrets": [*LISTED[:-1], "332"]}, "is wrong"),
        ("no leading zero", {"leading_zero": True}, "Row 0 is wrong: its pool_size is 48"),
        ("all", {"free_probes": False}, "is not a code of this game"),
    ],
)
def test_verify_holds_the_rows_to_the_rules(naive_tree, tmp_path, name, change, words):
    (tree := naive_tree(3, "0123", **GAMES[name])).save(path := tmp_path / "tree.parquet")
    header = json.loads(pl.read_parquet_metadata(path)["knuthstudy"])
    header["rules"] |= change
    tree.frame.write_parquet(path, metadata={"knuthstudy": json.dumps(header)})
    with pytest.raises(NoAnswer, match=words):
        load(path).verify()


def test_different_settings_never_share_a_file():
    games = [{}, {"no_leading_zero": True}, {"secrets": LISTED}, {"secrets": LISTED[1:]}, {"blacks_only": True}]
    games += [{"secrets": LISTED, "free_probes": True}]
    strategies = [{}, {"ties": "lowest"}, {"ties": "entropy"}, {"ties": "random"}, {"ties": "random", "seed": 1}]
    costs = [Cost(name, abs) for name in ("a", "A", "../a", "a b", "a-b", "é", "è")]
    strategies += [{"strategy": cost} for cost in (*costs, Cost("a", abs, summed=False), Cost("a", lambda n: n * n))]
    paths = [
        default_path(rules, make_strategy(rules, **strategy))
        for rules in (make_rules(3, symbols="0123", **game) for game in games)
        for strategy in strategies
    ]
    assert len({str(path).lower() for path in paths}) == len(paths)
    assert {path.parent for path in paths} == {Path("outputs")}


def test_the_commands_show_no_whites_with_blacks_only(naive_tree, cli):
    naive_tree(3, "0123", blacks_only=True).save("tree.parquet")
    assert cli("trace 321 --tree tree.parquet --json").json["replies"][-1] == [3, None]
    assert "Blacks  Largest part" in cli("trace 321 --tree tree.parquet").out
    assert "3 pegs, 4 colours (0123), blacks only: 64 codes" in cli("stats tree.parquet").out
    assert cli("score 1124 1412 --blacks-only").out == "1\n"
    assert cli("openings --blacks-only --json").json["replies"] == [[blacks, None] for blacks in range(5)]


def test_only_a_secret_is_traced_or_scored(naive_tree, cli):
    naive_tree(3, "0123", **GAMES["free probes"]).save("tree.parquet")
    assert "112 repeats 1, and a secret has no repeats" in cli("trace 112 --tree tree.parquet").refusal
    assert cli("score 1234 1111 --no-repeats --free-probes").out == "1 0\n"
    assert "a secret has no repeats" in cli("score 1111 1234 --no-repeats --free-probes").refusal
    assert "allow any probe with --free-probes" in cli("score 1234 1111 --no-repeats").refusal


def test_verify_wants_null_whites_with_blacks_only(naive_tree):
    tree = naive_tree(3, "0123", blacks_only=True)
    with pytest.raises(NoAnswer, match="Row 1 is wrong: it has whites"):
        verify(tree.rules, [tree.frame.with_columns(whites=0 * pl.col("blacks"))])


@pytest.mark.parametrize("strategy", ["knuth", "optimal", "lookahead"])
def test_a_lone_secret_is_won_at_once(strategy):
    assert build(secrets=["BA"], free_probes=True, strategy=strategy).histogram == [1]


@pytest.mark.parametrize("strategy", ["knuth", "optimal"])
def test_a_given_first_probe_may_be_no_secret_with_pool_only(strategy):
    tree = build(3, 4, no_repeats=True, free_probes=True, first="112", pool_only=True, strategy=strategy)
    tree.verify()
    assert tree.frame["secret"].is_null().arg_true().to_list() == [0]
    if strategy == "optimal":
        assert tree.total_guesses == naive.least_total(3, "1234", False, True, "112", free_probes=True)
    with pytest.raises(NoAnswer, match="Row 0 is wrong: its probe 112 is not in its pool"):
        verify(tree.rules, tree.batches(), Strategy(pool_only=True))


def test_the_commands_name_the_settings_briefly(cli):
    Path("one.txt").write_text("BA")
    assert "knuth, random ties with seed 3" in cli("build --secrets one.txt --ties random --seed 3 --dry-run").out
    cli("build --secrets one.txt --blacks-only --out one.parquet")
    assert cli("verify one.parquet").out.splitlines() == [
        "Verified one.parquet: the one secret is won in at most 1 guess, 1 in total.",
        "Its game is 2 pegs, 2 colours (AB), 1 listed secret, blacks only.",
    ]
    Path("many.txt").write_text("\n".join([*naive.all_codes(3, "0123")[3:40:2], "000"]))
    count = len(cli("build --secrets many.txt --strategy optimal --json").json["first_probes"])
    assert f"and {count - 15} more, which --json gives" in cli("build --secrets many.txt --strategy optimal").out
