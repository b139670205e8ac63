"""Every format and `diff`, for any strategy at all under rules drawn at random."""

import json
import random
import re
from functools import cache
from itertools import permutations
from pathlib import Path

import naive
import pytest

from knuthstudy import BadInput, Cost, build, diff, export_text, import_text, load

SEEDS = range(48)


def text_of(tree, format):
    return "".join(export_text(tree, format))


@cache
def drawn(seed):
    """The game options, and each secret's probes. Every 16 seeds combine the four newer rules in all ways."""
    rng = random.Random(seed)
    listed, no_zero, free, blacks = (bool(seed >> bit & 1) for bit in range(4))
    pegs, symbols, repeats = rng.choice([1, 2, 3, 3]), rng.sample("X1BW", rng.randint(2, 3)), rng.random() < 0.5
    symbols = "".join(rng.sample([*symbols, "0"], len(symbols) + 1))
    secrets, _ = naive.game(pegs, symbols, repeats, not no_zero)
    chosen = rng.sample(secrets, rng.randint(1, len(secrets))) if listed else None
    secrets, probes = naive.game(pegs, symbols, repeats, not no_zero, chosen, free)

    def games(pool, played):
        probe = rng.choice(rng.choice([pool, probes]))
        for part in naive.parts(pool, probe, blacks).values():
            yield from [[*played, probe]] if part == [probe] else games(part, [*played, probe])

    game = {"pegs": pegs, "symbols": symbols, "no_repeats": not repeats, "no_leading_zero": no_zero, "secrets": chosen}
    by_secret = {probes[-1]: probes for probes in games(secrets, [])}
    return game | {"free_probes": free, "blacks_only": blacks}, [by_secret[secret] for secret in secrets]


def tree_of(games, game):
    return import_text("\n".join(map(" ".join, games)), "games", **game)


def reply(secret, probe, game):
    return ",".join(str(count) for count in naive.score(secret, probe, game["blacks_only"]) if count is not None)


@pytest.mark.parametrize("seed", SEEDS)
def test_round_trips_lose_nothing(seed):
    game, games = drawn(seed)
    tree = tree_of(random.Random(seed).sample(games, len(games)), game)
    assert text_of(tree, "games").splitlines() == [" ".join(probes) for probes in games]
    for format, options in [("knuth", game), ("json", {}), ("json", game)]:
        back = import_text(text_of(tree, format), format, **options)
        assert back.rules == tree.rules and back.frame.equals(tree.frame)


@pytest.mark.parametrize("seed", SEEDS)
def test_replies_are_those_of_the_rules(seed):
    game, games = drawn(seed)
    lines = [" ".join([probes[-1], *(f"{p}={reply(probes[-1], p, game)}" for p in probes)]) for probes in games]
    tree = import_text("\n".join(lines), "games", **game)
    assert tree.games()["probes"].to_list() == games
    document = json.loads(text_of(tree, "json"))
    for probes in games:
        node = document["tree"]
        for probe in probes[:-1]:
            node = node["next"][reply(probes[-1], probe, game)]
        assert (node["probe"], node["in_pool"]) == (probes[-1], True)
    turns = {reply(probes[-1], probe, game) for probes in games for probe in probes[:-1]}
    assert {*re.findall(r'-> \d+ \[label="(.*)"', text_of(tree, "dot"))} == turns


@pytest.mark.parametrize("seed", range(16))
def test_a_built_and_saved_tree_comes_back_from_every_format(seed, tmp_path):
    game, _ = drawn(seed + 16)
    strategy = Cost('a "quoted" name', lambda sizes: sizes**3) if seed % 3 else "entropy"
    build(strategy=strategy, ties="random", seed=seed, **game).save(tmp_path / "tree")
    tree = load(tmp_path / "tree")
    for format in ("games", "knuth", "json"):
        assert diff(tree, import_text(text_of(tree, format), format, **game)).same


@pytest.mark.parametrize("turn", ["{}={}", "{} {}", "{},{}"])
@pytest.mark.parametrize("line", ["{1}", "{0} {1} {2}", "{0},{2},{1}"])
def test_a_lone_number_of_blacks_is_told_from_a_count(turn, line):
    game = {"pegs": 3, "colors": 3, "blacks_only": True}
    tree = import_text("27 (112)", "knuth", **game)
    lines = [
        line.format(secret, " ".join(turn.format(probe, reply(secret, probe, game)) for probe in probes), len(probes))
        for secret, probes in tree.games().rows()
    ]
    assert diff(tree, import_text("\n".join(lines), "games", **game)).same


def mapped(code, colors, positions):
    return "".join(colors[code[place - 1]] for place in positions)


def moved(symmetry):
    """The colours and the positions that a map changes."""
    colors, positions = symmetry
    return {old for old in colors if colors[old] != old}, {old for new, old in enumerate(positions, 1) if old != new}


def documented(symmetries):
    """Those of a list's that stay within its largest sets of swappable colours and positions, if no other set ties."""
    largest = []
    for kind in (0, 1):
        swaps = [sets[kind] for sets in map(moved, symmetries) if len(sets[kind]) == 2 and not sets[1 - kind]]
        classes = {frozenset().union(*(other for other in swaps if other & swap)) for swap in swaps}
        best = [members for members in classes if len(members) == max(map(len, classes))]
        largest.append(best[0] if len(best) == 1 else set())
    return [found for found in symmetries if all(map(set.issubset, moved(found), largest, strict=True))]


@pytest.mark.parametrize("seed", SEEDS)
def test_diff_finds_a_symmetry_of_the_rules_and_claims_no_other(seed):
    (game, games), rng = drawn(seed), random.Random(seed)
    symbols, secrets = game["symbols"], {probes[-1] for probes in games}
    maps = [
        (dict(zip(symbols, names, strict=True)), positions)
        for names in permutations(symbols)
        for positions in permutations(range(1, game["pegs"] + 1))
    ]
    symmetries = [found for found in maps if {mapped(code, *found) for code in secrets} == secrets]
    promised = documented(symmetries) if game["secrets"] else symmetries
    for symmetry in (rng.choice(symmetries), promised[-1]):
        other = [[mapped(probe, *symmetry) for probe in probes] for probes in games]
        difference = diff(tree_of(games, game), tree_of(other, game))
        assert difference.same == (sorted(games) == sorted(other))
        assert difference.equivalent >= (symmetry in promised)
        found = difference.renaming
        back = (
            [[mapped(probe, found.colors, found.positions) for probe in probes] for probes in other] if found else other
        )
        assert {probes[-1] for probes in back} == secrets
        assert difference.equivalent == (sorted(back) == sorted(games))


def test_a_renaming_that_the_rules_forbid_is_not_offered():
    game = {"pegs": 2, "symbols": "012", "no_leading_zero": True, "free_probes": True}
    a, b, c = (import_text(f"6 ({first})", "knuth", **game) for first in ("10", "20", "01"))
    assert diff(a, b).renaming.colors == {"0": "0", "1": "2", "2": "1"}
    assert (diff(a, c).renaming, diff(a, c).forks[0].turns) == (None, ())


@pytest.mark.parametrize(
    "other",
    [{"blacks_only": True}, {"free_probes": True}, {"no_leading_zero": True}, {"secrets": ["01", "12", "20"]}],
    ids=str,
)
def test_diff_refuses_other_rules(other):
    game = {"pegs": 2, "symbols": "012", "no_repeats": True}
    count = 3 if "secrets" in other else 4 if "no_leading_zero" in other else 6
    with pytest.raises(BadInput, match="Give two trees of one game"):
        diff(import_text("6 (12)", "knuth", **game), import_text(f"{count} (12)", "knuth", **game | other))


@pytest.mark.parametrize(
    ("text", "format", "game", "message"),
    [
        ("1\n1 0 2", "games", {"no_leading_zero": True}, "line 2: 0 starts with 0"),
        ("2 (1:\n1 (0); 1)", "knuth", {"no_leading_zero": True}, "line 2: 0 starts with 0"),
        ("0\n0 1 2", "games", {"secrets": ["0", "2"]}, "line 2: 1 is not on the list"),
        ("2 (1)", "knuth", {"secrets": ["0", "2"]}, "line 1: 1 is not on the list"),
        (
            "1\n1 0",
            "games",
            {"no_leading_zero": True, "free_probes": True},
            "line 2: this game ends with 0, which cannot",
        ),
        ("1=1\n1=1 2=1\n1=0 2=0 0=1", "games", {"blacks_only": True}, "line 2: the scorer's black pegs are wrong"),
    ],
)
def test_what_the_rules_forbid_names_its_line(text, format, game, message):
    with pytest.raises(BadInput, match=message):
        import_text(text, format, 1, symbols="012", **game)


def test_a_text_with_blacks_only_gets_the_option_that_reads_it():
    for text, format in [("4 (11: 1; 2 (12); 1)", "knuth"), ("11=2\n11=1 12=2\n11=1 12=0 21=2\n11=0 22=2", "games")]:
        assert import_text(text, format, 2, 2, blacks_only=True).total_guesses == 8
        with pytest.raises(BadInput, match="blacks_only=True"):
            import_text(text, format, 2, 2)


def test_the_commands_carry_the_rules_and_show_no_whites(cli):
    Path("list.txt").write_text("cat\ncot\ndog\ncog\n")
    Path("config.toml").write_text("pegs = 5\n")
    game = "--secrets list.txt --free-probes --blacks-only"
    for name, probe in [("a", "cog"), ("b", "cat")]:
        assert cli(f"import - --format knuth {game} --out {name}", stdin=f"4 (ccc: 1; 3 ({probe}); 0; 0)").status == 0
    Path("list.txt").unlink()
    text = cli("export a --format json").out
    assert json.loads(text)["rules"]["secrets"] == ["CAT", "COG", "COT", "DOG"]
    assert cli("import - --format json --out c", stdin=text).status == cli("diff a c").status == 0
    assert "holds its own rules" in cli("import - --format json --pegs 3 --out d", stdin=text).refusal
    assert "\nCCC=1  " in cli("diff a b").out
    assert json.loads(cli("diff a b --json").out)["forks"][0]["turns"] == [["CCC", [1, None]]]
