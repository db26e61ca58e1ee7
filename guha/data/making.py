"""The ways in which a task makes categories from a column."""

import math
from dataclasses import dataclass, field

import numpy as np

from guha.data.attribute import Categories
from guha.data.bins import Bins, Cut, equidistant, equifrequent
from guha.data.cells import (
    BOOLEANS,
    clean,
    is_code,
    label_key,
    natural_order,
    parse_number,
    quoted,
    spell_number,
)
from guha.data.column import FEW_VALUES, Column, Numbers
from guha.data.dates import ISO_DATE, DateParts
from guha.data.kinds import (
    is_boolean,
    is_numeric,
    refuse_mixed_case,
    refuse_special_codes,
    require_numbers,
    require_plain_text,
    strays,
)
from guha.data.rows import Counts
from guha.data.table import Table
from guha.data.values import Values
from guha.errors import DataError, LimitError, TaskError
from guha.task.data import AttributeSpec

AUTOMATIC_BINS = 5
MAX_CATEGORIES = 100_000
# An attribute has at least one category, even if its column is empty.
NO_VALUES = Values(("(none)",), ((),), ordered=True, numeric=True)
# The absence of an item is no category, or rules about what nobody buys would swamp the others.
PRESENT = Values(("1",), (("1",),), ordered=True, numeric=True)


@dataclass
class Maker:
    """Makes one attribute's categories, and gathers what the user should be told about them."""

    column: Column
    spec: AttributeSpec
    table: Table
    notices: list[str] = field(default_factory=list)

    def categories(self) -> Categories:
        spec = self.spec
        if self.column.missing().all() and not (spec.order or spec.groups or spec.breaks):
            self.notices.append(f"Column {self.column.name!r} has no known values.")
            return NO_VALUES
        if spec.date_part:
            return DateParts.of(self.column, spec.date_part, spec.date_format or self.table.spec.date_format)
        if spec.bins:
            require_numbers(self.column, self.table.notation)
            return self._bins(spec.bins)
        if spec.order or spec.groups:
            return self._listed()
        return self._automatic()

    def _automatic(self) -> Categories:
        column = self.column
        numeric = is_numeric(column)
        if self.table.source.baskets and not self.spec.each_value:
            return PRESENT
        if column.ranked or (column.labelled and (self.spec.each_value or column.is_label_set())):
            return self._each_text(ordered=True)
        if is_boolean(column):
            self._note_markers([word for word in column.words() if word.lower() not in BOOLEANS])
            labels = tuple(sorted({word.lower() for word in strays(column)}))
            return Values(labels, tuple((label,) for label in labels), ordered=False, numeric=True)
        if not numeric:
            if not self.spec.each_value:
                require_plain_text(column, self.table.notation)
            return self._each_text(ordered=False)
        require_numbers(column, self.table.notation)
        values = self._distinct_numbers()
        if len(values) > FEW_VALUES and not self.spec.each_value:
            refuse_special_codes(column)
            return self._bins(AUTOMATIC_BINS)
        self._note_markers()
        self._check_size(len(values))
        pairs = zip(column.numbers.tolist(), column.written or (), strict=False)
        as_typed = {number: text for number, text in pairs if is_code(text)}
        labels = tuple(as_typed.get(value) or spell_number(value) for value in values.tolist())
        return Values(labels, tuple((label,) for label in labels), ordered=True, numeric=True)

    def _each_text(self, *, ordered: bool) -> Values:
        column = self.column
        self._check_size(len(column.numbers) - int(column.missing().sum()))
        if self.table.spec.letter_case is None:
            refuse_mixed_case(column)
        labels = column.labels(self.table.merge_case)
        ordered = ordered or all(map(ISO_DATE.fullmatch, labels))
        members = tuple((label,) for label in labels)
        return Values(tuple(labels), members, ordered, merge_case=self.table.merge_case)

    def _listed(self) -> Values:
        spec = self.spec
        groups = dict(spec.groups or {value: (value,) for value in spec.order or ()})
        numeric = is_numeric(self.column)
        listed = spec.order or [value for values in groups.values() for value in values]
        self._refuse_repeats([clean(value) for value in listed], numeric)
        if spec.other is not None:
            groups.setdefault(spec.other, ())
        other = None if spec.other is None else list(groups).index(spec.other)
        values = Values(tuple(groups), tuple(groups.values()), True, numeric, self.table.merge_case, other)
        assigned = values.assign(self.column).tolist()
        pairs = list(zip(self.column.texts(), assigned, strict=True))
        if unlisted := sorted({text for text, to in pairs if to > len(groups)}, key=natural_order):
            raise DataError(
                f"`{spec.way}` does not list {quoted(unlisted)} of column {self.column.name!r}. "
                "List such values, collect them with `other: LABEL`, or declare them in `missing_values`."
            )
        if numeric:
            self._note_markers(
                [*self.column.markers, *(text for text, to in pairs if text and to == len(groups))]
            )
        used = {*assigned, other}
        if empty := [label for index, label in enumerate(groups) if index not in used]:
            self.notices.append(f"No row of column {self.column.name!r} falls in {quoted(empty)}.")
        return values

    def _refuse_repeats(self, listed: list[str], numeric: bool) -> None:
        seen: set[str | float] = set()
        for value in listed:
            number = parse_number(value) if numeric else math.nan
            key = label_key(value, self.table.merge_case) if math.isnan(number) else number
            if key in seen:
                raise TaskError(
                    f"`{self.spec.way}` lists the value {value!r} twice; a value has one category."
                )
            seen.add(key)

    def _bins(self, wanted: int) -> Bins:
        spec = self.spec
        self._note_markers()
        values, counts = self._histogram()
        closed_right = spec.closed == "right"
        cuts: list[Cut]
        if spec.breaks:
            cuts = [(cut, closed_right) for cut in spec.breaks]
        elif spec.equidistant:
            cuts = equidistant(values, wanted, closed_right)
        else:
            cuts = equifrequent(values, counts, wanted)
        if len(cuts) + 1 != wanted:
            outcome = f"Column {self.column.name!r} has many equal values, and makes {len(cuts) + 1} bins"
            if spec.labels:
                raise DataError(f"{outcome} for {wanted} `labels`. Give `breaks`, or ask for fewer bins.")
            self.notices.append(f"{outcome} in place of {wanted}.")
        return Bins(tuple(cuts), bool((values == np.floor(values)).all()), spec.labels)

    def _distinct_numbers(self) -> Numbers:
        known = self.column.numbers[~np.isnan(self.column.numbers)]
        return known if self.column.written is None else np.unique(known)

    def _histogram(self) -> tuple[Numbers, Counts]:
        """The distinct numbers, ascending, and the cases with each."""
        known = ~np.isnan(self.column.numbers)
        values, counts = self.column.numbers[known], self.column.counts(self.table.weights)[known]
        if self.column.written is None:
            return values, counts
        values, positions = np.unique(values, return_inverse=True)
        return values, np.bincount(positions, counts).astype(np.int64)

    def _note_markers(self, markers: list[str] | None = None) -> None:
        if markers := self.column.words() if markers is None else markers:
            self.notices.append(
                f"In column {self.column.name!r}, {quoted(sorted(set(markers)))} is read as missing."
            )

    def _check_size(self, categories: int) -> None:
        if categories > MAX_CATEGORIES:
            raise LimitError(
                f"Column {self.column.name!r} would make {categories:,} categories; the limit is "
                f"{MAX_CATEGORIES:,}. Bin or group its values, or leave it out."
            )
