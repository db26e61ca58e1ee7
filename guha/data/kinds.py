"""Whether a column holds numbers or text, and the refusal of columns that could be misread as either."""

import math
import re
from collections.abc import Iterable

import numpy as np

from guha.data.answers import may_be_codes, split_setting
from guha.data.cells import (
    BOOLEANS,
    MISSING_MARKERS,
    Notation,
    is_code,
    is_no_answer,
    label_key,
    may_be_thousands,
    quoted,
)
from guha.data.column import FEW_VALUES, Column
from guha.data.notations import AMOUNT, OTHER_NOTATIONS
from guha.errors import DataError
from guha.tables import Counts

# In an identifier, at least this share of the known cells are different values.
IDENTIFIER_SHARE = 0.9

_PROGRAM_MARKERS = frozenset({"NA", "<NA>", "NaN", "#N/A"})
_TICKS = ("1", "true", "yes", "x", "✓", "✔", "checked", "selected")
_WORD = re.compile(r"\b[^\W\d_]{3,}\b|^(no|ok|ja|ne|s[ií])$", re.IGNORECASE)
_LEDGER_NEGATIVE = re.compile(r"\([\d.,' ]+\)|[\d.,' ]+-")


def strays(column: Column) -> list[str]:
    """The values that stand in the way of reading a column as numbers."""
    return [word for word in column.words() if word.lower() not in MISSING_MARKERS]


def is_numeric(column: Column) -> bool:
    if column.written is None:
        return True
    if strays(column):
        return False
    known = ~np.isnan(column.numbers)
    # Among many values, 70.5 beside 70.50 is a measurement that was typed in two ways.
    is_few = len(set(column.numbers[known].tolist())) <= FEW_VALUES
    return bool(known.any()) and not (
        _has_clashing_digits(column) or (is_few and has_clashing_decimals(column))
    )


def is_boolean(column: Column) -> bool:
    words = strays(column)
    return (
        bool(words)
        and all(word.lower() in BOOLEANS for word in words)
        and bool(np.isnan(column.numbers).all())
    )


def _has_clashing_digits(column: Column) -> bool:
    """Whether digits that differ, such as 010 and 10, would become one number."""
    if column.labelled or not any(map(is_code, column.texts())):
        return False
    digits = {text for text in column.texts() if text.removeprefix("-").isdecimal()}
    return len(set(map(float, digits))) < len(digits)


def has_clashing_decimals(column: Column) -> bool:
    """Whether codes that differ in their last zeros, such as 3.1 and 3.10, would become one number."""
    if column.labelled or column.written is None:
        return False
    pairs = {
        (number, text)
        for number, text in zip(column.numbers.tolist(), column.written, strict=True)
        if number == number
    }
    return len({(number, text.rstrip("0")) for number, text in pairs}) < len(pairs)


def holds_padded_codes(column: Column) -> bool:
    """Whether the values would be binned, but are digits such as 0389, which measure nothing."""
    if column.labelled or column.written is None or len(column.written) <= FEW_VALUES:
        return False
    digits = [text for text in column.written if text and text.lower() not in MISSING_MARKERS]
    return (
        len(digits) > FEW_VALUES
        and any(map(is_code, digits))
        and all(text.lstrip("-").isdecimal() for text in digits)
    )


def program_markers(column: Column) -> list[str]:
    """Words such as R's NA among text, where they must be how a program wrote its missing cells."""
    if column.labelled or column.ranked or column.level or _PROGRAM_MARKERS.isdisjoint(column.texts()):
        return []
    others = [text for text in column.texts() if text.lower() not in MISSING_MARKERS]
    # Beside empty cells, or among codes such as EU and APAC, NA means something of its own.
    is_label = not all(others) or len(others) < 2 or all(len(text) > 1 and text.isupper() for text in others)
    return [] if is_label else [text for text in column.texts() if text.lower() in MISSING_MARKERS]


def tick_of(column: Column, frequencies: Counts | None) -> str | None:
    """The one value of a column that has only ticks and gaps, as a pivot table or a form leaves them."""
    if len(column.numbers) > FEW_VALUES or column.labelled or column.ranked:
        return None
    column = column.without_markers()
    ticks = {label_key(column.alias(text)) for text in column.texts() if text}
    if len(ticks) != 1:
        return None
    tick, name = ticks.pop(), column.name.casefold()
    if tick.casefold() not in {*_TICKS, name} and not name.endswith(f": {tick.casefold()}"):
        return None
    gaps = column.missing()
    return tick if gaps.any() and column.counts(frequencies)[gaps].any() else None


def require_numbers(column: Column, notation: Notation) -> None:
    if found := strays(column):
        refuse_other_notation(column, found, notation)
        raise _stray_error(column, found, "Bins need numbers")
    refuse_doubtful_points(column, notation)


def refuse_doubtful_points(column: Column, notation: Notation) -> None:
    if (
        (column.notation or notation).decimal is None
        and not column.labelled
        and may_be_thousands(column.written or ())
    ):
        example = column.place(text for text in column.texts() if "." in text[1:])
        raise DataError(
            f"In column {column.name!r}, the point of {example} may part thousands. Under `data`, "
            'set `decimal: ","` and `thousands: "."` if it does, or `decimal: "."` if it is a decimal point.'
        )


def require_plain_text(column: Column, notation: Notation) -> None:
    """Refuse text that is really numbers, spoiled by their notation or by a few words."""
    if column.labelled or not (found := strays(column)):
        return
    if notation.decimal != ".":
        refuse_other_notation(column, found, notation)
    numbers = len(set(column.numbers[~np.isnan(column.numbers)].tolist()))
    words = set(found)
    if numbers and all(map(_LEDGER_NEGATIVE.fullmatch, words)):
        raise DataError(
            f"In column {column.name!r}, {column.place(found)} may be a negative number. Write the minus "
            "sign first, or give the attribute `each_value: true` to keep the cells as labels."
        )
    if numbers + len(words) <= FEW_VALUES:
        return
    if numbers >= len(words):
        raise _stray_error(column, found, "The other cells are numbers")
    if all(map(AMOUNT.fullmatch, words)):
        raise DataError(
            f"Column {column.name!r} holds numbers with a unit, such as {column.place(found)}, but not one "
            "unit and one plain notation throughout. Mend the cells, say under `data` which mark is the "
            "`decimal` one, or give the attribute `each_value: true` to keep the cells as labels."
        )


def _stray_error(column: Column, found: list[str], reason: str) -> DataError:
    words = sorted(set(found))
    return DataError(
        f"Column {column.name!r} has the text {column.place(words)}. {reason}: mend the cell, declare "
        f"`missing_values: [{quoted(words)}]`, or give the attribute `each_value: true` to read it as text."
    )


def _fitting_notations(words: list[str]) -> list[Notation]:
    if not words or not all(word[-1].isdigit() and not word[0].isalpha() for word in words):
        return []
    return [other for other in OTHER_NOTATIONS if not any(math.isnan(other.number(word)) for word in words)]


def refuse_other_notation(column: Column, found: list[str], notation: Notation) -> None:
    if not (fitting := _fitting_notations(found)):
        return
    if may_be_codes([text for text in column.texts() if text[:1].isdigit()]):
        raise DataError(
            f"In column {column.name!r}, {column.place(found)} may be two answers or one number. Under "
            f'`data`, set {split_setting(column.name, ",")} for answers, or `decimal: ","` for numbers.'
        )
    fitting = [other for other in fitting if other.decimal == notation.decimal] or fitting
    # A comma before three digits may be either mark; otherwise the plainest notation is the one meant.
    offered = fitting[:2] if fitting[:2] == [Notation(","), Notation(".", ",")] else fitting[:1]
    keys = " or ".join(_keys(other, notation) for other in offered)
    raise DataError(
        f"Column {column.name!r} has numbers in another notation, such as {column.place(found)}. "
        f"Set {keys} under `data`, or give the attribute `each_value: true` to keep the cells as labels."
    )


def _keys(wanted: Notation, given: Notation) -> str:
    keys = [f'`decimal: "{wanted.decimal}"`'] if wanted.decimal != (given.decimal or ".") else []
    return " and ".join([*keys, f'`thousands: "{wanted.thousands}"`'] if wanted.thousands else keys)


def merges_case(column: Column, letter_case: str | None, notices: list[str]) -> bool:
    """Whether spellings are one label. Unasked, those of words are, with a notice, and codes are refused."""
    if letter_case is not None:
        return letter_case == "merge"
    clashes = case_clashes(column.texts())
    for clash in clashes:
        if column.labelled or column.ranked or not all(map(_is_word, clash)):
            raise _mixed_case_error(column, clash)
    if clashes:
        notices.append(
            f"In column {column.name!r}, labels that differ only in letter case, such as "
            f"{quoted(clashes[0])}, are one. `letter_case: keep` under `data` tells them apart."
        )
    return bool(clashes)


def refuse_mixed_case(column: Column, listed: Iterable[str] = ()) -> None:
    """Refuse labels that differ only in letter case from each other, or from the listed ones."""
    if clashes := case_clashes((*column.texts(), *listed)):
        raise _mixed_case_error(column, clashes[0])


def case_clashes(texts: Iterable[str]) -> list[list[str]]:
    """The spellings of each label that has several."""
    texts = set(texts)
    if len(set(map(str.casefold, texts))) == len(texts):
        return []
    spellings: dict[str, list[str]] = {}
    for label in set(map(label_key, texts)):
        spellings.setdefault(label.casefold(), []).append(label)
    return sorted(sorted(clash) for clash in spellings.values() if len(clash) > 1)


def _is_word(label: str) -> bool:
    """Unlike a code such as `a`, `Mg` or `AaBb`, where letter case has a meaning."""
    pieces = re.findall(r"[^\W\d_]+", label)
    is_usual = all(piece.islower() or piece.isupper() or piece.istitle() for piece in pieces)
    return bool(_WORD.search(label)) and (is_usual or len(set(label.casefold())) > 4)


def _mixed_case_error(column: Column, clash: list[str]) -> DataError:
    return DataError(
        f"Column {column.name!r} has labels that differ only in letter case: {quoted(clash)}. Under "
        "`data`, set `letter_case: merge` to make them one, or `letter_case: keep` to tell them apart."
    )


def refuse_special_codes(column: Column) -> None:
    """A labelled value among measurements may be a code such as 999 for 'refused', or an end of a scale."""
    if labels := column.value_labels():
        raise DataError(
            f"The numeric column {column.name!r} has labelled codes. Declare `missing_values: "
            f"[{quoted(labels)}]`, or give the attribute `level: numeric` to read them as numbers."
        )


def no_answers(column: Column) -> list[str]:
    """The labels, such as "Refused", whose codes or places in an order measure nothing."""
    labels = column.texts() if column.ranked else column.value_labels()
    return [label for label in labels if label and is_no_answer(column.shared_labels.get(label, label))]


def is_identifier(column: Column, frequencies: Counts | None) -> bool:
    """Whether a column is text in which nearly every value differs."""
    if len(column.numbers) <= FEW_VALUES or column.ranked or column.labelled:
        return False
    known = ~column.missing()
    distinct = int(known.sum())
    if distinct <= FEW_VALUES or distinct < IDENTIFIER_SHARE * column.counts(frequencies)[known].sum():
        return False
    if holds_padded_codes(column):
        return True
    # Measurements differ too, even those with stray words or in a notation that is yet to be declared.
    words = strays(column)
    are_amounts = all(AMOUNT.fullmatch(word) or _LEDGER_NEGATIVE.fullmatch(word) for word in words)
    return 2 * len(words) > distinct and not (are_amounts or _fitting_notations(words))
