"""How a cross-table reads: alone, or beside that of a second set."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from guha.report.text import capitalized, counted, number, part_of, ratio, share
from guha.report.views import wording
from guha.report.views.parts import Clause, Comparison, CountTable, Groups, Shown
from guha.report.views.view import Cells, Reading, View
from guha.rules.table import Column
from guha.tables import Floats

# A cell with fewer cases is neither shaded nor spoken of, unless its table has no other.
_LEAST_COUNT = 5
_AXES = [wording.AMONG, Clause("rows", "table of"), Clause("columns", "by")]
_CAVEAT = "Group and outcome are those of the cell that stood out most. A verdict concerns the whole table."
_LEGEND = (
    "Percentages are of the row. Darker cells {}; those with under "
    f"{_LEAST_COUNT} are not shaded. The outlined cell is the one described."
)


class CrossTableView(View):
    outcome_roles = ("columns",)
    caveat = _CAVEAT

    def question(self) -> str:
        return f"{_relation(self)}?"

    def columns(self) -> Sequence[Shown]:
        largest = pl.col("table").list.eval(pl.element().list.max()).list.max() / pl.col("n")
        return [
            Shown(f"{self.unit}s", pl.col("n"), "count", f"The {self.unit}s in the table."),
            Shown("largest cell", largest, "share", "The share of those rows in the fullest cell."),
        ]

    def formula(self, rule: Reading) -> str:
        return wording.under(rule, _axes(rule))

    def clauses(self) -> Sequence[Clause]:
        return _AXES

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        table, (row, column) = np.array(cells["table"]), self._cell(rule)
        (a, b), total = _in_row(table, row, column), int(table[:, column].sum())
        group, outcome = wording.category(rule, "rows", row), wording.category(rule, "columns", column)
        groups = Groups(group, outcome, among=rule.words("condition"))
        return self.of_shares(groups, a, b, total - a, int(table.sum()) - total - b)

    def says(self, rule: Reading, cells: Cells) -> str:
        table, (row, column) = np.array(cells["table"]), self._cell(rule)
        found = part_of(table[row, column], table[row].sum())
        text = (
            f"of the {counted(table[row].sum(), self.unit)} where {wording.category(rule, 'rows', row)}, "
            f"{wording.category(rule, 'columns', column)} in {found}, "
            f"against {share(ratio(table[:, column].sum(), table.sum()))} of all {table.sum():,} in the table"
            f"{_other_end(rule, table, row, column)}.{wording.measured(rule, cells, but='kendall')}"
        )
        if trend := _trend(rule, cells.get("kendall")):
            text = f"{trend}. {capitalized(text)}"
        return wording.among(rule, self.unit, text)

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        legend, marked = (
            _LEGEND.format("are further above what chance would give"),
            self._cell(rule),
        )
        return [
            _heat_map(rule, ending, cells["table"], _excess(np.array(cells["table"])), marked, legend)
            for ending, cells in wording.samples(rule, self.unit)
        ]

    def _cell(self, rule: Reading) -> tuple[int, int]:
        return _largest(_excess(np.array(rule.cells["table"])))


class TwoCrossTablesView(View):
    outcome_roles = ("columns",)
    caveat = f"{_CAVEAT} {wording.OVERLAP}"

    def question(self) -> str:
        return f"{_relation(self)}, and which groups differ in that?"

    def columns(self) -> Sequence[Shown]:
        return wording.set_columns(self.findings)

    def formula(self, rule: Reading) -> str:
        return wording.in_two_sets(rule, _axes(rule))

    def clauses(self) -> Sequence[Clause]:
        return [*_AXES, *wording.set_clauses(self.findings)]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        (row, column), (first, second) = _largest(_contrast(*_both(rule.cells))), _both(cells)
        groups = wording.two_sets(
            rule, self.unit, wording.category(rule, "columns", column), wording.category(rule, "rows", row)
        )
        return self.of_shares(groups, *_in_row(first, row, column), *_in_row(second, row, column))

    def says(self, rule: Reading, cells: Cells) -> str:
        (row, column), (first, second) = _largest(_contrast(*_both(rule.cells))), _both(cells)
        one, other = (
            f"{table[row, column]:,} of {table[row].sum():,} ({_row_share(table, row, column)})"
            for table in (first, second)
        )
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

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        legend, marked = (
            _LEGEND.format("differ more between the sets"),
            _largest(_contrast(*_both(rule.cells))),
        )
        return [
            _heat_map(
                rule, f": {name}{ending}", cells[f"table{digit}"], _contrast(*_both(cells)), marked, legend
            )
            for ending, cells in wording.samples(rule, self.unit)
            for digit, name in zip(wording.SETS, wording.set_names(rule, self.unit), strict=True)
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


def _other_end(rule: Reading, table: Column, row: int, column: int) -> str:
    """The row in which the column's share was lowest, among those that are not tiny."""
    searched = np.array(rule.cells["table"])
    sizes = searched.sum(axis=1)
    shares = np.where(sizes >= 2 * _LEAST_COUNT, searched[:, column] / np.maximum(sizes, 1), np.inf)
    lowest = int(shares.argmin())
    if lowest == row or np.isinf(shares[lowest]) or not table[lowest].any():
        return ""
    return f", and {_row_share(table, lowest, column)} where {wording.category(rule, 'rows', lowest)}"


def _both(cells: Cells) -> tuple[Column, Column]:
    return np.array(cells["table1"]), np.array(cells["table2"])


def _in_row(table: Column, row: int, column: int) -> tuple[int, int]:
    """The count in a cell, and in the rest of its row."""
    return int(table[row, column]), int(table[row].sum() - table[row, column])


def _excess(table: Column) -> Floats:
    """Each cell's count above what independence would give, in standard units, or else 0."""
    expected = np.outer(table.sum(axis=1) / max(table.sum(), 1), table.sum(axis=0))
    excess = np.maximum(table - expected, 0) / np.sqrt(np.where(expected > 0, expected, 1))
    return _well_founded(excess, table)


def _contrast(first: Column, second: Column) -> Floats:
    """For each cell, the chi-square by which its share of its row differs between two tables."""
    a, c = first.astype(np.float64), second.astype(np.float64)
    r, s = (table.sum(axis=1, keepdims=True) for table in (a, c))
    contrast = (r + s) * (a * s - c * r) ** 2 / np.maximum(r * s * (a + c) * (r + s - a - c), 1)
    return _well_founded(contrast, np.minimum(np.minimum(r, s), np.maximum(a, c)))


def _well_founded(scores: Floats, counts: Column) -> Floats:
    """The scores of the cells that have enough cases. If all those are 0, then of any cell."""
    kept = np.where(counts >= _LEAST_COUNT, scores, 0)
    return kept if kept.any() else scores


def _largest(values: Floats) -> tuple[int, int]:
    return divmod(int(values.argmax()), int(values.shape[1]))


def _row_share(table: Column, row: int, column: int) -> str:
    return share(ratio(table[row, column], table[row].sum()))


def _heat_map(
    rule: Reading, ending: str, counts: list[list[int]], scores: Floats, marked: tuple[int, int], legend: str
) -> CountTable:
    rows, columns = rule.cells["rows"], rule.cells["columns"]
    title = wording.within(rule, f"{rows} (down) by {columns} (across)") + ending
    labels = wording.labels(rule, "rows"), wording.labels(rule, "columns")
    return CountTable(title, rows, *labels, counts, (scores / (scores.max() or 1)).tolist(), marked, legend)
