"""What the rows of a study's table prove together about each game."""

from typing import NamedTuple

import polars as pl

from knuthstudy.errors import NoAnswer
from knuthstudy.rules.strategy import KINDS, Goal


class Range(NamedTuple):
    """What is proven of a figure: it is at least `low` and at most `high`. An end is None if nothing is known."""

    low: int | None
    high: int | None

    @property
    def value(self) -> int | None:
        """The figure, if it is settled."""
        return self.low if self.low == self.high else None

    def __str__(self) -> str:
        """As `6`, `6-7`, `<= 7` or `>= 6`, in proper signs. Empty if nothing is known."""
        if self.low is None:
            return "" if self.high is None else f"\N{LESS-THAN OR EQUAL TO}\N{NO-BREAK SPACE}{self.high:,}"
        if self.high is None:
            return f"\N{GREATER-THAN OR EQUAL TO}\N{NO-BREAK SPACE}{self.low:,}"
        return f"{self.low:,}" if self.value else f"{self.low:,}\N{EN DASH}{self.high:,}"


class Cell(NamedTuple):
    """One game's figures. Knuth's are None if the study lacks his rule with its own first probe and ties."""

    game: str
    pegs: int
    colors: int
    repeats: bool
    is_classic: bool  # whether pegs, colours and repeats are all its rules
    codes: int
    knuth_worst: int | None
    knuth_total: int | None
    least_worst: Range
    least_total: Range


# Renaming the colours changes no figure, unless the rules single some out. So Bulls and Cows is 4x10 without repeats.
_IS_SYMMETRIC = pl.col("leading_zero") & pl.col("secrets").is_null()
IS_CLASSIC = _IS_SYMMETRIC & ~pl.col("free_probes") & ~pl.col("blacks_only")
_GAME = "pegs", "colors", "repeats", "leading_zero", "free_probes", "blacks_only", "secrets"

_STRATEGY, _BOUND, _CAP = pl.col("strategy"), pl.col("lower_bound"), pl.col("guess_cap")
_PROVES = _STRATEGY.replace_strict({name: kind.goal for name, kind in KINDS.items() if kind.proves}, default=None)
_IS_FREE = ~pl.col("pool_only") & ~pl.col("first_given")  # what any other search rules out, the game may still allow
_IS_KNUTH = _IS_FREE & (_STRATEGY == "knuth") & (pl.col("ties") == "member")


def grid(frame: pl.DataFrame) -> list[Cell]:
    """The figures of each game in a study's table, by pegs and then by colours."""
    refuted = pl.when(_IS_FREE & ~pl.col("possible")).then(_CAP + 1)
    games = frame.group_by(*_GAME, pl.when(~_IS_SYMMETRIC).then("symbols"), maintain_order=True).agg(
        pl.first("game", "codes"),
        is_classic=IS_CLASSIC.first(),
        knuth_worst=pl.col("max_guesses").filter(_IS_KNUTH).first(),
        knuth_total=pl.col("total_guesses").filter(_IS_KNUTH).first(),
        worst_low=pl.max_horizontal(refuted, pl.when(_IS_FREE & (_PROVES == Goal.WORST_CASE)).then(_BOUND)).max(),
        worst_high=pl.min("max_guesses"),
        # A cap may raise the least total, so a bound under one says nothing of the game's.
        total_low=_BOUND.filter(_IS_FREE & (_PROVES == Goal.TOTAL) & _CAP.is_null()).max(),
        total_high=pl.min("total_guesses"),
    )
    cells = []
    for row in games.sort("pegs", "colors", maintain_order=True).iter_rows(named=True):
        worst, total = Range(row["worst_low"], row["worst_high"]), Range(row["total_low"], row["total_high"])
        for name, (low, high) in {"worst case": worst, "total": total}.items():
            if low and high and low > high:
                raise NoAnswer(
                    f"The results for {row['game']} contradict each other: one proves that no {name} is below "
                    f"{low:,}, and another has a tree with {high:,}. Delete the game's files, and search again."
                )
        cells.append(Cell._make(map((row | {"least_worst": worst, "least_total": total}).get, Cell._fields)))
    return cells
