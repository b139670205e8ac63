"""What a player types or pastes: the turns of a game, or one line at a board."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import HOLE, Code, History, Reply, Rules, Turn
from knuthstudy.text.marks import MARKS, reply_named
from knuthstudy.text.turn_tables import MarkdownTable
from knuthstudy.text.turns import WRAPPING, code_named, pegs_in, plain, possible, read_played, read_reply
from knuthstudy.wording import quoted

TypedTurn = str | tuple[object, object]
TypedTurns = str | Iterable[TypedTurn] | Mapping[str, object]

_DIVIDER = re.compile(r"[-=]{1,2}>|[=:→⇒➡]| [\N{EN DASH}\N{EM DASH}] ")  # between a probe and its reply
_TURN_NUMBER = re.compile(r"(?:(?:TURN|GUESS|ROUND|MOVE|TRY|ATTEMPT) ?#?|#)[0-9]{1,3}[:.)]?(?: |$)|([0-9]{1,3})[:.)] ")
_WORD = re.compile(r"[^ ,;]+[ ,;]*")
_SPARE_WORDS = 8  # a turn has at most a word for each peg and each mark, and this many more
_BULLET = re.compile(r"^\s*[-*•] (?=\w)")
_REPLY_BEFORE_CODE = re.compile(r"[0-9]{1,2}|([0-9]+[ABCW])+|[BW_]+|NONE")  # where a line is both


def read_history(turns: TypedTurns, rules: Rules) -> History:
    """The turns named by one text, by texts or pairs, or by a mapping from probes to replies."""
    turns = turns.items() if isinstance(turns, Mapping) else turns
    given = [*turns] if isinstance(turns, Iterable) and not isinstance(turns, str) else [turns]
    texts = [turn for turn in given if isinstance(turn, str)]
    if len(texts) < len(given):
        return possible(tuple(_spelled_turn(turn, rules) for turn in given), rules)
    wholes = tuple(turn for text in texts if "\n" not in text and (turn := _divided_turn(text, rules)))
    if len(wholes) == len(texts):  # the usual case, which programs call in loops
        return possible(wholes, rules)
    table = MarkdownTable(rules)
    typed = (_BULLET.sub("", line) if "\n" in text else line for text in texts for line in text.splitlines())
    lines = [line for line in map(table.turn_of, typed) if line and plain(line)]
    if not all(_has_probe(line, rules) for line in lines):
        lines = [" ".join(lines)]  # a shell cuts `1122=2 1` in two
    return possible(tuple(chain.from_iterable(_cut(line, rules) for line in lines)), rules)


def read_entry(text: str, probe: Code | None, rules: Rules) -> Turn | Code:
    """What a player at a board means: the reply to `probe`, another probe with its reply, or one without.

    Text that is both is a code, as `RRWW`, except for the commonest replies, as `BBWW` and `1A2B`.
    """
    line = plain(text)
    code, reply = code_named(line, rules), _small_reply(line, rules) if probe else None
    is_surely_reply = reply and _REPLY_BEFORE_CODE.fullmatch(re.sub(r"\W", "", line))
    if reply and not is_surely_reply and (HOLE in code if code else _turn_in(line, rules)):
        raise BadInput(f"{line} could be a reply or another probe. Write the reply in numbers, or PROBE=REPLY.")
    if code and set(code) != {HOLE} and not is_surely_reply and not re.search("[ ,]-+$", line):
        return code
    is_turn = _DIVIDER.search(line) or (not reply and (_turn_in(line, rules) or _starts_with_code(line, rules)))
    if probe and not is_turn and (reply_named(line, rules) or not _is_code_like(line, rules)):
        return read_turn((rules.text(probe), text), rules)
    return read_turn(line, rules) if is_turn or not _is_code_like(line, rules) else read_played(text, rules)


def command_in(line: str, rules: Rules) -> list[str]:
    """The words of a line that may be a command: none if it is a turn or a listed code, unless it starts with /."""
    words = line.lower().removeprefix("/").split()
    code = code_named(plain(line.split()[0]), rules)
    if code is None or HOLE in code or rules.why_not_probe(code):
        return words
    is_listed = rules.secrets and code in rules.secrets
    return [] if _turn_in(line, rules) or (is_listed and len(words) != 2) else words  # two words, as in `top 5`


def read_turn(turn: TypedTurn, rules: Rules) -> Turn:
    """The turn that `PROBE=REPLY`, `Turn 2: PROBE REPLY` or a pair (probe, reply) names."""
    return possible((_spelled_turn(turn, rules),), rules)[0]


def _spelled_turn(turn: TypedTurn, rules: Rules) -> Turn:
    """The same, possible or not."""
    halves = _halves_of(plain(turn), rules) if isinstance(turn, str) else turn
    if not isinstance(halves, tuple | list) or len(halves) != 2:
        example = rules.text(tuple(place % rules.colors for place in range(rules.pegs)))
        reply = "1" if rules.blacks_only else "1,0"
        raise BadInput(f"{quoted(turn)} is not a turn: give PROBE=REPLY, as {example}={reply}.")
    return Turn(read_played(halves[0], rules), read_reply(halves[1], rules))


def _halves_of(text: str, rules: Rules) -> list[str]:
    """Plain text cut between its probe and its reply, without a turn's number. It is no turn unless there are two."""
    number = _TURN_NUMBER.match(text)
    if number and len(number[1] or "") != rules.pegs:
        halves = _halves(text[number.end() :].lstrip(WRAPPING), rules)
        if len(halves) > 1 or not code_named(text.split()[0], rules):  # in a game of words, `turn 2 1` is a turn
            return halves
    return _halves(text, rules)


def _halves(text: str, rules: Rules) -> list[str]:
    if _DIVIDER.search(text):
        return _DIVIDER.split(text)
    first = pegs_in(text, rules)[:1]
    more = rules.pegs - 1 if first and len(first[0]) == 1 else 0  # the pegs are apart, or all together
    # A dash that stands alone divides, unless it could be one of a row of signs.
    both = re.fullmatch(rf"((?:\w+[ ,]+){{{more}}}\w+)[\])]?(?: - (?![+-])|[ ,]+(?![ ,]|- [^BW]*$))(.+)", text)
    return list(both.groups()) if both else [text]


def _small_reply(line: str, rules: Rules) -> Reply | None:
    """The reply that the line spells, if it has no more pegs than a code."""
    with suppress(BadInput):
        if (reply := reply_named(line, rules)) and sum(reply) <= rules.pegs:
            return reply
    return None


def _has_probe(line: str, rules: Rules) -> bool:
    """Whether a probe is followed by something more."""
    first, *rest = _halves_of(plain(line), rules)
    return any(rest) and code_named(plain(first), rules) is not None


def _starts_with_code(line: str, rules: Rules) -> bool:
    """Whether a probe, perhaps mistyped, is followed by something more."""
    first, *rest = _halves_of(line, rules)
    return bool(rest) and len("".join(pegs_in(first, rules))) == rules.pegs and first not in MARKS


def _is_code_like(line: str, rules: Rules) -> bool:
    """Whether the text was more likely meant as a code than as a reply."""
    symbols = "".join(pegs_in(line, rules))
    return bool(symbols) and (symbols.isdigit() or set(symbols) <= {*rules.symbols, "_"})


def _turn_in(text: str, rules: Rules) -> Turn | None:
    with suppress(BadInput):
        return _spelled_turn(text, rules)
    return None


@lru_cache(maxsize=4096)  # a program that plays many games gives the same turns again and again
def _divided_turn(text: str, rules: Rules) -> Turn | None:
    """The one turn that the text is, if a sign such as `=` leaves no other way to cut it."""
    return _turn_in(text, rules) if _DIVIDER.search(text) else None


def _cut(text: str, rules: Rules) -> History:
    """The turns of running text, if there is just one way to cut it into turns."""
    if whole := _divided_turn(text, rules):
        return (whole,)
    words = _WORD.findall(" ".join(text.split()))
    readings: dict[int, set[History]] = {0: {()}}  # of the first so many words; two show that there are several
    for start in range(len(words)):
        for end, turn in _turns_from(words, start, rules) if start in readings else ():
            if len(known := readings.setdefault(end, set())) < 2:
                known.update((*history, turn) for history in readings[start])
    if len(words) not in readings:
        return (_spelled_turn(_fault(words, max(readings), rules), rules),)  # which refuses it
    if len(readings[len(words)]) > 1:
        raise BadInput("These turns can be cut apart in several ways. Write each as PROBE=REPLY, without spaces.")
    return readings[len(words)].pop()


def _turns_from(words: list[str], start: int, rules: Rules) -> list[tuple[int, Turn]]:
    """Each turn that begins with that word, and where it ends."""
    ends = range(start + 1, min(start + 2 * rules.pegs + _SPARE_WORDS, len(words)) + 1)
    return [(end, turn) for end in ends if (turn := _turn_in("".join(words[start:end]), rules))]


def _fault(words: list[str], start: int, rules: Rules) -> str:
    """What to refuse: the words from `start` to the next turn, or the whole text if they only spoil its reply."""
    if len(_DIVIDER.findall(text := "".join(words))) == 1 and not _is_code_like(plain(words[start]), rules):
        return text
    ends = range(start + 1, min(start + 2 * rules.pegs + _SPARE_WORDS, len(words)))
    whole = (end for end in ends if len(_halves_of(plain("".join(words[start:end])), rules)) > 1)
    ahead = ((end, plain("".join(words[end : end + rules.pegs + 1]))) for end in whole)
    return "".join(words[start : next((end for end, text in ahead if _starts_with_code(text, rules)), ends.stop)])
