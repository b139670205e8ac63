"""The solver's side of a game whose secret someone else keeps."""

import os
from typing import TYPE_CHECKING, Any, Unpack

from knuthstudy.errors import BadInput
from knuthstudy.keywords import grouped
from knuthstudy.play.advice import Advice, Adviser
from knuthstudy.play.live import PLAIN_RUN
from knuthstudy.rules.game import Code, GameKeywords, History, Turn, make_rules
from knuthstudy.rules.reading import TypedTurns, read_entry, read_history
from knuthstudy.rules.strategy import StrategyKeywords, make_strategy
from knuthstudy.solver.run import Run
from knuthstudy.wording import counted

if TYPE_CHECKING:
    from knuthstudy.tree.tree import Tree


class Assistant:
    """Keeps the turns of a game at a board, and suggests each probe. `knuthstudy.assist` makes one."""

    def __init__(self, adviser: Adviser, history: History = ()) -> None:
        self.rules, self.history, self._adviser = adviser.rules, history, adviser
        self._advice: dict[History, Advice] = {}  # so that going back repeats no search

    def advise(self, run: Run = PLAIN_RUN) -> Advice:
        """What to play now. Raises NoCodeFits if the replies contradict each other."""
        if self.history not in self._advice:
            self._advice[self.history] = self._adviser.advise(self.history, run)
        return self._advice[self.history]

    def pool(self, limit: int | None = None, run: Run = PLAIN_RUN) -> list[str]:
        """The codes that fit, in order: all of them, or the first `limit`."""
        return self._adviser.pool(self.history, limit, run)

    def record(self, reply: object, probe: str | None = None) -> None:
        """Adds a turn: the reply to the suggested probe, or to another."""
        self.history += read_history([(self.advise().probe if probe is None else probe, reply)], self.rules)

    def enter(self, text: str, probe: Code | None) -> Code | None:
        """Adds the turn that a typed line makes of `probe`. A line with only another probe is handed back."""
        entry = read_entry(text, probe, self.rules)
        if not isinstance(entry, Turn):
            return entry
        self.history += (entry,)
        return None

    def undo(self) -> Turn:
        """Takes back the last turn, and returns it."""
        if not self.history:
            raise BadInput("There is no turn to undo.")
        *earlier, last = self.history
        self.history = tuple(earlier)
        return last

    def correct(self, turn: int, text: object) -> None:
        """Gives a turn, counted from 1, another reply, or another PROBE=REPLY. Later turns stay."""
        if not 1 <= turn <= len(self.history):
            raise BadInput(f"There is no turn {turn}: the game has had {counted(len(self.history), 'turn')}.")
        entry = read_entry(str(text), self.history[turn - 1].probe, self.rules)
        if not isinstance(entry, Turn):
            raise BadInput(f"Give the reply to {self.rules.text(entry)} as well, as PROBE=REPLY.")
        self.history = (*self.history[: turn - 1], entry, *self.history[turn:])


class AdviceKeywords(GameKeywords, StrategyKeywords):
    """The options of `knuthstudy next`."""


def assist(
    turns: TypedTurns = (), *, tree: "Tree | str | os.PathLike[str] | None" = None, **keywords: Unpack[AdviceKeywords]
) -> Assistant:
    """An assistant for a game, after any turns already played. The keywords are those of `build`.

    `tree`, a Tree or its file, stands for them all: it is followed while the game stays on it.
    """
    game, strategy = grouped(keywords, GameKeywords, StrategyKeywords)
    if tree is None:
        rules = make_rules(**game)
        adviser = Adviser(rules, make_strategy(rules, **strategy))
    elif game or strategy:
        raise BadInput("A tree has its own game and strategy. Give either the tree or those settings.")
    else:
        from knuthstudy.tree.tree import Tree, load

        adviser = Adviser.of_tree(tree if isinstance(tree, Tree) else load(tree))
    return Assistant(adviser, read_history(turns, adviser.rules))


def next_probe(turns: TypedTurns = (), **options: Any) -> Advice:
    """What to play after turns such as `["1122=B", "1344=W"]`. The keywords are those of `assist`.

    Raises NoCodeFits, which names the replies that could be wrong, if the turns contradict each other.
    """
    return assist(turns, **options).advise()
