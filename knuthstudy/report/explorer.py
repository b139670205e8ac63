"""Which trees the explorer has room for, and their data in the form that explorer.js reads."""

from operator import attrgetter
from typing import Any

import polars as pl

from knuthstudy.report.colors import peg_colors
from knuthstudy.report.findings import listed
from knuthstudy.report.games import Game, compared
from knuthstudy.rules.game import Rules
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted

EXPLORED_NODES = 40_000  # in all, which keeps the page near 1 MB at most


def explorer_of(games: list[Game], room: int = EXPLORED_NODES) -> tuple[list[dict[str, Any]], list[str]]:
    """As many trees as fit, and phrases that name the others. Of several seeds, it offers the first and the best."""
    chosen = set()
    for tree in _by_interest(games):
        if len(tree) <= room:
            chosen.add(tree)
            room -= len(tree)
    trees = [
        _data(tree, f"{game.name}, {entrant.name_for([tree])}")
        for game in games
        for entrant in game.entrants
        for tree in entrant.trees
        if tree in chosen
    ]
    return trees, _left_out(games, chosen)


def _by_interest(games: list[Game]) -> list[Tree]:
    """The first game's strategies, the best of each compared game, and the others from the smallest."""
    first = [*games[0].entrants[:1], *games[0].rivals, *(game.rivals[0] for game in compared(games))]
    others = [*(one.tree, min(one.trees, key=attrgetter("total_guesses"))) for game in games for one in game.entrants]
    return [*dict.fromkeys([*(entrant.tree for entrant in first), *sorted(others, key=len)])]


def _left_out(games: list[Game], chosen: set[Tree]) -> list[str]:
    phrases, whole_games = [], []
    for game in games:
        missing = {entrant: [tree for tree in entrant.trees if tree not in chosen] for entrant in game.entrants}
        names = [entrant.name_for(trees) for entrant, trees in missing.items() if trees]
        if names and all(trees == entrant.trees for entrant, trees in missing.items()):
            whole_games.append(game.name)
        elif names:
            phrases.append(f"{game.name} under {listed(names)}")
    return [*phrases, f"every tree of {listed(whole_games)}"] if whole_games else phrases


def _data(tree: Tree, name: str) -> dict[str, Any]:
    rows = tree.scan().select("probe", "guess_count", "blacks", "whites", pl.col("secret").is_not_null().cast(pl.UInt8))
    return {
        "name": name,
        "pegs": tree.rules.pegs,
        "symbols": tree.rules.symbols,
        "rules": _what_to_type(tree.rules),
        "win": tree.rules.shown(tree.rules.win)._asdict(),
        "colors": peg_colors(tree.rules.symbols),
        "rows": rows.collect().rows(),
    }


def _what_to_type(rules: Rules) -> str:
    if rules.secrets:
        return f"Give a code from its list of {counted(rules.secret_count, 'secret')}."
    kind, start = "of the symbols" if rules.repeats else "different symbols of", ", and do not start with 0"
    return f"Give {rules.pegs} {kind} {rules.symbols}{'' if rules.leading_zero else start}."
