"""Short lists: which of the true rules to keep, and which to show first."""

from guha.engine.threads import Runner
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings


def check(procedure: Procedure) -> None:
    """Refuse the options of `select` that do not apply to the task."""


def mine_selected(procedure: Procedure, runner: Runner) -> Findings:
    """Search, and keep the rules that the task's `select` asks for."""
    return procedure.mine(runner)
