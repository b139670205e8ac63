"""What a study covers: the `[study]` table of the config, and the cases that it stands for."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Annotated, Any, NamedTuple, TypedDict

from knuthstudy.errors import BadInput
from knuthstudy.keywords import Keyword, check_type, checked, grouped
from knuthstudy.rules.game import GAMES, MAX_COLORS, MAX_PEGS, GameKeywords, Rules, check_count
from knuthstudy.rules.strategy import ONE_STEP, STRATEGIES, StrategyKeywords, make_strategy
from knuthstudy.solver.run import RunKeywords, make_run
from knuthstudy.wording import setting

Keywords = dict[str, Any]
OWN, SHAPES = "own", "shapes"  # the strategy's own first probe, and the lowest of each shape

_RANGE = r"([0-9]{1,3})(?:-([0-9]{1,3}))?"
_SIZES = re.compile(rf"{_RANGE} ?[x\u00d7] ?{_RANGE}(,?[ -](?:without|no)[ -]repeats)?")


class GridKeywords(TypedDict, total=False):
    """Games by strategies by first probes."""

    games: Annotated[list[str | Keywords] | str | None, Keyword("Names, sizes or game options. Default: 4x6.")]
    strategies: Annotated[list[str | Keywords] | str | None, Keyword("Names or strategy options. Default: knuth.")]
    first: Annotated[list[str] | str | None, Keyword("Codes, `shapes` or `own`. Default: own.")]


class StudyKeywords(GridKeywords, total=False):
    """The keys of `[study]`. With no grid at all, it is the standard study."""

    title: Annotated[str | None, Keyword("The report's title.")]
    also: Annotated[list[GridKeywords] | None, Keyword("Further grids.")]


TITLE = "How many guesses does Mastermind take?"
STANDARD: list[GridKeywords] = [
    {"games": "4x6", "strategies": [*STRATEGIES, {"strategy": "optimal", "max_guesses": 5}]},
    {"games": "4x6", "first": SHAPES},
    {"games": ["bulls-and-cows", "5x8"], "strategies": [*ONE_STEP]},
    {"games": ["2-5x2-10", "6x2-8"]},
]


class Case(NamedTuple):
    """One game, strategy and first probe, as asked for. They may turn out not to go together."""

    game: Keywords
    strategy: Keywords
    time_limit: float | None
    first: str

    def __str__(self) -> str:
        keywords = self.game | self.strategy | {"first": self.first != OWN and self.first}
        return " ".join(setting(key, value) for key, value in keywords.items() if value)


class StudyPlan(NamedTuple):
    """The report's title, and the cases in order."""

    title: str
    cases: list[Case]


def make_plan(table: Mapping[str, Any]) -> StudyPlan:
    """The plan that the keys of `[study]` describe. A misspelt key, game or strategy is refused before any work."""
    own = checked(table, StudyKeywords)
    title, also = own.pop("title", TITLE), _entries(own.pop("also", None) or None, "also", [], dict)
    grids = [own, *also] if own else (also or STANDARD)
    return StudyPlan(title, [case for grid in grids for case in _cases_in(checked(grid, GridKeywords))])


def _cases_in(grid: Keywords) -> Iterator[Case]:
    games = [game for name in _entries(grid.get("games"), "games", ["4x6"], str, dict) for game in _games_named(name)]
    strategies = map(_strategy_named, _entries(grid.get("strategies"), "strategies", ["knuth"], str, dict))
    firsts = _entries(grid.get("first"), "first", [OWN], str)
    for game, (strategy, time_limit), first in product(games, strategies, firsts):
        yield Case(game, strategy, time_limit, first.lower() if first.lower() in (OWN, SHAPES) else first)


def _entries(value: Any, key: str, default: list[str], *types: type) -> list[Any]:
    """A key's list, each entry of one of the types. A lone text is a list of one."""
    entries = default if value is None else [value] if isinstance(value, str) else [*value]
    if value is not None and not entries:
        raise BadInput(f"The study's list of {key} is empty. Add to it, or remove the key.")
    for number, entry in enumerate(entries):
        check_type(f"{key}[{number}]", entry, types)
    return entries


def _games_named(game: str | Keywords) -> list[Keywords]:
    if not isinstance(game, str):
        return [checked(game, GameKeywords)]
    name = " ".join(game.lower().split())
    if name.replace(" ", "-") in GAMES:
        return [{"game": name.replace(" ", "-")}]
    sizes = _SIZES.fullmatch(name)
    spans = [range(int(sizes[n]), int(sizes[n + 1] or sizes[n]) + 1) for n in (1, 3)] if sizes else []
    if not (sizes and all(spans)):
        raise BadInput(
            f"The study names no game by {game!r}. "
            f'Write "4x6", "4x8 without repeats", ranges as "3-5x2-8", or one of: {", ".join(GAMES)}.'
        )
    for span, noun, most in zip(spans, ("pegs", "colours"), (MAX_PEGS, MAX_COLORS), strict=True):
        if len(span) > 1:
            check_count(f"In {game!r}, the most {noun}", span[-1], 1, most)
    return [{"pegs": pegs, "colors": colors, "no_repeats": bool(sizes[5])} for pegs, colors in product(*spans)]


def _strategy_named(entry: str | Keywords) -> tuple[Keywords, float | None]:
    """The entry's strategy options, and its time limit."""
    strategy, run = grouped({"strategy": entry} if isinstance(entry, str) else entry, StrategyKeywords, RunKeywords)
    if "first" in strategy or "jobs" in run:
        raise BadInput("An entry of `strategies` takes neither `first` nor `jobs`. Set them beside the list.")
    name = make_strategy(Rules(), **strategy).name  # only the first probe depends on the rules
    return strategy, make_run(name, **run).time_limit
