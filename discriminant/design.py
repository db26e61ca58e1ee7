"""The design matrix. It is never held whole: blocks of rows are built from the factors as needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from discriminant import frames
from discriminant.errors import DiscriminantError, listed, unknown
from discriminant.factors import Factor, Scalings, evaluate
from discriminant.frames import Columns, Floats, Integers, Table
from discriminant.polynomials import Recurrence, orthogonal_polynomials
from discriminant.scatter import Scatter, scatter_of, summarise
from discriminant.threads import over_spans

MAX_COLUMNS = 1_000
# A block of 50 columns then stays in the processor's cache.
BLOCK_ROWS = 2048

# A term's columns, as products of (factor, whether its reference level is left out).
Coding = Sequence[Sequence[tuple[int, bool]]]


@dataclass(frozen=True)
class Variable:
    """A factor and what the fitted rows taught about it. The first of `levels` is the reference."""

    factor: Factor
    levels: Sequence[str] | None = None
    scalings: Scalings = field(default_factory=dict)
    recurrence: Recurrence = field(default_factory=list)

    def read(self, columns: Columns, rows: Integers) -> NDArray[Any]:
        """The values in `rows`: numbers, places in `levels`, or a column for each degree."""
        factor = self.factor
        if self.levels is not None:
            found, codes = frames.categories(columns[factor.columns[0]], rows)
            return _places(list(map(frames.label_of, found)), self.levels, factor.columns[0])[codes]
        numbers = {name: frames.numbers(columns[name], rows) for name in factor.columns}
        if factor.expression is None:
            return numbers[factor.columns[0]]
        values: Floats = evaluate(factor.expression, numbers, self.scalings)
        frames.require_finite(values, repr(factor.name), rows)
        return self._polynomials(values, rows) if factor.degree else values

    def _polynomials(self, values: Floats, rows: Integers) -> Floats:
        name, degree = self.factor.name, self.factor.degree
        if not self.recurrence and (distinct := len(np.unique(values))) <= degree:
            raise DiscriminantError(
                f"{name!r} needs {degree + 1} distinct values, but has {distinct}. Lower its degree."
            )
        polynomials = orthogonal_polynomials(values, degree, self.recurrence)
        frames.require_finite(polynomials[:, -1], repr(name), rows)
        return polynomials


def _places(labels: Sequence[str], levels: Sequence[str], column: str) -> Integers:
    place = {level: index for index, level in enumerate(levels)}
    if unseen := [label for label in labels if label not in place]:
        raise DiscriminantError(
            f"Column {column!r} holds {listed(unseen)}, but the fit has seen only {listed(levels)}."
        )
    return np.array([place[label] for label in labels], dtype=np.intp)


def learn(factor: Factor, columns: Columns, rows: Integers) -> Variable:
    """Decide whether a factor is numeric or categorical, and find its levels."""
    series = columns[factor.columns[0]]
    if factor.expression is not None or (frames.is_numeric(series) and not factor.categorical):
        return Variable(factor)
    if series.dtype.is_temporal() and not factor.categorical:
        raise DiscriminantError(f"Column {series.name!r} holds dates or times. Convert it to numbers.")
    found, _ = frames.categories(series, rows)
    if not factor.categorical:
        frames.refuse_numbers_as_text(found.cast(series.dtype))
    if len(found) > MAX_COLUMNS:
        raise DiscriminantError(
            f"Column {series.name!r} has {len(found):,} categories; the limit is {MAX_COLUMNS:,}."
        )
    levels = list(map(frames.label_of, found))
    if factor.reference is not None:
        if factor.reference not in levels:
            raise DiscriminantError(f"{factor.name}: {unknown('level', factor.reference, levels)}")
        levels.insert(0, levels.pop(levels.index(factor.reference)))
    return Variable(factor, levels)


@dataclass(frozen=True)
class Column:
    """A product of parts: (variable, None) is its value, and (variable, k) its kth level or degree."""

    name: str
    label: str  # the same in words, for readers
    parts: tuple[tuple[int, int | None], ...]


@dataclass(frozen=True)
class Term:
    """Columns that enter and leave a model together, and the terms that must be in it before them."""

    name: str
    columns: Sequence[int]
    needs: Sequence[int] = ()


@dataclass(frozen=True)
class Design:
    """The columns of a model, over some `rows` of a table. `values` holds those of each variable.

    Under a sampling design the rows have `weights`, with a mean of 1.
    """

    variables: Sequence[Variable]
    columns: Sequence[Column]
    rows: Integers
    values: Sequence[NDArray[Any]]
    weights: Floats | None = None

    def names(self, columns: Sequence[int] | None = None) -> list[str]:
        return [
            self.columns[index].name for index in (range(len(self.columns)) if columns is None else columns)
        ]

    def labels(self, columns: Sequence[int]) -> list[str]:
        return [self.columns[index].label for index in columns]

    def wording(self) -> dict[str, str]:
        """How the names of columns and terms are shown, where that differs from the name."""
        wording: dict[str, str] = {}
        for column in self.columns:
            factors = [self.variables[variable].factor for variable, _ in column.parts]
            term = ":".join(factor.name for factor in factors)
            wording |= {term: " × ".join(factor.label for factor in factors), column.name: column.label}
        return {name: words for name, words in wording.items() if name != words}

    def weighted(self, table_weights: Floats) -> "Design":
        weights = table_weights[self.rows]
        return replace(self, weights=weights / weights.mean())

    def row_weights(self, rows: slice = slice(None)) -> Floats:
        return np.ones(len(self.rows[rows])) if self.weights is None else self.weights[rows]

    def column(self, index: int) -> Floats:
        return self.matrix([index], slice(None))[:, 0]

    def scatter(self, span: slice = slice(None)) -> Scatter:
        """Of all the columns."""
        weights = self.weights

        def of_span(some: slice) -> Scatter | None:
            blocks = self.blocks(range(len(self.columns)), some)
            if weights is None:
                return summarise(scatter_of(block) for _, block in blocks)
            parts = (scatter_of(block, weights[rows]) for rows, block in blocks if weights[rows].any())
            return summarise(parts) if weights[some].any() else None

        return summarise(filter(None, over_spans(of_span, range(len(self.rows))[span], len(self.columns))))

    def variables_of(self, columns: Sequence[int]) -> list[int]:
        return sorted({variable for index in columns for variable, _ in self.columns[index].parts})

    def matrix(self, columns: Sequence[int], rows: slice | Integers, ones: bool = False) -> Floats:
        """With `ones`, a column of them comes first."""
        matrix = np.empty((ones + len(columns), len(self.rows[rows])))
        matrix[: int(ones)] = 1
        for place, index in enumerate(columns, ones):
            parts = self.columns[index].parts
            matrix[place] = self._part(*parts[0], rows)
            for part in parts[1:]:
                matrix[place] *= self._part(*part, rows)
        return matrix.T

    def _part(self, variable: int, k: int | None, rows: slice | Integers) -> Any:
        values = self.values[variable][rows]
        if k is None:
            return values
        return values[:, k] if values.ndim > 1 else values == k

    def blocks(
        self, columns: Sequence[int], span: slice = slice(None), ones: bool = False
    ) -> Iterator[tuple[slice, Floats]]:
        """The matrix of `columns`, a few rows at a time. Each block is the caller's to overwrite."""
        start, stop, _ = span.indices(len(self.rows))
        for first in range(start, stop, BLOCK_ROWS):
            rows = slice(first, min(first + BLOCK_ROWS, stop))
            yield rows, self.matrix(columns, rows, ones)

    def subset(self, rows: slice | Integers) -> "Design":
        weights = None if self.weights is None else self.weights[rows]
        return replace(
            self, rows=self.rows[rows], values=[values[rows] for values in self.values], weights=weights
        )

    def on(self, table: Table, columns: Sequence[int]) -> "Design":
        """The design over the complete rows of another table, which needs only what `columns` use."""
        used = self.variables_of(columns)
        series = table.columns(name for index in used for name in self.variables[index].factor.columns)
        rows = np.flatnonzero(frames.complete_rows(series, table.height))
        values = [
            variable.read(series, rows) if index in used else np.empty(0)
            for index, variable in enumerate(self.variables)
        ]
        return replace(self, rows=rows, values=values, weights=None)

    def reference_notes(self, columns: Sequence[int]) -> list[str]:
        """A sentence that states the reference level of each categorical variable in `columns`."""
        parts = {part for index in columns for part in self.columns[index].parts}
        references = [
            f"{variable.levels[0]!r} for {variable.factor.label!r}"
            for index in self.variables_of(columns)
            if (variable := self.variables[index]).levels and (index, 0) not in parts
        ]
        return [f"The reference level is {', '.join(references)}."] if references else []


def build(
    variables: Sequence[Variable], codings: Sequence[Coding], series: Columns, rows: Integers
) -> tuple[Design, list[range]]:
    """The design of the coded terms, and where each term's columns lie in it."""
    columns: list[Column] = []
    spans = []
    for coding in codings:
        start = len(columns)
        for parts in coding:
            choices = [_choices(index, variables[index], reduced) for index, reduced in parts]
            if len(columns) + prod(map(len, choices)) > MAX_COLUMNS + 1:
                name = ":".join(variables[index].factor.name for index, _ in parts)
                raise DiscriminantError(
                    f"With {name!r} the model passes the limit of {MAX_COLUMNS:,} columns."
                )
            for chosen in product(*choices):
                name, label = ":".join(c.name for c in chosen), " × ".join(c.label for c in chosen)
                columns.append(Column(name, label, tuple(c.parts[0] for c in chosen)))
        spans.append(range(start, len(columns)))
    return Design(variables, columns, rows, [variable.read(series, rows) for variable in variables]), spans


def _choices(index: int, variable: Variable, reduced: bool) -> Sequence[Column]:
    name, levels = variable.factor.name, variable.levels
    if degree := variable.factor.degree:
        return [Column(f"{name}[{k + 1}]", f"{name}, degree {k + 1}", ((index, k),)) for k in range(degree)]
    if levels is None:
        return [Column(name, name, ((index, None),))]
    if len(levels) == 1:  # a constant column, to be reported as such
        return [Column(name, name, ((index, 0),))]
    prefix, against = ("T.", f" vs {levels[0]}") if reduced else ("", "")
    return [
        Column(f"{name}[{prefix}{level}]", f"{variable.factor.label}: {level}{against}", ((index, code),))
        for code, level in enumerate(levels)
    ][reduced:]
