"""Writing Knuth's notation. An ending is left implied only where it reads back as the same tree."""

from collections.abc import Iterator
from itertools import count, product
from string import ascii_uppercase

from knuthstudy.formats.knuth_syntax import listed_replies
from knuthstudy.formats.writers import basic_nodes
from knuthstudy.rules.game import Reply
from knuthstudy.tree.table import Node
from knuthstudy.tree.tree import Tree

Entries = dict[tuple[int | None, int | None], str]  # the text for each reply that occurs
Groups = list[list[Reply]]


def knuth_text(tree: Tree) -> Iterator[str]:
    """The first probe's list, and then a labelled list for each part with as many codes as there are replies."""
    groups, rows = listed_replies(tree.rules), basic_nodes(tree, tree.max_guesses)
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
    """The node's count and clause. Takes the rest of its subtree from `rows`."""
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
