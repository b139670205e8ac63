"""The other rules, ties and costs: against the reference trees, and in random combinations against the naive solver."""

import math
import random
import shlex
from pathlib import Path

import naive
import numpy as np
import pytest
import tuned
from references import PRICED, digest, reference_rows

import knuthstudy
from knuthstudy import Cost, NoTree

DATA = Path(__file__).parent / "data"
ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"

# Each is a test of a code, and they range from every symmetry to none.
LISTS = [
    lambda code, chance: chance.random() < 0.5,
    lambda code, chance: chance.random() < 0.1,
    lambda code, chance: chance.random() < 0.98,
    lambda code, _: len(set(code)) == 2,
    lambda code, _: len(set(code)) != 2,
    lambda code, _: code[-1] in "02",
    lambda code, _: code[0] <= code[-1],
    lambda code, _: "1" not in code,
]

# Those from "root" on do not suit the scan. "flat" and "lumps" would gladly play a probe that tells nothing.
PRICES = {
    "cubes": (lambda sizes: sizes**3, sum),
    "flat": (lambda sizes: 3 * sizes, sum),
    "over three": (lambda sizes: np.maximum(sizes - 3, 0), sum),
    "largest square": (lambda sizes: sizes**2 - 9, max),
    "steps": (lambda sizes: sizes // 3, max),
    "root": (lambda sizes: np.rint(10 * np.sqrt(sizes)).astype(int), sum),
    "lumps": (lambda sizes: -sizes, max),
    "odd": (lambda sizes: sizes * 7 % 5 - 2, sum),
}


@pytest.fixture(params=[math.inf, 0], ids=["plain", "scan"])
def plain_game(request):
    return request.param


def keywords_of(options):
    found = {}
    for name, *value in (shlex.split(option) for option in options.split("--")[1:]):
        found[name.replace("-", "_")] = (int(value[0]) if name in ("pegs", "colors") else value[0]) if value else True
    return found | ({"secrets": DATA / found["secrets"]} if "secrets" in found else {})


@pytest.mark.parametrize("row", reference_rows("variants.csv"), ids=lambda row: row["options"])
def test_reference_tree(row, plain_game):
    tree = tuned.build(**keywords_of(row["options"]), plain_game=plain_game)
    assert (tree.rules.secret_count, tree.total_guesses) == (int(row["secrets"]), int(row["total_guesses"]))
    if row["sha256"]:
        assert (" ".join(map(str, tree.histogram)), digest(tree)) == (row["histogram"], row["sha256"])


def test_cubes(plain_game):
    assert tuned.build(strategy=Cost("cubes", lambda sizes: sizes**3), plain_game=plain_game).total_guesses == 5725


def test_wiener_s_total_for_a_setter_who_uses_two_colours_or_more():
    secrets = DATA / "secrets/two-colours-or-more-4x6.txt"
    assert knuthstudy.build(secrets=secrets, free_probes=True, strategy="optimal").total_guesses == 5600


class Game:
    """Random rules, as the keywords of `build` and as the arguments of the naive solver."""

    def __init__(self, chance, most_secrets, most_probes, least_probes=1):
        self.secrets = self.probes = []
        while not (0 < len(self.secrets) <= most_secrets and least_probes <= len(self.probes) <= most_probes):
            self._draw(chance, most_probes)

    def _draw(self, chance, most_probes):
        pegs, colors = chance.randint(1, 8), chance.randint(2, chance.choice([5, 8, 20]))
        if colors**pegs > 4 * most_probes or (pegs == 1 and chance.random() < 0.8):
            return
        symbols = "".join(chance.sample(ALPHABET[:colors], colors))
        repeats, leading_zero, free, self.blacks_only = (chance.random() < odds for odds in (0.6, 0.6, 0.5, 0.3))
        self.size, listed = (pegs, symbols, repeats or pegs > colors), None
        if chance.random() < 0.4:
            keeps, codes = chance.choice(LISTS), naive.game(*self.size, leading_zero)[0]
            listed = [code for code in codes if keeps(code, chance)]
        self.limits = {"leading_zero": leading_zero, "secrets": listed, "free_probes": free}
        self.secrets = listed if listed is not None else naive.game(*self.size, leading_zero)[0]
        self.probes = naive.all_codes(pegs, symbols) if free else self.secrets
        self.keywords = {"pegs": pegs, "symbols": symbols, "no_repeats": not self.size[2], "secrets": listed}
        self.keywords |= {"no_leading_zero": not leading_zero, "free_probes": free, "blacks_only": self.blacks_only}

    def naively(self, solve, **settings):
        return solve(*self.size, blacks_only=self.blacks_only, **self.limits, **settings)


def one_step_settings(chance, game, names):
    """The keywords of a random one-step strategy, and the same for the naive solver."""
    name, pool_only = chance.choice(names), chance.random() < 0.2
    first = chance.choice(game.secrets if pool_only else game.probes) if chance.random() < 0.3 else None
    settings = {"pool_only": pool_only, "first": first}
    if name != "simple":
        settings["ties"] = chance.choice(["member", "member", "lowest", "lowest", "random", "random", "knuth", *PRICED])
    if settings.get("ties") == "random":
        settings["seed"] = chance.randrange(2**63)
    if name not in PRICES:
        return (settings | {"strategy": name},) * 2
    prices, combine = PRICES[name]
    table = prices(np.arange(len(game.secrets) + 1)).tolist()
    return (
        settings | {"strategy": Cost(name, prices, summed=combine is sum)},
        settings | {"strategy": lambda sizes: combine(table[size] for size in sizes)},
    )


@pytest.mark.parametrize("seed", range(200))
def test_a_one_step_tree_is_the_naive_one(seed):
    chance = random.Random(seed)
    game = Game(chance, 130, 260)
    settings, plain_settings = one_step_settings(chance, game, [*PRICED, *PRICED, "simple", *PRICES])
    expected = game.naively(naive.rows, **plain_settings)
    for plain_game in (math.inf, 0):
        assert tuned.build(**game.keywords, **settings, plain_game=plain_game).frame.rows() == expected

    _, _, _, _, _, probe, *_, path, _, _ = chance.choice(expected[1:] or expected)
    assert tuned.assist(path.split(), **game.keywords, **settings, plain_game=0).advise().probe == probe


@pytest.mark.parametrize("seed", range(60))
def test_the_counters_agree_beyond_the_naive_solver(seed):
    """These games have pools large enough for thinning and for symmetries."""
    chance = random.Random(seed)
    game = Game(chance, 5000, 7000, least_probes=2001)
    settings = game.keywords | one_step_settings(chance, game, [*PRICED, *PRICED, *[*PRICES][:5]])[0]
    assert knuthstudy.build(**settings).frame.equals(knuthstudy.build(no_shortcuts=True, **settings).frame)


@pytest.mark.parametrize("seed", range(100))
def test_an_exact_total_is_the_naive_one(seed):
    chance = random.Random(seed)
    game = Game(chance, 24, 130)
    allowance = chance.choice([1, 300, 10**6])
    pool_only, cap = chance.random() < 0.3, chance.choice([None, None, 3, 4])
    first = chance.choice(game.secrets if pool_only else game.probes) if chance.random() < 0.3 else None
    settings = {"pool_only": pool_only, "max_guesses": cap, "first": first}
    least = game.naively(naive.least_total, **settings)
    for strategy in ({"strategy": "optimal"}, {"strategy": "lookahead", "width": 200}):
        try:
            tree = tuned.build(**game.keywords, **settings, **strategy, least_allowance=allowance)
        except NoTree:
            assert least == math.inf
        else:
            tree.verify()
            assert tree.total_guesses == least


@pytest.mark.parametrize("seed", range(40))
def test_the_least_worst_case_is_the_naive_one(seed):
    chance = random.Random(seed)
    game, pool_only = Game(chance, 24, 130), chance.random() < 0.3
    tree = knuthstudy.build(strategy="least-worst", pool_only=pool_only, **game.keywords)
    tree.verify()
    assert game.naively(naive.least_total, pool_only=pool_only, max_guesses=tree.max_guesses - 1) == math.inf


@pytest.mark.parametrize("seed", range(30))
def test_the_exact_searches_agree_beyond_the_naive_solver(seed):
    """Without shortcuts there is no symmetry, and the narrowest `lookahead` is `entropy` by the bag scan."""
    chance = random.Random(seed)
    while knuthstudy.build(**(game := Game(chance, 70, 700, least_probes=65)).keywords).max_guesses > 5:
        pass  # a deeper game takes hours without its symmetries
    settings = game.keywords | {"pool_only": chance.random() < 0.3}
    total = knuthstudy.build(strategy="optimal", no_shortcuts=True, **settings).total_guesses
    assert knuthstudy.build(strategy="optimal", **settings).total_guesses == total
    assert knuthstudy.build(strategy="lookahead", width=700, **settings).total_guesses == total
    narrowest = knuthstudy.build(strategy="lookahead", width=1, **settings)
    assert narrowest.frame.equals(knuthstudy.build(strategy="entropy", **settings).frame)


@pytest.mark.parametrize("blacks_only", [False, True])
def test_a_list_with_the_most_pegs_colours_and_copies(blacks_only, plain_game):
    chance = random.Random(0)
    few = [chance.sample(ALPHABET, 2) for _ in range(20)]
    codes = {symbol * 10 for symbol in ALPHABET} | {
        "".join(chance.choices(chance.choice(few), k=10)) for _ in range(60)
    }
    tree = tuned.build(secrets=codes, blacks_only=blacks_only, plain_game=plain_game)
    tree.verify()
    assert tree.first == naive.choose(sorted(codes), sorted(codes), blacks_only=blacks_only)
    exact = knuthstudy.build(secrets=sorted(codes)[-16:], blacks_only=blacks_only, strategy="optimal")
    exact.verify()
