"""Cutting the search into work units.

A unit is a stretch of the walk between two positions. Their outputs, joined in order, are the same
wherever the cuts fall, so units can be sized by the clock without changing the result.
"""

from typing import NamedTuple

import numpy as np

from guha.engine.layout import Floats, Ints


class Position(NamedTuple):
    """A point of the walk: a context, and the positions of a cedent's first two literals."""

    context: int
    first: int = 0
    second: int = 0


class Unit(NamedTuple):
    start: Position
    stop: Position
    share: float  # of the estimated work


class Cutter:
    """Hands out consecutive units. The work is only estimated, from the rows and the literals left."""

    def __init__(self, context_rows: Ints, supports: Ints, length: int, most_contexts: int) -> None:
        later = np.arange(len(supports), 0, -1, dtype=np.float64)
        self._contexts = _cumulative(context_rows.astype(np.float64) + 1)
        self._literals = _cumulative((supports + 1.0) * later ** min(length - 1, 2))
        self._length = length
        self._most_contexts = most_contexts
        self._position = Position(0)
        self.done = 0.0

    def cut(self, share: float) -> Unit | None:
        """The next unit, with about this share of all the work."""
        start, began = self._position, self.done
        while self._position == start:
            if start.context == len(self._contexts) - 1:
                return None
            self.done += share
            self._position = max(start, self._locate(self.done, share))
        if self._position.context > start.context + self._most_contexts:
            self._position = Position(start.context + self._most_contexts)
            self.done = float(self._contexts[self._position.context])
        return Unit(start, self._position, min(self.done, 1.0) - began)

    def _locate(self, fraction: float, share: float) -> Position:
        """A cut falls inside a context, or a first literal's branch, only if that is larger than a unit."""
        if fraction >= 1:
            return Position(len(self._contexts) - 1)
        context, within, size = _find(self._contexts, fraction)
        if size <= share:
            return Position(context)
        first, within, branch = _find(self._literals, within)
        if size * branch <= share or self._length < 3:
            return Position(context, first)
        later = self._literals[first + 1]
        return Position(context, first, _find(self._literals, later + within * (1 - later))[0])


def _cumulative(weights: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(weights) / weights.sum()])


def _find(cumulative: Floats, fraction: float) -> tuple[int, float, float]:
    """The item in which a fraction of the whole falls, how far into it, and the item's own share."""
    item = min(int(cumulative.searchsorted(fraction, side="right")), len(cumulative) - 1) - 1
    size = float(cumulative[item + 1] - cumulative[item])
    return item, (fraction - cumulative[item]) / size if size else 0.0, size
