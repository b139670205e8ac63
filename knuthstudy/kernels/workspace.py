"""The buffers of one task, made once and reused at each of its nodes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.lanes import LANES, TABLE, TABLES_A_VECTOR, aligned
from knuthstudy.kernels.symmetry import SYMMETRY, Symmetries
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Integers, Tables, copy_rows
from knuthstudy.rules.game import MAX_COLORS, MAX_PEGS

GROUP = 8  # members in the bits of one byte
PAGE = TABLE - 1  # colours in one lookup table; its last entry is empty, for the colours of other pages
MAX_ROWS = MAX_PEGS * -(-MAX_COLORS // PAGE)
CLASSES = MAX_PEGS + 1  # a class is the members with the same number of hits
CLASS_KEY = 16  # size * CLASS_KEY + hits sorts classes by size
QUAD = 4  # parts of a class that are counted together
OUTSIDER = 1 << 62  # a probe's rank is its code, plus this if it is not in the pool: the lowest rank wins a tie
UNLIMITED = 2**63 - 1

# A run is some members of one bag whose bits are in one 64-bit word.
RUN = np.dtype([("copies", np.uint8, TABLE - 1), ("size", np.uint8)])

STATE = np.dtype(
    [
        # Vectors come first, to stay aligned.
        ("class_sizes", np.uint32, (CLASSES, LANES)),  # for each bag of the block at hand
        ("largest_classes", np.uint32, (1, LANES)),  # the key of each one's largest class
        ("part_sizes", np.uint32, (QUAD, LANES)),  # for each arrangement of the block at hand
        ("costs", np.int64, LANES),
        ("entries", np.uint8, (MAX_ROWS, LANES)),  # which entry of each row of `matches` an arrangement picks
        ("peg_blacks", np.uint8, (MAX_ROWS + TABLES_A_VECTOR, TABLE)),  # see thinning.py
        # The task
        ("summed", np.bool_),
        ("pool_only", np.bool_),
        ("shortcuts", np.bool_),
        ("slack", np.int64),
        ("evaluated", np.int64),  # candidates whose parts were counted, wholly or until they lost
        ("excluded", np.int64),  # the others
        # The pool, from `survey`
        ("size", np.int64),
        ("words", np.int64),
        ("rows", np.int64),
        ("row_positions", np.uint8, MAX_ROWS),
        ("row_colors", np.uint8, MAX_ROWS),  # the table colour of each row's first entry
        ("varying", np.int64),  # the number of positions on which members differ
        ("settled_bits", np.int64),  # the other positions, as a mask for packed codes
        ("some_member", np.int64),
        ("ways", np.int64, CLASSES),  # the most parts that blacks can cut each class into
        ("absent", np.int64),  # sets of interchangeable colours
        ("unplayed", np.int64),
        ("symmetries", np.int64),
        # The palette: the colours that candidates use, standing as the highest colours of the tables
        ("lowest_color", np.int64),
        ("real_colors", np.uint8, MAX_COLORS),
        ("table_colors", np.uint8, MAX_COLORS),  # `tables.colors` for a colour off the palette
        ("after", np.uint8, MAX_COLORS),  # a bag may hold a table colour only if it holds this one
        # What a probe must beat
        ("best_cost", np.int64),
        ("best_rank", np.int64),
        ("tying_part", np.int64),  # the largest part that a probe can have and tie, or win outright
        ("winning_part", np.int64),
        ("members_done", np.bool_),  # whether every member has been weighed
        ("weighed", np.int64),
        # The bag at hand
        ("bag_lane", np.uint64),
        ("bag_copies", np.uint8, MAX_PEGS),
        ("ranking", np.int64, CLASSES),  # its classes' keys, the largest first
        ("ranked", np.int64),
        ("floors", np.int64, CLASSES),  # the least that each class can cost, for a summed cost
        ("floor", np.int64),
        ("first", np.int64),  # its first arrangement, as block * 64 + lane
        ("thinned", np.bool_),  # whether only the arrangements in `chosen` are weighed
        ("listed", np.int64),  # the classes whose members are in `classes`
        ("tally", np.uint32, MAX_REPLIES),
    ],
    align=True,
)
State = np.void


class Pricing(NamedTuple):
    """A cost, with the prices of all sizes up to the task's pool."""

    prices: Integers
    summed: bool
    slack: int


class Work(NamedTuple):
    """What the search for a probe reads and writes. Member j of the pool is bit j % 8 of group j // 8."""

    state: State
    prices: Integers
    matches: Bytes  # [group * rows + row, entry]: the group's members with a colour at a position
    runs: NDArray[np.void]
    run_ends: Integers  # [word]: the number of runs up to its end
    owners: Integers  # [copy, word]: the members that have it
    hits: Bytes  # [run, lane]: the run's hits against each bag of the block at hand
    classes: Integers  # [hits, word]: the members in each class of the bag at hand
    chosen: NDArray[np.int32]
    gathered: Bytes  # [position, lane]: the slots of a block of chosen arrangements
    symmetries: Symmetries
    stop: Bytes


def make_work(tables: Tables, size: int, pricing: Pricing, pool_only: bool, shortcuts: bool, stop: Bytes) -> Work:
    """Buffers for pools up to the size. They are sized for the worst case; what is never touched costs nothing."""
    words, rows = -(-size // 64), tables.pegs * -(-tables.colors // PAGE)
    runs = min(size, len(tables.bags) + words)
    state = aligned(1, STATE.itemsize).view(STATE)[0, 0]
    state["summed"], state["slack"] = pricing.summed, pricing.slack
    state["evaluated"] = state["excluded"] = 0
    state["pool_only"], state["shortcuts"] = pool_only, shortcuts
    return Work(
        state,
        pricing.prices,
        aligned(-(-size // GROUP) * rows + TABLES_A_VECTOR, TABLE),
        np.empty(runs, RUN),
        np.empty(words, np.int64),
        np.empty((copy_rows.py_func(tables), words), np.int64),
        aligned(runs),
        np.empty((tables.pegs + 1, words), np.int64),
        np.empty(min(tables.probe_count, math.factorial(tables.pegs)), np.int32),
        np.zeros((tables.pegs, LANES), np.uint8),
        np.empty(len(tables.reorderings), SYMMETRY),
        stop,
    )
