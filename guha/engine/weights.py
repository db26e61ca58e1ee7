"""Sampling weights as the kernels take them.

Rows of like weight share their words, so the walk weighs a word by one product. It prunes by these rounded
weights, with a margin. The tables that it proposes are then weighed row by row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guha.engine.lanes import aligned_words
from guha.engine.layout import Floats, Ints

# More classes narrow the margin, but each takes a word of its own in every frame.
_CLASSES, _ROWS_FOR_A_CLASS = (48, 400), 1000
_FINEST_STEP = 0.01  # between the logarithms of two classes
_COUNT_BITS = 62


class Weights(NamedTuple):
    by_bit: Floats  # 0 in the padding
    fixed: Ints  # the same in multiples of `unit`, whose sums are exact in any order
    unit: float
    rounded: Ints  # by word, on a scale of their own
    rounded_total: int
    slack: float  # the most by which rounding overstates one row against another

    @classmethod
    def of(cls, by_bit: Floats, classes: Ints) -> "Weights":
        """`classes` gives that of each word, in ascending order."""
        unit = 2.0 ** (int(np.frexp(by_bit.sum())[1]) - _COUNT_BITS)
        fixed = aligned_words(len(by_bit))
        fixed[:] = np.ceil(by_bit / unit)
        starts = 64 * np.flatnonzero(np.diff(classes, prepend=-1))
        heaviest, rows = np.maximum.reduceat(fixed, starts), np.add.reduceat(fixed > 0, starts)
        lightest = np.minimum.reduceat(np.where(fixed, fixed, heaviest.max()), starts)
        room = 2.0 ** (_COUNT_BITS - 2 - int(rows.sum()).bit_length())  # a count also holds its respondents
        rounded = np.ceil(heaviest * (room / (heaviest @ rows.astype(np.float64)))).astype(np.int64)
        slack = (rounded / lightest).max() / (rounded / heaviest).min()
        return cls(by_bit, fixed, unit, rounded[classes], int(rounded @ rows), float(slack))


def weight_classes(weights: Floats) -> list[NDArray[np.intp]]:
    """The rows, in runs whose weights differ by a small factor."""
    most = np.clip(len(weights) // _ROWS_FOR_A_CLASS, *_CLASSES)
    logs, step = np.log(weights / weights.min()), _FINEST_STEP
    while np.count_nonzero(sizes := np.bincount(classes := (logs / step).astype(np.intp))) > most:
        step *= 1.25
    return np.split(
        np.argsort(classes.astype(np.min_scalar_type(len(sizes))), kind="stable"),
        sizes[sizes > 0].cumsum()[:-1],
    )
