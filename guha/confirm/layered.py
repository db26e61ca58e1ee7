"""Webb's layered critical values: Bonferroni's correction for the whole search space, length by length."""

import math

import numpy as np

from guha.confirm.counting import tables_of
from guha.confirm.gaps import Gaps
from guha.confirm.method import Evidence, guarantee, unrelated_sides
from guha.engine.threads import Runner
from guha.plugins.quantifier import Direction
from guha.procedures.four_fold import FourFoldProcedure
from guha.rules.findings import Findings
from guha.rules.significance import fisher_log_p
from guha.task.confirm import Confirm


class Layered:
    def __init__(self, procedure: FourFoldProcedure, settings: Confirm) -> None:
        self._procedure, self._settings = procedure, settings

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        criteria, sizes = self._procedure.criteria, self._procedure.sizes
        layers = max(1, sum(size > 0 for size in sizes[1:]))  # an empty antecedent claims nothing
        sides = 2 if criteria.direction is Direction.EITHER else 1  # the same rows chose each rule's side
        log_tests = np.array([math.log(max(1, sides * layers * size)) for size in sizes])
        lengths = np.count_nonzero(findings.rules.cedents["antecedent"].ids, axis=1)
        tables = tables_of(findings.rules)
        signs = criteria.signs(tables)
        log_p = fisher_log_p(tables, signs)
        if gaps := Gaps(self._procedure, self._procedure.catalog):
            without_gaps = gaps.tables_without(findings.rules, self._procedure.matrix, runner)
            log_p = np.maximum(log_p, fisher_log_p(without_gaps, signs))
        remarks = [
            "Each rule was tested by Fisher's exact test, corrected for every rule that the task allows, "
            "with an equal share of alpha for each length of antecedent. "
            "Its counts and measures stay optimistic.",
            *gaps.remarks,
            f"A rule is false if {unrelated_sides(self._procedure)}. {guarantee(self._settings.alpha)}",
        ]
        return Evidence(np.exp(np.minimum(log_p + log_tests[lengths], 0)), remarks)
