"""The first probes that the report compares, in tables narrow enough for a phone and for paper."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from knuthstudy.errors import BadInput
from knuthstudy.report.games import Game, caveat
from knuthstudy.rules.game import Rules
from knuthstudy.rules.openings import Opening, first_parts, openings_of
from knuthstudy.text.descriptions import strategy_name
from knuthstudy.text.turns import read_code
from knuthstudy.tree.tree import Tree

MOST_SHOWN = 12  # unless the study has trees for more
TABLE_LETTERS, LEAST_LETTERS = 40, 6  # across the probes' columns of one table, and in one column
MEASURES: list[tuple[str, str, str, Callable]] = [
    ("Largest part", "largest_part", "{:,}", min),
    ("Parts", "part_count", "{}", max),
    ("Expected size", "expected_size", "{:,.1f}", min),
    ("Entropy, bits", "entropy", "{:.3f}", max),
]


class Measure(NamedTuple):
    """A row below the parts: its text for each probe that has a value, and the best of those."""

    name: str
    texts: dict[str, str]
    best: str


class FirstProbes(NamedTuple):
    """Every essentially different first probe, or none if there are too many; those shown; and their measures."""

    every: list[Opening]
    tables: list[list[Opening]]
    measures: list[Measure]


def first_probes_of(game: Game) -> FirstProbes:
    """The first probes of the trees like the game's first, the best by each measure, and more by their largest part."""
    started = _by_first_probe(game)
    try:
        every = openings_of(game.rules)
    except BadInput:  # a list with few symmetries
        every = []
    own = [Opening(probe, first_parts(read_code(probe, game.rules), game.rules)) for probe in started]
    best = [choose(every, key=attrgetter(key)) for _, key, _, choose in MEASURES if every]
    shown = {opening.probe: opening for opening in own + best}
    for opening in sorted(every, key=attrgetter("largest_part")):
        if len(shown) < MOST_SHOWN:
            shown.setdefault(opening.probe, opening)
    measures = [_measure(name, shown, key, form, choose) for name, key, form, choose in MEASURES]
    if len(started) > 1:
        by = strategy_name(replace(game.entries[0].tree.strategy, first=None)) + caveat(started.values())
        measures.append(_measure(f"Total by {by}", started, "total_guesses", "{:,}", min))
        measures.append(_measure(f"Worst by {by}", started, "max_guesses", "{}", min))
    in_order = sorted(shown.values(), key=lambda opening: read_code(opening.probe, game.rules))
    return FirstProbes(every, _tables(in_order, game.rules), measures)


def _by_first_probe(game: Game) -> dict[str, Tree]:
    """The trees whose strategy is the first tree's, but for the first probe."""
    strategy = replace(game.entries[0].tree.strategy, first=None)
    trees = (tree for entry in reversed(game.entries) for tree in entry.trees)
    return {tree.first: tree for tree in trees if replace(tree.strategy, first=None) == strategy}


def _measure(name: str, subjects: dict[str, Opening] | dict[str, Tree], key: str, form: str, best: Callable) -> Measure:
    values = {probe: getattr(subject, key) for probe, subject in subjects.items()}
    return Measure(
        name, {probe: form.format(value) for probe, value in values.items()}, form.format(best(values.values()))
    )


def _tables(openings: list[Opening], rules: Rules) -> list[list[Opening]]:
    """The fewest tables, of about equal width."""
    letters = max(LEAST_LETTERS, rules.pegs + 2, len(f"{rules.secret_count:,.1f}"))
    count = ceil(len(openings) / ((TABLE_LETTERS - rules.pegs) // letters))
    size = ceil(len(openings) / count)
    return [openings[start : start + size] for start in range(0, len(openings), size)]
