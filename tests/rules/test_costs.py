"""A user's `Cost`, and the rules for ties."""

import pickle
import re

import naive
import numpy as np
import pytest

from knuthstudy import BadInput, Cost
from knuthstudy.rules.codes import pack_all
from knuthstudy.rules.costs import cost_of, seed_key, seeded_place
from knuthstudy.rules.game import Rules
from knuthstudy.rules.scoring import all_secrets
from knuthstudy.rules.strategy import Strategy
from knuthstudy.settings import make_strategy
from knuthstudy.tree.header import strategy_entry, strategy_from


def strategy_of(prices, summed=True, **settings):
    return make_strategy(Rules(), strategy=Cost("mine", prices, summed), **settings)


@pytest.mark.parametrize(
    ("prices", "summed", "suits_scan"),
    [
        (lambda sizes: sizes**3, True, True),
        (lambda sizes: sizes**2 - 100 * sizes, True, True),
        (lambda sizes: -np.ones_like(sizes), True, True),
        (lambda sizes: [size**5 for size in sizes.tolist()], True, True),
        (lambda sizes: sizes > 1, True, False),
        (lambda sizes: -(sizes**2), True, False),
        (lambda sizes: sizes & 3, True, False),
        (lambda sizes: sizes**2 - 500, False, True),
        (lambda sizes: sizes // 3, False, True),
        (lambda sizes: -sizes, False, False),
    ],
)
def test_the_table_orders_cuts_as_the_function_does(prices, summed, suits_scan):
    cost = cost_of(pickle.loads(pickle.dumps(strategy_of(prices, summed))))
    cuts = [[12], [11, 1], [6, 6], [4, 4, 4], [9, 2, 1], [5, 4, 2, 1], [3, 3, 3, 3], [8, 1, 1, 1, 1], [1] * 12]
    theirs = np.array([(sum if summed else max)(map(int, prices(np.array(cut)))) for cut in cuts])
    ours = np.array([cost.of_parts(cut) for cut in cuts])
    assert np.array_equal(ours[:, None] < ours, theirs[:, None] < theirs)
    assert cost.suits_scan == suits_scan


@pytest.mark.parametrize(
    ("prices", "words"),
    [
        (lambda sizes: sizes * np.log(sizes), "integer prices, not float64"),
        (lambda sizes: sizes.astype(str), "integer prices"),
        (lambda sizes: sizes.max(), "one price for each size"),
        (lambda sizes: sizes[1:], "For 1,296 sizes it gave the shape (1295,)"),
        (lambda sizes: None, "one price for each size"),
        (lambda sizes: 1 if sizes > 1 else 0, "'mine' failed with ValueError: The truth value"),
        (lambda sizes, codes: sizes, "failed with TypeError"),
        (lambda sizes: sizes**7, "could overflow"),
        (lambda sizes: 2**sizes, "could overflow"),
        (lambda sizes: 1 << sizes, "could overflow"),
        (lambda sizes: sizes**9 >> 40, "could overflow"),
        (lambda sizes, chance=np.random.default_rng(0): chance.permutation(sizes), "called again"),  # noqa: B008
        (lambda sizes: sizes**9 // 10**12, "could overflow"),
        (lambda sizes: sizes * 10**30, "could overflow"),
        (lambda sizes: [size**size for size in sizes.tolist()], "could overflow"),
        (lambda sizes: (sizes > 1) * 2**61, "could overflow"),
    ],
)
def test_bad_prices_are_refused(prices, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        strategy_of(prices)


@pytest.mark.parametrize("name", ["knuth", "Most_Parts", " optimal", "imported", "", "a\nb", "x" * 61, None, " =1"])
def test_a_name_must_be_plain_and_new(name):
    with pytest.raises(BadInput, match="name"):
        Cost(name, abs)


def test_a_cost_is_identified_by_its_prices():
    cubes = strategy_of(lambda sizes: sizes**3)
    assert cubes == strategy_of(lambda sizes: sizes * sizes * sizes)
    assert cubes != strategy_of(lambda sizes: sizes**3, summed=False)
    assert cubes != strategy_of(lambda sizes: sizes**3 + (sizes == 1296))


def test_a_described_cost_has_no_prices_to_search_with():
    strategy = strategy_of(abs, ties="random", seed=3, pool_only=True)
    described = strategy_from(strategy_entry(strategy), Rules())
    assert described == strategy
    with pytest.raises(BadInput, match="does not keep the prices of the cost 'mine'"):
        cost_of(described)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"ties": "Most_Parts"}, Strategy(ties="most-parts")),
        ({"ties": "knuth"}, Strategy()),
        ({"ties": "simple"}, Strategy()),
        ({"ties": "random"}, Strategy(ties="random", seed=0)),
    ],
)
def test_one_rule_for_ties_is_one_value(settings, expected):
    assert make_strategy(Rules(), **settings) == expected


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"ties": "optimal"}, "no rule 'optimal' for ties"),
        ({"ties": "lowest", "strategy": "simple"}, "simple takes no ties"),
        ({"ties": "member", "strategy": "optimal"}, "optimal takes no ties"),
        ({"seed": 1}, "seed only orders random ties. Add ties='random'"),
        ({"ties": "random", "seed": -1}, "seed must be a whole number from 0"),
        ({"strategy": Cost("mine", abs), "max_guesses": 5}, "mine takes no max_guesses"),
    ],
)
def test_settings_that_make_no_sense_are_refused(settings, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        make_strategy(Rules(), **settings)


@pytest.mark.parametrize("seed", [0, 1, 2**63 - 1])
def test_the_seeded_order_is_the_documented_one(seed):
    codes, key = pack_all(all_secrets(Rules())), seed_key(seed)
    places = seeded_place(codes, key)
    assert places.tolist() == [*map(naive.seeded_order("123456", seed), naive.all_codes(4, "123456"))]
    assert places.tolist() == [seeded_place(code, key) for code in codes.tolist()]
    assert len({*places.tolist()}) == len(codes)
