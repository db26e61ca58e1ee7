"""The libraries that only some readers need."""

from importlib import import_module
from types import ModuleType

from guha.errors import DataError


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise DataError(
            f'Reading {purpose} needs {module}. In your clone of guha, run: pip install ".[{extra}]"'
        ) from None
