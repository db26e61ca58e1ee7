"""What the methods of confirmation have in common."""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple, Protocol

from guha.data.sample import Sample
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
from guha.rules.table import Columns, Rules
from guha.selection.explanation import FindingTests
from guha.tables import Floats

METHOD = ("confirm", "method")
FINDING_TESTS = (
    "A finding also had to pass a test of each of its literals, and of what it adds to those before it."
)
SECOND_TEST = (
    "Gaps can pass for an association, so a rule was also tested on the rows where its values are known."
)


class Evidence(NamedTuple):
    p_adjusted: Floats
    remarks: Sequence[str]  # the test and its null hypothesis, in plain words
    columns: Columns = MappingProxyType({})

    def added_to(self, findings: Findings, alpha: float) -> Findings:
        verdicts = {"p_adjusted": self.p_adjusted, "confirmed": self.p_adjusted <= alpha}
        tested = replace(findings, rules=findings.rules.with_values({**self.columns, **verdicts}))
        return tested.remarking(*self.remarks) if len(tested.rules) else tested


class Method(Protocol):
    """Making one refuses a task for which it would not be valid."""

    search_share: float  # about how much of the task's time the search takes beside the test

    def test(self, findings: Findings, runner: Runner) -> Evidence: ...


def for_second_test(procedure: Procedure, matrix: BitMatrix) -> BitMatrix | None:
    """The complete cases, on which a rule that was counted by Kleene's logic has to pass too.

    By that logic `a & b` is known to be false where `a` is false and `b` unknown, but never known to be true
    there. So questions that are skipped together, or skipped more with one outcome, tilt a table whose sides
    are unrelated.
    """
    is_tilted = not matrix.is_complete and matrix.with_gaps(*procedure.spaces.values())
    return matrix.as_complete() if is_tilted else None


def finding_tests(procedure: Procedure, matrix: BitMatrix, rules: Rules) -> FindingTests | None:
    """The further tests of a task that keeps findings."""
    select = procedure.task.select
    if select and select.findings and isinstance(procedure, GroupProcedure) and len(rules):
        return FindingTests.of(procedure, matrix, rules)
    return None


def guarantee(alpha: float, sample: Sample | None, which: str = "such rule") -> str:
    units = "clusters" if sample and sample.is_clustered else "cases"
    promise = f"The chance of confirming any {which} is at most {100 * alpha:g}%"
    return f"{promise}, if the {units} are independent."
