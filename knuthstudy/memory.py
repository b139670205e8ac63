"""Refusing, before it starts, a job that would not fit in memory."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
lazy import ctypes

lazy import psutil

from knuthstudy.errors import BadInput

NEGLIGIBLE_BYTES = 2**20  # less is not worth the look
OWN_CGROUPS, CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The files of a cgroup's limit and of its use, and the prefix of the figures that include the groups below it.
_VERSION_1 = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
_VERSION_2 = "memory.max", "memory.current", ""
THREAD_BYTES = 16_000_000  # a stack and buffers. Little of it is touched, but a process's own limits count it all
_M_ARENA_MAX = -8  # glibc's mallopt


def require_memory(needed: int, job: str, advice: str = "Use fewer pegs or colours.", threads: int = 0) -> None:
    """Raises BadInput unless the machine, the cgroups and the process's limits all leave room for that many bytes."""
    if needed < NEGLIGIBLE_BYTES:
        return
    reserved = needed + threads * THREAD_BYTES
    if addresses := list(_free_under("RLIMIT_AS", "vms")):
        _share_heaps()
    for need, free, where in [
        (needed, psutil.virtual_memory().available, ""),
        *((needed, free, " in this container or job") for free in _free_in_cgroups()),
        *((reserved, free, " under ulimit -v") for free in addresses),
        *((reserved, free, " under ulimit -d") for free in _free_under("RLIMIT_DATA", "data")),
    ]:
        if need > free:
            raise BadInput(
                f"{job} needs about {in_units(need)} of memory, and {in_units(free)} is free{where}. {advice}"
            )


def in_units(count: int) -> str:
    """A number of bytes as `12 kB`, `340 MB` or `1.2 GB`."""
    if count < 999_500:
        return f"{max(0, count) / 1e3:.0f} kB"
    return f"{count / 1e6:.0f} MB" if count < 999_500_000 else f"{count / 1e9:,.1f} GB"


def _share_heaps() -> None:
    """Keeps glibc from reserving 64 MB of addresses for each thread, until none are left and Polars aborts."""
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def _free_in_cgroups() -> Iterator[int]:
    """What the process's cgroup leaves, and each one above it. Cached files count as free."""
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            limit, use, prefix = _VERSION_1 if controllers else _VERSION_2
            for group in (Path(path), *Path(path).parents):
                folder = CGROUP_ROOT / controllers / group.relative_to("/")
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
        if 0 <= (most := process.rlimit(getattr(psutil, limit))[0]) < sys.maxsize:  # "unlimited" is -1 or 2^64 - 1
            yield most - getattr(process.memory_info(), use)
