"""How each kind of rule reads, by the name of its procedure."""

from guha.report.views.cross_table import CrossTableView, TwoCrossTablesView
from guha.report.views.four_fold import FourFoldView
from guha.report.views.histogram import HistogramView, TwoHistogramsView
from guha.report.views.means import MeansView
from guha.report.views.two_folds import ActionView, TwoFourFoldsView
from guha.report.views.view import View
from guha.rules.findings import Findings

VIEWS: dict[str, type[View]] = {
    "4ft": FourFoldView,
    "means": MeansView,
    "cf": HistogramView,
    "kl": CrossTableView,
    "sd4ft": TwoFourFoldsView,
    "sdcf": TwoHistogramsView,
    "sdkl": TwoCrossTablesView,
    "ac4ft": ActionView,
}


def view_of(findings: Findings) -> View:
    return VIEWS[findings.task.procedure](findings)
