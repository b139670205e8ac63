"""Output files that appear whole or not at all. Paths are taken as typed, since `Path` drops a final slash."""

import errno
import glob
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

lazy from filelock import BaseFileLock, FileLock, Timeout

from knuthstudy.errors import BadInput

PathLike = str | os.PathLike[str]

ORPHAN_SECONDS = 24 * 3600  # where there are no locks, a draft that is untouched for this long has no writer
_MOST_LINKS = 40
_LOCK = ".lock"  # a file apart from the draft: Windows renames no open file, and SMB writes to no locked one


def expanded(path: PathLike) -> Path:
    """The path with `~` replaced. As in a shell, a `~name` that is nobody's stays."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise BadInput(f"A file's name must be a path or text, not {path!r:.60}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises an error)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A draft file to write, which takes the place of `path` only if the block ends without an error."""
    with _draft(path) as (draft, target):
        yield draft
        _sync(draft)
        with suppress(OSError):  # there is no earlier file, or the file system has no modes
            shutil.copymode(target, draft)
        try:
            draft.replace(target)
        except OSError as error:  # a mount point, or another account's file in a shared folder, can only be filled
            if error.errno not in (errno.EBUSY, errno.EXDEV, errno.EPERM):
                raise
            _sync(shutil.copyfile(draft, target))
        with suppress(OSError):  # not every system can sync a folder
            _sync(target.parent)


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Replaces a file that is not a tree's, or appends to a stream: `-`, /dev/stdout, a pipe and the like."""
    if str(path) == "-":
        sys.stdout.writelines(pieces)
        return
    with _reporting(path), ExitStack() as stack:
        place = expanded(path)
        target: Path | int | None = _descriptor(place)
        if target is None and (place.is_fifo() or place.is_char_device()):
            target = place
        if target is None:
            target = stack.enter_context(replacing(path))
            with suppress(FileNotFoundError, PermissionError), place.open("rb") as earlier:
                if earlier.read(4) == b"PAR1":
                    raise BadInput(f"Cannot write text over {path}: it is a Parquet file. Choose another path.")
        with open(target, "a", encoding="utf-8", newline="\n", closefd=isinstance(target, Path)) as file:
            file.writelines(pieces)


def check_writable(path: PathLike) -> Path:
    """Refuses a path that `replacing` could not write. Makes its folder, and returns it with its links followed."""
    with _draft(path) as (_, target):
        return target


def check_place(path: PathLike) -> Path:
    """Refuses a path that is plainly unusable, and writes nothing. Returns it with its links followed."""
    with _reporting(path):
        target = Path(os.path.realpath(expanded(path)))
        if fault := _fault(os.fspath(path)):
            raise BadInput(f"Cannot write {path or 'an empty path'}: {fault}")
        if not os.access(folder := next(filter(Path.exists, target.parents)), os.W_OK | os.X_OK):
            raise BadInput(f"Cannot write {path}: the folder {folder} is read-only. Choose another path.")
        return target


def check_not_input(path: PathLike, *inputs: PathLike | None) -> None:
    """Refuses an output that is one of these files, under any name. `-` is the file on a standard stream."""
    for source in filter(None, inputs):
        with suppress(OSError):
            read = os.fstat(0) if str(source) == "-" else expanded(source).stat()
            written = os.fstat(1) if str(path) == "-" else expanded(path).stat()
            if stat.S_ISREG(read.st_mode) and os.path.samestat(read, written):
                name = "standard output" if str(path) == "-" else path
                raise BadInput(f"Cannot write {name}: it is the file being read. Choose another path.")


@contextmanager
def locked(path: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Makes a file, holds a lock on it, and removes it at the end. Where no lock is to be had, goes on without."""
    lock = _lock(path)
    with suppress(OSError):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
    try:
        yield
    finally:
        was_removed = _remove(path)  # while it is held, or it might be the next holder's
        lock.release()
        if not was_removed:  # a system that deletes no open file will spare the next holder's too
            _remove(path)


@contextmanager
def _draft(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """An empty file beside the target, which is removed at the end, and the target."""
    with _reporting(path):
        target = check_place(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        stem = f".{target.name[:48]}.draft-"  # cut, so that any legal name has a legal draft
        for other in target.parent.glob(glob.escape(stem) + "*"):
            if not other.name.endswith(_LOCK) and _is_orphan(other):
                _remove(other)
                _remove(Path(f"{other}{_LOCK}"))
        draft = target.with_name(stem + os.urandom(8).hex())
        with locked(Path(f"{draft}{_LOCK}")):
            try:
                draft.touch()
                yield draft, target
            finally:
                _remove(draft)


def _fault(typed: str) -> str | None:
    """Why no file can be put at the path, and what to do."""
    path = expanded(typed)
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+:/", typed):
        return "it is a URL. Write a local file, and copy that."
    if str(path).startswith("~") and typed.startswith("~") and len(path.parts) > 1:
        return f"there is no home folder {path.parts[0]}. Choose another path."
    if typed == "-" or _descriptor(path) is not None:
        return "it is a stream, and Parquet needs a file. Give the name of one."
    if os.path.basename(typed) in ("", ".", "..") or path.is_dir():  # noqa: PTH119
        return "it is a folder. Give the name of a file."
    if file := next((folder for folder in path.parents if folder.is_file()), None):
        return f"{file} is a file, not a folder. Choose another path."
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(path.stat().st_mode):
            return "it is not an ordinary file. Choose another path."
        if not os.access(path, os.W_OK):
            return "it is read-only. Choose another path."
    return None


def _descriptor(path: Path) -> int | Path | None:
    """The open file that a name like /dev/stdout stands for: its number, or its path if another process has it."""
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(path.parent)
        if re.fullmatch(r"/dev/fd|/proc/\d+(/task/\d+)?/fd", folder):
            return int(path.name) if folder == os.path.realpath("/dev/fd") and os.path.lexists(path) else path
        if not path.is_symlink():
            break
        path = folder / path.readlink()
    return None


def _is_orphan(draft: Path) -> bool:
    """Whether a draft's writer was killed. A lock shows that across containers, which a process id does not."""
    try:
        with _lock(Path(f"{draft}{_LOCK}")).acquire(blocking=False):
            return True
    except Timeout:
        return False
    except OSError:
        return draft.exists() and time.time() - draft.stat().st_mtime > ORPHAN_SECONDS


def _lock(path: Path) -> BaseFileLock:
    """A lock that any account can take, and that ends with its process, as a soft one would not."""
    return FileLock(path, mode=0o666, fallback_to_soft=False)


def _remove(path: Path) -> bool:
    """Removes a file if it can, and tells whether it is gone."""
    with suppress(OSError):
        path.unlink(missing_ok=True)
        return True
    return False


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY)  # Windows syncs only for a writer
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _reporting(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = error.strerror or str(error).splitlines()[0]
        room = ", or make room there" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else ""
        raise BadInput(f"Cannot write {path}: {reason}. Choose another path{room}.") from error
