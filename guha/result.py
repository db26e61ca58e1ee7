"""What `mine`, `run` and `load` return."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.errors import OutputError, TaskError
from guha.export.files import FilePath, write
from guha.report.text import counted, plain
from guha.report.views.view import Reading
from guha.rule import Rule
from guha.rules.coverage import features
from guha.rules.findings import LEAD_SIZE, LEAD_SIZES, Findings, Lead, Twins, stored_lead
from guha.rules.literals import item_lists
from guha.rules.table import Rules
from guha.task.common import Task

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_FIRST = "that come first"
_PART = "This is a part of a result of"
_POSITION = "position of the rule"


class Result:
    """The rules of a task, in an order that never varies, and the analyses that it asked for."""

    def __init__(self, findings: Findings, inputs: Sequence[Path] | None = ()) -> None:
        self.findings = findings
        self._inputs = inputs  # the files that the run read; None where they are no longer known
        self._is_sorted = False  # whether the user has put the rules in order

    @property
    def task(self) -> Task:
        return self.findings.task

    @property
    def notices(self) -> tuple[str, ...]:
        """How the table and the task were read."""
        return self.findings.notices

    @property
    def remarks(self) -> tuple[str, ...]:
        """How the rules were selected and tested."""
        return self.findings.remarks

    @property
    def analyses(self) -> Mapping[str, Any]:
        """The fitted models, under "discriminant", "regression" and "logistic"."""
        return self.findings.analyses

    def best(self, count: int = LEAD_SIZE) -> "Result":
        """The short list that reports lead with, best first.

        >>> print(guha.run("configs/vote.yaml").best(3)[0])
        own_views(conservative) → vote(Dole)
        """
        if operator.index(count) < 1:
            raise TaskError(f"`best` takes a number of rules, 1 or more, not {count}.")
        lead = self.findings.lead(count)
        return self._part(lead.rules, in_order=lead.chosen, twins=lead.twins)

    def filter(self, *predicates: Any, **values: Any) -> "Result":
        """The rules whose columns satisfy polars expressions, and have these values.

        >>> len(guha.run("configs/vote.yaml").filter(pl.col("a") >= 100, succedent="vote(Dole)")) > 0
        True
        """
        return self._part(self._positions(lambda frame: frame.filter(*predicates, **values)))

    def sort(self, *by: str | pl.Expr, descending: bool | Sequence[bool] = False) -> "Result":
        """The rules in the order of some columns or expressions, in which they are then shown.

        >>> result = guha.run("configs/vote.yaml")
        >>> result.sort("lift", descending=True)[0].lift == result.to_polars()["lift"].max()
        True
        """
        if not by:
            raise TaskError('Say what to sort by, as in result.sort("lift", descending=True).')
        positions = self._positions(
            lambda frame: frame.sort(*by, descending=descending, nulls_last=True, maintain_order=True)
        )
        return self._part(positions, in_order=_FIRST)

    def head(self, count: int = 5) -> "Result":
        """The first rules or, for a negative count, all but the last. For the best ones, see `best`.

        >>> len(guha.run("configs/vote.yaml").head(3))
        3
        """
        return self._part(np.arange(len(self))[:count], in_order=_FIRST)

    def to_polars(self) -> pl.DataFrame:
        """A row for each rule or, after a statistical task, for each cell of its tables.

        >>> guha.run("configs/vote.yaml").to_polars().columns
        ['antecedent', 'succedent', 'condition', 'a', 'b', 'c', 'd', 'confidence', 'lift']
        """
        from guha.export.flat import analysis_cells

        findings = self.findings
        return analysis_cells(findings) if findings.is_statistical else self._frame(findings.rules)

    def to_pandas(self) -> "pd.DataFrame":
        """As `to_polars`, with each rule's position as the index.

        >>> result = guha.run("configs/vote.yaml")
        >>> all(rule.lift > 2 for rule in result[result.to_pandas()["lift"] > 2])
        True
        """
        if not (find_spec("pandas") and find_spec("pyarrow")):
            raise OutputError("`to_pandas` needs pandas and pyarrow. Run: pip install pandas pyarrow")
        return self.to_polars().to_pandas()

    def features(self, table: Any) -> pl.DataFrame:
        """For each rule, a column over the rows of a frame or file: 1 where the rule applies, else 0.

        A cell is null where missing values leave that open. Rules that apply to the same rows by their
        antecedent and condition share a column. Baskets get a row each, with their id in the first column.

        >>> guha.run("configs/vote.yaml").best(2).features("configs/election.csv").columns
        ['own_views(conservative)', 'own_views(slightly liberal)']
        """
        findings = self.findings
        if findings.is_statistical:
            raise TaskError("A statistical task has no rules to make features of; see `result.analyses`.")
        return features(findings, table)

    def plot(self) -> "Figure":
        """The forest plot of the findings or, after a statistical task, the model's first plot.

        >>> guha.run("configs/vote.yaml").plot().axes[0].get_xlabel()
        'Odds ratio (95% confidence interval)'
        """
        from guha.report.pictures import figure_of

        return figure_of(self.findings)

    def write(self, path: FilePath) -> None:
        """Write .csv, .json, .parquet, .xlsx, .html, .docx, .svg, .png or .pdf, by the path's extension.

        >>> guha.run("configs/vote.yaml").write("rules.csv")
        >>> pl.read_csv("rules.csv").height
        71
        """
        write(self.findings, path, self._inputs)

    def __len__(self) -> int:
        return len(self.findings.rules)

    @overload
    def __getitem__(self, which: int | np.integer[Any]) -> Rule: ...

    @overload
    def __getitem__(self, which: slice | Sequence[int] | np.ndarray | pl.Series) -> "Result": ...

    def __getitem__(self, which: Any) -> "Rule | Result":
        """A rule by its position, or a part of the result by a slice, positions or a Boolean mask."""
        if isinstance(which, str):
            raise TypeError(f"A result is indexed by position. For a column: result.to_polars()[{which!r}]")
        if isinstance(which, slice) or np.ndim(which):
            chosen = which if isinstance(which, slice) else self._as_array(which) if len(which) else slice(0)
            return self._part(np.arange(len(self))[chosen])
        if not -len(self) <= operator.index(which) < len(self):
            raise IndexError(f"There is no rule {which} in a result of {counted(len(self), 'rule')}.")
        return next(self._each(self.findings.rules.take(np.array([which], np.intp))))

    def __iter__(self) -> Iterator[Rule]:
        from guha.export.flat import slices

        for rules in slices(self.findings.rules):
            yield from self._each(rules)

    def __eq__(self, other: object) -> bool:
        """Whether task, categories, rules and statistical tables are all the same."""
        from guha.export.stored import compared_keys

        if not isinstance(other, Result):
            return NotImplemented
        same_keys = compared_keys(self.findings) == compared_keys(other.findings)
        return same_keys and self.findings.rules.to_polars().equals(other.findings.rules.to_polars())

    def __repr__(self) -> str:
        findings = self.findings
        holds = findings.task.procedure if findings.is_statistical else counted(len(self), "rule")
        return f"<Result: {holds} on {counted(findings.rows, findings.unit)} of {plain(findings.table)}>"

    def __str__(self) -> str:
        from rich.console import Console

        from guha.report.terminal import show

        text = StringIO()
        show(self.findings, Console(file=text, width=100, color_system=None, force_jupyter=False))
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

    def _repr_html_(self) -> str:
        from guha.report.page import notebook_html

        return notebook_html(self.findings)

    def _as_array(self, which: Any) -> NDArray[Any]:
        """A pandas mask goes by its index, which `to_pandas` sets to the rules' positions."""
        if not (hasattr(which, "iloc") and which.dtype.kind == "b"):
            return np.asarray(which)
        index = which.index
        if index.dtype.kind not in "iu" or not np.array_equal(np.sort(index), np.arange(len(self))):
            raise IndexError(
                "The index of a pandas mask must hold each rule's position once, as that of `to_pandas()` "
                "does. For the rules of a filtered frame, write result[frame.index]."
            )
        return np.asarray(which.sort_index().to_numpy(bool, na_value=False))

    @property
    def _is_about_baskets(self) -> bool:
        return bool(self.task.data and (self.task.data.basket or self.task.data.basket_per_line))

    def _frame(self, rules: Rules) -> pl.DataFrame:
        return rules.to_polars().hstack(item_lists(rules) if self._is_about_baskets else [])

    def _each(self, rules: Rules) -> Iterator[Rule]:
        for position, cells in enumerate(self._frame(rules).iter_rows(named=True)):
            yield Rule(self.findings, Reading(cells, rules, position))

    def _positions(self, choose: Callable[[pl.DataFrame], pl.DataFrame]) -> NDArray[np.intp]:
        frame = self._frame(self.findings.rules)
        try:
            return choose(frame.with_row_index(_POSITION))[_POSITION].to_numpy().astype(np.intp)
        except pl.exceptions.ColumnNotFoundError as error:
            cause = str(error).splitlines()[0].partition(";")[0]
            raise TaskError(f"{cause}. The rules have the columns {', '.join(frame.columns)}.") from None

    def _part(self, positions: np.ndarray, in_order: str = "", twins: Twins = ()) -> "Result":
        """`in_order` says how the rules were chosen, if they are to be shown in this order."""
        findings, in_order = self.findings, in_order or _FIRST * self._is_sorted
        remark = f"{_PART} {counted(len(self), 'rule')}."
        is_part = len(positions) < len(self) and not any(text.startswith(_PART) for text in findings.remarks)
        leads = {size: Lead(np.arange(min(size, len(positions))), in_order, twins) for size in LEAD_SIZES}
        part = replace(
            findings,
            rules=findings.rules.take(positions),
            remarks=(*findings.remarks, *[remark] * is_part),
            choose_lead=partial(stored_lead, leads) if in_order else None,
            explain_nothing=None,
        )
        result = Result(part, self._inputs)
        result._is_sorted = in_order == _FIRST
        return result


def load(path: FilePath) -> Result:
    """Read back a result that was written as JSON. It needs neither the table nor the task's plugins.

    >>> result = guha.run("configs/vote.yaml")
    >>> result.write("result.json")
    >>> guha.load("result.json") == result
    True
    """
    from guha.export.loading import read_findings

    return Result(read_findings(Path(path).expanduser()), inputs=None)
