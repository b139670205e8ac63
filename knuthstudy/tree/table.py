"""The tree's table: its columns, and what any store of its rows offers."""

import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
lazy from tempfile import TemporaryDirectory

import polars as pl
from polars.io.plugins import register_io_source

from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.replies import in_digits

if sys.platform != "win32":  # importing Polars has installed a handler under which a read or a write outlasts Ctrl-C
    signal.siginterrupt(signal.SIGINT, True)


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

    def path_after(self, reply: Reply, rules: Rules) -> str:
        """The path of the node that follows a reply."""
        return f"{self.path} {self.probe}={in_digits(reply, rules)}".lstrip()


COLUMNS = Node._fields
BASIC_COLUMNS = COLUMNS[: COLUMNS.index("path")]  # the others follow from these
NULLABLE = ("parent", "blacks", "whites", "secret")
SCHEMA = pl.Schema({name: pl.String if name in ("probe", "secret", "path") else pl.Int64 for name in COLUMNS})
BATCH_ROWS = 2**16  # also the size of a file's row groups
POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)  # a panic is no Exception


class Table(ABC):
    """A tree's rows, in memory or in a file."""

    rules: Rules
    length: int
    stored = BASIC_COLUMNS  # any other column is computed when it is asked for

    @abstractmethod
    def batches(self, columns: Sequence[str] = COLUMNS) -> Iterator[pl.DataFrame]:
        """All rows in order, `BATCH_ROWS` at a time."""

    @cached_property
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
        return sum(guesses * count for guesses, count in enumerate(self.histogram, 1))

    def scan(self) -> pl.LazyFrame:
        """All rows, as the start of a lazy query."""

        def source(
            columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _size: int | None
        ) -> Iterator[pl.DataFrame]:
            left = self.length if limit is None else limit
            for batch in self.batches(columns or COLUMNS):
                yield batch.head(left) if predicate is None else batch.head(left).filter(predicate)
                if (left := left - len(batch)) <= 0:
                    return

        return register_io_source(source, schema=SCHEMA)

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """A Parquet file of all rows and columns, which may last only as long as the block."""
        with TemporaryDirectory() as folder:
            with (path := Path(folder, "tree.parquet")).open("wb") as file:
                self.scan().sink_parquet(file, compression="lz4", row_group_size=BATCH_ROWS)
            yield path

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        """The result of a query of `scan()` that can fail only if the rows cannot be read."""
        return query.collect(engine="streaming")
