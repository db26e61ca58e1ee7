"""The procedure SD4ft: a rule's four-fold tables in two sets of rows."""

from guha.language.roles import ANTECEDENT, CONDITION, SUCCEDENT
from guha.procedures import contrasts
from guha.procedures.contrasts import Contrast
from guha.procedures.tabulation.four_folds import FourFolds
from guha.procedures.tabulation.kind import TableKind
from guha.procedures.tabulation.pairing import Pairing
from guha.procedures.tabulation.sets import FIRST_SET, SECOND_SET, Sets
from guha.procedures.tabulation.two_tables import TwoTablesProcedure
from guha.rules.table import Columns, Rules
from guha.tables import FourFold
from guha.task.searches import TwoSetsTask


class TwoFourFoldsProcedure(TwoTablesProcedure):
    roles = ANTECEDENT, SUCCEDENT, FIRST_SET, SECOND_SET, CONDITION
    mirrored = ANTECEDENT, SUCCEDENT
    table = FourFold
    null = "its confidence is the same in both sets"

    task: TwoSetsTask

    def _tables_and_pairs(self) -> tuple[TableKind, Pairing]:
        return FourFolds(self._resolve(ANTECEDENT, SUCCEDENT)), Sets(self.task, self.catalog)

    def _contrast(self, found: Rules, tested: Columns) -> Contrast:
        return contrasts.two_confidences(found.cells, tested)
