"""The notations for a reply. Text is read in all of them, and must mean the same in each that has its marks."""

import re
from collections import Counter
from typing import NamedTuple

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.replies import in_words
from knuthstudy.wording import counted, setting

# The forms of a reply, as patterns over its tokens: n is a number, and m a mark.
PEGS, NUMBER_FIRST, MARK_FIRST = "m+", "(nm){1,2}", "(mn){1,2}"
NUMBERED = f"{NUMBER_FIRST}|{MARK_FIRST}"


class Notation(NamedTuple):
    """A way to write a reply: its form, and its marks for a black, a white and no peg."""

    form: str
    black: str
    white: str
    empty: str = ""


NOTATIONS = (
    Notation(NUMBERED, "A B BLACK BLACKS BULL BULLS ● ⚫", "W C WHITE WHITES COW COWS ○ ⚪"),
    Notation(NUMBERED, "A", "B"),
    Notation(NUMBERED, "R RED REDS 🔴", "W WHITE WHITES ⚪"),
    Notation(NUMBERED, "H HIT HITS", "B BLOW BLOWS"),
    Notation(NUMBERED, "S STRIKE STRIKES", "B BALL BALLS"),
    Notation(NUMBERED, "FERMI FERMIS", "PICO PICOS"),
    Notation(MARK_FIRST, "+", "-"),
    Notation(PEGS, "B BLACK BULL ● ⚫", "W WHITE COW ○ ⚪", ". · _ - NONE NOTHING"),
    Notation(PEGS, "R RED 🔴", "W WHITE ⚪", ". · _ -"),
    Notation(PEGS, "FERMI", "PICO", "BAGEL BAGELS"),
    Notation(PEGS, "+", "-", ". · _"),
    Notation(PEGS, "", "_", ". ·"),  # some write a white so, which makes underscores alone ambiguous
)
MARKS = {mark for notation in NOTATIONS for marks in notation[1:] for mark in marks.split()}

_NUMBER = "[0-9]{1,3}"
_PAIR = re.compile(rf"({_NUMBER}) ?[ ,;/\N{{EN DASH}}-] ?({_NUMBER})")
_PROSE = re.compile(r"\b(AND|PEGS?)\b|(?<=[A-Z]{3})(?<![BRW]{3})[.!]$")  # as in `1 black peg and 2 whites.`
_WORDS = sorted((mark for mark in MARKS if len(mark) > 1), key=len, reverse=True)
_TOKEN = re.compile("|".join([_NUMBER, *_WORDS, r"[^ ,;/&'\"]"]))


def reply_named(plain: str, rules: Rules) -> Reply | None:
    """The reply that text in capitals spells, possible or not; None if it is in no notation."""
    readings = _of_numbers(plain, rules) or _of_marks(plain, rules)
    if rules.blacks_only and readings:
        readings = {reply for reply in readings if not reply.whites}
        if not readings:
            raise BadInput(f"In this game a reply tells only the blacks: give their number, not {plain:.40}.")
    if len(readings) > 1:
        ways = (f"{reply.blacks},{reply.whites} for {in_words(reply, rules)}" for reply in sorted(readings)[::-1])
        other = f" If a reply tells only the blacks, use {setting('blacks_only', True)}." if plain.isdigit() else ""
        raise BadInput(f"The reply {plain:.40} is ambiguous: write {', or '.join(ways)}.{other}")
    return min(readings, default=None)


def _of_numbers(plain: str, rules: Rules) -> set[Reply]:
    """The readings of `2,1`, `21` or `2`."""
    if pair := _PAIR.fullmatch(plain):
        return {Reply(int(pair[1]), int(pair[2]))}
    if re.fullmatch("[0-9]", plain):
        return {Reply(int(plain), 0), Reply(0, int(plain))}
    readings = {Reply(10, 0)} if plain == "10" and rules.pegs == 10 else set()
    if re.fullmatch("[0-9]{2}", plain) and not rules.blacks_only:
        readings.add(Reply(int(plain[0]), int(plain[1])))
    return readings


def _of_marks(plain: str, rules: Rules) -> set[Reply]:
    """The readings of `BBW` or `2A1B`."""
    tokens = _TOKEN.findall(_PROSE.sub(" ", plain))
    form = "".join("m" if token in MARKS else "n" if re.fullmatch(_NUMBER, token) else "?" for token in tokens)
    marks = [token for token in tokens if token in MARKS]
    numbers = [int(token) for token, kind in zip(tokens, form, strict=True) if kind == "n"]
    readings = {_reading(marks, numbers, notation) for notation in NOTATIONS if re.fullmatch(notation.form, form)}
    found = {reply for reply in readings if reply is not None}
    if not numbers and len(marks) > rules.pegs and found and Reply(0, 0) not in found:
        raise BadInput(f"{plain:.40} has {len(marks)} marks, and a code only {counted(rules.pegs, 'peg')}.")
    return found


def _reading(marks: list[str], numbers: list[int], notation: Notation) -> Reply | None:
    """The reply in one notation, unless that lacks a mark, or blacks or whites are numbered twice."""
    kinds = {mark: kind for kind in ("black", "white", "empty") for mark in getattr(notation, kind).split()}
    if not kinds.keys() >= set(marks):
        return None
    named = [kinds[mark] for mark in marks]
    counts = Counter(dict(zip(named, numbers, strict=True)) if numbers else named)
    return None if len(counts) < len(numbers) else Reply(counts["black"], counts["white"])
