"""The procedure SDCF: a target's histograms in two sets of rows."""

from guha.language.roles import CONDITION, TARGET
from guha.procedures import contrasts
from guha.procedures.contrasts import Contrast
from guha.procedures.tabulation.grids import Histograms
from guha.procedures.tabulation.kind import TableKind
from guha.procedures.tabulation.pairing import Pairing
from guha.procedures.tabulation.sets import FIRST_SET, SECOND_SET, Sets
from guha.procedures.tabulation.two_tables import TwoTablesProcedure
from guha.rules.table import Columns, Rules
from guha.tables import Histogram
from guha.task.searches import TwoSetsTask


class TwoHistogramsProcedure(TwoTablesProcedure):
    roles = TARGET, FIRST_SET, SECOND_SET, CONDITION
    table = Histogram
    null = (
        "the categories that stood out in its first set are together no more common there than in the second"
    )

    task: TwoSetsTask

    def _tables_and_pairs(self) -> tuple[TableKind, Pairing]:
        return Histograms(self.task, self.catalog, self.criteria.members), Sets(self.task, self.catalog)

    def _contrast(self, found: Rules, tested: Columns) -> Contrast:
        return contrasts.two_histograms(
            *((each["histogram1"], each["histogram2"]) for each in (found.cells, tested))
        )
