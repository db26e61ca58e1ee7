"""How a histogram reads: against the whole table's, or against that of a second set."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from guha.report.asked import asked_categories
from guha.report.text import counted, part_of, ratio, share
from guha.report.views import wording
from guha.report.views.parts import Bars, Clause, Comparison, CountTable, Groups, Shown
from guha.report.views.view import Cells, Reading, View

_SPREAD = Clause("target", "spread of")
_CAVEAT = (
    "The outcome is the category that the task asked about, or else the one that stood out most. "
    "A verdict concerns all the categories that were more common in the group, taken together."
)


class _HistogramsView(View):
    outcome_roles = ("target",)

    def _subject(self, rule: Reading, bars: Sequence[int], others: Sequence[int]) -> list[int]:
        """The categories to speak of: those that the task names, or else the one with the largest excess."""
        attribute = rule.rules.cedents["target"].attribute(rule.position)
        if asked := {attribute.category(label) for label in self._asked} - {None}:
            return [position for position in range(len(bars)) if position in asked]
        gaps = np.subtract(_shares(bars), _shares(others))
        return [int(np.argmax(gaps if gaps.any() else bars))]

    @cached_property
    def _asked(self) -> list[str]:
        return asked_categories(self.findings.task)


class HistogramView(_HistogramsView):
    caveat = _CAVEAT

    def question(self) -> str:
        return f"Where does the distribution of {self.subject('target')} stand out?"

    def columns(self) -> Sequence[Shown]:
        largest = pl.col("histogram").list.max() / pl.col("n")
        return [
            Shown(f"{self.unit}s", pl.col("n"), "count", f"The {self.unit}s that match the rule's “among”."),
            Shown("largest share", largest, "share", "The share of those rows in the most common category."),
        ]

    def formula(self, rule: Reading) -> str:
        return wording.under(rule, rule.cells["target"])

    def clauses(self) -> Sequence[Clause]:
        return [Clause("condition", "among", "all rows"), _SPREAD]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        subject = self._subject(rule, rule.cells["histogram"], self._whole(rule.cells))
        groups = Groups(
            rule.words("condition") or f"all {self.unit}s", wording.category(rule, "target", *subject)
        )
        bars, rest = cells["histogram"], np.subtract(self._whole(cells), cells["histogram"]).tolist()
        return self.of_shares(groups, *_split(bars, subject), *_split(rest, subject))

    def says(self, rule: Reading, cells: Cells) -> str:
        gaps = np.subtract(_shares(rule.cells["histogram"]), _shares(self._whole(rule.cells)))
        most = self._subject(rule, rule.cells["histogram"], self._whole(rule.cells))
        least, measures = int(np.argmin(gaps)), wording.measured(rule, cells)
        bars, whole = cells["histogram"], self._whole(cells)
        found = f"of the {counted(sum(bars), self.unit)}{wording.where(rule, 'condition')}"
        found += f", {_finding(rule, bars, most)}"
        if bars == whole:
            return f"{found}.{measures}"
        is_partial = self.findings.missing != "complete" and sum(self._whole(rule.cells)) < self.findings.rows
        found += (
            f", against {share(ratio(_split(whole, most)[0], sum(whole)))} of all {sum(whole):,} {self.unit}s"
        )
        found += " where it is known" * is_partial
        if len(bars) > 2 and gaps.any() and not self._asked:
            found += f"; {_finding(rule, bars, [least])}, against {share(_shares(whole)[least])}"
        return f"{found}.{measures}"

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        names = wording.group_and_others(rule, "condition", self.unit)
        return [
            _grid(rule, ending, dict(zip(names, (bars, np.subtract(whole, bars).tolist()), strict=True)))
            for ending, bars, whole in self._samples(rule)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        matching, everyone = rule.words("condition") or f"any {self.unit}", f"all {self.unit}s"
        return [
            _bars(rule, ending, {matching: bars, everyone: whole}, reference=everyone)
            for ending, bars, whole in self._samples(rule)
        ]

    def _whole(self, cells: Cells) -> list[int]:
        """A rule keeps its own `rest` only where that does not follow from the whole table's histogram."""
        if "rest" in cells:
            return [bar + rest for bar, rest in zip(cells["histogram"], cells["rest"], strict=True)]
        return list(self.findings.details["whole"][cells["target"]])

    def _samples(self, rule: Reading) -> list[tuple[str, list[int], list[int]]]:
        return [
            (ending, cells["histogram"], self._whole(cells))
            for ending, cells in wording.samples(rule, self.unit)
        ]


class TwoHistogramsView(_HistogramsView):
    caveat = f"{_CAVEAT} {wording.OVERLAP}"

    def question(self) -> str:
        return f"Which groups differ in {self.subject('target')}?"

    def columns(self) -> Sequence[Shown]:
        return wording.set_columns(self.findings)

    def formula(self, rule: Reading) -> str:
        return wording.in_two_sets(rule, rule.cells["target"])

    def clauses(self) -> Sequence[Clause]:
        return [wording.AMONG, _SPREAD, *wording.set_clauses(self.findings)]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        subject = self._subject(rule, rule.cells["histogram1"], rule.cells["histogram2"])
        groups = wording.two_sets(rule, self.unit, wording.category(rule, "target", *subject))
        return self.of_shares(
            groups, *_split(cells["histogram1"], subject), *_split(cells["histogram2"], subject)
        )

    def says(self, rule: Reading, cells: Cells) -> str:
        most = self._subject(rule, rule.cells["histogram1"], rule.cells["histogram2"])
        first, second = cells["histogram1"], cells["histogram2"]
        return wording.among(
            rule,
            self.unit,
            f"of the {counted(sum(first), self.unit)}{wording.where(rule, 'first_set')}, "
            f"{_finding(rule, first, most)}, against {part_of(_split(second, most)[0], sum(second))} "
            f"of the {sum(second):,}{wording.where(rule, 'second_set') or ' in all'}."
            + wording.measured(rule, cells),
        )

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        return [_grid(rule, ending, series) for ending, series in self._samples(rule)]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return [_bars(rule, ending, series) for ending, series in self._samples(rule)]

    def _samples(self, rule: Reading) -> list[tuple[str, dict[str, list[int]]]]:
        first, second = wording.set_names(rule, self.unit)
        return [
            (wording.within(rule, "") + ending, {first: cells["histogram1"], second: cells["histogram2"]})
            for ending, cells in wording.samples(rule, self.unit)
        ]


def _split(bars: Sequence[int], positions: Sequence[int]) -> tuple[int, int]:
    """The count in some categories, and in the others."""
    inside = sum(bars[position] for position in positions)
    return inside, sum(bars) - inside


def _shares(bars: Sequence[int]) -> list[float]:
    total = sum(bars)
    return [ratio(bar, total) for bar in bars]


def _finding(rule: Reading, bars: Sequence[int], positions: Sequence[int]) -> str:
    category = wording.category(rule, "target", *positions)
    return f"{category} in {part_of(_split(bars, positions)[0], sum(bars))}"


def _grid(rule: Reading, ending: str, series: Mapping[str, Sequence[int]]) -> CountTable:
    target, counts = rule.cells["target"], list(zip(*series.values(), strict=True))
    return CountTable(
        f"Counts of {target}{ending}", target, wording.labels(rule, "target"), list(series), counts
    )


def _bars(rule: Reading, ending: str, series: Mapping[str, Sequence[int]], reference: str = "") -> Bars:
    shares = {name: _shares(bars) for name, bars in series.items()}
    return Bars(
        f"Shares of {rule.cells['target']}{ending}", wording.labels(rule, "target"), shares, reference
    )
