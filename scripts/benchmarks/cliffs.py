"""A sweep for small searches that take far longer than their size suggests."""

import math
import random
import string
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from measuring import Settings, row

import knuthstudy

MOST_CODES, LIMIT_SECONDS = 5000, 1.0
STRATEGIES = "optimal", "least-worst", "lookahead"
COLORS = 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 28, 35
SIZES = 10, 20, 40, 80, 160, 320, 640, 1280, 2560, 5000
RULES = {
    "usual": {},
    "no repeats": {"no_repeats": True},
    "free probes, no repeats": {"no_repeats": True, "free_probes": True},
    "no leading zero": {"no_leading_zero": True},
    "blacks only": {"blacks_only": True},
    "pool only": {"pool_only": True},
}
Series = Iterator[tuple[str, dict]]  # ever larger searches, each with its name and the keywords of `next_probe`


def cliffs(settings: Settings) -> None:
    """The first search of each series that a second does not finish. A series that has none is left out."""
    knuthstudy.compile_kernels()
    row("series", *STRATEGIES, header=True)
    for name, series in _all_series():
        searches = [*series]
        firsts = [_first_unfinished(searches, strategy, settings.jobs) for strategy in STRATEGIES]
        if any(firsts):
            row(name, *(first or "-" for first in firsts))


def _first_unfinished(searches: list[tuple[str, dict]], strategy: str, jobs: int) -> str | None:
    for name, keywords in searches:
        started, is_finished = time.perf_counter(), False
        with suppress(knuthstudy.NoTree, knuthstudy.BadInput):  # no tree in time, or no room for its tables
            advice = knuthstudy.next_probe(**keywords, strategy=strategy, jobs=jobs, time_limit=LIMIT_SECONDS)
            is_finished = advice.finished
        if not is_finished or time.perf_counter() - started > 2 * LIMIT_SECONDS:
            return name
    return None


def _all_series() -> Iterator[tuple[str, Series]]:
    for (name, rules), pegs in product(RULES.items(), range(1, 11)):
        yield f"{name}, {pegs} pegs", _games(pegs, rules)
    for name, rules in {"": {}, ", free probes": {"free_probes": True}, ", pool only": {"pool_only": True}}.items():
        yield f"random list of 5x8{name}", _lists(_random_codes(5, "12345678"), rules)
        yield f"random words of 4 letters{name}", _lists(_random_codes(4, string.ascii_uppercase), rules)
        yield f"rhyming words{name}", _lists(_rhymes(), rules)
    for pegs, colors in (3, 30), (4, 12), (5, 8), (6, 6), (8, 4):
        yield f"positions of {pegs}x{colors}", _positions(pegs, colors)


def _games(pegs: int, rules: dict) -> Series:
    for colors in COLORS:
        codes = math.perm(colors, pegs) if rules.get("no_repeats") else colors**pegs
        if 1 < codes <= MOST_CODES:
            symbols = (string.digits + string.ascii_uppercase)[:colors]
            yield f"{pegs}x{colors} ({codes:,})", {"pegs": pegs, "symbols": symbols} | rules


def _lists(codes: list[str], rules: dict) -> Series:
    for size in SIZES:
        if size <= len(codes):
            yield f"{size:,} codes", {"secrets": codes[:size]} | rules


def _random_codes(pegs: int, symbols: str) -> list[str]:
    return random.Random(0).sample(["".join(code) for code in product(symbols, repeat=pegs)], MOST_CODES)


def _rhymes() -> list[str]:
    """Families of ten words that differ in one letter, which no probe tells apart quickly."""
    chance, endings = random.Random(0), dict.fromkeys(_random_codes(3, string.ascii_uppercase)[:32])
    return [first + ending for ending in endings for first in chance.sample(string.ascii_uppercase, 10)]


def _positions(pegs: int, colors: int) -> Series:
    """The pools of some random games, the smallest first."""
    chance, symbols, pools = random.Random(0), (string.digits + string.ascii_uppercase)[:colors], []
    game = {"pegs": pegs, "symbols": symbols}
    for seed in range(8):
        setter, turns, size = knuthstudy.new_game(seed=seed, **game), [], math.inf
        while size > SIZES[0]:
            turns += [(probe := "".join(chance.choices(symbols, k=pegs)), setter.guess(probe))]
            pools.append((size := len(knuthstudy.assist(turns, **game).pool()), [*turns]))
    for size, turns in sorted(pools):
        if 2 < size <= MOST_CODES:
            yield f"{size:,} codes", game | {"turns": turns}
