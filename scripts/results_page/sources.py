"""The figures of papers and of other solvers. They are only compared with the table, and never fill a cell."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from knuthstudy.errors import NoAnswer
from knuthstudy.report.grid import Cell, Range

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
PLAIN, IN_C = "a plain exhaustive search", "a separate solver in C"
# Each source as the data files name it, and as the page does. Their order gives their marks.
SOURCES = {
    "Knuth 1976": "Knuth, *The computer as Master Mind*, 1976",
    "Koyama and Lai 1993": "Koyama and Lai, *An optimal Mastermind strategy*, 1993",
    "Tanaka 1996": "Tanaka, 1996",
    "Goddard 2004": "Goddard, *Mastermind revisited*, 2004",
    "Kooi 2005": "Kooi, *Yet another Mastermind strategy*, 2005",
    "Ville 2013": "Ville, *An optimal Mastermind (4,7) strategy*, 2013",
    "mikemag": "Michael Magruder's results, [mikemag/Mastermind](https://github.com/mikemag/Mastermind)",
    "mmstrat": "the solver [mmstrat](https://github.com/widmaN/mastermind-strategy)",
    "github.com/arfst23/Mastermind": "the results of [arfst23/Mastermind](https://github.com/arfst23/Mastermind)",
    PLAIN: "a plain exhaustive search, written for this project apart from the package",
    IN_C: "a second solver in C, written for this project and not distributed",
}

Game = tuple[int, int, bool]  # pegs, colours and repeats


class Claim(NamedTuple):
    """What a source says of one of a game's figures. Knuth's rule may be played from a given first probe."""

    source: str
    game: Game
    figure: str  # a field of Cell
    value: int
    is_lower_bound: bool = False
    first: str | None = None


def figure_of(cell: Cell, figure: str) -> Range:
    """What the table proves of a figure."""
    value = getattr(cell, figure)
    return value if isinstance(value, Range) else Range(value, value)


def confirmations(cells: dict[Game, Cell], knuth_firsts: dict[Game, str]) -> dict[tuple[Game, str], set[str]]:
    """The sources that give each settled figure of each game. Raises NoAnswer if one disagrees with the table."""
    found, wrong = defaultdict(set), []
    for source, game, figure, value, is_lower_bound, first in _claims():
        if game not in cells or first not in (None, knuth_firsts.get(game)):
            continue
        ours = figure_of(cells[game], figure)
        if value > (ours.high or value) or (value < (ours.low or 0) and not is_lower_bound):
            wrong.append(f"{cells[game].game}, {figure}: the table has {ours}, and {source} has {value:,}.")
        elif ours.value == value:  # a lower bound is enough, since the table's tree has been replayed
            found[game, figure].add(source)
    if wrong:
        raise NoAnswer("\n".join(["The table disagrees with its sources.", *wrong]))
    return found


def _claims() -> Iterator[Claim]:
    for row in _rows("published-knuth-totals.csv"):
        yield from _of_knuth("mikemag", (int(row["pegs"]), int(row["colors"]), True), row, row["first"])
    for row in _rows("trees.csv"):
        if (row["strategy"], row["pool_only"], row["first"]) == ("knuth", "false", None):
            yield from _of_knuth(PLAIN, _game(row | {"colors": len(row["symbols"])}), row, None)
    for row in _rows("least-worst-cases.csv"):
        yield Claim(IN_C, _game(row), "least_worst", int(row["least_worst_case"]))
    for row in _rows("optimal-totals.csv"):
        if not (row["max_guesses"] or row["first"]):
            for source in row["source"].split("; "):
                yield Claim(source, _game(row), "least_total", int(row["total_guesses"]))
    yield from _of_4x6()


def _of_knuth(source: str, game: Game, row: dict[str, str], first: str | None) -> Iterator[Claim]:
    yield Claim(source, game, "knuth_worst", int(row["max_guesses"]), first=first)
    yield Claim(source, game, "knuth_total", int(row["total_guesses"]), first=first)


def _of_4x6() -> Iterator[Claim]:
    """The claims of `knuthstudy reproduce` that no file of tests/data has."""
    figures = {"max_guesses": "knuth_worst", "total_guesses": "knuth_total"}
    for claim in tomllib.loads((ROOT / "knuthstudy/study/published.toml").read_text("utf-8"))["claims"]:
        options = claim.get("build", {"strategy": "knuth"})
        if options == {"strategy": "knuth"} and claim["measure"] in figures:
            yield Claim(claim["source"], (4, 6, True), figures[claim["measure"]], claim["published"])
        elif claim["published"] == "impossible" and options.keys() == {"strategy", "max_guesses"}:
            yield Claim(claim["source"], (4, 6, True), "least_worst", options["max_guesses"] + 1, is_lower_bound=True)


def _rows(name: str) -> list[dict[str, str]]:
    return pl.read_csv((DATA / name).read_bytes(), infer_schema=False).to_dicts()


def _game(row: dict[str, str]) -> Game:
    return int(row["pegs"]), int(row["colors"]), row["repeats"] == "true"
