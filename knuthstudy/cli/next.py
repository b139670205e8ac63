"""The command that gives the next probe, and what `assist` and `play` share with it."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from knuthstudy.cli.options import AdviceOptions, Json, Options
from knuthstudy.cli.output import print_fields, print_json
from knuthstudy.cli.pegs import game_in_words, print_codes
from knuthstudy.cli.progress import watched
from knuthstudy.wording import counted

if TYPE_CHECKING:
    from knuthstudy.play.advice import Advice
    from knuthstudy.play.assistant import Assistant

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
    assistant = assistant_of(options, turns, file)
    with watched(assistant.run) as run:
        advice = assistant.advise(run)
    if as_json:
        print_json(asdict(advice) | {"file": file and str(file)})
    else:
        _print_advice(advice, assistant, None if file else options.config_path)


def assistant_of(options: Options, turns: list[str] | None, file: Path | None) -> "Assistant":
    """The assistant that follows the file, or else searches as the options say."""
    from knuthstudy.play.assistant import Assistant, strategy_off

    tree = options.tree(file) if file else None
    rules, strategy = (options.rules, options.strategy) if tree is None else (tree.rules, strategy_off(tree))
    return Assistant(rules, strategy, options.run(strategy), turns or (), tree)


def prospects(advice: "Advice") -> str:
    """What the probe will do, as `cannot be the secret, and leaves at most 7 codes`."""
    if advice.pool_size == 1 and advice.in_pool:
        return "must be the secret"
    chance = "could" if advice.in_pool else "cannot"
    return f"{chance} be the secret, and leaves at most {counted(advice.largest_part, 'code')}"


def caveat(advice: "Advice") -> str:
    """A warning if the search did not finish."""
    return "" if advice.finished or advice.won else "A time limit stopped the search, so this probe is not proven best."


def _print_advice(advice: "Advice", assistant: "Assistant", config: Path | None) -> None:
    fields: dict[str, object] = {"Game": game_in_words(assistant.rules), "Config": config}
    if assistant.tree is not None:
        fields["Tree"] = f"{assistant.tree.path}" + ("" if advice.from_tree else ", which these turns leave")
    if not advice.from_tree:
        fields["Strategy"] = assistant.strategy.name + (", pool only" if assistant.strategy.pool_only else "")
    if advice.won:
        fields["Won"] = f"the secret is {advice.probe}"
    else:
        fields["Play"] = f"{advice.probe}, which {prospects(advice)}"
    fields |= {"Note": caveat(advice), "Pool": counted(advice.pool_size, "code")}
    print_fields({label: value for label, value in fields.items() if value})
    if len(advice.pool) == advice.pool_size:
        print_codes(advice.pool)
