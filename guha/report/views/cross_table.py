"""How a cross-table reads: alone, or beside that of a second set."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from guha.report.text import counted, number, ratio, share
from guha.report.views import wording
from guha.report.views.view import Cells, CountTable, Reading, Shown, View
from guha.rules.table import Column
from guha.tables import Floats

Counts = Sequence[Sequence[int]]


class CrossTableView(View):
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

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        return _clauses(rule)

    def says(self, rule: Reading, cells: Cells) -> str:
        table, (row, column) = np.array(cells["table"]), _largest(_excess(np.array(rule.cells["table"])))
        in_all = share(ratio(table[:, column].sum(), table.sum()))
        return wording.among(
            rule,
            self.unit,
            f"of the {counted(table[row].sum(), self.unit)} where {wording.category(rule, 'rows', row)}, "
            f"{wording.category(rule, 'columns', column)} in {table[row, column]:,} "
            f"({_row_share(table, row, column)}), against {in_all} of all {table.sum():,} in the table."
            + " No other cell stands out more." * (cells is rule.cells)
            + _trend(rule, cells.get("kendall")),
        )

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        return [_heat_map(rule, ending, cells["table"]) for ending, cells in wording.samples(rule, self.unit)]


class TwoCrossTablesView(View):
    def question(self) -> str:
        return f"{_relation(self)}, and which groups differ in that?"

    def columns(self) -> Sequence[Shown]:
        return wording.set_columns(self.findings)

    def formula(self, rule: Reading) -> str:
        return wording.in_two_sets(rule, _axes(rule))

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        return _clauses(rule) | wording.set_clauses(rule)

    def says(self, rule: Reading, cells: Cells) -> str:
        row, column = _largest(_contrast(np.array(rule.cells["table1"]), np.array(rule.cells["table2"])))
        first, second = np.array(cells["table1"]), np.array(cells["table2"])
        trends = (_trend(rule, cells.get(f"kendall{n}"), title) for n, title in wording.SETS.items())
        one, other = (
            f"{table[row, column]:,} of {table[row].sum():,} ({_row_share(table, row, column)})"
            for table in (first, second)
        )
        return wording.among(
            rule,
            self.unit,
            f"when {wording.category(rule, 'rows', row)}, {wording.category(rule, 'columns', column)} in "
            f"{one} {self.unit}s{wording.where(rule, 'first_set')}, and in {other}"
            f"{wording.where(rule, 'second_set') or ' in all'}."
            + " The sets differ most in this cell." * (cells is rule.cells)
            + "".join(trends),
        )

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        return [
            _heat_map(rule, f", {title.lower()}{ending}", cells[f"table{n}"])
            for ending, cells in wording.samples(rule, self.unit)
            for n, title in wording.SETS.items()
        ]


def _relation(view: View) -> str:
    if any(len(view.findings.rules.cedents[axis].space.attributes) > 3 for axis in ("rows", "columns")):
        return "Which attributes go together"
    return f"How does {view.subject('rows')} go with {view.subject('columns')}"


def _axes(rule: Reading) -> str:
    return f"{rule.cells['rows']} ≈ {rule.cells['columns']}"


def _trend(rule: Reading, tau: float | None, within: str = "") -> str:
    """A sentence on the direction of a rank correlation, if the task measured one."""
    if not tau:
        return ""
    opening = f"In the {within.lower()}, higher" if within else "Higher"
    direction = "higher" if tau > 0 else "lower"
    rows, columns = rule.cells["rows"], rule.cells["columns"]
    return f" {opening} {rows} goes with {direction} {columns} (Kendall's tau {number(tau)})."


def _clauses(rule: Reading) -> dict[str, str | list[str]]:
    return {"among": rule.conjuncts("condition"), "table of": rule.cells["rows"], "by": rule.cells["columns"]}


def _excess(table: Column) -> Floats:
    """Each cell's share above what independence would give, in standard units. Empty margins give 0."""
    shares = table / table.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    excess: Floats = (shares - expected) / np.sqrt(np.where(expected > 0, expected, 1))
    return excess


def _contrast(first: Column, second: Column) -> Floats:
    """For each cell, the chi-square by which its share of its row differs between two tables."""
    a, c = first.astype(np.float64), second.astype(np.float64)
    r, s = (table.sum(axis=1, keepdims=True) for table in (a, c))
    contrast: Floats = (r + s) * (a * s - c * r) ** 2 / np.maximum(r * s * (a + c) * (r + s - a - c), 1)
    return contrast


def _largest(values: Floats) -> tuple[int, int]:
    return divmod(int(values.argmax()), int(values.shape[1]))


def _row_share(table: Column, row: int, column: int) -> str:
    return share(ratio(table[row, column], table[row].sum()))


def _heat_map(rule: Reading, ending: str, counts: Counts) -> CountTable:
    title = f"{rule.cells['rows']} (down) by {rule.cells['columns']} (across){ending}"
    return CountTable(
        title, wording.labels(rule, "rows"), wording.labels(rule, "columns"), counts, shaded=True
    )
