"""Cells that hold several answers, such as `bus, train`: how they are recognised, and taken apart."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from guha.data.cells import MISSING_MARKERS, Notation
from guha.data.column import Column

_MARKS = ";|,"
_MOST_OPTIONS = 60
_JUDGED_VALUES = 500
_SMALL_CODE = re.compile(r"[1-9]\d?")
_THOUSANDS = Notation(".", ",")


def answers_in(text: str, mark: str) -> list[str]:
    """A mark within brackets, as in `fruit (apples, pears)`, is part of its answer."""
    pieces = re.split(rf"{re.escape(mark)}(?![^(]*\))", text) if "(" in text else text.split(mark)
    return [answer for piece in pieces if (answer := piece.strip())]


def split_setting(column: str, mark: str) -> str:
    """The key that splits a column, as a message quotes it."""
    return f"`split: {json.dumps({column: mark}, ensure_ascii=False)}`"


def separating_mark(column: Column) -> str | None:
    """The mark between answers, if the cells are combinations of a few options."""
    if column.written is None or column.labelled or column.ranked or column.notation:
        return None
    texts = [text for text in column.written[:_JUDGED_VALUES] if text and text.lower() not in MISSING_MARKERS]
    joined = "".join(texts)
    for mark in _MARKS:
        if mark in joined and _are_combinations(cells := [answers_in(text, mark) for text in texts]):
            return None if mark == "," and _are_numbers(texts, cells) else mark
    return None


def _are_numbers(texts: list[str], cells: list[list[str]]) -> bool:
    """Survey tools list codes in ascending order. Decimals would not all keep to that."""
    if all(re.fullmatch(r"-?\d+(,\d+)?", text) for text in texts):
        return not may_be_codes(texts) or any(cell != sorted(cell, key=int) for cell in cells)
    return all(_THOUSANDS.number(text) >= 0 for text in texts)


def _are_combinations(cells: list[list[str]]) -> bool:
    """Unlike the parts of `Paris, Texas`, options stand alone or in any place, and with various others."""
    uses = Counter(answer for cell in cells for answer in cell)
    several = [cell for cell in cells if len(cell) > 1]
    options = {answer for answer, count in uses.items() if count > 1}  # the rest were typed under "other"
    if (
        len(several) < 3
        or len(options) > _MOST_OPTIONS
        or any(len(set(cell)) < len(cell) for cell in several)
    ):
        return False
    later = {answer for cell in several for answer in cell[1:]} & options
    first = {cell[0] for cell in cells if cell}
    is_mostly_options = sum(uses[option] for option in options) > 0.7 * uses.total()
    return is_mostly_options and len(later) > 1 and 2 * len(later & first) >= len(later)


def may_be_codes(texts: Sequence[str], *, surely: bool = False) -> bool:
    """Whether numbers such as `1,2` could be the codes of two answers or, `surely`, look just like them."""
    cells = [text.split(",") for text in texts[:_JUDGED_VALUES]]
    are_codes = all(len(set(cell)) == len(cell) and all(map(_SMALL_CODE.fullmatch, cell)) for cell in cells)
    if not are_codes or len({code for cell in cells for code in cell}) > _MOST_OPTIONS:
        return False
    return _are_combinations(cells) if surely else any(len(cell) > 1 for cell in cells)
