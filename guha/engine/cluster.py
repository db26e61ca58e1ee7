"""Running a search's units on the workers of a Dask scheduler."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from threading import Event, Lock
from typing import Any, Generic
from uuid import uuid4

from distributed import Client, KilledWorker

from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Search, Threshold
from guha.engine.serialization import Broadcast, Reply, SerializedSearch, do_unit
from guha.engine.units import Unit
from guha.engine.workers import Checkpoint, Judged, LocalWorker, WorkerPool
from guha.errors import ClusterError

CONNECT_SECONDS = 5
WAIT_FOR_WORKER_SECONDS = 30
_UNIT_SECONDS = 0.2, 2.0
# While one unit's rules are on their way back, the worker's thread has the next.
_UNITS_FOR_EACH_THREAD, _MOST_UNITS_AT_ONCE = 2, 2048


class Cluster:
    """A scheduler for the length of one task. Closing it takes the task's data off the workers."""

    def __init__(self, scheduler: Any) -> None:
        self._closing = ExitStack()
        self._client = scheduler if isinstance(scheduler, Client) else self._connect(scheduler)
        self._strings: dict[BitMatrix, str] = {}

    def close(self) -> None:
        self._closing.close()

    @contextmanager
    def workers(
        self, search: Search, judge: Callable[[Candidates], Judged], threshold: Threshold
    ) -> Iterator[WorkerPool[Judged]]:
        size = min(_UNITS_FOR_EACH_THREAD * self._count_threads(), _MOST_UNITS_AT_ONCE)
        if (matrix := search.matrix) not in self._strings:
            self._strings[matrix] = self._closing.enter_context(self._on_workers(matrix.bit_strings))
        serialized, local_lock = SerializedSearch(search, judge, self._strings[matrix]), Lock()

        def do_locally(unit: Unit, checkpoint: Checkpoint) -> Generator[Judged, None, int]:
            with local_lock:  # one at a time, since each such unit yields many rules
                worker = LocalWorker(search, judge, threshold)
                yield from worker.do(unit, checkpoint)
                return worker.verified

        with self._on_workers(serialized.content, serialized.packages) as name:
            yield WorkerPool(
                size,
                lambda: RemoteWorker(self._client, name, serialized, threshold, do_locally),
                *_UNIT_SECONDS,
            )

    def _connect(self, address: object) -> Client:
        if not isinstance(address, str) or not address.strip():
            raise ClusterError(f"The scheduler must be an address or a Dask client, not {address!r}.")
        try:
            return self._closing.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise ClusterError(
                f"Cannot reach a Dask scheduler at {address} ({error}). Check that `dask scheduler` runs "
                "there, and give the address that it prints, such as tcp://127.0.0.1:8786."
            ) from None

    def _count_threads(self) -> int:
        with _explained():
            with suppress(TimeoutError):
                self._client.wait_for_workers(1, timeout=WAIT_FOR_WORKER_SECONDS)
            if threads := sum(self._client.nthreads().values()):
                return int(threads)
        raise ClusterError("The Dask scheduler has no workers. Start some with `dask worker ADDRESS`.")

    @contextmanager
    def _on_workers(self, content: object, packages: Iterable[str] = ()) -> Iterator[str]:
        name = f"guha-{uuid4().hex}"
        try:
            with _explained():
                self._client.register_plugin(Broadcast(name, content, packages))
            yield name
        finally:
            with suppress(Exception):  # the scheduler may be gone, and the run's own error matters more
                self._client.unregister_worker_plugin(name)


@dataclass
class RemoteWorker(Generic[Judged]):
    """Has units done by a Dask worker. Dask repeats one whose worker dies, and only its reply counts."""

    _client: Client
    _name: str  # under which the workers hold the search
    _serialized: SerializedSearch
    _threshold: Threshold
    _do_locally: Callable[
        [Unit, Checkpoint], Generator[Judged, None, int]
    ]  # where a reply would be too large
    verified: int = 0

    def do(self, unit: Unit, checkpoint: Checkpoint) -> Iterator[Judged]:
        if reply := self._ask(unit, checkpoint):
            self.verified += reply.verified
            yield from map(self._serialized.open_reply, reply.batches)
        else:
            self.verified += yield from self._do_locally(unit, checkpoint)

    def _ask(self, unit: Unit, checkpoint: Checkpoint) -> Reply | None:
        checkpoint()
        with _explained():
            future, finished = (
                self._client.submit(do_unit, self._name, unit, self._threshold.bounds, pure=False),
                Event(),
            )
            try:
                future.add_done_callback(lambda _: finished.set())
                while not finished.wait(0.2):
                    checkpoint()
                reply: Reply | None = future.result()
                return reply
            finally:
                future.release()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise ClusterError(
            "Several Dask workers died on one unit of the search. See their logs; they may lack memory."
        ) from None
    except ImportError as error:
        raise ClusterError(f"A Dask worker cannot load the task: {error}. Install that there.") from None
    except (OSError, CancelledError) as error:
        raise ClusterError(f"The Dask scheduler was lost before the search ended: {error}") from None
