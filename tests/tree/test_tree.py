import json
import pickle
from collections import Counter

import naive
import numpy as np
import polars as pl
import pytest

import knuthstudy
from knuthstudy import BadInput
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.text.turns import read_code
from knuthstudy.tree import records
from knuthstudy.tree.header import Origin, rules_entry, strategy_entry
from knuthstudy.tree.tree import Tree

GAMES = [(1, "12"), (3, "RGBY"), (3, "04213", False), (2, "123456789ABC"), (6, "12"), (3, "1234", True, "simple")]


@pytest.fixture(params=["built", "loaded", "version 1", "large built", "large loaded", "large version 1"])
def made(request, naive_tree, knuth_tree, tmp_path, monkeypatch):
    """Makes a game's tree, by default Knuth's. Each test runs on every kind of table, as if small and as if large."""
    if "large" in request.param:
        monkeypatch.setattr("knuthstudy.tree.tree.INDEXED_ROWS", 0)
        monkeypatch.setattr("knuthstudy.tree.file.HELD_BYTES", 0)

    def make(*game):
        tree, path = naive_tree(*game) if game else knuth_tree, tmp_path / "tree.parquet"
        if "built" in request.param:
            return tree
        tree.save(path)
        if "version 1" in request.param:
            header = json.dumps(
                {"format_version": 1, "rules": rules_entry(tree.rules), "strategy": strategy_entry(tree.strategy)}
            )
            rows = tree.frame[:, :9].cast({pl.Int64: pl.UInt32})
            rows.cast(dict.fromkeys(rows.columns[2:5], pl.UInt8)).write_parquet(path, metadata={"knuthstudy": header})
        return knuthstudy.load(path)

    return make


def naive_games(*game):
    rows = naive.rows(*game)

    def probes(node):
        return [] if node is None else [*probes(rows[node][1]), rows[node][5]]

    games = {row[6]: probes(row[0]) for row in rows if row[6]}
    return {secret: games[secret] for secret in naive.all_codes(*game[:3])}


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_rows_statistics_and_games_are_the_naive_ones(made, game):
    tree, games = made(*game), naive_games(*game)
    lengths = Counter(map(len, games.values()))
    assert tree.frame.rows() == naive.rows(*game)
    assert len(tree) == len(tree.frame)
    assert tree.games().rows() == list(games.items())
    assert tree.guess_counts().rows() == [(secret, len(probes)) for secret, probes in games.items()]
    assert tree.histogram == [lengths[guesses] for guesses in range(1, max(lengths) + 1)]
    assert (tree.total_guesses, tree.max_guesses) == (sum(map(len, games.values())), max(lengths))


@pytest.mark.parametrize("game", GAMES[:3], ids=str)
def test_secrets_are_traced(made, game):
    tree = made(*game)
    for secret, probes in list(naive_games(*game).items())[::3]:
        pool = naive.all_codes(*game[:3])
        for step, probe in zip(tree.trace(secret.lower()), probes, strict=True):
            parts, reply = naive.parts(pool, probe), naive.score(secret, probe)
            largest = max(map(len, parts.values()))
            assert step == (probe, reply, len(pool), largest, len(parts[reply]), probe in pool)
            pool = parts[reply]


def test_follow_stays_on_the_tree_or_gives_none(made):
    tree = made()

    def follow(*turns):
        return tree.follow(tuple((read_code(probe, tree.rules), Reply(*reply)) for probe, reply in turns))

    assert follow() == tree.frame.row(0)
    node = follow(("1122", (1, 0)), ("1344", (0, 1)))
    assert (node.probe, node.pool_size) == ("3526", 44)
    assert node == tree.frame.row(node.node)
    assert follow(("1234", (1, 0))) is None
    assert follow(("1122", (4, 0))) is None
    assert follow(("1122", (1, 3)), ("1122", (0, 0))) is None
    assert follow(("1122", (0, 0)), ("3345", (2, 3))) is None


@pytest.mark.parametrize("batch_rows", [53, 700, 1378])
def test_pieces_and_batches_may_be_cut_anywhere(knuth_tree, knuth_nodes, monkeypatch, batch_rows):
    expected = knuth_tree.frame, knuth_tree.histogram, knuth_tree.trace("3632")
    monkeypatch.setattr(records, "BATCH_ROWS", batch_rows)
    monkeypatch.setattr(records, "COUNTING_ROWS", batch_rows)
    cuts = np.sort([0, 0, 700, 700, 1378, *np.random.default_rng(batch_rows).integers(0, 1378, 300)])
    tree = Tree.from_nodes(knuth_tree.rules, knuth_tree.strategy, np.split(knuth_nodes, cuts))
    assert max(map(len, tree.batches())) == batch_rows
    assert tree.frame.equals(expected[0])
    assert (tree.histogram, tree.trace("3632"), tree.total_guesses) == (*expected[1:], 5801)
    for query in (
        lambda rows: rows.head(150),
        lambda rows: rows.head(150).filter(guess_count=4).select("secret"),
        lambda rows: rows.filter(guess_count=4).head(150).select("secret"),
        lambda rows: rows.select(pl.len()),
        lambda rows: rows.filter(subtree_worst=4).select("path", "node"),
    ):
        assert query(tree.scan()).collect().equals(query(expected[0]))


def test_children_and_pools_are_the_naive_ones(made):
    tree, rows = made(*GAMES[1]), naive.rows(*GAMES[1])
    children, pools = {row[1:4]: row for row in rows}, [(tree.root, naive.all_codes(*GAMES[1]))]
    for node, pool in pools:
        assert (tree.pool(node), tree.pool(node, 2)) == (pool, pool[:2])
        for reply, part in naive.parts(pool, node.probe).items():
            child = tree.child(node, reply)
            assert child == children.get((node.node, *reply))
            pools += [(child, part)] if child else []
    assert len(pools) == len(rows)


def test_a_reply_may_be_typed_in_any_way(made):
    tree = made()
    for reply in ("1,0", "1 0", "B", [1, 0], np.array([1, 0]), ("1", "0"), (np.uint8(1), np.int64(0))):
        assert tree.child(tree.root, reply).probe == "1344"
    assert [tree.child(tree.root, reply) for reply in ("4,0", "1,3", (3, 1), (9, 9))] == [None] * 4
    with pytest.raises(BadInput, match="'soon' is not a reply"):
        tree.child(tree.root, "soon")


def test_a_tree_pickles(made):
    tree = made()
    tree.trace("3632")
    copy = pickle.loads(pickle.dumps(tree))
    assert copy.frame.equals(tree.frame) and copy.stats() == tree.stats()


def test_every_number_in_every_frame_is_int64(made):
    tree = made()
    frames = tree.frame, tree.guess_counts(), next(tree.batches()), tree.scan().collect(), tree.sql("SELECT 1")
    assert {dtype for frame in frames for dtype in frame.dtypes} == {pl.Int64, pl.String}


def test_sql_gives_every_row_and_the_columns_of_none(made):
    tree = made()
    assert tree.sql("SELECT * FROM tree").equals(tree.frame)
    assert tree.sql("SELECT * FROM guess_counts WHERE guess_count > 5").schema == tree.guess_counts().schema


def test_the_notebook_summary_has_the_figures_and_keeps_text_as_text(knuth_tree, knuth_nodes):
    tree = Tree.from_nodes(knuth_tree.rules, Strategy("<script>"), [knuth_nodes])
    html = tree._repr_html_()
    assert all(text in html for text in ("1122", "5,801", "4.4761", "694", "&lt;script&gt;"))
    assert "<script>" not in html


@pytest.mark.parametrize(
    ("strategy", "origin", "proven", "claim"),
    [
        (Strategy("optimal"), Origin("v", True, 5801), True, "the least possible<"),
        (Strategy("optimal", max_guesses=5), Origin("v", True, 5801), True, "the least possible under these settings"),
        (Strategy("optimal"), Origin("v", False, 5000), False, "5,000 guesses, 801 below the total"),
        (Strategy("optimal"), Origin("v", False, 5800), False, "not proven: the time limit stopped"),
        (Strategy("optimal"), Origin("v", False, 5801), False, "stopped the search for the least worst case"),
        (Strategy("optimal"), Origin(), None, "not proven: the file records no proof"),
        (Strategy("lookahead", width=8), Origin("v"), None, "not proven to be the least"),
        (Strategy("lookahead", width=8), Origin("v", False), None, "not proven: the time limit stopped"),
        (Strategy(), Origin("v"), None, "5,801 guesses<"),
    ],
)
def test_only_a_finished_exact_search_is_called_least(knuth_nodes, tmp_path, strategy, origin, proven, claim):
    Tree.from_nodes(Rules(), strategy, [knuth_nodes], origin=origin).save(tmp_path / "tree")
    tree = knuthstudy.load(tmp_path / "tree")
    assert (tree.origin, tree.stats()["proven"], tree.stats()["lower_bound"]) == (origin, proven, origin.lower_bound)
    assert claim in tree._repr_html_()
    assert ("least possible" in tree._repr_html_()) == bool(proven)
