"""Statwright takes a messy table to a defensible answer.

Names load on first use, so that importing the package costs no numeric library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from statwright.core.version import __version__ as __version__
from statwright.verbs.registry import VERBS

if TYPE_CHECKING:
    from statwright.core.errors import StatwrightError as StatwrightError
    from statwright.core.findings import Finding as Finding
    from statwright.core.result import Result as Result
    from statwright.core.result import load as load
    from statwright.table.table import Table as Table
    from statwright.verbs import bayes as bayes
    from statwright.verbs import dist as dist
    from statwright.verbs import power as power
    from statwright.verbs import simulate as simulate
    from statwright.verbs import test as test
    from statwright.verbs.adjust import adjust as adjust
    from statwright.verbs.audit import audit as audit
    from statwright.verbs.clean import clean as clean
    from statwright.verbs.cluster import cluster as cluster
    from statwright.verbs.compare import compare as compare
    from statwright.verbs.correlate import correlate as correlate
    from statwright.verbs.crosstab import crosstab as crosstab
    from statwright.verbs.demo import demo as demo
    from statwright.verbs.describe import describe as describe
    from statwright.verbs.diff import diff as diff
    from statwright.verbs.evaluate import evaluate as evaluate
    from statwright.verbs.forecast import forecast as forecast
    from statwright.verbs.head import head as head
    from statwright.verbs.learn import learn as learn
    from statwright.verbs.missing import missing as missing
    from statwright.verbs.outliers import outliers as outliers
    from statwright.verbs.pivot import pivot as pivot
    from statwright.verbs.plot import plot as plot
    from statwright.verbs.predict import predict as predict
    from statwright.verbs.read import penguins as penguins
    from statwright.verbs.read import read as read
    from statwright.verbs.recipe import Recipe as Recipe
    from statwright.verbs.reduce import reduce as reduce
    from statwright.verbs.regress import regress as regress
    from statwright.verbs.report import combine as combine
    from statwright.verbs.report import report as report
    from statwright.verbs.rules import rules as rules
    from statwright.verbs.sample import sample as sample
    from statwright.verbs.scale import scale as scale
    from statwright.verbs.trend import trend as trend
    from statwright.workbench.commands import open as open
    from statwright.workbench.commands import run as run

# Each public name, and the module that defines it. A module that has no attribute of that name
# is itself the public object: a family of verbs.
_HOMES = {
    "Finding": "core.findings",
    "Recipe": "verbs.recipe",
    "Result": "core.result",
    "StatwrightError": "core.errors",
    "Table": "table.table",
    "combine": "verbs.report",
    "load": "core.result",
    "open": "workbench.commands",
    "penguins": "verbs.read",
    "read": "verbs.read",
    "run": "workbench.commands",
} | {name: f"verbs.{name}" for name, *_ in map(str.split, VERBS)}
# A star import must not hide the built-in open.
__all__ = [name for name in _HOMES if name != "open"]


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'statwright' has no attribute {name!r}")
        module = import_module(f"statwright.{_HOMES[name]}")
        return getattr(module, name, module)
