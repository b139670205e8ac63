"""The essentially different first probes and their parts, counted by formula without listing a code."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import comb, fsum, log2
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from knuthstudy.rules.costs import COSTS
from knuthstudy.rules.game import Code, GameKeywords, Reply, Rules, make_rules

Shape = tuple[int, ...]  # the pegs of each colour, most first: 1123 is (2, 1, 1)


@dataclass(frozen=True)
class Opening:
    """A first probe, and the number of codes that give it each reply."""

    probe: str
    parts: dict[Reply, int]

    @property
    def largest_part(self) -> int:
        """The most codes that can be left."""
        return max(self.parts.values())

    @property
    def part_count(self) -> int:
        """The number of replies that occur."""
        return len(self.parts)

    @property
    def expected_size(self) -> float:
        """The codes left, on average over all secrets."""
        return sum(size**2 for size in self.parts.values()) / sum(self.parts.values())

    @property
    def entropy(self) -> float:
        """The information in the reply, in bits."""
        codes = sum(self.parts.values())
        return fsum(size * log2(codes / size) for size in self.parts.values()) / codes

    def cost(self, strategy: str) -> int:
        """What a one-step strategy makes least."""
        return COSTS[strategy].of_parts(list(self.parts.values()))


def openings(*ordered: int | str | None, **keywords: Unpack[GameKeywords]) -> list[Opening]:
    """The lowest first probe of each shape, in code order. Any other cuts the codes as one of these does."""
    return openings_of(make_rules(*ordered, **keywords))


def openings_of(rules: Rules) -> list[Opening]:
    """The openings under these rules."""
    most = rules.pegs if rules.repeats else 1
    return [
        Opening("".join(map(str.__mul__, rules.symbols, shape)), _parts(shape, rules))
        for shape in _shapes(rules.pegs, rules.colors, most)
    ]


def cheapest(candidates: list[Opening], strategy: str) -> str:
    """The first probe of a one-step strategy. Every code is in the pool, so ties go to the lowest."""
    return min(candidates, key=lambda opening: opening.cost(strategy)).probe


def first_parts(probe: Code, rules: Rules) -> dict[Reply, int]:
    """The number of secrets that give each reply to the probe."""
    return _parts(tuple(Counter(probe).values()), rules)


def _shapes(pegs: int, colors: int, most: int) -> Iterator[Shape]:
    """The ways to share the pegs among the colours, with at most `most` of one."""
    if pegs == 0:
        yield ()
    elif colors > 0:
        for copies in range(min(pegs, most), 0, -1):
            for rest in _shapes(pegs - copies, colors - 1, copies):
                yield (copies, *rest)


def _parts(shape: Shape, rules: Rules) -> dict[Reply, int]:
    """The part sizes, by inclusion and exclusion: a code with b blacks has C(b, k) ways to pin k of them."""
    counts = np.arange(rules.pegs + 1)
    in_probe = (0,) * (rules.colors - len(shape)) + tuple(sorted(shape))  # rarest first, so that shapes share steps
    ways = _pinned_codes(in_probe, rules)[counts, rules.pegs - counts]  # pinned and free pegs together fill the code
    signed = np.array([[(-1) ** (pinned + blacks) * comb(pinned, blacks) for pinned in counts] for blacks in counts])
    sizes = (signed @ ways).tolist()  # by blacks and hits
    return {reply: size for reply in rules.replies if (size := sizes[reply.blacks][sum(reply)])}


@lru_cache(maxsize=256)
def _pinned_codes(in_probe: Shape, rules: Rules) -> NDArray[np.int64]:
    """By [pinned, free, hits]: the ways to pin some of the probe's pegs as blacks, and to fill other pegs freely.

    The colours are those with these numbers of pegs in the probe. The last one pins some of its places, and mixes
    more copies among the free pegs of the others.
    """
    end = rules.pegs + 1
    ways = np.zeros((end, end, end), np.int64)
    if not in_probe:
        ways[0, 0, 0] = 1
        return ways
    others, places = _pinned_codes(in_probe[:-1], rules), in_probe[-1]
    most = rules.pegs if rules.repeats else 1
    for free in range(most + 1):
        mixed = others[:, : end - free] * np.array(
            [[comb(before + free, free)] for before in range(end - free)], np.int64
        )
        for pins in range(min(places, most - free) + 1):
            hits = min(pins + free, places)
            ways[pins:, free:, hits:] += comb(places, pins) * mixed[: end - pins, :, : end - hits]
    return ways
