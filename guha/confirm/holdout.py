"""Testing rules on cases that the search never saw."""

from abc import ABC, abstractmethod

import numpy as np

from guha.confirm.confounders import ADJUST_FOR, Confounders
from guha.confirm.counting import count_cells, matrix_of, tables_of
from guha.confirm.effects import adjusted_effects, effects
from guha.confirm.gaps import Gaps
from guha.confirm.method import Evidence, guarantee, unrelated_sides
from guha.confirm.parts import Part
from guha.confirm.stratified import stratified_log_p
from guha.engine.threads import Runner
from guha.errors import TaskError
from guha.plugins.tables import Floats, FourFold
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.procedure import Procedure
from guha.procedures.tabulating import TabulatingProcedure
from guha.rules.findings import Findings
from guha.rules.significance import facing, fisher_log_p
from guha.rules.table import Column, Rules
from guha.task.confirm import FAVOUR, Confirm

# The leading rules are favoured only among more than this many times as many.
_CROWD = 10
_TABLES_AT_ONCE = 1 << 20
_CONTRASTS_AT_ONCE = 1 << 13


def holm(log_p: Floats, weights: Floats) -> Floats:
    """Holm's adjusted p-values, where each test gets a share of alpha in proportion to its weight."""
    scaled = log_p - np.log(weights)
    order = np.argsort(scaled, kind="stable")
    remaining = weights[order][::-1].cumsum()[::-1]
    adjusted = np.empty(len(log_p))
    adjusted[order] = np.exp(np.minimum(np.maximum.accumulate(scaled[order] + np.log(remaining)), 0))
    return adjusted


class Holdout(ABC):
    """Holm's correction of each rule's p on the held-out cases."""

    def __init__(self, procedure: Procedure, settings: Confirm, held_out: Part) -> None:
        self._settings, self._held_out, self._gaps = settings, held_out, Gaps(procedure, held_out.whole)

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        log_p, columns = self._examine(findings.rules, runner)
        weights, correction = self._weights(findings)
        tested, p_adjusted = weights > 0, np.full(len(weights), np.nan)
        p_adjusted[tested] = holm(np.fmin(log_p[tested], 0), weights[tested])  # an undefined test has p = 1
        test, null, *cautions = self._words()
        remarks = [
            f"Each rule was tested on the held-out rows by {test}, with {correction}.",
            *self._gaps.remarks,
            f"A rule is false if {null}. {guarantee(self._settings.alpha)}",
            *cautions,
        ]
        return Evidence(p_adjusted, remarks, {f"holdout_{name}": column for name, column in columns.items()})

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
        if 0 < favour * _CROWD < tests and len(leading := findings.lead(favour).rules):
            weights[leading] = (tests - len(leading)) / len(leading)
            correction += f", in which the {len(leading)} that led on the search rows share half of alpha"
        return weights, correction

    @abstractmethod
    def _examine(self, rules: Rules, runner: Runner) -> tuple[Floats, dict[str, Column]]:
        """Each rule's ln p, and its held-out counts and measures."""

    @abstractmethod
    def _words(self) -> list[str]:
        """The test, its null hypothesis, and any cautions."""


class ContrastHoldout(Holdout):
    """For histograms, cross-tables and pairs of tables: the procedure's own test."""

    def __init__(self, procedure: TabulatingProcedure, settings: Confirm, held_out: Part) -> None:
        if settings.adjust_for:
            raise TaskError("only 4ft rules have a stratified test. Remove this key.", at=ADJUST_FOR)
        super().__init__(procedure, settings, held_out)
        self._procedure = procedure

    def _examine(self, rules: Rules, runner: Runner) -> tuple[Floats, dict[str, Column]]:
        procedure, matrix = self._procedure, matrix_of(self._procedure, self._held_out)
        recounted = procedure.counted_in(matrix, rules, runner)
        log_p = self._log_p(rules, recounted, runner)
        if self._gaps:
            answered = procedure.counted_in(matrix, self._gaps.left_out(rules), runner)
            log_p = np.maximum(log_p, self._log_p(rules, answered, runner))
        return log_p, {**recounted.counts, **recounted.values}

    def _log_p(self, found: Rules, held_out: Rules, runner: Runner) -> Floats:
        log_p = np.empty(len(found))
        for start in range(0, len(found), _CONTRASTS_AT_ONCE):
            runner.check_time()
            which = np.arange(start, min(start + _CONTRASTS_AT_ONCE, len(found)))
            log_p[which] = self._procedure.log_p_values(found.take(which), held_out.take(which))
        return log_p

    def _words(self) -> list[str]:
        return ["a one-sided exact test of the contrast that the search rows showed", self._procedure.null]


class FourFoldHoldout(Holdout):
    """Fisher's test, and with `adjust_for` the stratified one too. A rule has to pass both."""

    def __init__(self, procedure: FourFoldProcedure, settings: Confirm, held_out: Part) -> None:
        super().__init__(procedure, settings, held_out)
        self._procedure, self.confounders = procedure, Confounders(procedure, settings, held_out)

    def _examine(self, rules: Rules, runner: Runner) -> tuple[Floats, dict[str, Column]]:
        criteria, matrix = self._procedure.criteria, matrix_of(self._procedure, self._held_out)
        signs = criteria.signs(tables_of(rules))
        tables = FourFold(*count_cells(rules, [matrix], runner)[:, 0])
        log_p = fisher_log_p(tables, signs)
        columns: dict[str, Column] = {
            **{cell: getattr(tables, cell).astype(np.int64) for cell in "abcd"},
            **criteria.measures(tables),
            **effects(tables, self._settings.alpha),
        }
        if self._gaps:
            without_gaps = self._gaps.tables_without(rules, matrix, runner)
            log_p = np.maximum(log_p, fisher_log_p(without_gaps, signs))
        if self.confounders.strata:
            within = self._within_strata(self._gaps.left_out(rules), signs, runner)
            log_p = np.maximum(log_p, within.pop("log_p"))
            columns |= within
        return log_p, columns

    def _within_strata(self, rules: Rules, signs: Column, runner: Runner) -> dict[str, Floats]:
        matrices = [matrix_of(self._procedure, stratum) for stratum in self.confounders.strata]
        pieces = []
        for which in np.array_split(np.arange(len(rules)), 1 + len(rules) * len(matrices) // _TABLES_AT_ONCE):
            strata = FourFold(*count_cells(rules.take(which), matrices, runner))
            log_p = stratified_log_p(facing(strata, signs[which]))
            pieces.append({"log_p": log_p, **adjusted_effects(strata, self._settings.alpha)})
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}

    def _words(self) -> list[str]:
        test, null = "Fisher's one-sided exact test", unrelated_sides(self._procedure)
        if strata := self.confounders.strata:
            test += f", and again within the {len(strata)} groups of {self.confounders.names}"
            null += f", or unrelated among cases with the same {self.confounders.names}"
        return [test, null, *self.confounders.cautions]
