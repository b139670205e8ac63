import pickle
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from unittest import mock

import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knuthstudy
from knuthstudy import BadInput, NoCodeFits, next_probe
from knuthstudy.rules.strategy import ONE_STEP, Strategy
from knuthstudy.solver.run import Run, Watcher


def fitting(codes, turns):
    return [code for code in codes if all(naive.score(code, probe) == reply for probe, reply in turns)]


def test_knuths_worked_game():
    advice = next_probe(["1122=B", "1344=W"])
    assert (advice.probe, advice.pool_size, advice.largest_part, advice.won) == ("3526", 44, 7, False)
    assert not next_probe("1122=B 1344=W 3526=BWW").in_pool


def test_the_lock_puzzle():
    assert next_probe("682=1,0 614=0,1 206=0,2", pegs=3, symbols="0123456789").pool == ["042"]


def test_the_start_of_the_largest_games_lists_no_pool(monkeypatch):
    monkeypatch.setattr("knuthstudy.solver.node.search_node", None)
    advice = next_probe(pegs=8, colors=11, first="11111111")
    assert (advice.pool_size, advice.largest_part, advice.pool[11]) == (11**8, 10**8, "11111121")


def test_the_start_of_a_game():
    assert next_probe(first="1234").probe == "1234"
    assert next_probe().pool == naive.all_codes(4, "123456")[:100]


@st.composite
def games(draw):
    """A small game and some turns, each with the reply of one of two secrets, so that many fit no code."""
    pegs, symbols = draw(st.sampled_from([(1, "321"), (2, "12345"), (3, "RGBY"), (4, "012"), (4, "1234")]))
    repeats = pegs > len(symbols) or draw(st.booleans())
    probes = st.sampled_from(naive.all_codes(pegs, symbols, repeats))
    secrets = st.sampled_from([draw(probes), draw(st.sampled_from(naive.all_codes(pegs, symbols)))])
    turns = [(probe, naive.score(draw(secrets), probe)) for probe in draw(st.lists(probes, max_size=4))]
    return pegs, symbols, repeats, turns


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(games(), st.sampled_from(ONE_STEP), st.booleans())
def test_advice_and_mends_equal_the_naive_ones(game, strategy, pool_only):
    pegs, symbols, repeats, turns = game
    codes = naive.all_codes(pegs, symbols, repeats)
    options = {
        "pegs": pegs,
        "symbols": symbols,
        "no_repeats": not repeats,
        "strategy": strategy,
        "pool_only": pool_only,
    }
    assistant = knuthstudy.assist(turns, **options)
    pool = fitting(codes, turns)
    assert assistant.pool() == pool
    if pool:
        advice = assistant.advise()
        assert advice.probe == naive.choose(pool, codes, strategy, pool_only)
        with mock.patch("knuthstudy.solver.tasks.PLAIN_GAME", 0):  # by the scan
            assert next_probe(turns, **options) == advice
        assert advice.largest_part == max(map(len, naive.parts(pool, advice.probe).values()))
        assert (advice.pool_size, advice.in_pool) == (len(pool), advice.probe in pool)
        return
    with pytest.raises(NoCodeFits) as caught:
        assistant.advise()
    mends = {
        n + 1: Counter(naive.score(code, probe) for code in fitting(codes, turns[:n] + turns[n + 1 :]))
        for n, (probe, _) in enumerate(turns)
    }
    assert {one.turn: one.mends for one in caught.value.suspects} == {n: m for n, m in mends.items() if m}
    assert caught.value.with_repeats == (None if repeats else len(fitting(naive.all_codes(pegs, symbols), turns)))


@pytest.mark.parametrize("turn", [("112", (1, 0)), ("111", (0, 0)), ("123", (0, 2))])
def test_optimal_advice_leads_to_the_least_total(turn):
    pool = fitting(naive.all_codes(3, "1234"), [turn])
    probe = next_probe([turn], pegs=3, colors=4, strategy="optimal").probe
    assert naive.least_total(3, "1234", pool=pool, first=probe) == naive.least_total(3, "1234", pool=pool)


def test_codes_that_would_fit_with_repeats_are_counted():
    with pytest.raises(NoCodeFits, match="With repeats, 20 codes would") as caught:
        next_probe("1234=0,0 5678=0,1 7890=1,2", game="bulls-and-cows")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_two_slips_are_not_blamed_on_one_turn():
    with pytest.raises(NoCodeFits, match="No change to one reply"):
        next_probe("1122=0 1122=B 1122=W")


@pytest.mark.parametrize("saved", [False, True])
def test_a_tree_gives_the_live_advice(naive_tree, tmp_path, saved):
    tree = naive_tree(3, "RGBY", strategy="entropy")
    tree.save(path := tmp_path / "tree.parquet")
    for secret in naive.all_codes(3, "RGBY")[::5]:
        turns = [(step.probe, step.reply) for step in tree.trace(secret)]
        for length in range(len(turns) + 1):
            live = next_probe(turns[:length], pegs=3, symbols="RGBY", strategy="entropy")
            assert next_probe(turns[:length], tree=path if saved else tree) == replace(live, from_tree=True)
        assert (live.won, live.probe) == (True, secret)


def test_a_tree_file_that_is_replaced_is_read_again(naive_tree, tmp_path):
    for first in ("112", "123"):
        naive_tree(3, "1234", first=first).save(tmp_path / "tree.parquet")
        assert next_probe(tree=tmp_path / "tree.parquet").probe == first


class Shares(Watcher):
    def __init__(self):
        self.heard = []

    def progress(self, done):
        self.heard.append(done)


@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize("strategy", ONE_STEP)
@pytest.mark.parametrize(
    ("size", "turns"), [((4, 5), "1123=1,1"), ((6, 5), "112233=1,2"), ((5, 7), "12345=2,1 11266=1,0")]
)
def test_a_search_cut_into_shares_gives_the_same_advice_and_its_progress(monkeypatch, size, turns, strategy, pool_only):
    options = {"pegs": size[0], "colors": size[1], "strategy": strategy, "pool_only": pool_only}
    whole, watcher = next_probe(turns, **options), Shares()
    monkeypatch.setattr("knuthstudy.solver.node.THREAD_PAIRS", 1)
    monkeypatch.setattr("knuthstudy.solver.node.SURVEY_ARRANGEMENTS", Fraction(1, 100))
    assert knuthstudy.assist(turns, **options).advise(Run(jobs=3, watcher=watcher)) == whole
    assert watcher.heard == [number / 12 for number in range(13)]


def test_off_the_tree_its_strategy_searches(naive_tree):
    tree, options = naive_tree(3, "1234", strategy="simple"), {"pegs": 3, "colors": 4}
    assert next_probe("123=B", tree=tree) == next_probe("123=B", strategy="simple", **options)
    tree.strategy = Strategy("imported")
    assert next_probe("444=B", tree=tree) == next_probe("444=B", **options)
    with pytest.raises(BadInput, match="either the tree"):
        next_probe(tree=tree, pegs=3)


def test_an_assistant_undoes_and_corrects():
    assistant = knuthstudy.assist()
    assistant.record("W")
    assistant.record((0, 1), probe="1344")
    assistant.correct(1, "B")
    assert assistant.advise().probe == "3526"
    assert assistant.undo().reply == (0, 1)
    assert assistant.advise().probe == "1344"
    for mistake in (lambda: assistant.correct(2, "B"), lambda: assistant.correct(1, "3,1")):
        with pytest.raises(BadInput):
            mistake()
    assert assistant.history == (((0, 0, 1, 1), (1, 0)),)


def test_a_setter_scores_hints_and_shows_knuths_game():
    setter = knuthstudy.new_game(secret="3632")
    assert (setter.guess("1122"), setter.hint().probe, setter.won) == ((1, 0), "1344", False)
    assert (setter.guess("3 6 3 2"), setter.won) == ((4, 0), True)
    assert [probe for probe, _ in setter.knuth_game()] == ["1122", "1344", "3526", "1462", "3632"]
    with pytest.raises(BadInput, match="is won"):
        setter.guess("1111")


@pytest.mark.parametrize("repeats", [True, False])
def test_seeds_reach_every_legal_secret(repeats):
    def secrets():
        return [knuthstudy.new_game(pegs=2, colors=3, no_repeats=not repeats, seed=n).secret for n in range(99)]

    assert secrets() == secrets()
    assert set(secrets()) == set(naive.all_codes(2, "123", repeats))
