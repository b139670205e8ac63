"""Complete Mastermind strategy trees: build them, save them, query them."""

lazy from knuthstudy.errors import BadInput, NoAnswer, NoTree
lazy from knuthstudy.formats.comparison import diff
lazy from knuthstudy.formats.readers import import_text
lazy from knuthstudy.formats.writers import export_file, export_text
lazy from knuthstudy.play.assistant import assist, next_probe, review
lazy from knuthstudy.play.contradiction import NoCodeFits
lazy from knuthstudy.play.scores import openings, score, score_all
lazy from knuthstudy.play.setter import new_game
lazy from knuthstudy.rules.strategy import Cost
lazy from knuthstudy.solver.build import build
lazy from knuthstudy.solver.confirm import confirm
lazy from knuthstudy.solver.estimate import estimate
lazy from knuthstudy.solver.precompile import compile_kernels
lazy from knuthstudy.study.claims import reproduce
lazy from knuthstudy.study.study import run_study
lazy from knuthstudy.tree.tree import Tree, load
lazy from knuthstudy.version import __version__ as __version__

__all__ = [
    "BadInput",
    "Cost",
    "NoAnswer",
    "NoCodeFits",
    "NoTree",
    "Tree",
    "assist",
    "build",
    "compile_kernels",
    "confirm",
    "diff",
    "estimate",
    "export_file",
    "export_text",
    "import_text",
    "load",
    "new_game",
    "next_probe",
    "openings",
    "reproduce",
    "review",
    "run_study",
    "score",
    "score_all",
]
