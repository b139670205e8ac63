"""The colours that mean the same throughout the report: those of the pegs, and of the numbers of guesses."""

from itertools import cycle
from typing import NamedTuple


class Paint(NamedTuple):
    """A colour, and one that can be read on it."""

    fill: str
    text: str

    def __str__(self) -> str:
        return f"background:{self.fill};color:{self.text}"


LIGHT, DARK = "#fff", "#111"
# Under each colour's initial, K for black and N for brown, in the order that other symbols take.
PEG_PAINTS = {
    "R": Paint("#d23b30", LIGHT),
    "G": Paint("#1f8549", LIGHT),
    "B": Paint("#2a66c9", LIGHT),
    "Y": Paint("#f7d13d", DARK),
    "O": Paint("#f5903a", DARK),
    "P": Paint("#8547b8", LIGHT),
    "C": Paint("#5ad0e0", DARK),
    "M": Paint("#f28ad0", DARK),
    "N": Paint("#87592f", LIGHT),
    "W": Paint("#f2f2f2", DARK),
    "K": Paint("#2b2b2b", LIGHT),
    "L": Paint("#abdd4e", DARK),
}
GUESSES = [
    *(Paint(fill, DARK) for fill in ("#e9e6a8", "#c8e3a8", "#9dd5bd", "#6bbcd1")),
    *(Paint(fill, LIGHT) for fill in ("#2b76b5", "#5347a6", "#93409f", "#c43d73")),
    *(Paint(fill, DARK) for fill in ("#ec7358", "#f5a04c", "#f6cd5c", "#bfa17a")),
]
MORE_GUESSES = [Paint("#b9bec6", DARK), Paint("#646b76", LIGHT)]


def peg_colors(symbols: str) -> dict[str, str]:
    """The CSS for each symbol's peg. Symbols that are all initials of colours get those colours."""
    names = symbols if set(symbols) <= set(PEG_PAINTS) else cycle(PEG_PAINTS)
    return {symbol: str(PEG_PAINTS[name]) for symbol, name in zip(symbols, names, strict=False)}


def shade(guesses: int) -> Paint:
    """The colour of a number of guesses. Past the last colour, two greys alternate."""
    return GUESSES[guesses - 1] if guesses <= len(GUESSES) else MORE_GUESSES[guesses % 2]
