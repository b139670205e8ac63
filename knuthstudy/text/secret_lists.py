"""A list of secrets as people save it or pass it. A line that could be a mistyped code is named, never dropped."""

import codecs
import os
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any, NoReturn

from knuthstudy.errors import BadInput
from knuthstudy.keywords import check_count
from knuthstudy.rules.code_list import CodeList
from knuthstudy.rules.game import MAX_COLORS, MAX_PEGS, Rules, checked_symbols, code_count
from knuthstudy.wording import counted, quoted, setting

Source = str | os.PathLike[str] | Collection[str]

MAX_LISTED = 4_000_000  # a tree's file holds its list, in an entry that pyarrow limits to 100 MB
MAX_FILE_BYTES = 2**28
TITLE_LINES = 5
_HEADINGS = {word + ending for word in ("SECRET", "CODE", "WORD", "LIST") for ending in ("", "S")}
_WORD = re.compile(r"""[^\s,;='"\[\]()\u2018\u2019\u201c\u201d\u200b\ufeff\x1a]+""")


class Listing:
    """The codes of a file or of a Python collection, as text in capitals."""

    def __init__(self, source: Source) -> None:
        if isinstance(source, str | os.PathLike):
            self.name, self._unit, self._lines = os.fspath(source), "line", [*map(_plain, saved := _lines_in(source))]
            self._drop_titles(saved)
        else:
            self.name, self._unit, self._lines = "`secrets`", "entry", [*map(_plain, _entries_in(source))]
        self.codes = [*filter(None, self._lines)]
        if not self.codes:
            raise BadInput(f"{self.name} has no codes. Give one code per {self._unit}.")
        if len(self.codes) > MAX_LISTED:
            raise BadInput(f"{self.name} has {len(self.codes):,} codes, and the limit is {MAX_LISTED:,}.")
        self._letters = "".join(self.codes)
        if not (self._letters.isascii() and self._letters.isalnum()):
            self._refuse_first(self._bad_form)

    @cached_property
    def pegs(self) -> int:
        """The commonest length."""
        return _commonest_length(self.codes)

    @cached_property
    def symbols(self) -> str:
        """Those that occur, digits first."""
        return "".join(sorted(set(self._letters)))

    def code_list(self, pegs: int, symbols: str, repeats: bool, leading_zero: bool) -> CodeList:
        """The codes as a value. Refuses the first that the rest of the rules forbid, or that is doubled."""
        if {*map(len, self.codes)} != {pegs} or not set(self.symbols) <= set(symbols):
            self._refuse_first(lambda code: self._misfit(code, pegs, symbols))
        if not repeats:
            self._refuse_first(lambda code: _broken("repeats a colour", "no_repeats") if len(set(code)) < pegs else "")
        if not leading_zero:
            self._refuse_first(lambda code: _broken("starts with 0", "no_leading_zero") if code[0] == "0" else "")
        if len(set(self.codes)) < len(self.codes):
            self._refuse_double()
        colors = self._letters.encode().translate(bytes.maketrans(symbols.encode(), bytes(range(len(symbols)))))
        return CodeList(pegs, b"".join(sorted(colors[start : start + pegs] for start in range(0, len(colors), pegs))))

    def _drop_titles(self, saved: list[str]) -> None:
        """Blanks and names any titles at the top, and a column's heading, below which every line is data."""
        for index in [*islice((index for index, line in enumerate(self._lines) if line), TITLE_LINES)]:
            line = self._lines[index]
            below = [code for code in self._lines[index + 1 :] if code and " " not in code and code not in _HEADINGS]
            is_numbering = _numbers_columns(saved[index], below)
            is_heading = line in _HEADINGS or (is_numbering and (line in below or "0" not in "".join(below)))
            if _is_ambiguous(line, below) or (is_numbering and not is_heading and line != "0"):
                self._refuse(index + 1, line, "could be a heading or a code. Remove it, or move it down if a code")
            if not (is_heading or _is_title(line, below)):
                return
            self._lines[index] = ""
            title = saved[index].strip("\ufeff \t")
            warnings.warn(f"{self.name}, line {index + 1}: skipped the title {title!r:.60}.", stacklevel=1)
            if is_heading:
                return

    def _bad_form(self, code: str) -> str:
        if re.fullmatch(r"\d+[. ]\d+(E\+\d+)?", code):
            return "is not one code. If a spreadsheet has formatted it as a number, save the column as text"
        if " " in code:
            return f"is not one code. Give one per {self._unit}, and nothing else"
        stranger = re.search("[^0-9A-Z]", code)
        return f"has {stranger[0]!r}, and symbols are ASCII letters and digits. Fix or remove it" if stranger else ""

    def _misfit(self, code: str, pegs: int, symbols: str) -> str:
        if len(code) != pegs:
            advice = "Fix or remove it"
            if len(code) < pegs and self.symbols.isdigit() and "0" in symbols:
                advice = f"If a spreadsheet has dropped the zeros of {code.zfill(pegs)}, save the column as text"
            return f"has {counted(len(code), 'peg')}, not {pegs}. {advice}"
        stranger = next((symbol for symbol in code if symbol not in symbols), None)
        return f"has {stranger!r}, which is not among the symbols {symbols}. Fix or remove it" if stranger else ""

    def _refuse_first(self, fault: Callable[[str], str]) -> None:
        for number, code in enumerate(self._lines, 1):
            if code and (reason := fault(code)):
                self._refuse(number, code, reason)

    def _refuse_double(self) -> None:
        first_seen: dict[str, int] = {}
        for number, code in enumerate(self._lines, 1):
            if code and first_seen.setdefault(code, number) != number:
                self._refuse(number, code, f"is also {self._unit} {first_seen[code]}. List each code once")

    def _refuse(self, number: int, code: str, reason: str) -> NoReturn:
        raise BadInput(f"{self.name}, {self._unit} {number}: {quoted(code)} {reason}.")


def _lines_in(name: str | os.PathLike[str]) -> list[str]:
    try:
        with Path(name).expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, RuntimeError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise BadInput(f"Cannot read the list {name}: {reason}. Give a file with one code per line.") from error
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # a spreadsheet's "Unicode text"
    text = content.decode("utf-16" if is_wide else "utf-8", "replace")
    if "\0" in text:
        raise BadInput(f"{name} is not plain text. Save it as text or CSV in UTF-8, one code per line.")
    if len(content) > MAX_FILE_BYTES or text.count("\n") > 2 * MAX_LISTED + TITLE_LINES:
        raise BadInput(f"{name} is too large for a list: the limit is {MAX_LISTED:,} codes.")
    return re.sub(r"\A\ufeff?sep=.", "", text).splitlines()  # how a CSV file tells Excel its separator


def _entries_in(codes: Collection[str]) -> Iterator[str]:
    """Each code as text, be it text or a sequence of pegs. A number could have lost its leading zeros."""
    if hasattr(codes, "columns"):  # a loop over a pandas frame gives its headings
        raise BadInput("`secrets` is a table. Give the one column that has the codes.")
    if isinstance(codes, CodeList):  # its pegs are the colours' numbers, which would pass for symbols
        raise BadInput("`secrets` must be codes as text. For a tree's, give `tree.pool(tree.root)`.")
    for code in codes.items() if isinstance(codes, Mapping) else codes:
        match code:
            case str():
                yield code
            case (_, weight) if isinstance(codes, Mapping) or (isinstance(code[0], str) and isinstance(weight, Real)):
                raise BadInput("`secrets` takes no weights: every secret counts once. Give a list of just the codes.")
            case tuple() | list():
                yield " ".join(map(str, code))
            case _:
                raise BadInput(f"`secrets` must be a file, or codes as text in quotes, but it holds {code!r:.60}.")


def _plain(line: str) -> str:
    """The line's words, without quotes, empty cells or a comment. Single pegs that stand apart are joined."""
    if line.isascii() and line.isalnum():
        return line.upper()
    words = _WORD.findall(unicodedata.normalize("NFKC", line))
    if "#" in words:  # with no space after it, it starts a spreadsheet's error, such as #N/A
        del words[words.index("#") :]
    text = "".join(words)
    text = text if len(text) == len(words) else " ".join(words)
    return text.upper() if text.isascii() else text  # or else ß would become SS


def _is_ambiguous(line: str, below: list[str]) -> bool:
    """Whether a word as long as the codes has just one of two signs of a heading."""
    is_code_like = line.isalnum() and bool(below) and len(line) == _commonest_length(below)
    return is_code_like and (line in _HEADINGS) != _heads_numbers(line, below)


def _is_title(line: str, below: list[str]) -> bool:
    """Whether the line is text above some codes, and neither it nor its first word could be another."""
    words = line.split()
    if 2 * sum(len(word) == 1 for word in words) > len(words):  # mostly pegs, as in `NaN,1,2,3`
        return False
    is_phrase = bool(words[1:] and below and re.search(r"[^\W\d_]{2}", line))
    lengths = len(words[0]), len("".join(words))
    return _heads_numbers(line, below) or (is_phrase and _commonest_length(below) not in lengths)


def _numbers_columns(saved: str, below: list[str]) -> bool:
    """Whether a line as saved is what pandas puts above unnamed columns: `0,1,2,3`, or `0` above whole codes."""
    cells, pegs = re.split("[,;\t]", saved.strip("\ufeff ").replace('"', "")), _commonest_length(below or [""])
    return pegs > 1 and cells in (["0"], [*map(str, range(pegs))])


def _heads_numbers(line: str, below: list[str]) -> bool:
    """Whether the line starts with a letter and has three different ones, and the codes have only digits."""
    return line[0].isalpha() and sum(map(str.isalpha, set(line))) >= 3 and "".join(below).isdigit()


def _commonest_length(lines: list[str]) -> int:
    return Counter(map(len, lines)).most_common(1)[0][0]


def _broken(fault: str, keyword: str) -> str:
    return f"{fault}, and with {setting(keyword, True)} no secret does. Remove it, or drop that limit"


def rules_of_list(
    listing: Listing, pegs: int, symbols: str, repeats: bool = True, leading_zero: bool = True, **flags: Any
) -> Rules:
    """The rules of a list, whose codes must keep the other limits. If limits alone describe it, it is dropped."""
    _check_own_size(listing, pegs, symbols)
    check_count(setting("pegs"), pegs, 1, MAX_PEGS)
    symbols = checked_symbols(symbols)
    secrets = listing.code_list(int(pegs), symbols, repeats, leading_zero)
    # From here on, the limits are those that the codes happen to keep.
    repeats = pegs == 1 or any(len(set(code)) < pegs for code in listing.codes)
    leading_zero = "0" not in symbols or symbols.index("0") in secrets.colors[::pegs]
    if len(secrets) == code_count(pegs, len(symbols), repeats, leading_zero):
        return Rules(pegs, symbols, repeats, leading_zero, **flags, secrets=None)
    return Rules(pegs, symbols, **flags, secrets=secrets)


def _check_own_size(listing: Listing, pegs: int, symbols: str) -> None:
    """Blames the list, not an option, for pegs or symbols that come from it and are out of range."""
    if pegs == listing.pegs:
        check_count(f"In {listing.name}, a code's length", pegs, 1, MAX_PEGS)
    if symbols == listing.symbols:
        if len(symbols) == 1:
            raise BadInput(f"{listing.name} has only the symbol {symbols}. Give all with {setting('symbols')}.")
        check_count(f"In {listing.name}, the number of symbols", len(symbols), 2, MAX_COLORS)
