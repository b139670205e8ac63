"""Each bound of the exact search against brute force, and the memo against a dictionary."""

import itertools
import random

import brute_force
import naive
import numpy as np
import pytest
from brute_force import NONE

import knuthstudy
from knuthstudy.kernels.exact import bounds, memo
from knuthstudy.kernels.exact.normal_form import make_normal_form, normalize
from knuthstudy.kernels.exact.state import IMPOSSIBLE, UNLIMITED
from knuthstudy.kernels.jit.compiling import kernel
from knuthstudy.kernels.pools import pool_after
from knuthstudy.rules.codes import pack, unpack
from knuthstudy.rules.game import SYMBOLS, Reply, Rules, Turn
from knuthstudy.rules.strategy import Strategy
from knuthstudy.solver.exact.methods import Optimal
from knuthstudy.solver.exact.task import Attempt
from knuthstudy.solver.task import tables_of
from knuthstudy.text.turns import read_code

GAMES = [Rules(3, "1234"), Rules(4, "123"), Rules(6, "12"), Rules(2, "12345678"), Rules(3, "12345", repeats=False)]
RUNNING = np.zeros(1, np.uint8)


def random_pools(rules, pool_only, count=60):
    """A game's brute force, and some of its pools, each with its history and a number of guesses."""
    game = brute_force.game(rules.pegs, rules.symbols, rules.repeats, pool_only)
    chance = random.Random(f"{rules} {pool_only}")
    for _ in range(count):
        pool, history, secret = game.codes, (), chance.choice(game.codes)
        for probe in chance.sample(game.codes, chance.randint(0, 2)):
            if probe != secret:
                pool = naive.parts(pool, probe)[naive.score(secret, probe)]
                history += (Turn(read_code(probe, rules), Reply(*naive.score(secret, probe))),)
        if len(pool) > 2:
            yield game, pool, history, chance.choice([2, 3, 4, brute_force.MOST_GUESSES]), chance


def best_merit(pool, probes):
    return max(len(naive.parts(pool, probe)) + (probe in pool) for probe in probes)


def job_for(rules, pool_only, shortcuts=True):
    return Optimal(rules, Strategy("optimal", pool_only=pool_only), shortcuts, (), rules.secret_count)


def attempt(history, pool, budget, guesses, probes=None, allowance=0):
    return Attempt(history, len(pool), 0, budget, guesses, UNLIMITED, probes, bounds.FIRST_CURVE, allowance)


@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_the_counting_bound_is_true(rules, pool_only):
    for game, pool, _, guesses, _ in random_pools(rules, pool_only):
        merit = best_merit(pool, pool if pool_only else game.codes)
        low = bounds.counting_bound.py_func(len(pool), merit, bounds.capacity.py_func(merit, guesses))
        assert 3 * len(pool) - merit <= min(low, NONE) <= game.least(pool, guesses)


@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_the_bounds_by_members_and_by_merit_are_true_and_tight(rules, pool_only):
    """With no allowance, a task bounds the parts of its probe and gives up."""
    job = job_for(rules, pool_only, shortcuts=False)
    for game, pool, history, guesses, chance in random_pools(rules, pool_only):
        probe = chance.choice(pool)
        task = attempt(history, pool, 10 * IMPOSSIBLE, guesses, (pack(read_code(probe, rules)),))
        for reply, size, low in job(task, RUNNING).parts:
            part = naive.parts(pool, probe)[rules.replies[reply]]
            assert size == len(part)
            assert min(low, NONE) <= game.least(part, guesses - 1)
            if size > 5:
                assert low >= 3 * size - best_merit(part, part if pool_only else game.codes)
            else:
                assert low >= min(2 * size, game.least(part, guesses - 1))


@pytest.mark.parametrize("pool_only", [False, True])
@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_no_bound_on_bags_or_probes_drops_a_good_probe_and_no_symmetry_drops_a_total(rules, pool_only):
    plain, symmetric, dropped = job_for(rules, pool_only, shortcuts=False), job_for(rules, pool_only), 0
    for game, pool, history, guesses, chance in random_pools(rules, pool_only):
        totals = {probe: game.after(pool, probe, guesses) for probe in (pool if pool_only else game.codes)}
        budget = min(min(totals.values()) + chance.randint(1, 3), NONE)
        good = {probe for probe, total in totals.items() if total < budget}
        every, lowest = (job(attempt(history, pool, budget, guesses), RUNNING) for job in (plain, symmetric))
        listed, few = ({rules.text(unpack(probe, rules.pegs)) for probe in found.probes} for found in (every, lowest))
        assert good <= listed
        assert {totals[probe] for probe in good} <= {totals[probe] for probe in few}
        assert min(every.low, NONE) <= min(totals.values())
        dropped += len(totals) - len(listed)
    assert dropped > 0


@pytest.mark.parametrize("blacks_only", [False, True])
@pytest.mark.parametrize(("pegs", "colors"), [(1, 9), (2, 9), (3, 15), (4, 6), (5, 4), (7, 3), (10, 2)])
def test_a_part_s_bound_is_that_of_its_true_merit(pegs, colors, blacks_only):
    """The games have more bags than one vector holds, and classes that blacks can cut many ways."""
    codes, chance = naive.all_codes(pegs, SYMBOLS[:colors]), random.Random(pegs)
    pool = chance.sample(codes, min(len(codes) - 1, 60))
    rules = knuthstudy.build(secrets=pool, symbols=SYMBOLS[:colors], free_probes=True, blacks_only=blacks_only).rules
    task = attempt((), pool, 10 * IMPOSSIBLE, UNLIMITED, (pack(read_code(pool[0], rules)),))
    parts = [part for part in job_for(rules, False)(task, RUNNING).parts if part.size > 5]
    assert parts
    for reply, size, low in parts:
        part = naive.parts(pool, pool[0], blacks_only)[
            rules.replies[reply][0], None if blacks_only else rules.replies[reply][1]
        ]
        merit = max(len(naive.parts(part, probe, blacks_only)) + (probe in part) for probe in codes)
        assert low == bounds.counting_bound.py_func(size, merit, size)


@pytest.mark.parametrize("leading_zero", [False, True])
def test_pools_with_one_normal_form_are_images_of_each_other_and_most_images_have_one(leading_zero):
    rules, chance = Rules(3, "0123", leading_zero=leading_zero), random.Random(0)
    tables, (codes, _) = tables_of(rules), naive.game(3, "0123", leading_zero=leading_zero)
    members, write_form = pool_after(tables, (), len(codes)), kernel(normalize.py_func)
    texts = [rules.text(unpack(code, 3)) for code in members["code"].tolist()]
    orders = itertools.product(itertools.permutations(range(3)), itertools.permutations("0123"))
    maps = [{code: "".join(names[int(code[place])] for place in order) for code in codes} for order, names in orders]
    maps, form, found = (
        [image for image in maps if {*image.values()} == {*codes}],
        make_normal_form(tables, 9, False),
        {},
    )
    for _ in range(300):
        pool = chance.sample(codes, chance.choice([2, 3, 9]))
        images = {frozenset(map(image.get, pool)) for image in maps}
        for image in chance.choices(sorted(map(sorted, images)), k=2):
            write_form(form, members, np.array([texts.index(code) for code in image], np.int32))
            assert found.setdefault(tuple(form.codes[: len(pool)]), images) == images
    assert len(found) < 1.2 * len({frozenset(images) for images in found.values()})


@pytest.mark.parametrize("seed", range(4))
def test_a_search_that_is_stopped_at_random_points_stores_nothing_false(seed):
    chance, rules = random.Random(seed), Rules(4, "1234567")
    history = (Turn((0, 0, 1, 2), Reply(*chance.choice([(0, 1), (0, 2), (1, 0), (1, 1)]))),)
    pool = naive.parts(naive.all_codes(4, rules.symbols), "1123")[history[0].reply]
    unbroken = job_for(rules, False)(attempt(history, pool, IMPOSSIBLE, UNLIMITED, allowance=10**12), RUNNING)
    job, stops = job_for(rules, False), 0
    for _ in range(100):
        allowance = int(unbroken.work * chance.random() ** 6 / 40)
        stops += job(attempt(history, pool, IMPOSSIBLE, UNLIMITED, allowance=allowance), RUNNING).parts is not None
    assert stops > 3
    finding = job(attempt(history, pool, IMPOSSIBLE, UNLIMITED, allowance=10**12), RUNNING)
    assert finding.tree == unbroken.tree != b""


@pytest.mark.parametrize("hash_bits", [0, 2])
def test_a_crowded_memo_is_never_wrong(hash_bits, monkeypatch):
    """Run as plain Python, with a hash that nearly always collides and a ring that wraps many times."""
    monkeypatch.setattr(memo, "_hash", lambda key: int(key.sum()) % 2**hash_bits)
    monkeypatch.setattr(memo, "exchange", lambda *_: 0)
    for name in ("_find", "_make_room", "_place"):
        monkeypatch.setattr(memo, name, getattr(memo, name).py_func)
    table, chance, truth, hits = memo.make_memo(1024), random.Random(1), {}, 0
    for step in range(1, 3000):
        key = np.array(chance.choices(range(2), k=chance.randint(1, 4)), np.int32)
        low, _ = memo.recall.py_func(table, key)
        assert low in (0, truth.get(tuple(key)))
        hits += low > 0
        truth[tuple(key)] = step
        memo.remember.py_func(table, key, step, True)
    assert hits > 50


def test_the_smallest_memo_gives_the_same_total(monkeypatch):
    knuthstudy.build(2, 2, strategy="optimal")  # the cache's key has the module's constants
    monkeypatch.setattr(memo, "MOST_WORDS", 1024)
    assert knuthstudy.build(strategy="optimal").total_guesses == 5625
