"""What does a search's units: a worker in this process, or a stand-in for one on a cluster."""

from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

from guha.engine.search import Candidates, Search, Threshold
from guha.engine.units import Unit

Judged = TypeVar("Judged", covariant=True)
Checkpoint = Callable[[], None]  # raises when the work should stop


class Worker(Protocol[Judged]):
    """Does units one at a time, in one thread."""

    @property
    def verified(self) -> int: ...

    def do(self, unit: Unit, checkpoint: Checkpoint) -> Iterator[Judged]: ...


class WorkerPool(NamedTuple, Generic[Judged]):
    size: int
    new_worker: Callable[[], Worker[Judged]]
    # A unit should be long enough to hide its overhead, and short enough for the workers to finish together.
    shortest_unit_seconds: float = 0.004
    longest_unit_seconds: float = 0.25


class LocalWorker(Generic[Judged]):
    def __init__(self, search: Search, judge: Callable[[Candidates], Judged], threshold: Threshold) -> None:
        self.threshold, self._counter, self._judge = threshold, search.new_counter(threshold), judge

    @property
    def verified(self) -> int:
        return self._counter.verified

    def do(self, unit: Unit, checkpoint: Checkpoint) -> Iterator[Judged]:
        return map(self._judge, self._counter.walk(unit, checkpoint))
