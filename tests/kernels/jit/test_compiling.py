"""The cache of compiled kernels, and the same kernels compiled in other ways."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite.binding import get_host_cpu_features

import knuthstudy
from knuthstudy.kernels import grow, pools, tables

PACKAGE = Path(knuthstudy.__file__).parent

# A small kernel with a callee in another file. It prints its answer, and whether it came from the cache,
# and the search's version.
KERNEL = """
from knuthstudy.kernels.jit.compiling import kernel
from knuthstudy.kernels.pools import color_at
from knuthstudy.kernels.jit.version import SEARCH_VERSION

@kernel
def last_color(code):
    return color_at(code, 3, 4)

print(last_color(5), len(last_color.stats.cache_hits), SEARCH_VERSION, sep=" ")
"""


@pytest.fixture
def copy(tmp_path):
    kernels = (
        shutil.copytree(PACKAGE, tmp_path / "knuthstudy", ignore=shutil.ignore_patterns("__pycache__")) / "kernels"
    )
    (kernels / "sample.py").write_text(KERNEL)
    return kernels


def start(copy, **env):
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | env
    words = [sys.executable, "-c", "import knuthstudy.kernels.sample"]
    return subprocess.Popen(words, cwd=copy.parent.parent, env=env, stdout=subprocess.PIPE, text=True)


def run(copy, **env):
    return start(copy, **env).communicate()[0][:3]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new), newline="")


def test_two_first_runs_at_once_then_edits_to_a_callee_and_a_constant(copy):
    first, second = (process.communicate()[0].split() for process in [start(copy), start(copy)])
    assert first[0] == second[0] == "5"
    edit(copy.parent / "rules/codes.py", "PEG_MASK = (1 << PEG_BITS) - 1", "PEG_MASK = 4")
    assert run(copy) == "4 0"
    edit(copy / "pools.py", "& PEG_MASK", "& 1")
    answer, hits, version = start(copy).communicate()[0].split()
    assert (answer, hits) == ("1", "0") and version != first[2]
    assert len(list(copy.glob("__pycache__/*.kernel"))) == 1


def test_what_a_kernel_does_not_take_in_is_free_to_change(copy):
    version = start(copy).communicate()[0].split()[2]
    edit(copy / "pools.py", "The colour of one peg", "One peg's colour")
    edit(copy / "jit/compiling.py", "cannot run without", "needs")
    edit(copy / "tables.py", "\n", "\r\n")
    edit(copy.parent / "text/turns.py", "\ndef ", "\nUNUSED = 1\ndef ")
    for stray in (".#pools.py", "pools copy.py", "pools_old.py"):
        (copy / stray).write_bytes(b"\xff")
    assert start(copy).communicate()[0].split() == ["5", "1", version]
    edit(copy / "scan/bag_scan.py", "SAMPLE = ", "SAMPLE = 1 + ")
    _, hits, later = start(copy).communicate()[0].split()
    assert hits == "1" and later != version


def test_a_damaged_cache_file_is_replaced(copy):
    run(copy)
    (path,) = copy.glob("__pycache__/*.kernel")
    whole = path.read_bytes()
    for damaged in (whole[:60], whole[:512] + bytes(512) + whole[1024:]):
        path.write_bytes(damaged)
        assert run(copy) == "5 0"
    assert run(copy) == "5 1"


def test_without_the_compiler_there_is_a_message(command):
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run([*command, "next", "1122=1,0"], env=env, capture_output=True, text=True)
    assert done.returncode == 2 and "Unset NUMBA_DISABLE_JIT" in done.stderr and "Traceback" not in done.stderr


def test_no_writable_folder(copy):
    blocked = copy / "__pycache__"
    blocked.touch()  # a file in the way stops even root
    assert run(copy, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == "5 0"


def test_one_compilation_of_each_counter_serves_every_game():
    for settings in [{}, {"pegs": 1}, {"pegs": 3, "colors": 20, "strategy": "entropy"}, {"pegs": 5, "first": "12345"}]:
        knuthstudy.build(**settings)
    assert [len(kernel.signatures) for kernel in (grow._grow, pools._gather, tables._fill)] == [2, 1, 1]


SCANS = "where_it_thins or signature or (reference_tree and scan)"
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi2,+ssse3"}
lacks_avx2 = pytest.mark.skipif(not get_host_cpu_features().get("avx2"), reason="this processor has no AVX2")


@pytest.mark.parametrize(
    ("env", "selection"),
    [
        ({"NUMBA_BOUNDSCHECK": "1"}, f"{SCANS} or shares or small_game_has or many_pegs or too_deep"),
        pytest.param(AVX2, f"{SCANS} or 4x4_takes or signature", marks=lacks_avx2),
        ({"NUMBA_CPU_NAME": "generic"}, SCANS),
    ],
    ids=["bounds checks", "AVX2", "generic processor"],
)
def test_the_kernels_tests_pass_under(env, selection):
    folders = Path(__file__).parents[1], Path(__file__).parents[2] / "solver/exact"
    words = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", selection, *folders]
    done = subprocess.run(words, env=os.environ | env, cwd=PACKAGE.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
