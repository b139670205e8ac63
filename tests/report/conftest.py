"""Reports, each made once, and a browser to read them in."""

import shutil

import naive
import pytest

import knuthstudy

TITLE = '</title><img src=x onerror="document.body.remove()"> {{ 7*7 }} $\\x$ & é'
COST_NAME = "</script><img/src=x/onerror=document.body.remove()>$\\x$"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def classic(tmp_path_factory):
    """A study that leads with Knuth's 4x6 tree."""
    strategies = ["knuth", "most-parts", "simple", "optimal", {"strategy": "least-worst", "max_guesses": 4}]
    more = [{"first": "shapes"}, {"games": "2-3x2-4"}, {"games": "2x3", "first": "<b>"}]
    return knuthstudy.run_study(tmp_path_factory.mktemp("classic"), title=TITLE, strategies=strategies, also=more)


@pytest.fixture(scope="session")
def variants(tmp_path_factory):
    """A study of 13 strategies under blacks only, and of games that differ from it only in their other rules."""
    priced = ["knuth", "most-parts", "expected-size", "entropy"]
    strategies = [
        {"strategy": "knuth", "ties": "random", "seed": "0-7"},
        *priced,
        *({"strategy": name, "ties": "lowest"} for name in priced),
        "simple",
        "least-worst",
        knuthstudy.Cost(COST_NAME, lambda sizes: sizes**3),
        knuthstudy.Cost(COST_NAME, lambda sizes: sizes**4),
    ]
    size, codes = {"pegs": 3, "symbols": "0123"}, naive.all_codes(3, "0123")
    others = [
        {},
        {"no_repeats": True},
        {"no_repeats": True, "free_probes": True},
        {"no_repeats": True, "no_leading_zero": True},
        {"secrets": codes[::3]},
        {"secrets": codes[1:23]},
    ]
    also = [{"games": [size | rules for rules in others]}]
    folder = tmp_path_factory.mktemp("variants")
    return knuthstudy.run_study(folder, games=[size | {"blacks_only": True}], strategies=strategies, also=also)


@pytest.fixture(scope="module")  # no longer, since its event loop would be in the way of other tests
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for a module's tests, since a new one takes longer than most of them."""
    return browser.new_page(offline=True, has_touch=True)


@pytest.fixture
def read(tab):
    """Opens a study's report, which must raise no error and ask for no other file."""
    errors, requests = [], []
    listeners = {"pageerror": lambda error: errors.append(error), "request": lambda asked: requests.append(asked.url)}
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened(study, width=1280):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 720})
        tab.emulate_media(media="null", color_scheme="light", forced_colors="none")
        tab.goto(next(path for path in study.files if path.suffix == ".html").as_uri())
        return tab

    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert errors == [] and all(address.endswith("/report.html") for address in requests)


@pytest.fixture
def page(read, classic):
    """The classic study's report."""
    return read(classic)
