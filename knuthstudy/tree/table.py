"""The tree's table: its columns, and what any store of its rows offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl
from polars.io.plugins import register_io_source

from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.replies import in_digits


class Node(NamedTuple):
    """One row of the table."""

    node: int
    parent: int | None
    blacks: int | None
    whites: int | None
    guess_count: int
    probe: str
    secret: str | None
    pool_size: int
    largest_part: int
    path: str
    subtree_total: int
    subtree_worst: int

    def path_after(self, reply: Reply) -> str:
        """The path of the node that follows a reply."""
        return f"{self.path} {self.probe}={in_digits(reply)}".lstrip()


COLUMNS = Node._fields
BASIC_COLUMNS = COLUMNS[: COLUMNS.index("path")]  # the others follow from these
NULLABLE = ("parent", "blacks", "whites", "secret")
SCHEMA = pl.Schema({name: pl.String if name in ("probe", "secret", "path") else pl.Int64 for name in COLUMNS})
BATCH_ROWS = 2**16  # also the size of a file's row groups
POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)  # a panic is no Exception


class Table(ABC):
    """A tree's rows, in memory or in a file."""

    stored = BASIC_COLUMNS  # any other column is computed when it is asked for

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def batches(self, columns: Sequence[str] = COLUMNS) -> Iterator[pl.DataFrame]:
        """All rows in order, `BATCH_ROWS` at a time."""

    @abstractmethod
    def histogram(self) -> list[int]:
        """The numbers of secrets won in 1, 2 ... guesses."""

    @abstractmethod
    def root(self) -> Node:
        """The first row."""

    @abstractmethod
    def child(self, parent: Node, reply: Reply) -> Node | None:
        """The row that follows a reply to the parent's probe, if there is one."""

    def total_guesses(self) -> int:
        """The guesses made over all secrets."""
        return sum(guesses * count for guesses, count in enumerate(self.histogram(), 1))

    def scan(self) -> pl.LazyFrame:
        """All rows, as the start of a lazy query."""

        def source(
            columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _size: int | None
        ) -> Iterator[pl.DataFrame]:
            left = len(self) if limit is None else limit
            for batch in self.batches(columns or COLUMNS):
                yield batch.head(left) if predicate is None else batch.head(left).filter(predicate)
                if (left := left - len(batch)) <= 0:
                    return

        return register_io_source(source, schema=SCHEMA)

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        """The result of a query of `scan()` that can fail only if the rows cannot be read."""
        return query.collect(engine="streaming")


def is_code(text: pl.Expr, rules: Rules) -> pl.Expr:
    """Whether each text has one of the game's symbols for each peg."""
    return text.str.contains(f"^[{rules.symbols}]{{{rules.pegs}}}$")
