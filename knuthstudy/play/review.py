"""A game gone through turn by turn: the probe played, beside the one that a strategy would have played."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from knuthstudy.errors import BadInput, NoTree
from knuthstudy.play.advice import Advice
from knuthstudy.play.contradiction import diagnose
from knuthstudy.play.ranking import Figures, figures_of, parts_after
from knuthstudy.rules.costs import price_of
from knuthstudy.rules.game import Code, History, Reply, Rules
from knuthstudy.rules.strategy import Goal, Strategy
from knuthstudy.run import Run
from knuthstudy.text.measures import MEASURES
from knuthstudy.text.turns import read_code
lazy from knuthstudy.solver.exact.probe_totals import OutOfTime, Totals

Advisor = Callable[[History, Run], Advice]
Cuts = dict[Code, dict[Reply, int]]  # the parts of some probes


@dataclass(frozen=True)
class ReviewedTurn:
    """One turn. `cost` is by how much the probe played is worse than the best, in the review's measure.

    `best` is None where the search found no tree within the cap, and `cost` where either probe lacks the figure.
    """

    pool_size: int
    played: Figures
    reply: Reply
    codes_left: int
    best: Figures | None
    cost: float | None
    finished: bool  # False if a time limit stopped a search


@dataclass(frozen=True)
class Review:
    """The turns up to the winning one. `measure` names a field of their figures, or is `price` for a user's Cost."""

    turns: list[ReviewedTurn]
    measure: str
    won: bool

    def facts(self, strategy: Strategy) -> dict[str, Any]:
        """The review as plain values fit for JSON."""
        turns = [
            vars(turn) | {"played": turn.played.facts(strategy), "best": turn.best and turn.best.facts(strategy)}
            for turn in self.turns
        ]
        return vars(self) | {"turns": turns}


def reviewed(rules: Rules, strategy: Strategy, history: History, advise: Advisor, run: Run) -> Review:
    """The review of the turns. Raises NoCodeFits, before any search, if they contradict each other."""
    if not history:
        raise BadInput("There is no turn to review. Give the turns as PROBE=REPLY.")
    parts = [parts_after(rules, history[:index], probe, run) for index, (probe, _) in enumerate(history)]
    if history[-1].reply not in parts[-1]:
        raise diagnose(rules, history, run)
    wins = [index for index, turn in enumerate(history) if turn.reply == rules.win]
    ends = range(1, (wins[0] + 1 if wins else len(history)) + 1)
    turns = [_last_turn(rules, strategy, history[:end], parts[end - 1], advise, run) for end in ends]
    return Review(turns, strategy.kind.measure or "largest_part", bool(wins))


def _last_turn(
    rules: Rules, strategy: Strategy, history: History, parts: dict[Reply, int], advise: Advisor, run: Run
) -> ReviewedTurn:
    before, (probe, reply), size = history[:-1], history[-1], sum(parts.values())
    try:
        advice = advise(before, run)
    except NoTree as failure:
        finished = failure.proven or not run.time_limit
        return ReviewedTurn(
            size, figures_of(probe, parts, rules), rules.shown(reply), parts[reply], None, None, finished
        )
    advised = read_code(advice.probe, rules)
    cuts = {probe: parts, advised: parts_after(rules, before, advised, run)}
    wants_totals = strategy.kind.goal is Goal.TOTAL and advice.finished
    totals = _totals(rules, strategy, before, cuts, run) if wants_totals else {}
    played, best = (figures_of(code, cuts[code], rules, totals.get(code)) for code in (probe, advised))
    if strategy.cost:
        paid, least = (price_of([*cuts[code].values()], strategy) for code in (probe, advised))
        cost: float | None = paid - least
    else:
        cost = _shortfall(played, best, strategy.kind.measure or "largest_part")
    finished = bool(totals) if wants_totals else advice.finished
    return ReviewedTurn(size, played, rules.shown(reply), parts[reply], best, cost, finished)


def _totals(rules: Rules, strategy: Strategy, history: History, cuts: Cuts, run: Run) -> dict[Code, int | None]:
    """The total of each probe, or of none if the time runs out."""
    size = sum(next(iter(cuts.values())).values())
    with suppress(OutOfTime), Totals(rules, strategy, history, size, run) as totals:
        return {probe: totals.after(probe, parts) for probe, parts in cuts.items()}
    return {}


def _shortfall(played: Figures, best: Figures, measure: str) -> float | None:
    own, other = getattr(played, measure), getattr(best, measure)
    if own is None or other is None:
        return None
    shortfall = other - own if MEASURES[measure].is_gain else own - other
    return round(shortfall, 12) + 0  # equal entropies may differ in a last bit
