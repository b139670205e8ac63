"""The builder: it grows a subtree depth first, and asks a counter for each probe."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.errors import BadInput
from knuthstudy.kernels.jit.bits import is_raised, signed
from knuthstudy.kernels.jit.compiling import inlined, kernel
from knuthstudy.kernels.pools import MEMBER, Pool, Turns, copies_in_code, reply_of, turns_of
from knuthstudy.kernels.pricing import INFINITE, Tally, probe_of
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Integers, Tables
from knuthstudy.rules.game import History
from knuthstudy.rules.nodes import NODE, Nodes
from knuthstudy.rules.strategy import MAX_GUESSES

Counter = Any  # a named tuple that implements `choose`, with the fields `best`, `pool_only`, `stop` and `tally`
UNCHOSEN = -1  # in place of the probe of a node that is left for another task
_TOO_DEEP = -1  # in place of the number of nodes
_SKIPPED = 2**32 - 1  # in place of where a part goes: it needs no pool here

# A pool waiting for its node is a slice of one of two buffers. Its parts go to the same slice of the other.
_PENDING = np.dtype([("start", np.int64), ("size", np.int64), ("reply", np.int64), ("depth", np.int64)])


class _Buffers(NamedTuple):
    pool: Pool
    spare: Pool
    replies: Bytes
    turns: Turns
    pending: NDArray[np.void]
    nodes: Nodes


def choose(counter: Counter, tables: Tables, pool: Pool, turns: Turns, depth: int) -> None:
    """Puts the cheapest probe for the pool that the first `depth` turns leave in `counter.best`."""
    raise NotImplementedError


def grow(
    tables: Tables, counter: Counter, pool: Pool, history: History, script: Sequence[int], largest: int
) -> tuple[Nodes, int, int]:
    """The subtree of the history's pool, and how many candidates were counted and how many excluded by proof.

    It overwrites the pool, and leaves parts above `largest` unchosen. While it lasts, the script gives the probes:
    the first node's, then those for pools of three or more codes.
    """
    size = len(pool)
    buffers = _Buffers(
        pool,
        np.empty(size, MEMBER),
        np.empty(size, np.uint8),
        turns_of(tables, history, room=MAX_GUESSES),
        np.empty(min(size, MAX_REPLIES * MAX_GUESSES), _PENDING),
        np.empty(2 * min(size, MAX_REPLIES * (largest + 1)), NODE),  # a node wins a code or has two parts
    )
    count, counted, excluded = _grow(tables, counter, buffers, len(history), np.array(script, np.int64), largest)
    if count == _TOO_DEEP:
        raise BadInput(f"This strategy needs over {MAX_GUESSES} guesses, which is the most that a tree can hold.")
    return buffers.nodes[:count].copy(), counted, excluded


@kernel
def _grow(
    tables: Tables, counter: Counter, buffers: _Buffers, top: int, script: Integers, largest: int
) -> tuple[int, int, int]:
    count = scripted = counted = excluded = 0
    waiting, entry = 1, buffers.pending[0]
    entry["start"], entry["size"], entry["depth"] = 0, len(buffers.pool), top
    entry["reply"] = buffers.turns[top - 1]["reply"] if top else 0
    while waiting:
        waiting -= 1
        node, entry = buffers.nodes[count], buffers.pending[waiting]
        start, size, depth = entry["start"], entry["size"], entry["depth"]
        node["pool_size"], node["guess_count"] = size, depth + 1
        node["blacks"], node["whites"] = tables.replies[entry["reply"], 0], tables.replies[entry["reply"], 1]
        count += 1
        if depth >= MAX_GUESSES and depth > top and largest:
            return _TOO_DEEP, 0, 0
        if depth > top and size > largest:
            node["probe"], node["largest_part"], node["wins"] = UNCHOSEN, 0, False
            continue
        source, target = (buffers.spare, buffers.pool) if (depth - top) & 1 else (buffers.pool, buffers.spare)
        pool = source[start : start + size]
        if scripted < len(script) and (depth == top or size > 2):
            probe, scripted = script[scripted], scripted + 1
        else:
            choose(counter, tables, pool, buffers.turns, depth)
            if is_raised(counter.stop) or counter.best["rank"] == INFINITE:  # cut short, or an empty share
                break
            probe, candidates = probe_of(counter.best["rank"]), size if counter.pool_only else tables.probe_count
            weighed = min(counter.best["weighed"], candidates)  # a member can be weighed twice
            counted, excluded = counted + weighed, excluded + candidates - weighed
        node["probe"] = buffers.turns[depth]["probe"] = probe
        node["wins"], node["largest_part"] = True, 1
        if size > 1 or probe != pool[0]["code"]:
            _score(tables, pool, probe, buffers.replies, counter.tally)
            waiting = _push_parts(tables.win, counter.tally, buffers.pending, waiting, node, largest)
            _move_members(pool, buffers.replies, counter.tally, target)
    return count, counted, excluded


@inlined
def _score(tables: Tables, pool: Pool, probe: int, replies: Bytes, tally: Tally) -> None:
    """Notes each member's reply, and tallies the replies."""
    copies = copies_in_code(probe, tables.pegs, tables.max_copies)
    for reply in range(tables.win + 1):
        tally[reply] = 0
    for number in range(len(pool)):
        replies[number] = reply = reply_of(tables, pool[number], probe, copies)
        tally[reply] += 1


@inlined
def _push_parts(win: int, tally: Tally, pending: NDArray[np.void], waiting: int, node: np.void, largest: int) -> int:
    """Pushes the parts, the lowest reply on top, and turns each one's tally into its place. Returns the height."""
    start, depth = pending[waiting]["start"], pending[waiting]["depth"]  # still the node's own entry
    node["wins"], tally[win] = tally[win], _SKIPPED
    for reply in range(win - 1, -1, -1):
        size = signed(tally[reply])
        if size:
            entry = pending[waiting]
            entry["start"], entry["size"], entry["reply"], entry["depth"] = start, size, reply, depth + 1
            node["largest_part"] = max(size, node["largest_part"])
            tally[reply] = start if size <= largest else _SKIPPED
            waiting, start = waiting + 1, start + (size if size <= largest else 0)
    return waiting


@inlined
def _move_members(pool: Pool, replies: Bytes, places: Tally, target: Pool) -> None:
    for number in range(len(pool)):
        place = places[replies[number]]
        if place != _SKIPPED:
            target[place]["code"], target[place]["bag"] = pool[number]["code"], pool[number]["bag"]
            places[replies[number]] = place + 1
