"""The commands that check the published claims and run the batch study."""

import textwrap
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Exit

from knuthstudy.cli.options import Json, WorkerOptions, blaming, flag, path_option
from knuthstudy.cli.output import note, print_fields, print_json, print_table
from knuthstudy.cli.progress import watched
from knuthstudy.errors import NoAnswer, Undecided
from knuthstudy.rules.strategy import Strategy
from knuthstudy.text.descriptions import strategy_in_words
from knuthstudy.wording import counted
lazy from knuthstudy.report.table import CSV_FILE, Result, why_no_tree
lazy from knuthstudy.study.claims import Value, Verdict, verdicts
lazy from knuthstudy.study.forecast import forecast
lazy from knuthstudy.study.plan import Failure, StudyPlan, make_plan
lazy from knuthstudy.study.study import Listener, Study, carry_out, check_outputs

VALUE_WIDTH = 16
STUDY_HEADINGS = "Game", "Strategy", "First", "Total", "Mean", "Worst", "Result"
STUDY_ROW = "{:<{widths[0]}}  {:<{widths[1]}}  {:<{widths[2]}}  {:>11}  {:>7}  {:>5}  {}"
OUTPUTS = Path("outputs")
Out = Annotated[Path, path_option("--out", metavar="FOLDER", help="Where the trees and the results go.")]
NoReport = Annotated[bool, flag("--no-report", help="Write the trees and the table only.")]


def reproduce(options: WorkerOptions, as_json: Json = False) -> None:
    """Compute the published claims about 4x6 afresh, and compare.

    The checker confirms each least total, and that four guesses are not enough. Exits with 1 if any value differs.
    No tree file is read or written.
    """
    with watched(options.run(Strategy())) as run:
        found = verdicts(run)
    wrong = [verdict.claim for verdict in found if not verdict.matches]
    if as_json:
        claims = [asdict(verdict) | {"matches": verdict.matches} for verdict in found]
        print_json({"matches": not wrong, "claims": claims})
    else:
        rows = [row for verdict in found for row in _verdict_rows(verdict)]
        print_table(["Claim", "Source", "Published", "Ours", "Verdict"], rows)
        print("\nThe checker has confirmed our least totals, and that four guesses are not enough.")
        print(f"{len(found) - len(wrong)} of {len(found)} claims reproduced.")
    if wrong:
        note(f"Not reproduced: {'; '.join(wrong)}.")
        raise Exit(1)


def _verdict_rows(verdict: Verdict) -> list[tuple[str | Text, ...]]:
    """The verdict's lines. Long values go on over several, so that the table fits 80 columns."""
    word = Text("match", "green") if verdict.matches else Text("DIFFERS", "bold red")
    columns = [verdict.claim], [verdict.source], _lines(verdict.published), _lines(verdict.ours), [word]
    return list(zip_longest(*columns, fillvalue=""))


def _lines(value: Value) -> list[str]:
    return textwrap.wrap(" ".join(map(str, value)) if isinstance(value, list) else str(value), VALUE_WIDTH)


def study(options: WorkerOptions, out: Out = OUTPUTS, no_report: NoReport = False, as_json: Json = False) -> None:
    """Build many trees, and compare them in a table and an HTML report.

    The table `[study]` in config.toml lists the games, strategies and first probes. Results that are already
    there are reused. A `max_guesses` that no strategy can meet gets a row too. Exits with 1 if a case fails, after
    finishing the others, and otherwise with 3 if a case is left with neither a tree nor a proof.
    """
    table = options.config.get("study", {})
    with blaming(options.config_path):
        plan = make_plan(table, options.config_path.parent if options.config_path else Path())

    check_outputs(plan, out, not no_report, options.config_path)
    with watched(options.run(Strategy())) as run:
        note(forecast(plan, out, run))
        done = carry_out(plan, out, not no_report, run, _printer(plan, as_json))
    facts = done.facts() if as_json else {}
    if done.files and not as_json:
        files: dict[str, object] = dict(zip(("Table", "Report", "Picture"), done.files, strict=False))
        print()
        print_fields({"Trees": f"{len(done.trees):,} in {out}"} | files | {"Table": f"{files['Table']} and {CSV_FILE}"})
    if done.failures:
        raise NoAnswer(f"{counted(len(done.failures), 'case')} failed, and had to be left out.", **facts)
    if undecided := sum(result.row["possible"] is None for result in done.results):
        raise Undecided(f"{counted(undecided, 'case')} ended with neither a tree nor a proof.", **facts)
    if as_json:
        print_json(facts)


def _printer(plan: StudyPlan, as_json: bool) -> Listener:
    """Prints a line as soon as a case ends, with the headings above the first result."""
    names = [(str(case.rules), strategy_in_words(case.strategy), "-" * case.rules.pegs) for case in plan.cases]
    widths = [max(map(len, column)) for column in zip(STUDY_HEADINGS[:3], *names, strict=True)]

    def tell(study: Study, outcome: Result | Failure) -> None:
        if isinstance(outcome, Failure):
            note(f"Failed: {outcome.case}: {outcome.reason}")
        if isinstance(outcome, Failure) or as_json:
            return
        if len(study.results) == 1:
            print(STUDY_ROW.format(*STUDY_HEADINGS, widths=widths))
        settings = outcome.row["game"], strategy_in_words(outcome.strategy), outcome.row["first"] or "-"
        print(STUDY_ROW.format(*settings, *_result_cells(outcome), widths=widths), flush=True)

    return tell


def _result_cells(result: Result) -> list[str]:
    row = result.row
    if result.tree is None:
        return ["-", "-", "-", why_no_tree(row) + ", reused" * result.is_reused]
    remarks = ["reused" if result.is_reused else "built"]
    if not row["finished"]:
        remarks.append("stopped by the time limit" if row["stopped_after"] else "no further than an earlier search")
    if row["lower_bound"] and not row["proven"]:
        remarks.append(f"the least {result.strategy.kind.goal} is {row['lower_bound']:,} or more")
    return [f"{row['total_guesses']:,}", f"{row['mean_guesses']:.4f}", str(row["max_guesses"]), ", ".join(remarks)]
