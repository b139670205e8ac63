"""A strategy and its settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from knuthstudy.errors import BadInput
from knuthstudy.keywords import check_type

MAX_SEED = 2**63 - 1
MAX_NAME = 60
DEFAULT_WIDTH = 8
MAX_WIDTH = 1000
MAX_GUESSES = 255  # what the file's guess_count column holds


class Goal(StrEnum):
    """The figure of a whole tree that an exact strategy makes least."""

    TOTAL = "total"
    WORST_CASE = "worst case"


class Kind(NamedTuple):
    """What a strategy does. Code asks this, and never tests a strategy's name."""

    measure: str | None = None  # the figure by which it judges a probe
    settings: tuple[str, ...] = ()  # those that it takes, of the ones that not every strategy does
    goal: Goal | None = None
    proves: bool = False  # whether it tries every probe, so that a finished search is a proof

    @property
    def is_exact(self) -> bool:
        """Whether it judges a probe by whole subtrees, and not by the sizes of its parts."""
        return self.goal is not None


_TIED, _LIMITED = ("ties", "seed"), ("max_guesses", "time_limit")
KINDS = frozendict(
    {
        "knuth": Kind("largest_part", _TIED),
        "most-parts": Kind("part_count", _TIED),
        "expected-size": Kind("expected_size", _TIED),
        "entropy": Kind("entropy", _TIED),
        "simple": Kind(),
        "optimal": Kind("mean", _LIMITED, Goal.TOTAL, proves=True),
        "least-worst": Kind(None, _LIMITED, Goal.WORST_CASE, proves=True),
        "lookahead": Kind("mean", (*_LIMITED, "width"), Goal.TOTAL),
    }
)
STRATEGIES = tuple(KINDS)
ONE_STEP = tuple(name for name, kind in KINDS.items() if not kind.is_exact)
TIES = ("member", "lowest", "random", *ONE_STEP)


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

    @property
    def kind(self) -> Kind:
        """What it does."""
        return Kind("price", _TIED) if self.cost else KINDS.get(self.name, Kind())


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
