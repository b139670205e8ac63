import random
import re
import resource
import sys
from pathlib import Path

import psutil
import pytest
from references import KNUTHS_PRINTED_TREE, digest

from knuthstudy import BadInput, build, diff, export_text, import_text

PUBLISHED = Path(__file__).parents[3] / "shared/published"
needs_published = pytest.mark.skipif(not PUBLISHED.is_dir(), reason="needs the transcribed papers")
TINY = {"pegs": 2, "colors": 2}
GAMES = "11\n11 12\n11 12 21\n11 22\n"
KNUTH = "4 (11: 0, 0, 1; 2 (12); 1)"


def text_of(tree, format):
    return "".join(export_text(tree, format))


def game_of(tree):
    return {"pegs": tree.rules.pegs, "symbols": tree.rules.symbols, "no_repeats": not tree.rules.repeats}


@needs_published
@pytest.mark.parametrize(
    ("name", "total", "worst"),
    [("knuth", 5801, 5), ("koyama-1", 5625, 6), ("koyama-2", 5626, 5), ("neuwirth", 5662, 6)],
)
def test_published_trees_have_their_totals(name, total, worst):
    tree = import_text((PUBLISHED / f"p4c6r-{name}.txt").read_bytes(), "knuth")
    assert (tree.total_guesses, tree.max_guesses, tree.strategy.name) == (total, worst, "imported")


def test_knuths_printed_tree_is_the_tree_of_his_rule():
    assert digest(build()) == KNUTHS_PRINTED_TREE


@needs_published
def test_the_digest_is_that_of_knuths_printed_tree():
    assert digest(import_text((PUBLISHED / "p4c6r-knuth.txt").read_text(), "knuth")) == KNUTHS_PRINTED_TREE


@pytest.mark.parametrize("format", ["knuth", "games", "json"])
@pytest.mark.parametrize(
    "settings", [(4, "1234"), (1, "12345"), (2, "XY0Z"), (3, "RGBYO", False), (6, "12", True, "simple")]
)
def test_a_round_trip_loses_nothing(naive_tree, format, settings):
    tree = naive_tree(*settings)
    assert import_text(text_of(tree, format), format, **game_of(tree)).frame.equals(tree.frame)


@pytest.mark.parametrize(
    "text",
    [
        "4(11:0,0,1;0,2;1)",
        "4(11)",
        " 4\n( 1 1 x\t:\r\n0 , 0,1 ; 2 ( 12* ) ;1 )\n\n",
        "# A title\n4 (11: 0, 0, 1 (22); 2 Left2; 1)\nLeft2\n= (12: 1, 0, 0; 0; 1)",
        "4A A=(11:0,0,1;2B;1)B=(12X)",
        KNUTH.encode("utf-16"),
        KNUTH.encode("utf-8-sig"),
    ],
)
def test_spellings_of_knuths_notation(text):
    assert text_of(import_text(text, "knuth", **TINY), "games") == GAMES


def test_an_implied_ending_plays_the_lowest_code_left(naive_tree):
    assert diff(import_text("125(123)", "knuth", 3, 5), naive_tree(3, "12345", True, "simple", first="123")).same
    assert text_of(import_text("2", "knuth", 1, 2), "games") == "1\n1 2\n"


@pytest.mark.parametrize(
    "text",
    [
        GAMES.replace(" ", ","),
        GAMES.replace(" ", "\t").replace("\n", "\r\n"),
        GAMES.replace(" ", " -> ").replace("\n", "\r"),
        GAMES.replace(" ", "\u00a0").rstrip(),
        'Mes parties, été 2024\n\nguess 1;guess 2;guess 3\n"11";"22";\n11;;\n;;\n11;12;21\n11;12;\n'.encode("cp1252"),
        "['11'] # the first\n['11', '12']\n['11', '12', '21']\n['11', '22']\n",
        "```csv\n" + GAMES.replace("2 ", "2.0,").replace("11", "\uff11\uff11") + "```\n",
        GAMES.encode("utf-16"),
        GAMES.encode("utf-8-sig"),
    ],
)
def test_games_as_people_save_them(text):
    assert text_of(import_text(text, "games", **TINY), "games") == GAMES


def test_letters_may_be_in_either_case():
    text = GAMES.replace("1", "r").replace("2", "G")
    assert text_of(import_text(text, "games", 2, symbols="RG"), "games") == text.upper()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected a count, but found the end of the text"),
        ("4", "line 1: the count 4 has no probe"),
        ("\n9 (11)", "line 2: the text starts with 9 codes, but 2x2 has 4"),
        ("4 (11: 0, 0, 1;\n3 (12); 1)", "line 2: the reply 1,0 to 11 has the count 3, which should be 2"),
        ("4 (11: 0, 0,\n\n0; 2; 1)", "line 3: the reply 0,0 to 11 has the count 0, which should be 1"),
        ("4 (11: 0, 0, 1; 1, 2; 1)", "line 1: the reply 1,1 to 11 has the count 1, which should be 0"),
        ("4 (11: 0, 0, 1; 2;\n1 (11))", "line 2: the reply 2,0 to 11 leaves nothing to find"),
        ("4 (11: 0, 0, 1; 2)", "line 1: the list after 11 needs 3 groups"),
        ("4 (11:\n0, 1; 2; 1)", "line 2: in the list after 11, the group for blacks = 0 has length 2"),
        ("4 (11: 0, 0, 1;\n2 (13); 1)", "line 2: '13' is not a code"),
        ("4 (11: 0, 0, 1;\n2 (12; 1)", "line 2: expected ')' or ':', but found ';'"),
        ("4 (11)\n?", "line 2: expected a definition or the end of the text, but found '?'"),
        ("4 (11: 0, 0, 1;\n2A; 1)", "line 2: the label A is never defined"),
        ("4 (11)\nA = (12)", "line 2: the label A is defined, but never used"),
        ("4A\nA = (11)\nA = (12)", "line 3: the label A is already defined on line 2"),
        ("4A\nA = (11: 0, 0, 1; 2A; 1)", "line 2: the label A refers to itself"),
        ("4A A = (11: 0, 0, 1; 2B; 1) B = (11: 0, 0, 0; 2A; 0)", "refers to itself"),
        ("9" * 5000, "line 1: expected"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_in_knuths_notation_name_their_line(text, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        import_text(text, "knuth", **TINY)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "line 1: there are no games"),
        ("PAR1", "line 1: this is a Parquet file"),
        ("111 122\n", "line 1: '111' is not a code: it has 3 pegs"),
        (GAMES + "Finished\n", "Start a line that is no game with '# '."),
        (GAMES.replace("21", "#N/A"), "line 3: '#N/A' is not a code"),
        (GAMES.replace("21", "31"), "line 3: '31' is not a code"),
        (GAMES + "\n11 12\n", "line 6: the secret 12 already has its game on line 2"),
        ("11\n11 22\n", "line 2: the games end without the secret 12 and 1 more"),
        (GAMES.replace("11 22", "22 11 22"), "line 4: 22 is played twice"),
        (GAMES.replace("11 12 21", "11 21"), "line 3: after 11=1,0 this game plays 21, but line 2 plays 12"),
        ("12 11\n" + GAMES[3:], "line 1: at the start this game plays 12, but line 2 plays 11"),
    ],
)
def test_faults_in_games_name_their_line(text, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        import_text(text, "games", **TINY)


def test_a_forbidden_repeat_names_its_line():
    with pytest.raises(BadInput, match="line 2: AA repeats A"):
        import_text("ab\naA ba\n", "games", 2, symbols="AB", no_repeats=True)


def stalling(turns):
    """Both texts for a 1x2 strategy that plays 1 for this many turns before it tries 2."""
    return {
        "games": "1\n" + "1 " * turns + "2",
        "knuth": "2(1:" + "1(1:" * (turns - 1) + "1" + ";0)" * (turns - 1) + ";1)",
    }


@pytest.mark.parametrize("format", ["knuth", "games"])
def test_the_depth_limit_is_255_guesses(format):
    tree = import_text(stalling(254)[format], format, 1, 2)
    assert tree.max_guesses == 255
    for other in (format, "json"):
        assert diff(import_text(text_of(tree, other), other, 1, 2), tree).same
    for turns in (255, 5000):
        with pytest.raises(BadInput, match=r"line \d: a game is longer than the limit of 255"):
            import_text(stalling(turns)[format], format, 1, 2)


def test_labels_that_would_multiply_are_never_expanded():
    doubling = "".join(f"L{n} = (11: 0, 0, 1L{n + 1}; 2L{n + 1}; 1)\n" for n in range(2000))
    with pytest.raises(BadInput, match="line 3: the reply 1,0 to 11 has the count 2, which should be 0"):
        import_text(f"4L0\n{doubling}L2000 = (11)", "knuth", **TINY)


@pytest.mark.skipif(sys.platform != "linux", reason="needs the limits of Linux")
@pytest.mark.parametrize(("text", "format"), [(f"{2**28}(1111111)", "knuth"), ("1111111", "games")])
def test_a_short_text_for_a_huge_game_is_refused_at_once(text, format):
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 2**32, limits[1]))
    try:
        with pytest.raises(BadInput, match="GB of memory"):
            import_text(text, format, 7, 16)
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)


def mutated(rng, text):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        insert = rng.choice([b"", bytes([rng.choice(b"01234Ax*(),;:=# \n")]), rng.randbytes(2), text[other:][:12]])
        text = text[:start] + insert + text[start + rng.choice([0, 1, 1, 4, 20]) :]
    return text


@pytest.mark.parametrize("format", ["knuth", "games", "turns"])
def test_fuzzed_text_gives_a_verified_tree_or_names_a_line(naive_tree, format):
    rng, tree = random.Random(1), naive_tree(3, "1234")
    if format == "turns":
        wins = tree.frame.drop_nulls("secret").select("secret", "path", "guess_count").rows()
        format, text = "games", "".join(f"{code} {path} {code}=3,0 {count}\n" for code, path, count in wins).encode()
    else:
        text = text_of(tree, format).encode()
    totals, faults = [], []
    for _ in range(200):
        try:
            totals.append(import_text(mutated(rng, text), format, 3, 4).total_guesses)
        except BadInput as error:
            faults.append(str(error))
    assert totals and faults
    assert all(re.fullmatch(r"line \d+: .{10,250}", fault) and fault.isprintable() for fault in faults)


@pytest.mark.parametrize("format", ["knuth", "games", "json"])
def test_a_long_text_is_read_across_blocks_and_pools(large_tree, format):
    game = {"symbols": large_tree.rules.symbols, "secrets": large_tree.rules.first_secrets(None)}
    text = text_of(large_tree, format).replace("\n", "\r\n")
    assert import_text(text.encode("utf-16"), format, **game).frame.equals(large_tree.frame)
    with pytest.raises(BadInput, match=f"line {len(text.splitlines()) + 1}: "):
        import_text(text + "?", format, **game)


def test_repeats_may_be_put_back_into_a_named_game():
    tree = import_text("10000 (0123)", "knuth", game="bulls-and-cows", no_repeats=False)
    assert (tree.rules.repeats, tree.rules.secret_count) == (True, 10000)
