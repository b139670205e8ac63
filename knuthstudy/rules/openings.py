"""The essentially different first probes and their parts. Unless the secrets are listed, a formula counts those."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import comb, fsum, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuthstudy.errors import BadInput
from knuthstudy.rules.costs import COSTS, cost_of
from knuthstudy.rules.game import Code, Reply, Rules
from knuthstudy.rules.scoring import all_secrets, numbered, replies_to
from knuthstudy.rules.strategy import Strategy
from knuthstudy.wording import setting

MAX_OPENINGS, MAX_PAIRS = 50_000, 2**28  # what a list's openings may take: probes, and pairs of one and a secret
ENTROPY_PROBES = 16  # of a list, that `first_entropy` tries


@dataclass(frozen=True)
class Opening:
    """A first probe, the number of secrets that give it each reply, and whether it could be the secret."""

    probe: str
    parts: dict[Reply, int]
    in_pool: bool = True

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


def openings_of(rules: Rules) -> list[Opening]:
    """The openings under these rules. A list with few symmetries has very many, and too many are refused."""
    most = min(MAX_OPENINGS, MAX_PAIRS // rules.secret_count) if rules.secrets else MAX_OPENINGS
    if len(probes := [*islice(distinct_probes(rules), most + 1)]) > most:
        raise BadInput(
            f"{rules} has over {most:,} essentially different first probes, which are too many to compare. "
            f"To rank the best of them, use `next` with {setting('top', 10)}."
        )
    return _openings(probes, rules)


def distinct_probes(rules: Rules) -> Iterator[Code]:
    """In order, the probes that no symmetry in `rules.interchangeable` maps to a lower one."""
    seen = set()
    for probe in rules.secrets if rules.secrets and not rules.free_probes else _ordered_codes((), rules):
        if (pattern := _pattern(probe, rules)) not in seen and not rules.why_not_probe(probe):
            seen.add(pattern)
            yield probe


def ranked(candidates: list[Opening], strategy: Strategy) -> list[Opening]:
    """The openings that a one-step strategy may choose, the best first. Its ties must not be random."""
    cost, second = cost_of(strategy), COSTS.get(strategy.ties, COSTS["simple"])

    def order(opening: Opening) -> tuple[int, int, bool]:
        sizes = [*opening.parts.values()]
        return cost.of_parts(sizes), second.of_parts(sizes), strategy.ties != "lowest" and not opening.in_pool

    allowed = (one for one in candidates if one.in_pool or (one.part_count > 1 and not strategy.pool_only))
    return sorted(allowed, key=order)


def first_by_formula(rules: Rules, strategy: Strategy) -> str | None:
    """The first probe that the strategy would choose, or None where only a search finds it."""
    if rules.secrets or strategy.kind.is_exact or strategy.ties == "random":
        return None
    return ranked(openings_of(rules), strategy)[0].probe


def first_entropy(rules: Rules) -> float:
    """The most bits that a first probe tells. For a list, the most among a few of its codes."""
    if not rules.secrets:
        return max(opening.entropy for opening in openings_of(rules))
    count = rules.secret_count
    sample = [rules.secrets[index] for index in range(0, count, count // ENTROPY_PROBES + 1)]
    return max(opening.entropy for opening in _openings(sample, rules))


def first_parts(probe: Code, rules: Rules) -> dict[Reply, int]:
    """The number of secrets that give each reply to the probe, under any rules."""
    return _openings([probe], rules)[0].parts


def _ordered_codes(start: Code, rules: Rules) -> Iterator[Code]:
    """The codes that ascend over the interchangeable positions, and take up interchangeable colours in order."""
    if len(start) == rules.pegs:
        yield start
        return
    positions, colors = rules.interchangeable
    earlier = [color for position, color in enumerate(start) if position in positions and len(start) in positions]
    too_soon = [color for color in colors if color not in start][1:]
    for color in range(max(earlier, default=0), rules.colors):
        if color not in too_soon:
            yield from _ordered_codes((*start, color), rules)


def _pattern(probe: Code, rules: Rules) -> tuple[tuple[int, ...], ...]:
    """What two probes share exactly if a symmetry maps one to the other: each colour and its places, -1 for any."""
    positions, colors = rules.interchangeable
    places: dict[int, list[int]] = {}
    for position, color in enumerate(probe):
        places.setdefault(color, []).append(-1 if position in positions else position)
    return tuple(sorted((-1 if color in colors else color, *sorted(found)) for color, found in places.items()))


def _openings(probes: Iterable[Code], rules: Rules) -> list[Opening]:
    secrets, found = all_secrets(rules) if rules.secrets else None, []
    for probe in probes:
        if secrets is None:
            sizes = _sizes_by_formula(probe, rules)
        else:
            sizes = np.bincount(numbered(*replies_to(secrets, np.array(probe, np.uint8), rules), rules))
        parts = {reply: size for reply, size in zip(rules.replies, sizes.tolist(), strict=False) if size}
        found.append(Opening(rules.text(probe), parts, rules.win in parts))
    return found


class _Color(NamedTuple):
    """One colour, when a secret's first pegs are given and the rest are to be filled."""

    copies: int  # in the probe
    places: int  # those of its copies that face a peg to be filled
    given: int  # its copies among the given pegs


def _sizes_by_formula(probe: Code, rules: Rules) -> NDArray[np.int64]:
    """The size of the part of each reply's number."""
    counts = _code_counts(probe, (), rules)
    if rules.barred_first is not None:
        counts -= _code_counts(probe, (rules.barred_first,), rules)
    sizes = np.zeros(len(rules.replies) + 1, np.int64)
    np.add.at(sizes, np.array(rules.reply_numbers), counts)
    return sizes


def _code_counts(probe: Code, start: Code, rules: Rules) -> NDArray[np.int64]:
    """By [blacks, hits]: the codes that start so. One with b blacks in the rest has C(b, k) ways to pin k of them."""
    rest = probe[len(start) :]
    colors = (_Color(probe.count(color), rest.count(color), start.count(color)) for color in range(rules.colors))
    numbers = np.arange(len(rest) + 1)
    ways = _pinned_codes(tuple(sorted(colors)), rules.pegs, rules.repeats)  # rarest first, so that probes share steps
    signed = np.array([[(-1) ** (pinned + blacks) * comb(pinned, blacks) for pinned in numbers] for blacks in numbers])
    counts, given_blacks = np.zeros_like(ways[0]), sum(map(int.__eq__, start, probe, strict=False))
    counts[given_blacks + numbers] = signed @ ways[numbers, len(rest) - numbers]  # pinned and free pegs fill the rest
    return counts


@lru_cache(maxsize=256)
def _pinned_codes(colors: tuple[_Color, ...], pegs: int, repeats: bool) -> NDArray[np.int64]:
    """By [pinned, free, hits]: the ways to pin some of the probe's pegs as blacks, and to fill other pegs freely.

    The last colour pins some of its places, and mixes more copies among the free pegs of the others.
    """
    end = pegs + 1
    ways = np.zeros((end, end, end), np.int64)
    if not colors:
        ways[0, 0, 0] = 1
        return ways
    others, (copies, places, given) = _pinned_codes(colors[:-1], pegs, repeats), colors[-1]
    most = (pegs if repeats else 1) - given
    for free in range(most + 1):
        mixed = others[:, : end - free] * np.array(
            [[comb(before + free, free)] for before in range(end - free)], np.int64
        )
        for pins in range(min(places, most - free) + 1):
            hits = min(pins + free + given, copies)
            ways[pins:, free:, hits:] += comb(places, pins) * mixed[: end - pins, :, : end - hits]
    return ways
