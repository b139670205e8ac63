"""The report's explorer, in a browser."""

import naive
import pytest

ALL_GAMES = """codes => codes.map(code => {
    const field = document.getElementById("secret");
    field.value = code;
    field.dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("#turns li:not(.ahead) .code")].map(probe => probe.textContent);
})"""
TIMES = "\N{MULTIPLICATION SIGN}"


def probes_on(page):
    return page.locator("#turns li:not(.ahead) .code").all_text_contents()


def submit(page, text):
    page.fill("#secret", text)
    page.press("#secret", "Enter")


def test_clicking_replies_walks_down_and_back(page):
    for reply in ("1,0", "0,1", "1,2"):
        page.click(f'[data-reply="{reply}"]')
    assert probes_on(page) == ["1122", "1344", "3526", "1462"]
    assert "7 secrets fit" in page.inner_text("#state") and "1462 cannot be the secret" in page.inner_text("#state")
    assert "3632" in page.locator("#pool .code").all_text_contents()
    page.click('[data-reply="1,1"]')
    page.click('[data-reply="4,0"]')
    assert page.inner_text("#state") == "The secret is 3632, found in 5 guesses."
    assert page.input_value("#secret") == "3632"
    page.click("#back", click_count=3)
    assert probes_on(page) == ["1122", "1344", "3526"] and page.input_value("#secret") == ""
    page.click("#restart")
    assert probes_on(page) == ["1122"] and page.is_disabled("#back")


def test_typing_any_secret_shows_its_game(page, classic):
    assert page.evaluate(ALL_GAMES, naive.all_codes(4, "123456")) == classic.trees[0].games()["probes"].to_list()


def test_a_typed_secret_is_kept_across_trees_where_it_is_one(page, classic):
    page.fill("#secret", "[3, 6, 3, 2]")
    page.select_option("#tree", label=f"4{TIMES}6, most-parts")
    assert probes_on(page) == [step.probe for step in classic.trees[1].trace("3632")]
    page.select_option("#tree", label=f"2{TIMES}3, knuth")
    assert len(probes_on(page)) == 1 and "Give 2 of the symbols 123." in page.inner_text("#complaint")


def test_the_board_follows_the_menu_after_the_browsers_back(page):
    page.select_option("#tree", label=f"4{TIMES}6, optimal")
    page.goto("about:blank")
    page.go_back()
    page.type("#secret", "3632")
    assert page.input_value("#tree") == f"4{TIMES}6, optimal" and probes_on(page)[0] == "1123"


def test_a_double_click_or_a_held_key_is_one_turn(page):
    page.dblclick('[data-reply="0,1"]')
    assert probes_on(page) == ["1122", "2344"]
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert len(probes_on(page)) == 3


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("7777", "“7777” is not a secret"), ("<i>7", "“<i>7” is not a secret"), ("12", "“12”"), (" ", "Type a secret")],
)
def test_a_bad_secret_leaves_no_game_on_the_board(page, text, complaint):
    submit(page, "6666")
    assert probes_on(page)[-1] == "6666"
    submit(page, text)
    assert page.inner_text("#complaint").startswith(complaint)
    assert page.inner_text("#complaint").endswith(" Give 4 of the symbols 123456.")
    assert probes_on(page) == ["1122"] and page.input_value("#secret") == text


def test_the_board_follows_each_key(page):
    seen = []
    for key in "12345":
        page.type("#secret", key)
        seen.append((probes_on(page)[-1], bool(page.inner_text("#complaint"))))
    assert seen == [*[("1122", False)] * 3, ("1234", False), ("1122", True)]


def test_back_stays_under_the_finger_on_a_phone(read, classic):
    page = read(classic, width=360)
    page.fill("#secret", "3632")
    page.locator("#back").scroll_into_view_if_needed()
    box = page.locator("#back").bounding_box()
    for left in (5, 4, 3, 2, 1, 1):
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
        assert (len(probes_on(page)), page.locator("#back").bounding_box()) == (left, box)


@pytest.mark.parametrize("button", ["restart", "back"])
def test_the_focus_stays_on_a_button_that_leads_to_the_start(page, button):
    page.click('[data-reply="1,0"]')
    for _ in range(2):
        page.press(f"#{button}", "Enter")
        assert probes_on(page) == ["1122"] and page.evaluate("document.activeElement.id") == button


def test_each_symbol_has_its_own_colour(page):
    page.fill("#secret", "3632")
    pegs = page.locator("#turns b").evaluate_all("all => all.map(b => [b.textContent, b.style.background])")
    assert len({*map(tuple, pegs)}) == len({color for _, color in pegs}) == 6


def test_every_tree_of_other_rules_plays_its_own_games(read, variants):
    page = read(variants)
    seeds = [tree for tree in variants.trees if tree.strategy.seed is not None]
    offered = {seeds[0], min(seeds, key=lambda tree: tree.total_guesses)}
    trees = [tree for tree in variants.trees if tree in offered or tree not in seeds]
    assert len(set(page.locator("#tree option").all_text_contents())) == len(trees)
    assert f"knuth with random ties ({8 - len(offered)} of 8 seeds)" in page.inner_text("#left-out")
    for index, tree in enumerate(trees):
        page.select_option("#tree", index=index)
        games = tree.games()
        assert page.evaluate(ALL_GAMES, games["secret"].to_list()) == games["probes"].to_list()


def test_a_reply_of_blacks_only_has_no_whites(read, variants):
    page = read(variants)
    labels = page.locator("#replies .marks").evaluate_all("all => all.map(marks => marks.ariaLabel)")
    assert labels == ["0 blacks", "1 black", "2 blacks", "3 blacks"]
    assert "white" not in page.inner_text("header") + page.inner_text("#crib")


@pytest.mark.parametrize(
    ("game", "text", "advice"),
    [
        ("free probes", "112", "Give 3 different symbols of 0123."),
        ("no leading zero", "012", "and do not start with 0."),
        ("listed secrets", "100", "Give a code from its list of 22 secrets."),
    ],
)
def test_a_code_that_is_no_secret_is_explained_by_the_rules(read, variants, game, text, advice):
    page = read(variants)
    page.select_option("#tree", label=page.locator("#tree option", has_text=game).first.inner_text())
    submit(page, text)
    assert page.inner_text("#complaint").endswith(advice) and len(probes_on(page)) == 1
