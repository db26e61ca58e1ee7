"""Baskets in long form, a row for each basket and item, turned into a column of flags for each item."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from guha.data.bits import Codes, word_count
from guha.data.cells import label_key, natural_order
from guha.data.coded import Cells
from guha.data.column import Column
from guha.data.kinds import is_numeric, refuse_mixed_case
from guha.data.rows import FlagRows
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
    item_of_line = np.array([positions[label] for label in labels]).take(items.rows.codes())
    row_of_line = _rows(baskets, letter_case == "merge")
    height = int(row_of_line.max()) + 1
    words = word_count(height)
    # Each line's bit, were the items' strings laid end to end. An item may be twice in a basket.
    bits = np.sort(item_of_line * (64 * words) + row_of_line)
    bits = bits[np.append(True, bits[1:] != bits[:-1])]
    starts = bits.searchsorted(np.arange(len(names) + 1) * (64 * words)).tolist()

    def fetch(wanted: Sequence[int]) -> list[Cells]:
        runs = [bits[starts[position] : starts[position + 1]] for position in wanted]
        moves = (np.arange(len(wanted)) - wanted) * (64 * words)
        places = np.concatenate(runs) + moves.repeat(list(map(len, runs)))
        strings = np.zeros((len(wanted), words), np.int64)
        np.add.at(strings.reshape(-1), places >> 6, 1 << (places & 63))
        return [
            FlagRows(string, height) if len(run) < height else np.ones(height, np.uint8)
            for string, run in zip(strings.view(np.uint64), runs, strict=True)
        ]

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
        names = map(baskets.alias, baskets.written) if is_numeric(baskets) else baskets.written
        codes = np.array([seen.setdefault(label_key(name, merge_case), len(seen)) for name in names])[codes]
    first_lines = np.full(int(codes.max()) + 1, len(codes))
    np.minimum.at(first_lines, codes, np.arange(len(codes)))
    return first_lines.argsort().argsort().take(codes)
