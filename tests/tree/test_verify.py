import random
import re

import naive
import polars as pl
import pytest

from knuthstudy import NoAnswer, Tree
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.tree import replay
from knuthstudy.tree.header import Origin
from knuthstudy.tree.table import SCHEMA, Node
from knuthstudy.tree.verify import verify

RULES = Rules(3, "12345")
ROWS = [Node(*row) for row in naive.rows(3, "12345")]


def complaint(rows, rules=RULES, batch_rows=1000):
    with pytest.raises(NoAnswer) as failure:
        verify(rules, pl.DataFrame(rows, SCHEMA, orient="row").iter_slices(batch_rows))
    return str(failure.value)


def rows_named(message):
    return [int(number) for number in re.findall(r"[Rr]ow (\d+)", message)]


def changed(number, rows=ROWS, **columns):
    return [row._replace(**columns) if row.node == number else row for row in rows]


def renumbered(rows):
    numbers = {row.node: number for number, row in enumerate(rows)}
    return [row._replace(node=number, parent=numbers.get(row.parent)) for number, row in enumerate(rows)]


@pytest.mark.parametrize(
    "game",
    [(1, "12"), (1, "123456789ABCDEFG"), (3, "RGBY", True, "simple"), (4, "0123", False), (5, "12", True, "entropy")],
    ids=str,
)
@pytest.mark.parametrize("batch_rows", [1, 9, 1000])
def test_any_sound_strategy_passes_and_no_prefix_of_it_does(naive_tree, monkeypatch, game, batch_rows):
    monkeypatch.setattr(replay, "PLAYED_AT_ONCE", 10)
    tree = naive_tree(*game)
    verify(tree.rules, tree.frame.iter_slices(batch_rows))
    assert "no row follows" in complaint(tree.frame.rows()[:-1], tree.rules, max(batch_rows, 9))


def test_a_probe_that_learns_nothing_is_still_a_strategy():
    rows = [(0, None, None, None, 1, "1", "1", 2, 1), (1, 0, 0, 0, 2, "1", None, 1, 1), (2, 1, 0, 0, 3, "2", "2", 1, 1)]
    rows = [(*row, *more) for row, more in zip(rows, [("", 4, 3), ("1=0,0", 3, 3), ("1=0,0 1=0,0", 3, 3)], strict=True)]
    verify(Rules(1, "12"), [pl.DataFrame(rows, SCHEMA, orient="row")])
    assert complaint([*rows, (3, 2, 0, 0, 4, "1", None, 0, 0, "", 0, 0)], Rules(1, "12")).startswith(
        "Row 3 is wrong: no code"
    )


@pytest.mark.parametrize("column", SCHEMA)
def test_any_changed_cell_is_found_at_its_row(column):
    chance = random.Random(column)
    texts = [None, "", "12", "1234", "12x", "é1", "{x}", *naive.all_codes(3, "12345")[::16]]
    numbers = [None, 0, 1, 2, 3, 4, 25, 255, 256, -1, 2**32 + 1, 2**63 - 1, -(2**63)]
    for row in [ROWS[0], ROWS[-1], *chance.sample(ROWS, 25)]:
        others = [
            value for value in (texts if SCHEMA[column] == pl.String else numbers) if value != getattr(row, column)
        ]
        message = complaint(changed(row.node, **{column: chance.choice(others)}), batch_rows=chance.choice([40, 1000]))
        # A changed probe may show only in a child, and the message then names both.
        assert row.node in rows_named(message)[: 2 if column == "probe" else 1], message


def test_a_changed_probe_and_secret_are_found():
    for row in random.Random(0).sample([row for row in ROWS if row.secret not in (None, "555")], 25):
        assert row.node in rows_named(complaint(changed(row.node, probe="555", secret="555")))


@pytest.mark.parametrize("batch_rows", [30, 1000])
def test_a_dropped_or_doubled_row_is_found_even_if_the_rest_are_renumbered(batch_rows):
    parents = {row.parent for row in ROWS}
    for leaf in random.Random(1).sample([row for row in ROWS[:-1] if row.node not in parents], 8):
        dropped, doubled = (ROWS[: leaf.node] + ROWS[leaf.node + 1 :], ROWS[: leaf.node + 1] + ROWS[leaf.node :])
        assert rows_named(complaint(dropped, batch_rows=batch_rows)) == [leaf.node]
        assert rows_named(complaint(doubled, batch_rows=batch_rows)) == [leaf.node + 1]
        assert complaint(renumbered(dropped), batch_rows=batch_rows).startswith(
            f"Row {leaf.parent} is wrong: the secret {leaf.secret} gives the reply {leaf.blacks},{leaf.whites}"
        )
        assert rows_named(complaint(renumbered(doubled), batch_rows=batch_rows))[0] == leaf.node + 1


def test_siblings_must_be_in_order_of_reply():
    at = next(row.node for row in ROWS if row.largest_part == 1 and row.pool_size > 2) + 1
    swapped = renumbered([*ROWS[:at], ROWS[at + 1], ROWS[at], *ROWS[at + 2 :]])
    assert re.match(f"Row {at + 1} is wrong: .* out of order", complaint(swapped))


def test_the_first_of_two_wrong_rows_is_named():
    assert rows_named(complaint(changed(50, changed(20, largest_part=99), node=7)))[0] == 20
    assert rows_named(complaint(changed(20, changed(50, largest_part=99), node=7)))[0] == 20


def test_a_probe_may_not_repeat_a_colour_where_secrets_may_not():
    rows = [Node(*row) for row in naive.rows(2, "123", False)]
    assert "'11' is not a code" in complaint(changed(0, rows, probe="11", secret=None), Rules(2, "123", False))


def test_no_rows_are_no_strategy():
    assert "no rows" in complaint([])


@pytest.mark.parametrize("column", ["subtree_total", "subtree_worst"])
def test_a_subtree_that_spans_batches_is_checked(column):
    for row in (row for row in ROWS if row.pool_size > 20):
        message = complaint(changed(row.node, **{column: getattr(row, column) + 1}), batch_rows=20)
        assert message.startswith(f"Row {row.node} is wrong: its {column} is")


@pytest.mark.parametrize(
    ("strategy", "origin", "fault"),
    [
        (Strategy("optimal", "1122", max_guesses=5), Origin("v", False, 5625), None),
        (Strategy("optimal"), Origin("v", True, 5801), None),
        (Strategy("optimal", max_guesses=4), Origin(), "makes guess 5, but the strategy's max_guesses is 4"),
        (Strategy(first="1123"), Origin(), "Row 0 is wrong: its probe is 1122, but the strategy's first is 1123"),
        (Strategy(pool_only=True), Origin(), "is not in its pool, but the strategy is pool_only"),
        (Strategy("optimal"), Origin("v", False, 5802), "no total is below 5,802, but the tree's total is 5,801"),
        (Strategy("optimal"), Origin("v", True, 5625), "the least total is 5,625, but the tree's total is 5,801"),
    ],
)
def test_a_tree_must_keep_what_its_labels_say(knuth_nodes, cli, strategy, origin, fault):
    Tree.from_nodes(Rules(), strategy, [knuth_nodes], origin=origin).save("tree")
    status, out, err = cli("verify tree")
    assert (status, (fault or "") in err) == (1 if fault else 0, True)
    assert ("Not checked: that the total is optimal" in out) == (not fault)
