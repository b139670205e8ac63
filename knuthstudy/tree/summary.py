"""A tree's summary in words, shared by the command line and notebooks."""

from html import escape
from typing import Any

from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Goal, Strategy
from knuthstudy.text.descriptions import game_with_size, strategy_in_words
from knuthstudy.wording import counted, enough_or_not

type Stats = dict[str, Any]  # as `Tree.stats` gives them


def settings_lines(rules: Rules, strategy: Strategy, stats: Stats) -> dict[str, str]:
    """The labelled lines above the histogram."""
    return {"Game": game_with_size(rules), "Strategy": strategy_in_words(strategy), "First probe": stats["first"]}


def result_lines(strategy: Strategy, stats: Stats) -> dict[str, str]:
    """The labelled lines below the histogram."""
    total, worst, bound = stats["total_guesses"], stats["max_guesses"], stats["lower_bound"]
    lines = {"Total": counted(total, "guess")}
    others = {"Mean": f"{stats['mean_guesses']:.4f}", "Worst case": counted(worst, "guess")}
    if strategy.kind.goal is Goal.WORST_CASE:
        others["Worst case"] += _claim(strategy, stats)
        if bound and not (stats["proven"] or stats["finished"]):
            others["Proven"] = enough_or_not(worst, bound)
    else:
        lines["Total"] += _claim(strategy, stats)
        if bound is not None and not stats["proven"]:
            gap = f", {total - bound:,} below the total" if total != bound else ""
            lines["Lower bound"] = counted(bound, "guess") + gap
    return lines | others


def _claim(strategy: Strategy, stats: Stats) -> str:
    """What is known of the figure that the strategy makes least. Only a finished, full search proves anything."""
    if stats["proven"]:
        limited = strategy.first or strategy.pool_only or (strategy.max_guesses and strategy.kind.goal is Goal.TOTAL)
        return ", the least possible" + (" under these settings" if limited else "")
    if not stats["finished"] and stats["lower_bound"] == stats["total_guesses"]:
        return ", which meets its bound; the time limit stopped the search for the least worst case"
    if not stats["finished"]:
        return ", not proven: the time limit stopped the search"
    if strategy.kind.proves and strategy.kind.goal is Goal.TOTAL:
        return ", not proven: the file records no proof"
    return ", not proven to be the least" if strategy.kind.is_exact else ""


def summary_html(rules: Rules, strategy: Strategy, stats: Stats) -> str:
    """The summary as a table for a notebook."""
    tallest = max(stats["histogram"])
    bars = {
        counted(guesses, "guess"): (
            f'<span style="display:inline-block;vertical-align:middle;height:1em;background:#2a9db5;'
            f'width:{16 * count / tallest:.2f}em"></span> {count:,}'
        )
        for guesses, count in enumerate(stats["histogram"], 1)
    }
    lines = settings_lines(rules, strategy, stats) | result_lines(strategy, stats)
    cells = {label: escape(text) for label, text in lines.items()} | bars
    rows = (f'<tr><th>{label}</th><td style="text-align:left">{cell}</td></tr>' for label, cell in cells.items())
    return f"<table>{''.join(rows)}</table>"
