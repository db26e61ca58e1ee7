"""What the methods of confirmation have in common."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from guha.engine.threads import Runner
from guha.plugins.tables import Floats
from guha.procedures.four_fold import FourFoldProcedure
from guha.rules.findings import Findings
from guha.rules.table import Column


class Evidence(NamedTuple):
    p_adjusted: Floats
    remarks: Sequence[str]  # the test and its null hypothesis, in plain words
    columns: Mapping[str, Column] = {}


class Method(Protocol):
    """Making one refuses a task for which it would not be valid."""

    def test(self, findings: Findings, runner: Runner) -> Evidence: ...


def unrelated_sides(procedure: FourFoldProcedure) -> str:
    """The null hypothesis of a four-fold table, in words that follow "A rule is false if"."""
    conditional = " where its condition holds" if procedure.spaces["condition"].most else ""
    return f"its antecedent and succedent are unrelated{conditional}"


def guarantee(alpha: float, which: str = "such rule") -> str:
    return f"The chance of confirming any {which} is at most {100 * alpha:g}%."
