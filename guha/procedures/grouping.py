"""What 4ft and `means` have in common: a rule says that an outcome differs in a group of rows.

To the first, the outcome is 1 where the succedent holds and 0 elsewhere. That lets findings, `select` and
confirmation serve both.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from guha.data.bits import Positions
from guha.engine.layout import Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import numbered
from guha.engine.threads import Runner
from guha.language.cedent import Cedents, in_declared_order
from guha.language.roles import Role
from guha.plugins.criteria import Criteria
from guha.plugins.quantifier import Direction
from guha.procedures.procedure import Procedure
from guha.rules.counting import CheckTime, FourFoldCounter
from guha.rules.groups import groups_of
from guha.rules.linearised import Linearised, Units
from guha.rules.table import CedentsByRole, Columns, Rules, positions_by_value
from guha.tables import Floats, Sums


class GroupProcedure(Procedure):
    outcome: ClassVar[Role]

    criteria: Criteria

    @property
    @abstractmethod
    def direction(self) -> Direction: ...

    @abstractmethod
    def outcomes(self, runner: Runner) -> Cedents:
        """All that can be in a true rule."""

    @abstractmethod
    def values(self, matrix: BitMatrix, outcome: Cedents) -> Floats:
        """One outcome's number for each bit, or NaN where it is unknown."""

    @abstractmethod
    def true_rules(self, cedents: CedentsByRole) -> tuple[Positions, Rules]:
        """Those of some rules that the quantifiers accept, with their places."""

    @abstractmethod
    def signs(self, rules: Rules) -> Ints:
        """+1 for a rule that claims more of its outcome than usual, and −1 for one that claims less."""

    @abstractmethod
    def sums(self, rules: Rules) -> Sums:
        """The rules' own figures on the scale of counts, as one layer: [1, rule]."""

    @abstractmethod
    def log_p_within(self, layers: Sums, signs: ArrayLike) -> Floats:
        """ln p of its test, for sums [layer, rule]. It does not hold under a design."""

    @abstractmethod
    def adjusted(
        self, layers: Sequence[BitMatrix], rules: Rules, alpha: float, check_time: CheckTime
    ) -> Columns:
        """The test within layers as `log_p`, and the adjusted effect."""

    @abstractmethod
    def _design_effects(self, sides: Linearised, alpha: float, *, adjusted: bool) -> Columns: ...

    @abstractmethod
    def count_rivals(self, counter: FourFoldCounter, keys: Ids) -> Floats:
        """[3, rule]: the cases that support a claim of more, those for one of less, and the mean outcome."""

    @abstractmethod
    def lifts_of_rivals(self, counter: FourFoldCounter, keys: Ids) -> Floats:
        """How each group's mean outcome stands to that of all the rows that its rule counts."""

    def by_outcome(self, cedents: CedentsByRole) -> list[Positions]:
        outcomes = numbered(in_declared_order(cedents[self.outcome.name].ids))
        return [alike for _, alike in positions_by_value(outcomes)]

    def test_under_design(
        self, units: Units, found: Rules, alpha: float, check_time: CheckTime
    ) -> dict[str, Floats]:
        if len(found):
            return super().test_under_design(units, found, alpha, check_time)
        nothing = Linearised.of_cells(units, np.empty((4, 0, units.matrix.words), np.int64))
        return {"log_p": np.empty(0), **self._design_effects(nothing, alpha, adjusted=units.is_layered)}

    def _design_batches(self, matrix: BitMatrix, cedents: CedentsByRole) -> list[Positions]:
        return self.by_outcome(cedents)

    def _test_batch(self, units: Units, found: Rules, alpha: float) -> Columns:
        values = self.values(units.matrix, found.cedents[self.outcome.name].take(slice(1)))
        sides = Linearised.of_groups(units, values, groups_of(units.matrix, found.cedents))
        log_p = sides.log_p(self.signs(found))
        return {"log_p": log_p, **self._design_effects(sides, alpha, adjusted=units.is_layered)}
