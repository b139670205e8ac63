"""The command that runs SQL on a tree or a study, and the formats of its rows."""

import re
from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option
lazy import polars as pl
lazy from tabulate import tabulate

from knuthstudy.cli.options import Options, StrategyOptions, TreeOption, path_option
from knuthstudy.cli.output import note, on_one_line, print_table
from knuthstudy.errors import BadInput
lazy from knuthstudy.report.table import study_catalog
lazy from knuthstudy.tree.sql import Catalog, batches, flattened, needs_catalog

type Batches = Generator[pl.DataFrame]
Form = Literal["table", "csv", "json", "markdown", "latex"]
Study = Annotated[Path | None, path_option("--study", metavar="FOLDER", help="A study's folder, in place of a tree.")]

TABLE_ROWS = 2000
# What Markdown would read as markup; tabulate escapes only LaTeX. An underscore inside a word is no markup.
MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="A SELECT statement, in quotes.")],
    options: StrategyOptions,
    file: TreeOption = None,
    study: Study = None,
    form: Annotated[Form, Option("--format", case_sensitive=False, help="How to print the rows.")] = "table",
) -> None:
    """Run a query in DuckDB's SQL on a saved tree or a study.

    The table `tree` has the columns `node`, `parent`, `blacks`, `whites`, `guess_count`, `probe`, `secret`,
    `pool_size`, `largest_part`, `path`, `subtree_total` and `subtree_worst`. The table `guess_counts` has `secret`
    and `guess_count`. Codes are text, so quote them. A query can also read other files, as with `read_csv('FILE')`.

    With `--study` the tables are `study`, with one row per case, and `nodes`, with the rows of all its trees. Join
    them on `file`.
    """
    if study and (file or options.typed):
        raise BadInput("--study reads all the trees of a study. Choose among them in the query, not with options.")
    rows, source = (batches(study_catalog(study), query), study) if study else _from_tree(query, options, file)
    with closing(rows):  # which removes the temporary files
        {"csv": _print_csv, "json": _print_json}.get(form, partial(_print_first_rows, form))(rows)
    if source:
        note(f"Read {source}.")


def _from_tree(query: str, options: Options, file: Path | None) -> tuple[Batches, Path | None]:
    """The result, and the tree's file. A query that names no table can do without the default tree."""
    try:
        tree = options.tree(file)
    except BadInput:
        if file or options.typed or needs_catalog(query):
            raise
        return batches(Catalog({}), query), None
    return tree.sql_batches(query), tree.path


def _print_first_rows(form: Form, batches: Batches) -> None:
    result = next(batches)
    while len(result) <= TABLE_ROWS and (more := next(batches, None)) is not None:
        result = result.vstack(more)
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
