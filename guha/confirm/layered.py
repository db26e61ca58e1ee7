"""Webb's layered critical values: Bonferroni's correction for the whole search space, length by length."""

import math

import numpy as np

from guha.confirm.method import (
    FINDING_TESTS,
    SECOND_TEST,
    Evidence,
    finding_tests,
    for_second_test,
    guarantee,
    require_association,
)
from guha.engine.threads import Runner
from guha.plugins.quantifier import Direction
from guha.procedures.procedure import Procedure
from guha.rules.counting import four_folds
from guha.rules.findings import Findings
from guha.rules.significance import fisher_log_p
from guha.task.confirm import Confirm


class Layered:
    search_share = 1.0

    def __init__(self, procedure: Procedure, settings: Confirm) -> None:
        self._procedure, self._settings = procedure, settings
        self._criteria = require_association(procedure, settings)

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        criteria, sizes = self._criteria, self._procedure.sizes
        layers = max(1, sum(size > 0 for size in sizes[1:]))  # an empty antecedent claims nothing
        sides = 2 if criteria.direction is Direction.EITHER else 1  # the same rows chose each rule's side
        log_tests = np.array([math.log(max(1, sides * layers * size)) for size in sizes])
        lengths = findings.rules.cedents["antecedent"].lengths()
        tables = findings.rules.four_folds()
        signs = criteria.signs(tables)
        log_p = fisher_log_p(tables, signs)
        if complete := for_second_test(self._procedure, self._procedure.matrix):
            without_gaps = four_folds(complete, findings.rules.cedents, runner.check_time)
            log_p = np.maximum(log_p, fisher_log_p(without_gaps, signs))
        if further := finding_tests(self._procedure, self._procedure.matrix, findings.rules):
            literals = further.literals + math.log(len(self._procedure.spaces["antecedent"].literals) or 1)
            log_p = np.maximum.reduce([log_p, further.adding, literals - log_tests[lengths]])
        remarks = [
            "Each rule was tested by Fisher's exact test, corrected for every rule that the task allows, "
            "with an equal share of alpha for each length of antecedent. "
            "Its counts and measures stay optimistic.",
            *[SECOND_TEST] * (complete is not None),
            *[FINDING_TESTS] * bool(further),
            f"A rule is false if {self._procedure.null}. {guarantee(self._settings.alpha)}",
        ]
        return Evidence(np.exp(np.minimum(log_p + log_tests[lengths], 0)), remarks)
