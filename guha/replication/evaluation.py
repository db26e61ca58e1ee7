"""From given rules to their counts, effects, tests and verdicts on one table."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from guha.confirm.holdout import holm
from guha.confirm.method import Evidence
from guha.confirm.rule_tests import RuleTests
from guha.data.catalog import Catalog
from guha.engine.threads import Runner
from guha.language.given import GivenCatalog
from guha.plugins.quantifier import Direction
from guha.plugins.registry import Registry
from guha.procedures.catalogue import PROCEDURES
from guha.procedures.four_fold import FourFoldProcedure
from guha.replication.change import MEANINGS, effect_kept, statuses
from guha.replication.four_folds import given_four_folds
from guha.replication.given import details_of, stored_rules, typed_rules
from guha.report.text import counted
from guha.rules.counting import size_of
from guha.rules.findings import LEAD_SIZES, Findings, Lead, stored_lead
from guha.rules.table import Column, Rules
from guha.task.schema import RulesTask

EARLIER = "earlier_"

_SAME_ROWS = (
    "Every count equals the earlier one, so these seem to be the rows that the rules came from. The p-values "
    "then ignore the search, and confirm nothing."
)


class Evaluation:
    """A task with `rules`. Making one checks all of it."""

    def __init__(
        self, task: RulesTask, catalog: Catalog, registry: Registry, earlier: Findings | None
    ) -> None:
        self._given = given = stored_rules(task, earlier) if earlier else typed_rules(task, catalog)
        self._task, self._earlier = task.model_copy(update={"procedure": given.search.procedure}), earlier
        catalog = GivenCatalog(catalog, {role: each.space for role, each in given.cedents.items()})
        self.procedure = PROCEDURES[given.search.procedure](given.search, catalog, registry)  # type: ignore[arg-type]
        self.procedure.sizes = [size_of(given.cedents)]
        if earlier and self.procedure.association:  # each rule claims what its earlier table showed
            self.procedure.association.direction = Direction.EITHER

    def run(self, runner: Runner) -> Findings:
        procedure, earlier = self.procedure, self._given.earlier
        rules = self._count(runner)
        findings = procedure.findings(rules)
        findings = replace(
            findings,
            task=self._task,
            quantifiers=(),
            details={**findings.details, **details_of(self._given)},
            choose_lead=partial(stored_lead, {size: self._lead(size) for size in LEAD_SIZES}),
        )
        alpha = findings.confirm.alpha
        tests = RuleTests(procedure, procedure.matrix, alpha)
        log_p, effects = tests.run(earlier or rules, rules, runner)
        if not (earlier or procedure.association):  # these rows chose the direction of a typed mean
            log_p = np.minimum(log_p + math.log(2), 0)
        promise = (
            "If the rules were chosen without these rows, the chance of confirming any such rule is at most "
            f"{100 * alpha:g}%."
        )
        remarks = [self._test_in_words(tests.name), *tests.remarks(promise=promise)]
        columns = {**effects, "p_value": np.exp(log_p)}
        findings = Evidence(holm(log_p, np.ones(len(log_p))), remarks, columns).added_to(findings, alpha)
        return self._compared(findings, earlier, tests, runner) if earlier else findings

    def _count(self, runner: Runner) -> Rules:
        procedure, matrix, cedents = self.procedure, self.procedure.matrix, self._given.cedents
        if isinstance(procedure, FourFoldProcedure):
            return procedure.rules_of(cedents, given_four_folds(matrix, cedents, runner))
        return procedure.recount(matrix, Rules(cedents, {}), runner.check_time)

    def _compared(self, findings: Findings, earlier: Rules, tests: RuleTests, runner: Runner) -> Findings:
        rules, alpha = findings.rules, findings.confirm.alpha
        kept = effect_kept(self._task.procedure, earlier, rules)
        is_opposite = kept < 0
        if len(turned := rules.take(np.flatnonzero(is_opposite))):
            is_opposite[is_opposite] = tests.run(turned, turned, runner)[0] <= np.log(alpha / 2)
        columns: dict[str, Column] = {
            "status": statuses(kept, rules.values["confirmed"], is_opposite),
            "effect_kept": kept,
        }
        for name, column in {**earlier.counts, **earlier.values}.items():
            if not name.startswith(EARLIER):
                columns[EARLIER + name] = column
        shared = earlier.counts.keys() & rules.counts.keys()
        if all(np.array_equal(earlier.counts[name], rules.counts[name]) for name in shared):
            findings = findings.remarking(_SAME_ROWS)
        return replace(findings, rules=rules.with_values(columns)).remarking(MEANINGS)

    def _lead(self, size: int) -> Lead:
        if self._earlier and len(self._earlier.rules) > size:
            return Lead(self._earlier.lead(size).rules, "that led the earlier result")
        return Lead(np.arange(min(size, size_of(self._given.cedents))), "that were given first")

    def _test_in_words(self, test: str) -> str:
        if self._earlier:
            claim = "in the direction that it had before"
        elif self.procedure.association:
            claim = "for more of its succedent"
        else:
            claim = "in both directions"
        tests = counted(size_of(self._given.cedents), "test")
        return f"Each rule was tested by {test}, {claim}, with Holm's correction for {tests}."
