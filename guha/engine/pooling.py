"""Gathering the strings of some attributes in one pool."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from guha.data.attribute import Attribute
from guha.data.bits import Words, all_rows, word_count
from guha.data.families import Alike, Family, ItemRows
from guha.engine.layout import ALL, NOTHING, Ints
from guha.engine.pool import PoolStrings, SparseStrings


class Supply(NamedTuple):
    """What a catalog can do for a matrix, besides giving the strings of one attribute at a time."""

    rows_of: Callable[[Alike], ItemRows | Iterator[Words] | None] = lambda alike: None
    share: Callable[[Attribute, Words], None] = lambda attribute, strings: None


class FirstStrings(dict[Attribute, int]):
    """The string of each attribute's first category. Those of a family's members are kept in an array."""

    def __init__(self) -> None:
        self.by_place: dict[Family, Ints] = {}

    def __missing__(self, attribute: Attribute) -> int:
        for family, firsts in self.by_place.items():
            if attribute in family.places and firsts[family.places[attribute]] != NOTHING:
                return int(firsts[family.places[attribute]])
        raise KeyError(attribute)

    def of_members(self, alike: Alike) -> Ints | None:
        """None unless their family was pooled as a whole."""
        return self.by_place[alike.family][alike.places] if alike.family in self.by_place else None


class Pooling:
    """The pool holds all rows, the single attributes, the families of flags and last the items."""

    def __init__(
        self,
        attributes: Iterable[Attribute | Alike],
        bit_strings_of: Callable[[Attribute], Words],
        rows: int,
        supply: Supply,
    ) -> None:
        runs = [each if isinstance(each, Alike) else Alike(each) for each in attributes]
        supplied = [(alike, found) for alike in _by_family(runs) if (found := supply.rows_of(alike))]
        supplied.sort(key=lambda each: isinstance(each[1], ItemRows))
        families = {alike.family for alike, _ in supplied if alike.family}
        others = (each for run in runs if run.family not in families for each in run.each())
        self.singles = [
            each for each in dict.fromkeys(others) if not any(each in family.places for family in families)
        ]
        self.first = FirstStrings()
        self.gaps: dict[Attribute, int] = {}  # the string of unknown values, for those that have any
        room = 1 + sum(len(attribute.labels) + 1 for attribute in self.singles)
        room += sum(
            alike.size * len(alike.first.labels)
            for alike, found in supplied
            if not isinstance(found, ItemRows)
        )
        self._pool, self._size = np.empty((room, word_count(rows)), np.uint64), 1
        self._pool[ALL] = all_rows(rows)
        for attribute in self.singles:
            supply.share(attribute, self._add_single(attribute, bit_strings_of(attribute)))
        starts, items = [np.array(list(self.first.values()), np.int64)], None
        for alike, found in supplied:
            starts.append(self._number(alike))
            if isinstance(found, ItemRows):
                items = found
            else:
                for strings in found:
                    self._add(strings)
        self.starts = np.concatenate(starts)
        words = self._pool[: self._size].view(np.int64)
        self.strings: PoolStrings = SparseStrings(words, *items) if items else words

    def _add(self, strings: Words) -> Words:
        added = self._pool[self._size : self._size + len(strings)]
        added[:], self._size = strings, self._size + len(strings)
        return added

    def _add_single(self, attribute: Attribute, strings: Words) -> Words:
        self.first[attribute] = self._size
        if not strings[-1].any():
            return self._add(strings[:-1])
        self.gaps[attribute] = self._size + len(strings) - 1
        return self._add(strings)

    def _number(self, alike: Alike) -> Ints:
        """Give members the next strings."""
        assert alike.family
        firsts = self._size + len(alike.first.labels) * np.arange(alike.size)
        self.first.by_place[alike.family] = np.full(len(alike.family.names), NOTHING)
        self.first.by_place[alike.family][alike.places] = firsts
        return firsts


def _by_family(runs: list[Alike]) -> Iterator[Alike]:
    """All the members of each family that some runs have."""
    places: dict[Family, list[Ints]] = {}
    for run in runs:
        if run.family:
            places.setdefault(run.family, []).append(run.places)
    for family, own in places.items():
        alone = [family.places[run.first] for run in runs if not run.family and run.first in family.places]
        own.append(np.array(alone, np.intp))
        yield Alike.of(family, np.flatnonzero(np.bincount(np.concatenate(own))))
