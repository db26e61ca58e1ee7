"""How each kind of rule reads, by the name of its procedure."""

from guha.report.views.four_fold import FourFoldView
from guha.report.views.view import View
from guha.rules.findings import Findings

VIEWS: dict[str, type[View]] = {"4ft": FourFoldView}


def view_of(findings: Findings) -> View:
    return VIEWS[findings.task.procedure](findings)
