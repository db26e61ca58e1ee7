"""What a procedure declares so that given rules can be counted and tested on any cases."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from guha.data.bits import Positions
from guha.engine.matrix import BitMatrix
from guha.rules.counting import CheckTime, size_of
from guha.rules.linearised import Units
from guha.rules.table import CedentsByRole, Columns, Rules, take_cedents
from guha.tables import Floats


class Testable(ABC):
    """A rule is tested in the direction of its own figures: those of the rows on which it was `found`."""

    # The test and its null hypothesis, in words that follow "tested by" and "A rule is false if".
    test = "a one-sided exact test of the contrast that the search rows showed"
    null: str

    @abstractmethod
    def no_rules(self) -> Rules:
        """An empty table with the usual columns."""

    @abstractmethod
    def _recount(self, matrix: BitMatrix, cedents: CedentsByRole, check_time: CheckTime) -> Rules:
        """The rules of one of the `_batches`, with the counts and measures that their test needs."""

    @abstractmethod
    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        """ln p on the held-out counts, for one rule or more."""

    @abstractmethod
    def _test_batch(self, units: Units, found: Rules, alpha: float) -> Columns:
        """`test_under_design` for some rules of one of the `_design_batches`."""

    def effects(self, held_out: Rules, alpha: float) -> Columns:
        """Effect sizes and their intervals, on the held-out counts."""
        return {}

    def _batches(self, matrix: BitMatrix, cedents: CedentsByRole) -> list[Positions]:
        """Given rules in groups that can be counted at once."""
        return [np.arange(size_of(cedents))]

    def _design_batches(self, matrix: BitMatrix, cedents: CedentsByRole) -> list[Positions]:
        """The same for a test under a design."""
        return self._batches(matrix, cedents)

    def recount(self, matrix: BitMatrix, rules: Rules, check_time: CheckTime) -> Rules:
        """The same rules with the counts and measures of other cases."""
        if not (parts := self._batches(matrix, rules.cedents)):
            return self.no_rules()
        pieces = []
        for part in parts:
            check_time()
            pieces.append(self._recount(matrix, take_cedents(rules.cedents, part), check_time))
        return replace(Rules.join(pieces).take(np.argsort(np.concatenate(parts))), cedents=rules.cedents)

    def test_under_design(
        self, units: Units, found: Rules, alpha: float, check_time: CheckTime
    ) -> dict[str, Floats]:
        """Each rule's `log_p` on the units' rows, and its effects with their intervals."""
        columns: dict[str, Floats] = {"log_p": np.zeros(len(found))}
        for alike in self._design_batches(units.matrix, found.cedents) if len(found) else ():
            for some in units.batches(len(alike)):
                check_time()
                for name, column in self._test_batch(units, found.take(alike[some]), alpha).items():
                    columns.setdefault(name, np.empty(len(found)))[alike[some]] = column
        return columns
