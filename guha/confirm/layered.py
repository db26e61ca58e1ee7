"""Webb's layered critical values: Bonferroni's correction for the whole search space, length by length."""

import math

import numpy as np

from guha.confirm.confounders import Confounders
from guha.confirm.method import METHOD, Evidence, finding_tests
from guha.confirm.rule_tests import RuleTests
from guha.data.cases import Cases
from guha.engine.threads import Runner
from guha.errors import TaskError
from guha.plugins.quantifier import Direction
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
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
        lengths = max(1, sum(size > 0 for size in sizes[1:]))  # an empty antecedent claims nothing
        # The same rows chose each rule's side, unless the quantifiers fix it.
        sides = 1 if procedure.association and procedure.direction is not Direction.EITHER else 2
        log_tests = np.array([math.log(max(1, sides * lengths * size)) for size in sizes])[
            rules.cedents["antecedent"].lengths()
        ]
        tests = RuleTests(procedure, matrix, alpha, self.confounders)
        log_p, effects = tests.run(rules, rules, runner)
        if not matrix.sample:  # exact tests add no plain effects to the rules' own measures
            effects = {name: column for name, column in effects.items() if name.startswith("adjusted_")}
        if further := finding_tests(procedure, matrix, rules):
            literals = further.literals + math.log(len(procedure.spaces["antecedent"].literals) or 1)
            log_p = np.maximum.reduce([log_p, further.adding, literals - log_tests])
        name = tests.name if matrix.sample else "Fisher's exact test"
        remarks = [
            f"Each rule was tested by {name}{self.confounders.in_words}, corrected for every rule that the "
            "task allows, with an equal share of alpha for each length of antecedent. "
            "Its counts and measures stay optimistic.",
            *tests.remarks(of_findings=bool(further)),
        ]
        return Evidence(np.exp(np.minimum(log_p + log_tests, 0)), remarks, effects)
