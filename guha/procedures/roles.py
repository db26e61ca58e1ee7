"""Cedents by role, an entry for each of many rules or tables."""

from collections.abc import Collection, Mapping
from itertools import combinations
from math import prod

import numpy as np
from numpy.typing import NDArray

from guha.engine.layout import ALL, FACETS, NOTHING, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.truth import Truth, truth
from guha.language.cedent import CedentSpace
from guha.plugins.tables import Flags
from guha.rules.table import Cedents

Roles = Mapping[str, Cedents]
Positions = NDArray[np.intp]

# The rows outside the first set. Only the second of two tables has this role; rules do not store it.
COMPLEMENT = "complement"
# The rows that have a value for each attribute of a rule. Only a rule that is being tested has this role.
ANSWERED = "answered"


def each(space: CedentSpace, ids: Ids) -> Cedents:
    return Cedents(space, ids, np.arange(len(ids), dtype=np.int32))


def count(roles: Roles) -> int:
    return len(next(iter(roles.values())).which)


def take(roles: Roles, which: Positions | Ids) -> dict[str, Cedents]:
    return {role: cedents.take(which) for role, cedents in roles.items()}


def without(roles: Roles, *left_out: str) -> dict[str, Cedents]:
    return {role: cedents for role, cedents in roles.items() if role not in left_out}


def count_product(factors: Roles) -> int:
    return prod(len(cedents.which) for cedents in factors.values())


def product(factors: Roles, start: int, stop: int) -> dict[str, Cedents]:
    """A stretch of the ways to take one cedent of each role."""
    sizes = [len(cedents.which) for cedents in factors.values()]
    digits = np.unravel_index(np.arange(start, min(stop, prod(sizes))), [max(size, 1) for size in sizes])
    return {role: cedents.take(digit) for (role, cedents), digit in zip(factors.items(), digits, strict=True)}


def footprints(matrix: BitMatrix, roles: Roles) -> Ints:
    """[entry, any]: the attributes that each entry uses, as the engine knows them."""
    return np.hstack(
        [matrix.grammar(cedents.space).literals["footprint"][cedents.ids] for cedents in roles.values()]
    )


def clashing(footprints: Ints) -> Flags:
    """Whether an entry uses one column twice, other than for different parts of a date."""
    columns, parts = np.divmod(footprints.T, FACETS)
    clashes = np.zeros(len(footprints), np.bool_)
    for one, other in combinations(range(len(columns)), 2):
        overlap = (parts[one] == parts[other]) | (parts[one] == 0) | (parts[other] == 0)
        clashes |= overlap & (columns[one] == columns[other]) & (columns[one] != NOTHING)
    return clashes


def conjunction(matrix: BitMatrix, roles: Roles, wanted: Collection[str]) -> Truth:
    """The rows in which an entry's cedents of the wanted roles all hold. Absent roles hold everywhere."""
    everywhere = np.broadcast_to(matrix.strings[ALL], (count(roles), matrix.strings.shape[1]))
    sure = possible = everywhere
    for role, cedents in roles.items():
        if role in wanted and (cedents.space.most or role == COMPLEMENT):
            distinct, places = np.unique(cedents.which, return_inverse=True)
            holds = truth(matrix, cedents.space, cedents.shared[distinct])
            if role == COMPLEMENT:
                holds = Truth(holds.possible ^ matrix.strings[ALL], holds.sure ^ matrix.strings[ALL])
            is_known = sure is possible and holds.sure is holds.possible
            sure = sure & holds.sure[places]
            possible = sure if is_known else possible & holds.possible[places]
    return Truth(sure, possible)
