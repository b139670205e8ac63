"""Sending a run's function to other processes once, and not with every task: it may hold a million codes or prices."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from knuthstudy.errors import BadInput
from knuthstudy.kernels.jit.version import SEARCH_VERSION

_installed: dict[str, Callable[..., Any]] = {}  # in a worker's process: the latest run's function, by its name


class NotInstalled:
    """The result of a task that reached a process without the run's function. It is sent again with the function."""


@dataclass(frozen=True)
class RemoteFunction:
    """Stands for a run's function in a process that has the same search. Without `function` it is a few bytes."""

    function: Callable[..., Any] | None = None
    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    version: str = SEARCH_VERSION

    def install(self) -> None:
        """Keeps the function in this process, in place of any earlier one."""
        if self.function:
            _installed.clear()
            _installed[self.name] = self.function

    def __call__(self, *arguments: Any) -> Any:
        if self.version != SEARCH_VERSION:
            raise BadInput(
                f"A worker has the search version {SEARCH_VERSION}, not {self.version}. Install the same on all."
            )
        self.install()
        function = self.function or _installed.get(self.name)
        return function(*arguments) if function else NotInstalled()
