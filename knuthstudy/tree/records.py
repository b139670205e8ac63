"""A table held as the integer records of a search. Its text is made a batch at a time, when asked for."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from knuthstudy.rules.codes import pack_all, unpack, unpack_all
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.nodes import NODE, Nodes
from knuthstudy.rules.scoring import Colors, Counts, numbered
from knuthstudy.rules.strategy import MAX_GUESSES
from knuthstudy.tree.paths import RowNumbers, open_rows, parent_rows, path_texts, subtree_figures
from knuthstudy.tree.table import BATCH_ROWS, COLUMNS, SCHEMA, Node, Table

COUNTING_ROWS = 2**13  # few enough that counting stays in the cache and touches no fresh memory


class MemoryTable(Table):
    """The `Table` of pieces that, end to end, are a tree depth first."""

    def __init__(self, rules: Rules, pieces: Sequence[Nodes]) -> None:
        self.rules, self._pieces, self._starts = rules, pieces, [0, *accumulate(map(len, pieces))]
        self.length = self._starts[-1]

    def batches(self, columns: Sequence[str] = COLUMNS) -> Iterator[pl.DataFrame]:
        # The nodes from the root to the end of the last batch, their numbers, and the secrets won before each.
        nodes, numbers, firsts, won = np.empty(0, NODE), np.empty(0, np.intp), np.empty(0, np.intp), 0
        for start, run in self._runs(0, BATCH_ROWS):
            old, wins = len(nodes), won + np.cumsum(run["wins"])
            nodes, won = _joined([nodes, run]), wins[-1]
            numbers = np.append(numbers, np.arange(start, start + len(run)))
            firsts = np.append(firsts, wins - run["wins"])
            parents = parent_rows(nodes["guess_count"])
            frame = self._frame(nodes, parents, "path" in columns).with_columns(node=numbers, parent=numbers[parents])
            if start == 0:
                frame = frame.with_columns(pl.when(pl.col("node") > 0).then(pl.col("parent", "blacks", "whites")))
            frame = frame.slice(old)
            if "subtree_total" in columns or "subtree_worst" in columns:
                totals, worsts = subtree_figures(self._guess_counts, firsts[old:], run["pool_size"])
                frame = frame.with_columns(subtree_total=totals, subtree_worst=worsts)
            yield frame.select(pl.col(name).cast(SCHEMA[name]) for name in columns)
            path = open_rows(parents)
            nodes, numbers, firsts = nodes[path], numbers[path], firsts[path]

    @cached_property
    def histogram(self) -> list[int]:
        counts = np.zeros(MAX_GUESSES + 1, np.int64)
        for _, nodes in self._runs(0, COUNTING_ROWS):
            counts += np.bincount(nodes["guess_count"] * nodes["wins"].view(np.uint8), minlength=len(counts))
        return counts[1 : counts.nonzero()[0][-1] + 1].tolist()

    def total_guesses(self) -> int:
        # Each code of a pool costs one guess there, and a sum is quicker than a histogram.
        return sum(int(nodes["pool_size"].sum()) for nodes in self._pieces)

    def root(self) -> Node:
        return self._node(0)

    def child(self, parent: Node, reply: Reply) -> Node | None:
        for start, nodes in self._runs(parent.node + 1, COUNTING_ROWS):
            depths = nodes["guess_count"]
            gives_reply = (nodes["blacks"] == reply.blacks) & (nodes["whites"] == reply.whites)
            stops = (depths <= parent.guess_count) | (gives_reply & (depths == parent.guess_count + 1))
            if stops.any():
                stop, link = int(stops.argmax()), (parent.node, *self.rules.shown(reply))
                is_child = depths[stop] > parent.guess_count
                return self._node(start + stop, link, parent.path_after(reply, self.rules)) if is_child else None
        return None

    @cached_property
    def _wins(self) -> NDArray[np.bool_]:
        return np.concatenate([nodes["wins"] for nodes in self._pieces])

    @cached_property
    def _guess_counts(self) -> Counts:
        """Those of the secrets, as `subtree_figures` takes them."""
        return np.pad(np.concatenate([nodes["guess_count"] for nodes in self._pieces])[self._wins], (0, 1))

    def _runs(self, first: int, size: int) -> Iterator[tuple[int, Nodes]]:
        """Runs of `size` nodes from `first` on, each with its start, however the pieces were cut."""
        for start in range(first, self.length, size):
            yield start, self._nodes(start, min(start + size, self.length))

    def _nodes(self, start: int, stop: int) -> Nodes:
        low, high = bisect_right(self._starts, start) - 1, bisect_left(self._starts, stop)
        pieces = list(self._pieces[low:high])
        pieces[-1] = pieces[-1][: stop - self._starts[high - 1]]
        pieces[0] = pieces[0][start - self._starts[low] :]
        return pieces[0] if len(pieces) == 1 else _joined(pieces)

    def _node(self, number: int, link: tuple[Any, ...] = (None, None, None), path: str = "") -> Node:
        """A row, given its parent, blacks and whites, and its path."""
        packed, size, largest, _, _, guess_count, wins = self._nodes(number, number + 1).item()
        probe = self.rules.text(unpack(packed, self.rules.pegs))
        counts = self._guess_counts[np.count_nonzero(self._wins[:number]) :][:size]
        figures, secret = (int(counts.sum()), int(counts.max())), probe if wins else None
        return Node._make((number, *link, guess_count, probe, secret, size, largest, path, *figures))

    def _frame(self, nodes: Nodes, parents: RowNumbers, with_paths: bool) -> pl.DataFrame:
        """The records' own columns, with their codes as text."""
        columns: dict[str, Any] = {name: np.ascontiguousarray(nodes[name]) for name in NODE.names or ()}
        columns["probe"] = code_texts(unpack_all(columns["probe"], self.rules.pegs), self.rules)
        if with_paths:
            replies = numbered(columns["blacks"], columns["whites"], self.rules)
            columns["path"] = path_texts(columns["probe"], replies, parents, self.rules)
        if self.rules.blacks_only:
            columns["whites"] = None
        return pl.DataFrame(columns).with_columns(secret=pl.when("wins").then("probe"))


def _joined(pieces: list[Any]) -> Nodes:
    """Joins them as bytes, since np.concatenate would compare the record types of all the pieces in Python."""
    return np.frombuffer(b"".join(pieces), NODE)


def nodes_of(rows: pl.DataFrame, rules: Rules) -> Nodes:
    """The records of a sound table's rows."""
    nodes = np.empty(len(rows), NODE)
    nodes["probe"], nodes["wins"] = pack_all(code_colors(rows["probe"], rules)), rows["secret"].is_not_null()
    for name in ("pool_size", "largest_part", "blacks", "whites", "guess_count"):
        nodes[name] = rows[name].fill_null(0)
    return nodes


def code_texts(codes: Colors, rules: Rules) -> pl.Series:
    """Codes as text."""
    letters = np.stack(list(codes), axis=1).tobytes().translate(rules.symbols.encode().ljust(256))
    words = pl.Series(np.frombuffer(letters, np.uint8).reshape(-1, rules.pegs))
    return words.cast(pl.List(pl.UInt8)).cast(pl.Binary).cast(pl.String)


def code_colors(texts: pl.Series, rules: Rules) -> Colors:
    """The codes that the texts spell."""
    return letter_colors(texts.str.join().item().encode(), rules)


def letter_colors(letters: bytes | bytearray, rules: Rules) -> Colors:
    """The codes that the letters spell, end to end."""
    colors = letters.translate(bytes.maketrans(rules.symbols.encode(), bytes(range(rules.colors))))
    return np.ascontiguousarray(np.frombuffer(colors, np.uint8).reshape(-1, rules.pegs).T)
