"""When no code fits: whether the game follows another convention, and which single reply could be the slip."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.play.ranking import parts_after
from knuthstudy.rules.game import MAX_CODES, History, Reply, Rules, Turn
from knuthstudy.rules.replies import in_digits, turn_in_digits
from knuthstudy.run import Run
from knuthstudy.text.turns import possible
from knuthstudy.wording import counted, setting
lazy from knuthstudy.solver.node import lowest_codes

MOST_LISTED = 100  # the most codes that an answer lists
SHOWN = 12  # codes, in a message

# Each convention's name, the words that introduce it, and its blacks and whites for the two numbers as given.
_NUMBERINGS = (
    ("swapped", "If the whites come first", lambda first, second: (second, first)),
    ("second-counts-hits", "If the second number includes the first", lambda first, second: (first, second - first)),
    ("first-counts-hits", "If the first number includes the second", lambda first, second: (second, first - second)),
)
# The same for other rules, with the field of `Rules` that is then true, and the setting that makes it so.
_VARIATIONS = (
    ("blacks-only", "If a reply tells only the blacks", "blacks_only", ("blacks_only", True)),
    ("repeats", "With repeats", "repeats", ("no_repeats", False)),
    ("leading-zero", "With a leading zero", "leading_zero", ("no_leading_zero", False)),
)


@dataclass(frozen=True)
class Convention:
    """A reading under which some codes fit the whole game."""

    name: str
    turns: list[str]  # as they are written under it
    pool_size: int
    pool: list[str]  # empty if there are over 100 codes
    message: str


@dataclass(frozen=True)
class Suspect:
    """A turn, counted from 1, whose reply alone could be wrong."""

    turn: int
    probe: str
    reply: Reply
    mends: dict[Reply, int]  # each reply that would fit, nearest first, and the codes that it would leave


class NoCodeFits(NoAnswer):
    """The replies contradict each other.

    `conventions` are the other readings that fit the whole game, and `suspects` the turns whose reply alone could be
    wrong.
    """

    def __init__(self, conventions: list[Convention], suspects: list[Suspect], rules: Rules) -> None:
        super().__init__(conventions, suspects, rules)
        self.conventions, self.suspects, self._rules = conventions, suspects, rules

    @property
    def with_repeats(self) -> int | None:
        """The number of codes that would fit if a game without repeats allowed them. None if it was not counted."""
        if self._rules.repeats or self._rules.colors**self._rules.pegs > MAX_CODES:
            return None
        return sum(convention.pool_size for convention in self.conventions if convention.name == "repeats")

    @property
    def nearest(self) -> tuple[int, Reply] | None:
        """The turn and reply of the correction that changes the fewest pegs; of equals, the latest turn's."""
        corrections = [(suspect, next(iter(suspect.mends))) for suspect in reversed(self.suspects)]
        best = min(corrections, key=lambda correction: _slips(correction[0].reply, correction[1]), default=None)
        return best and (best[0].turn, best[1])

    def facts(self) -> dict[str, Any]:
        suspects = [
            vars(suspect) | {"mends": [{"reply": reply, "pool_size": n} for reply, n in suspect.mends.items()]}
            for suspect in self.suspects
        ]
        pool: dict[str, Any] = {"probe": None, "pool_size": 0, "pool": []}
        others = {"conventions": [*map(asdict, self.conventions)], "with_repeats": self.with_repeats}
        return super().facts() | pool | {"suspects": suspects} | others

    def __str__(self) -> str:
        lines = ["No code fits these replies.", *(convention.message for convention in self.conventions)]
        if self.suspects:
            lines.append("If just one reply is wrong:")
        elif not self.conventions:
            lines.append("No change to one reply fixes it: check the probes and the game as well.")
        for suspect in self.suspects:
            given = f"{suspect.probe}={in_digits(suspect.reply, self._rules)}"
            fitting = " or ".join(in_digits(reply, self._rules) for reply in suspect.mends)
            lines.append(f"  turn {suspect.turn}, {given}, should be {fitting}")
        return "\n".join(lines)


def diagnose(rules: Rules, history: History, run: Run) -> NoCodeFits:
    """The explanation for a history that no code fits."""
    suspects = [_suspect(rules, history, index, run) for index in range(len(history))]
    return NoCodeFits(fitting_conventions(rules, history, run), [one for one in suspects if one.mends], rules)


def fitting_conventions(rules: Rules, history: History, run: Run) -> list[Convention]:
    """The conventions that fit. One whose game is too large to try is left out."""
    found = []
    for name, condition, changes, turns, remedy in _readings(rules, history):
        with suppress(BadInput):
            other = replace(rules, **changes)
            *earlier, (probe, reply) = possible(turns, other)
            if size := parts_after(other, tuple(earlier), probe, run).get(reply):
                pool = lowest_codes(other, turns, None, run) if size <= MOST_LISTED else []
                written = [turn_in_digits(turn, other) for turn in turns]
                listed = f": {' '.join(pool[:SHOWN])}{' and more' * (size > SHOWN)}" if pool else ""
                message = f"{condition}, {counted(size, 'code')} would fit{listed}. {remedy}."
                found.append(Convention(name, written, size, pool, message))
    return found


def _readings(rules: Rules, history: History) -> Iterator[tuple[str, str, dict[str, Any], History, str]]:
    for name, condition, meant in () if rules.blacks_only else _NUMBERINGS:
        turns = tuple(Turn(probe, Reply(*meant(*reply))) for probe, reply in history)
        yield name, condition, {}, turns, f"Give {' '.join(turn_in_digits(turn, rules) for turn in turns)}"
    for name, condition, field, switch in _VARIATIONS:
        if not getattr(rules, field):
            yield name, condition, {field: True}, history, f"Use {setting(*switch)}"


def _suspect(rules: Rules, history: History, index: int, run: Run) -> Suspect:
    """A turn with the replies that its probe gets from the codes that fit all other turns."""
    probe, given = history[index]
    sizes = parts_after(rules, history[:index] + history[index + 1 :], probe, run)
    nearest = sorted(sizes, key=lambda reply: (_slips(given, reply), -sizes[reply], reply))
    mends = {rules.shown(reply): sizes[reply] for reply in nearest}
    return Suspect(index + 1, rules.text(probe), rules.shown(given), mends)


def _slips(given: Reply, meant: Reply) -> int:
    """The fewest pegs to add, remove or recolour that turn one reply into the other."""
    blacks, whites = given.blacks - meant.blacks, (given.whites or 0) - (meant.whites or 0)
    return max(abs(blacks), abs(whites), abs(blacks + whites))
