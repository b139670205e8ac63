"""The setter's side of a game: it keeps a secret and scores guesses."""

import random
from contextlib import suppress
from functools import partial
from typing import Unpack

lazy from numba.core import event

from knuthstudy.errors import BadInput
from knuthstudy.keywords import check_type
from knuthstudy.play.advice import Advice, searched_advice
from knuthstudy.play.ranking import parts_after
from knuthstudy.play.review import Review, reviewed
from knuthstudy.rules.game import Code, History, Reply, Rules, Turn
from knuthstudy.rules.replies import reply_to
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.settings import GameKeywords, make_rules
from knuthstudy.text.turns import read_code, read_secret

# The most that a quick review has: turns, probes, and pairs of a member and a probe.
QUICK_TURNS, QUICK_PROBES, QUICK_PAIRS = 30, 2**24, 5 * 10**12
UNBOUNDED = 40  # a pair takes this much longer where bags rule out few probes: with blacks only, or a list


class _NotCompiled(Exception):
    """A kernel is in neither the memory nor the cache."""


class Setter:
    """One game against a secret. `knuthstudy.new_game` makes one."""

    def __init__(self, rules: Rules, secret: str | None = None, seed: int | None = None) -> None:
        if secret is not None and seed is not None:
            raise BadInput("A seed only chooses the secret. Give either the seed or the secret.")
        self.rules = rules
        self.history: History = ()
        self._secret = _random_code(rules, seed) if secret is None else read_secret(secret, rules)

    @property
    def secret(self) -> str:
        """The code to be found."""
        return self.rules.text(self._secret)

    @property
    def won(self) -> bool:
        """Whether the secret has been played."""
        return any(turn.probe == self._secret for turn in self.history)

    def guess(self, probe: str) -> Reply:
        """Plays a probe, and returns its reply."""
        if self.won:
            raise BadInput("This game is won. Start a new one.")
        code = read_code(probe, self.rules)
        self.history += (Turn(code, reply_to(self._secret, code, self.rules)),)
        return self.rules.shown(self.history[-1].reply)

    def hint(self, run: Run | None = None) -> Advice:
        """What Knuth's strategy would play now. It knows the replies so far, and not the secret."""
        return searched_advice(self.rules, Strategy(), self.history, run or Run())

    def knuth_game(self, run: Run | None = None) -> list[tuple[str, Reply]]:
        """The probes and replies with which Knuth's strategy finds this secret from the start."""
        game = Setter(self.rules, self.secret)
        while not game.won:
            game.guess(game.hint(run).probe)
        return [(self.rules.text(probe), self.rules.shown(reply)) for probe, reply in game.history]

    def review(self, run: Run | None = None) -> Review:
        """Each guess so far beside Knuth's probe."""
        advise = partial(searched_advice, self.rules, Strategy())
        return reviewed(self.rules, Strategy(), self.history, advise, run or Run())

    def quick_review(self, run: Run) -> Review | None:
        """The review, if it should take under a second. Compiling takes longer."""

        class Refusal(event.Listener):  # defined here, so that Numba is loaded no sooner
            def on_start(self, _event: event.Event) -> None:
                raise _NotCompiled

            def on_end(self, _event: event.Event) -> None:
                pass

        with suppress(_NotCompiled), event.install_listener("numba:compile", Refusal()):
            return self.review(run) if self._is_short(run) else None
        return None

    def _is_short(self, run: Run) -> bool:
        if len(self.history) > QUICK_TURNS or self.rules.probe_count > QUICK_PROBES:
            return False
        turns = enumerate(self.history[:-1])
        pools = [parts_after(self.rules, self.history[:index], probe, run)[reply] for index, (probe, reply) in turns]
        first = self.rules.secret_count if self.rules.secrets else 0  # or else a formula gives the first probe
        weight = UNBOUNDED if self.rules.blacks_only or self.rules.secrets else 1
        return (first + sum(pools)) * self.rules.probe_count * weight <= QUICK_PAIRS


def new_game(*, secret: str | None = None, seed: int | None = None, **keywords: Unpack[GameKeywords]) -> Setter:
    """A game against the given secret, or else a random one. The same seed gives the same secret."""
    return Setter(make_rules(**keywords), secret, seed)


def _random_code(rules: Rules, seed: int | None) -> Code:
    if seed is not None:
        check_type("seed", seed, [int])
    chance, colors = random.Random(seed and int(seed)), range(rules.colors)
    if rules.secrets:
        return rules.secrets[chance.randrange(rules.secret_count)]
    while True:
        code = tuple(chance.choices(colors, k=rules.pegs) if rules.repeats else chance.sample(colors, rules.pegs))
        if not rules.why_not_secret(code):
            return code
