"""What both readers say about a line of the text."""

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import Rules
from knuthstudy.rules.reading import read_code
from knuthstudy.rules.strategy import MAX_GUESSES

TOO_DEEP = f"a game is longer than the limit of {MAX_GUESSES} guesses."


class LineError(BadInput):
    """Bad input on one line of a text."""

    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")


def check_probe(text: str, line: int, rules: Rules) -> None:
    """Refuses what is no code, and says why."""
    try:
        read_code(text, rules)
    except BadInput as error:
        raise LineError(line, str(error)) from None
