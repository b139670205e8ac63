"""Writing a tree as games, JSON or DOT. Symbols are letters and digits, which need no escaping."""

import json
from collections.abc import Iterator
from dataclasses import asdict

import polars as pl

from knuthstudy.tree.queries import in_code_order, probes_to
from knuthstudy.tree.table import BASIC_COLUMNS, Node
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted

LINES_AT_ONCE = 2**15
DOT_PREAMBLE = """digraph strategy {
  graph [rankdir=LR, nodesep=0.08, ranksep=0.6]
  node [shape=box, style="rounded,filled", fillcolor="#e8eef7", color="#2a5d9f"]
  node [fontname=Helvetica, height=0.3]
  edge [color="#8a919c", arrowsize=0.6, fontname=Helvetica, fontsize=11]
"""
OUTSIDE_POOL = ', style="rounded,dashed"'
LAST_CODE = ', fillcolor="#e3f2e6", color="#2e7d46"'


def games_text(tree: Tree) -> Iterator[str]:
    """One line a secret, in code order, with its probes in order."""
    columns = pl.col("parent").cast(pl.UInt32), "probe", pl.col("secret").is_not_null().alias("wins")
    links = pl.concat((batch.select(columns) for batch in tree.batches("parent", "probe", "secret")), rechunk=True)
    for symbol in tree.rules.symbols:  # sorting one first colour at a time keeps the memory small
        wins = links.lazy().with_row_index("node").filter("wins", pl.col("probe").str.starts_with(symbol))
        for games in (
            in_code_order(wins.select("node", secret="probe"), tree.rules).collect().iter_slices(LINES_AT_ONCE)
        ):
            lines = pl.concat_str(probes_to(games["node"], links, tree.max_guesses), separator=" ", ignore_nulls=True)
            yield pl.select(lines.str.join("\n")).item() + "\n"


def json_text(tree: Tree, depth: int) -> Iterator[str]:
    """One object, a node a line. A node's `next` maps "blacks,whites" to the node after that reply."""
    rules, strategy = json.dumps(asdict(tree.rules)), json.dumps(asdict(tree.strategy))
    yield f'{{"rules": {rules},\n"strategy": {strategy},\n"tree": '
    open_nodes = 0
    for node in basic_nodes(tree, depth):
        if node.node:
            ends = "}}" * (open_nodes - node.guess_count + 1)
            yield f'{ends}{ends and ","}\n{" " * node.guess_count}"{node.blacks},{node.whites}": '
        yield (
            f'{{"probe": "{node.probe}", "in_pool": {"true" if node.secret else "false"}, '
            f'"pool_size": {node.pool_size}, "largest_part": {node.largest_part}, "next": {{'
        )
        open_nodes = node.guess_count
    yield "}}" * open_nodes + "}\n"


def dot_text(tree: Tree, depth: int) -> Iterator[str]:
    """A box for each probe with its pool's size, and an arrow for each reply."""
    yield DOT_PREAMBLE
    for node in basic_nodes(tree, depth):
        yield f"  {node.node} [{_looks(node)}]\n"
        if node.node:
            yield f'  {node.parent} -> {node.node} [label="{node.blacks},{node.whites}"]\n'
    yield "}\n"


def basic_nodes(tree: Tree, depth: int) -> Iterator[Node]:
    """The nodes to a depth, with blanks in the columns that no format holds."""
    for batch in tree.batches(*BASIC_COLUMNS):
        rows = batch.filter(pl.col("guess_count") <= depth).with_columns(path=pl.lit(""), total=0, worst=0)
        yield from map(Node._make, rows.iter_rows())


def _looks(node: Node) -> str:
    if node.secret and node.pool_size == 1:
        return f'label="{node.probe}"{LAST_CODE}'
    return f'label="{node.probe}\\n{counted(node.pool_size, "code")}"{"" if node.secret else OUTSIDE_POOL}'
