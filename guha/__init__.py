"""The GUHA method: find every true rule of a stated form in a table."""

from importlib import import_module
from typing import TYPE_CHECKING

from guha.errors import ClusterError, DataError, GuhaError, LimitError, OutputError, PluginError, TaskError

if TYPE_CHECKING:
    from guha.api import mine, run
    from guha.plugins import classes, tails
    from guha.plugins.bounds import Bounds
    from guha.plugins.parameters import Count, Range
    from guha.plugins.quantifier import Direction, Measure, Quantifier, quantifier
    from guha.plugins.tables import CrossTable, Flags, Floats, FourFold, Histogram
    from guha.result import Result, Rule, load

__all__ = [
    "Bounds",
    "ClusterError",
    "Count",
    "CrossTable",
    "DataError",
    "Direction",
    "Flags",
    "Floats",
    "FourFold",
    "GuhaError",
    "Histogram",
    "LimitError",
    "Measure",
    "OutputError",
    "PluginError",
    "Quantifier",
    "Range",
    "Result",
    "Rule",
    "TaskError",
    "classes",
    "load",
    "mine",
    "quantifier",
    "run",
    "tails",
]

# These load on first use, so that `guha --help` waits for neither numba nor polars.
_HOMES = {
    "Bounds": "guha.plugins.bounds",
    "Count": "guha.plugins.parameters",
    "CrossTable": "guha.plugins.tables",
    "Direction": "guha.plugins.quantifier",
    "Flags": "guha.plugins.tables",
    "Floats": "guha.plugins.tables",
    "FourFold": "guha.plugins.tables",
    "Histogram": "guha.plugins.tables",
    "Measure": "guha.plugins.quantifier",
    "Quantifier": "guha.plugins.quantifier",
    "Range": "guha.plugins.parameters",
    "Result": "guha.result",
    "Rule": "guha.result",
    "classes": "guha.plugins.classes",
    "load": "guha.result",
    "mine": "guha.api",
    "quantifier": "guha.plugins.quantifier",
    "run": "guha.api",
    "tails": "guha.plugins.tails",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'guha' has no attribute {name!r}")
    home = import_module(_HOMES[name])
    return home if name in ("classes", "tails") else getattr(home, name)


def __dir__() -> list[str]:
    return __all__
