"""A code as one integer: six bits per peg, the first peg highest, so that integers sort as codes do."""

import numpy as np
from numpy.typing import NDArray

from knuthstudy.rules.game import Code, Rules

PEG_BITS = 6
PEG_MASK = (1 << PEG_BITS) - 1


def pack(code: Code) -> int:
    """The code's integer."""
    return sum(int(color) << (PEG_BITS * place) for place, color in enumerate(reversed(code)))


def unpack(packed: int, pegs: int) -> Code:
    """The code of an integer."""
    return tuple((int(packed) >> (PEG_BITS * place)) & PEG_MASK for place in reversed(range(pegs)))


def pack_all(codes: NDArray[np.uint8]) -> NDArray[np.int64]:
    """The integers of many codes, given as `unpack_all` returns them."""
    packed = np.zeros(codes.shape[1], np.int64)
    for colors in codes:
        packed = (packed << PEG_BITS) | colors
    return packed


def unpack_all(packed: NDArray[np.int64], pegs: int) -> NDArray[np.uint8]:
    """The colours of many codes, one row per position."""
    return np.stack([(packed >> (PEG_BITS * place)).astype(np.uint8) & PEG_MASK for place in reversed(range(pegs))])


def texts_of(packed: NDArray[np.int64], rules: Rules) -> list[str]:
    """Many codes as users see them."""
    colors = (packed[:, None] >> np.arange(PEG_BITS * (rules.pegs - 1), -1, -PEG_BITS)) & PEG_MASK
    return np.array([*rules.symbols]).take(colors).view(f"U{rules.pegs}").ravel().tolist()
