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

from guha.data.bits import unpack
from guha.errors import OutputError, TaskError, suggest
from guha.export.files import FilePath, write
from guha.report.text import counted, plain
from guha.report.views import view_of
from guha.report.views.view import Reading
from guha.rules.coverage import coverage, covering_roles, indicators, table_like
from guha.rules.findings import LEAD_SIZE, LEAD_SIZES, Findings, Lead, stored_lead
from guha.rules.table import Rules
from guha.task.schema import Task

if TYPE_CHECKING:
    import pandas as pd
    from bitarray import bitarray
    from matplotlib.figure import Figure


class Rule:
    """One rule. Its columns are attributes, as in `rule.lift`, and items, as in `rule["lift"]`."""

    def __init__(self, findings: Findings, reading: Reading) -> None:
        self._findings, self._reading = findings, reading

    @property
    def sentence(self) -> str:
        """What the rule says, in plain English."""
        return view_of(self._findings).sentence(self._reading)

    @property
    def attributes(self) -> list[str]:
        return self._reading.attributes

    def to_dict(self) -> dict[str, Any]:
        """The rule's columns by name.

        >>> rule = guha.run("configs/vote.yaml").best()[0]
        >>> rule.to_dict()["succedent"]
        'vote(Dole)'
        """
        return dict(self._reading.cells)

    def rows(self, table: Any, *roles: str) -> NDArray[np.bool_]:
        """For each row of a frame or file, whether the antecedent and the condition surely hold.

        Name roles to ask about those cedents instead. Values are put into the categories that were mined.

        >>> rule = guha.run("configs/vote.yaml").best()[0]
        >>> voters = pl.read_csv("configs/election.csv")
        >>> voters.filter(rule.rows(voters))["own_views"].unique().to_list()
        ['conservative']
        """
        findings = self._findings
        rule = self._reading.rules.take(np.array([self._reading.position]))
        for role in roles:
            if role not in rule.cedents:
                raise TaskError(f"This rule has no {role!r}. {suggest(str(role), rule.cedents)}")
        rows = table_like(findings, table)
        (holds,) = coverage(rule, rows, roles or covering_roles(rule), findings.missing)
        return unpack(holds.sure.view(np.uint64), rows.height)

    def bits(self, table: Any, *roles: str) -> "bitarray":
        """The same as `rows`, with a bit for each row.

        >>> rule = guha.run("configs/vote.yaml").best()[0]
        >>> rule.bits("configs/election.csv").count() == rule.a + rule.b
        True
        """
        from bitarray import bitarray

        bits = bitarray(endian="little")
        bits.pack(self.rows(table, *roles).tobytes())
        return bits

    def __getitem__(self, column: str) -> Any:
        return self._reading.cells[column]

    def __getattr__(self, column: str) -> Any:
        if column.startswith("_"):
            raise AttributeError(column)
        if column not in self._reading.cells:
            raise AttributeError(f"A rule has no {column!r}. {suggest(column, self._reading.cells)}")
        return self[column]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._reading.cells]

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return plain(view_of(self._findings).formula(self._reading))

    def __repr__(self) -> str:
        return f"<Rule {self}>"


class Result:
    """The rules of a task, in an order that never varies, and the analyses that it asked for."""

    def __init__(self, findings: Findings, inputs: Sequence[Path] | None = ()) -> None:
        self.findings = findings
        self._inputs = inputs  # the files that the run read; None where they are no longer known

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
        in_order = dict.fromkeys(LEAD_SIZES, Lead(np.arange(len(lead.rules)), lead.chosen))
        return self._part(lead.rules, partial(stored_lead, in_order))

    def to_polars(self) -> pl.DataFrame:
        """A row for each rule or, after a statistical task, for each cell of its tables.

        >>> guha.run("configs/vote.yaml").to_polars().columns
        ['antecedent', 'succedent', 'condition', 'a', 'b', 'c', 'd', 'confidence', 'lift']
        """
        from guha.export.flat import analysis_cells

        findings = self.findings
        return analysis_cells(findings) if findings.is_statistical else findings.rules.to_polars()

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
        antecedent and condition share a column.

        >>> guha.run("configs/vote.yaml").best(2).features("configs/election.csv").columns
        ['own_views(conservative)', 'own_views(slightly liberal)']
        """
        findings = self.findings
        if findings.is_statistical:
            raise TaskError("A statistical task has no rules to make features of; see `result.analyses`.")
        return indicators(findings.rules, table_like(findings, table), findings.missing)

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
        (reading,) = Reading.each(self.findings.rules.take(np.array([which], np.intp)))
        return Rule(self.findings, reading)

    def __iter__(self) -> Iterator[Rule]:
        from guha.export.flat import slices

        for rules in slices(self.findings.rules):
            yield from (Rule(self.findings, reading) for reading in Reading.each(rules))

    def __eq__(self, other: object) -> bool:
        """Whether task, categories, rules and statistical tables are all the same."""
        from guha.export.stored import substance

        if not isinstance(other, Result):
            return NotImplemented
        same_substance = substance(self.findings) == substance(other.findings)
        return same_substance and self.findings.rules.to_polars().equals(other.findings.rules.to_polars())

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
        if which.index.dtype.kind not in "iu" or not np.array_equal(
            np.sort(which.index), np.arange(len(self))
        ):
            raise IndexError(
                "The index of a pandas mask must hold each rule's position once, as that of `to_pandas()` "
                "does. For the rules of a filtered frame, write result[frame.index]."
            )
        return np.asarray(which.sort_index().to_numpy(bool, na_value=False))

    def _part(
        self, positions: np.ndarray, choose_lead: Callable[[Rules, int], Lead] | None = None
    ) -> "Result":
        findings = self.findings
        remark = f"This is a part of a result of {counted(len(self), 'rule')}."
        part = replace(
            findings,
            rules=findings.rules.take(positions),
            remarks=(*findings.remarks, remark),
            choose_lead=choose_lead,
            explain_nothing=None,
        )
        return Result(part, self._inputs)


def load(path: FilePath) -> Result:
    """Read back a result that was written as JSON. It needs neither the table nor the task's plugins.

    >>> result = guha.run("configs/vote.yaml")
    >>> result.write("result.json")
    >>> guha.load("result.json") == result
    True
    """
    from guha.export.loading import read_findings

    return Result(read_findings(Path(path).expanduser()), inputs=None)
