"""The sets of categories that each type of coefficient generates."""

from collections.abc import Callable, Iterable
from itertools import combinations
from math import comb
from typing import NamedTuple

Coefficient = tuple[int, ...]


class CoefficientType(NamedTuple):
    """Both functions take the number of categories and one length from `lengths`."""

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


def lengths(categories: int, least: int, most: int) -> range:
    """The lengths to generate. The set of all categories says nothing, and is made only if no other is."""
    return range(least, min(most, max(1, categories - 1), categories) + 1)


def coefficients(kind: str, categories: int, least: int, most: int) -> list[Coefficient]:
    """All coefficients of a type, in dictionary order: 1, 12, 13, 2, 23, 3."""
    generate = TYPES[kind].generate
    return sorted(
        tuple(chosen)
        for length in lengths(categories, least, most)
        for chosen in generate(categories, length)
    )
