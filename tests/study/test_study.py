from dataclasses import replace
from pathlib import Path

import naive
import polars as pl
import psutil
import pytest

import knuthstudy


def study(cli, table, options="--no-report"):
    Path("config.toml").write_text("[study]\n" + table)
    return cli(f"study {options}")


def last_column(result):
    return [line.split()[-1] for line in result.out.split("\n\n")[0].splitlines()[1:]]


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
    assert [line.split(": ")[1] for line in result.err.splitlines()[:-1]] == [
        "--pegs 3 --colors 2 --no-repeats --strategy knuth --first 12",
        "--pegs 10 --colors 35 --strategy knuth --first 12",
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
    ],
)
def test_a_mistake_in_the_config_is_refused_before_any_work(cli, table, message):
    assert message in study(cli, table).refusal
    assert not Path("outputs").exists()


def test_the_report_needs_its_extra_and_the_table_does_not(cli, monkeypatch):
    monkeypatch.setattr("knuthstudy.study.running.find_spec", lambda name: None)
    assert 'pip install ".[report]"' in study(cli, 'games = "2x2"', "").refusal
    assert study(cli, 'games = "2x2"', "--no-report --out elsewhere").status == 0
    assert sorted(path.name for path in Path("elsewhere").iterdir()) == ["knuth-2x2.parquet", "study.parquet"]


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


def test_a_study_holds_no_descriptor_for_a_tree(tmp_path, monkeypatch):
    monkeypatch.setattr("knuthstudy.tree.file.HELD_BYTES", 0)
    result = knuthstudy.run_study(tmp_path, report=False, games="1-2x2-6")
    assert len(result.frame) == 10
    assert [file for file in psutil.Process().open_files() if file.path.startswith(str(tmp_path))] == []
