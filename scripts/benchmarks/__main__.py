"""Measures speed and memory, and prints Markdown tables. Run it on an otherwise idle machine."""

import argparse
import tempfile
from contextlib import chdir
from pathlib import Path

import commands
import proofs
import releases
import searches
from measuring import OURS, Case, Install, Peer, Settings

SECTIONS = {
    "knuth": searches.knuth,
    "strategies": searches.strategies,
    "exact": searches.exact,
    "workers": searches.workers,
    "startup": commands.startup,
    "memory": commands.memory,
    "estimates": commands.estimates,
    "one-step": releases.one_step,
    "few-bags": releases.few_bags,
    "calls": releases.calls,
    "waits": releases.waits,
    "vectors": commands.vectors,
    "balance": searches.balance,
    "proof-balance": proofs.proof_balance,
    "proof-cost": proofs.proof_cost,
}
SLOW = {"balance", "proof-balance", "proof-cost"}

parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)} (default: all but the last three)")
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
parser.add_argument(
    "--release", type=Install.at, metavar="PYTHON", help="a Python with an earlier release, to time beside ours"
)
parser.add_argument("--jobs", type=int, default=2)
options = parser.parse_args()
if unknown := set(options.sections) - set(SECTIONS):
    parser.error(f"no such section: {', '.join(unknown)}")

settings = Settings(options.case, options.peer, options.jobs, Path.cwd(), options.release)
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    OURS.python("import knuthstudy; knuthstudy.build(); knuthstudy.build(5, 8)")  # compiles both counters
    for name in options.sections or [name for name in SECTIONS if name not in SLOW]:
        print(f"\n## {name}\n\n{SECTIONS[name].__doc__}\n")
        SECTIONS[name](settings)
