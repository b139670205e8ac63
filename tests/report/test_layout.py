"""The report on screens of any width, in any colours, and on paper."""

import io
import re

import pytest
from PIL import Image, ImageStat

pypdfium2 = pytest.importorskip("pypdfium2")

# The tables' cells that are hidden, cut off, or too narrow for their text. A bar on a line of its own has no heading.
OUT_OF_SIGHT = """() => [...document.querySelectorAll("th, td:not(.part)")].filter(cell => {
    const [box, frame] = [cell, cell.closest("section")].map(each => each.getBoundingClientRect());
    const isCut = box.left < frame.left - 1 || box.right > frame.right + 1 || cell.scrollWidth > cell.clientWidth + 1;
    return !cell.matches("th.bar, th.hardest") && (isCut || !cell.checkVisibility());
}).map(cell => cell.textContent)"""


def printed(page, paper):
    """The text of each sheet, without its spaces."""
    sheets = pypdfium2.PdfDocument(page.pdf(format=paper))
    return [squeezed(sheet.get_textpage().get_text_bounded()) for sheet in sheets]


def squeezed(text):
    return re.sub(r"[\s\x02-]", "", text)  # PDFium marks a hyphen at a line's end with \x02


def greys(element):
    return Image.open(io.BytesIO(element.screenshot())).convert("L")


@pytest.mark.parametrize("study", ["classic", "variants"])
def test_tables_are_whole_at_every_width(read, request, study):
    page = read(request.getfixturevalue(study))
    page.click("summary")
    for width in (320, 360, 545, 704, 705, 768, 957, 991, 1055, 1056, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(OUT_OF_SIGHT) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_bars_have_one_scale_and_pools_one_line(read, classic, variants):
    widths = "all => all.map(each => each.offsetWidth)"
    for study, width in [(variants, 360), (classic, 360), (classic, 970)]:
        columns = read(study, width).locator(".part").evaluate_all(widths)
        assert max(columns) - min(columns) <= 1
    tops = read(classic, 970).locator(".turnwise thead span").evaluate_all("all => all.map(each => each.offsetTop)")
    assert len(tops) == 9 and len(set(tops)) == 1


def test_the_first_screen_of_a_phone_names_the_game_and_the_finding(read, classic):
    page = read(classic, width=360)
    assert "4\N{MULTIPLICATION SIGN}6: a secret has 4 pegs from 6 colours" in page.inner_text("#game")
    game, finding = (page.locator(name).bounding_box() for name in ("#game", "#finding"))
    assert game["y"] < finding["y"] < 560 - finding["height"]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_everything_is_printed_and_headings_stay_with_their_tables(page, paper):
    sheets = printed(page, paper)
    for row in page.locator("tr:not(.ranked tr)").all_text_contents():
        assert any(squeezed(row) in sheet for sheet in sheets), row
    for words in [
        ("Strategies side by side", "Over optimum", "+32.82%", "for 2 secrets", "Each bar divides"),
        ("How many guesses are enough?", "Least possible"),
        ("Walk the tree", "What is the reply to 1122?", "208 secrets"),
        ("The first probe", "Largest part 625 317 256 276 312", "Worst by knuth 6 6 5 6 6"),
        ("How the pool shrinks", "before guess", "1,296 625 256 108 32 6 4 2 1"),
        ("More pegs, more colours", "The worst case, under knuth", "2 pegs"),
        ("trees behind this page", "5,801 4.4761"),
    ]:
        assert any(all(squeezed(each) in sheet for each in words) for sheet in sheets), words
    (crib,) = [sheet for sheet in sheets if "Cribsheet" in sheet]
    assert crib.count("→") == page.locator("#crib .card div").count() and "behindthispage" not in crib


def test_the_grid_stays_with_its_heading_wherever_the_page_ends(page):
    filler = 'content: ""; display: block; height: 225mm'  # leaves room for the heading and its text alone
    page.add_style_tag(content=f"#grid {{ break-before: page }} #grid::before {{ {filler} }}")
    assert any("Howmanyguessesareenough?" in sheet and "Leastpossible" in sheet for sheet in printed(page, "A4"))


def test_the_crib_sheet_prints_alone_on_one_page(page):
    page.evaluate("window.print = () => {}; null")
    page.click("#print-crib")
    (sheet,) = printed(page, "Letter")
    assert sheet.startswith("Cribsheet") and sheet.count("→") == page.locator("#crib .card div").count()
    assert page.evaluate("document.body.className") == ""


@pytest.mark.parametrize(
    ("scheme", "forced", "automatic"),
    [("dark", "none", False), ("dark", "active", False), ("light", "active", False), ("light", "none", True)],
)
def test_marks_differ_and_counts_show_in_any_colours(page, scheme, forced, automatic):
    page.emulate_media(color_scheme=scheme, forced_colors=forced)
    session = page.context.new_cdp_session(page)
    if automatic:
        session.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    black, white = (greys(page.locator(f'[data-reply="1,1"] .{kind}')) for kind in ("black", "white"))
    counts = [page.locator("header svg text", has_text="694"), page.locator("#openings td", has_text="625").first]
    extremes = [ImageStat.Stat(greys(count)).extrema[0] for count in [*counts, page.locator("#replies button").first]]
    button = greys(page.locator("form button"))
    extremes.append(button.crop((20, 14, 60, 24)).getextrema())  # within its label
    session.detach()
    assert black.getpixel((6, 6)) < 40 and white.getpixel((6, 6)) > 215
    assert all(lightest - darkest > 130 for darkest, lightest in extremes)
