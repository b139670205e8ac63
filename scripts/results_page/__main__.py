"""Brings docs/results/table.csv up to date, and writes docs/results.md from it."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from sources import ROOT, SOURCES, Game, confirmations, figure_of

from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.files import write_text
from knuthstudy.report.grid import IS_CLASSIC, grid
from knuthstudy.report.table import ROW_SCHEMA, TABLE_FILE, Row, csv_of, frame_of, tree_row
from knuthstudy.study.folder import RECORD_SUFFIX
from knuthstudy.study.results import read_record
from knuthstudy.tree.tree import load
from knuthstudy.wording import clock

TABLE, PAGE, KEPT = ROOT / "docs/results/table.csv", ROOT / "docs/results.md", "outputs/reference/"
MARKS = dict(zip(SOURCES, ascii_lowercase, strict=False))
GAME = "pegs", "colors", "repeats"
IS_KEPT = pl.col("file").str.starts_with(KEPT)


def rows_in(folder: Path) -> Iterator[Row]:
    """The row of every result in a folder, whichever study or version left it. Each tree is verified."""
    if not folder.is_dir():
        raise BadInput(f"There is no folder {folder}. Give one that a study has written.")
    records = [read_record(path) for path in sorted(folder.glob(f"*{RECORD_SUFFIX}"))]
    by_file = {record.row["file"]: record for record in records}
    for path in sorted({*folder.glob("*.parquet")} - {folder / TABLE_FILE}):
        tree = load(path)
        try:
            tree.verify()
        except NoAnswer as error:
            raise NoAnswer(f"{path}: {error}") from error
        yield by_file[path.name].row_of(tree) if path.name in by_file else tree_row(tree)
    yield from (record.row for record in records if record.row["file"] is None)


def read_csv(path: Path) -> pl.DataFrame:
    """The table that `csv_of` wrote."""
    rows = pl.read_csv(path.read_bytes(), schema={**ROW_SCHEMA, "histogram": pl.String})
    return rows.with_columns(pl.col("histogram").str.split(" ").cast(ROW_SCHEMA["histogram"]))


def gathered(folders: list[Path], root: Path = ROOT) -> pl.DataFrame:
    """The classic games' kept results, and those in the folders or, with no folder, the others in the table."""
    kept = frame_of(rows_in(root / KEPT)).with_columns(file=KEPT + pl.col("file"))
    others = [frame_of(rows_in(folder)) for folder in folders] or [read_csv(TABLE).remove(IS_KEPT)]
    rows = pl.concat([kept, *others]).filter(IS_CLASSIC).unique(maintain_order=True)
    return rows.sort(~pl.col("repeats"), "pegs", "colors", "strategy", maintain_order=True)


def page(table: pl.DataFrame) -> str:
    """The page of results. Raises NoAnswer if a source disagrees with the table."""
    cells = {(cell.pegs, cell.colors, cell.repeats): cell for cell in grid(table)}
    knuth = table.filter(strategy="knuth", first_given=False).select(*GAME, "first")
    confirmed = confirmations(cells, {(*game,): first for *game, first in knuth.rows()})
    kept = {
        ((row["pegs"], row["colors"], row["repeats"]), figure, row[column]): row["file"]
        for row in table.filter(IS_KEPT).reverse().iter_rows(named=True)
        for figure, column in {"least_worst": "max_guesses", "least_total": "total_guesses"}.items()
    }

    def entry(game: Game, figure: str) -> str:
        if game not in cells:
            return ""
        cell, known = cells[game], figure_of(cells[game], figure)
        text = str(known)
        if figure == "least_worst" and known.high and known.high < (cell.knuth_worst or 0):
            text = f"**{text}**"
        if file := kept.get((game, figure, known.high)):
            text = f"[{text}](../{file})"
        if marks := sorted(MARKS[source] for source in confirmed[game, figure]):
            text += f"<sup>{','.join(marks)}</sup>"
        if figure == "least_total" and known.value:
            text += f"<br><sub>{known.value / cell.codes:.4f}</sub>"
        return text

    stopped = table.filter(strategy="least-worst").group_by(GAME).agg(pl.max("stopped_after")).drop_nulls()
    still_open = [
        (cells[game], clock(seconds))
        for game, seconds in sorted(((*game,), seconds) for *game, seconds in stopped.rows())
        if not cells[game].least_worst.value
    ]
    used = set().union(*confirmed.values())
    sources = {MARKS[source]: name for source, name in SOURCES.items() if source in used}
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, keep_trailing_newline=True
    )
    return templates.get_template("page.md.jinja").render(
        cells=cells, entry=entry, still_open=still_open, sources=sources
    )


def main() -> None:
    parser = argparse.ArgumentParser("scripts/results", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER", help="a study's, to make the table afresh")
    folders = parser.parse_args().folders
    try:
        table = gathered(folders)
        text = page(table)  # before any file is written, since a source may disagree
        write_text(TABLE, [csv_of(table)])
        write_text(PAGE, [text])
    except (BadInput, NoAnswer) as error:
        sys.exit(str(error))
    print(f"{PAGE.relative_to(ROOT)} shows the {len(table):,} rows of {TABLE.relative_to(ROOT)}.")


if __name__ == "__main__":
    main()
