"""Step 5 of the scan: weighing a block of arrangements, and dropping each as soon as it has lost."""

from knuthstudy.kernels.jit.bits import lowest_bit, opaque, signed, unsigned, without_lowest
from knuthstudy.kernels.jit.compiling import inlined, inner
from knuthstudy.kernels.jit.lanes import (
    BYTE_MAX,
    LANES,
    TABLE,
    Lanes,
    Mask,
    add_to_max,
    greatest,
    load,
    load_piece,
    piece_lanes,
    store,
    store_piece,
    widen,
    zeros,
)
from knuthstudy.kernels.pricing import Best, Pricing
from knuthstudy.kernels.scan.classes import (
    Classes,
    class_at,
    cost_limit,
    list_class,
    part_limit,
    rough_limit,
    rough_price,
)
from knuthstudy.kernels.scan.counts import QUAD, Block, BlockCounts, Sizes, count_few, count_many, next_piece, probe_in
from knuthstudy.kernels.scan.survey import Survey
from knuthstudy.kernels.tables import Integers, Tables


@inlined
def sieve(
    tables: Tables,
    pricing: Pricing,
    survey: Survey,
    classes: Classes,
    counts: BlockCounts,
    best: Best,
    may_tie: bool,
    lanes: Mask,
) -> Mask:
    """Drops the lanes whose parts with few blacks are too large or too dear. Most blocks end here, after one class."""
    left = cost_limit(best, may_tie) - classes.bag["floor"]  # what the counted classes may cost
    store(counts["spent"], 0, zeros())
    for place in range(tables.pegs + 1):
        hits, size = class_at(classes, tables.pegs, place)
        is_priced = pricing.summed and size < TABLE  # by rough prices, whatever its parts
        most = size if is_priced else part_limit(pricing.prices, best, classes.bag, hits, may_tie)
        if size <= (1 if pricing.summed else most) or size > BYTE_MAX:
            break
        list_class(tables, survey, classes, hits)
        left, waiting, passed = left + classes.bag["floors"][unsigned(hits)], lanes, 0
        while waiting:
            piece, waiting = next_piece(waiting)
            (a, b, c, d, four), _ = count_few(survey, classes, counts, piece, hits, 0, signed(0))
            fitting = opaque(greatest(greatest(greatest(a, b), greatest(c, d)), four) <= min(most, size))
            if pricing.summed:
                fitting &= _spend(classes, counts, piece, (a, b, c, d, four)) <= rough_limit(classes, left)
            passed |= fitting << piece * piece_lanes()
        lanes &= passed
        if not lanes:
            break
    return lanes


@inlined
def _spend(classes: Classes, counts: BlockCounts, piece: int, parts: Sizes) -> Lanes:
    """Adds the rough prices of five parts to those of a piece's earlier ones, and returns the sum."""
    spent = add_to_max(load_piece(counts["spent"], 0, piece), rough_price(classes, parts[0]))
    spent = add_to_max(spent, add_to_max(rough_price(classes, parts[1]), rough_price(classes, parts[2])))
    spent = add_to_max(spent, add_to_max(rough_price(classes, parts[3]), rough_price(classes, parts[4])))
    store_piece(counts["spent"], 0, piece, spent)
    return spent


@inner
def price(
    tables: Tables,
    pricing: Pricing,
    survey: Survey,
    classes: Classes,
    counts: BlockCounts,
    best: Best,
    may_tie: bool,
    lanes: Mask,
) -> Mask:
    """The lanes that cost little enough, with their costs in `counts`."""
    bag, limit = classes.bag, cost_limit(best, may_tie)
    unpriced_floor = bag["floor"]
    free = widen(zeros()) + 1  # parts up to this size add nothing: single codes, or those within the largest
    for lane in range(LANES):
        counts["costs"][lane] = 0
    for place in range(tables.pegs + 1):
        hits, size = class_at(classes, tables.pegs, place)
        uncounted, fewest = widen(zeros()) + size, 0
        if not (lanes & (uncounted > free)):
            break
        list_class(tables, survey, classes, hits)
        most = part_limit(pricing.prices, best, bag, hits, may_tie)
        unpriced_floor -= bag["floors"][hits]
        while lanes & (uncounted > free):
            count_many(survey, classes, counts, hits, fewest, lanes, most)
            largest, fewest = free, fewest + QUAD
            for part in range(QUAD):
                sizes = load(counts["part_sizes"], part)
                largest, uncounted = greatest(largest, sizes), uncounted - sizes
            lanes &= largest <= most
            if pricing.summed:
                lanes = _add_prices(pricing.prices, counts, QUAD, limit - unpriced_floor, lanes)
            else:
                free = largest
    store(counts["part_sizes"], 0, free)
    return _add_prices(pricing.prices, counts, 1, limit, lanes)


@inlined
def _add_prices(prices: Integers, counts: BlockCounts, parts: int, limit: int, lanes: Mask) -> Mask:
    waiting = lanes
    while waiting:
        lane, waiting = unsigned(lowest_bit(waiting)), without_lowest(waiting)
        cost = counts["costs"][lane]
        for part in range(parts):
            cost += prices[counts["part_sizes"][part, lane]]
        counts["costs"][lane] = cost
        lanes &= ~(signed(cost > limit) << signed(lane))
    return lanes


@inner
def members_among(
    tables: Tables, survey: Survey, classes: Classes, counts: BlockCounts, block: Block, lanes: Mask
) -> Mask:
    """The lanes that are in the pool: all hits, all varying positions black, and the rest as in any member."""
    layout = survey.layout
    part = layout["varying"] % QUAD
    list_class(tables, survey, classes, tables.pegs)
    count_many(survey, classes, counts, tables.pegs, layout["varying"] - part, lanes, layout["size"])
    waiting = lanes = lanes & (load(counts["part_sizes"], part) > 0)
    while waiting and layout["settled_bits"]:
        lane, waiting = lowest_bit(waiting), without_lowest(waiting)
        if (probe_in(tables, survey.palette, block, lane) ^ layout["some_member"]) & layout["settled_bits"]:
            lanes &= ~(1 << lane)
    return lanes
