"""The search's version follows its logic and nothing else."""

import runpy
import shutil
from pathlib import Path

import pytest

import knuthstudy
from knuthstudy.kernels.jit.version import SEARCH_MODULES, SEARCH_VERSION, imported_by, logic_of

PACKAGE = Path(knuthstudy.__file__).parent
SOURCE = '''"""A module."""

def check(state, size):
    """Refuses a size."""
    if size > state["most"]:  # too large
        raise BadInput(f"A pool of {size} is too large.")
    return pick(size, "#")
'''


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("too large", 'it\'s \\"big\\" (very'),
        ('    """Refuses a size."""\n', ""),
        ("Refuses a size.", "Refuses.\n\n    At length.\n    "),
        (
            'f"A pool of {size} is too large."',
            '\n            "That pool "\n            f"has {size:,} codes.",\n        ',
        ),
        ('(size, "#")', '(\n        size,  # why\n        "#",\n    )'),
    ],
)
def test_wording_and_layout_are_not_logic(old, new):
    assert old in SOURCE
    assert logic_of(SOURCE.replace(old, new)) == logic_of(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"), [(">", ">="), ('"most"', '"least"'), ("    return", "        return"), ('"#")', '"#", 1)')]
)
def test_an_operator_a_field_or_an_indent_is_logic(old, new):
    assert logic_of(SOURCE.replace(old, new)) != logic_of(SOURCE)


def version_after(tmp_path, file, old, new):
    """The search's version in a copy of the package, with one edit."""
    copy = shutil.copytree(PACKAGE, tmp_path / "knuthstudy", ignore=shutil.ignore_patterns("__pycache__"))
    source = (copy / file).read_text()
    assert old in source
    (copy / file).write_text(source.replace(old, new, 1))
    return runpy.run_path(copy / "kernels/jit/version.py")["SEARCH_VERSION"]


@pytest.mark.parametrize(
    "file",
    ["rules/scoring.py", "rules/code_list.py", "rules/costs.py", "kernels/jit/lanes.py", "solver/exact/trials.py"],
)
def test_what_can_change_a_tree_or_a_bound_changes_the_version(tmp_path, file):
    assert version_after(tmp_path, file, "    return ", "    return -") != SEARCH_VERSION


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("workers/dask.py", "FETCHERS = ", "FETCHERS = 1 + "),
        ("workers/checkpoint.py", "MOST_SNAPSHOTS = ", "MOST_SNAPSHOTS = 1 + "),
        ("run.py", "least_allowance: int = ", "least_allowance: int = 1 + "),
        ("solver/task.py", "TASK_BYTES_PER_CODE = ", "TASK_BYTES_PER_CODE = 1 + "),
        ("solver/estimate.py", "    return ", "    return -"),
        ("kernels/jit/compiling.py", "[:8]", "[:9]"),
        ("text/turns.py", "    return ", "    return -"),
    ],
)
def test_nothing_else_does(tmp_path, file, old, new):
    assert version_after(tmp_path, file, old, new) == SEARCH_VERSION


def test_the_version_covers_every_file_of_the_search():
    paths = [path for folder in ("kernels", "solver/exact") for path in (PACKAGE / folder).rglob("[a-z]*.py")]
    modules = {".".join(path.relative_to(PACKAGE).with_suffix("").parts) for path in paths}
    never_stored = {"kernels.ranking", "solver.exact.probe_totals"}
    assert modules - set(SEARCH_MODULES) <= {"kernels.jit.compiling", "kernels.jit.version", *never_stored}


def test_a_lazy_import_counts():
    assert "solver.exact.search" in imported_by(["solver.build"], "solver")
