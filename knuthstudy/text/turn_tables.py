"""The rows of a Markdown table as turns. Its headings say which number is which."""

import re
from itertools import zip_longest

from knuthstudy.errors import BadInput
from knuthstudy.rules.game import Rules
from knuthstudy.text.marks import MARKS
from knuthstudy.text.turns import code_named, plain

_RULE = re.compile(r"\|?( ?:?-+:? ?\|)+( ?:?-+:?)?")
_PROBE_HEADING = re.compile(r"\b(GUESS|GUESSES|PROBE|CODE|WORD|NUMBER|COMBINATION|ATTEMPT|TRY)\b")
_TURN_NUMBER = re.compile(r"(\D+ ?)?[0-9]{1,3}\.?")


class MarkdownTable:
    """Takes lines one at a time, and remembers the headings."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._headings = rules, list[str]()

    def turn_of(self, line: str) -> str | None:
        """A row as `PROBE=REPLY`, and a line that is no row as it is. None for the headings and the rule under them."""
        if "|" not in line:
            return line
        if _RULE.fullmatch(plain(line)):
            return None
        cells = [plain(cell.strip(" *`")) for cell in plain(line).strip("|").split("|")]
        if self._are_headings(cells):
            self._headings = cells
            return None
        probe, end = self._probe_in(cells)
        columns = [*zip_longest(cells[end:], self._headings[end:], fillvalue="")]
        is_alone = sum(bool(cell or heading) for cell, heading in columns) == 1
        return f"{probe}={' '.join(_marked(cell, heading, is_alone) for cell, heading in columns)}"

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
            raise BadInput(f"The row {'|'.join(cells)!r:.60} has no code. Head the column of probes Guess.")
        start = starts[-1] if cells[1:] and len(cells[0]) < len(cells[1]) else 0  # its reader says why it is no code
        return cells[start], start + 1


def _marked(cell: str, heading: str, is_alone: bool) -> str:
    """The cell's numbers, each after its mark in the heading. Without marks, only a whole reply has a known order."""
    if not (heading and re.fullmatch(r"[0-9][0-9 ,;/-]*", cell)):
        return cell
    numbers = re.findall("[0-9]+", cell)
    marks = [word for word in re.findall(r"\w+|^-$|[^\s.-]", heading) if word in MARKS]
    if len(marks) == len(numbers):
        return " ".join(f"{mark} {number}" for mark, number in zip(marks, numbers, strict=True))
    if is_alone and not marks and not re.search("[,/]", heading):
        return cell
    raise BadInput(
        f"The heading {heading!r:.40} does not say whether {cell:.20} is blacks or whites. "
        "Head the columns Blacks and Whites, and leave out any others."
    )
