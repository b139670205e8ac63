"""What to play after any history: read from a tree while the history stays on it, or else searched live."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from knuthstudy.play.live import codes_after, part_sizes, pool_texts, probe_after
from knuthstudy.play.mending import diagnose
from knuthstudy.rules.game import History, Reply, Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.solver.run import Run

if TYPE_CHECKING:  # Polars is loaded only when there is a tree
    from knuthstudy.tree.tree import Tree

LISTED = 100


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


@dataclass(frozen=True)
class Adviser:
    """A strategy, with its tree if there is one."""

    rules: Rules
    strategy: Strategy = field(default_factory=Strategy)
    tree: "Tree | None" = None

    @classmethod
    def of_tree(cls, tree: "Tree") -> "Adviser":
        """Follows the tree. Off it, searches by its strategy, or by Knuth's if the tree was imported."""
        return cls(tree.rules, Strategy() if tree.strategy.name == "imported" else tree.strategy, tree)

    def advise(self, history: History, run: Run) -> Advice:
        """The advice after the turns. Raises NoCodeFits if they contradict each other."""
        if self.tree is not None and (advice := _from_tree(self.tree, history)):
            return advice
        pool = codes_after(self.rules, history, run)
        if not len(pool):
            raise diagnose(self.rules, history, run)
        listed, win = pool_texts(pool[:LISTED], self.rules), Reply(self.rules.pegs, 0)
        if any(turn.reply == win for turn in history):
            return _won(listed[0], from_tree=False)
        probe = probe_after(self.rules, self.strategy, history, run)
        sizes = part_sizes(pool, probe)
        return Advice(self.rules.text(probe), len(pool), listed, max(sizes.values()), in_pool=win in sizes)

    def pool(self, history: History, limit: int | None, run: Run) -> list[str]:
        """The codes that fit the turns, in order: all of them, or the first `limit`."""
        if self.tree is not None and (node := self.tree.follow(history)):
            return self.tree.pool(node, limit)
        return pool_texts(codes_after(self.rules, history, run)[:limit], self.rules)


def _won(secret: str, from_tree: bool) -> Advice:
    return Advice(secret, 1, [secret], 1, in_pool=True, won=True, from_tree=from_tree)


def _from_tree(tree: "Tree", history: History) -> Advice | None:
    """The tree's advice, if the history stays on it."""
    if history and history[-1].reply.blacks == tree.rules.pegs:
        last, secret = tree.follow(history[:-1]), tree.rules.text(history[-1].probe)
        return _won(secret, from_tree=True) if last and last.secret == secret else None
    if (node := tree.follow(history)) is None:
        return None
    pool = tree.pool(node, LISTED)
    return Advice(node.probe, node.pool_size, pool, node.largest_part, bool(node.secret), from_tree=True)
