"""Advice, rankings and reviews against the naive solver, under random rules and after any probes."""

import math
from dataclasses import replace
from itertools import count, pairwise
from typing import NamedTuple

import naive
import pytest
import tuned
from hypothesis import given, settings
from hypothesis import strategies as st
from references import PRICED

import knuthstudy
from knuthstudy import BadInput, Cost, NoTree, next_probe, review
from knuthstudy.rules.strategy import ONE_STEP

SEEDED = settings(derandomize=True, database=None, deadline=None)


class Game(NamedTuple):
    options: dict
    limits: dict  # the same, as the naive solver takes it
    turns: list
    pools: list  # before each turn, and after the last
    probes: list

    def sizes(self, probe, turn=-1):
        return sorted(map(len, naive.parts(self.pools[turn], probe, self.options["blacks_only"]).values()))

    def total(self, probe, turn=-1, cap=None, **more):
        played = turn % len(self.pools)
        more |= {"blacks_only": self.options["blacks_only"], "max_guesses": cap and cap - played}
        return naive.least_total(**self.limits, **more, first=probe, pool=self.pools[turn])

    def rows(self, candidates, key=lambda probe: ()):
        """The first of each set of candidates with the same figures."""
        rows, pool = {}, self.pools[-1]
        for probe in candidates:
            if probe in pool or len(self.sizes(probe)) > 1:
                rows.setdefault((probe in pool, *self.sizes(probe), key(probe)), probe)
        return [*rows.values()]


@st.composite
def games(draw, sizes, turns=(0, 3)):
    """Random rules, and turns with any probes: off the rules, and with empty holes."""
    pegs, symbols = draw(st.sampled_from(sizes))
    repeats, leading_zero = pegs > len(symbols) or draw(st.booleans()), draw(st.booleans())
    limits = {"pegs": pegs, "symbols": symbols, "repeats": repeats, "leading_zero": leading_zero}
    codes = naive.game(**limits)[0]
    limits["secrets"] = draw(st.none() | st.none() | st.lists(st.sampled_from(codes), min_size=2, unique=True))
    limits["free_probes"], blacks_only = draw(st.booleans()), draw(st.sampled_from([False, False, True]))
    options = limits | {"no_repeats": not repeats, "no_leading_zero": not leading_zero, "blacks_only": blacks_only}
    del options["repeats"], options["leading_zero"]
    secrets, probes = naive.game(**limits)
    secret, game = draw(st.sampled_from(secrets)), Game(options, limits, [], [secrets], probes)
    played = st.text(symbols + "_", min_size=pegs, max_size=pegs).filter(secret.__ne__)
    for probe in draw(st.lists(played, min_size=turns[0], max_size=turns[1])):
        game.turns.append((probe, reply := naive.score(secret, probe, blacks_only)))
        game.pools.append(naive.parts(game.pools[-1], probe, blacks_only)[reply])
    return game


def check_figures(row, game, turn=-1):
    sizes, pool = game.sizes(row.probe, turn), game.pools[turn]
    assert (row.in_pool, row.largest_part, row.part_count) == (row.probe in pool, max(sizes), len(sizes))
    assert row.expected_size == pytest.approx(sum(size**2 for size in sizes) / len(pool))
    assert row.entropy == pytest.approx(sum(size * math.log2(len(pool) / size) for size in sizes) / len(pool))


@settings(SEEDED, max_examples=200)
@given(
    games([(2, "01234"), (3, "0123"), (3, "10234"), (4, "012"), (4, "0123")], (0, 2)),
    st.sampled_from(ONE_STEP),
    st.sampled_from(["member", "lowest", "random", *PRICED]),
    st.booleans(),
    st.sampled_from([1, 2, 5, 1000]),
)
def test_one_step_rankings_are_the_naive_ones(game, strategy, ties, pool_only, top):
    pool, ties = game.pools[-1], "member" if strategy == "simple" else ties
    order = naive.seeded_order(game.options["symbols"], 0) if ties == "random" else game.probes.index

    def place(probe):
        sizes, second = game.sizes(probe), naive.COSTS.get(ties, naive.COSTS["simple"])
        return naive.COSTS[strategy](sizes), second(sizes), ties != "lowest" and probe not in pool, order(probe)

    options = game.options | {"strategy": strategy, "pool_only": pool_only, "top": top}
    options |= {} if strategy == "simple" else {"ties": ties}
    advice = next_probe(game.turns, **options)
    assert (advice.pool_size, advice.pool) == (len(pool), pool[:100])
    assert [row.probe for row in advice.ranking] == game.rows(sorted(pool if pool_only else game.probes, key=place))[
        :top
    ]
    for row in advice.ranking[:5]:
        check_figures(row, game)
    del options["top"]
    by_scan = tuned.assist(game.turns, **options, plain_game=0)
    assert replace(by_scan.advise(), ranking=by_scan.top(top)) == advice


@settings(SEEDED, max_examples=60)
@given(
    games([(2, "01234"), (3, "012"), (2, "0123")], (0, 2)),
    st.booleans(),
    st.sampled_from([None, None, 3, 4]),
    st.integers(2, 9),
)
def test_optimal_rankings_have_the_least_totals(game, pool_only, cap, top):
    pool, cap = game.pools[-1], cap and cap + len(game.turns)
    candidates = pool if pool_only else game.probes
    totals = {probe: game.total(probe, cap=cap, pool_only=pool_only) for probe in candidates}
    possible = game.rows(sorted((probe for probe in totals if totals[probe] < math.inf), key=totals.get), totals.get)
    options = game.options | {"strategy": "optimal", "pool_only": pool_only, "max_guesses": cap}
    if not possible:
        with pytest.raises(NoTree):
            next_probe(game.turns, top=top, **options)
        return
    advice, every = (next_probe(game.turns, top=rows, **options) for rows in (top, 1000))
    assert (advice.ranking, advice.ranking[0].probe) == (every.ranking[:top], advice.probe)
    assert [row.total for row in every.ranking] == [totals[probe] for probe in possible]
    assert len(game.rows([row.probe for row in every.ranking], totals.get)) == len(possible)
    assert all(row.total == totals[row.probe] == pytest.approx(row.mean * len(pool)) for row in every.ranking)


@settings(SEEDED, max_examples=40)
@given(games([(2, "01234"), (3, "012")], (1, 3)))
def test_optimal_reviews_have_the_least_totals(game):
    turns = review(game.turns, strategy="optimal", **game.options).turns
    assert [(turn.pool_size, turn.codes_left) for turn in turns] == [*pairwise(map(len, game.pools))]
    for index, (turn, (probe, reply)) in enumerate(zip(turns, game.turns, strict=True)):
        assert (turn.played.probe, turn.reply) == (probe, reply)
        assert (turn.played.total, turn.best.total) == (game.total(probe, index), game.total(None, index))
        assert turn.cost == pytest.approx((turn.played.total - turn.best.total) / turn.pool_size)
        check_figures(turn.played, game, index)


@settings(SEEDED, max_examples=30)
@given(games([(3, "0123"), (4, "0123"), (3, "01234")], (1, 2)), st.sampled_from(["lookahead", "least-worst"]))
def test_the_other_exact_strategies_take_any_played_probe(game, strategy):
    advice = next_probe(game.turns, strategy=strategy, top=3, **game.options)
    assert (advice.pool, advice.ranking[0].probe) == (game.pools[-1][:100], advice.probe)
    for row in advice.ranking:
        check_figures(row, game)
        assert (row.total is None) == (strategy == "least-worst")
    if strategy == "lookahead":
        assert [row.total for row in advice.ranking] == sorted(row.total for row in advice.ranking)


def test_the_first_probes_of_4x6_have_the_totals_of_their_own_trees():
    rows = next_probe(strategy="optimal", top=9).ranking
    assert ([row.probe for row in rows], rows[0].total) == (["1123", "1234", "1122", "1112", "1111"], 5625)
    assert all(row.total == knuthstudy.build(strategy="optimal", first=row.probe).total_guesses for row in rows)


def test_lookahead_ranks_by_the_totals_of_its_own_trees():
    options = {"pegs": 3, "colors": 5, "strategy": "lookahead", "width": 3}
    rows = next_probe(top=9, **options).ranking
    assert [row.total for row in rows] == [knuthstudy.build(first=row.probe, **options).total_guesses for row in rows]


def test_a_given_first_probe_heads_the_ranking():
    assert [row.probe for row in next_probe(first="4321", top=4).ranking] == ["4321", "1122", "1123", "1112"]


def test_a_pool_too_deep_for_one_attempt_has_the_same_totals(monkeypatch):
    options = {"pegs": 3, "colors": 5, "strategy": "optimal", "top": 6}
    whole = next_probe("112=1,0", **options)
    monkeypatch.setattr("knuthstudy.kernels.exact.state.level_count", lambda _: 4)
    assert next_probe("112=1,0", **options) == whole


def test_a_time_limit_leaves_no_total_that_is_not_proven(monkeypatch):
    assistant = knuthstudy.assist("1122=B", strategy="optimal", time_limit=1000)
    probe, clock = assistant.advise().probe, count(0, 400)
    monkeypatch.setattr("knuthstudy.solver.exact.probe_totals.Workers.seconds", property(lambda _: next(clock)))
    rows = assistant.top(3)
    assert (rows[0].probe, [row.total for row in rows]) == (probe, [None] * 3)


@pytest.mark.parametrize("prices", [lambda sizes: sizes**3, lambda sizes: sizes % 3])
def test_a_cost_ranks_and_reviews_by_its_prices(prices):
    pool, options = naive.parts(naive.all_codes(3, "1234"), "111")[1, 0], {"pegs": 3, "colors": 4}

    def price(probe, pool=pool):
        return sum(prices(len(part)) for part in naive.parts(pool, probe).values())

    rows = next_probe("111=B", top=1000, strategy=Cost("mine", prices), **options).ranking
    assert [price(row.probe) for row in rows] == sorted(price(row.probe) for row in rows)
    found = review("111=B 1__=B", strategy=Cost("mine", prices), **options)
    assert (found.measure, found.turns[1].cost) == ("price", price("1__") - price(rows[0].probe))


@pytest.mark.parametrize(("summed", "cost"), [(False, 625**2 - 256**2), (True, 663_526 - 240_108)])
def test_a_review_is_in_the_users_own_prices(summed, cost):
    assert review("1111=0,0", strategy=Cost("squares", lambda sizes: sizes**2, summed)).turns[0].cost == cost


def test_a_review_of_a_strategys_own_game_finds_no_cost():
    found = review("1122=B 1344=W 3526=BWW 1462=BW 3632=BBBB 3632=BBBB")
    assert (found.won, [turn.pool_size for turn in found.turns]) == (True, [1296, 256, 44, 7, 1])
    assert all(turn.played == turn.best and turn.cost == 0 for turn in found.turns)


@pytest.mark.parametrize(
    ("strategy", "cost"), [("knuth", 625 - 256), ("most-parts", 14 - 5), ("expected-size", 326.71), ("entropy", 1.559)]
)
def test_a_cost_is_in_the_strategys_own_measure(strategy, cost):
    assert review("1111=0", strategy=strategy).turns[0].cost == pytest.approx(cost, abs=0.01)


def test_a_review_goes_on_once_the_cap_is_lost():
    turns = review("11=0 11=0 11=0 23=BB", pegs=2, colors=3, strategy="optimal", max_guesses=4).turns
    assert [(turn.played.total, turn.best and turn.best.total) for turn in turns[1:3]] == [(None, 8), (None, None)]


def test_what_cannot_be_ranked_or_reviewed():
    assert next_probe("1122=BBBB", top=3).ranking == []
    with pytest.raises(BadInput, match="top must be"):
        next_probe(top=0)
    with pytest.raises(BadInput, match="no turn"):
        review("")
    with pytest.raises(knuthstudy.NoCodeFits):
        review("1122=0 1122=B 3456=0")
