"""The probes of `optimal`: every code, those with the most parts first.

A table holds each member's reply to each code, so that the parts of 64 probes are counted together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.bits import first_bits, is_raised, lowest_bit, unsigned, without_lowest
from knuthstudy.kernels.compiling import implements, inlined, kernel
from knuthstudy.kernels.exact.bounds import counting_bound
from knuthstudy.kernels.exact.search import (
    IMPOSSIBLE,
    NO_PROBE,
    Frame,
    Indexes,
    Search,
    list_probes,
    list_symmetries,
    next_probe,
)
from knuthstudy.kernels.lanes import (
    LANES,
    TABLE,
    Lanes,
    Mask,
    aligned,
    count_lane_bits,
    greatest,
    least,
    load,
    look_up,
    only,
    store,
    sub_to_zero,
    zeros,
)
from knuthstudy.kernels.pools import Pool, color_at, colors_in, copies_in_bag, reply_of
from knuthstudy.kernels.survey import PAGE
from knuthstudy.kernels.symmetry import interchangeable_colors, lowering_prefix
from knuthstudy.kernels.tables import Bytes, Integers, Tables

# A probe's merit is its number of parts, and one more for a member. It is 0 for a probe that need not be tried.
CURSOR = np.dtype([("merit", np.int64), ("block", np.int64), ("lanes", np.int64)])


class Replies(NamedTuple):
    """What all workers share. Probes are all the codes, in order, 64 a block."""

    probes: Integers
    blocks: int
    pages: int  # of 15 reply numbers
    table: Bytes  # [member * blocks + block, lane]: the reply's number
    first_uses: Bytes  # [colour * blocks + block, lane]: the first position with that colour, or `pegs`
    as_probes: Integers  # [member]: its place among the probes
    colors: Integers  # [member]: its set of colours
    reply_bits: Bytes  # two lookup tables that turn a number on a page into one of 15 bits


class Every(NamedTuple):
    """One worker's source."""

    replies: Replies
    pool_only: bool
    merits: Bytes  # [level * blocks + block, lane]
    cursors: NDArray[np.void]


def make_replies(tables: Tables, codes: Pool, members: Pool, stop: Bytes) -> Replies:
    """The table of the members' replies to all the codes."""
    codes = codes[np.argsort(codes["code"])]
    blocks = -(-len(codes) // LANES) | 1  # odd, so that the rows of one block fall in different cache sets
    bits = np.append(1 << np.arange(PAGE), 0)
    replies = Replies(
        probes=np.ascontiguousarray(codes["code"]),
        blocks=blocks,
        pages=-(-len(tables.replies) // PAGE),
        table=aligned(len(members) * blocks),
        first_uses=aligned(tables.colors * blocks),
        as_probes=np.searchsorted(codes["code"], members["code"]),
        colors=np.zeros(len(members), np.int64),
        reply_bits=np.stack([bits & 255, bits >> 8]).astype(np.uint8),
    )
    replies.first_uses.fill(tables.pegs)
    _fill(tables, replies, codes, members, stop)
    return replies


def make_every(replies: Replies, levels: int, pool_only: bool) -> Every:
    """A source for searches of so many levels."""
    return Every(replies, pool_only, aligned(levels * replies.blocks), np.zeros(levels, CURSOR))


@kernel
def _fill(tables: Tables, replies: Replies, codes: Pool, members: Pool, stop: Bytes) -> None:
    for place in range(len(codes)):
        for position in range(tables.pegs - 1, -1, -1):
            color = color_at(codes[place]["code"], position, tables.pegs)
            replies.first_uses[color * replies.blocks + (place >> 6), place & 63] = position
    for number in range(len(members)):
        code, copies = members[number]["code"], copies_in_bag(tables, members[number]["bag"])
        replies.colors[number] = colors_in(code, tables.pegs)
        for place in range(0 if is_raised(stop) else len(codes)):
            reply = reply_of(tables, codes[place], code, copies)
            replies.table[unsigned(number * replies.blocks + (place >> 6)), place & 63] = reply


@implements(list_probes, Every)
def _list_probes(source: Every, tables: Tables, search: Search, level: int, pool: Indexes) -> None:
    replies, frame, first = source.replies, search.frames[level], level * source.replies.blocks
    present, most = 0, zeros()
    for index in pool:
        present |= replies.colors[unsigned(index)]
    frame["absent"] = frame["unplayed"] = 0
    if search.shortcuts:
        frame["absent"], frame["unplayed"] = interchangeable_colors(tables, present, search.turns, search.depth + level)
    for block in range(replies.blocks):
        lanes = first_bits(max(0, len(replies.probes) - block * LANES)) & _in_order(tables, replies, frame, block)
        parts = only(lanes, _count_parts(replies, pool, block)) if lanes else zeros()
        store(source.merits, first + block, parts)
        most = greatest(most, parts)
    while not most > frame["most_parts"] - 1:
        frame["most_parts"] -= 1
    _favor_members(source, first, pool)
    cursor = source.cursors[level]
    cursor["merit"], cursor["block"], cursor["lanes"] = frame["most_parts"] + 1, -1, 0
    frame["untried_low"] = _merit_bound(frame, len(pool), cursor["merit"])
    frame["symmetries"] = 0 if search.shortcuts else 1


@inlined
def _in_order(tables: Tables, replies: Replies, frame: Frame, block: int) -> Mask:
    """The probes that bring in interchangeable colours lowest first, and only one absent colour if it may repeat."""
    lanes = -1
    for colors, single in ((frame["absent"], tables.max_copies > 1), (frame["unplayed"], False)):
        earlier = zeros()
        while colors:
            first_use = load(replies.first_uses, lowest_bit(colors) * replies.blocks + block)
            lanes &= earlier <= first_use
            earlier, colors = zeros() + tables.pegs if single else first_use, without_lowest(colors)
    return lanes


@inlined
def _count_parts(replies: Replies, pool: Indexes, block: int) -> Lanes:
    parts = zeros()
    for page in range(replies.pages):
        low = high = zeros()
        for index in pool:
            entries = least(load(replies.table, index * replies.blocks + block) - page * PAGE, TABLE - 1)
            low, high = (low | look_up(replies.reply_bits, 0, entries), high | look_up(replies.reply_bits, 1, entries))
        parts += count_lane_bits(low) + count_lane_bits(high)
    return parts


@inlined
def _favor_members(source: Every, first: int, pool: Indexes) -> None:
    """Adds one to the members' merits and, if only they may be played, clears the rest."""
    mark = 128 if source.pool_only else 0
    for index in pool:
        place = source.replies.as_probes[unsigned(index)]
        merit = source.merits[unsigned(first + (place >> 6)), place & 63]
        source.merits[unsigned(first + (place >> 6)), place & 63] = merit + (merit > 0) + mark
    if source.pool_only:
        for row in range(first, first + source.replies.blocks):
            store(source.merits, row, sub_to_zero(load(source.merits, row), mark))


@inlined
def _merit_bound(frame: Frame, size: int, merit: int) -> int:
    """A part of k codes totals at least 2k - 1, and the winning part nothing."""
    if merit < 2:
        return IMPOSSIBLE
    return max(3 * size - merit, counting_bound(size, frame["most_parts"], frame["guesses"]))


@implements(next_probe, Every)
def _next_probe(source: Every, tables: Tables, search: Search, level: int, pool: Indexes, budget: int) -> int:
    frame, cursor, blocks = search.frames[level], source.cursors[level], source.replies.blocks
    while frame["untried_low"] < budget:
        block, lanes = cursor["block"], cursor["lanes"]
        while not lanes and block + 1 < blocks:
            block += 1
            lanes = load(source.merits, level * blocks + block) == cursor["merit"]
        if not lanes:
            cursor["merit"], cursor["block"] = cursor["merit"] - 1, -1
            frame["untried_low"] = _merit_bound(frame, len(pool), cursor["merit"])
            continue
        cursor["block"], cursor["lanes"] = block, without_lowest(lanes)
        probe = source.replies.probes[block * LANES + lowest_bit(lanes)]
        if frame["symmetries"] == 0:
            list_symmetries(tables, search, level)
        symmetries = search.symmetries[level, : frame["symmetries"]]
        if len(symmetries) == 1 or not lowering_prefix(
            probe, tables.pegs, symmetries, frame["absent"], frame["unplayed"]
        ):
            return probe
    return NO_PROBE
