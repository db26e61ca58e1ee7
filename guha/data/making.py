"""The ways in which a task makes categories from a column."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from guha.data.attribute import Categories
from guha.data.bins import Bins, Cut, cut_points, equidistant, equifrequent
from guha.data.cells import (
    BOOLEANS,
    clean,
    format_number,
    is_code,
    label_key,
    natural_order,
    parse_number,
    quoted,
)
from guha.data.column import FEW_VALUES, Column, are_whole
from guha.data.date_formats import only_format
from guha.data.dates import ISO_DATE, DateParts, as_seconds, unit_of
from guha.data.kinds import (
    case_clashes,
    has_clashing_decimals,
    holds_padded_codes,
    is_boolean,
    is_numeric,
    merges_case,
    no_answers,
    program_markers,
    refuse_special_codes,
    require_numbers,
    require_plain_text,
    strays,
    tick_of,
)
from guha.data.table import Table
from guha.data.values import Values
from guha.errors import DataError, LimitError, TaskError
from guha.tables import Counts, Floats
from guha.task.attributes import AttributeSpec

AUTOMATIC_BINS = 5
TICKED_BOXES = (
    "A column of only ticks, such as 1, and gaps is read as a box to tick: a gap means no, not "
    "unknown. To keep its gaps unknown, give the attribute `each_value: true`."
)
_LAST_ZEROS = re.compile(r"\d+\.\d*[1-9]0+")
MAX_CATEGORIES = 100_000
# An attribute has at least one category, even if its column is empty.
NO_VALUES = Values(("(none)",), ((),), ordered=True, numeric=True)
# The absence of an item is no category, or rules about what nobody buys would swamp the others.
PRESENT = Values(("1",), (("1",),), ordered=True, numeric=True)


class BinsNotice(str):
    """A notice that matters only where the bins are used, and not for the column's mean."""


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
            return DateParts.of(self.column, spec.date_part, self._date_format())
        if spec.cut_points:
            return self._cut_points(spec.cut_points)
        if spec.bins:
            require_numbers(self.column, self.table.notation)
            return self._bins(spec.bins)
        if spec.order or spec.groups:
            return self._listed()
        return self._automatic()

    def _date_format(self) -> str | None:
        given = self.spec.date_format or self.table.spec.date_format
        if not given and (found := only_format(self.column)):
            self.notices.append(f"The dates in column {self.column.name!r} are read as {found!r}.")
            return found
        return given

    def _automatic(self) -> Categories:
        column, each_value = self.column, self.spec.each_value or self.column.level == "ordinal"
        if self.table.source.baskets and not each_value:
            return PRESENT
        if tick := automatic_tick(column, self.spec, self.table):
            self.notices.append(TICKED_BOXES)
            return Values((tick,), ((tick,),), ordered=True, numeric=True, is_ticked_box=True)
        if column.level == "numeric":
            return self._numbers(each_value=each_value)
        if column.level == "nominal":
            return self._each_text(ordered=False)
        if column.ranked or (column.labelled and (each_value or column.is_label_set())):
            return self._each_text(ordered=True)
        if is_boolean(column):
            self._note_markers([word for word in column.words() if word.lower() not in BOOLEANS])
            labels = tuple(sorted({word.lower() for word in strays(column)}))
            return Values(labels, tuple((label,) for label in labels), ordered=False, numeric=True)
        if is_numeric(column) and not (has_clashing_decimals if each_value else holds_padded_codes)(column):
            return self._numbers(each_value=each_value)
        if not each_value:
            require_plain_text(column, self.table.notation)
        values = self._each_text(ordered=column.level == "ordinal" and not strays(column))
        if column.level == "ordinal" and not values.ordered:
            raise TaskError(
                f"the column holds text, so say what its order is: `order: [{quoted(values.labels)}]`."
            )
        return values

    def _numbers(self, *, each_value: bool) -> Categories:
        column = self.column
        require_numbers(column, self.table.notation)
        values = self._distinct_numbers()
        if len(values) > FEW_VALUES and not each_value:
            if column.level != "numeric":
                refuse_special_codes(column)
            return self._bins(AUTOMATIC_BINS)
        self._note_markers()
        self._check_size(len(values))
        pairs = zip(column.numbers.tolist(), column.written or (), strict=False)
        keeps_zeros = each_value and not column.labelled  # 3.10 may be a code
        as_typed = {
            number: text
            for number, text in pairs
            if is_code(text) or (keeps_zeros and _LAST_ZEROS.fullmatch(text))
        }
        labels = tuple(as_typed.get(value) or format_number(value) for value in values.tolist())
        members = tuple((label,) for label in labels)
        if column.notation and column.notation.unit:  # 10% stays the label of the number 10
            spelled = dict(zip(column.numbers.tolist(), column.texts(), strict=True))
            labels = tuple(spelled[value] for value in values.tolist())
        return Values(labels, members, ordered=True, numeric=True)

    def _each_text(self, *, ordered: bool) -> Values:
        column = self.column
        if hides_markers := not (column.labelled or column.ranked or strays(column)) and bool(
            np.isfinite(column.numbers).any()
        ):
            self._note_markers()
            column = column.without_markers()
        elif not self.spec.each_value and (markers := program_markers(column)):
            self._note_markers(markers)
            column, hides_markers = column.without_markers(), True
        self._check_size(len(column.numbers) - int(column.missing().sum()))
        merge_case = merges_case(column, self.table.spec.letter_case, self.notices)
        labels = tuple(column.labels(merge_case))
        if column.level != "nominal":
            ordered = ordered or all(map(ISO_DATE.fullmatch, labels)) or column.holds_durations()
        members = tuple((label,) for label in labels)
        return Values(
            labels,
            members,
            ordered,
            merge_case=merge_case,
            markers_are_missing=hides_markers,
            codes=self._codes(labels),
        )

    def _codes(self, labels: tuple[str, ...]) -> tuple[float | None, ...] | None:
        column = self.column
        if not column.labelled or column.words():
            return None
        codes = dict(zip(column.spellings(self.table.merge_case), column.numbers.tolist(), strict=True))
        unanswered = no_answers(column)
        return tuple(None if label in unanswered else codes[label] for label in labels)

    def _listed(self) -> Values:
        spec = self.spec
        groups = dict(spec.groups or {value: (value,) for value in spec.order or ()})
        numeric = is_numeric(self.column) and not (spec.level == "nominal" and not self.column.labelled)
        listed = spec.order or [value for values in groups.values() for value in values]
        self._refuse_repeats([clean(value) for value in listed], numeric)
        if spec.other is not None:
            groups.setdefault(spec.other, ())
        other = None if spec.other is None else list(groups).index(spec.other)
        values = Values(
            tuple(groups),
            tuple(groups.values()),
            spec.level != "nominal",
            numeric,
            self.table.merge_case or self._merges_listed(listed),
            other,
        )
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

    def _merges_listed(self, listed: Sequence[str]) -> bool:
        """A list that tells spellings apart, or whose values are codes, is taken as it is."""
        with suppress(DataError):
            return not case_clashes(listed) and merges_case(
                self.column, self.table.spec.letter_case, self.notices
            )
        return False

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
        values, counts = self._histogram(self.column.numbers)
        closed_right = spec.closed == "right"
        cuts: list[Cut]
        if spec.breaks:
            cuts = [(cut, closed_right) for cut in spec.breaks]
        elif spec.equidistant:
            cuts = equidistant(values, wanted, closed_right)
        else:
            cuts = equifrequent(values, counts, wanted, roughly=not spec.equifrequent)
        if len(cuts) + 1 != wanted:
            outcome = f"Column {self.column.name!r} has many equal values, and makes {len(cuts) + 1} bins"
            if spec.labels:
                raise DataError(f"{outcome} for {wanted} `labels`. Give `breaks`, or ask for fewer bins.")
            self.notices.append(BinsNotice(f"{outcome} in place of {wanted}."))
        return Bins(tuple(cuts), are_whole(values), spec.labels)

    def _cut_points(self, most: int) -> Bins:
        column, date_format = self.column, self._date_format()
        if (unit := unit_of(column, date_format)) != "number":
            values, counts = self._histogram(as_seconds(column, unit, date_format))
            return Bins(tuple(cut_points(values, counts, most, unit)), False, None, unit, date_format)
        require_numbers(column, self.table.notation)
        self._note_markers()
        values, counts = self._histogram(column.numbers)
        return Bins(tuple(cut_points(values, counts, most, unit)), are_whole(values))

    def _distinct_numbers(self) -> Floats:
        known = self.column.numbers[~np.isnan(self.column.numbers)]
        return known if self.column.written is None else np.unique(known)

    def _histogram(self, numbers: Floats) -> tuple[Floats, Counts]:
        """The distinct ones among the numbers of the column's values, ascending, and the cases with each."""
        known = ~np.isnan(numbers)
        values, counts = numbers[known], self.column.counts(self.table.frequencies)[known]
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


def automatic_tick(column: Column, spec: AttributeSpec, table: Table) -> str | None:
    """The tick of a column that is read as a box to tick. Any setting but a title turns that reading off."""
    return tick_of(column, table.frequencies) if spec.model_fields_set <= {"title"} else None
