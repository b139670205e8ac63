"""Putting a claim to the checker: reading the tree, running the pieces, and wording the verdict."""

import hashlib
import math
import random
import threading
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Unpack

import msgspec
import polars as pl

from knuthstudy.checker.game import Claim, Code
from knuthstudy.checker.proof import Checker, Figures, Flaw, History, Question
from knuthstudy.errors import BadInput, NoAnswer, Undecided
from knuthstudy.files import PathLike
from knuthstudy.kernels.jit.version import digest
from knuthstudy.keywords import check_type, grouped
from knuthstudy.memory import require_memory
from knuthstudy.rules.game import Reply, Rules, Turn
from knuthstudy.rules.replies import turn_in_digits
from knuthstudy.rules.strategy import MAX_GUESSES, Goal, Strategy
from knuthstudy.run import Run
from knuthstudy.settings import (
    ClusterKeywords,
    ConfirmKeywords,
    GameKeywords,
    StrategyKeywords,
    make_rules,
    make_run,
    make_strategy,
)
from knuthstudy.text.descriptions import limits_in_words
from knuthstudy.tree.tree import Tree, load
from knuthstudy.wording import setting
from knuthstudy.workers.checkpoint import Checkpoint, checkpoint_beside
from knuthstudy.workers.joblib import workers_for
from knuthstudy.workers.scheduler import Stop, Workers

CHECKER_VERSION = digest(["checker.game", "checker.lemmas", "checker.proof", "solver.confirm"])
BYTES_PER_PROBE, BYTES_PER_NODE = 400, 300
PAIRS_PER_PIECE = 2**19  # a question has a piece for each so many pairs of a member and a probe
_making_tables = threading.Lock()


@dataclass(frozen=True)
class Confirmation:
    """The checker's verdict on the claim that no strategy has a lower total, or worst case, than `lower_bound`."""

    confirmed: bool | None  # None if a sample or a time limit left it open
    claim: str  # `total` or `worst-case`
    lower_bound: int
    statement: str  # the claim in words
    checked: float = 0.0  # the share of the proof that is done
    pieces: int = 0  # those that were checked
    resumed: int = 0  # those of them whose results a checkpoint gave
    replayed: int | None = None  # the tree's total or worst case, as the checker found it

    def __bool__(self) -> bool:
        return bool(self.confirmed)


def confirm(
    tree: Tree | PathLike | None = None, *, sample: float | None = None, **keywords: Unpack[ConfirmKeywords]
) -> Confirmation:
    """Proves a tree's lower bound again, or with no tree that a game cannot be won within `max_guesses`.

    A false claim raises NoAnswer. `sample` is the share of the pieces to check. No file is written.
    """
    game, limits, how = grouped(keywords, GameKeywords, StrategyKeywords, ClusterKeywords)
    run = make_run(Strategy("least-worst"), **how)
    if tree is not None and not (game or limits):
        return confirm_tree(tree if isinstance(tree, Tree) else load(tree), run, sample)
    if tree is not None or "max_guesses" not in limits:
        raise BadInput("Give either a tree, or a game and the max_guesses within which it cannot be won.")
    rules = make_rules(**game)
    limits.setdefault("strategy", "least-worst")
    return confirm_cap(rules, make_strategy(rules, **limits), run, sample)


def confirm_tree(tree: Tree, run: Run, sample: float | None = None, stem: Path | None = None) -> Confirmation:
    """The verdict on what a tree's labels claim. The work is kept in a checkpoint named for `stem`, if there is one."""
    is_total = tree.strategy.kind.goal is Goal.TOTAL
    figure = tree.total_guesses if is_total else tree.max_guesses
    bound = max(tree.origin.lower_bound or 0, figure if tree.proven else 0)
    if not (tree.strategy.kind.proves and bound):
        raise BadInput(
            f"{tree.path or 'The tree'} claims no lower bound, so there is no proof to confirm. Use `verify`, or build "
            f"a tree with {setting('strategy', 'optimal')} or {setting('strategy', 'least-worst')}."
        )
    return _Review(tree.rules, tree.strategy, is_total, bound, tree, sample).verdict(run, stem)


def confirm_cap(
    rules: Rules, strategy: Strategy, run: Run, sample: float | None = None, stem: Path | None = None
) -> Confirmation:
    """The verdict on the claim that no strategy with these limits keeps to their cap."""
    assert strategy.max_guesses
    return _Review(rules, strategy, False, strategy.max_guesses + 1, None, sample).verdict(run, stem)


@dataclass
class _Review:
    """One claim, and how far its proof has come."""

    rules: Rules
    strategy: Strategy
    is_total: bool
    bound: int
    tree: Tree | None
    sample: float | None
    figures: Figures = field(default_factory=dict)  # the tree's
    kept: dict[bytes, int] = field(default_factory=dict)  # the results of earlier runs
    credit: float = field(default_factory=random.random)  # a sample takes a piece each time that this passes 1
    done: float = 0.0
    pieces: int = 0
    resumed: int = 0
    skipped: int = 0

    def __post_init__(self) -> None:
        if self.sample is not None:
            check_type("sample", self.sample, [float])
            if not 0 < self.sample <= 1:
                raise BadInput(f"{setting('sample')} must be above 0 and at most 1, such as 0.01, not {self.sample}.")
        rules, strategy = self.rules, self.strategy
        secrets = rules.repeats, rules.barred_first, rules.secrets.colors if rules.secrets else None
        limits = strategy.pool_only, rules.code(strategy.first) if strategy.first else None
        game = rules.pegs, rules.colors, *secrets, rules.free_probes, rules.blacks_only
        self.claim = Claim(self.is_total, self.bound, strategy.max_guesses if self.is_total else None, *game, *limits)

    def verdict(self, run: Run, stem: Path | None) -> Confirmation:
        """Replays the tree, and proves the bound. A sample neither reads a checkpoint nor leaves one."""
        settings, title = (CHECKER_VERSION, self.claim), f"the confirmation that {self._statement()}"
        keeping = checkpoint_beside(stem, settings, title, run) if stem and not self.sample else nullcontext()
        with keeping as checkpoint, workers_for(run) as workers:
            require_memory(self._memory(workers.is_local), f"Confirming {self.rules}", "Use a machine with more.")
            try:
                failure = self._failure(workers, checkpoint, run.time_limit or math.inf)
            except Undecided:
                if checkpoint:
                    checkpoint.keep()
                return self._confirmation(None)
            finally:
                _checker.cache_clear()
        if failure:
            history, reason = failure
            turns = [turn_in_digits(Turn(probe, Reply(*reply)), self.rules) for probe, reply in history]
            place = f"after {' '.join(turns)}" if turns else "at the first turn"
            facts = asdict(self._confirmation(False)) | {"history": turns}
            raise NoAnswer(f"Not confirmed: that {self._statement()}.\nIt fails {place}: {reason}.", **facts)
        self.done = 1.0
        return self._confirmation(None if self.sample else True)

    def _failure(self, workers: Workers, checkpoint: Checkpoint | None, limit: float) -> tuple[History, str] | None:
        """The history at which the claim fails, and how. Raises Undecided at the time limit."""
        checker = self.checker = workers.call(partial(_checker, self.claim))
        favorite = None
        if self.tree is not None:
            try:
                cap = self.strategy.max_guesses or MAX_GUESSES
                self.figures = workers.call(partial(checker.replay, *self._rows(self.tree), cap))
                if self.figures[()] < self.bound:
                    return (), f"the tree itself has {self._figure(self.figures[()])}"
                self.tree.verify()
                favorite = self.rules.code(self.tree.first)
            except Flaw as flaw:
                return flaw.args
            except NoAnswer as answer:
                raise NoAnswer(str(answer), **asdict(self._confirmation(False))) from answer
        records = checkpoint.records() if checkpoint else []
        self.kept = dict(msgspec.msgpack.decode(record) for record in records)
        proof = checker.proof(favorite, workers.stop)
        resume = partial(next, proof)
        while True:
            try:  # only the proof itself may say that it has ended
                question = workers.call(resume)
            except StopIteration as end:
                return end.value and self._improvement(*end.value)
            resume = partial(proof.send, self._answer(question, workers, checkpoint, limit))

    def _answer(self, question: Question, workers: Workers, checkpoint: Checkpoint | None, limit: float) -> int:
        """Runs a question's pieces. Once one falls short of a total, the others need only reach what it gave."""
        least, (start, end), settled = question.bound, question.span, 0
        pieces = self._pieces(question)

        def tasks() -> Iterator[tuple[bytes, Question]]:
            for piece in pieces:
                self.credit += self.sample or 1
                if least < question.bound and not self.is_total:
                    return
                if self.credit < 1:
                    self.skipped += 1
                    advance()
                    continue
                self.credit -= 1
                if (name := hashlib.sha256(repr(piece[:3]).encode()).digest()) in self.kept:
                    self.resumed += 1
                    accept((name, self.kept[name]))
                else:
                    yield name, piece._replace(bound=least)

        def accept(result: tuple[bytes, int]) -> None:
            nonlocal least
            least, self.pieces = min(least, result[1]), self.pieces + 1
            advance()
            if checkpoint and result[0] not in self.kept:
                checkpoint.append(msgspec.msgpack.encode(result), f"{int(100 * self.done)}% done")

        def advance() -> None:
            nonlocal settled
            settled += 1
            self.done = max(self.done, start + (end - start) * settled / len(pieces))
            workers.watcher.progress(self.done)

        workers.run_each(partial(_check, CHECKER_VERSION, self.claim), tasks(), accept, limit)
        if settled < len(pieces) and (self.is_total or least == question.bound):
            raise Undecided
        return least

    def _pieces(self, question: Question) -> list[Question]:
        """The question with its probes dealt out, each to one piece, so that the pieces take much the same time."""
        pairs = len(self.checker.pool(question.history)) * self.rules.probe_count
        count = min(len(question.probes), pairs // PAIRS_PER_PIECE + 1)
        return [question._replace(probes=question.probes[start::count]) for start in range(count)]

    def _rows(self, tree: Tree) -> tuple[list[Code], dict[tuple[int, int, int], int]]:
        """Each row's probe, and the row that follows each row and reply. A strange symbol becomes the colour -1."""
        rows = pl.concat(tree.batches("parent", "blacks", "whites", "probe"))
        probes = [tuple(map(self.rules.symbols.find, probe or "")) for probe in rows["probe"]]
        links = rows.select("parent", "blacks", pl.col("whites").fill_null(0)).iter_rows()
        return probes, {link: row for row, link in enumerate(links) if row}

    def _improvement(self, first: Code, figures: Figures) -> tuple[History, str]:
        """A part in which the tree does worse than it could, if it has the same first probe. Or else the first turn."""
        for history, figure in figures.items():
            if history and (own := self.figures.get(history, 0)) > figure:
                return history, f"the codes left can be won with {self._figure(figure)}, and the tree has {own:,}"
        return (), f"a strategy that starts with {self.rules.text(first)} has {self._figure(figures[()])}"

    def _figure(self, figure: int) -> str:
        return f"a total of {figure:,}" if self.is_total else f"a worst case of at most {figure}"

    def _statement(self) -> str:
        cap = self.strategy.max_guesses if self.is_total else self.bound - 1
        goal = f"no strategy always wins {self.rules}{limits_in_words(replace(self.strategy, max_guesses=cap))}"
        return f"{goal} in a total below {self.bound:,}" if self.is_total else goal

    def _confirmation(self, confirmed: bool | None) -> Confirmation:
        checked = self.done * (1 - self.skipped / max(self.pieces + self.skipped, 1))
        claim = "total" if self.is_total else "worst-case", self.bound, self._statement()
        return Confirmation(confirmed, *claim, checked, self.pieces, self.resumed, self.figures.get(()))

    def _memory(self, is_local: bool) -> int:
        """The bytes of the checker's tables."""
        secrets, probes = self.rules.secret_count, self.rules.probe_count
        bags = math.comb(self.rules.colors + self.rules.pegs - 1, self.rules.pegs)
        tables = 3 * min(secrets, bags) * min(probes, bags) + secrets * probes * (self.is_total and is_local)
        return tables + BYTES_PER_PROBE * probes + BYTES_PER_NODE * len(self.tree or ())


@lru_cache(maxsize=1)
def _checker(claim: Claim) -> Checker:
    return Checker(claim)


def _check(version: str, claim: Claim, task: tuple[bytes, Question], stop: Stop) -> tuple[bytes, int]:
    """Checks a named piece, in any thread, process or machine."""
    if version != CHECKER_VERSION:
        raise BadInput("A worker has another version of the checker. Install the same knuthstudy on all.")
    with _making_tables:
        checker = _checker(claim)
        _ = claim.is_total and checker.scores
    name, piece = task
    return name, checker.check(piece, stop)
