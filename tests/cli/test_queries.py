import csv
import json
import math
import os
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import polars as pl
import psutil
import pytest

import knuthstudy
from knuthstudy.tree.tree import Tree

DEFAULT = "outputs/knuth-4x6.parquet"


@pytest.fixture(autouse=True)
def default_file(knuth_tree, tmp_path):
    knuth_tree.save(tmp_path / DEFAULT)


@pytest.mark.parametrize("secret", ["3632", "3 6 3 2", "'[3, 6, 3, 2]'"])
def test_trace_gives_knuths_worked_game(cli, secret):
    game = cli(f"trace {secret} --json").json
    assert game["probes"] == ["1122", "1344", "3526", "1462", "3632"]
    assert game["replies"] == [[1, 0], [0, 1], [1, 2], [1, 1], [4, 0]]
    assert game["in_pool"] == [True, True, True, False, True]


def test_trace_reads_the_secret_by_the_rules_in_the_file(cli, naive_tree):
    naive_tree(3, "04R").save("other")
    assert cli("trace 04r --tree other --json").json["probes"][-1] == "04R"
    assert "3632" in cli("trace 3632 --tree other").refusal


@pytest.mark.parametrize("line", ["stats", "verify", "trace 1111", "sql 'SELECT 1'"])
def test_each_query_says_which_file_it_read(cli, line):
    status, out, err = cli(line)
    assert status == 0 and DEFAULT in out + err


def test_verify_exits_with_1_on_a_wrong_row_and_2_on_no_tree(cli):
    rows = pl.read_parquet(DEFAULT).remove(node=700)
    rows.write_parquet("wrong", metadata={"knuthstudy": pl.read_parquet_metadata(DEFAULT)["knuthstudy"]})
    rows.write_parquet("foreign")
    status, out, err = cli("verify wrong")
    assert (status, out) == (1, "") and err.startswith("wrong: Row 700 is wrong")
    assert "not a tree" in cli("verify foreign").refusal
    lost = pl.read_parquet(DEFAULT)["secret"][700]
    assert "knuthstudy verify" in cli(f"trace {lost} --tree wrong").refusal


@pytest.mark.parametrize("limit", [0, 1, 70000])
def test_csv_and_json_hold_every_row_across_batches(cli, knuth_tree, limit):
    query = f"SELECT node, secret, parent FROM tree, range(60) ORDER BY range, node LIMIT {limit}"
    rows = pl.concat([knuth_tree.frame["node", "secret", "parent"]] * 60).head(limit)
    assert cli("sql --format json", query).json == rows.to_dicts()
    lines = list(csv.reader(cli("sql --format CSV", query).out.splitlines()))
    assert lines == [rows.columns, *map(list, rows.cast(pl.String).fill_null("").rows())]


def test_a_long_table_says_that_it_was_cut(cli):
    _, out, err = cli("sql 'SELECT * FROM range(2001)'")
    assert len(out.splitlines()) == 2001 and "first 2,000 rows" in err


def test_a_query_that_names_no_table_needs_no_tree(cli):
    Path(DEFAULT).unlink()
    assert cli("sql --format json 'SELECT 1.5 AS tree'") == (0, '[{"tree":1.5}]\n', "")
    assert "syntax error" in cli("sql 'SELEC 1'").refusal
    assert "knuthstudy build" in cli("sql 'SELECT * FROM guess_counts'").refusal
    assert "no file other" in cli("sql 'SELECT 1' --tree other").refusal


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_a_long_query_and_leaves_no_file(command, tmp_path, number, status):
    (scratch := tmp_path / "scratch").mkdir()
    endless = [*command, "sql", "SELECT sum(hash(range, node)) FROM range(1_000_000_000_000), tree"]
    with subprocess.Popen(endless, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        try:
            while process.poll() is None and psutil.Process(process.pid).cpu_times().user < 1.5:
                time.sleep(0.05)
            process.send_signal(number)
            assert process.wait(60) == status and not any(scratch.iterdir())
        finally:
            process.kill()


def test_text_stays_text(cli):
    assert cli("sql", "SELECT '[red]a[/red] :smile: \x1b[2J' AS \"[b]\"").out == "[b]\n[red]a[/red] :smile: \\x1b[2J\n"
    assert "[red]\\x1b" in cli("stats", "[red]\x1b").refusal


def test_a_query_that_cannot_run_or_be_printed_is_refused(cli):
    assert '"guesses"' in cli("sql 'SELECT guesses FROM tree'").refusal
    lists_of_lists = "SELECT array_agg(n) FROM (SELECT array_agg(node) AS n FROM tree) t"
    assert "--format json" in cli("sql --format csv", lists_of_lists).refusal
    assert "UTF-8" in cli("sql", "SELECT 'caf\udce9'").refusal
    assert "csv" in cli("sql --format xml 'SELECT 1'").refusal


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"polars", "numpy", "numba", "joblib"}),
        (["build", "--help"], {"polars", "numpy", "numba", "joblib"}),
        (["stats"], {"numpy", "numba", "joblib"}),
        (["trace", "3632"], {"numpy", "numba", "joblib"}),
        (["sql", "SELECT count(*) FROM tree"], {"numpy", "numba", "joblib"}),
        (["verify"], {"numba", "joblib"}),
    ],
)
def test_a_command_imports_only_what_it_needs(command, arguments, unwanted):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & unwanted
    assert ("duckdb" in imported) == (arguments[0] == "sql")


@pytest.mark.parametrize("arguments", [["stats"], ["sql", "--format", "csv", "SELECT * FROM tree"]])
def test_a_closed_pipe_ends_the_command_quietly(command, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*command, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_ascii_terminal_gets_ascii(command):
    Path(DEFAULT).rename("é")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([*command, "stats", "é"], env=environment)
    assert b"694  ####" in out and b"\\xe9" in out


def test_ctrl_c_exits_with_130(cli, monkeypatch):
    def interrupt(_, **limits):
        raise KeyboardInterrupt

    monkeypatch.setattr(Tree, "verify", interrupt)
    assert cli("verify") == (130, "", "")


@pytest.mark.parametrize("columns", ["secret", "parent", "path", "*"])
def test_csv_and_json_read_back_whole_by_the_documented_recipes(cli, naive_tree, columns):
    naive_tree(3, "01E").save("zeros")  # such codes as 001 and 1E1 look like numbers
    query, codes = f"SELECT {columns} FROM tree", ["probe", "secret", "path"]
    expected = knuthstudy.load("zeros").sql(query)
    for form in ("csv", "json"):
        Path(form).write_text(cli(f"sql --tree zeros --format {form}", query).out)
    assert pl.read_json("json", infer_schema_length=None).equals(expected)
    assert pd.read_json("json", dtype=False).replace(math.nan, None).to_dict("records") == expected.to_dicts()
    blank = expected.with_columns(pl.col(pl.String).replace("", None))  # CSV does not tell these two apart
    assert pl.read_csv("csv", schema_overrides=dict.fromkeys(codes, pl.String), null_values="").equals(blank)
    rows = pd.read_csv("csv", dtype=dict.fromkeys(codes, str), keep_default_na=False, na_values="")
    assert rows.astype(object).replace(math.nan, None).to_dict("records") == blank.to_dicts()


def test_a_name_that_is_no_home_folder_is_just_a_name(cli):
    assert "There is no file ~nosuch.parquet" in cli("stats ~nosuch.parquet").refusal


@pytest.mark.parametrize("file", ["outputs/knuth-4x6.parquet", ""])
def test_verify_gates_a_tree_on_its_worst_case(cli, knuth_tree, file):
    knuth_tree.save(path := "outputs/knuth-4x6.parquet")
    assert cli(f"verify {file} --max-guesses 5 --json").json == {"verified": True, **knuth_tree.stats(), "file": path}
    status, out, err = cli(f"verify {file} --max-guesses 4 --json")
    assert (status, json.loads(out)) == (1, {"reason": err.strip(), "verified": False, "file": path})
    assert "more than 4 guesses for 694 secrets" in err
    assert "--max-guesses must be" in cli(f"verify {file} --max-guesses 0").refusal


def test_without_a_file_verify_s_cap_also_names_an_exact_tree(cli):
    assert "optimal-4x6-max-guesses-5.parquet" in cli("verify --strategy optimal --max-guesses 5").refusal


@pytest.mark.parametrize("name", ["stats", "verify", "trace", "sql", "export"])
def test_options_that_only_name_a_file_come_last_in_the_help(cli, name):
    own, _, others = cli(f"{name} --help").out.partition("In place of a file")
    assert "--config" in own and "--pegs" not in own and "--pegs" in others
