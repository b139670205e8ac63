"""The search's version follows its logic and nothing else."""

from pathlib import Path

import pytest

import knuthstudy
from knuthstudy.kernels.jit.version import SEARCH_MODULES, logic_of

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


def test_the_version_covers_every_file_of_the_search():
    package = Path(knuthstudy.__file__).parent
    paths = [path for folder in ("kernels", "solver") for path in (package / folder).rglob("[a-z]*.py")]
    modules = {".".join(path.relative_to(package).with_suffix("").parts) for path in paths}
    assert modules - set(SEARCH_MODULES) <= {
        "solver.estimate",
        "solver.exact.probe_totals",
    }  # whose results are never stored
