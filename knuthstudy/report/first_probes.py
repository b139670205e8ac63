"""The first probes that the report compares, in tables narrow enough for a phone and for paper."""

from dataclasses import replace
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from knuthstudy.errors import BadInput
from knuthstudy.report.games import Game, caveat
from knuthstudy.rules.game import Rules
from knuthstudy.rules.openings import Opening, first_parts, openings_of
from knuthstudy.text.descriptions import strategy_name
from knuthstudy.text.measures import OF_PARTS, Measure
from knuthstudy.text.turns import read_code
from knuthstudy.tree.tree import Tree

MOST_SHOWN = 12  # unless the study has trees for more
TABLE_LETTERS, LEAST_LETTERS = 40, 6  # across the probes' columns of one table, and in one column


class Row(NamedTuple):
    """A row below the parts: its text for each probe that has a value, and the best of those."""

    name: str
    texts: dict[str, str]
    best: str


class FirstProbes(NamedTuple):
    """Every essentially different first probe, or none if there are too many; those shown; and their measures."""

    every: list[Opening]
    tables: list[list[Opening]]
    measures: list[Row]


def first_probes_of(game: Game) -> FirstProbes:
    """The first probes of the trees like the game's first, the best by each measure, and more by their largest part."""
    started = _by_first_probe(game)
    try:
        every = openings_of(game.rules)
    except BadInput:  # a list with few symmetries
        every = []
    own = [Opening(probe, first_parts(read_code(probe, game.rules), game.rules)) for probe in started]
    best = [(max if one.is_gain else min)(every, key=attrgetter(key)) for key, one in OF_PARTS.items() if every]
    shown = {opening.probe: opening for opening in own + best}
    for opening in sorted(every, key=attrgetter("largest_part")):
        if len(shown) < MOST_SHOWN:
            shown.setdefault(opening.probe, opening)
    measures = [_row(shown, key, measure) for key, measure in OF_PARTS.items()]
    if len(started) > 1:
        by = strategy_name(replace(game.entries[0].tree.strategy, first=None)) + caveat(started.values())
        measures.append(_row(started, "total_guesses", Measure(f"Total by {by}", ",")))
        measures.append(_row(started, "max_guesses", Measure(f"Worst by {by}", ",")))
    in_order = sorted(shown.values(), key=lambda opening: read_code(opening.probe, game.rules))
    return FirstProbes(every, _tables(in_order, game.rules), measures)


def _by_first_probe(game: Game) -> dict[str, Tree]:
    """The trees whose strategy is the first tree's, but for the first probe."""
    strategy = replace(game.entries[0].tree.strategy, first=None)
    trees = (tree for entry in reversed(game.entries) for tree in entry.trees)
    return {tree.first: tree for tree in trees if replace(tree.strategy, first=None) == strategy}


def _row(subjects: dict[str, Opening] | dict[str, Tree], key: str, measure: Measure) -> Row:
    form = measure.form.replace(".2f", ".1f")  # the columns are narrow
    texts = {probe: format(getattr(subject, key), form) for probe, subject in subjects.items()}
    best = (max if measure.is_gain else min)(texts, key=lambda probe: getattr(subjects[probe], key))
    return Row(measure.heading, texts, texts[best])


def _tables(openings: list[Opening], rules: Rules) -> list[list[Opening]]:
    """The fewest tables, of about equal width."""
    letters = max(LEAST_LETTERS, rules.pegs + 2, len(f"{rules.secret_count:,.1f}"))
    count = ceil(len(openings) / ((TABLE_LETTERS - rules.pegs) // letters))
    size = ceil(len(openings) / count)
    return [openings[start : start + size] for start in range(0, len(openings), size)]
