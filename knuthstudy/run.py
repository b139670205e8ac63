"""How a search is run. Nothing here changes the tree."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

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

    def bounds(self, best: int | None, lower_bound: int | None, is_total: bool = True) -> None:
        """Gives an exact search's best total or worst case so far and its proven bound, where it has them."""

    def note(self, text: str) -> None:
        """Gives a sentence for the user."""


class Tuning(NamedTuple):
    """How work is cut up and kept. These are no user's options: a test sets them to run a small game as a large one."""

    plain_game: int = 2000  # up to this many probes the plain counter is quick enough, and compiles much sooner
    searched_root: int = 500_000  # above this many codes, a formula finds the first probe sooner, and in no memory
    least_grain: int = 1000  # codes. The subtree of a smaller pool is never cut into tasks
    most_pairs: int = 10**11  # a task's pool times the game's probes: keeps a task, so a lost one, to about a second
    thread_pairs: int = 2**37  # for one node, the pairs of a member and a probe that are worth a thread of their own
    survey_arrangements: float = 100  # a share's survey of the pool takes as long as scanning this many of each bag
    slow_start: int = 40_000  # above this many codes, `entropy` has a first incumbent much sooner than a narrow pass
    least_allowance: int = 2 * 10**6  # the work of an exact search's task: some milliseconds
    short_proof: int = 2 * 10**9  # after this much work on a proof ...
    side_share: float = 0.02  # ... widening and bounding each go on, with this much work for each unit of the proof's
    overtime_seconds: float = 30  # past a time limit, in which the first pass may still find a tree
    report_seconds: float = 0.2  # between reports of the bounds
    save_seconds: float = 2.0  # of work that a checkpoint may lack
    patience_seconds: float = 5  # to wait for a cluster's scheduler, and for a first worker
    count_seconds: float = 0.5  # between counts of a cluster's workers
    sampling_seconds: float = 2.0  # that an estimate searches for
    largest_sampled: int = 2_000_000  # codes in a pool that it searches, which keeps its memory small


@dataclass(frozen=True)
class Run:
    """The number of workers (by default all usable cores), where they are, and whether they take shortcuts."""

    jobs: int | None = None
    shortcuts: bool = True
    scheduler: str | None = None
    watcher: Watcher = field(default=Watcher(), compare=False)
    time_limit: float | None = None  # seconds after which an exact search gives its best so far
    tuning: Tuning = field(default=Tuning(), repr=False)

    def __post_init__(self) -> None:
        if self.jobs not in (None, -1):  # -1 is joblib's word for all cores
            check_count(setting("jobs"), self.jobs or 0, 1, MAX_JOBS)
        if self.scheduler is not None and not self.scheduler.strip():
            raise BadInput("Give the scheduler's address, such as tcp://127.0.0.1:8786.")

    def __getstate__(self) -> dict[str, object]:
        """A run goes with its tasks to other processes, but its watcher stays."""
        return vars(self) | {"watcher": Watcher()}
