"""The search for the group of rows that best explains some residuals."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.bits import Words, unpack
from guha.data.catalog import Catalog
from guha.data.coded import Cells
from guha.data.table import Table
from guha.engine.evaluation import truth
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.language.cedent import Cedents
from guha.plugins.registry import Registry
from guha.procedures.means import MeansProcedure
from guha.rules.coverage import narrowed
from guha.selection.options import order_of
from guha.selection.selector import Selector
from guha.tables import Counts, Floats
from guha.task.attributes import AttributeSpec
from guha.task.searches import MeansTask

# A gap satisfies no literal but `x(unknown)` and negations, so every rule is true or false in every row.
MISSING = "ignore"

_TARGET = "\0residual"  # no column has this name, since names are cleaned
_MOST_NEGATED = 12  # of more categories, all but one are nearly all rows
_CASES_FOR_MEAN_WEIGHT = 8
_LEAST_ROWS, _LEAST_SHARE = 10, 0.02
_LITERAL_PENALTY = 20  # in variances of a residual
_LEAST_FALL = 1e-9  # a fall of fewer variances than this is rounding


class Group(NamedTuple):
    cedent: Cedents
    gain: float  # by how much it lowers the sum of squared residuals, less the penalty for its literals


class GroupSearch:
    """Makes the table's bit strings once, and searches them for any number of residuals."""

    def __init__(self, table: Table, weights: Floats, length: int, cut_points: int, threads: int) -> None:
        self._weights, self._cases, self._runner = weights, _as_cases(weights), Runner(threads)
        frequencies = None if (self._cases == 1).all() else self._cases
        specs = {"*": AttributeSpec(cut_points=cut_points)}
        self._catalog = catalog = Catalog(
            replace(_with_target(table), frequencies=frequencies), specs, threads
        )
        identifiers = catalog.identifiers(table.names)
        attributes = catalog.attributes(name for name in table.names if name not in identifiers)
        literals = {each.name: _literals(each) for each in attributes if _varies(each, catalog)}
        cases_in_a_row = 1 if (self._cases == weights).all() else _CASES_FOR_MEAN_WEIGHT
        base = max(1, int(min(_LEAST_ROWS * cases_in_a_row, _LEAST_SHARE * self._cases.sum())))
        registry = Registry()
        self._by_length = [
            MeansProcedure(_task(literals, most, base), catalog, registry)
            for most in range(1, length + 1)
            if literals
        ]

    def best(self, residuals: Floats) -> Group | None:
        """Of the conjunctions with the largest √n × |mean residual| for each length, the one that gains most.

        Among the many longer ones some fit the noise, so each literal carries a penalty.
        """
        values = residuals * self._weights / self._cases  # which makes up for the rounding of weights
        unit = self._weights.sum() / self._cases.sum()
        variance, groups = np.average(residuals**2, weights=self._weights), []
        for each in self._by_length:
            procedure = each.with_values(values)
            rules = Selector(procedure, order_of(procedure), self._runner).rules()
            if len(rules) and (fall := rules.values["impact"][0] ** 2 / unit) > _LEAST_FALL * variance:
                cedent = narrowed(rules.cedents["antecedent"])
                groups.append(Group(cedent, fall - _LITERAL_PENALTY * variance * cedent.lengths()[0]))
        return max(groups, key=lambda group: group.gain, default=None)

    def rows(self, cedent: Cedents) -> NDArray[np.bool_]:
        return rows_of(cedent, self._catalog.table.height, self._catalog.bit_strings)[:, 0]


def _task(literals: dict[str, Any], length: int, base: int) -> MeansTask:
    return MeansTask.model_validate(
        {
            "target": _TARGET,
            "antecedent": {"length": length, "literals": literals},
            "quantifiers": {"base": base, "impact": {"at_least": 0, "absolute": True}},
            "select": {"top": 1},
            "missing": MISSING,
        }
    )


def rows_of(cedents: Cedents, height: int, bit_strings: Callable[[Attribute], Words]) -> NDArray[np.bool_]:
    """[row, cedent]: whether it holds."""
    matrix = BitMatrix(cedents.space.attributes, bit_strings, height, MISSING)
    holds = [unpack(rows.view(np.uint64), height) for rows in truth(matrix, cedents).sure]
    return np.array(holds, np.bool_).reshape(len(cedents), height).T


def _as_cases(weights: Floats) -> Counts:
    """The engine counts whole cases. Whole weights are those, and others are scaled and rounded."""
    if (weights != np.floor(weights)).any():
        weights = np.maximum(np.round(weights * (_CASES_FOR_MEAN_WEIGHT / weights.mean())), 1)
    return weights.astype(np.int64)


def _with_target(table: Table) -> Table:
    """The table with a column of numbers for the residuals to take the place of."""
    source, place = table.source, len(table.source.header)

    def fetch(positions: Sequence[int]) -> list[Cells]:
        own = iter(source.fetch([position for position in positions if position != place]))
        return [np.zeros(table.height) if position == place else next(own) for position in positions]

    wider = replace(source, header=[*source.header, _TARGET], fetch=fetch, numeric=[*source.numeric, True])
    return replace(table, source=wider, positions={**table.positions, _TARGET: place})


def _varies(attribute: Attribute, catalog: Catalog) -> bool:
    return bool(catalog.counts(attribute).max() < catalog.table.cases)


def _literals(attribute: Attribute) -> dict[str, Any]:
    size = len(attribute.labels)
    if attribute.ordered and size > 2:
        return {"cuts": "all", "bands": True, "unknown": True}
    return {"sign": "positive" if size == 2 or size > _MOST_NEGATED else "both", "unknown": True}
