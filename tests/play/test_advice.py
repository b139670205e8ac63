import pickle
from collections import Counter
from dataclasses import replace

import naive
import pytest
import tuned
from hypothesis import given, settings
from hypothesis import strategies as st

import knuthstudy
from knuthstudy import BadInput, NoCodeFits, next_probe
from knuthstudy.rules.strategy import ONE_STEP, Strategy
from knuthstudy.run import Watcher
from knuthstudy.settings import make_rules
from knuthstudy.text.turns import read_played

DIGITS, EULER = "0123456789", "90342=2 70794=0 39458=2 34109=1 51545=2 12531=1"  # Project Euler's problem 185


def fitting(codes, turns):
    return [code for code in codes if all(naive.score(code, probe) == reply for probe, reply in turns)]


def test_knuths_worked_game():
    advice = next_probe(["1122=B", "1344=W"])
    assert (advice.probe, advice.pool_size, advice.largest_part, advice.won) == ("3526", 44, 7, False)
    assert not next_probe("1122=B 1344=W 3526=BWW").in_pool


def test_the_lock_puzzle():
    assert next_probe("682=1,0 614=0,1 206=0,2", pegs=3, symbols="0123456789").pool == ["042"]


def test_the_start_of_the_largest_games_lists_no_pool():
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
        assert tuned.assist(turns, **options, plain_game=0).advise() == advice  # by the scan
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


@pytest.mark.parametrize(
    ("settings", "searched", "followed"),
    [
        ({"strategy": "optimal"}, [True, True], [True, True]),
        ({"strategy": "optimal", "first": "111"}, [False, True], [False, True]),
        ({"strategy": "optimal", "first": "111", "max_guesses": 5}, [False, True], [False, True]),
        ({"strategy": "least-worst"}, [True, True], [True, False]),
        ({"strategy": "least-worst", "first": "111"}, [False, True], [False, False]),
        ({"strategy": "least-worst", "max_guesses": 9}, [False, False], [False, False]),
        ({"strategy": "lookahead", "first": "111"}, [None, None], [None, None]),
    ],
)
def test_only_a_probe_that_beat_all_others_is_proven(settings, searched, followed):
    tree = knuthstudy.build(3, 4, **settings)
    games = [], [(tree.first, (1, 0))]
    assert [next_probe(turns, pegs=3, colors=4, **settings).proven for turns in games] == searched
    assert [next_probe(turns, tree=tree).proven for turns in games] == followed


def test_codes_that_would_fit_with_repeats_are_counted():
    with pytest.raises(NoCodeFits, match="With repeats, 20 codes would") as caught:
        next_probe("1234=0,0 5678=0,1 7890=1,2", game="bulls-and-cows")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("turns", "options", "name", "pool"),
    [
        ("YRRP=1-1 RRYY=0-0 GBBO=0-1 PBBO=1-1", {"symbols": "RYGPBO"}, "second-counts-hits", ["PGGP", "PGPP", "PPGP"]),
        ("YRRP=1-1 RRYY=0-0 GBBO=1-0 PBBO=1-1", {"symbols": "RYGPBO"}, "first-counts-hits", ["PGGP", "PGPP", "PPGP"]),
        ("1122=0,1 1344=1,0 3526=2,1 1462=1,1 3623=2,2 3612=0,3", {}, "swapped", ["3632"]),
        (EULER.replace(" ", ",0 ") + ",0", {"pegs": 5, "symbols": DIGITS}, "blacks-only", ["39542"]),
        (
            "12=0,0 03=1,0 34=1,0",
            {"pegs": 2, "symbols": "01234", "no_leading_zero": True, "no_repeats": True},
            "leading-zero",
            ["04"],
        ),
    ],
)
def test_conventions_that_fit_are_named(turns, options, name, pool):
    with pytest.raises(NoCodeFits, match=" ".join(pool)) as caught:
        next_probe(turns, **options)
    assert {one.name: one.pool for one in caught.value.conventions}[name] == pool


def test_an_impossible_reply_gets_the_same_help_and_changes_nothing():
    with pytest.raises(BadInput, match=r"only 4 pegs.\n.*includes the first, 48 codes would fit.*Give 1234=2,1"):
        next_probe("1234=2-3")
    assistant = knuthstudy.assist("1122=1-1 5566=0-0")
    for mistake in (lambda: assistant.record("2-3", "1234"), lambda: assistant.correct(2, "1234=2-3")):
        with pytest.raises(BadInput, match=r"Give 1122=1,0 .*1234=2,1"):
            mistake()
    assert len(assistant.history) == 2


@pytest.mark.parametrize(
    ("turns", "options", "size"),
    [
        ("1111=1,0", {"game": "bulls-and-cows", "free_probes": True}, 2016),
        ("1111=1,0", {"game": "bulls-and-cows"}, 2016),
        ("1234=0,1", {"game": "bulls-and-cows", "no_leading_zero": True}, 1260),
        ("11__=1,0", {}, 250),
        ("BBGG=W GKRR=WW", {"symbols": "BGKRWY"}, 41),
        (EULER, {"pegs": 5, "symbols": DIGITS, "blacks_only": True}, 1),
    ],
)
def test_games_from_public_questions(turns, options, size):
    advice = next_probe(turns, **options)
    assert advice.pool_size == size
    assert not make_rules(**options).why_not_probe(read_played(advice.probe, make_rules(**options)))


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
def test_a_search_cut_into_shares_gives_the_same_advice_and_its_progress(size, turns, strategy, pool_only):
    options = {"pegs": size[0], "colors": size[1], "strategy": strategy, "pool_only": pool_only}
    whole, watcher = next_probe(turns, **options), Shares()
    run = tuned.run(jobs=3, watcher=watcher, thread_pairs=1, survey_arrangements=0.01)
    assert knuthstudy.assist(turns, **options).advise(run) == whole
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


@pytest.mark.parametrize(
    ("options", "limits"),
    [
        ({}, {}),
        ({"no_repeats": True, "free_probes": True}, {"repeats": False}),
        ({"no_leading_zero": True}, {"leading_zero": False}),
        ({"secrets": ["01", "22", "20"]}, {"secrets": ["01", "22", "20"]}),
    ],
)
def test_seeds_reach_every_legal_secret(options, limits):
    def secrets():
        return [knuthstudy.new_game(pegs=2, symbols="012", seed=n, **options).secret for n in range(99)]

    assert secrets() == secrets()
    assert set(secrets()) == set(naive.game(2, "012", **limits)[0])


def test_a_setter_keeps_to_the_rules():
    setter = knuthstudy.new_game(secret="1234", no_repeats=True, free_probes=True, blacks_only=True)
    assert (setter.guess("1111"), setter.knuth_game()[-1]) == ((1, None), ("1234", (4, None)))
    assert [(turn.pool_size, turn.codes_left) for turn in setter.review().turns] == [(360, 240)]
    with pytest.raises(BadInput, match="a secret has no repeats"):
        knuthstudy.new_game(secret="1111", no_repeats=True, free_probes=True)
    with pytest.raises(BadInput, match="free_probes=True"):
        knuthstudy.new_game(no_repeats=True).guess("1111")
