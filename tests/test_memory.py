"""A job is refused by whichever limit on memory is the least."""

import resource
import subprocess

import psutil
import pytest

import knuthstudy
from knuthstudy import BadInput, memory
from knuthstudy.solver import one_step

GB = 10**9


@pytest.fixture
def free(monkeypatch):
    def leave(count):
        figures = psutil.virtual_memory()._replace(available=count)
        monkeypatch.setattr(psutil, "virtual_memory", lambda: figures)

    return leave


def test_a_game_too_large_for_the_free_memory_is_refused_and_a_dry_run_says_so(free, cli):
    free(120_000_000)
    with pytest.raises(BadInput, match=r"6x8 needs about .* 120 MB is free"):
        knuthstudy.build(6, 8)
    dry = cli("build --pegs 6 --colors 8 --dry-run")
    assert (dry.status, "would be refused" in dry.err) == (0, True)


def test_first_pools_too_large_for_the_free_memory_are_refused(free, monkeypatch):
    free(200_000_000)
    monkeypatch.setattr(one_step, "TASK_BYTES_PER_CODE", 4800)
    with pytest.raises(BadInput, match="Searching 4x30 needs"):
        knuthstudy.build(4, 30)


VERSION_1 = {
    "memory.limit_in_bytes": 2 * GB,
    "memory.usage_in_bytes": 3 * GB // 2,
    "memory.stat": f"inactive_file 1\ntotal_inactive_file {GB // 2}",
}
VERSION_2 = {"memory.max": 2 * GB, "memory.current": 3 * GB // 2, "memory.stat": f"anon 7\nactive_file {GB // 2}"}
UNLIMITED = {"memory.max": "max", "memory.current": 5}


@pytest.mark.parametrize(
    ("own", "groups"),
    [
        ("0::/", {"": VERSION_2}),
        ("0::/job/step", {"job": VERSION_2, "job/step": UNLIMITED}),
        ("5:cpu,cpuacct:/x\n4:memory:/job\n0::/", {"memory/job": VERSION_1}),
        ("4:memory:/docker/seen-only-by-the-host", {"memory": VERSION_1}),
        ("4:cpu,memory:/job", {"cpu,memory/job": VERSION_1}),
    ],
)
def test_a_cgroup_s_limit_counts_and_its_cached_files_do_not(own, groups, free, tmp_path, monkeypatch):
    free(100 * GB)
    (tmp_path / "own").write_text(own + "\n")
    for group, files in groups.items():
        (tmp_path / group).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (tmp_path / group / name).write_text(f"{content}\n")
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "CGROUP_ROOT", tmp_path)
    memory.require_memory(GB, "This")
    with pytest.raises(BadInput, match=r"1\.0 GB is free in this container"):
        memory.require_memory(GB + 1, "This")


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_process_s_limit_refuses_large_games_and_many_jobs_but_no_others(command, limit, monkeypatch):
    for name in ("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"):  # so that the libraries take the same on any machine
        monkeypatch.setenv(name, "2")

    def build(options):
        def cap():
            resource.setrlimit(limit, (3 * GB // 2,) * 2)

        result = subprocess.run([*command, "build", *options.split()], capture_output=True, text=True, preexec_fn=cap)
        return result.returncode, result.stderr.count("\n"), "under ulimit" in result.stderr

    assert build("--pegs 5 --colors 8 --jobs 2")[0] == 0
    assert build("--pegs 5 --colors 8 --jobs 300") == build("--pegs 8 --colors 10 --jobs 2") == (2, 1, True)
