"""The ways in which a request fails. Their messages are written for the user."""

from typing import Any


class BadInput(ValueError):
    """The request cannot be carried out as given. The command exits with status 2."""


class NoAnswer(Exception):
    """The request is sound and the answer is no. The command exits with `status`."""

    status = 1

    def __init__(self, *message: object, **facts: Any) -> None:
        super().__init__(*message)
        self._facts = facts

    def facts(self) -> dict[str, Any]:
        """The answer as plain values fit for JSON."""
        return {"reason": str(self)} | self._facts


class Undecided(NoAnswer):
    """A time limit, a sample or `lookahead` has left the question open."""

    status = 3


class NoTree(NoAnswer):
    """An exact search has no tree within the cap. `proven` says whether there can be none."""

    def __init__(self, message: str, proven: bool = False) -> None:
        super().__init__(message, proven=proven, possible=False if proven else None)
        self.proven, self.status = proven, NoAnswer.status if proven else Undecided.status
