"""A search's work so far, kept beside the build's output so that the build can resume.

The file is a series of records. Each has a line of text that says how far the search has come, then its length and its
checksum. The lines let a reader find the records that follow any damage. The checksum is keyed by the settings and the
version, so a record from any other build fails as a damaged one does.
"""

import hashlib
import os
import re
import struct
import time
from collections.abc import Buffer, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from knuthstudy.errors import BadInput
from knuthstudy.files import check_writable, locked, replacing
from knuthstudy.kernels.jit.version import SEARCH_VERSION
from knuthstudy.run import Run
from knuthstudy.wording import CHECKPOINT_LINE

MOST_SNAPSHOTS = 8
_HEAD = struct.Struct("<Q16s")


class Checkpoint:
    """The records that one build has kept. New ones reach the disk once the build has run for a while."""

    def __init__(self, stem: Path, settings: object, title: str, run: Run) -> None:
        self._key = hashlib.sha256(repr((SEARCH_VERSION, settings)).encode()).digest()
        self.path = stem.with_name(f"{stem.name}.{self._key.hex()[:8]}.checkpoint")
        self.is_kept, self._title, self._watcher = False, title, run.watcher
        self._unsaved, self._snapshots = list[Buffer](), list[Buffer]()
        self._replaces = False  # whether the unsaved records take the place of the file's
        self._due = time.monotonic() + run.tuning.save_seconds

    def records(self) -> list[memoryview]:
        """The sound records. If there is anything else, the user is told, and the file is written without it."""
        content = b""
        with self._reporting(), suppress(FileNotFoundError):
            content = self.path.read_bytes()
        found = [*self._sound_in(content)]
        self._due = 0 if found else self._due
        if sum(len(whole) for whole, _ in found) < len(content):
            loss = "The work in that part is" if found else "All its work is"
            self._watcher.note(f"{self.path} is damaged or cut short. {loss} done again.")
            self._unsaved, self._replaces = [whole for whole, _ in found], True
            self._save()
        self._snapshots = [whole for whole, _ in found[-MOST_SNAPSHOTS:]]
        return [record for _, record in found]

    def append(self, record: bytes, progress: str) -> None:
        """Adds a record."""
        self._unsaved.append(self._framed(record, progress))
        if time.monotonic() >= self._due:
            self._save()

    def snapshot(self, record: bytes, progress: str) -> None:
        """Adds a record that outdates all others. A few of those stay, the older ones further apart, against damage."""
        self._snapshots.append(self._framed(record, progress))
        if len(self._snapshots) > MOST_SNAPSHOTS:
            self._snapshots, self._replaces = self._snapshots[::2], True
        self._unsaved = [*self._snapshots] if self._replaces else [*self._unsaved, self._snapshots[-1]]
        if time.monotonic() >= self._due:
            self._save()

    def keep(self) -> None:
        """Saves the records now, and leaves them for a later run even though this one writes its output."""
        self.is_kept, self._due = True, 0
        if self._unsaved:
            self._save()

    def _framed(self, record: bytes, progress: str) -> bytes:
        line = CHECKPOINT_LINE + f"{self._title}: {progress}\n".encode()
        return line + _HEAD.pack(len(record), self._checksum(line, record)) + record

    def _sound_in(self, content: bytes) -> Iterator[tuple[memoryview, memoryview]]:
        """Each sound record, with and without its frame."""
        view, end = memoryview(content), 0
        for line in re.finditer(CHECKPOINT_LINE + rb".*\n", content):
            if line.start() >= end and (start := line.end() + _HEAD.size) <= len(content):
                length, checksum = _HEAD.unpack_from(content, line.end())
                if self._checksum(line[0], record := view[start : start + length]) == checksum:
                    end = start + length
                    yield view[line.start() : end], record

    def _save(self) -> None:
        target = replacing(self.path) if self._replaces else nullcontext(self.path)
        with self._reporting(), target as path, path.open("ab") as file:
            file.writelines(self._unsaved)
        self._unsaved, self._replaces = [], False

    def _checksum(self, line: bytes, record: Buffer) -> bytes:
        digest = hashlib.blake2b(line, digest_size=16, key=self._key)
        digest.update(record)
        return digest.digest()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, BadInput) as error:
            reason = getattr(error.__cause__ or error, "strerror", error)
            raise BadInput(
                f"Cannot write {self.path}: {reason}. Fix that, and the same command will resume."
            ) from error


@contextmanager
def checkpoint_beside(out: Path, settings: object, title: str, run: Run) -> Iterator[Checkpoint]:
    """The build's checkpoint, which goes if the block ends without an error. Builds to one output take turns."""
    stem = out.with_name(os.fsdecode(os.fsencode(out.name)[:200]))  # leaves room for a suffix
    notice = f"Waiting for another build of {out} to end."
    with locked(stem.with_name(f".{stem.name}.lock"), lambda: run.watcher.note(notice)):
        checkpoint = Checkpoint(stem, settings, title, run)
        check_writable(checkpoint.path)
        yield checkpoint
        if not checkpoint.is_kept:
            checkpoint.path.unlink(missing_ok=True)
