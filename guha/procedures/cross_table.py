"""The procedure KL: a cross-table of two attributes under each condition."""

from guha.language.roles import CONDITION
from guha.procedures import contrasts
from guha.procedures.contrasts import Contrast
from guha.procedures.tabulation.grids import COLUMNS, ROWS, CrossTables
from guha.procedures.tabulation.one_table import OneTableProcedure
from guha.rules.table import Columns, Rules


class CrossTableProcedure(OneTableProcedure):
    roles = ROWS, COLUMNS, CONDITION
    mirrored = ROWS, COLUMNS
    grids = CrossTables
    null = "the rows and columns of its table that went together most clearly do not go together"

    def _contrast(self, found: Rules, tested: Columns) -> Contrast:
        tables = found.cells["table"], tested["table"]
        return contrasts.cross_tables(*tables, ordered=bool(self.criteria.ordered))
