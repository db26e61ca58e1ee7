"""A *slot* is all that makes one table besides the walked cedent, such as a succedent and a set."""

from itertools import combinations
from math import prod

import numpy as np

from guha.data.bits import Positions
from guha.engine.layout import Ints
from guha.engine.listing import attribute_keys_of
from guha.engine.matrix import BitMatrix
from guha.language.cedent import Cedents
from guha.language.clashes import keys_clash
from guha.language.roles import Role, Use
from guha.rules.table import CedentsByRole


def without(cedents: CedentsByRole, *roles: Role) -> dict[str, Cedents]:
    return {name: each for name, each in cedents.items() if each.role not in roles}


def count_product(factors: CedentsByRole) -> int:
    return prod(map(len, factors.values()))


def product(factors: CedentsByRole, start: int, stop: int) -> dict[str, Cedents]:
    """A stretch of the ways to take one cedent of each role."""
    sizes = list(map(len, factors.values()))
    digits = np.unravel_index(np.arange(start, min(stop, prod(sizes))), [max(size, 1) for size in sizes])
    return {name: cedents.take(digit) for (name, cedents), digit in zip(factors.items(), digits, strict=True)}


def slot_keys(matrix: BitMatrix, slots: CedentsByRole) -> Ints:
    """[slot, any]: the keys of the attributes that each slot uses."""
    return attribute_keys_of(matrix, *(each for each in slots.values() if each.role.use is not Use.KNOWN))


def free_of_clashes(matrix: BitMatrix, slots: CedentsByRole) -> Positions:
    keys = slot_keys(matrix, slots)
    clashes = np.zeros(len(keys), np.int64)
    for one, other in combinations(keys.T, 2):
        clashes |= keys_clash(one, other)
    return np.flatnonzero(clashes == 0)
