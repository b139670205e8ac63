"""The tree file: its name, and writing and reading it."""

import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from io import BytesIO
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
lazy import nanoarrow

from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.files import PathLike, expanded, replacing
from knuthstudy.rules.game import SYMBOLS, Reply, Rules
from knuthstudy.rules.strategy import MAX_GUESSES, Strategy
from knuthstudy.tree.header import Origin, header_in, metadata_of
from knuthstudy.tree.queries import wins_under
from knuthstudy.tree.table import BASIC_COLUMNS, BATCH_ROWS, COLUMNS, NULLABLE, POLARS_ERRORS, SCHEMA, Node, Table
from knuthstudy.wording import CHECKPOINT_LINE
lazy from knuthstudy.tree.records import MemoryTable, nodes_of
lazy from knuthstudy.tree.verify import verify

READ_ROWS = 2 * BATCH_ROWS
HELD_BYTES = 2**17  # a file no larger is read once and kept
VERSION_1_TYPES: dict[str, Any] = {name: pl.UInt32 if SCHEMA[name] == pl.Int64 else pl.String for name in BASIC_COLUMNS}
VERSION_1_TYPES |= dict.fromkeys(("blacks", "whites", "guess_count"), pl.UInt8)


def default_path(rules: Rules, strategy: Strategy) -> Path:
    """Where `build` writes. Symbols are always upper case, so no two names differ in case alone."""
    words = [
        f"cost-{_slug(strategy.name)}-{strategy.cost.digest[:8]}" if strategy.cost else strategy.name,
        f"{rules.pegs}x{rules.colors}",
        not SYMBOLS.startswith(rules.symbols) and f"symbols-{rules.symbols}",
        not rules.repeats and "no-repeats",
        not rules.leading_zero and "no-leading-zero",
        rules.secrets and f"secrets-{rules.secrets.digest[:8]}",
        rules.free_probes and "free-probes",
        rules.blacks_only and "blacks-only",
        strategy.ties != "member" and f"ties-{strategy.ties}",
        strategy.seed is not None and f"seed-{strategy.seed}",
        strategy.first and f"first-{strategy.first}",
        strategy.pool_only and "pool-only",
        strategy.max_guesses and f"max-guesses-{strategy.max_guesses}",
        strategy.width and f"width-{strategy.width}",
    ]
    return Path("outputs", "-".join(str(word) for word in words if word) + ".parquet")


def _slug(name: str) -> str:
    """A user's name as part of a file's. One that loses anything by that gains a checksum, to stay apart."""
    slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[:20]
    return slug if slug == name else f"{slug}-{zlib.crc32(name.encode()):08x}"


def write_table(table: Table, strategy: Strategy, origin: Origin, path: PathLike) -> None:
    """Streams the rows into a file, which replaces any earlier one atomically."""
    entries = metadata_of(table.rules, strategy, origin)
    # pyarrow takes a table's metadata from the Arrow schema in the file, and other readers from the file itself.
    types = {name: nanoarrow.int64() if SCHEMA[name].is_integer() else nanoarrow.large_string() for name in COLUMNS}
    schema = nanoarrow.Schema(nanoarrow.struct(types), metadata=entries)
    with replacing(path) as draft, draft.open("wb") as file:
        try:
            table.scan().sink_parquet(
                file, compression_level=1, row_group_size=BATCH_ROWS, metadata=entries, arrow_schema=schema
            )
        except POLARS_ERRORS as error:
            raise _system_error(error) or OSError(str(error)) from error


class FileTable(Table):
    """The `Table` in a file of any version. The file is open only during a query, and may not change between two."""

    def __init__(self, path: PathLike) -> None:
        self._name, self._path = path, expanded(path).absolute()
        with self._reading():
            with self._path.open("rb") as file:
                self._stamp, content = _stamp(file), file.read(HELD_BYTES + 1)
                self._content = content if len(content) <= HELD_BYTES else None
                if content.startswith(CHECKPOINT_LINE):
                    raise BadInput(
                        f"{path} is no tree yet, but a checkpoint of {_last_progress(file)}. "
                        "Run the same build again to go on from there."
                    )
                if content.startswith(b"PAR1") and not file.seekable():  # a pipe cannot be opened again
                    self._content = content + file.read()
            with self._source() as source:
                self.version, self.rules, self.strategy, self.origin = header_in(pl.read_parquet_metadata(source), path)
            with self._source() as source:
                self.stored = self._checked_columns(pl.scan_parquet(source, glob=False).collect_schema())
        self.length = self.collect(self._rows().select(pl.len())).item()

    def batches(self, columns: Sequence[str] = COLUMNS) -> Iterator[pl.DataFrame]:
        if not set(columns) <= set(self.stored):
            yield from self._in_memory.batches(columns)
            return
        # Slices, because a stream reads ahead by a row group a core, which a large machine would feel.
        for start in range(0, self.length, READ_ROWS):
            yield from self.collect(self._rows().select(columns).slice(start, READ_ROWS)).iter_slices(BATCH_ROWS)

    def scan(self) -> pl.LazyFrame:
        return self._rows() if self.stored == COLUMNS else super().scan()

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        self._rows()  # which refuses a file that has changed
        if self._content is None and self.stored == COLUMNS:
            yield self._path
        else:
            with self._reading(), super().as_file() as path:
                yield path

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        with self._reading():
            return super().collect(query)

    def root(self) -> Node:
        if root := self._first(self._rows(), path=""):
            return root
        raise incomplete(self._name)

    def child(self, parent: Node, reply: Reply) -> Node | None:
        # The row groups' least and greatest `node` and `parent` rule out all but a few of them.
        rows = self._rows().filter(pl.col("node") > parent.node, parent=parent.node, blacks=reply.blacks)
        if not self.rules.blacks_only:
            rows = rows.filter(whites=reply.whites)
        return self._first(rows, parent.path_after(reply, self.rules))

    @cached_property
    def _in_memory(self) -> MemoryTable:
        """The same tree as records, which give a version 1 file its later columns. It must be sound for that."""
        try:
            verify(self.rules, self.batches(BASIC_COLUMNS))
        except NoAnswer:
            raise incomplete(self._name) from None
        return MemoryTable(self.rules, [nodes_of(rows, self.rules) for rows in self.batches(BASIC_COLUMNS)])

    @cached_property
    def histogram(self) -> list[int]:
        wins = self._rows().filter(pl.col("guess_count").is_between(1, MAX_GUESSES)).group_by("guess_count")
        counts = dict(self.collect(wins.agg(pl.count("secret")).filter(pl.col("secret") > 0)).iter_rows())
        if sum(counts.values()) != self.rules.secret_count:
            raise incomplete(self._name)
        return [counts.get(guesses, 0) for guesses in range(1, max(counts) + 1)]

    def _first(self, rows: pl.LazyFrame, path: str) -> Node | None:
        for row in self.collect(rows.head(1)).iter_rows(named=True):
            if any(row[name] is None for name in self.stored if name not in NULLABLE):
                raise incomplete(self._name)
            if self.stored == COLUMNS:
                return Node(**row)
            wins, counts = wins_under(self._rows(), row["node"], row["pool_size"]), pl.col("guess_count")
            total, worst = self.collect(wins.select(total=counts.sum(), worst=counts.max())).row(0)
            return Node(**row, path=path, subtree_total=total, subtree_worst=worst)
        return None

    def _rows(self) -> pl.LazyFrame:
        with self._reading(), self._source() as source:
            return pl.scan_parquet(source, glob=False).cast({pl.UInt8: pl.Int64, pl.UInt32: pl.Int64})

    @contextmanager
    def _source(self) -> Iterator[BinaryIO | Path]:
        """What Polars reads. On Unix it takes its own descriptor, which goes when the query does."""
        if self._content is not None:
            yield BytesIO(self._content)
            return
        with self._path.open("rb") as file:
            if _stamp(file) != self._stamp:
                raise BadInput(f"{self._name} has changed since it was loaded. Load it again.")
            yield self._path if sys.platform == "win32" else file  # there it would read an open file whole

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise BadInput(f"There is no file {self._name}. Check the path, or build the tree.") from error
        except IsADirectoryError as error:
            raise BadInput(f"{self._name} is a folder. Give the name of a tree file.") from error
        except (OSError, *POLARS_ERRORS) as error:
            if cause := _system_error(error):
                raise BadInput(f"Cannot read {self._name}: {cause.strerror}.") from error
            raise BadInput(
                f"{self._name} is empty, cut short, damaged or not a Parquet file. Build the tree again."
            ) from error

    def _checked_columns(self, schema: pl.Schema) -> tuple[str, ...]:
        wanted = VERSION_1_TYPES if self.version == 1 else SCHEMA
        for name, dtype in wanted.items():
            if schema.get(name) != dtype:
                raise BadInput(f"{self._name} has no {dtype} column `{name}`. Build the tree again.")
        if schema.names() != list(wanted):
            raise BadInput(f"{self._name} must have only these columns, in this order: {', '.join(wanted)}.")
        return tuple(wanted)


def incomplete(path: PathLike | None) -> BadInput:
    """The refusal of a file whose rows can be read, but are no tree."""
    return BadInput(f"{path} is not a complete tree. `knuthstudy verify` names its first wrong row.")


def _last_progress(checkpoint: BinaryIO) -> str:
    """What the last record of a checkpoint says of its search."""
    with mmap(checkpoint.fileno(), 0, access=ACCESS_READ) as content:
        content.seek(content.rfind(CHECKPOINT_LINE) + len(CHECKPOINT_LINE))
        return content.read(200).partition(b"\n")[0].decode(errors="replace")


def _stamp(file: BinaryIO) -> tuple[int, int, int]:
    status = os.fstat(file.fileno())
    return status.st_ino, status.st_size, status.st_mtime_ns


def _system_error(error: BaseException) -> OSError | None:
    """The failure of the system behind an error, if there is one. Polars gives only its number, in the text."""
    if found := re.search(r"\(os error (\d+)\)|Os \{ code: (\d+)", str(error)):
        return OSError(number := int(found[1] or found[2]), os.strerror(number))
    return error if isinstance(error, OSError) and error.strerror else None
