"""Testing rules on cases that the search never saw."""

import numpy as np

from guha.confirm.confounders import Confounders
from guha.confirm.method import (
    FINDING_TESTS,
    SECOND_TEST,
    Evidence,
    design_tests,
    finding_tests,
    for_second_test,
    freedom_remarks,
    guarantee,
    name_of_test,
)
from guha.data.cases import Cases
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
from guha.rules.table import Rules
from guha.tables import Floats
from guha.task.confirm import FAVOUR, Confirm

# The leading rules are favoured only among more than this many times as many.
_CROWD = 10
_TESTS_AT_ONCE = 1 << 13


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

    Under `adjust_for` a rule has to pass the stratified test as well.
    """

    search_share = 1.0

    def __init__(self, procedure: Procedure, settings: Confirm, held_out: Cases) -> None:
        self._procedure, self._settings, self._held_out = procedure, settings, held_out
        self.confounders = Confounders(procedure, settings, held_out)

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        procedure, rules, alpha = self._procedure, findings.rules, self._settings.alpha
        matrix = procedure.matrix_of(self._held_out)
        recounted = procedure.recount(matrix, rules, runner.check_time)
        log_p, effects = (
            design_tests(procedure, matrix, rules, alpha, runner)
            if matrix.sample
            else (self._exact_log_p(matrix, rules, recounted, runner), procedure.effects(recounted, alpha))
        )
        columns = {**recounted.counts, **recounted.values, **effects}
        if further := finding_tests(procedure, matrix, rules):
            log_p = np.maximum.reduce([log_p, *further])
        if self.confounders.strata:
            columns |= self.confounders.test(matrix, rules, runner)
            log_p = np.maximum(log_p, columns.pop("log_p"))
        weights, correction = self._weights(findings)
        tested, p_adjusted = weights > 0, np.full(len(weights), np.nan)
        p_adjusted[tested] = holm(np.fmin(log_p[tested], 0), weights[tested])  # an undefined test has p = 1
        remarks = self._remarks(
            correction, findings.unit, is_tested_twice=bool(for_second_test(procedure, matrix))
        )
        remarks[1:1] = [FINDING_TESTS] * bool(further)
        return Evidence(p_adjusted, remarks, {f"holdout_{name}": column for name, column in columns.items()})

    def _exact_log_p(self, matrix: BitMatrix, found: Rules, held_out: Rules, runner: Runner) -> Floats:
        log_p = self._log_p(found, held_out, runner)
        if complete := for_second_test(self._procedure, matrix):
            again = self._procedure.recount(complete, found, runner.check_time)
            return np.maximum(log_p, self._log_p(found, again, runner))
        return log_p

    def _log_p(self, found: Rules, held_out: Rules, runner: Runner) -> Floats:
        log_p = np.empty(len(found))
        for start in range(0, len(found), _TESTS_AT_ONCE):
            runner.check_time()
            which = np.arange(start, min(start + _TESTS_AT_ONCE, len(found)))
            log_p[which] = self._procedure.log_p_values(found.take(which), held_out.take(which))
        return log_p

    def _weights(self, findings: Findings) -> tuple[Floats, str]:
        """Thousands of variants would leave each finding a sliver of alpha, so the leading rules get half.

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

    def _remarks(self, correction: str, unit: str, *, is_tested_twice: bool) -> list[str]:
        test, null = self.confounders.in_words(name_of_test(self._procedure))
        return [
            f"Each rule was tested on the held-out {unit}s by {test}, with {correction}.",
            *[SECOND_TEST] * is_tested_twice,
            f"A rule is false if {null}. {guarantee(self._settings.alpha, self._held_out.sample)}",
            *freedom_remarks(self._held_out.sample),
            *self.confounders.cautions,
        ]
