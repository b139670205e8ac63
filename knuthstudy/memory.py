"""Refusing, before it starts, a job that would not fit in memory."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from knuthstudy.errors import BadInput

NEGLIGIBLE_BYTES = 2**20  # less is not worth the look
OWN_CGROUPS, CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By the controller's name, which is empty in version 2: the files of the limit and of the use, and the prefix of totals
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
# What glibc reserves for a thread. Little of it is touched, but a process's own limits count it all.
_STACK_BYTES, _ARENA_BYTES, _ARENAS_PER_CORE = 8 * 2**20, 64 * 2**20, 8


def require_memory(needed: int, job: str, advice: str = "Use fewer pegs or colours.", threads: int = 0) -> None:
    """Raises BadInput unless the machine, the cgroups and the process's limits all leave room for that many bytes."""
    if needed < NEGLIGIBLE_BYTES:
        return
    stacks = threads * _STACK_BYTES
    arenas = min(threads, _ARENAS_PER_CORE * (os.cpu_count() or 1)) * _ARENA_BYTES
    for need, free, where in [
        (needed, psutil.virtual_memory().available, ""),
        *((needed, free, " in this container or job") for free in _free_in_cgroups()),
        *((needed + stacks + arenas, free, " under ulimit -v") for free in _free_under("RLIMIT_AS", "vms")),
        *((needed + stacks, free, " under ulimit -d") for free in _free_under("RLIMIT_DATA", "data")),
    ]:
        if need > free:
            raise BadInput(f"{job} needs about {size(need)} of memory, and {size(free)} is free{where}. {advice}")


def size(count: int) -> str:
    """A number of bytes as `12 kB`, `340 MB` or `1.2 GB`."""
    if count < 999_500:
        return f"{max(0, count) / 1e3:.0f} kB"
    return f"{count / 1e6:.0f} MB" if count < 999_500_000 else f"{count / 1e9:,.1f} GB"


def _free_in_cgroups() -> Iterator[int]:
    """What the process's cgroup leaves, and each one above it. Cached files count as free."""
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controller, path = line.split(":", 2)
            for group in (Path(path), *Path(path).parents) if controller in _CGROUP_FILES else ():
                folder, (limit, use, prefix) = (
                    CGROUP_ROOT / controller / group.relative_to("/"),
                    _CGROUP_FILES[controller],
                )
                with suppress(OSError, ValueError):  # a container sees only some groups, and a limit may be `max`
                    free = int((folder / limit).read_text()) - int((folder / use).read_text())
                    yield free + _cached_bytes(folder, prefix)


def _cached_bytes(group: Path, prefix: str) -> int:
    with suppress(OSError):
        figures = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        return sum(int(figures.get(prefix + name, 0)) for name in ("active_file", "inactive_file"))
    return 0


def _free_under(limit: str, use: str) -> Iterator[int]:
    """What one of the process's own limits leaves, if it is set."""
    if hasattr(psutil, limit):
        process = psutil.Process()
        if (most := process.rlimit(getattr(psutil, limit))[0]) != psutil.RLIM_INFINITY:
            yield most - getattr(process.memory_info(), use)
