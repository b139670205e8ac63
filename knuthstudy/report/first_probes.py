"""The first probes that the report compares, in tables narrow enough for a phone and for paper."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from operator import attrgetter

from knuthstudy.errors import BadInput
from knuthstudy.report.games import Game, warning_for
from knuthstudy.rules.game import Rules
from knuthstudy.rules.openings import Opening, first_parts, openings_of
from knuthstudy.text.descriptions import strategy_name
from knuthstudy.text.measures import OF_PARTS, Measure
from knuthstudy.tree.tree import Tree

MOST_COLUMNS = 12  # unless the study has trees for more
TABLE_LETTERS, LEAST_LETTERS = 40, 6  # across the probes' columns of one table, and in one column

type MeasureRow = tuple[str, dict[str, str], str]  # its heading, its text for each probe that has one, and the best


def all_of(rules: Rules) -> list[Opening]:
    """Every essentially different first probe, or none if there are too many."""
    try:
        return openings_of(rules)
    except BadInput:  # a list with few symmetries
        return []


def shown_of(game: Game, every: list[Opening]) -> list[Opening]:
    """The first probes of the trees like the game's first, the best by each measure, and more by their largest part."""
    own = [Opening(probe, first_parts(game.rules.code(probe), game.rules)) for probe in _by_first_probe(game)]
    best = [(max if one.is_gain else min)(every, key=attrgetter(key)) for key, one in OF_PARTS.items() if every]
    shown = {opening.probe: opening for opening in own + best}
    for opening in sorted(every, key=attrgetter("largest_part")):
        if len(shown) < MOST_COLUMNS:
            shown.setdefault(opening.probe, opening)
    return sorted(shown.values(), key=lambda opening: game.rules.code(opening.probe))


def measures(game: Game, shown: list[Opening]) -> Iterator[MeasureRow]:
    """The rows below the parts: the measures of these probes, and what the trees that start with them take."""
    for key, measure in OF_PARTS.items():
        yield _row({opening.probe: opening for opening in shown}, key, measure)
    if len(started := _by_first_probe(game)) > 1:
        by = strategy_name(replace(game.entrants[0].tree.strategy, first=None)) + warning_for(started.values())
        yield _row(started, "total_guesses", Measure(f"Total by {by}", ","))
        yield _row(started, "max_guesses", Measure(f"Worst by {by}", ","))


def _by_first_probe(game: Game) -> dict[str, Tree]:
    """The trees whose strategy is the first tree's, but for the first probe."""
    strategy = replace(game.entrants[0].tree.strategy, first=None)
    trees = (tree for entrant in reversed(game.entrants) for tree in entrant.trees)
    return {tree.first: tree for tree in trees if replace(tree.strategy, first=None) == strategy}


def _row(subjects: dict[str, Opening] | dict[str, Tree], key: str, measure: Measure) -> MeasureRow:
    form = measure.form.replace(".2f", ".1f")  # the columns are narrow
    texts = {probe: format(getattr(subject, key), form) for probe, subject in subjects.items()}
    best = (max if measure.is_gain else min)(texts, key=lambda probe: getattr(subjects[probe], key))
    return measure.heading, texts, texts[best]


def columns(count: int, rules: Rules) -> int:
    """The probes in each table, for the fewest tables of about equal width."""
    letters = max(LEAST_LETTERS, rules.pegs + 2, len(f"{rules.secret_count:,.1f}"))
    return ceil(count / ceil(count / ((TABLE_LETTERS - rules.pegs) // letters)))
