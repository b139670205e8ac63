import subprocess
import sys
from contextlib import suppress

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import Reply, Rules, make_rules
from knuthstudy.rules.reading import read_code, read_entry, read_history, read_reply, read_turn
from knuthstudy.rules.replies import possible_replies

RULES = Rules()
PROBE = (0, 1, 2, 3)


@pytest.mark.parametrize(
    "text",
    [
        *["1122", "1 1 2 2", "1,1,2,2", "[1, 1, 2, 2]", "(1 1 2 2)", "1-1-2-2", "1\t1\t2\t2", '"1122"'],
        *["\ufeff1122\r\n", "\uff11\uff11\uff12\uff12", 1122, [1, 1, 2, 2], ["1", "1", "2", "2"]],
    ],
)
def test_codes_as_typed(text):
    assert read_code(text, RULES) == (0, 0, 1, 1)


def test_letters_in_either_case():
    assert read_code("r G b p", make_rules(symbols="rgbyop")) == (0, 1, 2, 5)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0011", {}, "symbols='012345'\\."),
        ("0189", {}, "symbols='0123456789'\\."),
        ("1278", {}, "colors=8"),
        ("rgby", {}, "symbols='RGBYOP'"),
        ("11223", {}, "5 pegs, not 4.*pegs=5"),
        ("", {}, "0 pegs"),
        ("11 2 3", {"colors": 12}, "one character per peg"),
        ("[1, 2, 3, 10]", {"colors": 10}, "one character per peg"),
        ("1123", {"no_repeats": True}, "repeats 1.*4 different symbols of 123456"),
        ("RGBX", {"symbols": "RGBYOP"}, "'X' is not among the symbols RGBYOP.$"),
    ],
)
def test_bad_codes_say_what_to_do(text, options, message):
    with pytest.raises(BadInput, match=message):
        read_code(text, make_rules(**options))


REPLIES = {
    (2, 1): "2 1|2,1|(2,1)|[2, 1]|21|2/1|2b1w|1W2B|2b, 1w|BBW|bbw.|b w b -|●●○·|2A1B|1b2a|2B1C"
    "|2 blacks and 1 white|2 bulls 1 cow|2\uff0c1",
    (0, 0): "....|0|00|0 0|-|none|0A0B|0b",
    (1, 0): "B|10|1a|1 black|1b0w",
    (0, 2): "WW|02|2w|0A2B",
}


@pytest.mark.parametrize(
    ("text", "reply"), [(text, reply) for reply, texts in REPLIES.items() for text in texts.split("|")]
)
def test_replies_as_typed(text, reply):
    assert read_reply(text, PROBE, RULES) == reply


@pytest.mark.parametrize(
    ("turn", "options", "message"),
    [
        ("1234=2B", {}, "ambiguous"),
        ("1234=2", {}, "ambiguous"),
        ("1111122222=10", {"pegs": 10}, "ambiguous"),
        ("1234=3,1", {}, "no other place"),
        ("1112=WWWW", {}, "at most 2 whites"),
        ("1234=3,2", {}, "only 4 pegs"),
        ("1234=BBWW.", {}, "5 marks"),
        ("1234=0", {"colors": 4}, "every colour"),
        ("1122=0,1", {"colors": 2}, "at least 4 whites"),
        *[(f"1234={text}", {}, "not a reply") for text in ["", "-1,0", "1b2b", "1w1c", "2x", "121", "1,1,1"]],
        ("1234", {}, "PROBE=REPLY"),
        ("1234=1=1", {}, "PROBE=REPLY"),
    ],
)
def test_bad_turns_say_why(turn, options, message):
    with pytest.raises(BadInput, match=message):
        read_turn(turn, make_rules(**options))


def test_ten_blacks_can_be_written():
    assert read_turn("1111122222=10,0", make_rules(pegs=10)).reply == (10, 0)


def test_a_reply_that_needs_repeats_is_read():
    assert read_turn("1234=0,1", make_rules(no_repeats=True)).reply == (0, 1)


@pytest.mark.parametrize(("pegs", "colors"), [(1, 2), (2, 2), (3, 3), (4, 4), (4, 6), (5, 3), (6, 3), (7, 2)])
def test_possible_replies_are_those_that_occur(pegs, colors):
    codes = naive.all_codes(pegs, "012345"[:colors])
    for probe in {"".join(sorted(code)) for code in codes}:
        assert possible_replies(tuple(map(int, probe)), colors) == set(naive.parts(codes, probe))


@pytest.mark.parametrize(
    "turns",
    [
        ["1122=B", "1344=W"],
        "1122=B 1344=W",
        "1122=1,0,1344=0,1",
        "1122 -> B;\n1344: W\n",
        ["1122=1", "0", "1344=0", "1"],
        ["1122", "=", "B", "1344", "=", "W"],
        ["1 1 2 2=1 0", "[1, 3, 4, 4]=(0, 1)"],
        [("1122", (1, 0)), ("1344", "w")],
        {"1122": Reply(1, 0), "1344": (np.uint8(0), np.uint8(1))},
    ],
)
def test_histories_as_typed(turns):
    assert read_history(turns, RULES) == (((0, 0, 1, 1), (1, 0)), ((0, 2, 3, 3), (0, 1)))


def test_no_turns():
    assert read_history("", RULES) == read_history([], RULES) == ()


@pytest.mark.parametrize(
    ("text", "options", "entry"),
    [
        ("2 1", {}, (PROBE, (2, 1))),
        ("b b w .", {}, (PROBE, (2, 1))),
        ("1122 2 1", {}, ((0, 0, 1, 1), (2, 1))),
        ("1122 bb", {}, ((0, 0, 1, 1), (2, 0))),
        ("1 1 2 2 2 0", {}, ((0, 0, 1, 1), (2, 0))),
        ("[1, 1, 2, 2] (2, 0)", {}, ((0, 0, 1, 1), (2, 0))),
        ("1122=20", {}, ((0, 0, 1, 1), (2, 0))),
        ("1 1 2 2", {}, (0, 0, 1, 1)),
        ("BBWW", {"symbols": "BWRGYO"}, (PROBE, (2, 2))),
        ("BBWW ....", {"symbols": "BWRGYO"}, ((0, 0, 1, 1), (0, 0))),
    ],
)
def test_entries_at_a_board(text, options, entry):
    assert read_entry(text, PROBE, make_rules(**options)) == entry


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text("0124 ,=:bBwA.-[(²ß", max_size=12), st.integers(1, 4))
def test_any_text_is_read_or_refused(text, pegs):
    rules = make_rules(pegs=pegs)
    with suppress(BadInput):
        assert read_entry(text, PROBE[:pegs], rules)
    with suppress(BadInput):
        for probe, reply in read_history(text, rules):
            assert reply in possible_replies(probe, rules.colors)


def test_reading_needs_no_numpy():
    check = "import sys, knuthstudy.rules.reading; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
