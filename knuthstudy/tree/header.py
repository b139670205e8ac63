"""Rules and strategies as JSON holds them. A setting that came after the first release is left out at its default."""

from typing import Any

import msgspec

from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import IMPORTED, Prices, Strategy, check_cost_name
from knuthstudy.settings import make_strategy, with_settings
from knuthstudy.text.secret_lists import Listing, rules_of_list

_ALWAYS_WRITTEN = ("pegs", "symbols", "repeats", "name", "first", "pool_only", "max_guesses", "width")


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
