"""Published claims about 4x6, each computed afresh."""

import hashlib
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from knuthstudy.errors import NoAnswer
from knuthstudy.play.scores import openings, score_all
from knuthstudy.rules.game import Rules
from knuthstudy.run import Run
from knuthstudy.settings import make_rules, make_strategy
from knuthstudy.solver.build import build_tree
from knuthstudy.solver.confirm import confirm_cap, confirm_tree
from knuthstudy.tree.tree import Tree

Value = int | str | list[int | str]
PUBLISHED = files("knuthstudy.study") / "published.toml"


@dataclass(frozen=True)
class Verdict:
    """A published value beside ours."""

    claim: str
    source: str
    reference: str
    published: Value
    ours: Value

    @property
    def matches(self) -> bool:
        """Whether the two values are equal."""
        return self.ours == self.published


def reproduce(jobs: int | None = None) -> list[Verdict]:
    """A verdict on each published claim. No saved tree is read, and none is written."""
    return verdicts(Run(jobs))


def verdicts(run: Run) -> list[Verdict]:
    """The verdicts, with the searches run in this way."""
    literature = tomllib.loads(PUBLISHED.read_text("utf-8"))

    def verdict(claim: str, source: str, published: Value, **measure: Any) -> Verdict:
        return Verdict(claim, source, literature["sources"][source], published, _ours(run, **measure))

    return [verdict(**claim) for claim in literature["claims"]]


def _ours(run: Run, measure: str, code: str = "", fewest_colors: int = 0, build: Mapping[str, Any] = {}) -> Value:
    """Our value of a measure of 4x6. `build` has the options of its tree, and `fewest_colors` limits the secrets.

    A least total, or that there is none, counts only if the checker confirms it.
    """
    if measure in OF_REPLIES:
        return OF_REPLIES[measure](code)
    secrets = [secret for secret in Rules().first_secrets(None) if len(set(secret)) >= fewest_colors]
    rules = make_rules(secrets=secrets, free_probes=True) if fewest_colors else Rules()
    strategy = make_strategy(rules, **build)
    try:
        tree = build_tree(rules, strategy, run)
    except NoAnswer:
        confirm_cap(rules, strategy, run)
        return "impossible"
    tree.verify()
    if strategy.kind.proves:
        confirm_tree(tree, run)
    return OF_A_TREE[measure](tree, code)


def _part_sizes(probe: str) -> Value:
    """The size of the probe's part for each reply that some first probe can get."""
    parts = {opening.probe: opening.parts for opening in openings()}
    return [parts[probe].get(reply, 0) for reply in sorted(set().union(*parts.values()))]


OF_REPLIES: dict[str, Callable[[str], Value]] = {
    "replies": lambda _: len(np.unique(score_all().view(np.uint16))),
    "parts": _part_sizes,
    "md5": lambda _: hashlib.md5((score_all() + ord("0")).tobytes(), usedforsecurity=False).hexdigest(),
}
OF_A_TREE: dict[str, Callable[[Tree, str], Value]] = {
    "max_guesses": lambda tree, _: tree.max_guesses,
    "total_guesses": lambda tree, _: tree.total_guesses,
    "histogram": lambda tree, _: [*tree.histogram],
    "game": lambda tree, secret: [step.probe for step in tree.trace(secret)],
}
