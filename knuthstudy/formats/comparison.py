"""Where two strategies differ, and what that costs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from knuthstudy.errors import BadInput
from knuthstudy.formats.exporting import check_sound
from knuthstudy.rules.game import Reply, check_count
from knuthstudy.tree.table import Node, in_plain_symbols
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
    links, links_b = _links(a), _links(b)
    if len({(tree.rules.pegs, tree.rules.colors, tree.rules.repeats) for tree in (a, b)}) > 1:
        raise BadInput(f"One tree is for {a.rules} and the other for {b.rules}. Give two trees of one game.")
    forks = pl.concat(_forks_by_turn(links, links_b))
    if a.max_guesses != b.max_guesses:
        worst = pl.max_horizontal("subtree_worst", "subtree_worst_b") == max(a.max_guesses, b.max_guesses)
        forks = forks.sort(~worst, maintain_order=True)
    shown = forks.head(limit)
    lines = [_line_to(node, links["parent"]) for node in shown["node"]]
    ours, theirs = _rows(a, {node for line in lines for node in line}), _rows(b, set(shown["node_b"]))
    first = [_fork([ours[n] for n in line], theirs[node]) for line, node in zip(lines, shown["node_b"], strict=True)]
    return Difference(len(forks), first, b.total_guesses - a.total_guesses)


def _links(tree: Tree) -> pl.DataFrame:
    """What finding the forks needs of each row, in the least memory."""
    check_sound(tree, "path")  # the slowest column to check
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


def _line_to(node: int, parents: pl.Series) -> list[int]:
    """The nodes from the root to this one."""
    return [*_line_to(parents[node], parents), node] if node else [0]


def _rows(tree: Tree, nodes: set[int]) -> dict[int, Node]:
    """The rows of these nodes, with blank paths."""
    rows = tree.scan().head(max(nodes, default=0) + 1).filter(pl.col("node").is_in(nodes)).with_columns(path=pl.lit(""))
    return {row[0]: Node._make(row) for row in rows.collect(engine="streaming").iter_rows()}


def _fork(line: list[Node], theirs: Node) -> Fork:
    turns = tuple((node.probe, Reply(child.blacks or 0, child.whites or 0)) for node, child in pairwise(line))
    return Fork(turns, theirs.pool_size, _choice(line[-1]), _choice(theirs))


def _choice(node: Node) -> Choice:
    return Choice(node.probe, node.secret is not None, node.largest_part, node.subtree_total, node.subtree_worst)
