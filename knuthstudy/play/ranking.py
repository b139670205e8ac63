"""The best probes for a pool, and the figures by which any probe is judged."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from knuthstudy.rules.game import Code, History, Reply, Rules
from knuthstudy.rules.openings import Opening, first_by_formula, first_parts, openings_of, ranked
from knuthstudy.rules.strategy import Goal, Strategy
from knuthstudy.run import Run
lazy from knuthstudy.solver.exact.probe_totals import OutOfTime, Totals
lazy from knuthstudy.solver.node import cheapest_probes, part_sizes

MAX_TOP = 10**6


@dataclass(frozen=True)
class Figures:
    """How a probe cuts a pool.

    `total` is the guesses from here on, summed over the pool, and `mean` that per code. `optimal` proves them least,
    and `lookahead` gives those of its own tree. They are None for other strategies, past a time limit, and where no
    tree keeps the cap.
    """

    probe: str
    in_pool: bool
    largest_part: int
    part_count: int
    expected_size: float
    entropy: float
    total: int | None = None
    mean: float | None = None

    def facts(self, strategy: Strategy) -> dict[str, Any]:
        """The figures that the strategy has, as plain values fit for JSON."""
        unused = () if strategy.kind.goal is Goal.TOTAL else ("total", "mean")
        return {key: value for key, value in asdict(self).items() if key not in unused}


def parts_after(rules: Rules, history: History, probe: Code, run: Run) -> dict[Reply, int]:
    """The number of codes that fit the turns and give each reply to the probe. Before any turn, it needs no Numba."""
    return part_sizes(rules, history, probe, run) if history else first_parts(probe, rules)


def figures_of(probe: Code, parts: dict[Reply, int], rules: Rules, total: int | None = None) -> Figures:
    """The figures of a probe with these parts."""
    cut, mean = Opening(rules.text(probe), parts), total and total / sum(parts.values())
    measures = cut.largest_part, cut.part_count, cut.expected_size, cut.entropy
    return Figures(cut.probe, rules.win in parts, *measures, total, mean)


def ranking(
    rules: Rules, strategy: Strategy, history: History, advised: Code, count: int, run: Run, totals: bool
) -> list[Figures]:
    """The advised probe, and then the others in the strategy's order, without those that repeat a row's figures.

    An exact strategy's are in Knuth's order, unless it goes by `totals` and there is time for them.
    """
    parts = parts_after(rules, history, advised, run)
    if strategy.kind.goal is Goal.TOTAL and totals:
        with suppress(OutOfTime):
            return _by_total(rules, strategy, history, advised, parts, count, run)
    rows = [figures_of(advised, parts, rules)]
    for probe in _by_cost(rules, strategy, history, count, run) if count > 1 and sum(parts.values()) > 1 else ():
        other = parts_after(rules, history, probe, run)
        if (rules.win in other, sorted(other.values())) != (rules.win in parts, sorted(parts.values())):
            rows.append(figures_of(probe, other, rules))
    return rows[:count]


def _by_cost(rules: Rules, strategy: Strategy, history: History, count: int, run: Run) -> list[Code]:
    strategy = Strategy(pool_only=strategy.pool_only) if strategy.kind.is_exact else strategy
    if history or not first_by_formula(rules, strategy):
        return cheapest_probes(rules, strategy, history, count, run)
    rows: dict[object, str] = {}
    for opening in ranked(openings_of(rules), strategy):
        rows.setdefault((opening.in_pool, *sorted(opening.parts.values())), opening.probe)
    return [rules.code(probe) for probe in rows.values()][:count]


def _by_total(
    rules: Rules, strategy: Strategy, history: History, advised: Code, parts: dict[Reply, int], count: int, run: Run
) -> list[Figures]:
    size = sum(parts.values())
    few = _by_cost(rules, strategy, history, 2, run) if size == 2 else None  # the search lists no probes for these
    with Totals(rules, strategy, history, size, run) as totals:
        rows = [(advised, totals.after(advised, parts))]
        rows += totals.least(count - 1, *rows[0], few) if count > 1 and size > 1 else []
    return [figures_of(probe, parts_after(rules, history, probe, run), rules, total) for probe, total in rows]
