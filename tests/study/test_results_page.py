"""docs/results.md, its table, and the script that makes them."""

import runpy
import tomllib
from pathlib import Path

import polars as pl
import pytest
from references import PRICED

import knuthstudy
from knuthstudy.report.grid import grid
from knuthstudy.study.plan import make_plan

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(str(ROOT / "scripts/results_page"))
TABLE = SCRIPT["read_csv"](ROOT / "docs/results/table.csv")


def test_the_page_is_what_the_script_makes_of_the_table():
    assert SCRIPT["page"](TABLE) == (ROOT / "docs/results.md").read_text("utf-8")


def test_the_table_has_every_kept_result():
    assert SCRIPT["gathered"]([]).equals(TABLE), "Run scripts/results."


def test_the_page_s_figure_for_the_pool_only_tree_is_that_of_the_file():
    assert TABLE.filter(game="5x8", pool_only=True).select("total_guesses", "proven").rows() == [(179_929, True)]


def test_each_tree_that_beats_every_one_step_worst_case_is_kept():
    one_step = pl.col("max_guesses").filter(pl.col("strategy").is_in(PRICED)).min().over("game")
    better = TABLE.filter(pl.col("max_guesses") < one_step, strategy="least-worst")
    assert set(better["game"]) == set(better.filter(SCRIPT["IS_KEPT"])["game"]) != set()


def test_least_worst_is_within_three_percent_of_knuth_s_total_in_every_game():
    knuth = TABLE.filter(strategy="knuth", first_given=False).select("game", knuth="total_guesses")
    both = TABLE.filter(strategy="least-worst").join(knuth, on="game")
    assert (both["total_guesses"] / both["knuth"]).max() <= 1.03


@pytest.mark.parametrize("name", ["study.toml", "long.toml"])
def test_the_documented_studies_have_no_mistake(name):
    plan = make_plan(tomllib.loads((ROOT / "docs/results" / name).read_text("utf-8"))["study"])
    assert plan.cases and plan.failures == []


@pytest.mark.parametrize(
    ("strategy", "columns", "change", "words"),
    [
        ("knuth", ["total_guesses"], 1, "knuth_total: the table has 875, and mikemag has 874"),
        ("optimal", ["total_guesses", "lower_bound"], -1, "least_total: the table has 853, and Goddard 2004 has 854"),
        ("optimal", ["total_guesses", "lower_bound"], 1, "least_total: the table has 855, and Goddard 2004 has 854"),
    ],
)
def test_a_disagreement_with_a_source_stops_the_page(strategy, columns, change, words):
    rows = TABLE.filter(game="3x6", strategy=strategy).with_columns(pl.col(columns) + change)
    with pytest.raises(knuthstudy.NoAnswer, match=words):
        SCRIPT["page"](rows)


def test_a_source_neither_fills_a_cell_nor_confirms_a_bound():
    page = SCRIPT["page"](TABLE.filter(game="4x7", strategy="knuth"))  # whose least worst case a source gives as 6
    assert "| 7 | ≤\N{NO-BREAK SPACE}6 |" in page and "| 7 | ≤\N{NO-BREAK SPACE}11,613 |" in page
    assert "11,228" not in page and "| 7 | 11,613<sup>" in page


def test_a_folder_gives_the_results_of_all_its_studies_and_builds(tmp_path):
    (kept := tmp_path / "outputs/reference").mkdir(parents=True)
    knuthstudy.build(3, 4).save(kept / "tree.parquet")
    knuthstudy.run_study(tmp_path, report=False, games="3x4", strategies=[{"strategy": "optimal", "max_guesses": 3}])
    knuthstudy.run_study(tmp_path, report=False, games="2x3")
    table = SCRIPT["gathered"]([tmp_path], root=tmp_path)
    assert [(cell.game, cell.least_worst) for cell in grid(table)] == [("2x3", (None, 4)), ("3x4", (4, 4))]
    assert "[4](../outputs/reference/tree.parquet)<sup>" in SCRIPT["page"](table)
