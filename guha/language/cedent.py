"""The cedents that one side of a rule may take.

A cedent is a conjunction of parts, and a part is a conjunction or a disjunction of literals.
One cedent is held as a row of literal ids in any order: id i is `space.literals[i - 1]`, 0 is padding,
and all zeros is the empty cedent.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.families import Alike
from guha.language.roles import Role

Ids = NDArray[np.int32]


class Literal(NamedTuple):
    """An attribute with a coefficient, or the negation of that."""

    attribute: Attribute
    categories: tuple[int, ...]  # ascending, except that a cyclic sequence may wrap round
    negated: bool
    part: int
    basic: bool  # a part that is not empty needs a basic literal
    exclusive: int  # a cedent takes one literal of each class of equivalence at most; -1 is no class
    size: int = 1  # what it adds to a cedent's length: 2 for a band, which is two cuts in one

    @property
    def is_unknown(self) -> bool:
        """Whether it says that its attribute has no value. Such a literal is never itself unknown."""
        return self.categories == (len(self.attribute.labels),)


class Run(NamedTuple):
    """The literals of attributes that are alike: those of the first, and the same for each of the others."""

    attributes: Alike
    literals: tuple[Literal, ...]

    def of(self, attribute: Attribute) -> list[Literal]:
        return [Literal(attribute, *literal[1:]) for literal in self.literals]


class Literals(Sequence[Literal]):
    """The literals of some runs, each made only when it is read. Most items of baskets are in no rule."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self.runs = tuple(runs)
        self._starts = [0, *accumulate(run.attributes.size * len(run.literals) for run in self.runs)]
        self._all: tuple[Literal, ...] = ()
        if all(run.attributes.size == 1 for run in self.runs):
            self._all = tuple(chain.from_iterable(run.literals for run in self.runs))

    def __len__(self) -> int:
        return self._starts[-1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __iter__(self) -> Iterator[Literal]:
        self._all = self._all or tuple(
            literal for run in self.runs for each in run.attributes.each() for literal in run.of(each)
        )
        return iter(self._all)

    def __getitem__(self, index: Any) -> Any:
        if self._all or isinstance(index, slice):
            return (self._all or tuple(self))[index]
        index = range(len(self))[index]
        number = bisect_right(self._starts, index) - 1
        attributes, literals = self.runs[number]
        member, place = divmod(index - self._starts[number], len(literals))
        return Literal(attributes.at(member), *literals[place][1:])


class Part(NamedTuple):
    """A partial cedent: how many literals it takes, and what joins them. An empty part is left out."""

    least: int
    most: int
    disjunctive: bool


@dataclass(frozen=True, eq=False)
class CedentSpace:
    """Every cedent of `least` to `most` literals that obeys its parts and uses no attributes that clash.

    The literals stand in declared order, so those of one part, and of one attribute, are neighbours.
    `least` covers the parts' minima: the empty cedent belongs to the space exactly when it is 0.
    """

    role: Role
    literals: Sequence[Literal] = ()
    parts: tuple[Part, ...] = ()
    least: int = 0
    most: int = 0

    @property
    def width(self) -> int:
        """The length of a row of ids. Even the empty cedent takes one."""
        return max(self.most, 1)

    @cached_property
    def runs(self) -> tuple[Run, ...]:
        """The literals in a form whose size does not grow with the number of items."""
        if isinstance(self.literals, Literals):
            return self.literals.runs
        by_attribute = groupby(self.literals, attrgetter("attribute"))
        return tuple(Run(Alike(attribute), tuple(literals)) for attribute, literals in by_attribute)

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(dict.fromkeys(each for run in self.runs for each in run.attributes.each()))

    @cached_property
    def sizes(self) -> NDArray[np.uint16]:
        """By id, what each literal adds to a cedent's length."""
        sizes = [0]
        for attributes, literals in self.runs:
            sizes += [literal.size for literal in literals] * attributes.size
        return np.array(sizes, np.uint16)

    def to_json(self) -> dict[str, Any]:
        return {
            "literals": [
                {
                    **literal._asdict(),
                    "attribute": literal.attribute.name,
                    "categories": [*literal.categories],
                }
                for literal in self.literals
            ],
            "parts": [part._asdict() for part in self.parts],
            "least": self.least,
            "most": self.most,
        }

    @classmethod
    def from_json(cls, role: Role, stored: Mapping[str, Any], attributes: Mapping[str, Attribute]) -> Self:
        """The inverse of `to_json`, given the attributes by name."""
        literals = tuple(
            Literal(**entry)._replace(
                attribute=attributes[entry["attribute"]], categories=tuple(entry["categories"])
            )
            for entry in stored["literals"]
        )
        return cls(
            role, literals, tuple(Part(**part) for part in stored["parts"]), stored["least"], stored["most"]
        )


@dataclass(frozen=True, eq=False)
class Cedents:
    """One cedent for each of many rules. Rules share cedents, so `which` points into the rows of `shared`."""

    space: CedentSpace
    shared: Ids  # [any, length]: literal ids in any order, padded with 0
    which: Ids

    @classmethod
    def of(cls, space: CedentSpace, ids: Ids) -> "Cedents":
        """One for each row of ids."""
        return cls(space, ids, np.arange(len(ids), dtype=np.int32))

    @classmethod
    def none(cls, space: CedentSpace) -> "Cedents":
        return cls.of(space, np.empty((0, space.width), np.int32))

    def __len__(self) -> int:
        return len(self.which)

    @property
    def role(self) -> Role:
        return self.space.role

    @property
    def ids(self) -> Ids:
        return self.shared.take(self.which, axis=0)

    def take(self, rules: NDArray[np.integer] | slice) -> "Cedents":
        return Cedents(self.space, self.shared, self.which[rules])

    def lengths(self) -> NDArray[np.uint16]:
        lengths = np.zeros(len(self.shared), np.uint16)
        for ids in self.shared.T:
            lengths += self.space.sizes.take(ids)
        return lengths.take(self.which)

    def attribute(self, rule: int) -> Attribute:
        """That of a rule's first literal, which for an axis is the only one."""
        return self.space.literals[int(self.shared[self.which[rule], 0]) - 1].attribute

    @classmethod
    def join(cls, pieces: Sequence["Cedents"]) -> "Cedents":
        tables = {id(piece.shared): piece.shared for piece in pieces}
        starts = dict(zip(tables, np.cumsum([0, *map(len, tables.values())]).tolist(), strict=False))
        which = np.concatenate([piece.which for piece in pieces])
        end = 0
        for piece in pieces:
            end += len(piece)
            if start := starts[id(piece.shared)]:
                which[end - len(piece) : end] += start
        return cls(pieces[0].space, np.concatenate(list(tables.values())), which)


def in_declared_order(ids: Ids) -> Ids:
    """Each cedent's ids ascending, with the padding last."""
    wrapped = ids.astype(np.uint32, order="C")
    wrapped -= 1  # padding wraps round to the largest number
    wrapped.sort(axis=1)
    wrapped += 1
    return wrapped.view(np.int32)
