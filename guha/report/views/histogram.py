"""How a histogram reads: against the whole table's, or against that of a second set."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from guha.report.text import counted, ratio, share
from guha.report.views import wording
from guha.report.views.view import Bars, Grid, Reading, Shown, View

_WHOLE = "All rows"


class HistogramView(View):
    def question(self) -> str:
        return f"Where does the distribution of {self.subject('target')} stand out?"

    def columns(self) -> Sequence[Shown]:
        largest = pl.col("histogram").list.max() / pl.col("n")
        return [
            Shown("rows", pl.col("n"), "count", "The rows that match the rule's “among”."),
            Shown("largest share", largest, "share", "The share of those rows in the most common category."),
        ]

    def formula(self, rule: Reading) -> str:
        return wording.under(rule, rule.cells["target"])

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        return {"among": rule.conjuncts("condition") or "all rows", "spread of": rule.cells["target"]}

    def sentence(self, rule: Reading) -> str:
        bars, whole = rule.cells["histogram"], self._whole(rule)
        opening = f"Of the {counted(sum(bars), 'row')}{wording.where(rule, 'condition')}"
        gaps = np.subtract(_shares(bars), _shares(whole))
        most, least = int(np.argmax(gaps if gaps.any() else bars)), int(np.argmin(gaps))
        found = f"{opening}, {_finding(rule, bars, most)}"
        if bars == whole:
            return f"{found}."
        known = " where it is known" if sum(whole) < self.findings.rows else ""
        found += f", against {share(_shares(whole)[most])} of all {sum(whole):,} rows{known}"
        if len(bars) > 2 and gaps.any():
            found += f"; {_finding(rule, bars, least)}, against {share(_shares(whole)[least])}"
        return f"{found}."

    def grids(self, rule: Reading) -> Sequence[Grid]:
        return [
            _grid(rule, ending, {"Matching rows": bars, "Other rows": np.subtract(whole, bars).tolist()})
            for ending, bars, whole in self._samples(rule)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return [
            _bars(rule, ending, {"Matching rows": bars, _WHOLE: whole}, reference=_WHOLE)
            for ending, bars, whole in self._samples(rule)
        ]

    def _whole(self, rule: Reading) -> list[int]:
        return list(self.findings.details["whole"][rule.cells["target"]])

    def _samples(self, rule: Reading) -> list[tuple[str, list[int], list[int]]]:
        (ending, [bars]), *others = wording.samples(rule, "histogram")
        return [(ending, bars, self._whole(rule))] + [
            (ending, bars, np.add(bars, rule.cells["holdout_rest"]).tolist()) for ending, [bars] in others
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

    def sentence(self, rule: Reading) -> str:
        first, second = rule.cells["histogram1"], rule.cells["histogram2"]
        most = int(np.argmax(np.subtract(_shares(first), _shares(second))))
        return wording.among(
            rule,
            f"of the {counted(sum(first), 'row')}{wording.where(rule, 'first_set')}, "
            f"{_finding(rule, first, most)}, against {second[most]:,} ({share(_shares(second)[most])}) "
            f"of the {sum(second):,}{wording.where(rule, 'second_set') or ' in all'}.",
        )

    def grids(self, rule: Reading) -> Sequence[Grid]:
        return [_grid(rule, ending, series) for ending, series in self._samples(rule)]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return [_bars(rule, ending, series) for ending, series in self._samples(rule)]

    def _samples(self, rule: Reading) -> list[tuple[str, dict[str, list[int]]]]:
        return [
            (ending, dict(zip(wording.SETS.values(), both, strict=True)))
            for ending, both in wording.samples(rule, "histogram1", "histogram2")
        ]


def _shares(bars: Sequence[int]) -> list[float]:
    total = sum(bars)
    return [ratio(bar, total) for bar in bars]


def _finding(rule: Reading, bars: Sequence[int], position: int) -> str:
    category = wording.category(rule, "target", position)
    return f"{category} in {bars[position]:,} ({share(_shares(bars)[position])})"


def _grid(rule: Reading, ending: str, series: Mapping[str, Sequence[int]]) -> Grid:
    counts = list(zip(*series.values(), strict=True))
    return Grid(
        f"Counts of {rule.cells['target']}{ending}", wording.labels(rule, "target"), list(series), counts
    )


def _bars(rule: Reading, ending: str, series: Mapping[str, Sequence[int]], reference: str = "") -> Bars:
    shares = {name: _shares(bars) for name, bars in series.items()}
    return Bars(
        f"Shares of {rule.cells['target']}{ending}", wording.labels(rule, "target"), shares, reference
    )
