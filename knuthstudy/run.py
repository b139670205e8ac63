"""How a search is run. Nothing here changes the tree."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from knuthstudy.errors import BadInput
from knuthstudy.keywords import check_count
from knuthstudy.wording import setting

MAX_JOBS = 4096


class Watcher:
    """Hears how a search is going, on the search's own thread. This one does nothing with it."""

    def begin(self, name: str, time_limit: float | None) -> None:
        """Says that one search of several starts."""

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Entered while kernels are being compiled."""
        yield

    def progress(self, done: float) -> None:
        """Gives the share of the work that is done, from 0 to 1."""

    def bounds(self, total: int | None, lower_bound: int | None) -> None:
        """Gives an exact search's best total so far and its proven bound, where it has them."""

    def worst_case(self, enough: int | None, lower_bound: int) -> None:
        """Gives the fewest guesses that a tree is known to keep to, and the proven bound on that number."""

    def note(self, text: str) -> None:
        """Gives a sentence for the user."""


@dataclass(frozen=True)
class Run:
    """The number of workers (by default all usable cores), where they are, and whether they take shortcuts."""

    jobs: int | None = None
    shortcuts: bool = True
    scheduler: str | None = None
    watcher: Watcher = field(default=Watcher(), compare=False)
    time_limit: float | None = None  # seconds after which an exact search gives its best so far

    def __post_init__(self) -> None:
        if self.jobs not in (None, -1):  # -1 is joblib's word for all cores
            check_count(setting("jobs"), self.jobs or 0, 1, MAX_JOBS)
        if self.scheduler is not None and not self.scheduler.strip():
            raise BadInput("Give the scheduler's address, such as tcp://127.0.0.1:8786.")
