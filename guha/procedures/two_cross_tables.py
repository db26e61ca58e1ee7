"""The procedure SDKL: a cross-table of two attributes in two sets of rows."""

from guha.language.roles import CONDITION
from guha.procedures import contrasts
from guha.procedures.contrasts import Contrast, Tested
from guha.procedures.tabulation.grids import COLUMNS, ROWS, CrossTables
from guha.procedures.tabulation.kind import TableKind
from guha.procedures.tabulation.pairing import Pairing
from guha.procedures.tabulation.sets import FIRST_SET, SECOND_SET, Sets
from guha.procedures.tabulation.two_tables import TwoTablesProcedure
from guha.rules.table import Rules
from guha.tables import CrossTable
from guha.task.schema import TwoSetsTask


class TwoCrossTablesProcedure(TwoTablesProcedure):
    roles = ROWS, COLUMNS, FIRST_SET, SECOND_SET, CONDITION
    mirrored = ROWS, COLUMNS
    table = CrossTable
    null = "the rows and columns in which its tables differed most clearly have one odds ratio in both sets"

    task: TwoSetsTask

    def _tables_and_pairs(self) -> tuple[TableKind, Pairing]:
        return CrossTables(self.task, self.catalog, self.criteria.members), Sets(self.task, self.catalog)

    def _contrast(self, found: Rules, tested: Tested) -> Contrast:
        tables = ((each["table1"], each["table2"]) for each in (found.cells, tested))
        ordered = any(member.ordered for member in self.criteria.members)
        return contrasts.two_cross_tables(*tables, ordered=ordered)
