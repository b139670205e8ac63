"""The command that keeps a secret for the user to find."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from knuthstudy.cli.next import prospects
from knuthstudy.cli.options import GameOptions
from knuthstudy.cli.output import console, note
from knuthstudy.cli.pegs import code_pegs, game_in_words, print_board, print_turns
from knuthstudy.cli.progress import watched
from knuthstudy.cli.prompt import HELP, ask, open_input
from knuthstudy.errors import BadInput
from knuthstudy.rules.strategy import Strategy
from knuthstudy.solver.run import Run
from knuthstudy.wording import counted

if TYPE_CHECKING:
    from knuthstudy.play.setter import Setter

COMMANDS = """\
  CODE   a guess. Each B in its reply is a right colour in the right place, each W one in a wrong place
  hint   what Knuth's strategy would play now
  board  show the turns so far
  quit   give up, and see the secret"""
QUICK_GAME = 300_000  # codes. In a larger game, one who quits would have to wait for Knuth's probes


def play(
    options: GameOptions,
    seed: Annotated[int | None, Option("--seed", metavar="N", help="The same number gives the same secret.")] = None,
    secret: Annotated[str | None, Option("--secret", metavar="CODE", help="The secret. Default: a random one.")] = None,
) -> None:
    """Find a secret yourself, with hints, then see how Knuth's strategy would have found it."""
    from knuthstudy.play.setter import Setter

    setter, run = Setter(options.rules, secret, seed), options.run(Strategy())
    print(f"Find the secret: {game_in_words(setter.rules)}.")
    print("Type a guess, or hint, help or quit.\n")
    open_input()
    while not setter.won and (line := ask(f"Guess {len(setter.history) + 1}: ")):
        try:
            _obey(line, setter, run)
        except BadInput as error:
            note(str(error))
    _print_ending(setter, run)


def _obey(line: str, setter: "Setter", run: Run) -> None:
    match line.lower():
        case word if word in HELP:
            print(COMMANDS)
        case "board":
            print_board(setter.history, setter.rules)
        case "hint":
            with watched(run) as shown:
                hint = setter.hint(shown)
            pegs, pool = code_pegs(hint.probe, setter.rules), counted(hint.pool_size, "code")
            console().print(f"Hint, with {pool} left: play", pegs, f"(it {prospects(hint)})")
        case _:
            setter.guess(line)
            print_board(setter.history, setter.rules, start=len(setter.history))


def _print_ending(setter: "Setter", run: Run) -> None:
    outcome = f"You won in {counted(len(setter.history), 'guess')}. " if setter.won else ""
    console().print(f"\n{outcome}The secret was", code_pegs(setter.secret, setter.rules))
    if not setter.won and setter.rules.secret_count > QUICK_GAME:
        return
    with watched(run) as shown:
        game = setter.knuth_game(shown)
    print(f"Knuth's strategy finds it in {counted(len(game), 'guess')}:")
    print_turns(game, setter.rules)
