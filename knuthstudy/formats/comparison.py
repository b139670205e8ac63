"""Where two strategies differ, under the renaming that makes them most alike, and what that costs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

import polars as pl

from knuthstudy.errors import BadInput
from knuthstudy.formats.writers import check_sound
from knuthstudy.keywords import check_count
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.tree.queries import in_plain_symbols
from knuthstudy.tree.table import Node
from knuthstudy.tree.tree import Tree

STATES = 500  # those with the largest pools are compared, which settles a map many times over
STARTS = 8  # the branches that each get to go first, since a pair that differs by more than the map can mislead

type Replies = tuple[tuple[int, int | None], ...]  # those that lead to a state
type Pairs = dict[Replies, tuple[str, str]]  # the probes of the first tree and the second
# The forks, the renaming, whether the trees are equivalent, and how the second tree's probes are shown.
type Match = tuple[pl.DataFrame, Renaming | None, bool, pl.Expr]


@dataclass(frozen=True)
class Renaming:
    """How to write a code of the second tree as one of the first: take its pegs at `positions`, and rename them."""

    colors: dict[str, str]
    positions: tuple[int, ...]  # counted from 1

    def applied(self, codes: pl.Expr) -> pl.Expr:
        """The codes as the first tree would have them."""
        return pl.concat_str(codes.str.slice(place - 1, 1) for place in self.positions).str.replace_many(self.colors)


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
    ways = [_way_to(node, links["parent"]) for node in shown["node"]]
    ours, theirs = _rows(a, {node for way in ways for node in way}, probe), _rows(b, set(shown["node_b"]), probe_b)
    first = [_fork([ours[n] for n in way], theirs[m], a.rules) for way, m in zip(ways, shown["node_b"], strict=True)]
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
    if (is_at_root or a.histogram == b.histogram) and (found := _best_renaming(a, b)):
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


def _way_to(node: int, parents: pl.Series) -> list[int]:
    """The nodes from the root to this one."""
    return [*_way_to(parents[node], parents), node] if node else [0]


def _rows(tree: Tree, nodes: set[int], probe: pl.Expr) -> dict[int, Node]:
    """The rows of these nodes, with blank paths."""
    rows = tree.scan().head(max(nodes, default=0) + 1).filter(pl.col("node").is_in(nodes))
    rows = rows.with_columns(probe, path=pl.lit(""))
    return {row[0]: Node._make(row) for row in rows.collect(engine="streaming").iter_rows()}


def _fork(way: list[Node], theirs: Node, rules: Rules) -> Fork:
    turns = ((node.probe, rules.shown(Reply(child.blacks or 0, child.whites or 0))) for node, child in pairwise(way))
    choices = (
        Choice(node.probe, node.secret is not None, node.largest_part, node.subtree_total, node.subtree_worst)
        for node in (way[-1], theirs)
    )
    return Fork(tuple(turns), theirs.pool_size, *choices)


def _best_renaming(a: Tree, b: Tree) -> Renaming | None:
    """The symmetry of the game that was found to match the most states. None if none matches the first probes.

    A symmetry changes no reply, so the states can be paired by their replies alone.
    """
    ours, theirs = _states(a), _states(b)
    pairs = {replies: (probe, theirs[replies]) for replies, probe in ours.items() if replies in theirs}
    branches: list[Replies] = [replies for replies in pairs if len(replies) == 1]
    orders = (sorted(pairs, key=lambda replies: replies[:1] not in ((), start)) for start in branches[:STARTS] or [()])
    found = (_greedy_renaming({key: pairs[key] for key in order}, a.rules, b.rules) for order in orders)
    return max(filter(None, found), key=lambda renaming: _shared_states(pairs, renaming), default=None)


def _states(tree: Tree) -> dict[Replies, str]:
    """The probes of the largest pools, largest first, and so each after its parent."""
    rows = tree.scan().select("node", "parent", "blacks", "whites", "probe", "pool_size")
    largest = rows.sort("pool_size", "node", descending=[True, False]).head(STATES).collect(engine="streaming")
    replies: dict[int, Replies] = {}
    for node, parent, blacks, whites, *_ in largest.iter_rows():
        replies[node] = (*replies[parent], (blacks, whites)) if node else ()
    return dict(zip(replies.values(), largest["probe"], strict=True))


def _greedy_renaming(pairs: Pairs, a: Rules, b: Rules) -> Renaming | None:
    """One that fits the pairs in this order, less those that conflict with earlier ones, and all under those."""
    kept: Pairs = {}
    best = None
    for replies, pair in pairs.items():
        if (not replies or replies[:-1] in kept) and (found := [*islice(_fitting(kept | {replies: pair}, a, b), 2)]):
            best, kept[replies] = found[0], pair
            if len(found) == 1 and len(best.colors) >= a.colors - 1:
                break  # no choice is left
    if best is None:
        return None
    spare = (new for new in a.symbols if new not in best.colors.values())  # open colours are matched in their order
    return Renaming({old: best.colors.get(old) or next(spare) for old in b.symbols}, best.positions)


def _fitting(pairs: Pairs, a: Rules, b: Rules) -> Iterator[Renaming]:
    """The symmetries that fit all the pairs, with the positions in their own order first. Some colours may be open."""
    ours, theirs = ([*zip(*codes, strict=True)] for codes in zip(*pairs.values(), strict=True))  # by position
    free_positions, free_colors = a.interchangeable

    def extended(colors: dict[str, str], positions: tuple[int, ...]) -> Iterator[Renaming]:
        if (place := len(positions)) == a.pegs:
            yield Renaming(colors, tuple(source + 1 for source in positions))
            return
        dead_ends = set()  # positions with equal columns fail alike
        for source in free_positions if place in free_positions else [place]:
            if source in positions or theirs[source] in dead_ends:
                continue
            links = {*colors.items(), *zip(theirs[source], ours[place], strict=True)}
            is_dead_end = True
            if len(links) == len(more := dict(links)) == len({*more.values()}):
                for found in extended(more, (*positions, source)):
                    is_dead_end = False
                    yield found
            if is_dead_end:
                dead_ends.add(theirs[source])

    return extended({b.symbols[n]: a.symbols[n] for n in range(a.colors) if n not in free_colors}, ())


def _shared_states(pairs: Pairs, renaming: Renaming) -> int:
    shared: set[Replies] = set()
    for replies, (ours, theirs) in pairs.items():
        renamed = "".join(renaming.colors[theirs[place - 1]] for place in renaming.positions)
        if ours == renamed and (not replies or replies[:-1] in shared):
            shared.add(replies)
    return len(shared)
