"""The commands that write trees as text, read them from text, and compare them."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from knuthstudy.cli.options import GameOptions, Json, StrategyOptions, TreeArgument, path_option
from knuthstudy.cli.output import note, print_json, print_table
from knuthstudy.cli.summary import print_summary
from knuthstudy.files import check_not_input, check_writable
from knuthstudy.rules.game import Rules
from knuthstudy.rules.replies import in_digits
from knuthstudy.wording import counted
lazy from knuthstudy.formats import comparison
lazy from knuthstudy.formats.readers import read_tree_file
lazy from knuthstudy.formats.writers import export_file
lazy from knuthstudy.tree.tree import Tree, load

TEXTS = "knuth (the notation of his paper), games (one line per secret)"
Exported = Annotated[str, Option("--format", metavar="NAME", help=f"{TEXTS}, json, or dot (for Graphviz).")]
Imported = Annotated[str, Option("--format", metavar="NAME", help=f"{TEXTS} or json.")]
Depth = Annotated[int | None, Option("--depth", metavar="N", help="Stop after N guesses (dot and json).")]
TextIn = Annotated[Path, Argument(metavar="TEXT", help="The text file, or - for standard input.", readable=False)]
TextOut = Annotated[str, path_option("--out", help="Where to write. Default: standard output.", show_default=False)]
TreeOut = Annotated[str, path_option("--out", help="The tree file to write.")]


def export(
    options: StrategyOptions, form: Exported, file: TreeArgument = None, depth: Depth = None, out: TextOut = "-"
) -> None:
    """Write a saved tree as text for other tools."""
    tree = options.tree(file)
    check_not_input(out, options.config_path)
    export_file(tree, out, form, depth)
    note(f"Read {tree.path}." if out == "-" else f"Read {tree.path} and wrote {out}.")


def import_(text: TextIn, options: GameOptions, form: Imported, out: TreeOut, as_json: Json = False) -> None:
    """Make a verified tree file from another solver's strategy.

    The game options say which game the text is for; json holds its own rules. A line of games may have replies, a
    leading secret and a trailing count, which are checked. A fault is named with its place and its likely cause.
    """
    check_not_input(out, text, *options.inputs)
    rules = options.rules if options.typed or form.lower() != "json" else None  # the config has no say in JSON's rules
    check_writable(out)
    tree = read_tree_file(text, form, rules)
    tree.save(out)
    print_summary(tree, Path(out), options.config_path, as_json)


def diff(
    a: Annotated[Path, Argument(metavar="A", help="A tree file.", readable=False)],
    b: Annotated[Path, Argument(metavar="B", help="Another tree file of the same game.", readable=False)],
    limit: Annotated[int, Option("--limit", metavar="N", help="Show at most N states.")] = 10,
    as_json: Json = False,
) -> None:
    """Say whether two trees are the same strategy, or show where they differ.

    Trees that differ by a renaming of colours or an order of positions are compared under that map.
    Exits with 1 if they differ, even if only so.
    """
    check_not_input("-", a, b)
    trees = {"A": load(a), "B": load(b)}
    difference = comparison.diff(trees["A"], trees["B"], limit)
    if as_json:
        print_json({"same": difference.same, **asdict(difference)})
    else:
        _print_difference(difference, trees)
    if not difference.same:
        raise Exit(1)


def _print_difference(difference: comparison.Difference, trees: dict[str, Tree]) -> None:
    totals = [[name, str(tree.path), f"{tree.total_guesses:,}", str(tree.max_guesses)] for name, tree in trees.items()]
    print_table(["", "File", "Total", "Worst"], totals, "<<>>")
    print()
    if difference.same:
        print("A and B are the same strategy.")
        return
    subject, renaming = "The trees", difference.renaming
    ours, theirs = (tree.rules.symbols for tree in trees.values())
    if renaming and (changes := _changes(renaming, ours)):
        print(f"The {'trees' if difference.equivalent else 'first probes'} differ only by {' and '.join(changes)}:")
        print(*(f"  {line}" for line in changes.values()), sep="\n")
        if not difference.fork_count:
            print("Under this map, they are the same strategy.")
            return
        subject = "Without this map, they" if difference.equivalent else "Under this map, they"
    elif renaming:
        if difference.equivalent:
            print(f"A and B play the same games. Only their symbols are in another order: {ours} and {theirs}.")
            return
        print(f"The symbols are in another order, {ours} and {theirs}, and are matched by name.")
    change = difference.total_change
    margin = f"{counted(abs(change), 'guess')} {'more' if change > 0 else 'fewer'} than"
    verdict = margin if change else "as many guesses as"
    print(f"{subject} differ at {counted(difference.fork_count, 'state')}. In total, B takes {verdict} A.")
    if difference.forks:
        print()
        _print_forks(difference, trees["A"].rules)


def _changes(renaming: comparison.Renaming, symbols: str) -> dict[str, str]:
    """The name of each thing that the map changes, and a sentence that spells it out."""
    old, new, places = " ".join(renaming.colors), " ".join(renaming.colors.values()), renaming.positions
    changes = {}
    if new not in (old, " ".join(symbols)):
        changes["a renaming of colours"] = f"B's colours {old} are A's {new}."
    if (order := " ".join(map(str, places))) != (own := " ".join(map(str, sorted(places)))):
        changes["an order of positions"] = f"B's positions {order} are A's {own}."
    return changes


def _print_forks(difference: comparison.Difference, rules: Rules) -> None:
    forks, hidden, rows = difference.forks, difference.fork_count - len(difference.forks), []
    for fork in forks:
        turns = " ".join(f"{probe}={in_digits(reply, rules)}" for probe, reply in fork.turns)
        rows.append([turns or "the start", f"{fork.pool_size:,}", "A", *_cells(fork.a)])
        rows.append(["", "", "B", *_cells(fork.b)])
    print_table(["After", "Pool", "", "Probe", "Largest part", "Total", "Worst"], rows, "<><<>>>")
    marked = not all(fork.a.in_pool and fork.b.in_pool for fork in forks)
    notes = ["* cannot be the secret."] * marked + [f"--limit shows the other {hidden:,}."] * (hidden > 0)
    if difference.renaming and not difference.equivalent and _changes(difference.renaming, rules.symbols):
        notes.insert(0, "B's probes are shown under the map.")
    if notes:
        print("", *notes, sep="\n")


def _cells(choice: comparison.Choice) -> list[str]:
    figures = choice.largest_part, choice.total_guesses, choice.max_guesses
    return [choice.probe + "*" * (not choice.in_pool), *(f"{figure:,}" for figure in figures)]
