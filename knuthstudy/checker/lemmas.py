"""The lemmas on which a lower bound rests, each beside the code that uses it.

A probe cuts a pool into *parts*, one for each reply. A *member* is a probe that is in the pool, and may always be
played. A pool's least total and least worst case depend only on the pool, the probes and the guesses left.

All compiled code is in this file, since Numba's cache would miss an edit to another. Once `stop[0]` is raised, a search
returns at once, and its answer means nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import intrinsic
from numpy.typing import NDArray

from knuthstudy.checker.game import PEG_BITS, Bytes, Game, Integers

type Floats = NDArray[np.float64]

TOP_BITS = sum(32 << PEG_BITS * place for place in range(10))
LOW_BITS = sum(31 << PEG_BITS * place for place in range(10))
BLOCK = 256  # probes that are counted together, so that their counters stay in the fastest memory


def compiled(function: Callable[..., Any]) -> Any:
    """Compiles a function on its first call, and keeps it on disk if any folder is writable."""
    kernel = njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with suppress(RuntimeError):
        kernel.enable_caching()
    return kernel


# Scoring


@intrinsic
def ones(_context: Any, bits: Any) -> Any:
    """The number of bits that are set."""
    return bits(bits), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@compiled
def color_at(code: int, place: int) -> int:
    """The colour of a code's peg."""
    return code >> PEG_BITS * place & 63


@compiled
def blacks(code: int, other: int, pegs: int) -> int:
    """The places where two codes agree. Adding 31 to a peg's five low bits sets its top bit unless they are all 0."""
    difference = code ^ other
    return pegs - ones(((difference & LOW_BITS) + LOW_BITS | difference) & TOP_BITS)


class Parts(NamedTuple):
    """A probe's parts, by reply, and what is known of their totals. One serves for each probe of a pool in turn."""

    codes: Integers  # a row for each reply, which starts with its part
    sizes: Integers  # 0 for the part that wins
    lows: Integers  # the part totals at least this
    merits: Integers  # and has no more merit than this
    is_open: Integers  # 0 if it is empty, or its low is known to be its least total
    shares: Floats  # guidance: its claim on the shortfall in this round


@compiled
def room_for(size: int, win: int) -> Parts:
    """Room for the parts of a pool of this size."""
    rows = np.empty((4, win + 1), np.int64)
    return Parts(np.empty((win + 1, size), np.int64), rows[0], rows[1], rows[2], rows[3], np.empty(win + 1))


@compiled
def cut(game: Game, pool: Integers, probe: int, parts: Parts) -> Parts:
    """Fills in the `codes` and `sizes` of the probe's parts."""
    code, bases, parts.sizes[:] = game.codes[probe], game.bases[:, game.bags[probe]], 0
    for secret in pool.view(np.uint64):  # Numba takes longer over an index that might be negative
        reply = np.uint64(bases[np.uint64(game.rows[secret])] + blacks(game.hidden[secret], code, game.pegs))
        parts.codes[reply, np.uint64(parts.sizes[reply])] = secret
        parts.sizes[reply] += 1
    parts.sizes[game.win] = 0
    return parts


# Probes that need no trying
#
# Lemma 1. A probe that leaves the whole pool in one part, and cannot win, is never needed.
# Proof. Leave it out of a strategy, and every secret of the pool is won a guess sooner.
#
# Lemma 2. If reordering the places and renaming the colours maps the pool to itself and the probes to themselves, then
# a probe does just as well as its image.
# Proof. A reply is the same when both codes are mapped. So the map, and its inverse, turn each strategy for the pool
# into another with the same guess counts.
#
# Lemma 3. In a probe, a colour that no member has may be replaced by another such colour, if the result is a probe.
# Proof. Such a peg is never black or white, so each member gives the same reply as before.
#
# So a probe is skipped if lemmas 2 and 3 turn it into one that is lower, as in a dictionary. The lowest of the best
# probes is never skipped.


@compiled
def keeps(codes: Integers, order: Integers, names: Integers) -> bool:
    """Whether these ascending codes are their own images, if each place takes the renamed colour of `order[place]`."""
    images = np.zeros(len(codes), np.int64)
    for i in range(len(codes)):
        for place in range(len(order)):
            images[i] |= names[color_at(codes[i], order[place])] << PEG_BITS * place
    return bool((images[np.argsort(images)] == codes).all())


@compiled
def namesake(counts: Integers, kin: Integers, color: int, order: Integers, taken: int) -> int:
    """The lowest of a colour's kin, not among the bits of `taken`, that could be its image under the order. Or -1."""
    for other in range(len(kin)):
        fits = kin[other] == kin[color] and not taken >> other & 1
        for place in range(len(order)):
            fits = fits and counts[other, place] == counts[color, order[place]]
        if fits:
            return other
    return -1


@compiled
def symmetries_of(game: Game, pool: Integers) -> tuple[Integers, Integers, Integers, int]:
    """What lemmas 2 and 3 allow in a pool. A set of colours is the bits of an integer.

    It gives maps, as their orders and their colours' new names; for each colour, a set of *alike* ones that can be
    renamed among themselves in any way; and the set of *absent* colours that can replace each other.

    Each map is guessed from how often the colours are in each place, and is then checked against the whole pool. It
    keeps the probes, since it has one of the game's `orders`, and renames colours only as their `kin`.
    """
    colors, codes, unmoved = len(game.kin), game.hidden[pool], game.orders[0]
    codes, counts = codes[np.argsort(codes)], np.zeros((colors, game.pegs), np.int64)
    absent = (1 << colors) - 1 if game.is_complete else 0
    for code in codes:
        for place in range(game.pegs):
            counts[color_at(code, place), place] += 1
            absent &= ~(1 << color_at(code, place))

    lowest, alike = np.arange(colors), np.zeros(colors, np.int64)
    for color in range(colors):  # the swaps of one colour with some others make every renaming of them all
        lower, swap = namesake(counts, game.kin, color, unmoved, np.int64(0)), np.arange(colors)
        swap[lower], swap[color] = color, lower
        lowest[color] = lower if lower < color and not absent >> color & 1 and keeps(codes, unmoved, swap) else color
        alike[lowest[color]] |= 1 << color

    rows, names, count = np.arange(len(game.orders)), np.empty((len(game.orders), colors), np.int64), 0
    for row in range(len(rows)):
        taken = np.int64(0)
        for color in range(colors):
            names[count, color] = namesake(counts, game.kin, color, game.orders[row], taken)
            if names[count, color] < 0:
                break
            taken |= 1 << names[count, color]
        is_plain = row == 0 or (game.is_complete and len(pool) == len(game.codes))  # no code moves, or none can leave
        if ones(taken) == colors and (is_plain or keeps(codes, game.orders[row], names[count])):
            rows[count], count = row, count + 1
    return game.orders[rows[:count]], names, alike[lowest], absent


@compiled
def has_lower_image(code: int, orders: Integers, names: Integers, alike: Integers, absent: int) -> bool:
    """Whether a map, and then a renaming of alike or absent colours, can give a lower code.

    The image is made place by place, for as long as it can equal the code.
    """
    for row in range(len(orders)):
        used = 0
        for place in range(orders.shape[1]):
            old, own = color_at(code, orders[row, place]), color_at(code, place)
            choices = absent if absent >> old & 1 else alike[names[row, old]] & ~used
            for earlier in range(place):
                if color_at(code, orders[row, earlier]) == old and not absent >> old & 1:
                    choices = 1 << color_at(code, earlier)  # the colour has been given its name
            if choices & (1 << own) - 1:
                return True
            if not choices >> own & 1:
                break
            used |= 1 << own
    return False


@compiled
def unlike(game: Game, pool: Integers, probes: Integers) -> Integers:
    """The indices of the probes that have no lower image."""
    (orders, names, alike, absent), is_kept = symmetries_of(game, pool), np.empty(len(probes), np.bool_)
    for i in range(len(probes)):
        is_kept[i] = not has_lower_image(game.codes[probes[i]], orders, names, alike, absent)
    return is_kept.nonzero()[0]


# The worst case


@compiled
def capacity(parts: int, guesses: int) -> int:
    """Lemma 4. If no probe cuts a pool into more than k parts, g guesses win at most k^(g-1) of its codes.

    Proof. One guess wins one code. With g guesses, each part has g - 1 left or is the one code that has won, and no
    probe cuts a part into more parts than it does the pool.
    """
    most = min(guesses, 1)
    while guesses > 1 and most < 2**40:  # which is more than any pool
        most, guesses = most * parts, guesses - 1
    return most


@compiled
def open_probes(game: Game, pool: Integers, most: int) -> Integers:
    """The probes of each bag that might leave no part above `most`.

    Lemma 5. If more than w * `most` members have the same hits against a bag, and w replies have those hits, then each
    probe of that bag leaves a larger part.
    Proof. Those members lie in at most w parts.
    """
    bag_count, run = len(game.starts) - 1, 0
    members = np.zeros((len(game.classes), bag_count), np.uint16)  # an overflow only closes fewer bags
    for i in range(len(pool)):
        run += 1
        if i + 1 == len(pool) or game.rows[pool[i + 1]] != game.rows[pool[i]]:  # the members of a bag go together
            row, weight, run = game.rows[pool[i]], np.uint16(run), 0
            for hits in range(len(game.classes)):
                base = np.uint8(game.classes[hits, 0])
                for bag in range(bag_count):
                    members[hits, bag] += weight if game.bases[row, bag] == base else np.uint16(0)
    is_closed = np.zeros(bag_count, np.uint8)
    for hits in range(len(game.classes)):
        limit = np.uint16(min(game.classes[hits, 1] * most, 2**16 - 1))
        for bag in range(bag_count):
            is_closed[bag] |= members[hits, bag] > limit
    probes, count = np.empty(len(game.codes), np.int64), 0
    for bag in (is_closed == 0).nonzero()[0]:
        for probe in range(game.starts[bag], game.starts[bag + 1]):
            probes[count], count = probe, count + 1
    return probes[:count]


@compiled
def candidates(game: Game, pool: Integers, guesses: int, stop: Bytes) -> Integers:
    """The probes that lemmas 1 to 5 leave for winning the pool within so many guesses. Guidance: even cuts go first."""
    if len(pool) > capacity(game.replies, guesses):
        return pool[:0]
    most = min(capacity(game.replies, guesses - 1), len(pool) - 1)
    probes = game.secrets[pool] if game.pool_only else open_probes(game, pool, max(most, 1))
    if len(probes) == 0:
        return probes
    if guesses > 3 or len(probes) > 300:  # guidance: otherwise it is quicker to try them all
        probes = probes[unlike(game, pool, probes)]
    codes, bases, sizes = game.hidden[pool], np.empty(len(pool), np.uint8), np.empty(game.win + 1, np.int64)
    squares, count, bag = np.empty(len(probes), np.int64), 0, -1
    for probe in probes:
        if stop[0]:
            break
        if game.bags[probe] != bag:
            bag = game.bags[probe]
            for i in range(len(pool)):
                bases[i] = game.bases[game.rows[pool[i]], bag]
        code, square = game.codes[probe], 0
        sizes[:], sizes[game.win] = 0, -1  # the code that wins needs no more guesses
        for i in range(len(pool)):
            reply = np.uint64(bases[i] + blacks(codes[i], code, game.pegs))
            sizes[reply] += 1
            square += sizes[reply]
            if sizes[reply] > most:
                break
        else:
            probes[count], squares[count], count = probe, square, count + 1
    return probes[np.argsort(squares[:count])]


@compiled
def can_win(game: Game, pool: Integers, probes: Integers, guesses: int, stop: Bytes) -> bool:
    """Whether one of the probes wins the pool within so many guesses, as it does unless one of its parts is lost."""
    parts = room_for(len(pool), game.win)
    for probe in probes:
        codes, sizes = cut(game, pool, probe, parts)[:2]
        while True:
            reply = sizes.argmax()  # guidance: the largest part is the likeliest to be lost
            if sizes[reply] < guesses or stop[0]:  # the codes of each part can be played in turn
                return True
            part, sizes[reply] = codes[reply, : sizes[reply]], 0
            if not can_win(game, part, candidates(game, part, guesses - 1, stop), guesses - 1, stop):
                break
    return False


# The total
#
# A probe's *merit* is its number of parts, and one more for a member. A pool's merit is the most that any probe has
# which may be played there. No part has more merit than its pool: its probes, its replies and its members are the
# pool's too.


class Scores(NamedTuple):
    """What only the search for a total needs."""

    table: Bytes  # [secret, probe]: the reply
    probes: Integers  # all of them, in order
    typical: Floats  # guidance: [size]: a guess at the total of such a pool


@compiled
def reply_table(game: Game) -> Bytes:
    """The reply of every secret to every probe."""
    table = np.empty((len(game.secrets), len(game.codes)), np.uint8)
    for secret in range(len(game.secrets)):
        code, bases = game.hidden[secret], game.bases[game.rows[secret]]
        for probe in range(len(game.codes)):
            table[secret, probe] = bases[game.bags[probe]] + blacks(code, game.codes[probe], game.pegs)
    return table


@compiled
def counting_bound(size: int, merit: int) -> int:
    """Lemma 6. A pool of n codes and at most the merit m totals at least max(2n - 1, 3n - m) + max(n - m^2, 0).

    Proof. The total is the number of codes that need a first guess, plus those that need a second, and so on. All n
    need a first, and at least n - 1 a second. If the first probe has p parts, and w is 1 for a member, then n - w need
    a second, and at least n - p a third, which makes 2n - m or more. By lemma 4, at least n - m^2 need a fourth.
    """
    return max(2 * size - 1, 3 * size - merit, 0) + max(size - merit * merit, 0)


@compiled
def probe_merit(table: Bytes, pool: Integers, probe: int, win: int) -> int:
    """A probe's merit in a pool."""
    even = odd = 0  # the replies that are seen, as bits: there are too many for one integer
    for i in range(len(pool)):
        reply = np.int64(table[pool[i], probe]).item()
        even, odd = even | (~reply & 1) << (reply >> 1), odd | (reply & 1) << (reply >> 1)
    return ones(even) + ones(odd) + ((odd if win & 1 else even) >> (win >> 1))


@compiled
def merit_of(game: Game, scores: Scores, pool: Integers, most: int) -> int:
    """The pool's merit, given that it is no more than `most`."""
    if game.pool_only or game.win >= 32:
        probes = game.secrets[pool] if game.pool_only else scores.probes
        return max([probe_merit(scores.table, pool, probe, game.win) for probe in probes])
    top, winning = np.int32(0), np.uint32(1 << game.win)
    seen = np.empty(BLOCK, np.uint32)  # [probe]: its replies as bits, of which the highest wins
    for start in range(0, len(scores.probes), BLOCK):
        seen[:] = 0
        for secret in pool:
            replies = scores.table[secret, start : start + BLOCK]
            for i in range(len(replies)):
                seen[i] |= np.uint32(np.uint32(1) << np.uint32(replies[i] & 31))
        for i in range(BLOCK):
            top = max(top, np.int32(ones(seen[i]) + np.uint32(seen[i] >= winning)))
        if top >= most:
            break
    return int(top)


@compiled
def part_sizes(scores: Scores, pool: Integers, probes: Integers, win: int) -> NDArray[np.int32]:
    """[reply, i]: the size of that part of `probes[i]`, unless it is the one that wins."""
    sizes, counts = np.zeros((win + 1, len(probes)), np.int32), np.empty((win + 1, BLOCK), np.uint8)
    if probes is not scores.probes:
        for secret in pool:
            for i in range(len(probes)):
                sizes[scores.table[secret, probes[i]], i] += 1
        return sizes
    for start in range(0, len(probes), BLOCK):  # the same, counted in bytes, which hold 255 secrets
        for first in range(0, len(pool), 255):
            counts[:] = 0
            for secret in pool[first : first + 255]:
                replies = scores.table[secret, start : start + BLOCK]
                for reply in range(win):
                    count = counts[reply]
                    for i in range(len(replies)):
                        count[i] += np.uint8(replies[i] == np.uint8(reply))
            for reply in range(win):
                into = sizes[reply, start : start + BLOCK]
                for i in range(len(into)):
                    into[i] += counts[reply, i]
    return sizes


@compiled
def promising(game: Game, scores: Scores, pool: Integers, probes: Integers, bound: int, merit: int, most: int) -> Any:
    """The probes that might total under the bound with no part above `most`, and the totals that lemma 6 gives them.

    Guidance: the likeliest go first.
    """
    sizes = part_sizes(scores, pool, probes, game.win)
    lows = np.full(len(probes), len(pool), np.int32)
    for reply in range(game.win):
        for i in range(len(probes)):
            lows[i] = np.int32(bound if sizes[reply, i] > most else lows[i] + counting_bound(sizes[reply, i], merit))
    left = (lows < bound).nonzero()[0]
    if len(left) > 1 and len(probes) >= len(pool):  # guidance: a piece's few probes are unlike already
        left = left[unlike(game, pool, probes[left])]
    likely = np.zeros(len(left), np.int64)
    for reply in range(game.win):
        for i in range(len(left)):
            likely[i] += int(64 * scores.typical[sizes[reply, left[i]]])
    left = left[np.argsort(likely)]
    return probes[left], lows[left]


@compiled
def count_lows(parts: Parts, merit: int) -> int:
    """Starts the parts at the lows of lemma 6, and returns their sum."""
    total = 0
    for reply in range(len(parts.sizes)):
        parts.lows[reply], parts.merits[reply] = counting_bound(parts.sizes[reply], merit), merit
        parts.is_open[reply], parts.shares[reply] = parts.sizes[reply] > 0, 0
        total += parts.lows[reply]
    return total


@compiled
def raise_by_members(table: Bytes, secrets: Integers, parts: Parts, shortfall: int) -> int:
    """Raises the lows of small parts until the shortfall is made up, and returns what is left of it.

    Lemma 7. A pool of n codes totals 2n - 1 if a member has the merit n + 1, and otherwise at least 2n.
    Proof. In lemma 6, a total of 2n - 1 takes a member that leaves each code alone in its part, as it must if n < 3.
    """
    for reply in range(len(parts.sizes)):
        size = parts.sizes[reply]
        if size < 3:  # lemma 4 has left it guesses enough
            parts.is_open[reply] = 0
        elif size < parts.merits[reply] and shortfall > 0:  # so its low is 2n - 1
            part = parts.codes[reply, :size]
            for i in range(size):
                if probe_merit(table, part, secrets[part[i]], len(parts.sizes) - 1) > size:
                    parts.is_open[reply] = 0
                    break
            else:
                shortfall, parts.lows[reply] = shortfall - 1, 2 * size
    return shortfall


@compiled
def raise_by_merits(game: Game, scores: Scores, parts: Parts, shortfall: int, guesses: int) -> int:
    """Goes on to give lemma 6 each part's own merit.

    Lemma 8. With three guesses, a pool of n codes and the merit n totals 2n.
    Proof. An outsider leaves each code alone, or a member does for all but a pair. Play the codes left in turn.
    """
    codes, sizes, lows, merits, is_open, _ = parts
    gains = np.zeros(len(sizes), np.int64)  # guidance: a part whose size is near the merit gains the most for its cost
    for reply in range(len(sizes)):
        if is_open[reply] and sizes[reply] < 8 * merits[reply]:
            gains[reply] = 1000 * min(sizes[reply], merits[reply]) // max(sizes[reply], merits[reply])
    while shortfall > 0 and gains.any():
        reply = int(gains.argmax())
        size, gains[reply] = sizes[reply], 0
        merits[reply] = merit_of(game, scores, codes[reply, :size], min(merits[reply], size))  # no member has n + 1
        rise = max(counting_bound(size, merits[reply]) - lows[reply], 0)
        shortfall, lows[reply] = shortfall - rise, lows[reply] + rise
        is_open[reply] = merits[reply] < size or guesses < 3
    return shortfall


@compiled
def next_question(parts: Parts, typical: Floats, shortfall: int) -> tuple[int, int]:
    """An open part, or -1 if there is none, and a bound above its low that it should be asked for.

    The choice is guidance. A bound is much slower to prove near the true total, so each round shares out the
    shortfall, from the smallest part up, by how far each part seems to be from its total.
    """
    _, sizes, lows, _, is_open, shares = parts
    if shares.sum() == 0:
        for reply in range(len(sizes)):
            if is_open[reply]:
                shares[reply] = max(typical[sizes[reply]] - lows[reply], 0.02 * sizes[reply]) * sizes[reply] ** -0.8
    if shares.sum() == 0:
        return -1, 0
    chosen = int((sizes + (shares == 0) * 2**40).argmin())
    rise, shares[chosen] = int(np.ceil(shortfall * (shares[chosen] / shares.sum()))), 0
    return chosen, lows[chosen] + max(rise, 1)


@compiled
def least_total(
    game: Game, scores: Scores, pool: Integers, probes: Integers, bound: int, merit: int, guesses: int, stop: Bytes
) -> int:
    """The least total that one of the probes gives the pool within so many guesses, or the bound if that is less.

    A probe's total is the pool's size plus the totals of its parts. Their lows are raised until the sum reaches the
    bound, or until each is its part's least total.
    """
    parts, most = room_for(len(pool), game.win), min(capacity(merit, guesses - 1), len(pool) - 1)  # lemmas 4 and 1
    for probe, least in zip(*promising(game, scores, pool, probes, bound, merit, most)):  # noqa: B905
        if least >= bound:  # which has fallen since
            continue
        shortfall = bound - len(pool) - count_lows(cut(game, pool, probe, parts), merit)
        shortfall = raise_by_members(scores.table, game.secrets, parts, shortfall)
        if shortfall > 0:
            shortfall = raise_by_merits(game, scores, parts, shortfall, guesses - 1)
        while shortfall > 0:
            reply, asked = next_question(parts, scores.typical, shortfall)
            if stop[0]:
                return 0
            if reply < 0:
                bound -= shortfall
                break
            part = parts.codes[reply, : parts.sizes[reply]]
            allowed = game.secrets[part] if game.pool_only else scores.probes
            low = least_total(game, scores, part, allowed, asked, parts.merits[reply], guesses - 1, stop)
            shortfall -= low - parts.lows[reply]
            parts.lows[reply], parts.is_open[reply] = low, low == asked
    return bound
