"""The group of rows that a rule of 4ft or `means` speaks of, and the sums of an outcome in it."""

from typing import NamedTuple

import numpy as np

from guha.engine.evaluation import batches, incomplete_rows
from guha.engine.layout import Floats, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.summing import Layers, mean_weight, sums_within
from guha.engine.targets import with_a_value
from guha.language.roles import Use
from guha.rules.counting import CheckTime, counted_rows, no_time_limit, rows_where, size_of
from guha.rules.table import CedentsByRole, take_cedents
from guha.tables import Sums

SUMS_FIELDS = 8


class Groups(NamedTuple):
    """For each rule, a string of its group and one of all the rows that its table counts."""

    rows: Ints
    wholes: Ints


def groups_of(matrix: BitMatrix, cedents: CedentsByRole) -> Groups:
    antecedent = rows_where(matrix, cedents, Use.ANTECEDENT)
    wholes = counted_rows(matrix, cedents) & ~antecedent.unknown
    return Groups(antecedent.sure & wholes, wholes)


def sums_in(matrix: BitMatrix, values: Floats, groups: Groups, layers: Layers | None = None) -> Sums:
    """[layer, rule], on the scale of counts. `values` are by bit, and rows without one are left out."""
    known = with_a_value(matrix, [values])
    return Sums(
        *sums_within(matrix, values, groups.rows & known, groups.wholes & known, layers) / mean_weight(matrix)
    )


def sums_of(matrix: BitMatrix, cedents: CedentsByRole, values: Floats) -> Sums:
    """For rules with one outcome."""
    return as_sums(matrix, sum_fields(matrix, cedents, values))


def sum_fields(
    matrix: BitMatrix,
    cedents: CedentsByRole,
    values: Floats,
    check_time: CheckTime = no_time_limit,
    gaps: Ids | None = None,
) -> Floats:
    """[field, rule] for rules with one outcome, less the rows of any further `gaps`: see `as_sums`."""
    cells, known = np.empty((SUMS_FIELDS, size_of(cedents))), with_a_value(matrix, [values])
    for some in batches(matrix, size_of(cedents)):
        check_time()
        counted = known if gaps is None else known & ~incomplete_rows(matrix, gaps[some])
        rows, wholes = (each & counted for each in groups_of(matrix, take_cedents(cedents, some)))
        cells[:6, some] = sums_within(matrix, values, rows, wholes)[:, 0]
        if matrix.weights:
            cells[6:, some] = matrix.count(rows), matrix.count(wholes ^ rows)
    return cells


def as_sums(matrix: BitMatrix, fields: Floats) -> Sums:
    """The fields are those of `Sums` and then, under sampling weights, the respondents of its two sides."""
    sums = Sums(*fields[:6])
    if not matrix.weights:
        return sums
    n, rest_n = fields[6:]
    unknown = np.full(len(n), np.nan)
    return sums.weighting(Sums(n, unknown, unknown, rest_n, unknown, unknown), mean_weight(matrix))
