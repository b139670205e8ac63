"""The settings in `config.toml`."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from knuthstudy.errors import BadInput
from knuthstudy.keywords import Keyword, checked
from knuthstudy.rules.game import GameKeywords
from knuthstudy.rules.strategy import StrategyKeywords
from knuthstudy.solver.run import RunKeywords


class ConfigKeywords(GameKeywords, StrategyKeywords, RunKeywords, total=False):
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
    with blaming(path):
        return checked(_respelled(table), ConfigKeywords)


@contextmanager
def blaming(path: Path | None) -> Iterator[None]:
    """Names the config file in a refusal."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{path}: {error}\nFix it, or use --no-config.") from error


def _respelled(value: Any) -> Any:
    """The value with the keys of all its tables spelled as keywords are."""
    if isinstance(value, list):
        return [_respelled(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    keys = [key.lower().replace("-", "_") for key in value]
    if doubled := [key for key in keys if keys.count(key) > 1]:
        raise BadInput(f"`{doubled[0]}` is set twice.")
    return {key: _respelled(entry) for key, entry in zip(keys, value.values(), strict=True)}
