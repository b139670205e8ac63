"""The solver's side of a game whose secret someone else keeps."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Unpack

from knuthstudy.errors import BadInput
from knuthstudy.files import PathLike, expanded
from knuthstudy.keywords import check_count, check_type, grouped
from knuthstudy.play.advice import Advice, searched_advice, tree_advice
from knuthstudy.play.contradiction import fitting_conventions
from knuthstudy.play.ranking import MAX_TOP, Figures, ranking
from knuthstudy.play.review import Review, reviewed
from knuthstudy.rules.game import Code, History, Rules, Turn
from knuthstudy.rules.strategy import IMPORTED, Strategy
from knuthstudy.run import Run
from knuthstudy.settings import GameKeywords, RunKeywords, StrategyKeywords, make_rules, make_run, make_strategy
from knuthstudy.text.transcripts import TypedTurns, read_entry, read_history
from knuthstudy.text.turn_tables import MarkdownTable
from knuthstudy.text.turns import ImpossibleReply, plain, read_code
from knuthstudy.wording import counted, setting
lazy from knuthstudy.solver.node import lowest_codes
lazy from knuthstudy.tree.tree import Tree, load

type Followed = Tree | PathLike | None  # a tree to play by, or its file


class Assistant:
    """Keeps the turns of a game at a board, and suggests each probe. `knuthstudy.assist` makes one."""

    def __init__(self, rules: Rules, strategy: Strategy, run: Run, turns: TypedTurns, tree: Tree | None = None) -> None:
        self.rules, self.strategy, self.run, self.tree = rules, strategy, run, tree
        with self._explaining():
            self.history = read_history(turns, rules)
        self._table = MarkdownTable(rules)
        self._advice: dict[History, Advice] = {}  # so that going back repeats no search

    def advise(self, run: Run | None = None) -> Advice:
        """What to play now. Raises NoCodeFits if the replies contradict each other."""
        return self._advice_after(self.history, run or self.run)

    def top(self, count: int = 5, run: Run | None = None) -> list[Figures]:
        """The best probes now, starting with the advised one. There are none once the game is won."""
        check_count(setting("top"), count, 1, MAX_TOP)
        advice = self.advise(run)
        probe, totals = read_code(advice.probe, self.rules), advice.finished or advice.from_tree
        if advice.won:
            return []
        return ranking(self.rules, self.strategy, self.history, probe, count, run or self.run, totals)

    def review(self, run: Run | None = None) -> Review:
        """Each turn so far beside the best one. Raises NoCodeFits if the replies contradict each other."""
        return reviewed(self.rules, self.strategy, self.history, self._advice_after, run or self.run)

    def pool(self, limit: int | None = None) -> list[str]:
        """The codes that fit, in order: all of them, or the first `limit`."""
        if limit is not None:
            check_count("limit", limit, 0, 2**63 - 1)
        if not self.history:
            return self.rules.first_secrets(limit)
        if self.tree is not None and (node := self.tree.follow(self.history)):
            return self.tree.pool(node, limit)
        return lowest_codes(self.rules, self.history, limit, self.run)

    def record(self, reply: object, probe: str | None = None) -> None:
        """Adds a turn: the reply to the suggested probe, or to another."""
        with self._explaining(self.history):
            self.history += read_history([(self.advise().probe if probe is None else probe, reply)], self.rules)

    def enter(self, text: str, probe: Code | None) -> Code | None:
        """Adds any turn that a typed line makes of `probe`. A line with only another probe is handed back."""
        if (line := self._table.turn_of(text)) is None:
            return None
        with self._explaining(self.history):
            entry = read_entry(line, probe, self.rules)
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
        return Turn(last.probe, self.rules.shown(last.reply))

    def correct(self, turn: int, text: object) -> None:
        """Gives a turn, counted from 1, another reply, or another PROBE=REPLY. Later turns stay."""
        check_type("turn", turn, [int])
        if not 1 <= turn <= len(self.history):
            raise BadInput(f"There is no turn {turn}: the game has had {counted(len(self.history), 'turn')}.")
        with self._explaining(self.history[: turn - 1], self.history[turn:]):
            entry = read_entry(plain(text), self.history[turn - 1].probe, self.rules)
        if not isinstance(entry, Turn):
            raise BadInput(f"Give the reply to {self.rules.text(entry)} as well, as PROBE=REPLY.")
        self.history = (*self.history[: turn - 1], entry, *self.history[turn:])

    def _advice_after(self, history: History, run: Run) -> Advice:
        if history not in self._advice:
            followed = None if self.tree is None else tree_advice(self.tree, history)
            self._advice[history] = followed or searched_advice(self.rules, self.strategy, history, run)
        return self._advice[history]

    @contextmanager
    def _explaining(self, before: History = (), after: History = ()) -> Iterator[None]:
        """Adds to the refusal of an impossible reply the conventions under which the whole game would fit."""
        try:
            yield
        except ImpossibleReply as error:
            conventions = fitting_conventions(self.rules, (*before, *error.turns, *after), self.run)
            raise BadInput("\n".join([str(error), *(convention.message for convention in conventions)])) from None


def strategy_off(tree: Tree) -> Strategy:
    """What searches once a game has left the tree: its strategy, or Knuth's if the tree was imported."""
    return Strategy() if tree.strategy == IMPORTED else tree.strategy


def _tree_in(file: PathLike) -> Tree:
    """The file's tree. A loop of calls reads it once, unless it changes."""
    try:
        status = expanded(file).stat()
    except OSError, ValueError:
        return load(file)  # which says what is wrong
    return _kept_tree(expanded(file), status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=1)
def _kept_tree(file: Path, *_version: int) -> Tree:
    return load(file)


class AdviceKeywords(GameKeywords, StrategyKeywords, RunKeywords):
    """The options of `knuthstudy next`."""


def assist(turns: TypedTurns = (), *, tree: Followed = None, **keywords: Unpack[AdviceKeywords]) -> Assistant:
    """An assistant for a game, after any turns already played. The keywords are the options of `knuthstudy next`.

    `tree`, a Tree or its file, stands for the game and the strategy: it is followed while the game stays on it.
    """
    game, settings, run = grouped(keywords, GameKeywords, StrategyKeywords, RunKeywords)
    if tree is None:
        rules = make_rules(**game)
        strategy = make_strategy(rules, **settings)
    elif game or settings:
        raise BadInput("A tree has its own game and strategy. Give either the tree or those settings.")
    else:
        tree = tree if isinstance(tree, Tree) else _tree_in(tree)
        rules, strategy = tree.rules, strategy_off(tree)
    return Assistant(rules, strategy, make_run(strategy, **run), turns, tree)


def next_probe(
    turns: TypedTurns = (), *, tree: Followed = None, top: int | None = None, **keywords: Unpack[AdviceKeywords]
) -> Advice:
    """What to play after turns such as `["1122=B", "1344=W"]`. `top` asks for a `ranking` of so many probes.

    Raises NoCodeFits, which names the replies that could be wrong, if the turns contradict each other.
    """
    assistant = assist(turns, tree=tree, **keywords)
    rows = None if top is None else assistant.top(top)
    return replace(assistant.advise(), ranking=rows)


def review(turns: TypedTurns, **keywords: Unpack[AdviceKeywords]) -> Review:
    """Each of the turns beside the strategy's best probe, and what it cost. The keywords are those of `assist`."""
    return assist(turns, **keywords).review()
