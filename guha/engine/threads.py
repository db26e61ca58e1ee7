"""Running a search: a thread for each worker takes units until none is left."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from threading import Event, Lock
from typing import TYPE_CHECKING, Generic, TypeVar

from guha.engine.search import Candidates, Search, Threshold
from guha.engine.units import Position, Unit
from guha.engine.workers import Checkpoint, LocalWorker, WorkerPool
from guha.errors import ClusterError, LimitError

if TYPE_CHECKING:
    from guha.engine.cluster import Cluster

Kept = TypeVar("Kept")
Stage = tuple[float, float]  # a search's stretch of the task's progress, which runs from 0 to 1

_SECONDS_BETWEEN_REPORTS = 0.1
_BRIEF_SECONDS = 0.02


def available_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Runner:
    """Runs the searches of one task, within its limit on time."""

    threads: int = field(default_factory=available_threads)
    seconds: float | None = None
    progress: Callable[[float], None] | None = None  # told the estimated share of the task that is done
    cluster: "Cluster | None" = None  # does the searches in place of the threads
    verified: int = 0  # tables counted so far
    _began: float = field(default_factory=time.monotonic)

    def run(
        self,
        search: Search,
        judge: Callable[[Candidates], Kept],
        keep: Callable[[Kept], Kept] = lambda judged: judged,
        threshold: Threshold | None = None,
        stage: Stage = (0.0, 1.0),
    ) -> list[Kept]:
        """What `keep` keeps of what `judge` makes of each batch, in the order of the walk.

        Both are called from several threads. `judge` runs beside the walk, perhaps in another process, so
        whatever has to see every batch, or raises the threshold, belongs in `keep`.
        """
        if len(search.targets.true) == 0 or len(search.scope.rows) == 0:
            return []
        opened = self._workers(search, judge, threshold or Threshold(rises=False))
        with opened as workers, ThreadPoolExecutor(workers.size) as pool:
            job = _Job(search, workers, keep, self.check_time)
            try:
                pending = {pool.submit(job.work) for _ in range(workers.size)}
                while pending:
                    finished, pending = wait(pending, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
                    self.verified += sum(worker.result() for worker in finished)
                    if self.progress:
                        self.progress(stage[0] + job.done * (stage[1] - stage[0]))
            finally:
                job.cancelled.set()
        return [kept for start in sorted(job.kept) for kept in job.kept[start]]

    def _workers(
        self, search: Search, judge: Callable[[Candidates], Kept], threshold: Threshold
    ) -> AbstractContextManager[WorkerPool[Kept]]:
        if self.cluster:
            return self.cluster.workers(search, judge, threshold)
        return nullcontext(WorkerPool(self.threads, lambda: LocalWorker(search, judge, threshold)))

    def for_stage(self, start: float, end: float) -> "Runner":
        """A runner on the same clock, whose progress fills only this stretch of the task's."""
        report = self.progress
        return replace(self, progress=report and (lambda done: report(start + done * (end - start))))

    def aside(self) -> "Runner":
        """A local runner on the same clock, for work outside the progress and the tables verified."""
        return replace(self, progress=None, cluster=None)

    def check_time(self) -> None:
        if self.seconds is not None and time.monotonic() - self._began > self.seconds:
            raise LimitError(
                f"the search was not finished after {self.seconds:g} s, so no rules are given. "
                "Raise this limit or `base`, or shorten the cedents.",
                at=("limits", "seconds"),
            )


@contextmanager
def start_runner(
    threads: int, seconds: float | None, progress: Callable[[float], None] | None, scheduler: object = None
) -> Iterator[Runner]:
    """A runner on local threads or, given an address or a client, on a Dask scheduler's workers."""
    if scheduler is None:
        yield Runner(threads, seconds, progress)
        return
    if find_spec("distributed") is None:
        raise ClusterError('A scheduler needs Dask. In your clone of guha, run: pip install ".[dask]"')
    from guha.engine.cluster import Cluster

    with closing(Cluster(scheduler)) as cluster:
        yield Runner(threads, seconds, progress, cluster)


class _CancelledError(Exception):
    pass


class _Job(Generic[Kept]):
    def __init__(
        self, search: Search, workers: WorkerPool[Kept], keep: Callable[[Kept], Kept], check_time: Checkpoint
    ) -> None:
        self._workers, self._keep, self._check_time = workers, keep, check_time
        self._cutter = search.cutter()
        self._lock = Lock()
        self.cancelled = Event()
        self.kept: dict[Position, list[Kept]] = {}
        self.done = 0.0

    def work(self) -> int:
        """Take units until none is left. Gives the number of tables counted."""
        workers = self._workers
        worker, share, began = workers.new_worker(), 1 / (128 * workers.size), time.monotonic()
        while unit := self._next_unit(share, time.monotonic() - began):
            started = time.monotonic()
            kept = [self._keep(judged) for judged in worker.do(unit, self._checkpoint)]
            now = time.monotonic()
            wanted = min(max((now - began) / 16, workers.shortest_unit_seconds), workers.longest_unit_seconds)
            share = unit.share * min(wanted / max(now - started, 1e-6), 4)
            with self._lock:
                self.kept[unit.start] = kept
                self.done += unit.share
        return worker.verified

    def _next_unit(self, share: float, age: float) -> Unit | None:
        with self._lock:
            # Units shrink towards the end, where a large one would leave the other threads idle.
            # In a brief search the smallest would be all overhead.
            end = 0.02 if age > _BRIEF_SECONDS else 0.1
            largest = max(min(1 - self._cutter.done, 0.5), end) / (3 * self._workers.size)
            return self._cutter.cut(min(max(share, 1e-6), largest))

    def _checkpoint(self) -> None:
        if self.cancelled.is_set():
            raise _CancelledError
        self._check_time()
