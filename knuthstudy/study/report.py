"""The report: one page that needs no other file, and one picture of its main finding."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from knuthstudy import __version__
from knuthstudy.rules.openings import openings_of
from knuthstudy.rules.replies import in_words
from knuthstudy.study import charts, findings
from knuthstudy.study.charts import Chart
from knuthstudy.study.findings import Comparison, game_name, strategy_name
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted

EXPLORED_NODES = 40_000  # in all, which keeps the page near 1 MB at most
# (peg, symbol) under each colour's initial, K for black and N for brown, in the order that other symbols take.
PEG_COLORS = {
    "R": ("#d23b30", "#fff"),
    "G": ("#1f8549", "#fff"),
    "B": ("#2a66c9", "#fff"),
    "Y": ("#f7d13d", "#222"),
    "O": ("#f5903a", "#222"),
    "P": ("#8547b8", "#fff"),
    "C": ("#5ad0e0", "#222"),
    "M": ("#f28ad0", "#222"),
    "N": ("#87592f", "#fff"),
    "W": ("#f2f2f2", "#222"),
    "K": ("#2b2b2b", "#fff"),
    "L": ("#abdd4e", "#222"),
}


def page(title: str, trees: list[Tree], failures: Sequence[tuple[str, str]]) -> bytes:
    """The report as HTML. It leads with the first tree."""
    lead, compared = trees[0], findings.comparisons(trees)
    rivals = [tree for tree in _rivals(lead, compared) if tree is not lead]
    openings = openings_of(lead.rules)
    html = (
        _templates()
        .get_template("report.html")
        .render(
            title=title,
            trees=trees,
            failures=failures,
            lead=lead,
            compared=compared,
            rivals=rivals,
            openings=openings,
            replies=sorted(set().union(*(opening.parts for opening in openings))),
            by_first=findings.by_first_probe(trees),
            by_size=findings.by_size(trees),
            explored=_explored([lead, *rivals, *(game.trees[0] for game in compared)]) or _explored(trees),
        )
    )
    return html.encode(errors="replace")


def picture(trees: list[Tree]) -> bytes:
    """The finding as a PNG for a slide: the histogram, beside the other strategies or the shrinking pool."""
    lead = trees[0]
    panels: dict[str, Chart] = {
        f"Secrets of {game_name(lead.rules)}, by the guesses that they take": partial(charts.histogram, lead)
    }
    if rivals := _rivals(lead, findings.comparisons(trees)):
        panels["The same for each strategy, with its mean / worst case"] = partial(charts.shares_and_means, rivals)
    else:
        panels["The pool, turn by turn"] = partial(charts.own_pools, lead)
    return charts.png(findings.headline(lead), panels)


def _rivals(lead: Tree, compared: list[Comparison]) -> list[Tree]:
    return next((game.trees for game in compared if game.rules == lead.rules), [])


def _explored(candidates: list[Tree]) -> list[dict[str, Any]]:
    """As many of the trees as the page has room for, in the form that explorer.js reads."""
    explored, room = [], EXPLORED_NODES
    for tree in dict.fromkeys(candidates):
        if len(tree) <= room:
            explored.append(_explorer_data(tree))
            room -= len(tree)
    return explored


def _explorer_data(tree: Tree) -> dict[str, Any]:
    columns = (pl.col("guess_count", "blacks", "whites").fill_null(0), pl.col("secret").is_not_null().cast(pl.UInt8))
    return {
        "name": f"{game_name(tree.rules)}, {strategy_name(tree)}",
        "pegs": tree.rules.pegs,
        "symbols": tree.rules.symbols,
        "repeats": tree.rules.repeats,
        "win": tree.rules.win._asdict(),
        "colors": peg_colors(tree.rules.symbols),
        "rows": tree.scan().select("probe", *columns).collect().rows(),
    }


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("knuthstudy.study", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"commas": "{:,}".format, "game": game_name, "strategy": strategy_name}
    templates.globals |= {
        "charts": charts,
        "findings": findings,
        "svg": lambda chart, *arguments, **size: Markup(charts.svg(partial(chart, *arguments), **size)),
        "counted": counted,
        "in_words": in_words,
        "peg_colors": peg_colors,
        "version": __version__,
    }
    return templates


def peg_colors(symbols: str) -> dict[str, str]:
    """The CSS for each symbol's peg. Symbols that are all initials of colours get those colours."""
    names = symbols if set(symbols) <= set(PEG_COLORS) else cycle(PEG_COLORS)
    pairs = zip(symbols, names, strict=False)
    return {symbol: "background:{};color:{}".format(*PEG_COLORS[name]) for symbol, name in pairs}
