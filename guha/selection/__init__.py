"""Short lists: which of the true rules to keep, and which to show first."""

from dataclasses import replace
from functools import partial

from guha.engine.threads import Runner
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
from guha.selection.lead import choose_lead
from guha.selection.options import check, order_of
from guha.selection.selector import Selector

__all__ = ["check", "mine_selected"]


def mine_selected(procedure: Procedure, runner: Runner) -> Findings:
    """Search, and keep the rules that the task's `select` asks for."""
    procedure.check()
    check(procedure)
    order, remarks = order_of(procedure), []
    if procedure.task.select:
        selector = Selector(procedure, procedure.task.select, order, runner)
        rules, remarks = selector.rules(), selector.remarks()
    else:
        rules = procedure.search(runner)
    findings = procedure.findings(rules, runner)
    return replace(
        findings,
        ranking=order.ranking,
        remarks=(*findings.remarks, *remarks),
        choose_lead=partial(choose_lead, procedure, order),
    )
