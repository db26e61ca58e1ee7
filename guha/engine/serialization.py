"""How a search travels to a Dask worker, is done there, and how its rules come back."""

import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import distributed
import numpy as np

from guha.bounds import Bounds
from guha.data.catalog import Catalog
from guha.engine.search import Candidates, Search, Threshold
from guha.engine.units import Unit
from guha.engine.workers import LocalWorker
from guha.errors import ClusterError
from guha.language.cedent import CedentSpace
from guha.plugins.quantifier import Quantifier
from guha.task.common import Origin

# A unit that yields more is done by the client, where the limit on rules sees each batch as it comes.
MOST_REPLY_BYTES = 128 << 20


class Broadcast(distributed.WorkerPlugin):  # type: ignore[misc]
    """Data for every worker. As a plugin it reaches each once, also one that joins or restarts later.

    A worker refuses it unless it has the same Python, the same guha and the same `packages` of quantifiers.
    """

    def __init__(self, name: str, content: Any, packages: Iterable[str] = ()) -> None:
        self.name, self.content = name, content
        self.python, self.engine = sys.version_info[:2], fingerprint("guha")
        self.packages = {package: fingerprint(package) for package in packages}

    def setup(self, worker: distributed.Worker) -> None:
        differs = {
            "Python": self.python != sys.version_info[:2],
            "guha": self.engine != fingerprint("guha"),
            **{f"the package {name!r}": code != fingerprint(name) for name, code in self.packages.items()},
        }
        if others := " and ".join(name for name, is_so in differs.items() if is_so):
            raise ClusterError(
                f"The worker {worker.address} has another version of {others}. "
                "Install this machine's there, and restart the worker."
            )
        self.threads, self.withdrawn = threading.local(), False

    def teardown(self, worker: distributed.Worker) -> None:
        self.withdrawn = True

    def checkpoint(self) -> None:
        if self.withdrawn:
            raise CancelledError


@cache
def fingerprint(package: str) -> str:
    """A hash of a package's modules that is the same on every system, whatever line ends git gave them."""
    module = import_module(package)
    files = {
        path.relative_to(folder).with_suffix("").parts: path
        for folder in getattr(module, "__path__", ())
        for path in Path(folder).rglob("*.py")
    } or {(package,): Path(str(module.__file__))}
    # Editors leave copies beside a module, under names that cannot be imported.
    sources = (files[name].read_bytes() for name in sorted(files) if all(map(str.isidentifier, name)))
    return hashlib.sha256(b"".join(sources).replace(b"\r\n", b"\n")).hexdigest()


class Reply(NamedTuple):
    batches: list[bytes]
    verified: int


class SerializedSearch:
    """A search and its judge, without the table, and without the bit strings that were broadcast before.

    Rules refer to arrays and spaces of cedents that both ends have. Replies name those by their place in
    `_common`, so that they do not travel back, and are the client's own objects again.
    """

    def __init__(self, search: Search, judge: Callable[[Candidates], Any], strings: str) -> None:
        common: dict[int, object] = {}
        sent, sample, homes = search.matrix.bit_strings, search.matrix.sample, set[str]()

        def stand_in(thing: object) -> object:
            if thing is sent or thing is search.pool:
                return strings, np.array(thing[len(sent) :])
            if sample and thing is sample.columns:  # a cluster's name may identify a patient
                return dict.fromkeys(sample.columns)
            if isinstance(thing, np.ndarray | CedentSpace):
                common[id(thing)] = thing
            if isinstance(thing, Quantifier):
                homes.add(thing.function.__module__)
            # Workers need no table, and no path: one made on Windows cannot be unpickled elsewhere.
            return () if isinstance(thing, Catalog | Origin) else None

        file = io.BytesIO()
        pickler = _pickler(file, stand_in)
        pickler.dump((search, judge))
        self._common = list(common.values())
        pickler.dump(self._common)
        self.content = file.getvalue()
        # The user's own modules travel in the content. The others have to be the same on the workers.
        installed = (homes & sys.modules.keys()) - cloudpickle.list_registry_pickle_by_value()
        self.packages = {module.partition(".")[0] for module in installed}

    def open_reply(self, batch: bytes) -> Any:
        return _unpickler(batch, self._common.__getitem__).load()


def do_unit(serialized: str, unit: Unit, threshold: Bounds) -> Reply | None:
    """Runs on a worker. Gives None where the reply would be too large."""
    broadcast = distributed.get_worker().plugins[serialized]
    # A unit that stops midway leaves its worker unfit for the next.
    worker, places = broadcast.threads.__dict__.pop("ready", None) or _unpack(broadcast.content)
    worker.threshold.rise_to(threshold)
    batches, size, before = [], 0, worker.verified
    for judged in worker.do(unit, broadcast.checkpoint):
        file = io.BytesIO()
        _pickler(file, lambda thing: places.get(id(thing), (None,))[0]).dump(judged)
        batches.append(file.getvalue())
        if (size := size + len(batches[-1])) > MOST_REPLY_BYTES:
            return None
    broadcast.threads.ready = worker, places
    return Reply(batches, worker.verified - before)


def _unpack(content: bytes) -> tuple[LocalWorker[Any], dict[int, tuple[int, object]]]:
    def fetch(stand_in: tuple[Any, ...] | dict[str, None]) -> object:
        if not stand_in or isinstance(stand_in, dict):
            return stand_in or None
        name, more = stand_in
        strings = distributed.get_worker().plugins[name].content
        return np.concatenate([strings, more]) if len(more) else strings

    unpickler = _unpickler(content, fetch)
    (search, judge), common = unpickler.load(), unpickler.load()
    return (
        LocalWorker(search, judge, Threshold(rises=False)),
        {id(thing): (place, thing) for place, thing in enumerate(common)},
    )


def _pickler(file: io.BytesIO, stand_in: Callable[[object], object]) -> pickle.Pickler:
    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        persistent_id = staticmethod(stand_in)

    return Pickler(file)


def _unpickler(content: bytes, fetch: Callable[[Any], object]) -> pickle.Unpickler:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, stand_in: Any) -> object:
            return fetch(stand_in)

    return Unpickler(io.BytesIO(content))
