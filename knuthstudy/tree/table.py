"""The tree's table: its columns, what any store of its rows offers, and Polars queries of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
lazy from tempfile import TemporaryDirectory

import polars as pl
from polars.io.plugins import register_io_source

from knuthstudy.rules.game import SYMBOLS, Reply, Rules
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

    stored = BASIC_COLUMNS  # any other column is computed when it is asked for

    @abstractmethod
    def __len__(self) -> int: ...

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
            left = len(self) if limit is None else limit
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


def is_code(text: pl.Expr, rules: Rules) -> pl.Expr:
    """Whether each text has one of the game's symbols for each peg."""
    return text.str.contains(f"^[{rules.symbols}]{{{rules.pegs}}}$")


def guess_counts(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Each secret and the guesses that win it."""
    return rows.select("secret", "guess_count").drop_nulls("secret")


def wins_under(rows: pl.LazyFrame, node: int, pool_size: int) -> pl.LazyFrame:
    """The `guess_counts` of a node's pool. Rows are depth first, so they are the next ones from its row on."""
    return guess_counts(rows.slice(node)).head(max(pool_size, 0))


def in_plain_symbols(codes: pl.Expr, rules: Rules) -> pl.Expr:
    """The codes in the default symbols, in which they sort as text, and compare with those of other symbols."""
    plain = SYMBOLS[: rules.colors]
    return codes if rules.symbols == plain else codes.str.replace_many(list(rules.symbols), list(plain))


def in_code_order(rows: pl.LazyFrame, rules: Rules) -> pl.LazyFrame:
    """The rows sorted by secret, in the order of the game's symbols."""
    # The plain symbols are digits in base 36, and numbers sort faster than text.
    return rows.sort(in_plain_symbols(pl.col("secret"), rules).str.to_integer(base=36, strict=False))


def probes_to(nodes: pl.Series, links: pl.DataFrame, max_guesses: int) -> list[pl.Series]:
    """The probes played on the way to each node, found by climbing `links`. Short games start with nulls."""
    probes: list[pl.Series] = []
    for height in range(max_guesses):
        probes.insert(0, links["probe"].gather(nodes).alias(str(height)))
        nodes = links["parent"].gather(nodes)
    return probes
