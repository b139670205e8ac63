"""The checker beside the naive solver: it must confirm each true bound, and refuse the next."""

import ast
import math
import random
from itertools import count
from pathlib import Path

import brute_force
import naive
import numpy as np
import pytest

from knuthstudy import checker
from knuthstudy.checker.game import Claim
from knuthstudy.checker.proof import Checker, Flaw

STOP = np.zeros(1, np.uint8)


def holds(setup, is_total, bound, cap=None):
    judge, answer = Checker(Claim(is_total, bound, cap, *setup)), None
    proof = judge.proof(None, STOP)
    try:
        while question := proof.send(answer):
            answer = judge.check(question, STOP)
    except StopIteration as end:
        return end.value is None


def setup_of(pegs, symbols, repeats=True, leading_zero=True, secrets=None, free_probes=False, **more):
    listed = secrets and bytes(symbols.index(symbol) for code in secrets for symbol in code)
    first = more.get("first") and tuple(map(symbols.index, more["first"]))
    limits = more.get("blacks_only", False), more.get("pool_only", False), first
    return pegs, len(symbols), repeats, None if leading_zero else 0, listed, free_probes, *limits


def assert_exact(game):
    """The least total, with no cap and under the two tightest, and the least worst case."""
    setup, total = setup_of(**game), naive.least_total(**game)
    worst = next(cap for cap in count(1) if naive.least_total(**game, max_guesses=cap) < math.inf)
    assert [holds(setup, False, bound) for bound in (worst, worst + 1)] == [True, False]
    for cap, least in [(None, total), (worst, naive.least_total(**game, max_guesses=worst))]:
        assert [holds(setup, True, bound, cap) for bound in (least, least + 1)] == [True, False]
    assert worst == 1 or holds(setup, True, 10 * total, worst - 1)


def random_game(seed):
    rng = random.Random(seed)
    pegs, colors = rng.choice([(1, 5), (2, 2), (2, 3), (2, 4), (2, 5), (3, 2), (3, 3), (3, 4), (4, 2), (4, 3), (5, 2)])
    game = {"pegs": pegs, "symbols": "012345"[:colors], "free_probes": rng.random() < 0.4}
    game |= {"repeats": colors < pegs or rng.random() < 0.6, "leading_zero": rng.random() < 0.7}
    secrets, _ = naive.game(**game)
    if len(secrets) > 18 or rng.random() < 0.3:
        listed = set(rng.sample(secrets, rng.randint(1, min(9, len(secrets)))))
        mirrored = {rng.choice([code[::-1], code.translate(str.maketrans("01", "10"))]) for code in sorted(listed)}
        game |= {"secrets": sorted(listed | mirrored), "repeats": True, "leading_zero": True}
    first = rng.choice(naive.game(**game)[1]) if rng.random() < 0.3 else None
    return game | {"first": first, "blacks_only": rng.random() < 0.3, "pool_only": rng.random() < 0.3}


@pytest.mark.parametrize("seed", range(100))
def test_the_bounds_are_exact_under_all_rules(seed):
    assert_exact(random_game(seed))


@pytest.mark.parametrize("pegs", [6, 7, 10])
@pytest.mark.parametrize("pool_only", [False, True])
def test_the_bounds_are_exact_with_many_replies(pegs, pool_only):
    rng = random.Random(pegs)
    secrets = {"".join(rng.choice("0Z") if place < 3 else "1" for place in range(pegs)) for _ in range(30)}
    secrets |= {"".join(rng.choices("01Z", k=pegs)) for _ in range(12)}
    symbols = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXZ"
    game = {"pegs": pegs, "symbols": symbols, "secrets": sorted(secrets), "pool_only": pool_only}
    with pytest.MonkeyPatch.context() as patch:  # the naive solver would list 35^10 codes to pick these
        patch.setattr(naive, "all_codes", lambda *_: game["secrets"])
        assert_exact(game)


@pytest.mark.parametrize("game", [(3, "1234", True), (4, "123", True), (3, "12345", False)])
@pytest.mark.parametrize("pool_only", [False, True])
def test_larger_games_agree_with_the_brute_force(game, pool_only):
    solved, setup = brute_force.game(*game, pool_only), setup_of(*game, pool_only=pool_only)
    for cap in range(2, 7):
        least = solved.least(solved.codes, cap)
        assert holds(setup, False, cap + 1) == (least == brute_force.NONE)
        if least < brute_force.NONE:
            assert [holds(setup, True, bound, cap) for bound in (least, least + 1)] == [True, False]


@pytest.mark.parametrize(
    ("secrets", "free_probes"),
    [
        ([code for code in naive.all_codes(2, "0123") if code != "01"], False),
        ([code for code in naive.all_codes(2, "0123") if code != "33"], True),
        (["01", "12", "23", "30", "02", "21", "13", "32", "20", "00", "11", "33", "10"], False),
        (["001", "010", "100", "112", "121", "220", "202", "012", "120"], False),
        (["012", "120", "201", "003", "330", "031", "310", "223", "132"], False),
    ],
)
def test_a_symmetry_that_a_list_breaks_is_not_used(secrets, free_probes):
    assert_exact({"pegs": len(secrets[0]), "symbols": "0123", "secrets": secrets, "free_probes": free_probes})


CHAIN = {(0, 0, 0): 1, (1, 0, 0): 2}


@pytest.mark.parametrize(
    ("probes", "children", "limits", "cap", "turns", "reason"),
    [
        ([(0,), (1,), (2,)], {(0, 0, 0): 1}, {}, None, 2, "has no probe"),
        ([(0,), (1,), (3,)], CHAIN, {}, None, 2, "not allowed"),
        ([(0,), (1, 0), (2,)], CHAIN, {}, None, 1, "not allowed"),
        ([(0,), (1,), (2,)], CHAIN, {}, 2, 2, "no guess left"),
        ([(0,), (1,), (2,)], CHAIN, {"first": "1"}, None, 0, "not allowed"),
        ([(0,), (0,), (2,)], CHAIN, {"pool_only": True}, None, 1, "not in the pool"),
        ([(0,), (0,)], {(0, 0, 0): 1, (1, 0, 0): 1}, {}, None, 9, "no guess left"),
        ([], {}, {}, None, 0, "has no probe"),
    ],
)
def test_the_replay_names_where_a_tree_goes_wrong(probes, children, limits, cap, turns, reason):
    with pytest.raises(Flaw, match=reason) as flaw:
        Checker(Claim(True, 6, None, *setup_of(1, "012", **limits))).replay(probes, children, cap or 9)
    assert len(flaw.value.args[0]) == turns


def test_the_checker_is_short():
    lines = 0
    for path in Path(checker.__file__).parent.glob("*.py"):
        source = path.read_text("utf-8")
        texts = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr)]
        lines -= sum(
            len([*filter(str.strip, ast.get_source_segment(source, node).splitlines())])
            for node in texts
            if isinstance(node.value, ast.Constant)
        )
        lines += sum(line.strip()[:1] not in ("", "#") for line in source.splitlines())
    assert lines <= 500
