"""The GUHA method: find every true rule of a stated form in a table."""

from importlib import import_module
from typing import TYPE_CHECKING

from guha.errors import DataError, GuhaError, LimitError, OutputError, PluginError, TaskError

if TYPE_CHECKING:
    from guha.plugins.bounds import Bounds

__all__ = [
    "Bounds",
    "DataError",
    "GuhaError",
    "LimitError",
    "OutputError",
    "PluginError",
    "TaskError",
]

# These load on first use, so that `guha --help` waits for neither numba nor polars.
_HOMES = {
    "Bounds": "guha.plugins.bounds",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'guha' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
