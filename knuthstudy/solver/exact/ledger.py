"""The ledger of an exact search: for each pool that is too large for one task, its incumbent and its bound.

An entry is asked to show that its pool's total reaches a budget, or else to find that total; or, for `least-worst`,
whether it is won within the cap. It does so in a *trial*, which assigns its probes to tasks. A probe that is too much
for one task gets a *split*, whose parts are entries in turn. Trees are held as the bytes of their nodes, with guesses
counted from their own pool.
"""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any, Self

import numpy as np
from msgspec import Struct

from knuthstudy.kernels.exact.bounds import FIRST_CURVE, Curve
from knuthstudy.kernels.exact.state import IMPOSSIBLE
from knuthstudy.rules.game import Rules
from knuthstudy.rules.nodes import NODE, Nodes

MOST_FIRSTS = 2**14  # first probes in a ledger. A game with more is searched as any other pool is


class Trial(Struct):
    """The work toward one budget. A probe is known by its place in the list, and of equal totals the first wins."""

    budget: int  # it only falls, so what was ruled out stays so
    width: int
    is_listed: bool  # or else its first task lists the probes
    probes: list[int]
    free: list[int] = []
    running: list[list[int]] = []  # the places that each task has
    opened: list[int] = []  # those with a split
    best: tuple[int, int, bytes] | None = None  # a total, a place and its tree
    ties: list[tuple[int, int]] = []  # totals that were found, each with a place that may have it
    pace: float = math.inf  # the work that a probe has lately taken

    def found(self, tree: bytes, places: list[int]) -> None:
        """Enters the tree of the first of these places. The others total no less."""
        best = total_of(tree), min(places, default=0), tree
        self.best, self.budget = min(self.best or best, best), min(self.budget, best[0] + 1)
        self.ties += [(best[0], place) for place in places]


class Split[E](Struct):
    """The parts of one probe, by reply, in the order in which they are searched."""

    parts: dict[int, E]
    asked: set[int] = set()  # the parts that have had their share of the present shortfall


class Entry(Struct):
    """What is known of one pool, whatever the goal."""

    size: int
    nodes: bytes = b""  # the incumbent
    trial: Trial | None = None
    splits: dict[int, Split[Any]] = {}

    def start(self, budget: int, width: int, probes: list[int] | None) -> Trial:
        """Starts a trial, over the given probes or all."""
        self.trial = Trial(budget, width, probes is not None, probes or [])
        self.hand_back(self.trial, list(range(len(self.trial.probes))))
        return self.trial

    def hand_back(self, trial: Trial, places: list[int]) -> None:
        """Makes probes available to tasks, or to their splits where they have them."""
        opened = [place for place in places if trial.probes[place] in self.splits] if self.splits else []
        trial.opened, trial.free = sorted(trial.opened + opened), sorted([*{*places} - {*opened}, *trial.free])

    def free_running(self) -> None:
        """Frees the probes of tasks that will never end, here and below."""
        if trial := self.trial:
            trial.free, trial.running = sorted(chain(trial.free, *trial.running)), []
        for part in self.parts():
            part.free_running()

    def parts(self) -> Iterator[Self]:
        """The parts of all splits."""
        return (part for split in self.splits.values() for part in split.parts.values())

    def tree_after(self, probe: int, rules: Rules) -> bytes:
        """The tree with that total."""
        parts = dict(sorted(self.splits[probe].parts.items()))
        sizes, pieces = [part.size for part in parts.values()], [np.zeros(1, NODE)]
        pieces[0]["probe"], pieces[0]["pool_size"], pieces[0]["guess_count"] = probe, self.size, 1
        pieces[0]["largest_part"], pieces[0]["wins"] = max(sizes, default=1), sum(sizes) < self.size
        for reply, part in parts.items():
            pieces.append(nodes_in(part.nodes).copy())
            pieces[-1]["guess_count"] += 1
            pieces[-1]["blacks"][0], pieces[-1]["whites"][0] = rules.replies[reply]
        return b"".join(piece.tobytes() for piece in pieces)


class CapEntry(Entry):
    """A pool that is won once it has nodes."""

    splits: dict[int, Split[CapEntry]] = {}
    lost_at: int = 0  # the greatest width at which no probe wins


class TotalEntry(Entry):
    """A pool whose least total is sought."""

    splits: dict[int, Split[TotalEntry]] = {}
    bound: int = 0  # proven
    low: int = 0  # a bound on the trees within the present pass's width
    total: int = IMPOSSIBLE  # the incumbent's
    is_settled: bool = False  # the present pass has nothing better
    is_proven: bool = False  # the incumbent is the first tree with the least total
    ties: list[int] | None = None  # no other probes have that total

    def offer(self, tree: bytes) -> None:
        """Makes a tree the incumbent, unless that is better."""
        if not self.is_proven and (total := total_of(tree)) <= self.total:
            self.total, self.nodes = total, tree

    def restart(self, guesses: int) -> None:
        """Prepares for a pass that allows so many guesses, and no more than the last. Bounds stay true."""
        if self.nodes and worst_of(self.nodes) > guesses:
            self.total, self.nodes, self.is_proven = IMPOSSIBLE, b"", False
        self.low, self.is_settled, self.trial = self.bound, self.is_proven, None
        for part in self.parts():
            part.restart(guesses - 1)

    def low_after(self, probe: int) -> int:
        """A bound on the total of a probe with a split."""
        return self.size + sum(part.low for part in self.splits[probe].parts.values())

    def total_after(self, probe: int) -> int:
        """The total of a probe with a split, if each part plays its incumbent."""
        return self.size + sum(part.total for part in self.splits[probe].parts.values())

    def hand_down(self, tree: bytes) -> None:
        """Offers a tree here, and its subtrees to the parts of its probe, if that has a split."""
        self.offer(tree)
        if split := self.splits.get(first_probe_of(tree)):
            nodes = nodes_in(tree).copy()
            nodes["guess_count"] -= 1
            subtrees = np.split(nodes, np.flatnonzero(nodes["guess_count"] == 1))[1:]
            for reply, subtree in zip(sorted(split.parts), subtrees, strict=True):
                split.parts[reply].hand_down(subtree.tobytes())

    def gather(self, rules: Rules) -> None:
        """Brings the incumbents of all entries below up into this one's."""
        for part in self.parts():
            part.gather(rules)
        for probe in self.splits:
            if self.total_after(probe) < self.total:
                self.offer(self.tree_after(probe, rules))


class Subsearch[E](Struct):
    """A series of passes over the whole pool, with its own entries."""

    root: E
    width: int  # of its present pass
    cap: int  # on the guesses from the start of the game
    is_full: bool = True  # whether that is the strategy's own, so that its bounds are proven
    work: int = 0


class CapLedger(Struct, tag=True):
    """All that a search for the least worst case has done. Every cap below that of `bounding` is refuted."""

    proof: Subsearch[CapEntry]  # its cap is one below the incumbent's worst case
    bounding: Subsearch[CapEntry]
    tree: bytes = b""
    is_finished: bool = False
    pools: int = 0  # searched

    def subsearches(self) -> list[Subsearch[CapEntry]]:
        """Those that it keeps."""
        return [self.proof, self.bounding]


class Ledger(Struct, tag=True):
    """All that a search for the least total has done."""

    proof: Subsearch[TotalEntry]
    widening: Subsearch[TotalEntry]
    bounding: Subsearch[TotalEntry]
    curve: Curve = FIRST_CURVE
    proven_tree: bytes = b""  # kept while the search goes on for one with the same total and fewer guesses
    is_finished: bool = False
    firsts: list[int] | None = None  # the first probes of the game that are worth trying
    first_totals: dict[int, int] = {}
    first_bounds: dict[int, int] = {}
    pools: int = 0  # searched

    def subsearches(self) -> list[Subsearch[TotalEntry]]:
        """Those that it keeps."""
        return [self.proof, self.widening, self.bounding]

    @property
    def has_all_firsts(self) -> bool:
        """Whether `firsts` is the whole list."""
        return 0 < len(self.firsts or ()) < MOST_FIRSTS

    def bound(self) -> int:
        """What is proven of the least total."""
        if self.proven_tree:
            return total_of(self.proven_tree)
        shared = max(self.proof.root.bound, self.bounding.root.bound)
        firsts = self.firsts or []
        if not self.has_all_firsts or self.bound_after(firsts[-1]) == shared:  # usual while it waits; there may be many
            return shared
        return min(map(self.bound_after, firsts))

    def bound_after(self, probe: int) -> int:
        """What is proven of a first probe's total."""
        bounds = [self.first_bounds.get(probe, 0)]
        for root in (self.proof.root, self.bounding.root) if not self.proven_tree else ():
            parts = root.splits[probe].parts.values() if probe in root.splits else ()
            bounds += [root.bound, root.size + sum(part.bound for part in parts)]
        return max(bounds)

    def share_incumbents(self, rules: Rules) -> None:
        """Gives each subsearch the best tree that any has. Under a tighter cap, the proof goes on alone."""
        roots = [subsearch.root for subsearch in self.subsearches()] if not self.proven_tree else []
        for root in roots:
            root.gather(rules)
        for root in roots:
            if (best := min(roots, key=lambda other: other.total)).total < root.total:
                root.hand_down(best.nodes)


def nodes_in(tree: bytes) -> Nodes:
    """A tree's records."""
    return np.frombuffer(tree, NODE)


def first_probe_of(tree: bytes) -> int:
    """The tree's first probe, packed."""
    return int(nodes_in(tree)["probe"][0])


def total_of(tree: bytes) -> int:
    """The guesses over all codes: each code of a pool takes one there."""
    return int(nodes_in(tree)["pool_size"].sum())


def worst_of(tree: bytes) -> int:
    """The guesses for the hardest code."""
    return int(nodes_in(tree)["guess_count"].max())
