"""Solvers with the bugs that students write, their games printed as students print them, and each one's diagnosis."""

import random
import re
from collections import Counter
from functools import cache

import naive
import pytest

from knuthstudy import BadInput, diff, import_text
from knuthstudy.formats.readers import BLOCK_BYTES

PEGS, SYMBOLS = 3, "1234"


def blacks_of(secret, guess):
    return sum(s == g for s, g in zip(secret, guess, strict=True))


def right(secret, guess):
    return naive.score(secret, guess)


def in_secret(secret, guess):
    return blacks_of(secret, guess), sum(g != s and g in secret for s, g in zip(secret, guess, strict=True))


def in_guess(secret, guess):
    return in_secret(guess, secret)


def not_crossed_off(secret, guess):
    left = [s for s, g in zip(secret, guess, strict=True) if s != g]
    return blacks_of(secret, guess), sum(g != s and g in left for s, g in zip(secret, guess, strict=True))


def with_sets(secret, guess):
    return blacks_of(secret, guess), max(0, len(set(secret) & set(guess)) - blacks_of(secret, guess))


def double_loop(secret, guess):
    pairs = [(i, j) for i, s in enumerate(secret) for j, g in enumerate(guess) if s == g]
    return sum(i == j for i, j in pairs), sum(i != j for i, j in pairs)


def blacks_kept_in(secret, guess):
    return blacks_of(secret, guess), (Counter(secret) & Counter(guess)).total()


def swapped(secret, guess):
    return right(secret, guess)[::-1]


def neighbours_only(secret, guess):
    """A mistake of its own, which the package does not know."""
    return blacks_of(secret, guess), sum(s == g for s, g in zip(secret, guess[1:], strict=False))


@cache
def solve(score=right, symbols=SYMBOLS, pegs=PEGS, order=None, members_first=True):
    """Knuth's rule. Returns each secret's turns."""
    codes = sorted(naive.all_codes(pegs, symbols), key=order)

    @cache
    def choose(pool):
        def rank(guess):
            sizes = Counter(score(secret, guess) for secret in pool)
            return max(sizes.values()), members_first and guess not in pool

        best = min(codes, key=rank)
        return pool[0] if len(pool) == 1 else best

    def game(secret):
        pool, turns = tuple(codes), []
        while not turns or turns[-1][0] != secret:
            turns.append((guess := choose(pool), reply := score(secret, guess)))
            pool = tuple(code for code in pool if score(code, guess) == reply and code != guess)
        return turns

    return {secret: game(secret) for secret in codes}


def probes(turns, separator=" "):
    return separator.join(guess for guess, _ in turns)


def joined(turns, form, separator=" "):
    return separator.join(form.format(guess, *reply, "B" * reply[0] + "W" * reply[1]) for guess, reply in turns)


PLAIN = {  # each prints a line from the secret, the turns and the count
    "probes": lambda s, t, n: probes(t),
    "count": lambda s, t, n: f"{probes(t)} {n}",
    "secret": lambda s, t, n: f"{s}: {probes(t)}",
    "csv": lambda s, t, n: f"{s},{probes(t, ',')}{',' * (7 - len(t))}{n}",
    "count second": lambda s, t, n: f'{s},{n},"{probes(t)}"',
    "sentence": lambda s, t, n: f"Game {int(s)}: Secret {s}: {probes(t, ' -> ')}, solved in {n} guesses.",
    "lists": lambda s, t, n: f"{tuple(map(int, s))} {[[*map(int, guess)] for guess, _ in t]} {n}",
}
REPLIES = {
    "turns": lambda s, t, n: joined(t, "{}={},{}"),
    "all three": lambda s, t, n: f"{s} {joined(t, '{}={},{}')} {n}",
    "turns and count": lambda s, t, n: f"{joined(t, '{}={},{}')} ({n})",
    "python": lambda s, t, n: f"{s} {t} {n}",
    "cells": lambda s, t, n: f"{s};{joined(t, '{};{};{}', ';')};{n}",
    "two digits": lambda s, t, n: joined(t, "{} {}{}"),
    "letters": lambda s, t, n: f"{s}\t{joined(t, '{} {}b{}w', ' | ')}\t{n}",
    "A and B": lambda s, t, n: joined(t, "guess {} ({}A{}B)", " - "),
}
STYLES = PLAIN | REPLIES


def printed(games, style, miscount=0, left_out=0):
    lines = (STYLES[style](s, t[: len(t) - left_out], len(t) + miscount) for s, t in games.items())
    return "\n".join(lines) + "\n"


def imported(text, symbols=SYMBOLS, **game):
    return import_text(text, "games", PEGS, symbols=symbols, **game)


def refusal(text, **game):
    with pytest.raises(BadInput, match=r"^line \d+: [^\n]*$") as caught:
        imported(text, **game)
    assert "pegs=1" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("style", STYLES)
def test_a_right_solver_gives_knuths_tree_however_it_prints(naive_tree, style):
    assert diff(imported("My results\n\n" + printed(solve(), style)), naive_tree(PEGS, SYMBOLS)).same


@pytest.mark.parametrize("form", ["{0}={3}", "{0} = {3}.", "{0} [{3}]"])
def test_replies_may_be_pegs_even_where_they_spell_a_code(naive_tree, form):
    symbols = "BGRW" if "=" in form else SYMBOLS
    text = "\n".join(joined(turns, form) for turns in solve(symbols=symbols).values())
    assert diff(imported(text, symbols), naive_tree(PEGS, SYMBOLS)).same
    assert "white pegs are wrong" in refusal(re.sub(r"\bBW\b", "BWW", text), symbols=symbols)


@pytest.mark.parametrize("style", REPLIES)
@pytest.mark.parametrize(
    ("score", "mistake"),
    [
        (in_secret, "the probe's colour is anywhere in the secret"),
        (in_guess, "the secret's colour is anywhere in the probe"),
        (not_crossed_off, "one peg of the secret give several whites"),
        (with_sets, "the shared colours"),
        (double_loop, "every two equal pegs"),
        (blacks_kept_in, "each black as a white too"),
        (swapped, "the whites first"),
        (neighbours_only, None),
    ],
)
def test_a_wrong_scorer_is_told_with_its_first_wrong_reply(score, mistake, style):
    games = solve(score)
    line, secret, guess, theirs = next(
        (line, secret, guess, reply)
        for line, (secret, turns) in enumerate(games.items(), 1)
        for guess, reply in turns
        if reply != right(secret, guess)
    )
    message = refusal(printed(games, style))
    assert message.startswith(
        f"line {line}: the scorer's {'black' if score is swapped else 'white'} pegs are wrong. For the probe {guess} "
        "and the secret {} it gives {},{}, and the right reply is {},{}.".format(secret, *theirs, *right(secret, guess))
    )
    assert mistake in message if mistake else "fit a scorer" not in message


@pytest.mark.parametrize("style", ["probes", "csv"])
@pytest.mark.parametrize("score", [in_secret, in_guess, not_crossed_off, double_loop, neighbours_only])
def test_without_replies_a_wrong_scorer_is_the_likely_cause(score, style):
    message = refusal(printed(solve(score), style))
    assert re.search(
        r"after .* this game plays \d+, but line \d+ plays \d+\. A wrong scorer is the likely cause", message
    )


def test_the_games_alone_can_show_which_mistake_it_is():
    with pytest.raises(BadInput, match="fit one that gives a white whenever the probe's colour is anywhere"):
        import_text(printed(solve(in_secret, "1234", 4), "probes"), "games", 4, 4)


@pytest.mark.parametrize("style", ["probes", "secret", "all three"])
@pytest.mark.parametrize("first", ["112", None])
def test_a_random_solver_with_right_replies_or_no_first_probe_has_no_scorer_blamed(style, first):
    rng, games = random.Random(1), {}
    for secret in (codes := naive.all_codes(PEGS, SYMBOLS)):
        pool, turns = codes, games.setdefault(secret, [])
        while not turns or turns[-1][0] != secret:
            turns.append((guess := first if first and not turns else rng.choice(pool), right(secret, guess)))
            pool = naive.parts(pool, guess)[right(secret, guess)]
    message = refusal(printed(games, style))
    assert "random" in message
    assert ("scorer" in message) == bool(first and style in PLAIN)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("miscount", [0, -1])
def test_a_missing_last_guess_is_told_as_that(style, miscount):
    assert "last guess is missing" in refusal(printed(solve(), style, miscount, left_out=1))


@pytest.mark.parametrize("style", STYLES)
def test_so_is_one_that_is_left_out_only_where_it_is_certain(style):
    games, lines = solve(), []
    for secret, turns in games.items():
        is_certain = sum(other[: len(turns) - 1] == turns[:-1] for other in games.values()) == 1
        lines.append(STYLES[style](secret, turns[: len(turns) - is_certain], len(turns)))
    assert "last guess is missing" in refusal("\n".join(lines))


@pytest.mark.parametrize("style", ["probes", "secret", "turns"])
def test_a_random_sample_of_secrets_is_no_missing_guess(style):
    lines = random.Random(1).choices(printed(solve(), style).splitlines(), k=50)
    assert refusal("\n".join(lines)).endswith("Play each of the 64 secrets once.")


@pytest.mark.parametrize("style", ["count", "csv", "count second", "sentence", "all three", "cells", "turns and count"])
@pytest.mark.parametrize("miscount", [-1, 1, 10])
def test_a_wrong_count_is_told_as_that(style, miscount):
    length = len(solve()["111"])
    message = refusal(printed(solve(), style, miscount))
    assert message.startswith(f"line 1: the count is {length + miscount}, but this game has {length} guesses.")
    assert ("Count the winning guess too" in message) == (miscount == -1)


@pytest.mark.parametrize(("style", "fault"), [("secret", "Line 1 has the game of 111"), ("all three", "but 114 wins")])
def test_a_wrong_leading_secret_is_no_missing_guess(style, fault):
    message = refusal(printed(solve(), style).replace("\n114", "\n111"))
    assert message.startswith("line 4: this game starts with the secret 111, but") and fault in message


@pytest.mark.parametrize("style", STYLES)
def test_colours_from_0_get_the_option_that_reads_them(naive_tree, style):
    text = printed(solve(symbols="0123"), style)
    assert "symbols='0123'" in refusal(text)
    assert diff(imported(text, "0123"), naive_tree(PEGS, SYMBOLS)).same


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (lambda number, s, t: f"{s},{len(t)}", "each line has only one code"),
        (lambda number, s, t: f"{len(t)},{probes(t, ',')}", "Start each line with a code"),
        (lambda number, s, t: probes(t, " 7 "), "the 7 after 1"),
        (lambda number, s, t: joined(t, "{}=maybe"), "'maybe' is not a reply"),
        (lambda number, s, t: f"{probes(t)} {s}", "is played twice"),
    ],
)
def test_other_columns_are_named(line, message):
    assert message in refusal("\n".join(line(number, *game) for number, game in enumerate(solve().items())))


def in_two_blocks(text):
    """The text with a comment on its tenth line, so long that the next line starts another block."""
    lines = text.split("\n")
    lines[9] += " # " + "x" * BLOCK_BYTES
    return "\n".join(lines)


@pytest.mark.parametrize(("first", "form"), [(0, "{},{}"), (1, "{}. {}")])
def test_row_numbers_and_a_summary_are_skipped_even_where_they_spell_codes(first, form):
    games = solve(symbols="0123", pegs=2).values()
    text = "\n".join(form.format(number, joined(turns, "{}={},{}")) for number, turns in enumerate(games, first))
    tree = import_text(f"{in_two_blocks(text)}\n\nTotal guesses: 33\nAverage: 2.1\n", "games", pegs=2, symbols="0123")
    assert tree.total_guesses == sum(map(len, games))


def test_whites_below_zero_are_a_wrong_scorer():
    def unclamped(secret, guess):
        return blacks_of(secret, guess), len(set(secret) & set(guess)) - blacks_of(secret, guess)

    message = refusal(printed(solve(unclamped), "turns"))
    assert re.search(r"white pegs are wrong.* gives \d,-\d,.* subtracts the blacks from the shared colours", message)


def test_replies_and_counts_are_checked_in_every_block():
    text = in_two_blocks(printed(solve(), "all three"))
    assert imported(text).total_guesses == sum(map(len, solve().values()))
    assert refusal(text[:-2] + "9").startswith("line 64: the count is 9")
    assert refusal(text.replace("444=3,0", "444=3,1")).startswith("line 64: the scorer's white pegs are wrong")


def highest_first(code):
    return [-int(symbol) for symbol in code]


def first_peg_fastest(code):
    return code[::-1]


@pytest.mark.parametrize("order", [highest_first, first_peg_fastest])
def test_another_order_of_codes_is_the_same_strategy_under_a_map(naive_tree, order):
    difference = diff(naive_tree(PEGS, SYMBOLS), imported(printed(solve(order=order), "probes")))
    assert (difference.same, difference.equivalent, difference.fork_count) == (False, True, 0)
    colors, positions = ("4321", (1, 2, 3)) if order is highest_first else ("1234", (3, 2, 1))
    assert ("".join(difference.renaming.colors.values()), difference.renaming.positions) == (colors, positions)


def test_another_tie_rule_shows_as_equal_largest_parts(naive_tree):
    difference = diff(naive_tree(PEGS, SYMBOLS), imported(printed(solve(members_first=False), "probes")), limit=99)
    assert difference.forks and difference.renaming is None
    assert all(fork.a.largest_part == fork.b.largest_part and not fork.b.in_pool for fork in difference.forks)
