import subprocess
import sys
from contextlib import suppress
from itertools import combinations_with_replacement

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import HOLE, Reply, Rules
from knuthstudy.rules.replies import possible_replies
from knuthstudy.settings import make_rules
from knuthstudy.text.transcripts import read_entry, read_history, read_turn
from knuthstudy.text.turns import read_code, read_played, read_reply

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
    "|2 blacks and 1 white|2 black pegs & 1 white peg|2 bulls, 1 cow.|2b/1w|2\u20131"
    "|2 bulls 1 cow|2\uff0c1|RRW|2 red 1 white|1w2r|++-|+2 -1|-1+2|+2 \u22121|B2 W1|2S1B",
    (0, 0): "....|0|00|0 0|none|0A0B|0b|bagels|+0 -0",
    (1, 0): "B|10|1a|1 black|1b0w|1 strike|B---|+|R|1 hit",
    (0, 1): "-1|0 hits 1 blow|1 ball|pico|W__",
    (1, 1): "RW|+1 -1|1S1B|fermi pico|Pico, Fermi|black white|+-..",
    (2, 0): "+2|2H0B|++__|2 reds",
    (0, 2): "WW|02|2w|0A2B",
    (1, 2): "⚫⚪⚪|⚫\ufe0f ⚪\ufe0f ⚪\ufe0f|🔴⚪⚪",
}


@pytest.mark.parametrize(
    ("text", "reply"), [(text, reply) for reply, texts in REPLIES.items() for text in texts.split("|")]
)
def test_replies_as_typed(text, reply):
    assert read_reply(text, RULES) == reply


@pytest.mark.parametrize(
    ("turn", "options", "message"),
    [
        ("1234=2B", {}, "ambiguous"),
        ("1234=2", {}, "ambiguous: write 2,0 for 2 blacks .* or 0,2 for .*blacks_only=True"),
        *[(f"1234={text}", {}, "ambiguous: write 0,[124] for .* or 0,0") for text in ["-", "--", "_", "____", "-.."]],
        ("1234 - +", {}, "PROBE=REPLY"),
        ("1234 - 1", {}, "ambiguous"),
        ("11__=1,2", {}, "it has 2 pegs"),
        ("11..=1,0", {}, "hole as _"),
        ("1234=1,1", {"blacks_only": True}, "only the blacks"),
        ("1234=5", {"blacks_only": True}, "only 4 pegs"),
        ("1234=11", {"blacks_only": True}, "the number of blacks"),
        ("1111122222=10", {"pegs": 10}, "ambiguous"),
        ("1234=3,1", {}, "no other place"),
        ("1112=WWWW", {}, "at most 2 whites"),
        ("1234=3,2", {}, "only 4 pegs"),
        ("1234=BBWW.", {}, "5 marks"),
        ("1234=0", {"colors": 4}, "every colour"),
        ("1122=0,1", {"colors": 2}, "at least 4 whites"),
        *[(f"1234={text}", {}, "not a reply") for text in ["", "-1,0", "1b2b", "1w1c", "2x", "121", "1,1,1"]],
        *[(f"1234={text}", {}, "not a reply") for text in ["1 -", "RB", "1 red 1 black", "1 black 2 hits", "AAB"]],
        ("1234", {}, "PROBE=REPLY"),
        ("1234=1=1", {}, "PROBE=REPLY"),
    ],
)
def test_bad_turns_say_why(turn, options, message):
    with pytest.raises(BadInput, match=message):
        read_turn(turn, make_rules(**options))


@pytest.mark.parametrize("text", ["2", "2,0", "2B", "2 blacks", "BB", "+2", (2, None)])
def test_a_reply_of_blacks_only(text):
    assert read_reply(text, make_rules(blacks_only=True)) == (2, 0)


def test_ten_blacks_can_be_written():
    assert read_turn("1111122222=10,0", make_rules(pegs=10)).reply == (10, 0)
    assert read_turn("1111122222=10", make_rules(pegs=10, blacks_only=True)).reply == (10, 0)


def test_a_reply_that_needs_repeats_is_read():
    assert read_turn("1234=0,1", make_rules(no_repeats=True)).reply == (0, 1)


@pytest.mark.parametrize(("pegs", "colors"), [(1, 2), (2, 2), (3, 3), (4, 4), (4, 6), (5, 3), (6, 3), (7, 2)])
def test_possible_replies_are_those_that_occur(pegs, colors):
    rules = Rules(pegs, "012345"[:colors])
    codes = naive.all_codes(pegs, rules.symbols)
    for probe in map("".join, combinations_with_replacement(rules.symbols + "_", pegs)):
        assert possible_replies(read_played(probe, rules), colors) == set(naive.parts(codes, probe))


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
        "1122 1A0B 1344 0A1B",
        ["1122", "+1", "1344", "-1"],
        "1 1 2 2 1 0 1 3 4 4 0 1",
        "1122 1 black 1344=pico",
        ["Turn 1: 1122 -> 1,0", "Turn 2: 1344 → 0,1"],
        "Guess 1: 1122 - 1,0 Guess 2: 1344 - W",
        "\ufeff1. 1122 B\r\n\r\n2) 1344 W",
        ["| 1122 | 1A0B |", "|1344|0|1|"],
        "| # | Guess | White | Black |\n|--:|:---|---|---|\n| 1 | **1122** | 0 | 1 |\n| 2 | `1344` | 1 | |\n",
        "| Guess | White pegs | Black pegs |\n|-|-|-|\n| 1122 | 0 | 1 |\n| 1344 | 1 | 0 |",
        "Guess | ⚪\ufe0f | ⚫\ufe0f\n1122 | 0 | 1\n1344 | 1 | 0",
        "| Guess | W/B |\n|-|-|\n| 1122 | 0/1 |\n| 1344 | 1/0 |",
        "| Guess | - | + |\n|-|-|-|\n| 1122 | 0 | 1 |\n| 1344 | 1 | 0 |",
        "| Guess | Result |\n|-|-|\n| 1122 | 1,0 |\n| 1344 | 0,1 |",
        "| Guess | Black | White |\n| 1122 | ● | |\n| 1344 | - | ● |",
        "| Guess | Hits | Blows |\n| 1122 | 1 hit | none |\n| 1344 | | B |",
        "| Guess | WB |\n| 1122 | 0,1 |\n| 1344 | 1\u20130 |",
        "| Guess | whites_blacks |\n| 1122 | 0 1 |\n| 1344 | W |",
        "| White | Guess | Black |\n| 0 | 1122 | 1 |\n| 1 | 1344 | 0 |",
        "| Guess | Result | Notes |\n| 1122 | B | |\n| 1344 | ○ | |",
        "| 1122 | 1 | 0 |\n|-|-|-|\n| 1344 | 0 | 1 |",
        "- 1122 +\n- 1344 -1",
        "1122 \u2013 B\n1344 ==> W",
        [("1122", (1, 0)), ("1344", "w")],
        {"1122": Reply(1, 0), "1344": (np.uint8(0), np.uint8(1))},
    ],
)
def test_histories_as_typed(turns):
    assert read_history(turns, RULES) == (((0, 0, 1, 1), (1, 0)), ((0, 2, 3, 3), (0, 1)))


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ("1122=B 134=W 1234=B", "'134' is not a code"),
        ("1122 2B 1344 W", "2B is ambiguous"),
        ("1122=- 1344=--", "- is ambiguous"),
        ("1122 -- 1344 -", "ambiguous"),
        ("Turn 1: 1122 2 Turn 2: 1344 2", "2 is ambiguous"),
        ("Turn 1: 1122 -> x\nTurn 2: 1344 -> 0", "'X' is not a reply"),
        ("1122=B 1344", "'1344' is not a turn"),
        ("1 1 2 2 3=1,0", "5 pegs, not 4"),
        ("| 1122 | 1 | - |", "not a reply"),
        ("| Guess | Wrong place | Right place |\n| 1122 | 1 | 0 |", "'WRONG PLACE' does not say"),
        ("| Guess | Wrong/right |\n| 1122 | 1/0 |", "does not say"),
        ("| Guess | Wrong-right |\n| 1122 | 1-0 |", "does not say"),
        ("| Guess | Right place | Wrong place |\n| 1122 | ● | ●● |", "does not say"),
        ("| Guess | Black | White |\n| 1122 | WW | |", "does not say"),
        ("| Guess | Black | White |\n| 1122 | | +1 |", "does not say"),
        ("| Guess | Reply | Left |\n| 1122 | 0 | 1 |", "does not say"),
        ("| Versuch | W | B |\n| 1122 | 0 | 1 |", "Head the column of probes Guess"),
        ("1122=2 correct", "'2 CORRECT' is not a reply"),
        ("| 1122 | 1 | 0 |\n| 1347 | 1 | 0 |", "colors=7"),
        ("1122 1 1 1 1 1 1 1 1 1 1 1", "ambiguous|not a"),
        ("red blue green yellow = 1,1", "colors='red,blue"),
    ],
)
def test_a_bad_history_names_its_fault(turns, message):
    with pytest.raises(BadInput, match=message):
        read_history(turns, RULES)


def test_a_word_that_was_played_is_not_taken_for_a_label():
    rules = make_rules(secrets=["TURN", "MOVE", "WORD"], blacks_only=True)
    for text in ["turn 1\nword 2", "| Word | Score |\n| turn | 1 |\n| word | BB |"]:
        assert [(rules.text(probe), reply[0]) for probe, reply in read_history(text, rules)] == [
            ("TURN", 1),
            ("WORD", 2),
        ]
    with pytest.raises(BadInput, match="several ways"):
        read_history("turn 1 move 2", rules)


def test_turns_that_can_be_cut_in_two_ways_are_refused():
    with pytest.raises(BadInput, match="several ways"):
        read_history("RRRR W W B B B B W", make_rules(symbols="BWR"))


@pytest.mark.parametrize(
    "options",
    [
        {"colors": "red,blue,green,yellow,purple"},
        {"colors": ["Red", "BLUE", "green", "yellow", "purple"]},
        {"symbols": "RBGYP"},
    ],
)
def test_colours_by_name(options):
    rules = make_rules(**options)
    assert rules == Rules(4, "RBGYP")
    turns = read_history("red blue green yellow = 2 red 1 white Red, R, purple, _ 1 red", rules)
    assert [(rules.text(probe), reply) for probe, reply in turns] == [("RBGY", (2, 1)), ("RRP_", (1, 0))]


@pytest.mark.parametrize(
    ("names", "symbols"), [("black,blue,brown,red", "KBNR"), ("black white", "BW"), ("pink,purple,ice,grey", "NPIG")]
)
def test_names_with_one_initial_get_different_letters(names, symbols):
    assert make_rules(colors=names).symbols == symbols


@pytest.mark.parametrize(
    ("names", "message"), [("red", "takes a number"), ("r,g,b", "symbols="), ("red,RED", "twice"), ("a<b,c", "a-z")]
)
def test_bad_names_are_refused(names, message):
    with pytest.raises(BadInput, match=message):
        make_rules(colors=names)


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
        ("RRWW", {"symbols": "BWRGYO"}, (2, 2, 1, 1)),
        ("r r w w", {"symbols": "BWRGYO"}, (2, 2, 1, 1)),
        ("RRW", {"symbols": "BWRGYO"}, (PROBE, (2, 1))),
        ("RRWW RW", {"symbols": "BWRGYO"}, ((2, 2, 1, 1), (1, 1))),
        ("BB__", {"symbols": "BWRGYO"}, (PROBE, (2, 0))),
        ("1A2B", {"colors": 35}, (PROBE, (1, 2))),
        ("1S2B", {"colors": 35}, (0, 27, 1, 10)),
        ("fermi pico", {}, (PROBE, (1, 1))),
        ("red white", {"colors": "red,white,blue,green"}, (PROBE, (1, 1))),
        ("red red white blue", {"colors": "red,white,blue,green"}, (0, 0, 1, 2)),
        ("red red white blue 1 red", {"colors": "red,white,blue,green"}, ((0, 0, 1, 2), (1, 0))),
        ("11__", {}, (0, 0, HOLE, HOLE)),
        ("Turn 2: 1122 -> 1,1", {}, ((0, 0, 1, 1), (1, 1))),
        ("bull 1,1", {"secrets": ["BULL", "BALL"]}, ((1, 3, 2, 2), (1, 1))),
        ("2", {"blacks_only": True}, (PROBE, (2, 0))),
        ("1122 2", {"blacks_only": True}, ((0, 0, 1, 1), (2, 0))),
    ],
)
def test_entries_at_a_board(text, options, entry):
    assert read_entry(text, PROBE, make_rules(**options)) == entry


@pytest.mark.parametrize("text", ["RW__", "--", "____", "2", "RGB", "RRGG -", "RRGG --"])
def test_doubtful_entries_are_refused(text):
    with pytest.raises(BadInput):
        read_entry(text, PROBE, make_rules(symbols="BWRGYO"))


def test_a_line_that_is_a_reply_and_a_turn_is_refused():
    with pytest.raises(BadInput, match="could be a reply or another probe"):
        read_entry("fermi pico", (0,) * 5, make_rules(pegs=5, symbols="FERMIX"))


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text("0124 ,=:bBwA.-[(²ß|_+\n", max_size=12), st.integers(1, 4))
def test_any_text_is_read_or_refused(text, pegs):
    rules = make_rules(pegs=pegs)
    with suppress(BadInput):
        assert read_entry(text, PROBE[:pegs], rules)
    with suppress(BadInput):
        for probe, reply in read_history(text, rules):
            assert reply in possible_replies(probe, rules.colors)


def test_reading_needs_no_numpy():
    check = "import sys, knuthstudy.text.transcripts; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
