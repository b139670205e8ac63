"""Groups of settings. Each is one TypedDict, from which come its keywords, options, config keys and study keys."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from numbers import Integral, Real
from types import NoneType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from knuthstudy.errors import BadInput

# The values that count as each type of setting, and its name in a message. Any other class stands for itself.
_TYPES: dict[type, tuple[Any, str]] = {
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text in quotes"),
    bool: (bool, "true or false"),
    list: (list | tuple, "a list in [brackets]"),
    Collection: (Collection, "a list in [brackets]"),
    os.PathLike: (os.PathLike, "a path"),
    dict: (Mapping, "a table"),
}


class Keyword(NamedTuple):
    """Annotates a field of a group. `metavar` names its value in the help, and `opposite` switches a flag off."""

    help: str
    metavar: str = ""
    opposite: str = ""


@cache
def fields(*groups: type) -> dict[str, tuple[tuple[type, ...], Keyword]]:
    """Each key of the groups, with the types that it may have and its description."""
    found = {}
    for group in groups:
        for key, hint in get_type_hints(group, include_extras=True).items():
            union, keyword = get_args(hint)
            types = [get_origin(member) or member for member in get_args(union)]
            found[key] = tuple(kind for kind in types if kind is not NoneType), keyword
    return found


def checked(values: Mapping[str, Any], *groups: type) -> dict[str, Any]:
    """The values that are not None. Refuses a key that none of the groups has, and a value of the wrong type."""
    known = fields(*groups)
    for key, value in values.items():
        if key not in known:
            raise BadInput(f"There is no key `{key!s:.60}`. The keys are: {', '.join(known)}.")
        if value is not None:
            check_type(key, value, known[key][0])
    return {key: value for key, value in values.items() if value is not None}


def grouped(values: Mapping[str, Any], *groups: type) -> list[dict[str, Any]]:
    """The checked values, shared out among the groups."""
    given = checked(values, *groups)
    return [{key: value for key, value in given.items() if key in fields(group)} for group in groups]


def check_type(key: str, value: object, types: Sequence[type]) -> None:
    """Refuses a value that has none of the types. True and False are no numbers here, but 1 and 0 do for them."""
    is_truth = type(value).__name__ == "bool"  # Python's or NumPy's
    if bool in types and isinstance(value, Integral) and value in (0, 1):
        return
    classes = tuple(_TYPES[kind][0] if kind in _TYPES else kind for kind in types)
    if not (bool in types if is_truth else isinstance(value, classes)):
        names = " or ".join(_TYPES[kind][1] if kind in _TYPES else f"a {kind.__name__}" for kind in types)
        raise BadInput(f"`{key}` must be {names}, not {value!r:.60}.")


def check_count(name: str, value: int, least: int, most: int) -> None:
    """Refuses a setting that is not a whole number in the range."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        raise BadInput(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
