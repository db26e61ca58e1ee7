"""Sums over given rows, of a numeric target or of weights. Each is added up from the true values."""

import numpy as np
from numpy.typing import NDArray

from guha.engine.bit_strings import weigh_both
from guha.engine.compiling import entry, kernel
from guha.engine.lanes import lowest_bit
from guha.engine.layout import Floats, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import equal

Layers = NDArray[np.uint16]  # by bit

_N, _TOTAL, _SQUARES, _ORIGIN, _SHIFTED = _MOMENTS = range(5)
# A rest that is less than this share of the whole has lost too many digits by subtraction.
_CANCELLATION = 1e-4


def sums_within(
    matrix: BitMatrix, values: Floats, groups: Ints, wholes: Ints, layers: Layers | None = None
) -> Floats:
    """[field of `Sums`, layer, rule] for groups that lie within their wholes. `values` are by bit."""
    group, whole = (_moments(matrix, values, strings, layers) for strings in (groups, wholes))
    rest = whole - group
    gap = _per_case(group[_TOTAL], group[_N]) - _per_case(rest[_TOTAL], rest[_N])
    rest[_SQUARES] -= _per_case(gap**2 * group[_N] * rest[_N], whole[_N])
    rest[_SQUARES] = np.maximum(rest[_SQUARES], 0)
    rest *= rest[_N] > 0
    inexact = slice(_N if matrix.weights else _TOTAL, None)
    is_cancelled = (rest[_N] > 0) & (abs(rest[inexact]) < _CANCELLATION * abs(whole[inexact])).any(axis=0)
    if len(again := np.flatnonzero(is_cancelled.any(axis=0))):
        rest[..., again] = _moments(matrix, values, wholes[again] ^ groups[again], layers)
    return np.concatenate([group, rest])


def _moments(matrix: BitMatrix, values: Floats, strings: Ints, layers: Layers | None) -> Floats:
    layers = np.zeros(0, np.uint16) if layers is None else layers
    moments = np.zeros((len(strings), int(layers.max(initial=0)) + 1, len(_MOMENTS)))
    weights = matrix.weights.by_bit if matrix.weights else np.zeros(0)
    _add_up(_plain(strings), matrix.multipliers, weights, values, layers, moments)
    n, total, squares, _, shifted = moments.T
    return np.array([n, total, np.maximum(squares - _per_case(shifted**2, n), 0)])


def _per_case(totals: Floats, cases: Floats) -> Floats:
    return totals / np.where(cases > 0, cases, 1)


def _plain(strings: Ints) -> Ints:
    """The one kind of array that the kernels are compiled for."""
    return np.require(strings, requirements=["C", "W"])


def weigh(matrix: BitMatrix, strings: Ints) -> Floats:
    """The total weight of each string's rows, along the last axis."""
    assert matrix.weights
    totals = np.empty(strings.shape[:-1])
    _weigh(_plain(strings).reshape(-1, matrix.words), matrix.weights.fixed, totals.reshape(-1))
    return totals * matrix.weights.unit


def weights_by_bit(matrix: BitMatrix, string: Ints) -> Floats:
    """What each bit of a string stands for, on the scale of counts. The other bits get 0."""
    cases = matrix.cases_by_bit(string)
    return cases * matrix.weights.by_bit / mean_weight(matrix) if matrix.weights else cases.astype(np.float64)


def mean_weight(matrix: BitMatrix) -> float:
    return matrix.sample.mean_weight if matrix.sample else 1.0


def totals_by_unit(strings: Ints, terms: Floats, units: Ids, count: int) -> Floats:
    """[string, term, unit]: the totals of terms [bit, term] over the bits of each of so many units."""
    totals = np.zeros((len(strings), terms.shape[1], count))
    _add_terms(_plain(strings), terms, units, totals)
    return totals


@entry
def _weigh(strings: Ints, weights: Ints, out: Floats) -> None:
    for index in range(len(strings)):
        out[index] = weigh_both(strings[index], strings[index], weights)


@entry
def _add_terms(strings: Ints, terms: Floats, units: Ids, out: Floats) -> None:
    for index in range(len(strings)):
        for word in range(strings.shape[1]):
            bits = strings[index, word]
            while bits:
                bit = np.uint64(64 * word + lowest_bit(bits))
                bits &= bits - 1
                unit = np.uint64(units[bit])
                for term in range(terms.shape[1]):
                    out[index, term, unit] += terms[bit, term]


@kernel
def _add(moments: Floats, layer: int, value: float, cases: float) -> None:
    """Squares are taken about the first value, so that a large mean does not swamp a small spread."""
    if moments[layer, _N] == 0:
        moments[layer, _ORIGIN] = value
    shifted = value - moments[layer, _ORIGIN]
    moments[layer, _N] += cases
    moments[layer, _TOTAL] += cases * value
    moments[layer, _SHIFTED] += cases * shifted
    moments[layer, _SQUARES] += cases * shifted * shifted


@entry
def _add_up(
    strings: Ints, multipliers: Ints, weights: Floats, values: Floats, layers: Layers, out: Floats
) -> None:
    for index in range(len(strings)):
        moments = out[index]
        if index > 0 and equal(strings[index], strings[index - 1]):
            for layer in range(len(moments)):
                for moment in range(moments.shape[1]):
                    moments[layer, moment] = out[index - 1, layer, moment]
            continue
        for word in range(strings.shape[1]):
            bits, cases = strings[index, word], float(multipliers[word])
            while bits:
                bit = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                _add(
                    moments,
                    layers[bit] if len(layers) else 0,
                    values[bit],
                    weights[bit] if len(weights) else cases,
                )
