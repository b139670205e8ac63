"""The options that commands share, and how they combine with the config.

A command takes groups of keywords as options by naming them in the annotation of a parameter `options`.
Every command takes the config options, with that parameter or without.
"""

import json
import shlex
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any
lazy import tomllib

from typer import Argument, Option

from knuthstudy import settings
from knuthstudy.errors import BadInput
from knuthstudy.files import check_not_input, expanded
from knuthstudy.keywords import Keyword, checked, fields
from knuthstudy.rules.game import Rules
from knuthstudy.rules.strategy import Strategy
from knuthstudy.run import Run
from knuthstudy.wording import option
lazy from knuthstudy.tree.file import default_path
lazy from knuthstudy.tree.tree import Tree, load

DEFAULT_CONFIG = Path("config.toml")
MOST_NESTED = 12  # a study needs 7 levels
_PANELS = {settings.GameKeywords: "Game", settings.StrategyKeywords: "Strategy"}
_TREE_HELP = "A tree file. Without it: the one that `build` writes for the game and strategy."
NAMING_HELP = (
    "In place of a file, you can give the options that built it: "
    + ", ".join(f"`{option(key)}`" for key in fields(settings.GameKeywords, settings.StrategyKeywords))
    + ". See `knuthstudy build --help`."
)

flag = partial(Option, metavar=" ")  # or else --help shows `<bool>`, as if the flag took a value
path_option = partial(Option, metavar="FILE", readable=False)  # whoever opens it says what is wrong
Json = Annotated[bool, flag("--json", help="Print one JSON object.")]
TreeArgument = Annotated[Path | None, Argument(metavar="FILE", help=_TREE_HELP, readable=False)]
TreeOption = Annotated[Path | None, path_option("--tree", help=_TREE_HELP)]


def shared_options(*groups: type, hidden: bool) -> dict[str, Any]:
    """Typer's annotation for each keyword of the groups, and for the config options: the arguments of `Options`."""
    annotations: dict[str, Any] = {}
    for group in groups:
        for key, (types, keyword) in fields(group).items():
            flags = "/".join(option(name) for name in (key, keyword.opposite) if name)
            declare = flag if bool in types else partial(Option, metavar=keyword.metavar)
            kind = str if str in types else types[0]
            annotations[key] = Annotated[
                kind | None, declare(flags, help=keyword.help, hidden=hidden, rich_help_panel=_PANELS.get(group))
            ]
    other = "Read settings here, not in ./config.toml."
    return annotations | {
        "config_file": Annotated[Path | None, path_option("--config", help=other, rich_help_panel="Config")],
        "no_config": Annotated[bool | None, flag("--no-config", help="Read no config file.", rich_help_panel="Config")],
    }


class Options:
    """The shared options of one command line, over the config's settings."""

    def __init__(self, config_file: Path | None = None, no_config: bool | None = None, **given: Any) -> None:
        if config_file and no_config:
            raise BadInput("Give either --config or --no-config, not both.")
        self._given = {key: value for key, value in given.items() if value is not None}
        self._config_words = ["--config", str(config_file)] if config_file else ["--no-config"] * bool(no_config)
        self.config_path = config_file or (DEFAULT_CONFIG if not no_config and DEFAULT_CONFIG.is_file() else None)
        if config_file:
            _ = self.config  # a file asked for by name must be sound, even if none of it is needed

    @cached_property
    def config(self) -> dict[str, Any]:
        """The config file's settings, before any option overrides them."""
        return read_config(self.config_path) if self.config_path else {}

    @property
    def inputs(self) -> list[Path | str | None]:
        """The files that the settings are read from, which no command may write over."""
        lists = [self._given.get("secrets"), self.config.get("secrets")]
        return [self.config_path, *(name for name in lists if isinstance(name, str))]

    @cached_property
    def rules(self) -> Rules:
        """The rules that the options and the config describe."""
        colors = {"colors", "symbols"}
        is_whole = "game" in self._given or "secrets" in self._given
        overridden = fields(settings.GameKeywords) if is_whole else colors if colors & {*self._given} else ()
        return self._made(settings.make_rules, settings.GameKeywords, overridden)

    @cached_property
    def strategy(self) -> Strategy:
        """The strategy that the options and the config describe. What is typed drops the keys it cannot use."""
        typed = self._given.get("strategy")
        unused = [*settings.unsuited(Strategy(settings.strategy_named(typed)))] if typed else []
        if self._given.get("ties", "random").strip().lower() != "random":
            unused.append("seed")
        return self._made(partial(settings.make_strategy, self.rules), settings.StrategyKeywords, unused)

    def run(self, strategy: Strategy) -> Run:
        """How to run a search by the strategy. The config's time limit is only for those that take one."""
        return self._made(partial(settings.make_run, strategy), settings.BuildRunKeywords, settings.unsuited(strategy))

    def tree(self, file: Path | None) -> Tree:
        """The tree in the file, or else in the file that `build` writes under these options."""
        if file and self.typed:
            raise BadInput(f"{file} holds its own game and strategy. Give either the file or {shlex.join(self.typed)}.")
        if file is None:
            file = default_path(self.rules, self.strategy)
            if not file.exists():
                raise BadInput(f"There is no {file} yet. Build it with: {self.command('build')}")
        check_not_input("-", file)
        return load(file)

    def take_cap(self, cap: int | None) -> None:
        """Makes a command's own --max-guesses a strategy option too, if the strategy takes it."""
        if cap is not None and "max_guesses" not in settings.unsuited(self.strategy):
            self._given["max_guesses"] = cap
            del self.strategy

    def command(self, *words: str) -> str:
        """The line that runs another command with these options."""
        return shlex.join(["knuthstudy", *words, *self.typed, *self._config_words])

    @property
    def typed(self) -> list[str]:
        """The game and strategy options that were given, as words of a command line."""
        words = []
        for key, (types, keyword) in fields(settings.GameKeywords, settings.StrategyKeywords).items():
            if (value := self._given.get(key)) is not None:
                words += [option(key if value else keyword.opposite)] if bool in types else [option(key), str(value)]
        return words

    def _made[Made](self, make: Callable[..., Made], group: type, overridden: Collection[str]) -> Made:
        """`make` called with the group's options, and with the config's value for each that they leave open."""
        given = {key: self._given[key] for key in fields(group) if key in self._given}
        left = [key for key in fields(group) if key not in given and key not in overridden]
        configured = {key: self.config[key] for key in left if key in self.config}
        try:
            return make(**given | configured)
        except BadInput as error:
            blamed = [key for key in configured if _refusal(make, given | configured | {key: None}) != str(error)]
            if not blamed:
                raise
            listed = ", ".join(f"{key} = {json.dumps(configured[key]):.200}" for key in blamed)
            raise BadInput(f"{error}\n{self.config_path} sets {listed}.") from error


GameOptions = Annotated[Options, settings.GameKeywords]
StrategyOptions = Annotated[Options, settings.GameKeywords, settings.StrategyKeywords]  # these only name a file
AdviceOptions = Annotated[Options, settings.RunKeywords, settings.GameKeywords, settings.StrategyKeywords]
BuildOptions = Annotated[Options, settings.BuildRunKeywords, settings.GameKeywords, settings.StrategyKeywords]
ConfirmOptions = Annotated[Options, settings.ClusterKeywords, settings.GameKeywords, settings.StrategyKeywords]
WorkerOptions = Annotated[Options, settings.WorkerKeywords]


def _refusal(make: Callable[..., object], keywords: dict[str, Any]) -> str | None:
    try:
        make(**keywords)
    except BadInput as error:
        return str(error)
    return None


class ConfigKeywords(settings.GameKeywords, settings.StrategyKeywords, settings.RunKeywords, total=False):
    """Each key but `study` stands for the option of the same name."""

    study: Annotated[dict[str, Any] | None, Keyword("What `knuthstudy study` builds.")]


def read_config(path: Path) -> dict[str, Any]:
    """The settings in a file. Keys may be spelled as the options are, with hyphens."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path, or use --no-config.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8, or use --no-config.") from error
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Fix it, or use --no-config.") from error
    except (RecursionError, ValueError) as error:  # Python's own limits
        raise BadInput(f"{path} nests too deeply, or has too long a number. Fix it, or use --no-config.") from error
    with blaming(path):
        config = checked(_respelled(table, "", MOST_NESTED), ConfigKeywords)
        if isinstance(config.get("secrets"), str):  # a list is found from the config's folder
            config["secrets"] = str(path.parent / expanded(config["secrets"]))
    return config


@contextmanager
def blaming(path: Path | None) -> Iterator[None]:
    """Names the config file in a refusal."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{path}: {error}\nFix it, or use --no-config.") from error


def _respelled(value: Any, name: str, levels: int) -> Any:
    """A key's value with the keys of all its tables spelled as keywords are. Refuses one that no setting could have."""
    if not levels:
        raise BadInput(f"`{name:.60}` nests too deeply.")
    if isinstance(value, int) and value.bit_length() > 64:
        raise BadInput(f"`{name:.60}` has too long a number.")
    if isinstance(value, list):
        return [_respelled(entry, name, levels - 1) for entry in value]
    if not isinstance(value, dict):
        return value
    keys = Counter(key.lower().replace("-", "_") for key in value)
    if len(keys) < len(value):
        raise BadInput(f"`{keys.most_common(1)[0][0]:.60}` is set twice.")
    return {key: _respelled(entry, key, levels - 1) for key, entry in zip(keys, value.values(), strict=True)}
