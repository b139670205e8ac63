"""A strategy and its settings."""

from dataclasses import dataclass
from typing import Annotated, TypedDict, Unpack

from knuthstudy.errors import BadInput
from knuthstudy.keywords import Keyword, check_suited, checked
from knuthstudy.rules.game import Rules, check_count
from knuthstudy.rules.reading import read_code
from knuthstudy.wording import setting

ONE_STEP = ("knuth", "most-parts", "expected-size", "entropy", "simple")
EXACT = ("optimal", "lookahead")
STRATEGIES = ONE_STEP + EXACT
DEFAULT_WIDTH = 8
MAX_WIDTH = 1000
MAX_GUESSES = 255  # what the file's guess_count column holds


@dataclass(frozen=True)
class Strategy:
    """How probes are chosen. A tree read from text has the name `imported`."""

    name: str = "knuth"
    first: str | None = None
    pool_only: bool = False
    max_guesses: int | None = None
    width: int | None = None


class StrategyKeywords(TypedDict, total=False):
    """The strategy options. One that is added here reaches Python, every command, the config and the study."""

    strategy: Annotated[str | None, Keyword(f"{', '.join(STRATEGIES)}. Default: knuth.", "NAME")]
    first: Annotated[
        str | int | list[int | str] | None, Keyword("The first probe. Default: the strategy's choice.", "CODE")
    ]
    pool_only: Annotated[bool | None, Keyword("Play only codes that could be the secret.", opposite="any_probe")]
    max_guesses: Annotated[int | None, Keyword("Always win within K (optimal and lookahead).", "K", strategies=EXACT)]
    width: Annotated[
        int | None,
        Keyword(f"Probes that lookahead tries at a node. Default: {DEFAULT_WIDTH}.", "W", strategies=("lookahead",)),
    ]


def make_strategy(rules: Rules, **keywords: Unpack[StrategyKeywords]) -> Strategy:
    """The strategy that the strategy options describe, checked against the rules."""
    given = checked(keywords, StrategyKeywords)
    name = strategy_named(given.pop("strategy", "knuth"))
    check_suited(given, StrategyKeywords, name)
    if name == "lookahead":
        given.setdefault("width", DEFAULT_WIDTH)
    for key, most in (("max_guesses", MAX_GUESSES), ("width", MAX_WIDTH)):
        if key in given:
            check_count(setting(key), given[key], 1, most)
            given[key] = int(given[key])
    if "first" in given:
        given["first"] = rules.text(read_code(given["first"], rules))
    return Strategy(name, pool_only=bool(given.pop("pool_only", False)), **given)


def strategy_named(text: str) -> str:
    """The name of the strategy that the text spells, in either case and with `-` or `_`."""
    name = text.lower().replace("_", "-")
    if name not in STRATEGIES:
        raise BadInput(f"There is no strategy {text!r}. Choose from: {', '.join(STRATEGIES)}.")
    return name
