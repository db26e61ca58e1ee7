"""The test of a four-fold table that confirmation rests on."""

import numpy as np
from numpy.typing import ArrayLike

from guha.tables import Floats, FourFold
from guha.tails import fisher_log_tail


def oriented(tables: FourFold, signs: ArrayLike) -> FourFold:
    """The tables with their columns swapped where the sign is −1, so that each claims a high `a`."""
    a, b, c, d = tables.a, tables.b, tables.c, tables.d
    more = np.asarray(signs) > 0
    return FourFold(np.where(more, a, b), np.where(more, b, a), np.where(more, c, d), np.where(more, d, c))


def fisher_log_p(tables: FourFold, signs: ArrayLike) -> Floats:
    """ln p of Fisher's one-sided exact test, for more of the succedent (+1) or for less (−1)."""
    return fisher_log_tail(oriented(tables, signs))
