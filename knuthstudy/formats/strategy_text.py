"""A strategy as a text gives it, and its tree, made one guess at a time for many pools at once."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from knuthstudy.errors import BadInput
from knuthstudy.rules.codes import pack_all
from knuthstudy.rules.game import Rules
from knuthstudy.rules.nodes import NODE, Nodes
from knuthstudy.rules.scoring import Colors, are_probes, numbered, replies_to
from knuthstudy.rules.strategy import MAX_GUESSES
from knuthstudy.text.turns import read_code
from knuthstudy.tree.records import letter_colors

NONE = -1  # in an array, for what the text does not have
TOO_MANY_GUESSES = f"a game is longer than the limit of {MAX_GUESSES} guesses."
IntArray = NDArray[np.integer]
MEMBERS_AT_ONCE = 2**15


class TextError(BadInput):
    """Bad input at a place in a text, which the message starts with."""


class LineError(TextError):
    """Bad input on one line of a text."""

    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")
        self.line, self.fault = line, fault


def check_probe(text: str, line: int, rules: Rules, advice: str = "") -> None:
    """Refuses what is no code, and says why."""
    try:
        read_code(text, rules)
    except BadInput as error:
        raise LineError(line, f"{error}{advice}") from None


def probe_colors(letters: str, rules: Rules) -> tuple[Colors, NDArray[np.bool_]]:
    """The codes that these letters and digits spell end to end, in either case, and whether each is a probe."""
    codes = letter_colors(letters.encode("ascii", "replace").upper(), rules)
    return codes, (codes < rules.colors).all(axis=0) & are_probes(codes, rules)


class Pools(NamedTuple):
    """Pools that follow one another in the tree, after the same number of guesses."""

    guesses: int
    members: IntArray  # places among the secrets: pool after pool, each in that order
    sizes: IntArray
    replies: IntArray  # the number of the reply that leads to each pool
    firsts: IntArray  # the secrets that come before each pool's, depth first
    node_ids: IntArray  # the text's own number for each pool's node

    @property
    def leaders(self) -> IntArray:
        """The first member of each pool."""
        return self.members[starts_of(self.sizes)]


class StrategyText(Protocol):
    """What the reader of a format offers. Either method may find a fault in the text."""

    secrets: Colors

    def probes(self, pools: Pools) -> Colors:
        """What to play in each pool."""

    def children(self, pools: Pools, parts: IntArray) -> IntArray:
        """The ids of the nodes that follow, by pool and reply, given the size of the part for each."""


def played_out(text: StrategyText, rules: Rules) -> Iterator[Nodes]:
    """The tree in pieces, depth first. Only so many members are worked on at once, which bounds the memory."""
    count, zero = text.secrets.shape[1], np.zeros(1, np.intp)
    stack = [Pools(0, np.arange(count, dtype=np.uint32), np.array([count]), zero, zero, zero)]
    while stack:
        pools = stack.pop()
        if len(pools.members) <= MEMBERS_AT_ONCE:
            yield _subtrees(pools, text, rules)
        elif len(pools.sizes) > 1:
            stack += reversed(_two_batches(pools))
        else:
            node, pools = _played(pools, text, rules)
            stack.append(pools)
            yield node


def _two_batches(pools: Pools) -> list[Pools]:
    half = len(pools.sizes) // 2
    members = np.split(pools.members, [pools.sizes[:half].sum()])
    others = (np.split(column, [half]) for column in (pools.sizes, pools.replies, pools.firsts, pools.node_ids))
    return [Pools(pools.guesses, *columns) for columns in zip(members, *others, strict=True)]


def _subtrees(pools: Pools, text: StrategyText, rules: Rules) -> Nodes:
    """All the nodes from these pools on. A stable sort keeps a node ahead of its first child."""
    levels, firsts = [], []
    while len(pools.sizes):
        firsts.append(pools.firsts)
        nodes, pools = _played(pools, text, rules)
        levels.append(nodes)
    return np.concatenate(levels).take(np.argsort(np.concatenate(firsts), kind="stable"))


def _played(pools: Pools, text: StrategyText, rules: Rules) -> tuple[Nodes, Pools]:
    """Each pool's node, and the parts that do not win."""
    probes, width, win = text.probes(pools), len(rules.replies), rules.replies.index(rules.win)
    members, parts = _split(pools, probes, text.secrets, rules)
    nodes = np.empty(len(parts), NODE)
    nodes["probe"], nodes["pool_size"], nodes["guess_count"] = pack_all(probes), pools.sizes, pools.guesses + 1
    nodes["blacks"], nodes["whites"] = np.array(rules.replies)[pools.replies].T
    nodes["largest_part"], nodes["wins"] = parts.max(axis=1), parts[:, win]

    cells = np.flatnonzero(parts)
    sizes, (pool, reply) = parts.take(cells), np.divmod(cells, width)
    firsts = (pools.firsts - starts_of(pools.sizes))[pool] + starts_of(sizes)
    columns, goes_on = (sizes, reply, firsts, text.children(pools, parts)[pool, reply]), reply != win
    return nodes, Pools(pools.guesses + 1, members[goes_on.repeat(sizes)], *(column[goes_on] for column in columns))


def _split(pools: Pools, probes: Colors, secrets: Colors, rules: Rules) -> tuple[IntArray, IntArray]:
    """The members sorted into parts, and the parts' sizes by pool and reply."""
    width, count = len(rules.replies), len(pools.sizes)
    cells = np.arange(0, count * width, width, dtype=np.min_scalar_type(count * width)).repeat(pools.sizes)
    replies = replies_to(secrets.take(pools.members, axis=1), probes.repeat(pools.sizes, axis=1), rules)
    cells += numbered(*replies, rules)
    sizes = np.bincount(cells, minlength=count * width).reshape(count, width)
    return pools.members[np.argsort(cells, kind="stable")], sizes


def starts_of(sizes: IntArray) -> IntArray:
    """Where each run starts, if runs of these sizes lie end to end."""
    return np.cumsum(sizes) - sizes
