"""A verified tree from the text of another tool."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from io import BytesIO
from typing import BinaryIO, Unpack

from knuthstudy.errors import BadInput
from knuthstudy.files import PathLike, expanded
from knuthstudy.formats.games_reader import GamesText
from knuthstudy.formats.json_reader import JsonText, rules_in
from knuthstudy.formats.knuth_reader import KnuthText
from knuthstudy.formats.strategy_text import LineError, StrategyText, TextError, played_out
from knuthstudy.memory import require_memory
from knuthstudy.rules.game import Rules
from knuthstudy.rules.nodes import Nodes
from knuthstudy.rules.strategy import IMPORTED, Strategy
from knuthstudy.settings import GameKeywords, make_rules
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import setting

type Reader = Callable[[Iterable[str], Rules], StrategyText]
READERS: dict[str, Reader] = {"knuth": KnuthText, "games": GamesText, "json": JsonText}
BLOCK_BYTES = 2**21
BYTES_PER_CODE = 120  # how the measured peak grows from 6x10 to 7x10, for the longest texts: those of `simple`
JSON_BYTES_PER_CODE = 600  # JSON is decoded whole. 6x10 takes 400, and other games have more nodes per code


def import_text(text: str | bytes, format: str, *size: int, **keywords: Unpack[GameKeywords]) -> Tree:
    """The tree that `knuth`, `games` or `json` text describes. A fault raises BadInput, which names its place."""
    is_named = any(setting is not None for setting in (*size, *keywords.values()))
    rules = make_rules(*size, **keywords) if is_named else None
    if not isinstance(text, str | bytes | bytearray):
        raise BadInput(f"Give the text itself, as from Path.read_text(), not {text!r:.60}.")
    return read_tree(BytesIO(text.encode(errors="replace") if isinstance(text, str) else text), format, rules)


def read_tree(stream: BinaryIO, format: str, rules: Rules | None) -> Tree:
    """The tree that the stream describes, replayed against every secret. The rules default to the text's, or 4x6."""
    if (name := str(format).lower()) not in READERS:
        raise BadInput(f"The format {format!r} cannot be imported. Choose from: {', '.join(READERS)}.")
    tree = Tree.from_nodes(*_makings(_blocks(stream, name), name, rules))
    tree.verify()
    return tree


def _makings(text: Iterable[str], name: str, rules: Rules | None) -> tuple[Rules, Strategy, list[Nodes]]:
    """The makings of a tree. The text and its reader are freed on return."""
    if name == "json":
        text, named = [whole := "".join(text)], rules
        if named not in (None, rules := rules_in(whole)):
            raise BadInput(f"The JSON holds its own rules, for {rules}, and they differ. Leave out the game options.")
    rules = rules or make_rules()
    per_code = JSON_BYTES_PER_CODE if name == "json" else BYTES_PER_CODE
    require_memory(per_code * rules.secret_count, f"Importing {rules}", "Use a machine with more.")
    return rules, IMPORTED, [*played_out(READERS[name](text, rules), rules)]


def read_tree_file(path: PathLike, format: str, rules: Rules | None) -> Tree:
    """The tree in a text file, or on standard input for `-`. A fault names the file and the place."""
    name = "standard input" if (piped := str(path) == "-") else path
    try:
        if piped and sys.stdin is None:
            raise BadInput("Standard input is closed. Pipe the text in, or name its file.")
        with nullcontext(sys.stdin.buffer) if piped else expanded(path).open("rb") as stream:
            return read_tree(stream, format, rules)
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror}.") from None
    except TextError as error:
        raise BadInput(f"{name}, {error}") from None


def _blocks(stream: BinaryIO, name: str) -> Iterator[str]:
    """Whole lines, many at a time. All formats are ASCII, so with NULs dropped, any encoding reads the same."""
    block = stream.read(BLOCK_BYTES)
    if block.startswith(b"PAR1"):
        raise LineError(1, "this is a Parquet file, not text. A tree file needs no importing.")
    if name != "json" and block.startswith(b'{"rules"'):
        raise LineError(1, f"this is the JSON that `export` writes. Import it with {setting('format', 'json')}.")
    while block:
        is_last = len(block) < BLOCK_BYTES  # to read on would make a terminal wait for a second end
        block += b"" if is_last else stream.readline()
        lines = block.replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield unicodedata.normalize("NFKC", lines.decode("utf-8-sig", "replace")).replace("\ufffd", " ")
        block = b"" if is_last else stream.read(BLOCK_BYTES)
