"""The rules of a game, and the nouns of play."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, permutations, product
from typing import Annotated, Any, NamedTuple, TypedDict, Unpack

from knuthstudy.errors import BadInput
from knuthstudy.keywords import Keyword, checked
from knuthstudy.wording import setting

Code = tuple[int, ...]  # colours counted from 0: "1122" is (0, 0, 1, 1)


class Reply(NamedTuple):
    """Pegs of the right colour in the right place, and in a wrong place."""

    blacks: int
    whites: int


class Turn(NamedTuple):
    """A probe and its reply."""

    probe: Code
    reply: Reply


History = tuple[Turn, ...]


class Interchangeable(NamedTuple):
    """Reordering these positions, or renaming these colours, maps secrets to secrets and probes to probes."""

    positions: tuple[int, ...]
    colors: tuple[int, ...]


SYMBOLS = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
MAX_PEGS = 10
MAX_COLORS = len(SYMBOLS)
MAX_CODES = 2**28


@dataclass(frozen=True)
class Rules:
    """The game: its secrets, its probes, its replies and its symmetries. Nothing else assumes any of these."""

    pegs: int = 4
    symbols: str = SYMBOLS[:6]
    repeats: bool = True

    def __post_init__(self) -> None:
        check_count(setting("pegs"), self.pegs, 1, MAX_PEGS)
        object.__setattr__(self, "pegs", int(self.pegs))
        object.__setattr__(self, "symbols", _checked_symbols(self.symbols))
        if not self.repeats and self.pegs > self.colors:
            raise BadInput(
                f"Without repeats, {self.pegs} pegs need at least {self.pegs} colours, not {self.colors}. "
                "Use fewer pegs or more colours, or allow repeats."
            )
        if self.probe_count > MAX_CODES:
            raise BadInput(
                f"{self} has {self.probe_count:,} codes, and the limit is {MAX_CODES:,} (2^28). "
                "Use fewer pegs or colours."
            )

    def __str__(self) -> str:
        return f"{self.pegs}x{self.colors}" + ("" if self.repeats else " without repeats")

    @property
    def colors(self) -> int:
        """The number of colours."""
        return len(self.symbols)

    @cached_property
    def probe_count(self) -> int:
        """The number of codes that may be played."""
        return self.colors**self.pegs if self.repeats else math.perm(self.colors, self.pegs)

    @property
    def secret_count(self) -> int:
        """The number of codes that may be hidden. Each may also be played."""
        return self.probe_count

    @cached_property
    def replies(self) -> tuple[Reply, ...]:
        """Every reply, in the order of a tree's rows. A reply's number is its place here, and the last one wins."""
        pairs = (Reply(blacks, whites) for blacks in range(self.pegs + 1) for whites in range(self.pegs + 1 - blacks))
        return tuple(reply for reply in pairs if reply != (self.pegs - 1, 1))  # a lone wrong peg has nowhere to go

    @cached_property
    def win(self) -> Reply:
        """The reply that ends the game."""
        return self.replies[-1]

    @cached_property
    def reply_numbers(self) -> tuple[tuple[int, ...], ...]:
        """[blacks][hits]: the reply's number, or the number of replies where there is no such reply."""
        numbers, counts = {(reply.blacks, sum(reply)): n for n, reply in enumerate(self.replies)}, range(self.pegs + 1)
        return tuple(tuple(numbers.get((blacks, hits), len(numbers)) for hits in counts) for blacks in counts)

    @property
    def interchangeable(self) -> Interchangeable:
        """The symmetries of the game, before any probe is played."""
        return Interchangeable(tuple(range(self.pegs)), tuple(range(self.colors)))

    def first_secrets(self, limit: int | None) -> list[str]:
        """The secrets in order, as users see them: all of them, or the first `limit`."""
        codes = product(self.symbols, repeat=self.pegs) if self.repeats else permutations(self.symbols, self.pegs)
        return [*map("".join, islice(codes, limit))]

    def text(self, code: Code) -> str:
        """The code as users see it."""
        return "".join(self.symbols[color] for color in code)


_kept_rules = lru_cache(maxsize=16)(Rules)  # so that a loop of calls works out the replies only once


class GameKeywords(TypedDict, total=False):
    """The game options. One that is added here reaches Python, every command, the config and the study."""

    pegs: Annotated[int | None, Keyword(f"1 to {MAX_PEGS}. Default: 4.", "N")]
    colors: Annotated[int | None, Keyword(f"2 to {MAX_COLORS}. Default: 6.", "N")]
    symbols: Annotated[str | None, Keyword("The colours in order, such as RGBYOP. Default: 1-9, then A-Z.", "TEXT")]
    no_repeats: Annotated[bool | None, Keyword("No secret or probe repeats a colour.", opposite="repeats")]
    game: Annotated[str | None, Keyword("bulls-and-cows or super.", "NAME")]


def make_rules(*ordered: int | str | None, **keywords: Unpack[GameKeywords]) -> Rules:
    """The rules that the game options describe. What they leave open comes from `game`, or else from 4x6.

    `ordered` has those that are given by position, such as the pegs and then the colours.
    """
    by_position: dict[str, Any] = dict(zip(("pegs", "colors", "symbols", "no_repeats", "game"), ordered, strict=False))
    if len(by_position) < len(ordered) or not by_position.keys().isdisjoint(keywords):
        raise BadInput("Give each setting once, and any after pegs and colors by its keyword.")
    given = checked({**by_position, **keywords}, GameKeywords)
    game, colors, symbols = given.get("game"), given.get("colors"), given.get("symbols")
    if game is not None and game.lower() not in GAMES:
        raise BadInput(f"There is no game {game!r}. Choose from: {', '.join(GAMES)}.")
    base = _kept_rules() if game is None else GAMES[game.lower()]
    if colors is not None:
        check_count(setting("colors"), colors, 2, MAX_COLORS)
    if symbols is None:
        symbols = base.symbols if colors in (None, base.colors) else SYMBOLS[:colors]
    rules = _kept_rules(given.get("pegs", base.pegs), symbols, not given.get("no_repeats", not base.repeats))
    if colors not in (None, rules.colors):
        raise BadInput(f"The symbols {symbols} are {rules.colors} colours, not {colors}. Give only one of the two.")
    return rules


def check_count(name: str, value: int, least: int, most: int) -> None:
    """Refuses a setting that is not a whole number in the range."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        raise BadInput(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")


def _checked_symbols(symbols: str) -> str:
    if not (isinstance(symbols, str) and symbols.isascii() and symbols.isalnum()):
        raise BadInput(f"Symbols must be ASCII letters and digits, such as RGBYOP, not {symbols!r}.")
    symbols = symbols.upper()
    for symbol in symbols:
        if symbols.count(symbol) > 1:
            raise BadInput(f"The symbol {symbol} is given twice in {symbols}. Give each once, in either case.")
    check_count("The number of symbols", len(symbols), 2, MAX_COLORS)
    return symbols


GAMES = {"bulls-and-cows": Rules(4, "0123456789", repeats=False), "super": Rules(5, SYMBOLS[:8])}
