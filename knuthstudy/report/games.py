"""A study's results as the report arranges them: by game, and in each game by strategy."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from statistics import fmean

import polars as pl

from knuthstudy.report.grid import Cell, grid
from knuthstudy.report.table import Result, frame_of
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import KINDS, Strategy
from knuthstudy.text.descriptions import game_name, strategy_name
from knuthstudy.tree.tree import Tree

IN_GRID = Strategy("knuth"), *(Strategy(name) for name, kind in KINDS.items() if kind.proves)
FEW_GAMES = 6
DIGEST_SHOWN = 6  # digits, to tell apart two lists of one length or two costs of one name


@dataclass(frozen=True, eq=False)
class Entrant:
    """One strategy in one game: its tree, or its trees for several seeds."""

    label: str  # without the seed
    trees: list[Tree]

    @property
    def tree(self) -> Tree:
        """The tree that stands for the others where only one can be shown."""
        return self.trees[0]

    @property
    def name(self) -> str:
        """The strategy as the page writes it."""
        return self.name_for(self.trees)

    def name_for(self, trees: list[Tree]) -> str:
        """The name of some of the trees."""
        if len(trees) > 1:
            share = "" if len(trees) == len(self.trees) else f"{len(trees):,} of "
            return f"{self.label} ({share}{len(self.trees):,} seeds)"
        return self.label if trees[0].strategy.seed is None else f"{self.label} (seed {trees[0].strategy.seed})"

    @property
    def mean_guesses(self) -> float:
        """The mean over all secrets and seeds."""
        return fmean(tree.mean_guesses for tree in self.trees)

    @cached_property
    def histogram(self) -> list[int]:
        """The secrets won in 1, 2 ... guesses, summed over the seeds."""
        return [*map(sum, zip_longest(*(tree.histogram for tree in self.trees), fillvalue=0))]

    @property
    def max_guesses(self) -> int:
        """The worst case of the worst seed."""
        return len(self.histogram)

    @cached_property
    def pools(self) -> dict[str, list[float]]:
        """The `largest` and the `mean` pool before each guess. A pool of n is met in n games, so it counts n times."""
        size = pl.col("pool_size").cast(pl.Float64)
        sums = {"largest": pl.max("pool_size"), "squares": (size**2).sum(), "games": size.sum()}
        each = pl.concat(
            tree.scan().group_by("guess_count").agg(**sums).collect(engine="streaming") for tree in self.trees
        )
        turns = each.group_by("guess_count").agg(pl.max("largest"), mean=pl.sum("squares") / pl.sum("games"))
        return turns.sort("guess_count").to_dict(as_series=False)


@dataclass(frozen=True, eq=False)
class Game:
    """One game's results. `cell` has what they prove together."""

    name: str
    rules: Rules
    cell: Cell
    entrants: list[Entrant]  # in the study's order
    treeless: list[Result]

    @cached_property
    def rivals(self) -> list[Entrant]:
        """Those to compare, best first. One with a given first probe counts only if its strategy has no other."""
        free = {entrant.tree.strategy for entrant in self.entrants if entrant.tree.strategy.first is None}
        rivals = [
            entrant
            for entrant in self.entrants
            if entrant is self.entrants[0]
            or entrant.tree.strategy in free
            or replace(entrant.tree.strategy, first=None) not in free
        ]
        return sorted(rivals, key=lambda entrant: (entrant.mean_guesses, not entrant.tree.proven, entrant.max_guesses))

    @property
    def pool_letters(self) -> list[int]:
        """The letters that a column needs for each guess's number and the rivals' largest pools before it."""
        columns = enumerate(zip_longest(*(entrant.pools["largest"] for entrant in self.rivals), fillvalue=0), 1)
        return [len(f"{max(guess, *sizes):,}") for guess, sizes in columns]


def games_of(results: list[Result]) -> list[Game]:
    """The games in the study's order, but those with trees first."""
    by_rules = defaultdict(list)
    for result in sorted(results, key=lambda result: result.tree is None):
        by_rules[result.rules].append(result)
    names, games = Counter(map(game_name, by_rules)), []
    for rules, own in by_rules.items():
        name = game_name(rules)
        if rules.secrets and names[name] > 1:
            name += f", list {rules.secrets.digest[:DIGEST_SHOWN]}"
        (cell,) = grid(frame_of(result.row for result in own))
        trees = [result.tree for result in own if result.tree is not None]
        games.append(Game(name, rules, cell, _entrants(trees), [result for result in own if result.tree is None]))
    return games


def _entrants(trees: list[Tree]) -> list[Entrant]:
    by_strategy = defaultdict(list)
    for tree in trees:
        by_strategy[replace(tree.strategy, seed=None)].append(tree)
    names, entrants = Counter(map(strategy_name, by_strategy)), []
    for strategy, own in by_strategy.items():
        name = strategy_name(strategy)
        if strategy.cost and names[name] > 1:
            name += f", {'sum' if strategy.cost.summed else 'maximum'} of prices {strategy.cost.digest[:DIGEST_SHOWN]}"
        entrants.append(Entrant(name + warning_for(own), own))
    return entrants


def warning_for(trees: Iterable[Tree]) -> str:
    """A warning to follow a strategy's name, where that claims too much for one of these trees."""
    for tree in trees:
        if tree.strategy.kind.proves and not tree.proven:
            return " (unproven)"
        if not (tree.origin.finished or tree.proven):
            return " (stopped)"
    return ""


def compared(games: list[Game]) -> list[Game]:
    """The games with several strategies. If there are many, the grid stands for those that have only its own."""
    several = [game for game in games if len(game.rivals) > 1]
    return [
        game
        for game in several
        if len(several) <= FEW_GAMES or game is games[0] or any(one.tree.strategy not in IN_GRID for one in game.rivals)
    ]


def by_size(games: list[Game]) -> list[tuple[Game, Entrant]]:
    """The strategy that was run on the most sizes of one kind of game, if there are several, by pegs and colours."""
    families: dict[object, dict[tuple[int, int], tuple[Game, Entrant]]] = defaultdict(dict)
    for game in games:
        rules = game.rules
        for entrant in [] if rules.secrets else game.entrants:
            family = families[entrant.name, rules.repeats, *rules.variations]
            family.setdefault((rules.pegs, rules.colors), (game, entrant))
    family = max(families.values(), key=len, default={})
    return [family[size] for size in sorted(family)] if len(family) > 1 else []


def grid_tables(games: list[Game]) -> list[list[Game]]:
    """The games in order of size: a list for each number of pegs, with and without repeats, and one for other rules."""
    tables = defaultdict(list)
    for game in sorted(games, key=lambda game: (game.rules.pegs, game.rules.colors)):
        tables[(not game.rules.repeats, game.rules.pegs) if game.cell.is_classic else (2, 0)].append(game)
    return [tables[kind] for kind in sorted(tables)]
