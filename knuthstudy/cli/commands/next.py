"""The commands that take a game's turns, `next` and `review`, and what `assist` and `play` share with them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from knuthstudy.cli.figures import print_ranking, print_review
from knuthstudy.cli.options import AdviceOptions, Json, Options, path_option
from knuthstudy.cli.output import note, print_fields, print_json
from knuthstudy.cli.pegs import code_in_words, print_codes
from knuthstudy.cli.progress import watched
from knuthstudy.errors import NoAnswer, Undecided
from knuthstudy.rules.replies import in_words
from knuthstudy.text.descriptions import game_in_words, strategy_in_words
from knuthstudy.wording import counted
lazy from knuthstudy.play.advice import Advice
lazy from knuthstudy.play.assistant import Assistant, strategy_off

GivenTurns = Annotated[
    list[str] | None, Argument(metavar="PROBE=REPLY", help="The turns so far, such as 1122=1,0 or 1344=BWW.")
]
FollowedTree = Annotated[Path | None, path_option("--tree", help="Follow this tree while the game stays on it.")]
Top = Annotated[int | None, Option("--top", metavar="N", help="List the N best probes, with their figures.")]


def next_probe(
    options: AdviceOptions, turns: GivenTurns = None, top: Top = None, file: FollowedTree = None, as_json: Json = False
) -> None:
    """Give the probe to play after any turns, and the codes that still fit.

    When no code fits, it names other conventions that would, and the replies that could be wrong, and exits with 1.
    """
    assistant = assistant_of(options, turns, file)
    with _showing_turns(assistant, as_json), watched(assistant.run) as run:
        rows, advice = None if top is None else assistant.top(top, run), assistant.advise(run)
    if as_json:
        facts = {key: value for key, value in vars(advice).items() if key != "ranking"} | {"file": file and str(file)}
        print_json(facts if rows is None else facts | {"ranking": [row.facts(assistant.strategy) for row in rows]})
        return
    _print_advice(advice, assistant, _setting(assistant, None if file else options.config_path))
    if rows:
        print()
        print_ranking(rows, assistant.rules, assistant.strategy)


def review(options: AdviceOptions, turns: GivenTurns = None, as_json: Json = False) -> None:
    """Go through a finished or running game: each probe played beside the best one, and what it cost."""
    assistant = assistant_of(options, turns, None)
    with _showing_turns(assistant, as_json), watched(assistant.run) as run:
        found = assistant.review(run)
    if as_json:
        print_json(found.facts(assistant.strategy))
    else:
        print_fields(_setting(assistant, options.config_path) | {"Strategy": strategy_in_words(assistant.strategy)})
        print()
        print_review(found, assistant.rules, assistant.strategy)
    if any(turn.best is None and not (turn.finished and assistant.strategy.kind.proves) for turn in found.turns):
        note("At some turn, the search ended with neither a tree nor a proof that none keeps the cap.")
        raise Exit(Undecided.status)


def assistant_of(options: Options, turns: list[str] | None, file: Path | None) -> Assistant:
    """The assistant that follows the file, or else searches as the options say."""
    tree = options.tree(file) if file else None
    rules, strategy = (options.rules, options.strategy) if tree is None else (tree.rules, strategy_off(tree))
    return Assistant(rules, strategy, options.run(strategy), turns or (), tree)


def prospects(advice: Advice) -> str:
    """What the probe will do, as `cannot be the secret, and leaves at most 7 codes`."""
    if advice.pool_size == 1 and advice.in_pool:
        return "must be the secret"
    chance = "could" if advice.in_pool else "cannot"
    return f"{chance} be the secret, and leaves at most {counted(advice.largest_part, 'code')}"


def caveat(advice: Advice) -> str:
    """A warning if the search did not finish."""
    return "" if advice.finished or advice.won else "A time limit stopped the search, so this probe is not proven best."


@contextmanager
def _showing_turns(assistant: Assistant, as_json: bool) -> Iterator[None]:
    """Shows how the turns were read, if no code fits them or no probe keeps the cap."""
    try:
        yield
    except NoAnswer:
        if not as_json:
            print_fields(_setting(assistant) | _turns_in_words(assistant))
            sys.stdout.flush()
        raise


def _setting(assistant: Assistant, config: Path | None = None) -> dict[str, object]:
    return {"Game": game_in_words(assistant.rules)} | ({"Config": config} if config else {})


def _turns_in_words(assistant: Assistant) -> dict[str, object]:
    rules = assistant.rules
    return {
        f"Turn {number}": f"{code_in_words(rules.text(probe), rules)} got {in_words(reply, rules)}"
        for number, (probe, reply) in enumerate(assistant.history, 1)
    }


def _print_advice(advice: Advice, assistant: Assistant, fields: dict[str, object]) -> None:
    if assistant.tree is not None:
        fields["Tree"] = f"{assistant.tree.path}" + ("" if advice.from_tree else ", which these turns leave")
    if not advice.from_tree:
        fields["Strategy"] = strategy_in_words(assistant.strategy)
    fields |= _turns_in_words(assistant)
    probe = code_in_words(advice.probe, assistant.rules)
    fields |= {"Won": f"the secret is {probe}"} if advice.won else {"Play": f"{probe}, which {prospects(advice)}"}
    fields |= {"Note": caveat(advice), "Pool": counted(advice.pool_size, "code")}
    print_fields({label: value for label, value in fields.items() if value})
    if len(advice.pool) == advice.pool_size:
        print_codes(advice.pool, assistant.rules)
