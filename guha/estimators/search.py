"""The search for the group of rows that best explains some residuals."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.bits import unpack
from guha.data.catalog import Catalog
from guha.data.coded import Cells
from guha.data.table import Table
from guha.engine.evaluation import truth
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.language.cedent import Cedents
from guha.plugins.registry import Registry
from guha.procedures.means import MeansProcedure
from guha.selection.options import order_of
from guha.selection.selector import Selector
from guha.tables import Counts, Floats
from guha.task.attributes import AttributeSpec
from guha.task.schema import MeansTask

# A gap satisfies no literal but `x(unknown)` and negations, so every rule is true or false in every row.
MISSING = "ignore"

_TARGET = "\0residual"  # no column has this name, since names are cleaned
_MOST_NEGATED = 12  # of more categories, all but one are nearly all rows
_CASES_FOR_MEAN_WEIGHT = 8
_LEAST_ROWS, _LEAST_SHARE = 10, 0.02


class Group(NamedTuple):
    cedent: Cedents
    impact: float


class GroupSearch:
    """Makes the table's bit strings once, and searches them for any number of residuals."""

    def __init__(self, table: Table, weights: Floats, length: int, cut_points: int, threads: int) -> None:
        self._weights, self._cases, self._runner = weights, _as_cases(weights), Runner(threads)
        frequencies = None if (self._cases == 1).all() else self._cases
        specs = {"*": AttributeSpec(cut_points=cut_points)}
        catalog = Catalog(replace(_with_target(table), frequencies=frequencies), specs, threads)
        identifiers = catalog.identifiers(table.names)
        attributes = catalog.attributes(name for name in table.names if name not in identifiers)
        literals = {each.name: _literals(each) for each in attributes if _varies(each, catalog)}
        self._procedure = None
        if literals:
            cases_in_a_row = 1 if (self._cases == weights).all() else _CASES_FOR_MEAN_WEIGHT
            least = min(_LEAST_ROWS * cases_in_a_row, _LEAST_SHARE * self._cases.sum())
            task = {
                "target": _TARGET,
                "antecedent": {"length": length, "literals": literals},
                "quantifiers": {"base": max(1, int(least)), "impact": {"at_least": 0, "absolute": True}},
                "select": {"top": 1},
                "missing": MISSING,
            }
            self._procedure = MeansProcedure(MeansTask.model_validate(task), catalog, Registry())

    def best(self, residuals: Floats) -> Group | None:
        """The conjunction with the largest √n × |mean residual|, which lowers the squared error most."""
        if self._procedure is None:
            return None
        # Where weights were rounded, the values make up for it.
        values = residuals * self._weights / self._cases
        procedure = self._procedure.with_values(values)
        rules = Selector(procedure, order_of(procedure), self._runner).rules()
        return Group(rules.cedents["antecedent"], abs(rules.values["impact"][0])) if len(rules) else None

    def rows(self, cedent: Cedents) -> NDArray[np.bool_]:
        assert self._procedure
        catalog = self._procedure.catalog
        return rows_of(cedent, catalog.table.height, catalog.bit_strings)[:, 0]


def rows_of(cedents: Cedents, height: int, bit_strings: Any) -> NDArray[np.bool_]:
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

    def fetch(positions: Any) -> list[Cells]:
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
