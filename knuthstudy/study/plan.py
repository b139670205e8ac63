"""What a study covers: the `[study]` table of the config, and the cases that it stands for."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import inf
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any, NamedTuple, TypedDict

from knuthstudy.errors import BadInput
from knuthstudy.files import expanded
from knuthstudy.keywords import Keyword, check_count, check_type, checked, grouped
from knuthstudy.rules.game import MAX_COLORS, MAX_PEGS, Rules
from knuthstudy.rules.openings import openings_of
from knuthstudy.rules.strategy import ONE_STEP, STRATEGIES, Cost, Strategy
from knuthstudy.settings import GAMES, GameKeywords, RunKeywords, StrategyKeywords, make_rules, make_run, make_strategy
from knuthstudy.wording import setting

Keywords = dict[str, Any]
OWN, SHAPES = "own", "shapes"  # the strategy's own first probe, and the lowest of each shape
SMALLEST_GAME = Rules(1, "12")
MOST_SEEDS = 10_000
OPTION_WIDTH = 200  # cuts a list of secrets short

_SEEDS = re.compile(r"([0-9]{1,20})(?: ?[-\u2013] ?([0-9]{1,20}))?")
_RANGE = r"([0-9]{1,3})(?:-([0-9]{1,3}))?"
_SIZES = re.compile(rf"{_RANGE} ?[x\u00d7] ?{_RANGE}(,?[ -](?:without|no)[ -]repeats)?")


class GridKeywords(TypedDict, total=False):
    """Games by strategies by first probes."""

    games: Annotated[list[str | Keywords] | str | None, Keyword("Names, sizes or game options. Default: 4x6.")]
    strategies: Annotated[
        list[str | Cost | Keywords] | str | Cost | None, Keyword("Names or strategy options. Default: knuth.")
    ]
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
    {"games": ["2-3x2-10", "4x2-10", "5x2-7", "6x2-5", "bulls-and-cows"], "strategies": "least-worst"},
    {"games": ["2-3x2-10", "4x2-7", "5x2-5", "6x2-3"], "strategies": "optimal"},
]


class Case(NamedTuple):
    """A game and a strategy that go together, and its options for `build`."""

    rules: Rules
    strategy: Strategy
    time_limit: float | None
    options: str


class Failure(NamedTuple):
    """A case that has no result: its options for `build`, and why."""

    case: str
    reason: str


@dataclass
class StudyPlan:
    """The report's title, the cases in order, those that cannot be run, and the files that were read."""

    title: str
    cases: list[Case] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    inputs: set[str] = field(default_factory=set)


def make_plan(table: Mapping[str, Any], home: Path = Path()) -> StudyPlan:
    """The plan that the keys of `[study]` describe, with paths taken from the folder `home`.

    A misspelt key, game or strategy, or a bad list of secrets, is refused before any work.
    """
    own = checked(table, StudyKeywords)
    plan, also = StudyPlan(own.pop("title", TITLE)), _entries(own.pop("also", None) or None, "also", [], dict)
    cases: dict[tuple[Rules, Strategy], Case] = {}
    for grid in [own, *also] if own else (also or STANDARD):
        entries = _entries(checked(grid, GridKeywords).get("games"), "games", ["4x6"], str, dict)
        games = [*_games_named(entry, home) for entry in entries]
        plan.inputs |= {game["secrets"] for game in games if isinstance(game.get("secrets"), str)}
        for case in _cases_in(grid, games):
            if isinstance(case, Failure):
                plan.failures.append(case)
                continue
            # A case that is listed twice keeps its first place, and its longer time limit.
            rival = cases.get((case.rules, case.strategy), case)
            cases[case.rules, case.strategy] = max(rival, case, key=lambda each: each.time_limit or inf)
    plan.cases = list(cases.values())
    return plan


def _cases_in(grid: Mapping[str, Any], games: list[Keywords]) -> Iterator[Case | Failure]:
    entries = _entries(grid.get("strategies"), "strategies", ["knuth"], str, dict, Cost)
    strategies = [*_strategies_named(entry) for entry in entries]
    firsts = _entries(grid.get("first"), "first", [OWN], str)
    for game in games:
        options = _options(game)
        try:
            rules = make_rules(**game)
        except BadInput as error:
            if "secrets" in game:
                raise
            yield Failure(options, str(error))
            continue
        probes = [*_probes_named(first, rules) for first in firsts]
        for (strategy, time_limit), first in product(strategies, probes):
            case = f"{options} {_options(strategy | {'first': first})}".strip()
            try:
                yield Case(rules, make_strategy(rules, **strategy, first=first), time_limit, case)
            except BadInput as error:
                yield Failure(case, str(error))


def _options(keywords: Keywords) -> str:
    given = {key: value for key, value in keywords.items() if value is not None and value is not False}
    if isinstance(given.get("strategy"), Cost):
        given["strategy"] = given["strategy"].name
    return " ".join(shorten(setting(key, value), OPTION_WIDTH) for key, value in given.items())


def _entries(value: Any, key: str, default: list[str], *types: type) -> list[Any]:
    """A key's list, each entry of one of the types. A lone entry is a list of one."""
    entries = default if value is None else [*value] if isinstance(value, list | tuple) else [value]
    if value is not None and not entries:
        raise BadInput(f"The study's list of {key} is empty. Add to it, or remove the key.")
    for number, entry in enumerate(entries):
        check_type(f"{key}[{number}]", entry, types)
    return entries


def _games_named(entry: str | Keywords, home: Path) -> list[Keywords]:
    """The game options of each game that an entry stands for. In a table, `game` takes sizes too."""
    options = checked({"game": entry} if isinstance(entry, str) else entry, GameKeywords)
    if isinstance(options.get("secrets"), str | os.PathLike):
        options["secrets"] = str(home / expanded(options["secrets"]))
    if (game := options.pop("game", None)) is None:
        return [options]
    name = " ".join(game.lower().split())
    if name.replace(" ", "-") in GAMES:
        return [{"game": name.replace(" ", "-")} | options]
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
    games = [
        {"pegs": pegs, "colors": colors, "no_repeats": bool(sizes[5])} | options for pegs, colors in product(*spans)
    ]
    return [game for game in games if _can_exist(game)] or games[-1:]  # if none can, one is left to say why


def _can_exist(game: Keywords) -> bool:
    try:
        make_rules(**game)
    except BadInput:
        return False
    return True


def _strategies_named(entry: str | Cost | Keywords) -> Iterator[tuple[Keywords, float | None]]:
    """The entry's strategy options for each of its seeds, and its time limit."""
    options = {**entry} if isinstance(entry, Mapping) else {"strategy": entry}
    for seed in _seeds(options.pop("seed", None)):
        strategy, run = grouped(options | ({} if seed is None else {"seed": seed}), StrategyKeywords, RunKeywords)
        if "first" in strategy or "jobs" in run:
            raise BadInput("An entry of `strategies` takes neither `first` nor `jobs`. Set them beside the list.")
        made = make_strategy(SMALLEST_GAME, **strategy)  # what is refused here is wrong in every game
        yield strategy, make_run(made, **run).time_limit


def _seeds(value: Any) -> Sequence[Any]:
    """The seeds in a list, a range, or text such as `0-99`, which includes both ends."""
    seeds = value if isinstance(value, list | tuple | range) else [value]
    if isinstance(value, str):
        span = _SEEDS.fullmatch(value.strip())
        seeds = range(int(span[1]), int(span[2] or span[1]) + 1) if span else []
    if not seeds or seeds[MOST_SEEDS:]:
        raise BadInput(
            f'`seed` must be a number, a list, or a range such as "0-99", '
            f"with 1 to {MOST_SEEDS:,} seeds, not {value!r:.60}."
        )
    return seeds


def _probes_named(first: str, rules: Rules) -> Sequence[str | None]:
    if first.lower() == SHAPES:
        return [opening.probe for opening in openings_of(rules)]
    return [None if first.lower() == OWN else first]
