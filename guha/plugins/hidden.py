"""Reaching an installed package that a user's own file, such as quantifiers.py, hides from `import`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from threading import RLock
from types import ModuleType

_swapping = RLock()
_kept: dict[str | None, dict[str, ModuleType]] = {}  # each hidden package's modules, by its file


def hidden_package(module: str) -> ModuleSpec | None:
    """The package that holds this module, if something else of its name comes first on the path."""
    return _hidden(module, tuple(sys.path))


@contextmanager
def in_sight(module: str) -> Iterator[None]:
    """Meanwhile this module can be imported. Afterwards its package's name is the user's again.

    A hidden package does not stay in `sys.modules`, so cloudpickle sends its code to a worker.
    """
    if not (spec := hidden_package(module)):
        yield
        return
    with _swapping:
        users = _swap(spec.name, _kept.get(spec.origin) or {spec.name: module_from_spec(spec)})
        try:
            if spec.origin not in _kept and spec.loader:
                spec.loader.exec_module(sys.modules[spec.name])
            yield
        finally:
            _kept[spec.origin] = _swap(spec.name, users)


@cache
def _hidden(module: str, search_path: tuple[str, ...]) -> ModuleSpec | None:
    package = module.partition(".")[0]
    homes = [folder for folder in search_path if Path(folder, module.replace(".", "/") + ".py").is_file()]
    if package == module or not homes:
        return None
    first, own = (PathFinder.find_spec(package, folders) for folders in (search_path, homes))
    return own if first and own and first.origin != own.origin else None


def _swap(package: str, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Put these modules in place of those that are loaded under the package's name, and give those."""
    names = [name for name in list(sys.modules) if name.partition(".")[0] == package]
    loaded = {name: sys.modules.pop(name) for name in names}
    sys.modules.update(modules)
    return loaded
