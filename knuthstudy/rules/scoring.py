"""The plain scorer for many codes at once: the reference for verifying trees and for testing every faster form."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from knuthstudy.rules.codes import pack_all
from knuthstudy.rules.game import Rules

Colors = NDArray[np.uint8]  # one row per position: the codes 11, 12, 21 are [[0, 0, 1], [0, 1, 0]]
Counts = NDArray[np.uint8]


def replies_to(secrets: Colors, probes: Colors, rules: Rules) -> tuple[Counts, Counts]:
    """The blacks and the whites for many codes at once. Beyond their first axis, the arrays broadcast."""
    shape = np.broadcast_shapes(secrets.shape[1:], probes.shape[1:])
    blacks, hits = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for position, color in enumerate(probes):
        blacks += (secrets[position] == color).view(np.uint8)
    if rules.blacks_only:
        return blacks, hits
    for position, color in enumerate(probes):
        # A probe's peg is a hit if the secret has more of its colour than the pegs before it have claimed.
        hits += (_copies(color, secrets) > _copies(color, probes[:position])).view(np.uint8)
    return blacks, hits - blacks


def numbered(blacks: Counts, whites: Counts, rules: Rules) -> Counts:
    """The numbers that the rules give to these replies."""
    return np.array(rules.reply_numbers, np.uint8).take(blacks * np.uint8(rules.pegs + 1) + (blacks + whites))


def _copies(color: Colors, codes: Colors) -> Counts:
    copies = np.zeros(np.broadcast_shapes(color.shape, codes.shape[1:]), np.uint8)
    for peg in codes:
        copies += (peg == color).view(np.uint8)
    return copies


def all_secrets(rules: Rules) -> Colors:
    """Every code that may be hidden, in order."""
    return rules.secrets.array() if rules.secrets else _all_codes(rules)


def all_probes(rules: Rules) -> Colors:
    """Every code that may be played, in order."""
    return all_secrets(Rules(rules.pegs, rules.symbols) if rules.free_probes else rules)


def are_secrets(codes: Colors, rules: Rules) -> NDArray[np.bool_]:
    """Whether each arrangement of the symbols may be hidden."""
    if rules.secrets:
        listed, packed = _packed_secrets(rules), pack_all(codes)
        return listed.take(listed.searchsorted(packed), mode="clip") == packed
    allowed = np.ones(codes.shape[1], np.bool_) if rules.leading_zero else codes[0] != rules.barred_first
    for position, color in enumerate(() if rules.repeats else codes):
        allowed &= (codes[:position] != color).all(axis=0)
    return allowed


def are_probes(codes: Colors, rules: Rules) -> NDArray[np.bool_]:
    """Whether each arrangement of the symbols may be played."""
    return np.ones(codes.shape[1], np.bool_) if rules.free_probes else are_secrets(codes, rules)


@lru_cache(maxsize=1)
def _packed_secrets(rules: Rules) -> NDArray[np.int64]:
    return pack_all(all_secrets(rules))


def _all_codes(rules: Rules) -> Colors:
    codes = np.empty((rules.pegs, rules.secret_count), np.uint8)
    prefixes = 1
    for position in range(rules.pegs):
        colors = _next_colors(codes[:position, :: rules.secret_count // prefixes], rules)
        prefixes = len(colors)
        codes[position].reshape(prefixes, -1)[:] = colors[:, None]
    return codes


def _next_colors(prefixes: Colors, rules: Rules) -> Colors:
    """The colours that may follow each prefix in turn, lowest first."""
    colors = np.arange(rules.colors, dtype=np.uint8)
    if len(prefixes) == 0:
        return colors[colors != rules.barred_first]
    choices = np.tile(colors, (prefixes.shape[1], 1))
    return choices.ravel() if rules.repeats else choices[_copies(colors, prefixes[:, :, None]) == 0]
