"""Other ways to read a game's replies, and other rules, under which a game that no code fits makes sense."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from knuthstudy.errors import BadInput
from knuthstudy.keywords import fields
from knuthstudy.play.pools import LISTED, parts_after, secrets_after
from knuthstudy.rules.game import History, Reply, Rules, Turn
from knuthstudy.rules.replies import turn_in_digits
from knuthstudy.run import Run
from knuthstudy.settings import GameKeywords
from knuthstudy.text.turns import possible
from knuthstudy.wording import counted, setting

SHOWN = 12  # codes, in a message

# Each convention's name, the words that introduce it, and its blacks and whites for the two numbers as given.
_NUMBERINGS = (
    ("swapped", "If the whites come first", lambda first, second: (second, first)),
    ("second-counts-hits", "If the second number includes the first", lambda first, second: (first, second - first)),
    ("first-counts-hits", "If the first number includes the second", lambda first, second: (second, first - second)),
)
# The same for other rules, with the field of `Rules` that is then true.
_VARIATIONS = (
    ("blacks-only", "If a reply tells only the blacks", "blacks_only"),
    ("repeats", "With repeats", "repeats"),
    ("leading-zero", "With a leading zero", "leading_zero"),
)


@dataclass(frozen=True)
class Convention:
    """A reading under which some codes fit the whole game."""

    name: str
    turns: list[str]  # as they are written under it
    pool_size: int
    pool: list[str]  # empty if there are over 100 codes
    message: str


def fitting_conventions(rules: Rules, history: History, run: Run) -> list[Convention]:
    """The conventions that fit. One whose game is too large to try is left out."""
    found = []
    for name, condition, changes, turns in _readings(rules, history):
        with suppress(BadInput):
            other = replace(rules, **changes)
            *earlier, (probe, reply) = possible(turns, other)
            if size := parts_after(other, tuple(earlier), probe, run).get(reply):
                pool = secrets_after(other, turns, None, run) if size <= LISTED else []
                written = [turn_in_digits(turn, other) for turn in turns]
                remedy = f"Use {_option_for(*changes)}" if changes else f"Give {' '.join(written)}"
                listed = f": {' '.join(pool[:SHOWN])}{' and more' * (size > SHOWN)}" if pool else ""
                message = f"{condition}, {counted(size, 'code')} would fit{listed}. {remedy}."
                found.append(Convention(name, written, size, pool, message))
    return found


def _readings(rules: Rules, history: History) -> Iterator[tuple[str, str, dict[str, Any], History]]:
    for name, condition, meant in () if rules.blacks_only else _NUMBERINGS:
        yield name, condition, {}, tuple(Turn(probe, Reply(*meant(*reply))) for probe, reply in history)
    for name, condition, field in _VARIATIONS:
        if not getattr(rules, field):
            yield name, condition, {field: True}, history


def _option_for(field: str) -> str:
    """The setting that makes a field of the rules true."""
    return setting(field, True) if field in fields(GameKeywords) else setting(f"no_{field}", False)
