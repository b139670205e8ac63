"""What is known of pools already met, in a table of fixed size that the threads of a process share.

Records are written round a ring, each with its whole key. A slot only says where to look, so a hash collision
or an overwritten record is a miss, never a wrong answer. The table is in shards, and a thread has a shard to itself
while it reads or writes there. One that finds a shard taken does without.
"""

import mmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.kernels.jit.bits import exchange, signed, unsigned
from knuthstudy.kernels.jit.compiling import apart, inlined
from knuthstudy.kernels.jit.references import by_reference

MOST_WORDS = 2**25
_SHARDS = 16
_CHOICES = 4  # the slots that a key may take: one cache line
Key = NDArray[np.int32]
SLOT = np.dtype([("hash", np.int64), ("written", np.int64)])  # the words written before the record
_LENGTH, _LOW, _IS_EXACT, _HEAD = range(4)
_WRITTEN, _RECORDS, _SLOTS, _IS_TAKEN = range(4)
_LOW_MAX = 2**31 - 1  # a lower bound stays true when cut down to this


@by_reference
class Memo(NamedTuple):
    """Each array has a row for each shard, whose length is a power of two."""

    slots: NDArray[np.void]
    ring: NDArray[np.int32]
    state: NDArray[np.int64]  # the words and records written, the slots in use, and the lock, on one cache line


def memo_words(size: int) -> int:
    """The room for searches among so many codes. If probes tell little, even a few codes have very many pools."""
    words = min(1024 << min(size, 32), max(size * size, MOST_WORDS // 4), MOST_WORDS)
    return 2 ** (words - 1).bit_length()


def memo_bytes(size: int) -> int:
    """Four for each word, and a slot for every sixteen."""
    return 5 * memo_words(size)


def make_memo(words: int) -> Memo:
    """An empty table of so many words. Only the pages that get used take memory or time."""
    length, state = words // _SHARDS, np.zeros((_SHARDS, 8), np.int64)
    # Starting a lap ahead makes the zeros in the slots point at overwritten records.
    state[:, _WRITTEN], state[:, _SLOTS] = 2 * length, _CHOICES
    pages = mmap.mmap(-1, 5 * words, access=mmap.ACCESS_COPY)
    slots = np.ndarray((_SHARDS, length // 16), SLOT, pages)
    return Memo(slots, np.ndarray((_SHARDS, length), np.int32, pages, slots.nbytes), state)


@apart
def recall(memo: Memo, key: Key) -> tuple[int, bool]:
    """A lower bound on the pool's total, 0 if there is none, and whether it is exact."""
    hashed = _hash(key)
    shard = unsigned(hashed >> 32) % unsigned(_SHARDS)
    if exchange(memo.state[shard], _IS_TAKEN, 1):
        return 0, False
    ring, at = memo.ring[shard], _find(memo, shard, key, hashed)
    known = (signed(ring[at + _LOW]), ring[at + _IS_EXACT] != 0) if at >= 0 else (0, False)
    exchange(memo.state[shard], _IS_TAKEN, 0)
    return known


@apart
def remember(memo: Memo, key: Key, low: int, is_exact: bool) -> None:
    """Records a bound on the pool's total, unless another thread has found a better one meanwhile."""
    hashed, length = _hash(key), _HEAD + len(key)
    shard = unsigned(hashed >> 32) % unsigned(_SHARDS)
    ring, state = memo.ring[shard], memo.state[shard]
    if length > len(ring) // 2 or exchange(state, _IS_TAKEN, 1):
        return
    at = _find(memo, shard, key, hashed)
    if at < 0:
        at = state[_WRITTEN] & (len(ring) - 1)
        if at + length > len(ring):  # records do not wrap
            state[_WRITTEN], at = state[_WRITTEN] + len(ring) - at, 0
        _make_room(memo.slots[shard], state)
        slot = memo.slots[shard, _place(memo, shard, hashed)]
        slot["hash"], slot["written"] = hashed, state[_WRITTEN]
        state[_WRITTEN] += length
        ring[at + _LENGTH], ring[at + _LOW] = len(key), 0
        for word in range(len(key)):
            ring[unsigned(at + _HEAD + word)] = key[word]
    if low > ring[at + _LOW] or is_exact:
        ring[at + _LOW], ring[at + _IS_EXACT] = min(low, _LOW_MAX), is_exact and low <= _LOW_MAX
    exchange(state, _IS_TAKEN, 0)


@inlined
def _make_room(slots: NDArray[np.void], state: NDArray[np.int64]) -> None:
    """Counts a record, and keeps the slots in use mostly empty by doubling their number."""
    used, state[_RECORDS] = state[_SLOTS], state[_RECORDS] + 1
    if 2 * _CHOICES * state[_RECORDS] > used and used < len(slots):
        for place in range(used):
            if slots[place]["hash"] & used:
                slots[used + place] = slots[place]
                slots[place]["written"] = 0
        state[_SLOTS] = 2 * used


@inlined
def _place(memo: Memo, shard: int, hashed: int) -> int:
    """The slot that has the hash, or else the oldest that could."""
    slots = memo.slots[shard]
    oldest = first = hashed & (memo.state[shard, _SLOTS] - _CHOICES)
    for place in range(first, first + _CHOICES):
        if slots[place]["hash"] == hashed:
            return place
        oldest = place if slots[place]["written"] < slots[oldest]["written"] else oldest
    return oldest


@inlined
def _find(memo: Memo, shard: int, key: Key, hashed: int) -> int:
    ring, slot = memo.ring[shard], memo.slots[shard, _place(memo, shard, hashed)]
    at = slot["written"] & (len(ring) - 1)
    if slot["hash"] != hashed or memo.state[shard, _WRITTEN] - slot["written"] > len(ring):
        return -1
    if ring[at + _LENGTH] != len(key):
        return -1
    differences = 0
    for word in range(len(key)):
        differences |= ring[unsigned(at + _HEAD + word)] ^ key[word]
    return -1 if differences else at


@inlined
def _hash(key: Key) -> int:
    """A sum, so that the words are mixed in parallel."""
    hashed = unsigned(0)
    for word in range(len(key)):
        mixed = (unsigned(key[word]) + unsigned(1)) * unsigned(0x9E3779B97F4A7C15)
        hashed += mixed * (mixed >> unsigned(32))
    return signed(hashed >> unsigned(24))
