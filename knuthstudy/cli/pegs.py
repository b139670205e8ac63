"""Codes and replies as coloured pegs. Each carries its symbol, so nothing depends on seeing colour."""

import textwrap
from collections.abc import Sequence

from rich.text import Text

from knuthstudy.cli.output import console
from knuthstudy.rules.game import History, Rules
from knuthstudy.rules.replies import in_words
from knuthstudy.text.color_names import names_of

MOST_NAMED = 12  # a longer list of codes is shown by its letters
_STYLES = {
    "red": "color(231) on color(160)",
    "green": "color(231) on color(28)",
    "blue": "color(231) on color(26)",
    "yellow": "color(16) on color(226)",
    "orange": "color(16) on color(208)",
    "purple": "color(231) on color(92)",
    "cyan": "color(16) on color(51)",
    "magenta": "color(16) on color(207)",
    "brown": "color(231) on color(94)",
    "white": "color(16) on color(255)",
    "black": "color(231) on color(235)",
    "lime": "color(16) on color(118)",
}


def code_pegs(code: str, rules: Rules) -> Text:
    """The code as pegs on a terminal that shows colour, and elsewhere as plain text."""
    out = console()
    if out.no_color or out.color_system is None:
        return Text(code_in_words(code, rules))
    return Text.assemble(*((f" {_name(symbol, rules)} ", _style(symbol, rules)) for symbol in code))


def code_in_words(code: str, rules: Rules) -> str:
    """The code as `red red blue green` if the colours have names, and else as it is."""
    return " ".join(_name(symbol, rules) for symbol in code) if rules.color_names else code


def _name(symbol: str, rules: Rules) -> str:
    return rules.color_names[rules.symbols.index(symbol)] if rules.color_names and symbol != "_" else symbol


def _style(symbol: str, rules: Rules) -> str:
    """A colour looks as its name says. Without names, the symbols take the colours in order."""
    if symbol == "_":
        return "dim"
    if names := names_of(rules.symbols, rules.color_names):
        return "bold " + _STYLES.get(names[symbol], "reverse")
    return "bold " + [*_STYLES.values()][rules.symbols.index(symbol) % len(_STYLES)]


def print_board(history: History, rules: Rules, start: int = 1) -> None:
    """Prints the turns of a history as numbered rows, from the one numbered `start` on."""
    for number, (code, reply) in enumerate(history[start - 1 :], start):
        probe = rules.text(code)
        marks = Text.assemble(("B" * reply.blacks, _STYLES["black"]), ("W" * (reply.whites or 0), _STYLES["white"]))
        marks.append("." * (rules.pegs - len(marks)), "dim")
        pegs, widest = code_pegs(probe, rules), max(map(len, rules.color_names), default=1)
        pegs.pad_right(sum(widest - len(_name(symbol, rules)) for symbol in probe))
        row = [Text(f"{number:>3}", "dim"), pegs, marks, Text(in_words(reply, rules), "dim")]
        console().print(Text("  ").join(row))


def print_codes(codes: Sequence[str], rules: Rules) -> None:
    """Prints codes in indented lines."""
    if rules.color_names and len(codes) <= MOST_NAMED:
        print("\n".join(f"  {code_in_words(code, rules)}" for code in codes))
        return
    print(textwrap.fill(" ".join(codes), min(console().width, 80), initial_indent="  ", subsequent_indent="  "))
