"""A one-step strategy's tree, split into tasks.

A pool above the grain gets a task for its own node, and its large parts become new tasks. A smaller pool gets one
task for its whole subtree.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from heapq import heappop, heappush, nlargest

import msgspec
import numpy as np

from knuthstudy.memory import require_memory
from knuthstudy.rules.game import History
from knuthstudy.rules.nodes import NODE, Nodes
from knuthstudy.solver.task import TASK_BYTES_PER_CODE, Job, Subtree, Task, TaskEffort, run_task
from knuthstudy.wording import setting
from knuthstudy.workers.checkpoint import Checkpoint
from knuthstudy.workers.scheduler import Workers

ROOT_PARTS = 64  # the root runs alone, so it keeps only the parts that are not worth a task
SAMPLE_AFTER_SECONDS = 1.0
_decode = msgspec.msgpack.Decoder(tuple[History, memoryview, TaskEffort]).decode


def memory_of_tasks(sizes: Iterable[int], workers: int) -> int:
    """The bytes that the workers take when they have the largest of these pools."""
    return TASK_BYTES_PER_CODE * sum(nlargest(workers, sizes))


class OneStepAgenda:
    """The agenda of a one-step tree. The largest pool goes first, so that no late task holds the run up."""

    is_done = False  # it ends when its tasks do

    def __init__(self, job: Job, workers: Workers, checkpoint: Checkpoint | None = None) -> None:
        self._job, self._workers, self._checkpoint = job, workers, checkpoint
        self.results: dict[History, Subtree] = {}
        self._waiting: list[tuple[int, History]] = []  # a heap, by minus the pool's size
        self._codes_left, self._seconds, self._done = 0, 0.0, 0.0
        self._whole_codes, self._whole_seconds = 0, 0.0  # of the tasks that were whole subtrees

    def grow(self) -> list[Nodes]:
        """Slices of the results which, end to end, are the tree. The first node is made on this machine."""
        job, workers, codes = self._job, self._workers, self._job.rules.secret_count
        if self._checkpoint:
            self._restore(self._checkpoint)
        if () in self.results:
            self._queue_parts(())
        else:
            script = job.opening_script()
            require_memory(0 if script else memory_of_tasks([codes], 1), f"Searching {job.rules}")
            root = Task((), codes, codes if codes <= self._grain() and workers.is_local else ROOT_PARTS, script)
            self.accept(root, workers.call(partial(run_task, job, root, workers.stop)))
        if workers.is_local:  # with many colours, the first pools take more memory than the finished tree
            needed = memory_of_tasks([-size for size, _ in self._waiting], workers.count)
            require_memory(needed, f"Searching {job.rules}", f"Use fewer pegs or colours, or lower {setting('jobs')}.")
        workers.run(partial(run_task, job), self)
        return [*self._pieces(())]

    def next_task(self) -> Task | None:
        """The largest pool that waits, cut to suit the workers that there are now."""
        if not self._waiting:
            return None
        grain = self._grain()
        # A long search soon needs some whole subtrees, to tell the time left. The heap's last entry is a small one.
        needs_sample = self._seconds > SAMPLE_AFTER_SECONDS and self._whole_seconds < self._seconds / 10
        minus_size, history = self._waiting.pop() if needs_sample else heappop(self._waiting)
        size = -minus_size
        return Task(history, size, size if size <= grain else grain // 16)

    def accept(self, task: Task, result: Subtree) -> None:
        """Keeps a result, and queues the parts that it left."""
        self._record(result)
        self._queue_parts(task.history)
        if task.history:
            self._codes_left -= task.size
            self._workers.watcher.progress(self._share())
        if self._checkpoint:
            codes = self._job.rules.secret_count
            record = msgspec.msgpack.encode((task.history, result.nodes.tobytes(), result.effort))
            self._checkpoint.append(record, f"{codes - self._codes_left:,} of {codes:,} secrets are solved")

    def _record(self, result: Subtree) -> None:
        self.results[result.history] = result
        if result.history:  # the root's time includes the compiling
            size = int(result.nodes["pool_size"][0])
            self._seconds += result.effort.seconds
            if len(result.nodes) >= size:
                self._whole_seconds += result.effort.seconds
                self._whole_codes += size

    def _share(self) -> float:
        """The share of the time that is spent. Subtrees of all sizes take about the same time per code."""
        if self._whole_codes:
            left = self._codes_left * self._whole_seconds / self._whole_codes
            self._done = max(self._done, self._seconds / (self._seconds + left))
        return self._done

    def _grain(self) -> int:
        """The largest pool whose subtree is one task. More workers need smaller tasks to end together."""
        secrets, probes = self._job.rules.secret_count, self._job.rules.probe_count
        tuning, workers = self._job.run.tuning, self._workers.count
        least = max(1, tuning.least_grain * secrets // probes)  # so a few secrets among many probes are shared out too
        return max(least, min(secrets // (workers * min(workers, 32)), tuning.most_pairs // probes))

    def _restore(self, checkpoint: Checkpoint) -> None:
        for history, nodes, effort in map(_decode, checkpoint.records()):
            self._record(Subtree(history, np.frombuffer(nodes, NODE), effort))
        if self.results:
            self._workers.watcher.note(f"Resuming from {len(self.results):,} finished tasks in {checkpoint.path}.")

    def _queue_parts(self, history: History) -> None:
        for _, later, size in self.results[history].unfinished(self._job.rules.pegs):
            if later in self.results:
                self._queue_parts(later)
            else:
                heappush(self._waiting, (-size, later))
                self._codes_left += size

    def _pieces(self, history: History) -> Iterator[Nodes]:
        nodes, start = self.results[history].nodes, 0
        for row, later, _ in self.results[history].unfinished(self._job.rules.pegs):
            if row > start:
                yield nodes[start:row]
            yield from self._pieces(later)
            start = row + 1
        if start < len(nodes):
            yield nodes[start:]
