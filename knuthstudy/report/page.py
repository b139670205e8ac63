"""The report: one page that needs no other file."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from knuthstudy.report import charts, colors, findings, first_probes
from knuthstudy.report.crib import crib_of
from knuthstudy.report.explorer import explorer_of
from knuthstudy.report.games import Game, by_size, compared, grid_tables
from knuthstudy.rules.replies import in_words
from knuthstudy.text import descriptions
from knuthstudy.version import __version__
from knuthstudy.wording import counted

TEMPLATES = Environment(
    loader=PackageLoader("knuthstudy.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
TEMPLATES.filters |= {"commas": "{:,}".format, "span": findings.span}
# The templates call these modules and functions by their own names.
for each in (charts, colors, descriptions, findings, first_probes, counted, crib_of, explorer_of, in_words):
    TEMPLATES.globals[each.__name__.rpartition(".")[2]] = each


def page(title: str, games: list[Game], failures: Sequence[tuple[str, str]]) -> bytes:
    """The report as HTML. It leads with the first tree, if there is one. A failure is a case and a reason."""
    parts = {
        "trees": [*entrant.trees for game in games for entrant in game.entrants],
        "compared": compared(games),
        "seeded": [(game, entrant) for game in games for entrant in game.entrants if len(entrant.trees) > 1],
        "grid_tables": grid_tables(games),
        "sizes": by_size(games),
    }
    given = {"title": title, "games": games, "failures": failures, "version": __version__}
    return TEMPLATES.get_template("report.html").render(given | parts).encode(errors="replace")
