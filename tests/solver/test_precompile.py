"""After `compile`, nothing compiles."""

import subprocess
import sys

COMMANDS = """
build --no-shortcuts
build --colors 8 --strategy entropy --ties knuth --pool-only
build --colors 8 --dry-run
build --secrets list.txt --free-probes --ties random
build --pegs 3 --colors 20 --blacks-only --ties lowest
next 1122=1,0 --top 3
next 1122=1,0 --top 3 --colors 8
review 1122=1,0 1344=0,1 --strategy optimal
next 1122=1,0 --top 3 --strategy lookahead --pool-only
next 1122=1,0 --strategy least-worst --pool-only
build --colors 7 --strategy optimal --max-guesses 6 --first 1123
build --pegs 3 --strategy lookahead --width 50 --pool-only --no-repeats
build --secrets list.txt --free-probes --strategy optimal
build --secrets list.txt --strategy least-worst --no-shortcuts
build --pegs 2 --colors 15 --strategy least-worst --blacks-only
confirm --secrets list.txt --free-probes --strategy optimal
confirm --pegs 3 --max-guesses 4 --pool-only --first 112 --blacks-only
confirm --colors 7 --max-guesses 5
"""
SCRIPT = """
import sys
from numba.core import event
from knuthstudy.cli.dispatch import run

assert run(["compile"]) == 0
# From here on, a kernel that is not in memory compiles, even if an earlier test has left it on disk.
from knuthstudy.kernels.jit.compiling import _Cache
_Cache.load_overload = lambda *_: None
for line in sys.argv[1].strip().splitlines():
    with event.install_recorder("numba:compile") as compiled:
        assert run(line.split()) == 0, line
    assert not compiled.buffer, line
"""


def test_no_command_compiles_afterwards(command, tmp_path):
    (tmp_path / "list.txt").write_text("bake\ncake\nbike\nlike\ncalf\n")
    done = subprocess.run([sys.executable, "-c", SCRIPT, COMMANDS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Every search is compiled" in done.stdout
