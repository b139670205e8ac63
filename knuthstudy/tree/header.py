"""A tree's settings and origin as JSON. A setting that came after the first release is left out at its default."""

from dataclasses import dataclass
from typing import Any

import msgspec

from knuthstudy.errors import BadInput
from knuthstudy.files import PathLike
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import IMPORTED, Prices, Strategy, check_cost_name
from knuthstudy.settings import make_strategy, with_settings
from knuthstudy.text.secret_lists import Listing, rules_of_list
from knuthstudy.version import __version__

FORMAT_VERSION = 2
HEADER_KEY = "knuthstudy"
_ALWAYS_WRITTEN = ("pegs", "symbols", "repeats", "name", "first", "pool_only", "max_guesses", "width")


@dataclass(frozen=True)
class Origin:
    """The search that made a tree, and what it proved."""

    search: str | None = None  # its version; None for an imported tree, and for a version 1 file
    finished: bool = True  # False if a time limit stopped an exact search
    lower_bound: int | None = None  # no strategy with these settings has a lower total, or for least-worst, worst case


class Header(msgspec.Struct):
    """The JSON in the file's key-value entry."""

    format_version: int
    rules: dict[str, Any]
    strategy: dict[str, Any]
    origin: Origin = Origin()
    package_version: str = ""


class RulesEntry(msgspec.Struct, forbid_unknown_fields=True):
    """The fields of `Rules`, with a list as text."""

    pegs: int = Rules.pegs
    symbols: str = Rules.symbols
    repeats: bool = True
    leading_zero: bool = True
    free_probes: bool = False
    blacks_only: bool = False
    secrets: list[str] | None = None


class CostEntry(msgspec.Struct, forbid_unknown_fields=True):
    """What identifies a user's prices."""

    digest: str
    summed: bool


class StrategyEntry(msgspec.Struct, forbid_unknown_fields=True):
    """The fields of `Strategy`."""

    name: str = Strategy.name
    first: str | None = None
    pool_only: bool = False
    max_guesses: int | None = None
    width: int | None = None
    ties: str = Strategy.ties
    seed: int | None = None
    cost: CostEntry | None = None


def metadata_of(rules: Rules, strategy: Strategy, origin: Origin) -> dict[str, str]:
    """The key-value entries of a tree's file."""
    header = Header(FORMAT_VERSION, rules_entry(rules), strategy_entry(strategy), origin, __version__)
    return {HEADER_KEY: msgspec.json.encode(header).decode()}


def header_in(metadata: dict[str, str], path: PathLike) -> tuple[int, Rules, Strategy, Origin]:
    """The format version, settings and origin in a file's key-value entries."""
    if HEADER_KEY not in metadata:
        raise BadInput(
            f"{path} is a Parquet file, but not a tree: it has no `{HEADER_KEY}` metadata. "
            "Give a file that `build` or `import` wrote."
        )
    try:
        entry = msgspec.json.decode(metadata[HEADER_KEY], type=dict[str, Any])
        if not (novelty := _novelty(entry)):
            header = msgspec.convert(entry, Header)
            rules = rules_from(header.rules)
            return header.format_version, rules, strategy_from(header.strategy, rules), header.origin
    except (msgspec.DecodeError, BadInput) as error:
        reason = str(error).partition(". ")[0].rstrip(".")
        raise BadInput(f"{path} has damaged metadata ({reason}). Build the tree again.") from error
    raise BadInput(
        f"{path} has {novelty}, which knuthstudy {__version__} does not know. "
        "Upgrade knuthstudy, or build the tree again."
    )


def _novelty(entry: dict[str, Any]) -> str | None:
    """What in a header only a later release can read. To ignore a rule would be to verify another game."""
    if (version := msgspec.convert(entry.get("format_version"), int)) not in range(1, FORMAT_VERSION + 1):
        return f"format version {version}"
    for key, kind in (("rules", RulesEntry), ("strategy", StrategyEntry)):
        if unknown := msgspec.convert(entry.get(key), dict).keys() - set(kind.__struct_fields__):
            return f"the setting `{min(unknown)}`"
    return None


def rules_entry(rules: Rules) -> dict[str, Any]:
    """The rules as plain values."""
    secrets = rules.first_secrets(None) if rules.secrets else None
    flags = rules.repeats, rules.leading_zero, rules.free_probes, rules.blacks_only
    return _written(RulesEntry(rules.pegs, rules.symbols, *flags, secrets))


def strategy_entry(strategy: Strategy) -> dict[str, Any]:
    """The strategy as plain values."""
    return _written(msgspec.convert(strategy, StrategyEntry, from_attributes=True))


def _written(entry: msgspec.Struct) -> dict[str, Any]:
    values, default = msgspec.to_builtins(entry), type(entry)()
    return {key: value for key, value in values.items() if key in _ALWAYS_WRITTEN or value != getattr(default, key)}


def rules_from(entry: object) -> Rules:
    """The rules that plain values describe. Raises BadInput or msgspec.ValidationError."""
    fields = msgspec.structs.asdict(msgspec.convert(entry, RulesEntry))
    secrets = fields.pop("secrets")
    return Rules(**fields) if secrets is None else rules_of_list(Listing(secrets), **fields)


def strategy_from(entry: object, rules: Rules) -> Strategy:
    """The strategy that plain values describe, if a command could have been given it. Raises as `rules_from` does."""
    settings = _written(msgspec.convert(entry, StrategyEntry))
    if settings == strategy_entry(IMPORTED):
        return IMPORTED
    name, cost = settings.pop("name"), settings.pop("cost", None)
    if cost is None:
        return make_strategy(rules, strategy=name, **settings)
    check_cost_name(name)
    return with_settings(Strategy(name, cost=Prices(**cost)), rules, settings)
