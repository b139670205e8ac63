"""A strategy and its settings."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypedDict, Unpack

from knuthstudy.errors import BadInput
from knuthstudy.keywords import Keyword, check_suited, check_type, checked
from knuthstudy.rules.game import Rules, check_count
from knuthstudy.rules.reading import read_code
from knuthstudy.wording import setting
lazy from knuthstudy.rules.user_prices import tabulated

PRICED = ("knuth", "most-parts", "expected-size", "entropy")
ONE_STEP = (*PRICED, "simple")
PROVING = ("optimal", "least-worst")  # these try every probe
EXACT = (*PROVING, "lookahead")
STRATEGIES = ONE_STEP + EXACT
TIES = ("member", "lowest", "random", *ONE_STEP)
MAX_SEED = 2**63 - 1
MAX_NAME = 60
DEFAULT_WIDTH = 8
MAX_WIDTH = 1000
MAX_GUESSES = 255  # what the file's guess_count column holds


@dataclass(frozen=True)
class Cost:
    """A one-step strategy of your own, such as `Cost("cubes", lambda sizes: sizes**3)`.

    `prices` takes a NumPy array of part sizes, from 1 up, and gives an integer for each. The probe played is the one
    whose parts have the least sum of prices, or with `summed=False` the least maximum.
    """

    name: str
    prices: Callable[[Any], Any]
    summed: bool = True

    def __post_init__(self) -> None:
        check_cost_name(self.name)
        check_type("summed", self.summed, [bool])
        if not callable(self.prices):
            raise BadInput(f"The prices of {self.name!r} must be a function, such as `lambda sizes: sizes**3`.")


@dataclass(frozen=True)
class Prices:
    """What a `Cost` gives in one game. `costs.cost_of` reads the table, which a tree's file does not keep."""

    digest: str
    summed: bool
    table: bytes | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Strategy:
    """How probes are chosen. A user's `Cost` gives its name, and a tree read from text has the name `imported`.

    `ties` is `member`, `lowest`, `random` or another priced strategy. Only `random` has a `seed`.
    """

    name: str = "knuth"
    first: str | None = None
    pool_only: bool = False
    max_guesses: int | None = None
    width: int | None = None
    ties: str = "member"
    seed: int | None = None
    cost: Prices | None = None


IMPORTED = Strategy("imported")


class StrategyKeywords(TypedDict, total=False):
    """The strategy options. One that is added here reaches Python, every command, the config and the study."""

    strategy: Annotated[str | Cost | None, Keyword(f"{', '.join(STRATEGIES)}. Default: knuth.", "NAME")]
    first: Annotated[
        str | int | list[int | str] | None, Keyword("The first probe. Default: the strategy's choice.", "CODE")
    ]
    pool_only: Annotated[bool | None, Keyword("Play only codes that could be the secret.", opposite="any_probe")]
    max_guesses: Annotated[
        int | None, Keyword("Always win within K guesses (optimal, least-worst, lookahead).", "K", strategies=EXACT)
    ]
    width: Annotated[
        int | None,
        Keyword(f"Probes that lookahead tries at a node. Default: {DEFAULT_WIDTH}.", "W", strategies=("lookahead",)),
    ]
    ties: Annotated[
        str | None,
        Keyword("Breaks ties: member, lowest, random or a second strategy. Default: member.", "RULE", "", PRICED),
    ]
    seed: Annotated[int | None, Keyword("Picks the order of random ties. Default: 0.", "N", strategies=PRICED)]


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
    check_suited(
        {key for key in given if not (strategy.cost and key in ("ties", "seed"))}, StrategyKeywords, strategy.name
    )
    if strategy.name == "lookahead":
        given.setdefault("width", DEFAULT_WIDTH)
    given["ties"] = _ties_named(given.get("ties", "member"), strategy.name)
    if given["ties"] == "random":
        given.setdefault("seed", 0)
    elif "seed" in given:
        raise BadInput(f"{setting('seed')} only orders random ties. Add {setting('ties', 'random')}.")
    for key, least, most in (("max_guesses", 1, MAX_GUESSES), ("width", 1, MAX_WIDTH), ("seed", 0, MAX_SEED)):
        if key in given:
            check_count(setting(key), given[key], least, most)
            given[key] = int(given[key])
    if "first" in given:
        given["first"] = rules.text(read_code(given["first"], rules))
    return replace(strategy, pool_only=bool(given.pop("pool_only", False)), **given)


def strategy_named(text: str) -> str:
    """The name of the strategy that the text spells, in either case and with `-` or `_`."""
    if (name := _respelled(text)) not in STRATEGIES:
        raise BadInput(f"There is no strategy {text!r}. Choose from: {', '.join(STRATEGIES)}.")
    return name


def check_cost_name(name: str) -> None:
    """Refuses a name that could not be shown, or would pass for a built-in strategy's or, in CSV, for a formula."""
    if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= MAX_NAME):
        raise BadInput(f"A Cost's name must be 1 to {MAX_NAME} printable characters, not {name!r:.80}.")
    if name.lstrip()[0] in "=+-@":
        raise BadInput(f"A spreadsheet would take the name {name!r} for a formula. Start a Cost's name with a letter.")
    if _respelled(name) in (*STRATEGIES, IMPORTED.name):
        raise BadInput(f"{name!r} is the name of a built-in strategy. Give the Cost another.")


def _ties_named(text: str, strategy: str) -> str:
    """The rule that the text spells. The strategy's own cost breaks no tie, and nor does that of `simple`."""
    if (name := _respelled(text)) not in TIES:
        raise BadInput(f"There is no rule {text!r} for ties. Choose from: {', '.join(TIES)}.")
    return "member" if name in (strategy, "simple") else name


def _respelled(text: str) -> str:
    return text.strip().lower().replace("_", "-")
