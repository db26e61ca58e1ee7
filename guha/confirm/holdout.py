"""Testing rules on cases that the search never saw."""

import numpy as np

from guha.confirm.counting import count_cells, matrix_of, tables_of
from guha.confirm.effects import adjusted_effects, effects
from guha.confirm.method import Evidence, guarantee
from guha.confirm.parts import Part, joint_codes
from guha.confirm.stratified import stratified_log_p
from guha.data.attribute import Attribute
from guha.data.bins import Bins
from guha.engine.threads import Runner
from guha.errors import LimitError, TaskError, suggest
from guha.plugins.tables import Floats, FourFold
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
from guha.rules.significance import facing, fisher_log_p
from guha.rules.table import Column, Rules
from guha.task.confirm import FAVOUR, Confirm

MAX_STRATA = 1000
# The leading rules are favoured only among more than this many times as many.
_CROWD = 10
_TABLES_AT_ONCE = 1 << 20
_ADJUST_FOR = ("confirm", "adjust_for")


def holm(log_p: Floats, weights: Floats) -> Floats:
    """Holm's adjusted p-values, where each test gets a share of alpha in proportion to its weight."""
    scaled = log_p - np.log(weights)
    order = np.argsort(scaled, kind="stable")
    remaining = weights[order][::-1].cumsum()[::-1]
    adjusted = np.empty(len(log_p))
    adjusted[order] = np.exp(np.minimum(np.maximum.accumulate(scaled[order] + np.log(remaining)), 0))
    return adjusted


class Holdout:
    """For any procedure that has a standard test."""

    def __init__(self, procedure: Procedure, settings: Confirm, held_out: Part) -> None:
        self._procedure, self._settings, self._held_out = procedure, settings, held_out
        self._check()

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        log_p, columns = self._examine(findings.rules, runner)
        weights, correction = self._weights(findings)
        tested, p_adjusted = weights > 0, np.full(len(weights), np.nan)
        p_adjusted[tested] = holm(np.fmin(log_p[tested], 0), weights[tested])  # an undefined test has p = 1
        test = f"Each rule was tested on the held-out rows {self._test()}, with {correction}."
        remarks = [test, f"{self._null()} {guarantee(self._settings.alpha)}", *self._cautions()]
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

    def _check(self) -> None:
        if self._settings.adjust_for:
            raise TaskError("only 4ft rules have a stratified test. Remove this key.", at=_ADJUST_FOR)
        nothing = self._procedure.no_rules()
        self._procedure.log_p_values(nothing, self._procedure.recount(nothing, self._held_out.table))

    def _examine(self, rules: Rules, runner: Runner) -> tuple[Floats, dict[str, Column]]:
        recounted = self._procedure.recount(rules, self._held_out.table)
        return self._procedure.log_p_values(rules, recounted), {**recounted.counts, **recounted.values}

    def _test(self) -> str:
        return "by Fisher's one-sided exact test of the contrast that the search rows showed"

    def _null(self) -> str:
        return "A rule is false if the difference or association that it shows is absent in the population."

    def _cautions(self) -> list[str]:
        return []


class FourFoldHoldout(Holdout):
    """Fisher's test, and with `adjust_for` the stratified one too. A rule has to pass both."""

    _procedure: FourFoldProcedure

    def _check(self) -> None:
        self.confounders = _confounders(self._procedure, self._settings)
        self._strata = _strata(self._held_out, self.confounders) if self.confounders else []

    def _examine(self, rules: Rules, runner: Runner) -> tuple[Floats, dict[str, Column]]:
        procedure = self._procedure
        signs = procedure.criteria.signs(tables_of(rules))
        tables = FourFold(*count_cells(rules, [matrix_of(procedure, self._held_out)], runner)[:, 0])
        log_p = fisher_log_p(tables, signs)
        columns: dict[str, Column] = {
            **{cell: getattr(tables, cell).astype(np.int64) for cell in "abcd"},
            **procedure.criteria.measures(tables),
            **effects(tables, self._settings.alpha),
        }
        if self._strata:
            within = self._within_strata(rules, signs, runner)
            log_p = np.maximum(log_p, within.pop("log_p"))
            columns |= within
        return log_p, columns

    def _within_strata(self, rules: Rules, signs: Column, runner: Runner) -> dict[str, Floats]:
        matrices = [matrix_of(self._procedure, stratum) for stratum in self._strata]
        pieces = []
        for which in np.array_split(np.arange(len(rules)), 1 + len(rules) * len(matrices) // _TABLES_AT_ONCE):
            strata = FourFold(*count_cells(rules.take(which), matrices, runner))
            log_p = stratified_log_p(facing(strata, signs[which]))
            pieces.append({"log_p": log_p, **adjusted_effects(strata, self._settings.alpha)})
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}

    def _test(self) -> str:
        within = (
            f", and again within the {len(self._strata)} groups of {self._names()}" if self._strata else ""
        )
        return f"by Fisher's one-sided exact test{within}"

    def _null(self) -> str:
        conditional = " where its condition holds" if self._procedure.spaces["condition"].most else ""
        within = f", or unrelated among cases with the same {self._names()}" if self._strata else ""
        return f"A rule is false if its antecedent and succedent are unrelated{conditional}{within}."

    def _cautions(self) -> list[str]:
        cautions = []
        if self._strata and (unknown := self._held_out.size - sum(part.size for part in self._strata)):
            cautions.append(f"The test within groups leaves out {unknown:,} rows whose group is unknown.")
        if binned := [each.name for each in self.confounders if isinstance(each.categories, Bins)]:
            cautions.append(f"Differences in {', '.join(binned)} inside one bin are not adjusted for.")
        return cautions

    def _names(self) -> str:
        return " and ".join(attribute.name for attribute in self.confounders)


def _confounders(procedure: Procedure, settings: Confirm) -> list[Attribute]:
    catalog, names = procedure.catalog, []
    for position, name in enumerate(settings.adjust_for):
        if (found := catalog.find(name)) is None:
            cause = f"there is no attribute or column {name!r}. {suggest(name, catalog.names)}"
            raise TaskError(cause, at=(*_ADJUST_FOR, position))
        names.append(found)
    return catalog.attributes(dict.fromkeys(names))


def _strata(part: Part, confounders: list[Attribute]) -> list[Part]:
    """A case with an unknown confounder is in no stratum: among such cases it could still be at work."""
    codes = np.array([part.codes(attribute) for attribute in confounders])
    unknown = np.array([[len(attribute.labels)] for attribute in confounders])
    known = np.flatnonzero((codes != unknown).all(axis=0))
    if not len(known):
        raise TaskError("no held-out row has a value for each of these attributes.", at=_ADJUST_FOR)
    strata = joint_codes(codes[:, known], len(known))
    if (count := strata.max() + 1) > MAX_STRATA:
        raise LimitError(
            f"these attributes make {count:,} groups; the limit is {MAX_STRATA:,}. "
            "Adjust for fewer, or merge their categories.",
            at=_ADJUST_FOR,
        )
    ends = np.bincount(strata).cumsum()[:-1]
    return [part.take(rows) for rows in np.split(known[np.argsort(strata, kind="stable")], ends)]
