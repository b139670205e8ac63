"""The report: one page that needs no other file, and one picture of its main finding."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from knuthstudy.report import charts, findings
from knuthstudy.report.charts import Chart
from knuthstudy.report.colors import peg_colors, shade
from knuthstudy.report.crib import crib_of
from knuthstudy.report.explorer import explorer_of
from knuthstudy.report.first_probes import first_probes_of
from knuthstudy.report.games import by_size, compared, games_of, grid_tables
from knuthstudy.report.table import Result
from knuthstudy.rules.replies import in_words
from knuthstudy.text import descriptions
from knuthstudy.version import __version__
from knuthstudy.wording import counted


def page(title: str, results: list[Result], failures: Sequence[tuple[str, str]]) -> bytes:
    """The report as HTML. It leads with the first tree, if there is one. A failure is a case and a reason."""
    games, trees = games_of(results), [result.tree for result in results if result.tree is not None]
    parts: dict[str, Any] = {
        "compared": compared(games),
        "seeded": [(game, entry) for game in games for entry in game.entries if len(entry.trees) > 1],
        "grid_tables": grid_tables(games),
        "sizes": by_size(games),
    }
    if trees:
        parts |= {"explorer": explorer_of(games), "first_probes": first_probes_of(games[0]), "crib": crib_of(trees[0])}
    study = {"title": title, "failures": failures, "trees": trees}
    return _templates().get_template("report.html").render(parts, study=study, games=games).encode(errors="replace")


def picture(results: list[Result]) -> bytes:
    """The first tree's finding as a PNG for a slide: its histogram, beside the other strategies or its pools."""
    game = games_of(results)[0]
    lead = game.entries[0]
    caption = f"Secrets by guesses taken, under {lead.name_for([lead.tree])}"
    panels: dict[str, Chart] = {caption: partial(charts.histogram, lead.tree)}
    if len(game.rivals) > 1:
        panels["The share of secrets, with the smallest drawn wider"] = partial(charts.shares, game.rivals)
    else:
        panels["The secrets that still fit, turn by turn"] = partial(charts.pools, lead)
    rules = f"The game is {game.name}: {descriptions.rules_in_words(game.rules)}"
    return charts.png(findings.headline(game), rules, panels, len(game.rivals))


def _column_widths(rows: Iterable[list[int]]) -> list[int]:
    """The letters in each column of figures, whose heading is its number."""
    columns = enumerate(zip_longest(*rows, fillvalue=0), 1)
    return [len(f"{max(number, *figures):,}") for number, figures in columns]


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("knuthstudy.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"commas": "{:,}".format, "span": findings.span}
    templates.globals |= {
        "charts": charts,
        "findings": findings,
        "descriptions": descriptions,
        "svg": lambda chart, *arguments, **size: Markup(charts.svg(partial(chart, *arguments), **size)),
        "column_widths": _column_widths,
        "counted": counted,
        "in_words": in_words,
        "peg_colors": peg_colors,
        "shade": shade,
        "version": __version__,
    }
    return templates
