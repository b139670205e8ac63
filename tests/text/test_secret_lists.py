"""Lists of secrets as people save them."""

import re
from collections import Counter

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest

from knuthstudy import BadInput
from knuthstudy.rules.game import Rules
from knuthstudy.settings import make_rules

pytestmark = pytest.mark.filterwarnings("ignore:.*skipped the title")

NUMBERS, WORDS = ["0132", "1230", "3300", "2101"], ["ABLE", "CODE", "WORD", "BOLD"]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def rules(content, **keywords):
        (tmp_path / "list.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return make_rules(secrets="list.txt", **keywords)

    return rules


def lines(codes, form="{}", end="\n"):
    return "".join(form.format(code) + end for code in codes)


FORMS = {
    "no last newline": "\n".join,
    "reversed, in lower case": lambda codes: lines(codes[::-1]).lower(),
    "BOM and CRLF": lambda codes: lines(codes, end="\r\n").encode("utf-8-sig"),
    "CR": lambda codes: lines(codes, end="\r"),
    "UTF-16": lambda codes: lines(codes, end="\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda codes: ("\ufeff" + lines(codes)).encode("utf-16-be"),
    "blank lines and spaces": lambda codes: "\n" + lines(codes, " \t{}\xa0", "\n\n"),
    "quotes": lambda codes: lines(codes, '"{}"'),
    "kept as text": lambda codes: lines(codes[:2], '="{}"') + lines(codes[2:], "'{}"),
    "empty cells": lambda codes: lines(codes, "{},,") + ",,\n;;\n",
    "a peg per cell": lambda codes: lines(map(";".join, codes)),
    "heading": lambda codes: lines(["Secret", *codes]),
    "titles": lambda codes: lines(["Liste für März 2024,", "", '"codes",', *codes]).encode("cp1252"),
    "separator line": lambda codes: lines(["sep=;", *codes]),
    "comments": lambda codes: "# mine\n" + lines(codes, "{}  # seen"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("codes", "symbols"), [(NUMBERS, "0123"), (WORDS, "ABCDELORW")])
def test_a_list_reads_the_same_however_it_is_saved(read, form, codes, symbols):
    rules = read(FORMS[form](codes))
    assert (rules.pegs, rules.symbols, rules.first_secrets(None)) == (4, symbols, sorted(codes))


@pytest.mark.parametrize(
    ("content", "secrets"),
    [
        ("code\n1234\n4321\n", ["1234", "4321"]),
        ("number\n1234\n4321\n", ["1234", "4321"]),
        ("Mastermind\nSome codes\n\nsecret\n1234\n4321\n", ["1234", "4321"]),
        ("bold\nword\n", ["BOLD", "WORD"]),
        ("ZZ\n12\n", ["12", "ZZ"]),
        ("0,1,2,3\n1,1,2,2\n4,3,2,1\n", ["1122", "4321"]),
        ("0,1,2,3\n1,1,2,2\n0,1,2,3\n", ["0123", "1122"]),
        ("0\nbold\nword\n", ["BOLD", "WORD"]),
        ("Peg 1,Peg 2\n1,2\n2,2\n", ["12", "22"]),
        ("0123\n1122\n", ["0123", "1122"]),
    ],
)
def test_a_first_line_is_dropped_only_if_it_is_no_code(read, content, secrets):
    assert read(content).first_secrets(None) == secrets


@pytest.mark.parametrize(
    ("content", "keywords", "words"),
    [
        ("1234\n\n4321\n1234\n", {}, "list.txt, line 4: '1234' is also line 1"),
        ("able\nABLE\n", {}, "line 2: 'ABLE' is also line 1"),
        ("12345\n1234\n4321\n", {}, "line 1: '12345' has 5 pegs, not 4"),
        ("ABL\nBOLD\nCODE\n", {}, "line 1: 'ABL' has 3 pegs, not 4"),
        ("ABLE ACID\nBOLD\nCODE\n", {}, "line 1: 'ABLE ACID' is not one code"),
        ("word\nwork\nfork\n", {}, "line 1: 'WORD' could be a heading or a code"),
        ("word\nbold\ndraw\n", {}, "line 1: 'WORD' could be a heading or a code"),
        ("pegs\n1234\n4321\n", {}, "line 1: 'PEGS' could be a heading or a code"),
        ("NaN,1,2,3\n4,3,2,1\n", {}, "line 1: 'NAN 1 2 3' is not one code"),
        ("RG BY\nRRGG\nBYBY\n", {}, "line 1: 'RG BY' is not one code"),
        ("0,1,2,3\n1,0,2,2\n", {}, "line 1: '0123' could be a heading or a code"),
        (",0,1,2,3\n0,1,1,2,2\n1,4,3,2,1\n", {}, "line 1: '0123' has 4 pegs, not 5"),
        ("1234,checked\n4321\n1111\n", {}, "line 1: '1234 CHECKED' is not one code"),
        ("secret\nice cream\nbold\n", {}, "line 2: 'ICE CREAM' is not one code"),
        ("1,able\n2,bold\n3,code\n", {}, "line 1: '1 ABLE' is not one code"),
        ("1234\nsecret\n4321\n", {}, "line 2: 'SECRET' has 6 pegs"),
        ("123\n1230\n3210\n", {}, "line 1: '123' has 3 pegs, not 4. If a spreadsheet has dropped the zeros of 0123"),
        ("1230\n3210\n1234.0\n", {}, "line 3: '1234.0' is not one code. If a spreadsheet"),
        ('"1,230"\n"3,210"\n', {}, "line 1: '1 230' is not one code. If a spreadsheet"),
        ("1234\n#N/A\n4321\n", {}, "line 2: '#N/A' has '#'"),
        ("MASS\nMAß\nBOLD\n", {}, "line 2: 'MAß' has 'ß'"),
        ("1234\n1237\n", {"colors": 6}, "line 2: '1237' has '7', which is not among the symbols 123456"),
        ("1234\n4321\n", {"pegs": 5}, "line 1: '1234' has 4 pegs, not 5"),
        ("1234\n1123\n", {"game": "bulls-and-cows"}, "line 2: '1123' repeats a colour"),
        ("1230\n0123\n", {"no_leading_zero": True}, "line 2: '0123' starts with 0"),
        ("\n \n", {}, "list.txt has no codes"),
        ("secret\n", {}, "list.txt has no codes"),
        (b"PK\3\4\0\0", {}, "list.txt is not plain text"),
        ("1111\n", {}, "list.txt has only the symbol 1. Give all with symbols"),
        ("12345678901\n", {}, "In list.txt, a code's length must be a whole number from 1 to 10, not 11"),
        ("ABCDEFGHIJ\n", {"free_probes": True}, "10,000,000,000 probes, and the limit is"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(read, content, keywords, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        read(content, **keywords)


def test_a_skipped_title_is_named(read):
    with pytest.warns(UserWarning, match="list.txt, line 2: skipped the title 'My codes'"):
        read("\nMy codes\n1122\n4321\n")


def test_a_missing_or_long_list_is_refused():
    for name in ("nowhere.txt", ".", "a\0"):
        with pytest.raises(BadInput, match="Cannot read the list"):
            make_rules(secrets=name)
    with pytest.raises(BadInput, match="has 4,000,001 codes, and the limit is 4,000,000"):
        make_rules(secrets=["1"] * 4_000_001)


@pytest.mark.parametrize("kind", [list, tuple, set, np.array, pl.Series, lambda codes: [[*code] for code in codes]])
def test_python_gives_any_collection(read, kind):
    assert make_rules(secrets=kind(NUMBERS)) == read(lines(NUMBERS))


def test_a_collection_that_loops_over_something_else_is_refused():
    with pytest.raises(BadInput, match="Give the one column"):
        make_rules(secrets=pd.DataFrame({"word": WORDS}))
    with pytest.raises(BadInput, match="must be codes as text"):
        make_rules(secrets=make_rules(secrets=WORDS).secrets)


@pytest.mark.parametrize(
    "secrets", [{"11": 100, "12": 1}, Counter(["11", "11", "12"]), {"1": 3, "2": 1}.items(), [["11", 0.9], ["12", 0.1]]]
)
def test_weights_are_refused(secrets):
    with pytest.raises(BadInput, match="takes no weights"):
        make_rules(secrets=secrets)


def test_codes_follow_the_order_of_the_symbols():
    assert make_rules(secrets=["A1", "1A", "0B"]).symbols == "01AB"
    assert make_rules(secrets=["BG", "RB", "GR"], symbols="rgb").first_secrets(None) == ["RB", "GR", "BG"]


def test_one_game_is_one_value():
    assert make_rules(secrets=naive.all_codes(4, "123456"), free_probes=True) == Rules()
    numbers = naive.game(3, "0123", repeats=False, leading_zero=False)[0]
    assert make_rules(secrets=numbers) == Rules(3, "0123", repeats=False, leading_zero=False)
    assert make_rules(secrets=numbers[1:], no_repeats=True, no_leading_zero=True) == make_rules(secrets=numbers[1:])
