"""The buffers of one worker's exact search.

A probe's *merit* is its number of parts, and one more if it is a member. No probe has more merit in a part of a
pool than it has in the pool.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.memo import Memo, make_memo
from knuthstudy.kernels.exact.normal_form import NormalForm, make_normal_form
from knuthstudy.kernels.jit.bits import is_raised, signed, unsigned
from knuthstudy.kernels.jit.compiling import apart, inlined, kernel, view
from knuthstudy.kernels.jit.lanes import LANES, TABLE, aligned
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import TURN, Pool, Turns, color_at, colors_in, copies_in_code, reply_of
from knuthstudy.kernels.symmetry import (
    SYMMETRY,
    find_symmetries,
    has_separate_pegs,
    interchangeable_colors,
    needless_at,
)
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Integers, Tables
from knuthstudy.rules.game import MAX_PEGS

IMPOSSIBLE = 2**40  # the total of a pool that cannot be won within the cap, and the budget that any tree meets
UNLIMITED = 2**30  # in place of a cap or a width
NO_PROBE = -1
TOO_DEEP, NEVER = -1, 2**62  # in place of the work at which a task stops
MERIT_WORDS = 2**16  # of `SearchState.merits`
Indexes = NDArray[np.int32]  # a pool, as ascending indexes into `SearchState.members`

PART = np.dtype([("size", np.int64), ("low", np.int64), ("merit", np.int64)])

# One for each level: a pool, and the parts of the probe being tried on it.
FRAME = np.dtype(
    [
        ("size", np.int64),
        ("word", np.int64),  # where its buffers start, in units of 64 members
        ("guesses", np.int64),  # that may still be made
        ("width", np.int64),  # the most probes to try
        ("merit", np.int64),  # no probe has more
        ("low", np.int64),  # its total is at least this
        ("best_probe", np.int64),
        ("drawn", np.int64),  # the probes that its source has given
        ("symmetries", np.int64),
        ("absent", np.int64),  # sets of interchangeable colours
        ("unplayed", np.int64),
        ("needless", np.int64, MAX_PEGS),  # with separate pegs: a set of colours for each position
        ("open", np.int64),  # the set of replies whose parts' totals are not known
        ("parts", PART, MAX_REPLIES),
    ]
)
Frame = np.void

# What one task has done. A unit of work is about one member's replies to 64 probes.
PROGRESS = np.dtype(
    [
        ("work", np.int64),
        ("pause_at", np.int64),  # after this much work, level 0 starts no further probe ...
        ("stop_at", np.int64),  # ... and after this much, it gives up the one at hand
        ("wasted", np.int64),  # the work of short tries, less that of the pools that they refuted
        ("pools", np.int64),  # searched
        ("listed", np.int64),  # the number of level 0's probes in `SearchState.probes` ...
        ("tried", np.int64),  # ... and how many of them are done
        ("is_given", np.bool_),  # whether the task names them, so that the source is not asked
    ]
)


@by_reference
class SearchState(NamedTuple):
    """Level 0 is the pool of a task, which `depth` turns have left."""

    members: Pool
    depth: int
    tries_all_first: (
        bool  # whether a narrowed search first tries to rule a part out with all probes, which can be quicker
    )
    shortcuts: bool
    likely_totals: Integers  # [size]
    curve: tuple[float, float, float]  # it only shares out the work
    reply_offsets: Bytes  # one lookup table: a reply's number is the entry for its blacks, plus its hits
    progress: np.void
    probes: Integers
    frames: NDArray[np.void]
    turns: Turns
    symmetries: NDArray[np.void]  # [level, number]
    reorderings: Bytes  # scratch
    indexes: Indexes  # [word * 64 + lane]
    columns: Bytes  # [word * (pegs + colours) + row, lane]: a member's colours, then its copies of each colour
    replies: Bytes  # [word, lane]: each member's reply to the probe being tried
    memo: Memo
    merits: Memo  # the bounds that the best merits of parts gave. It is small, to stay in the processor's cache
    form: NormalForm
    stop: Bytes


def level_count(tables: Tables) -> int:
    """The depth that one task can reach. Each level may queue every probe, so a very large game gets fewer."""
    return min(max(8, 2**25 // tables.probe_count), 48)


def stack_words(size: int) -> int:
    """Room for the pools of all levels. A search that needs more stops, and is then cut into smaller tasks."""
    return 4 * (size // LANES) + min(2 * size, 2048) + 64


def make_state(
    tables: Tables,
    members: Pool,
    likely_totals: Integers,
    most_probes: int,
    shortcuts: bool,
    memo: Memo,
    pool_only: bool,
) -> SearchState:
    """Buffers for searches among the members."""
    words, offsets = stack_words(len(members)), np.zeros((1, TABLE), np.uint8)
    offsets[0, : tables.pegs + 1] = tables.reply_numbers.diagonal() - np.arange(tables.pegs + 1)
    return SearchState(
        members,
        depth=0,
        tries_all_first=False,
        shortcuts=shortcuts,
        likely_totals=likely_totals,
        curve=(0.0, 0.0, 0.0),
        reply_offsets=offsets,
        progress=np.zeros(1, PROGRESS)[0],
        probes=np.empty(most_probes, np.int64),
        frames=np.zeros(level_count(tables), FRAME),
        turns=np.zeros(0, TURN),
        symmetries=np.empty((level_count(tables), len(tables.reorderings)), SYMMETRY),
        reorderings=np.empty_like(tables.reorderings),
        indexes=np.empty(words * LANES, np.int32),
        columns=aligned(words * (tables.pegs + tables.colors)),
        replies=aligned(words),
        memo=memo,
        merits=make_memo(MERIT_WORDS),
        form=make_normal_form(tables, len(members), pool_only),
        stop=np.zeros(1, np.uint8),
    )


def start_at(tables: Tables, search: SearchState, known: int, low: int, guesses: int, width: int) -> None:
    """Makes level 0 the pool that the turns leave. All members fit the first `known` of them."""
    for name in PROGRESS.names or ():
        search.progress[name] = 0
    size, frame = _select(tables, search.members, search.turns[known : search.depth], search.indexes), search.frames[0]
    frame["size"], frame["low"], frame["merit"] = size, low, tables.win + 2
    frame["guesses"], frame["width"] = guesses, width


@kernel
def _select(tables: Tables, members: Pool, turns: Turns, pool: Indexes) -> int:
    size = len(members)
    for index in range(size):
        pool[index] = index
    for turn in turns:
        copies, before, size = copies_in_code(turn["probe"], tables.pegs, tables.max_copies), size, 0
        for index in pool[:before]:
            pool[unsigned(size)] = index
            size += signed(reply_of(tables, members[unsigned(index)], turn["probe"], copies)) == turn["reply"]
    return size


@inlined
def is_stopped(search: SearchState) -> bool:
    """Whether the task must end. What the search finds from then on is rubbish, and is never stored."""
    return is_raised(search.stop) or search.progress["work"] > search.progress["stop_at"]


@inlined
def words_of(frame: Frame) -> int:
    """The words of 64 members that the frame's pool takes."""
    return (frame["size"] + LANES - 1) >> 6


@view
def pool_at(search: SearchState, level: int) -> Indexes:
    """The pool of a level."""
    start = search.frames[level]["word"] * LANES
    return search.indexes[start : start + search.frames[level]["size"]]


@view
def members_at(room: Pool, tables: Tables, search: SearchState, level: int) -> Pool:
    """The pool of a level as the bag scan takes it, which counts as the work of one scan."""
    pool = pool_at(search, level)
    for number in range(len(pool)):
        room[number] = search.members[unsigned(pool[number])]
    search.progress["work"] += scan_work(tables, len(pool))
    return room[: len(pool)]


@inlined
def scan_work(tables: Tables, size: int) -> int:
    """The work of one bag scan of a pool."""
    return 400 + size * (len(tables.bags) // 32 + tables.probe_count // 512)


@apart
def list_symmetries(tables: Tables, search: SearchState, level: int) -> None:
    """Lists a level's symmetries. They are among those of the level above."""
    reorderings, count = tables.reorderings, len(tables.reorderings)
    if level:
        reorderings, count = search.reorderings, search.frames[level - 1]["symmetries"]
        for number in range(count):
            for position in range(tables.pegs):
                reorderings[number, position] = search.symmetries[level - 1, number]["sources"][position]
    search.frames[level]["symmetries"] = find_symmetries(
        reorderings[:count], tables.renamable, search.turns, search.depth + level, search.symmetries[level]
    )


@apart
def find_interchangeable(tables: Tables, search: SearchState, level: int) -> None:
    """Notes the level's absent, unplayed and needless colours."""
    frame, present = search.frames[level], 0
    for index in pool_at(search, level):
        present |= colors_in(search.members[unsigned(index)]["code"], tables.pegs)
    absent, unplayed = interchangeable_colors(tables, present, search.turns, search.depth + level)
    frame["absent"], frame["unplayed"] = absent * search.shortcuts, unplayed * search.shortcuts
    for position in range(tables.pegs if has_separate_pegs(tables) and search.shortcuts else 0):
        present = 0
        for index in pool_at(search, level):
            present |= 1 << color_at(search.members[unsigned(index)]["code"], position, tables.pegs)
        frame["needless"][position] = needless_at(tables, position, present, search.turns, search.depth + level)
