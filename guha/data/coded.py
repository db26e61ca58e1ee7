"""The forms in which readers hand over a column's cells, and the quick coding of repetitive text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.bits import Codes, code_type
from guha.data.cells import format_cell, valid_unicode
from guha.data.rows import FlagRows
from guha.errors import DataError

_COLLECTIONS = (list, tuple, set, frozenset, dict, bytes, np.ndarray)
_PROBED_ROWS = 64
_SLOTS = 1 << 12
_SAMPLED_ROWS = 1024
_BLOCK_ROWS = 1 << 15  # small enough to stay in the processor's cache


@dataclass(frozen=True)
class Coded:
    """Row i holds `values[codes[i]]`. A value may occur in no row."""

    codes: Codes
    values: Sequence[object]
    ranked: bool = False  # the values stand in a declared order


Cells = pl.Series | NDArray[Any] | Coded | FlagRows  # the last for 0 and 1, where both occur


def gather(cells: Cells, rows: Codes) -> Cells:
    if isinstance(cells, FlagRows):
        return cells.codes()[rows]
    if isinstance(cells, Coded):
        return replace(cells, codes=cells.codes[rows])
    return cells.gather(rows) if isinstance(cells, pl.Series) else cells[rows]


def compact(name: str, cells: Cells, decimal: str | None) -> Cells:
    """Text or Python objects as codes if they have few values, and else as a series of text."""
    if isinstance(cells, pl.Series) and cells.dtype == pl.Object:
        cells = cells.to_numpy()
    if _holds_collections(cells):
        raise DataError(
            f"Column {name!r} holds lists or bytes, not one plain value to a cell. Leave it out with "
            "`except` or, for baskets, make a row of each item and give `basket` and `item`."
        )
    if isinstance(cells, np.ndarray) and cells.dtype == object:
        # The cells of a label are mostly one object, and addresses are quicker to compare than text.
        addresses = np.frombuffer(cells.tobytes(), np.intp) >> 4
        if coded := _code_by_keys(addresses, lambda row: format_cell(cells[row], decimal)):
            return coded
        return compact(name, text_series(cells.tolist(), decimal), decimal)
    if isinstance(cells, pl.Series) and cells.dtype in (pl.String, pl.Categorical):
        # Hashing is ten times quicker than polars' own coding. Among 1,000 labels, two share their 64 bits
        # with a chance of 3e-14.
        return _code_by_keys(cells.hash().to_numpy().view(np.int64), cells.item) or cells.cast(pl.String)
    return cells


def _holds_collections(cells: Cells) -> bool:
    if isinstance(cells, np.ndarray) and cells.dtype == object:
        return any(isinstance(cell, _COLLECTIONS) for cell in cells[:_PROBED_ROWS])
    return isinstance(cells, pl.Series) and (cells.dtype.is_nested() or cells.dtype == pl.Binary)


def text_series(cells: Sequence[object], decimal: str | None) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {float} and decimal != ",":
        return pl.Series(cells, dtype=pl.Float64).fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if not kinds <= {str}:
        cells = [cell if type(cell) is str else format_cell(cell, decimal) for cell in cells]
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeError:
        return pl.Series(
            [valid_unicode(cell) if isinstance(cell, str) else cell for cell in cells], dtype=pl.String
        )


def _code_by_keys(keys: NDArray[np.int64], value_at: Callable[[int], object]) -> Coded | None:
    """Rows of equal keys get one code, unless the keys are many.

    The keys of a sample fill a small hash table, in which all rows are looked up. Only the rest are sorted.
    """
    sampled = np.arange(0, len(keys), len(keys) // _SAMPLED_ROWS + 1)
    holders = np.full(_SLOTS, -1)
    holders[keys[sampled] & _SLOTS - 1] = sampled
    filled = np.flatnonzero(holders >= 0)
    if len(filled) > _SAMPLED_ROWS // 2:
        return None
    known: dict[object, int] = {}

    def codes_at(rows: Codes) -> list[int]:
        return [known.setdefault(value_at(row), len(known)) for row in rows.tolist()]

    # An empty slot gets a key that belongs in another, and so matches no row.
    slot_keys = np.full(_SLOTS, keys[holders[filled[0]]])
    slot_keys[filled] = keys[holders[filled]]
    slot_codes = np.zeros(_SLOTS, code_type(len(filled)))
    slot_codes[filled] = codes_at(holders[filled])
    codes, rest = _look_up(keys, slot_keys, slot_codes)
    if len(rest):
        _, firsts, positions = np.unique(keys[rest], return_index=True, return_inverse=True)
        if len(firsts) > _SLOTS:
            return None
        late = np.array(codes_at(rest[firsts]))
        codes = codes.astype(code_type(len(known)), copy=False)
        codes[rest] = late[positions]
    return Coded(codes, list(known))


def _look_up(keys: NDArray[np.int64], slot_keys: NDArray[np.int64], slot_codes: Codes) -> tuple[Codes, Codes]:
    """The code in each row's slot, and the rows whose slot holds another key."""
    codes = np.empty(len(keys), slot_codes.dtype)
    missed = np.empty(len(keys), np.bool_)
    for start in range(0, len(keys), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        slots = keys[block] & _SLOTS - 1
        slot_codes.take(slots, out=codes[block], mode="wrap")
        np.not_equal(slot_keys.take(slots, mode="wrap"), keys[block], out=missed[block])
    return codes, missed.nonzero()[0]
