"""Measures speed and memory, and prints Markdown tables. Run it on an otherwise idle machine."""

import argparse
import multiprocessing
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import cliffs
import commands
import searches
import solvers
import variants
from measuring import AVX2, Case, Peer, Settings, command

SECTIONS = {
    "knuth": solvers.knuth,
    "strategies": solvers.strategies,
    "large": solvers.large,
    "options": variants.options,
    "optimal": solvers.optimal,
    "proofs": solvers.proofs,
    "least-worst": solvers.least_worst,
    "cliffs": cliffs.cliffs,
    "machines": searches.machines,
    "commands": commands.commands,
    "calls": commands.calls,
    "compiling": commands.compiling,
    "estimates": commands.estimates,
}

parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)} (default: all)")
parser.add_argument(
    "--case",
    action="append",
    type=Case.read,
    default=[],
    help="a game in place of a section's own: 5x8, 5x8:11223, or 5x10n without repeats",
)
parser.add_argument(
    "--peer",
    action="append",
    type=lambda text: Peer(*text.split("=", 1)),
    default=[],
    metavar="NAME=COMMAND",
    help="a solver to time beside ours. Its command may use {pegs} {colors} {repeats} {strategy} {first} {jobs}",
)
parser.add_argument("--jobs", type=int, default=2)
options = parser.parse_args()
if unknown := set(options.sections) - set(SECTIONS):
    parser.error(f"no such section: {', '.join(unknown)}")

settings = Settings(options.case, options.peer, options.jobs, Path.cwd())
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    for env in {}, AVX2:  # so that no section waits for the compiler
        command("compile", **env)
    for name in options.sections or SECTIONS:
        print(f"\n## {name}\n\n{SECTIONS[name].__doc__}\n", flush=True)
        # A command's peak memory starts at its parent's, so no section may leave this process larger.
        section = multiprocessing.get_context("fork").Process(target=SECTIONS[name], args=[settings])
        section.start()
        section.join()
        if section.exitcode:
            sys.exit(1)
