"""From a measure's optimistic estimate to the least `a` of any rule that is among the best."""

from collections.abc import Mapping

import numpy as np

from guha.engine.layout import ALL
from guha.engine.matrix import BitMatrix
from guha.language.cedent import CedentSpace
from guha.plugins.criterion import BoundMeasure
from guha.tables import Floats, FourFold

_STEPS = 400


class OptimisticEstimate:
    """A further literal never raises `a`, so a least `a` cuts whole branches.

    For each `a`, the best possible table has no b, the rarest succedent, and all other rows in d.
    """

    def __init__(self, matrix: BitMatrix, spaces: Mapping[str, CedentSpace]) -> None:
        antecedent, succedent, rows = spaces["antecedent"], spaces["succedent"], int(matrix.margins[ALL])
        rarest = 0
        if succedent.most == 1:
            rarest = int(matrix.supports(matrix.grammar(succedent), possibly=False)[1:].min())
        gaps = sorted(int(matrix.margins[matrix.unknown[each]]) for each in matrix.with_gaps(antecedent))
        fewest = 0 if spaces["condition"].most else rarest - sum(gaps[-antecedent.width :])
        self._a = a = np.unique(np.append(0, np.rint(np.geomspace(1, rows, _STEPS))))
        self._tables = FourFold(a, 0 * a, np.maximum(fewest - a, 0), np.full(len(a), rows - rarest))
        self._scores: dict[BoundMeasure, Floats] = {}

    def least_a(self, measure: BoundMeasure, score: float) -> float:
        if measure not in self._scores:
            # With a = 0 most measures are undefined, and the estimate at a = 1 covers those tables too.
            scores = measure.scores(self._tables.take(slice(1, None)), optimistic=True)
            self._scores[measure] = np.maximum.accumulate(scores)
        too_low = int(self._scores[measure].searchsorted(score - 1e-9 * abs(score)))
        return float(self._a[too_low] + 1) if too_low else 0
