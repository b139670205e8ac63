"""Where two strategies differ, and what that costs."""

from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from knuthstudy.errors import BadInput
from knuthstudy.formats.renaming import Renaming, best_renaming
from knuthstudy.formats.writers import check_sound
from knuthstudy.keywords import check_count
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.tree.table import Node, in_plain_symbols
from knuthstudy.tree.tree import Tree

# The forks, the renaming, whether the trees are equivalent, and how the second tree's probes are shown.
type Match = tuple[pl.DataFrame, Renaming | None, bool, pl.Expr]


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
    """How many forks there are, the first of them, and the second tree's total less the first's.

    Where `renaming` makes unequal first probes equal, the forks are those left under it, with the second tree's probes
    renamed. Beside equal first probes it is given only if it makes the trees `equivalent`, and is not applied.
    One that changes nothing says that the symbols are in another order, and were matched by name.
    """

    fork_count: int
    forks: list[Fork]
    total_change: int
    renaming: Renaming | None
    equivalent: bool  # whether they are the same strategy, or `renaming` makes them so

    @property
    def same(self) -> bool:
        """Whether the trees are the same strategy."""
        return self.fork_count == 0 and self.renaming is None


def diff(a: Tree, b: Tree, limit: int = 10) -> Difference:
    """Where two trees of one game differ. Colours are matched by their order, so the symbols may differ.

    Forks that lead to the worse of two unequal worst cases come first, and then those nearest the start.
    """
    check_count("limit", limit, 0, 2**32)
    for tree in (a, b):
        check_sound(tree, "path")  # the slowest column to check
    probe = pl.col("probe")
    links = _links(a, in_plain_symbols(probe, a.rules))
    forks, renaming, equivalent, probe_b = _match(links, a, b)
    if a.max_guesses != b.max_guesses:
        worst = pl.max_horizontal("subtree_worst", "subtree_worst_b") == max(a.max_guesses, b.max_guesses)
        forks = forks.sort(~worst, maintain_order=True)
    shown = forks.head(limit)
    lines = [_line_to(node, links["parent"]) for node in shown["node"]]
    ours, theirs = _rows(a, {node for line in lines for node in line}, probe), _rows(b, set(shown["node_b"]), probe_b)
    first = [
        _fork([ours[n] for n in line], theirs[node], a.rules) for line, node in zip(lines, shown["node_b"], strict=True)
    ]
    return Difference(len(forks), first, b.total_guesses - a.total_guesses, renaming, equivalent)


def _match(links: pl.DataFrame, a: Tree, b: Tree) -> Match:
    """Matches colours by their order, unless their names or a renaming do better."""
    probe, symbols = pl.col("probe"), b.rules.symbols

    def forks_with(probes: pl.Expr, rules: Rules) -> pl.DataFrame:
        return _forks(links, _links(b, in_plain_symbols(probes, rules)))

    forks = forks_with(probe, b.rules) if _numbered_game(a.rules) == _numbered_game(b.rules) else None
    if forks is not None and forks.is_empty():
        return forks, None, True, probe
    if symbols != a.rules.symbols and _named_game(a.rules) == _named_game(b.rules):
        unchanged = Renaming({symbol: symbol for symbol in symbols}, tuple(range(1, b.rules.pegs + 1)))
        if (left := forks_with(probe, a.rules)).is_empty() or forks is None:
            return left, unchanged, left.is_empty(), probe
    if forks is None:
        other = f"{b.rules}" if str(a.rules) != str(b.rules) else "other secrets"
        raise BadInput(f"One tree is for {a.rules} and the other for {other}. Give two trees of one game.")
    is_at_root = forks["node"][0] == 0
    if (is_at_root or a.histogram == b.histogram) and (found := best_renaming(a, b)):
        left = forks_with(found.applied(probe), a.rules)
        if is_at_root:
            return left, found, left.is_empty(), found.applied(probe)
        if left.is_empty():
            return forks, found, True, probe
    return forks, None, False, probe


def _numbered_game(rules: Rules) -> tuple[object, ...]:
    """The rules without the names of their symbols."""
    return rules.pegs, rules.colors, rules.repeats, rules.barred_first, rules.secrets, rules.free_probes, rules.replies


def _named_game(rules: Rules) -> tuple[object, ...]:
    """The rules without the order of their symbols."""
    listed = rules.secrets and {*rules.first_secrets(None)}
    return rules.pegs, {*rules.symbols}, rules.repeats, rules.leading_zero, listed, rules.free_probes, rules.replies


def _links(tree: Tree, probe: pl.Expr) -> pl.DataFrame:
    """What finding the forks needs of each row, in the least memory."""
    columns = pl.col("node", "parent").cast(pl.UInt32), pl.col("subtree_worst").cast(pl.UInt8), probe
    return pl.concat(batch.select(columns) for batch in tree.batches("node", "parent", "subtree_worst", "probe"))


def _forks(a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    """Pairs of rows, with `_b` after the second's columns. Equal probes in equal pools have matching children."""
    b = b.select(pl.all().name.suffix("_b"))
    pairs, by_turn = a.head(1).hstack(b.head(1)), []
    while len(pairs):
        by_turn.append(pairs.filter(pl.col("probe") != pl.col("probe_b")))
        equal = pairs.filter(pl.col("probe") == pl.col("probe_b"))
        pairs = _children(a, "parent", equal["node"]).hstack(_children(b, "parent_b", equal["node_b"]))
    return pl.concat(by_turn)


def _children(links: pl.DataFrame, parent: str, nodes: pl.Series) -> pl.DataFrame:
    chosen = pl.repeat(False, len(links), eager=True).scatter(nodes, True)
    return links.filter(chosen.gather(links[parent]))


def _line_to(node: int, parents: pl.Series) -> list[int]:
    """The nodes from the root to this one."""
    return [*_line_to(parents[node], parents), node] if node else [0]


def _rows(tree: Tree, nodes: set[int], probe: pl.Expr) -> dict[int, Node]:
    """The rows of these nodes, with blank paths."""
    rows = tree.scan().head(max(nodes, default=0) + 1).filter(pl.col("node").is_in(nodes))
    rows = rows.with_columns(probe, path=pl.lit(""))
    return {row[0]: Node._make(row) for row in rows.collect(engine="streaming").iter_rows()}


def _fork(line: list[Node], theirs: Node, rules: Rules) -> Fork:
    turns = tuple(
        (node.probe, rules.shown(Reply(child.blacks or 0, child.whites or 0))) for node, child in pairwise(line)
    )
    return Fork(turns, theirs.pool_size, _choice(line[-1]), _choice(theirs))


def _choice(node: Node) -> Choice:
    return Choice(node.probe, node.secret is not None, node.largest_part, node.subtree_total, node.subtree_worst)
