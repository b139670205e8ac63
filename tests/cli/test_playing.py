import json
import re
import subprocess
import sys

import naive
import numba
import pytest

KNUTHS_REPLIES = "B\nW\nBWW\nBW\nBBBB\n"  # for the secret 3632


def suggestions(output):
    return re.findall(r"play (\w+)", output)


@pytest.fixture
def tree_file(naive_tree, tmp_path):
    naive_tree(3, "1234").save(path := tmp_path / "tree.parquet")
    return path


@pytest.mark.parametrize(
    ("codes", "reply"),
    [("1124 1412", "1 3"), ("1234 1111", "1 0"), ("1234 1122", "1 1"), ("'r g b y' R,G,Y,B --symbols RGBYOP", "2 2")],
)
def test_score(cli, codes, reply):
    assert cli(f"score {codes}") == (0, f"{reply}\n", "")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score 0011 1122", "--symbols 012345"),
        ("score 1123 1234 --no-repeats", "no repeats"),
        ("next 1122=2B", "ambiguous"),
        ("next 1112=WWWW", "No code gives"),
        ("next --symbols BGKRWY BBGG=- GKRR=--", "ambiguous: write 0,1 for"),
        ("next 1234=2-3", "Give 1234=2,1"),
        ("next 1122=0,5", "only 4 pegs"),
        ("next --top 0", "--top must be"),
        ("review", "no turn"),
        ("next 1122", "PROBE=REPLY"),
        ("assist 1234=3,2", "No code gives"),
        ("play --secret 1239", "--colors 9"),
        ("play --secret 1234 --seed 1", "either"),
    ],
)
def test_bad_input_is_refused(cli, line, message):
    assert message in cli(line).refusal


def test_openings_as_json(cli):
    table = cli("openings --json").json
    assert len(table["replies"]) == 14
    assert [max(opening["part_sizes"]) for opening in table["openings"]] == [625, 317, 256, 276, 312]
    assert table["openings"][2]["picked_by"] == ["knuth"]


def test_many_openings_are_printed_in_groups_that_fit(cli):
    lines = cli("openings --pegs 9 --colors 8").out.splitlines()
    assert max(map(len, lines)) <= 100
    assert sum(len(line.split()) - 1 for line in lines if line.startswith("Reply")) == 29


def test_next_as_json(cli):
    advice = cli("next 1122=1 0 1344=W --json").json
    assert (advice["probe"], advice["pool_size"], len(advice["pool"])) == ("3526", 44, 44)


def test_next_when_no_code_fits(cli):
    status, out, err = cli("next 1122=0 3345=0 6666=3,0 --json")
    assert status == 1
    assert "turn 3, 6666=3,0, should be 4,0" in err
    assert json.loads(out)["suspects"][-1]["mends"] == [{"reply": [4, 0], "pool_size": 1}]


@pytest.mark.parametrize(
    "turns",
    ["1122=+1 -1 1344=+ --", "1122 '->' -+ 1344 '-->' -BWW", "1122 +1 -1 1344 1A2B", "'|1122|1|1|' '|1344|1|2|'"],
)
def test_next_shows_how_it_read_each_turn(cli, turns):
    lines = cli(f"next {turns} --jobs -1").out.splitlines()
    assert lines[2:4] == ["Turn 1    1122 got 1 black and 1 white", "Turn 2    1344 got 1 black and 2 whites"]


def test_next_names_a_convention_before_it_blames_a_turn(cli):
    line = "next --symbols RYGPBO YRRP=1-1 RRYY=0-0 GBBO=0-1 PBBO=1-1"
    status, out, err = cli(line)
    assert (status, out.splitlines()[-1]) == (1, "Turn 4  PBBO got 1 black and 1 white")
    assert err.index("PGGP PGPP PPGP") < err.index("turn 1")
    assert json.loads(cli(f"{line} --json").out)["conventions"][0]["turns"][:2] == ["YRRP=1,0", "RRYY=0,0"]
    assert "Use --repeats." in cli("next --no-repeats 1234=0").err


@pytest.mark.parametrize(("strategy", "more"), [("entropy", []), ("optimal", ["total", "mean"])])
def test_rankings_and_reviews_as_json(cli, strategy, more):
    rows = cli(f"next 1234=1,1 --top 3 --strategy {strategy} --json").json["ranking"]
    keys = ["probe", "in_pool", "largest_part", "part_count", "expected_size", "entropy", *more]
    assert [[*row] for row in rows] == [keys] * 3
    turn = cli(f"review 1234=1,1 {rows[2]['probe']}=1,1 --strategy {strategy} --json").json["turns"][1]
    assert (turn["pool_size"], turn["played"], turn["best"]) == (252, rows[2], rows[0])
    assert "ranking" not in cli("next --json").json


@pytest.mark.parametrize(
    ("strategy", "remark"),
    [("optimal", "is proven least"), ("lookahead", "not proven"), ("least-worst", "not searched")],
)
def test_a_ranking_says_what_it_has_proved(cli, strategy, remark):
    assert remark in cli(f"next 112=B --pegs 3 --top 3 --strategy {strategy}").out.splitlines()[-1]


def test_a_review_says_when_only_a_chance_to_win_was_lost(cli):
    assert "a chance to win" in cli("review 1122=0 3345=0 6665=3,0").out


def test_colours_are_shown_by_name_and_stored_as_initials(cli):
    line = "next red blue green yellow = 1,1 --colors red,blue,green,yellow,purple"
    assert "red blue green yellow got 1 black and 1 white" in cli(line).out
    assert cli(f"{line} --json").json == cli("next RBGY=1,1 --symbols RBGYP --json").json
    out = cli("play --colors red,blue --pegs 2 --secret 'blue red'", stdin="red red\nBR\n").out
    assert "  1  red red    B.  1 black and 0 whites\n  2  blue red   BB" in out


def test_a_game_of_blacks_only(cli):
    game = "--pegs 5 --symbols 0123456789 --blacks-only 90342=2 70794=0 39458=2 34109=1 51545=2"
    assert cli(f"next {game} 12531=1 --json").json["pool"] == ["39542"]
    out = cli(f"assist {game}", stdin="12531 5\nfix 6 1\n5\n").out
    assert (out.splitlines()[-1], "white" in out) == ("Won in 7 guesses: the secret is 39542", False)
    assert json.loads(cli(f"next {game} 12531=5 --json").out)["suspects"][-1]["reply"] == [5, None]


def test_a_word_game_keeps_its_words(cli, tmp_path):
    (tmp_path / "words.txt").write_text("top\npot\ntip\npit\nopt\n")
    out = cli("assist --secrets words.txt", stdin="top\n1,2\ntop 2\nundo\nttt=1,0\n").out
    assert ("Playing TOP instead" in out, "In pool" in out, "5 codes fit" in out.split("Took back")[1]) == (True,) * 3
    assert "not on the list" in cli("play --secrets words.txt", stdin="ttt\n").err


def test_a_listed_word_is_played_though_it_spells_a_command(cli, tmp_path):
    (tmp_path / "words.txt").write_text("bake\nedit\nundo\nquit\nhint\ntide\ndiet\nexit\n")
    out = cli("assist --secrets words.txt", stdin="bake 0,1\nedit 1 0\n").out
    assert "type /undo or /quit" in out
    assert re.findall(r"(\d)  ([A-Z]{4})", out) == [("1", "BAKE"), ("2", "EDIT")]
    out = cli("assist --secrets words.txt", stdin="undo\n0,1\n/undo\n/quit\nhint 4,0\n").out
    assert ("Took back UNDO=0,1" in out, "Won" in out) == (True, False)
    out = cli("play --secrets words.txt --secret hint", stdin="quit\nexit\n/hint\nhint\n").out
    assert ("Hint, with" in out, "You won in 3 guesses" in out) == (True, True)


@pytest.mark.parametrize("game", ["", "--no-repeats", "--blacks-only"])
def test_no_reply_ends_a_game_that_is_not_won(cli, game):
    replies = [f"{blacks},{whites}" for blacks in range(7) for whites in range(7) if blacks + whites > 4]
    status, out, err = cli(f"assist {game}", stdin="\n".join([*replies, "4,0"]))
    assert (status, "Won in 1 guess" in out, "failed" in err) == (0, True, False)


def test_rows_obey_headings_that_were_refused(cli):
    assert "1234  BWW." in cli("assist", stdin="| Versuch | W | B |\n|-|-|-|\n| 1234 | 2 | 1 |\n").out


def test_a_command_names_a_skipped_title(cli, tmp_path):
    (tmp_path / "list.txt").write_text("My codes\n1122\n4321\n")
    status, out, err = cli("score 1122 4321 --secrets list.txt")
    assert (status, out, err) == (0, "1 1\n", "list.txt, line 1: skipped the title 'My codes'.\n")


def test_next_says_whether_it_followed_the_tree(cli, tree_file):
    assert str(tree_file) in cli("next --tree", tree_file).out
    assert "which these turns leave" in cli("next 444=B --tree", tree_file).out
    assert "either the file" in cli("next --pegs 3 --tree", tree_file).refusal


@pytest.mark.parametrize("name", ["next", "review", "assist"])
def test_the_cap_is_named(cli, name):
    assert "optimal, within 4 guesses" in cli(f"{name} 12=B --pegs 2 --colors 3 --strategy optimal --max-guesses 4").out


def test_next_obeys_the_config(cli, tmp_path):
    (tmp_path / "config.toml").write_text('strategy = "entropy"')
    assert [cli(f"next --json {more}").json["probe"] for more in ("", "--no-config")] == ["1234", "1122"]


@pytest.mark.parametrize("line", ["score 1124 1412", "openings", "next --pegs 10 --top 3", "next --tree tree.parquet"])
def test_commands_that_do_not_search_load_no_numba(command, tree_file, line):
    timed = [sys.executable, "-X", "importtime", *command[1:], *line.split()]
    assert "numba" not in subprocess.run(timed, capture_output=True, text=True, check=True).stderr


@pytest.mark.parametrize(
    "replies", [KNUTHS_REPLIES, KNUTHS_REPLIES.replace("\n", "\r"), "\ufeff1 0\r\n\r\n0a1b\r\n(1,2)\r\nbw..\r\n40"]
)
def test_assist_plays_knuths_game(cli, replies):
    status, out, err = cli("assist", stdin=replies)
    assert (status, err, suggestions(out)) == (0, "", ["1122", "1344", "3526", "1462", "3632"])
    assert "Won in 5 guesses" in out


def test_assist_takes_other_probes_and_undoes_them(cli):
    status, out, _ = cli("assist", stdin="1234=0\nundo\n1234\n0\nundo\n1234 0 0\nquit\nB\n")
    second = naive.choose(naive.all_codes(4, "56"), naive.all_codes(4, "123456"))
    assert (status, suggestions(out)) == (0, ["1122", second] * 3)


def test_assist_carries_on_after_bad_lines(cli):
    status, out, err = cli("assist", stdin="undo\n2B\n3,1\nfix\nfix 4 B\n[bold]\x1b[2J\nB\n")
    assert (status, suggestions(out), len(err.splitlines())) == (0, ["1122", "1344"], 7)
    assert "\x1b" not in err


@pytest.mark.parametrize("answer", ["yes", "fix 3 4,0", "correct turn 3: 6666=BBBB"])
def test_assist_offers_a_correction_and_carries_on(cli, answer):
    status, out, err = cli("assist 1122=0 3345=0", stdin=f"3,0\nB\n{answer}\n")
    assert "`fix 3 4,0`" in out
    assert (status, out.splitlines()[-1]) == (0, "Won in 3 guesses: the secret is 6666")
    assert "First type fix" in err


def test_assist_carries_on_when_the_cap_is_out_of_reach(cli):
    line = "assist --pegs 2 --colors 3 --strategy optimal --max-guesses"
    status, out, err = cli(f"{line} 3", stdin="11=0\n11=0\nB\n23=BB\n")
    assert (status, out.splitlines()[-1]) == (0, "Won in 3 guesses: the secret is 23")
    assert "No strategy" in out
    assert "PROBE=REPLY" in err
    assert cli(f"{line} 2").status == 1


def test_assist_lists_the_pool(cli):
    listed = [
        len(re.findall(r" [3-6]{4}\b", cli("assist 1122=0", stdin=line).out)) for line in ("", "pool", "pool all")
    ]
    assert [count - listed[0] for count in listed] == [0, 100, 256]


def test_assist_ranks_and_reviews(cli):
    out = cli("assist 1122=B", stdin="top\ntop 2\nreview\n").out
    assert [*map(int, re.findall(r"^(\d)  \d{4} ", out, re.M))] == [1, 2, 3, 4, 5, 1, 2]
    assert re.search(r"1,296  1122 +1,0 +256 +256  1122 +256  none", out)


def test_assist_says_when_it_leaves_the_tree(cli, tree_file):
    assert "left the tree" in cli("assist --tree", tree_file, stdin="444=B\n").out


def test_play_scores_hints_and_compares(cli):
    status, out, err = cli("play --secret 3632", stdin="1122\n112\nhint\n3632\n")
    assert (status, suggestions(out), len(err.splitlines())) == (0, ["1344"], 1)
    yours, knuths, review = re.split("You won in 2 guesses|Your guesses beside", out)
    assert re.search(r"2 +256  3632 +4,0 +1 +\d+  1344 +44", review)
    assert "1122  B..." in yours
    assert re.findall(r"\d  (\d{4})", knuths) == ["1122", "1344", "3526", "1462", "3632"]


def test_play_tells_the_secret_at_the_end_of_input(cli):
    status, out, _ = cli("play --seed 7 --game bulls-and-cows")
    assert (status, len(set(re.search(r"The secret was (\d+)", out)[1]))) == (0, 4)


def test_play_prints_the_command_for_a_long_review(cli):
    command = cli("play --pegs 3 --secret 363", stdin="112\n" * 30 + "363\n").out.split(": knuthstudy ")[-1]
    assert (command, cli(f"{command} --json").json["won"]) == (f"review {'112=0,0 ' * 30}363=3,0 --pegs 3\n", True)


def test_play_compiles_nothing_for_its_review(cli, monkeypatch):
    monkeypatch.setattr("knuthstudy.play.setter.reviewed", lambda *_: numba.njit(lambda: 0)())
    assert cli("play --secret 1122", stdin="1122\n").out.endswith("knuthstudy review 1122=4,0\n")


def test_assist_reads_a_pasted_table_by_its_headings(cli):
    _, out, err = cli("assist", stdin="| # | Guess | Whites | Blacks |\n|-|-|-|-|\n| 1 | 1234 | 2 | 1 |\n")
    assert (err, len(suggestions(out)), "1234  BWW." in out) == ("", 2, True)


def test_quitting_a_large_game_starts_no_search(cli):
    status, out, _ = cli("play --pegs 8 --colors 11 --secret 12345678", stdin="quit\n")
    assert (status, out.splitlines()[-1]) == (0, "The secret was 12345678")


@pytest.mark.parametrize("line", ["next", "next --first 1111", "build", "build --first 1111"])
def test_a_cap_that_nothing_keeps_is_one_object(cli, line):
    status, out, err = cli(f"{line} --strategy optimal --max-guesses 2 --json")
    assert (status, json.loads(out)) == (1, {"reason": err.strip(), "proven": True, "possible": False})


@pytest.mark.parametrize(("line", "if_proven"), [("build", 1), ("next 112=0,0", 1), ("review 112=0,0", 0)])
def test_a_cap_that_is_left_open_has_a_status_of_its_own(cli, line, if_proven):
    line += " --pegs 3 --colors 4 --max-guesses 2 --json --strategy"
    assert (cli(line, "optimal").status, cli(line, "lookahead").status) == (if_proven, 3)


@pytest.mark.parametrize(("strategy", "proven"), [("optimal", False), ("lookahead", None)])
def test_next_and_assist_say_when_a_time_limit_stopped_the_search(cli, monkeypatch, strategy, proven):
    def stopped(rules, strategy, history, run):
        return (0, 1, 2, 3), run.time_limit != 60

    monkeypatch.setattr("knuthstudy.solver.node.choose_exact", stopped)
    options = f"1122=B --strategy {strategy} --time-limit 1m"
    assert cli(f"next {options} --json").json.items() >= {"finished": False, "proven": proven}.items()
    assert all("not proven best" in cli(f"{name} {options}").out for name in ("next", "assist"))


def test_only_optimal_advice_is_proven(cli):
    line = "next 12=B --pegs 2 --json --strategy"
    assert [cli(f"{line} {name}").json["proven"] for name in ("optimal", "lookahead", "knuth")] == [True, None, None]
