"""Single pools: the scan against the plain counter, shares against the whole, and symmetries."""

import random

import naive
import numba
import numpy as np
import pytest

from knuthstudy import BadInput
from knuthstudy.kernels.grow import grow
from knuthstudy.kernels.plain import make_plain
from knuthstudy.kernels.pools import pool_after, turns_of
from knuthstudy.kernels.pricing import WHOLE, Share, pricing_of, probe_of
from knuthstudy.kernels.scan.ties import make_scanner
from knuthstudy.kernels.symmetry import SYMMETRY, find_symmetries, interchangeable_colors
from knuthstudy.kernels.tables import make_tables
from knuthstudy.kernels.tie_rules import USUAL_TIES
from knuthstudy.rules.codes import unpack
from knuthstudy.rules.game import SYMBOLS, Interchangeable, Reply, Rules, Turn
from knuthstudy.rules.strategy import MAX_GUESSES, ONE_STEP


def history_of(rules, turns):
    return tuple(Turn(tuple(map(rules.symbols.index, probe)), Reply(*reply)) for probe, reply in turns)


def best_of(tables, history, strategy, plain=False, pool_only=False, share=WHOLE):
    """The cost and rank of a counter's choice, and the candidates that it counted."""
    pool, stop = pool_after(tables, history, tables.probe_count), np.zeros(1, np.uint8)
    settings = pricing_of(strategy, tables.probe_count, len(pool)), USUAL_TIES, pool_only, share, stop
    counter = make_plain(*settings) if plain else make_scanner(tables, len(pool), *settings)
    _, counted, _ = grow(tables, counter, pool, history, script=(), largest=0)
    return (int(counter.best["cost"]), int(counter.best["rank"])), counted


def random_history(chance, rules, largest):
    """Random turns against one secret, until at most so many codes are left."""
    pool = codes = naive.all_codes(rules.pegs, rules.symbols, rules.repeats)
    secret, turns = chance.choice(codes), []
    while len(pool) > largest:
        probe = chance.choice([code for code in chance.sample(codes, 2) if code != secret])
        turns.append((probe, naive.score(secret, probe)))
        pool = naive.parts(pool, probe)[turns[-1][1]]
    return history_of(rules, turns)


def test_the_example_in_the_docs():
    rules = Rules()
    history = history_of(rules, [("1122", (1, 0)), ("1344", (0, 1)), ("3526", (1, 2))])
    (cost, rank), counted = best_of(make_tables(rules), history, "knuth")
    assert (cost, rules.text(unpack(probe_of.py_func(rank), 4))) == (1, "1462")
    assert counted == 7 + 24  # the members, and one bag


@pytest.mark.parametrize(
    ("pegs", "colors", "repeats"),
    [(9, 3, True), (7, 4, True), (10, 2, True), (7, 7, False), (6, 8, False), (3, 25, True)],
)
def test_the_scan_chooses_as_the_plain_counter_where_it_thins(pegs, colors, repeats):
    rules, chance = Rules(pegs, SYMBOLS[:colors], repeats), random.Random(pegs * colors)
    tables = make_tables(rules)
    for largest in [8, 12, 16, 30, 60, 120, 400, 1500] * 2:
        history, strategy = random_history(chance, rules, largest), chance.choice(["knuth"] * 5 + [*ONE_STEP])
        assert best_of(tables, history, strategy)[0] == best_of(tables, history, strategy, plain=True)[0]


@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize("plain", [False, True], ids=["scan", "plain"])
@pytest.mark.parametrize("total", [2, 7, 300])
def test_shares_choose_as_the_whole_does(total, plain, pool_only):
    """With 300 shares some are empty."""
    rules, chance = Rules(5, "12345"), random.Random(total)
    tables = make_tables(rules)
    for strategy in ("knuth", "entropy"):
        history = random_history(chance, rules, 200)
        whole, found = best_of(tables, history, strategy, plain, pool_only)[0], []
        for number in chance.sample(range(total), total):
            to_beat = min(found) if found and chance.random() < 0.5 else ()
            found.append(best_of(tables, history, strategy, plain, pool_only, Share(number, total, *to_beat))[0])
        assert min(found) == whole


def test_no_code_gives_a_reply_that_the_rules_lack():
    rules = Rules()
    assert len(pool_after(make_tables(rules), history_of(rules, [("1234", (3, 1))]), 1296)) == 0


def test_a_tree_deeper_than_a_file_can_hold_is_refused():
    rules = Rules()
    tables, history = make_tables(rules), history_of(rules, [("1234", (0, 0))] * (MAX_GUESSES - 2))
    counter = make_plain(pricing_of("knuth", 1296, 16), USUAL_TIES, False, WHOLE, np.zeros(1, np.uint8))
    with pytest.raises(BadInput, match="over 255 guesses"):
        grow(tables, counter, pool_after(tables, history, 16), history, script=(), largest=16)


class LessSymmetric(Rules):
    """As if the first position and the first colour were special."""

    interchangeable = Interchangeable(positions=(1, 2, 3), colors=(1, 2, 3, 4, 5))


@numba.njit
def symmetries_of(tables, turns, present, found):
    count = find_symmetries(tables.reorderings, tables.renamable, turns, len(turns), found)
    return count, interchangeable_colors(tables, present, turns, len(turns))


@pytest.mark.parametrize(
    ("rules", "probe", "count", "absent", "unplayed"),
    [
        (Rules(), "2345", 24, 0b100000, 0b000001),
        (LessSymmetric(), "2345", 6, 0b100000, 0),
        (Rules(), "2134", 24, 0b100000, 0b010000),
        (LessSymmetric(), "2134", 2, 0b100000, 0b010000),
    ],
)
def test_only_the_symmetries_of_the_rules_are_used(rules, probe, count, absent, unplayed):
    tables = make_tables(rules)
    turns = turns_of(tables, history_of(rules, [(probe, (1, 1))]))
    assert symmetries_of(tables, turns, 0b011111, np.empty(24, SYMMETRY)) == (count, (absent, unplayed))
