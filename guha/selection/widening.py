"""Which of a space's literals are true in more categories than a given one."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.engine.layout import ALL, NOTHING, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.language.cedent import CedentSpace

_PAIRS_AT_ONCE = 1 << 16


class Widening:
    """A literal is wider than another if it is true wherever that is, whatever their signs.

    Of two that say the same, such as sex(F) and ¬sex(M), the positive one counts as the wider.
    """

    def __init__(self, matrix: BitMatrix, space: CedentSpace) -> None:
        self._space = space
        self._siblings: dict[Attribute, range] = {}  # their ids
        self._outside: dict[Attribute, bool] = {}
        # A wider literal has a larger breadth: twice its categories, and one more if it is positive.
        self._breadths = np.zeros(len(space.literals) + 1, np.int64)
        self._can_widen = np.zeros(len(space.literals) + 1, np.bool_)
        end = 1
        for attribute, literals in groupby(space.literals, lambda literal: literal.attribute):
            outside = self._outside[attribute] = _has_rows_in_no_category(matrix, attribute)
            every = len(attribute.labels) + outside
            breadths = [
                2 * (every - len(literal.categories)) if literal.negated else 2 * len(literal.categories) + 1
                for literal in literals
            ]
            start, end = end, end + len(breadths)
            self._siblings[attribute], self._breadths[start:end] = range(start, end), breadths
            self._can_widen[start:end] = self._breadths[start:end] < max(breadths)
        self._truths: dict[Attribute, NDArray[np.uint8]] = {}
        self._wider: dict[int, Ints] = {}

    def __bool__(self) -> bool:
        return bool(self._can_widen.any())

    def pairs(self, ids: Ids) -> Iterator[tuple[Ints, Ints]]:
        """In batches, each place in `ids` with each literal that is wider than the one there."""
        places = np.flatnonzero(self._can_widen[ids])
        if not len(places):
            return
        used, which = np.unique(ids[places], return_inverse=True)
        lists = [self._wider_than(number) for number in used.tolist()]
        wider, sizes = np.concatenate(lists), np.array([len(listed) for listed in lists])
        # The pairs are numbered place by place.
        ends, list_ends = sizes[which].cumsum(), sizes.cumsum()[which]
        for start in range(0, ends[-1], _PAIRS_AT_ONCE):
            numbers = np.arange(start, min(start + _PAIRS_AT_ONCE, ends[-1]))
            owners = ends.searchsorted(numbers, side="right")
            yield places[owners], wider[list_ends[owners] - ends[owners] + numbers]

    def _wider_than(self, number: int) -> Ints:
        if number not in self._wider:
            attribute = self._space.literals[number - 1].attribute
            siblings, truths = self._siblings[attribute], self._truths_of(attribute)
            broader = np.flatnonzero(self._breadths[siblings.start : siblings.stop] > self._breadths[number])
            lost = truths[number - siblings.start] & ~truths[broader]
            self._wider[number] = siblings.start + broader[~lost.any(axis=1)]
        return self._wider[number]

    def _truths_of(self, attribute: Attribute) -> NDArray[np.uint8]:
        """For each literal of an attribute, a bit for each category in which it is true."""
        if attribute not in self._truths:
            every = len(attribute.labels) + self._outside[attribute]
            masks = []
            for number in self._siblings[attribute]:
                literal = self._space.literals[number - 1]
                mask = sum(1 << category for category in literal.categories)
                masks.append((mask ^ ((1 << every) - 1) * literal.negated).to_bytes(every // 8 + 1))
            self._truths[attribute] = np.frombuffer(b"".join(masks), np.uint8).reshape(len(masks), -1)
        return self._truths[attribute]


def _has_rows_in_no_category(matrix: BitMatrix, attribute: Attribute) -> bool:
    """Under `missing: ignore` there are such rows, and negative literals alone are true in them."""
    first = matrix.first[attribute]
    strings = len(attribute.labels) + (matrix.unknown[attribute] != NOTHING)
    return bool(matrix.margins[first : first + strings].sum() < matrix.margins[ALL])
