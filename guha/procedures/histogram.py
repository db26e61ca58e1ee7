"""The procedure CF: a target's histogram under each condition."""

from functools import cached_property
from typing import Any

import numpy as np

from guha.engine.matrix import BitMatrix
from guha.language.roles import CONDITION, TARGET
from guha.procedures import contrasts
from guha.procedures.contrasts import Contrast, Tested
from guha.procedures.procedure import Columns
from guha.procedures.tabulation.grids import Histograms
from guha.procedures.tabulation.one_table import OneTableProcedure
from guha.rules.counting import whole_rows
from guha.rules.table import CedentsByRole, Column, Rules, with_weighted
from guha.tables import Floats, Histogram, Tables


class HistogramProcedure(OneTableProcedure):
    roles = TARGET, CONDITION
    grids = Histograms
    null = (
        "the categories that stood out under its condition are together no more common there than elsewhere"
    )

    @property
    def details(self) -> dict[str, Any]:
        """The whole table's histogram of each target."""
        targets = self.spaces[TARGET.name].attributes
        return {"whole": {target.name: self.catalog.counts(target)[:-1].tolist() for target in targets}}

    def _contrast(self, found: Rules, tested: Tested) -> Contrast:
        searched = found.cells["histogram"], self._rest(found)
        return contrasts.two_histograms(searched, (tested["histogram"], tested["rest"]))

    def _cell_rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> Tested:
        rows = self.kind.rows(matrix, cedents)
        return rows | {"rest": whole_rows(matrix, cedents) ^ rows["histogram"]}

    @cached_property
    def _has_own_wholes(self) -> bool:
        """Whether each rule keeps its `rest`: if they differ in the rows that they count, or are weighted."""
        matrix = self.matrix
        return bool(matrix.weights or (matrix.is_complete and matrix.with_gaps(self.spaces[CONDITION.name])))

    def _counts(self, tables: Tables, *, for_test: bool) -> Columns:
        rest = with_weighted(_rests, tables) if for_test or self._has_own_wholes else {}
        return self.kind.counts(tables) | rest

    def _rest(self, rules: Rules) -> Column:
        """The histogram of the rows that each rule counts, but in which its condition is false."""
        if "rest" in rules.counts:
            return rules.cells["rest"]
        histograms = rules.counts["histogram"]
        wholes = np.zeros((len(self.spaces[TARGET.name].literals) + 1, histograms.shape[1]), np.int64)
        for whole, counts in zip(wholes[1:], self.details["whole"].values(), strict=True):
            whole[: len(counts)] = counts[: len(whole)]
        rest: Column = wholes[rules.cedents[TARGET.name].ids[:, 0]] - histograms
        return rest


def _rests(tables: Tables) -> dict[str, Floats]:
    assert isinstance(tables, Histogram)
    return {"rest": tables.whole - tables.counts}
