"""The tables that judge probes: a ranking, and the review of a game."""

from rich.text import Text

from knuthstudy.cli.output import print_table
from knuthstudy.cli.pegs import code_pegs
from knuthstudy.rules.game import Rules
from knuthstudy.rules.replies import in_digits
from knuthstudy.rules.strategy import Goal, Strategy
from knuthstudy.text.measures import MEASURES
lazy from knuthstudy.play.ranking import Figures
lazy from knuthstudy.play.review import Review, ReviewedTurn

_MEANS = {  # by whether the strategy proves
    True: "The mean is the guesses per code from here on, with the best play. It is proven least for each probe.",
    False: "The mean is the guesses per code from here on, as lookahead plays. It is not proven least.",
}


def print_ranking(rows: list[Figures], rules: Rules, strategy: Strategy) -> None:
    """Prints the best probes with their figures, and says what their order means."""
    names = [name for name in MEASURES if any(getattr(row, name) is not None for row in rows)]
    cells: list[list[str | Text]] = [
        [str(place), code_pegs(row.probe, rules), "yes" if row.in_pool else "no", *(_shown(row, n) for n in names)]
        for place, row in enumerate(rows, 1)
    ]
    print_table(["", "Probe", "In pool", *(MEASURES[name].heading for name in names)], cells, "><<" + ">" * len(names))
    if "mean" in names:
        print(_MEANS[strategy.kind.proves])
    elif strategy.kind.is_exact and rows[1:]:
        is_stopped = strategy.kind.goal is Goal.TOTAL
        cause = "A time limit stopped the search." if is_stopped else f"{strategy.name} picks one probe."
        print(f"{cause} Those after the first are in order of their largest part, and were not searched.")


def print_review(review: Review, rules: Rules, strategy: Strategy) -> None:
    """Prints each probe played beside the best one, and says what the cost means."""
    heading = MEASURES[review.measure].heading
    rows = [_review_row(number, turn, review.measure, rules) for number, turn in enumerate(review.turns, 1)]
    print_table(["Turn", "Pool", "Played", "Reply", "Left", heading, "Best", heading, "Cost"], rows, ">><<>><><")
    print(f"The cost is {MEASURES[review.measure].shortfall}.")
    if strategy.kind.goal is Goal.TOTAL:
        print(_MEANS[strategy.kind.proves])
    elif not strategy.kind.measure:
        print(f"{strategy.name} does not choose by that figure, so a cost may be below zero.")
    if any(turn.finished and (turn.best is None or turn.cost is None) for turn in review.turns):
        print(f"- marks where the search found no way to always win within {strategy.max_guesses} guesses.")
    if not all(turn.finished for turn in review.turns):
        print("? marks where a time limit stopped the search.")


def _review_row(number: int, turn: ReviewedTurn, measure: str, rules: Rules) -> list[str | Text]:
    played, best, missing = turn.played, turn.best, "-" if turn.finished else "?"
    if turn.cost is None:
        cost = missing
    elif turn.cost:
        cost = format(turn.cost, "+" + MEASURES[measure].form)
    else:
        cost = "a chance to win" if best and best.in_pool > played.in_pool and measure != "mean" else "none"
    return [
        *(str(number), f"{turn.pool_size:,}", code_pegs(played.probe, rules), in_digits(turn.reply, rules)),
        *(f"{turn.codes_left:,}", _shown(played, measure, missing)),
        *((code_pegs(best.probe, rules), _shown(best, measure, missing)) if best else (missing, missing)),
        cost if turn.finished or turn.cost is None else f"{cost} ?",
    ]


def _shown(figures: Figures, name: str, missing: str = "-") -> str:
    value = getattr(figures, name)
    return missing if value is None else format(value, MEASURES[name].form)
