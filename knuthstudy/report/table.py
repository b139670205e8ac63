"""A study's table: one row per case, whether its search gave a tree or not."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from knuthstudy.errors import BadInput
from knuthstudy.files import check_not_input, expanded
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.tree.sql import Catalog, flattened, nodes_view
from knuthstudy.tree.table import POLARS_ERRORS
from knuthstudy.tree.tree import Tree, settings_stats

Row = dict[str, Any]

TABLE_FILE, CSV_FILE = "study.parquet", "study.csv"
ROW_SCHEMA: dict[str, Any] = {
    "game": pl.String,
    "pegs": pl.Int64,
    "colors": pl.Int64,
    "symbols": pl.String,
    "repeats": pl.Boolean,
    "leading_zero": pl.Boolean,
    "free_probes": pl.Boolean,
    "blacks_only": pl.Boolean,
    "secrets": pl.String,  # the list's digest
    "strategy": pl.String,
    "pool_only": pl.Boolean,
    "guess_cap": pl.Int64,
    "width": pl.Int64,
    "ties": pl.String,
    "seed": pl.Int64,
    "cost": pl.String,  # the digest of a Cost
    "codes": pl.Int64,
    "nodes": pl.Int64,
    "first": pl.String,
    "total_guesses": pl.Int64,
    "mean_guesses": pl.Float64,
    "max_guesses": pl.Int64,
    "histogram": pl.List(pl.Int64),
    "finished": pl.Boolean,
    "proven": pl.Boolean,
    "lower_bound": pl.Int64,
    "possible": pl.Boolean,  # true with a tree, false if the cap was refuted, and else null
    "stopped_after": pl.Float64,  # the time limit that stopped the search
    "first_given": pl.Boolean,
    "file": pl.String,  # null without a tree
}


class Result(NamedTuple):
    """What a search gave: its row of the table, and its tree if it found one."""

    rules: Rules
    strategy: Strategy
    row: Row
    tree: Tree | None
    is_reused: bool


def tree_row(tree: Tree, stopped_after: float | None = None) -> Row:
    """The row of a saved tree."""
    found = {"possible": True, "stopped_after": stopped_after, "file": tree.path and tree.path.name}
    return tree.stats() | settings_row(tree.rules, tree.strategy) | found


def no_tree_row(rules: Rules, strategy: Strategy, proven: bool, stopped_after: float | None) -> Row:
    """The row of a search that found no tree. `proven` says that there can be none."""
    found = {"finished": stopped_after is None, "proven": proven, "possible": False if proven else None}
    return settings_row(rules, strategy) | found | {"first": strategy.first, "stopped_after": stopped_after}


def settings_row(rules: Rules, strategy: Strategy) -> Row:
    """The columns that are known before the search."""
    return {"game": str(rules), "first_given": strategy.first is not None} | settings_stats(rules, strategy)


def why_no_tree(row: Row) -> str:
    """What a row without a tree says, in a phrase."""
    if row["proven"]:
        return "no strategy keeps this cap"
    return "none found, which proves nothing" if row["finished"] else "left open by the time limit"


def frame_of(rows: Iterable[Row]) -> pl.DataFrame:
    """The rows as a table, with null for whatever one lacks."""
    return pl.DataFrame(list(rows), schema=ROW_SCHEMA)


def csv_of(frame: pl.DataFrame) -> str:
    """The table as CSV, with each histogram as text."""
    return flattened(frame).write_csv()


def study_catalog(folder: Path) -> Catalog:
    """The tables for SQL: `study`, and `nodes`, which has the rows of all its trees and the `file` of each."""
    path = expanded(folder) / TABLE_FILE
    if not path.is_file():
        raise BadInput(f"{folder} is not a study's folder: it has no {TABLE_FILE}. `knuthstudy study` writes one.")
    try:
        rows = pl.read_parquet(path.read_bytes(), columns=["file", "codes"])
        trees = rows.drop_nulls("file").unique("file", maintain_order=True)
        paths = [*map(path.with_name, trees["file"])]
    except (*POLARS_ERRORS, ValueError) as error:
        raise BadInput(f"{path} is damaged, or is not a study's table. Run the study again.") from error
    check_not_input("-", path, *paths)
    return Catalog({"study": ("FROM {rows}", [path]), "nodes": nodes_view(paths)}, int(trees["codes"].sum()))
