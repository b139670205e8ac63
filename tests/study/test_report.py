import shutil

import naive
import pytest

import knuthstudy
from knuthstudy.study import findings, report
from knuthstudy.tree.file import Origin

TITLE = '</title><img src=x onerror="document.body.remove()"> {{ 7*7 }} $\\x$ & é'
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    more = [{"first": "shapes"}, {"games": "2-3x2-4"}, {"games": "2x3", "first": "<b>"}]
    strategies = ["knuth", "most-parts", "optimal"]
    return knuthstudy.run_study(tmp_path_factory.mktemp("study"), title=TITLE, strategies=strategies, also=more)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def page(browser, study):
    """The report, which must raise no error and ask for no other file."""
    page, events, address = browser.new_page(offline=True), [], study.files[1].as_uri()
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: events.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert events == [address]


def probes_on(page):
    return page.locator("#turns li:not(.ahead) .code").all_text_contents()


def rows_of(page, selector):
    return [
        [cell.strip() for cell in row.locator("th, td").all_text_contents()] for row in page.locator(selector).all()
    ]


def test_the_finding_comes_first_with_its_histogram(page):
    assert "each of the 1,296 secrets in at most 5 guesses, and takes 4.476" in page.inner_text("#finding")
    assert "the optimum saves 176 of 5,801" in page.inner_text("header")
    assert {"6", "62", "533", "694"} <= set(page.locator("header svg text").all_text_contents())


def test_the_tables_hold_the_trees_figures(page):
    assert rows_of(page, "#strategies tbody tr") == [
        ["optimal", "1123", "5,625", "4.340", "6", "\N{EN DASH}"],
        ["most-parts", "1123", "5,668", "4.373", "6", "+0.76%"],
        ["knuth", "1122", "5,801", "4.476", "5", "+3.13%"],
    ]
    measures = {name: values for name, *values in rows_of(page, "#openings tfoot tr")}
    assert page.locator("#openings tbody tr").count() == 14
    assert measures["Largest part"] == ["625", "317", "256", "276", "312"]
    assert measures["Total by knuth"] == ["6,564", "5,905", "5,801", "5,803", "5,803"]
    assert "From 2\N{MULTIPLICATION SIGN}2 to 4\N{MULTIPLICATION SIGN}6" in page.inner_text("#growth")


def test_the_users_text_stays_text(page):
    assert page.title() == page.inner_text("h1") == TITLE
    assert "first='<b>': '<b>' is not a code" in page.inner_text("#failures")


def test_clicking_replies_walks_down_and_back(page):
    for reply in ("1,0", "0,1", "1,2"):
        page.click(f'[data-reply="{reply}"]')
    assert probes_on(page) == ["1122", "1344", "3526", "1462"]
    assert "7 codes fit" in page.inner_text("#state") and "1462 cannot be the secret" in page.inner_text("#state")
    assert "3632" in page.locator("#pool .code").all_text_contents()
    page.click('[data-reply="1,1"]')
    page.click('[data-reply="4,0"]')
    assert page.inner_text("#state") == "The secret is 3632, found in 5 guesses."
    for _ in range(3):
        page.click("#back")
    assert probes_on(page) == ["1122", "1344", "3526"]
    page.click("#restart")
    assert probes_on(page) == ["1122"] and page.is_disabled("#back")


def test_typing_any_secret_shows_its_game(page, study):
    shown = page.evaluate(
        """codes => codes.map(code => {
            const field = document.getElementById("secret");
            field.value = code;
            field.dispatchEvent(new Event("input"));
            return [...document.querySelectorAll("#turns li:not(.ahead) .code")].map(probe => probe.textContent);
        })""",
        naive.all_codes(4, "123456"),
    )
    assert shown == study.trees[0].games()["probes"].to_list()


def test_a_typed_secret_is_kept_across_trees_and_a_bad_one_is_explained(page, study):
    page.fill("#secret", "[3, 6, 3, 2]")
    page.select_option("#tree", label="4\N{MULTIPLICATION SIGN}6, most-parts")
    assert probes_on(page) == [step.probe for step in study.trees[1].trace("3632")]
    page.fill("#secret", "<i>7")
    page.press("#secret", "Enter")
    assert page.inner_text("#complaint") == "“<i>7” is not a code: give 4 of the symbols 123456."


def test_each_symbol_has_its_own_colour(page):
    page.fill("#secret", "3632")
    pegs = page.locator("#turns b").evaluate_all("all => all.map(b => [b.textContent, b.style.background])")
    assert len({*map(tuple, pegs)}) == len({color for _, color in pegs}) == 6


@pytest.mark.parametrize("width", [360, 768, 1280])
def test_nothing_is_wider_than_the_screen(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_pools_are_those_that_the_games_meet():
    tree = knuthstudy.build(3, 5)
    met = [[step.pool_size for step in tree.trace(secret)] for secret in naive.all_codes(3, "12345")]
    turns = [[sizes[turn] for sizes in met if len(sizes) > turn] for turn in range(tree.max_guesses)]
    assert findings.pools(tree) == ([*map(max, turns)], pytest.approx([sum(t) / len(t) for t in turns]))


def test_only_an_unlimited_exact_search_is_called_the_optimum():
    trees = [knuthstudy.build(3, 4, strategy="optimal", pool_only=True), knuthstudy.build(3, 4)]
    compared = findings.comparisons(trees)
    assert "not proven optimal" in findings.ranking(compared[0])
    assert findings.against_optimum(trees[1], compared) == ""


@pytest.mark.parametrize("origin", [Origin("v", False, 150), Origin()], ids=["stopped", "version 1"])
def test_a_tree_without_a_proof_is_not_called_the_optimum(origin):
    trees = [knuthstudy.build(3, 4), knuthstudy.build(3, 4, strategy="optimal")]
    trees[1].origin = origin
    compared = findings.comparisons(trees)
    assert findings.against_optimum(trees[0], compared) == ""
    assert "optimal (unproven)" in findings.ranking(compared[0]) and "not proven" in findings.ranking(compared[0])
    assert ("No total can be below 150." in findings.ranking(compared[0])) == bool(origin.lower_bound)


@pytest.mark.parametrize("game", [{"pegs": 1, "colors": 2}, {"pegs": 2, "colors": 35}, {"pegs": 6, "colors": 6}])
def test_a_single_tree_makes_a_report_and_the_same_one_each_time(game):
    tree = knuthstudy.build(**game)
    html = report.page("One tree", [tree], []).decode()
    assert f"{tree.rules.secret_count:,} secrets in at most {tree.max_guesses} guesses" in html
    assert ('id="explorer"' in html) == (len(tree) <= report.EXPLORED_NODES)
    assert html == report.page("One tree", [tree], []).decode()


def test_the_picture_is_a_png(study):
    assert study.files[2].read_bytes().startswith(b"\x89PNG")
