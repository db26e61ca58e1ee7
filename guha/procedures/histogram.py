"""The procedure CF: a target's histogram under each condition."""

from functools import cached_property
from typing import Any

import numpy as np

from guha.language.roles import CONDITION, TARGET
from guha.procedures import contrasts
from guha.procedures.procedure import Columns
from guha.procedures.tabulation.grids import Histograms
from guha.procedures.tabulation.one_table import OneTableProcedure
from guha.rules.table import Column, Rules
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

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        searched = found.counts["histogram"], self._rest(found)
        return contrasts.two_histograms(searched, (held_out.counts["histogram"], held_out.counts["rest"]))

    @cached_property
    def _has_own_wholes(self) -> bool:
        """Whether rules differ in the rows that they count, so that each has to keep its `rest`."""
        return self.matrix.is_complete and bool(self.matrix.with_gaps(self.spaces[CONDITION.name]))

    def _counts(self, tables: Tables, *, for_test: bool) -> Columns:
        assert isinstance(tables, Histogram)
        rest = {"rest": tables.whole - tables.counts} if for_test or self._has_own_wholes else {}
        return self.kind.counts(tables) | rest

    def _rest(self, rules: Rules) -> Column:
        """The histogram of the rows that each rule counts, but in which its condition is false."""
        if "rest" in rules.counts:
            return rules.counts["rest"]
        histograms = rules.counts["histogram"]
        wholes = np.zeros((len(self.spaces[TARGET.name].literals) + 1, histograms.shape[1]), np.int64)
        for whole, counts in zip(wholes[1:], self.details["whole"].values(), strict=True):
            whole[: len(counts)] = counts[: len(whole)]
        rest: Column = wholes[rules.cedents[TARGET.name].ids[:, 0]] - histograms
        return rest
