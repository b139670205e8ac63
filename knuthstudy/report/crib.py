"""The crib sheet: a tree's first probes for every reply, laid out to fill one printed page."""

from typing import NamedTuple

import polars as pl

from knuthstudy.rules.game import Reply
from knuthstudy.rules.replies import in_digits
from knuthstudy.tree.tree import Tree

SHEET_WIDTH, SHEET_HEIGHT = 510, 600  # points left below the sheet's heading, on both A4 and Letter
LETTER_WIDTH, LINE_HEIGHT, GAP = 0.61, 1.3, 2  # of the type's size, twice; and letters between columns
SIZES = [half / 2 for half in range(28, 9, -1)]  # 14 points down to 5

type Card = list[tuple[str, str, bool]]  # on each line a reply, the probe after it, and whether that is sure to win


class Crib(NamedTuple):
    """A card for each first reply: the second probe, and then the third for each second reply."""

    depth: int  # 3, or 2 if no readable type fits the third probes on the page
    cards: list[Card]
    letters: int  # in a line
    size: float
    columns: int


def crib_of(tree: Tree) -> Crib:
    """The sheet in the largest type that fits."""
    early = tree.scan().filter(pl.col("guess_count").is_between(2, 3))
    rows = early.select("guess_count", "blacks", pl.col("whites").fill_null(0), "probe", "pool_size").collect()
    cards: list[Card] = []
    for guess_count, blacks, whites, probe, pool_size in rows.iter_rows():
        if guess_count == 2:
            cards.append([])
        cards[-1].append((in_digits(Reply(blacks, whites), tree.rules), probe, pool_size == 1))
    letters = max((len(f"{reply} > {probe}") for card in cards for reply, probe, _ in card), default=1)
    sheets = (
        Crib(depth, shown, letters, size, int(SHEET_WIDTH / ((letters + GAP) * LETTER_WIDTH * size)))
        for depth, shown in [(3, cards), (2, [card[:1] for card in cards])]
        for size in SIZES
    )
    return next(filter(_fits, sheets))


def _fits(sheet: Crib) -> bool:
    """Whether the columns hold the cards in order, each whole and with an empty line below it."""
    room, columns, used = int(SHEET_HEIGHT / (LINE_HEIGHT * sheet.size)), 1, 0
    for lines in (len(card) + 1 for card in sheet.cards):
        if lines > room:
            return False
        columns, used = (columns, used + lines) if used + lines <= room else (columns + 1, lines)
    return columns <= sheet.columns
