from collections import Counter

import naive
import numpy as np
import polars as pl
import pytest

import knuthstudy
from knuthstudy import BadInput
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.reading import read_code
from knuthstudy.rules.strategy import Strategy
from knuthstudy.tree import memory
from knuthstudy.tree.tree import Origin, Tree

GAMES = [(1, "12"), (3, "RGBY"), (3, "04213", False), (2, "123456789ABC"), (6, "12"), (3, "1234", True, "simple")]


@pytest.fixture(params=["built", "loaded"])
def made(request, naive_tree, knuth_tree, tmp_path):
    """Makes a game's tree, by default Knuth's. Each test runs on one in memory and on one in a file."""

    def make(*game):
        tree = naive_tree(*game) if game else knuth_tree
        if request.param == "built":
            return tree
        tree.save(tmp_path / "tree.parquet")
        return knuthstudy.load(tmp_path / "tree.parquet")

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
def test_every_secret_is_traced(made, game):
    tree = made(*game)
    for secret, probes in naive_games(*game).items():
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
    monkeypatch.setattr(memory, "BATCH_ROWS", batch_rows)
    monkeypatch.setattr(memory, "COUNTING_ROWS", batch_rows)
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
    ):
        assert query(tree.scan()).collect().equals(query(expected[0]))


def test_sql_does_not_wrap_small_integers(made):
    result = made().sql("SELECT min(blacks - whites) AS least, max(guess_count * 100) AS most FROM tree")
    assert result.rows() == [(-4, 500)]


def test_sql_keeps_the_columns_of_an_empty_result(made):
    assert made().sql("SELECT * FROM guess_counts WHERE guess_count > 5").shape == (0, 2)


@pytest.mark.parametrize("query", ["", "SELEC 1", "SELECT x FROM tree", "SELECT * FROM t", "SELECT 1; SELECT 2"])
def test_a_bad_query_lists_the_tables(made, query):
    with pytest.raises(BadInput, match=r"guess_counts\(secret, guess_count\)"):
        made().sql(query)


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
        (Strategy("optimal"), Origin("v", False, 5801), False, "not proven: the time limit stopped"),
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
