"""A search's work so far, kept beside the build's output so that the build can resume.

The file is a series of records, each after its length and its checksum. The checksum is keyed by the settings and
the version, so a record from any other build fails as a damaged one does.
"""

import hashlib
import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from knuthstudy.errors import BadInput
from knuthstudy.files import check_writable, locked, replacing
from knuthstudy.kernels.jit.version import SEARCH_VERSION
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Watcher

GRACE = 2.0  # seconds of work that are not worth keeping
_HEAD = struct.Struct("<Q16s")


class Checkpoint:
    """The records that one build has kept. New ones reach the disk once the build has run for a while."""

    def __init__(self, stem: Path, rules: Rules, strategy: Strategy, shortcuts: bool) -> None:
        self._key = hashlib.sha256(repr((SEARCH_VERSION, rules, strategy, shortcuts)).encode()).digest()
        self.path = stem.with_name(f"{stem.name}.{self._key.hex()[:8]}.checkpoint")
        self.is_kept = False
        self._unsaved: list[bytes] = []
        self._replaces = False  # whether the unsaved records take the place of the file's
        self._due = time.monotonic() + GRACE

    def records(self) -> Iterator[bytes]:
        """The records up to the first that is not sound. The file is then cut there, to be continued."""
        with self._reporting(), suppress(FileNotFoundError), self.path.open("r+b") as file:
            sound, end = 0, self.path.stat().st_size
            while sound + _HEAD.size <= end:
                length, checksum = _HEAD.unpack(file.read(_HEAD.size))
                if length > end - sound or self._checksum(record := file.read(length)) != checksum:
                    break
                sound, self._due = file.tell(), 0
                yield record
            file.truncate(sound)

    def append(self, record: bytes) -> None:
        """Adds a record."""
        self._unsaved.append(_HEAD.pack(len(record), self._checksum(record)) + record)
        if time.monotonic() >= self._due:
            self._save()

    def replace(self, record: bytes) -> None:
        """Puts a record in the place of all others, atomically."""
        self._unsaved, self._replaces = [], True
        self.append(record)

    def keep(self) -> None:
        """Saves the records now, and leaves them for a later run even though this one writes its output."""
        self.is_kept, self._due = True, 0
        if self._unsaved:
            self._save()

    def _save(self) -> None:
        with self._reporting():
            if self._replaces:
                with replacing(self.path) as draft:
                    draft.write_bytes(b"".join(self._unsaved))
            else:
                with self.path.open("ab") as file:
                    file.writelines(self._unsaved)
        self._unsaved, self._replaces = [], False

    def _checksum(self, record: bytes) -> bytes:
        return hashlib.blake2b(record, digest_size=16, key=self._key).digest()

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
def checkpoint_beside(
    out: Path, rules: Rules, strategy: Strategy, shortcuts: bool, watcher: Watcher
) -> Iterator[Checkpoint]:
    """The build's checkpoint, which goes if the block ends without an error. Builds to one output take turns."""
    stem = out.with_name(os.fsdecode(os.fsencode(out.name)[:200]))  # leaves room for a suffix
    with locked(
        stem.with_name(f".{stem.name}.lock"), lambda: watcher.note(f"Waiting for another build of {out} to end.")
    ):
        checkpoint = Checkpoint(stem, rules, strategy, shortcuts)
        check_writable(checkpoint.path)
        yield checkpoint
        if not checkpoint.is_kept:
            checkpoint.path.unlink(missing_ok=True)
