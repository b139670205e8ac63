"""A complete strategy, and the questions that it answers."""

from collections.abc import Collection, Generator, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.files import PathLike
from knuthstudy.keywords import check_count, check_type
from knuthstudy.rules.game import History, Reply, Rules
from knuthstudy.rules.replies import reply_to
from knuthstudy.rules.strategy import MAX_GUESSES, Goal, Strategy
from knuthstudy.text.turns import read_code, read_reply, read_secret
from knuthstudy.tree.file import FileTable, incomplete, write_table
from knuthstudy.tree.header import Origin
from knuthstudy.tree.queries import guess_counts, in_code_order, in_plain_symbols, probes_to, wins_under
from knuthstudy.tree.summary import summary_html
from knuthstudy.tree.table import BATCH_ROWS, COLUMNS, NULLABLE, SCHEMA, Node, Table
from knuthstudy.wording import counted, setting
lazy from knuthstudy.rules.nodes import Nodes
lazy from knuthstudy.tree import sql
lazy from knuthstudy.tree.records import MemoryTable
lazy from knuthstudy.tree.verify import verify

type Effort = dict[str, Any]  # what a search did

INDEXED_ROWS = BATCH_ROWS  # a tree with no more is walked in its `frame`, whatever its table


class Step(NamedTuple):
    """One turn of a game played by the tree."""

    probe: str
    reply: Reply
    pool_size: int  # before the probe
    largest_part: int
    codes_left: int  # after the reply
    in_pool: bool  # whether the probe could have been the secret


class Tree:
    """The probe to play in every state of a game. `knuthstudy.build` and `knuthstudy.load` make one."""

    def __init__(self, table: Table, strategy: Strategy, origin: Origin, effort: Effort, path: Path | None) -> None:
        self._table, self.rules, self.strategy, self.origin, self.effort = table, table.rules, strategy, origin, effort
        self.path = path  # the file that a loaded tree reads

    @classmethod
    def from_nodes(
        cls,
        rules: Rules,
        strategy: Strategy,
        pieces: Sequence[Nodes],
        effort: Effort | None = None,
        origin: Origin | None = None,
    ) -> Tree:
        """The tree whose nodes, depth first, are these contiguous arrays end to end. They are not copied."""
        return cls(MemoryTable(rules, pieces), strategy, origin or Origin(), effort or {}, path=None)

    def __len__(self) -> int:
        return self._table.length

    def __repr__(self) -> str:
        return (
            f"<Tree {self.rules}, {self.strategy.name}: first probe {self.first}, "
            f"total {self.total_guesses:,}, at most {counted(self.max_guesses, 'guess')}>"
        )

    def _repr_html_(self) -> str:
        return summary_html(self.rules, self.strategy, self.stats())

    @property
    def histogram(self) -> list[int]:
        """The numbers of secrets won in 1, 2 ... guesses."""
        return list(self._table.histogram)

    @cached_property
    def total_guesses(self) -> int:
        """The guesses made over all secrets."""
        return self._table.total_guesses()

    @property
    def mean_guesses(self) -> float:
        """The guesses made for an average secret."""
        return self.total_guesses / self.rules.secret_count

    @property
    def max_guesses(self) -> int:
        """The guesses made for the hardest secret."""
        return len(self._table.histogram)

    @property
    def first(self) -> str:
        """The first probe."""
        return self.root.probe

    @property
    def proven(self) -> bool | None:
        """Whether the total, or for `least-worst` the worst case, is proven least. None if no proof was sought."""
        if self.strategy.kind.goal is Goal.WORST_CASE:
            return self.origin.lower_bound == self.max_guesses
        return self.origin.finished if self.strategy.kind.proves and self.origin.search else None

    def stats(self) -> dict[str, Any]:
        """The settings and the statistics, as plain values fit for JSON."""
        return settings_stats(self.rules, self.strategy) | {
            "nodes": len(self),
            "first": self.first,
            "total_guesses": self.total_guesses,
            "mean_guesses": self.mean_guesses,
            "max_guesses": self.max_guesses,
            "histogram": self.histogram,
            "finished": self.origin.finished,
            "proven": self.proven,
            "lower_bound": self.origin.lower_bound,
        }

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The whole table, one row per node."""
        return pl.concat([SCHEMA.to_frame(), *self.batches()], rechunk=True)

    def scan(self) -> pl.LazyFrame:
        """The table as the start of a lazy query, for trees too large for `frame`."""
        return self._table.scan()

    def batches(self, *columns: str) -> Iterator[pl.DataFrame]:
        """The table in order, or these columns of it, at most 65,536 rows at a time."""
        if unknown := set(columns) - set(COLUMNS):
            raise BadInput(f"There is no column {min(unknown)!r}. Choose from: {', '.join(COLUMNS)}.")
        return self._table.batches(columns or COLUMNS)

    def guess_counts(self) -> pl.DataFrame:
        """Each `secret` and its `guess_count`, in code order."""
        return self._table.collect(in_code_order(guess_counts(self.scan()), self.rules))

    def games(self) -> pl.DataFrame:
        """Each `secret` and its list of `probes`, which ends with the secret, in code order."""
        links = pl.concat(self.batches("node", "parent", "probe", "secret"), rechunk=True)
        wins = in_code_order(links.lazy().select("node", "secret").drop_nulls(), self.rules).collect()
        probes = probes_to(wins["node"], links, self.max_guesses)
        return wins.select("secret", probes=pl.concat_list(probes).list.drop_nulls())

    def sql(self, query: str) -> pl.DataFrame:
        """The result of a DuckDB query over the tables `tree` and `guess_counts`."""
        return pl.concat(self.sql_batches(query))

    def sql_batches(self, query: str) -> Generator[pl.DataFrame]:
        """The same result in pieces of bounded size. There is at least one, which may be empty."""
        check_type("query", query, [str])
        with self._table.as_file() as path:
            yield from sql.batches(sql.tree_catalog(path, self.rules.secret_count), query)

    @cached_property
    def root(self) -> Node:
        """The node of the first probe."""
        return self._table.root()

    def child(self, node: Node, reply: tuple[int, int | None] | int | str) -> Node | None:
        """The node after a reply, `(1, 0)` or `"1,0"`, to this node's probe. None if it wins, or no code gives it.

        With blacks only, the reply is `1` or `(1, None)`.
        """
        if self.rules.blacks_only and isinstance(reply, tuple) and reply[1:] == (None,):
            reply = reply[0], 0
        if not (isinstance(reply, tuple) and reply in self.rules.replies):
            reply = read_reply(reply, self.rules)
        if len(self) > INDEXED_ROWS:
            return self._table.child(node, Reply(int(reply[0]), int(reply[1] or 0)))
        row = self._children.get((node.node, *reply))
        return None if row is None else Node._make(self.frame.row(row))

    def pool(self, node: Node, limit: int | None = None) -> list[str]:
        """The codes that fit at a node, in order: all of them, or the first `limit`."""
        limit = node.pool_size if limit is None else limit
        check_count("limit", limit, 0, 2**63 - 1)
        if len(self) > INDEXED_ROWS:
            wins = in_code_order(wins_under(self.scan(), node.node, node.pool_size), self.rules)
            return self._table.collect(wins.head(limit))["secret"].to_list()
        secrets, ranks, firsts = self._pools
        return [secrets[rank] for rank in sorted(ranks[firsts[node.node] : firsts[node.node] + node.pool_size])[:limit]]

    @cached_property
    def _children(self) -> dict[tuple[Any, ...], int]:
        """The row that follows each (parent, blacks, whites)."""
        if any(column.has_nulls() for column in self.frame.drop(NULLABLE)):
            raise incomplete(self.path)
        links = self.frame.select("parent", "blacks", pl.col("whites").fill_null(0)).iter_rows()
        return dict(zip(links, range(len(self)), strict=True))

    @cached_property
    def _pools(self) -> tuple[list[str], list[int], list[int]]:
        """The secrets in code order, each one's place there in the order of the rows, and those won before each row."""
        wins, secret = self.frame.drop_nulls("secret"), pl.col("secret")
        order = wins.select(in_plain_symbols(secret, self.rules).arg_sort()).to_series()
        firsts = [0, *self.frame["secret"].cum_count().to_list()]
        return wins["secret"].gather(order).to_list(), order.arg_sort().to_list(), firsts

    def follow(self, history: History) -> Node | None:
        """The node that the turns lead to. None if they leave the tree, win, or fit no code."""
        node: Node | None = self.root
        for probe, reply in history:
            if node is None or node.probe != self.rules.text(probe):
                return None
            node = self.child(node, reply)
        return node

    def trace(self, secret: str) -> list[Step]:
        """The game against one secret, turn by turn."""
        code, steps = read_secret(secret, self.rules), list[Step]()
        node: Node | None = self.root
        while node is not None and len(steps) < MAX_GUESSES:
            reply = reply_to(code, read_code(node.probe, self.rules), self.rules)
            child = None if (won := reply == self.rules.win) else self.child(node, reply)
            left = child.pool_size if child else 1
            shown = self.rules.shown(reply)
            steps.append(Step(node.probe, shown, node.pool_size, node.largest_part, left, node.secret is not None))
            if won:
                return steps
            node = child
        raise incomplete(self.path)

    def verify(self, *, max_guesses: int | None = None, ignoring: Collection[str] = ()) -> None:
        """Replays every secret, and checks every column and the strategy's limits, but no proof. Raises NoAnswer.

        `max_guesses` is a further limit on the worst case.
        `ignoring` may have `path` and the pair of subtree columns, for a caller that reads none of those.
        """
        if max_guesses is not None:
            check_count(setting("max_guesses"), max_guesses, 1, MAX_GUESSES)
        columns = [name for name in self._table.stored if name not in ignoring]
        verify(self.rules, self._table.batches(columns), self.strategy)
        bound, name = self.origin.lower_bound, self.strategy.kind.goal or Goal.TOTAL
        figure = self.total_guesses if name is Goal.TOTAL else self.max_guesses
        if bound is not None and (bound != figure if self.proven else bound > figure):
            claim = f"the least {name} is {bound:,}" if self.proven else f"no {name} is below {bound:,}"
            raise NoAnswer(f"The metadata is wrong: it says that {claim}, but the tree's {name} is {figure:,}.")
        if max_guesses is not None and (late := sum(self.histogram[max_guesses:])):
            raise NoAnswer(
                f"The tree is sound, but takes more than {counted(max_guesses, 'guess')} for "
                f"{counted(late, 'secret')}. Its worst case is {self.max_guesses}."
            )

    def save(self, path: PathLike) -> None:
        """Writes the tree as a Parquet file, which replaces any earlier one atomically."""
        write_table(self._table, self.strategy, self.origin, path)


def settings_stats(rules: Rules, strategy: Strategy) -> dict[str, Any]:
    """The part of `Tree.stats` that is known before the search."""
    return {
        "pegs": rules.pegs,
        "colors": rules.colors,
        "symbols": rules.symbols,
        "repeats": rules.repeats,
        "leading_zero": rules.leading_zero,
        "secrets": rules.secrets and rules.secrets.digest,
        "free_probes": rules.free_probes,
        "blacks_only": rules.blacks_only,
        "strategy": strategy.name,
        "cost": strategy.cost and strategy.cost.digest,
        "ties": strategy.ties,
        "seed": strategy.seed,
        "pool_only": strategy.pool_only,
        "guess_cap": strategy.max_guesses,
        "width": strategy.width,
        "codes": rules.secret_count,
    }


def load(path: PathLike) -> Tree:
    """The tree in a file. Its rows are read only as they are needed."""
    table = FileTable(path)
    return Tree(table, table.strategy, table.origin, effort={}, path=Path(path))
