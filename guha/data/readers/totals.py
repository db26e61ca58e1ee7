"""A last row of totals."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from guha.data.cells import Notation, clean
from guha.data.encoding import encode
from guha.data.notations import in_own_notation
from guha.data.readers.headers import ANY_NUMBER
from guha.data.source import nameless
from guha.errors import DataError
from guha.task.data import DataSpec

_TOTAL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|suma|gesamt|celkem|razem):?", re.IGNORECASE)
# With fewer terms, an ordinary last row may be their sum by chance.
_MIN_TERMS = 5


def ends_with_totals(name: str, columns: Sequence[pl.Series], spec: DataSpec) -> bool:
    """Whether the last row holds the sums of the others. One that is only called so is an error."""
    last = [clean("" if column[-1] is None else str(column[-1])) for column in columns]
    figures = [column for column, text in zip(columns, last, strict=True) if any(map(str.isdigit, text))]
    label = next((text for text in last if text and not ANY_NUMBER.fullmatch(text)), "")
    notation = Notation(spec.decimal, spec.thousands, spec.missing_values)
    if (
        not _TOTAL.fullmatch(label)
        or (columns[last.index(label)] == columns[last.index(label)][-1]).sum() > 1
    ):
        is_unlabelled = bool(figures) and not label and not last[0]
        return is_unlabelled and all(_adds_up(column, notation, _MIN_TERMS) for column in figures)
    if figures and all(_adds_up(column, notation, 0) for column in figures):
        return True
    raise DataError(
        f"The last row of {name} ({label!r}) looks like totals, but is not the sum of the others. Under "
        "`data`, set `skip_footer: 1` to leave it out, or `skip_footer: 0` if it is data."
    )


def _adds_up(cells: pl.Series, notation: Notation, least_terms: int) -> bool:
    column = in_own_notation(encode("", nameless(cells), notation), notation, semicolons=True)
    numbers = column.numbers[column.rows.codes()]
    terms, total = np.nan_to_num(numbers[:-1]), numbers[-1]
    # A spreadsheet adds exact values and shows rounded ones.
    decimals = len(re.split(r"[.,]", str(cells[-1]))[-1].strip("%$€£¥ ")) if total % 1 else 9
    slack = min(10.0**-decimals * len(terms) ** 0.5, abs(total) / 1000) + abs(total) * 1e-12
    return bool(np.count_nonzero(terms) >= least_terms and abs(terms.sum() - total) <= slack)
