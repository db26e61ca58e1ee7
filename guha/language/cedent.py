"""The cedents that one side of a rule may take.

A cedent is a conjunction of parts, and a part is a conjunction or a disjunction of literals.
One cedent is held as a row of literal ids in any order: id i is `space.literals[i - 1]`, 0 is padding,
and all zeros is the empty cedent.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute


class Literal(NamedTuple):
    """An attribute with a coefficient, or the negation of that."""

    attribute: Attribute
    categories: tuple[int, ...]  # ascending, except that a cyclic sequence may wrap round
    negated: bool
    part: int
    basic: bool  # a part that is not empty needs a basic literal
    exclusive: int  # a cedent takes one literal of each class of equivalence at most; -1 is no class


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

    literals: tuple[Literal, ...]
    parts: tuple[Part, ...]
    least: int
    most: int

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(dict.fromkeys(literal.attribute for literal in self.literals))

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
    def from_json(cls, stored: Mapping[str, Any], attributes: Mapping[str, Attribute]) -> Self:
        """The inverse of `to_json`, given the attributes by name."""
        literals = tuple(
            Literal(**entry)._replace(
                attribute=attributes[entry["attribute"]], categories=tuple(entry["categories"])
            )
            for entry in stored["literals"]
        )
        return cls(literals, tuple(Part(**part) for part in stored["parts"]), stored["least"], stored["most"])


EMPTY = CedentSpace(literals=(), parts=(), least=0, most=0)


def clash(first: Attribute, second: Attribute) -> bool:
    """Whether one rule may not use both: they come from one column, and are not different parts of a date."""
    if first.column != second.column:
        return False
    return first.date_part is None or second.date_part is None or first.date_part == second.date_part


def in_declared_order(ids: NDArray[np.int32]) -> NDArray[np.int32]:
    """Each cedent's ids ascending, with the padding last."""
    wrapped = ids.astype(np.uint32, order="C")
    wrapped -= 1  # padding wraps round to the largest number
    wrapped.sort(axis=1)
    wrapped += 1
    return wrapped.view(np.int32)
