"""Digests of the search's logic, which leave out its wording and layout. They need no Numba."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]

# Python's own tokens and syntax trees differ between its versions, and take several times as long to make.
_COMMENT_OR_STRING = re.compile(r"""#.*|\"\"\"(?s:.*?)\"\"\"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")
_PROSE = re.compile(r"\((?:[fr]?\$)+\)|(?:[fr]?\$)+")
_TUNING = re.compile(r"(\w+_(SECONDS|BYTES|BYTES_PER_CODE)[,=])+(?<==)")  # constants of waiting and of the memory check
_IMPORT = re.compile(r"^ *(?:lazy)?fromknuthstudy\.([\w.]+?)import\(?([\w,]+)", re.MULTILINE)


def _without_wording(found: re.Match[str]) -> str:
    """Drops a comment, and puts $ for a string with a space in it. The other strings are names."""
    text = found[0]
    if text.startswith("#"):
        return ""
    return "$" if " " in text or text.startswith('"""') else text


def logic_of(source: str) -> str:
    """The source's statements, one per line, with their indentation and no other space, comment, prose or tuning."""
    statements, statement, depth = [], "", 0
    for line in _COMMENT_OR_STRING.sub(_without_wording, source).splitlines():
        words = "".join(line.split())
        if not depth:
            statement = " " * (len(line) - len(line.lstrip()))
        elif words.startswith((")", "]", "}")):
            statement = statement.removesuffix(",")
        statement += words
        depth += sum(map(words.count, "([{")) - sum(map(words.count, ")]}"))
        if not depth and statement.strip() not in ("", "$"):
            statements.append(statement)
    return _PROSE.sub("$", "\n".join(line for line in statements if not _TUNING.match(line)))


@cache
def _logic(module: str) -> str:
    path = _PACKAGE / f"{module.replace('.', '/')}.py"
    return logic_of(path.read_text("utf-8")) if path.is_file() else ""


def imported_by(modules: Iterable[str], within: str) -> list[str]:
    """The modules and all that they import, among those that match a pattern. No stray file is ever imported."""
    found, waiting = set(), list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and re.match(within, module) and _logic(module):
            found.add(module)
            for source, names in _IMPORT.findall(_logic(module)):
                waiting += [source] if _logic(source) else [f"{source}.{name}" for name in names.split(",")]
    return sorted(found)


def digest(modules: Iterable[str], *more: object) -> str:
    """A digest of the modules' logic, and of any further values."""
    return hashlib.sha256(repr([*map(_logic, modules), *more]).encode()).hexdigest()[:16]


# All that can change a tree or a bound. How kernels are compiled and where tasks run cannot.
SEARCH_MODULES = imported_by(
    ["solver.one_step", "solver.exact.search"], r"(solver|rules|kernels(?!\.jit\.(compiling|version)))\."
)
SEARCH_VERSION = digest(SEARCH_MODULES)  # results are mixed or reused only within one version
