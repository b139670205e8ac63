"""Words that messages share: plurals, quotations, durations, and a setting's name as its reader would type it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

CHECKPOINT_LINE = b"knuthstudy checkpoint of "  # starts each record of a checkpoint, and so the file
_on_command_line = False  # for the whole process, since a search words its messages on other threads


def counted(number: int, noun: str) -> str:
    """The number with its noun, as `1 code`, `1,296 codes` or `5 guesses`."""
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith(("s", "ch")) else "s")


def quoted(text: object) -> str:
    """What someone typed, in quotes, and cut short if it is long."""
    shown = str(text).strip()
    return repr(shown if len(shown) <= 40 else shown[:37] + "...")


def clock(seconds: float) -> str:
    """A duration as `1:02:03`."""
    return str(timedelta(seconds=round(min(max(seconds, 0), 1e12))))


def enough_or_not(enough: int | None, lower_bound: int) -> str:
    """What is known of a worst case, as `7 guesses are enough, and 5 are not`."""
    too_few = lower_bound - 1
    if enough is None:
        return f"{counted(too_few, 'guess')} {_are(too_few)} not enough"
    return f"{counted(enough, 'guess')} {_are(enough)} enough, and {too_few} {_are(too_few)} not"


def _are(number: int) -> str:
    return "is" if number == 1 else "are"


def setting(keyword: str, value: object = None) -> str:
    """A setting for a message: `max_guesses=5` in Python, and `--max-guesses 5` on the command line."""
    if _on_command_line:
        flag = option(f"no_{keyword}".removeprefix("no_no_") if value is False else keyword)
        return flag if value is None or isinstance(value, bool) else f"{flag} {value}"
    return keyword + ("" if value is None else f"={value!r}")


def option(keyword: str) -> str:
    """The option that stands for a keyword."""
    return "--" + keyword.replace("_", "-")


@contextmanager
def on_command_line() -> Iterator[None]:
    """Makes messages name options, not keywords."""
    global _on_command_line
    _on_command_line = True
    try:
        yield
    finally:
        _on_command_line = False
