"""`confirm`, tried as a referee would."""

import json
from copy import copy
from pathlib import Path

import pytest
from distributed import LocalCluster

import knuthstudy
from knuthstudy import BadInput, NoAnswer
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run, Tuning, Watcher
from knuthstudy.solver.confirm import confirm_cap, confirm_tree
from knuthstudy.tree.header import Origin


def relabelled(tree, name, bound, finished=True, **limits):
    tree = copy(tree)
    tree.strategy, tree.origin = Strategy(name, **limits), Origin("v", finished, bound)
    tree.save("tree")
    return tree


@pytest.fixture(scope="module")
def optimal():
    return knuthstudy.build(strategy="optimal")


def test_a_tree_is_confirmed_by_its_file_or_its_options(cli):
    cli("build --strategy optimal --max-guesses 5")
    status, out, _ = cli("confirm --strategy optimal --max-guesses 5")
    assert status == 0
    assert "no strategy always wins 4x6 within 5 guesses in a total below 5,626" in out
    assert "its total is 5,626, the least possible" in out
    found = cli("confirm outputs/optimal-4x6-max-guesses-5.parquet --jobs 1 --json").json
    assert [found[key] for key in ("confirmed", "claim", "lower_bound", "checked")] == [True, "total", 5626, 1]
    assert [path.name for path in Path("outputs").iterdir()] == ["optimal-4x6-max-guesses-5.parquet"]


@pytest.mark.parametrize("strategy", ["optimal", "least-worst"])
@pytest.mark.parametrize(
    "game",
    [
        {"pegs": 3, "symbols": "1023", "no_leading_zero": True, "no_repeats": True, "free_probes": True},
        {"pegs": 3, "colors": 3, "blacks_only": True, "first": "112"},
        {"secrets": ["bake", "cake", "lake", "like", "bike"], "pool_only": True, "first": "like"},
        {"secrets": ["12"]},
    ],
)
def test_the_rules_and_limits_reach_the_checker(game, strategy):
    tree = knuthstudy.build(strategy=strategy, **game)
    found = knuthstudy.confirm(tree)
    assert found.confirmed
    assert found.lower_bound == found.replayed == (tree.total_guesses if strategy == "optimal" else tree.max_guesses)


@pytest.mark.parametrize("strategy", ["", "--strategy optimal"])
def test_a_cap_is_confirmed_or_refused_without_a_tree(cli, strategy):
    found = cli(f"confirm --max-guesses 4 --json {strategy}").json
    assert [found[key] for key in ("confirmed", "claim", "lower_bound")] == [True, "worst-case", 5]
    status, out, err = cli(f"confirm --max-guesses 5 --json {strategy}")
    assert (status, json.loads(out)["confirmed"]) == (1, False)
    assert "at the first turn: a strategy that starts with 1123 has a worst case of at most 5" in err
    assert cli(f"confirm --max-guesses 5 --pool-only {strategy}").status == 0
    assert knuthstudy.confirm(max_guesses=5, first="1111")


@pytest.mark.parametrize("finished", [True, False])
def test_a_bound_raised_by_one_is_refused(cli, optimal, finished):
    relabelled(optimal, "optimal", 5626, finished)
    status, _, err = cli("confirm tree")
    assert (status, "the tree itself has a total of 5,625" in err) == (1, True)


def test_the_bound_of_a_stopped_search_holds_up_to_the_least_total(cli, knuth_tree):
    relabelled(knuth_tree, "optimal", 5625, finished=False)
    assert "its total is 5,801, which may not be the least" in cli("confirm tree").out
    relabelled(knuth_tree, "optimal", 5626, finished=False)
    status, _, err = cli("confirm tree")
    assert (status, "starts with 1123 has a total of 5,625" in err) == (1, True)


def test_a_worse_tree_relabelled_as_proven_fails_where_it_can_be_bettered(cli, knuth_tree, optimal):
    relabelled(knuth_tree, "optimal", 5801)
    status, out, err = cli("confirm tree --json")
    found = json.loads(out)
    assert (status, found["confirmed"], found["history"][0][:5]) == (1, False, "1122=")
    assert f"It fails after {found['history'][0]}: the codes left can be won with a total of" in err
    with pytest.raises(NoAnswer, match=r"after 1123=.*at most 4, and the tree has 5"):
        knuthstudy.confirm(relabelled(optimal, "least-worst", 6))


@pytest.mark.parametrize("limits", [{"pool_only": True}, {"first": "1111"}, {"max_guesses": 5}])
def test_a_tree_must_keep_its_limits(cli, optimal, limits):
    relabelled(optimal, "optimal", 5625, **limits)
    status, _, err = cli("confirm tree")
    assert (status, "It fails " in err) == (1, True)


@pytest.mark.parametrize("share", [0.25, 1])
def test_a_sample_is_never_a_confirmation(cli, optimal, share):
    optimal.save("tree")
    status, out, err = cli(f"confirm tree --sample {share} --json")
    found = json.loads(out)
    assert (status, found["confirmed"], "A sample confirms nothing" in err) == (3, None, True)
    assert found["checked"] == pytest.approx(share, abs=0.05)
    assert not knuthstudy.confirm("tree", sample=share)


def test_a_time_limit_leaves_the_claim_open(cli, optimal):
    optimal.save("tree")
    status, out, err = cli("confirm tree --time-limit 0.000001 --json")
    assert (status, json.loads(out)["confirmed"], "The same command resumes" in err) == (3, None, True)


def test_an_interrupted_run_resumes_for_the_same_claim_only(tmp_path, optimal):
    class Impatient(Watcher):
        def progress(self, done):
            if done > 0.5:
                raise KeyboardInterrupt

    stem, whole = tmp_path / "work", knuthstudy.confirm(optimal).pieces
    with pytest.raises(KeyboardInterrupt):
        confirm_tree(optimal, Run(1, watcher=Impatient(), tuning=Tuning(save_seconds=0)), None, stem)
    assert confirm_cap(Rules(), Strategy("least-worst", "1111", max_guesses=5), Run(), None, stem).resumed == 0
    assert confirm_tree(optimal, Run(), 0.5, stem).resumed == 0
    found = confirm_tree(optimal, Run(), None, stem)
    assert (found.confirmed, found.pieces, whole / 4 < found.resumed < whole) == (True, whole, True)
    assert not list(tmp_path.iterdir())


def test_the_pieces_run_on_a_cluster():
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, dashboard_address=None) as cluster:
        tree = knuthstudy.build(3, 4, strategy="optimal")
        assert knuthstudy.confirm(tree, scheduler=cluster.scheduler_address).pieces > 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("confirm tree", "claims no lower bound"),
        ("confirm tree --max-guesses 4", "holds its own claim"),
        ("confirm --strategy optimal", "Build it with"),
        ("confirm --max-guesses 0", "from 1 to 255"),
        ("confirm --max-guesses 4 --sample 0", "above 0 and at most 1"),
        ("confirm --max-guesses 4 --sample nan", "above 0 and at most 1"),
    ],
)
def test_bad_input_is_refused(cli, knuth_tree, line, message):
    knuth_tree.save("tree")
    assert message in cli(line).refusal


def test_python_takes_a_tree_or_a_cap(optimal):
    for arguments, keywords in [((), {}), ((optimal,), {"max_guesses": 4}), ((optimal,), {"sample": "all"})]:
        with pytest.raises(BadInput):
            knuthstudy.confirm(*arguments, **keywords)
