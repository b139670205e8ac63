"""A tree's summary in words, shared by the command line and notebooks."""

from html import escape

from knuthstudy.rules.strategy import Goal
from knuthstudy.text.descriptions import game_with_size, strategy_in_words
from knuthstudy.wording import counted, enough_or_not
lazy from knuthstudy.tree.tree import Tree


def settings_lines(tree: Tree) -> dict[str, str]:
    """The labelled lines above the histogram."""
    return {"Game": game_with_size(tree.rules), "Strategy": strategy_in_words(tree.strategy), "First probe": tree.first}


def result_lines(tree: Tree) -> dict[str, str]:
    """The labelled lines below the histogram."""
    total, worst, bound = (
        counted(tree.total_guesses, "guess"),
        counted(tree.max_guesses, "guess"),
        tree.origin.lower_bound,
    )
    if tree.strategy.kind.goal is Goal.WORST_CASE:
        lines = {"Total": total, "Mean": f"{tree.mean_guesses:.4f}", "Worst case": worst + _claim(tree)}
        is_range = not (tree.proven or tree.origin.finished)
        return lines | {"Proven": enough_or_not(tree.max_guesses, bound)} if bound and is_range else lines
    lines = {"Total": total + _claim(tree)}
    if not tree.proven and bound is not None:
        gap = tree.total_guesses - bound
        lines["Lower bound"] = counted(bound, "guess") + (f", {gap:,} below the total" if gap else "")
    return lines | {"Mean": f"{tree.mean_guesses:.4f}", "Worst case": worst}


def _claim(tree: Tree) -> str:
    """What is known of the figure that the strategy makes least. Only a finished, full search proves anything."""
    strategy = tree.strategy
    if tree.proven:
        limited = strategy.first or strategy.pool_only or (strategy.max_guesses and strategy.kind.goal is Goal.TOTAL)
        return ", the least possible" + (" under these settings" if limited else "")
    if not tree.origin.finished and tree.origin.lower_bound == tree.total_guesses:
        return ", which meets its bound; the time limit stopped the search for the least worst case"
    if not tree.origin.finished:
        return ", not proven: the time limit stopped the search"
    if strategy.kind.proves and strategy.kind.goal is Goal.TOTAL:
        return ", not proven: the file records no proof"
    return ", not proven to be the least" if strategy.kind.is_exact else ""


def summary_html(tree: Tree) -> str:
    """The summary as a table for a notebook."""
    tallest = max(tree.histogram)
    bars = {
        counted(guesses, "guess"): (
            f'<span style="display:inline-block;vertical-align:middle;height:1em;background:#2a9db5;'
            f'width:{16 * count / tallest:.2f}em"></span> {count:,}'
        )
        for guesses, count in enumerate(tree.histogram, 1)
    }
    lines = settings_lines(tree) | result_lines(tree)
    cells = {label: escape(text) for label, text in lines.items()} | bars
    rows = (f'<tr><th>{label}</th><td style="text-align:left">{cell}</td></tr>' for label, cell in cells.items())
    return f"<table>{''.join(rows)}</table>"
