"""Where two strategies differ, and what that costs."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from knuthstudy.errors import BadInput
from knuthstudy.formats.exporting import check_sound
from knuthstudy.rules.game import Reply, check_count
from knuthstudy.rules.reading import read_history
from knuthstudy.tree.queries import in_plain_symbols
from knuthstudy.tree.table import Node
from knuthstudy.tree.tree import Tree


@dataclass(frozen=True)
class Choice:
    """What one tree plays at a state, and the guesses that the state's secrets then take from the start."""

    probe: str
    in_pool: bool
    largest_part: int
    total_guesses: int
    max_guesses: int


@dataclass(frozen=True)
class Fork:
    """A state that both trees reach by the same turns, and where they play different probes."""

    turns: tuple[tuple[str, Reply], ...]
    pool_size: int
    a: Choice
    b: Choice


@dataclass(frozen=True)
class Difference:
    """How many forks there are, the first of them, and the second tree's total less the first's."""

    fork_count: int
    forks: list[Fork]
    total_change: int

    @property
    def same(self) -> bool:
        """Whether the trees are the same strategy."""
        return self.fork_count == 0


def diff(a: Tree, b: Tree, limit: int = 10) -> Difference:
    """Where two trees of one game differ. Colours are matched by their order, so the symbols may differ.

    Forks that lead to the worse of two unequal worst cases come first, and then those nearest the start.
    """
    check_count("limit", limit, 0, 2**32)
    if len({(tree.rules.pegs, tree.rules.colors, tree.rules.repeats) for tree in (a, b)}) > 1:
        raise BadInput(f"One tree is for {a.rules} and the other for {b.rules}. Give two trees of one game.")
    forks = pl.concat(_forks_by_turn(_links(a), _links(b)))
    if a.max_guesses != b.max_guesses:
        worst = pl.max_horizontal("subtree_worst", "subtree_worst_b") == max(a.max_guesses, b.max_guesses)
        forks = forks.sort(~worst, maintain_order=True)
    shown = zip(
        _rows(a, forks["node"].head(limit).to_list()), _rows(b, forks["node_b"].head(limit).to_list()), strict=True
    )
    first = [Fork(_turns(ours, a), ours.pool_size, _choice(ours), _choice(theirs)) for ours, theirs in shown]
    return Difference(len(forks), first, b.total_guesses - a.total_guesses)


def _links(tree: Tree) -> pl.DataFrame:
    """What finding the forks needs of each row, in the least memory."""
    check_sound(tree)
    columns = (
        pl.col("node", "parent").cast(pl.UInt32),
        pl.col("subtree_worst").cast(pl.UInt8),
        in_plain_symbols(pl.col("probe"), tree.rules),
    )
    return pl.concat(batch.select(columns) for batch in tree.batches("node", "parent", "subtree_worst", "probe"))


def _forks_by_turn(a: pl.DataFrame, b: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Pairs of rows, with `_b` after the second's columns. Equal probes in equal pools have matching children."""
    b = b.select(pl.all().name.suffix("_b"))
    pairs = a.head(1).hstack(b.head(1))
    while len(pairs):
        yield pairs.filter(pl.col("probe") != pl.col("probe_b"))
        equal = pairs.filter(pl.col("probe") == pl.col("probe_b"))
        pairs = _children(a, "parent", equal["node"]).hstack(_children(b, "parent_b", equal["node_b"]))


def _children(links: pl.DataFrame, parent: str, nodes: pl.Series) -> pl.DataFrame:
    chosen = pl.repeat(False, len(links), eager=True).scatter(nodes, True)
    return links.filter(chosen.gather(links[parent]))


def _rows(tree: Tree, nodes: list[int]) -> list[Node]:
    """The rows of these nodes, in this order."""
    rows = tree.scan().head(max(nodes, default=0) + 1).filter(pl.col("node").is_in(nodes))
    found = {row[0]: Node._make(row) for row in rows.collect(engine="streaming").iter_rows()}
    return [found[node] for node in nodes]


def _turns(node: Node, tree: Tree) -> tuple[tuple[str, Reply], ...]:
    return tuple((tree.rules.text(probe), reply) for probe, reply in read_history(node.path.split(), tree.rules))


def _choice(node: Node) -> Choice:
    return Choice(node.probe, node.secret is not None, node.largest_part, node.subtree_total, node.subtree_worst)
