"""Numbers in a notation that the task does not declare, read where only one reading is possible."""

import re
from dataclasses import replace

import numpy as np

from guha.data.answers import may_be_codes
from guha.data.cells import MISSING_MARKERS, Notation, may_be_thousands, quoted
from guha.data.column import FEW_VALUES, Column

OTHER_NOTATIONS = (
    Notation("."),
    Notation(","),
    Notation(".", ","),
    Notation(",", "."),
    Notation(".", " "),
    Notation(",", " "),
    Notation(".", "'"),
)
AMOUNT = re.compile(r"[-+(]?[$€£¥] ?-?[\d.,' ]+\)?|[-+]?[\d.,' ]+ ?[%$€£¥]")
_FIGURES = re.compile(r"[-+−$€£¥ ]*[.,]?\d[\d.,'’ ]*[%$€£¥]?")
_UNITS = "%$€£¥"


def in_own_notation(column: Column, notation: Notation, *, semicolons: bool) -> Column:
    """The column with its numbers read, and a notice. `semicolons` part cells where commas are decimal."""
    unread = [word for word in column.words() if word not in notation.missing_values]
    figures = [word for word in unread if _FIGURES.fullmatch(word)] if column.written else []
    if not figures or column.ranked or column.written is None:
        return column
    words = sum(word.lower() not in MISSING_MARKERS for word in unread) - len(figures)
    if words and len(figures) <= max(words, FEW_VALUES):  # labels, of which some look like numbers
        return column
    texts = [
        text for text in column.written if _FIGURES.fullmatch(text) and text not in notation.missing_values
    ]
    if notation.decimal is None and may_be_codes(texts, surely=semicolons):
        return column
    if (own := _only_notation(texts, notation)) is None:
        return column
    numbers = np.array(list(map(own.number, column.written)), np.float64)
    example = f"{quoted(figures[:1])} is read as the number {own.number(figures[0]):.15g}"
    notice = f"In column {column.name!r}, {example}, and the other cells likewise."
    return replace(column, numbers=numbers, notation=own, notices=(*column.notices, notice))


def _only_notation(texts: list[str], given: Notation) -> Notation | None:
    """The notation that reads all the texts, unless another reads them differently."""
    units = {next((unit for unit in _UNITS if unit in text), "") for text in texts if text != "0"}
    if len(units) != 1:
        return None
    [unit] = units
    candidates = [
        replace(other, missing_values=given.missing_values, unit=unit)
        for other in ([given] if given.thousands else OTHER_NOTATIONS)
        if given.decimal in (None, other.decimal)
    ]
    readings = {each: numbers for each in candidates if (numbers := _numbers(texts, each))}
    first = next(iter(readings), None)
    if first is None or all(numbers == readings[first] for numbers in readings.values()):
        return first
    # Unlike money, a percentage may well have three decimals.
    is_plain = unit == "%" and first.decimal == "." and not first.thousands
    return first if is_plain and not may_be_thousands([text.strip("% ") for text in texts]) else None


def _numbers(texts: list[str], notation: Notation) -> list[float] | None:
    numbers = []
    for number in map(notation.number, texts):
        if number != number:
            return None
        numbers.append(number)
    return numbers
