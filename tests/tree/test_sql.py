"""`Tree.sql`: its numbers, its types and its refusals."""

import os
import tempfile
from pathlib import Path

import polars as pl
import pytest

import knuthstudy
from knuthstudy import BadInput


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("power(6, 12)", 2176782336.0),
        ("min(blacks - whites)", -4),
        ("sum(secret IS NULL) - 100", -18),
        ("sum(CASE WHEN secret IS NULL THEN 2000000000 ELSE -1 END)", 82 * 2000000000 - 1296),
        ("100000::BIGINT * 100000", 10**10),
        ("count(*) * 0.5", 689.0),
        ("[sum(secret IS NULL)]", [82]),
        ("{'half': 0.5}", {"half": 0.5}),
        ("histogram(secret IS NULL)", {"false": 1296, "true": 82}),
        ("INTERVAL 1 DAY", "1 day"),
    ],
)
def test_a_value_is_exact_and_of_a_plain_type(knuth_tree, expression, value):
    ((found,),) = knuth_tree.sql(f"SELECT {expression} FROM tree LIMIT 1").rows()
    assert repr(found) == repr(value)


def test_sums_are_int64_and_each_column_has_its_own_name(knuth_tree):
    rows = knuth_tree.sql("SELECT sum(guess_count) AS n, 1 AS n FROM guess_counts")
    assert rows.equals(pl.DataFrame({"n": 5801, "n_1": 1})) and rows.dtypes == [pl.Int64] * 2


@pytest.mark.parametrize(
    "expression", ["100000 * 100000", f"{2**63 - 1} + 1", f"sum({2**62})", f"[sum({2**62})]", 2**128 - 1, "exp(1000)"]
)
@pytest.mark.parametrize("nesting", ["%s", "{'a': [[%s]]}", "MAP {'a': %s}"])
def test_an_overflow_is_an_error(knuth_tree, expression, nesting):
    with pytest.raises(BadInput, match=r"wider type|overflows"):
        knuth_tree.sql(f"SELECT {nesting % expression} FROM tree")


@pytest.mark.parametrize(
    "condition",
    [
        "secret = 0123",
        "(0123) <> probe",
        "secret = 123.0",
        "secret = -123",
        "secret > 0123",
        "secret BETWEEN 0123 AND 0124",
        "secret IN ('1111', '1112', '1113', '1114', 0123, '1115', '1116', '1121', '1122')",
        "0123 IN (secret, probe)",
        "secret IS DISTINCT FROM 0123",
        "secret LIKE 0123",
        "starts_with(path, 01)",
        "upper(secret) = 0123",
        "secret = node",
        "CASE secret WHEN 0123 THEN true END",
        "node IN (SELECT node FROM tree WHERE secret = 0123)",
        "node IN (SELECT a.node FROM tree a JOIN tree b ON a.node = b.parent AND b.secret = 0123)",
        "secret NOT IN (SELECT node FROM tree)",
        "nullif(secret, 0123) IS NULL",
        "(secret, node) = (0123, 1)",
        "secret = (SELECT 1e2)",
        "EXISTS (FROM tree JOIN (SELECT 0123 AS secret, 1 AS node) USING (secret, node))",
        "EXISTS (SELECT count(*) FROM tree NATURAL JOIN (SELECT 0123 AS secret))",
        "EXISTS (FROM tree SEMI JOIN guess_counts USING (secret) WHERE secret = 0123)",
        "EXISTS (FROM tree a ASOF JOIN tree b ON a.probe = b.probe AND a.node >= b.node WHERE a.secret = 0123)",
        "EXISTS (WITH wins AS (FROM guess_counts) FROM wins EXCEPT SELECT 0123, 1)",
    ],
)
def test_sql_refuses_a_number_for_a_code(knuth_tree, condition):
    with pytest.raises(BadInput, match="Codes are text: put them in quotes"):
        knuth_tree.sql(f"SELECT * FROM tree WHERE {condition}")


@pytest.mark.parametrize(
    "condition",
    [
        "secret = '1122' AND node < 1122 AND probe LIKE '1%'",
        "secret::INT = 1122",
        "node IN ('0', NULL)",
        "node IN (SELECT node FROM tree JOIN guess_counts USING (secret, guess_count) WHERE guess_count = 1)",
        "secret IN (SELECT probe FROM tree INTERSECT SELECT '1122')",
    ],
)
def test_a_code_may_be_compared_with_text_or_be_cast(knuth_tree, condition):
    assert knuth_tree.sql(f"SELECT probe FROM tree WHERE {condition}").rows() == [("1122",)]


@pytest.mark.parametrize(
    "query", ["", "SELEC 1", "SELECT x FROM tree", "FROM t", "FROM db", "SELECT 1; SELECT 2", "COPY tree TO 'copy.csv'"]
)
def test_a_bad_query_lists_the_tables_and_writes_nothing(knuth_tree, tmp_path, monkeypatch, query):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match=r"guess_counts\(secret, guess_count\)"):
        knuth_tree.sql(query)
    assert not any(tmp_path.iterdir())


def test_a_pipe_is_refused(knuth_tree, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BadInput, match="is a pipe"):
        knuth_tree.sql(f"SELECT * FROM read_csv('{tmp_path}/pipe')")


def test_no_extension_is_fetched_and_temporary_files_are_removed(knuth_tree, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    settings = dict(knuth_tree.sql("SELECT name, value FROM duckdb_settings()").rows())
    assert settings["autoinstall_known_extensions"] == settings["autoload_known_extensions"] == "false"
    assert Path(settings["temp_directory"]).parent == tmp_path and not any(tmp_path.iterdir())


def test_a_large_file_is_read_whatever_its_name(tmp_path):
    built = knuthstudy.build(4, 17)
    for name in ("node=7/it's [a]*?.parquet", "a\\[b]", "caf\udce9", "a\n{b}"):
        built.save(tmp_path / name)
        pieces = [*knuthstudy.load(tmp_path / name).sql_batches("SELECT * FROM tree ORDER BY node DESC")]
        assert max(map(len, pieces)) <= 65536 and pl.concat(pieces).equals(built.frame.reverse())
