"""Carrying out a study: a tree for each case, a table of them all, and the report."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple, Unpack

import polars as pl

from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.kernels.version import SEARCH_VERSION
from knuthstudy.keywords import check_type
from knuthstudy.rules.game import Rules, make_rules
from knuthstudy.rules.openings import openings_of
from knuthstudy.rules.strategy import Strategy, make_strategy
from knuthstudy.solver.build import build_file
from knuthstudy.solver.run import Run
from knuthstudy.study.plan import OWN, SHAPES, Case, StudyKeywords, StudyPlan, make_plan
from knuthstudy.tree.atomic import PathLike, check_writable, expanded, replacing
from knuthstudy.tree.file import default_path
from knuthstudy.tree.tree import Tree, load
from knuthstudy.wording import setting

TABLE_FILE, PAGE_FILE, PICTURE_FILE = "study.parquet", "report.html", "report.png"
OFTEN_NULL: dict[str, Any] = {"guess_cap": pl.Int64, "width": pl.Int64, "proven": pl.Boolean, "lower_bound": pl.Int64}


class Success(NamedTuple):
    """A case's tree, and how it was come by."""

    tree: Tree
    how: Literal["built", "reused"]


class Failure(NamedTuple):
    """A case without a tree: its options for `build`, and why."""

    case: str
    reason: str


@dataclass
class Study:
    """The trees of a study, the cases that failed, and the files written beside the trees."""

    title: str
    trees: list[Tree] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    @property
    def frame(self) -> pl.DataFrame:
        """One row a tree."""
        return pl.DataFrame([_row(tree) for tree in self.trees], schema_overrides=OFTEN_NULL)


Listener = Callable[[Study, Success | Failure], None]


def run_study(
    out: PathLike = "outputs", jobs: int | None = None, report: bool = True, **plan: Unpack[StudyKeywords]
) -> Study:
    """Runs the study that the keys of `[study]` describe, or else the standard one, in the folder `out`."""
    check_type("report", report, [bool])
    return carry_out(make_plan(plan), expanded(out), report, Run(jobs), lambda *_: None)


def carry_out(plan: StudyPlan, folder: Path, report: bool, run: Run, tell: Listener) -> Study:
    """Runs every case, tells of each as it ends, and writes the results."""
    study = Study(plan.title)
    if report and not (find_spec("jinja2") and find_spec("matplotlib")):
        raise BadInput(
            'The report needs the extra `report`: run pip install ".[report]" in the checkout, '
            f"or use {setting('report', False)}."
        )
    if folder == Path("-"):
        raise BadInput("A study writes several files, and so cannot go to standard output. Give a folder.")
    for name in (TABLE_FILE, PAGE_FILE, PICTURE_FILE) if report else (TABLE_FILE,):
        check_writable(folder / name)
    for outcome in _outcomes(plan.cases, folder, run):
        if isinstance(outcome, Success):
            study.trees.append(outcome.tree)
        else:
            study.failures.append(outcome)
        tell(study, outcome)
    if study.trees:
        _write(study, folder, report)
    return study


def _outcomes(cases: list[Case], folder: Path, run: Run) -> Iterator[Success | Failure]:
    """One outcome for each different tree."""
    seen: set[tuple[Rules, Strategy]] = set()
    for case in (each for asked in cases for each in _by_shape(asked)):
        try:
            rules = make_rules(**case.game)
            strategy = make_strategy(rules, **case.strategy, first=None if case.first == OWN else case.first)
            if (rules, strategy) not in seen:
                seen.add((rules, strategy))
                path = folder / default_path(rules, strategy).name
                run.watcher.begin(f"Tree {len(seen):,}, {path.stem}", case.time_limit)
                yield _tree_for(rules, strategy, path, replace(run, time_limit=case.time_limit))
        except (BadInput, NoAnswer, MemoryError) as error:
            yield Failure(str(case), str(error) or "There is not enough memory.")


def _by_shape(case: Case) -> list[Case]:
    """The case for each first probe that it stands for. One without a game is left to fail in its turn."""
    with suppress(BadInput):
        if case.first == SHAPES:
            return [case._replace(first=opening.probe) for opening in openings_of(make_rules(**case.game))]
    return [case]


def _tree_for(rules: Rules, strategy: Strategy, path: Path, run: Run) -> Success:
    """The file's tree if this search finished it, with these settings, and it verifies. Or else a new one."""
    with suppress(BadInput, NoAnswer):
        tree = load(path)
        is_current = tree.origin.search == SEARCH_VERSION and tree.origin.finished
        if is_current and (tree.rules, tree.strategy) == (rules, strategy):
            tree.verify()
            return Success(tree, "reused")
    build_file(rules, strategy, path, run)
    return Success(load(path), "built")  # read back, so that a long study holds no tree in memory


def _row(tree: Tree) -> dict[str, Any]:
    source = {"first_given": tree.strategy.first is not None, "file": tree.path and tree.path.name}
    return {"game": str(tree.rules)} | tree.stats() | source


def _write(study: Study, folder: Path, report: bool) -> None:
    with replacing(folder / TABLE_FILE) as draft, draft.open("wb") as file:
        study.frame.write_parquet(file)
    study.files.append(folder / TABLE_FILE)
    if report:
        from knuthstudy.study.report import page, picture

        contents = {PAGE_FILE: page(study.title, study.trees, study.failures), PICTURE_FILE: picture(study.trees)}
        for name, content in contents.items():
            with replacing(folder / name) as draft:
                draft.write_bytes(content)
            study.files.append(folder / name)
