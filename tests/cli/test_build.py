import io
import sys
import time
from pathlib import Path

import pytest

import knuthstudy
from knuthstudy.cli import progress
from knuthstudy.cli.summary import print_summary
from knuthstudy.run import Run


def test_build_writes_the_default_file_and_stats_repeats_its_summary(cli):
    built = cli("build")
    assert (built.status, built.err) == (0, "")
    assert all(text in built.out for text in ("1122", "5,801", "4.4761", "█", "outputs/knuth-4x6.parquet"))
    assert "\x1b" not in built.out and "config" not in built.out.lower()
    assert [str(path) for path in Path("outputs").iterdir()] == ["outputs/knuth-4x6.parquet"]
    assert cli("stats").out == built.out


def test_json_is_one_object_with_the_effort(cli):
    built = cli("build --json --out", "a [b]/é.parquet").json
    expected = {"codes": 1296, "nodes": 1378, "first": "1122", "total_guesses": 5801, "max_guesses": 5}
    assert built.items() >= (expected | {"mean_guesses": 5801 / 1296, "histogram": [1, 6, 62, 533, 694]}).items()
    assert built["probes_evaluated"] > 0 and cli("build --pegs 5 --json").json["probes_excluded"] > 0
    assert cli("stats --json", "a [b]/é.parquet").json.items() <= built.items()


def test_the_summary_names_the_config_that_was_used(cli):
    Path("config.toml").write_text("pegs = 2")
    Path("other.toml").write_text("pegs = 3")
    assert "Config       config.toml" in cli("build").out
    assert [cli(f"build --json {flag}").json["pegs"] for flag in ("", "--config other.toml", "--no-config")] == [
        2,
        3,
        4,
    ]


def test_every_option_reaches_the_search(cli):
    options = "--pegs 5 --symbols RGBYOPW --no-repeats --strategy entropy --first gbryo --pool-only"
    built = cli(f"build {options} --jobs 1 --no-shortcuts --out t --json").json
    tree = knuthstudy.build(5, symbols="RGBYOPW", no_repeats=True, strategy="entropy", first="GBRYO", pool_only=True)
    assert knuthstudy.load("t").frame.equals(tree.frame)
    assert built["probes_evaluated"] > tree.effort["probes_evaluated"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--pegs 11", "1 to 10"),
        ("--colors 36", "2 to 35"),
        ("--pegs 10 --colors 10", "2^28"),
        ("--pegs four", "--pegs"),
        ("--peg 4", "--pegs"),
        ("--first 112", "112"),
        ("--symbols RGBr", "twice"),
        ("--strategy best", "most-parts"),
        ("--max-guesses 5", "optimal"),
        ("--jobs 0", "jobs"),
        ("--out .", "folder"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(cli, options, words):
    assert words in cli(f"build {options}").refusal
    assert not list(Path().iterdir())


class Terminal(io.StringIO):
    def isatty(self):
        return True


def wait_for(text, screen):
    deadline = time.monotonic() + 30
    while text not in screen.getvalue():
        assert time.monotonic() < deadline, screen.getvalue()
        time.sleep(0.01)


def test_a_terminal_shows_a_spinner_then_a_bar_and_gets_its_cursor_back(monkeypatch):
    screen = Terminal()
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with pytest.raises(KeyboardInterrupt), progress.watched(Run()) as run:
        run.watcher.begin("[b]Searching", None)
        with run.watcher.compiling():
            wait_for("Compiling", screen)
        run.watcher.progress(0.25)
        wait_for("25%", screen)
        run.watcher.note("Resuming [red].")
        raise KeyboardInterrupt
    assert all(text in screen.getvalue() for text in ("[b]Searching", "━", "Resuming [red].", "\x1b[?25h"))


def test_a_pipe_gets_the_notes_and_a_plain_line_now_and_then(monkeypatch):
    monkeypatch.setattr(sys, "stderr", log := io.StringIO())
    monkeypatch.setattr(progress, "FIRST_LOG_SECONDS", 0)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    with progress.watched(Run()) as run:
        wait_for("Searching: 0:00:0", log)
        run.watcher.note("Resuming.")
        run.watcher.progress(0.25)
        wait_for("Searching: 25% done", log)
    assert "Resuming." in log.getvalue() and log.getvalue().replace("\n", "").isprintable()


def test_the_time_left_comes_from_the_work_done_since_resuming(monkeypatch):
    monkeypatch.setattr(progress, "monotonic", lambda: 0)
    status = progress.Status(None)
    status.progress(0.5)
    monkeypatch.setattr(progress, "monotonic", lambda: 40)
    status.progress(0.6)
    assert str(status) == "Searching: 60% done, 0:00:40 spent, about 0:02:40 left"


@pytest.mark.parametrize(("limit", "ending"), [(None, ""), (100, ", 0:01:00 to the limit")])
def test_an_exact_search_shows_its_bounds_and_no_share(monkeypatch, limit, ending):
    monkeypatch.setattr(progress, "monotonic", lambda: 0)
    status = progress.Status(limit)
    status.progress(0.1)
    status.bounds(None, 4900)
    monkeypatch.setattr(progress, "monotonic", lambda: 40)
    status.progress(0.9)
    assert str(status) == "Searching: no tree yet, proven bound 4,900, 0:00:40 spent" + ending
    status.bounds(5000, 4900)
    assert str(status) == "Searching: best total 5,000, proven bound 4,900, gap 100 (2.00%), 0:00:40 spent" + ending


def test_each_first_probe_has_its_total_or_its_bound(knuth_tree, capsys):
    rows = [("1123", 5625, 5625), ("1234", None, None), ("1111", None, 5900)]
    knuth_tree.effort["first_probes"] = [dict(zip(("probe", "total", "lower_bound"), row, strict=True)) for row in rows]
    print_summary(knuth_tree, Path("tree.parquet"))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"1123 5,625", "1234 none within the cap", "1111 at least 5,900"} <= set(lines)


@pytest.mark.parametrize("out", ["-", "new/", "s3://bucket/tree", "config.toml", "config.toml/tree"])
def test_a_dry_run_refuses_the_outputs_that_a_build_does(cli, out):
    Path("config.toml").write_text("pegs = 2")
    assert cli("build --dry-run --out", out).refusal == cli("build --out", out).refusal
    assert [*Path().iterdir()] == [Path("config.toml")]
