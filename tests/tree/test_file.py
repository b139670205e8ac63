import itertools
import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import naive
import numpy as np
import polars as pl
import psutil
import pyarrow.parquet as pq
import pytest

import knuthstudy
from knuthstudy import BadInput
from knuthstudy.files import check_writable, replacing
from knuthstudy.rules.game import Rules
from knuthstudy.rules.nodes import NODE
from knuthstudy.rules.strategy import Strategy
from knuthstudy.tree.file import default_path
from knuthstudy.tree.header import Origin
from knuthstudy.tree.table import BATCH_ROWS
from knuthstudy.tree.tree import Tree

ROOT = Path(__file__).parents[2]


@pytest.fixture
def saved(knuth_tree, tmp_path):
    knuth_tree.save(tmp_path / "tree.parquet")
    return tmp_path / "tree.parquet"


def header(path):
    return json.loads(pl.read_parquet_metadata(path)["knuthstudy"])


def test_the_header_holds_the_settings_and_nothing_else(saved):
    assert header(saved) == {
        "format_version": 2,
        "rules": {"pegs": 4, "symbols": "123456", "repeats": True},
        "strategy": {"name": "knuth", "first": None, "pool_only": False, "max_guesses": None, "width": None},
        "origin": {"search": None, "finished": True, "lower_bound": None},
        "package_version": knuthstudy.__version__,
    }


def test_duckdb_reads_the_file(saved):
    tree = duckdb.read_parquet(str(saved))
    types = "BIGINT BIGINT BIGINT BIGINT BIGINT VARCHAR VARCHAR BIGINT BIGINT VARCHAR BIGINT BIGINT"
    assert " ".join(tree.columns) == (
        "node parent blacks whites guess_count probe secret pool_size largest_part path subtree_total subtree_worst"
    )
    assert " ".join(map(str, tree.types)) == types
    assert tree.fetchall() == pl.read_parquet(saved).rows()


def test_pyarrow_sees_the_metadata_and_keeps_it(saved, knuth_tree):
    table = pq.read_table(saved)
    assert json.loads(table.schema.metadata[b"knuthstudy"]) == header(saved)
    pq.write_table(table.sort_by("path").sort_by("node"), saved)
    assert knuthstudy.load(saved).frame.equals(knuth_tree.frame)


def test_a_file_of_format_2_stays_readable():
    tree, least = knuthstudy.load(ROOT / "tests/data/format-2.parquet"), 197
    assert (tree.rules, tree.strategy) == (Rules(3, "RGBY0", False), Strategy("optimal", "0RG", True, 5))
    assert (tree.total_guesses, tree.origin.lower_bound, tree.proven) == (least, least, True)
    assert tree.frame["path"][1] == "0RG=0,1"
    tree.verify()


@pytest.mark.parametrize(
    "line",
    ["stats {}", "verify {}", "trace RGB --tree {}", "sql 'SELECT * FROM tree' --tree {}", "next --tree {} 0RG=0,1"]
    + [f"export {{}} --format {format}" for format in ("knuth", "games", "json", "dot")]
    + ["diff {} ./{}"],
)
def test_every_command_reads_format_1_as_format_2(cli, line):
    shutil.copy(ROOT / "tests/data/format-1.parquet", "t")
    before = cli(line.replace("{}", "t"))
    knuthstudy.load("t").save("t")
    assert (header("t")["format_version"], before.status) == (2, 0)
    assert cli(line.replace("{}", "t")) == before


def test_a_file_of_format_1_stays_readable():
    tree = knuthstudy.load(ROOT / "tests/data/format-1.parquet")
    assert (tree.rules, tree.strategy) == (Rules(3, "RGBY0", False), Strategy("entropy", "0RG", True))
    assert tree.frame.rows() == naive.rows(3, "RGBY0", False, "entropy", True, "0RG")
    assert tree.origin == Origin()
    tree.verify()


def test_the_reference_file_is_a_fresh_build():
    reference, fresh = knuthstudy.load(ROOT / "outputs/reference/knuth-4x6.parquet"), knuthstudy.build()
    assert reference.frame.equals(fresh.frame)
    assert (reference.rules, reference.strategy) == (fresh.rules, fresh.strategy)


def test_the_bytes_do_not_depend_on_the_pieces(knuth_nodes, tmp_path):
    nodes = np.concatenate([knuth_nodes[:1], *[knuth_nodes[1:]] * 200], dtype=NODE)  # several row groups
    for cuts in (1, 5000):
        Tree.from_nodes(Rules(), Strategy(), np.array_split(nodes, cuts)).save(tmp_path / str(cuts))
    loaded = knuthstudy.load(tmp_path / "1")
    loaded.save(tmp_path / "copy")
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1
    assert [len(batch) for batch in loaded.batches()] == [BATCH_ROWS] * 4 + [len(nodes) % BATCH_ROWS]


def test_a_tree_of_several_row_groups_is_traced_and_verified(tmp_path):
    built = knuthstudy.build(4, 17)
    built.save(tmp_path / "tree.parquet")
    tree = knuthstudy.load(tmp_path / "tree.parquet")
    tree.verify()
    assert tree.stats() == built.stats()
    for secret, probes in tree.games().gather_every(9001).rows():
        assert [step.probe for step in tree.trace(secret)] == probes
        assert tree.trace(secret) == built.trace(secret)


def test_different_settings_never_share_a_default_path():
    games = [Rules(3, symbols, repeats) for symbols in ("1234", "1243", "rgby", "12345") for repeats in (True, False)]
    settings = [("knuth", "lookahead"), (None, "123"), (False, True), (None, 5, 8), (None, 5, 8)]
    cases = list(itertools.product(games, itertools.starmap(Strategy, itertools.product(*settings))))
    assert len({str(default_path(*case)).lower() for case in cases}) == len(cases)
    assert default_path(Rules(), Strategy()) == Path("outputs/knuth-4x6.parquet")
    assert default_path(Rules(3, "rgby"), Strategy()) == default_path(Rules(3, "RGBY"), Strategy())


@pytest.mark.parametrize("name", ["a b/[é]*?.parquet", "node=7/{x}.pq", "./s3:/t", "%20#", "n" * 255, "~/tree"])
def test_odd_paths_work(knuth_tree, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    knuth_tree.save(name)
    assert knuthstudy.load(name).frame.equals(knuth_tree.frame)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / name.removeprefix("~/")]


@pytest.fixture
def large(tmp_path):
    """A file that is too large to be kept in memory: Knuth's tree of 5x8."""
    knuthstudy.build(5, 8).save(path := tmp_path / "large.parquet")
    return path


def test_a_large_tree_holds_no_descriptor_and_notices_another_file(large, naive_tree):
    tree = knuthstudy.load(large)
    assert len(next(tree.batches())) == tree.sql("SELECT max(node) + 1 FROM tree").item() == len(tree)
    assert str(large) not in [file.path for file in psutil.Process().open_files()]
    naive_tree(2, "123").save(large)
    for read in (tree.scan, tree.verify, tree.games, lambda: tree.sql("SELECT * FROM tree")):
        with pytest.raises(BadInput, match="has changed since it was loaded"):
            read()


def test_a_sound_file_is_not_called_damaged_when_descriptors_run_out(large):
    tree, limits = knuthstudy.load(large), resource.getrlimit(resource.RLIMIT_NOFILE)
    os.close(lowest := os.open(os.devnull, os.O_RDONLY))
    resource.setrlimit(resource.RLIMIT_NOFILE, (lowest, limits[1]))
    try:
        with pytest.raises(BadInput, match="Too many open files"):
            tree.stats()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_tree_may_come_through_a_pipe(large):
    with subprocess.Popen(["cat", large], stdout=subprocess.PIPE) as cat:
        assert knuthstudy.load(f"/dev/fd/{cat.stdout.fileno()}").frame.equals(pl.read_parquet(large))


def test_a_small_tree_outlives_its_file(saved, naive_tree):
    tree = knuthstudy.load(saved)
    tree.save(saved)
    naive_tree(2, "123").save(saved)
    assert (tree.total_guesses, knuthstudy.load(saved).rules.pegs) == (5801, 2)


def rewritten(change=lambda frame: frame, **entries):
    def rewrite(path):
        text = json.dumps(header(path) | entries)
        change(pl.read_parquet(path)).write_parquet(path, metadata={"knuthstudy": text})

    return rewrite


BAD_FILES = {
    "missing": (Path.unlink, "There is no file"),
    "folder": (lambda path: path.unlink() or path.mkdir(), "is a folder"),
    "empty": (lambda path: path.write_bytes(b""), "empty"),
    "text": (lambda path: path.write_text("node,parent\n0,\n1,0\n"), "not a Parquet file"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
    "front lost": (lambda path: path.write_bytes(path.read_bytes()[5000:]), "damaged"),
    "foreign": (lambda path: pl.DataFrame({"a": [1]}).write_parquet(path), "not a tree"),
    "newer": (rewritten(format_version=3, rules="4x6"), "format version 3.*Upgrade"),
    "no version": (rewritten(format_version="one"), "damaged metadata"),
    "impossible rules": (rewritten(rules={"pegs": 40}), "damaged metadata"),
    "later rules": (rewritten(rules={"pegs": 4, "joker": True}), "the setting `joker`.*Upgrade"),
    "no such strategy": (rewritten(strategy={"name": "foo"}), "damaged metadata .There is no strategy 'foo'"),
    "bad width": (rewritten(strategy={"name": "lookahead", "width": -5}), "damaged metadata .*not -5"),
    "bad first": (rewritten(strategy={"first": "{9}"}), "damaged metadata"),
    "bad bound": (rewritten(origin={"lower_bound": "low"}), "damaged metadata"),
    "loop": (lambda path: path.unlink() or path.symlink_to(path), "Cannot read .*symbolic links"),
    "huge count": (rewritten(lambda frame: frame.with_columns(pl.col("guess_count") * 2**40)), "not a complete tree"),
    "other rules": (rewritten(rules={"pegs": 4, "symbols": "1234567"}), "not a complete tree"),
    "column lost": (rewritten(lambda frame: frame.drop("secret")), "no String column `secret`"),
    "column added": (rewritten(lambda frame: frame.with_columns(x=1)), "only these columns"),
    "wrong type": (rewritten(lambda frame: frame.cast({"node": pl.UInt32})), "no Int64 column `node`"),
    "no rows": (rewritten(pl.DataFrame.clear), "not a complete tree"),
}


@pytest.mark.parametrize(("spoil", "message"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_refused_by_name(saved, spoil, message):
    spoil(saved)
    with pytest.raises(BadInput, match=message) as refusal:
        knuthstudy.load(saved).stats()
    assert str(saved) in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_a_full_disk_leaves_the_earlier_file(saved, knuth_tree):
    before, limits = saved.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(BadInput, match=r"Cannot write .*: File too large\."):
            knuth_tree.save(saved)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_an_interrupted_write_leaves_the_earlier_file(saved):
    before = saved.read_bytes()
    with pytest.raises(KeyboardInterrupt), replacing(saved) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_the_next_write_removes_the_draft_of_a_killed_one_but_not_of_a_live_one(saved):
    program = f"import os, knuthstudy.files as a\nwith a.replacing({str(saved)!r}): os._exit(0)"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
    assert len(list(saved.parent.iterdir())) == 3  # with the draft and its lock
    with replacing(saved) as draft:
        check_writable(saved)
        assert set(saved.parent.iterdir()) == {saved, draft, Path(f"{draft}.lock")}


def test_replacing_keeps_links_and_permissions(saved):
    link = saved.with_name("link")
    link.symlink_to(saved)
    saved.chmod(0o640)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), saved.read_text(), saved.stat().st_mode & 0o777) == (True, "new", 0o640)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (".", "is a folder"),
        ("pipe", "not an ordinary file"),
        ("tree.parquet/a/b", "is a file"),
        ("n" * 300, "too long"),
    ],
)
def test_an_unwritable_path_is_refused(saved, name, message):
    os.mkfifo(saved.with_name("pipe"))
    with pytest.raises(BadInput, match=message):
        check_writable(saved.parent / name)
