"""Printing that all commands share. Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) != "\n"}
_UNLIMITED_WIDTH = 10**9


def printable(text: object) -> str:
    """The text with its control characters spelled out, so that it cannot steer a terminal."""
    return str(text).translate(_ESCAPES)


def note(message: str) -> None:
    """Prints a remark or a complaint on standard error. A log that cannot be written does not end the job."""
    with suppress(OSError):
        print(printable(message), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    """Prints one JSON value on one line."""
    print(json.dumps(value))


def console(stderr: bool = False, width: int | None = None) -> Console:
    """A Rich console that prints strings as they are: no markup, highlighting or wrapping."""
    return Console(stderr=stderr, width=width, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_fields(fields: Mapping[str, object], width: int = 0) -> None:
    """Prints labelled values, one per line, with the labels padded to at least `width`."""
    _print_columns([Column(style="dim", min_width=width), Column()], fields.items(), show_header=False)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], align: str = "") -> None:
    """Prints columns under headings. `align` has `<` or `>` for each; the default is `<`."""
    sides = zip(headings, align.ljust(len(headings)), strict=True)
    _print_columns([Column(printable(name), justify="right" if side == ">" else "left") for name, side in sides], rows)


def _print_columns(columns: list[Column], rows: Iterable[Sequence[object]], show_header: bool = True) -> None:
    """Prints a table that is never cut or wrapped, and whose lines do not end in spaces."""
    table, out = Table(*columns, box=None, pad_edge=False, show_header=show_header), console(width=_UNLIMITED_WIDTH)
    if cells := [[*map(_cell, row)] for row in rows]:  # as one tall row, which Rich lays out three times as fast
        table.add_row(*map(Text("\n").join, zip(*cells, strict=True)))
    with out.capture() as capture:
        out.print(table)
    print(*(line.rstrip(" ") for line in capture.get().split("\n")), sep="\n", end="")


def _cell(value: object) -> Text:
    return value if isinstance(value, Text) else Text(printable(value).replace("\n", "\\x0a"))
