"""Every code played down a stored tree with the plain scorer, to find what each row ought to say.

The rows come a batch at a time. Codes that need a row of a later batch wait for it, so that only the codes are
ever all in memory.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from knuthstudy.rules.game import Rules
from knuthstudy.rules.scoring import Colors, all_secrets, numbered, replies_to
from knuthstudy.tree.paths import RowNumbers, parent_rows
from knuthstudy.tree.records import code_colors

PLAYED_AT_ONCE = 2**16  # enough to hide the cost of a NumPy call, few enough to stay in the cache

Arrivals = dict[tuple[int, int], list[Colors]]  # groups of codes, by the node and the reply's number that they gave


class Replay:
    """The games through one batch. Its first `old` rows are the path to it, and have been played before."""

    def __init__(self, rows: pl.DataFrame, old: int, rules: Rules, waiting: Arrivals) -> None:
        self.rows, self.old, self.rules, self.waiting = rows, old, rules, waiting
        self.nodes, self.depths = self.column("node"), self.column("guess_count").astype(np.uint8)
        self.parents = parent_rows(self.depths)
        self.probes = code_colors(rows["probe"], rules)
        self.replies = numbered(self.column("blacks"), self.column("whites"), rules)
        self._winning = rules.replies.index(rules.win)
        self._offsets, self._children = self._links()
        self.pool_sizes, self.wins = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.bool_)
        for secrets, at in _regrouped(self._arrivals()):
            self._play(secrets, at)

    def column(self, name: str) -> NDArray[Any]:
        """A column of integers, with 0 for null."""
        return self.rows[name].fill_null(0).to_numpy()

    def row_of(self, node: int) -> int:
        """A node's position among the rows."""
        return int(self.nodes.searchsorted(node))

    def largest_parts(self) -> NDArray[np.int64]:
        """The size of each probe's largest part, whether that part won, went on or waits."""
        largest = self.wins.astype(np.int64)
        np.maximum.at(largest, self.parents[1:], self.pool_sizes[1:])
        for (node, _), groups in self.waiting.items():
            row = self.row_of(node)
            largest[row] = max(largest[row], sum(group.shape[1] for group in groups))
        return largest

    def _links(self) -> tuple[RowNumbers, NDArray[np.int32]]:
        """Tables in which `children[offsets[row] + reply]` is the first row after that reply, or 0 for none."""
        has_children = np.append(self.depths[1:] > self.depths[:-1], False)
        offsets = np.cumsum(has_children) * has_children * (self._winning + 1)  # all leaves share offset 0
        children = np.zeros(offsets.max() + self._winning + 1, np.int32)
        last_first = np.arange(len(offsets) - 1, 0, -1)
        children[(offsets[self.parents] + self.replies)[last_first]] = last_first
        return offsets, children

    def _arrivals(self) -> Iterator[tuple[Colors, int]]:
        """Groups of codes that enter this batch, each with the row that it comes to."""
        if self.old == 0:
            codes = all_secrets(self.rules)
            for start in range(0, self.rules.secret_count, PLAYED_AT_ONCE):
                yield codes[:, start : start + PLAYED_AT_ONCE], 0
        for row in self.old + np.flatnonzero(self.parents[self.old :] < self.old):
            groups = self.waiting.pop((int(self.nodes[self.parents[row]]), int(self.replies[row])), [])
            while groups:
                yield groups.pop(), int(row)  # popped, to free the memory as the codes move on

    def _play(self, secrets: Colors, at: RowNumbers) -> None:
        """Plays codes on from their rows, until each is won or finds no next row in this batch."""
        while len(at):
            np.add.at(self.pool_sizes, at, 1)
            replies = numbered(*replies_to(secrets, self.probes.take(at, axis=1), self.rules), self.rules)
            following = self._children.take(self._offsets.take(at) + replies)
            won, goes_on = replies == self._winning, following > 0
            self.wins[at.compress(won)] = True
            if len(stuck := np.flatnonzero(~(won | goes_on))):
                self._hold(secrets, stuck, at[stuck] * len(self.rules.replies) + replies[stuck])
            going = np.flatnonzero(goes_on)
            secrets, at = secrets.take(going, axis=1), following.take(going).astype(np.intp)

    def _hold(self, secrets: Colors, stuck: RowNumbers, parts: RowNumbers) -> None:
        """Sets the stuck codes aside by part, the parts being numbered by row and then by reply."""
        lowest = parts.min()
        order = np.argsort((parts - lowest).astype(np.min_scalar_type(parts.max() - lowest)), kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(parts[order])) + 1):
            row, reply = divmod(int(parts[group[0]]), len(self.rules.replies))
            self.waiting.setdefault((int(self.nodes[row]), reply), []).append(secrets.take(stuck[group], axis=1))


def _regrouped(arrivals: Iterator[tuple[Colors, int]]) -> Iterator[tuple[Colors, RowNumbers]]:
    """The arrivals joined into about `PLAYED_AT_ONCE` codes at a time, with each code's row."""
    for arrival in arrivals:
        joined, count = [arrival], arrival[0].shape[1]
        while count < PLAYED_AT_ONCE and (more := next(arrivals, None)):
            joined.append(more)
            count += more[0].shape[1]
        groups, rows = zip(*joined, strict=True)
        yield np.concatenate(groups, axis=1), np.repeat(rows, [group.shape[1] for group in groups])
