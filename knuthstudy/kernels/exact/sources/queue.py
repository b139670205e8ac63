"""A pool's candidates in a heap, so that only those that are tried need sorting.

Probes are tried by their likely total and then by code. A block of probes that are not counted yet stands in the
heap under a key that none of them can undercut.
"""

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.state import SearchState, level_count
from knuthstudy.kernels.jit.bits import has_bit, signed, unsigned
from knuthstudy.kernels.jit.compiling import inlined
from knuthstudy.kernels.jit.lanes import Mask
from knuthstudy.kernels.pools import color_at
from knuthstudy.kernels.symmetry import has_separate_pegs, lowering_prefix
from knuthstudy.kernels.tables import Tables

# `key` is a likely total above a probe's rank in code order. `lanes` is 0 for a single probe.
CANDIDATE = np.dtype([("key", np.int64), ("low", np.int64), ("lanes", np.int64)])
Queue = NDArray[np.void]  # a heap from place 1 on. The key at place 0 is its length
_RANK_BITS = 28


def make_queues(tables: Tables, size: int, probes: int, layout: np.dtype[np.void] = CANDIDATE) -> NDArray[np.void]:
    """A queue for each level that a pool of that size can need."""
    return np.empty((min(size, level_count(tables)), probes + 1), layout)


@inlined
def key_for(likely_total: int, rank: int) -> int:
    """What candidates are ordered by."""
    return (likely_total << _RANK_BITS) | rank


@inlined
def push(queue: Queue, key: int, low: int, lanes: Mask) -> None:
    """Adds a candidate."""
    entry = queue[unsigned(insert(queue, key))]
    entry["low"], entry["lanes"] = low, lanes


@inlined
def pop(queue: Queue) -> tuple[int, int, Mask]:
    """Removes the first candidate, and returns its rank, its bound and its lanes."""
    first = queue[1]["key"] & ((1 << _RANK_BITS) - 1), queue[1]["low"], queue[1]["lanes"]
    remove_first(queue)
    return first


@inlined
def insert(queue: Queue, key: int) -> int:
    """Adds a record with the key to a heap of any layout, and returns its place."""
    place = queue[0]["key"] = queue[0]["key"] + 1
    while place > 1 and queue[unsigned(place >> 1)]["key"] > key:
        queue[unsigned(place)] = queue[unsigned(place >> 1)]
        place >>= 1
    queue[unsigned(place)]["key"] = key
    return place


@inlined
def remove_first(queue: Queue) -> None:
    """Removes the record at place 1. The order in which equal keys get there decides ties in `least-worst`."""
    last, place = queue[0]["key"], signed(1)
    while 2 * place < last:
        child = 2 * place + (queue[unsigned(2 * place + 1)]["key"] < queue[unsigned(2 * place)]["key"])
        if queue[unsigned(child)]["key"] >= queue[unsigned(last)]["key"]:
            break
        queue[unsigned(place)] = queue[unsigned(child)]
        place = child
    queue[unsigned(place)] = queue[unsigned(last)]
    queue[0]["key"] = last - 1


@inlined
def has_lower_image(tables: Tables, search: SearchState, level: int, probe: int) -> bool:
    """Whether a symmetry maps the probe to a lower one, which has the same total and comes first."""
    frame = search.frames[level]
    for position in range(tables.pegs if has_separate_pegs(tables) else 0):
        if has_bit(frame["needless"][position], color_at(probe, position, tables.pegs)):
            return True
    symmetries = search.symmetries[level, : frame["symmetries"] * search.shortcuts]
    return lowering_prefix(probe, tables.pegs, symmetries, frame["absent"], frame["unplayed"]) > 0
