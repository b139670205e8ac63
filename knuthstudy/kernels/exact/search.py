"""The buffers of one worker's exact search, and what the search asks of its source of probes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.compiling import inlined
from knuthstudy.kernels.exact.memo import Key, Memo, make_memo
from knuthstudy.kernels.exact.race import RACE
from knuthstudy.kernels.pools import TURN, Pool, Turns, turns_of
from knuthstudy.kernels.symmetry import SYMMETRY, find_symmetries
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Integers, Tables
from knuthstudy.rules.game import History

IMPOSSIBLE = 2**34  # the total of a pool that cannot be won within the cap; no real total is as large
NO_PROBE = -1
TURN_WORDS = TURN.itemsize // 4
Indexes = NDArray[np.int32]  # a pool, as ascending indexes into `Search.members`

PART = np.dtype(
    [("reply", np.int64), ("start", np.int64), ("size", np.int64), ("low", np.int64), ("is_exact", np.bool_)],
    align=True,
)

# One a level: the pool at hand, and the parts of the probe being tried on it.
FRAME = np.dtype(
    [
        ("guesses", np.int64),  # that may still be made
        ("most_parts", np.int64),  # no probe cuts this pool, or any part of it, into more
        ("symmetries", np.int64),  # 0 until they are listed
        ("absent", np.int64),
        ("unplayed", np.int64),
        ("untried_low", np.int64),  # a bound on the totals of the probes that the source has not given yet
        ("ticket", np.int64),  # of the probe being tried
        ("best", np.int64),  # the entry, as in `race.py`, of the best probe that this worker has found
        ("probe", np.int64),
        ("end", np.int64),  # where the parts' space in `Search.indexes` ends
        ("open", np.int64),  # the number of parts with three or more codes, which need a search
        ("current", np.int64),
        ("parts", PART, MAX_REPLIES),
    ],
    align=True,
)
Frame = np.void


class Search(NamedTuple):
    """Level 0 is the pool that the search starts from, after `depth` turns."""

    members: Pool
    depth: int
    exhaustive: bool  # whether every probe is tried, so that a pool's total does not depend on its history
    shortcuts: bool
    frames: NDArray[np.void]
    races: NDArray[np.void]
    turns: Turns
    turn_words: Key  # the same memory
    symmetries: NDArray[np.void]  # [level, number]
    indexes: Indexes
    replies: Bytes
    tally: Integers  # all zero between uses
    memo: Memo
    stop: Bytes


def make_search(
    tables: Tables, members: Pool, depth: int, levels: int, exhaustive: bool, shortcuts: bool, stop: Bytes
) -> Search:
    """Buffers for searches among the members, which `depth` turns have left."""
    turns = np.zeros(depth + levels, TURN)
    return Search(
        members,
        depth,
        exhaustive,
        shortcuts,
        frames=np.zeros(levels, FRAME),
        races=np.zeros(levels, RACE),
        turns=turns,
        turn_words=turns.view(np.int32),
        symmetries=np.empty((levels, len(tables.reorderings)), SYMMETRY),
        indexes=np.empty((len(members) + 1) * levels, np.int32),
        replies=np.empty(len(members), np.uint8),
        tally=np.zeros(MAX_REPLIES, np.int64),
        memo=make_memo(len(members) ** 2),
        stop=stop,
    )


def started_at(tables: Tables, search: Search, history: History, guesses: int, most_parts: int) -> Search:
    """The search, with the history's pool as its level 0."""
    search.turns[: len(history)], frame = turns_of(tables, history), search.frames[0]
    frame["guesses"], frame["most_parts"], frame["symmetries"] = guesses, most_parts, 0
    frame["end"] = len(search.members)
    return search._replace(depth=len(history))


@inlined
def list_symmetries(tables: Tables, search: Search, level: int) -> None:
    """Lists a level's symmetries. Below a level that has only the identity, no other needs trying."""
    has_others = level == 0 or search.frames[level - 1]["symmetries"] != 1
    reorderings = tables.reorderings[: len(tables.reorderings) if has_others else 1]
    count = find_symmetries(reorderings, tables.renamable, search.turns, search.depth + level, search.symmetries[level])
    search.frames[level]["symmetries"] = count


def list_probes(source: Any, tables: Tables, search: Search, level: int, pool: Indexes) -> None:
    """Starts on a pool's probes, and sets its frame's `untried_low`. Each type of source implements this."""
    raise NotImplementedError


def next_probe(source: Any, tables: Tables, search: Search, level: int, pool: Indexes, budget: int) -> int:
    """The next probe, in a fixed order, or NO_PROBE once no other can total less than the budget."""
    raise NotImplementedError
