"""Whether the rules of an earlier result held on new rows."""

from collections.abc import Callable

import numpy as np

from guha.procedures.contrasts import residuals
from guha.rules.table import Column, Columns, Rules
from guha.tables import Flags, Floats

STATUSES = ("held", "weakened", "reversed", "unclear")
MEANINGS = (
    "A rule held if it is confirmed and keeps at least half of its earlier effect, and weakened if it keeps "
    "less. It reversed if these rows, by themselves, show the opposite. With too few rows it is unclear."
)


def _shares(counts: Column) -> Floats:
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares


def _share(cells: Columns, part: str, rest: str) -> Floats:
    return _shares(np.column_stack([cells[part], cells[rest]]))[:, 0]


def _residuals(tables: Column) -> Floats:
    return np.where(tables.any(axis=(1, 2), keepdims=True), residuals(tables.astype(np.float64)), np.nan)


def _two_confidences(cells: Columns) -> Floats:
    return _share(cells, "a1", "b1") - _share(cells, "a2", "b2")


# What a rule of each procedure claims: one number or several, which are 0 where there is nothing to find.
_EFFECTS: dict[str, Callable[[Columns], Floats]] = {
    "4ft": lambda cells: _share(cells, "a", "b") - _share(cells, "c", "d"),
    "means": lambda cells: cells["mean"] - cells["rest_mean"],
    "cf": lambda cells: _shares(cells["histogram"]) - _shares(cells["rest"]),
    "kl": lambda cells: _residuals(cells["table"]),
    "sd4ft": _two_confidences,
    "sdcf": lambda cells: _shares(cells["histogram1"]) - _shares(cells["histogram2"]),
    "sdkl": lambda cells: _residuals(cells["table1"]) - _residuals(cells["table2"]),
    "ac4ft": _two_confidences,
}


def effect_kept(procedure: str, earlier: Rules, now: Rules) -> Floats:
    """The new effect as a multiple of the earlier one: its projection, where it has several numbers."""
    with np.errstate(divide="ignore", invalid="ignore"):
        old, new = (_effect(procedure, rules) for rules in (earlier, now))
        old = old[tuple(map(slice, new.shape))]  # it may be padded for rules that were left out
        axes = tuple(range(1, new.ndim))
        kept: Floats = (old * new).sum(axis=axes) / (old * old).sum(axis=axes)
    return np.where(np.isfinite(kept), kept, np.nan)


def _effect(procedure: str, rules: Rules) -> Floats:
    cells = {**rules.cells, **rules.values}
    if "succedent_after" in rules.cedents:  # each state has its own outcome
        return _share(cells, "a2", "b2") - _share(cells, "b1", "a1")
    return _EFFECTS[procedure](cells)


def statuses(kept: Floats, confirmed: Flags, is_opposite: Flags) -> Column:
    held, weakened, turned, unclear = range(len(STATUSES))
    cases = [is_opposite, kept < 0.5, confirmed]
    return np.array(STATUSES, object).take(np.select(cases, [turned, weakened, held], unclear))
