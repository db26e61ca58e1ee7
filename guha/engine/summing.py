"""The sums of a numeric target over given rows. Each is added up in row order, from the true values."""

import numpy as np
from numpy.typing import NDArray

from guha.engine.compiling import entry, kernel
from guha.engine.lanes import lowest_bit
from guha.engine.layout import Floats, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import equal

Strata = NDArray[np.uint16]  # by bit

_N, _TOTAL, _SQUARES, _ORIGIN, _SHIFTED = _MOMENTS = range(5)
# A rest that is less than this share of the whole has lost too many digits by subtraction.
_CANCELLATION = 1e-4


def sums_within(
    matrix: BitMatrix, values: Floats, groups: Ints, wholes: Ints, strata: Strata | None = None
) -> Floats:
    """[field of `Sums`, stratum, rule] for groups that lie within their wholes. `values` are by bit."""
    group, whole = (_moments(matrix, values, strings, strata) for strings in (groups, wholes))
    rest = whole - group
    gap = group[_TOTAL] / np.maximum(group[_N], 1) - rest[_TOTAL] / np.maximum(rest[_N], 1)
    rest[_SQUARES] -= gap**2 * group[_N] * rest[_N] / np.maximum(whole[_N], 1)
    rest *= rest[_N] > 0
    is_cancelled = (rest[_N] > 0) & (abs(rest[1:]) < _CANCELLATION * abs(whole[1:])).any(axis=0)
    if len(again := np.flatnonzero(is_cancelled.any(axis=0))):
        rest[..., again] = _moments(matrix, values, wholes[again] ^ groups[again], strata)
    return np.concatenate([group, rest])


def _moments(matrix: BitMatrix, values: Floats, strings: Ints, strata: Strata | None) -> Floats:
    strata = np.zeros(0, np.uint16) if strata is None else strata
    moments = np.zeros((len(strings), int(strata.max(initial=0)) + 1, len(_MOMENTS)))
    _add_up(np.require(strings, requirements=["C", "W"]), matrix.multipliers, values, strata, moments)
    n, total, squares, _, shifted = moments.T
    return np.array([n, total, np.maximum(squares - shifted**2 / np.maximum(n, 1), 0)])


@kernel
def _add(moments: Floats, stratum: int, value: float, cases: float) -> None:
    """Squares are taken about the first value, so that a large mean does not swamp a small spread."""
    if moments[stratum, _N] == 0:
        moments[stratum, _ORIGIN] = value
    shifted = value - moments[stratum, _ORIGIN]
    moments[stratum, _N] += cases
    moments[stratum, _TOTAL] += cases * value
    moments[stratum, _SHIFTED] += cases * shifted
    moments[stratum, _SQUARES] += cases * shifted * shifted


@entry
def _add_up(strings: Ints, multipliers: Ints, values: Floats, strata: Strata, out: Floats) -> None:
    for index in range(len(strings)):
        moments = out[index]
        if index > 0 and equal(strings[index], strings[index - 1]):
            for stratum in range(len(moments)):
                for moment in range(moments.shape[1]):
                    moments[stratum, moment] = out[index - 1, stratum, moment]
            continue
        for word in range(strings.shape[1]):
            bits, cases = strings[index, word], float(multipliers[word])
            while bits:
                bit = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                _add(moments, strata[bit] if len(strata) else 0, values[bit], cases)
