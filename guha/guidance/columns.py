"""What to make of each column in a first task: its attributes and their coefficients, or nothing."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from guha.data.attribute import Categories
from guha.data.bins import Bins
from guha.data.cells import MISSING_MARKERS, format_number, is_no_answer, quoted
from guha.data.column import FEW_VALUES, Column
from guha.data.date_formats import fitting_formats
from guha.data.dates import ISO_DATE
from guha.data.filling import filled
from guha.data.kinds import (
    IDENTIFIER_SHARE,
    holds_padded_codes,
    is_identifier,
    is_numeric,
    no_answers,
    strays,
)
from guha.data.making import Maker
from guha.data.table import Table
from guha.errors import DataError, LimitError
from guha.guidance.names import LONGEST_SCALE, names_units, words_of
from guha.guidance.scales import find_scale
from guha.tables import Counts, Flags, Floats
from guha.task.attributes import AttributeSpec

_MOST_CATEGORIES = 200
MOST_CUT_POINTS = 32
_MOST_STRAYS = 3
_RARE_FLAG = 0.3  # the greatest share of rows in which an item of a basket is present
_YEARS = (1500, 2200)
# The codes that surveys give to "refused", "don't know" and the like: 7, 9, 77, 98, 999, -1, -99 and so on.
_USUAL_CODE = re.compile(r"[789]|9+[5-9]|7{2,}|8{2,}|-[1-9]|-9+[6-9]|-7{2,}|-8{2,}")
_MOST_CODES = 6
_LONGEST_SHORT_SCALE, _LEAST_AT_ITS_TOP = 5, 0.03

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)($|[\W_]))|[a-z]I[Dd]$")
_ROW_NAME = re.compile(r"id|no\.?|index|row ?names?|column 1", re.IGNORECASE)
_LOCAL_DATE = re.compile(r"\d{1,4}([./-]) ?\d\d?\1 ?\d{1,4}( .*)?")


class ProposedAttribute(NamedTuple):
    """An attribute as a task would declare and use it."""

    name: str
    spec: dict[str, Any]  # under `attributes`; empty if the automatic categories will do
    categories: Categories
    cyclic: bool = False
    remark: str = ""
    is_declared: bool = False  # by the task, which then keeps its own settings
    is_number: bool = False  # its categories are plain numbers, or bins

    @property
    def size(self) -> int:
        return len(self.categories.labels)

    @property
    def is_scale(self) -> bool:
        return self.categories.ordered and self.size > 2


@dataclass
class Advice:
    column: str
    attributes: list[ProposedAttribute] = field(default_factory=list)
    objection: str = ""  # why the column is left out
    is_faulty: bool = False  # the objection is one that the user can mend
    is_rare_flag: bool = False  # 0 or 1, and mostly 0
    names: Sequence[str] = ()  # of its attributes, if the task has given them others
    gaps: int = 0  # the cases without a value


def advise(column: Column, table: Table, *, is_target: bool = False) -> Advice:
    try:
        adviser = _Adviser(column, table, is_target)
        return replace(adviser.advice(), gaps=adviser.gaps)
    except (DataError, LimitError) as error:
        return Advice(column.name, objection=error.message, is_faulty=True)


class _Adviser:
    def __init__(self, column: Column, table: Table, is_target: bool) -> None:
        self._table, self._is_target = table, is_target
        self._unknown = _unknown_words(column)
        self._unknown += _unknown_codes(
            table.as_declared(column, self._unknown), column.counts(table.frequencies)
        )
        self._column = table.as_declared(column, self._unknown)
        self._counts = column.counts(table.frequencies)
        self.gaps = int(self._counts[gaps_of(self._column)].sum())

    def advice(self) -> Advice:
        column = self._column
        if self._table.source.baskets:
            return Advice(column.name, [self._attribute({})])
        if dates := self._date_parts():
            return Advice(column.name, dates)
        if len(column.numbers) > FEW_VALUES and column.written and column.holds_durations():
            return Advice(column.name, [self._cut()])
        if self._identifies():
            return Advice(column.name, objection="it seems to be an identifier")
        attribute = self._attribute({})
        if isinstance(attribute.categories, Bins):
            attribute = self._cut()
        elif not attribute.categories.ordered:
            attribute = self._in_order(attribute)
        size = attribute.size
        if size == 1 and 0 < self._counts[column.missing()].sum() < self._counts.sum():
            remark = "one value or none, so an empty cell is taken for an unticked box"
            return Advice(column.name, [self._attribute({"missing_as": "blank"}, remark)])
        if size < 2:
            return Advice(column.name, objection=f"it has {'no' if column.missing().all() else 'one'} value")
        if size > _MOST_CATEGORIES:
            return Advice(column.name, objection=f"it has {size:,} values; `groups` could merge them")
        is_flag = attribute.categories.labels in (("0", "1"), ("false", "true"))
        is_rare = is_flag and self._share_of(attribute, 1) < _RARE_FLAG
        return Advice(column.name, [attribute], is_rare_flag=is_rare)

    def _attribute(self, spec: dict[str, Any], remark: str = "") -> ProposedAttribute:
        if self._unknown:
            spec = {**spec, "missing_values": self._unknown}
        column = filled(self._column, spec.get("missing_as"), self._table.notation)
        categories = Maker(column, AttributeSpec.model_validate(spec), self._table).categories()
        is_number = isinstance(categories, Bins) or (
            is_numeric(column) and not (column.labelled or column.level)
        )
        return ProposedAttribute(
            self._column.name,
            spec,
            categories,
            remark=remark,
            is_number=is_number and not spec.get("date_part"),
        )

    def _share_of(self, attribute: ProposedAttribute, category: int) -> float:
        return float(
            self._counts[attribute.categories.assign(self._column) == category].sum() / self._counts.sum()
        )

    def _identifies(self) -> bool:
        column = self._column
        if is_identifier(column, self._table.frequencies):
            return True
        if self._is_target or column.labelled:
            return False
        if column.name == "rownames":  # R's, which need not differ in an exported matrix
            return True
        numbers, is_long = column.numbers, len(column.numbers) > FEW_VALUES
        if (np.floor(numbers) < numbers).any():
            return False
        if _ID_NAME.search(column.name) and is_long:
            return True
        if len(numbers) > LONGEST_SCALE and is_numeric(column) and names_units(words_of(column.name)):
            return True
        if len(numbers) < IDENTIFIER_SHARE * self._table.height:
            return False
        if _ROW_NAME.fullmatch(column.name):
            return True
        return is_long and _number_rows(numbers[column.rows.codes()])

    def _in_order(self, attribute: ProposedAttribute) -> ProposedAttribute:
        labels = attribute.categories.labels
        if holds_padded_codes(self._column) or self._column.level == "nominal":
            return attribute
        if not 3 <= len(labels) <= _MOST_CATEGORIES or not (scale := find_scale(labels)):
            return attribute
        return self._attribute({"order": scale.order})._replace(cyclic=scale.cyclic)

    def _cut(self) -> ProposedAttribute:
        values = np.unique(self._column.numbers[~np.isnan(self._column.numbers)])
        return self._attribute(
            {"cut_points": MOST_CUT_POINTS}, _doubt_about_codes(values) if len(values) > 3 else ""
        )

    def _date_parts(self) -> list[ProposedAttribute]:
        if not _are_dates(strays(self._column), self._table.spec.date_format):
            return []
        attributes = []
        for part in ("month", "weekday", "hour"):
            attribute = self._attribute({"column": self._column.name, "date_part": part})
            parts = attribute.categories.assign(self._column)
            if len(np.unique(parts[parts < attribute.size])) > 1:
                attributes.append(attribute._replace(name=self._free_name(part), cyclic=True))
        return [self._attribute({"cut_points": MOST_CUT_POINTS}), *attributes]

    def _free_name(self, part: str) -> str:
        name = f"{self._column.name} {part}"
        while self._table.find(name) is not None:
            name += "'"
        return name


def gaps_of(column: Column) -> Flags:
    """Its values that are empty, or words such as NA."""
    return (column.without_markers() if column.written else column).missing()


def _are_dates(words: list[str], date_format: str | None) -> bool:
    """Whether these seem to be dates, and too many for a category each."""
    if len(words) <= FEW_VALUES:
        return False
    if date_format:
        with suppress(ValueError, re.error):
            return bool(datetime.strptime(words[0], date_format))
    if fitting_formats(words[0]) and fitting_formats(words[-1]):
        return True
    return all(map(ISO_DATE.fullmatch, words)) or all(map(_LOCAL_DATE.fullmatch, words))


def _unknown_words(column: Column) -> list[str]:
    """Cells that seem to be no answer: a few words among numbers, `refused` beside a scale, or R's NA."""
    if column.labelled or column.ranked:
        return [] if column.level == "nominal" else no_answers(column)
    if column.written is None:
        return []
    words = set(strays(column))
    if np.count_nonzero(~np.isnan(column.numbers)) > FEW_VALUES:
        are_few = len(words) <= _MOST_STRAYS and not any(map(str.isdigit, "".join(words)))
        return sorted(words) if are_few else []
    if len(words) > 2 * _MOST_CATEGORIES:  # the column will be left out
        return []
    labels = sorted(set(filter(None, column.written)))
    answers = [label for label in labels if not is_no_answer(label)]
    on_a_scale = 3 <= len(answers) <= FEW_VALUES and find_scale(answers)
    if on_a_scale:
        return [label for label in labels if is_no_answer(label)]
    markers = [label for label in labels if label == "?" or label.lower() in MISSING_MARKERS]
    others = [label for label in labels if label not in markers]
    # Among codes such as EU and APAC, NA may be one more.
    are_codes = all(len(label) > 1 and label.isupper() for label in others)
    return markers if words and len(others) > 1 and not are_codes else []


def _unknown_codes(column: Column, counts: Counts) -> list[str]:
    """Usual codes that lie beyond the end of a scale, such as 77 and 99 after 1 to 15."""
    if column.labelled or column.ranked or column.level or strays(column):
        return []
    values = np.unique(column.numbers[~np.isnan(column.numbers)])
    ends = values[:_MOST_CODES].tolist(), values[: -_MOST_CODES - 1 : -1].tolist()
    low, high = (list(takewhile(_is_usual_code, end)) for end in ends)
    low = [code for code in low if code < 0]
    if len(values) < len(low) + 2 or values[len(low)] < 0 or values[len(low)] - max(low, default=0) < 2:
        low = []  # they lead up to the other values, as in a scale from -2 to 2
    while high and not _is_beyond(values[len(low) : -len(high)], high[-1], column, counts):
        high.pop()
    return [format_number(code) for code in sorted(low + high)]


def _is_usual_code(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(format_number(value)))


def _is_beyond(scale: Floats, code: float, column: Column, counts: Counts) -> bool:
    if len(scale) < 2:
        return False
    if code >= 10:  # a long tail, as of days in hospital, has wide gaps of its own
        return bool(code - scale[-1] > max(scale[-1] - scale[0], 4 * np.diff(scale).max()))
    # A count, such as of children, thins out towards its end, and a scale does not.
    is_short_scale = scale.tolist() == list(range(1, min(len(scale), _LONGEST_SHORT_SCALE) + 1))
    return bool(
        is_short_scale and counts[column.numbers == scale[-1]].sum() >= _LEAST_AT_ITS_TOP * counts.sum()
    )


def _number_rows(numbers: Floats) -> bool:
    """Whether these whole numbers count up with few gaps, from 1 or down the table, and are not years."""
    if _YEARS[0] <= numbers.min() <= numbers.max() <= _YEARS[1]:
        return False
    counts_up = numbers.min() in (0, 1) or (np.diff(numbers) > 0).all()
    return bool(counts_up and np.median(np.diff(np.sort(numbers))) == 1)


def _doubt_about_codes(values: Floats) -> str:
    """A remark on an end of the ascending values that looks like a code and lies far from the rest."""
    spread = values[-2] - values[1]
    ends = ((values[0], values[1] - values[0]), (values[-1], values[-1] - values[-2]))
    codes = [
        format_number(float(end)) for end, gap in ends if _is_usual_code(float(end)) and gap > spread / 2
    ]
    return f"if {quoted(codes)} means unknown, add `missing_values: [{', '.join(codes)}]`" if codes else ""
