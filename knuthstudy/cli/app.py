"""The `knuthstudy` process: its streams, its signals and its exit."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress

lazy from knuthstudy.cli.dispatch import run

CRASHED, INTERRUPTED, TERMINATED = 2, 130, 143


def main() -> None:
    """Runs the process's command line and exits."""
    terminated = False

    def terminate(*_: object) -> None:
        nonlocal terminated
        terminated = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, terminate)
    sys.stdout, sys.stderr = _usable(sys.stdout), _usable(sys.stderr)
    gc.set_threshold(200_000)  # looking for garbage among the libraries' new objects would slow the start ...
    status = _status()
    gc.freeze()  # ... and the exit
    if status == INTERRUPTED:
        status = TERMINATED if terminated else INTERRUPTED
        _complain("Terminated." if terminated else "Interrupted.")
    # An ordinary exit would wait for an interrupted search's workers, and would change the status if a flush failed.
    if not _flushed() or status in (INTERRUPTED, TERMINATED):
        os._exit(status)
    sys.exit(status)


def _status() -> int:
    try:
        return run(sys.argv[1:])
    except KeyboardInterrupt:
        return INTERRUPTED
    except BaseException as error:  # a panic in Polars is no Exception
        if sys.flags.dev_mode:
            sys.__excepthook__(type(error), error, error.__traceback__)
        _complain(f"Unexpected error: {error!r:.300}\nThis is a bug. PYTHONDEVMODE=1 shows where it happens.")
        return CRASHED


def _usable(stream: object) -> io.TextIOWrapper:
    """The stream, taking any character. One that the shell has closed is None, and becomes the null device."""
    if not isinstance(stream, io.TextIOWrapper):
        stream = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    stream.reconfigure(errors="backslashreplace")
    return stream


def _complain(message: str) -> None:
    with suppress(OSError):
        print(message, file=sys.stderr)


def _flushed() -> bool:
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        return False
    return True
