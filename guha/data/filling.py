"""Giving a column's missing cells a value, as where an unticked box means no."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from guha.data.cells import MISSING_MARKERS, Notation, clean, parse_number
from guha.data.coded import Coded
from guha.data.column import FEW_VALUES, Column
from guha.data.encoding import encode
from guha.data.kinds import holds_padded_codes, is_boolean, is_numeric
from guha.task.attributes import AttributeSpec

_NUMBER_OR_DATE = re.compile(r"[-+]?[\d.,'/: -]*\d(e[-+]?\d+)?")


def filled(column: Column, value: str | None, notation: Notation) -> Column:
    """The column as if its missing cells held this value. A declared order, which lacks it, is dropped."""
    if value is None:
        return column
    text, gaps, notation = clean(value), column.missing(), column.notation or notation
    number = parse_number(text) if math.isnan(notation.number(text)) else notation.number(text)
    if column.written is None and not math.isnan(number):
        numbers = np.where(gaps, number, column.numbers)[column.rows.codes()]
        return replace(encode(column.name, numbers, notation), level=column.level)
    if column.written and not column.labelled and (is_numeric(column) or is_boolean(column)):
        gaps |= [cell.lower() in MISSING_MARKERS for cell in column.written]
    cells: Sequence[object] = column.written or column.numbers.tolist()
    filling = number if notation.decimal == "," and not math.isnan(number) else text
    values = [filling if is_gap else cell for cell, is_gap in zip(cells, gaps.tolist(), strict=True)]
    encoded = encode(column.name, Coded(column.rows.codes(), values), notation)
    return replace(encoded, level=column.level, notation=column.notation, notices=column.notices)


def labels_gaps(column: Column, spec: AttributeSpec) -> bool:
    """Whether `missing_as` is a word that the column could not hold, so that it has to name a category."""
    if spec.missing_as is None or _NUMBER_OR_DATE.fullmatch(spec.missing_as):
        return False
    if spec.bins or spec.date_part:
        return True
    if not (spec.order or spec.groups) and (column.ranked or column.is_label_set()):
        return column.level != "nominal"  # a value in the cells would cost the scale its order
    if spec.way or column.level in ("nominal", "ordinal"):
        return False
    is_measurement = is_numeric(column) and np.count_nonzero(~np.isnan(column.numbers)) >= FEW_VALUES
    return column.level == "numeric" or bool(is_measurement and not holds_padded_codes(column))
