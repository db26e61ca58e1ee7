"""The leading rules as one table for a paper. The page, the document and the forest plot all draw on it."""

from collections.abc import Iterator
from typing import NamedTuple

from guha.report import summary
from guha.report.design import WEIGHTING
from guha.report.methods import basis, without_intervals
from guha.report.text import capitalized, styled
from guha.report.views.parts import Comparison, Estimate
from guha.report.views.view import Reading, View, level

_STRICTER = (
    "A finding is confirmed only if each of its facts matters and it adds to those above it, so one with "
    "a clear interval may still fail."
)
_OVERLAP = "Where two groups overlap, the interval treats them as separate."


class Finding(NamedTuple):
    place: int
    comparison: Comparison
    verdict: str
    p: float | None
    status: str  # of a rule from an earlier result: whether it held


class FindingsTable:
    def __init__(self, view: View) -> None:
        self.view, self.scale = view, view.scale
        findings = view.findings
        self.findings = [
            Finding(
                rule.position + 1,
                view.comparison(rule, rule.held_out or rule.cells),
                summary.verdict(rule.cells),
                rule.cells.get("p_adjusted"),
                rule.cells.get("status", ""),
            )
            for rule in Reading.each(findings.rules.take(findings.lead().rules))
        ]
        outcomes = {each.comparison.groups.outcome for each in self.findings}
        self.outcome = outcomes.pop() if len(outcomes) == 1 else ""  # if all findings have the same
        self.is_adjusted = any(each.comparison.adjusted for each in self.findings)
        self.has_intervals = bool(self.scale.method)
        self._effect = capitalized("weighted " * view.is_weighted + self.scale.name)
        self.effect_heading = self._effect + f" ({level(findings)} confidence interval)" * self.has_intervals

    @property
    def caption(self) -> str:
        return (
            f"Findings for the outcome “{self.outcome}”" if self.outcome else "Each group against the others"
        )

    @property
    def columns(self) -> dict[str, list[str]]:
        """The cells by heading. The first `word_columns` hold words, and the rest figures."""
        compared = [each.comparison for each in self.findings]
        interval = f" ({level(self.view.findings)} CI)" * self.has_intervals
        figure = self.view.weighted_figure if self.view.is_weighted else self.view.figure
        columns = {"Group": [self.group(each) for each in self.findings]}
        if not self.outcome:
            columns["Outcome"] = [each.groups.outcome for each in compared]
        columns |= {
            "n of N": [f"{each.size:,} of {each.total:,}" for each in compared],
            f"{figure} in the group": [each.in_group for each in compared],
            f"{figure} in the others": [each.in_others for each in compared],
            self._effect + interval: [self.spelled(each.effect) for each in compared],
        }
        if self.is_adjusted:
            columns[f"Adjusted {self.scale.name}{interval}"] = [
                self.spelled(each.adjusted) for each in compared
            ]
        if any(each.p is not None for each in self.findings):
            columns["Adjusted p"] = [styled(each.p, "p") for each in self.findings]
        if any(each.status for each in self.findings):
            columns["Since the earlier result"] = [each.status for each in self.findings]
        return columns | {"Verdict": [each.verdict for each in self.findings]}

    @property
    def word_columns(self) -> int:
        return 1 if self.outcome else 2

    @property
    def notes(self) -> list[str]:
        view, findings = self.view, self.view.findings
        notes = [
            f"n is the size of the group, and N that of the group and the others together, in {view.unit}s.",
            WEIGHTING * view.is_weighted,
            *self._notes_on_intervals(),
            f"Adjusted for {view.confounders}." * self.is_adjusted,
            basis(view),
            _STRICTER * ("twins" in findings.rules.values and "confirmed" in findings.rules.values),
            view.caveat,
            _OVERLAP * (view.may_overlap and self.has_intervals),
            *summary.twin_lines(findings),
        ]
        return list(filter(None, notes))

    def _notes_on_intervals(self) -> Iterator[str]:
        if not self.has_intervals:
            yield without_intervals(self.view)
            return
        yield f"CI is the confidence interval, by {self.scale.method}."
        if self.view.design and any(each.comparison.effect.low is None for each in self.findings):
            yield "An empty cell, or too few clusters, leaves an effect without one."

    def group(self, finding: Finding) -> str:
        group, _, others, among = finding.comparison.groups
        text = f"{finding.place}. {group}" + f", against {others}" * bool(others)
        return text + f"; among those where {among}" * bool(among)

    def spelled(self, estimate: Estimate | None) -> str:
        """Such as "9.00 (3.57 to 22.7)"."""
        value, low, high = (
            styled(each, self.scale.style).replace("inf", "∞") for each in estimate or [None] * 3
        )
        return f"{value} ({low} to {high})" if estimate and None not in estimate else value
