"""Polars queries of a tree's rows."""

import polars as pl

from knuthstudy.rules.game import SYMBOLS, Rules


def guess_counts(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Each secret and the guesses that win it."""
    return rows.select("secret", "guess_count").drop_nulls("secret")


def wins_under(rows: pl.LazyFrame, node: int, pool_size: int) -> pl.LazyFrame:
    """The `guess_counts` of a node's pool. Rows are depth first, so they are the next ones from its row on."""
    return guess_counts(rows.slice(node)).head(max(pool_size, 0))


def in_plain_symbols(codes: pl.Expr, rules: Rules) -> pl.Expr:
    """The codes in the default symbols, in which they sort as text, and compare with those of other symbols."""
    plain = SYMBOLS[: rules.colors]
    return codes if rules.symbols == plain else codes.str.replace_many(list(rules.symbols), list(plain))


def in_code_order(rows: pl.LazyFrame, rules: Rules) -> pl.LazyFrame:
    """The rows sorted by secret, in the order of the game's symbols."""
    # The plain symbols are digits in base 36, and numbers sort faster than text.
    return rows.sort(in_plain_symbols(pl.col("secret"), rules).str.to_integer(base=36, strict=False))


def probes_to(nodes: pl.Series, links: pl.DataFrame, max_guesses: int) -> list[pl.Series]:
    """The probes played on the way to each node, found by climbing `links`. Short games start with nulls."""
    probes: list[pl.Series] = []
    for height in range(max_guesses):
        probes.insert(0, links["probe"].gather(nodes).alias(str(height)))
        nodes = links["parent"].gather(nodes)
    return probes
