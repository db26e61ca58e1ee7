"""A column of several answers to a cell, turned into a yes-or-no column for each answer."""

from collections.abc import Sequence

import numpy as np

from guha.data.answers import answers_in
from guha.data.cells import MISSING_MARKERS, label_key, natural_order, without_point_zero
from guha.data.coded import Coded
from guha.data.column import Column
from guha.data.kinds import merges_case
from guha.data.rows import coded_rows
from guha.errors import DataError, LimitError

MAX_ANSWERS = 1000
_LABELS = ("no", "yes", None)


class Answers:
    """A cell without any answer is unknown for all of them."""

    def __init__(self, column: Column, mark: str, letter_case: str | None, missing: Sequence[str]) -> None:
        self.notices: list[str] = []
        self._prefix, self._codes = f"{column.name}: ", column.rows.codes()
        if mark == "," and column.written is None and (column.numbers % 1 > 0).any():
            raise DataError(
                f"Column {column.name!r} stores decimals, so the answers 1,2 may have become 1.2 "
                "and 1,10 have become 1.1. Export it again as text.",
                at=("data", "split"),
            )
        cells = [
            [without_point_zero(answer) for answer in answers_in(text, mark) if answer not in missing]
            for text in column.texts()
        ]
        cells = [[] if len(cell) == 1 and cell[0].lower() in MISSING_MARKERS else cell for cell in cells]
        spellings, uses = np.unique([answer for cell in cells for answer in cell], return_inverse=True)
        if not len(spellings):
            raise DataError(f"Column {column.name!r} has no answers to split.", at=("data", "split"))
        if len(spellings) > MAX_ANSWERS:
            raise LimitError(
                f"Column {column.name!r} has {len(spellings):,} different answers; the limit is "
                f"{MAX_ANSWERS:,}. Check the mark, or read the cells as baskets.",
                at=("data", "split"),
            )
        rows = coded_rows(uses, len(spellings))
        answers = Column(column.name, rows, np.full(len(spellings), np.nan), spellings.tolist())
        self._merge_case = merges_case(answers, letter_case, self.notices)
        labels = sorted(set(answers.spellings(self._merge_case)), key=natural_order)
        self.names = [self._prefix + label for label in labels]
        self._cells = [{label_key(answer, self._merge_case) for answer in cell} for cell in cells]

    def has(self, name: str) -> bool:
        """Whether this could name one of the answers, even one that nobody gave."""
        return name.casefold().startswith(self._prefix.casefold())

    def cells(self, name: str) -> Coded:
        answer = label_key(name[len(self._prefix) :], self._merge_case)
        by_value = np.array([answer in cell if cell else 2 for cell in self._cells], np.uint8)
        return Coded(by_value.take(self._codes), _LABELS)
