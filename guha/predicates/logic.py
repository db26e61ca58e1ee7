"""A rule's condition, in any language whose missing values follow Kleene's logic, as polars' and SQL's do."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any, Generic, Protocol, TypeVar

import polars as pl

from guha.data.attribute import Attribute
from guha.data.bins import Bins
from guha.data.cells import BOOLEANS, MISSING_MARKERS, clean, parse_number
from guha.data.dates import DateParts
from guha.data.loading import load_table
from guha.data.values import Values
from guha.errors import OutputError
from guha.language.cedent import Cedents, Literal
from guha.rules.literals import Interval, Limit, Value, clauses_of, intervals_in, values_in
from guha.task.data import DataSpec

Expression = TypeVar("Expression", bound=Any)

_MARKERS = ["NaN", *MISSING_MARKERS, *map(str.upper, MISSING_MARKERS)]


class Language(Protocol[Expression]):
    """Its expressions have polars' operators, and `is_in`, `is_null`, `is_not_null` and `fill_null`.

    Each way to read a column gives null for an empty cell, and for one that is among `missing`.
    """

    def constant(self, value: Limit | bool) -> Expression: ...

    def numbers(self, column: str, missing: Sequence[float]) -> Expression: ...

    def texts(self, column: str, missing: Sequence[str], *, lower: bool = False) -> Expression: ...

    def moments(self, column: str, missing: Sequence[str], date_format: str | None) -> Expression: ...

    def durations(self, column: str, missing: Sequence[str]) -> Expression: ...

    def date_part(self, moments: Expression, part: str) -> Expression: ...

    def in_basket(self, basket: str, is_item: Expression) -> Expression: ...


class Translator(Generic[Expression]):
    def __init__(self, language: Language[Expression], data: DataSpec, missing: str) -> None:
        self._language, self._data, self._missing = language, data, missing

    def condition(self, cedents: Iterable[Cedents]) -> Expression:
        """True just where the first of each of these cedents surely holds."""
        conjuncts = []
        for clause in (clause for each in cedents for clause in clauses_of(each)):
            conjuncts.append(reduce(or_, map(self._literal, clause)))
            if self._missing == "complete" and len(clause) > 1:  # a lone literal is already null at a gap
                gapped = (each.attribute for each in clause if not each.is_unknown)
                conjuncts += [self._cells(each).is_not_null() for each in gapped if self._has_unknown(each)]
        return reduce(and_, conjuncts) if conjuncts else self._language.constant(True)

    def _literal(self, literal: Literal) -> Expression:
        attribute, data = literal.attribute, self._data
        self._require_column(attribute)
        if data.basket and data.item:
            lower = data.letter_case != "keep"
            names = _in_lower_case([attribute.column]) if lower else [attribute.column]
            is_item = self._language.texts(data.item, (), lower=lower).is_in(names)
            holds = self._language.in_basket(data.basket, is_item)
        elif literal.is_unknown:
            is_possible = self._has_unknown(attribute)
            holds = self._cells(attribute).is_null() if is_possible else self._language.constant(False)
        else:
            holds = self._membership(literal)
            if not self._has_unknown(attribute) or self._missing == "ignore":
                holds = holds.fill_null(_category_of_gaps(attribute) in literal.categories)
        negated: Expression = ~holds if literal.negated else holds
        return negated

    def _require_column(self, attribute: Attribute) -> None:
        """SQLite would take the name of a column that does not exist for a text, and pick wrong rows."""
        data, column = self._data, attribute.column.casefold()
        is_answer = any(column.startswith(f"{clean(name).casefold()}: ") for name in data.split)
        makers = {"compute": attribute.made_from, "split": is_answer, "basket_per_line": data.basket_per_line}
        if key := next((key for key, is_maker in makers.items() if is_maker), None):
            raise OutputError(
                f"{attribute.column!r} is made by `{key}`, and is no column of the table. Use `rule.rows`, "
                "or make the column in the table itself."
            )

    def _has_unknown(self, attribute: Attribute) -> bool:
        return not self._data.basket and _category_of_gaps(attribute) == len(attribute.labels)

    def _membership(self, literal: Literal) -> Any:
        attribute, categories = literal.attribute, literal.attribute.categories
        cells = self._cells(attribute)
        if intervals := intervals_in(literal):
            return reduce(or_, (self._within(cells, interval) for interval in intervals))
        if isinstance(categories, Values) and categories.other in literal.categories:
            rest = [at for at in range(attribute.scale_size) if at not in literal.categories]
            return ~self._is_among(cells, attribute, rest)
        return self._is_among(cells, attribute, literal.categories)

    def _is_among(self, cells: Expression, attribute: Attribute, chosen: Sequence[int]) -> Any:
        values: Sequence[Value] = values_in(attribute, chosen)
        if not values:
            return cells != cells  # false, and null where the cell is
        if _is_flag(attribute):
            return cells.is_in([text for value in values for text in (str(value).lower(), str(int(value)))])
        if isinstance(attribute.categories, Values) and not _is_numeric(attribute):
            texts = [clean(str(value)) for value in values]
            return cells.is_in(_in_lower_case(texts) if attribute.categories.merge_case else texts)
        return cells.is_in([float(value) for value in values])

    def _within(self, cells: Expression, interval: Interval) -> Any:
        tests = []
        if interval.low is not None:
            low = self._language.constant(interval.low)
            if interval.low == interval.high:
                return cells == low
            tests.append(cells >= low if interval.includes_low else cells > low)
        if interval.high is not None:
            high = self._language.constant(interval.high)
            tests.append(cells <= high if interval.includes_high else cells < high)
        return reduce(and_, tests) if tests else cells == cells

    def _cells(self, attribute: Attribute) -> Expression:
        """The column as the attribute reads it."""
        language, column, categories = self._language, attribute.column, attribute.categories
        missing = [clean(value) for value in attribute.missing_values]
        if isinstance(categories, DateParts):
            return language.date_part(
                language.moments(column, missing, categories.date_format), categories.part
            )
        if isinstance(categories, Bins) and categories.unit == "date":
            return language.moments(column, missing, categories.date_format)
        if isinstance(categories, Bins) and categories.unit == "duration":
            return language.durations(column, missing)
        if isinstance(categories, Bins) or _is_numeric(attribute):
            return language.numbers(column, [each for each in map(parse_number, missing) if each == each])
        if categories.numeric or categories.markers_are_missing:
            missing += _MARKERS
        lower = categories.merge_case or _is_flag(attribute)
        return language.texts(
            column, sorted({text.lower() if lower else text for text in missing}), lower=lower
        )


def _in_lower_case(texts: Sequence[str]) -> list[str]:
    """Some databases lower only the letters of ASCII, so the usual spellings of the others are listed too."""
    forms = (form for text in texts for form in (text.lower(), text, text.capitalize(), text.upper()))
    return list(dict.fromkeys(form.encode().lower().decode() for form in forms))


def _is_flag(attribute: Attribute) -> bool:
    categories = attribute.categories
    return isinstance(categories, Values) and categories.numeric and set(categories.labels) <= set(BOOLEANS)


def _is_numeric(attribute: Attribute) -> bool:
    values = values_in(attribute, range(attribute.scale_size))
    return not any(isinstance(value, str | bool) for value in values)


def _category_of_gaps(attribute: Attribute) -> int | None:
    """The category of an empty cell: one past the last if it is unknown, and None for an unticked box."""
    empty = load_table(pl.DataFrame({attribute.column: [None]}, {attribute.column: pl.String}))
    return next(iter(attribute.bit_strings(empty)[:, 0].nonzero()[0].tolist()), None)
