"""The rules of a game, and the nouns of play."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, permutations, product
from typing import NamedTuple, cast

from knuthstudy.errors import BadInput
from knuthstudy.keywords import check_count
from knuthstudy.rules.code_list import CodeList
from knuthstudy.wording import counted, setting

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
HOLE = MAX_COLORS  # in place of a colour, in a probe that was played with an empty hole. No secret has it


@dataclass(frozen=True)
class Rules:
    """The game: its secrets, its probes, its replies and its symmetries. Nothing else assumes any of these.

    `repeats`, `leading_zero` and `secrets` limit the secrets. The probes are the same codes, or with `free_probes`
    every arrangement of the symbols. One game is one value: `free_probes` is False where nothing is limited, and
    beside a list, `repeats` and `leading_zero` are True.
    """

    pegs: int = 4
    symbols: str = SYMBOLS[:6]
    repeats: bool = True
    leading_zero: bool = True
    free_probes: bool = False
    blacks_only: bool = False
    secrets: CodeList | None = None
    color_names: tuple[str, ...] = field(default=(), compare=False, repr=False)  # only for reading and showing

    def __post_init__(self) -> None:
        check_count(setting("pegs"), self.pegs, 1, MAX_PEGS)
        object.__setattr__(self, "pegs", int(self.pegs))
        object.__setattr__(self, "symbols", checked_symbols(self.symbols))
        if not self.repeats and self.pegs > self.colors:
            raise BadInput(
                f"Without repeats, {self.pegs} pegs need at least {self.pegs} colours, not {self.colors}. "
                "Use fewer pegs or more colours, or allow repeats."
            )
        if not self.leading_zero and "0" not in self.symbols:
            raise BadInput(
                f"{setting('no_leading_zero', True)} needs the symbol 0, which is not among {self.symbols}. "
                f"Give the digits, as in {setting('symbols', '0123456789')}."
            )
        if self.secret_count == self.colors**self.pegs:
            object.__setattr__(self, "free_probes", False)
        if self.probe_count > MAX_CODES:
            raise BadInput(
                f"{self} has {self.probe_count:,} {'probes' if self.free_probes else 'codes'}, "
                f"and the limit is {MAX_CODES:,} (2^28). Use fewer pegs or colours."
            )

    def __str__(self) -> str:
        size = f"{self.pegs}x{self.colors}" + ("" if self.repeats else " without repeats")
        return f"{size} ({', '.join(self.variations)})" if self.variations else size

    @property
    def variations(self) -> list[str]:
        """A phrase for each rule beyond the pegs, the symbols and the repeats."""
        phrases = {
            "no leading zero": not self.leading_zero,
            counted(self.secret_count, "listed secret"): self.secrets,
            "free probes": self.free_probes,
            "blacks only": self.blacks_only,
        }
        return [phrase for phrase, applies in phrases.items() if applies]

    @property
    def colors(self) -> int:
        """The number of colours."""
        return len(self.symbols)

    @cached_property
    def secret_count(self) -> int:
        """The number of codes that may be hidden. Each may also be played."""
        if self.secrets:
            return len(self.secrets)
        return code_count(self.pegs, self.colors, self.repeats, self.leading_zero)

    @cached_property
    def probe_count(self) -> int:
        """The number of codes that may be played."""
        return self.colors**self.pegs if self.free_probes else self.secret_count

    @property
    def barred_first(self) -> int | None:
        """The colour that `leading_zero` keeps from a secret's first peg, if any."""
        return None if self.leading_zero else self.symbols.index("0")

    @cached_property
    def replies(self) -> tuple[Reply, ...]:
        """Every reply, in the order of a tree's rows. A reply's number is its place here, and the last one wins.

        With blacks only, whites are 0 throughout the package. `shown` hides them from users.
        """
        if self.blacks_only:
            return tuple(Reply(blacks, 0) for blacks in range(self.pegs + 1))
        pairs = (Reply(blacks, whites) for blacks in range(self.pegs + 1) for whites in range(self.pegs + 1 - blacks))
        return tuple(reply for reply in pairs if reply != (self.pegs - 1, 1))  # a lone wrong peg has nowhere to go

    @cached_property
    def win(self) -> Reply:
        """The reply that ends the game."""
        return self.replies[-1]

    @cached_property
    def reply_numbers(self) -> tuple[tuple[int, ...], ...]:
        """[blacks][hits]: the reply's number, or the number of replies where there is no such reply."""
        numbers, counts = {reply: number for number, reply in enumerate(self.replies)}, range(self.pegs + 1)
        return tuple(
            tuple(numbers.get(self.reply_of(blacks, hits), len(numbers)) for hits in counts) for blacks in counts
        )

    def reply_of(self, blacks: int, hits: int) -> Reply:
        """What a reply tells of these counts."""
        return Reply(blacks, 0 if self.blacks_only else hits - blacks)

    def shown(self, reply: Reply) -> Reply:
        """The reply as users get it, in Python and in JSON: with blacks only, its whites are None."""
        return Reply(reply.blacks, cast(int, None)) if self.blacks_only else reply

    @cached_property
    def interchangeable(self) -> Interchangeable:
        """Symmetries of the game before any probe is played. It may have more. Neither set is empty."""
        if self.secrets:
            return Interchangeable(*self.secrets.swappable(self.colors))
        first = 0 if self.leading_zero or self.pegs == 1 else 1
        colors = (color for color in range(self.colors) if color != self.barred_first)
        return Interchangeable(tuple(range(first, self.pegs)), tuple(colors))

    def why_not_secret(self, code: Code) -> str | None:
        """Why an arrangement of the symbols may not be hidden, as a sentence for the user. None if it may."""
        noun = "secret" if self.free_probes else "code"
        if self.secrets and code not in self.secrets:
            return f"{self.text(code)} is not on the list of secrets."
        if code[0] == self.barred_first:
            return f"{self.text(code)} starts with 0, and no {noun} of this game does."
        if not self.repeats and len(set(code)) < self.pegs:
            text, subject = self.text(code), "a secret" if self.free_probes else "this game"
            return f"{text} repeats {max(text, key=text.count)}, and {subject} has no repeats."
        return None

    def why_not_probe(self, code: Code) -> str | None:
        """Why an arrangement of the symbols may not be played, and what to do. None if it may."""
        if self.free_probes or not (reason := self.why_not_secret(code)):
            return None
        different = not self.repeats and f"{self.pegs} different symbols of {self.symbols}"
        return f"{reason} Give {different or 'another code'}, or allow any probe with {setting('free_probes', True)}."

    def first_secrets(self, limit: int | None) -> list[str]:
        """The secrets in order, as users see them: all of them, or the first `limit`."""
        if self.secrets:
            colors = self.secrets.colors[: limit and limit * self.pegs]
            letters = colors.translate(self.symbols.encode().ljust(256)).decode()
            return [letters[start : start + self.pegs] for start in range(0, len(letters), self.pegs)]
        firsts = self.symbols if self.leading_zero else self.symbols.replace("0", "")
        return [*islice((first + "".join(rest) for first in firsts for rest in self._endings(first)), limit)]

    def _endings(self, first: str) -> Iterator[tuple[str, ...]]:
        if self.repeats:
            return product(self.symbols, repeat=self.pegs - 1)
        return permutations(self.symbols.replace(first, ""), self.pegs - 1)

    def code(self, text: str) -> Code:
        """The code whose `text` this is."""
        return tuple(map(self.symbols.index, text))

    def text(self, code: Code) -> str:
        """The code as users see it."""
        return "".join("_" if color == HOLE else self.symbols[color] for color in code)


def code_count(pegs: int, colors: int, repeats: bool, leading_zero: bool) -> int:
    """The number of codes within these limits."""
    count = colors**pegs if repeats else math.perm(colors, pegs)
    return count if leading_zero else count - count // colors


def checked_symbols(symbols: str) -> str:
    """The symbols in capitals, if they can stand for colours."""
    if not (isinstance(symbols, str) and symbols.isascii() and symbols.isalnum()):
        raise BadInput(f"Symbols must be ASCII letters and digits, such as RGBYOP, not {symbols!r}.")
    symbols = symbols.upper()
    for symbol in symbols:
        if symbols.count(symbol) > 1:
            raise BadInput(f"The symbol {symbol} is given twice in {symbols}. Give each once, in either case.")
    check_count("The number of symbols", len(symbols), 2, MAX_COLORS)
    return symbols
