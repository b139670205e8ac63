"""The plain scorer: the reference for verifying trees and for testing every faster form.

NumPy is imported only for many codes at once, since loading it takes longer than a query of one game.
"""

from typing import TYPE_CHECKING, TypeAlias

from knuthstudy.rules.game import Code, Reply, Rules

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Colors: TypeAlias = "NDArray[np.uint8]"  # one row a position: the codes 11, 12, 21 are [[0, 0, 1], [0, 1, 0]]
Counts: TypeAlias = "NDArray[np.uint8]"


def reply_to(secret: Code, probe: Code) -> Reply:
    """The reply that a secret gives to a probe."""
    blacks = sum(hidden == played for hidden, played in zip(secret, probe, strict=True))
    hits = sum(min(secret.count(color), probe.count(color)) for color in set(probe))
    return Reply(blacks, hits - blacks)


def replies_to(secrets: Colors, probes: Colors) -> tuple[Counts, Counts]:
    """The blacks and the whites for many codes at once. Beyond their first axis, the arrays broadcast."""
    import numpy as np

    shape = np.broadcast_shapes(secrets.shape[1:], probes.shape[1:])
    blacks, hits = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for position, color in enumerate(probes):
        blacks += (secrets[position] == color).view(np.uint8)
        # A probe's peg is a hit if the secret has more of its colour than the pegs before it have claimed.
        hits += (_copies(color, secrets) > _copies(color, probes[:position])).view(np.uint8)
    return blacks, hits - blacks


def _copies(color: Colors, codes: Colors) -> Counts:
    import numpy as np

    copies = np.zeros(np.broadcast_shapes(color.shape, codes.shape[1:]), np.uint8)
    for peg in codes:
        copies += (peg == color).view(np.uint8)
    return copies


def all_codes(rules: Rules) -> Colors:
    """Every legal code, in order."""
    import numpy as np

    codes = np.empty((rules.pegs, rules.secret_count), np.uint8)
    prefixes = 1
    for position in range(rules.pegs):
        colors = _next_colors(codes[:position, :: rules.secret_count // prefixes], rules)
        prefixes = len(colors)
        codes[position].reshape(prefixes, -1)[:] = colors[:, None]
    return codes


def _next_colors(prefixes: Colors, rules: Rules) -> Colors:
    """The colours that may follow each prefix in turn, lowest first."""
    import numpy as np

    colors = np.arange(rules.colors, dtype=np.uint8)
    choices = np.tile(colors, (prefixes.shape[1], 1))
    return choices.ravel() if rules.repeats else choices[_copies(colors, prefixes[:, :, None]) == 0]
