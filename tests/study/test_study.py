import json
import re
import runpy
from dataclasses import replace
from pathlib import Path

import naive
import polars as pl
import psutil
import pytest

import knuthstudy
from knuthstudy.rules.strategy import Goal
from knuthstudy.run import Run
from knuthstudy.solver.estimate import Estimate
from knuthstudy.study import forecast, results
from knuthstudy.study.plan import make_plan

ROOT = Path(__file__).parents[2]
read_csv = runpy.run_path(str(ROOT / "scripts/results_page"))["read_csv"]


def study(cli, table, options="--no-report"):
    Path("config.toml").write_text("[study]\n" + table)
    return cli(f"study {options}")


def last_column(result):
    return [line.split()[-1] for line in result.out.split("\n\n")[0].splitlines()[1:]]


def table_of(*columns):
    return pl.read_parquet("outputs/study.parquet").select(columns).rows()


@pytest.fixture
def searched(monkeypatch):
    """The names of the files that have been searched for, in order."""
    names, build_file = [], results.build_file

    def listed(rules, strategy, path, run):
        names.append(path.stem)
        return build_file(rules, strategy, path, run)

    monkeypatch.setattr(results, "build_file", listed)
    return names


def test_there_is_one_row_for_each_game_strategy_and_first_probe(cli):
    table = 'games = ["3x3-4"]\nstrategies = ["knuth", "entropy"]\nfirst = ["own", "shapes", "112", "321"]'
    assert study(cli, table).status == 0
    rows = pl.read_parquet("outputs/study.parquet").rows(named=True)
    assert [(row["game"], row["strategy"], row["first_given"] and row["first"]) for row in rows] == [
        (game, strategy, first)
        for game in ("3x3", "3x4")
        for strategy in ("knuth", "entropy")
        for first in (False, "111", "112", "123", "321")
    ]
    for row in rows:
        expected = naive.rows(3, row["symbols"], strategy=row["strategy"], first=row["first"])
        assert row["total_guesses"] == sum(node[4] for node in expected if node[6])
        assert knuthstudy.load(Path("outputs", row["file"])).frame.rows() == expected


@pytest.mark.parametrize(
    ("game", "name"),
    [
        ("3 X 4", "3x4"),
        ("3\N{MULTIPLICATION SIGN}4", "3x4"),
        ("3x4 without repeats", "3x4 without repeats"),
        ("3x4-no-repeats", "3x4 without repeats"),
        ("Bulls and Cows", "4x10 without repeats"),
        ({"pegs": 2, "symbols": "rgb"}, "2x3"),
    ],
)
def test_ways_to_name_a_game(tmp_path, game, name):
    assert knuthstudy.run_study(tmp_path, report=False, games=[game]).frame["game"].to_list() == [name]


def test_keys_inside_lists_may_be_spelled_as_options_are(cli):
    study(cli, "games = [{ pegs = 2, no-repeats = true }]\nstrategies = [{ pool-only = true }]")
    assert pl.read_parquet("outputs/study.parquet").select("repeats", "pool_only").rows() == [(False, True)]


def test_only_sound_files_with_the_same_settings_are_reused(cli):
    table = 'games = "2x2-6"'
    assert last_column(study(cli, table)) == ["built"] * 5
    paths = [Path(f"outputs/knuth-2x{colors}.parquet") for colors in range(2, 7)]
    before, stamp = [path.read_bytes() for path in paths], paths[0].stat().st_mtime_ns
    paths[1].unlink()
    paths[2].write_bytes(before[2][:100])
    knuthstudy.build(2, 5, strategy="simple").save(paths[3])
    header = {"knuthstudy": pl.read_parquet_metadata(paths[4])["knuthstudy"]}
    pl.read_parquet(paths[4]).with_columns(pl.col("largest_part") + 1).write_parquet(paths[4], metadata=header)
    assert last_column(study(cli, table)) == ["reused"] + ["built"] * 4
    assert [path.read_bytes() for path in paths] == before
    assert paths[0].stat().st_mtime_ns == stamp


def test_failing_cases_are_named_and_the_rest_are_finished(cli):
    Path("outputs/knuth-2x4-first-12.parquet").mkdir(parents=True)
    result = study(cli, 'games = ["3x2 no repeats", "10x35", "3x3", "2x4", "2x3"]\nfirst = "12"', "")
    assert result.status == 1
    assert [line.split(": ")[1] for line in result.err.splitlines()[1:-1]] == [
        "--pegs 3 --colors 2 --no-repeats",
        "--pegs 10 --colors 35",
        "--pegs 3 --colors 3 --strategy knuth --first 12",
        "--pegs 2 --colors 4 --strategy knuth --first 12",
    ]
    assert pl.read_parquet("outputs/study.parquet")["game"].to_list() == ["2x3"]
    assert "4 cases failed" in Path("outputs/report.html").read_text("utf-8")


def test_a_study_with_no_tree_keeps_the_earlier_results(cli):
    study(cli, 'games = "2x2"')
    assert study(cli, 'games = "3x2 without repeats"\nfirst = "shapes"').status == 1
    assert len(pl.read_parquet("outputs/study.parquet")) == 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('gmaes = ["4x6"]', "config.toml: There is no key `gmaes`"),
        ('[[study.also]]\ngmaes = ["4x6"]', "There is no key `gmaes`"),
        ("first = [1122]", "`first[0]` must be text in quotes"),
        ('games = ["4 by 6"]', "names no game by '4 by 6'"),
        ('games = ["5-3x6"]', "names no game by '5-3x6'"),
        ('games = ["2x2-999"]', "from 1 to 35"),
        ("games = []", "list of games is empty"),
        ('strategies = ["knuth", "minimax"]', "There is no strategy 'minimax'"),
        ('strategies = [{ ties = "random", seed = "9-0" }]', 'a range such as "0-99"'),
        ('strategies = [{ ties = "random", seed = "0-99999999999999999999" }]', "1 to 10,000 seeds"),
        ('strategies = [{ ties = "random", seed = [1, "x"] }]', "`seed` must be a whole number"),
        ('strategies = [{ seed = "0-9" }]', "Add --ties random"),
        ('games = [{ secrets = "missing.txt" }]', "missing.txt"),
    ],
)
def test_a_mistake_in_the_config_is_refused_before_any_work(cli, table, message):
    assert message in study(cli, table).refusal
    assert not Path("outputs").exists()


def test_the_report_needs_its_extra_and_the_table_does_not(cli, monkeypatch):
    monkeypatch.setattr("knuthstudy.study.study.find_spec", lambda name: None)
    assert 'pip install ".[report]"' in study(cli, 'games = "2x2"', "").refusal
    assert study(cli, 'games = "2x2"', "--no-report --out elsewhere").status == 0
    assert sorted(path.name for path in Path("elsewhere").iterdir()) == [
        "knuth-2x2.parquet",
        "study.csv",
        "study.parquet",
    ]


@pytest.mark.parametrize("change", [{"search": None}, {"search": "another"}, {"finished": False}])
def test_only_what_this_search_finished_is_reused(cli, change):
    table, path = 'games = "2x3"\nstrategies = "optimal"', "outputs/optimal-2x3.parquet"
    study(cli, table)
    assert last_column(study(cli, table)) == ["reused"]
    tree = knuthstudy.load(path)
    tree.origin = replace(tree.origin, **change)
    tree.save(path)
    assert last_column(study(cli, table)) == ["built"]
    least = naive.least_total(2, "123")
    assert pl.read_parquet("outputs/study.parquet").select("proven", "lower_bound").rows() == [(True, least)]


def test_a_study_holds_no_descriptor_for_a_tree(tmp_path):
    result = knuthstudy.run_study(tmp_path, report=False, games=["2x2", "5x8"])
    assert len(result.frame) == 2
    assert [file for file in psutil.Process().open_files() if file.path.startswith(str(tmp_path))] == []


def test_the_example_in_the_docs_succeeds(cli):
    Path("config.toml").write_text(re.search(r"```toml\n(.*?)```", (ROOT / "docs/study.md").read_text(), re.S)[1])
    result = cli("study --no-report")
    assert result.status == 0 and "no strategy keeps this cap" in result.out
    assert read_csv(Path("outputs/study.csv")).equals(pl.read_parquet("outputs/study.parquet"))


def test_a_refuted_cap_is_a_row_and_is_not_searched_again(cli, searched):
    table = 'games = "3x4"\nstrategies = [{ strategy = "optimal", max_guesses = 3 }]'
    assert naive.least_total(3, "1234", max_guesses=3) == float("inf")
    first = study(cli, table, "")
    assert first.status == 0 and "report.html" in first.out and "report.png" not in first.out
    columns = "guess_cap", "possible", "proven", "finished", "total_guesses", "file", "codes"
    assert table_of(*columns) == [(3, False, True, True, None, None, 64)]
    before = Path("outputs/study.csv").read_text()
    study(cli, 'games = "2x2"')  # the table is not what remembers
    assert "no strategy keeps this cap, reused" in study(cli, table).out
    assert Path("outputs/study.csv").read_text() == before
    assert searched == ["optimal-3x4-max-guesses-3", "knuth-2x2"]
    (record,) = Path("outputs").glob("*.search.json")
    record.write_text(record.read_text().replace(results.SEARCH_VERSION, "another"))
    assert "reused" not in study(cli, table).out


@pytest.mark.parametrize(
    "damage", [("{", "["), ('"pegs":3', '"pegs":4'), ('"stopped_after":null', '"stopped_after":"x"')]
)
def test_a_record_that_is_damaged_or_of_another_case_is_not_believed(cli, searched, damage):
    table = 'games = "3x4"\nstrategies = [{ strategy = "optimal", max_guesses = 3 }]'
    study(cli, table)
    record = Path("outputs/optimal-3x4-max-guesses-3.search.json")
    record.write_text(record.read_text().replace(*damage))
    assert study(cli, table).status == 0 and len(searched) == 2


def test_a_cap_left_open_is_searched_again_only_with_more_time(cli, searched, monkeypatch):
    def out_of_time(*_):
        raise knuthstudy.NoTree("The time ran out.")

    table = 'games = "3x4"\nstrategies = [{{ strategy = "optimal", max_guesses = 3, time_limit = {} }}]'
    with monkeypatch.context() as patch:
        patch.setattr("knuthstudy.solver.build.build_tree", out_of_time)
        assert "left open by the time limit" in study(cli, table.format(2e-9)).out
    for limit in (2e-9, 1e-9):
        assert study(cli, table.format(limit)).status == 3
        assert table_of("possible", "proven", "finished", "stopped_after") == [(None, False, False, 2e-9)]
    assert len(searched) == 1
    study(cli, table.format(300))
    assert table_of("possible", "proven", "finished", "stopped_after") == [(False, True, True, None)]


def test_a_stopped_search_keeps_its_tree_until_it_is_given_more_time(cli, searched):
    table = 'games = "4x5"\nstrategies = [{ strategy = "optimal", time_limit = 1e-9 }]'
    for _ in range(2):
        study(cli, table)
        assert table_of("possible", "proven", "stopped_after") == [(True, False, 1e-9)]
    assert len(searched) == 1
    study(cli, table + '\n[[study.also]]\ngames = "4x5"\nstrategies = "optimal"')
    assert table_of("possible", "proven", "stopped_after") == [(True, True, None)]
    assert list(Path("outputs").glob("*.json")) == []


def test_sizes_in_a_range_that_cannot_exist_are_skipped(cli):
    assert study(cli, 'games = ["2-4x1-3 without repeats"]').status == 0
    assert table_of("pegs", "colors") == [(2, 2), (2, 3), (3, 3)]
    result = study(cli, 'games = ["4-5x2-3 without repeats"]')
    assert result.status == 1 and "need at least 5 colours" in result.err


def test_the_start_says_the_cases_and_the_time(cli):
    assert study(cli, 'games = "2x2-3"').err.startswith("2 cases. Estimated time: about 0:00:01. On first use")
    assert cli("study --no-report").err == "2 cases, 2 of them done earlier. Estimated time: about 0:00:01.\n"
    capped = '{ strategy = "optimal", max_guesses = 3, time_limit = "2m" }'
    assert study(cli, f'games = "2x2-3"\nstrategies = ["knuth", "optimal", {capped}]').err == (
        "6 cases, 2 of them done earlier. Estimated time: about 0:00:01, "
        "plus up to 0:04:00 for 2 exact searches with a time limit, plus 2 exact searches with no time limit. "
        "On first use, compiling adds up to two minutes.\n"
    )


def test_a_large_game_is_sampled_once_for_all_its_first_probes(tmp_path, monkeypatch):
    sampled = []
    monkeypatch.setattr(forecast, "estimate_build", lambda rules, *_: sampled.append(str(rules)) or Estimate(10, 0, 0))
    plan = make_plan({"games": ["2x3", "7x8"], "first": "shapes"})
    assert forecast.forecast(plan, tmp_path, Run()).startswith("17 cases. Estimated time: about 0:02:30.")
    assert sampled == ["7x8"]


@pytest.mark.parametrize(("last", "games", "has_report"), [(2, [("3x2",)], True), (4, [("2x2",), ("2x3",)], False)])
def test_ctrl_c_leaves_the_table_of_what_is_done_and_no_report_of_another(cli, monkeypatch, last, games, has_report):
    study(cli, 'games = "3x2"')
    Path("outputs/report.html").write_text("<footer>Made by knuthstudy 0.3.0.")
    build_file = results.build_file

    def interrupted(rules, *rest):
        if rules.colors == last:
            raise KeyboardInterrupt
        return build_file(rules, *rest)

    monkeypatch.setattr(results, "build_file", interrupted)
    assert study(cli, 'games = "2x2-5"', "").status == 130
    assert table_of("game") == games == read_csv(Path("outputs/study.csv")).select("game").rows()
    assert Path("outputs/report.html").exists() == has_report


def test_a_study_replaces_its_own_report_and_removes_it_with_the_table_that_it_shows(cli):
    assert study(cli, 'games = "2x2"', "").status == study(cli, 'games = "2x3"', "").status == 0
    assert len(list(Path("outputs").glob("report.*"))) == 2
    study(cli, 'games = "2x2"')
    assert list(Path("outputs").glob("report.*")) == []


@pytest.mark.parametrize("name", ["report.html", "report.png", "study.csv", "study.parquet"])
def test_a_study_neither_replaces_nor_removes_a_file_of_the_user_s(cli, name):
    Path(name).write_text("mine")
    assert f"{name} is in the way" in study(cli, 'games = "2x2"', "--out .").refusal
    assert cli("study --no-report --out .").status == (0 if name.startswith("report") else 2)
    assert Path(name).read_text() == "mine"


def test_a_user_s_table_in_the_place_of_a_tree_stays(cli):
    (notes := pl.DataFrame({"note": ["mine"]})).write_parquet("knuth-2x2.parquet")
    result = study(cli, 'games = "2x2-3"', "--no-report --out .")
    assert result.status == 1 and "knuth-2x2.parquet is in the way" in result.err
    assert pl.read_parquet("knuth-2x2.parquet").equals(notes)


@pytest.mark.parametrize("name", ["knuth-2x2.parquet", "knuth-2x2.search.json"])
def test_a_user_s_text_in_the_place_of_a_tree_or_a_record_stays(cli, name):
    Path(name).write_text("mine")
    result = study(cli, 'games = "2x2-3"', "--no-report --out .")
    assert result.status == 1 and f"{name} is in the way" in result.err
    assert Path(name).read_text() == "mine"


def test_a_study_knows_its_picture_without_its_page_and_an_unsigned_one_beside_it(cli):
    study(cli, 'games = "2x2"', "")
    Path("outputs/report.html").rename("sent.html")
    assert cli("study").status == 0
    picture = Path("outputs/report.png")
    picture.write_bytes(picture.read_bytes().replace(b"knuthstudy", b"matplotlib"))
    Path("outputs/report.html").unlink()
    assert "report.png is in the way" in cli("study").refusal
    Path("sent.html").rename("outputs/report.html")
    assert cli("study --no-report").status == 0 and not picture.exists()


def test_the_other_rules_are_told_apart_and_a_list_is_found_beside_the_config(cli):
    Path("plans").mkdir()
    Path("plans/list.txt").write_text("112\n123\n231\n333\n")
    Path("plans/study.toml").write_text(
        """[study]
        games = [
            { pegs = 3, symbols = "012" }, { pegs = 3, symbols = "012", no-leading-zero = true },
            "3x3 without repeats", { game = "3x3 without repeats", free_probes = true },
            { game = "3x2-3", blacks_only = true }, { secrets = "list.txt" },
        ]"""
    )
    line = "study --no-report --config plans/study.toml"
    assert last_column(cli(line)) == ["built"] * 7
    Path("plans/list.txt").write_text("112\n123\n231\n332\n")
    assert last_column(cli(line)) == ["reused"] * 6 + ["built"]
    expected = [
        naive.rows(3, "012"),
        naive.rows(3, "012", leading_zero=False),
        naive.rows(3, "123", False),
        naive.rows(3, "123", False, free_probes=True),
        naive.rows(3, "12", blacks_only=True),
        naive.rows(3, "123", blacks_only=True),
        naive.rows(3, "123", secrets=["112", "123", "231", "332"]),
    ]
    assert [knuthstudy.load(Path("outputs", file)).frame.rows() for (file,) in table_of("file")] == expected
    assert len({*table_of("colors", "repeats", "leading_zero", "free_probes", "blacks_only", "secrets")}) == 7


def test_a_list_of_secrets_is_never_written_over(cli):
    Path("study.csv").write_text("12\n21\n22\n")
    assert "the file being read" in study(cli, 'games = [{ secrets = "study.csv" }]', "--no-report --out .").refusal


@pytest.mark.parametrize("seeds", ["2-4", " 2 - 4", [2, 3, 4], range(2, 5)])
def test_each_seed_and_each_rule_for_ties_is_a_case(tmp_path, seeds):
    strategies = [{"ties": "random", "seed": seeds}, {"ties": "random", "seed": 0}, {"ties": "lowest"}, "knuth"]
    done = knuthstudy.run_study(tmp_path, report=False, games="3x4", strategies=strategies)
    settings = [*(("random", seed) for seed in (2, 3, 4, 0)), ("lowest", None), ("member", None)]
    assert done.frame.select("ties", "seed").rows() == settings
    assert [tree.frame.rows() for tree in done.trees] == [
        naive.rows(3, "1234", ties=ties, seed=seed) for ties, seed in settings
    ]


def test_a_cost_is_reused_by_its_prices_and_not_by_its_name(tmp_path, searched):
    def run(*costs):
        return knuthstudy.run_study(tmp_path, report=False, games="3x4", strategies=costs)

    name = 'mine, "new"'
    run(knuthstudy.Cost(name, lambda sizes: sizes**2))
    squares, largest = knuthstudy.Cost(name, lambda n: n * n), knuthstudy.Cost(name, lambda n: n * n, summed=False)
    done = run(squares, {"strategy": largest})
    assert len(searched) == len({*searched}) == done.frame["cost"].n_unique() == 2
    assert [tree.frame.rows() for tree in done.trees] == [
        naive.rows(3, "1234", strategy=strategy) for strategy in ("expected-size", "knuth")
    ]
    assert read_csv(tmp_path / "study.csv")["strategy"].to_list() == [name] * 2


def test_the_standard_study_has_the_quick_cells_of_least_worst():
    plan = make_plan({})
    games = {str(case.rules) for case in plan.cases if case.strategy.kind.goal is Goal.WORST_CASE}
    assert plan.failures == [] and {"4x6", "4x9", "5x7", "4x10 without repeats"} <= games and "5x8" not in games


def test_a_range_of_sizes_finds_its_list_beside_the_config(cli):
    Path("plans").mkdir()
    Path("plans/l.txt").write_text("1123\n2345\n5511\n")
    Path("plans/s.toml").write_text('[study]\ngames = [{ game = "4x5-7", secrets = "l.txt", free_probes = true }]')
    assert cli("study --no-report --config plans/s.toml").status == 0
    assert table_of("colors", "codes") == [(5, 3), (6, 3), (7, 3)]


@pytest.mark.parametrize("version", ["another", results.SEARCH_VERSION], ids=["another version", "this version"])
@pytest.mark.parametrize("is_copied_later", [False, True])
def test_a_copied_tree_s_bound_is_not_credited_to_a_short_search(cli, version, is_copied_later):
    table = 'games = "4x5"\nstrategies = [{ strategy = "optimal", time_limit = 1e-9 }]'
    tree = knuthstudy.build(4, 5, strategy="optimal")
    tree.origin = replace(tree.origin, search=version, finished=False, lower_bound=tree.total_guesses - 1)
    if is_copied_later:
        study(cli, table)
    tree.save("outputs/optimal-4x5.parquet")
    for was_tried in (is_copied_later, True):
        out = study(cli, table).out
        assert "no further than an earlier search" in out and ("reused" in out) == was_tried
        assert table_of("lower_bound", "stopped_after") == [(tree.total_guesses - 1, None)]
    if not is_copied_later:
        assert json.loads(Path("outputs/optimal-4x5.search.json").read_text())["search"] == version


@pytest.mark.parametrize(
    ("strategy", "game", "status", "possible"),
    [("optimal", "3x4", 0, False), ("lookahead", "3x4", 3, None), ("lookahead", "3x2 without repeats", 1, None)],
)
def test_a_study_as_json_and_its_status(cli, strategy, game, status, possible):
    table = f'games = ["3x4", "{game}"]\nstrategies = ["knuth", {{ strategy = "{strategy}", max_guesses = 3 }}]'
    for is_reused in (False, True):
        result = study(cli, table, "--no-report --json")
        found = json.loads(result.out)
        assert (result.status, "reason" in found, len(found["failures"])) == (status, status > 0, status == 1)
        assert [case.pop("reused") for case in found["cases"]] == [is_reused] * 2
        assert found["cases"] == pl.read_parquet(*found["files"]).to_dicts()
        assert [case["possible"] for case in found["cases"]] == [True, possible]
