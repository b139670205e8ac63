"""A tree as text for other tools. Symbols are letters and digits, which need no escaping."""

import json
from collections.abc import Iterator
from itertools import count, product
from string import ascii_uppercase

import polars as pl

from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.files import PathLike, check_not_input, write_text
from knuthstudy.formats.knuth_syntax import listed_replies
from knuthstudy.keywords import check_count
from knuthstudy.rules.game import Reply, Rules
from knuthstudy.rules.replies import in_digits
from knuthstudy.rules.strategy import MAX_GUESSES
from knuthstudy.tree.header import rules_entry, strategy_entry
from knuthstudy.tree.queries import in_code_order, probes_to
from knuthstudy.tree.table import BASIC_COLUMNS, Node
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import counted, setting

LINES_AT_ONCE = 2**15
DOT_PREAMBLE = """digraph strategy {
  graph [rankdir=LR, nodesep=0.08, ranksep=0.6]
  node [shape=box, style="rounded,filled", fillcolor="#e8eef7", color="#2a5d9f"]
  node [fontname=Helvetica, height=0.3]
  edge [color="#8a919c", arrowsize=0.6, fontname=Helvetica, fontsize=11]
"""
OUTSIDE_POOL = ', style="rounded,dashed"'
LAST_CODE = ', fillcolor="#e3f2e6", color="#2e7d46"'
Entries = dict[tuple[int | None, int | None], str]  # the text for each reply that occurs
Groups = list[list[Reply]]


def export_text(tree: Tree, format: str, depth: int | None = None) -> Iterator[str]:
    """The tree as `knuth`, `games`, `json` or `dot` text, in pieces. The last two take a `depth`."""
    whole_tree, to_a_depth = {"knuth": _knuth_text, "games": _games_text}, {"json": _json_text, "dot": _dot_text}
    name = str(format).lower()
    if name not in whole_tree | to_a_depth:
        raise BadInput(f"There is no format {format!r}. Choose from: {', '.join(whole_tree | to_a_depth)}.")
    if depth is not None:
        if name in whole_tree:
            raise BadInput(f"The {name} format holds a whole tree. Use {setting('depth')} with dot or json.")
        check_count("depth", depth, 1, MAX_GUESSES)
    check_sound(tree, "path", "subtree_total", "subtree_worst")
    return whole_tree[name](tree) if name in whole_tree else to_a_depth[name](tree, depth or MAX_GUESSES)


def export_file(tree: Tree, path: PathLike, format: str, depth: int | None = None) -> None:
    """Streams `export_text` into a file, which replaces any earlier text atomically. A stream is appended to."""
    pieces = export_text(tree, format, depth)
    check_not_input(path, tree.path)
    write_text(path, pieces)


def check_sound(tree: Tree, *unused: str) -> None:
    """Refuses a file that is no strategy. A tree in memory was made by a search, or checked on import."""
    if not isinstance(tree, Tree):
        raise BadInput(f"{tree!r:.60} is not a Tree. Open a file with knuthstudy.load first.")
    try:
        if tree.path:
            tree.verify(ignoring=unused)
    except NoAnswer as error:
        raise BadInput(f"{tree.path} is not a valid tree. {error}") from None


def _games_text(tree: Tree) -> Iterator[str]:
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


def _json_text(tree: Tree, depth: int) -> Iterator[str]:
    """One object, a node a line. A node's `next` maps a reply, `in_digits`, to the node after it."""
    rules, strategy = json.dumps(rules_entry(tree.rules)), json.dumps(strategy_entry(tree.strategy))
    yield f'{{"rules": {rules},\n"strategy": {strategy},\n"tree": '
    open_nodes, keys = 0, _reply_texts(tree.rules)
    for node in _basic_nodes(tree, depth):
        if node.node:
            ends = "}}" * (open_nodes - node.guess_count + 1)
            yield f'{ends}{ends and ","}\n{" " * node.guess_count}"{keys[node.blacks, node.whites]}": '
        yield (
            f'{{"probe": "{node.probe}", "in_pool": {"true" if node.secret else "false"}, '
            f'"pool_size": {node.pool_size}, "largest_part": {node.largest_part}, "next": {{'
        )
        open_nodes = node.guess_count
    yield "}}" * open_nodes + "}\n"


def _dot_text(tree: Tree, depth: int) -> Iterator[str]:
    """A box for each probe with its pool's size, and an arrow for each reply."""
    labels = _reply_texts(tree.rules)
    yield DOT_PREAMBLE
    for node in _basic_nodes(tree, depth):
        yield f"  {node.node} [{_looks(node)}]\n"
        if node.node:
            yield f'  {node.parent} -> {node.node} [label="{labels[node.blacks, node.whites]}"]\n'
    yield "}\n"


def _reply_texts(rules: Rules) -> Entries:
    return {reply: in_digits(reply, rules) for reply in rules.replies}


def _basic_nodes(tree: Tree, depth: int) -> Iterator[Node]:
    """The nodes to a depth, with whites as the rules have them, and blanks in the columns that no format holds."""
    for batch in tree.batches(*BASIC_COLUMNS):
        rows = batch.filter(pl.col("guess_count") <= depth).with_columns(path=pl.lit(""), total=0, worst=0)
        yield from map(Node._make, rows.with_columns(pl.col("whites").fill_null(0)).iter_rows())


def _looks(node: Node) -> str:
    if node.secret and node.pool_size == 1:
        return f'label="{node.probe}"{LAST_CODE}'
    return f'label="{node.probe}\\n{counted(node.pool_size, "code")}"{"" if node.secret else OUTSIDE_POOL}'


def _knuth_text(tree: Tree) -> Iterator[str]:
    """The first probe's list, and then a labelled list for each part with as many codes as there are replies."""
    groups, rows = listed_replies(tree.rules), _basic_nodes(tree, tree.max_guesses)
    root = next(rows)
    seconds = {(node.blacks, node.whites): (node, _entry(node, rows, groups)) for node in rows}
    labels = ("".join(letters) for length in count(1) for letters in product(ascii_uppercase, repeat=length))
    entries: Entries = {}
    definitions = []
    for reply in (reply for group in groups for reply in group if reply in seconds):
        node, entries[reply] = seconds.pop(reply)
        if node.pool_size >= len(tree.rules.replies) and node.largest_part > 1:
            definitions.append(f"\n{(label := next(labels))} = {entries[reply].partition(' ')[2]}\n")
            entries[reply] = f"{node.pool_size}{label}"
    yield f"{root.pool_size} {_clause(root, entries, groups)}\n"
    yield from definitions


def _entry(node: Node, rows: Iterator[Node], groups: Groups) -> str:
    """The node's count and clause, with no ending implied that would read back as another tree.

    Takes the rest of its subtree from `rows`.
    """
    entries: Entries = {}
    left = node.pool_size - bool(node.secret)
    while left:
        child = next(rows)
        entries[child.blacks, child.whites] = _entry(child, rows, groups)
        left -= child.pool_size
    return f"{node.pool_size} {_clause(node, entries, groups)}" if entries else "1"


def _clause(node: Node, entries: Entries, groups: Groups) -> str:
    if all(entry == "1" for entry in entries.values()):
        return f"({node.probe}{'' if node.secret else '*'})"
    entries[groups[-1][-1]] = "1" if node.secret else "0"  # the winning reply
    return f"({node.probe}: {'; '.join(', '.join([entries.get(reply, '0') for reply in group]) for group in groups)})"
