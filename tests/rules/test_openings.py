import math

import naive
import pytest

import knuthstudy
from knuthstudy.rules.openings import ranked
from knuthstudy.rules.replies import possible_replies
from knuthstudy.rules.strategy import ONE_STEP, Strategy
from knuthstudy.settings import make_rules
from knuthstudy.text.turns import read_code


def test_the_five_openings_of_4x6():
    largest = {opening.probe: opening.largest_part for opening in knuthstudy.openings()}
    assert largest == {"1111": 625, "1112": 317, "1122": 256, "1123": 276, "1234": 312}


def test_the_measures_of_parts_1_2_1():
    opening = knuthstudy.openings(pegs=2, colors=2)[0]
    assert (opening.largest_part, opening.part_count, opening.expected_size) == (2, 3, 1.5)
    assert math.isclose(opening.entropy, 1.5)


@pytest.mark.parametrize(
    ("pegs", "symbols", "repeats"),
    [
        (1, "123", True),
        (2, "1234567", True),
        (3, "RGBY", True),
        (4, "123", True),
        (6, "01", True),
        (3, "012345", False),
        (4, "1234", False),
    ],
)
def test_openings_equal_the_naive_parts(pegs, symbols, repeats):
    codes, found = naive.all_codes(pegs, symbols, repeats), {}
    for code in codes:
        found.setdefault(tuple(sorted(map(code.count, symbols))), code)
    openings = knuthstudy.openings(pegs, symbols=symbols, no_repeats=not repeats)
    assert [opening.probe for opening in openings] == list(found.values())
    for opening in openings:
        assert opening.parts == {reply: len(part) for reply, part in naive.parts(codes, opening.probe).items()}
    assert {name: ranked(openings, Strategy(name))[0].probe for name in ONE_STEP} == {
        name: naive.choose(codes, codes, name, True) for name in ONE_STEP
    }


@pytest.mark.parametrize(("size", "no_repeats"), [((10, 6), False), ((5, 35), False), ((10, 11), True)])
def test_the_largest_games_count_every_code(size, no_repeats):
    rules = make_rules(*size, no_repeats=no_repeats)
    for opening in knuthstudy.openings(*size, no_repeats=no_repeats):
        assert sum(opening.parts.values()) == rules.secret_count
        assert opening.parts[rules.pegs, 0] == 1
        if rules.repeats:
            assert set(opening.parts) == possible_replies(read_code(opening.probe, rules), rules.colors)
