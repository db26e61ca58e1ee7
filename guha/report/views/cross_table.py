"""How a cross-table reads: alone, or beside that of a second set."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from guha.report.text import capitalized, counted, number
from guha.report.views import wording
from guha.report.views.parts import Clause, Comparison, CountTable, Groups, Shown
from guha.report.views.shares import Cells, Tally
from guha.report.views.view import Reading, View
from guha.rules.table import Column
from guha.tables import Floats

# A cell with fewer cases is neither shaded nor spoken of, unless its table has no other.
_LEAST_COUNT = 5
_AXES = [wording.AMONG, Clause("rows", "table of"), Clause("columns", "by")]
_CAVEAT = "Group and outcome are those of the cell that stood out most. A verdict concerns the whole table."
_LEGEND = (
    "{} are of the row. Darker cells {}; those with under "
    f"{_LEAST_COUNT} are not shaded. The outlined cell is the one described."
)


class CrossTableView(View):
    outcome_roles = ("columns",)
    caveat = _CAVEAT

    def question(self) -> str:
        return f"{_relation(self)}?"

    def columns(self) -> Sequence[Shown]:
        rows, row = self.cell("table").list, pl.element().list
        largest = rows.eval(row.max()).list.max() / rows.eval(row.sum()).list.sum()
        return [
            Shown(f"{self.unit}s", pl.col("n"), "count", f"The {self.unit}s in the table."),
            self.noting_weights(
                Shown("largest cell", largest, "share", "The share of those rows in the fullest cell.")
            ),
        ]

    def formula(self, rule: Reading) -> str:
        return wording.under(rule, _axes(rule))

    def clauses(self) -> Sequence[Clause]:
        return _AXES

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        table, (row, column) = Tally.of(cells, "table"), self._cell(rule)
        others = table[np.arange(len(table.counts)) != row].column_totals
        group, outcome = wording.category(rule, "rows", row), wording.category(rule, "columns", column)
        groups = Groups(group, outcome, among=rule.words("condition"))
        return self.of_shares(groups, table[row].share_of(column), others.share_of(column))

    def says(self, rule: Reading, cells: Cells) -> str:
        table, (row, column) = Tally.of(cells, "table"), self._cell(rule)
        found, overall = table[row].share_of(column), table.column_totals.share_of(column)
        text = (
            f"of the {counted(found.size, self.unit)} where {wording.category(rule, 'rows', row)}, "
            f"{wording.category(rule, 'columns', column)} in {found}, "
            f"against {overall.percent} of all {overall.size:,} in the table"
            f"{_other_end(rule, table, row, column)}.{wording.measured(rule, cells, but='kendall')}"
        )
        if trend := _trend(rule, cells.get("kendall")):
            text = f"{trend}. {capitalized(text)}"
        return wording.among(rule, self.unit, text)

    def count_tables(self, rule: Reading) -> Sequence[CountTable]:
        darker, marked = "are further above what chance would give", self._cell(rule)
        tables = ((ending, Tally.of(cells, "table")) for ending, cells in wording.by_part(rule, self.unit))
        return [_heat_map(rule, ending, table, _excess(table), marked, darker) for ending, table in tables]

    def _cell(self, rule: Reading) -> tuple[int, int]:
        return _largest(_excess(Tally.of(rule.cells, "table")))


class TwoCrossTablesView(View):
    outcome_roles = ("columns",)
    caveat = _CAVEAT
    may_overlap = True

    def question(self) -> str:
        return f"{_relation(self)}, and which groups differ in that?"

    def columns(self) -> Sequence[Shown]:
        return wording.set_columns(self)

    def formula(self, rule: Reading) -> str:
        return wording.in_two_sets(rule, _axes(rule))

    def clauses(self) -> Sequence[Clause]:
        return [*_AXES, *wording.set_clauses(self.findings)]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        (row, column), (first, second) = _largest(_contrast(*_both(rule.cells))), _both(cells)
        groups = wording.two_sets(
            rule, self.unit, wording.category(rule, "columns", column), wording.category(rule, "rows", row)
        )
        return self.of_shares(groups, first[row].share_of(column), second[row].share_of(column))

    def says(self, rule: Reading, cells: Cells) -> str:
        (row, column), (first, second) = _largest(_contrast(*_both(rule.cells))), _both(cells)
        shares = first[row].share_of(column), second[row].share_of(column)
        one, other = (f"{each.count:,} of {each.size:,} ({each.percent})" for each in shares)
        text = (
            f"when {wording.category(rule, 'rows', row)}, {wording.category(rule, 'columns', column)} in "
            f"{one} {self.unit}s{wording.where(rule, 'first_set')}, and in {other}"
            f"{wording.where(rule, 'second_set') or ' in all'}."
            + " The sets differ most in this cell." * (cells is rule.cells)
            + wording.measured(rule, cells, but="kendall")
        )
        trends = [
            f"for {self.unit}s{wording.where(rule, role) or ' in all'}, {trend}"
            for digit, role in zip(wording.SETS, ("first_set", "second_set"), strict=True)
            if (trend := _trend(rule, cells.get(f"kendall{digit}")))
        ]
        if trends:
            text = f"{'; '.join(trends)}. {capitalized(text)}"
        return wording.among(rule, self.unit, text)

    def count_tables(self, rule: Reading) -> Sequence[CountTable]:
        darker, marked = "differ more between the sets", _largest(_contrast(*_both(rule.cells)))
        return [
            _heat_map(rule, f": {name}{ending}", table, _contrast(*_both(cells)), marked, darker)
            for ending, cells in wording.by_part(rule, self.unit)
            for table, name in zip(_both(cells), wording.set_names(rule, self.unit), strict=True)
        ]


def _relation(view: View) -> str:
    if any(len(view.findings.rules.cedents[axis].space.attributes) > 3 for axis in ("rows", "columns")):
        return "Which attributes go together"
    return f"How does {view.subject('rows')} go with {view.subject('columns')}"


def _axes(rule: Reading) -> str:
    return f"{rule.cells['rows']} ≈ {rule.cells['columns']}"


def _trend(rule: Reading, tau: float | None) -> str:
    """The direction of a rank correlation, if the task measured one."""
    if not tau:
        return ""
    rows, columns, direction = rule.cells["rows"], rule.cells["columns"], "higher" if tau > 0 else "lower"
    return f"higher {rows} goes with {direction} {columns} (Kendall's tau {number(tau)})"


def _other_end(rule: Reading, table: Tally, row: int, column: int) -> str:
    """The row in which the column's share was lowest, among those that are not tiny."""
    searched = Tally.of(rule.cells, "table")
    shares = np.where(searched.counts.sum(axis=1) >= 2 * _LEAST_COUNT, searched.shares[:, column], np.inf)
    lowest = int(shares.argmin())
    found = table[lowest].share_of(column)
    if lowest == row or np.isinf(shares[lowest]) or not found.size:
        return ""
    size = f" of the {found.size:,}" * rule.is_weighted
    return f", and {found.percent}{size} where {wording.category(rule, 'rows', lowest)}"


def _both(cells: Cells) -> tuple[Tally, Tally]:
    return Tally.of(cells, "table1"), Tally.of(cells, "table2")


def _excess(table: Tally) -> Floats:
    """Each cell's excess over what independence would give, in standard units, or else 0."""
    cells = table.scaled()
    expected = np.outer(cells.sum(axis=1) / max(table.size, 1), cells.sum(axis=0))
    excess = np.maximum(cells - expected, 0) / np.sqrt(np.where(expected > 0, expected, 1))
    return _of_large_cells(excess, table.counts)


def _contrast(first: Tally, second: Tally) -> Floats:
    """For each cell, the chi-square by which its share of its row differs between two tables."""
    a, c = first.scaled(axis=1), second.scaled(axis=1)
    r, s = (table.counts.sum(axis=1, keepdims=True).astype(np.float64) for table in (first, second))
    contrast = (r + s) * (a * s - c * r) ** 2 / np.maximum(r * s * (a + c) * (r + s - a - c), 1)
    return _of_large_cells(contrast, np.minimum(np.minimum(r, s), np.maximum(first.counts, second.counts)))


def _of_large_cells(scores: Floats, counts: Column) -> Floats:
    """The scores of the cells that have enough cases. If all those are 0, then of any cell."""
    kept = np.where(counts >= _LEAST_COUNT, scores, 0)
    return kept if kept.any() else scores


def _largest(values: Floats) -> tuple[int, int]:
    return divmod(int(values.argmax()), int(values.shape[1]))


def _heat_map(
    rule: Reading, ending: str, table: Tally, scores: Floats, marked: tuple[int, int], darker: str
) -> CountTable:
    rows, columns = rule.cells["rows"], rule.cells["columns"]
    percentages = "Counts are unweighted, and the weighted percentages" if rule.is_weighted else "Percentages"
    return CountTable(
        title=wording.within(rule, f"{rows} (down) by {columns} (across)") + ending,
        corner=rows,
        rows=wording.labels(rule, "rows"),
        columns=wording.labels(rule, "columns"),
        counts=table.counts.tolist(),
        shares=[*table.shares.tolist(), table.column_totals.shares.tolist()],
        heat=(scores / (scores.max() or 1)).tolist(),
        marked=marked,
        legend=_LEGEND.format(percentages, darker),
    )
