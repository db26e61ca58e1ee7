"""Where quantifiers come from: installed packages' entry points, and Python files."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib.machinery import SourceFileLoader
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from zlib import crc32

from guha.errors import PluginError
from guha.plugins.calls import describe_failure
from guha.plugins.hidden import in_sight
from guha.plugins.installed import quantifier_entry_points
from guha.plugins.quantifier import Quantifier
from guha.tables import TABLE_KINDS


@dataclass(frozen=True)
class Offer:
    """A quantifier that can be loaded. `kind` is None if only loading will tell."""

    name: str
    kind: str | None
    source: Callable[[], str]  # a function, since reading a package's name takes time
    load: Callable[[], Quantifier]
    installed: bool = False

    @classmethod
    def of(cls, quantifier: Quantifier, source: str) -> "Offer":
        return cls(quantifier.name, quantifier.table.kind, lambda: source, lambda: quantifier)


def installed_offers() -> Iterator[Offer]:
    """An entry point is named after its quantifier and, where need be, its kind of table: `base.cf`."""
    kinds = {table.kind for table in TABLE_KINDS}
    for entry in quantifier_entry_points():
        name, _, suffix = entry.name.partition(".")
        kind = suffix if suffix in kinds else None
        yield Offer(name, kind, partial(_package, entry), partial(_load, entry, name), installed=True)


def file_offers(path: Path) -> list[Offer]:
    """Run a Python file, and offer the quantifiers that it defines or imports."""
    if not path.is_file():
        raise PluginError(f"There is no plugin file {path}.")
    try:
        module = _run(path)
    except (Exception, SystemExit) as error:
        raise PluginError(f"Plugin {path} failed to load: {describe_failure(error, str(path))}.") from error
    quantifiers = [value for value in vars(module).values() if isinstance(value, Quantifier)]
    if not quantifiers:
        raise PluginError(f"Plugin {path} holds no quantifier; decorate a function with @guha.quantifier.")
    return [Offer.of(quantifier, str(path)) for quantifier in quantifiers]


def _run(path: Path) -> ModuleType:
    """The file as a module, which may import those beside it.

    It does not stay in `sys.modules`, so cloudpickle sends its code to a worker, and not just its name.
    """
    name, folder = f"_guha_plugin_{crc32(bytes(path.resolve())):08x}", str(path.resolve().parent)
    module = sys.modules[name] = ModuleType(name)  # dataclasses look their module up
    module.__file__ = str(path)
    if added := folder not in sys.path:
        sys.path.append(folder)
    try:
        # From source every time: cached bytecode can miss an edit made within the same second.
        exec(SourceFileLoader(name, str(path)).source_to_code(path.read_bytes(), str(path)), vars(module))
    finally:
        if added and folder in sys.path:
            sys.path.remove(folder)
        sys.modules.pop(name, None)
    return module


@cache
def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


def _load(entry: EntryPoint, name: str) -> Quantifier:
    try:
        with in_sight(entry.module):
            loaded = entry.load()
    except (Exception, SystemExit) as error:
        problem = f"failed to load: {describe_failure(error, '')}."
        raise PluginError(f"Quantifier {name!r} of package {_package(entry)} {problem}") from error
    if not isinstance(loaded, Quantifier) or loaded.name != name:
        raise PluginError(
            f"The entry point {entry.name!r} of package {_package(entry)} should lead to a function named "
            f"{name} and decorated with @guha.quantifier, but {entry.value} is {loaded!r}."
        )
    return loaded
