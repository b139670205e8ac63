"""Published claims about 4x6, each computed afresh."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import msgspec
import numpy as np

from knuthstudy.errors import NoAnswer
from knuthstudy.play.scores import openings, score_all
from knuthstudy.rules.game import Rules
from knuthstudy.run import Run
from knuthstudy.settings import make_rules, make_strategy
from knuthstudy.solver.build import build_tree
from knuthstudy.tree.tree import Tree

Value = int | str | list[int | str]
PUBLISHED = files("knuthstudy.study") / "published.toml"


class Claim(msgspec.Struct, forbid_unknown_fields=True):
    """A published value, and how to measure ours."""

    claim: str
    source: str
    measure: str
    published: Value
    code: str = ""
    game: str = "4x6"
    build: dict[str, Any] = {}


class Literature(msgspec.Struct):
    """The claims, and the full reference of each source."""

    sources: dict[str, str]
    claims: list[Claim]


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
    literature = msgspec.toml.decode(PUBLISHED.read_bytes(), type=Literature)
    return [
        Verdict(claim.claim, claim.source, literature.sources[claim.source], claim.published, _ours(claim, run))
        for claim in literature.claims
    ]


def _ours(claim: Claim, run: Run) -> Value:
    if claim.measure in OF_REPLIES:
        return OF_REPLIES[claim.measure](claim.code)
    rules = GAMES[claim.game]()
    try:
        tree = build_tree(rules, make_strategy(rules, **claim.build), run)
    except NoAnswer:
        return "impossible"
    tree.verify()
    return OF_A_TREE[claim.measure](tree, claim.code)


def _parts(probe: str) -> Value:
    """The size of the probe's part for each reply that some first probe can get."""
    parts = {opening.probe: opening.parts for opening in openings()}
    return [parts[probe].get(reply, 0) for reply in sorted(set().union(*parts.values()))]


def _two_colors_or_more() -> Rules:
    """The game against a setter who never hides one colour alone."""
    return make_rules(secrets=[code for code in Rules().first_secrets(None) if len(set(code)) > 1], free_probes=True)


GAMES: dict[str, Callable[[], Rules]] = {"4x6": Rules, "two colours or more": _two_colors_or_more}
OF_REPLIES: dict[str, Callable[[str], Value]] = {
    "replies": lambda _: len(np.unique(score_all().view(np.uint16))),
    "parts": _parts,
    "md5": lambda _: hashlib.md5((score_all() + ord("0")).tobytes(), usedforsecurity=False).hexdigest(),
}
OF_A_TREE: dict[str, Callable[[Tree, str], Value]] = {
    "max_guesses": lambda tree, _: tree.max_guesses,
    "total_guesses": lambda tree, _: tree.total_guesses,
    "histogram": lambda tree, _: [*tree.histogram],
    "game": lambda tree, secret: [step.probe for step in tree.trace(secret)],
}
