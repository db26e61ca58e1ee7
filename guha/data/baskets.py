"""Baskets in long form, a row for each basket and item, turned into a column of flags for each item."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from guha.data.bits import Codes, code_type
from guha.data.cells import label_key, natural_order
from guha.data.coded import Cells
from guha.data.column import Column
from guha.data.kinds import is_numeric, refuse_mixed_case
from guha.data.source import Source
from guha.errors import DataError, LimitError

MAX_ITEMS = 100_000


def basket_source(baskets: Column, items: Column, letter_case: str | None) -> Source:
    """A row for each basket, in order of first appearance. A line without an item is an empty basket."""
    if letter_case is None:
        refuse_mixed_case(items)
    labels = items.spellings(letter_case == "merge")
    names = sorted(set(labels) - {""}, key=natural_order)
    if not names:
        raise DataError(f"Column {items.name!r} has no items.", at=("data", "item"))
    if len(names) > MAX_ITEMS:
        raise LimitError(f"There are {len(names):,} different items; the limit is {MAX_ITEMS:,}. Group them.")
    positions = {name: position for position, name in enumerate([*names, ""])}
    item_of_line = np.array([positions[label] for label in labels], code_type(len(positions)))[
        items.rows.codes()
    ]
    row_of_line = _rows(baskets, letter_case == "merge")
    height = int(row_of_line.max()) + 1
    rows_by_item = row_of_line[item_of_line.argsort(kind="stable")]
    starts = np.append(0, np.bincount(item_of_line, minlength=len(positions)).cumsum())

    def fetch(wanted: Sequence[int]) -> list[Cells]:
        flags = np.zeros((len(wanted), height), np.uint8)
        for column, position in zip(flags, wanted, strict=True):
            column[rows_by_item[starts[position] : starts[position + 1]]] = 1
        return list(flags)

    return Source(names, height, fetch, [True] * len(names), baskets=True)


def _rows(baskets: Column, merge_case: bool) -> Codes:
    unknown = np.isnan(baskets.numbers) if is_numeric(baskets) else baskets.missing()
    if unknown.any():
        place = baskets.place(compress(baskets.texts(), unknown))
        raise DataError(
            f"Column {baskets.name!r} has {place}. Every line needs its basket.", at=("data", "basket")
        )
    codes = baskets.rows.codes()
    if baskets.written is not None:  # several spellings may name one basket
        seen: dict[str, int] = {}
        codes = np.array(
            [seen.setdefault(label_key(text, merge_case), len(seen)) for text in baskets.written]
        )[codes]
    _, first_lines, codes = np.unique(codes, return_index=True, return_inverse=True)
    return first_lines.argsort().argsort()[codes]
