"""The summary that `build` and `stats` print."""

from math import ceil
from pathlib import Path
from typing import Any

from rich.text import Text

from knuthstudy.cli.output import console, print_fields, print_json, print_table
from knuthstudy.tree.summary import result_lines, settings_lines
lazy from knuthstudy.tree.tree import Tree

LABEL_WIDTH = len("First probe")
BAR_WIDTH = 40
MOST_FIRST_PROBES = 15


def print_summary(tree: Tree, file: Path, config: Path | None = None, as_json: bool = False) -> None:
    """Prints the game, the histogram, the totals and the files involved."""
    stats = tree.stats()
    files: dict[str, Any] = {"file": str(file), "config": config and str(config)}
    if as_json:
        print_json(stats | tree.effort | files)
        return
    print_fields(settings_lines(tree.rules, tree.strategy, stats), LABEL_WIDTH)
    print()
    _print_histogram(tree.histogram)
    print()
    if rows := tree.effort.get("first_probes"):
        _print_first_probes(rows)
        print()
    named = {name.title(): path for name, path in files.items() if path}
    print_fields(result_lines(tree.strategy, stats) | named, LABEL_WIDTH)


def _print_first_probes(rows: list[dict[str, Any]]) -> None:
    """The first few. A list of secrets can have thousands."""
    print_table(["First probe", "Total"], [(row["probe"], _outcome(row)) for row in rows[:MOST_FIRST_PROBES]], "<>")
    if len(rows) > MOST_FIRST_PROBES:
        print(f"and {len(rows) - MOST_FIRST_PROBES:,} more, which --json gives")


def _outcome(row: dict[str, Any]) -> str:
    """A first probe's total, or else its bound."""
    if row["total"] is not None:
        return f"{row['total']:,}"
    return "none within the cap" if row["lower_bound"] is None else f"at least {row['lower_bound']:,}"


def _print_histogram(histogram: list[int]) -> None:
    out, tallest = console(), max(histogram)
    counts_width = max(len("Secrets"), len(f"{tallest:,}"))
    room = max(min(BAR_WIDTH, out.width - len("Guesses") - counts_width - 5), 1)
    rows = [
        (str(guesses), f"{count:,}", Text(_bar(room * count / tallest, out.options.ascii_only), "cyan"))
        for guesses, count in enumerate(histogram, 1)
    ]
    print_table(["Guesses", "Secrets", ""], rows, ">>")


def _bar(length: float, ascii_only: bool) -> str:
    """A bar of this many cells, rounded up so that a single secret still shows."""
    whole, eighths = divmod(ceil(8 * length), 8)
    return "#" * ceil(length) if ascii_only else "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
