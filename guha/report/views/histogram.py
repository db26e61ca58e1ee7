"""How a histogram reads: against the whole table's, or against that of a second set."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from guha.report.asked import asked_categories
from guha.report.text import counted
from guha.report.views import wording
from guha.report.views.parts import Bars, Clause, Comparison, CountTable, Groups, Shown
from guha.report.views.shares import Cells, Tally
from guha.report.views.view import Reading, View

_SPREAD = Clause("target", "spread of")
_CAVEAT = (
    "The outcome is the category that the task asked about, or else the one that stood out most. "
    "A verdict concerns all the categories that were more common in the group, taken together."
)


class _HistogramsView(View):
    outcome_roles = ("target",)
    caveat = _CAVEAT

    def _categories(self, rule: Reading, bars: Tally, others: Tally) -> list[int]:
        """The categories to speak of: those that the task names, or else the one with the largest excess."""
        attribute = rule.rules.cedents["target"].attribute(rule.position)
        if asked := {attribute.category(label) for label in self._asked} - {None}:
            return [position for position in range(len(bars.counts)) if position in asked]
        gaps = bars.shares - others.shares
        return [int(np.argmax(gaps if gaps.any() else bars.weights))]

    @cached_property
    def _asked(self) -> list[str]:
        return asked_categories(self.findings.task)


class HistogramView(_HistogramsView):
    def question(self) -> str:
        return f"Where does the distribution of {self.subject('target')} stand out?"

    def columns(self) -> Sequence[Shown]:
        bars = self.cell("histogram").list
        meaning = "The share of those rows in the most common category."
        return [
            Shown(f"{self.unit}s", pl.col("n"), "count", f"The {self.unit}s that match the rule's “among”."),
            self.noting_weights(Shown("largest share", bars.max() / bars.sum(), "share", meaning)),
        ]

    def formula(self, rule: Reading) -> str:
        return wording.under(rule, rule.cells["target"])

    def clauses(self) -> Sequence[Clause]:
        return [Clause("condition", "among", "all rows"), _SPREAD]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        chosen = self._categories(rule, *self._with_whole(rule.cells))
        groups = Groups(
            rule.words("condition") or f"all {self.unit}s", wording.category(rule, "target", *chosen)
        )
        return self.of_shares(groups, *(each.share_of(*chosen) for each in self._with_rest(cells)))

    def says(self, rule: Reading, cells: Cells) -> str:
        searched, searched_whole = self._with_whole(rule.cells)
        chosen, measures = self._categories(rule, searched, searched_whole), wording.measured(rule, cells)
        bars, whole = self._with_whole(cells)
        found = f"of the {counted(bars.size, self.unit)}{wording.where(rule, 'condition')}"
        found += f", {_share_in_words(rule, bars, *chosen)}"
        if bars.size == whole.size:
            return f"{found}.{measures}"
        is_partial = self.findings.missing != "complete" and searched_whole.size < self.findings.rows
        found += f", against {whole.share_of(*chosen).percent} of all {whole.size:,} {self.unit}s"
        found += " where it is known" * is_partial
        gaps = searched.shares - searched_whole.shares
        if len(gaps) > 2 and gaps.any() and not self._asked:
            least = int(np.argmin(gaps))
            found += f"; {_share_in_words(rule, bars, least)}, against {whole.share_of(least).percent}"
        return f"{found}.{measures}"

    def count_tables(self, rule: Reading) -> Sequence[CountTable]:
        names = wording.group_and_others(rule, "condition", self.unit)
        return [
            _count_table(rule, ending, dict(zip(names, self._with_rest(cells), strict=True)))
            for ending, cells in wording.by_part(rule, self.unit)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        names = rule.words("condition") or f"any {self.unit}", f"all {self.unit}s"
        charts = [
            _bars(rule, ending, dict(zip(names, self._with_whole(cells), strict=True)))
            for ending, cells in wording.by_part(rule, self.unit)
        ]
        return [chart._replace(reference=list(chart.series)[-1]) for chart in charts]

    def _with_rest(self, cells: Cells) -> tuple[Tally, Tally]:
        """A rule keeps its own `rest` only where that does not follow from the whole table's histogram."""
        if "rest" not in cells:
            whole = self.findings.details["whole"][cells["target"]]
            cells = {**cells, "rest": np.subtract(whole, cells["histogram"])}
        return Tally.of(cells, "histogram"), Tally.of(cells, "rest")

    def _with_whole(self, cells: Cells) -> tuple[Tally, Tally]:
        bars, rest = self._with_rest(cells)
        return bars, bars + rest


class TwoHistogramsView(_HistogramsView):
    may_overlap = True

    def question(self) -> str:
        return f"Which groups differ in {self.subject('target')}?"

    def columns(self) -> Sequence[Shown]:
        return wording.set_columns(self)

    def formula(self, rule: Reading) -> str:
        return wording.in_two_sets(rule, rule.cells["target"])

    def clauses(self) -> Sequence[Clause]:
        return [wording.AMONG, _SPREAD, *wording.set_clauses(self.findings)]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        chosen = self._categories(rule, *_both(rule.cells))
        groups = wording.two_sets(rule, self.unit, wording.category(rule, "target", *chosen))
        return self.of_shares(groups, *(each.share_of(*chosen) for each in _both(cells)))

    def says(self, rule: Reading, cells: Cells) -> str:
        chosen = self._categories(rule, *_both(rule.cells))
        first, second = _both(cells)
        return wording.among(
            rule,
            self.unit,
            f"of the {counted(first.size, self.unit)}{wording.where(rule, 'first_set')}, "
            f"{_share_in_words(rule, first, *chosen)}, against {second.share_of(*chosen)} "
            f"of the {second.size:,}{wording.where(rule, 'second_set') or ' in all'}."
            + wording.measured(rule, cells),
        )

    def count_tables(self, rule: Reading) -> Sequence[CountTable]:
        return [_count_table(rule, ending, series) for ending, series in self._series(rule)]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return [_bars(rule, ending, series) for ending, series in self._series(rule)]

    def _series(self, rule: Reading) -> list[tuple[str, dict[str, Tally]]]:
        names = wording.set_names(rule, self.unit)
        return [
            (wording.within(rule, "") + ending, dict(zip(names, _both(cells), strict=True)))
            for ending, cells in wording.by_part(rule, self.unit)
        ]


def _both(cells: Cells) -> tuple[Tally, Tally]:
    return Tally.of(cells, "histogram1"), Tally.of(cells, "histogram2")


def _share_in_words(rule: Reading, bars: Tally, *positions: int) -> str:
    return f"{wording.category(rule, 'target', *positions)} in {bars.share_of(*positions)}"


def _count_table(rule: Reading, ending: str, series: Mapping[str, Tally]) -> CountTable:
    target, counts = rule.cells["target"], np.column_stack([bars.counts for bars in series.values()])
    title = f"{wording.counts_title(rule)} of {target}{ending}"
    return CountTable(title, target, wording.labels(rule, "target"), list(series), counts.tolist())


def _bars(rule: Reading, ending: str, series: Mapping[str, Tally]) -> Bars:
    shares = {wording.sized(rule, name, bars.size): bars.shares.tolist() for name, bars in series.items()}
    title = f"Shares of {rule.cells['target']}{ending}"
    return Bars(title, wording.labels(rule, "target"), shares, note=wording.chart_note(rule))
