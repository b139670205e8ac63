"""The command that builds a tree."""

from pathlib import Path
from typing import Annotated

from typer import Option

from knuthstudy.cli.options import BuildOptions, Json
from knuthstudy.cli.progress import watched
from knuthstudy.cli.summary import print_summary
from knuthstudy.tree.atomic import check_not_input

Out = Annotated[
    str | None, Option("--out", metavar="FILE", help="Where to write. Default: in outputs/, named for the settings.")
]


def build(options: BuildOptions, out: Out = None, as_json: Json = False) -> None:
    """Build a strategy's complete tree, and save it as Parquet."""
    rules, strategy = options.rules, options.strategy  # before the slow imports, to refuse bad input at once
    run = options.run(strategy)

    from knuthstudy.solver.build import build_file
    from knuthstudy.tree.file import default_path

    path = default_path(rules, strategy) if out is None else out
    check_not_input(path, options.config_path)
    with watched(run) as shown:
        tree = build_file(rules, strategy, path, shown)
    print_summary(tree, Path(path), options.config_path, as_json)
