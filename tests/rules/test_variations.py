"""Every combination of the rules, against the naive scorer."""

import itertools
import pickle
import random

import naive
import numpy as np
import pytest
from references import PRICED

from knuthstudy.rules.game import Rules
from knuthstudy.rules.openings import first_by_formula, first_parts, openings_of
from knuthstudy.rules.scoring import all_probes, all_secrets, are_probes, are_secrets, numbered, replies_to
from knuthstudy.rules.strategy import ONE_STEP, Cost
from knuthstudy.settings import make_rules, make_strategy
from knuthstudy.tree.header import rules_entry, rules_from

LISTS = [
    None,
    None,
    lambda code, chance: chance.random() < 0.5,
    lambda code, _: len(set(code)) == 2,
    lambda code, _: code[-1] in "02",
    lambda code, _: code[0] <= code[-1],
    lambda code, _: "1" not in code,
]


def random_game(seed):
    """The rules, with their secrets and their probes as the naive solver has them."""
    chance = random.Random(seed)
    pegs = chance.randint(1, 4)
    symbols = "".join(chance.sample("0123A"[: (colors := chance.randint(2, 5 if pegs < 4 else 4))], colors))
    repeats, leading_zero, free_probes, blacks_only = (chance.random() < 0.5 for _ in range(4))
    repeats, keeps = repeats or pegs > colors, chance.choice(LISTS)
    listed = keeps and ([code for code in naive.game(pegs, symbols, repeats, leading_zero)[0] if keeps(code, chance)])
    flags = {"no_repeats": not repeats, "no_leading_zero": not leading_zero, "blacks_only": blacks_only}
    rules = make_rules(pegs, symbols=symbols, secrets=listed or None, free_probes=free_probes, **flags)
    return rules, *naive.game(pegs, symbols, repeats, leading_zero, listed or None, free_probes)


def code_of(text, rules):
    return tuple(map(rules.symbols.index, text))


def sizes_of(secrets, probe, rules):
    return {reply: len(part) for reply, part in naive.parts(secrets, probe, rules.blacks_only).items()}


def images(code, rules):
    """The code under each swap that the rules call a symmetry."""
    positions, colors = rules.interchangeable
    for a, b in itertools.combinations(positions, 2):
        yield code[:a] + code[b] + code[a + 1 : b] + code[a] + code[b + 1 :]
    for a, b in itertools.combinations((rules.symbols[color] for color in colors), 2):
        yield code.translate(str.maketrans(a + b, b + a))


@pytest.mark.parametrize("seed", range(60))
def test_secrets_probes_and_replies(seed):
    rules, secrets, probes = random_game(seed)
    assert (rules.secret_count, rules.probe_count) == (len(secrets), len(probes))
    assert [*map(rules.text, all_secrets(rules).T)] == rules.first_secrets(None) == secrets
    assert [*map(rules.text, all_probes(rules).T)] == probes
    assert (rules.first_secrets(3), rules.first_secrets(0)) == (secrets[:3], [])
    assert rules_from(rules_entry(rules)) == pickle.loads(pickle.dumps(rules)) == rules

    everything = all_secrets(Rules(rules.pegs, rules.symbols))
    for allowed, many, why_not in (
        (secrets, are_secrets, rules.why_not_secret),
        (probes, are_probes, rules.why_not_probe),
    ):
        assert [*map(rules.text, everything[:, many(everything, rules)].T)] == allowed
        assert [rules.text(code) for code in everything.T.tolist() if not why_not(tuple(code))] == allowed

    probe = probes[seed % len(probes)]
    numbers = numbered(*replies_to(all_secrets(rules), np.array(code_of(probe, rules), np.uint8), rules), rules)
    replies = [rules.shown(rules.replies[number]) for number in numbers]
    assert replies == [naive.score(secret, probe, rules.blacks_only) for secret in secrets]


@pytest.mark.parametrize("seed", range(60))
def test_every_stated_symmetry_is_true(seed):
    rules, secrets, probes = random_game(seed)
    for codes in (secrets, probes):
        assert {image for code in codes for image in images(code, rules)} <= set(codes)


@pytest.mark.parametrize(
    ("keeps", "positions", "colors"),
    [
        (lambda code: len(set(code)) > 1, (0, 1, 2, 3), (0, 1, 2, 3, 4, 5)),
        (lambda code: code[1] != "3", (0, 2, 3), (0, 1, 3, 4, 5)),
        (lambda code: code != "6665", (0, 1, 2), (0, 1, 2, 3)),  # no sample is likely to see this
        (lambda code: code < "3456" and sum(map(int, code)) % 5 > 1, (0,), (0,)),
    ],
)
def test_a_list_has_its_symmetries_found(keeps, positions, colors):
    rules = make_rules(secrets=[*filter(keeps, naive.all_codes(4, "123456"))])
    assert rules.interchangeable == (positions, colors)


@pytest.mark.parametrize("seed", range(60))
def test_openings_are_the_lowest_probe_of_each_orbit(seed):
    rules, secrets, probes = random_game(seed)
    lowest, reached = [], set()
    for probe in probes:
        if probe not in reached:
            lowest.append(probe)
            new = {probe}
            while new:
                reached |= new
                new = {image for code in new for image in images(code, rules)} - reached
    assert [(opening.probe, opening.in_pool) for opening in openings_of(rules)] == [(p, p in secrets) for p in lowest]
    for probe in {*lowest[:12], probes[-1]}:
        parts = first_parts(code_of(probe, rules), rules)
        assert {rules.shown(reply): size for reply, size in parts.items()} == sizes_of(secrets, probe, rules)


@pytest.mark.parametrize("seed", [seed for seed in range(120) if not random_game(seed)[0].secrets])
def test_the_formula_gives_the_first_probe(seed):
    (rules, secrets, probes), chance = random_game(seed), random.Random(seed)
    name, pool_only = chance.choice([*ONE_STEP, "odd"]), chance.random() < 0.3
    ties = None if name == "simple" else chance.choice(["member", "lowest", *PRICED])
    chosen = Cost("odd", lambda sizes: sizes * 7 % 5 - 2) if name == "odd" else name
    strategy = make_strategy(rules, strategy=chosen, ties=ties, pool_only=pool_only)
    cost = (lambda sizes: sum(size * 7 % 5 - 2 for size in sizes)) if name == "odd" else name
    expected = naive.choose(secrets, probes, cost, pool_only, ties, rules.blacks_only)
    assert first_by_formula(rules, strategy) == expected
