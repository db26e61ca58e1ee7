"""Who does a search's units: threads of this process, or stand-ins for workers elsewhere."""

from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

from guha.engine.search import Candidates, Search, Walker
from guha.engine.units import Unit

Judged = TypeVar("Judged", covariant=True)
Checkpoint = Callable[[], None]  # raises when the work should stop


class Hand(Protocol[Judged]):
    """Does units one at a time, in one thread."""

    @property
    def verified(self) -> int: ...

    def do(self, unit: Unit, checkpoint: Checkpoint) -> Iterator[Judged]: ...


class Crew(NamedTuple, Generic[Judged]):
    size: int
    hire: Callable[[], Hand[Judged]]
    # A unit should be long enough to hide its overhead, and short enough for the hands to finish together.
    shortest_unit_seconds: float = 0.004
    longest_unit_seconds: float = 0.25


class LocalHand(Generic[Judged]):
    def __init__(self, search: Search, judge: Callable[[Candidates], Judged]) -> None:
        self._walker, self._judge = Walker(search), judge

    @property
    def verified(self) -> int:
        return self._walker.verified

    def do(self, unit: Unit, checkpoint: Checkpoint) -> Iterator[Judged]:
        return map(self._judge, self._walker.walk(unit, checkpoint))
