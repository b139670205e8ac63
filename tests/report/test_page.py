"""What the report says."""

import html
import re
from itertools import pairwise

import naive
import pytest

import knuthstudy
from knuthstudy.report import explorer, findings, first_probes
from knuthstudy.report import page as report
from knuthstudy.report.colors import shade
from knuthstudy.report.games import compared, games_of
from knuthstudy.report.table import Result, no_tree_row, tree_row
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.study.study import Study
from knuthstudy.tree.header import Origin

TIMES, DASH, AT_MOST = "\N{MULTIPLICATION SIGN}", "\N{EN DASH}", "\N{LESS-THAN OR EQUAL TO}"


def html_of(study):
    return report.page(study.title, games_of(study.results), study.failures)


def rows_of(page, selector):
    cells = (
        "rows => rows.map(row => [...row.cells].filter(cell => !cell.matches('.bar')).map(cell => cell.textContent))"
    )
    return [[" ".join(text.split()) for text in row] for row in page.locator(selector).evaluate_all(cells)]


def study_of(*trees):
    return Study("A study", [Result(tree.rules, tree.strategy, tree_row(tree), tree, False) for tree in trees])


def game_of(*trees):
    return games_of(study_of(*trees).results)[0]


def text_of(study):
    words = re.sub(r"<(script|style|svg).*?</\1>|<.*?>", "", html_of(study).decode(), flags=re.S)
    return " ".join(html.unescape(words).split())


def test_the_finding_comes_first_with_its_histogram(page):
    assert "each of the 1,296 secrets in at most 5 guesses, and takes 4.476" in page.inner_text("#finding")
    assert "No strategy has a lower worst case." in page.inner_text("header")
    assert "the optimum saves 176 of 5,801" in page.inner_text("header")
    assert {"6", "62", "533", "694"} <= set(page.locator("header svg text").all_text_contents())


def test_words_are_explained_where_they_first_appear(page):
    text = page.inner_text("body")
    for word, explanation in [(f"4{TIMES}6", ": a secret has 4 pegs"), ("probe", " is a code that you play")]:
        assert text.partition(word)[2].startswith(explanation)
    for section in page.locator("section:has(.best), #crib").all():
        assert "bold" in section.inner_text().lower()
    assert page.locator("section .best").count() == page.locator(":is(#grid, #openings) .best").count() > 0


def test_the_tables_hold_the_trees_figures(page):
    assert rows_of(page, "#strategies tbody tr") == [
        ["optimal", "1123", "5,625", "4.340", "6", "0%", "6 for 2 secrets"],
        ["most-parts", "1123", "5,668", "4.373", "6", "+0.76%", "6 for 7 secrets"],
        ["knuth", "1122", "5,801", "4.476", "5", "+3.13%", "5 for 694 secrets"],
        ["simple", "1111", "7,471", "5.765", "9", "+32.82%", "9 for 6 secrets"],
    ]
    measures = {name: values for name, *values in rows_of(page, "#openings tfoot tr")}
    assert page.locator("#openings tbody tr").count() == 14
    assert measures["Largest part"] == ["625", "317", "256", "276", "312"]
    assert measures["Total by knuth"] == ["6,564", "5,905", "5,801", "5,803", "5,803"]
    assert f"From 2{TIMES}2 to 4{TIMES}6" in page.inner_text("#growth")


def test_a_bar_shows_every_number_of_guesses_in_the_legends_colour(page):
    drawn = "all => all.map(each => [each.textContent, each.style.backgroundColor, each.offsetWidth])"
    legend = {number: color for number, color, _ in page.locator(".legend .shade").evaluate_all(drawn)}
    assert len(set(legend.values())) == 9
    for row, worst in zip(page.locator(".ranked tbody tr").all(), (6, 6, 5, 9), strict=True):
        boxes = row.locator(".shade").evaluate_all(drawn)
        assert [int(number) for number, *_ in boxes] == [*range(1, worst + 1), worst]
        assert all(color == legend[number] and width >= 3 for number, color, width in boxes)
    fills = page.locator("#growth figure:last-child path").evaluate_all("all => all.map(each => each.style.fill)")
    assert {fill for fill in fills if fill.startswith("rgb")} == {legend[worst] for worst in "345"}
    fills = page.locator("header path").evaluate_all("all => all.map(each => each.style.fill)")
    assert [fill for fill in fills if fill.startswith("rgb")] == [legend[guesses] for guesses in "12345"]


def test_no_large_number_of_guesses_has_the_colour_of_a_small_one():
    assert not {*map(shade, range(1, 13))} & {*map(shade, range(13, 40))}


def test_the_grid_has_each_game_and_the_refuted_cap(page):
    rows = {game: figures for game, *figures in rows_of(page, "#grid tbody tr")}
    assert len(rows) == 7 and rows[f"4{TIMES}6"] == ["5", "5,801", "5", "5,625"]
    assert rows[f"3{TIMES}4"] == ["4", "216", f"{AT_MOST} 4", f"{AT_MOST} 216"]
    assert [text.strip() for text in page.locator("#grid .best").all_text_contents()] == ["5", "5,625"]
    assert f"4{TIMES}6: No strategy always wins within 4 guesses" in page.inner_text("#caps")


def test_the_grid_counts_the_games_where_knuths_worst_case_is_the_least():
    trees = [knuthstudy.build(2, colors, strategy=name) for colors in (2, 3, 4) for name in ("knuth", "least-worst")]
    games = games_of(study_of(*trees, knuthstudy.build(2, 5)).results)
    assert "in 2 of the 3 games" in findings.knuth_against_the_least(games)
    assert findings.knuth_against_the_least(games[2:]) == ""


def test_the_crib_sheet_has_the_first_three_probes_of_every_game(page, classic):
    cards = page.locator("#crib .card").evaluate_all("all => all.map(card => card.innerText.split('\\n'))")
    expected = {}
    for secret in naive.all_codes(4, "123456"):
        steps = classic.trees[0].trace(secret)[:3]
        lines = ["{},{} → {}".format(*step.reply, after.probe) for step, after in pairwise(steps)]
        if lines:
            expected.setdefault(lines[0], set()).update(lines[1:])
    assert {second: set(thirds) for second, *thirds in cards} == expected
    assert page.locator("#crib .card b").first.inner_text() == "6666"


def test_the_users_text_stays_text(page, classic):
    assert page.title() == page.inner_text("h1") == classic.title
    assert "first='<b>': '<b>' is not a code" in page.inner_text("#failures")


def test_pools_are_those_that_the_games_meet():
    tree = knuthstudy.build(3, 5)
    met = [[step.pool_size for step in tree.trace(secret)] for secret in naive.all_codes(3, "12345")]
    turns = [[sizes[turn] for sizes in met if len(sizes) > turn] for turn in range(tree.max_guesses)]
    pools = game_of(tree).entrants[0].pools
    assert (pools["largest"], pools["mean"]) == ([*map(max, turns)], pytest.approx([sum(t) / len(t) for t in turns]))


@pytest.mark.parametrize("strategy", ["optimal", "least-worst"])
@pytest.mark.parametrize("limit", [{"pool_only": True}, {"first": "111"}])
def test_a_proof_under_a_limit_is_no_proof_for_the_game(strategy, limit):
    game = game_of(knuthstudy.build(3, 4), knuthstudy.build(3, 4, strategy=strategy, **limit))
    assert findings.who_is_best(game).count("not proven") == 2 and findings.against_the_best(game) == ""


def test_many_holders_of_a_figure_are_counted():
    names = ["knuth", "most-parts", "expected-size", "entropy", "least-worst", "simple"]
    game = game_of(*(knuthstudy.build(3, 4, strategy=name) for name in names))
    assert findings.who_is_best(game).endswith("The least possible worst case is 4, by 5 of these 6 strategies.")


def test_least_worst_proves_the_worst_case_and_not_the_total():
    game = game_of(knuthstudy.build(3, 6, strategy="simple"), knuthstudy.build(3, 6, strategy="least-worst"))
    assert findings.against_the_best(game) == "The least possible worst case is 5 guesses."
    assert findings.who_is_best(game).startswith("The best total here, not proven to be the least,")
    assert findings.who_is_best(game).endswith("The least possible worst case is 5, by least-worst.")


@pytest.mark.parametrize(
    ("strategy", "origin", "bound"),
    [
        ("optimal", Origin("v", False, 150), "No total can be below 150."),
        ("optimal", Origin(), None),
        ("least-worst", Origin("v", False, 3), "No worst case can be below 3."),
    ],
    ids=["stopped", "version 1", "stopped least-worst"],
)
def test_a_tree_without_a_proof_is_not_called_the_least(strategy, origin, bound):
    trees = [knuthstudy.build(3, 4), knuthstudy.build(3, 4, strategy=strategy)]
    trees[1].origin = origin
    game = game_of(*trees)
    assert "without a proof" in findings.against_the_best(game_of(trees[1]))
    assert findings.against_the_best(game) == "" and game.entrants[1].name == f"{strategy} (unproven)"
    assert findings.who_is_best(game).count("not proven") == 2
    assert (f"(lower bound {origin.lower_bound})" in text_of(study_of(*trees))) == bool(bound)
    assert re.findall(r"No [^.]*\.", findings.who_is_best(game)) == [bound] * bool(bound)


@pytest.mark.parametrize(
    ("options", "proven", "stopped", "sentence"),
    [
        ({}, True, None, "No strategy always wins within 3 guesses, as a complete search has proven."),
        ({"pool_only": True, "first": "111"}, True, None, "No strategy that starts with 111 and plays only codes"),
        ({}, False, 1.0, "did not settle whether a strategy always wins within 3 guesses: it ran out of time."),
        ({"name": "lookahead"}, False, None, "it found no tree, which proves nothing."),
    ],
)
def test_a_study_without_a_tree_has_a_report(options, proven, stopped, sentence):
    rules = Rules(3, "1234")
    strategy = Strategy(**{"name": "optimal", "max_guesses": 3} | options)
    text = text_of(Study("Caps", [Result(rules, strategy, no_tree_row(rules, strategy, proven, stopped), None, False)]))
    assert text.count(sentence) == 2  # as the finding, and beside the grid
    assert ("\N{GREATER-THAN OR EQUAL TO} 4" in text) == (proven and not options)


def test_the_explorer_names_the_trees_that_it_leaves_out():
    trees = [knuthstudy.build(3, 4, strategy=name) for name in ("knuth", "simple", "entropy")]
    trees += [knuthstudy.build(*size) for size in [(2, 2), (3, 5), (2, 9)]]
    menu, left_out = explorer.explorer_of(games_of(study_of(*trees).results), len(trees[0]) + len(trees[2]) + 10)
    assert [tree["name"] for tree in menu] == [f"3{TIMES}4, knuth", f"3{TIMES}4, entropy", f"2{TIMES}2, knuth"]
    assert left_out == [f"3{TIMES}4 under simple", f"every tree of 3{TIMES}5 and 2{TIMES}9"]


def test_a_game_too_large_for_the_crib_sheet_and_the_explorer_says_so():
    tree = knuthstudy.build(9, 4, strategy="simple", first="111223344")
    text = text_of(study_of(tree))
    assert text.count("→") == len(tree.frame.filter(guess_count=2))
    assert "The third probes of this game are too many" in text
    assert "the explorer has none of the study" in text and f"every tree of 9{TIMES}4" in text


@pytest.mark.parametrize("game", [{"pegs": 1, "colors": 2}, {"pegs": 2, "colors": 35}, {"pegs": 10, "colors": 2}])
def test_a_single_tree_makes_a_report_and_the_same_one_each_time(game):
    study = study_of(tree := knuthstudy.build(**game))
    made = html_of(study)
    assert f"{tree.rules.secret_count:,} secrets in at most {tree.max_guesses} guesses".encode() in made
    assert made == html_of(study)


def test_the_picture_is_a_png(classic):
    assert classic.files[-1].read_bytes().startswith(b"\x89PNG")


def test_each_of_many_strategies_has_its_own_row_of_pools(read, variants):
    page, (game, *_) = read(variants), games_of(variants.results)
    rows = dict(rows_of(page, "#pools tbody tr"))
    assert len(rows) == 13 and [*rows] == [name for name, *_ in rows_of(page, "#strategies tbody tr")]
    for entrant in game.entrants:
        nodes = [node for tree in entrant.trees for node in tree.frame.select("guess_count", "pool_size").rows()]
        assert rows[entrant.name] == " ".join(map(str, dict(sorted(nodes)).values()))
    name = variants.trees[19].strategy.name  # two costs have it, and it is not HTML
    assert sum(row.startswith(f"{name}, sum of prices ") for row in rows) == 2


def test_seeds_are_one_row_with_their_spread(read, variants):
    page, totals = read(variants), [tree.total_guesses for tree in variants.trees[:8]]
    for table in ("#strategies", "#all"):
        (row,) = [row for row in rows_of(page, f"{table} tbody tr") if "random" in " ".join(row)]
        assert "knuth with random ties (8 seeds)" in row and f"{min(totals)}{DASH}{max(totals)}" in row
    spread = page.inner_text("#seeds")
    assert f"from {min(totals)}, with seed {totals.index(min(totals))}, to {max(totals)}" in spread
    assert f"With the usual ties, the total is {variants.trees[8].total_guesses}" in spread
    assert f"{min(totals) / 64:.3f}{DASH}{max(totals) / 64:.3f} on average" in page.inner_text("#finding")
    assert "First probe, with seed 0" in page.inner_text("header")
    assert "(seed 0)" in page.inner_text("header figcaption") and "(seed 0)" in page.inner_text("#crib")


def test_games_that_differ_only_in_other_rules_are_kept_apart(read, variants):
    page = read(variants)
    rows = {game: total for game, _, total, *_ in rows_of(page, "#grid tbody tr")}
    knuths = [tree for tree in variants.trees if tree.strategy == Strategy()]
    assert sorted(rows.values()) == sorted(str(tree.total_guesses) for tree in knuths) and len(rows) == 7
    assert f"3{TIMES}4 without repeats (0123, free probes)" in rows
    assert page.locator("#strategies h3").count() == 1 and page.locator("#growth").count() == 0


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"no_repeats": True, "free_probes": True}, "may not repeat. Any of the 64 arrangements may be played."),
        ({"no_leading_zero": True}, "may repeat. It does not start with 0. Only such codes may be played."),
        ({"secrets": ["012"]}, "is on a list of 1. Only such codes may be played. Knuth"),
        ({"secrets": ["012", "013"]}, f"The game is 3{TIMES}4 (2 listed secrets):"),
        ({"strategy": "entropy"}, "The strategy entropy draws the most information"),
    ],
)
def test_the_first_screen_states_the_rules_and_the_strategy(rules, words):
    assert words in text_of(study_of(knuthstudy.build(pegs=3, symbols="0123", **rules)))


@pytest.mark.parametrize(
    ("secrets", "words", "columns"),
    [
        (naive.all_codes(3, "1234")[5:40:2], "There are 64 first probes to compare, of which", 12),
        (["123456", "112345", "777121", "234567", "165517"], "too many", 1),
    ],
)
def test_a_list_without_symmetries_shows_few_of_its_first_probes(secrets, words, columns):
    game = game_of(tree := knuthstudy.build(secrets=secrets, free_probes=True))
    shown = first_probes.shown_of(game, every := first_probes.all_of(tree.rules))
    assert len(shown) == columns and tree.first in [opening.probe for opening in shown]
    assert words in findings.best_openings(tree.rules, every, shown)
    assert all(best in texts.values() for _, texts, best in first_probes.measures(game, shown))


def test_many_games_with_only_the_grids_strategies_are_not_compared_twice():
    trees = [knuthstudy.build(2, colors, strategy=name) for colors in range(2, 9) for name in ("knuth", "least-worst")]
    games = games_of(study_of(*trees, knuthstudy.build(2, 4, strategy="simple")).results)
    assert compared(games) == [games[0], games[2]] and compared(games[:6]) == games[:6]
