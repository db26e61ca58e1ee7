"""What the methods of confirmation have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from guha.data.sample import Sample
from guha.engine.layout import Ints
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
from guha.rules.linearised import LEAST_FREEDOM, Units
from guha.rules.table import Column, Rules
from guha.selection.explanation import FindingTests
from guha.tables import Floats

_FEW_DEGREES = 10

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
    columns: Mapping[str, Column] = {}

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


def name_of_test(procedure: Procedure) -> str:
    return "a one-sided score test under the design" if procedure.catalog.table.sample else procedure.test


def freedom_remarks(sample: Sample | None) -> list[str]:
    """On the degrees of freedom of the rows that were tested, if those are few."""
    if not sample or not (sample.is_clustered or sample.freedom < LEAST_FREEDOM):
        return []
    strata, clusters, _ = sample.summary().values()
    within = f" in {strata:,} strata" if strata > 1 else ""
    basis = f"The tests rest on {clusters:,} {'cluster' if clusters == 1 else 'clusters'}{within}"
    if sample.freedom < LEAST_FREEDOM:
        return [
            f"{basis}: too few clusters for any verdict. Nothing is confirmed, whether it is true or not."
        ]
    caution = " With so few, only a very strong rule can be confirmed." * (sample.freedom < _FEW_DEGREES)
    return [f"{basis}, and have at most {sample.freedom:,} degrees of freedom.{caution}"]


def design_tests(
    procedure: Procedure,
    matrix: BitMatrix,
    rules: Rules,
    alpha: float,
    runner: Runner,
    signs: Ints | None = None,
) -> tuple[Floats, dict[str, Floats]]:
    """ln p under the design, with any second test, and the effects."""
    effects = procedure.test_under_design(Units(matrix), rules, alpha, runner.check_time, signs)
    log_p = effects.pop("log_p")
    if complete := for_second_test(procedure, matrix):
        again = procedure.test_under_design(Units(complete), rules, alpha, runner.check_time, signs)
        log_p = np.maximum(log_p, again["log_p"])
    return log_p, effects
