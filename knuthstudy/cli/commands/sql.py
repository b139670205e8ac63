"""The command that runs SQL on a tree or a study, and the formats of its rows."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option
lazy import polars as pl
lazy from tabulate import tabulate

from knuthstudy.cli.options import StrategyOptions, TreeOption
from knuthstudy.cli.output import note, on_one_line, print_table
from knuthstudy.errors import BadInput
lazy from knuthstudy.study.table import study_tables
lazy from knuthstudy.tree.sql import batches, explaining_failure, flattened, tree_tables

type Batches = Iterator[pl.DataFrame]
Form = Literal["table", "csv", "json", "markdown", "latex"]

TABLE_ROWS = 2000
# What Markdown would read as markup; tabulate escapes only LaTeX. An underscore inside a word is no markup.
MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="A SELECT statement, in quotes.")],
    options: StrategyOptions,
    file: TreeOption = None,
    study: Annotated[
        Path | None, Option("--study", metavar="FOLDER", help="A study's folder, in place of a tree.", readable=False)
    ] = None,
    form: Annotated[Form, Option("--format", case_sensitive=False, help="How to print the rows.")] = "table",
) -> None:
    """Run a Polars SQL query on a saved tree or a study.

    The table `tree` has the columns `node`, `parent`, `blacks`, `whites`, `guess_count`, `probe`, `secret`,
    `pool_size`, `largest_part`, `path`, `subtree_total` and `subtree_worst`. The table `guess_counts` has `secret`
    and `guess_count`. Codes are text, so quote them. A query can also read other files, as with `read_csv('FILE')`.

    With `--study` the tables are `study`, with one row per case, and `nodes`, with the rows of all its trees. Join
    them on `file`.
    """
    if study is None:
        tree = options.tree(file)
        tables, source = tree_tables(tree.scan()), tree.path
    elif file or options.typed:
        raise BadInput("--study reads all the trees of a study. Choose among them in the query, not with options.")
    else:
        tables, source = study_tables(study), study
    printer = {"csv": _print_csv, "json": _print_json}.get(form, partial(_print_first_rows, form))
    with explaining_failure(tables):  # some types of column cannot be written in some formats
        printer(batches(tables, query))
    note(f"Read {source}.")


def _print_first_rows(form: Form, batches: Batches) -> None:
    result = next(batches)
    shown, null = flattened(result.head(TABLE_ROWS)), "null" if form == "table" else ""
    rows = [[null if value is None else str(value) for value in row] for row in shown.rows()]
    align = "".join(">" if dtype.is_numeric() else "<" for dtype in shown.dtypes)
    if form == "table":
        print_table(shown.columns, rows, align)
    else:
        print(_marked_up(form, [shown.columns, *rows], align))
    if len(result) > TABLE_ROWS:
        note(f"These are the first {TABLE_ROWS:,} rows. Use --format csv or json for all of them.")


def _marked_up(form: Form, lines: list[list[str]], align: str) -> str:
    """The headings and rows as a Markdown or LaTeX table, in which text stays text."""
    cells = [[*map(on_one_line, line)] for line in lines]
    if form == "markdown":
        cells = [[MARKDOWN_MARKS.sub(r"\\\g<0>", cell) for cell in line] for line in cells]
    style, sides = "pipe" if form == "markdown" else "latex", [{">": "right", "<": "left"}[side] for side in align]
    table = tabulate(cells[1:], cells[0], style, disable_numparse=True, colalign=sides)
    if form == "markdown":
        return table
    # LaTeX would take a row's first [ or * as an argument of the line break before it, and print | as a dash.
    return re.sub(r"(?m)^ (?=[\[*])", "{}", table).replace("|", r"\textbar{}")


def _print_csv(batches: Batches) -> None:
    for number, batch in enumerate(map(flattened, batches)):
        if any(dtype.is_nested() for dtype in batch.dtypes):
            raise BadInput("CSV cannot hold a column of nested values. Use --format json.")
        # pandas skips a blank line, which is what a lone null would be.
        print(batch.write_csv(include_header=number == 0, null_value='""' if batch.width == 1 else ""), end="")


def _print_json(batches: Batches) -> None:
    for number, batch in enumerate(batches):
        print("," if number else "[", batch.write_json()[1:-1], sep="", end="")
    print("]")
