"""A turn's code and its reply as people type them. What could mean two things is refused, never guessed."""

import re
import unicodedata
from collections.abc import Callable

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import HOLE, MAX_PEGS, SYMBOLS, Code, History, Reply, Rules
from knuthstudy.rules.replies import check_reply
from knuthstudy.text.color_names import USUAL_NAMES, names_of
from knuthstudy.text.marks import reply_named
from knuthstudy.wording import counted, quoted, setting

WRAPPING = " ,;()[]{}'\"\ufeff"
_ORDINARY = str.maketrans({"\N{MINUS SIGN}": "-", "\N{VARIATION SELECTOR-16}": None})
_WORD = re.compile(r"[^ ,;'\"-]+")


class ImpossibleReply(BadInput):
    """One of the `turns` has a reply that no code gives to its probe."""

    def __init__(self, message: str, turns: History = ()) -> None:
        super().__init__(message)
        self.turns = turns


def read_code(text: object, rules: Rules) -> Code:
    """The probe that the text names: `1122`, `1 1 2 2`, `[1, 1, 2, 2]` or `red red blue blue`, in either case."""
    return _allowed(read_played(text, rules), rules.why_not_probe, rules)


def read_secret(text: object, rules: Rules) -> Code:
    """The secret that the text names, as `read_code` reads it."""
    return _allowed(read_played(text, rules), rules.why_not_secret, rules)


def read_played(text: object, rules: Rules) -> Code:
    """A probe that was played, whether or not the rules allow it. Each `_` is an empty hole."""
    if (code := code_named(plain(text), rules)) is None:
        raise BadInput(f"{quoted(text)} is not a code: {_code_advice(pegs_in(plain(text), rules), rules)}")
    return code


def read_reply(text: object, rules: Rules) -> Reply:
    """The reply, possible or not, that the text names: `2 1`, `(2,1)`, `21`, `2b1w`, `2A1B`, `bbw.` or `0`."""
    reply = reply_named(plain(text), rules)
    if reply is None:
        wanted = "the number of blacks" if rules.blacks_only else "blacks, then whites, as 2,1 or 2b1w or BBW"
        raise BadInput(f"{quoted(text)} is not a reply: give {wanted}.")
    return reply


def possible(turns: History, rules: Rules) -> History:
    """The turns, unless some reply is one that no code gives to its probe."""
    try:
        for probe, reply in turns:
            check_reply(probe, reply, rules)
    except BadInput as error:
        raise ImpossibleReply(str(error), turns) from None
    return turns


def plain(text: object) -> str:
    """The text in capitals, with single spaces, without brackets, and full-width forms made ordinary."""
    if isinstance(text, tuple | list):
        text = ",".join(str(item) for item in text if item is not None)
    ordinary = unicodedata.normalize("NFKC", str(text)).translate(_ORDINARY)
    return " ".join(ordinary.upper().split()).strip(WRAPPING)


def pegs_in(text: str, rules: Rules) -> list[str]:
    """The words of plain text, with the symbol in place of each colour's name."""
    words = _WORD.findall(text)
    if len(words) == 1 and len(words[0]) == rules.pegs and set(words[0]) <= set(rules.symbols):
        return words  # a code that spells a name
    symbols = {name.upper(): symbol for symbol, name in names_of(rules.symbols, rules.color_names).items()}
    return [symbols.get(word, word) for word in words]


def code_named(text: str, rules: Rules) -> Code | None:
    """The arrangement of colours and empty holes that plain text spells, if any."""
    words = pegs_in(text, rules)
    symbols = "".join(words)
    if len(symbols) != rules.pegs or len(words) not in (1, rules.pegs) or set(symbols) - {*rules.symbols, "_"}:
        return None
    return tuple(HOLE if symbol == "_" else rules.symbols.index(symbol) for symbol in symbols)


def _allowed(code: Code, why_not: Callable[[Code], str | None], rules: Rules) -> Code:
    if HOLE in code:
        raise BadInput(f"{rules.text(code)} has an empty hole. Give {rules.pegs} of the symbols {rules.symbols}.")
    if reason := why_not(code):
        raise BadInput(reason)
    return code


def _code_advice(words: list[str], rules: Rules) -> str:
    symbols = "".join(words)
    strangers = [symbol for symbol in symbols if symbol not in rules.symbols + "_"]
    wanted = f"give {rules.pegs} of the symbols {rules.symbols}"
    if rules.color_names and (strangers or len(symbols) != rules.pegs):
        return f"give {rules.pegs} of the colours {', '.join(rules.color_names)}, or of their letters {rules.symbols}."
    if any(word.lower() in USUAL_NAMES.values() for word in words):
        return f"{wanted}. For colours by name, list them all, as in {setting('colors', 'red,blue,green,yellow')}."
    if len(words) > 1 and len(symbols) > len(words):
        return f"{wanted}, one character per peg, all together or all apart."
    if len(symbols) != rules.pegs:
        return f"it has {counted(len(symbols), 'peg')}, not {rules.pegs}. {wanted[0].upper()}{wanted[1:]}" + (
            f", or use {setting('pegs', len(symbols))}." if 0 < len(symbols) <= MAX_PEGS and not strangers else "."
        )
    return f"{strangers[0]!r} is not among the symbols {rules.symbols}.{_symbols_advice(symbols, rules)}"


def _symbols_advice(symbols: str, rules: Rules) -> str:
    """The setting under which the symbols would be colours."""
    if "." in symbols:
        return " Write an empty hole as _."
    if not (SYMBOLS.startswith(rules.symbols) and symbols.isascii() and symbols.isalnum()):
        return ""
    if symbols.isalpha():
        return f" For colours named by letters, list them all, as in {setting('symbols', 'RGBYOP')}."
    highest = ("0" + SYMBOLS).index(max(symbols))
    if "0" in symbols:
        return f" If colours count from 0, use {setting('symbols', ('0' + SYMBOLS)[: max(rules.colors, highest + 1)])}."
    return f" For more colours, use {setting('colors', highest)}." if symbols.isdigit() else ""
