"""The Python API, with the fields of `Tuning` as further keywords, so that a small game can be run as a large one."""

from dataclasses import replace

import knuthstudy
from knuthstudy.run import Run, Tuning
from knuthstudy.settings import settings_of
from knuthstudy.solver.build import build_tree
from knuthstudy.solver.estimate import estimate_build


def _tuning_from(keywords):
    return Tuning(**{name: keywords.pop(name) for name in Tuning._fields if name in keywords})


def _settings(size, keywords):
    tuning = _tuning_from(keywords)
    rules, strategy, run = settings_of(*size, **keywords)
    return rules, strategy, replace(run, tuning=tuning)


def run(**keywords):
    return Run(tuning=_tuning_from(keywords), **keywords)


def build(*size, **keywords):
    return build_tree(*_settings(size, keywords))


def estimate(*size, **keywords):
    return estimate_build(*_settings(size, keywords))


def assist(turns, **keywords):
    tuning = _tuning_from(keywords)
    assistant = knuthstudy.assist(turns, **keywords)
    assistant.run = replace(assistant.run, tuning=tuning)
    return assistant


def command(setup="", **tuning):
    """A program that is the real command, but for its tuning and some lines that run first."""
    return f"""
import functools, time
from knuthstudy import run, settings
from knuthstudy.cli import app
settings.Run = functools.partial(run.Run, tuning=run.Tuning(**{tuning}))
{setup}
app.main()
"""
