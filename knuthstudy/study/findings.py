"""What a study's trees show, as figures and sentences for the report."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from knuthstudy.rules.game import GAMES, SYMBOLS, Rules
from knuthstudy.rules.openings import Opening
from knuthstudy.rules.strategy import DEFAULT_WIDTH, Strategy
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted


class Comparison(NamedTuple):
    """The trees of one game, least total first."""

    trees: list[Tree]

    @property
    def rules(self) -> Rules:
        """The game."""
        return self.trees[0].rules

    @property
    def optimum(self) -> Tree | None:
        """The tree proven to have the least total under no limit, if the study has it."""
        return next((tree for tree in self.trees if _is_optimum(tree)), None)


class PoolSizes(NamedTuple):
    """Before each guess: the largest pool, and the mean pool over the games still going."""

    largest: list[int]
    mean: list[float]


def _is_optimum(tree: Tree) -> bool:
    return tree.strategy == Strategy("optimal") and bool(tree.proven)


def game_name(rules: Rules) -> str:
    """The game as the page writes it."""
    if rules == GAMES["bulls-and-cows"]:
        return "Bulls and Cows"
    symbols = "" if SYMBOLS.startswith(rules.symbols) else f" ({rules.symbols})"
    return str(rules).replace("x", "\N{MULTIPLICATION SIGN}") + symbols


def strategy_name(tree: Tree) -> str:
    """The strategy with the limits that it was given, and a warning where its name claims too much."""
    strategy = tree.strategy
    limits = [
        strategy.width not in (None, DEFAULT_WIDTH) and f"width {strategy.width}",
        strategy.max_guesses and f"within {strategy.max_guesses}",
        strategy.pool_only and "pool only",
        strategy.first and f"from {strategy.first}",
        "(unproven)" if strategy.name == "optimal" and not tree.proven else not tree.origin.finished and "(stopped)",
    ]
    return " ".join([strategy.name, *(str(limit) for limit in limits if limit)])


def comparisons(trees: list[Tree]) -> list[Comparison]:
    """Each game with several trees. Those given a first probe count only where the strategy has no other."""
    own = {(tree.rules, tree.strategy) for tree in trees}
    games = defaultdict(list)
    for tree in trees:
        if tree.strategy.first is None or (tree.rules, replace(tree.strategy, first=None)) not in own:
            games[tree.rules].append(tree)
    return [Comparison(sorted(rivals, key=_merit)) for rivals in games.values() if len(rivals) > 1]


def _merit(tree: Tree) -> tuple[int, bool, int]:
    return tree.total_guesses, not _is_optimum(tree), tree.max_guesses


def by_first_probe(trees: list[Tree]) -> dict[str, Tree]:
    """The trees that have the first tree's game and strategy, by their first probe."""
    lead, strategy = trees[0], replace(trees[0].strategy, first=None)
    return {
        tree.first: tree
        for tree in trees
        if tree.rules == lead.rules and replace(tree.strategy, first=None) == strategy
    }


def by_size(trees: list[Tree]) -> list[Tree]:
    """The trees of the strategy that was run on the most sizes of game, if there are several."""
    families: dict[object, dict[tuple[int, int], Tree]] = defaultdict(dict)
    for tree in trees:
        families[tree.strategy, tree.rules.repeats][tree.rules.pegs, tree.rules.colors] = tree
    family = max(families.values(), key=len)
    return [family[size] for size in sorted(family)] if len(family) > 1 else []


def pools(tree: Tree) -> PoolSizes:
    """How the pool shrinks. A pool of n codes is met in n games, so it counts n times toward the mean."""
    size = pl.col("pool_size").cast(pl.Float64)
    turns = tree.scan().group_by("guess_count").agg(largest=pl.max("pool_size"), mean=(size**2).sum() / size.sum())
    table = turns.sort("guess_count").collect(engine="streaming")
    return PoolSizes(table["largest"].to_list(), table["mean"].to_list())


def headline(tree: Tree) -> str:
    """The main finding."""
    name = strategy_name(tree)
    subject = "Knuth\N{RIGHT SINGLE QUOTATION MARK}s rule" if name == "knuth" else f"The strategy {name}"
    return (
        f"{subject} finds each of the {tree.rules.secret_count:,} secrets in at most "
        f"{counted(tree.max_guesses, 'guess')}, and takes {tree.mean_guesses:.3f} on average."
    )


def against_optimum(lead: Tree, compared: list[Comparison]) -> str:
    """How far the lead tree is from the optimum, if the study has it."""
    optimum = next((game.optimum for game in compared if game.rules == lead.rules), None)
    if optimum is None or optimum is lead:
        return ""
    if optimum.total_guesses == lead.total_guesses:
        return "No strategy has a lower mean."
    return (
        f"The best possible average is {optimum.mean_guesses:.3f}: over all secrets, "
        f"the optimum saves {lead.total_guesses - optimum.total_guesses:,} of {lead.total_guesses:,} guesses."
    )


def ranking(game: Comparison) -> str:
    """Who has the least total, and who the least worst case."""
    best, least_worst = game.trees[0], min(tree.max_guesses for tree in game.trees)
    leaders = [tree for tree in game.trees if tree.total_guesses == best.total_guesses]
    safest = [tree for tree in game.trees if tree.max_guesses == least_worst]
    proof = "The least possible total" if game.optimum else "The least total here, not proven optimal,"
    bound = next((tree.origin.lower_bound for tree in game.trees if tree.strategy == Strategy("optimal")), None)
    return (
        f"{proof} is {best.total_guesses:,}, by {_names(leaders, game)}. "
        f"{f'No total can be below {bound:,}. ' if bound and not game.optimum else ''}"
        f"The best worst case here is {counted(least_worst, 'guess')}, by {_names(safest, game)}."
    )


def _names(trees: list[Tree], game: Comparison) -> str:
    return "all of them" if len(trees) == len(game.trees) else listed([strategy_name(tree) for tree in trees])


def listed(words: list[str]) -> str:
    """The words as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def best_openings(openings: list[Opening]) -> str:
    """Which first probes leave the smallest largest part."""
    least = min(opening.largest_part for opening in openings)
    probes = " or ".join(opening.probe for opening in openings if opening.largest_part == least)
    return (
        f"Up to the order of pegs and colours, there {'is' if len(openings) == 1 else 'are'} "
        f"{counted(len(openings), 'first probe')}. "
        f"The minimax choice is {probes}, which leaves at most {counted(least, 'code')}."
    )


def size_trend(trees: list[Tree]) -> str:
    """How much more the largest game takes than the smallest."""
    small, *_, large = sorted(trees, key=lambda tree: tree.rules.secret_count)
    return (
        f"From {game_name(small.rules)} to {game_name(large.rules)}, the codes go from {small.rules.secret_count:,} "
        f"to {large.rules.secret_count:,}. Under {strategy_name(small)}, the mean goes from {small.mean_guesses:.2f} "
        f"guesses to {large.mean_guesses:.2f}, and the worst case from {small.max_guesses} to {large.max_guesses}."
    )


def shrinking(tree: Tree) -> str:
    """The largest pool after each reply."""
    start, *later = (f"{size:,}" for size in pools(tree).largest)
    return f"Whatever the replies, {strategy_name(tree)} cuts the {start} codes to at most {', then '.join(later)}."
