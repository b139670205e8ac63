"""The exact search against published optima and against a naive search without bounds."""

import math
import random
from pathlib import Path

import naive
import numpy as np
import pytest
from references import reference_rows

import knuthstudy
from knuthstudy import BadInput, NoAnswer
from knuthstudy.kernels.exact import memo
from knuthstudy.rules.game import SYMBOLS, Reply, Rules, Turn
from knuthstudy.rules.strategy import Strategy
from knuthstudy.solver.exact import choose_exact
from knuthstudy.solver.run import Run

TINY_GAMES = [
    (1, 5, True),
    (2, 2, True),
    (2, 4, True),
    (2, 5, True),
    (3, 2, True),
    (3, 3, True),
    (4, 2, True),
    (5, 2, True),
]
TINY_GAMES += [(2, 2, False), (2, 5, False), (2, 6, False), (3, 3, False), (3, 4, False), (4, 4, False)]


def total_or_infinity(pegs, colors, **settings):
    try:
        tree = knuthstudy.build(pegs, colors, **settings)
    except NoAnswer:
        return math.inf
    tree.verify()
    assert tree.max_guesses <= (settings.get("max_guesses") or math.inf)
    assert not settings.get("pool_only") or tree.frame["secret"].null_count() == 0
    return tree.total_guesses


def published_rows():
    for row in reference_rows("optimal-totals.csv"):
        marks = [pytest.mark.slow] if row["total_guesses"] == "26274" else []
        yield pytest.param(row, id="-".join(list(row.values())[:5]), marks=marks)


@pytest.mark.parametrize("row", list(published_rows()))
def test_published_optimum(row):
    total = total_or_infinity(
        int(row["pegs"]),
        int(row["colors"]),
        strategy="optimal",
        no_repeats=row["repeats"] == "false",
        max_guesses=int(row["max_guesses"]) if row["max_guesses"] else None,
        first=row["first"] or None,
    )
    assert total == (math.inf if row["total_guesses"] == "none" else int(row["total_guesses"]))


@pytest.mark.parametrize(("pegs", "colors", "repeats"), TINY_GAMES)
@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize("max_guesses", [None, 1, 2, 3, 4, 5])
def test_tiny_game_equals_naive_search(pegs, colors, repeats, pool_only, max_guesses):
    chance = random.Random(f"{pegs} {colors} {repeats} {pool_only} {max_guesses}")
    first = chance.choice([None, chance.choice(naive.all_codes(pegs, SYMBOLS[:colors], repeats))])
    settings = {"pool_only": pool_only, "first": first, "max_guesses": max_guesses}
    least = naive.least_total(pegs, SYMBOLS[:colors], repeats, **settings)
    assert total_or_infinity(pegs, colors, no_repeats=not repeats, strategy="optimal", **settings) == least
    assert total_or_infinity(pegs, colors, no_repeats=not repeats, strategy="lookahead", width=99, **settings) == least


@pytest.mark.parametrize("seed", range(12))
def test_the_probe_for_a_pool_is_optimal_within_the_guesses_left(seed):
    chance, rules = random.Random(seed), Rules(3, "12345")
    pool = naive.all_codes(3, rules.symbols)
    secret, history = chance.choice(pool), ()
    while len(pool) > 14:
        probe = chance.choice(naive.all_codes(3, rules.symbols))
        pool = naive.parts(pool, probe)[naive.score(secret, probe)]
        history += (Turn(tuple(map(rules.symbols.index, probe)), Reply(*naive.score(secret, probe))),)
    left = chance.choice([2, 3])
    strategy, least = (
        Strategy("optimal", max_guesses=len(history) + left),
        naive.least_total(3, rules.symbols, max_guesses=left, pool=pool),
    )
    if least == math.inf:
        with pytest.raises(NoAnswer, match="proved"):
            choose_exact(rules, strategy, history, Run())
    else:
        probe = rules.text(choose_exact(rules, strategy, history, Run())[0])
        assert naive.least_total(3, rules.symbols, first=probe, max_guesses=left, pool=pool) == least


@pytest.mark.parametrize("strategy", ["optimal", "lookahead"])
@pytest.mark.parametrize(("pegs", "colors"), [(4, 5), (3, 7)])
def test_neither_workers_nor_shortcuts_change_the_tree(strategy, pegs, colors):
    alone = knuthstudy.build(pegs, colors, strategy=strategy, jobs=1).frame
    assert alone.equals(knuthstudy.build(pegs, colors, strategy=strategy, jobs=5).frame)
    small = knuthstudy.build(3, 4, strategy=strategy).frame
    assert small.equals(knuthstudy.build(3, 4, strategy=strategy, no_shortcuts=True).frame)


@pytest.mark.parametrize("hash_bits", [0, 2])
def test_a_crowded_memo_is_never_wrong(hash_bits, monkeypatch):
    """Run as plain Python, with a hash that nearly always collides and a ring that wraps many times."""
    monkeypatch.setattr(memo, "_hash", lambda key, _: int(key.sum()) % 2**hash_bits)
    monkeypatch.setattr(memo, "_find", memo._find.py_func)
    table, chance, truth, hits = memo.make_memo(64), random.Random(1), {}, 0
    for step in range(1, 3000):
        key, guesses = (np.array(chance.choices(range(2), k=chance.randint(1, 3)), np.int32), chance.randint(1, 2))
        low, _ = memo.recall.py_func(table, key, guesses)
        assert low in (0, truth.get((*key, guesses)))
        hits += low > 0
        truth[*key, guesses] = step
        memo.remember.py_func(table, key, guesses, step, True)
    assert hits > 50


def test_the_smallest_memo_gives_the_same_total(monkeypatch):
    monkeypatch.setattr(memo, "MOST_WORDS", 256)
    assert knuthstudy.build(strategy="optimal").total_guesses == 5625


@pytest.mark.parametrize(
    "settings", [{}, {"pegs": 3, "colors": 9}, {"colors": 7, "no_repeats": True}, {"pool_only": True}]
)
def test_lookahead_runs_from_entropy_to_the_optimum(settings):
    entropy = knuthstudy.build(strategy="entropy", **settings)
    trees = [knuthstudy.build(strategy="lookahead", width=width, **settings) for width in (1, 2, 8, 100)]
    totals = [tree.total_guesses for tree in trees]
    assert trees[0].frame.equals(entropy.frame)
    assert totals == sorted(totals, reverse=True)
    assert totals[-1] == knuthstudy.build(strategy="optimal", **settings).total_guesses


def test_only_optimal_claims_a_proof():
    with pytest.raises(NoAnswer, match="has proved"):
        knuthstudy.build(strategy="optimal", max_guesses=4)
    with pytest.raises(NoAnswer, match="proves nothing"):
        knuthstudy.build(strategy="lookahead", max_guesses=4)


def test_a_hopeless_proof_points_to_lookahead():
    with pytest.raises(BadInput, match=r"beyond reach.*lookahead"):
        knuthstudy.build(6, 8, strategy="optimal")


def test_the_kept_5x8_tree_is_sound_and_has_the_total_that_the_docs_state():
    root = Path(__file__).parents[2]
    tree = knuthstudy.load(root / "outputs/reference/lookahead-5x8-first-11223-width-56.parquet")
    tree.verify()
    assert f"{tree.total_guesses:,}" in (root / "docs/exact-search.md").read_text("utf-8")
    assert tree.total_guesses < 179_274  # the best found in print, at supermastermind/playonline
