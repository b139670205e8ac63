"""Carrying out a study: a search for each case, a table of them all, and the report."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.files import PathLike, check_not_input, check_writable, expanded, replacing
from knuthstudy.keywords import check_type
from knuthstudy.report.games import games_of
from knuthstudy.report.table import CSV_FILE, TABLE_FILE, Result, csv_of, frame_of
from knuthstudy.run import Run
from knuthstudy.study.folder import PAGE_FILE, PICTURE_FILE, check_free, is_own
from knuthstudy.study.plan import Failure, StudyKeywords, StudyPlan, make_plan
from knuthstudy.study.results import result_of, tree_path
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted, setting
lazy from knuthstudy.report.charts import picture
lazy from knuthstudy.report.page import page


@dataclass
class Study:
    """The results of a study, the cases that failed, and the files written beside the trees."""

    title: str
    results: list[Result] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    @property
    def trees(self) -> list[Tree]:
        """The trees, in the order of the cases."""
        return [result.tree for result in self.results if result.tree is not None]

    @property
    def frame(self) -> pl.DataFrame:
        """One row per result."""
        return frame_of(result.row for result in self.results)

    def facts(self) -> dict[str, Any]:
        """The rows, the failures and the files, as plain values fit for JSON."""
        reused = pl.Series([result.is_reused for result in self.results], dtype=pl.Boolean)
        return {
            "cases": self.frame.with_columns(reused=reused).to_dicts(),
            "failures": [failure._asdict() for failure in self.failures],
            "files": [str(path) for path in self.files],
        }


Listener = Callable[[Study, Result | Failure], None]


def run_study(
    out: PathLike = "outputs", jobs: int | None = None, report: bool = True, **keys: Unpack[StudyKeywords]
) -> Study:
    """Runs the study that the keys of `[study]` describe, or else the standard one, in the folder `out`."""
    check_type("report", report, [bool])
    plan, folder, run = make_plan(keys), expanded(out), Run(jobs)
    check_outputs(plan, folder, report)
    return carry_out(plan, folder, report, run, lambda *_: None)


def check_outputs(plan: StudyPlan, folder: Path, report: bool, config: Path | None = None) -> None:
    """Refuses a study whose results could not be written, or would take the place of a file that is not its own."""
    if report and not (find_spec("jinja2") and find_spec("matplotlib")):
        raise BadInput(
            'The report needs the extra `report`: run pip install ".[report]" in the checkout, '
            f"or use {setting('report', False)}."
        )
    if folder == Path("-"):
        raise BadInput("A study writes several files, and so cannot go to standard output. Give a folder.")
    for name in (TABLE_FILE, CSV_FILE, PAGE_FILE, PICTURE_FILE) if report else (TABLE_FILE, CSV_FILE):
        check_not_input(folder / name, config, *plan.inputs)
        check_writable(folder / name)
        check_free(folder / name)


def carry_out(plan: StudyPlan, folder: Path, report: bool, run: Run, tell: Listener) -> Study:
    """Runs every case, tells of each as it ends, and writes the results. Ctrl-C leaves the table of those done."""
    study = Study(plan.title, failures=[*plan.failures])
    for failure in plan.failures:
        tell(study, failure)
    try:
        for number, case in enumerate(plan.cases, 1):
            name = f"Case {number:,} of {len(plan.cases):,}, {tree_path(case, folder).stem}"
            run.watcher.begin(name, case.time_limit)
            try:
                study.results.append(result_of(case, folder, run))
            except (BadInput, NoAnswer, MemoryError) as error:
                study.failures.append(Failure(case.options, str(error) or "There is not enough memory."))
                tell(study, study.failures[-1])
            else:
                tell(study, study.results[-1])
    except KeyboardInterrupt, BrokenPipeError:
        if study.results:
            _write_table(study, folder)
            done = counted(len(study.results), "case")
            run.watcher.note(f"{folder / TABLE_FILE} has the {done} done so far. The same command goes on from here.")
        raise
    if study.results:
        _write_table(study, folder)
    if study.results and report:
        games = games_of(study.results)
        contents = {PAGE_FILE: page(study.title, games, study.failures)}
        _write(study, folder, contents | ({PICTURE_FILE: picture(games[0])} if study.trees else {}))
    return study


def _write_table(study: Study, folder: Path) -> None:
    parquet = BytesIO()
    study.frame.write_parquet(parquet)
    _write(study, folder, {TABLE_FILE: parquet.getvalue(), CSV_FILE: csv_of(study.frame).encode()})


def _write(study: Study, folder: Path, contents: dict[str, bytes]) -> None:
    """Writes these files. None is replaced until all are written."""
    with ExitStack() as drafts:
        for name, content in contents.items():
            check_free(folder / name)  # again, since hours may have passed
            drafts.enter_context(replacing(folder / name)).write_bytes(content)
        for path in filter(is_own, (folder / PICTURE_FILE, folder / PAGE_FILE)):
            path.unlink()  # first, so that it never stands beside a table that it does not show
    study.files += [folder / name for name in contents if name != CSV_FILE]
