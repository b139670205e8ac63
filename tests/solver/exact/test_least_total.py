"""The exact search against published optima, and against a search without bounds or symmetry."""

import itertools
import random
import string
from pathlib import Path

import brute_force
import naive
import pytest
import tuned
from brute_force import NONE
from references import digest, reference_rows

import knuthstudy
from knuthstudy import BadInput, NoTree
from knuthstudy.rules.game import SYMBOLS
from knuthstudy.solver.exact import least_total, ledger, trials
from knuthstudy.solver.exact.methods import job_for

ROOT = Path(__file__).parents[3]
GAMES = [(1, 2, True), (1, 5, True), (2, 2, True), (2, 5, True), (2, 8, True), (3, 3, True), (3, 4, True)]
GAMES += [(4, 3, True), (5, 2, True), (6, 2, True), (2, 2, False), (2, 7, False), (3, 5, False), (4, 4, False)]
LARGER_GAMES = [(2, 11, True), (3, 5, True), (7, 2, True)]


def figures(*size, **settings):
    """The total and the worst case of a tree that keeps its settings."""
    try:
        tree = tuned.build(*size, **settings)
    except NoTree:
        return NONE, None
    tree.verify()
    return tree.total_guesses, tree.max_guesses


def settings_of(row):
    numbers = {key: int(row[key]) for key in ("pegs", "colors", "max_guesses", "width") if row.get(key)}
    flags = {"no_repeats": row["repeats"] == "false", "pool_only": row.get("pool_only") == "true"}
    return numbers | flags | {"first": row["first"] or None}


def published_rows():
    for row in reference_rows("optimal-totals.csv"):
        is_slow = row["total_guesses"] != "none" and int(row["total_guesses"]) > 35_000
        marks = [pytest.mark.slow, pytest.mark.timeout(3600)] if is_slow else []
        yield pytest.param(row, id="-".join(list(row.values())[:5]), marks=marks)


@pytest.mark.parametrize("row", list(published_rows()))
def test_published_optimum(row):
    total, _ = figures(strategy="optimal", **settings_of(row))
    assert total == (NONE if row["total_guesses"] == "none" else int(row["total_guesses"]))


def check_every_cap(pegs, colors, repeats, pool_only):
    game = brute_force.game(pegs, SYMBOLS[:colors], repeats, pool_only)
    chance = random.Random(f"{pegs} {colors} {repeats} {pool_only}")
    for cap in [None, *range(1, 9)]:
        for first in (None, chance.choice(game.codes)):
            caps = range(1, (cap or brute_force.MOST_GUESSES) + 1)
            totals = [game.after(game.codes, first, most) if first else game.least(game.codes, most) for most in caps]
            settings = {"no_repeats": not repeats, "pool_only": pool_only, "first": first, "max_guesses": cap}
            settings["least_allowance"] = chance.choice([1, 300, 10**6])
            worst = totals.index(totals[-1]) + 1 if totals[-1] < NONE else None
            assert figures(pegs, colors, strategy="optimal", **settings) == (totals[-1], worst), settings


@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize(("pegs", "colors", "repeats"), GAMES)
def test_small_game_has_the_least_total_and_then_the_least_worst_case(pegs, colors, repeats, pool_only):
    check_every_cap(pegs, colors, repeats, pool_only)


@pytest.mark.parametrize(("pegs", "colors", "repeats"), LARGER_GAMES)
def test_a_game_of_over_100_codes_does_too(pegs, colors, repeats):
    check_every_cap(pegs, colors, repeats, False)


@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_the_probe_for_a_pool_of_many_pegs_is_optimal_within_the_guesses_left(seed, pool_only):
    chance = random.Random(seed)
    pegs, symbols = [(3, "12345"), (6, "123"), (8, "12"), (10, "12")][seed % 4]
    pool = codes = naive.all_codes(pegs, symbols)
    secret, turns = chance.choice(pool), []
    while len(pool) > 9:
        probe = chance.choice(codes)
        pool = naive.parts(pool, probe)[naive.score(secret, probe)]
        turns.append((probe, naive.score(secret, probe)))
    left = chance.choice([2, 3])
    settings = {"pool_only": pool_only, "max_guesses": left, "pool": pool}
    options = {"pegs": pegs, "symbols": symbols, "pool_only": pool_only, "max_guesses": len(turns) + left}
    if (least := naive.least_total(pegs, symbols, **settings)) > NONE:
        with pytest.raises(NoTree, match="proved"):
            knuthstudy.next_probe(turns, strategy="optimal", **options)
    else:
        probe = knuthstudy.next_probe(turns, strategy="optimal", **options).probe
        assert naive.least_total(pegs, symbols, first=probe, **settings) == least


def test_4x4_takes_905_within_4():
    assert figures(4, 4, strategy="optimal") == (905, 4)


def test_a_cap_can_raise_the_total():
    game = brute_force.game(3, "12345", True, False)
    totals = {(game.after(game.codes, first, 5), game.after(game.codes, first)) for first in ("111", "112", "123")}
    assert [figures(strategy="optimal", max_guesses=cap) for cap in (5, 6)] == [(5626, 5), (5625, 6)]
    assert {
        tuple(figures(3, 5, strategy="optimal", first=first, max_guesses=cap)[0] for cap in (5, None))
        for first in ("111", "112", "123")
    } == totals


def test_each_first_probe_has_its_total_or_a_true_bound():
    rows = knuthstudy.build(strategy="optimal").effort["first_probes"]
    assert rows[0] == {"probe": "1123", "total": 5625, "lower_bound": 5625}
    assert sorted(row["probe"] for row in rows) == ["1111", "1112", "1122", "1123", "1234"]
    for row in rows:
        given = knuthstudy.build(strategy="optimal", first=row["probe"])
        total = given.total_guesses
        assert given.effort["first_probes"] == [{"probe": row["probe"], "total": total, "lower_bound": total}]
        assert 5625 + (row is not rows[0]) <= row["lower_bound"] <= total
        assert row["total"] in (None, total)


@pytest.mark.parametrize("allowance", [300, 10**6])
def test_many_first_probes_share_tasks_and_give_the_same_tree(allowance, monkeypatch):
    codes = ["".join(pegs) for pegs in itertools.product("12345", repeat=3)]
    game = {"secrets": random.Random(3).sample(codes, 30), "free_probes": True, "strategy": "optimal"}
    game["least_allowance"] = allowance
    tree = tuned.build(**game)
    rows = tree.effort["first_probes"]
    assert len(rows) > trials.FEW_FIRSTS
    assert (rows[0]["probe"], rows[0]["total"], rows[0]["lower_bound"]) == (tree.first, *[tree.total_guesses] * 2)
    for row in rows:
        total = tuned.build(**game, first=row["probe"]).total_guesses
        assert tree.total_guesses <= row["lower_bound"] <= total and row["total"] in (None, total)
    monkeypatch.setattr(trials, "FEW_FIRSTS", len(codes))
    assert tuned.build(**game).frame.equals(tree.frame)


@pytest.mark.parametrize("limits", [{}, {"time_limit": 1e-9}, {"max_guesses": 2}, {"strategy": "least-worst"}], ids=str)
def test_a_given_first_probe_may_beat_all_that_pool_only_allows(limits):
    game = {"secrets": [digit * 6 for digit in "1234"], "free_probes": True, "pool_only": True, "first": "122333"}
    tree = knuthstudy.build(**game | {"strategy": "optimal"} | limits)
    tree.verify()
    assert (tree.total_guesses, tree.max_guesses) == (8, 2)
    assert tree.origin.lower_bound <= 8


def test_a_first_probe_that_cannot_keep_the_cap_has_a_row_too():
    rows = knuthstudy.build(4, 4, strategy="optimal", max_guesses=4).effort["first_probes"]
    assert [row["total"] for row in rows if row["probe"] in ("1123", "1111")] == [905, None]


@pytest.mark.parametrize("strategy", ["optimal", "lookahead"])
def test_words_that_differ_in_one_letter_take_a_search_for_each_subset_at_most(strategy):
    endings = {"ill": "bdfghjkmprstw", "ake": "bcflmrstw", "ale": "bdfghlprtv"}
    words = [letter + ending for ending, letters in endings.items() for letter in letters]
    tree = knuthstudy.build(secrets=words, strategy=strategy, jobs=1)
    assert tree.effort["pools_searched"] < 3 * 2**13
    assert strategy == "lookahead" or (tree.total_guesses, tree.max_guesses) == (170, 12)


@pytest.mark.parametrize("seed", range(8))
def test_skipping_probes_that_cut_alike_changes_no_tree(seed):
    chance, symbols = random.Random(seed), SYMBOLS[:14]
    secrets = {first + chance.choice(["11", "11", "12", first * 2]) for first in chance.sample(symbols, 8)}
    game = {"secrets": secrets, "symbols": symbols, "free_probes": True}
    tree = knuthstudy.build(**game, strategy="optimal")
    assert tree.frame.equals(knuthstudy.build(**game, strategy="optimal", no_shortcuts=True).frame)
    assert seed or tree.total_guesses == naive.least_total(3, symbols, secrets=secrets, free_probes=True)


def test_a_few_words_among_millions_of_probes_take_little_memory():
    words = ["apple", "bread", "chair", "dance", "eagle", "flame", "grape"]
    tree = knuthstudy.build(secrets=words, symbols=string.ascii_uppercase, free_probes=True, strategy="optimal")
    assert tree.total_guesses == 14
    assert job_for(tree.rules, tree.strategy, True, (), len(words)).memory_needed(2) < 400 * 10**6


def test_a_game_with_too_many_first_probes_to_list_has_the_same_tree(monkeypatch):
    game = {"secrets": random.Random(1).sample(naive.all_codes(4, SYMBOLS[:12]), 50), "free_probes": True}
    tree = knuthstudy.build(**game, strategy="optimal")
    rows, total = tree.effort["first_probes"], tree.total_guesses
    assert rows[0] == {"probe": tree.first, "total": total, "lower_bound": total}
    assert len(rows) == ledger.MOST_FIRSTS and min(row["lower_bound"] for row in rows) == total
    for module in (ledger, least_total):
        monkeypatch.setattr(module, "MOST_FIRSTS", 12**4 + 1)
    assert knuthstudy.build(**game, strategy="optimal").frame.equals(tree.frame)


def test_the_pools_searched_are_a_signature():
    """This number changes with the order of the search or with its bounds. Change it only on purpose."""
    assert knuthstudy.build(4, 7, strategy="optimal", jobs=1).effort["pools_searched"] == 4543


@pytest.mark.parametrize("row", reference_rows("lookahead-trees.csv"), ids=lambda row: "-".join([*row.values()][:7]))
def test_lookahead_keeps_its_trees(row):
    assert digest(knuthstudy.build(strategy="lookahead", **settings_of(row))) == row["sha256"]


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


@pytest.mark.parametrize(("pegs", "colors", "repeats"), GAMES)
def test_the_widest_lookahead_keeps_any_cap_as_well_as_possible(pegs, colors, repeats):
    game = brute_force.game(pegs, SYMBOLS[:colors], repeats, False)
    for cap in range(1, 7):
        total, _ = figures(pegs, colors, no_repeats=not repeats, strategy="lookahead", width=99, max_guesses=cap)
        assert total == game.least(game.codes, cap)


def test_lookahead_searches_few_pools_on_2x35():
    assert knuthstudy.build(2, 35, strategy="lookahead", jobs=1).effort["pools_searched"] < 20_000


def test_lookahead_does_not_get_lost_in_a_small_game_that_is_hard_to_prove():
    tree = knuthstudy.build(7, 7, no_repeats=True, strategy="lookahead", width=2, pool_only=True, jobs=1)
    assert (tree.total_guesses, tree.effort["pools_searched"] < 200_000) == (33523, True)


def test_only_optimal_claims_a_proof():
    with pytest.raises(NoTree, match="has proved") as proof:
        knuthstudy.build(strategy="optimal", max_guesses=4)
    with pytest.raises(NoTree, match="proves nothing") as miss:
        knuthstudy.build(strategy="lookahead", max_guesses=4)
    assert (proof.value.proven, miss.value.proven) == (True, False)


def test_a_table_too_large_for_memory_points_to_lookahead():
    with pytest.raises(BadInput, match=r"GB of memory.*lookahead"):
        knuthstudy.build(7, 8, strategy="optimal")
