"""Baskets, as a line for each basket and item, turned into a column of flags for each item."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from guha.data.bits import Codes, word_count
from guha.data.cells import label_key, natural_order
from guha.data.coded import Cells
from guha.data.column import Column
from guha.data.kinds import is_numeric, merges_case
from guha.data.rows import FlagRows
from guha.data.source import Source
from guha.errors import DataError, LimitError

MAX_ITEMS = 100_000


def basket_source(row_of_line: Codes, height: int, items: Column, letter_case: str | None) -> Source:
    """A row for each basket. A line without an item puts nothing in its basket."""
    notices: list[str] = []
    labels = items.spellings(merges_case(items, letter_case, notices))
    names = sorted(set(labels) - {""}, key=natural_order)
    if not names:
        raise DataError(f"Column {items.name!r} has no items.", at=("data", "item"))
    if len(names) > MAX_ITEMS:
        raise LimitError(f"There are {len(names):,} different items; the limit is {MAX_ITEMS:,}. Group them.")
    positions = {name: position for position, name in enumerate([*names, ""])}
    words = word_count(height)
    # Each line's bit, were the items' strings laid end to end. Narrow numbers sort twice as fast.
    kind = np.uint32 if (len(names) + 1) * 64 * words < 1 << 32 else np.int64
    bits = np.array([positions[label] * 64 * words for label in labels], kind).take(items.rows.codes())
    np.add(bits, row_of_line.astype(kind, copy=False), out=bits)
    bits.sort()
    starts = bits.searchsorted((np.arange(len(names) + 1) * (64 * words)).astype(kind)).tolist()

    def fetch(wanted: Sequence[int]) -> list[Cells]:
        runs = [bits[starts[position] : starts[position + 1]] for position in wanted]
        moves = (np.arange(len(wanted)) - wanted) * (64 * words)
        places = np.concatenate(runs) + moves.repeat(list(map(len, runs)))
        strings = np.zeros((len(wanted), words), np.int64)
        places = places[np.append(True, places[1:] != places[:-1])]  # an item may be twice in a basket
        np.add.at(strings.reshape(-1), places >> 6, 1 << (places & 63))
        counts = np.bincount(places // (64 * words), minlength=len(wanted)).tolist()
        return [
            FlagRows(string, height) if count < height else np.ones(height, np.uint8)
            for string, count in zip(strings.view(np.uint64), counts, strict=True)
        ]

    def absent(_name: str) -> Cells:
        return np.zeros(height, np.uint8)

    return Source(
        names, height, fetch, [True] * len(names), fetch_unlisted=absent, notices=notices, baskets=True
    )


def basket_rows(baskets: Column, merge_case: bool) -> Codes:
    """Each line's basket, numbered in order of first appearance."""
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
