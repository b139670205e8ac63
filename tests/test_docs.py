"""Runs the examples in the README and the docs: each page from top to bottom, in an empty folder."""

import doctest
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import knuthstudy
from knuthstudy.cli.dispatch import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^```(console|pycon)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def matches(expected, output):
    """Whether the output is the expected lines, among which a line `...` stands for any lines."""
    lines = [r"(?:.*\n)*" if line == "..." else re.escape(line) + r" *\n" for line in expected.rstrip().splitlines()]
    return re.fullmatch("".join(lines) + r"\s*", output + "\n") is not None


def outcome(line, cli, command):
    """A line's status, output and errors. A plain command runs in this process, which is much quicker."""
    if line.startswith("knuthstudy ") and not re.search(r"[|<>;&$*#]", re.sub(r"\"[^\"]*\"|'[^']*'", "", line)):
        return cli(line.removeprefix("knuthstudy "))
    script = f'knuthstudy() {{ {shlex.join(command)} "$@"; }}\n{line}'
    done = subprocess.run(["sh", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout, done.stderr


def check_console(block, cli, command):
    for line, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.replace("\\\n", ""), re.M):
        status, out, err = outcome(line, cli, command)
        # A page may leave out the remarks of a command that succeeds, but never a complaint.
        shown = [out + err, err + out] if status else [out, out + err, err + out]
        assert any(matches(expected, text) for text in shown), f"$ {line}\n{out}{err}"
        assert status == 0 or expected.strip() != "...", f"$ {line}\n{err}"


def check_pycon(block, names, page):
    test, report = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0), []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert runner.run(test, out=report.append, clear_globs=False).failed == 0, "".join(report)
    names.update(test.globs)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, cli, command):
    names = {}
    for language, block in examples(page):
        if language == "console":
            check_console(block, cli, command)
        else:
            check_pycon(block, names, page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_manual_is_short():
    pages = list(ROOT.glob("docs/*.md"))
    assert len(pages) <= 12
    assert sum(len(page.read_text("utf-8").split()) for page in pages if page.name != "results.md") <= 18_000


def test_every_command_and_public_name_is_in_its_overview():
    commands, python = ((ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "python.md"))
    assert [name for name in COMMANDS if not re.search(rf"`{name}\b", commands)] == []
    assert [name for name in knuthstudy.__all__ if not re.search(rf"`{name}\b", python)] == []
