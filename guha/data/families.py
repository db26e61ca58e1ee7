"""Attributes that are handled together, since a table of baskets or flags has thousands that are alike."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np

from guha.data.attribute import Attribute
from guha.data.bits import Codes, Positions, Words, all_rows
from guha.data.items import RowLists
from guha.data.making import PRESENT
from guha.data.rows import FlagRows
from guha.data.table import Table

_NO_FAMILY = -1
_WORDS_AT_ONCE = 1 << 15


class Family:
    """Attributes that differ only in their column, which each has to itself, and in which nothing is unknown.

    A member is known by the place of its name, and becomes an object only when someone asks for it.
    """

    def __init__(self, model: Attribute, names: Sequence[str]) -> None:
        self.model, self.names = model, names
        self.places: dict[Attribute, int] = {}  # of the members made so far
        self._members: dict[int, Attribute] = {}

    def __getitem__(self, place: int) -> Attribute:
        if place not in self._members:
            made = replace(self.model, name=self.names[place], column=self.names[place])
            self.places[made] = place
            self._members.setdefault(place, made)  # another thread may have been quicker
        return self._members[place]


class Alike(NamedTuple):
    """One attribute, or several members of a family. What holds of the first holds of all."""

    first: Attribute
    family: Family | None = None
    places: Positions = np.zeros(1, np.intp)

    @classmethod
    def of(cls, family: Family, places: Positions) -> "Alike":
        return cls(family[int(places[0])], family, places)

    @property
    def size(self) -> int:
        return len(self.places)

    def at(self, index: int) -> Attribute:
        return self.family[int(self.places[index])] if self.family else self.first

    def each(self) -> Iterator[Attribute]:
        return map(self.family.__getitem__, self.places.tolist()) if self.family else iter([self.first])


class ItemRows(NamedTuple):
    """The baskets of some members of the family of items."""

    lists: RowLists
    items: Positions  # each member's number among the lists


class _Scale(NamedTuple):
    """What flag columns of the same two values share."""

    number: int  # of their family
    assigned: Codes  # the category of each value
    notices: list[str]


class Families:
    """The families of one table: one of its items, and one for the flags that have the same two values."""

    def __init__(self, table: Table, names: Sequence[str], apart: Positions) -> None:
        """The names at the places `apart` have settings, or share a column, and so join no family."""
        self._table, self._names, self._lock = table, names, Lock()
        self._families: list[Family] = []
        self._numbers = np.full(len(names), _NO_FAMILY)  # by place
        self._scales: dict[Hashable, _Scale] = {}
        self._flags: dict[int, tuple[FlagRows, Codes]] = {}  # by place
        self._item_family: Family | None = None
        if (items := table.source.items) and table.frequencies is None:
            self._items = np.arange(len(names))
            if names != items.names:
                self._items = np.array([table.positions.get(name, len(items.names)) for name in names])
            self._numbers[self._items < len(items.names)] = 0
            self._numbers[apart] = _NO_FAMILY
            self._item_family = Family(Attribute("", "", PRESENT, is_item=True), names)
            self._families.append(self._item_family)

    def outside(self, places: Positions) -> Positions:
        """Those of these places that belong to no family so far."""
        return places.compress(self._numbers[places] == _NO_FAMILY)

    def member(self, place: int) -> Attribute | None:
        """The attribute at a place, if it is in a family."""
        number = self._numbers[place]
        return None if number == _NO_FAMILY else self._families[number][place]

    def runs(self, places: Positions, kinds: Positions) -> Iterator[tuple[int, Alike | None]]:
        """Neighbours of one family and kind, each with its first place. None stands for a place outside."""
        numbers, kinds = self._numbers[places], kinds[places]
        begins = numbers == _NO_FAMILY
        begins[:1] = True
        begins[1:] |= (numbers[1:] != numbers[:-1]) | (kinds[1:] != kinds[:-1])
        for begin, end in pairwise([*np.flatnonzero(begins).tolist(), len(places)]):
            number = numbers[begin]
            alike = None if number == _NO_FAMILY else Alike.of(self._families[number], places[begin:end])
            yield int(places[begin]), alike

    def start(self, scale: Hashable, model: Attribute, assigned: Codes, notices: list[str]) -> None:
        """Start a family for the flags on a scale, unless one of its values is unknown."""
        with self._lock:
            if scale not in self._scales and len(model.labels) not in assigned:
                self._scales[scale] = _Scale(len(self._families), assigned, notices)
                self._families.append(Family(model, self._names))

    def join(self, scale: Hashable, place: int, rows: FlagRows) -> tuple[Attribute, list[str]] | None:
        """Add a column to its scale's family, if there is one. Gives that family's model and notices."""
        if (known := self._scales.get(scale)) is None:
            return None
        self._numbers[place], self._flags[place] = known.number, (rows, known.assigned)
        return self._families[known.number].model, known.notices

    def bit_strings(self, attribute: Attribute) -> Words | None:
        """The bit strings of a flag that is in a family. None for any other attribute."""
        for family in self._families:
            if flag := self._flags.get(family.places.get(attribute, -1)):
                return attribute.bit_strings_of(*flag)
        return None

    def baskets_with(self, attribute: Attribute, table: Table) -> int | None:
        """How many baskets of the table, or of a part of it, hold an item. None for any other attribute."""
        if not (self._item_family and attribute in self._item_family.places and table.source.items):
            return None
        item, starts = self._items[self._item_family.places[attribute]], table.source.items.baskets.starts
        return int(starts[item + 1] - starts[item])

    def rows_of(self, table: Table, alike: Alike) -> ItemRows | Iterator[Words] | None:
        """The rows of many members at once, in the table or a part of it. None if only each can give them.

        Flags come as the strings of their categories, member after member, in several pieces.
        """
        if alike.family is self._item_family and alike.family and table.source.items:
            return ItemRows(table.source.items.baskets, self._items[alike.places])
        if table is self._table and alike.family in self._families and alike.family is not self._item_family:
            return self._flag_strings(alike)
        return None

    def _flag_strings(self, alike: Alike) -> Iterator[Words]:
        places, everything = alike.places.tolist(), all_rows(self._table.height)
        step, categories = 1 + _WORDS_AT_ONCE // len(everything), len(alike.first.labels)
        first, second = self._flags[places[0]][1]
        for start in range(0, len(places), step):
            flags = np.array([self._flags[place][0].second for place in places[start : start + step]])
            strings = np.zeros((len(flags), categories, len(everything)), np.uint64)
            if first < categories:
                strings[:, first] = flags ^ everything
            if second < categories:
                strings[:, second] |= flags
            yield strings.reshape(-1, len(everything))
