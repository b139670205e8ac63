"""Reading a list of games: one line a secret, with its probes in order."""

from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import polars as pl

from knuthstudy.errors import BadInput
from knuthstudy.formats.columns import Integers, packed
from knuthstudy.formats.growth import Growth
from knuthstudy.formats.lines import TOO_DEEP, LineError, read_probe
from knuthstudy.rules.game import Rules
from knuthstudy.rules.nodes import Nodes
from knuthstudy.rules.packing import pack, unpack
from knuthstudy.rules.replies import reply_to
from knuthstudy.rules.strategy import MAX_GUESSES

# Spreadsheets and printed lists bring quotes, brackets and arrows, and pandas writes 1122 as 1122.0.
FIELD = r"""[^\s,;:|>→`"'\[\]()-]+"""
IGNORED = r"#(\s.*|$)|\.0\b"  # a comment has a space after its #, as #N/A does not


class Games(NamedTuple):
    """Every game's packed probes end to end, and for each game its line, first place and length."""

    probes: Integers
    lines: Integers
    starts: Integers
    lengths: Integers


def read_games(text: str, rules: Rules) -> Nodes:
    """The tree that plays these games."""
    games = _games_in(text, rules)
    secrets = games.probes[games.starts + games.lengths - 1]
    _check_each_game(games, secrets, rules)
    _check_doubles(games, secrets, rules)
    _check_missing(games, secrets, rules)
    growth = Growth(rules, secrets)
    while len(growth.members):
        _check_agreement(games, growth)
        growth.play(games.probes[games.starts[growth.leaders] + growth.guesses])
    return growth.nodes()


def _games_in(text: str, rules: Rules) -> Games:
    fields = pl.col("text").str.replace_all(IGNORED, " ").str.extract_all(FIELD)
    lines = pl.DataFrame({"text": text.split("\n")}).select(fields).with_row_index("line", 1)
    lines = _without_heading(lines.filter(pl.col("text").list.len() > 0), rules)
    if lines.is_empty():
        raise LineError(1, "there are no games. Give one line a secret, with its probes in order.")
    lengths = lines["text"].list.len().to_numpy().astype(np.int64)
    probes = _packed(lines.explode("text"), rules)
    return Games(probes, lines["line"].to_numpy().astype(np.int64), np.cumsum(lengths) - lengths, lengths)


def _without_heading(lines: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Drops titles and column names above the first code. A game dropped in error is found missing later."""
    has_code = pl.col("text").list.eval(_is_code(pl.element(), rules)).list.any()
    return lines.slice(lines.select(has_code.arg_max()).item() or 0)


def _is_code(text: pl.Expr, rules: Rules) -> pl.Expr:
    return text.str.contains(f"^[{rules.symbols}{rules.symbols.lower()}]{{{rules.pegs}}}$")


def _packed(fields: pl.DataFrame, rules: Rules) -> Integers:
    """The probe in each field. The reader of single codes is left to explain a bad one."""
    text = pl.col("text")
    is_good = _is_code(text, rules)
    if not rules.repeats:
        is_good &= text.str.to_uppercase().str.split("").list.n_unique() == rules.pegs
    for line, field in fields.filter(~is_good).head(1).iter_rows():
        read_probe(field, line, rules)
        raise LineError(line, f"{field!r} is not a code: write its {rules.pegs} symbols together.")
    return packed(fields["text"].str.to_uppercase(), rules)


def _check_each_game(games: Games, secrets: Integers, rules: Rules) -> None:
    """Refuses a game that is too long, or that goes on after it is won."""
    if (long := games.lengths > MAX_GUESSES).any():
        raise LineError(games.lines[long.argmax()], TOO_DEEP)
    wins = np.add.reduceat(games.probes == np.repeat(secrets, games.lengths), games.starts)
    if wins[game := wins.argmax()] > 1:
        raise LineError(
            games.lines[game], f"{_text(secrets[game], rules)} is played twice. Give only probes, with the secret last."
        )


def _check_doubles(games: Games, secrets: Integers, rules: Rules) -> None:
    _, firsts, kinds = np.unique(secrets, return_index=True, return_inverse=True)
    if (doubled := firsts[kinds] != np.arange(len(secrets))).any():
        game = doubled.argmax()
        raise LineError(
            games.lines[game],
            f"the secret {_text(secrets[game], rules)} already has its game "
            f"on line {games.lines[firsts[kinds[game]]]}.",
        )


def _check_missing(games: Games, secrets: Integers, rules: Rules) -> None:
    if len(secrets) < rules.secret_count:
        # Codes are listed lazily, since the game may be far larger than the text.
        colors, present = range(rules.colors), set(secrets.tolist())
        codes = product(colors, repeat=rules.pegs) if rules.repeats else permutations(colors, rules.pegs)
        missing, more = (
            next(code for code in codes if pack(code) not in present),
            rules.secret_count - len(secrets) - 1,
        )
        others = f" and {more:,} more" if more else ""
        raise LineError(
            games.lines[-1],
            f"the games end without the secret {rules.text(missing)}{others}. "
            f"Each of the {rules.secret_count:,} codes of {rules} needs a line.",
        )


def _check_agreement(games: Games, growth: Growth) -> None:
    """Refuses two games that have had the same replies and play different probes next."""
    members, leaders = growth.members, np.repeat(growth.leaders, growth.sizes)
    places = games.starts + growth.guesses
    if (differs := games.probes[places[members]] != games.probes[places[leaders]]).any():
        pool = members[leaders == leaders[differs.argmax()]]
        raise _disagreement(games, pool, growth)


def _disagreement(games: Games, pool: Integers, growth: Growth) -> BadInput:
    """Blames a game whose probe is not the pool's commonest, as the likelier slip."""
    rules, probes = growth.rules, games.probes[games.starts[pool] + growth.guesses]
    _, firsts, counts = np.unique(probes, return_index=True, return_counts=True)
    usual = firsts[counts == counts.max()].min()
    odd = (probes != probes[usual]).argmax()
    secret = unpack(growth.secrets[pool[odd]], rules.pegs)
    played = [unpack(probe, rules.pegs) for probe in games.probes[games.starts[pool[odd]] :][: growth.guesses]]
    turns = " ".join("{}={},{}".format(rules.text(probe), *reply_to(secret, probe)) for probe in played)
    return LineError(
        games.lines[pool[odd]],
        f"{f'after {turns}' if turns else 'at the start'} this game plays {_text(probes[odd], rules)}, "
        f"but line {games.lines[pool[usual]]} plays {_text(probes[usual], rules)}. "
        "A strategy has one probe for each state.",
    )


def _text(packed: int, rules: Rules) -> str:
    return rules.text(unpack(packed, rules.pegs))
