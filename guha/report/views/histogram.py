"""How a histogram reads: against the whole table's, or against that of a second set."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from guha.report.text import counted, ratio, share
from guha.report.views import wording
from guha.report.views.view import Bars, Cells, CountTable, Reading, Shown, View


class HistogramView(View):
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

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        return {"among": rule.conjuncts("condition") or "all rows", "spread of": rule.cells["target"]}

    def says(self, rule: Reading, cells: Cells) -> str:
        gaps = np.subtract(_shares(rule.cells["histogram"]), _shares(self._whole(rule.cells)))
        most, least = int(np.argmax(gaps if gaps.any() else rule.cells["histogram"])), int(np.argmin(gaps))
        bars, whole = cells["histogram"], self._whole(cells)
        found = f"of the {counted(sum(bars), self.unit)}{wording.where(rule, 'condition')}"
        found += f", {_finding(rule, bars, most)}"
        if bars == whole:
            return f"{found}."
        is_partial = self.findings.missing != "complete" and sum(self._whole(rule.cells)) < self.findings.rows
        found += f", against {share(_shares(whole)[most])} of all {sum(whole):,} {self.unit}s"
        found += " where it is known" * is_partial
        if len(bars) > 2 and gaps.any():
            found += f"; {_finding(rule, bars, least)}, against {share(_shares(whole)[least])}"
        return f"{found}."

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        names = wording.matching_and_other(self.unit)
        return [
            _grid(rule, ending, dict(zip(names, (bars, np.subtract(whole, bars).tolist()), strict=True)))
            for ending, bars, whole in self._samples(rule)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        matching, everyone = f"Matching {self.unit}s", f"All {self.unit}s"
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


class TwoHistogramsView(View):
    def question(self) -> str:
        return f"Which groups differ in {self.subject('target')}?"

    def columns(self) -> Sequence[Shown]:
        return wording.set_columns(self.findings)

    def formula(self, rule: Reading) -> str:
        return wording.in_two_sets(rule, rule.cells["target"])

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        return {
            "among": rule.conjuncts("condition"),
            "spread of": rule.cells["target"],
            **wording.set_clauses(rule),
        }

    def says(self, rule: Reading, cells: Cells) -> str:
        most = int(
            np.argmax(np.subtract(_shares(rule.cells["histogram1"]), _shares(rule.cells["histogram2"])))
        )
        first, second = cells["histogram1"], cells["histogram2"]
        return wording.among(
            rule,
            self.unit,
            f"of the {counted(sum(first), self.unit)}{wording.where(rule, 'first_set')}, "
            f"{_finding(rule, first, most)}, against {second[most]:,} ({share(_shares(second)[most])}) "
            f"of the {sum(second):,}{wording.where(rule, 'second_set') or ' in all'}.",
        )

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        return [_grid(rule, ending, series) for ending, series in self._samples(rule)]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return [_bars(rule, ending, series) for ending, series in self._samples(rule)]

    def _samples(self, rule: Reading) -> list[tuple[str, dict[str, list[int]]]]:
        return [
            (ending, {title: cells[f"histogram{number}"] for number, title in wording.SETS.items()})
            for ending, cells in wording.samples(rule, self.unit)
        ]


def _shares(bars: Sequence[int]) -> list[float]:
    total = sum(bars)
    return [ratio(bar, total) for bar in bars]


def _finding(rule: Reading, bars: Sequence[int], position: int) -> str:
    category = wording.category(rule, "target", position)
    return f"{category} in {bars[position]:,} ({share(_shares(bars)[position])})"


def _grid(rule: Reading, ending: str, series: Mapping[str, Sequence[int]]) -> CountTable:
    counts = list(zip(*series.values(), strict=True))
    return CountTable(
        f"Counts of {rule.cells['target']}{ending}", wording.labels(rule, "target"), list(series), counts
    )


def _bars(rule: Reading, ending: str, series: Mapping[str, Sequence[int]], reference: str = "") -> Bars:
    shares = {name: _shares(bars) for name, bars in series.items()}
    return Bars(
        f"Shares of {rule.cells['target']}{ending}", wording.labels(rule, "target"), shares, reference
    )
