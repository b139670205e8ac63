"""The commands as a Typer application, and how each kind of ending becomes an exit status."""

import inspect
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Annotated, Any, get_args

import typer

from knuthstudy.cli.options import NAMING_HELP, Options, StrategyOptions, flag, shared_options
from knuthstudy.cli.output import note, print_json
from knuthstudy.errors import BadInput, NoAnswer
from knuthstudy.version import __version__
from knuthstudy.wording import on_command_line

# Each command's module in `commands` and its function there, in the order that --help lists them.
# Only the module of the command that runs is imported.
COMMANDS = {
    "build": "build:build",
    "stats": "queries:stats",
    "verify": "queries:verify",
    "confirm": "confirm:confirm",
    "trace": "queries:trace",
    "sql": "sql:sql",
    "score": "score:score",
    "openings": "score:openings",
    "next": "next:next_probe",
    "review": "next:review",
    "assist": "dialogues:assist",
    "play": "dialogues:play",
    "export": "exchange:export",
    "import": "exchange:import_",
    "diff": "exchange:diff",
    "reproduce": "study:reproduce",
    "study": "study:study",
    "compile": "build:compile_",
}
TAKE_TURNS = ("next", "review", "assist")

FAILED, PIPE_CLOSED = 2, 141


def run(arguments: Sequence[str]) -> int:
    """Carries out a command line and returns its exit status."""
    words = _command_first(list(arguments) or ["--help"])
    name = words.pop(0) if words[0] in COMMANDS else None
    words = _marks_shielded(words) if name in TAKE_TURNS else words
    program = f"knuthstudy {name}" if name else "knuthstudy"
    try:
        with on_command_line(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: note(str(message))
            status = _application(name)(words, prog_name=program, standalone_mode=False)
        sys.stdout.flush()
        return status or 0
    except typer.TyperException as error:
        note(f"{error.format_message()}\nSee `{program} --help`.")
    except NoAnswer as error:
        note(str(error))
        return error.status
    except BadInput as error:
        note(str(error))
    except MemoryError:
        note("The memory ran out. Try a smaller game, or a machine with more memory.")
    except BrokenPipeError, SystemExit:  # Typer and Rich exit with 1 on a closed pipe, and here 1 means "no"
        return PIPE_CLOSED
    except OSError as error:
        note(f"Input or output failed: {error}")
    return FAILED


def _command_first(words: list[str]) -> list[str]:
    """The words with a config option that was typed before the command moved behind it."""
    ahead = 2 if words[0] == "--config" else int(words[0].startswith(("--config=", "--no-config")))
    return words[ahead : ahead + 1] + words[:ahead] + words[ahead + 1 :]


def _marks_shielded(words: list[str]) -> list[str]:
    """The words with a space before each part of a turn that would pass for an option, as `-1`, `-+` or `->` would.

    `--` is part of a reply after a sign, and elsewhere ends the options as usual.
    """
    shielded: list[str] = []
    for word in words:
        follows_turn = bool(shielded) and not shielded[-1].startswith("-")
        ends_options = word == "--" and not (follows_turn and shielded[-1].endswith(tuple("+-=:>")))
        is_mark = re.fullmatch(r"-[-+0-9BW._]*>?|-\s.*", word, re.DOTALL) and not ends_options
        shielded.append(f" {word}" if is_mark and (follows_turn or " " in word) else word)
    return shielded


def _application(only: str | None) -> typer.Typer:
    """The application of one command, or else of them all."""
    app = typer.Typer(add_completion=False, rich_markup_mode="markdown")
    for name in [only] if only else COMMANDS:
        _add_command(app, name, resolve_name(f"knuthstudy.cli.commands.{COMMANDS[name]}"))
    if not only:
        app.callback()(_overview)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"knuthstudy {__version__}")
        raise typer.Exit


def _show_help(context: typer.Context, wanted: bool) -> None:
    if wanted:
        print(context.get_help())
        raise typer.Exit


Version = Annotated[bool, flag("--version", callback=_show_version, help="Show the version.")]
Help = Annotated[bool, flag("--help", "-h", callback=_show_help, is_eager=True, help="Show this message.")]


def _overview(version: Version = False, help: Help = False) -> None:
    """Build the complete strategy tree of a Mastermind game, then query it or play by it.

    A probe is a code that is played as a guess. Start with `knuthstudy build`, then try `knuthstudy trace 3632`.
    """


def _add_command(app: typer.Typer, name: str, function: Callable[..., None]) -> None:
    """Adds the function with its parameter `options` spread out, and with a "no" as JSON if that is asked."""
    own = dict(inspect.signature(function, eval_str=True).parameters)
    wanted = own.pop("options", None)
    groups = get_args(wanted.annotation)[1:] if wanted else ()
    names_file = wanted is not None and wanted.annotation == StrategyOptions
    shared = {key: value for key, value in shared_options(*groups, hidden=names_file).items() if key not in own}

    def command(help: bool, **values: Any) -> None:
        options = Options(**{key: values.pop(key) for key in shared})
        try:
            function(**values, **({"options": options} if wanted else {}))
        except NoAnswer as answer:
            if values.get("as_json"):
                print_json(answer.facts())
            raise

    for key, annotation in (shared | {"help": Help}).items():
        own[key] = inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
    command.__doc__ = function.__doc__
    command.__annotations__ = {key: parameter.annotation for key, parameter in own.items()}
    command.__signature__ = inspect.Signature([*own.values()])  # type: ignore[attr-defined]
    app.command(name, epilog=NAMING_HELP if names_file else None)(command)
