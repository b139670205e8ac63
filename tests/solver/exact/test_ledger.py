"""However an exact search is cut up, stopped or started, it loses nothing and ends with the same bytes."""

import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tuned
from references import bytes_of

import knuthstudy
from knuthstudy.kernels.exact import state, subtree
from knuthstudy.kernels.jit.version import SEARCH_VERSION
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run, Watcher
from knuthstudy.solver.build import build_file, build_tree
from knuthstudy.solver.exact.least_total import Passes
from knuthstudy.tree.header import Origin
from knuthstudy.tree.records import nodes_of
from knuthstudy.tree.tree import Tree

OUT = Path("tree.parquet")
OPTIMAL = Strategy("optimal")
BUILD = f"build --strategy optimal --out {OUT} --time-limit 1h"

# The real command, but for small tasks that are saved at once, and a pause that lets a signal land midway.
PAUSE = """
from knuthstudy.solver.exact.least_total import Passes
accept = Passes.accept
Passes.accept = lambda *results: time.sleep(0.01) or accept(*results)
"""
EAGER = tuned.command(PAUSE, save_seconds=-100, least_allowance=1000)

pytestmark = pytest.mark.usefixtures("command")


@pytest.mark.parametrize(
    "settings",
    [
        {"pegs": 4, "colors": 4},
        {"pegs": 3, "colors": 7},
        {"pegs": 2, "colors": 14},
        {"pegs": 7, "colors": 2},
        {"colors": 5, "pool_only": True},
        {"colors": 6, "no_repeats": True},
        {"max_guesses": 5},
        {"colors": 5, "strategy": "lookahead"},
    ],
    ids=str,
)
def test_neither_workers_nor_tasks_nor_shortcuts_change_the_bytes(settings):
    settings = {"strategy": "optimal"} | settings
    expected = bytes_of(knuthstudy.build(**settings, jobs=1))
    if "max_guesses" not in settings and settings["colors"] < 10:
        assert bytes_of(knuthstudy.build(**settings, no_shortcuts=True)) == expected
    for jobs, allowance in ((1, 2000), (5, 300), (2, 30_000)):
        assert bytes_of(tuned.build(**settings, jobs=jobs, least_allowance=allowance)) == expected


def test_the_passes_of_a_large_game_change_no_byte(monkeypatch):
    expected = bytes_of(knuthstudy.build(strategy="optimal"))
    monkeypatch.setattr("knuthstudy.solver.exact.methods.Optimal.widest", 999)
    reports, watcher = [], Watcher()
    watcher.bounds = lambda total, bound, _: reports.append((total, bound))
    run = tuned.run(watcher=watcher, least_allowance=5000, report_seconds=0)
    assert bytes_of(build_tree(Rules(), OPTIMAL, run)) == expected
    totals, bounds = ([figure for figure in column if figure] for column in zip(*reports, strict=True))
    assert (totals, bounds) == (sorted(totals, reverse=True), sorted(bounds))
    assert (totals[-1], bounds[-1]) == (5625, 5625)
    assert min(len(set(totals)), len(set(bounds))) > 3


def test_a_proof_that_turns_out_long_shares_its_time_with_widening_and_bounding(monkeypatch):
    expected, ledgers, wind_up = bytes_of(knuthstudy.build(4, 7, strategy="optimal")), [], Passes.wind_up
    monkeypatch.setattr(Passes, "wind_up", lambda self: ledgers.append(self.ledger) or wind_up(self))
    tuning = {"short_proof": 0, "side_share": 0.5, "least_allowance": 20_000}
    assert bytes_of(tuned.build(4, 7, strategy="optimal", **tuning)) == expected
    assert ledgers[0].widening.width > 4
    assert ledgers[0].bounding.root.bound > 10_000


def test_a_search_too_deep_for_its_buffers_is_cut_into_tasks(monkeypatch):
    expected = bytes_of(knuthstudy.build(2, 16, strategy="optimal"))
    monkeypatch.setattr(state, "stack_words", lambda size: 3 * (size // 64) + 10)
    assert bytes_of(knuthstudy.build(2, 16, strategy="optimal")) == expected


@pytest.mark.parametrize("strategy", [OPTIMAL, Strategy("lookahead", width=8)], ids=["optimal", "lookahead"])
def test_many_time_limits_only_improve_the_file_and_end_with_the_same_bytes(strategy, stop_after):
    final = build_tree(Rules(), strategy, Run())
    chance, totals = random.Random(1), []
    while not totals or not knuthstudy.load(OUT).origin.finished:
        stop_after(chance.randint(3, 20))
        tree = build_file(Rules(), strategy, OUT, tuned.run(time_limit=3600, least_allowance=20_000))
        tree.verify()
        totals.append(tree.total_guesses)
        assert (tree.origin.lower_bound or 0) <= final.total_guesses
    assert len(totals) > 3
    assert totals == sorted(totals, reverse=True)
    assert [path.name for path in Path().iterdir()] == [OUT.name]
    assert OUT.read_bytes() == bytes_of(final)


def test_a_stopped_search_never_sounds_like_a_proof(cli, stop_after):
    stop_after(1)
    built, facts = cli(BUILD), cli("stats --json", OUT).json
    assert built.status == 0
    assert facts["proven"] is False
    assert facts["lower_bound"] < 5625 < facts["total_guesses"]
    for text in (built.out, cli("stats", OUT).out):
        assert f"{facts['lower_bound']:,}" in text
        assert "not proven" in text
        assert "least possible" not in text
    assert "Resuming" in cli(BUILD).err
    assert "the least possible" in cli("stats", OUT).out


def test_a_time_limit_without_a_tree_within_the_cap_proves_nothing(cli, stop_after):
    stop_after(1)
    status, out, _ = cli(f"{BUILD} --max-guesses 5 --json")
    assert (status, json.loads(out)["proven"], json.loads(out)["possible"], OUT.exists()) == (3, False, None, False)
    assert cli(f"{BUILD} --max-guesses 5 --json").json["total_guesses"] == 5626


def test_a_proof_of_impossibility_leaves_no_checkpoint_and_reports_no_bound():
    bounds, watcher = [], Watcher()
    watcher.bounds = lambda _total, bound, _is_total: bounds.append(bound or 0)
    with pytest.raises(knuthstudy.NoTree):
        build_file(Rules(), Strategy("optimal", max_guesses=4), OUT, tuned.run(watcher=watcher, save_seconds=0))
    assert (list(Path().iterdir()), bounds[-1]) == ([], 0)


def test_a_large_game_has_a_tree_and_a_bound_before_its_table():
    stopped = tuned.build(strategy="optimal", time_limit=1e-9, slow_start=1000)
    assert (stopped.total_guesses, stopped.proven) == (5722, False)
    assert 3 * 1296 < stopped.origin.lower_bound < 5625
    assert tuned.build(strategy="optimal", max_guesses=5, slow_start=1000).total_guesses == 5626


def test_next_takes_a_time_limit(cli, stop_after):
    stop_after(1)
    assert cli("next --strategy optimal --time-limit 1h --json 1122=0,1").json["proven"] is False
    assert cli("next --strategy optimal --time-limit 1h --json 1122=0,1").json["proven"] is True


def labelled_optimal(tree, origin):
    """Puts any tree at the output as if `optimal` had made it."""
    Tree.from_nodes(Rules(), OPTIMAL, [nodes_of(tree.frame, Rules())], None, origin).save(OUT)


def test_the_tree_at_the_output_is_the_first_incumbent_and_no_more(cli, stop_after):
    expected = bytes_of(knuthstudy.build(strategy="optimal"))
    labelled_optimal(knuthstudy.build(strategy="optimal", first="3321"), Origin("other", False, 1296))
    stop_after(1)
    facts = cli(f"{BUILD} --json").json
    assert (facts["first"], facts["total_guesses"], facts["proven"]) == ("3321", 5625, False)
    assert 1296 < facts["lower_bound"] < 5625
    assert cli(BUILD).status == 0
    assert OUT.read_bytes() == expected


def test_the_first_probes_start_with_the_tree_that_is_kept(stop_after):
    labelled_optimal(knuthstudy.build(strategy="optimal", first="3321"), Origin("other", False, 1296))
    while not knuthstudy.load(OUT).proven:
        stop_after(3)  # so that some run stops between proving the total and the worst case
        tree = build_file(Rules(), OPTIMAL, OUT, tuned.run(jobs=1, time_limit=3600, least_allowance=20_000))
        row = tree.effort["first_probes"][0]
        assert row["probe"] == tree.first and tree.origin.lower_bound <= row["lower_bound"] <= 5625


def test_a_false_claim_at_the_output_is_not_believed(cli):
    labelled_optimal(knuthstudy.build(), Origin(SEARCH_VERSION, True, 5801))
    assert cli(f"{BUILD} --json").json["total_guesses"] == 5625


@pytest.mark.parametrize("origin", [Origin(SEARCH_VERSION, True, 5625), Origin("other", False, 5600)], ids=str)
def test_a_stopped_search_leaves_a_proof_or_a_higher_bound_as_it_is(cli, stop_after, origin):
    labelled_optimal(knuthstudy.build(strategy="optimal"), origin)
    earlier = OUT.read_bytes()
    stop_after(1)
    assert "stays as it is" in cli(BUILD).err
    assert OUT.read_bytes() == earlier


def test_a_stopped_search_with_a_better_tree_keeps_a_higher_bound(cli, stop_after):
    labelled_optimal(knuthstudy.build(strategy="simple"), Origin("other", False, 5600))
    stop_after(40)
    facts = cli(f"{BUILD} --json").json
    assert 5625 <= facts["total_guesses"] < 7471
    assert knuthstudy.load(OUT).origin == Origin("other", False, 5600)


def test_a_bound_at_the_output_that_a_tree_undercuts_is_dropped(cli, stop_after):
    labelled_optimal(knuthstudy.build(strategy="simple"), Origin("other", False, 7000))
    stop_after(40)
    assert cli(f"{BUILD} --json").json["lower_bound"] <= 5625


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_damaged_checkpoint_is_named_and_the_rest_is_used(cli, stop_after, share):
    stop_after(40)
    facts, (path,) = cli(f"{BUILD} --json").json, Path().glob("*.checkpoint")
    assert f"optimal on 4x6: the best total so far is {facts['total_guesses']:,}" in cli("stats", path).refusal
    content = bytearray(path.read_bytes())
    content[int(share * len(content))] ^= 1
    path.write_bytes(content)
    resumed = cli(f"{BUILD} --json")
    assert ("is damaged" in resumed.err, "Resuming" in resumed.err, resumed.json["total_guesses"]) == (True, True, 5625)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_search_goes_on_where_it_was(cli, number):
    expected = bytes_of(knuthstudy.build(strategy="optimal"))
    with subprocess.Popen([sys.executable, "-c", EAGER, *BUILD.split()]) as process:
        while not any(path.stat().st_size > 60_000 for path in Path().glob("*.checkpoint")):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(number)
    assert process.returncode == (143 if number == signal.SIGTERM else -number)
    assert "Resuming" in cli(BUILD).err
    assert OUT.read_bytes() == expected


def test_a_tree_that_misses_the_proven_total_is_an_error(monkeypatch):
    run_step = subtree.run_step

    def spoiled(goal, source, tables, search, nodes, action, value):
        result = run_step(goal, source, tables, search, nodes, action, value)
        nodes["pool_size"][1] += action == subtree.WRITE
        return result

    monkeypatch.setattr(subtree, "run_step", spoiled)
    with pytest.raises(RuntimeError, match="not the one that was proved"):
        knuthstudy.build(3, 4, strategy="optimal")
