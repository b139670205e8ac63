"""The report's charts. Each is drawn narrow, so that its text stays readable on a phone."""

import io
from collections.abc import Callable
from functools import partial
from itertools import groupby
from textwrap import fill

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from knuthstudy.report.colors import shade
from knuthstudy.report.findings import hardest, headline, span
from knuthstudy.report.games import Entrant, Game
from knuthstudy.text.descriptions import rules_in_words
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted

PAPER, INK, MUTED, RULE, BLUE, ORANGE = "#fdfcf9", "#1c2430", "#5d6673", "#e4e1d9", "#24579a", "#c9571b"
# In the page these colours are the style sheet's variables, and so follow its dark and forced colours.
VARIABLES = {PAPER: "paper", INK: "ink", MUTED: "muted", RULE: "rule", BLUE: "blue", ORANGE: "orange"}
LINES = [BLUE, ORANGE, "#2a9668", "#a069c6", "#a98200", "#d4507f", "#1b8ea6", "#a1744e", "#7c8490", "#6b8e12"]
MARKERS = "os^DvP<X>*"
LETTERS = 44, 77  # across the picture's two charts
LETTER_POINTS = 5.6
MOST_BARS = 30
LEAST_SHARE = 0.008  # of a bar, so that a few hard secrets can be seen
WIDTH, HEIGHT = 4.8, 3.2  # inches
STYLE = {
    "font.size": 10,
    "svg.fonttype": "none",
    "svg.hashsalt": "knuthstudy",  # the same ids, and so the same page, on every run
    "text.color": INK,
    "text.parse_math": False,  # a Cost's name is text, even with a $
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.facecolor": "none",
    "axes.axisbelow": True,
    "grid.color": RULE,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.markersize": 4,
    **{f"axes.spines.{side}": False for side in ("top", "left", "right")},
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


def svg[T](chart: Callable[[T, Axes], None], subject: T, height: float = HEIGHT) -> str:
    """The chart of a subject, as an `<svg>` element."""
    with style.context(["default", STYLE]):
        figure, text = Figure((WIDTH, height), layout="constrained"), io.StringIO()
        chart(subject, figure.subplots())
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        # The chart brings its own background, since an automatic dark mode repaints the page's and not the chart.
        figure.savefig(text, format="svg", facecolor=PAPER, metadata=metadata)
    element = text.getvalue()[text.getvalue().index("<svg") :]
    for color, name in VARIABLES.items():
        element = element.replace(color, f"var(--{name})")
    return element


def picture(game: Game) -> bytes:
    """The first tree's finding as a PNG for a slide: its histogram, beside the other strategies or its pools."""
    lead, height = game.entrants[0], max(HEIGHT, 0.34 * len(game.rivals)) + 1.3
    with style.context(["default", STYLE]):
        figure, image = Figure((2 * WIDTH + 2, height), layout="constrained"), io.BytesIO()
        figure.get_layout_engine().set(w_pad=0.2, h_pad=0.12)  # type: ignore[union-attr, call-arg]
        figure.suptitle(fill(headline(game), 105), size=12, weight="bold")
        figure.supxlabel(fill(f"The game is {game.name}: {rules_in_words(game.rules)}", 140), size=10, color=MUTED)
        left, right = figure.subplots(1, 2, width_ratios=LETTERS)
        caption = partial(Axes.set_title, size=10, color=MUTED, loc="left")
        histogram(lead.tree, left)
        caption(left, fill(f"Secrets by guesses taken, under {lead.name_for([lead.tree])}", LETTERS[0]))
        if len(game.rivals) > 1:
            shares(game.rivals, right)
            caption(right, "The share of secrets, with the smallest drawn wider")
        else:
            pools(lead, right)
            caption(right, "The secrets that still fit, turn by turn")
        figure.savefig(image, format="png", dpi=150, metadata={"Software": "knuthstudy"})
    return image.getvalue()


def histogram(tree: Tree, axes: Axes) -> None:
    """The secrets won in each number of guesses."""
    guesses, crowded = range(1, tree.max_guesses + 1), tree.max_guesses > 8
    bars = axes.bar(guesses, tree.histogram, width=0.72, color=[shade(count).fill for count in guesses])
    labels = [f"{count:,}" for count in tree.histogram]
    axes.bar_label(bars, labels, padding=3, size=8 if crowded else 11, rotation=90 if crowded else 0)
    axes.set(xlabel="guesses", yticks=[], xlim=(0.5, tree.max_guesses + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    axes.margins(y=0.1)


def shares(entrants: list[Entrant], axes: Axes) -> None:
    """For each entrant, a bar cut by the share of secrets won in each number of guesses, and its figures."""
    beside = partial(axes.annotate, textcoords="offset points", va="center_baseline", annotation_clip=False)
    indent = LETTER_POINTS * max(len(hardest(entrant)) + 3 for entrant in entrants)
    for row, entrant in enumerate(entrants):
        widths = [count and max(count / sum(entrant.histogram), LEAST_SHARE) for count in entrant.histogram]
        for guesses, width in enumerate(widths, 1):
            _guess_box(axes, sum(widths[: guesses - 1]) / sum(widths), row, (width / sum(widths), 0.74), guesses)
        _guess_box(axes, 1.03, row, (0.081, 0.74), entrant.max_guesses)
        beside(hardest(entrant), (1.12, row), (4, 0))
        beside(span((tree.mean_guesses for tree in entrant.trees), "{:.3f}"), (1.12, row), (indent, 0))
    for heading, left, points in [("guesses taken", 0, 0), ("worst case", 1.03, 0), ("mean", 1.12, indent)]:
        beside(heading, (left, -0.9), (points, 0), color=MUTED, size=9)
    axes.set_yticks(range(len(entrants)), [fill(entrant.name, 36) for entrant in entrants], color=INK, linespacing=1)
    for label in axes.get_yticklabels():
        label.set_fontsize(min(10, 18 / len(label.get_text().splitlines())))
    axes.set(xlim=(0, 1.12), ylim=(len(entrants) - 0.5, -1.2), xticks=[0, 0.25, 0.5, 0.75, 1])
    axes.spines["bottom"].set_bounds(0, 1)
    axes.xaxis.set_major_formatter("{x:.0%}")


def totals(entrant: Entrant, axes: Axes) -> None:
    """The seeds by their trees' totals. Each bar covers the same number of whole totals."""
    values = [tree.total_guesses for tree in entrant.trees]
    step = (max(values) - min(values)) // MOST_BARS + 1
    edges = [edge - 0.5 for edge in range(min(values), max(values) + step + 1, step)]
    axes.hist(values, edges, color=BLUE, rwidth=0.85)
    axes.set(xlabel="total guesses", ylabel="seeds", xlim=(edges[0] - step, edges[-1] + step))
    axes.xaxis.set(major_locator=MaxNLocator(5, integer=True), major_formatter="{x:,.0f}")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.grid(axis="y")


def means(entrants: list[Entrant], axes: Axes) -> None:
    """The mean against the colours, with a line for each number of pegs."""
    by_pegs = groupby(entrants, lambda entrant: entrant.tree.rules.pegs)
    for color, marker, (pegs, group) in zip(LINES, MARKERS, by_pegs, strict=False):
        colors, values = zip(*((entrant.tree.rules.colors, entrant.mean_guesses) for entrant in group), strict=True)
        axes.plot(colors, values, marker=marker, color=color, label=counted(pegs, "peg"))
    axes.set(xlabel="colours", ylabel="guesses")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    axes.legend(reverse=True)


def worst_cases(entrants: list[Entrant], axes: Axes) -> None:
    """The worst case in a grid of pegs by colours. As lines, equal worst cases would hide each other."""
    pegs, colors = (sorted({getattr(entrant.tree.rules, name) for entrant in entrants}) for name in ("pegs", "colors"))
    for entrant in entrants:
        column, row = colors.index(entrant.tree.rules.colors), pegs.index(entrant.tree.rules.pegs)
        _guess_box(axes, column - 0.5, row, (1, 1), entrant.max_guesses)
    axes.set_xticks(range(len(colors)), map(str, colors))
    axes.set_yticks(range(len(pegs)), map(str, pegs))
    axes.set(xlabel="colours", ylabel="pegs")
    axes.margins(0)
    for text in [*axes.texts, *axes.get_xticklabels()]:
        text.set_fontsize(min(10, 200 / len(colors)))


def _guess_box(axes: Axes, left: float, row: int, size: tuple[float, float], guesses: int) -> None:
    """A box in the colour of a number of guesses, with that number on it if there is room."""
    paint = shade(guesses)
    axes.barh(row, *size, left, color=paint.fill, edgecolor=PAPER, linewidth=0.5)
    if size[0] > 0.04 * len(str(guesses)):
        axes.text(left + size[0] / 2, row, str(guesses), ha="center", va="center_baseline", color=paint.text)


def pools(entrant: Entrant, axes: Axes) -> None:
    """The largest and the mean pool before each guess."""
    guesses, largest = entrant.pools["guess_count"], entrant.pools["largest"]
    axes.plot(guesses, largest, "o-", color=BLUE, label="largest", zorder=3)
    axes.plot(guesses, entrant.pools["mean"], "s--", color=ORANGE, label="mean, of the games still going")
    for guess, size in enumerate(largest if len(largest) <= 12 else [], 1):
        axes.annotate(f"{size:,}", (guess, size), (5, 4), textcoords="offset points", color=BLUE)
    axes.set(xlabel="before guess", ylabel="secrets in the pool (log scale)", yscale="log")
    axes.margins(y=0.08)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set(major_formatter="{x:,.0f}", minor_locator=NullLocator())
    axes.grid(axis="y")
    axes.legend(loc="upper right")
