"""Cutting a pool into the parts of a probe, 64 members at a time."""

from knuthstudy.kernels.exact.bounds import capacity, counting_bound
from knuthstudy.kernels.exact.state import TOO_DEEP, Frame, Indexes, SearchState, list_symmetries, pool_at, words_of
from knuthstudy.kernels.jit.bits import count_bits, first_bits, lowest_bit, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import inlined, inner
from knuthstudy.kernels.jit.lanes import LANES, Lanes, load, look_up, only, store, zeros
from knuthstudy.kernels.pools import Pool, color_at, differing_pegs
from knuthstudy.kernels.pricing import Tally
from knuthstudy.kernels.tables import Bytes, Tables
from knuthstudy.rules.codes import PEG_BITS, PEG_MASK, pack
from knuthstudy.rules.game import HOLE, MAX_PEGS

KEY_WORDS = 8  # of room after a pool, for the rest of its key in the memo
LARGEST, SMALLEST = 1, -1
_EVERY_PEG = pack((1,) * MAX_PEGS)


@inner
def fill_columns(pegs: int, colors: int, members: Pool, pool: Indexes, columns: Bytes, word: int) -> None:
    """Lays the pool out in lanes, from a word of `columns` on."""
    height = pegs + colors
    for row in range(word * height, (word + ((len(pool) + LANES - 1) >> 6)) * height):
        store(columns, row, zeros())
    for number in range(len(pool)):
        code, first = members[unsigned(pool[number])]["code"], (word + (number >> 6)) * height
        for position in range(pegs):
            color = color_at(code, position, pegs)
            columns[unsigned(first + position), number & 63] = color
            columns[unsigned(first + pegs + color), number & 63] += 1


@inlined
def replies_in_word(tables: Tables, offsets: Bytes, columns: Bytes, word: int, probe: int) -> Lanes:
    """The numbers of the replies that one word of members gives to the probe."""
    first, one = word * (tables.pegs + tables.colors), zeros() + 1
    blacks = hits = zeros()
    for position in range(tables.pegs):
        color = color_at(probe, position, tables.pegs)
        blacks += only(load(columns, first + position) == color, one)
        hits += only(load(columns, first + tables.pegs + color) > _later_copies(probe, position, tables.pegs), one)
    return blacks if tables.blacks_only else look_up(offsets, 0, blacks) + hits


@inlined
def _later_copies(probe: int, position: int, pegs: int) -> int:
    """The pegs after a position that have its colour."""
    later = pegs - 1 - position
    differences = probe ^ (color_at(probe, position, pegs) * _EVERY_PEG)
    return later - differing_pegs(differences & ((1 << (PEG_BITS * later)) - 1))


@inlined
def score(tables: Tables, search: SearchState, level: int, probe: int) -> None:
    """Puts the replies of a level's members to the probe in `search.replies`, and 255 past the end."""
    frame = search.frames[level]
    for word in range(words_of(frame)):
        replies = replies_in_word(tables, search.reply_offsets, search.columns, frame["word"] + word, probe)
        store(search.replies, frame["word"] + word, ~only(first_bits(frame["size"] - word * LANES), ~replies))
    search.progress["work"] += 16 * words_of(frame)


@inlined
def split(tables: Tables, search: SearchState, level: int, probe: int) -> int:
    """Finds the probe's parts, and returns a bound on its total. The parts of three or more codes are open."""
    frame = search.frames[level]
    size, first, end = frame["size"], frame["word"], frame["word"] + words_of(frame)
    score(tables, search, level, probe)
    total, is_open, merit, most = size, 0, frame["merit"], capacity(frame["merit"], frame["guesses"] - 1)
    for reply in range(tables.win):
        part, count = frame["parts"][reply], signed(0)
        for word in range(first, end):
            count += count_bits(load(search.replies, word) == reply)
        low = counting_bound(count, merit, most)
        part["size"], part["low"], part["merit"] = count, low, merit
        total, is_open = total + low, is_open | ((count > 2) << reply)
    frame["open"], search.turns[search.depth + level]["probe"] = is_open, probe
    search.progress["work"] += 50
    return total


@inlined
def enter_part(search: SearchState, level: int, reply: int) -> None:
    """Makes a part the pool of the next level. If there is no room for it, the search stops."""
    frame, part = search.frames[level], search.frames[level]["parts"][unsigned(reply)]
    below, start = search.frames[level + 1], frame["word"] + words_of(frame)
    below["size"], below["low"], below["merit"] = part["size"], part["low"], part["merit"]
    below["word"], below["guesses"], below["width"] = start, frame["guesses"] - 1, frame["width"]
    search.turns[search.depth + level]["reply"] = reply
    if level + 3 >= len(search.frames) or start + 2 * words_of(below) + KEY_WORDS > len(search.replies):
        search.progress["stop_at"] = TOO_DEEP
    place = start * LANES
    for word in range(frame["word"], start):
        lanes = load(search.replies, word) == reply
        while lanes:
            search.indexes[unsigned(place)] = search.indexes[unsigned(word * LANES + lowest_bit(lanes))]
            place, lanes = place + 1, without_lowest(lanes)


@inner
def enter_line(tables: Tables, search: SearchState, level: int, sizes: Tally) -> bool:
    """Makes the longest line the next level's pool, with as many guesses, unless it is easy to win or the whole pool.

    A *line* is the members that differ at just one position. Its turn is what they share, with a hole at that
    position, so that the next level has only symmetries that keep the line.
    """
    frame, pool, longest, shared, peg = search.frames[level], pool_at(search, level), 0, 0, 0
    for first in range(len(pool)):
        code = search.members[unsigned(pool[first])]["code"]
        for position in range(tables.pegs):
            sizes[position] = 1
        for later in range(first + 1, len(pool)):
            difference = code ^ search.members[unsigned(pool[unsigned(later)])]["code"]
            if differing_pegs(difference) == 1:
                place = lowest_bit(difference) // PEG_BITS
                sizes[place] += 1
                if sizes[place] > longest:
                    longest, shared, peg = signed(sizes[place]), code | PEG_MASK << place * PEG_BITS, place * PEG_BITS
    search.progress["work"] += len(pool) ** 2 // 8
    if not frame["guesses"] < longest < len(pool):
        return False
    for place in range(words_of(frame) * LANES):
        is_in = place < len(pool) and search.members[pool[place]]["code"] | PEG_MASK << peg == shared
        search.replies[frame["word"] + place // LANES, place % LANES] = not is_in  # it stands as the part of reply 0
    frame["parts"][0]["size"], frame["parts"][0]["low"] = longest, 0
    search.turns[search.depth + level]["probe"] = shared & ~(PEG_MASK << peg) | HOLE << peg
    list_symmetries(tables, search, level)
    enter_part(search, level, signed(0))
    search.frames[level + 1]["guesses"] += 1
    return True


@inlined
def lay_out(tables: Tables, search: SearchState, level: int) -> None:
    """Puts a level's pool in its columns."""
    word = search.frames[level]["word"]
    fill_columns(tables.pegs, tables.colors, search.members, pool_at(search, level), search.columns, word)


@inlined
def extreme_part(frame: Frame, replies: int, sign: int) -> int:
    """The first of these replies whose part is the LARGEST, or the SMALLEST."""
    found = lowest_bit(replies)
    while replies:
        reply, replies = lowest_bit(replies), without_lowest(replies)
        if sign * frame["parts"][unsigned(reply)]["size"] > sign * frame["parts"][unsigned(found)]["size"]:
            found = reply
    return found
