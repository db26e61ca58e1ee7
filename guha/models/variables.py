"""The columns that a statistical model is fitted on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from guha.data.attribute import Attribute
from guha.data.cases import Cases
from guha.data.catalog import Catalog
from guha.errors import KeyPath, TaskError, suggest
from guha.language.names import NamePatterns
from guha.task.common import Task


class Variable(NamedTuple):
    name: str
    column: str


class Variables:
    """Looks a model's names up among columns and attributes. Values are given for the whole table."""

    def __init__(self, task: Task, catalog: Catalog) -> None:
        self._specs, self._catalog, self._whole = task.attributes, catalog, catalog.whole
        sample = self._whole.table.sample
        # Patterns and the dot pass over the design's columns.
        self._reserved = {series.name for series in sample.columns.values()} if sample else set()
        self.columns = [name for name in self._whole.table.names if name not in self._reserved]
        self.attributes: list[Attribute] = []  # those whose categories were used

    def title(self, name: str) -> str | None:
        return (name in self._specs and self._specs[name].title) or self._whole.table.title(name)

    def find(self, name: str, at: KeyPath) -> Variable:
        table = self._whole.table
        attribute, column = self._catalog.find(name), table.find(name)
        if attribute in self._specs and (attribute == name or column != name):
            return Variable(attribute, table.require(self._specs[attribute].column or attribute))
        if column is None:
            known = dict.fromkeys([*self.columns, *self._specs])
            raise TaskError(f"there is no column or attribute {name!r}. {suggest(name, known)}", at=at)
        return Variable(column, column)

    def match(self, entries: Sequence[str], at: KeyPath, outcome: str | None = None) -> list[Variable]:
        """The variables of names and patterns. A pattern passes over identifiers and the outcome's column."""
        matched: list[Variable] = []
        for position, entry in enumerate(entries):
            place = (*at, position)
            if not {"*", "?"} & set(entry) or self._whole.table.find(entry) or self._catalog.find(entry):
                matched.append(self.find(entry, place))
                continue
            names = NamePatterns(self._catalog).match(entry, place).names
            identifiers = self._catalog.identifiers(names)
            found = (self.find(name, place) for name in names if name not in identifiers)
            matched += [variable for variable in found if variable.column not in (outcome, *self._reserved)]
        return list(dict.fromkeys(matched))

    def all_but(self, outcome: str) -> list[Variable]:
        """A variable for each other column that is no identifier."""
        identifiers = self._catalog.identifiers(self._catalog.names)
        return [self.find(name, ()) for name in self.columns if name != outcome and name not in identifiers]

    def attribute(self, name: str, at: KeyPath) -> Attribute:
        if (found := self._catalog.find(name)) is None:
            raise TaskError(f"there is no attribute {name!r}. {suggest(name, self._catalog.names)}", at=at)
        self.attributes += self._catalog.attributes([found])
        return self.attributes[-1]

    def categories(self, attribute: Attribute) -> pl.Series:
        labels = pl.Series(attribute.name, [*attribute.labels, None, None], pl.Enum(attribute.labels))
        return labels.gather(Cases.all_of(self._whole).codes(attribute))

    def outcome(self, variable: Variable, values: pl.Series) -> pl.Series:
        """A yes-or-no outcome by its labels, if it holds codes, or numbers that the task cuts in two."""
        if values.dtype.is_numeric() and (
            variable.name in self._specs or values.drop_nulls().n_unique() == 2
        ):
            name = self._catalog.find(variable.name)
            if name is not None and len(self._catalog.attributes([name])[0].labels) == 2:
                return self.categories(self.attribute(name, ()))
        return values

    def values(self, variables: Iterable[Variable]) -> dict[str, pl.Series]:
        variables = list(variables)
        plain = [variable.name for variable in variables if not self._is_recoded(variable)]
        typed, values = self._whole.typed(plain), {}
        for name, column in variables:
            is_listed = name in self._specs and self._specs[name].order
            if self._is_recoded(Variable(name, column)) or (is_listed and not typed[name].dtype.is_numeric()):
                values[name] = self.categories(self.attribute(name, ()))
            else:
                values[name] = typed[name]
        return values

    def _is_recoded(self, variable: Variable) -> bool:
        """Whether it stands for categories. Bins under a column's own name leave its numbers to models."""
        spec = self._specs.get(variable.name)
        if spec is None or spec.way is None:
            return False
        return variable.name != variable.column or bool(spec.groups or spec.date_part or spec.other)
