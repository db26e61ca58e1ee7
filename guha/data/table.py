"""A table: named columns of equal height, from any source, and the weight of each row."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from guha.data.answers import separating_mark, split_setting
from guha.data.cells import Names, Notation, clean
from guha.data.coded import Cells, compact_texts
from guha.data.column import Column
from guha.data.encoding import encode
from guha.data.filling import filled
from guha.data.notations import in_own_notation
from guha.data.sample import Sample
from guha.data.source import Source
from guha.errors import DataError, KeyPath, TaskError, suggest
from guha.tables import Counts
from guha.task.data import DataSpec

# Columns are fetched in batches of about this many cells, which bounds the memory that a file takes.
BATCH_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    source: Source
    spec: DataSpec
    positions: Mapping[str, int]  # each column's place in the source
    frequencies: Counts | None = None  # how many cases each row stands for, by `data.weight`
    made_from: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of each computed column
    sample: Sample | None = None  # by `design`
    before_where: "tuple[Table, np.ndarray] | None" = None  # that table, and the rows of it that were kept

    @property
    def height(self) -> int:
        return self.source.height

    @cached_property
    def cases(self) -> int:
        return self.height if self.frequencies is None else int(self.frequencies.sum())

    @property
    def unit(self) -> str:
        """What a count of this table counts."""
        return "row" if self.frequencies is None else "case"

    @property
    def names(self) -> list[str]:
        return list(self.positions)

    @property
    def merge_case(self) -> bool:
        return self.spec.letter_case == "merge"

    @property
    def missing_values(self) -> tuple[str, ...]:
        """For baskets they apply to the lines, and so not to the flags that are made from those."""
        return () if self.source.baskets else self.spec.missing_values

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.spec.decimal, self.spec.thousands, self.missing_values)

    @cached_property
    def _names(self) -> Names:
        return Names(self.positions)

    def find(self, name: str) -> str | None:
        return self._names.find(name)

    def require(self, name: str, at: KeyPath = ()) -> str:
        """The column that a user means by this name."""
        if (found := self.find(name)) is None:
            self.refuse_design_column(name, at)
            raise TaskError(
                f"There is no column {name!r} in {self.name}. {suggest(name, self.positions)}", at=at
            )
        return found

    def refuse_design_column(self, name: str, at: KeyPath) -> None:
        if key := self.key_in_design(name):
            raise TaskError(f"{name!r} is the design's {key}, and so no attribute.", at=at)

    def key_in_design(self, name: str) -> str | None:
        columns = self.sample.columns if self.sample else {}
        return next((key for key, series in columns.items() if Names([series.name]).find(name)), None)

    def title(self, name: str) -> str | None:
        """What the file calls a column for its readers. A title that several share tells none apart."""
        if not self.source.titles:
            return None
        title = clean(self.source.titles.get(self.positions.get(name, -1), ""))
        return title if title and title != name and self._uses_of_titles[title] == 1 else None

    @cached_property
    def _uses_of_titles(self) -> Counter[str]:
        return Counter(map(clean, self.source.titles.values()))

    def stores_numbers(self, name: str) -> bool:
        return self.source.numeric[self.positions[name]]

    def batches(self, names: Sequence[str]) -> Iterator[dict[str, Cells]]:
        """The cells of these columns, a few columns at a time."""
        names = list(dict.fromkeys(names))
        step = max(1, BATCH_CELLS // max(1, self.height))
        for start in range(0, len(names), step):
            batch = names[start : start + step]
            yield dict(zip(batch, self.source.fetch([self.positions[name] for name in batch]), strict=True))

    def for_each(self, names: Sequence[str], work: Callable[[str, Cells], None], threads: int) -> None:
        """Hand each column's name and cells to `work`, with only one batch of them in memory at a time."""
        for batch in self.batches(names):
            if threads == 1 or len(batch) == 1:
                compact_texts(batch)
                list(map(work, batch, batch.values()))
            else:
                with ThreadPoolExecutor(threads) as pool:
                    list(pool.map(work, batch, batch.values()))
            batch.clear()

    def encode(self, name: str, cells: Cells, *, as_typed: bool = False) -> Column:
        column = encode(name, cells, self.notation, as_typed=as_typed)
        column.level = self.source.levels.get(self.positions[name])
        if value_labels := self.source.value_labels.get(self.positions[name]):
            column = column.with_labels(value_labels)
        elif column.written and not as_typed and column.level != "nominal":
            column = in_own_notation(column, self.notation, semicolons=self.source.semicolons)
            if mark := separating_mark(column):
                notice = (
                    f"The cells of {name!r} seem to hold several answers. Each combination is a category. "
                    f"To have a column for each answer, set {split_setting(name, mark)} under `data`."
                )
                column.notices = (notice,)
        return self.as_declared(column, self.missing_values)

    def as_declared(
        self, column: Column, missing_values: Sequence[str], missing_as: str | None = None
    ) -> Column:
        known = column.hide_declared(missing_values, self.notation, self.merge_case)
        return filled(known, missing_as, self.notation)

    def columns(self, names: Sequence[str]) -> Iterator[Column]:
        return (self.encode(name, cells) for batch in self.batches(names) for name, cells in batch.items())

    def column(self, name: str, at: KeyPath = (), *, as_typed: bool = False) -> Column:
        """`as_typed` keeps the text of cells that would otherwise be read straight into numbers."""
        if self.find(name) is None and (unlisted := self.source.fetch_unlisted(name)) is not None:
            return encode(name, unlisted, self.notation)
        name = self.require(name, at)
        [cells] = (self.source.fetch_text if as_typed and self.source.fetch_text else self.source.fetch)(
            [self.positions[name]]
        )
        return self.encode(name, cells, as_typed=as_typed)

    def take(self, row_indices: Sequence[int] | np.ndarray) -> "Table":
        """The table of these rows, in this order."""
        rows = np.asarray(row_indices, np.intp)
        frequencies = None if self.frequencies is None else self.frequencies[rows]
        sample = self.sample and self.sample.take(rows)
        return replace(
            self, source=self.source.take(rows), frequencies=frequencies, sample=sample, before_where=None
        )

    def noting(self, *notices: str) -> "Table":
        said = list(dict.fromkeys([*self.source.notices, *notices]))
        return replace(self, source=replace(self.source, notices=said))

    def with_columns(self, names: Sequence[str], cells: Callable[[str], Cells], *, numeric: bool) -> "Table":
        """The table with further columns at its end."""
        if taken := [name for name in names if name in self.positions]:
            raise DataError(f"{self.name} already has a column {taken[0]!r}. Rename it.")
        new = {name: position for position, name in enumerate(names, len(self.source.header))}
        positions = {**self.positions, **new}
        return replace(self, source=self.source.extended(names, cells, numeric), positions=positions)
