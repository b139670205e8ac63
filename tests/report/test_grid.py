import naive
import pytest

import knuthstudy
from knuthstudy.report.grid import Range, grid
from knuthstudy.report.table import frame_of, no_tree_row, settings_row
from knuthstudy.rules.strategy import Strategy
from knuthstudy.settings import make_rules

RULES = make_rules(4, 9)


def tree(name, total, worst, bound=None, rules=RULES, **settings):
    figures = {"total_guesses": total, "max_guesses": worst, "lower_bound": bound, "possible": True}
    return settings_row(rules, Strategy(name, **settings)) | figures


def capped(cap, proven=True, **settings):
    return no_tree_row(RULES, Strategy("least-worst", max_guesses=cap, **settings), proven, None if proven else 60)


@pytest.mark.parametrize(
    ("row", "worst", "total"),
    [
        (tree("entropy", 900, 9), (None, 8), (None, 900)),
        (tree("entropy", 1100, 7, pool_only=True), (None, 7), (None, 1000)),
        (tree("optimal", 950, 8, 940), (None, 8), (940, 950)),
        (tree("optimal", 950, 7, 950, max_guesses=7), (None, 7), (None, 950)),
        (tree("optimal", 950, 8, 950, first="1111"), (None, 8), (None, 950)),
        (tree("optimal", 950, 8, 950, pool_only=True), (None, 8), (None, 950)),
        (tree("least-worst", 990, 7, 6), (6, 7), (None, 990)),
        (tree("least-worst", 990, 7, 5, max_guesses=7), (5, 7), (None, 990)),
        (tree("least-worst", 990, 8, 8, pool_only=True), (None, 8), (None, 990)),
        (tree("least-worst", 990, 8, 8, first="1111"), (None, 8), (None, 990)),
        (capped(6), (7, 8), (None, 1000)),
        (capped(6, proven=False), (None, 8), (None, 1000)),
        (capped(6, pool_only=True), (None, 8), (None, 1000)),
        (capped(6, first="1111"), (None, 8), (None, 1000)),
    ],
)
def test_what_a_row_proves_beside_knuths_tree(row, worst, total):
    (cell,) = grid(frame_of([row, tree("knuth", 1000, 8)]))
    assert (cell.knuth_worst, cell.knuth_total, cell.least_worst, cell.least_total) == (8, 1000, worst, total)


@pytest.mark.parametrize("settings", [{"first": "1111"}, {"pool_only": True}, {"ties": "lowest"}])
def test_a_variant_of_knuths_rule_is_not_his(settings):
    assert grid(frame_of([tree("knuth", 1000, 8, **settings)]))[0].knuth_total is None


def test_games_that_differ_only_in_their_symbols_share_a_cell():
    games = [
        {"game": "bulls-and-cows"},
        {"colors": 10, "no_repeats": True},
        {"colors": 10},
        {"colors": 10, "blacks_only": True},
        {"game": "bulls-and-cows", "free_probes": True},
        {"game": "bulls-and-cows", "no_leading_zero": True},
        {"secrets": ["12", "22"]},
        {"secrets": ["12", "11"]},
    ]
    cells = grid(frame_of(tree("knuth", 9, 3, rules=make_rules(**game)) for game in games))
    assert [cell.is_classic for cell in cells] == [False, False, True, True, False, False, False]


def test_results_that_contradict_each_other_are_refused():
    with pytest.raises(knuthstudy.NoAnswer, match="4x9 contradict each other"):
        grid(frame_of([tree("knuth", 1000, 8), capped(8)]))


def test_a_range_in_words():
    ranges = [Range(6, 6), Range(1000, 1200), Range(None, 7), Range(6, None), Range(None, None)]
    assert [str(known).split() for known in ranges] == [["6"], ["1,000\N{EN DASH}1,200"], ["≤", "7"], ["≥", "6"], []]


def test_a_study_settles_small_games_as_the_naive_solver_does(tmp_path):
    strategies = ["knuth", "optimal", "least-worst", {"strategy": "least-worst", "max_guesses": 3}]
    done = knuthstudy.run_study(tmp_path, report=False, games=["2x2-4", "3x3 without repeats"], strategies=strategies)
    cells = grid(done.frame)
    assert len(cells) == 4
    for cell in cells:
        game = cell.pegs, "1234"[: cell.colors], cell.repeats
        worst = next(cap for cap in range(1, 9) if naive.least_total(*game, max_guesses=cap) < float("inf"))
        assert (cell.least_worst.value, cell.least_total.value) == (worst, naive.least_total(*game))
