"""The command that gives a second opinion on a proof."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

from typer import Option

from knuthstudy.cli.options import ConfirmOptions, Json, TreeArgument
from knuthstudy.cli.output import print_json, printable
from knuthstudy.cli.progress import watched
from knuthstudy.errors import BadInput, Undecided
from knuthstudy.rules.strategy import Strategy
from knuthstudy.settings import make_strategy
from knuthstudy.wording import counted
lazy from knuthstudy.solver.confirm import Confirmation, confirm_cap, confirm_tree
lazy from knuthstudy.tree.file import default_path

Cap = Annotated[
    int | None, Option("--max-guesses", metavar="K", help="With no tree: confirm that K guesses are not enough.")
]
Sample = Annotated[
    float | None, Option("--sample", metavar="FRACTION", help="Check only this share of the proof, picked at random.")
]


def confirm(
    options: ConfirmOptions,
    file: TreeArgument = None,
    max_guesses: Cap = None,
    sample: Sample = None,
    as_json: Json = False,
) -> None:
    """Prove a tree's lower bound again, with a small checker that shares no code with the search.

    Exits with 1 and names the history at which the claim fails, or with 3 if a sample or a time limit leaves it open.
    The same command resumes.
    """
    if file and max_guesses is not None:
        raise BadInput(f"{file} holds its own claim. Give either the file or --max-guesses.")
    if file is None:
        options.take_cap(max_guesses)
    cap = None if file else options.strategy.max_guesses or max_guesses
    if cap is None or (options.strategy.kind.proves and default_path(options.rules, options.strategy).exists()):
        tree = options.tree(file)
        file, rules, strategy, decide = tree.path, tree.rules, tree.strategy, partial(confirm_tree, tree)
    else:
        rules, first, pool_only = options.rules, options.strategy.first, options.strategy.pool_only
        strategy = make_strategy(rules, strategy="least-worst", first=first, pool_only=pool_only, max_guesses=cap)
        decide = partial(confirm_cap, rules, strategy)
    with watched(options.run(Strategy("least-worst"))) as run:
        run.watcher.begin("Confirming", None)  # the share that is done says more than the time to the limit
        found = decide(run, sample, default_path(rules, strategy).with_suffix(".confirm"))
    facts = asdict(found) | {"file": file and str(file)}
    if not found:
        share = f"{counted(found.pieces, 'piece')}, about {found.checked:.1%} of the proof"
        advice = "A sample confirms nothing." if sample else "The time ran out. The same command resumes."
        raise Undecided(f"Undecided: whether {found.statement}.\nChecked with no fault: {share}. {advice}", **facts)
    if as_json:
        print_json(facts)
    else:
        _print_grounds(found, printable(file))


def _print_grounds(found: Confirmation, file: str) -> None:
    print(f"Confirmed: {found.statement}.")
    if found.replayed:
        verdict = "the least possible" if found.replayed == found.lower_bound else "which may not be the least"
        print(f"Replayed {file}: its {found.claim.replace('-', ' ')} is {found.replayed:,}, {verdict}.")
    print("This rests on the lemmas and the code in knuthstudy/checker, on NumPy and on Numba, but not on the search.")
    if found.resumed:
        print(f"It also trusts an earlier run's checkpoint, for {found.resumed:,} of {counted(found.pieces, 'piece')}.")
