"""A list of codes as one value, and the symmetries that it has."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
lazy import hashlib

lazy import numpy as np
lazy from numpy.typing import NDArray

SAMPLED = 64  # codes, which refute most swaps before the whole list is sorted


@dataclass(frozen=True, repr=False)
class CodeList:
    """Different codes in order. It takes `len`, `in`, an index and a loop, and each code is a tuple of colours."""

    pegs: int
    colors: bytes  # one per peg, the codes end to end. Python keeps the hash of bytes

    def __len__(self) -> int:
        return len(self.colors) // self.pegs

    def __getitem__(self, index: int) -> tuple[int, ...]:
        start = range(0, len(self.colors), self.pegs)[index]
        return tuple(self.colors[start : start + self.pegs])

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return zip(*[iter(self.colors)] * self.pegs, strict=True)

    def __contains__(self, code: tuple[int, ...]) -> bool:
        index = bisect_left(self, code)
        return index < len(self) and self[index] == code

    def __repr__(self) -> str:
        return f"<CodeList of {len(self):,}, digest {self.digest}>"

    @cached_property
    def digest(self) -> str:
        """16 hexadecimal digits that tell this list from any other."""
        return hashlib.sha256(bytes([self.pegs]) + self.colors).hexdigest()[:16]

    def array(self) -> NDArray[np.uint8]:
        """The codes with one row per position, as the scorer takes them."""
        return np.frombuffer(self.colors, np.uint8).reshape(-1, self.pegs).T.copy()

    def swappable(self, color_count: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The largest set of positions, and of colours, in which any swap maps the list to itself."""
        codes, weights = self.array(), color_count ** np.arange(self.pegs, dtype=np.int64)[::-1]
        numbers = weights @ codes

        def keeps(places: list[int], colors: list[int]) -> bool:
            renamed = np.array(colors, np.uint8)
            sample = weights @ renamed[codes[places, :: len(self) // SAMPLED + 1]]
            is_likely = (numbers.take(numbers.searchsorted(sample), mode="clip") == sample).all()
            return bool(is_likely) and np.array_equal(np.sort(weights @ renamed[codes[places]]), numbers)

        return (
            _largest_class(self.pegs, lambda places: keeps(places, [*range(color_count)])),
            _largest_class(color_count, lambda colors: keeps([*range(self.pegs)], colors)),
        )


def _largest_class(count: int, keeps: Callable[[list[int]], bool]) -> tuple[int, ...]:
    """The most items that can all be swapped. If a swaps with b and with c, so does b with c: one test settles it."""
    classes: list[list[int]] = []
    for item in range(count):
        for members in classes:
            order = [*range(count)]
            order[item], order[members[0]] = members[0], item
            if keeps(order):
                members.append(item)
                break
        else:
            classes.append([item])
    return max(map(tuple, classes), key=len)
