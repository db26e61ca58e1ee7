"""Baskets, as a line for each basket and item, turned into a column of flags for each item."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl

from guha.data.bits import Codes, code_type
from guha.data.cells import label_key
from guha.data.coded import Cells, gather, in_natural_order, run_starts
from guha.data.column import Column, is_count
from guha.data.items import Items, RowLists
from guha.data.kinds import is_numeric, merges_case
from guha.data.rows import FlagRows
from guha.data.source import Source
from guha.data.table import Table
from guha.errors import DataError, LimitError
from guha.tables import Flags

MAX_ITEMS = 100_000


def basket_source(row_of_line: Codes, height: int, items: Column, letter_case: str | None) -> Source:
    """A row for each basket. A line without an item puts nothing in its basket."""
    notices: list[str] = []
    names, item_of_value = _named(items, letter_case, notices)
    if not names:
        raise DataError(f"Column {items.name!r} has no items.", at=("data", "item"))
    if len(names) > MAX_ITEMS:
        raise LimitError(f"There are {len(names):,} different items; the limit is {MAX_ITEMS:,}. Group them.")
    baskets = RowLists.of_pairs(item_of_value[items.rows.codes()], row_of_line, len(names), height)

    def fetch(wanted: Sequence[int]) -> list[Cells]:
        return [
            FlagRows(string, height)
            if baskets.starts[item + 1] - baskets.starts[item] < height
            else np.ones(height, np.uint8)
            for item, string in zip(wanted, baskets.bit_strings(np.array(wanted, np.intp)), strict=True)
        ]

    def absent(_name: str) -> Cells:
        return np.zeros(height, np.uint8)

    return Source(
        names,
        height,
        fetch,
        [True] * len(names),
        fetch_unlisted=absent,
        notices=notices,
        baskets=True,
        items=Items(names, baskets),
    )


def _named(items: Column, letter_case: str | None, notices: list[str]) -> tuple[list[str], Codes]:
    """The items' names in order, and each value's place among them. An empty cell's is past the last."""
    numbers = items.numbers
    if items.written is None and is_count(numbers).all():
        distinct, places = np.unique(numbers.astype(np.int64), return_inverse=True)
        return pl.Series(distinct).cast(pl.String).to_list(), places.astype(code_type(len(distinct)))
    labels = pl.Series(items.spellings(merges_case(items, letter_case, notices)), dtype=pl.String)
    names = in_natural_order(labels.filter(labels != "").unique())
    places = labels.replace_strict(names, np.arange(len(names)), default=len(names)).to_numpy()
    return names.to_list(), places.astype(code_type(len(names) + 1))


def basket_rows(lines: Table, name: str) -> Codes:
    """Each line's basket, numbered in order of first appearance."""
    [cells] = lines.source.fetch([lines.positions[name]])
    # A basket's lines mostly stand together, and then only the first of them has to be read.
    firsts = run_starts(cells)
    baskets = lines.encode(name, gather(cells, firsts))
    if _is_unknown(baskets).any():
        baskets = lines.encode(name, cells)
        place = baskets.place(compress(baskets.texts(), _is_unknown(baskets)))
        raise DataError(f"Column {name!r} has {place}. Every line needs its basket.", at=("data", "basket"))
    return _numbered(baskets, lines.merge_case).repeat(np.diff(firsts, append=lines.height))


def _is_unknown(baskets: Column) -> Flags:
    return np.isnan(baskets.numbers) if is_numeric(baskets) else baskets.missing()


def _numbered(baskets: Column, merge_case: bool) -> Codes:
    if baskets.written is None and len(baskets.numbers) == baskets.rows.counts().sum():
        return np.arange(len(baskets.numbers), dtype=np.uint32)
    codes = baskets.rows.codes()
    if baskets.written is not None:  # several spellings may name one basket
        seen: dict[str, int] = {}
        names = map(baskets.alias, baskets.written) if is_numeric(baskets) else baskets.written
        codes = np.array([seen.setdefault(label_key(name, merge_case), len(seen)) for name in names])[codes]
    first_lines = np.full(int(codes.max()) + 1, len(codes))
    np.minimum.at(first_lines, codes, np.arange(len(codes)))
    return first_lines.argsort().argsort().astype(np.uint32).take(codes)
