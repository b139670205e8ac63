"""The search against the naive solver, the reference trees and the published totals."""

import math
import random

import naive
import numpy as np
import pytest
import tuned
from references import digest, reference_rows

import knuthstudy
from knuthstudy.rules.costs import CONVEX_SIZES, COSTS, entropy_scale
from knuthstudy.rules.game import MAX_CODES, SYMBOLS
from knuthstudy.rules.strategy import ONE_STEP


def names(row):
    return "-".join(list(row.values())[:6])


def build(*size, **settings):
    """Scans small games too, which leaves the plain counter to `no_shortcuts`."""
    return tuned.build(*size, plain_game=0, **settings)


def reference_trees():
    for row in reference_rows("trees.csv"):
        is_large = len(row["symbols"]) ** int(row["pegs"]) > 20_000
        yield pytest.param(row, False, id=f"scan-{names(row)}")
        yield pytest.param(row, True, id=f"plain-{names(row)}", marks=[pytest.mark.slow] if is_large else [])


@pytest.mark.parametrize(("row", "plain"), list(reference_trees()))
def test_reference_tree(row, plain):
    tree = build(
        no_shortcuts=plain,
        pegs=int(row["pegs"]),
        symbols=row["symbols"],
        no_repeats=row["repeats"] == "false",
        strategy=row["strategy"],
        pool_only=row["pool_only"] == "true",
        first=row["first"] or None,
    )
    assert tree.histogram == [int(count) for count in row["histogram"].split()]
    assert digest(tree) == row["sha256"]


def published_rows():
    for row in reference_rows("published-knuth-totals.csv"):
        codes = int(row["colors"]) ** int(row["pegs"])
        if codes <= 3_000_000:
            yield pytest.param(row, id=names(row), marks=[pytest.mark.slow] if codes > 400_000 else [])


@pytest.mark.parametrize("row", list(published_rows()))
def test_published_total(row):
    tree = build(pegs=int(row["pegs"]), colors=int(row["colors"]), first=row["first"])
    assert (tree.total_guesses, tree.max_guesses) == (int(row["total_guesses"]), int(row["max_guesses"]))


def random_game(chance, repeats, most_codes):
    """Pegs, and symbols in a shuffled order."""
    while True:
        pegs, colors = chance.randint(1, 10), chance.randint(2, chance.choice([6, 35]))
        codes = colors**pegs if repeats else math.perm(colors, pegs)
        if 0 < codes <= most_codes and (pegs > 1 or chance.random() < 0.1):
            return pegs, "".join(chance.sample(SYMBOLS, colors))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize("repeats", [True, False])
@pytest.mark.parametrize("strategy", ONE_STEP)
def test_random_game_equals_naive_tree(strategy, repeats, pool_only, seed):
    chance = random.Random(f"{strategy} {repeats} {pool_only} {seed}")
    pegs, symbols = random_game(chance, repeats, 360)
    first = chance.choice(naive.all_codes(pegs, symbols, repeats)) if seed % 2 else None
    settings = {"strategy": strategy, "pool_only": pool_only, "first": first}
    expected = naive.rows(pegs, symbols, repeats, **settings)
    for plain in (False, True):
        tree = build(pegs=pegs, symbols=symbols, no_repeats=not repeats, no_shortcuts=plain, **settings)
        assert tree.frame.rows() == expected


@pytest.mark.parametrize(
    ("pegs", "colors", "repeats"),
    [(3, 16, True), (2, 35, True), (4, 8, True), (7, 3, True), (10, 2, True), (6, 7, False), (3, 17, False)],
)
@pytest.mark.parametrize("strategy", ONE_STEP)
def test_shortcuts_never_change_the_tree(strategy, pegs, colors, repeats):
    """These games are beyond the naive solver: they have large pools, many colours or many blacks."""
    chance = random.Random(f"{strategy} {pegs} {colors}")
    first = chance.choice([None, chance.choice(naive.all_codes(pegs, SYMBOLS[:colors], repeats))])
    settings = {"no_repeats": not repeats, "strategy": strategy, "first": first, "pool_only": chance.random() < 0.3}
    fast = build(pegs, colors, **settings)
    assert fast.frame.equals(build(pegs, colors, no_shortcuts=True, **settings).frame)


@pytest.mark.parametrize("pool_only", [False, True])
def test_the_plain_counter_counts_every_candidate(pool_only):
    tree = build(no_shortcuts=True, pool_only=pool_only)
    candidates = tree.frame["pool_size"].sum() if pool_only else len(tree.frame) * 1296
    assert (tree.effort["probes_evaluated"], tree.effort["probes_excluded"]) == (candidates, 0)


@pytest.mark.parametrize(
    ("pegs", "colors", "settings", "counted"),
    [
        (4, 6, {}, 12_665),
        (5, 8, {"strategy": "entropy"}, 4_453_442),
        (8, 3, {}, 1_721_819),
        (7, 7, {"no_repeats": True}, 432_501),
    ],
)
def test_the_scan_s_signature(pegs, colors, settings, counted):
    """The candidates counted are the same on any processor. A bound that is lost or gained shows here."""
    assert build(pegs, colors, **settings).effort["probes_evaluated"] == counted


@pytest.mark.parametrize(("first", "total", "worst"), [("1122", 5801, 5), ("1221", 5793, 5), ("2112", None, 6)])
def test_the_tie_break_is_not_symmetric(first, total, worst):
    tree = build(first=first)
    assert tree.max_guesses == worst
    assert total in (None, tree.total_guesses)


def test_entropy_prices_equal_products_alike():
    prices = COSTS["entropy"].prices(np.arange(13), 1296)
    assert prices[4] == 4 * prices[2]  # 4^4 = (2^2)^4
    assert prices[6] == 3 * prices[2] + 2 * prices[3]
    assert prices[12] == 12 * prices[2] + 4 * prices[3]


@pytest.mark.parametrize("name", COSTS)
def test_prices_are_as_the_bounds_assume_in_the_largest_game(name):
    prices = COSTS[name].prices(np.arange(200_000), MAX_CODES)
    assert prices[0] == 0
    assert (np.diff(prices) >= 0).all()
    assert (np.diff(prices[: CONVEX_SIZES + 2], 2) >= 0).all()


def test_no_cost_overflows_in_the_largest_game():
    scale = entropy_scale(MAX_CODES)
    assert MAX_CODES * (scale * math.log(MAX_CODES) + 14) < 2**63 <= MAX_CODES * 2 * scale * math.log(MAX_CODES)
    assert COSTS["expected-size"].prices(np.array([MAX_CODES]), MAX_CODES)[0] == MAX_CODES * (MAX_CODES - 1)


def test_a_cost_gives_the_naive_tree():
    tree = build(3, 7, strategy=knuthstudy.Cost("cubes", lambda sizes: sizes**3))
    assert tree.frame.rows() == naive.rows(3, "1234567", strategy=lambda sizes: sum(size**3 for size in sizes))


@pytest.mark.parametrize("strategy", ONE_STEP)
@pytest.mark.parametrize(("pegs", "colors"), [(1, 9), (4, 6), (5, 8), (7, 3), (3, 20)])
def test_the_formula_for_large_games_finds_the_searched_first_probe(strategy, pegs, colors):
    searched = build(pegs, colors, strategy=strategy).frame
    assert build(pegs, colors, strategy=strategy, searched_root=0).frame.equals(searched)
