"""Testing rules on cases that the search never saw."""

import numpy as np

from guha.confirm.confounders import Confounders
from guha.confirm.method import Evidence, finding_tests
from guha.confirm.rule_tests import RuleTests
from guha.data.cases import Cases
from guha.engine.threads import Runner
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
from guha.tables import Floats
from guha.task.confirm import FAVOUR, Confirm

# The leading rules get more of alpha only if all the tests outnumber them by this factor.
_CROWD = 10


def holm(log_p: Floats, weights: Floats) -> Floats:
    """Holm's adjusted p-values, where each test gets a share of alpha in proportion to its weight."""
    scaled = log_p - np.log(weights)
    order = np.argsort(scaled, kind="stable")
    remaining = weights[order][::-1].cumsum()[::-1]
    adjusted = np.empty(len(log_p))
    adjusted[order] = np.exp(np.minimum(np.maximum.accumulate(scaled[order] + np.log(remaining)), 0))
    return adjusted


class Holdout:
    """The procedure's own test of each rule on the held-out cases, with Holm's correction.

    Under `adjust_for` a rule has to pass the test within layers as well.
    """

    search_share = 1.0

    def __init__(self, procedure: Procedure, settings: Confirm, held_out: Cases) -> None:
        self._procedure, self._settings, self._held_out = procedure, settings, held_out
        self.confounders = Confounders(procedure, settings, held_out)

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        procedure, rules = self._procedure, findings.rules
        matrix = procedure.matrix_of(self._held_out)
        tests = RuleTests(procedure, matrix, self._settings.alpha, self.confounders)
        counted = procedure.recount(matrix, rules, runner.check_time)
        log_p, effects = tests.run(rules, counted, runner)
        if further := finding_tests(procedure, matrix, rules):
            log_p = np.maximum.reduce([log_p, *further])
        weights, correction = self._weights(findings)
        tested, p_adjusted = weights > 0, np.full(len(weights), np.nan)
        p_adjusted[tested] = holm(log_p[tested], weights[tested])
        remarks = [
            f"Each rule was tested on the held-out {findings.unit}s by {tests.name}"
            f"{self.confounders.in_words}, with {correction}.",
            *tests.remarks(of_findings=bool(further)),
        ]
        columns = {**counted.counts, **counted.values, **effects}
        return Evidence(p_adjusted, remarks, {f"holdout_{name}": column for name, column in columns.items()})

    def _weights(self, findings: Findings) -> tuple[Floats, str]:
        """Thousands of variants would leave each finding very little of alpha, so the leading rules get half.

        The search rows alone choose them, which keeps the correction valid.
        """
        weights = np.ones(len(findings.rules))
        if "dropped" in findings.rules.values:  # `select` lists these only to explain itself
            weights[findings.rules.values["dropped"] != ""] = 0
        tests = np.count_nonzero(weights)
        favour = FAVOUR if self._settings.favour is None else self._settings.favour
        correction = f"Holm's correction for {tests:,} {'test' if tests == 1 else 'tests'}"
        if (select := self._procedure.task.select) and select.findings and favour:
            return 1 / weights.cumsum(), f"{correction}, in which the earlier findings get more of alpha"
        if 0 < favour * _CROWD < tests and len(leading := findings.lead(favour).rules):
            weights[leading] = (tests - len(leading)) / len(leading)
            correction += f", in which the {len(leading)} that led on the search rows share half of alpha"
        return weights, correction
