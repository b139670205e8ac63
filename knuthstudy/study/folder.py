"""The files of a study's folder, and which of them a study wrote, and so may replace or remove."""

from contextlib import suppress
from pathlib import Path

import polars as pl

from knuthstudy.errors import BadInput
from knuthstudy.report.table import CSV_FILE, TABLE_FILE
from knuthstudy.tree.header import HEADER_KEY
from knuthstudy.tree.table import POLARS_ERRORS

PAGE_FILE, PICTURE_FILE, RECORD_SUFFIX = "report.html", "report.png", ".search.json"
# What the start or the end of a file has if a study wrote it, by its name or else by its suffix.
SIGNATURES = {
    TABLE_FILE: b"mean_guesses",
    CSV_FILE: b"game,pegs,colors,",
    PAGE_FILE: b"<footer>Made by knuthstudy",
    PICTURE_FILE: b"Software\0knuthstudy",
    ".json": b'"search":',
    ".parquet": b"PAR1",  # which even a damaged tree has
}
UNSIGNED_PICTURE = b"IHDR" + (1740).to_bytes(4)  # only its width shows one of release 0.3, and so it needs its page
END_BYTES = 2**16


def check_free(path: Path) -> None:
    """Refuses to write over a file that is not a study's."""
    if path.exists() and path.stat().st_size and not is_own(path):
        raise BadInput(f"{path} is in the way, and no study wrote it. Move it, or choose another folder.")


def is_own(path: Path) -> bool:
    """Whether a study wrote the file."""
    if not path.is_file() or (path.name not in SIGNATURES and _is_other_table(path)):
        return False
    with suppress(PermissionError), path.open("rb") as file:
        start = file.read(END_BYTES)
        if path.name == PICTURE_FILE and UNSIGNED_PICTURE in start and is_own(path.with_name(PAGE_FILE)):
            return True
        file.seek(max(path.stat().st_size - END_BYTES, 0))
        return (SIGNATURES.get(path.name) or SIGNATURES[path.suffix]) in start + file.read()
    return False


def _is_other_table(path: Path) -> bool:
    """Whether it is a sound Parquet file that is no tree's, as one is that a user has edited."""
    with suppress(OSError, TypeError, *POLARS_ERRORS):  # TypeError is for a name that is not UTF-8
        return HEADER_KEY not in pl.read_parquet_metadata(path.absolute())
    return False
