"""Webb's layered critical values: Bonferroni's correction for the whole search space, length by length."""

import math

import numpy as np

from guha.confirm.confounders import Confounders
from guha.confirm.method import (
    FINDING_TESTS,
    METHOD,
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
from guha.engine.threads import Runner
from guha.errors import TaskError
from guha.plugins.quantifier import Direction
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.counting import four_folds
from guha.rules.findings import Findings
from guha.rules.significance import fisher_log_p
from guha.rules.table import Rules
from guha.tables import Floats
from guha.task.confirm import Confirm


class Layered:
    search_share = 1.0

    def __init__(self, procedure: Procedure, settings: Confirm) -> None:
        # Far out in its tail, only the design's test of a mean is cautious enough.
        if not (
            isinstance(procedure, GroupProcedure)
            and (procedure.association or procedure.catalog.table.sample)
        ):
            raise TaskError(
                "layered tests 4ft rules only, and means under a design; use `holdout`.", at=METHOD
            )
        self._procedure, self._settings = procedure, settings
        self.confounders = Confounders(procedure, settings, Cases.searched_in(procedure.catalog))

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        procedure, rules, alpha = self._procedure, findings.rules, self._settings.alpha
        matrix, sizes = procedure.matrix, procedure.sizes
        layers = max(1, sum(size > 0 for size in sizes[1:]))  # an empty antecedent claims nothing
        # The same rows chose each rule's side, unless the quantifiers fix it.
        sides = 1 if procedure.association and procedure.direction is not Direction.EITHER else 2
        log_tests = np.array([math.log(max(1, sides * layers * size)) for size in sizes])[
            rules.cedents["antecedent"].lengths()
        ]
        log_p, effects = (
            design_tests(procedure, matrix, rules, alpha, runner)
            if matrix.sample
            else (self._exact_log_p(rules, runner), {})
        )
        if further := finding_tests(procedure, matrix, rules):
            literals = further.literals + math.log(len(procedure.spaces["antecedent"].literals) or 1)
            log_p = np.maximum.reduce([log_p, further.adding, literals - log_tests])
        if self.confounders.strata:
            effects |= self.confounders.test(matrix, rules, runner)
            log_p = np.maximum(log_p, np.fmin(effects.pop("log_p"), 0))
        test, null = self.confounders.in_words(
            name_of_test(procedure) if matrix.sample else "Fisher's exact test"
        )
        remarks = [
            f"Each rule was tested by {test}, corrected for every rule that the task allows, "
            "with an equal share of alpha for each length of antecedent. "
            "Its counts and measures stay optimistic.",
            *[SECOND_TEST] * bool(for_second_test(procedure, matrix)),
            *[FINDING_TESTS] * bool(further),
            f"A rule is false if {null}. {guarantee(alpha, matrix.sample)}",
            *freedom_remarks(matrix.sample),
            *self.confounders.cautions,
        ]
        return Evidence(np.exp(np.minimum(log_p + log_tests, 0)), remarks, effects)

    def _exact_log_p(self, rules: Rules, runner: Runner) -> Floats:
        signs = self._procedure.signs(rules)
        log_p = fisher_log_p(rules.four_folds(), signs)
        if complete := for_second_test(self._procedure, self._procedure.matrix):
            return np.maximum(
                log_p, fisher_log_p(four_folds(complete, rules.cedents, runner.check_time), signs)
            )
        return log_p
