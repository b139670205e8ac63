"""Keywords in; `Rules`, `Strategy` and `Run` out. An option is declared here, once."""

import os
import re
import sys
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache, partial
from typing import Annotated, Any, TypedDict, Unpack

from knuthstudy.errors import BadInput
from knuthstudy.keywords import Keyword, check_count, checked, grouped
from knuthstudy.rules import strategy as limits
from knuthstudy.rules.game import MAX_COLORS, MAX_PEGS, SYMBOLS, Rules
from knuthstudy.rules.strategy import DEFAULT_WIDTH, KINDS, TIES, Cost, Prices, Strategy, respelled
from knuthstudy.run import Run
from knuthstudy.text.color_names import named_colors
from knuthstudy.text.secret_lists import Listing, rules_of_list
from knuthstudy.text.turns import read_code
from knuthstudy.wording import setting
lazy from knuthstudy.rules.user_prices import tabulated

GAMES = {"bulls-and-cows": Rules(4, "0123456789", repeats=False), "super": Rules(5, SYMBOLS[:8])}
_RANGES = {"max_guesses": (1, limits.MAX_GUESSES), "width": (1, limits.MAX_WIDTH), "seed": (0, limits.MAX_SEED)}
_kept_rules = lru_cache(maxsize=16)(Rules)  # so that a loop of calls works out the replies only once


class GameKeywords(TypedDict, total=False):
    """The game options. One that is added here reaches Python, every command, the config and the study."""

    pegs: Annotated[int | None, Keyword(f"1 to {MAX_PEGS}. Default: 4.", "N")]
    colors: Annotated[
        int | str | list[str] | None, Keyword(f"2 to {MAX_COLORS}, or names such as red,blue,green. Default: 6.", "N")
    ]
    symbols: Annotated[str | None, Keyword("The colours in order, such as RGBYOP. Default: 1-9, then A-Z.", "TEXT")]
    no_repeats: Annotated[bool | None, Keyword("No code repeats a colour.", opposite="repeats")]
    no_leading_zero: Annotated[bool | None, Keyword("No code starts with 0.", opposite="leading_zero")]
    secrets: Annotated[
        str | os.PathLike[str] | Collection[str] | None,
        Keyword("Only these codes exist: a file, one per line.", "FILE"),
    ]
    free_probes: Annotated[
        bool | None, Keyword("The limits above apply only to the secret, not to probes.", opposite="no_free_probes")
    ]
    blacks_only: Annotated[bool | None, Keyword("A reply tells only the blacks.", opposite="whites")]
    game: Annotated[str | None, Keyword("bulls-and-cows or super.", "NAME")]


class StrategyKeywords(TypedDict, total=False):
    """The strategy options. One that is added here reaches Python, every command, the config and the study."""

    strategy: Annotated[str | Cost | None, Keyword(f"{', '.join(KINDS)}. Default: knuth.", "NAME")]
    first: Annotated[
        str | int | list[int | str] | None, Keyword("The first probe. Default: the strategy's choice.", "CODE")
    ]
    pool_only: Annotated[bool | None, Keyword("Play only codes that could be the secret.", opposite="any_probe")]
    max_guesses: Annotated[int | None, Keyword("Always win within K guesses (optimal, least-worst, lookahead).", "K")]
    width: Annotated[int | None, Keyword(f"Probes that lookahead tries at a node. Default: {DEFAULT_WIDTH}.", "W")]
    ties: Annotated[
        str | None, Keyword("Breaks ties: member, lowest, random or a second strategy. Default: member.", "RULE")
    ]
    seed: Annotated[int | None, Keyword("Picks the order of random ties. Default: 0.", "N")]


class WorkerKeywords(TypedDict, total=False):
    """What every search takes."""

    jobs: Annotated[int | None, Keyword("Workers. Default: all usable cores.", "N")]


class RunKeywords(WorkerKeywords, total=False):
    """What a search by any one strategy takes. These are also keys of the config."""

    time_limit: Annotated[
        float | str | None, Keyword("Stop an exact search with its best so far: 90, 90s, 20m or 2h.", "TIME")
    ]


class ClusterKeywords(RunKeywords, total=False):
    """What a job that can be spread over machines takes."""

    scheduler: Annotated[str | None, Keyword("Run on the Dask cluster at this address.", "ADDRESS")]


class BuildRunKeywords(ClusterKeywords, total=False):
    """What the search for a whole tree takes."""

    no_shortcuts: Annotated[bool | None, Keyword("Turn off shortcuts, as a slow check. The tree is the same.")]


class BuildKeywords(GameKeywords, StrategyKeywords, BuildRunKeywords):
    """The options of `knuthstudy build`."""


class ConfirmKeywords(GameKeywords, StrategyKeywords, ClusterKeywords):
    """The options of `knuthstudy confirm`."""


def settings_of(*size: int, **keywords: Unpack[BuildKeywords]) -> tuple[Rules, Strategy, Run]:
    """What the keywords of a build describe."""
    game, settings, run = grouped(keywords, GameKeywords, StrategyKeywords, BuildRunKeywords)
    rules = make_rules(*size, **game)
    strategy = make_strategy(rules, **settings)
    return rules, strategy, make_run(strategy, **run)


def make_rules(*size: int, **keywords: Unpack[GameKeywords]) -> Rules:
    """The rules that the game options describe. What they leave open comes from `game`, the list, or 4x6."""
    by_position: dict[str, Any] = dict(zip(("pegs", "colors"), size, strict=False))
    if len(by_position) < len(size) or not by_position.keys().isdisjoint(keywords):
        raise BadInput("Give each setting once, and any after pegs and colors by its keyword.")
    given = checked({**by_position, **keywords}, GameKeywords)
    game, (colors, symbols, names) = given.get("game"), _colors_given(given.get("colors"), given.get("symbols"))
    if game is not None and game.lower() not in GAMES:
        raise BadInput(f"There is no game {game!r}. Choose from: {', '.join(GAMES)}.")
    base = _kept_rules() if game is None else GAMES[game.lower()]
    listing = Listing(given["secrets"]) if "secrets" in given else None
    usual = listing if listing and game is None else base
    if colors is not None:
        check_count(setting("colors"), colors, 2, MAX_COLORS)
    if symbols is None:
        symbols = usual.symbols if colors in (None, len(usual.symbols)) else SYMBOLS[:colors]
    rules = (partial(rules_of_list, listing) if listing else _kept_rules)(
        given.get("pegs", usual.pegs),
        symbols,
        repeats=not given.get("no_repeats", not base.repeats),
        leading_zero=not given.get("no_leading_zero"),
        free_probes=bool(given.get("free_probes")),
        blacks_only=bool(given.get("blacks_only")),
    )
    if colors not in (None, rules.colors):
        raise BadInput(f"The symbols {symbols} are {rules.colors} colours, not {colors}. Give only one of the two.")
    return replace(rules, color_names=names) if names else rules


def _colors_given(colors: Any, symbols: str | None) -> tuple[int | None, str | None, tuple[str, ...]]:
    """The number of colours, their symbols and their names, as far as these two options give them."""
    if not isinstance(colors, str | list | tuple):
        return colors, symbols, ()
    text = colors if isinstance(colors, str) else ",".join(map(str, colors))
    if re.fullmatch(r" *[+-]?[0-9]{1,18} *", text):  # a command line gives even a number as text
        return int(text), symbols, ()
    named = named_colors(text)
    return len(named), symbols or "".join(named), tuple(named.values())


def make_strategy(rules: Rules, **keywords: Unpack[StrategyKeywords]) -> Strategy:
    """The strategy that the strategy options describe, checked against the rules."""
    given = checked(keywords, StrategyKeywords)
    chosen = given.pop("strategy", "knuth")
    if not isinstance(chosen, Cost):
        return with_settings(Strategy(strategy_named(chosen)), rules, given)
    digest, table = tabulated(chosen.name, chosen.prices, summed := bool(chosen.summed), rules)
    return with_settings(Strategy(chosen.name, cost=Prices(digest, summed, table)), rules, given)


def with_settings(strategy: Strategy, rules: Rules, settings: dict[str, Any]) -> Strategy:
    """A bare strategy with the other strategy options, checked."""
    given = checked(settings, StrategyKeywords)
    _check_suited(given, strategy)
    if "width" in strategy.kind.settings:
        given.setdefault("width", DEFAULT_WIDTH)
    given["ties"] = _ties_named(given.get("ties", "member"), strategy.name)
    if given["ties"] == "random":
        given.setdefault("seed", 0)
    elif "seed" in given:
        raise BadInput(f"{setting('seed')} only orders random ties. Add {setting('ties', 'random')}.")
    for key, (least, most) in _RANGES.items():
        if key in given:
            check_count(setting(key), given[key], least, most)
            given[key] = int(given[key])
    if "first" in given:
        given["first"] = rules.text(read_code(given["first"], rules))
    return replace(strategy, pool_only=bool(given.pop("pool_only", False)), **given)


def strategy_named(text: str) -> str:
    """The name of the strategy that the text spells, in either case and with `-` or `_`."""
    if (name := respelled(text)) not in KINDS:
        raise BadInput(f"There is no strategy {text!r}. Choose from: {', '.join(KINDS)}.")
    return name


def unsuited(strategy: Strategy) -> set[str]:
    """The settings that only other strategies take."""
    return {key for kind in KINDS.values() for key in kind.settings} - {*strategy.kind.settings}


def _check_suited(keys: Collection[str], strategy: Strategy) -> None:
    if key := next(filter(unsuited(strategy).__contains__, keys), None):
        takers = " or ".join(setting("strategy", name) for name, kind in KINDS.items() if key in kind.settings)
        raise BadInput(f"{strategy.name} takes no {setting(key)}. Use {takers}.")


def _ties_named(text: str, strategy: str) -> str:
    """The rule that the text spells. The strategy's own cost breaks no tie, and nor does that of `simple`."""
    if (name := respelled(text)) not in TIES:
        raise BadInput(f"There is no rule {text!r} for ties. Choose from: {', '.join(TIES)}.")
    return "member" if name in (strategy, "simple") else name


def make_run(strategy: Strategy, **keywords: Unpack[BuildRunKeywords]) -> Run:
    """The run that the options describe, for a search by the strategy."""
    given = checked(keywords, BuildRunKeywords)
    _check_suited(given, strategy)
    if "time_limit" in given:
        given["time_limit"] = _seconds(given["time_limit"])
    return Run(shortcuts=not given.pop("no_shortcuts", False), **given)


def _seconds(limit: float | str) -> float:
    """The seconds in a number, or in text such as `90`, `90s`, `20m` or `1.5h`."""
    if isinstance(limit, str):
        typed = re.fullmatch(r"([0-9]*\.?[0-9]+) ?([smh]?)", limit.strip().lower())
        seconds = float(typed[1]) * {"m": 60, "h": 3600}.get(typed[2], 1) if typed else 0
    else:
        seconds = limit
    if not 0 < seconds <= sys.float_info.max:
        wanted = "a time above zero, such as 90, 90s, 20m or 2h"
        raise BadInput(f"{setting('time_limit')} must be {wanted}, not {limit!r:.60}.")
    return float(seconds)
