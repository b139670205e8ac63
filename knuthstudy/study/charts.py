"""The report's charts. Each is drawn narrow, so that its text stays readable on a phone."""

import io
from collections.abc import Callable
from itertools import groupby
from math import tanh
from statistics import median

from matplotlib import colormaps, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from knuthstudy.study.findings import pools, strategy_name
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted

Chart = Callable[[Axes], None]

INK, MUTED, RULE, BLUE, ORANGE = "#1c2430", "#5d6673", "#e4e1d9", "#24579a", "#c9571b"
LINES = [BLUE, ORANGE, "#23835a", "#8a4fb0", "#a98200", "#c23a6b", "#1b8ea6", "#7a5537", "#6c7480", "#6b8e12"]
WIDTH, HEIGHT = 4.8, 3.2  # inches
STYLE = {
    "font.size": 10,
    "svg.fonttype": "none",
    "svg.hashsalt": "knuthstudy",  # the same ids, and so the same page, on every run
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.markersize": 4,
    **{f"axes.spines.{side}": False for side in ("top", "left", "right")},
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


def svg(chart: Chart, height: float = HEIGHT) -> str:
    """The chart as an `<svg>` element."""
    with style.context(["default", STYLE]):
        figure, text = Figure((WIDTH, height), layout="constrained"), io.StringIO()
        chart(figure.subplots())
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", transparent=True, metadata=metadata)
    return text.getvalue()[text.getvalue().index("<svg") :]


def png(title: str, charts: dict[str, Chart]) -> bytes:
    """Two titled charts side by side."""
    with style.context(["default", STYLE]):
        figure, image = Figure((2 * WIDTH + 1, HEIGHT + 0.8), layout="constrained"), io.BytesIO()
        figure.get_layout_engine().set(w_pad=0.2, h_pad=0.12)  # type: ignore[union-attr, call-arg]
        figure.suptitle(title, size=12, weight="bold", wrap=True)
        for axes, (caption, chart) in zip(figure.subplots(1, 2, width_ratios=(3, 4)), charts.items(), strict=True):
            chart(axes)
            axes.set_title(caption, size=10, color=MUTED, loc="left")
        figure.savefig(image, format="png", dpi=150, metadata={"Software": None})
    return image.getvalue()


def histogram(tree: Tree, axes: Axes) -> None:
    """The secrets won in each number of guesses."""
    guesses, crowded = range(1, tree.max_guesses + 1), tree.max_guesses > 8
    bars = axes.bar(guesses, tree.histogram, width=0.72, color=BLUE)
    labels = [f"{count:,}" for count in tree.histogram]
    axes.bar_label(bars, labels, padding=3, size=8 if crowded else 11, rotation=90 if crowded else 0)
    axes.set(xlabel="guesses", yticks=[], xlim=(0.5, tree.max_guesses + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    axes.margins(y=0.1)


def shares(trees: list[Tree], axes: Axes) -> None:
    """For each tree, one bar cut by the share of secrets won in each number of guesses."""
    middle = median(tree.mean_guesses for tree in trees)
    for row, tree in enumerate(trees):
        for guesses, count in enumerate(tree.histogram, 1):
            left = sum(tree.histogram[: guesses - 1]) / tree.rules.secret_count
            _guess_box(axes, left, row, (count / tree.rules.secret_count, 0.74), guesses, middle)
    axes.set_yticks(range(len(trees)), map(strategy_name, trees), color=INK)
    axes.set(xlim=(0, 1), ylim=(len(trees) - 0.5, -0.5), xticks=[0, 0.25, 0.5, 0.75, 1])
    axes.xaxis.set_major_formatter("{x:.0%}")


def shares_and_means(trees: list[Tree], axes: Axes) -> None:
    """The shares, with each tree's mean and worst case beside its bar."""
    shares(trees, axes)
    for row, tree in enumerate(trees):
        axes.text(1.03, row, f"{tree.mean_guesses:.3f} / {tree.max_guesses}", va="center_baseline")


def means(trees: list[Tree], axes: Axes) -> None:
    """The mean against the colours, with a line for each number of pegs."""
    for color, (pegs, group) in zip(LINES, groupby(trees, lambda tree: tree.rules.pegs), strict=False):
        colors, values = zip(*((tree.rules.colors, tree.mean_guesses) for tree in group), strict=True)
        axes.plot(colors, values, "o-", color=color, label=counted(pegs, "peg"))
    axes.set(xlabel="colours", ylabel="guesses")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    axes.legend(reverse=True)


def worst_cases(trees: list[Tree], axes: Axes) -> None:
    """The worst case in a grid of pegs by colours. As lines, equal worst cases would hide each other."""
    pegs, colors = (sorted({getattr(tree.rules, name) for tree in trees}) for name in ("pegs", "colors"))
    middle = median(tree.max_guesses for tree in trees)
    for tree in trees:
        _guess_box(
            axes, colors.index(tree.rules.colors) - 0.5, pegs.index(tree.rules.pegs), (1, 1), tree.max_guesses, middle
        )
    axes.set_xticks(range(len(colors)), map(str, colors))
    axes.set_yticks(range(len(pegs)), map(str, pegs))
    axes.set(xlabel="colours", ylabel="pegs")
    axes.margins(0)


def _guess_box(axes: Axes, left: float, row: int, size: tuple[float, float], guesses: int, middle: float) -> None:
    """A box shaded by a number of guesses, with that number on it if there is room."""
    shade = 0.5 + 0.45 * tanh((guesses - middle) / 2.5)
    axes.barh(row, *size, left, color=colormaps["Blues"](shade), edgecolor="white", linewidth=0.5)
    if size[0] > 0.04 * len(str(guesses)):
        ink = "white" if shade > 0.6 else INK
        axes.text(left + size[0] / 2, row, str(guesses), ha="center", va="center_baseline", color=ink)


def own_pools(tree: Tree, axes: Axes) -> None:
    """The largest and the mean pool before each guess."""
    largest, mean = pools(tree)
    _plot_pools({"largest": largest, "mean, of the games still going": mean}, axes)
    for guess, size in enumerate(largest, 1):
        axes.annotate(f"{size:,}", (guess, size), (5, 4), textcoords="offset points", color=BLUE)


def rival_pools(trees: list[Tree], axes: Axes) -> None:
    """The largest pool before each guess, for as many of the trees as there are colours of line."""
    _plot_pools({strategy_name(tree): pools(tree).largest for tree in trees}, axes)


def _plot_pools(lines: dict[str, list], axes: Axes) -> None:
    for order, (color, (label, values)) in enumerate(zip(LINES, lines.items(), strict=False)):
        axes.plot(range(1, len(values) + 1), values, "o-", color=color, label=label, zorder=20 - order)
    axes.set(xlabel="before guess", ylabel="codes in the pool", yscale="log")
    axes.margins(y=0.08)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set(major_formatter="{x:,.0f}", minor_locator=NullLocator())
    axes.grid(axis="y")
    axes.legend(loc="upper right")
