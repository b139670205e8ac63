"""The commands that play a game line by line, at a terminal or through a pipe: `assist` and `play`."""

import io
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Annotated

from typer import Option

from knuthstudy.cli.commands.next import FollowedTree, GivenTurns, assistant_of, caveat, prospects
from knuthstudy.cli.figures import print_ranking, print_review
from knuthstudy.cli.options import AdviceOptions, GameOptions, Options
from knuthstudy.cli.output import console, note, printable
from knuthstudy.cli.pegs import code_in_words, code_pegs, print_board, print_codes
from knuthstudy.cli.progress import watched
from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.rules.game import Code, Rules, Turn
from knuthstudy.rules.replies import in_digits, turn_in_digits
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.text.descriptions import game_in_words, strategy_in_words
from knuthstudy.text.transcripts import command_in
from knuthstudy.text.turns import read_code
from knuthstudy.wording import counted
lazy from knuthstudy.play.advice import Advice
lazy from knuthstudy.play.assistant import Assistant
lazy from knuthstudy.play.contradiction import NoCodeFits
lazy from knuthstudy.play.setter import Setter

ASSIST_HELP = """\
  REPLY           the reply to the suggested probe, and 0 for no pegs: {forms}
  PROBE=REPLY     another probe that you played, with its reply. Write _ for an empty hole
  top             list the best probes; top 20 lists twenty
  review          compare each turn so far with the best probe
  undo            take back the last turn
  fix TURN REPLY  correct an earlier turn's reply; fix TURN PROBE=REPLY corrects both
  pool            list the first 100 codes that fit; pool all lists them all
  board           show the turns so far
  quit            stop"""
FEW, MANY = 12, 100  # the most codes that are listed unasked, and by `pool`
PLAY_HELP = """\
  CODE   a guess. Each B in its reply is a right colour in the right place{whites}
  hint   what Knuth's strategy would play now
  board  show the turns so far
  quit   give up, and see the secret"""
QUICK_GAME = 300_000  # codes. In a larger game, one who quits would have to wait for Knuth's probes
QUIT = ("quit", "exit", "q")
HELP = ("help", "?")
ASSIST_COMMANDS = ("top", "review", "undo", "fix", "pool", "board")


def assist(options: AdviceOptions, turns: GivenTurns = None, file: FollowedTree = None) -> None:
    """Solve a game on a real board: it suggests each probe, and you type the reply.

    You may also play other probes, undo, correct an earlier turn and list the pool. Type `help` in the game.
    """
    assistant = assistant_of(options, turns, file)
    guide = printable(file) if file else f"the strategy {strategy_in_words(assistant.strategy)}"
    print(f"Solving {game_in_words(assistant.rules)}, by {guide}.")
    forms = "the number of blacks (2)" if assistant.rules.blacks_only else "blacks,whites (2,1) or as pegs (BBW)"
    print(f"Type each reply as {forms}. Type help for more.")
    _name_shadowed(ASSIST_COMMANDS, assistant.rules)
    print_board(assistant.history, assistant.rules)
    _open_input()
    _Dialogue(assistant).run()


class _Dialogue:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant, self._rules = assistant, assistant.rules
        self._probe: Code | None = None  # the one that a lone reply answers
        self._offer: str | None = None  # the correction that `yes` accepts
        self._on_tree = self._under_way = False

    def run(self) -> None:
        """Goes on until the game is won or the player stops."""
        while not self._suggest() and _converse(self._prompt, self._obey, self._rules):
            self._under_way = True

    def _suggest(self) -> bool:
        """Says what to do now. True if the game is won."""
        print(flush=True)
        self._probe = self._offer = None
        history = self._assistant.history
        try:
            with watched(self._assistant.run) as run:
                advice = self._assistant.advise(run)
        except (NoAnswer, BadInput) as failure:
            if not (history or self._under_way):  # there is no game to lose, nor a turn to change
                raise
            self._offer_ways_out(failure)
            return False
        pegs = code_pegs(advice.probe, self._rules)
        if advice.won:
            guesses = 1 + [turn.reply for turn in history].index(self._rules.win)
            console().print(f"Won in {counted(guesses, 'guess')}: the secret is", pegs)
        else:
            self._describe_pool(advice)
            console().print(f"Guess {len(history) + 1}: play", pegs, f"(it {prospects(advice)})")
            if warning := caveat(advice):
                print(warning)
            self._probe = read_code(advice.probe, self._rules)
        return advice.won

    def _describe_pool(self, advice: Advice) -> None:
        if self._on_tree and not advice.from_tree:
            print("The game has left the tree, so probes now come from a live search.")
        self._on_tree = advice.from_tree
        gap = ", " if self._rules.color_names else " "
        codes = gap.join(code_in_words(code, self._rules) for code in advice.pool)
        listed = f": {codes}" if advice.pool_size <= FEW else "."
        print(f"{counted(advice.pool_size, 'code')} {'fits' if advice.pool_size == 1 else 'fit'}{listed}")

    def _offer_ways_out(self, failure: Exception) -> None:
        print(failure)
        if not isinstance(failure, NoCodeFits):
            print("Type a turn of your own as PROBE=REPLY, or undo.")
        elif nearest := failure.nearest:
            self._offer = f"fix {nearest[0]} {in_digits(nearest[1], self._rules)}"
            print(f"Check the board. Then type yes for `{self._offer}`, or another fix, or undo.")
        else:
            print("Type undo, or fix TURN PROBE=REPLY.")

    def _prompt(self) -> str:
        probe = self._probe and code_in_words(self._rules.text(self._probe), self._rules)
        return f"Reply to {probe}: " if probe else "Correction: "

    def _obey(self, line: str) -> bool:
        """Carries out one line. True if it changed the game."""
        assistant = self._assistant
        if self._offer and line.lower() in ("yes", "y"):
            line = f"/{self._offer}"
        match command_in(line, self._rules):
            case [word] if word in HELP:
                print(ASSIST_HELP.format(forms="2 or BB" if self._rules.blacks_only else "2,1 or 2A1B or BBW or +2 -1"))
            case ["top", *more] if re.fullmatch("[0-9]{0,9}", " ".join(more)):
                with watched(assistant.run) as run:
                    rows = assistant.top(int(more[0]), run) if more else assistant.top(run=run)
                print_ranking(rows, self._rules, assistant.strategy)
            case ["review"]:
                with watched(assistant.run) as run:
                    review = assistant.review(run)
                print_review(review, self._rules, assistant.strategy)
            case ["board"]:
                print_board(assistant.history, self._rules)
            case ["pool" | "list", *more] if more in ([], ["all"]):
                self._list_pool(everything=bool(more))
            case ["undo"]:
                print(f"Took back {turn_in_digits(assistant.undo(), self._rules)}.")
                return True
            case ["fix" | "correct" | "edit", *words]:
                assistant.correct(*_turn_and_text(words))
                print_board(assistant.history, self._rules)
                return True
            case _:
                return self._enter(line)
        return False

    def _enter(self, line: str) -> bool:
        history = self._assistant.history
        if self._probe is None and not self._assistant.pool(limit=1):
            raise BadInput("No further turn can help. First type fix TURN REPLY, or undo.")
        if other := self._assistant.enter(line, self._probe):
            self._probe = other
            print(f"Playing {code_in_words(self._rules.text(other), self._rules)} instead.")
            return False
        print_board(self._assistant.history, self._rules, start=len(history) + 1)
        return self._assistant.history != history  # a table's headings add no turn

    def _list_pool(self, everything: bool) -> None:
        codes = self._assistant.pool(None if everything else MANY + 1)
        if not codes:
            print("No code fits.")
        elif everything or len(codes) <= MANY:
            print_codes(codes, self._rules)
        else:
            print_codes(codes[:MANY], self._rules)
            print("  and more: type pool all for every one.")


def _turn_and_text(words: list[str]) -> tuple[int, str]:
    if correction := re.fullmatch(r"(?:turn )?([0-9]{1,6})(?: ?[:=] ?| )(.+)", " ".join(words)):
        return int(correction[1]), correction[2]
    raise BadInput("Give the turn's number and its right reply, as in `fix 2 1,0`.")


def play(
    options: GameOptions,
    seed: Annotated[int | None, Option("--seed", metavar="N", help="The same number gives the same secret.")] = None,
    secret: Annotated[str | None, Option("--secret", metavar="CODE", help="The secret. Default: a random one.")] = None,
) -> None:
    """Find a secret yourself, with hints, then see how Knuth's strategy would have, and a review of your game."""
    setter, run = Setter(options.rules, secret, seed), options.run(Strategy())
    print(f"Find the secret: {game_in_words(setter.rules)}.")
    print("Type a guess, or hint, help or quit.")
    _name_shadowed(("hint", "board"), setter.rules)
    print()
    _open_input()
    _converse(lambda: f"Guess {len(setter.history) + 1}: ", partial(_obey, setter, run), setter.rules)
    _print_ending(setter, run)
    if setter.history:
        _print_review(setter, options, run)


def _obey(setter: Setter, run: Run, line: str) -> bool:
    """Carries out one line. True if it won the game."""
    match command_in(line, setter.rules):
        case [word] if word in HELP:
            print(PLAY_HELP.format(whites="" if setter.rules.blacks_only else ", each W one in a wrong place"))
        case ["board"]:
            print_board(setter.history, setter.rules)
        case ["hint"]:
            with watched(run) as shown:
                hint = setter.hint(shown)
            pegs, pool = code_pegs(hint.probe, setter.rules), counted(hint.pool_size, "code")
            console().print(f"Hint, with {pool} left: play", pegs, f"(it {prospects(hint)})")
        case _:
            setter.guess(line)
            print_board(setter.history, setter.rules, start=len(setter.history))
    return setter.won


def _print_ending(setter: Setter, run: Run) -> None:
    outcome = f"You won in {counted(len(setter.history), 'guess')}. " if setter.won else ""
    console().print(f"\n{outcome}The secret was", code_pegs(setter.secret, setter.rules))
    if not setter.won and setter.rules.secret_count > QUICK_GAME:
        return
    with watched(run) as shown:
        game = setter.knuth_game(shown)
    print(f"Knuth's strategy finds it in {counted(len(game), 'guess')}:")
    print_board(tuple(Turn(setter.rules.code(probe), reply) for probe, reply in game), setter.rules)


def _print_review(setter: Setter, options: Options, run: Run) -> None:
    """Reviews the game if that is quick, and else says how to."""
    if review := setter.quick_review(run):
        print("\nYour guesses beside Knuth's probes:")
        print_review(review, setter.rules, Strategy())
    else:
        turns = [turn_in_digits(turn, setter.rules) for turn in setter.history]
        print(f"\nTo compare each guess with the best probe: {printable(options.command('review', *turns))}")


def _name_shadowed(commands: tuple[str, ...], rules: Rules) -> None:
    """Says how to give the commands that are also codes of this game."""
    if shadowed := [f"/{word}" for word in (*commands, "help", "quit") if not command_in(word, rules)]:
        print(f"A word of the list is played as a code. For the command, type {' or '.join(shadowed)}.")


def _converse(prompt: Callable[[], str], obey: Callable[[str], bool], rules: Rules) -> bool:
    """Takes lines until `obey` gives True. False if the player stops first."""
    while line := _ask(prompt(), rules):
        try:  # whatever a line causes becomes a message, as long as messages can be printed
            if obey(line):
                return True
        except (BadInput, NoAnswer) as error:
            note(str(error))
        except OSError:
            raise
        except Exception as error:
            note(f"That line failed with {error!r:.300}. The game goes on.")
    return False


def _open_input() -> None:
    """Makes stray bytes harmless, and gives a terminal line editing and history where Python has them."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace", newline=None)
    if sys.stdin and sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")


def _ask(prompt: str, rules: Rules) -> str | None:
    """The next line that is not blank; None on `quit` or at the end of input. Only a terminal is prompted."""
    if sys.stdin is None:
        return None
    prompt, line = prompt if sys.stdin.isatty() else "", ""
    try:
        while not line:
            line = input(prompt).replace("\ufeff", "").strip()
    except (EOFError, KeyboardInterrupt) as ending:
        print(end="\n" if prompt else "")
        if isinstance(ending, EOFError):
            return None
        raise
    return None if " ".join(command_in(line, rules)) in QUIT else line
