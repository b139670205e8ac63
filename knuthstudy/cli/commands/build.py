"""The commands that build a tree, and that compile its search."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from knuthstudy.cli.options import BuildOptions, Json, flag
from knuthstudy.cli.output import print_fields, print_json
from knuthstudy.cli.progress import watched
from knuthstudy.cli.summary import print_summary
from knuthstudy.files import check_not_input, check_place
from knuthstudy.memory import in_units
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.text.descriptions import strategy_in_words
from knuthstudy.wording import clock
lazy from knuthstudy.solver.build import build_file
lazy from knuthstudy.solver.estimate import estimate_build
lazy from knuthstudy.solver.precompile import compile_kernels
lazy from knuthstudy.tree.file import default_path

Out = Annotated[
    str | None, Option("--out", metavar="FILE", help="Where to write. Default: in outputs/, named for the settings.")
]
DryRun = Annotated[bool, flag("--dry-run", help="Only estimate the time, the memory and the file's size.")]


def build(options: BuildOptions, out: Out = None, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Build a strategy's complete tree, and save it as Parquet."""
    rules, strategy = options.rules, options.strategy  # before the slow imports, to refuse bad input at once
    run = options.run(strategy)

    path = default_path(rules, strategy) if out is None else out
    check_not_input(path, *options.inputs)
    if dry_run:
        check_place(path)
        _print_estimate(rules, strategy, run, as_json)
        return
    with watched(run) as shown:
        tree = build_file(rules, strategy, path, shown)
    print_summary(tree, Path(path), options.config_path, as_json)


def compile_() -> None:
    """Compile every search now, which takes a minute or two, so that no later command has to.

    Run it when you make an image, or on each kind of machine in a cluster: compiled code is for one kind of processor.
    """
    with watched(Run()) as run:
        compile_kernels(run)
    print("Every search is compiled for this processor.")


def _print_estimate(rules: Rules, strategy: Strategy, run: Run, as_json: bool) -> None:
    estimate_of = estimate_build  # loads the search, which is part of a build's start
    start_up = time.process_time()
    with watched(run) as shown:
        estimate = estimate_of(rules, strategy, shown)
    seconds = estimate.seconds and estimate.seconds + start_up
    if as_json:
        print_json(estimate._replace(seconds=seconds)._asdict())
        return
    unknown = "unknown for an exact search; --time-limit sets one"
    print_fields(
        {
            "Game": f"{rules}, {strategy_in_words(strategy)}",
            "Time": f"about {clock(max(seconds, 1))}" if seconds else unknown,
            "Memory": f"about {in_units(estimate.memory_bytes)}",
            "File": f"about {in_units(estimate.file_bytes)}",
        }
    )
