"""Westfall and Young's test: how often does a search on a shuffled target find as strong a rule?

The family of rules is the same for every shuffle: all that the cedents allow and that cover enough rows
to reach the base. The other thresholds play no part, so tuning them changes no rule's p.
"""

import math
from statistics import NormalDist

import numpy as np

from guha.confirm.method import (
    FINDING_TESTS,
    METHOD,
    SECOND_TEST,
    Evidence,
    finding_tests,
    for_second_test,
    guarantee,
)
from guha.confirm.shuffles import Shuffles
from guha.confirm.strongest import TIE, FourFoldStrengths, MeanStrengths, Strengths
from guha.data.attribute import Attribute
from guha.data.cases import Cases, joint_codes
from guha.data.cells import quoted
from guha.engine.threads import Runner
from guha.errors import LimitError, TaskError
from guha.language.clashes import clash
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
from guha.selection.explanation import chances
from guha.task.confirm import Confirm

MAX_WEIGHTED_CASES = 5_000_000


class Permutation:
    search_share = 0.05

    def __init__(self, procedure: Procedure, settings: Confirm) -> None:
        if not isinstance(procedure, GroupProcedure):
            raise TaskError("permutation tests 4ft and means rules only; use `holdout`.", at=METHOD)
        if procedure.catalog.table.sample:
            raise TaskError(
                "permutation shuffles rows as if they were alike and independent, which under a `design` "
                "they are not. Use `holdout`, or `layered` to test on all rows.",
                at=METHOD,
            )
        self._procedure, self._settings = procedure, settings
        _refuse_shared_columns(procedure)
        if procedure.catalog.table.frequencies is not None and procedure.rows > MAX_WEIGHTED_CASES:
            raise LimitError(
                f"each case is shuffled on its own, and the weights add up to {procedure.rows:,}; the limit "
                f"is {MAX_WEIGHTED_CASES:,}. Use `holdout` or `layered`.",
                at=METHOD,
            )
        self._cases = Cases.all_of(procedure.catalog).one_row_each()
        self._conditions = _usable(procedure, "condition")
        targets = _usable(procedure, procedure.outcome.name)
        self._gapped = list(filter(self._has_gaps, targets))
        self._strengths: Strengths = (FourFoldStrengths if procedure.association else MeanStrengths)(
            procedure, self._cases
        )
        size = self._cases.size
        profiles = (
            joint_codes(map(self._cases.codes, targets), size) if procedure.association else np.arange(size)
        )
        self.shuffles = Shuffles(self._layers(), profiles, settings.shuffles, settings.seed)

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        procedure, rules = self._procedure, findings.rules
        observed, least_p = self._strengths.observed(rules, runner), np.zeros(len(rules))
        if further := finding_tests(procedure, procedure.matrix, rules):
            observed = np.minimum(observed, list(map(_as_strength, further.adding)))
            least_p = np.minimum(np.exp(further.literals) * chances(procedure), 1)
        observed = observed * (1 - TIE) - TIE
        strongest = np.zeros(self.shuffles.count)
        if (observed > 0).any():
            self._strengths.search(self.shuffles, strongest, observed[observed > 0].min(), runner)
        as_strong = len(strongest) - np.sort(strongest).searchsorted(observed)
        remarks = self._remarks(
            is_tested_twice=bool(for_second_test(procedure, procedure.matrix)), of_findings=bool(further)
        )
        return Evidence(np.maximum((1 + as_strong) / (1 + len(strongest)), least_p), remarks)

    def _has_gaps(self, attribute: Attribute) -> bool:
        are_ignored = self._procedure.task.missing == "ignore" and self._procedure.association
        return not are_ignored and bool(self._procedure.catalog.counts(attribute)[-1])

    def _layers(self) -> np.typing.NDArray[np.intp]:
        """A shuffle must keep what the null leaves free: the target's ties to conditions, and its gaps."""
        cases = self._cases
        gaps = [cases.codes(attribute) == len(attribute.labels) for attribute in self._gapped]
        layers = joint_codes([*map(cases.codes, self._conditions), *gaps], cases.size)
        if (alone := np.count_nonzero(np.bincount(layers) == 1)) > cases.size / 2 and layers.any():
            raise TaskError(
                f"the target is shuffled among rows {self._alike()}, and {alone:,} of {cases.size:,} rows "
                "have no such partner. Use fewer of these attributes, or `holdout` or `layered`.",
                at=METHOD,
            )
        return layers

    def _alike(self) -> str:
        same = [attribute.name for attribute in self._conditions]
        same += [f"gaps in {', '.join(attribute.name for attribute in self._gapped)}"] * bool(self._gapped)
        return f"with the same {' and '.join(same)}"

    def _remarks(self, *, is_tested_twice: bool, of_findings: bool) -> list[str]:
        among = f" among rows {self._alike()}" if self._conditions or self._gapped else ""
        caution = "" if of_findings else ", so a confirmed rule may hold needless literals"
        return [
            f"Each rule was compared with the strongest that the search finds after each of "
            f"{self.shuffles.count:,} shuffles of the target{among} (seed {self._settings.seed}). "
            "Its counts and measures stay optimistic.",
            *[SECOND_TEST] * is_tested_twice,
            *[FINDING_TESTS] * of_findings,
            f"The null hypothesis is a target unrelated to all the antecedent's attributes{among}{caution}. "
            f"{guarantee(self._settings.alpha, None, 'rule then')}",
        ]


def _as_strength(log_p: float) -> float:
    """The chi-square that has this one-sided p."""
    return min(NormalDist().inv_cdf(min(max(math.exp(log_p), 1e-300), 0.5)), 0) ** 2


def _usable(procedure: Procedure, role: str) -> list[Attribute]:
    """The attributes that can stand in this cedent. `"*"` also names those that another one always takes."""
    others = [space for name, space in procedure.spaces.items() if name != role and space.least]
    return [
        attribute
        for attribute in procedure.spaces[role].attributes
        if not any(all(clash(attribute, rival) for rival in space.attributes) for space in others)
    ]


def _refuse_shared_columns(procedure: GroupProcedure) -> None:
    outcome = procedure.outcome.name
    columns = {
        role: [column for each in _usable(procedure, role) for column in (each.column, *each.made_from)]
        for role in procedure.spaces
    }
    for first, second in (
        ("antecedent", outcome),
        ("condition", outcome),
        ("antecedent", "condition"),
    ):
        if shared := list(dict.fromkeys(filter(set(columns[second]).__contains__, columns[first]))):
            reason = (
                "a shuffle of the target would not part them"
                if second == outcome
                else "the target is shuffled only within the condition's categories"
            )
            raise TaskError(
                f"the {first} and the {second} share {quoted(shared)}, and {reason}. "
                "Part them with `except`, or use `holdout` or `layered`.",
                at=METHOD,
            )
