"""Sending a run's function to other processes once, and not with every task: it may hold a million codes or prices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_kept: dict[str, Callable[..., Any]] = {}  # in a worker's process: the latest run's function, by its name


class Unknown:
    """The result of a task that reached a process without the run's function. It is sent again with the function."""


@dataclass(frozen=True)
class Parcel:
    """Stands for a run's function. Without `function` it is a few bytes."""

    name: str
    function: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self.function:
            keep(self.name, self.function)
        function = self.function or _kept.get(self.name)
        return function(*arguments) if function else Unknown()


def keep(name: str, function: Callable[..., Any]) -> None:
    """Keeps a function for the tasks that name it, in place of any earlier one."""
    _kept.clear()
    _kept[name] = function
