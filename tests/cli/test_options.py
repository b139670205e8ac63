import json
import re
import shlex
from pathlib import Path

import pytest

import knuthstudy
from knuthstudy import __version__
from knuthstudy.cli.dispatch import COMMANDS
from knuthstudy.cli.options import Options, read_config
from knuthstudy.errors import NoTree
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.study.plan import make_plan

SHIPPED = Path(__file__).parents[2] / "config.toml"


def test_the_shipped_config_changes_no_default():
    options = Options(config_file=SHIPPED)
    assert (options.rules, options.strategy, options.run(Strategy()).jobs) == (Rules(), Strategy(), None)


def test_the_shipped_config_is_sound_with_its_examples_switched_on(tmp_path):
    text = re.sub(r"^# (?=\w+ = |\[)", "", SHIPPED.read_text(), flags=re.M)
    (tmp_path / "all.toml").write_text(text)
    config = read_config(tmp_path / "all.toml")
    assert (config["first"], len(make_plan(config["study"]).cases)) == ("1123", 7 * 3 + 5)


@pytest.mark.parametrize(
    ("config", "given", "rules"),
    [
        ("pegs = 3\ncolors = 4", {"pegs": 2}, Rules(2, "1234")),
        ("symbols = 'RGB'", {"colors": 4}, Rules(4, "1234")),
        ("colors = 6", {"symbols": "rgb"}, Rules(4, "RGB")),
        ("no-repeats = true", {}, Rules(repeats=False)),
        ("no_repeats = true", {"no_repeats": False}, Rules()),
        ("pegs = 3\ncolors = 6\nno_repeats = true", {"game": "super"}, Rules(5, "12345678")),
        ("game = 'bulls-and-cows'", {"pegs": 3}, Rules(3, "0123456789", False)),
        ("\ufeff# saved on Windows\r\n\r\nPegs = 3\r\n", {}, Rules(3)),
    ],
)
def test_options_override_the_config(tmp_path, config, given, rules):
    (tmp_path / "c.toml").write_bytes(config.encode())
    assert Options(config_file=tmp_path / "c.toml", **given).rules == rules


@pytest.mark.parametrize(
    ("name", "strategy"),
    [
        (None, Strategy("lookahead", "1123", False, 6, 3)),
        ("optimal", Strategy("optimal", "1123", False, 6)),
        ("entropy", Strategy("entropy", "1123")),
    ],
)
def test_another_strategy_drops_the_settings_that_it_cannot_use(tmp_path, name, strategy):
    (tmp_path / "c.toml").write_text("strategy = 'lookahead'\nwidth = 3\nmax_guesses = 6\nfirst = '1123'")
    assert Options(config_file=tmp_path / "c.toml", strategy=name).strategy == strategy


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (b"colours = 6", "There is no key `colours`"),
        (b"[game]\npegs = 4", "`game` must be text in quotes"),
        (b"pegs = '4'", "`pegs` must be a whole number"),
        (b"pegs = 4.0", "`pegs` must be a whole number"),
        (b"pegs = true", "`pegs` must be a whole number"),
        (b"first = 11.22", "`first` must be text in quotes"),
        (b"pool_only = 'yes'", "`pool_only` must be true or false"),
        (b"pool_only = true\npool-only = false", "`pool_only` is set twice"),
        (b"jobs = 0", "jobs"),
        (b"pegs = 40\ncolors = 6", "sets pegs = 40."),
        (b"first = '11'", 'sets first = "11".'),
        (b"strategy = knuth", "line 1"),
        ("pegs = 4".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_config_is_named_with_its_key(cli, config, words):
    Path("config.toml").write_bytes(config)
    message = cli("build").refusal
    assert "config.toml" in message and words in message
    assert "Build it with" in cli("stats --no-config").refusal


def test_the_config_is_not_blamed_for_an_option(cli):
    Path("config.toml").write_text("colors = 6")
    assert "config.toml" not in cli("build --pegs 11").refusal


@pytest.mark.parametrize(("option", "size"), [("--no-config", "4x6"), ("--config c", "2x6"), ("--config=c", "2x6")])
def test_a_config_option_may_come_before_the_command(cli, option, size):
    Path("config.toml").write_text("pegs = 3")
    Path("c").write_text("pegs = 2")
    assert f"knuth-{size}.parquet" in cli(f"{option} stats").refusal


def test_a_config_asked_for_must_exist(cli):
    assert "Cannot read none.toml" in cli("verify tree.parquet --config none.toml").refusal
    assert "not both" in cli("build --config none.toml --no-config").refusal


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_the_config_options(cli, name):
    status, out, _ = cli(f"{name} --help")
    assert status == 0 and "--config" in out and "--no-config" in out
    assert "<bool>" not in out


def test_the_bare_command_lists_the_commands_and_corrects_a_slip(cli):
    overview = cli("").out
    assert all(f" {name} " in overview for name in COMMANDS)
    assert cli("--version") == (0, f"knuthstudy {__version__}\n", "")
    assert "Did you mean 'stats'" in cli("stast").refusal


@pytest.mark.parametrize("options", ["", "--pegs 2 --symbols rgb --no-repeats --first 'g r' --pool-only --no-config"])
def test_a_missing_default_file_names_the_command_that_builds_it(cli, options):
    command = cli(f"stats {options}").refusal.partition("Build it with: knuthstudy ")[2]
    assert shlex.split(command) == ["build", *shlex.split(options)]
    assert cli(command, "--json").json["file"] == cli(f"stats {options} --json").json["file"]


def test_a_file_and_a_game_together_are_refused(cli):
    assert "either the file or --pegs 5" in cli("stats tree.parquet --pegs 5").refusal


def test_the_time_limit_reaches_only_the_exact_searches(cli, monkeypatch):
    limits = []

    def build_tree(rules, strategy, run, *_):
        limits.append(run.time_limit)
        raise NoTree("Out of time.")

    monkeypatch.setattr("knuthstudy.solver.build.build_tree", build_tree)
    assert "knuth takes no --time-limit. Use --strategy optimal or" in cli("build --time-limit 5").refusal
    study = "[study]\nstrategies = [{ strategy = 'optimal', time-limit = '2h' }, 'lookahead']"
    Path("config.toml").write_text(f"strategy = 'optimal'\ntime-limit = 90\n{study}")
    for line in ("build", "build --time-limit 20m", "build --strategy knuth"):
        assert cli(line).status == 3
    assert cli("study --no-report").status == 3
    assert limits == [90, 1200, None, 7200, None]
    unproven = {"reason": "Out of time.", "proven": False, "possible": None}
    assert json.loads(cli("build --json").out) == unproven


def test_a_list_overrides_the_game_of_the_config(cli):
    Path("config.toml").write_text("pegs = 4\ncolors = 6\nno_repeats = true\nblacks_only = true")
    Path("words.txt").write_text("see\nsea\n")
    assert cli("score see sea --secrets words.txt").out == "2 0\n"


def test_a_list_in_a_config_is_beside_the_config(cli):
    Path("game").mkdir()
    Path("game/words.txt").write_text("see\nsea\n")
    Path("game/config.toml").write_text("secrets = 'words.txt'")
    assert cli("score see sea --config game/config.toml").out == "2 0\n"
    assert 'sets secrets = "game/words.txt"' in cli("score see sea --config game/config.toml --pegs 4").refusal


def test_a_list_is_never_written_over(cli):
    Path("words.txt").write_text("see\nsea\n")
    assert "it is the file being read" in cli("build --secrets words.txt --out words.txt").refusal


@pytest.mark.parametrize(
    ("given", "strategy"),
    [
        ({}, Strategy(ties="random", seed=5)),
        ({"seed": 0}, Strategy(ties="random", seed=0)),
        ({"ties": "RANDOM"}, Strategy(ties="random", seed=5)),
        ({"ties": "lowest"}, Strategy(ties="lowest")),
        ({"strategy": "entropy"}, Strategy("entropy", ties="random", seed=5)),
        ({"strategy": "optimal"}, Strategy("optimal")),
    ],
)
def test_typed_options_drop_the_ties_and_seed_that_they_cannot_use(tmp_path, given, strategy):
    (tmp_path / "config.toml").write_text("ties = 'random'\nseed = 5")
    assert Options(config_file=tmp_path / "config.toml", **given).strategy == strategy


def test_the_seed_of_the_config_is_not_that_of_play(cli):
    Path("config.toml").write_text("ties = 'random'\nseed = 5")
    assert cli("play --pegs 2 --secret 12", stdin="12\n").status == 0


def test_no_leading_zero_needs_a_zero(cli):
    assert "as in --symbols 0123456789" in cli("build --no-leading-zero").refusal


ABSURD_CONFIGS = {
    "400 digits": ("time_limit = " + "9" * 400, "`time_limit` has too long a number"),
    "400 digits as text": (f'time_limit = "{"9" * 400}"', "must be a time above zero"),
    "5,000 digits": ("pegs = " + "9" * 5000, "too long a number"),
    "5,000 hexadecimal digits": ("pegs = 0x" + "f" * 5000, "`pegs` has too long a number"),
    "nested lists": ("pegs = " + "[" * 5000 + "]" * 5000, "nests too deeply"),
    "nested tables": ("study" + ".a" * 900 + " = 1", "nests too deeply"),
    "many keys": ("".join(f"key{number} = 1\n" for number in range(30_000)), "no key `key0`"),
}


@pytest.mark.parametrize(("text", "message"), ABSURD_CONFIGS.values(), ids=ABSURD_CONFIGS)
def test_an_absurd_config_gets_a_short_refusal(cli, text, message):
    Path("config.toml").write_text(text)
    refusal = cli("build --strategy optimal").refusal
    assert message in refusal and len(refusal) < 400


def test_a_time_limit_beyond_any_float_is_refused_in_python_too():
    with pytest.raises(knuthstudy.BadInput, match="must be a time above zero"):
        knuthstudy.build(strategy="optimal", time_limit=10**400)
