"""The rows of a Markdown table as turns. Its headings say which number is which."""

import re
from itertools import chain, zip_longest

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import Rules
from knuthstudy.text.marks import MARKS
from knuthstudy.text.turns import code_named, plain

_RULE = re.compile(r"\|?( ?:?-+:? ?\|)+( ?:?-+:?)?")
_PROBE_HEADING = re.compile(r"\b(GUESS|GUESSES|PROBE|CODE|WORD|NUMBER|COMBINATION|ATTEMPT|TRY)\b")
_TURN_NUMBER = re.compile(r"(\D+ ?)?[0-9]{1,3}\.?")
_REPLY_HEADING = re.compile(r"((REPLY|RESULT|SCORE|FEEDBACK|RESPONSE|ANSWER|OUTCOME|CLUE|HINT|KEY|PEG|MARK)S?|[\d\W])*")
_NOTHING = re.compile(r"[-\N{EN DASH}\N{EM DASH}.·_]+|NONE")
_PEGS = "●○⚫⚪🔴"  # under a heading, any of these is a tally


class MarkdownTable:
    """Takes lines one at a time, and remembers the headings."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._headings = rules, list[str]()
        self._refused: list[str] = []  # at a board, the rows under refused headings still come

    def turn_of(self, line: str) -> str | None:
        """A row as `PROBE=REPLY`, and a line that is no row as it is. None for the headings and the rule under them."""
        if "|" not in line:
            return line
        if _RULE.fullmatch(plain(line)):
            self._headings, self._refused = self._refused or self._headings, []
            return None
        self._refused, cells = [], [plain(cell.strip(" *`")) for cell in plain(line).strip("|").split("|")]
        if self._are_headings(cells):
            self._headings = cells
            return None
        probe, end = self._probe_in(cells)
        columns = [*zip_longest(cells[end:], self._headings[end:], fillvalue="")]
        if probe == cells[end - 1] and end > 1 and _marks_in(first := "".join(self._headings[:1])):
            columns.append((cells[0], first))  # which is then no turn's number
        is_alone = sum(bool(cell or heading) for cell, heading in columns) == 1
        return f"{probe}={' '.join(self._marked(cell, heading, is_alone) for cell, heading in columns)}"

    def _are_headings(self, cells: list[str]) -> bool:
        """Under the headings, `guess` may be a word that was played."""
        if any(cell[:1].isdigit() for cell in cells) or not any(map(_PROBE_HEADING.search, cells)):
            return False
        return not (self._headings and any(code_named(cell, self._rules) for cell in cells))

    def _probe_in(self, cells: list[str]) -> tuple[str, int]:
        """The probe, in one cell or in one per peg, and where it ends. The turn's number may come before it."""
        starts = (0, 1) if _TURN_NUMBER.fullmatch(cells[0]) else (0,)
        spans = [(start, start + 1) for start in starts] + [(0, self._rules.pegs)]
        for start, end in spans:
            if code_named(probe := " ".join(cells[start:end]), self._rules):
                return probe, end
        if not any(map(str.isdigit, "".join(cells))) and not self._headings:
            self._refused = cells
            raise BadInput(f"The row {'|'.join(cells)!r:.60} has no code. Head the column of probes Guess.")
        start = starts[-1] if cells[1:] and len(cells[0]) < len(cells[1]) else 0  # its reader says why it is no code
        return cells[start], start + 1

    def _marked(self, cell: str, heading: str, is_alone: bool) -> str:
        """The cell as part of a reply, with each count after its mark in the heading."""
        marks, is_plain = _marks_in(heading), bool(_REPLY_HEADING.fullmatch(heading))
        numbers = re.findall("[0-9]+", cell) if re.fullmatch(r"[0-9][\W0-9]*", cell) else []
        counts = numbers or (_count_in(cell, marks[0]) if len(marks) == 1 else [])
        if marks and len(marks) == len(counts):
            return " ".join(f"{mark} {count}" for mark, count in zip(marks, counts, strict=True))
        if numbers:
            is_clear = is_alone and not marks and (is_plain or self._rules.blacks_only)
        else:  # its own marks say what it is, unless the heading may say otherwise
            is_clear = len(marks) != 1 and (is_plain or is_alone or bool(marks))
        if is_clear or not (cell and heading):
            return cell
        raise BadInput(
            f"The heading {heading!r:.40} does not say whether {cell:.20} is blacks or whites. "
            "Head the columns Blacks and Whites, put numbers in them, and leave out any others."
        )


def _marks_in(heading: str) -> list[str]:
    """The marks that a heading names, in order. Two letters, as in `WB`, may stand together."""
    words = re.findall(r"[A-Z]+|^-$|[^\s._-]", heading)
    apart = ([*word] if len(word) == 2 and MARKS.issuperset(word) else [word] for word in words)
    return [word for word in chain.from_iterable(apart) if word in MARKS]


def _count_in(cell: str, mark: str) -> list[str]:
    """The number, if any, that a cell such as `●●`, `WW`, `2 whites` or a dash gives for its heading's one mark."""
    text, initial = cell.replace(" ", ""), re.escape(mark[0])
    if _NOTHING.fullmatch(text):
        return [] if mark == "-" else ["0"]
    if re.fullmatch(rf"([{_PEGS}]|{initial})\1*", text):
        return [str(len(text))]
    word = rf"(?:{initial}|{re.escape(mark.removesuffix('S'))}S?)"
    return re.findall("[0-9]+", text) if re.fullmatch(rf"[0-9]+{word}|{word}[0-9]+", text) else []
