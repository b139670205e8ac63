"""Writing the tree node by node, as JSON or DOT. Symbols are letters and digits, which need no escaping."""

import json
from collections.abc import Iterator
from dataclasses import asdict

import polars as pl

from knuthstudy.tree.table import Node
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted

DOT_PREAMBLE = """digraph strategy {
  graph [rankdir=LR, nodesep=0.08, ranksep=0.6]
  node [shape=box, style="rounded,filled", fillcolor="#e8eef7", color="#2a5d9f"]
  node [fontname=Helvetica, height=0.3]
  edge [color="#8a919c", arrowsize=0.6, fontname=Helvetica, fontsize=11]
"""
OUTSIDE_POOL = ', style="rounded,dashed"'
LAST_CODE = ', fillcolor="#e3f2e6", color="#2e7d46"'


def json_text(tree: Tree, depth: int) -> Iterator[str]:
    """One object, a node a line. A node's `next` maps "blacks,whites" to the node after that reply."""
    rules, strategy = json.dumps(asdict(tree.rules)), json.dumps(asdict(tree.strategy))
    yield f'{{"rules": {rules},\n"strategy": {strategy},\n"tree": '
    open_nodes = 0
    for node in _nodes(tree, depth):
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
    for node in _nodes(tree, depth):
        yield f"  {node.node} [{_looks(node)}]\n"
        if node.node:
            yield f'  {node.parent} -> {node.node} [label="{node.blacks},{node.whites}"]\n'
    yield "}\n"


def _nodes(tree: Tree, depth: int) -> Iterator[Node]:
    for batch in tree.batches():
        yield from map(Node._make, batch.filter(pl.col("guess_count") <= depth).iter_rows())


def _looks(node: Node) -> str:
    if node.secret and node.pool_size == 1:
        return f'label="{node.probe}"{LAST_CODE}'
    return f'label="{node.probe}\\n{counted(node.pool_size, "code")}"{"" if node.secret else OUTSIDE_POOL}'
