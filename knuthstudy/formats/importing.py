"""A verified tree from the text of another tool."""

import unicodedata
from typing import Unpack

from knuthstudy.errors import BadInput
from knuthstudy.formats.games_reader import read_games
from knuthstudy.formats.knuth_reader import read_knuth
from knuthstudy.formats.lines import LineError
from knuthstudy.rules.game import GameKeywords, Rules, make_rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.tree.atomic import PathLike, expanded
from knuthstudy.tree.tree import Tree

READERS = {"knuth": read_knuth, "games": read_games}


def import_text(text: str | bytes, format: str, *size: int, **keywords: Unpack[GameKeywords]) -> Tree:
    """The tree that `knuth` or `games` text describes. A fault raises BadInput, which names its line."""
    rules = make_rules(*size, **keywords)
    return read_tree(text.encode(errors="replace") if isinstance(text, str) else text, format, rules)


def read_tree(text: bytes, format: str, rules: Rules) -> Tree:
    """The tree that the bytes describe, replayed against every secret."""
    if format.lower() not in READERS:
        raise BadInput(f"The format {format!r} cannot be imported. Choose from: {', '.join(READERS)}.")
    if text.startswith(b"PAR1"):
        raise LineError(1, "this is a Parquet file, not text. A tree file needs no importing.")
    tree = Tree.from_nodes(rules, Strategy("imported"), [READERS[format.lower()](_plain(text), rules)])
    tree.verify()
    return tree


def read_tree_file(path: PathLike, format: str, rules: Rules) -> Tree:
    """The tree in a text file. A fault names the file and the line."""
    try:
        return read_tree(expanded(path).read_bytes(), format, rules)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except LineError as error:
        raise BadInput(f"{path}, {error}") from None


def _plain(text: bytes) -> str:
    """Both formats are ASCII, so with NULs dropped and stray bytes as spaces, any encoding reads the same."""
    lines = b"\n".join(text.replace(b"\0", b"").splitlines()).decode("utf-8-sig", "replace")
    return unicodedata.normalize("NFKC", lines).replace("\N{REPLACEMENT CHARACTER}", " ")
