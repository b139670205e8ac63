"""The syntax of a list of games, and a block of its text parsed into arrays.

    line = [row number] [secret [count]] (probe [reply])+ [count]

Polars cuts the text at its codes. What lies between two codes, a gap, takes only a few forms in any one text, so
each form is read once, by the reader of typed replies.
"""

import re
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from knuthstudy.errors import BadInput
from knuthstudy.formats.strategy_text import NONE, IntArray, LineError, check_probe, probe_colors, starts_of
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.scoring import Colors
from knuthstudy.text.turns import code_named, read_reply

MISSING_GUESS = "last guess is missing: end each game with the winning probe, which is the secret."
# Spreadsheets and printed lists bring quotes, brackets and arrows, and pandas writes 1122 as 1122.0.
SEPARATORS = " \t,;:|>→`\"'[]()="
FIELD = re.compile(rf"[^\s{re.escape(SEPARATORS)}-]+")
IGNORED = r"(?m)#([^\S\n].*|$)|\.0(?-u:\b)"  # a comment has a space after its #, as #N/A does not
GAME_NUMBER = r"(?i-u)\bgame #?[0-9]+ ?:"
ROW_NUMBER = r"(?m)^[ \t|\"]*([0-9]+)[ \t.,;:|)\"]"
SUMMARIES = "total average avg mean max maximum worst time elapsed done".split()  # noqa: SIM905
LABELS = re.compile(
    r"\b(?:(?:guess|turn|move) ?#?[0-9]+ ?:|(?:secret|code|answer|probe|guess(?:es)?|reply|feedback|score|count"
    r"|solved|found|won|in|turns?|moves?|steps?|try|tries|attempts?)\b)|[-=]+>|[.!]\s*$",
    re.IGNORECASE,
)
BELOW_ZERO = re.compile(r"([0-9]{1,2}), ?(-[1-9])")  # a scorer may subtract the blacks from too few hits
LAST_NUMBER = re.compile(rf"(.*[{re.escape(SEPARATORS)}-]|)([0-9]{{1,3}})")


class Gap(NamedTuple):
    """What follows a code, up to the next one."""

    line_ends: int
    blacks: int = NONE
    whites: int = NONE
    number: int = NONE  # a count of guesses, if one may stand there
    is_either: bool = False  # whether the reply and the count are two readings of one number


class Lines(NamedTuple):
    """The lines of a block that have codes. `codes` and the rest have an entry for each code, line after line."""

    numbers: IntArray
    lengths: IntArray
    codes: Colors
    replies: IntArray  # a row of blacks and a row of whites
    counts: IntArray

    @property
    def ends(self) -> IntArray:
        """The place of each line's last code."""
        return np.cumsum(self.lengths) - 1

    @property
    def starts(self) -> IntArray:
        """The place of each line's first code."""
        return starts_of(self.lengths)

    def line_of(self, place: int | np.integer) -> int:
        """The number of a code's line."""
        return int(self.numbers[self.ends.searchsorted(place)])


def has_row_numbers(block: str, rules: Rules) -> bool:
    """Whether the first lines that start with a number count up from 0 or 1."""
    numbers = [found[1] for found in islice(re.finditer(ROW_NUMBER, block), 20)]
    counts_up = any(numbers == [str(first + row) for row in range(len(numbers))] for first in (0, 1))
    return rules.pegs > 1 and len(numbers) > 1 and counts_up


def parsed(block: str, line: int, rules: Rules, headed: bool, numbered: bool) -> Lines:
    """The block, which starts on that line. If it is `headed`, the lines above the first code are skipped."""
    text = _cleaned(block, rules, numbered)
    # A game skipped in error is found missing later.
    if headed and (code := re.search(rf"\b[{rules.symbols}]{{{rules.pegs}}}\b", text, re.IGNORECASE | re.ASCII)):
        start = text.rfind("\n", 0, code.start()) + 1
        text, line = text[start:], line + text.count("\n", 0, start)
    # A stand-in for a code comes first, so that the start of the block is a gap like any other.
    turns = pl.Series([f"{'~' * rules.pegs}\n{text}\n"]).str.extract_all(_turn_pattern(rules)).item()
    gaps = _gaps(turns.str.slice(rules.pegs), line - 1, rules)[:, 1:]
    ends = np.flatnonzero(gaps[0])
    numbers = line - 1 + turns[0].count("\n") + np.cumsum(gaps[0, ends]) - gaps[0, ends]
    texts = turns[1:].str.slice(0, rules.pegs)
    codes, are_sound = probe_colors(texts.str.join().item(), rules)
    lines = Lines(numbers.astype(np.uint32), np.diff(ends, prepend=-1), codes, gaps[1:3], gaps[3])
    for place in np.flatnonzero(~are_sound)[:1]:
        check_probe(texts[int(place)], lines.line_of(place), rules)
    if gaps[4].any():
        _settle_last_numbers(lines, gaps[4] > 0, rules)
    return lines


def _settle_last_numbers(lines: Lines, is_either: NDArray[np.bool_], rules: Rules) -> None:
    """A lone number that ends a line is a reply if it wins, or if the replies inside the lines are lone numbers too."""
    ends = lines.ends[is_either[lines.ends]]
    is_either[lines.ends] = is_either[lines.starts] = False  # a count may follow a leading secret
    is_reply = is_either.any() | np.equal(lines.replies[:, ends].T, rules.win).all(axis=1)
    lines.counts[ends[is_reply]] = lines.replies[:, ends[~is_reply]] = NONE


def _cleaned(block: str, rules: Rules, numbered: bool) -> str:
    """The text without comments, summaries and the games' numbers, and with codes such as `[1, 1, 2, 2]` joined."""
    summaries = "|".join(word for word in SUMMARIES if not code_named(word.upper(), rules))
    text = pl.Series([block])
    for ignored in [IGNORED, GAME_NUMBER, rf"(?m)^(?i-u: *(?:{summaries})\b).*", *[ROW_NUMBER] * numbered]:
        text = text.str.replace_all(ignored, " ")
    if rules.pegs > 2:  # two numbers in brackets are a reply
        pegs = "[, ] ?".join(["['\"]?([0-9A-Za-z])['\"]?"] * rules.pegs)
        text = text.str.replace_all(rf"[(\[]{pegs}[)\]]", f"({''.join(f'${{{n + 1}}}' for n in range(rules.pegs))})")
    return text.item()


def _turn_pattern(rules: Rules) -> str:
    """A code with its gap. What follows `=` is a reply even if it spells a code, as `BBWW` may."""
    peg = "[0-9]" if rules.symbols.isdigit() else f"[{rules.symbols}{rules.symbols.lower()}]"
    word, end = "[0-9A-Za-z_]", r"(?-u:\b)"
    reply = rf"""(?:=| = )[(\["']?{word}+(?:, ?[0-9]{end})?"""
    no_code = f"{peg}{{{rules.pegs + 1},}}|{peg}*[{word}--{peg}]{word}*"
    if rules.pegs > 1:
        no_code += f"|{peg}{{1,{rules.pegs - 1}}}"
    return f"(?:^~{{{rules.pegs}}}|{peg}{{{rules.pegs}}}{end}(?:{reply})?)(?:[^{word}](?:(?:{no_code}){end})?)*"


def _gaps(texts: pl.Series, line: int, rules: Rules) -> IntArray:
    """A row for each field of `Gap`. The first gap starts on that line."""
    forms, gaps = texts.unique(maintain_order=True), []
    for form in forms:
        try:
            gaps.append(_gap(form, rules))
        except LineError as error:
            above = texts.head(texts.index_of(form) or 0).str.count_matches("\n", literal=True).sum()
            raise LineError(line + int(above) + error.line, error.fault) from None
    return np.array(gaps, np.int32).T.take(texts.cast(pl.Enum(forms)).to_physical().to_numpy(), axis=1)


def _gap(text: str, rules: Rules) -> Gap:
    """A fault's line is counted from the gap's own, which is 0."""
    after, *others = (LABELS.sub(" ", part) for part in text.split("\n"))
    try:
        gap = _reply_and_count(after, len(others), rules)
    except BadInput as error:
        fields = FIELD.findall(after)[after.lstrip().startswith("=") :]
        for field in fields:
            if len(field) > 1 and (len(fields) == 1 or abs(len(field) - rules.pegs) <= 1):
                check_probe(field, 0, rules)
        raise LineError(0, str(error)) from None
    for line, other in enumerate(others, 1):
        if fields := FIELD.findall(other):
            _refuse_start(fields, line, is_alone=line < len(others), rules=rules)
    return gap


def _reply_and_count(text: str, line_ends: int, rules: Rules) -> Gap:
    """What follows a code on its own line."""
    bare, follows_equals = text.strip(SEPARATORS + "-"), text.lstrip().startswith("=")
    if not bare and not (follows_equals and "-" in text):
        return Gap(line_ends)
    last = LAST_NUMBER.fullmatch(bare)
    if last and not last[1] and not follows_equals and (line_ends or len(bare) < 3):
        with suppress(BadInput):
            return Gap(line_ends, *_reply(text, rules), int(bare), is_either=True)
        return Gap(line_ends, number=int(bare))
    try:
        return Gap(line_ends, *_reply(text, rules))
    except BadInput:
        if not (line_ends and last and last[1]):
            raise
        return Gap(line_ends, *_reply(last[1], rules), int(last[2]))


def _reply(text: str, rules: Rules) -> Reply:
    """A dash beside the reply may be a mark, as in `++-`, or else a separator."""
    if below_zero := BELOW_ZERO.fullmatch(text.strip(SEPARATORS)):
        return Reply(*map(int, below_zero.groups()))
    try:
        return read_reply(text.strip(SEPARATORS), rules)
    except BadInput:
        if not (bare := text.strip(SEPARATORS + "-")):
            raise
        return read_reply(bare, rules)


def _refuse_start(fields: list[str], line: int, is_alone: bool, rules: Rules) -> None:
    """Explains what stands before a line's first code, or alone on a line that has none."""
    if len(fields[0]) > 1 or not fields[0].isdigit():
        advice = " Start a line that is no game with '# '." * fields[0].isalpha()
        check_probe(fields[0], line, rules, advice)
    if is_alone and fields in (["0"], ["1"]):
        raise LineError(line, f"this game has only its count, {fields[0]}. The {MISSING_GUESS}")
    raise LineError(
        line,
        f"{fields[0]!r} is not a code. Start each line with a code, or number all the lines from 0 or 1, "
        f"and write a code's {rules.pegs} symbols together.",
    )
