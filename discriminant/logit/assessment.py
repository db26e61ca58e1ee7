"""How well predicted chances rank the outcomes, and how well they match them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from discriminant.frames import Floats, Integers
from discriminant.report import table
from discriminant.significance import UNDEFINED, Significance, chi_square_test

_GROUPS = 10
# Equal rows must tie, though the last digits of their log odds depend on their place in a block.
_DECIMALS = 10


@dataclass(frozen=True)
class Predictions:
    log_odds: Floats
    outcomes: Floats
    weights: Floats

    @cached_property
    def chances(self) -> Floats:
        chances: Floats = expit(self.log_odds)
        return chances

    @cached_property
    def _ranks(self) -> Integers:
        return np.unique(self.log_odds.round(_DECIMALS), return_inverse=True)[1]

    @cached_property
    def roc(self) -> tuple[Floats, Floats]:
        """The shares of non-events and of events at or above each threshold, from the highest down."""
        false, true = (
            np.append(0, np.bincount(self._ranks, self.weights * side)[::-1].cumsum())
            for side in (1 - self.outcomes, self.outcomes)
        )
        return false / false[-1], true / true[-1]

    @property
    def auc(self) -> float:
        false, true = self.roc
        return float(np.trapezoid(true, false))

    @property
    def brier_score(self) -> float:
        return float(np.average((self.outcomes - self.chances) ** 2, weights=self.weights))

    @cached_property
    def calibration(self) -> pl.DataFrame:
        """The rows in tenths by predicted chance. Equal chances stay together, so there may be fewer."""
        sizes = np.bincount(self._ranks, self.weights)
        middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
        tenths = np.floor(_GROUPS * middles).clip(max=_GROUPS - 1)
        groups = np.cumsum(np.diff(tenths, prepend=tenths[0]) > 0)[self._ranks]  # numbered without gaps
        totals = np.bincount(groups, self.weights)
        return table(
            group=np.arange(1, len(totals) + 1),
            n=np.bincount(groups),
            events=np.bincount(groups, self.outcomes).astype(int),
            observed_share=np.bincount(groups, self.weights * self.outcomes) / totals,
            predicted_share=np.bincount(groups, self.weights * self.chances) / totals,
        )

    @np.errstate(all="ignore")
    def hosmer_lemeshow(self) -> Significance:
        n, observed, predicted = self.calibration["n", "observed_share", "predicted_share"].to_numpy().T
        if len(n) < 3:
            return UNDEFINED
        return chi_square_test(
            np.nansum(n * (observed - predicted) ** 2 / (predicted * (1 - predicted))), len(n) - 2
        )
