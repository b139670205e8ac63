"""The two ways in which a request fails. Their messages are written for the user."""

from typing import Any


class BadInput(ValueError):
    """The request cannot be carried out as given. The command exits with status 2."""


class NoAnswer(Exception):
    """The request is sound and the answer is no. The command exits with status 1."""

    def facts(self) -> dict[str, Any]:
        """The answer as plain values fit for JSON."""
        return {"reason": str(self)}


class NoTree(NoAnswer):
    """An exact search has no tree within the cap. `proven` says whether there can be none."""

    def __init__(self, message: str, proven: bool = False) -> None:
        super().__init__(message)
        self.proven = proven

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"proven": self.proven, "possible": False if self.proven else None}
