"""What the procedures share whose rules are tested by a `Contrast` of their tables' cells."""

from abc import abstractmethod

from guha.data.bits import Positions
from guha.engine.matrix import BitMatrix
from guha.procedures.contrasts import Contrast
from guha.procedures.procedure import Procedure
from guha.procedures.tabulation.kind import TableKind
from guha.rules.linearised import Units
from guha.rules.table import CedentsByRole, Columns, Rules
from guha.tables import Floats


class ContrastProcedure(Procedure):
    kind: TableKind

    @abstractmethod
    def _contrast(self, found: Rules, tested: Columns) -> Contrast: ...

    @abstractmethod
    def _cell_rows(self, matrix: BitMatrix, cedents: CedentsByRole) -> Columns:
        """The bit strings of the counts that the contrast takes."""

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        return self._contrast(found, held_out.counts).exact_log_p()

    def _batches(self, matrix: BitMatrix, cedents: CedentsByRole) -> list[Positions]:
        return self.kind.batches(matrix, cedents)

    def _test_batch(self, units: Units, found: Rules, alpha: float) -> Columns:
        return {
            "log_p": self._contrast(found, self._cell_rows(units.matrix, found.cedents)).design_log_p(units)
        }
