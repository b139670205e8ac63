"""The command that solves a game on a real board."""

import re
from typing import TYPE_CHECKING

from knuthstudy.cli.next import FollowedTree, Turns, assistant_of, caveat, prospects
from knuthstudy.cli.options import AdviceOptions
from knuthstudy.cli.output import console, note, printable
from knuthstudy.cli.pegs import code_pegs, game_in_words, print_board, print_codes
from knuthstudy.cli.progress import watched
from knuthstudy.cli.prompt import HELP, ask, open_input
from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.play.contradiction import NoCodeFits
from knuthstudy.rules.game import Code
from knuthstudy.rules.reading import read_code
from knuthstudy.rules.replies import in_digits
from knuthstudy.wording import counted

if TYPE_CHECKING:
    from knuthstudy.play.advice import Advice
    from knuthstudy.play.assistant import Assistant

COMMANDS = """\
  REPLY           the reply to the suggested probe: 2,1 or 21 or 2b1w or BBW, and 0 for no pegs
  PROBE=REPLY     another probe that you played, with its reply
  undo            take back the last turn
  fix TURN REPLY  correct an earlier turn's reply; fix TURN PROBE=REPLY corrects both
  pool            list the first 100 codes that fit; pool all lists them all
  board           show the turns so far
  quit            stop"""
FEW, MANY = 12, 100  # the most codes that are listed unasked, and by `pool`


def assist(options: AdviceOptions, turns: Turns = None, file: FollowedTree = None) -> None:
    """Solve a game on a real board: it suggests each probe, and you type the reply.

    You may also play other probes, undo, correct an earlier turn and list the pool. Type `help` in the game.
    """
    assistant = assistant_of(options, turns, file)
    guide = printable(file) if file else f"the {assistant.strategy.name} strategy"
    print(f"Solving {game_in_words(assistant.rules)}, by {guide}.")
    print("Type each reply as blacks,whites (2,1) or as pegs (BBW). Type help for more.")
    print_board(assistant.history, assistant.rules)
    open_input()
    _Dialogue(assistant).run()


class _Dialogue:
    def __init__(self, assistant: "Assistant") -> None:
        self._assistant, self._rules = assistant, assistant.rules
        self._probe: Code | None = None  # the one that a lone reply answers
        self._offer: str | None = None  # the correction that `yes` accepts
        self._on_tree = self._under_way = False

    def run(self) -> None:
        """Goes on until the game is won or the player stops."""
        while not self._suggest():
            if not self._await_change():
                return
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

    def _describe_pool(self, advice: "Advice") -> None:
        if self._on_tree and not advice.from_tree:
            print("The game has left the tree, so probes now come from a live search.")
        self._on_tree = advice.from_tree
        listed = f": {' '.join(advice.pool)}" if advice.pool_size <= FEW else "."
        print(f"{counted(advice.pool_size, 'code')} {'fits' if advice.pool_size == 1 else 'fit'}{listed}")

    def _offer_ways_out(self, failure: Exception) -> None:
        print(failure)
        if not isinstance(failure, NoCodeFits):
            print("Type a turn of your own as PROBE=REPLY, or undo.")
        elif nearest := failure.nearest:
            self._offer = f"fix {nearest[0]} {in_digits(nearest[1])}"
            print(f"Check the board. Then type yes for `{self._offer}`, or another fix, or undo.")
        else:
            print("Type undo, or fix TURN PROBE=REPLY.")

    def _await_change(self) -> bool:
        """Takes lines until one changes the game. False if the player stops first."""
        while line := ask(f"Reply to {self._rules.text(self._probe)}: " if self._probe else "Correction: "):
            try:
                if self._obey(line):
                    return True
            except BadInput as error:
                note(str(error))
        return False

    def _obey(self, line: str) -> bool:
        """Carries out one line. True if it changed the game."""
        assistant = self._assistant
        match line.lower().split():
            case [word] if word in HELP:
                print(COMMANDS)
            case ["yes" | "y"] if self._offer:
                return self._obey(self._offer)
            case ["board"]:
                print_board(assistant.history, self._rules)
            case ["pool" | "list", *more] if more in ([], ["all"]):
                self._list_pool(everything=bool(more))
            case ["undo"]:
                probe, reply = assistant.undo()
                print(f"Took back {self._rules.text(probe)}={in_digits(reply)}.")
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
            print(f"Playing {self._rules.text(other)} instead.")
            return False
        print_board(self._assistant.history, self._rules, start=len(history) + 1)
        return True

    def _list_pool(self, everything: bool) -> None:
        codes = self._assistant.pool(None if everything else MANY + 1)
        if not codes:
            print("No code fits.")
        elif everything or len(codes) <= MANY:
            print_codes(codes)
        else:
            print_codes(codes[:MANY])
            print("  and more: type pool all for every one.")


def _turn_and_text(words: list[str]) -> tuple[int, str]:
    if correction := re.fullmatch(r"(?:turn )?([0-9]{1,6})(?: ?[:=] ?| )(.+)", " ".join(words)):
        return int(correction[1]), correction[2]
    raise BadInput("Give the turn's number and its right reply, as in `fix 2 1,0`.")
