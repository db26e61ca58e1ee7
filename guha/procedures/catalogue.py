"""The procedures that mine rules, by the name that a task gives."""

from guha.procedures.actions import ActionProcedure
from guha.procedures.cross_table import CrossTableProcedure
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.histogram import HistogramProcedure
from guha.procedures.means import MeansProcedure
from guha.procedures.procedure import Procedure
from guha.procedures.two_cross_tables import TwoCrossTablesProcedure
from guha.procedures.two_four_folds import TwoFourFoldsProcedure
from guha.procedures.two_histograms import TwoHistogramsProcedure

PROCEDURES: dict[str, type[Procedure]] = {
    "4ft": FourFoldProcedure,
    "means": MeansProcedure,
    "cf": HistogramProcedure,
    "kl": CrossTableProcedure,
    "sd4ft": TwoFourFoldsProcedure,
    "sdcf": TwoHistogramsProcedure,
    "sdkl": TwoCrossTablesProcedure,
    "ac4ft": ActionProcedure,
}
