"""The syntax of Knuth's notation, and a text parsed into a few flat arrays.

    text       = entry definition*
    definition = label "=" clause
    entry      = count [clause | label]
    clause     = "(" probe [":" entry (("," | ";") entry)*] ")"

A million codes make seven million such tokens, which is too many for a parser library. Here a whole run of
counts is one token.
"""

import re
from array import array
from collections.abc import Iterable
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, islice
from typing import NamedTuple

from knuthstudy.formats.strategy_text import NONE, LineError, check_probe
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.wording import setting

TOKENS = {  # the pattern of each, and its name in a message
    "count": (r"[0-9]{1,9}(?![0-9])", "a count"),
    "counts": (r"[0-9]{1,9}(?:\s*[,;]\s*[0-9]{1,9})*", "a count"),
    "probe": (r"[0-9A-Za-z][0-9A-Za-z\s*]*", "a probe"),
    "label": (r"[A-Za-z][0-9A-Za-z]*+(?!\s*=)", "a label"),
    "definition": (r"[A-Za-z][0-9A-Za-z]*\s*=", "a definition"),
    "end": (r"\Z", "the end of the text"),
    **{sign: (re.escape(sign), repr(sign)) for sign in "():;,"},
}
PUNCTUATION = (":", ";", ",")
NOT_PUNCTUATION = re.compile(r"[^,;]+")


class Use(NamedTuple):
    """A label in an entry."""

    label: str
    position: int


Follower = int | Use  # what follows a count: a clause's number, `NONE`, or a label


class OpenList(NamedTuple):
    """A clause's list while it is read: its runs of counts, each after its separator, and a follower for each count."""

    clause: int
    runs: list[str]
    followers: list[Follower]

    def add(self, run: str) -> None:
        self.runs.append(run)
        self.followers.extend([NONE] * (1 + run.count(",", 1) + run.count(";", 1)))


def listed_replies(rules: Rules, impossible: bool = False) -> list[list[Reply]]:
    """The replies of a list, group by group. Knuth's own lists keep the one that cannot occur."""
    replies = sorted([*rules.replies, *[Reply(rules.pegs - 1, 1)] * (impossible and not rules.blacks_only)])
    return [[*group][::-1] for _, group in groupby(replies, lambda reply: reply.blacks)]


class Outline:
    """A parsed text. Clauses and lists are numbered as they come, and lists with whites get the impossible entry."""

    def __init__(self, text: str, rules: Rules) -> None:
        self._text, self._rules, self._start, self._end = re.sub("#.*", "", text), rules, 0, 0
        self.replies = [reply for group in listed_replies(rules, impossible=True) for reply in group]
        self._impossible = len(self.replies) - 3  # its place, ahead of the last two replies
        self._shapes = [";".join("," * (len(g) - 1) for g in listed_replies(rules, full)) for full in (False, True)]
        self._is_code = re.compile(f"[{rules.symbols}]{{{rules.pegs}}}[X*]?").fullmatch
        self.probes, self.lists, self._positions = bytearray(), array("i"), array("q")  # of each clause
        self.counts, self.followers = array("i"), array("i")  # of each entry of each list
        self._uses: dict[int, Use] = {}  # by the entry's place in `followers`
        self.root = self._read()

    def line_of(self, clause: int, entry: int | None = None) -> int:
        """The line of a clause, or of the entry at that place among `replies`."""
        if entry is None:
            return self._line(self._positions[clause])
        starts = self._entry_positions(clause)
        return self._line(starts[entry - (len(starts) < len(self.replies) and entry > self._impossible)])

    def probe_of(self, clause: int) -> str:
        """A clause's probe."""
        return self.probes[clause * self._rules.pegs :][: self._rules.pegs].decode()

    def _read(self) -> int:
        """Reads the whole text, and returns the first clause."""
        size, line = int(self._take("count")), self._line(self._start)
        if size != self._rules.secret_count:
            options = ", ".join(map(setting, ("pegs", "colors", "symbols", "no_repeats")))
            raise LineError(
                line,
                f"the text starts with {size:,} codes, but {self._rules} has {self._rules.secret_count:,}. "
                f"Name its game with options such as {options} or {setting('secrets')}.",
            )
        root: Follower = NONE
        token = self._take("label", "definition", "end", "(")
        if token and not token.endswith("="):
            root, token = self._clause() if token == "(" else Use(token, self._start), self._take("definition", "end")
        if root == NONE and size > 2:
            raise LineError(line, no_probe(size))
        defined: dict[str, int] = {}
        uses = {"": [root] if isinstance(root, Use) else [*self._uses.values()]}
        while token:
            label, earlier = token[:-1].strip(), len(self._uses)
            self._take("(")
            if defined.setdefault(label, clause := self._clause()) != clause:
                raise LineError(
                    self.line_of(clause),
                    f"the label {label} is already defined on line {self.line_of(defined[label])}.",
                )
            uses[label] = [*islice(reversed(self._uses.values()), len(self._uses) - earlier)]
            token = self._take("definition", "end")
        self._check_labels(defined, uses)
        for place, use in self._uses.items():
            self.followers[place] = defined[use.label]
        return defined[root.label] if isinstance(root, Use) else root

    def _clause(self) -> int:
        """Reads on from an opening bracket to its match. A loop, so that no depth can exhaust the stack."""
        opened: list[OpenList] = []
        token, first = "(", len(self.lists)
        while True:
            if token == "(":
                clause = self._probe()
                if opened:
                    opened[-1].followers[-1] = clause
                if (token := self._take(")", ":")) == ":":
                    opened.append(OpenList(clause, [], []))
            elif token == ")":
                self._add_list(opened.pop())
            elif token not in PUNCTUATION:
                opened[-1].followers[-1] = Use(token, self._start)
            if not opened:
                return first
            if token in PUNCTUATION:
                opened[-1].add(token + self._take("counts"))
                token = self._take("label", "(", ")", ";", ",")
            else:
                token = self._take(")", ";", ",")

    def _probe(self) -> int:
        """Reads a clause's probe, and returns the clause's number. An x past the last peg is a mark, not a colour."""
        pegs, typed = self._rules.pegs, "".join(self._take("probe").split())
        probe = typed.upper()
        if not self._is_code(probe):
            check_probe(typed[:pegs] if probe[pegs:] in ("X", "*") else typed, self._line(self._start), self._rules)
        self.probes += probe[:pegs].encode()
        self.lists.append(NONE)
        self._positions.append(self._start)
        return len(self.lists) - 1

    def _add_list(self, whole: OpenList) -> None:
        text, followers = "".join(whole.runs)[1:], whole.followers
        if (shape := NOT_PUNCTUATION.sub("", text)) not in self._shapes:
            raise self._misshapen(whole.clause, shape)
        counts = [*map(int, text.replace(";", ",").split(","))]
        if len(counts) < len(self.replies):
            counts.insert(self._impossible, 0)
            followers.insert(self._impossible, NONE)
        self._uses |= {place: use for place, use in enumerate(followers, len(self.counts)) if isinstance(use, Use)}
        self.lists[whole.clause] = len(self.counts) // len(self.replies)
        self.counts.extend(counts)
        self.followers.extend([NONE if isinstance(follower, Use) else follower for follower in followers])

    def _take(self, *kinds: str) -> str:
        """The next token, which must be of one of these kinds."""
        if found := _token_pattern(kinds).match(self._text, self._end):
            self._start, self._end = found.span(1)
            return found[1]
        expected = " or ".join(TOKENS[kind][1] for kind in kinds)
        if not (word := re.compile(r"[0-9A-Za-z]{1,20}|\S").search(self._text, self._end)):
            raise LineError(self._line(self._start), f"expected {expected}, but found {TOKENS['end'][1]}.")
        column = word.start() - self._text.rfind("\n", 0, word.start())
        raise LineError(self._line(word.start()), f"expected {expected}, but found {word[0]!r} at column {column}.")

    def _misshapen(self, clause: int, shape: str) -> LineError:
        pegs, probe, lengths = self._rules.pegs, self.probe_of(clause), [len(group) + 1 for group in shape.split(";")]
        if len(lengths) != pegs + 1:
            fault = f"the list after {probe} needs {pegs + 1} groups, for 0 to {pegs} blacks, but has {len(lengths)}."
            return LineError(self.line_of(clause), fault)
        wanted = [len(group) for group in listed_replies(self._rules, impossible=lengths[pegs - 1] == 2)]
        blacks = next(blacks for blacks in range(pegs + 1) if lengths[blacks] != wanted[blacks])
        advice = f" If a reply tells only the blacks, use {setting('blacks_only', True)}." * (max(lengths) == 1)
        return LineError(
            self._line(self._entry_positions(clause)[sum(lengths[:blacks])]),
            f"in the list after {probe}, the group for blacks = {blacks} "
            f"has length {lengths[blacks]} and should have {wanted[blacks]}.{advice}",
        )

    def _check_labels(self, defined: dict[str, int], uses: dict[str, list[Use]]) -> None:
        """Refuses a label that is not defined, leads back to itself, or is never used."""
        everywhere = [use for some in uses.values() for use in some]
        if undefined := [use for use in everywhere if use.label not in defined]:
            raise LineError(self._line(undefined[0].position), f"the label {undefined[0].label} is never defined.")
        try:
            TopologicalSorter({label: [use.label for use in some] for label, some in uses.items()}).prepare()
        except CycleError as error:
            label = error.args[1][0]
            raise LineError(self.line_of(defined[label]), f"the label {label} refers to itself.") from None
        if unused := defined.keys() - {use.label for use in everywhere}:
            label = min(unused, key=defined.__getitem__)
            raise LineError(self.line_of(defined[label]), f"the label {label} is defined, but never used.")

    def _entry_positions(self, clause: int) -> list[int]:
        """Where the entries of a clause's list start. Only a message needs them, so they are found again."""
        positions, depth = [], 1
        for sign in re.compile(r"[():;,]\s*").finditer(self._text, self._positions[clause]):
            depth += {"(": 1, ")": -1}.get(sign[0][0], 0)
            if depth == 0:
                break
            if depth == 1 and sign[0][0] != ")":
                positions.append(sign.end())
        return positions

    def _line(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1


def no_probe(size: int) -> str:
    """The fault of a large count that stands alone."""
    return f"the count {size} has no probe. Only 1 and 2 may stand alone."


@cache
def _token_pattern(kinds: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\s*({'|'.join(TOKENS[kind][0] for kind in kinds)})")
