"""The bag scan, the fast counter: each candidate is counted, or excluded by a proof. See docs/internals.md."""

from typing import Any, NamedTuple

import numpy as np

from knuthstudy.kernels.jit.bits import (
    count_bits,
    first_bits,
    has_bit,
    is_raised,
    lowest_bit,
    signed,
    unsigned,
    without_lowest,
)
from knuthstudy.kernels.jit.compiling import apart, inlined, inner
from knuthstudy.kernels.jit.lanes import LANES, Mask, load, record
from knuthstudy.kernels.pools import Copies, Pool, Turns, copies_in_bag, reply_of
from knuthstudy.kernels.pricing import BEST, INFINITE, OUTSIDER, Best, Pricing, Share, Tally, beats, in_share, rank_of
from knuthstudy.kernels.scan.arrangements import members_among, price, sieve
from knuthstudy.kernels.scan.classes import (
    Classes,
    can_cut,
    class_at,
    classify,
    cost_limit,
    make_classes,
    rough_floors,
    rough_limit,
    set_best,
    set_rough_prices,
    start_bag,
)
from knuthstudy.kernels.scan.counts import COUNTS, Block, BlockCounts, block_of, on_palette, pick_entries, probe_in
from knuthstudy.kernels.scan.survey import Palette, Survey, make_survey, take_survey
from knuthstudy.kernels.scan.thinning import Thinning, make_thinning, queued_block, thin, weigh_pegs
from knuthstudy.kernels.tables import MAX_REPLIES, Bytes, Tables, copy_rows

SMALL_POOL = 24  # up to here, weighing members one by one is quicker than finding them in the scan
SAMPLE = 4  # members of a larger pool that give the scan a cost to beat
WORTH_THINNING = 12_000  # pairs of an arrangement and a member of its largest class ...
OVERHEAD = 40  # ... with this many more members, for what counting a block costs besides
Collector = Any  # a named tuple that implements `collect`


class Scan(NamedTuple):
    """The scan of one task. Its buffers are in order of how long their contents last."""

    pricing: Pricing
    pool_only: bool
    share: Share
    stop: Bytes
    best: Best  # for one pool
    survey: Survey
    classes: Classes  # for 64 bags, and for one
    thinning: Thinning
    counts: BlockCounts  # for 64 arrangements
    tally: Tally  # for one probe


def make_scan(tables: Tables, size: int, pricing: Pricing, pool_only: bool, share: Share, stop: Bytes) -> Scan:
    """A scan for pools up to the size."""
    survey, tally = make_survey(tables, size), np.empty(MAX_REPLIES, np.uint32)
    best = record(BEST)
    best["allowed_part"] = INFINITE
    buffers = best, survey, make_classes(survey), make_thinning(tables.pegs), record(COUNTS), tally
    return Scan(pricing, pool_only, share, stop, *buffers)


def collect(collector: Collector, tables: Tables, scan: Scan, cost: int, rank: int) -> None:
    """Takes a probe that beats the best, and may call `set_best`. Each type of collector implements this."""
    raise NotImplementedError


@inlined
def find_best(tables: Tables, scan: Scan, collector: Collector, pool: Pool, turns: Turns, depth: int) -> None:
    """Puts the cheapest probe in `scan.best`: a member if tied, then the lowest."""
    if start_with_members(tables, scan.pricing, scan.tally, pool, scan.pool_only, scan.share, scan.best):
        scan_bags(tables, scan, collector, pool, turns, depth)


@inlined
def start_with_members(
    tables: Tables, pricing: Pricing, tally: Tally, pool: Pool, pool_only: bool, share: Share, best: Best
) -> bool:
    """Starts the choice of a probe, and returns whether the bags must be scanned."""
    best["cost"], best["rank"], best["weighed"] = share.cost, share.rank, 0
    best["members_done"] = _weigh_members(tables, pricing, tally, pool, best)
    is_unbeatable = best["cost"] == pricing.prices[1] and best["rank"] < OUTSIDER
    return not (best["members_done"] and (pool_only or is_unbeatable))


@inlined
def _weigh_members(tables: Tables, pricing: Pricing, tally: Tally, pool: Pool, best: Best) -> bool:
    """Step 1: weighs the lowest member, then all or a sample. Returns whether no other member can be the best."""
    lowest, unbeatable = 0, pricing.prices[1]
    for number in range(len(pool)):
        if pool[number]["code"] < pool[lowest]["code"]:
            lowest = number
    step = 1 if len(pool) <= SMALL_POOL else len(pool) // SAMPLE
    for place in range(-step, len(pool), step):
        member = pool[lowest if place < 0 else place]
        limit = cost_limit(best, member["code"] < best["rank"])
        if member["code"] != best["rank"] and limit >= unbeatable:
            best["weighed"] += 1
            copies = copies_in_bag(tables, member["bag"])
            cost = probe_cost(tables, pricing, tally, pool, member["code"], copies, limit, best["allowed_part"])
            if cost < INFINITE:
                best["cost"], best["rank"] = cost, member["code"]
            if place < 0 and cost == unbeatable:
                return True
    return step == 1


@inlined
def probe_cost(
    tables: Tables, pricing: Pricing, tally: Tally, pool: Pool, probe: int, copies: Copies, limit: int, most: int
) -> int:
    """One probe's cost, or INFINITE as soon as it passes the limit or has a part above `most`."""
    cost = 0
    for reply in range(tables.win + 1):
        tally[reply] = 0
    for member in pool:
        reply = reply_of(tables, member, probe, copies)
        size = tally[reply]
        tally[reply], price = size + 1, pricing.prices[unsigned(size + 1)]
        cost = cost + price - pricing.prices[size] if pricing.summed else max(cost, price)
        if cost > limit or size >= most:
            return INFINITE
    return cost


@apart
def scan_bags(tables: Tables, scan: Scan, collector: Collector, pool: Pool, turns: Turns, depth: int) -> None:
    """Offers the collector every probe of the pool's palette that beats the best."""
    best, palette = scan.best, scan.survey.palette
    set_best(best, scan.pricing.prices, len(pool), best["cost"], best["rank"])
    take_survey(tables, scan.survey, pool, turns, depth, best)
    first = tables.first_bags[palette["lowest_color"]]
    for block in range(first // LANES, (len(tables.bags) + LANES - 1) // LANES):
        start = block * LANES
        lowest = max(start, first)
        may_tie = _wins_tie(tables, palette, best, block_of(tables, lowest, 0))
        if is_raised(scan.stop) or (best["members_done"] and not may_tie and best["winning_part"] == 0):
            return
        lanes = first_bits(len(tables.bags) - start) & ~first_bits(lowest - start) & _in_order(tables, palette, block)
        if lanes:
            with_members = classify(tables, scan.survey, block, scan.classes)
            _weigh_bags(tables, scan, collector, start, lanes, 0 if best["members_done"] else with_members, may_tie)


@inlined
def _wins_tie(tables: Tables, palette: Palette, best: Best, block: Block) -> bool:
    """Whether the block's first probe would win a tie as an outsider. If not, no higher code would."""
    return best["rank"] >= OUTSIDER and rank_of(probe_in(tables, palette, block, 0), False) < best["rank"]


@inlined
def _in_order(tables: Tables, palette: Palette, block: int) -> Mask:
    """The bags that skip none of a set of interchangeable colours, and have a place for each of their copies."""
    lanes, first = -1, block * copy_rows(tables)
    for color in range(palette["lowest_color"], tables.colors):
        if palette["after"][color] != color:
            earlier = load(tables.holds, first + palette["after"][color] * tables.max_copies)
            lanes &= load(tables.holds, first + color * tables.max_copies) <= earlier
        if palette["places"][color] < tables.max_copies:
            lanes &= load(tables.holds, first + color * tables.max_copies + palette["places"][color]) == 0
    return lanes


@inlined
def _weigh_bags(
    tables: Tables, scan: Scan, collector: Collector, start: int, lanes: Mask, with_members: Mask, may_tie: bool
) -> None:
    """Weighs those of a block of bags that their classes do not rule out, more strictly as the best improves."""
    best, layout = scan.best, scan.survey.layout
    lanes &= with_members if scan.pool_only else -1
    while lanes:
        rank, winning = best["rank"], can_cut(tables.pegs, layout, scan.classes, best["winning_part"])
        tying = (-1 if may_tie else with_members) & can_cut(tables.pegs, layout, scan.classes, best["tying_part"])
        if scan.pricing.summed:
            set_rough_prices(scan.pricing.prices, layout["size"], best, scan.classes)
            floors = rough_floors(tables.pegs, layout, scan.classes)
            winning &= floors <= rough_limit(scan.classes, best["cost"] - 1)
            tying &= floors <= rough_limit(scan.classes, best["cost"])
        while (lanes & (winning | tying)) and best["rank"] == rank:
            lane = lowest_bit(lanes & (winning | tying))
            lanes &= ~first_bits(lane + 1)
            if in_share(scan.share, start + lane):
                has_members, may_win = has_bit(with_members, lane), has_bit(winning, lane)
                start_bag(tables.pegs, scan.pricing, layout, start + lane, scan.classes)
                weigh_bag(tables, scan, collector, start + lane, has_members, may_tie, may_win)
        if best["rank"] == rank:
            return
        may_tie = True  # the new best may be a higher code than the old


@inlined
def weigh_bag(
    tables: Tables, scan: Scan, collector: Collector, bag: int, has_members: bool, may_tie: bool, may_win: bool
) -> None:
    """Offers the collector each arrangement of the bag at hand that beats the best.

    A probe beats the best by costing less, or by costing the same with a lower rank. Three facts say which can still
    happen. Each may be true needlessly, which only costs time, and is false only where that is proved.

    - `may_win`: the classes leave room for a lower cost. The best only gets cheaper, so false stays false.
    - `has_members`: the bag holds members that are not yet weighed. A member outranks every outsider, and we do not
      know which lanes are members until they are counted. So while this holds, every block is counted for ties.
    - `may_tie`: the next arrangement outranks the best as an outsider. Arrangements come in order of code, so false
      stays false while the best stays. A new best can have a higher rank than the old, so it is then asked again.

    If neither kind of tie is left, the limit is one below the best cost; and without `may_win` the bag is finished.
    """
    best, palette, count = scan.best, scan.survey.palette, signed(tables.bags[unsigned(bag)]["arrangements"])
    start, end = 0, (count + LANES - 1) // LANES
    # The pairs for one arrangement. With symmetries, even one is worth thinning.
    pairs = WORTH_THINNING if palette["symmetries"] else class_at(scan.classes, tables.pegs, 0)[1] + OVERHEAD
    thin_from, queued, done = 0, 0, 0  # queued arrangements come before block `start`
    while start < end or done < queued:
        block = queued_block(scan.thinning, bag, done) if done < queued else block_of(tables, bag, start)
        may_tie = has_members or (may_tie and _wins_tie(tables, palette, best, block))
        if not (may_tie or may_win) or scan.classes.bag["floor"] > cost_limit(best, may_tie) or is_raised(scan.stop):
            return
        if done >= queued and start >= thin_from and (count - start * LANES) * pairs >= WORTH_THINNING:
            last = _end_of_ties(tables, palette, best, bag, start, end) if may_tie and not has_members else end
            thin_from = last
            if (last - start) * LANES * pairs >= WORTH_THINNING and weigh_pegs(
                tables, scan.pricing.prices, scan.survey, scan.classes, best, may_tie, scan.thinning
            ):
                reached, queued = thin(tables, scan.survey, bag, start, last, scan.thinning)
                if palette["symmetries"] or 4 * queued < 3 * LANES * (reached - start):  # did a quarter go?
                    thin_from = reached
                start, done = reached, 0
                continue
        if done < queued:
            lanes, done = first_bits(queued - done), done + LANES
        else:
            lanes, start = first_bits(count - start * LANES), start + 1
        if _weigh_block(tables, scan, collector, block, lanes, has_members, may_tie):
            may_tie, thin_from = True, start


@inlined
def _end_of_ties(tables: Tables, palette: Palette, best: Best, bag: int, start: int, end: int) -> int:
    """One of the bag's first blocks in which no outsider wins a tie. From there on, a stricter limit thins it."""
    length = 2
    while start + length < end and _wins_tie(tables, palette, best, block_of(tables, bag, start + length)):
        length *= 2
    return min(start + length, end)


@inlined
def _weigh_block(
    tables: Tables, scan: Scan, collector: Collector, block: Block, lanes: Mask, has_members: bool, may_tie: bool
) -> bool:
    """Offers the collector the lanes that cost little enough, and returns whether there were any."""
    best, survey, classes, counts, members = scan.best, scan.survey, scan.classes, scan.counts, 0
    if survey.palette["limited"]:
        lanes &= on_palette(tables, survey.palette, block)
        if not lanes:
            return False
    pick_entries(tables, survey.layout, block, counts)
    if scan.pool_only:
        lanes = members = members_among(tables, survey, classes, counts, block, lanes)
    best["weighed"] += count_bits(lanes)
    lanes = sieve(tables, scan.pricing, survey, classes, counts, best, may_tie, lanes)
    if lanes:
        lanes = price(tables, scan.pricing, survey, classes, counts, best, may_tie, lanes)
    if lanes:
        if has_members and not members:
            members = members_among(tables, survey, classes, counts, block, lanes)
        _offer(tables, scan, collector, block, lanes, members)
    return lanes != 0


@inner
def _offer(tables: Tables, scan: Scan, collector: Collector, block: Block, lanes: Mask, members: Mask) -> None:
    lost = INFINITE  # a probe lost at this cost, and so will the higher outsiders after it
    while lanes:
        lane, lanes = lowest_bit(lanes), without_lowest(lanes)
        cost, is_member = scan.counts["costs"][unsigned(lane)], has_bit(members, lane)
        if cost < lost or is_member:
            rank = rank_of(probe_in(tables, scan.survey.palette, block, lane), is_member)
            if beats(scan.best, cost, rank):
                collect(collector, tables, scan, cost, rank)
            else:
                lost = min(lost, cost)
