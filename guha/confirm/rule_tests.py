"""The test of each rule by itself, before any correction. `holdout`, `layered` and `evaluate` rest on it."""

import numpy as np

from guha.confirm.confounders import Confounders
from guha.confirm.method import FINDING_TESTS, SECOND_TEST, for_second_test, guarantee
from guha.data.sample import Sample
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.procedures.procedure import Procedure
from guha.rules.linearised import LEAST_FREEDOM, Units
from guha.rules.table import Columns, Rules
from guha.tables import Floats

_FEW_DEGREES = 10
_TESTS_AT_ONCE = 1 << 13


class RuleTests:
    """A procedure's tests on the cases of one matrix, under their design if they have one."""

    def __init__(
        self, procedure: Procedure, matrix: BitMatrix, alpha: float, confounders: Confounders | None = None
    ) -> None:
        self._procedure, self._matrix, self._alpha = procedure, matrix, alpha
        self._confounders = confounders if confounders and confounders.layers else None
        self._complete = for_second_test(procedure, matrix)
        self.name = "a one-sided score test under the design" if matrix.sample else procedure.test

    def run(self, found: Rules, counted: Rules, runner: Runner) -> tuple[Floats, Columns]:
        """ln p of the weakest of each rule's tests, and its effects. An undefined test has p = 1.

        `found` gives the direction of each test, and `counted` has the same rules' counts on these cases.
        """
        procedure, matrix, alpha, check_time = self._procedure, self._matrix, self._alpha, runner.check_time
        if matrix.sample:
            effects = procedure.test_under_design(Units(matrix), found, alpha, check_time)
            log_p = [effects.pop("log_p")]
            if self._complete:
                log_p.append(
                    procedure.test_under_design(Units(self._complete), found, alpha, check_time)["log_p"]
                )
        else:
            effects, log_p = dict(procedure.effects(counted, alpha)), [self._log_p(found, counted, runner)]
            if self._complete:
                log_p.append(self._log_p(found, procedure.recount(self._complete, found, check_time), runner))
        if self._confounders:
            effects |= self._confounders.test(matrix, found, runner)
            log_p.append(effects.pop("log_p"))
        return np.fmin(np.maximum.reduce(log_p), 0), effects

    def _log_p(self, found: Rules, counted: Rules, runner: Runner) -> Floats:
        log_p = np.empty(len(found))
        for start in range(0, len(found), _TESTS_AT_ONCE):
            runner.check_time()
            which = np.arange(start, min(start + _TESTS_AT_ONCE, len(found)))
            log_p[which] = self._procedure.log_p_values(found.take(which), counted.take(which))
        return log_p

    def remarks(self, *, of_findings: bool = False, promise: str = "") -> list[str]:
        """Those that follow the name of the test. `promise` takes the place of the usual guarantee."""
        confounders, sample, null = self._confounders, self._matrix.sample, self._procedure.null
        if confounders:
            null += f", either overall or among cases with the same {confounders.names}"
        return [
            *[SECOND_TEST] * bool(self._complete),
            *[FINDING_TESTS] * of_findings,
            f"A rule is false if {null}. {promise or guarantee(self._alpha, sample)}",
            *_freedom_remarks(sample),
            *(confounders.cautions if confounders else ()),
        ]


def _freedom_remarks(sample: Sample | None) -> list[str]:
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
