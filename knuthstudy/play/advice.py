"""What to play after any history: read from a tree while the history stays on it, or else searched for.

Numba is loaded only for a search, and Polars only for a tree.
"""

from dataclasses import dataclass, field
from functools import lru_cache

from knuthstudy.play.contradiction import MOST_LISTED, diagnose
from knuthstudy.play.ranking import Figures
from knuthstudy.rules.game import History, Rules
from knuthstudy.rules.openings import first_by_formula, first_parts
from knuthstudy.rules.strategy import Goal, Strategy
from knuthstudy.run import Run
lazy from knuthstudy.solver import node
lazy from knuthstudy.tree.tree import Tree


@dataclass(frozen=True)
class Advice:
    """The probe to play, and the pool that it is played on."""

    probe: str
    pool_size: int
    pool: list[str] = field(repr=False)  # the first 100 codes
    largest_part: int  # the most codes that the probe can leave
    in_pool: bool  # whether the probe could be the secret
    won: bool = False  # the history already holds the winning turn, and `probe` is the secret
    from_tree: bool = False
    finished: bool = True  # False if a time limit stopped the search
    proven: bool | None = None  # whether the probe is proven best; None unless the strategy seeks a proof
    ranking: list[Figures] | None = field(default=None, repr=False)  # the best probes, if they were asked for


def searched_advice(rules: Rules, strategy: Strategy, history: History, run: Run) -> Advice:
    """The strategy's advice after the turns. Raises NoCodeFits if they contradict each other."""
    if not history and (first := _first_without_search(rules, strategy)):
        probe, finished = rules.code(first), True
        parts, pool = first_parts(probe, rules), rules.first_secrets(MOST_LISTED)
    else:
        if (choice := node.search_node(rules, strategy, history, run, MOST_LISTED)) is None:
            raise diagnose(rules, history, run)
        probe, finished, parts, pool = choice
    # A given probe was compared with no other, and a search for the least worst case stops once it keeps a cap.
    is_uncompared = (strategy.first and not history) or (strategy.kind.goal is Goal.WORST_CASE and strategy.max_guesses)
    return Advice(
        rules.text(probe),
        sum(parts.values()),
        [*pool],
        max(parts.values()),
        in_pool=rules.win in parts,
        won=any(turn.reply == rules.win for turn in history),
        finished=finished,
        proven=(finished and not is_uncompared) if strategy.kind.proves else None,
    )


@lru_cache(maxsize=8)
def _first_without_search(rules: Rules, strategy: Strategy) -> str | None:
    """The first probe, if a formula or the settings give it. Only a search shows that a given one keeps a cap."""
    if strategy.first:
        return None if strategy.max_guesses else strategy.first
    return first_by_formula(rules, strategy)


def tree_advice(tree: Tree, history: History) -> Advice | None:
    """The tree's advice, if the history stays on it."""
    won = bool(history) and history[-1].reply == tree.rules.win
    node = tree.follow(history[:-1] if won else history)
    if node is None or (won and node.secret != tree.rules.text(history[-1].probe)):
        return None
    pool = [node.probe] if won else tree.pool(node, MOST_LISTED) if history else tree.rules.first_secrets(MOST_LISTED)
    size, largest = (1, 1) if won else (node.pool_size, node.largest_part)
    # The least total needs the least in every subtree. The least worst case says nothing of most.
    is_covered = tree.strategy.kind.goal is Goal.TOTAL if history else not tree.strategy.first
    proven = tree.proven and is_covered
    return Advice(node.probe, size, pool, largest, bool(node.secret), won, True, tree.origin.finished, proven)
