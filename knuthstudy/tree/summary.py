"""A tree's summary in words, shared by the command line and notebooks."""

from html import escape
from typing import Any

from knuthstudy.rules.game import Rules
from knuthstudy.rules.replies import counted
from knuthstudy.rules.strategy import Strategy


def game_text(rules: Rules) -> str:
    """The rules in a phrase."""
    pegs, repeats = counted(rules.pegs, "peg"), "" if rules.repeats else ", no repeats"
    return f"{pegs}, {rules.colors} colours ({rules.symbols}){repeats}: {rules.secret_count:,} codes"


def strategy_text(strategy: Strategy) -> str:
    """The strategy and the limits that it was given, in a phrase."""
    phrases = [
        strategy.name,
        strategy.width and f"width {strategy.width}",
        strategy.pool_only and "probes from the pool only",
        strategy.max_guesses and f"within {counted(strategy.max_guesses, 'guess')}",
        strategy.first and "first probe given",
    ]
    return ", ".join(str(phrase) for phrase in phrases if phrase)


def settings_lines(rules: Rules, strategy: Strategy, stats: dict[str, Any]) -> dict[str, str]:
    """The labelled lines above the histogram."""
    return {"Game": game_text(rules), "Strategy": strategy_text(strategy), "First probe": stats["first"]}


def result_lines(strategy: Strategy, stats: dict[str, Any]) -> dict[str, str]:
    """The labelled lines below the histogram."""
    return {
        "Total": counted(stats["total_guesses"], "guess") + _claim(strategy),
        "Mean": f"{stats['mean_guesses']:.4f}",
        "Worst case": counted(stats["max_guesses"], "guess"),
    }


def _claim(strategy: Strategy) -> str:
    """What is known of the total: only the exact search over all probes proves anything."""
    if strategy.name == "optimal":
        limited = strategy.first or strategy.pool_only or strategy.max_guesses
        return ", the least possible" + (" under these settings" if limited else "")
    return ", not proven to be the least" if strategy.name == "lookahead" else ""


def summary_html(rules: Rules, strategy: Strategy, stats: dict[str, Any]) -> str:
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
