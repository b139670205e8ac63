"""The probes that might win a pool with few guesses left, in no useful order. Most are refuted with no search.

Hits depend only on bags, and blacks cut the codes with h hits into at most h + 1 parts. So a bag is *too coarse* for
a pool if some class has more codes than that many parts can hold, and a pool for which every bag is too coarse is lost.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.exact.parts import lay_out
from knuthstudy.kernels.exact.sources.queue import Queue, insert
from knuthstudy.kernels.exact.state import SearchState, is_stopped, list_symmetries, pool_at
from knuthstudy.kernels.jit.bits import count_bits, first_bits, lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import apart, inlined
from knuthstudy.kernels.jit.lanes import (
    BYTE_MAX,
    LANES,
    Lanes,
    Mask,
    add_to_max,
    aligned,
    greatest,
    least,
    load,
    look_up,
    narrow,
    only,
    store,
    widen,
    zeros,
)
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.pools import code_at, colors_in, copies_in_bag, hits_between, probe_lanes
from knuthstudy.kernels.symmetry import interchangeable_colors, lowering_prefix, worth_playing
from knuthstudy.kernels.tables import Bytes, Integers, Tables, copy_rows

MOST_GUESSES = 4  # with more left, hardly any bag is too coarse

# Members of one bag, at most 255, from a place in the pool on. Classes count `weight` of them.
_RUN = np.dtype([("bag", np.int32), ("start", np.uint32), ("size", np.uint8), ("weight", np.uint8)], align=True)
Runs = NDArray[np.void]


@by_reference
class Sieve(NamedTuple):
    """One worker's scratch. A lane is a bag in `hits`, and an arrangement of the bag at hand in the other vectors."""

    runs: Runs  # of the pool
    classes: Runs  # [hits, number]: its runs in each class of the bag at hand
    lengths: Integers  # [hits]: how many those are
    ranking: Integers  # the classes, as size * 16 + hits, the largest first
    merits: Integers  # [hits]: no probe cuts the class into more parts, or 0 if that is not worked out yet
    hits: Bytes  # [run, lane]
    colors: Bytes  # [position, lane]
    blacks: Bytes  # [member, lane]
    weights: Bytes  # [run of a class, lane]: its members in the lane's largest part
    sums: Bytes  # [hits, lane]


def make_sieve(tables: Tables, size: int) -> Sieve:
    """A sieve for pools up to the size."""
    size, classes = min(size, (tables.win + 1) ** (MOST_GUESSES - 1)), tables.pegs + 1
    runs, numbers = np.empty((classes + 1, size), _RUN), np.empty((3, classes), np.int64)
    return Sieve(runs[0], runs[1:], *numbers, *map(aligned, (size, tables.pegs, size, size, classes)))


@apart
def sift(sieve: Sieve, tables: Tables, search: SearchState, level: int, start: int, most: int, queue: Queue) -> int:
    """Queues the unrefuted probes of the first bag, from `start` on, that has any. Returns where to go on."""
    frame, is_laid_out = search.frames[level], False
    runs = sieve.runs[: _list_runs(sieve.runs, tables, search, level)]
    for block in range(start // LANES, (len(tables.bags) + LANES - 1) // LANES):
        bags = worth_playing(tables, tables.holds, block, frame["absent"], frame["unplayed"])
        bags = _fine_enough(sieve, tables, search, runs, block, bags & ~first_bits(max(0, start - block * LANES)), most)
        while bags and not is_stopped(search):
            bag, bags = block * LANES + lowest_bit(bags), without_lowest(bags)
            if not is_laid_out:  # most pools never need this
                lay_out(tables, search, level)
                list_symmetries(tables, search, level)
                is_laid_out = True
            _classify(sieve, tables, runs, bag)
            for first in range(0, tables.bags[bag]["arrangements"], LANES):
                _sift_block(sieve, tables, search, level, bag, first, most, queue)
            if queue[0]["key"]:
                return bag + 1
    return len(tables.bags)


@inlined
def _list_runs(runs: Runs, tables: Tables, search: SearchState, level: int) -> int:
    """Lists the runs of the level's pool, notes its interchangeable colours, and returns the number of runs."""
    pool, frame, count, present, run = pool_at(search, level), search.frames[level], 0, 0, runs[0]
    for place in range(len(pool)):
        member = search.members[unsigned(pool[place])]
        if not count or member["bag"] != run["bag"] or run["size"] == BYTE_MAX:
            run, count, present = runs[unsigned(count)], count + 1, present | colors_in(member["code"], tables.pegs)
            run["bag"], run["start"], run["size"] = member["bag"], place, 0
        run["size"] = run["weight"] = run["size"] + 1
    frame["absent"], frame["unplayed"] = interchangeable_colors(tables, present, search.turns, search.depth + level)
    search.progress["work"] += 100 + len(pool)
    return count


@inlined
def _ways(pegs: int, hits: int) -> int:
    """The most parts that blacks cut a class into. With every peg a hit, all but one cannot be black."""
    return min(hits + 1, pegs)


@apart
def _fine_enough(
    sieve: Sieve, tables: Tables, search: SearchState, runs: Runs, block: int, bags: Mask, most: int
) -> Mask:
    """Those of a block's bags that are not too coarse for parts of `most` codes. It leaves the runs' hits."""
    if bags:
        _find_hits(sieve.hits, tables, runs, block)
        search.progress["work"] += 20 + 2 * len(runs)
    for hits in range(tables.pegs + 1):
        if bags:
            bags &= _class_sizes(sieve.hits, runs, hits) <= most * _ways(tables.pegs, hits)
    return bags


@inlined
def _find_hits(found: Bytes, tables: Tables, runs: Runs, block: int) -> None:
    first = block * copy_rows(tables)
    for number in range(len(runs)):
        copies, hits = tables.bags[unsigned(runs[number]["bag"])]["copies"], zeros()
        for position in range(tables.pegs):
            hits += load(tables.holds, first + copies[position])
        store(found, number, hits)


@inlined
def _class_sizes(found: Bytes, runs: Runs, hits: int) -> Lanes:
    """The weight of one class for each bag. It is summed in bytes for as long as they cannot overflow."""
    sizes, few, room = widen(zeros()), zeros(), BYTE_MAX
    for number in range(len(runs)):
        weight = signed(runs[number]["weight"])
        if weight > room:
            sizes, few, room = sizes + widen(few), zeros(), BYTE_MAX
        few, room = few + only(load(found, number) == hits, zeros() + weight), room - weight
    return sizes + widen(few)


@inlined
def _classify(sieve: Sieve, tables: Tables, runs: Runs, bag: int) -> None:
    """Makes the bag the one at hand."""
    ranking, copies = sieve.ranking, copies_in_bag(tables, bag)
    for hits in range(tables.pegs + 1):
        sieve.lengths[hits], sieve.merits[hits], ranking[hits] = 0, 0, hits
    for run in runs:
        hits = unsigned(hits_between(copies_in_bag(tables, run["bag"]), copies))
        sieve.classes[hits, unsigned(sieve.lengths[hits])] = run
        sieve.lengths[hits] += 1
        ranking[hits] += 16 * run["size"]
    for end in range(1, tables.pegs + 1):
        for place in range(end, 0, -1):
            earlier, later = ranking[unsigned(place - 1)], ranking[unsigned(place)]
            ranking[unsigned(place - 1)], ranking[unsigned(place)] = max(earlier, later), min(earlier, later)


@inlined
def _sift_block(
    sieve: Sieve, tables: Tables, search: SearchState, level: int, bag: int, first: int, most: int, queue: Queue
) -> None:
    """Queues the unrefuted probes among 64 arrangements of the bag at hand."""
    frame, lanes = search.frames[level], probe_lanes(tables, bag, first)
    slots, largest = (tables.bags[bag]["first_block"] + first // LANES) * tables.pegs, widen(zeros())
    for position in range(tables.pegs):
        store(sieve.colors, position, look_up(tables.slot_colors, bag, load(tables.slots, slots + position)))

    # 1. No part may be too large for the guesses left.
    has_few_bags = len(tables.bags) <= 4 * tables.bags[bag]["arrangements"]  # or else the finer bound is too slow
    for key in sieve.ranking:
        hits, size = key & 15, key >> 4
        if size <= 1 or not lanes:
            break
        keys = _largest_parts(sieve, tables, search, frame["word"], hits, size, lanes, most)
        lanes, largest = lanes & (keys >> 8 <= most), greatest(largest, keys)
        if lanes and frame["guesses"] == 3 and has_few_bags:  # what separates a part cuts its class no less
            sieve.merits[hits] = sieve.merits[hits] or _most_parts(sieve, tables, search, frame, hits)
            lanes &= keys >> 8 <= sieve.merits[hits]

    # 2. Probes that a symmetry maps to each other win or lose together.
    waiting, symmetries = lanes, search.symmetries[level, : frame["symmetries"]]
    while waiting:
        lane, waiting = lowest_bit(waiting), without_lowest(waiting)
        probe = code_at(tables, bag, first + lane)
        if lowering_prefix(probe, tables.pegs, symmetries, frame["absent"], frame["unplayed"]):
            lanes &= ~(1 << lane)

    # 3. Some bag must be fine enough for the largest part. There the colours of this bag have been played.
    for hits in range(tables.pegs + 1 if frame["guesses"] == MOST_GUESSES else 0):
        alike = lanes & ((narrow(largest) >> 4) == hits) & (largest >> 8 > 1)
        if alike:
            unplayed = frame["unplayed"] & ~colors_in(code_at(tables, bag, first), tables.pegs)
            lanes &= ~_without_bag(sieve, tables, search, hits, narrow(largest) & 15, alike, frame["absent"], unplayed)
    while lanes:
        lane, lanes = lowest_bit(lanes), without_lowest(lanes)
        queue[insert(queue, lane)]["probe"] = code_at(tables, bag, first + lane)


@inlined
def _largest_parts(
    sieve: Sieve, tables: Tables, search: SearchState, word: int, hits: int, size: int, lanes: Mask, most: int
) -> Lanes:
    """Each lane's largest part in a class, as size * 256 + hits * 16 + blacks, or else one above `most`."""
    row, one = _first_row(sieve, hits), zeros() + 1
    start = row
    for run in sieve.classes[hits, : sieve.lengths[hits]]:
        for member in range(run["start"], run["start"] + run["size"]):
            column, blacks = (word + (member >> 6)) * (tables.pegs + tables.colors), zeros()
            for position in range(tables.pegs):
                color = search.columns[unsigned(column + position), member & 63]
                blacks += only(load(sieve.colors, position) == color, one)
            store(sieve.blacks, row, blacks)
            row += 1
    search.progress["work"] += 50 + 2 * size
    largest = widen(zeros())
    for blacks in range(hits + 1):
        sizes = widen(zeros())
        for begin in range(start, row, BYTE_MAX):
            few = zeros()
            for number in range(begin, min(begin + BYTE_MAX, row)):
                few += only(load(sieve.blacks, number) == blacks, one)
            sizes += widen(few)
        largest = greatest(largest, sizes * 256 + (hits * 16 + blacks))
        if not (lanes & (largest >> 8 <= most)):
            break
    return largest


@inlined
def _first_row(sieve: Sieve, hits: int) -> int:
    """Where a class starts in `blacks`."""
    row = 0
    for key in sieve.ranking:
        row += (key >> 4) * ((key & 15) < hits)
    return row


@apart
def _most_parts(sieve: Sieve, tables: Tables, search: SearchState, frame: np.void, hits: int) -> int:
    """A bound on the parts that any probe cuts a class into. The colours that the pool lacks are alike there too."""
    runs, most = sieve.classes[hits, : sieve.lengths[hits]], 0
    for block in range((len(tables.bags) + LANES - 1) // LANES):
        bags = worth_playing(tables, tables.holds, block, frame["absent"], signed(0))
        if bags:
            _find_hits(sieve.hits, tables, runs, block)
            search.progress["work"] += 50 + 2 * len(runs)
            parts = widen(zeros())
            for other in range(tables.pegs + 1):
                parts += least(_class_sizes(sieve.hits, runs, other), _ways(tables.pegs, other))
            while bags & (parts > most):
                most += 1
    return most


@apart
def _without_bag(
    sieve: Sieve, tables: Tables, search: SearchState, hits: int, blacks: Lanes, lanes: Mask, absent: int, unplayed: int
) -> Mask:
    """The lanes for which every bag is too coarse for the part with these hits and blacks, with three guesses left.

    A run weighs the fewest members that it has in any lane's part. A bag too coarse for those is so for every lane.
    """
    runs, row, most = sieve.classes[hits, : sieve.lengths[hits]], _first_row(sieve, hits), tables.win + 1
    for number in range(len(runs)):
        run, weights = runs[number], zeros()
        for member in range(row, row + run["size"]):
            weights += only(load(sieve.blacks, member) == blacks, zeros() + 1)
        row, run["weight"] = row + run["size"], 0
        while not (lanes & (weights == run["weight"])):
            run["weight"] += 1
        store(sieve.weights, number, weights)
    for block in range((len(tables.bags) + LANES - 1) // LANES):
        bags = worth_playing(tables, tables.holds, block, absent, unplayed) if lanes else 0
        bags = _fine_enough(sieve, tables, search, runs, block, bags, most)
        search.progress["work"] += count_bits(bags) * len(runs) // 2
        while bags and lanes:
            bag, bags, fine = unsigned(lowest_bit(bags)), without_lowest(bags), lanes
            for other in range(tables.pegs + 1):
                store(sieve.sums, other, zeros())
            for number in range(len(runs)):
                other = sieve.hits[number, bag]
                store(sieve.sums, other, add_to_max(load(sieve.sums, other), load(sieve.weights, number)))
            for other in range(tables.pegs + 1):
                fine &= load(sieve.sums, other) <= min(most * _ways(tables.pegs, other), BYTE_MAX)
            lanes &= ~fine
    return lanes
