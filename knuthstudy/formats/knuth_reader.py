"""Reading Knuth's notation: each clause is played out, and each count is checked against its part."""

from collections.abc import Iterable

import numpy as np

from knuthstudy.formats.knuth_syntax import Outline, no_probe
from knuthstudy.formats.strategy_text import (
    NONE,
    TOO_MANY_GUESSES,
    IntArray,
    LineError,
    Pools,
    check_probe,
    probe_colors,
)
from knuthstudy.rules.game import Rules
from knuthstudy.rules.replies import in_digits
from knuthstudy.rules.scoring import Colors, all_secrets
from knuthstudy.rules.strategy import MAX_GUESSES


class KnuthText:
    """The `StrategyText` of a text in Knuth's notation. An id is a clause's number; `NONE` if it is implied."""

    def __init__(self, text: Iterable[str], rules: Rules) -> None:
        self._rules, self._outline = rules, (outline := Outline("".join(text), rules))
        self.secrets, (self._probes, are_sound) = all_secrets(rules), probe_colors(outline.probes.decode(), rules)
        for clause in np.flatnonzero(~are_sound)[:1].tolist():
            check_probe(outline.probe_of(clause), outline.line_of(clause), rules)
        self._lists = np.append(outline.lists, NONE).astype(np.intp)  # so that `NONE` has no list
        self._counts, self._followers = (
            np.asarray(entries).reshape(-1, len(outline.replies)) for entries in (outline.counts, outline.followers)
        )
        self._entries = [outline.replies.index(reply) for reply in rules.replies]  # each reply's place in a list

    def probes(self, pools: Pools) -> Colors:
        """The clause's probe, or else the lowest code left."""
        numbers = self._numbers(pools)
        if pools.guesses == MAX_GUESSES:
            raise LineError(self._outline.line_of(max(numbers[0], self._outline.root)), TOO_MANY_GUESSES)
        probes, explicit = self.secrets.take(pools.leaders, axis=1), numbers != NONE
        probes[:, explicit] = self._probes[:, numbers[explicit]]
        return probes

    def children(self, pools: Pools, parts: IntArray) -> IntArray:
        """Refuses a list whose counts are not the sizes of the parts."""
        numbers, following = self._numbers(pools), np.full(parts.shape, NONE, np.int32)
        listed = np.flatnonzero(self._lists[numbers] != NONE)
        counts, followers = (entries[self._lists[numbers[listed]]] for entries in (self._counts, self._followers))
        sizes = np.zeros_like(counts)
        sizes[:, self._entries] = parts[listed]
        is_over = (sizes == 0) | [reply == self._rules.win for reply in self._outline.replies]
        for pool, entry in np.argwhere((counts != sizes) | np.where(followers == NONE, sizes > 2, is_over))[:1]:
            at = pool, entry
            raise self._fault(numbers[listed[pool]], entry, counts[at], sizes[at], is_over[at])
        following[listed] = followers[:, self._entries]
        return following

    def _numbers(self, pools: Pools) -> IntArray:
        return pools.node_ids if pools.guesses else np.array([self._outline.root])

    def _fault(self, clause: int, entry: int, count: int, size: int, is_over: bool) -> LineError:
        outline = self._outline
        reply = f"the reply {in_digits(outline.replies[entry], self._rules)} to {outline.probe_of(clause)}"
        if count != size:
            fault = f"{reply} has the count {count:,}, which should be {size:,}."
        else:
            fault = f"{reply} leaves nothing to find, so no probe may follow it." if is_over else no_probe(size)
        return LineError(outline.line_of(clause, entry), fault)
