"""What changes the time of a search. These leave out start-up."""

from functools import partial

from measuring import Settings, best_in_turn, row, search

JOBS = {"knuth": "6x9:112234 8x5:11122334", "optimal": "5x6", "least-worst": "7x4"}


def machines(settings: Settings) -> None:
    """Seconds of search with all workers and with one; best of three."""
    row("game", "strategy", f"{settings.jobs} workers", "1 worker", header=True)
    for strategy, cases in JOBS.items():
        for case in settings.cases(cases):
            timed = partial(search, case, strategy)
            results = best_in_turn(partial(timed, settings.jobs), partial(timed, 1))
            row(str(case), strategy, *(result.seconds for result in results))
