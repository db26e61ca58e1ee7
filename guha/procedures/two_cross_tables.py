"""The procedure SDKL: a cross-table of two attributes in two sets of rows."""

from guha.language.roles import CONDITION
from guha.procedures import contrasts
from guha.procedures.contrasts import Contrast
from guha.procedures.tabulation.grids import COLUMNS, ROWS, CrossTables
from guha.procedures.tabulation.kind import TableKind
from guha.procedures.tabulation.pairing import Pairing
from guha.procedures.tabulation.sets import FIRST_SET, SECOND_SET, Sets
from guha.procedures.tabulation.two_tables import TwoTablesProcedure
from guha.rules.significance import ratio
from guha.rules.table import Columns, Rules
from guha.tables import CrossTable, Floats
from guha.task.searches import TwoSetsTask


class TwoCrossTablesProcedure(TwoTablesProcedure):
    roles = ROWS, COLUMNS, FIRST_SET, SECOND_SET, CONDITION
    mirrored = ROWS, COLUMNS
    table = CrossTable
    null = "the rows and columns in which its tables differed most clearly have one odds ratio in both sets"

    task: TwoSetsTask

    def _tables_and_pairs(self) -> tuple[TableKind, Pairing]:
        return CrossTables(self.task, self.catalog, self.criteria.members), Sets(self.task, self.catalog)

    def _contrast(self, found: Rules, tested: Columns) -> Contrast:
        ordered = any(member.ordered for member in self.criteria.members)
        return contrasts.two_cross_tables(
            (_on_scale_of_counts(found, "table1"), _on_scale_of_counts(found, "table2")),
            (tested["table1"], tested["table2"]),
            ordered=ordered,
        )


def _on_scale_of_counts(rules: Rules, name: str) -> Floats:
    """Weighted tables that add up to their respondents."""
    cells = rules.cells[name]
    respondents, weight = (each.sum(axis=(1, 2), keepdims=True) for each in (rules.counts[name], cells))
    scaled: Floats = cells * ratio(respondents, weight)
    return scaled
