"""The faults of a line in a list of games: its secret, its count, and its replies, with the scorer behind them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knuthstudy.formats.games_syntax import MISSING_GUESS, Lines
from knuthstudy.formats.strategy_text import NONE, TOO_MANY_GUESSES, IntArray, LineError, check_probe
from knuthstudy.rules.game import Code, Reply, Rules
from knuthstudy.rules.replies import in_digits, reply_to
from knuthstudy.rules.scoring import Colors, replies_to
from knuthstudy.rules.strategy import MAX_GUESSES
from knuthstudy.wording import counted

MOST_SAMPLED = 500  # the games or replies that a mistake must explain


class Scored(NamedTuple):
    """What a scorer works from: both codes, their pegs that are not black, and the right reply."""

    secret: Code
    probe: Code
    secret_rest: Code
    probe_rest: Code
    blacks: int
    whites: int

    @classmethod
    def of(cls, secret: Code, probe: Code, rules: Rules) -> Scored:
        missed = [place for place in range(rules.pegs) if secret[place] != probe[place]]
        secret_rest, probe_rest = (tuple(code[place] for place in missed) for code in (secret, probe))
        return cls(secret, probe, secret_rest, probe_rest, *reply_to(secret, probe, rules))


# The usual mistakes, by the words that follow "a scorer that". Most only miscount the whites.
WRONG_ORDERS: dict[str, Callable[[Scored], tuple[int, int]]] = {
    "gives the whites first, then the blacks": lambda t: (t.whites, t.blacks),
    "gives all hits first, then the blacks": lambda t: (t.blacks + t.whites, t.blacks),
}
WRONG_WHITES: dict[str, Callable[[Scored], int]] = {
    "counts each black as a white too": lambda t: t.blacks + t.whites,
    "gives a white whenever the probe's colour is anywhere in the secret": lambda t: _among(t.probe_rest, t.secret),
    "gives a white whenever the secret's colour is anywhere in the probe": lambda t: _among(t.secret_rest, t.probe),
    "lets one peg of the secret give several whites": lambda t: _among(t.probe_rest, t.secret_rest),
    "lets one peg of the probe get several whites": lambda t: _among(t.secret_rest, t.probe_rest),
    "gives at most one white for each colour": lambda t: len({*t.secret_rest} & {*t.probe_rest}),
    "counts the shared colours, not the shared pegs": lambda t: max(len({*t.secret} & {*t.probe}) - t.blacks, 0),
    "subtracts the blacks from the shared colours, not from the shared pegs": lambda t: (
        len({*t.secret} & {*t.probe}) - t.blacks
    ),
    "gives a white for every two equal pegs in different places": lambda t: (
        sum(map(t.secret.count, t.probe)) - t.blacks
    ),
}


def wrong_replies(turns: list[tuple[Code, Code]], rules: Rules) -> dict[str, list[tuple[int, int]]]:
    """What a scorer with each usual mistake gives for these secrets and probes. With blacks only, none can be made."""
    if rules.blacks_only:
        return {}
    scored = [Scored.of(secret, probe, rules) for secret, probe in turns]
    return {words: [*map(reply, scored)] for words, reply in WRONG_ORDERS.items()} | {
        words: [(turn.blacks, whites(turn)) for turn in scored] for words, whites in WRONG_WHITES.items()
    }


def _among(pegs: Code, others: Code) -> int:
    return sum(color in others for color in pegs)


def sampled(places: IntArray) -> IntArray:
    """At most `MOST_SAMPLED` of them, evenly spread."""
    return places[:: len(places) // MOST_SAMPLED + 1]


def code_numbers(codes: Colors, rules: Rules) -> IntArray:
    """Each code as a number in base `colors`, which is the least memory."""
    numbers = np.zeros(codes.shape[1], np.min_scalar_type(rules.colors**rules.pegs))
    for colors in codes:
        numbers *= rules.colors
        numbers += colors
    return numbers


def start_with_secrets(lines: Lines, rules: Rules) -> bool:
    """Whether most lines start with the code that ends them, or agree on their second code and not on their first."""
    numbers, longer = code_numbers(lines.codes, rules), lines.lengths > 1
    firsts, seconds = numbers[lines.starts], numbers[lines.starts[longer] + 1]
    echoes = int((longer & (firsts == numbers[lines.ends])).sum())
    return 2 * echoes > len(firsts) or _commonest(seconds) > max(_commonest(firsts), len(firsts) / 2)


def _commonest(numbers: IntArray) -> int:
    return int(np.unique_counts(numbers).counts.max(initial=0))


class CheckedGames:
    """The games of some lines. Making it refuses the first fault, with causes ahead of their effects."""

    def __init__(self, lines: Lines, rules: Rules, secret_first: bool) -> None:
        self._lines, self._rules, self._numbers = lines, rules, code_numbers(lines.codes, rules)
        self._starts, self._ends = lines.starts, lines.ends
        self._secrets = self._starts if secret_first else self._ends  # places, as all of these are
        self._is_probe = np.ones(len(self._numbers), np.bool_)
        self._is_probe[self._starts] = not secret_first
        self.probes, self.lengths = self._numbers[self._is_probe], lines.lengths - secret_first
        self.has_replies = bool((self._is_probe & (lines.replies[0] != NONE)).any())

        self._check_form()
        if self.has_replies:
            self._check_replies()
        self._check_endings()
        self.late_fault = self._check_counts(secret_first)

    def _check_form(self) -> None:
        """Refuses a game that is too long, or has a stray number."""
        lines = self._lines
        for game in np.flatnonzero(self.lengths > MAX_GUESSES)[:1]:
            raise LineError(lines.numbers[game], TOO_MANY_GUESSES)
        stray = self._is_probe & (lines.counts != NONE) & (lines.replies[0] == NONE)
        stray[self._ends] = False
        for place in np.flatnonzero(stray)[:1]:
            raise LineError(
                lines.line_of(place),
                f"the {lines.counts[place]} after {self._text(place)} is neither a code nor a reply. "
                f"Write a turn as {self._text(place)}={in_digits(Reply(1, 0), self._rules)}.",
            )

    def _check_replies(self) -> None:
        """Refuses a reply that is not the secret's."""
        lines, secrets = self._lines, self._secrets.repeat(self._lines.lengths)
        given = np.flatnonzero(self._is_probe & (lines.replies[0] != NONE))
        right = replies_to(lines.codes.take(secrets, axis=1), lines.codes, self._rules)
        wrong = given[((lines.replies[0] != right[0]) | (lines.replies[1] != right[1]))[given]]
        for place in wrong[:1]:
            if not (mistake := self._mistake(np.append(sampled(wrong), sampled(given)), secrets)):
                self._check_last_reply(self._ends.searchsorted(place))
            theirs, ours = self._reply(place), Reply(right[0][place], right[1][place])
            kind = "white" if theirs.blacks == ours.blacks else "black"
            raise LineError(
                lines.line_of(place),
                f"the scorer's {kind} pegs are wrong. For the probe {self._text(place)} and the secret "
                f"{self._text(secrets[place])} it gives {in_digits(theirs, self._rules)}, "
                f"and the right reply is {in_digits(ours, self._rules)}."
                + f" Its replies fit a scorer that {mistake}."
                * bool(mistake),
            )

    def _mistake(self, places: IntArray, secrets: IntArray) -> str | None:
        """The first of the usual mistakes that gives all these replies."""
        turns = [(self._code(secrets[place]), self._code(place)) for place in places]
        theirs = [self._reply(place) for place in places]
        return next((words for words, replies in wrong_replies(turns, self._rules).items() if replies == theirs), None)

    def _check_last_reply(self, game: np.integer) -> None:
        """Refuses a game whose replies are for another secret than the one taken."""
        end, secret, line = self._ends[game], self._secrets[game], self._lines.numbers[game]
        reply = self._reply(end)
        if secret == end and reply.blacks not in (NONE, self._rules.pegs):
            last = f"{self._text(end)}={in_digits(reply, self._rules)}"
            raise LineError(line, f"this game ends with {last}, which does not win. The {MISSING_GUESS}")
        if reply == self._rules.win and self._numbers[secret] != self._numbers[end]:
            raise LineError(line, f"this game starts with the secret {self._text(secret)}, but {self._text(end)} wins.")

    def _check_endings(self) -> None:
        """Refuses a game that is not won by its last probe, or that was won before."""
        lines, secrets = self._lines, self._numbers[self._secrets]
        wins = self._is_probe & (self._numbers == secrets.repeat(lines.lengths))
        unwon, wins[self._ends] = ~wins[self._ends], False
        for place in np.flatnonzero(wins)[:1]:
            raise LineError(
                lines.line_of(place),
                f"{self._text(place)} is played twice, or is not played last. A game ends when its secret is played.",
            )
        for game in np.flatnonzero(unwon)[:1]:
            secret, end = self._text(self._secrets[game]), self._text(self._ends[game])
            ending = f"ends with {end}" if self.lengths[game] else "has no probes"
            others = lines.numbers[(secrets == secrets[game]) & ~unwon]
            cause = f"Line {others[0]} has the game of {secret}." if len(others) else f"The {MISSING_GUESS}"
            raise LineError(lines.numbers[game], f"this game starts with the secret {secret}, but {ending}. {cause}")

    def _check_counts(self, secret_first: bool) -> LineError | None:
        """Refuses a wrong count. One that a missing last guess would explain is returned, to be raised if none is."""
        lines = self._lines
        for counts in [lines.counts[self._ends], *[lines.counts[self._starts]] * secret_first]:
            for game in np.flatnonzero((counts != NONE) & (counts != self.lengths))[:1]:
                line, count, length = lines.numbers[game], int(counts[game]), int(self.lengths[game])
                if count > length + 99:
                    check_probe(str(count), line, self._rules)  # it is likelier a code that lacks a symbol
                advice = " Count the winning guess too." if count == length - 1 else ""
                fault = LineError(line, f"the count is {count}, but this game has {counted(length, 'guess')}.{advice}")
                if count != length + 1 or secret_first:
                    raise fault
                return fault
        return None

    def _reply(self, place: np.integer) -> Reply:
        return Reply(*self._lines.replies[:, place].tolist())

    def _code(self, place: np.integer) -> Code:
        return tuple(self._lines.codes[:, place].tolist())

    def _text(self, place: np.integer) -> str:
        return self._rules.text(self._code(place))
