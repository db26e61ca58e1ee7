"""The sets of categories that each type of coefficient generates."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import combinations
from math import comb
from typing import NamedTuple

from guha.data.attribute import Attribute

Coefficient = tuple[int, ...]


class CoefficientType(NamedTuple):
    """Both functions take the number of categories and one length."""

    how_many: Callable[[int, int], int]
    generate: Callable[[int, int], Iterable[Iterable[int]]]
    needs_order: bool = True


TYPES = {
    "subset": CoefficientType(comb, lambda k, j: combinations(range(k), j), needs_order=False),
    "sequence": CoefficientType(
        lambda k, j: k - j + 1, lambda k, j: (range(first, first + j) for first in range(k - j + 1))
    ),
    "cyclic": CoefficientType(
        lambda k, j: k, lambda k, j: ([(first + step) % k for step in range(j)] for first in range(k))
    ),
    "left_cut": CoefficientType(lambda k, j: 1, lambda k, j: [range(j)]),
    "right_cut": CoefficientType(lambda k, j: 1, lambda k, j: [range(k - j, k)]),
    "cuts": CoefficientType(lambda k, j: min(k, 2), lambda k, j: {range(j), range(k - j, k)}),
}


class Generated:
    """The coefficients of one type over a number of categories. They are listed only when asked for."""

    def __init__(self, kind: str, attribute: Attribute, least: int, most: int) -> None:
        self._type = TYPES[kind]
        categories = self._categories = (
            attribute.scale_size if self._type.needs_order else len(attribute.labels)
        )
        # A category outside the order has no neighbours, but may stand alone.
        self._apart = [(category,) for category in range(categories, len(attribute.labels)) if least == 1]
        # The set of all categories says nothing, and is made only where there is no other.
        longest = categories - 1 if categories > 1 else categories
        self.lengths = range(least, min(most, longest) + 1)

    def sizes(self) -> Iterator[tuple[int, int]]:
        """Each length, and how many coefficients have it."""
        return (
            (length, self._type.how_many(self._categories, length) + len(self._apart) * (length == 1))
            for length in self.lengths
        )

    @cached_property
    def members(self) -> list[Coefficient]:
        """In dictionary order: 1, 12, 13, 2, 23, 3."""
        generate = self._type.generate
        made = sorted(tuple(one) for length in self.lengths for one in generate(self._categories, length))
        return made + self._apart


class Bands:
    """The intervals between two of some cuts."""

    def __init__(self, attribute: Attribute, cuts: range) -> None:
        size = attribute.scale_size
        self._ends = sorted({*cuts, *(size - length for length in cuts)} - {0, size})

    def sizes(self) -> Iterator[tuple[int, int]]:
        return ((end - start, 1) for start, end in combinations(self._ends, 2))

    @cached_property
    def members(self) -> list[Coefficient]:
        return [tuple(range(start, end)) for start, end in combinations(self._ends, 2)]


class Fixed:
    """One coefficient that the task names."""

    def __init__(self, categories: set[int]) -> None:
        self.members: list[Coefficient] = [tuple(sorted(categories))]

    def sizes(self) -> Iterator[tuple[int, int]]:
        yield len(self.members[0]), 1


Coefficients = Generated | Bands | Fixed
