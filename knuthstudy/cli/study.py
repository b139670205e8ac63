"""The commands that check the published claims and run the batch study."""

import textwrap
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.text import Text
from typer import Exit, Option

from knuthstudy.cli.options import Json, WorkerOptions, blaming, flag
from knuthstudy.cli.output import note, print_fields, print_json, print_table
from knuthstudy.cli.progress import watched
from knuthstudy.errors import NoAnswer
from knuthstudy.rules.strategy import Strategy
from knuthstudy.study.plan import make_plan
from knuthstudy.tree.atomic import check_not_input
from knuthstudy.wording import counted

if TYPE_CHECKING:
    from knuthstudy.study.claims import Value, Verdict
    from knuthstudy.study.running import Failure, Study, Success

VALUE_WIDTH = 16
STUDY_ROW = "{:<19}  {:<20}  {:<7}  {:>9}  {:>6}  {:>5}  {}"


def reproduce(options: WorkerOptions, as_json: Json = False) -> None:
    """Compute the published claims about 4x6 afresh, and compare.

    Exits with 1 if any value differs. No tree file is read or written.
    """
    from knuthstudy.study.claims import verdicts

    with watched(options.run(Strategy())) as run:
        found = verdicts(run)
    wrong = [verdict.claim for verdict in found if not verdict.matches]
    if as_json:
        claims = [asdict(verdict) | {"matches": verdict.matches} for verdict in found]
        print_json({"matches": not wrong, "claims": claims})
    else:
        rows = [row for verdict in found for row in _verdict_rows(verdict)]
        print_table(["Claim", "Source", "Published", "Ours", "Verdict"], rows)
        print(f"\n{len(found) - len(wrong)} of {len(found)} claims reproduced.")
    if wrong:
        note(f"Not reproduced: {'; '.join(wrong)}.")
        raise Exit(1)


def _verdict_rows(verdict: "Verdict") -> list[tuple[str | Text, ...]]:
    """The verdict's lines. Long values go on over several, so that the table fits 80 columns."""
    word = Text("match", "green") if verdict.matches else Text("DIFFERS", "bold red")
    columns = [verdict.claim], [verdict.source], _lines(verdict.published), _lines(verdict.ours), [word]
    return list(zip_longest(*columns, fillvalue=""))


def _lines(value: "Value") -> list[str]:
    return textwrap.wrap(" ".join(map(str, value)) if isinstance(value, list) else str(value), VALUE_WIDTH)


def study(
    options: WorkerOptions,
    out: Annotated[
        Path, Option("--out", metavar="FOLDER", help="Where the trees and the results go.", readable=False)
    ] = Path("outputs"),
    no_report: Annotated[bool, flag("--no-report", help="Write the trees and study.parquet only.")] = False,
) -> None:
    """Build many trees, and compare them in a table and an HTML report.

    The table `[study]` in config.toml lists the games, strategies and first probes. Trees that are already
    there are reused. Exits with 1 if a case fails, after finishing the others.
    """
    table = options.config.get("study", {})
    with blaming(options.config_path):
        plan = make_plan(table)

    from knuthstudy.study.running import PAGE_FILE, PICTURE_FILE, TABLE_FILE, carry_out

    for name in (TABLE_FILE, PAGE_FILE, PICTURE_FILE):
        check_not_input(out / name, options.config_path)
    with watched(options.run(Strategy())) as run:
        result = carry_out(plan, out, not no_report, run, _print_outcome)
    files = dict(zip(("Table", "Report", "Picture"), result.files, strict=False))
    print()
    print_fields({"Trees": f"{len(result.trees):,} in {out}"} | files)
    if result.failures:
        raise NoAnswer(f"{counted(len(result.failures), 'case')} failed, and had to be left out.")


def _print_outcome(study: "Study", outcome: "Success | Failure") -> None:
    """Prints a line as soon as a case ends, with the headings above the first tree."""
    from knuthstudy.study.findings import strategy_name
    from knuthstudy.study.running import Failure

    if isinstance(outcome, Failure):
        note(f"Failed: {outcome.case}: {outcome.reason}")
        return
    if len(study.trees) == 1:
        print(STUDY_ROW.format("Game", "Strategy", "First", "Total", "Mean", "Worst", "Tree"))
    tree = outcome.tree
    figures = f"{tree.total_guesses:,}", f"{tree.mean_guesses:.4f}", tree.max_guesses
    line = STUDY_ROW.format(str(tree.rules), strategy_name(tree), tree.first, *figures, outcome.how)
    bound = not tree.proven and tree.origin.lower_bound
    print(line + (f", lower bound {bound:,}" if bound else ""), flush=True)
