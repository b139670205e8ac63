import csv
import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

import knuthstudy
from knuthstudy import BadInput, build, export_file, export_text

with (Path(__file__).parents[1] / "data/trees.csv").open() as file:
    SMALL = [row for row in csv.DictReader(file) if len(row["symbols"]) ** int(row["pegs"]) <= 256]


def text_of(tree, format, depth=None):
    return "".join(export_text(tree, format, depth))


@pytest.mark.parametrize("row", SMALL, ids=lambda row: f"{row['pegs']}-{row['symbols']}")
def test_games_have_the_reference_digest(naive_tree, row):
    text = text_of(naive_tree(int(row["pegs"]), row["symbols"]), "games")
    assert hashlib.sha256(text.encode()).hexdigest() == row["sha256"]


def test_games_follow_the_order_of_the_symbols_across_batches(large_tree):
    assert text_of(large_tree, "games").splitlines() == large_tree.games()["probes"].list.join(" ").to_list()


def test_knuth_notation_of_a_tiny_game(naive_tree):
    assert text_of(naive_tree(2, "12"), "knuth") == "4 (11: 0, 0, 1; 2 (12); 1)\n"
    assert text_of(naive_tree(1, "12"), "knuth") == "2 (1)\n"


def test_knuth_notation_labels_large_parts_and_marks_probes_outside_the_pool():
    text = text_of(build(), "knuth")
    assert text.startswith("1296 (1122: 1, 16A, 96B, 256C, 256D; 0, 36E, 208F, 256G; 4 (1213*), 32H, 114I; 20J; 1)")
    assert "7 (1462*)" in text.split("\nG = ")[1].split("\n")[0]


def flattened(node, guess_count=1, reply=None):
    yield reply, guess_count, node["probe"], node["in_pool"], node["pool_size"], node["largest_part"]
    for key, child in node["next"].items():
        yield from flattened(child, guess_count + 1, key)


@pytest.mark.parametrize("depth", [None, 1, 2, 3])
def test_json_nests_the_rows(naive_tree, depth):
    tree = naive_tree(3, "0123")
    document = json.loads(text_of(tree, "json", depth))
    rows = tree.frame.filter(pl.col("guess_count") <= (depth or 99)).select(
        pl.format("{},{}", "blacks", "whites"),
        "guess_count",
        "probe",
        pl.col("secret").is_not_null(),
        "pool_size",
        "largest_part",
    )
    assert document["rules"] == {"pegs": 3, "symbols": "0123", "repeats": True}
    assert list(flattened(document["tree"])) == rows.rows()


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.parametrize("depth", [None, 1, 2])
def test_graphviz_draws_every_node_and_reply(naive_tree, depth):
    tree = naive_tree(3, "0NGL")  # after a backslash, Graphviz would expand N, G and L
    drawn = subprocess.run(
        ["dot", "-Tjson"], input=text_of(tree, "dot", depth), capture_output=True, text=True, check=True
    )
    graph, rows = json.loads(drawn.stdout), tree.frame.filter(pl.col("guess_count") <= (depth or 99))
    probes = [next(op["text"] for op in box["_ldraw_"] if op["op"] == "T") for box in graph["objects"]]
    nodes = [int(box["name"]) for box in graph["objects"]]
    arrows = sorted((nodes[edge["head"]], nodes[edge["tail"]], edge["label"]) for edge in graph.get("edges", []))
    assert drawn.stderr == ""
    assert probes == rows["probe"].to_list()
    assert arrows == rows[1:].select("node", "parent", pl.format("{},{}", "blacks", "whites")).rows()


@pytest.mark.parametrize("format", ["knuth", "games", "json", "dot"])
def test_a_saved_tree_exports_as_the_tree_in_memory(naive_tree, tmp_path, format):
    naive_tree(3, "12345").save(tmp_path / "tree.parquet")
    export_file(knuthstudy.load(tmp_path / "tree.parquet"), tmp_path / "out.txt", format)
    assert (tmp_path / "out.txt").read_text() == text_of(naive_tree(3, "12345"), format)


@pytest.mark.parametrize(
    ("format", "depth", "message"),
    [("xml", None, "Choose from: knuth, games, json, dot"), ("games", 2, "whole tree"), ("dot", 0, "from 1 to")],
)
def test_bad_options_are_refused_before_writing(naive_tree, tmp_path, format, depth, message):
    with pytest.raises(BadInput, match=message):
        export_file(naive_tree(2, "12"), tmp_path / "out.txt", format, depth)
    assert not list(tmp_path.iterdir())


def test_export_does_not_replace_its_source(naive_tree, tmp_path):
    naive_tree(2, "12").save(path := tmp_path / "tree.parquet")
    with pytest.raises(BadInput, match="is the file being read"):
        export_file(knuthstudy.load(path), path, "games")


def test_a_damaged_tree_is_not_exported(naive_tree, tmp_path):
    naive_tree(2, "123").save(path := tmp_path / "tree.parquet")
    header = {"knuthstudy": pl.read_parquet_metadata(path)["knuthstudy"]}
    pl.read_parquet(path).head(-1).write_parquet(tmp_path / "cut.parquet", metadata=header)
    with pytest.raises(BadInput, match=r"cut\.parquet is not a valid tree\. Row"):
        text_of(knuthstudy.load(tmp_path / "cut.parquet"), "games")
