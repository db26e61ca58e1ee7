"""What is installed, and so is in a worker process too. A user's own code has to travel there."""

import site
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from inspect import isclass, isfunction, ismodule
from pathlib import Path
from types import ModuleType

from guha.plugins.hidden import hidden_package

GROUP = "guha.quantifiers"


def quantifier_entry_points() -> tuple[EntryPoint, ...]:
    return _scan(tuple(sys.path))


def pickle_by_value(functions: Iterable[object]) -> None:
    """Have cloudpickle send the code of the user's modules that these functions are in or import from.

    It would otherwise send only their names, which a process without the files cannot import.
    """
    if not (cloudpickle := sys.modules.get("cloudpickle")):
        return
    installed = (entry.module for entry in quantifier_entry_points() if not hidden_package(entry.module))
    packages = {"guha", *(module.partition(".")[0] for module in installed)}
    pending, seen = list(functions), set()
    while pending:
        value = pending.pop()
        if isfunction(value) and value.__module__ not in sys.modules:  # from a plugin file
            name, namespace = value.__module__, value.__globals__
        elif (module := _home(value)) and _is_users_own(module, packages):
            cloudpickle.register_pickle_by_value(module)
            name, namespace = module.__name__, vars(module)
        else:
            continue
        if name not in seen:
            seen.add(name)
            pending += namespace.values()


@cache
def _scan(search_path: tuple[str, ...]) -> tuple[EntryPoint, ...]:
    """Reads every installed package's metadata, so it is done once for each module search path."""
    return tuple(entry_points(group=GROUP))


def _home(value: object) -> ModuleType | None:
    if ismodule(value):
        name = value.__name__
    else:
        name = (value if isfunction(value) or isclass(value) else type(value)).__module__
    return sys.modules.get(name)


def _is_users_own(module: ModuleType, packages: set[str]) -> bool:
    if module.__name__ == "__main__":  # which has no file in a notebook
        return True
    file = Path(vars(module).get("__file__") or "")
    if file.suffix != ".py" or module.__name__.partition(".")[0] in packages:
        return False
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return not any(map(file.is_relative_to, libraries))
