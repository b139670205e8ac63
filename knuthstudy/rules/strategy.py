"""A strategy and its settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from knuthstudy.errors import BadInput
from knuthstudy.keywords import check_type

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


def check_cost_name(name: str) -> None:
    """Refuses a name that could not be shown, or would pass for a built-in strategy's or, in CSV, for a formula."""
    if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= MAX_NAME):
        raise BadInput(f"A Cost's name must be 1 to {MAX_NAME} printable characters, not {name!r:.80}.")
    if name.lstrip()[0] in "=+-@":
        raise BadInput(f"A spreadsheet would take the name {name!r} for a formula. Start a Cost's name with a letter.")
    if respelled(name) in (*STRATEGIES, IMPORTED.name):
        raise BadInput(f"{name!r} is the name of a built-in strategy. Give the Cost another.")


def respelled(text: str) -> str:
    """A name in lower case, with hyphens."""
    return text.strip().lower().replace("_", "-")
