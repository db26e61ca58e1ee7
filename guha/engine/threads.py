"""Running a search's units on threads."""

import os
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from threading import Event, Lock
from typing import Generic, TypeVar

from guha.engine.search import Candidates, Search, Walker
from guha.engine.units import Position, Unit
from guha.errors import LimitError

Kept = TypeVar("Kept")

_SECONDS_BETWEEN_REPORTS = 0.1
# A unit should be long enough to hide its overhead, and short enough for the threads to finish together.
_SHORTEST_UNIT_SECONDS, _LONGEST_UNIT_SECONDS = 0.004, 0.25


def available_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Runner:
    """Runs the searches of one task, within its limit on time."""

    threads: int = field(default_factory=available_threads)
    seconds: float | None = None
    progress: Callable[[float], None] | None = None  # told the estimated share of the task that is done
    verified: int = 0  # tables counted so far
    _began: float = field(default_factory=time.monotonic)

    def run(
        self,
        search: Search,
        judge: Callable[[Candidates], Kept],
        stage: tuple[float, float] = (0.0, 1.0),
        keep: Callable[[Kept], Kept] = lambda judged: judged,
    ) -> list[Kept]:
        """What `keep` keeps of what `judge` makes of each batch, in the order of the walk.

        Both are called from several threads. `judge` runs beside the walk, perhaps in another process, so
        whatever has to see every batch belongs in `keep`. `stage` is this search's part of the progress.
        """
        if len(search.targets.true) == 0 or len(search.scope.rows) == 0:
            return []
        job = _Job(search, lambda batch: keep(judge(batch)), self.threads, self.check_time)
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                pending = {pool.submit(job.work) for _ in range(self.threads)}
                while pending:
                    finished, pending = wait(pending, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
                    self.verified += sum(worker.result() for worker in finished)
                    if self.progress:
                        self.progress(stage[0] + job.done * (stage[1] - stage[0]))
            finally:
                job.cancelled.set()
        return [kept for start in sorted(job.kept) for kept in job.kept[start]]

    def aside(self) -> "Runner":
        """A runner on the same clock for work that is no part of the progress or of the tables verified."""
        return replace(self, progress=None)

    def check_time(self) -> None:
        if self.seconds is not None and time.monotonic() - self._began > self.seconds:
            raise LimitError(
                f"the search was not finished after {self.seconds:g} seconds, so no rules are given. "
                "Raise this limit or `base`, or shorten the cedents.",
                at=("limits", "seconds"),
            )


class _CancelledError(Exception):
    pass


class _Job(Generic[Kept]):
    def __init__(
        self, search: Search, keep: Callable[[Candidates], Kept], threads: int, check_time: Callable[[], None]
    ) -> None:
        self._search, self._keep, self._threads, self._check_time = search, keep, threads, check_time
        self._cutter = search.cutter()
        self._lock = Lock()
        self.cancelled = Event()
        self.kept: dict[Position, list[Kept]] = {}
        self.done = 0.0

    def work(self) -> int:
        """Take units until none is left. Gives the number of tables counted."""
        walker, share, began = Walker(self._search), 1 / (128 * self._threads), time.monotonic()
        while unit := self._next_unit(share):
            started = time.monotonic()
            kept = [self._keep(batch) for batch in walker.walk(unit, self._checkpoint)]
            now = time.monotonic()
            wanted = min(max((now - began) / 16, _SHORTEST_UNIT_SECONDS), _LONGEST_UNIT_SECONDS)
            share = unit.share * min(wanted / max(now - started, 1e-6), 4)
            with self._lock:
                self.kept[unit.start] = kept
                self.done += unit.share
        return walker.verified

    def _next_unit(self, share: float) -> Unit | None:
        with self._lock:
            # Units shrink towards the end, where a large one would leave the other threads idle.
            largest = max(min(1 - self._cutter.done, 0.5), 0.02) / (3 * self._threads)
            return self._cutter.cut(min(max(share, 1e-6), largest))

    def _checkpoint(self) -> None:
        if self.cancelled.is_set():
            raise _CancelledError
        self._check_time()
