"""A complete strategy, and the questions that it answers.

NumPy is imported only where it is needed, so that reading a saved tree starts quickly.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import History, Reply, Rules
from knuthstudy.rules.reading import read_code
from knuthstudy.rules.replies import reply_to
from knuthstudy.rules.strategy import Strategy
from knuthstudy.tree import queries
from knuthstudy.tree.atomic import PathLike
from knuthstudy.tree.file import FileTable, Origin, write_table
from knuthstudy.tree.summary import summary_html
from knuthstudy.tree.table import BATCH_ROWS, Node, Table

if TYPE_CHECKING:
    from knuthstudy.rules.nodes import Nodes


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

    def __init__(
        self,
        rules: Rules,
        strategy: Strategy,
        table: Table,
        effort: dict[str, Any] | None = None,
        origin: Origin | None = None,
        path: Path | None = None,
    ) -> None:
        self.rules, self.strategy, self._table, self.origin = rules, strategy, table, origin or Origin()
        self.effort = effort or {}  # what the search did; empty for a loaded tree
        self.path = path  # the file that a loaded tree reads

    @classmethod
    def from_nodes(
        cls,
        rules: Rules,
        strategy: Strategy,
        pieces: Sequence["Nodes"],
        effort: dict[str, Any] | None = None,
        origin: Origin | None = None,
    ) -> "Tree":
        """The tree whose nodes, depth first, are these contiguous arrays end to end. They are not copied."""
        from knuthstudy.tree.memory import MemoryTable

        return cls(rules, strategy, MemoryTable(rules, pieces), effort, origin)

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return (
            f"<Tree {self.rules}, {self.strategy.name}: first probe {self.first}, "
            f"total {self.total_guesses:,}, at most {self.max_guesses} guesses>"
        )

    def _repr_html_(self) -> str:
        return summary_html(self)

    @cached_property
    def _histogram(self) -> tuple[int, ...]:
        return tuple(self._table.histogram())

    @property
    def histogram(self) -> list[int]:
        """The numbers of secrets won in 1, 2 ... guesses."""
        return list(self._histogram)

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
        return len(self._histogram)

    @property
    def first(self) -> str:
        """The first probe."""
        return self.root.probe

    @property
    def proven(self) -> bool | None:
        """Whether the search proved the total least. None if it was no search for a proof, or left no record."""
        return self.origin.finished if self.strategy.name == "optimal" and self.origin.search else None

    def stats(self) -> dict[str, Any]:
        """The settings and the statistics, as plain values fit for JSON."""
        return {
            "pegs": self.rules.pegs,
            "colors": self.rules.colors,
            "symbols": self.rules.symbols,
            "repeats": self.rules.repeats,
            "strategy": self.strategy.name,
            "pool_only": self.strategy.pool_only,
            "guess_cap": self.strategy.max_guesses,
            "width": self.strategy.width,
            "codes": self.rules.secret_count,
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
        """The whole table, one row a node."""
        return self._table.collect(self.scan())

    def scan(self) -> pl.LazyFrame:
        """The table as the start of a lazy query, for trees too large for `frame`."""
        return self._table.scan()

    def batches(self) -> Iterator[pl.DataFrame]:
        """The table in order, at most 65,536 rows at a time."""
        return self._table.batches()

    def guess_counts(self) -> pl.DataFrame:
        """Each `secret` and its `guess_count`, in code order."""
        return self._table.collect(queries.in_code_order(queries.guess_counts(self.scan()), self.rules))

    def games(self) -> pl.DataFrame:
        """Each `secret` and its list of `probes`, which ends with the secret, in code order."""
        return queries.in_code_order(queries.games(self.frame, self.max_guesses), self.rules).collect()

    def sql(self, query: str) -> pl.DataFrame:
        """The result of a Polars SQL query over the tables `tree` and `guess_counts`."""
        return pl.concat(self.sql_batches(query))

    def sql_batches(self, query: str) -> Iterator[pl.DataFrame]:
        """The same result in pieces of bounded size. There is at least one, which may be empty."""
        with queries.explaining_failure():
            plan = queries.sql(self.scan(), query)
            batches = iter(plan.collect_batches(chunk_size=BATCH_ROWS))
            yield next(batches, pl.DataFrame(schema=plan.collect_schema()))
            yield from batches

    @cached_property
    def root(self) -> Node:
        """The node of the first probe."""
        return self._table.root()

    def child(self, node: Node, reply: Reply) -> Node | None:
        """The node after a reply to this node's probe. None if the reply wins, or no code gives it."""
        return self._table.child(node, reply)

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
        code, steps = read_code(secret, self.rules), list[Step]()
        node: Node | None = self.root
        while node is not None:
            reply = reply_to(code, read_code(node.probe, self.rules))
            child = None if (won := reply.blacks == self.rules.pegs) else self.child(node, reply)
            left = child.pool_size if child else 1
            steps.append(Step(node.probe, reply, node.pool_size, node.largest_part, left, node.secret is not None))
            if won:
                return steps
            node = child
        raise BadInput(f"The tree has no game for {secret}. `knuthstudy verify` names its first wrong row.")

    def verify(self) -> None:
        """Replays every secret and checks every column. Raises NoAnswer, naming the first wrong row."""
        from knuthstudy.tree.verify import verify

        verify(self.rules, self.batches())

    def save(self, path: PathLike) -> None:
        """Writes the tree as a Parquet file, which replaces any earlier one atomically."""
        write_table(self._table, self.rules, self.strategy, self.origin, path)


def load(path: PathLike) -> Tree:
    """The tree in a file. Its rows are read only as they are needed."""
    table = FileTable(path)
    return Tree(table.header.rules, table.header.strategy, table, origin=table.header.origin, path=Path(path))
