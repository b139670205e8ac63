"""What both counters share: the prices of parts, a probe's rank in a tie, and the best probes so far."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.compiling import inlined
from knuthstudy.kernels.tables import Integers
from knuthstudy.rules.costs import COSTS, PartCost

INFINITE = 2**63 - 1
OUTSIDER = 1 << 62  # a probe's rank is its code, plus this if it is not in the pool: the lowest rank wins a tie
Tally = NDArray[np.uint32]  # a number for each reply
_KEPT_PRICES = 2**14  # pools up to this size use one table of prices

# It lasts for the choice of one probe. The plain counter uses only the first three fields.
BEST = np.dtype(
    [
        ("cost", np.int64),
        ("rank", np.int64),
        ("weighed", np.int64),  # candidates whose parts were counted, wholly or until they lost
        ("allowed_part", np.int64),  # the largest part that a probe may have, whatever it costs
        ("tying_part", np.int64),  # ... and still tie
        ("winning_part", np.int64),  # ... and still cost less
        ("members_done", np.bool_),  # whether every member has been weighed
        ("is_least", np.bool_),  # whether no probe costs less, so that only ties are sought
        ("wants_images", np.bool_),  # whether a probe is wanted even if a symmetry maps it to a lower one
    ],
    align=True,
)
Best = np.void

# One of a list of the best probes, which is in order of the first three fields. Probes of one likeness cost the same.
LISTED = np.dtype([("cost", np.int64), ("tie", np.int64), ("rank", np.int64), ("likeness", np.uint64)])
Order = tuple[int, int, int]


class Pricing(NamedTuple):
    """A `PartCost`, with the price of each size of part."""

    prices: Integers
    summed: bool
    slack: int


class Share(NamedTuple):
    """One of `total` shares of the candidates, and the cost and rank of a probe that they must beat."""

    number: int = 0
    total: int = 1
    cost: int = INFINITE
    rank: int = INFINITE


WHOLE = Share()


def pricing_of(cost: str | PartCost, secret_count: int, size: int) -> Pricing:
    """A one-step cost, or the built-in one of that name, for pools up to the size in a game of that many secrets."""
    cost = COSTS[cost] if isinstance(cost, str) else cost
    if size <= _KEPT_PRICES:
        return _kept_pricing(cost, secret_count, min(secret_count, _KEPT_PRICES))
    return _pricing(cost, secret_count, size)


def _pricing(cost: PartCost, secret_count: int, size: int) -> Pricing:
    return Pricing(cost.prices(np.arange(size + 1), secret_count), cost.summed, cost.slack)


_kept_pricing = lru_cache(maxsize=4)(_pricing)


@inlined
def rank_of(probe: int, is_member: bool) -> int:
    """The probe's place in a tie."""
    return probe if is_member else probe + OUTSIDER


@inlined
def probe_of(rank: int) -> int:
    """The probe that has this rank."""
    return rank & (OUTSIDER - 1)


@inlined
def beats(best: Best, cost: int, rank: int) -> bool:
    """Whether a probe is cheaper than the best so far, or wins the tie."""
    return cost < best["cost"] or (cost == best["cost"] and rank < best["rank"])


@inlined
def enlist(entries: NDArray[np.void], count: int, order: Order, likeness: int) -> int:
    """Puts a probe in its place in a list, unless one like it comes before it. Returns the new count."""
    place = count - 1
    while place >= 0 and entries[place]["cost"] >= order[0] and entries[place]["likeness"] != likeness:
        place -= 1
    if place < 0 or entries[place]["likeness"] != likeness:  # it takes a free place, or competes for the last
        place = min(count, len(entries) - 1)
    if place < count and _order_of(entries[place]) <= order:
        return count
    count = max(count, place + 1)
    while place and order < _order_of(entries[place - 1]):
        entries[place], place = entries[place - 1], place - 1
    entry = entries[place]
    entry["cost"], entry["tie"], entry["rank"], entry["likeness"] = order[0], order[1], order[2], likeness
    return count


@inlined
def _order_of(entry: np.void) -> Order:
    return entry["cost"], entry["tie"], entry["rank"]


@inlined
def in_share(share: Share, number: int) -> bool:
    """Whether the share has this bag. Bags are not cut up, since starting one takes a walk of the pool."""
    return share.total == 1 or number % share.total == share.number
