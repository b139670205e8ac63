"""The proof that a table is a complete, consistent strategy, whatever rule made it."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from knuthstudy.errors import NoAnswer
from knuthstudy.rules.game import Rules
from knuthstudy.rules.replies import in_digits
from knuthstudy.rules.scoring import Counts, are_probes
from knuthstudy.rules.strategy import MAX_GUESSES, Strategy
from knuthstudy.tree.paths import open_rows, path_texts, subtree_figures
from knuthstudy.tree.replay import Arrivals, Replay
from knuthstudy.tree.table import NULLABLE

NOT_A_CODE = "its probe {probe!r} is not a code of this game"


class Fault(NamedTuple):
    """The position in a batch at which something is seen to be wrong, and what it is."""

    position: int
    message: str


def verify(rules: Rules, batches: Iterable[pl.DataFrame], strategy: Strategy | None = None) -> None:
    """Raises NoAnswer, naming the first wrong row, unless the rows win every code just as they say."""
    waiting: Arrivals = {}
    counts = np.zeros(rules.secret_count + 1, np.uint8)  # of the secrets won so far, as `subtree_figures` takes them
    above, start, won = pl.DataFrame(), 0, 0  # `above` is the path to the batch
    for batch in batches:
        wins = pl.col("secret").is_not_null().cast(pl.Int64)
        batch = batch.with_columns(won_before=won + wins.cum_sum() - wins)
        rows = pl.concat([above, batch], rechunk=True) if start else batch.rechunk()
        fault = _first(_faults_of_form(rows, len(above), start, rules, strategy or Strategy()))
        playable = rows.head(fault.position) if fault else rows
        if len(playable) > len(above):
            replay = Replay(playable, len(above), rules, waiting)
            fault = _first(_faults_of_play(replay)) or fault
        if not fault and "subtree_total" in rows.columns:
            new = batch.drop_nulls("secret")["guess_count"]
            counts[won : won + len(new)], won = new, won + len(new)
            fault = _first(_faults_of_subtrees(replay, counts, won))
        if fault:
            raise NoAnswer(fault.message)
        above, start = rows[open_rows(replay.parents)], start + len(batch)
    if start == 0:
        raise NoAnswer("Row 0 is missing: the tree has no rows.")
    if waiting:
        raise NoAnswer(_unanswered(replay, min(waiting)[0]))


def _first(faults: Iterable[Fault]) -> Fault | None:
    """The earliest fault; of several at one row, the one that was checked first."""
    return min(faults, key=lambda fault: fault.position, default=None)


def _fault(rows: pl.DataFrame, position: int, number: int, reason: str, **found: object) -> Fault:
    """The reason filled in with the row's columns, and with what the replay found."""
    row = rows.row(position, named=True)
    columns = {name: "null" if value is None else value for name, value in row.items()}
    columns["reply"] = row["blacks"] if row["whites"] is None else f"{row['blacks']},{row['whites']}"
    return Fault(position, f"Row {number} is wrong: {reason.format(**columns, **found)}.")


def _faults_of_form(rows: pl.DataFrame, old: int, start: int, rules: Rules, strategy: Strategy) -> Iterator[Fault]:
    """For each demand, the first row that fails it, after the `old` rows that lead to row `start`."""
    number = pl.int_range(pl.len()) + (start - old)
    demands = {reason: demand for reason, demand in _demands(number, rules, strategy).items() if demand is not True}
    met = rows.lazy().select(demand.fill_null(False).alias(reason) for reason, demand in demands.items())
    for column in met.collect().slice(old):
        if not column.all():
            failure = column.arg_min() or 0
            yield _fault(rows, old + failure, start + failure, column.name)


def _demands(number: pl.Expr, rules: Rules, strategy: Strategy) -> dict[str, pl.Expr | Literal[True]]:
    """What a row must meet before codes are played through it, by the reason for its failure. True asks nothing."""
    is_root, links, depth = number == 0, pl.col("parent", "blacks", "whites"), pl.col("guess_count")
    blacks, whites, probe, secret = pl.col("blacks"), pl.col("whites").fill_null(0), pl.col("probe"), pl.col("secret")
    first, cap = strategy.first, strategy.max_guesses
    is_given = is_root & bool(first)  # and with free probes, it need not be a secret
    needed = ["parent", "blacks"] if rules.blacks_only else ["parent", "blacks", "whites"]
    most_whites = {reply.blacks: reply.whites for reply in rules.replies if reply != rules.win}
    return {
        "it holds node {node}, so a row is missing, doubled or moved": pl.col("node") == number,
        "the root has no parent, blacks or whites": ~is_root | pl.all_horizontal(links.is_null()),
        "it lacks a parent, blacks or whites": is_root | pl.all_horizontal(pl.col(needed).is_not_null()),
        "it has whites, but a reply tells only the blacks": pl.col("whites").is_null() | (not rules.blacks_only),
        "it lacks a pool_size, a largest_part or a later column": pl.all_horizontal(
            pl.exclude(*NULLABLE, "guess_count", "probe").is_not_null()
        ),
        "the root's guess_count is 1, not {guess_count}": ~is_root | (depth == 1),
        "its guess_count, {guess_count}, cannot follow the row before": (
            is_root | depth.is_between(2, (depth.shift() + 1).clip(upper_bound=MAX_GUESSES))
        ),
        "no game goes on after the reply {reply}": (
            is_root | whites.is_between(0, blacks.replace_strict(most_whites, default=-1))
        ),
        NOT_A_CODE: probe.str.contains(f"^[{rules.symbols}]{{{rules.pegs}}}$"),
        "its secret {secret!r} is not its probe {probe!r}": (secret == probe).fill_null(True),
        f"its probe is {{probe}}, but the strategy's first is {first}": not first or ~is_root | (probe == first),
        f"it makes guess {{guess_count}}, but the strategy's max_guesses is {cap}": not cap or depth <= cap,
        "its probe {probe} is not in its pool, but the strategy is pool_only": (
            not strategy.pool_only or is_given | secret.is_not_null()
        ),
    }


def _faults_of_play(replay: Replay) -> Iterator[Fault]:
    """For each check, the first row that differs from what the replay found."""
    rows, largest = replay.rows, replay.largest_parts()
    has_secret = rows["secret"].is_not_null().to_numpy()
    checks = {
        "its parent is {parent}, but its place and its guess_count of {guess_count} put it under row {above}": (
            replay.column("parent") != replay.nodes[replay.parents]
        ),
        "its reply {reply} is doubled or out of order under row {above}": _out_of_order(replay),
        NOT_A_CODE: ~are_probes(replay.probes, replay.rules),
        "no code reaches it{way}": replay.pool_sizes == 0,
        "its pool_size is {pool_size}, but the codes that reach it{way} number {reached}": (
            replay.column("pool_size") != replay.pool_sizes
        ),
        "its secret {secret} does not reach it{way}": has_secret & ~replay.wins,
        "it has no secret, but its probe {probe} is in its pool": ~has_secret & replay.wins,
        "its largest_part is {largest_part}, but that of its probe {probe} is {largest}": (
            replay.column("largest_part") != largest
        ),
    }
    if "path" in rows.columns:
        paths = path_texts(rows["probe"], replay.replies, replay.parents, replay.rules)
        checks["its path {path!r} is not the turns that lead to it{way}"] = (rows["path"] != paths).to_numpy()
    for reason, wrong in checks.items():
        if wrong[replay.old :].any():
            row = replay.old + int(wrong[replay.old :].argmax())
            parent = int(replay.parents[row])
            found = {"above": replay.nodes[parent], "reached": replay.pool_sizes[row], "largest": largest[row]}
            reply = in_digits(replay.rules.replies[replay.replies[row]], replay.rules)
            way = f" by the reply {reply} to {rows['probe'][parent]} in row {found['above']}" if row else ""
            yield _fault(rows, row, replay.nodes[row], reason, way=way, **found)
    yield from _missing_child(replay)


def _faults_of_subtrees(replay: Replay, counts: Counts, won: int) -> Iterator[Fault]:
    """The first wrong sum and maximum, of the rows whose secrets are all among the `won` so far."""
    firsts, sizes = replay.column("won_before"), replay.column("pool_size")
    if len(ended := np.flatnonzero(firsts + sizes <= won)):
        figures: Iterable[NDArray[np.integer]] = subtree_figures(counts, firsts[ended], sizes[ended])
        for name, found in zip(("subtree_total", "subtree_worst"), figures, strict=True):
            for wrong in np.flatnonzero(replay.column(name)[ended] != found)[:1]:
                reason = f"its {name} is {{{name}}}, but the games of its pool give {found[wrong]}"
                yield _fault(replay.rows, int(ended[wrong]), replay.nodes[ended[wrong]], reason)


def _out_of_order(replay: Replay) -> NDArray[np.bool_]:
    """Whether each row's reply fails to come after that of the sibling before it."""
    by_depth = np.argsort(replay.depths, kind="stable")[1:]
    parents, replies = replay.parents[by_depth], replay.replies[by_depth]
    wrong = np.zeros(len(replay.rows), np.bool_)
    wrong[by_depth[1:]] = (parents[1:] == parents[:-1]) & (replies[1:] <= replies[:-1])
    return wrong


def _missing_child(replay: Replay) -> Iterator[Fault]:
    """The first node whose subtree has ended while codes still wait under it. That shows at the next row."""
    still_open = set(replay.nodes[open_rows(replay.parents)].tolist())
    if ended := [node for node, _ in replay.waiting if node not in still_open]:
        row = replay.row_of(min(ended))
        end = row + 1 + int((replay.depths[row + 1 :] <= replay.depths[row]).argmax())
        yield Fault(end, _unanswered(replay, min(ended)))


def _unanswered(replay: Replay, node: int) -> str:
    rules, reply = replay.rules, min(reply for number, reply in replay.waiting if number == node)
    secret, probe = rules.text(tuple(replay.waiting[node, reply][0][:, 0])), replay.rows["probe"][replay.row_of(node)]
    return (
        f"Row {node} is wrong: the secret {secret} gives the reply {in_digits(rules.replies[reply], rules)} "
        f"to its probe {probe}, and no row follows that reply."
    )
