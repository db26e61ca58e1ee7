"""Which of the sets, or states, of a task with two tables meet each other."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from guha.data.bits import Positions
from guha.engine.layout import Ints
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.language.cedent import CedentSpace, Literal
from guha.language.roles import Role
from guha.rules.table import CedentsByRole, take_cedents
from guha.tables import Flags

_WORDS_AT_ONCE = 1 << 17


class Side(NamedTuple):
    """The sets or states that one of the two tables may be made for. Only those of one family are paired."""

    cedents: CedentsByRole
    families: Ints

    def take(self, which: Positions) -> "Side":
        return Side(take_cedents(self.cedents, which), self.families[which])


class Pairing(ABC):
    """What sets a rule's two tables apart: two sets of rows, or the two states of a change."""

    spaces: Mapping[str, CedentSpace]  # of its roles
    apart: tuple[Role, Role]  # the two that share no row under `disjoint`

    @abstractmethod
    def sides(
        self, matrix: BitMatrix, least_rows: tuple[float, float], runner: Runner
    ) -> tuple[Side, Side]: ...

    @abstractmethod
    def differ(self, first: CedentsByRole, second: CedentsByRole, left: Positions, right: Positions) -> Flags:
        """Whether each pair of entries of the two sides, which are of one family, makes a rule."""

    @abstractmethod
    def split(self, rules: CedentsByRole) -> tuple[CedentsByRole, CedentsByRole]:
        """The cedents that make the first table of some rules, and those that make the second."""

    @abstractmethod
    def count_rules(self, others: list[CedentSpace]) -> list[int]:
        """As `Procedure.sizes`, given the spaces of a rule's other roles."""


def blocks(first: Side, second: Side, room: int, most: int) -> Iterator[tuple[Side, Side, float]]:
    """Parts of both sides that between them hold each pair once.

    Small families come together, `room` entries in all. A larger one comes alone, `most` of a side at a time.
    Each part comes with its share of the pairs, and its entries ascend by family.
    """
    families = np.intersect1d(first.families, second.families)
    first, second = (_by_family(side, families) for side in (first, second))
    left, right = (np.append(0, side.families.searchsorted(families, "right")) for side in (first, second))
    entries, pairs = left + right, np.append(0, np.cumsum(np.diff(left) * np.diff(right)))
    start = 0
    while start < len(families):
        stop = int(entries.searchsorted(entries[start] + room, "right")) - 1
        step, stop = (room, stop) if stop > start else (most, start + 1)
        ones, others = np.arange(left[start], left[stop]), np.arange(right[start], right[stop])
        share = (pairs[stop] - pairs[start]) / pairs[-1] / (len(ones) * len(others))
        for row, column in product(range(0, len(ones), step), range(0, len(others), step)):
            one, other = ones[row : row + step], others[column : column + step]
            yield first.take(one), second.take(other), share * len(one) * len(other)
        start = stop


def matches(first: Ints, second: Ints) -> tuple[Positions, Positions]:
    """The positions of every pair of equal keys. The second array ascends."""
    starts = second.searchsorted(first, "left")
    partners = second.searchsorted(first, "right") - starts
    left = np.repeat(np.arange(len(first)), partners)
    return left, np.arange(len(left)) + np.repeat(starts - partners.cumsum() + partners, partners)


def disjoint(first: Ints, second: Ints, left: Positions, right: Positions) -> tuple[Positions, Positions]:
    """Those pairs of strings that share no row. Most of the others drop out in the first few words."""
    ones, others, start = np.ascontiguousarray(first.T), np.ascontiguousarray(second.T), 0
    while len(left) and start < len(ones):
        words = slice(start, start + max(_WORDS_AT_ONCE // len(left), 1))
        shared = ones[words].take(left, axis=1) & others[words].take(right, axis=1)
        kept = np.flatnonzero(np.bitwise_or.reduce(shared) == 0)
        left, right, start = left[kept], right[kept], words.stop
    return left, right


def common_numbers(
    first: CedentSpace, second: CedentSpace, key: Callable[[Literal], Hashable]
) -> tuple[Ints, Ints]:
    """By id, numbers from 1 that are equal where the literals of two spaces have equal keys. Padding is 0."""
    numbers: dict[Hashable, int] = {}
    one, other = (
        np.array([0, *(numbers.setdefault(key(literal), len(numbers) + 1) for literal in space.literals)])
        for space in (first, second)
    )
    return one, other


def common_labels(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Numbers that are equal where rows of the two arrays hold the same items, zeros and order aside."""
    width = max(first.shape[1], second.shape[1])
    rows = np.concatenate([np.pad(side, [(0, 0), (0, width - side.shape[1])]) for side in (first, second)])
    labels = np.zeros(len(rows), np.int64)
    for column in np.sort(rows, axis=1).T:
        items, places = np.unique(column, return_inverse=True)
        labels = np.unique(labels * len(items) + places, return_inverse=True)[1]
    return labels[: len(first)], labels[len(first) :]


def _by_family(side: Side, families: Ints) -> Side:
    kept = np.flatnonzero(np.isin(side.families, families))
    return side.take(kept[np.argsort(side.families[kept], kind="stable")])
