"""The group of rows that a rule of 4ft or `means` speaks of, and the sums of an outcome in it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from guha.engine.evaluation import batches
from guha.engine.layout import Floats, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.summing import Strata, sums_within
from guha.engine.targets import with_a_value
from guha.language.roles import Use
from guha.rules.counting import CheckTime, counted_rows, no_time_limit, rows_where, size_of
from guha.rules.table import CedentsByRole, Positions, take_cedents
from guha.tables import Sums


class Groups(NamedTuple):
    """For each rule, a string of its group and one of all the rows that its table counts."""

    rows: Ints
    wholes: Ints


def groups_of(matrix: BitMatrix, cedents: CedentsByRole) -> Groups:
    antecedent = rows_where(matrix, cedents, Use.ANTECEDENT)
    wholes = counted_rows(matrix, cedents) & ~antecedent.unknown
    return Groups(antecedent.sure & wholes, wholes)


def sums_in(matrix: BitMatrix, values: Floats, groups: Groups, strata: Strata | None = None) -> Floats:
    """[field of `Sums`, stratum, rule]. `values` are by bit, and rows without one are left out."""
    known = with_a_value(matrix, [values])
    return sums_within(matrix, values, groups.rows & known, groups.wholes & known, strata)


def sums_of(
    matrix: BitMatrix, cedents: CedentsByRole, values: Floats, check_time: CheckTime = no_time_limit
) -> Sums:
    """For rules with one outcome."""
    cells = np.empty((6, size_of(cedents)))
    for some in batches(matrix, size_of(cedents)):
        check_time()
        cells[:, some] = sums_in(matrix, values, groups_of(matrix, take_cedents(cedents, some)))[:, 0]
    return Sums(*cells)


def positions_by_value(numbers: Ints) -> Iterator[tuple[int, Positions]]:
    """Each number that occurs, with the places where it does."""
    order = np.argsort(numbers, kind="stable")
    for places in filter(len, np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)):
        yield int(numbers[places[0]]), places
