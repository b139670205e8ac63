"""The commands that question a saved tree."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from knuthstudy.cli.options import Json, StrategyOptions, TreeArgument, TreeOption
from knuthstudy.cli.output import print_json, print_table, printable
from knuthstudy.cli.summary import print_summary
from knuthstudy.errors import NoAnswer
from knuthstudy.rules.strategy import Goal
from knuthstudy.text.descriptions import game_with_size
from knuthstudy.wording import counted

TRACE_KEYS = "probes", "replies", "pool_sizes", "largest_parts", "codes_left", "in_pool"  # for the fields of a Step
Gate = Annotated[int | None, Option("--max-guesses", metavar="K", help="Fail if any secret takes more guesses.")]


def stats(options: StrategyOptions, file: TreeArgument = None, as_json: Json = False) -> None:
    """Summarise a saved tree: histogram, total, mean and worst case."""
    tree = options.tree(file)
    print_summary(tree, Path(str(tree.path)), None if file else options.config_path, as_json)


def verify(
    options: StrategyOptions, file: TreeArgument = None, max_guesses: Gate = None, as_json: Json = False
) -> None:
    """Replay every secret through a saved tree; check every column.

    Exits with 1 and names the first wrong row, unless the file is a complete, consistent strategy that keeps its
    own cap, first probe and --pool-only. `confirm` checks a claim of optimality.
    """
    if file is None:
        options.take_cap(max_guesses)
    tree = options.tree(file)
    try:
        tree.verify(max_guesses=max_guesses)
    except NoAnswer as error:
        raise NoAnswer(f"{tree.path}: {error}", verified=False, file=str(tree.path)) from error
    if as_json:
        print_json({"verified": True, **tree.stats(), "file": str(tree.path)})
        return
    secrets = "the one secret is" if tree.rules.secret_count == 1 else f"all {tree.rules.secret_count:,} secrets are"
    print(
        f"Verified {printable(tree.path)}: {secrets} won in at most "
        f"{counted(tree.max_guesses, 'guess')}, {tree.total_guesses:,} in total."
    )
    if tree.rules.variations:  # the file names its own rules, and the verdict holds only under those
        print(f"Its game is {game_with_size(tree.rules)}.")
    if tree.strategy.kind.proves and tree.strategy.kind.goal is Goal.TOTAL:
        print("Not checked: that the total is optimal. `knuthstudy confirm` checks that.")
    elif tree.proven:
        print("Not checked: that the worst case is the least. `knuthstudy confirm` checks that.")


def trace(
    secret: Annotated[list[str], Argument(metavar="SECRET", help="A code, such as 3632.")],
    options: StrategyOptions,
    file: TreeOption = None,
    as_json: Json = False,
) -> None:
    """Show, turn by turn, how a saved tree finds one secret."""
    tree = options.tree(file)
    steps = tree.trace(" ".join(secret))
    if as_json:
        columns = dict(zip(TRACE_KEYS, zip(*steps, strict=True), strict=True))
        print_json({"secret": steps[-1].probe, "guess_count": len(steps), **columns, "file": str(tree.path)})
        return
    marks = ["Blacks"] if tree.rules.blacks_only else ["Blacks", "Whites"]
    rows = []
    for guess, step in enumerate(steps, 1):
        counts = (f"{count:,}" for count in (*step.reply[: len(marks)], step.largest_part, step.codes_left))
        rows.append([str(guess), step.probe, *counts, "" if step.in_pool else "cannot be the secret"])
    print_table(["Guess", "Probe", *marks, "Largest part", "Codes left", ""], rows, "><>>" + ">" * len(marks))
    print(f"\n{steps[-1].probe} is won in {counted(len(steps), 'guess')} by {printable(tree.path)}.")
