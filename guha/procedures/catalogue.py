"""The procedures that mine rules, by the name that a task gives."""

from collections.abc import Callable

from guha.procedures.actions import ActionProcedure
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.one_table import CrossTableProcedure, HistogramProcedure
from guha.procedures.procedure import Procedure
from guha.procedures.two_sets import TwoCrossTablesProcedure, TwoFourFoldsProcedure, TwoHistogramsProcedure

# Each is called with its task, a catalog and a registry.
PROCEDURES: dict[str, Callable[..., Procedure]] = {
    "4ft": FourFoldProcedure,
    "cf": HistogramProcedure,
    "kl": CrossTableProcedure,
    "sd4ft": TwoFourFoldsProcedure,
    "sdcf": TwoHistogramsProcedure,
    "sdkl": TwoCrossTablesProcedure,
    "ac4ft": ActionProcedure,
}
