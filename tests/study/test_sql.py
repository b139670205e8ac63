"""`sql` on a study, and its formats for documents."""

import html
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from markdown_it import MarkdownIt

import knuthstudy
from knuthstudy.report.table import study_catalog
from knuthstudy.tree.sql import batches

FOLDER = "a [study]=*"  # nothing in it may be taken for a pattern


@pytest.fixture
def study(cli):
    strategies = ["knuth", "simple", {"strategy": "optimal", "max_guesses": 2}]
    done = knuthstudy.run_study(FOLDER, report=False, games="2x3-4", strategies=strategies)
    knuthstudy.build(2, 5).save(f"{FOLDER}/knuth-2x5.parquet")  # not the study's
    return done


def sql(cli, query, form="json"):
    return cli(f"sql --format {form} --study", FOLDER, query)


def test_the_tables_hold_every_row_and_every_node(cli, study):
    assert sql(cli, "SELECT * FROM study").json == study.frame.to_dicts()
    nodes = pl.concat(tree.frame.with_columns(file=pl.lit(tree.path.name)) for tree in study.trees)
    assert sql(cli, "SELECT * FROM nodes").json == nodes.to_dicts()
    assert sql(cli, "SELECT * FROM study", "csv").out == Path(FOLDER, "study.csv").read_text()
    joined = "SELECT sum(guess_count) AS n FROM nodes JOIN study USING (file) WHERE secret IS NOT NULL"
    assert sql(cli, joined).json == [{"n": study.frame["total_guesses"].sum()}]


@pytest.mark.parametrize("name", ["a\\[b]", "caf\udce9"])
def test_a_study_is_read_whatever_its_folder_is_called(cli, study, name):
    query = "SELECT DISTINCT file FROM nodes JOIN study USING (file) ORDER BY file"
    rows = pl.concat(batches(study_catalog(Path(FOLDER).rename(name)), query))
    assert rows["file"].to_list() == sorted(tree.path.name for tree in study.trees)


def test_a_study_without_trees_has_no_nodes(cli):
    knuthstudy.run_study(FOLDER, report=False, games="2x3", strategies=[{"strategy": "optimal", "max_guesses": 2}])
    assert sql(cli, "SELECT file, probe FROM nodes").json == []


def test_mistakes_are_explained(cli, study):
    assert re.search(r"tables are study\(game, .* and nodes\(node, .*, file\)", sql(cli, "SELECT * FROM tree").refusal)
    assert "Codes are text" in sql(cli, "SELECT * FROM nodes WHERE secret = 12").refusal
    assert "no study.parquet" in cli("sql 'SELECT 1' --study nowhere").refusal
    for option in ("--pegs 3", "--tree x"):
        assert "in the query" in cli(f"sql 'SELECT 1' {option} --study", FOLDER).refusal
    study.trees[1].path.unlink()
    assert study.trees[1].path.name in sql(cli, "SELECT * FROM nodes").refusal
    assert sql(cli, "SELECT count(*) AS n FROM study").json == [{"n": 6}]
    shutil.copy(study.trees[0].path, study.files[0])
    assert "not a study's table" in sql(cli, "SELECT 1").refusal


def test_markdown_shows_text_as_it_is(cli, study):
    texts = ["0123", "1e5", "a|b", "*a* _b_ `c` ~~d~~", "<b>[e](f)&amp;", "\\", "pool_size"]
    query = "SELECT NULL AS none, " + ", ".join(f"'{text}' AS \"{text}\"" for text in texts)
    out = sql(cli, query, "markdown").out
    cells = re.findall(r"<t[hd] [^>]*>([^<]*)</t[hd]>", MarkdownIt("gfm-like", {"linkify": False}).render(out))
    assert [*map(html.unescape, cells)] == ["none", *texts, "", *texts]
    assert "pool_size" in out


def test_latex_is_escaped_and_aligned(cli, study):
    out = sql(cli, r"SELECT '[50%] & \x|' AS a_b, '0123' AS code, histogram, codes FROM study LIMIT 1", "latex").out
    assert [" ".join(line.split()) for line in out.splitlines()] == [
        r"\begin{tabular}{lllr}",
        r"\hline",
        r"a\_b & code & histogram & codes \\",
        r"\hline",
        r"{}[50\%] \& \textbackslash{}x\textbar{} & 0123 & 1 2 5 1 & 9 \\",
        r"\hline",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize("form", ["markdown", "latex"])
def test_no_rows_leave_the_headings(cli, study, form):
    assert "pegs" in sql(cli, "SELECT game, pegs FROM study WHERE pegs > 9", form).out
