"""The tree file: its name, its header, and writing and reading it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
import polars as pl

from knuthstudy import __version__
from knuthstudy.errors import BadInput
from knuthstudy.rules.game import SYMBOLS, Reply, Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.tree.atomic import PathLike, check_writable, expanded, replacing
from knuthstudy.tree.table import BATCH_ROWS, POLARS_ERRORS, SCHEMA, Node, Table

__all__ = ["FileTable", "check_writable", "default_path", "write_table"]

FORMAT_VERSION = 1
HEADER_KEY = "knuthstudy"
READ_ROWS = 4 * BATCH_ROWS


@dataclass(frozen=True)
class Origin:
    """The search that made a tree, and what it proved."""

    search: str | None = None  # its version; None for an imported tree, and for a version 1 file
    finished: bool = True  # False if a time limit stopped an exact search
    lower_bound: int | None = None  # no strategy with these settings has a lower total


class Versioned(msgspec.Struct):
    """What the headers of all format versions share."""

    format_version: int


class Header(Versioned):
    """The JSON in the file's key-value entry."""

    rules: Rules
    strategy: Strategy
    origin: Origin = Origin()
    package_version: str = ""


def default_path(rules: Rules, strategy: Strategy) -> Path:
    """Where `build` writes. Symbols are always upper case, so no two names differ in case alone."""
    words = [
        strategy.name,
        f"{rules.pegs}x{rules.colors}",
        not SYMBOLS.startswith(rules.symbols) and f"symbols-{rules.symbols}",
        not rules.repeats and "no-repeats",
        strategy.first and f"first-{strategy.first}",
        strategy.pool_only and "pool-only",
        strategy.max_guesses and f"max-guesses-{strategy.max_guesses}",
        strategy.width and f"width-{strategy.width}",
    ]
    return Path("outputs", "-".join(str(word) for word in words if word) + ".parquet")


def write_table(table: Table, rules: Rules, strategy: Strategy, origin: Origin, path: PathLike) -> None:
    """Streams the rows into a file, which replaces any earlier one atomically."""
    header = msgspec.json.encode(Header(FORMAT_VERSION, rules, strategy, origin, __version__)).decode()
    with replacing(path) as draft, draft.open("wb") as file:
        try:
            table.scan().sink_parquet(
                file, compression_level=1, row_group_size=BATCH_ROWS, metadata={HEADER_KEY: header}
            )
        except POLARS_ERRORS as error:
            raise OSError(str(error).rpartition("IO error: ")[2].partition(" (os error")[0]) from error


class FileTable:
    """The `Table` in a file. Opening it reads only the footer."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        if expanded(path).is_dir():
            raise BadInput(f"{path} is a folder. Give the name of a tree file.")
        with self._reading(), expanded(path).open("rb") as file:
            self.header = self._header(pl.read_parquet_metadata(file))
            file.seek(0)
            # Polars keeps its own handle, so these rows outlive a new file at the same path.
            self._scan = pl.scan_parquet(file)
            self._check_columns(self._scan.collect_schema())

    def __len__(self) -> int:
        return self.collect(self._scan.select(pl.len())).item()

    def batches(self) -> Iterator[pl.DataFrame]:
        # Slices, because a stream reads ahead by a row group a core, which a large machine would feel.
        for start in range(0, len(self), READ_ROWS):
            yield from self.collect(self._scan.slice(start, READ_ROWS)).iter_slices(BATCH_ROWS)

    def scan(self) -> pl.LazyFrame:
        return self._scan

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        with self._reading():
            return query.collect(engine="streaming")

    def histogram(self) -> list[int]:
        return list(self._histogram)

    def total_guesses(self) -> int:
        return sum(guesses * count for guesses, count in enumerate(self._histogram, 1))

    @cached_property
    def _histogram(self) -> list[int]:
        wins = self._scan.group_by("guess_count").agg(pl.col("secret").count())
        counts = {guesses: count for guesses, count in self.collect(wins).iter_rows() if guesses and count}
        if sum(counts.values()) != self.header.rules.secret_count:
            raise self._incomplete()
        return [counts.get(guesses, 0) for guesses in range(1, max(counts) + 1)]

    def root(self) -> Node:
        if root := self._first(self._scan):
            return root
        raise self._incomplete()

    def child(self, parent: Node, reply: Reply) -> Node | None:
        # The row groups' least and greatest `node` and `parent` rule out all but a few of them.
        later = self._scan.filter(pl.col("node") > parent.node)
        return self._first(later.filter(parent=parent.node, blacks=reply[0], whites=reply[1]))

    def _first(self, rows: pl.LazyFrame) -> Node | None:
        found = self.collect(rows.head(1))
        if found.drop("parent", "blacks", "whites", "secret").null_count().sum_horizontal().item():
            raise self._incomplete()
        return Node(*found.row(0)) if len(found) else None

    def _incomplete(self) -> BadInput:
        return BadInput(f"{self._path} is not a complete tree. `knuthstudy verify` names its first wrong row.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise BadInput(f"There is no file {self._path}. Check the path, or build the tree.") from error
        except (OSError, *POLARS_ERRORS) as error:
            if isinstance(error, OSError) and error.strerror:
                raise BadInput(f"Cannot read {self._path}: {error.strerror}.") from error
            raise BadInput(
                f"{self._path} is empty, cut short, damaged or not a Parquet file. Build the tree again."
            ) from error

    def _header(self, entries: dict[str, str]) -> Header:
        if HEADER_KEY not in entries:
            raise BadInput(
                f"{self._path} is a Parquet file, but not a tree: it has no `{HEADER_KEY}` metadata. "
                "Give a file that `build` or `import` wrote."
            )
        try:
            version = msgspec.json.decode(entries[HEADER_KEY], type=Versioned).format_version
            if version == FORMAT_VERSION:
                return msgspec.json.decode(entries[HEADER_KEY], type=Header)
        except msgspec.DecodeError as error:
            raise BadInput(f"{self._path} has damaged metadata ({error}). Build the tree again.") from error
        raise BadInput(
            f"{self._path} has format version {version}, and knuthstudy {__version__} reads version "
            f"{FORMAT_VERSION}. Upgrade knuthstudy, or build the tree again."
        )

    def _check_columns(self, schema: pl.Schema) -> None:
        for name, dtype in SCHEMA.items():
            if schema.get(name) != dtype:
                raise BadInput(f"{self._path} has no {dtype} column `{name}`. Build the tree again.")
        if schema.names() != SCHEMA.names():
            raise BadInput(f"{self._path} must have only these columns, in this order: {', '.join(SCHEMA)}.")
