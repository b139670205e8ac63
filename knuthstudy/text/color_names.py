"""Colours by name, and the letter that stands for each."""

import re

from knuthstudy.errors import BadInput
from knuthstudy.wording import setting

USUAL_NAMES = dict(
    zip("RGBYOPCMNWKL", "red green blue yellow orange purple cyan magenta brown white black lime".split(), strict=True)  # noqa: SIM905
)


def named_colors(text: str) -> dict[str, str]:
    """The colours of `red,blue,green`, in order, each under its letter.

    That is its initial. Where names share one, as blue and black do, the usual letters hold, and then the first free.
    """
    names = re.findall(r"[^\s,;]+", text.lower())
    if len(names) < 2 or not all(re.fullmatch("[a-z]{2,}", name) for name in names):
        raise BadInput(
            f"{setting('colors')} takes a number, or names of the letters a-z such as red,blue,green, "
            f"not {text!r:.60}. For one character per colour, use {setting('symbols', 'RGBYOP')}."
        )
    if len(set(names)) < len(names):
        raise BadInput(f"The colour {max(names, key=names.count)} is given twice. Give each once.")
    initials, usual = [name[0] for name in names], {name: letter for letter, name in USUAL_NAMES.items()}
    letters: dict[str, str] = {}
    for name in sorted(names, key=lambda name: (initials.count(name[0]) > 1, name not in usual)):
        wanted = usual.get(name, "") * (initials.count(name[0]) > 1) + name.upper()
        letters[name] = next((letter for letter in wanted if letter not in letters.values()), "")
        if not letters[name]:
            raise BadInput(f"Each letter of {name} already stands for another colour. Give it another name.")
    return {letters[name]: name for name in names}


def names_of(symbols: str, given: tuple[str, ...]) -> dict[str, str]:
    """Each symbol's colour: as given, or else the usual one if all the symbols have one."""
    if given:
        return dict(zip(symbols, given, strict=True))
    return {symbol: USUAL_NAMES[symbol] for symbol in symbols} if USUAL_NAMES.keys() >= set(symbols) else {}
