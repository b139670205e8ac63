"""The reply to one probe, and the table of every reply."""

from dataclasses import replace
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from knuthstudy.memory import require_memory
from knuthstudy.rules.game import Rules
from knuthstudy.rules.openings import Opening, openings_of
from knuthstudy.rules.replies import reply_to
from knuthstudy.rules.scoring import Colors, all_probes, all_secrets
from knuthstudy.settings import GameKeywords, make_rules
from knuthstudy.text.turns import read_code, read_secret

# A reply's two bytes, read as one little-endian number, are blacks + 256 whites = 256 hits - 255 blacks.
# So a row of the table is a row for the code's bag plus a row for each half of the code, modulo 2^16.
_REPLY = np.dtype("<u2")
_HIT, _BLACK = np.uint16(256), np.uint16(2**16 - 255)
_BLOCK_BYTES = 2**17  # rows are summed while they are still in the cache
_HUGE_PAGE = 2**21

Rows = NDArray[np.uint16]


def score(secret: str, probe: str, *size: int, **keywords: Unpack[GameKeywords]) -> tuple[int, int]:
    """The reply (blacks, whites) that the secret gives to the probe: `score("1124", "1412")` is (1, 3).

    With blacks only, the whites are None.
    """
    rules = make_rules(*size, **keywords)
    blacks, whites = rules.shown(reply_to(read_secret(secret, rules), read_code(probe, rules), rules))
    return blacks, whites


def score_all(*size: int, **keywords: Unpack[GameKeywords]) -> NDArray[np.uint8]:
    """Every reply: `table[i, j]` is (blacks, whites) for the i-th secret and the j-th probe, or else (blacks,).

    A table that would not fit in the free memory is refused with BadInput.
    """
    rules = make_rules(*size, **keywords)
    _require_rows(rules.secret_count, rules)
    secrets, probes = all_secrets(rules), all_probes(rules)
    left, right = np.array_split(secrets, 2)
    bags, bag_of = _distinct(np.sort(secrets, axis=0), rules)
    (lefts, left_of), (rights, right_of) = _distinct(left, rules), _distinct(right, rules)
    _require_rows(rules.secret_count + 2 * (bags.shape[1] + lefts.shape[1] + rights.shape[1]), rules)
    hits = _hit_rows(bags, probes, rules)
    left_blacks, right_blacks = map(_black_rows, (lefts, rights), np.array_split(probes, 2), strict=True)

    table = _empty_table(rules.secret_count, rules.probe_count)
    step = max(1, _BLOCK_BYTES // table[0].nbytes)
    for start in range(0, rules.secret_count, step):
        block = slice(start, start + step)
        np.take(hits, bag_of[block], axis=0, out=table[block], mode="clip")  # "raise" would copy twice
        table[block] += left_blacks[left_of[block]]
        table[block] += right_blacks[right_of[block]]
    return table.view(np.uint8).reshape(*table.shape, 2)[..., : 1 if rules.blacks_only else 2]


def _require_rows(rows: int, rules: Rules) -> None:
    advice = "Use a smaller game, or score only the pairs you need."
    require_memory(rows * rules.probe_count * _REPLY.itemsize, f"The table of all replies in {rules}", advice)


def _empty_table(secrets: int, probes: int) -> Rows:
    """A table of some size starts on a huge page: faulting in small ones takes longer than scoring."""
    size = secrets * probes * _REPLY.itemsize
    if size < _HUGE_PAGE:
        return np.empty((secrets, probes), _REPLY)
    room = np.empty(size + 2 * _HUGE_PAGE, np.uint8)
    start = -room.ctypes.data % _HUGE_PAGE
    return room[start : start + size].view(_REPLY).reshape(secrets, probes)


def _distinct(pegs: Colors, rules: Rules) -> tuple[Colors, NDArray[np.intp]]:
    """The different columns, and which of them each column is."""
    keys = rules.colors ** np.arange(len(pegs)) @ pegs
    _, firsts, kind_of = np.unique(keys, return_index=True, return_inverse=True)
    return pegs[:, firsts], kind_of


def _hit_rows(bags: Colors, codes: Colors, rules: Rules) -> Rows:
    """The hits of each bag on each code."""
    hits = np.zeros((bags.shape[1], codes.shape[1]), np.uint8)
    for color in range(rules.colors):
        in_bag, in_code = ((pegs == color).sum(axis=0, dtype=np.uint8) for pegs in (bags, codes))
        hits += np.minimum(np.arange(rules.pegs + 1, dtype=np.uint8)[:, None], in_code)[in_bag]
    return hits * _HIT


def _black_rows(halves: Colors, codes: Colors) -> Rows:
    """The blacks of each half on the same half of each code."""
    blacks = np.zeros((halves.shape[1], codes.shape[1]), np.uint8)
    for in_half, in_code in zip(halves, codes, strict=True):
        blacks += in_half[:, None] == in_code
    return blacks * _BLACK


def openings(*size: int, **keywords: Unpack[GameKeywords]) -> list[Opening]:
    """The essentially different first probes, in code order. Any other cuts the secrets as a lower one here does."""
    rules = make_rules(*size, **keywords)
    return [
        replace(opening, parts={rules.shown(reply): size for reply, size in opening.parts.items()})
        for opening in openings_of(rules)
    ]
