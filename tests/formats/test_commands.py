import json
import shlex
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest


@pytest.fixture
def saved(cli, naive_tree):
    naive_tree(3, "1234").save("outputs/knuth-3x4.parquet")
    naive_tree(3, "1234", pool_only=True).save("mine.parquet")
    return "outputs/knuth-3x4.parquet"


@pytest.mark.parametrize("format", ["knuth", "games"])
def test_export_and_import_through_a_file_and_a_pipe(cli, saved, format):
    printed = cli(f"export --pegs 3 --colors 4 --format {format}")
    assert printed.err == f"Read {saved}.\n"
    assert cli(f"export {saved} --format {format} --out tree.txt").out == ""
    assert Path("tree.txt").read_text() == printed.out
    for source in ("tree.txt", "-"):
        imported = cli(f"import {source} --format {format} --pegs 3 --colors 4 --out t.parquet", stdin=printed.out)
        assert "imported" in imported.out
        compared = cli(f"diff {saved} t.parquet")
        assert (compared.status, compared.out.splitlines()[-1]) == (0, "A and B are the same strategy.")


def test_a_faulty_text_is_named_with_its_line_and_replaces_nothing(cli, saved):
    before = Path(saved).read_bytes()
    Path("tree.txt").write_text("\n64 (112: \x1b")
    refusal = cli(f"import tree.txt --format knuth --pegs 3 --colors 4 --out {saved}").refusal
    assert refusal.startswith("tree.txt, line 2: expected a count, but found '\\x1b'")
    assert Path(saved).read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import gone.txt --format games --out t.parquet", "Cannot read gone.txt"),
        ("import outputs --format games --out t.parquet", "Cannot read outputs"),
        ("import mine.parquet --format games --out t.parquet", "needs no importing"),
        ("import mine.parquet --format games --out ./mine.parquet", "is the file being read"),
        ("import mine.parquet --format dot --out t.parquet", "Choose from: knuth, games, json."),
        ("export mine.parquet", "--format"),
        ("export mine.parquet --format knuth --depth 2", "Use --depth with dot or json"),
        ("diff mine.parquet gone.parquet", "There is no file gone.parquet"),
    ],
)
def test_bad_input_is_refused(cli, saved, line, message):
    assert message in cli(line).refusal


def test_diff_exits_with_1_and_shows_both_probes(cli, saved):
    shown, found = cli(f"diff {saved} mine.parquet"), json.loads(cli(f"diff {saved} mine.parquet --json").out)
    fork = found["forks"][0]
    lines = [line.split() for line in shown.out.splitlines()]
    assert (shown.status, found["same"]) == (1, False)
    assert f"The trees differ at {found['fork_count']} states." in shown.out
    assert ["B", fork["b"]["probe"], *(str(fork["b"][key]) for key in list(fork["b"])[2:])] in lines


@pytest.mark.parametrize("out", ["mine.parquet", "config.toml", "folder/", "s3://bucket/tree.txt"])
def test_export_spoils_no_tree_or_config_and_makes_no_folder(cli, saved, out):
    Path("config.toml").write_text("pegs = 3\ncolors = 4\n")
    before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
    assert f"{out}: " in cli(f"export --format games --out {out}").refusal
    assert {path: path.is_file() and path.read_bytes() for path in Path().iterdir()} == before


def shell(command, line):
    done = subprocess.run(["sh", "-c", f"{shlex.join(command)} {line}"], capture_output=True, text=True)
    return done.returncode, done.stderr


def test_export_appends_to_standard_output_and_import_keeps_its_input(cli, saved, command):
    Path("log").write_text("# earlier\n")
    assert shell(command, f"export {saved} --format games --out /dev/stdout >> log")[0] == 0
    assert Path("log").read_text() == (text := "# earlier\n" + cli(f"export {saved} --format games --out -").out)
    for ending, message in [("log < log", "the file being read"), ("t <&-", "is closed"), ("- < log", "needs a file")]:
        status, err = shell(command, f"import - --format games --pegs 3 --colors 4 --out {ending}")
        assert (status, message in err, Path("log").read_text()) == (2, True, text)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_an_import_that_waits_for_its_input(command, number, status):
    line = [*command, "import", "-", "--format", "games", "--out", "t"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # the tests may run where it is ignored
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, preexec_fn=heed) as process:
        process.stdin.write(b"\n" * 2**20)  # more than a pipe holds, so this returns only once it is being read
        time.sleep(0.2)
        process.send_signal(number)
        assert process.wait(30) == status
    assert not list(Path().iterdir())


def test_diff_names_a_renaming_and_still_exits_with_1(cli, saved):
    for name in (saved, "mine.parquet"):
        lines = cli(f"export {name} --format games").out.translate(str.maketrans("1234", "4321")).splitlines()
        text = "\n".join(" ".join(code[::-1] for code in line.split()) for line in lines)
        cli("import - --format games --pegs 3 --colors 4 --out renamed", stdin=text)
        shown, count = cli(f"diff {saved} renamed"), json.loads(cli(f"diff {saved} {name} --json").out)["fork_count"]
        assert shown.status == 1
        assert "only by a renaming of colours and an order of positions" in shown.out
        assert "B's colours 1 2 3 4 are A's 4 3 2 1.\n  B's positions 3 2 1 are A's 1 2 3." in shown.out
        assert f"Under this map, they {f'differ at {count} states' if count else 'are the same strategy'}" in shown.out


@pytest.mark.parametrize("symbols", ["3210", "0132"])
@pytest.mark.parametrize("game", ["--pegs 3", "--pegs 3 --no-leading-zero", "--secrets list.txt"])
def test_diff_says_when_only_the_symbols_are_in_another_order(cli, game, symbols):
    Path("list.txt").write_text("001\n002\n013\n122\n303\n")
    cli(f"build {game} --symbols 0123 --out a")
    cli(f"import - --format games {game} --symbols {symbols} --out b", stdin=cli("export a --format games").out)
    status, out, _ = cli("diff a b")
    assert status == 1
    assert out.endswith(
        f"\n\nA and B play the same games. Only their symbols are in another order: 0123 and {symbols}.\n"
    )


def test_diff_matches_symbols_by_name_where_their_order_would_make_another_game(cli):
    for name, symbols, probe in [("a", "012", "10"), ("b", "120", "11")]:
        cli(
            f"import - --format knuth --pegs 2 --no-leading-zero --symbols {symbols} --out {name}", stdin=f"6 ({probe})"
        )
    out = cli("diff a b").out
    assert "012 and 120, and are matched by name.\nThe trees differ at 1 state." in out and "map" not in out
