"""The procedure CF: a target's histogram under each condition."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from guha.engine.matrix import BitMatrix
from guha.language.roles import CONDITION, TARGET
from guha.procedures import contrasts
from guha.procedures.contrasts import Contrast
from guha.procedures.tabulation.grids import Histograms
from guha.procedures.tabulation.one_table import OneTableProcedure
from guha.rules.counting import whole_rows
from guha.rules.table import CedentsByRole, Columns, Rules, with_weighted
from guha.tables import Floats, Histogram, Tables


class HistogramProcedure(OneTableProcedure):
    roles = TARGET, CONDITION
    grids = Histograms
    null = (
        "the categories that stood out under its condition are together no more common there than elsewhere"
    )

    @cached_property
    def details(self) -> dict[str, Any]:
        """The whole table's histogram of each target."""
        targets = self.spaces[TARGET.name].attributes
        return {"whole": {target.name: self.catalog.counts(target)[:-1].tolist() for target in targets}}

    def _contrast(self, found: Rules, tested: Columns) -> Contrast:
        tables = (
            (each["histogram"], each["rest"]) for each in (with_rest(found, self.details).cells, tested)
        )
        return contrasts.two_histograms(*tables)

    def _cell_rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> Columns:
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


def with_rest(rules: Rules, details: Mapping[str, Any]) -> Rules:
    """Histograms that are all compared with the whole table do not keep the rest of it, so add that."""
    if "histogram" not in rules.counts or "rest" in rules.counts:
        return rules
    histograms, targets = rules.counts["histogram"], rules.cedents[TARGET.name]
    wholes = np.zeros((len(targets.space.literals) + 1, histograms.shape[1]), np.int64)
    for whole, literal in zip(wholes[1:], targets.space.literals, strict=True):
        counts = details["whole"][literal.attribute.name][: len(whole)]
        whole[: len(counts)] = counts
    return replace(rules, counts={**rules.counts, "rest": wholes[targets.ids[:, 0]] - histograms})


def _rests(tables: Tables) -> dict[str, Floats]:
    assert isinstance(tables, Histogram)
    return {"rest": tables.whole - tables.counts}
