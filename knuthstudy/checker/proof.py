"""The first turn of a proof, and the replay of a tree.

What the proof needs of a part is a `Question`: a lower bound after a history. Its probes may be checked in separate
pieces, in any order and anywhere. The answer is the least of its bound and of what `check` gives for each piece.
"""

from collections.abc import Generator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knuthstudy.checker import lemmas
from knuthstudy.checker.game import Bytes, Claim, Code, Integers, game_of

type Turn = tuple[Code, tuple[int, int]]  # a probe, and its blacks and whites. With blacks only, the whites are 0
type History = tuple[Turn, ...]
type Figures = dict[History, int]  # a strategy's total, or worst case, from the start and from its first turns
# It asks questions, and is sent their answers. It ends with None, or with a first probe that beats the claim.
type Argument = Generator[Question, int, tuple[Code, Figures] | None]


class Question(NamedTuple):
    """Whether the bound holds for each strategy that goes on from the history with one of the probes."""

    history: History
    probes: list[int]
    bound: int
    span: tuple[float, float] = (0, 0)  # guidance: the share of the proof that is done before it, and after it


class Flaw(Exception):
    """A tree goes wrong. The arguments are the history at which it does, and how."""


class Checker:
    """The tables for one claim."""

    def __init__(self, claim: Claim) -> None:
        self.claim, (self.game, self.codes, self.replies) = claim, game_of(claim)
        self.probes, count = {code: probe for probe, code in enumerate(self.codes)}, len(self.game.secrets)
        # By lemma 1, a strategy needs no more guesses than there are secrets, after a first probe that may be given.
        self.guesses = (claim.cap or count + 1) if claim.is_total else claim.bound - 1
        sizes, slope = np.arange(count + 1.0), (claim.bound / count - 1.1) / np.log(count + 1)
        self.typical = np.maximum(2 * sizes - 1, sizes * (1 + slope * np.log(sizes.clip(1))))

    @cached_property
    def scores(self) -> lemmas.Scores:
        """The table of all replies, which only the pieces of a total need."""
        return lemmas.Scores(lemmas.reply_table(self.game), np.arange(len(self.codes)), self.typical)

    def replay(self, codes: list[Code], children: dict[tuple[int, int, int], int], cap: int) -> Figures:
        """A tree's figures. Raises Flaw unless it wins every secret, within the cap and the claim's limits.

        `codes` has each node's probe, from the root on, and `children` the node after each node, blacks and whites.
        """
        claim, figures = self.claim, dict[History, int]()

        def figure(node: int | None, pool: Integers, history: History) -> int:
            if node is None or len(history) == cap:
                raise Flaw(history, "the tree has no probe" if node is None else "the tree has no guess left")
            given, probe = None if history else claim.first, self.probes.get(codes[node])
            if probe is None or (given and codes[node] != given):
                raise Flaw(history, "the tree plays a code that is not allowed there")
            if claim.pool_only and not given and probe not in self.game.secrets[pool]:
                raise Flaw(history, "the tree plays a code that is not in the pool")
            parts = self._parts(pool, probe).items()
            below = [figure(children.get((node, *turn[1])), part, (*history, turn)) for turn, part in parts]
            figures[history[:2]] = len(pool) + sum(below) if claim.is_total else 1 + max(below, default=0)
            return figures[history[:2]]  # a longer history's entry is replaced by its ancestor's

        figure(0 if codes else None, self.pool(()), ())
        return figures

    def proof(self, favorite: Code | None, stop: Bytes) -> Argument:
        """The claim holds if no first probe beats it. Guidance: the favourite is tried first."""
        firsts = [self.probes[self.claim.first]] if self.claim.first else self._candidates((), stop)
        firsts.sort(key=lambda first: self.codes[first] != favorite)
        argue = self._total if self.claim.is_total else self._worst_case
        for done, first in enumerate(firsts if self.guesses > 0 else []):
            if better := (yield from argue(first, done / len(firsts), 1 / len(firsts), stop)):
                return better
        return None

    def check(self, piece: Question, stop: Bytes) -> int:
        """The piece's bound if it holds. If not, a lower figure that some strategy keeps to."""
        game, pool, probes, bound = self.game, self.pool(piece.history), np.array(piece.probes, np.int64), piece.bound
        if not self.claim.is_total:
            return int(bound - lemmas.can_win(game, pool, probes, bound - 1, stop))
        left = self.guesses - len(piece.history)
        return int(lemmas.least_total(game, self.scores, pool, probes, bound, game.replies + 1, left, stop))

    def _worst_case(self, first: int, done: float, share: float, stop: Bytes) -> Argument:
        """A first probe loses if one of its parts needs all the guesses, since one of them has been made."""
        parts, guesses = self._parts(self.pool(()), first), self.guesses
        for turn in sorted(parts, key=lambda turn: -len(parts[turn])):
            if (yield Question((turn,), self._candidates((turn,), stop), guesses, (done, done + share))) == guesses:
                return None
        return self.codes[first], {(): guesses} | {(turn,): guesses - 1 for turn in parts}

    def _total(self, first: int, done: float, share: float, stop: Bytes) -> Argument:
        """As in `lemmas.least_total`. The merit is the most that any probe can have, so a given one is no exception."""
        pool, histories = self.pool(()), [((self.codes[first], reply),) for reply in self.replies]
        parts = lemmas.cut(self.game, pool, first, lemmas.room_for(len(pool), self.game.win))
        whole = shortfall = self.claim.bound - len(pool) - lemmas.count_lows(parts, self.game.replies + 1)
        while shortfall > 0:
            reply, asked = lemmas.next_question(parts, self.typical, shortfall)
            if reply < 0:
                lows: Figures = dict(zip(histories, parts.lows.tolist(), strict=True))
                return self.codes[first], {(): self.claim.bound - shortfall, **lows}
            start, known, history = done + share * (1 - shortfall / whole), int(parts.lows[reply]), histories[reply]
            span = start, start + share * (asked - known) / whole
            low = yield Question(history, self._candidates(history, stop), asked, span)
            shortfall, parts.lows[reply], parts.is_open[reply] = shortfall - (low - known), low, low == asked
        return None

    def _candidates(self, history: History, stop: Bytes) -> list[int]:
        """The probes that need trying. If there is none, no strategy wins in time, and any bound holds."""
        return lemmas.candidates(self.game, self.pool(history), self.guesses - len(history), stop).tolist()

    def _parts(self, pool: Integers, probe: int) -> dict[Turn, Integers]:
        """The parts that do not win."""
        parts = lemmas.cut(self.game, pool, probe, lemmas.room_for(len(pool), self.game.win))
        sizes = enumerate(parts.sizes.tolist())
        return {(self.codes[probe], self.replies[reply]): parts.codes[reply, :size] for reply, size in sizes if size}

    def pool(self, history: History) -> Integers:
        """The secrets that fit the history."""
        if not history:
            return np.arange(len(self.game.secrets))
        return self._parts(self.pool(history[:-1]), self.probes[history[-1][0]])[history[-1]]
