"""The bags and arrangements of a game's probes: everything about it that no pool changes.

A code is a bag and an arrangement. A bag's distinct colours, lowest first, are its slots, and its shape says
how many pegs each slot has. Bags of one shape share their arrangements, which are words over the slots.
Where the probes are a list, each bag has its own. An arrangement that starts with the barred colour is no probe.
"""

import itertools
import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import signed
from knuthstudy.kernels.jit.compiling import inlined, kernel
from knuthstudy.kernels.jit.lanes import LANES, TABLE, aligned
from knuthstudy.kernels.jit.references import by_reference
from knuthstudy.kernels.listed_bags import bags_among, bags_of, most_copies, places_in_blocks, slots_of
from knuthstudy.memory import require_memory
from knuthstudy.rules.codes import pack_all
from knuthstudy.rules.game import MAX_PEGS, Rules
from knuthstudy.rules.scoring import Colors, all_secrets

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]

# A bag is also a set of copies: its second peg of colour c is copy number c * max_copies + 1.
COPY_WORDS = 6  # only a list can need more than three
BAG = np.dtype(
    [
        ("first_block", np.int32),  # its arrangements, in order of code, 64 per block
        ("arrangements", np.int32),
        ("copy_bits", np.int64, COPY_WORDS),
        ("copies", np.uint16, MAX_PEGS),  # the same set, as a list
    ],
    align=True,
)
Bags = NDArray[np.void]

# A pool keeps the codes of one bag together: they are in the same class for every probe.
MEMBER = np.dtype([("code", np.int64), ("bag", np.int32)])
Pool = NDArray[np.void]

NO_COLOR = -1
SPARE_BLOCKS = 3  # after the last arrangement, so that four blocks can be read at a time
MAX_REPLIES = len(Rules(MAX_PEGS, "12").replies)


@by_reference
class Tables(NamedTuple):
    """Bags are in order of their lowest code, so those made of the highest k colours come last."""

    pegs: int
    colors: int
    max_copies: int
    probe_count: int
    barred: int  # the colour that no probe starts with, or NO_COLOR
    secret_barred: int  # ... and no secret
    secret_repeats: bool  # False if no arrangement that repeats a colour is a secret
    secrets: Pool  # a list of secrets among free probes, or else empty
    blacks_only: bool
    renamable: int  # the set of colours that the rules treat alike
    movable: int  # ... and of positions
    probe_renamable: int  # the same two for the probes alone, which is enough where no member is affected
    probe_movable: int
    absent_needed: int  # of the renamable colours that a pool lacks, its probes need only the lowest so many
    win: int  # the number of the winning reply, which is the last
    replies: Bytes  # [number]: its blacks and whites
    reply_numbers: Bytes  # [blacks, hits]
    bags: Bags
    slot_colors: Bytes  # [bag, slot]
    holds: Bytes  # [block of bags * copy_rows + copy, lane]: 1 if the bag has that copy
    slots: Bytes  # [block of arrangements * pegs + position, lane]
    first_bags: Integers  # [c]: the first bag with no colour below c
    reorderings: Bytes  # [k, position]: the reorderings of positions to try as symmetries, the identity first


@inlined
def copy_rows(tables: Tables) -> int:
    """The rows of `holds` for a block of bags: one per copy, and a last one that no bag holds."""
    return tables.colors * tables.max_copies + 1


def make_tables(rules: Rules) -> Tables:
    """The tables of a game."""
    if rules.secrets is not None and not rules.free_probes:
        return _tables_of_list(rules, all_secrets(rules))
    repeats = rules.repeats or rules.free_probes
    contents = _all_bags(rules.pegs, rules.colors, repeats)
    tables = _tables_for(rules, contents, _blocks_of_arrangements(rules.pegs, rules.colors, repeats), shares=True)
    tables = tables._replace(absent_needed=1 if repeats else rules.pegs)
    if rules.free_probes:
        tables = tables._replace(barred=NO_COLOR, secret_repeats=rules.repeats)
        tables = tables._replace(probe_renamable=(1 << rules.colors) - 1, probe_movable=(1 << rules.pegs) - 1)
    return tables if rules.secrets is None else tables._replace(secrets=_members(contents, all_secrets(rules)))


def _tables_of_list(rules: Rules, codes: Colors) -> Tables:
    contents, bags = bags_of(codes)
    first_blocks, counts, places = places_in_blocks(bags)
    tables = _tables_for(rules, contents, int(places.max()) // LANES + 1, shares=False)
    tables.bags["first_block"], tables.bags["arrangements"] = first_blocks, counts
    tables.slots.reshape(-1, rules.pegs, LANES)[places // LANES, :, places % LANES] = slots_of(codes).T
    return tables


def _members(contents: Colors, codes: Colors) -> Pool:
    members = np.empty(codes.shape[1], MEMBER)
    members["code"], members["bag"] = pack_all(codes), bags_among(contents, codes)
    return members[np.argsort(members["bag"], kind="stable")]


def _tables_for(rules: Rules, contents: Colors, blocks: int, shares: bool) -> Tables:
    """The tables of these bags, as if every probe were a secret. Bags that share their arrangements get them all."""
    pegs, count, max_copies = rules.pegs, contents.shape[1], most_copies(contents)
    copies = rules.colors * max_copies + 1
    require_memory(count * (BAG.itemsize + TABLE + copies) + blocks * pegs * LANES, f"Arranging the probes of {rules}")
    holds = aligned(-(-count // LANES) * copies)
    holds.fill(0)
    slots = aligned((blocks + SPARE_BLOCKS) * pegs)
    slots.fill(0)
    barred = NO_COLOR if rules.leading_zero else rules.symbols.index("0")
    movable, renamable = (sum(1 << number for number in numbers) for numbers in rules.interchangeable)
    tables = Tables(
        pegs=pegs,
        colors=rules.colors,
        max_copies=max_copies,
        probe_count=rules.probe_count,
        barred=barred,
        secret_barred=barred,
        secret_repeats=True,
        secrets=np.empty(0, MEMBER),
        blacks_only=rules.blacks_only,
        renamable=renamable,
        movable=movable,
        probe_renamable=renamable,
        probe_movable=movable,
        absent_needed=rules.colors,
        win=rules.replies.index(rules.win),
        replies=np.array(rules.replies, np.uint8),
        reply_numbers=np.array(rules.reply_numbers, np.uint8),
        bags=np.zeros(count, BAG),
        slot_colors=np.zeros((count, TABLE), np.uint8),
        holds=holds,
        slots=slots,
        first_bags=np.searchsorted(contents[0], np.arange(rules.colors)),
        reorderings=_reorderings(pegs, rules.interchangeable.positions),
    )
    _fill(tables, contents.T.copy(), shares, np.full(2**pegs, -1), np.empty(pegs, np.uint8))
    return tables


def _all_bags(pegs: int, colors: int, repeats: bool) -> Colors:
    """The lowest code of each bag, in order."""
    codes = np.arange(colors, dtype=np.uint8)[:, None]
    for _ in range(1, pegs):
        shorter, color = np.nonzero(codes[:, -1:] + (0 if repeats else 1) <= np.arange(colors))
        codes = np.column_stack([codes[shorter], color.astype(np.uint8)])
    return codes.T


def _blocks_of_arrangements(pegs: int, colors: int, repeats: bool) -> int:
    """Enough blocks for the words over every number of slots, with a partly filled one for each shape."""
    if not repeats:
        return math.factorial(pegs) // LANES + 1
    slot_counts = range(1, min(pegs, colors) + 1)
    words = sum((-1) ** j * math.comb(k, j) * (k - j) ** pegs for k in slot_counts for j in range(k))
    return words // LANES + 2 ** (pegs - 1)


@cache
def _reorderings(pegs: int, movable: tuple[int, ...]) -> Bytes:
    """Every reordering of the movable positions while they are few; with more, those made of separate swaps."""
    places = tuple(range(len(movable)))
    orders = list(itertools.permutations(places) if len(places) <= 6 else _swaps(places, 0))
    reorderings = np.tile(np.arange(pegs, dtype=np.uint8), (len(orders), 1))
    reorderings[:, list(movable)] = np.array(movable)[np.array(orders, int)]
    return reorderings


def _swaps(order: tuple[int, ...], start: int) -> Iterator[tuple[int, ...]]:
    yield order
    for i, j in itertools.combinations(range(start, len(order)), 2):
        if order[i] == i and order[j] == j:
            yield from _swaps((*order[:i], j, *order[i + 1 : j], i, *order[j + 1 :]), i + 1)


@kernel
def _fill(tables: Tables, lowest_codes: Bytes, shares: bool, bag_of_shape: Integers, word: Bytes) -> None:
    free_block = 0
    for number in range(len(lowest_codes)):
        bag, shape = tables.bags[number], _describe_bag(tables, number, lowest_codes, word)
        if not shares:
            continue
        if bag_of_shape[shape] < 0:
            bag_of_shape[shape] = number
            bag["first_block"], bag["arrangements"] = free_block, _list_arrangements(tables, free_block, word)
            free_block += (bag["arrangements"] + LANES - 1) // LANES
        alike = tables.bags[bag_of_shape[shape]]
        bag["first_block"], bag["arrangements"] = alike["first_block"], alike["arrangements"]


@inlined
def _describe_bag(tables: Tables, bag: int, lowest_codes: Bytes, word: Bytes) -> int:
    """Enters the bag's slots and copies, puts its lowest arrangement in `word`, and returns its shape."""
    shape, slot, copy, previous = 0, -1, 0, -1
    for position in range(tables.pegs):
        color = signed(lowest_codes[bag, position])
        copy += 1
        if color != previous:
            shape, slot, copy = shape | (1 << position), slot + 1, color * tables.max_copies
        tables.slot_colors[bag, slot], word[position], previous = color, slot, color
        tables.bags[bag]["copy_bits"][copy // 64] |= 1 << (copy % 64)
        tables.bags[bag]["copies"][position] = copy
        tables.holds[(bag // LANES) * copy_rows(tables) + copy, bag % LANES] = 1
    return shape


@inlined
def _list_arrangements(tables: Tables, block: int, word: Bytes) -> int:
    """Enters the word and all its later arrangements, padding the last block, and returns their number."""
    count, lane, is_new = 0, 0, True
    while is_new or lane % LANES:
        for position in range(tables.pegs):
            tables.slots[(block + lane // LANES) * tables.pegs + position, lane % LANES] = word[position]
        count, lane = count + is_new, lane + 1
        is_new = is_new and _advance(word)
    return count


@inlined
def _advance(word: Bytes) -> bool:
    """Turns the word into its next arrangement, if it has one."""
    last = len(word) - 1
    pivot, successor = last - 1, last
    while pivot >= 0 and word[pivot] >= word[pivot + 1]:
        pivot -= 1
    if pivot < 0:
        return False
    while word[successor] <= word[pivot]:
        successor -= 1
    word[pivot], word[successor] = word[successor], word[pivot]
    for k in range((last - pivot) // 2):
        word[pivot + 1 + k], word[last - k] = word[last - k], word[pivot + 1 + k]
    return True
