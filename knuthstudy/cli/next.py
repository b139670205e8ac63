"""The command that gives the next probe, and what `assist` and `play` share with it."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from knuthstudy.cli.options import AdviceOptions, Json, Options
from knuthstudy.cli.output import print_fields, print_json
from knuthstudy.cli.pegs import game_in_words, print_codes
from knuthstudy.cli.progress import watched
from knuthstudy.rules.reading import read_history
from knuthstudy.wording import counted

if TYPE_CHECKING:
    from knuthstudy.play.advice import Advice, Adviser

Turns = Annotated[
    list[str] | None, Argument(metavar="PROBE=REPLY", help="The turns so far, such as 1122=1,0 or 1344=BWW.")
]
FollowedTree = Annotated[
    Path | None, Option("--tree", metavar="FILE", help="Follow this tree while the game stays on it.", readable=False)
]


def next_probe(options: AdviceOptions, turns: Turns = None, file: FollowedTree = None, as_json: Json = False) -> None:
    """Give the probe to play after any turns, and the codes that still fit.

    When no code fits, it names the replies that could be wrong and exits with 1.
    """
    adviser = adviser_of(options, file)
    history = read_history(turns or (), adviser.rules)
    with watched(options.run(adviser.strategy)) as run:
        advice = adviser.advise(history, run)
    if as_json:
        print_json(asdict(advice) | {"file": file and str(file)})
    else:
        _print_advice(advice, adviser, None if file else options.config_path)


def adviser_of(options: Options, file: Path | None) -> "Adviser":
    """The adviser that follows the file, or else searches as the options say."""
    from knuthstudy.play.advice import Adviser

    return Adviser.of_tree(options.tree(file)) if file else Adviser(options.rules, options.strategy)


def prospects(advice: "Advice") -> str:
    """What the probe will do, as `cannot be the secret, and leaves at most 7 codes`."""
    if advice.pool_size == 1 and advice.in_pool:
        return "must be the secret"
    chance = "could" if advice.in_pool else "cannot"
    return f"{chance} be the secret, and leaves at most {counted(advice.largest_part, 'code')}"


def _print_advice(advice: "Advice", adviser: "Adviser", config: Path | None) -> None:
    fields: dict[str, object] = {"Game": game_in_words(adviser.rules), "Config": config}
    if adviser.tree is not None:
        fields["Tree"] = f"{adviser.tree.path}" + ("" if advice.from_tree else ", which these turns leave")
    if not advice.from_tree:
        fields["Strategy"] = adviser.strategy.name + (", pool only" if adviser.strategy.pool_only else "")
    if advice.won:
        fields["Won"] = f"the secret is {advice.probe}"
    else:
        fields["Play"] = f"{advice.probe}, which {prospects(advice)}"
    fields["Pool"] = counted(advice.pool_size, "code")
    print_fields({label: value for label, value in fields.items() if value})
    if len(advice.pool) == advice.pool_size:
        print_codes(advice.pool)
