"""Pools as arrays: finding the pool of a history, and scoring a probe against it."""

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import count_bits, first_bits, lowest_bit, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import inlined, inner, kernel
from knuthstudy.kernels.jit.lanes import LANES, Lanes, Mask, load, look_up, only, zeros
from knuthstudy.kernels.tables import COPY_WORDS, MEMBER, NO_COLOR, Pool, Tables
from knuthstudy.rules.codes import PEG_BITS, PEG_MASK, pack
from knuthstudy.rules.game import MAX_PEGS, History

Copies = tuple[int, ...]  # a bag's copy_bits

# A reply is its number in `Rules.replies`.
TURN = np.dtype([("probe", np.int64), ("reply", np.int64), ("copy_bits", np.int64, COPY_WORDS)])
Turns = NDArray[np.void]

_LOW_BITS = sum(1 << (PEG_BITS * peg) for peg in range(MAX_PEGS))
_TOP_BITS = _LOW_BITS << (PEG_BITS - 1)


def turns_of(tables: Tables, history: History, room: int = 0) -> Turns:
    """The history as kernels take it, with room for further turns."""
    turns = np.zeros(len(history) + room, TURN)
    for turn, (probe, reply) in zip(turns, history, strict=False):
        turn["probe"], turn["reply"] = pack(probe), tables.reply_numbers[reply.blacks, sum(reply)]
    return turns


def pool_size(tables: Tables, history: History) -> int:
    """The number of secrets that fit the history."""
    return _gather(tables, turns_of(tables, history), np.empty(0, MEMBER))


def pool_after(tables: Tables, history: History, room: int) -> Pool:
    """The secrets that fit the history, of which there are at most `room`."""
    pool = np.empty(room, MEMBER)
    return pool[: _gather(tables, turns_of(tables, history), pool)]


def probes_by_bag(tables: Tables) -> Pool:
    """Every probe, in order of bag and then of code."""
    unlimited = tables._replace(secret_barred=tables.barred, secret_repeats=True, secrets=tables.secrets[:0])
    return pool_after(unlimited, (), tables.probe_count)


@inlined
def color_at(code: int, position: int, pegs: int) -> int:
    """The colour of one peg of a packed code."""
    return (code >> (PEG_BITS * (pegs - 1 - position))) & PEG_MASK


@inlined
def colors_in(code: int, pegs: int) -> int:
    """The set of colours in a packed code."""
    colors = 0
    for position in range(pegs):
        colors |= 1 << color_at(code, position, pegs)
    return colors


@inlined
def differing_pegs(difference: int) -> int:
    """The number of pegs in which the exclusive-or of two codes is not zero."""
    carried = (difference & ~_TOP_BITS) + (_TOP_BITS - _LOW_BITS)  # any lower bit of a peg carries into its top bit
    return count_bits((carried | difference) & _TOP_BITS)


@inlined
def copies_in_bag(tables: Tables, bag: int) -> Copies:
    """The set of copies that a bag has."""
    return _copies_in(tables.bags[unsigned(bag)])


@inlined
def _copies_in(record: np.void) -> Copies:
    words = record["copy_bits"]
    return words[0], words[1], words[2], words[3], words[4], words[5]


@inner
def copies_in_code(code: int, pegs: int, max_copies: int) -> Copies:
    """The set of copies that a code has."""
    a = b = c = d = e = f = 0
    for position in range(pegs):
        color = color_at(code, position, pegs)
        copy = color * max_copies
        for earlier in range(position):  # a probe that was played may have more copies than any bag has
            copy = min(copy + (color_at(code, earlier, pegs) == color), (color + 1) * max_copies - 1)
        word, bit = copy >> 6, 1 << (copy & 63)
        a, b, c = a | (bit * (word == 0)), b | (bit * (word == 1)), c | (bit * (word == 2))
        d, e, f = d | (bit * (word == 3)), e | (bit * (word == 4)), f | (bit * (word == 5))
    return a, b, c, d, e, f


@inlined
def hits_between(a: Copies, b: Copies) -> int:
    """The hits that any two codes with these copies score. It is quickest if a loop keeps `b` the same."""
    hits = count_bits(a[0] & b[0])
    if b[1] | b[2] | b[3] | b[4] | b[5]:  # most games have no more than 64 copies
        hits += count_bits(a[1] & b[1]) + count_bits(a[2] & b[2]) + count_bits(a[3] & b[3])
        hits += count_bits(a[4] & b[4]) + count_bits(a[5] & b[5])
    return hits


@inlined
def reply_of(tables: Tables, member: np.void, probe: int, probe_copies: Copies) -> int:
    """The number of the member's reply to the probe."""
    blacks = tables.pegs - differing_pegs(member["code"] ^ probe)
    hits = hits_between(copies_in_bag(tables, member["bag"]), probe_copies)
    return unsigned(tables.reply_numbers[unsigned(blacks), unsigned(hits)])


@kernel
def _gather(tables: Tables, turns: Turns, pool: Pool) -> int:
    """Counts the secrets that fit the turns, and writes as many as the pool has room for."""
    for turn in turns:
        if turn["reply"] > tables.win:  # the rules have no such reply
            return 0
        for word, bits in enumerate(copies_in_code(turn["probe"], tables.pegs, tables.max_copies)):
            turn["copy_bits"][word] = bits
    return _gather_listed(tables, turns, pool) if len(tables.secrets) else _gather_arranged(tables, turns, pool)


@inlined
def _gather_listed(tables: Tables, turns: Turns, pool: Pool) -> int:
    size = 0
    for secret in tables.secrets:
        if _fits_replies(tables, secret, turns):
            if size < len(pool):
                pool[size]["code"], pool[size]["bag"] = secret["code"], secret["bag"]
            size += 1
    return size


@inlined
def _fits_replies(tables: Tables, secret: np.void, turns: Turns) -> bool:
    fitted = 0
    for turn in turns:
        if reply_of(tables, secret, turn["probe"], _copies_in(turn)) != unsigned(turn["reply"]):
            break
        fitted += 1
    return fitted == len(turns)


@inlined
def _gather_arranged(tables: Tables, turns: Turns, pool: Pool) -> int:
    size = 0
    for bag in range(len(tables.bags)):
        holds_secrets = tables.secret_repeats or not _repeats(tables, bag)
        if holds_secrets and (tables.blacks_only or _fits_hits(tables, bag, turns)):
            for start in range(0, tables.bags[bag]["arrangements"], LANES):
                block = tables.bags[bag]["first_block"] + start // LANES
                lanes = _unbarred(tables, bag, start, tables.secret_barred) & _fit_blacks(tables, bag, block, turns)
                while lanes and size < len(pool):
                    pool[size]["code"] = code_at(tables, bag, start + lowest_bit(lanes))
                    pool[size]["bag"], size, lanes = bag, size + 1, without_lowest(lanes)
                size += count_bits(lanes)
    return size


@inlined
def _repeats(tables: Tables, bag: int) -> bool:
    """Whether the bag has fewer slots than pegs. Its lowest arrangement ends with its last slot."""
    return tables.slots[(tables.bags[bag]["first_block"] + 1) * tables.pegs - 1, 0] < tables.pegs - 1


@inlined
def _fits_hits(tables: Tables, bag: int, turns: Turns) -> bool:
    for turn in turns:
        hits, reply = hits_between(copies_in_bag(tables, bag), _copies_in(turn)), turn["reply"]
        if hits != tables.replies[reply, 0] + tables.replies[reply, 1]:
            return False
    return True


@inlined
def _fit_blacks(tables: Tables, bag: int, block: int, turns: Turns) -> Mask:
    lanes = -1
    for turn in turns:
        lanes &= blacks_in_block(tables, bag, block, turn["probe"]) == tables.replies[turn["reply"], 0]
    return lanes


@inlined
def probe_lanes(tables: Tables, bag: int, start: int) -> Mask:
    """The lanes that hold a probe, in the block of a bag that starts with that arrangement."""
    return _unbarred(tables, bag, start, tables.barred)


@inlined
def _unbarred(tables: Tables, bag: int, start: int, barred: int) -> Mask:
    lanes, block = (
        first_bits(tables.bags[bag]["arrangements"] - start),
        tables.bags[bag]["first_block"] + start // LANES,
    )
    if barred == NO_COLOR:
        return lanes
    return lanes & ~(look_up(tables.slot_colors, bag, load(tables.slots, block * tables.pegs)) == barred)


@inlined
def blacks_in_block(tables: Tables, bag: int, block: int, code: int) -> Lanes:
    """The blacks that a code scores against each of a block of the bag's arrangements."""
    blacks = zeros()
    for position in range(tables.pegs):
        colors = look_up(tables.slot_colors, bag, load(tables.slots, block * tables.pegs + position))
        blacks += only(colors == color_at(code, position, tables.pegs), zeros() + 1)
    return blacks


@inlined
def color_in_lane(tables: Tables, bag: int, block: int, position: int, lane: int) -> int:
    """One peg of one arrangement of a bag."""
    return tables.slot_colors[unsigned(bag), tables.slots[unsigned(block * tables.pegs + position), unsigned(lane)]]


@inlined
def code_at(tables: Tables, bag: int, number: int) -> int:
    """One of a bag's arrangements, packed."""
    code, block = 0, tables.bags[unsigned(bag)]["first_block"] + number // LANES
    for position in range(tables.pegs):
        code = (code << PEG_BITS) | color_in_lane(tables, bag, block, position, number % LANES)
    return code
