"""A user's function as a table of prices, which is all that a search or a file ever sees of it."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knuthstudy.errors import BadInput
from knuthstudy.memory import require_memory
from knuthstudy.rules.costs import Integers
from knuthstudy.rules.game import Rules

LIMIT = 2**62  # on any price and any probe's cost, which leaves a bit for the difference of two
BYTES_PER_SIZE = 48


def tabulated(name: str, function: Callable[[Any], Any], summed: bool, rules: Rules) -> tuple[str, bytes]:
    """The digest of the function's prices, and those prices as int64s, for each size from 0 up."""
    require_memory(BYTES_PER_SIZE * rules.secret_count, f"Pricing the parts of {rules}")
    sizes = np.arange(1, rules.secret_count + 1, dtype=np.int64)
    prices = _checked_prices(name, function, sizes)
    digest = hashlib.sha256(bytes([summed]) + prices.astype("<i8").tobytes()).hexdigest()[:16]
    if summed:
        excess = np.abs(prices - sizes * float(prices[0]))
        if min(excess.max() * len(rules.replies), (excess / sizes).max() * len(sizes)) >= LIMIT:
            raise _overflow(name, len(sizes))
    return digest, np.pad(prices, (1, 0)).astype("<i8").tobytes()


def _checked_prices(name: str, function: Callable[[Any], Any], sizes: Integers) -> Integers:
    try:
        prices = _priced(function, sizes)
    except OverflowError as error:
        raise _overflow(name, len(sizes)) from error
    except Exception as error:
        raise BadInput(
            f"The cost {name!r} failed with {type(error).__name__}: {error}. "
            f"Its function is given a NumPy array of the sizes 1 to {len(sizes):,}. "
            "Wrap a function of one size in `np.vectorize`."
        ) from error
    if prices.shape != sizes.shape:
        raise BadInput(
            f"The cost {name!r} must give one price for each size in an array, as `lambda sizes: sizes**3` does. "
            f"For {len(sizes):,} sizes it gave the shape {prices.shape}."
        )
    if prices.dtype.kind not in "biu" and not all(isinstance(price, int | np.integer) for price in prices):
        raise BadInput(
            f"The cost {name!r} must give integer prices, not {prices.dtype}, since rounding would break ties. "
            "Scale and round them, as in `np.rint(1000 * prices).astype(int)`."
        )
    if max(int(prices.max()), -int(prices.min())) >= LIMIT:
        raise _overflow(name, len(sizes))
    if not np.array_equal(prices, _priced(function, sizes)):
        raise BadInput(f"The cost {name!r} gave other prices when it was called again. Seed any random numbers in it.")
    if _has_wrapped(function, sizes, prices):
        raise _overflow(name, len(sizes))
    return prices.astype(np.int64)


def _priced(function: Callable[[Any], Any], sizes: Integers, kind: type = np.int64) -> NDArray[Any]:
    """What the function gives for its own copy of the sizes, in this type."""
    with np.errstate(all="ignore"):
        return np.asarray(function(sizes.astype(kind)))


def _has_wrapped(function: Callable[[Any], Any], sizes: Integers, prices: Integers) -> bool:
    """Whether integers overflowed inside the function. Types that cannot wrap then give other prices."""
    with suppress(Exception):
        return not np.allclose(_priced(function, sizes, float).astype(float), prices.astype(float), atol=1)
    with suppress(Exception):  # a shift takes no floats. Python's integers can be huge, so try only the largest size
        return not np.array_equal(_priced(function, sizes[-1:], object), _priced(function, sizes[-1:]))
    return False


def _overflow(name: str, codes: int) -> BadInput:
    return BadInput(
        f"The cost {name!r} could overflow 64-bit integers on parts of up to {codes:,} codes. "
        "Use smaller prices, none of them infinite: a probe's cost must stay below 2^62."
    )
