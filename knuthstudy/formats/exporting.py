"""A tree as text for other tools."""

from collections.abc import Iterator

from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.formats.knuth_writer import knuth_text
from knuthstudy.formats.writers import dot_text, games_text, json_text
from knuthstudy.rules.game import check_count
from knuthstudy.rules.strategy import MAX_GUESSES
from knuthstudy.tree.atomic import PathLike, check_not_input, write_text
from knuthstudy.tree.tree import Tree
from knuthstudy.wording import setting

WHOLE_TREE = {"knuth": knuth_text, "games": games_text}
TO_A_DEPTH = {"json": json_text, "dot": dot_text}


def export_text(tree: Tree, format: str, depth: int | None = None) -> Iterator[str]:
    """The tree as `knuth`, `games`, `json` or `dot` text, in pieces. The last two take a `depth`."""
    name = str(format).lower()
    if name not in WHOLE_TREE | TO_A_DEPTH:
        raise BadInput(f"There is no format {format!r}. Choose from: {', '.join(WHOLE_TREE | TO_A_DEPTH)}.")
    if depth is not None:
        if name in WHOLE_TREE:
            raise BadInput(f"The {name} format holds a whole tree. Use {setting('depth')} with dot or json.")
        check_count("depth", depth, 1, MAX_GUESSES)
    check_sound(tree, "path", "subtree_total", "subtree_worst")
    return WHOLE_TREE[name](tree) if name in WHOLE_TREE else TO_A_DEPTH[name](tree, depth or MAX_GUESSES)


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
