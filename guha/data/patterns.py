"""Patterns of names, and the columns that the settings of a pattern under `attributes` suit."""

import re
from collections.abc import Iterable
from fnmatch import translate

import numpy as np

from guha.data.cells import clean
from guha.data.column import Column
from guha.data.date_formats import only_format
from guha.data.dates import unit_of
from guha.data.kinds import holds_padded_codes, is_numeric
from guha.data.making import Maker
from guha.data.table import Table
from guha.errors import DataError, TaskError
from guha.task.attributes import AttributeSpec


def is_pattern(entry: str) -> bool:
    return "*" in entry or "?" in entry


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    """In a pattern `*` is any text and `?` any one character. Letter case is forgiven."""
    if pattern == "*":
        return list(names)
    # Survey exports have columns such as `Q1 [a]`, so a bracket is an ordinary character.
    matches = re.compile(translate(clean(pattern).casefold().replace("[", "[[]"))).match
    return [name for name in names if matches(clean(name).casefold())]


def suits(spec: AttributeSpec, column: Column, table: Table) -> bool:
    """Bins suit measurements, not flags, codes or labelled answers. Other ways suit what they can read."""
    column = table.as_declared(column, spec.missing_values)
    if spec.cut_points:
        date_format = spec.date_format or table.spec.date_format or only_format(column)
        if unit_of(column, date_format) != "number":
            return True
    if spec.bins:
        are_codes = column.level == "nominal" or column.is_label_set() or holds_padded_codes(column)
        return is_numeric(column) and not are_codes and int(np.isfinite(column.numbers).sum()) > 2
    try:
        Maker(table.as_declared(column, (), spec.missing_as), spec, table).categories()
    except (DataError, TaskError):
        return False
    return True
