"""`least-worst` against a second solver and a search without bounds, and however it is cut up or stopped."""

import json
import math
import random
from functools import cache
from pathlib import Path

import brute_force
import naive
import pytest
import tuned
from references import bytes_of, reference_rows

import knuthstudy
from knuthstudy import NoTree
from knuthstudy.kernels.exact import state
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.solver.build import build_file
from knuthstudy.solver.exact import methods

OUT = Path("tree.parquet")
BUILD = f"build --strategy least-worst --out {OUT} --time-limit 1h"
SLOW = {("7", "4"), ("5", "8")}

pytestmark = pytest.mark.usefixtures("command")


def least_worst(*size, **settings):
    return tuned.build(*size, strategy="least-worst", **settings)


def naive_wins(probes, pool_only=False, blacks_only=False):
    """The function that says whether a pool can be won in so many guesses, from a given probe or any."""

    @cache
    def wins(pool, guesses, first=None):
        cuts = (
            [tuple(part) for part in naive.parts(pool, probe, blacks_only).values() if part != [probe]]
            for probe in ([first] if first else pool if pool_only else probes)
        )
        return guesses > 0 and any(
            all(wins(part, guesses - 1) for part in cut) for cut in cuts if first or cut != [pool]
        )

    return wins


def rhymes(**initials):
    return [letter + ending for ending, letters in initials.items() for letter in letters]


def rows():
    for row in reference_rows("least-worst-cases.csv"):
        marks = [pytest.mark.slow] if (row["pegs"], row["colors"]) in SLOW else []
        yield pytest.param(row, id="-".join(row.values()), marks=marks)


@pytest.mark.parametrize("row", list(rows()))
def test_a_second_solver_s_worst_case_with_a_total_near_knuth_s(row):
    game = {"pegs": int(row["pegs"]), "colors": int(row["colors"]), "no_repeats": row["repeats"] == "false"}
    tree = least_worst(**game)
    tree.verify()
    assert (tree.max_guesses, tree.origin.lower_bound, tree.proven) == (*[int(row["least_worst_case"])] * 2, True)
    assert tree.total_guesses <= 1.03 * knuthstudy.build(**game).total_guesses


@pytest.mark.parametrize("seed", range(120))
def test_a_random_small_game_has_the_naive_worst_case(seed):
    chance = random.Random(seed)
    pegs, colors = chance.choice([(1, 5), (2, 3), (2, 5), (2, 6), (3, 3), (3, 4), (4, 2), (4, 3), (5, 2)])
    symbols, flip = "".join(chance.sample("012345"[:colors], colors)), lambda share: chance.random() < share
    limits = {"repeats": pegs > colors or flip(0.7), "leading_zero": flip(0.7), "free_probes": flip(0.4)}
    pool_only, blacks_only = flip(0.3), flip(0.25)
    secrets, _ = naive.game(pegs, symbols, **limits)
    if flip(0.3) or (blacks_only and len(secrets) > 20):
        limits["secrets"] = chance.sample(secrets, chance.randint(1, min(len(secrets), 16 if blacks_only else 40)))
    secrets, probes = naive.game(pegs, symbols, **limits)
    first = chance.choice(secrets) if flip(0.3) else None
    wins = naive_wins(probes, pool_only, blacks_only)
    least = next(guesses for guesses in range(1, 99) if wins(tuple(secrets), guesses, first))

    settings = {"no_repeats": not limits.pop("repeats"), "no_leading_zero": not limits.pop("leading_zero"), **limits}
    settings |= {"pegs": pegs, "symbols": symbols, "pool_only": pool_only, "blacks_only": blacks_only, "first": first}
    settings["least_allowance"] = chance.choice([1, 1000, 10**6])
    for tree in least_worst(**settings), least_worst(**settings, max_guesses=least):
        tree.verify()
        assert tree.origin.lower_bound <= tree.max_guesses == least
    if least > 1:
        with pytest.raises(NoTree, match="proved"):
            least_worst(**settings, max_guesses=least - 1)


@pytest.mark.parametrize("seed", range(40))
def test_words_that_differ_in_one_letter_have_the_naive_worst_case(seed):
    chance = random.Random(seed)
    stems = [("".join(chance.choices("ABCD", k=3)), chance.randrange(3)) for _ in range(chance.randint(1, 3))]
    words = [stem[:at] + letter + stem[at + 1 :] for stem, at in stems for letter in chance.sample("ABCDEFGH", 6)]
    words, free_probes, pool_only, blacks_only = sorted(set(words)), *(chance.random() < 0.25 for _ in range(3))
    if free_probes:
        words = words[:8]
    wins = naive_wins(naive.all_codes(3, "ABCDEFGH") if free_probes else words, pool_only, blacks_only)
    rules = {"secrets": words, "symbols": "ABCDEFGH", "free_probes": free_probes, "blacks_only": blacks_only}
    tree = least_worst(**rules, pool_only=pool_only, least_allowance=[1, 1000, 10**6][seed % 3])
    assert tree.max_guesses == next(guesses for guesses in range(1, 99) if wins(tuple(words), guesses))


def test_with_pool_only_a_subset_can_be_harder_than_its_pool():
    line = rhymes(AE="BCDF")
    wins, words = naive_wins((), pool_only=True), [*line, "AFD", "CAA"]
    assert wins(tuple(words), 3) and not wins(tuple(line), 3)
    assert least_worst(secrets=words, pool_only=True).max_guesses == 3


@pytest.mark.parametrize("size", [(2, 7), (2, 8), (2, 9), (3, 4), (4, 3), (6, 2)], ids=str)
@pytest.mark.parametrize("pool_only", [False, True])
def test_each_first_probe_has_the_worst_case_of_brute_force(size, pool_only):
    game = brute_force.game(size[0], "123456789"[: size[1]], True, pool_only)
    for first in random.Random(0).sample(game.codes, 6):
        least = next(guesses for guesses in range(2, 99) if game.after(game.codes, first, guesses) < brute_force.NONE)
        assert least_worst(*size, first=first, pool_only=pool_only).max_guesses == least


@pytest.mark.parametrize("seed", range(100))
def test_the_shortcuts_change_no_tree(seed):
    chance = random.Random(seed)
    pegs, colors = chance.choice([(2, 8), (2, 10), (3, 6), (3, 7), (3, 8), (4, 5), (4, 6), (5, 4), (6, 3), (8, 2)])
    symbols, flip = "0123456789AB"[:colors], lambda share: chance.random() < share
    rules = {"no_repeats": pegs < colors and flip(0.3), "no_leading_zero": flip(0.3), "free_probes": flip(0.4)}
    secrets, _ = naive.game(pegs, symbols, not rules["no_repeats"], not rules["no_leading_zero"])
    if flip(0.6):  # lists of all sizes put many pools on the edge of being won
        rules["secrets"] = secrets = chance.sample(secrets, chance.randint(20, min(len(secrets), 500)))
    rules |= {"pegs": pegs, "symbols": symbols, "blacks_only": len(secrets) < 40 and flip(0.5)}
    settings = rules | {"pool_only": flip(0.15), "first": chance.choice(secrets) if flip(0.5) else None}
    assert bytes_of(least_worst(**settings)) == bytes_of(least_worst(**settings, no_shortcuts=True))


@pytest.mark.parametrize(
    ("settings", "worst", "pools"),
    [
        ({"secrets": rhymes(ILL="BCDFGHJKMNPQRSTVWXYZ")}, 20, 100),
        ({"secrets": rhymes(ILL="BDFGHJKMPRSTW", AKE="BCFLMRSTW", ALE="BDFGHLPRTV")}, 12, 10**5),
        ({"pegs": 2, "colors": 35}, 19, 10**4),
    ],
    ids=["one rhyme", "three rhymes", "2x35"],
)
def test_small_pools_with_many_guesses_left_take_few_searches(settings, worst, pools):
    tree = least_worst(**settings, jobs=1)
    assert tree.max_guesses == worst
    assert tree.effort["pools_searched"] < pools


@pytest.mark.parametrize("seed", range(12))
def test_next_keeps_the_least_worst_case_of_its_pool(seed):
    chance = random.Random(seed)
    pegs, symbols = [(3, "12345"), (2, "1234567"), (5, "123"), (8, "12")][seed % 4]
    pool = codes = naive.all_codes(pegs, symbols)
    secret, turns, wins = chance.choice(pool), [], naive_wins(codes)
    while len(pool) > 25:
        probe = chance.choice([code for code in codes if code != secret])
        pool = tuple(naive.parts(pool, probe)[naive.score(secret, probe)])
        turns.append((probe, naive.score(secret, probe)))
    left = next(guesses for guesses in range(1, 99) if wins(pool, guesses))
    options = {"pegs": pegs, "symbols": symbols, "strategy": "least-worst"}
    advice = knuthstudy.next_probe(turns, **options)
    assert advice.proven and wins(pool, left, advice.probe)
    with pytest.raises(NoTree, match="from this point"):
        knuthstudy.next_probe(turns, **options, max_guesses=len(turns) + left - 1)


@pytest.mark.parametrize(
    "settings",
    [{}, {"pegs": 3, "colors": 12}, {"pegs": 5, "colors": 5}, {"colors": 7, "pool_only": True}, {"max_guesses": 5}],
    ids=str,
)
def test_neither_workers_nor_tasks_change_the_bytes(settings):
    expected = bytes_of(least_worst(**settings, jobs=1))
    for jobs, allowance in ((1, 2000), (5, 300), (2, 30_000)):
        assert bytes_of(least_worst(**settings, jobs=jobs, least_allowance=allowance)) == expected


def test_a_search_too_deep_for_its_buffers_is_cut_into_tasks(monkeypatch):
    expected = bytes_of(least_worst(2, 16))
    monkeypatch.setattr(state, "stack_words", lambda size: 3 * (size // 64) + 10)
    assert bytes_of(least_worst(2, 16)) == expected


def test_many_time_limits_narrow_the_range_and_end_with_the_same_bytes(stop_after):
    final, ranges = least_worst(3, 12), []
    run = tuned.run(time_limit=3600, least_allowance=20_000)
    while not ranges or not knuthstudy.load(OUT).proven:
        stop_after(15)
        tree = build_file(Rules(3, "123456789ABC"), Strategy("least-worst"), OUT, run)
        tree.verify()
        ranges.append((-tree.origin.lower_bound, tree.max_guesses))
    assert len(set(ranges)) > 1
    assert all(list(column) == sorted(column, reverse=True) for column in zip(*ranges, strict=True))
    assert ([path.name for path in Path().iterdir()], OUT.read_bytes()) == ([OUT.name], bytes_of(final))


def test_a_stopped_search_says_what_is_enough_and_what_is_not(cli, stop_after):
    stop_after(40)
    built, facts = cli(f"{BUILD} --colors 9 --jobs 1"), cli("stats --json", OUT).json
    assert (built.status, facts["proven"], facts["lower_bound"], facts["max_guesses"]) == (0, False, 6, 7)
    assert "7 guesses are enough, and 5 are not" in built.out
    assert "least possible" not in built.out
    assert "7 guesses, the least possible" in cli(f"{BUILD} --colors 9").out


def test_a_cap_gives_a_tree_a_refutation_or_nothing_proven(cli, stop_after):
    assert "not proven to be the least" in cli(f"{BUILD} --max-guesses 6").out
    status, out, _ = cli(f"{BUILD} --max-guesses 4 --json")
    assert (status, json.loads(out)["proven"], json.loads(out)["possible"]) == (1, True, False)
    stop_after(30)
    status, out, _ = cli(f"{BUILD} --colors 9 --max-guesses 6 --json")
    assert (status, json.loads(out)["proven"], json.loads(out)["possible"]) == (3, False, None)


def test_optimal_refutes_a_cap_before_it_makes_its_table(monkeypatch):
    monkeypatch.setattr(methods, "make_reply_table", None)
    with pytest.raises(NoTree, match="proved"):
        knuthstudy.build(4, 9, strategy="optimal", max_guesses=6)


def test_optimal_starts_from_the_tree_that_keeps_its_cap_and_resumes_in_either_search(stop_after):
    expected, capped = bytes_of(knuthstudy.build(strategy="optimal", max_guesses=5)), Strategy("optimal", max_guesses=5)
    run = tuned.run(time_limit=3600, plain_game=0, least_allowance=500, overtime_seconds=0)
    totals = []
    while not OUT.exists() or not knuthstudy.load(OUT).proven:
        stop_after(1 + 5 * len(totals))
        try:
            totals.append(build_file(Rules(), capped, OUT, run).total_guesses)
        except NoTree:
            totals.append(math.inf)
    assert (totals[0], totals, OUT.read_bytes()) == (math.inf, sorted(totals, reverse=True), expected)
