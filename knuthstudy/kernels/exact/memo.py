"""What is known of pools already met, in a table of fixed size.

Records are written round a ring, each with its whole key. A slot only says where to look, so a hash collision
or an overwritten record is a miss, never a wrong answer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import signed, unsigned
from knuthstudy.kernels.jit.compiling import inlined
from knuthstudy.kernels.jit.references import by_reference

MOST_WORDS = 2**23
MOST_BYTES = MOST_WORDS * 6  # four per word of the ring, and a slot for every eight words
Key = NDArray[np.int32]
SLOT = np.dtype([("hash", np.int64), ("written", np.int64)])  # the words written before the record
_LENGTH, _LOW, _IS_EXACT, _HEAD = range(4)
_LOW_MAX = 2**31 - 1  # a lower bound stays true when cut down to this


@by_reference
class Memo(NamedTuple):
    """Both lengths are powers of two."""

    slots: NDArray[np.void]
    ring: NDArray[np.int32]
    written: NDArray[np.int64]  # one number: the words written so far


def make_memo(words: int) -> Memo:
    """An empty table of about that many words, within the limit."""
    words = min(MOST_WORDS, 2 ** max(6, words.bit_length()))
    # Starting a lap ahead makes the zeros in the slots point at overwritten records.
    return Memo(np.zeros(words // 8, SLOT), np.empty(words, np.int32), np.array([2 * words]))


@inlined
def recall(memo: Memo, key: Key) -> tuple[int, bool]:
    """A lower bound on the pool's total, 0 if there is none, and whether it is exact."""
    at = _find(memo, key, _hash(key))
    return (signed(memo.ring[at + _LOW]), memo.ring[at + _IS_EXACT] != 0) if at >= 0 else (0, False)


@inlined
def remember(memo: Memo, key: Key, low: int, is_exact: bool) -> None:
    """Records a bound on the pool's total."""
    hashed, length = _hash(key), _HEAD + len(key)
    at = _find(memo, key, hashed)
    if at < 0:
        if length > len(memo.ring) // 8:
            return
        at = memo.written[0] & (len(memo.ring) - 1)
        if at + length > len(memo.ring):  # records do not wrap
            memo.written[0], at = memo.written[0] + len(memo.ring) - at, 0
        slot = memo.slots[hashed & (len(memo.slots) - 1)]
        slot["hash"], slot["written"] = hashed, memo.written[0]
        memo.written[0] += length
        memo.ring[at + _LENGTH] = len(key)
        for word in range(len(key)):
            memo.ring[unsigned(at + _HEAD + word)] = key[word]
    memo.ring[at + _LOW], memo.ring[at + _IS_EXACT] = min(low, _LOW_MAX), is_exact and low <= _LOW_MAX


@inlined
def _find(memo: Memo, key: Key, hashed: int) -> int:
    slot = memo.slots[hashed & (len(memo.slots) - 1)]
    at = slot["written"] & (len(memo.ring) - 1)
    if slot["hash"] != hashed or memo.written[0] - slot["written"] > len(memo.ring):
        return -1
    if memo.ring[at + _LENGTH] != len(key):
        return -1
    differences = 0
    for word in range(len(key)):
        differences |= memo.ring[unsigned(at + _HEAD + word)] ^ key[word]
    return -1 if differences else at


@inlined
def _hash(key: Key) -> int:
    """A sum, so that the words are mixed in parallel."""
    hashed = unsigned(0)
    for word in key:
        mixed = (unsigned(word) + unsigned(1)) * unsigned(0x9E3779B97F4A7C15)
        hashed += mixed * (mixed >> unsigned(32))
    return signed(hashed >> unsigned(24))
