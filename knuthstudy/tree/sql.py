"""Users' SQL, which DuckDB runs on Parquet files, and its result as Polars frames."""

import glob
import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import polars as pl
lazy import duckdb
lazy import nanoarrow
lazy from duckdb import DuckDBPyConnection, DuckDBPyRelation
lazy from duckdb.sqltypes import DuckDBPyType

from knuthstudy.errors import BadInput
from knuthstudy.tree.table import SCHEMA
lazy from knuthstudy.tree.sql_checks import QUOTE_CODES, check_codes, check_statement, mixes_types

# DuckDB's share of the documented bound on memory. What does not fit goes to a temporary folder.
FIXED_BYTES, SQL_THREAD_BYTES, CODE_BYTES = 30_000_000, 40_000_000, 32
PIECE_ROWS = 2**14  # the text of a wide result takes several times the memory of its frame
SETTINGS: dict[str, Any] = {
    "arrow_output_version": "1.4",  # with the next, text in the layout of Polars, which then makes no copy
    "produce_arrow_string_view": True,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
    "python_enable_replacements": False,  # or a name in a query could be one of our variables
}
POLL_SECONDS = 0.05  # on Windows, Ctrl-C would not end a wait that has no limit
KEPT_TYPES = ("boolean", "ubigint", "null", "date", "time", "timestamp", "timestamp with time zone")
MISREAD = re.compile(r"[\\\ud800-\udfff]")  # in a path: DuckDB takes only UTF-8, and may read a backslash as a slash
TOO_LARGE = "Cast a term to a wider type, as in 100000::BIGINT * 100000. A result past 64 bits must be a DOUBLE."


type View = tuple[str, list[Path]]  # a query, and the Parquet files that its `{rows}` stands for


class Catalog(NamedTuple):
    """What a query may name."""

    views: dict[str, View]
    codes: int = 0  # of all its trees, which set how much memory a query may take


def tree_catalog(path: Path, codes: int) -> Catalog:
    """The tables of the tree in a file of the present format."""
    wins = "SELECT secret, guess_count FROM {rows} WHERE secret IS NOT NULL"
    return Catalog({"tree": ("FROM {rows}", [path]), "guess_counts": (wins, [path])}, codes)


def nodes_view(paths: list[Path]) -> View:
    """The rows of all these trees, each with the name of its `file`."""
    if paths:
        return "SELECT *, parse_filename(filename) AS file FROM {rows}", paths
    nulls = (f"NULL::{'BIGINT' if dtype.is_integer() else 'VARCHAR'} AS {name}" for name, dtype in SCHEMA.items())
    return f"SELECT {', '.join(nulls)}, '' AS file LIMIT 0", []


def needs_catalog(query: str) -> bool:
    """Whether the query names something that neither it nor DuckDB defines."""
    with _connection(0) as db, suppress(duckdb.Error):
        check_statement(db, query)
        try:
            db.sql(query)
        except duckdb.CatalogException:
            return True
    return False


def batches(catalog: Catalog, query: str) -> Generator[pl.DataFrame]:
    """The query's result in pieces of bounded size. There is at least one, which may be empty."""
    # DuckDB is slow to notice a signal, so another thread waits for it, and this one stays free to stop it.
    with (
        _connection(catalog.codes) as db,
        closing(_frames(db, catalog, query)) as frames,
        ThreadPoolExecutor(1) as pool,
    ):
        while True:
            fetch = pool.submit(next, frames, None)
            try:
                while not fetch.done():
                    wait([fetch], POLL_SECONDS)
            finally:
                while not fetch.done():
                    db.interrupt()
                    wait([fetch], POLL_SECONDS)
            if (frame := fetch.result()) is None:
                return
            yield frame


def flattened(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with each list of plain values as text, `1 6 62`, for the formats that have no lists."""
    lists = [name for name, dtype in rows.schema.items() if isinstance(dtype, pl.List) and not dtype.inner.is_nested()]
    return rows.with_columns(pl.col(lists).list.eval(pl.element().cast(pl.String).fill_null("null")).list.join(" "))


@contextmanager
def _connection(codes: int) -> Iterator[DuckDBPyConnection]:
    threads = pl.thread_pool_size()
    memory = f"{FIXED_BYTES + SQL_THREAD_BYTES * threads + CODE_BYTES * codes}B"
    with (
        TemporaryDirectory() as spill,
        duckdb.connect(config={"threads": threads, "memory_limit": memory, "temp_directory": spill}) as db,
    ):
        for name, value in SETTINGS.items():
            db.execute(f"SET {name} = {value!r}")
        yield db


def _frames(db: DuckDBPyConnection, catalog: Catalog, query: str) -> Generator[pl.DataFrame]:
    tables: list[str] = []
    try:
        tables += _created(db, catalog, query)
        check_statement(db, query)
        rows = db.sql(query)
        check_codes(db, query)
        rows = _with_plain_types(rows)
        with nanoarrow.ArrayStream(rows) as stream:
            frames = (frame for piece in stream for frame in _finite(pl.DataFrame(piece)).iter_slices(PIECE_ROWS))
            yield next(frames, pl.DataFrame(nanoarrow.Array([], stream.schema)))
            yield from frames
    except duckdb.Error as error:
        raise _explained(error, tables) from error


def _created(db: DuckDBPyConnection, catalog: Catalog, query: str) -> Iterator[str]:
    """Creates each view, and gives its name with its columns. No folder is taken for a partition."""
    for name, (view, paths) in catalog.views.items():
        rows = f"read_parquet([{', '.join(_literal(db, path) for path in paths)}], hive_partitioning = false)"
        try:
            yield f"{name}({', '.join(db.sql(view.format(rows=rows)).create_view(name).columns)})"
        except duckdb.Error:
            if name in query.lower():  # a lost file spoils only the queries that need it
                raise


def _literal(db: DuckDBPyConnection, path: Path) -> str:
    """A name for the file that DuckDB takes for no pattern. Where it would misread the path, that of a link."""
    if MISREAD.search((path := path.absolute()).as_posix()):
        folder = mkdtemp(dir=db.sql("SELECT current_setting('temp_directory')").fetchall()[0][0])
        (link := Path(folder, MISREAD.sub("_", path.name))).symlink_to(path)
        path = link
    return str(duckdb.ConstantExpression(glob.escape(path.as_posix())))


def _with_plain_types(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """The rows with a name of its own for each column, and in the types of `_plain`."""
    rows = rows.select("*")
    columns = zip(rows.columns, rows.types, strict=True)
    return rows.select(
        *(duckdb.SQLExpression(f"#{n}").cast(_plain(kind)).alias(name) for n, (name, kind) in enumerate(columns, 1))
    )


def _plain(kind: Any) -> DuckDBPyType:
    """A type that Polars and every format can hold. A sum, for one, has 128 bits, and would arrive as a decimal."""
    match kind.id:
        case name if name in KEPT_TYPES:
            return kind
        case "list" | "array":
            return duckdb.list_type(_plain(kind.children[0][1]))
        case "map":
            return duckdb.map_type(duckdb.sqltypes.VARCHAR, _plain(kind.children[1][1]))
        case "struct":
            return duckdb.struct_type({name: _plain(child) for name, child in kind.children})
        case name if name in ("float", "double") or (name == "decimal" and dict(kind.children)["scale"]):
            return duckdb.sqltypes.DOUBLE
        case name if re.search(r"int$|integer|bignum|decimal", name):
            return duckdb.sqltypes.BIGINT
    return duckdb.sqltypes.VARCHAR


def _finite(rows: pl.DataFrame) -> pl.DataFrame:
    """Refuses an infinity, which is how DuckDB's floats overflow."""
    for column in rows:
        if _has_infinity(column):
            raise BadInput(
                f"The query failed: {column.name} overflows, or divides by zero.\n"
                "To get null for a divisor of zero, write a / nullif(b, 0)."
            )
    return rows


def _has_infinity(column: pl.Series) -> bool:
    if column.dtype == pl.Struct:
        return any(map(_has_infinity, column.struct.unnest()))
    if column.dtype.is_nested():
        return _has_infinity(column.map.values() if column.dtype == pl.Map else column.explode())
    return column.dtype.is_float() and column.is_infinite().any()


def _explained(error: duckdb.Error, tables: list[str]) -> BadInput:
    """The reason for a failure, and what to do about it."""
    reason = str(error).partition("\n")[0].split("Error: ", 1)[-1].split(" You might need")[0].rstrip(".!")
    if isinstance(error, duckdb.OutOfMemoryException):
        reason, advice = "it needs too much memory", "Ask for less, or run it on the file in DuckDB itself."
    elif re.search("Overflow|out of range", reason):
        advice = TOO_LARGE
    elif mixes_types(reason):
        advice = QUOTE_CODES
    else:
        advice = f"The tables are {' and '.join(tables)}." if tables else ""
    return BadInput(f"The query failed: {reason}.\n{advice}".strip())
