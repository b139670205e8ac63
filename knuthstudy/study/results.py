"""One case's result, and how a study's folder keeps it for the next run.

A finished tree speaks for itself. Any other search leaves a record beside the place of its tree.
"""

import time
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path

import msgspec

from knuthstudy.errors import BadInput, NoAnswer, NoTree
from knuthstudy.files import write_text
from knuthstudy.kernels.jit.version import SEARCH_VERSION
from knuthstudy.report.table import Result, Row, frame_of, no_tree_row, settings_row, tree_row
from knuthstudy.run import Run
from knuthstudy.solver.build import build_file
from knuthstudy.study.folder import RECORD_SUFFIX, check_free
from knuthstudy.study.plan import Case
from knuthstudy.tree.file import default_path
from knuthstudy.tree.table import POLARS_ERRORS
from knuthstudy.tree.tree import Tree, load


class Record(msgspec.Struct):
    """What a search that was stopped, or found no tree, left behind."""

    search: str | None  # the version that proved the row, which is an earlier one if the last attempt got no further
    row: Row
    attempt: tuple[str, float | None] | None = None  # that attempt's version, and the time limit that stopped it

    def row_of(self, tree: Tree) -> Row:
        """The tree's row, with the record's time limit only if the record is of this very result."""
        is_same = (self.search, _reached(self.row)) == (tree.origin.search, _reached(tree.stats()))
        return tree_row(tree, self.row["stopped_after"] if is_same else None)


def _reached(row: Row) -> int | None:
    """How far a search has come: its bound, or the total of one that proves none."""
    return row["lower_bound"] or row["total_guesses"]


def tree_path(case: Case, folder: Path) -> Path:
    """Where the search's tree goes."""
    return folder / default_path(case.rules, case.strategy).name


def result_of(case: Case, folder: Path, run: Run) -> Result:
    """The earlier result, if there is one and its tree verifies. Or else that of a new search."""
    with suppress(BadInput, NoAnswer):
        if result := earlier_result(case, folder):
            if result.tree is not None:
                result.tree.verify()
            return result
    return _new_result(case, tree_path(case, folder), replace(run, time_limit=case.time_limit))


def earlier_result(case: Case, folder: Path) -> Result | None:
    """What this version of the search gave for these settings, unless it was stopped and now has a longer limit."""
    rules, strategy, path = case.rules, case.strategy, tree_path(case, folder)
    with suppress(BadInput, OSError):
        tree = load(path) if path.exists() else None
        if tree is not None and (tree.rules, tree.strategy) != (rules, strategy):
            return None
        if tree is not None and _is_final(tree):
            return Result(rules, strategy, tree_row(tree), tree, True)
        record = read_record(path.with_suffix(RECORD_SUFFIX))
        row, (version, had) = record.row, record.attempt or (None, None)
        if version != SEARCH_VERSION or not settings_row(rules, strategy).items() <= row.items():
            return None
        if had is not None and had < (case.time_limit or inf):
            return None
        if tree is not None and had is not None:
            return Result(rules, strategy, record.row_of(tree), tree, True)
        if tree is None and row["file"] is None:
            return Result(rules, strategy, row, None, True)
    return None


def read_record(path: Path) -> Record:
    """The record in a file. Raises BadInput if there is none."""
    try:
        record = msgspec.json.decode(path.read_bytes(), type=Record)
        (record.row,) = frame_of([record.row]).to_dicts()  # which checks the values, and adds any missing column
    except (OSError, msgspec.DecodeError, *POLARS_ERRORS) as error:
        raise BadInput(f"{path} is not the record of a search. Delete it, and run the study again.") from error
    return record


def _new_result(case: Case, path: Path, run: Run) -> Result:
    rules, strategy, limit, started = case.rules, case.strategy, run.time_limit, time.monotonic()
    check_free(path)
    check_free(record_path := path.with_suffix(RECORD_SUFFIX))
    inherited = _inherited(case, path)
    try:
        build_file(rules, strategy, path, run)
    except NoTree as answer:
        limit = limit if not answer.proven and time.monotonic() - started >= (limit or inf) else None
        tree, row = None, no_tree_row(rules, strategy, answer.proven, limit)
    else:
        tree = load(path)  # read back, so that a long study holds no tree in memory
        is_own = tree.origin.search == SEARCH_VERSION and _reached(tree.stats()) != inherited
        row = tree_row(tree, limit if is_own and not tree.origin.finished else None)
    if tree is not None and _is_final(tree):
        record_path.unlink(missing_ok=True)
    else:
        record = Record(SEARCH_VERSION if tree is None else tree.origin.search, row, (SEARCH_VERSION, limit))
        write_text(record_path, [msgspec.json.encode(record).decode(), "\n"])
    return Result(rules, strategy, row, tree, False)


def _inherited(case: Case, path: Path) -> int | None:
    """How far the tree at the path has come, unless a study took it there under a shorter limit."""
    reached = None
    with suppress(BadInput):
        if path.is_file() and ((tree := load(path)).rules, tree.strategy) == (case.rules, case.strategy):
            reached = _reached(tree.stats())
            had = read_record(path.with_suffix(RECORD_SUFFIX)).row_of(tree)["stopped_after"]
            if had and had < (case.time_limit or inf):
                return None
    return reached


def _is_final(tree: Tree) -> bool:
    return tree.origin.search == SEARCH_VERSION and tree.origin.finished
