"""Box's test that the groups share one covariance matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log, nan

import numpy as np

from discriminant.scatter import Scatter
from discriminant.significance import UNDEFINED, Significance, chi_square_test, f_test
from discriminant.subspace import Subspace, log_determinant


@dataclass(frozen=True)
class BoxM:
    """`statistic` is M itself. It is NaN, as are the tests, unless two groups have full rank.

    `ranks` and `log_determinants` hold those of each group's covariance matrix, then of the pooled one.
    """

    ranks: Sequence[int]
    log_determinants: Sequence[float]
    statistic: float = nan
    f: Significance = UNDEFINED
    chi_square: Significance = UNDEFINED

    @property
    def p(self) -> float:
        """That of the F form, which SPSS prints."""
        return self.f.p


def box_test(groups: Sequence[Scatter], columns: Sequence[int]) -> BoxM:
    p = len(columns)
    ranks = [p - len(Subspace(group.factor, group.noise, group.n - 1).admit(columns, 0)) for group in groups]
    regular = [group for group, rank in zip(groups, ranks, strict=True) if rank == p]

    def log_covariance(pooled: Sequence[Scatter]) -> float:
        factor = np.vstack([group.factor[:, columns] for group in pooled])
        return log_determinant(factor) - p * log(sum(group.n - 1 for group in pooled))

    logs = [log_covariance([group]) if rank == p else nan for group, rank in zip(groups, ranks, strict=True)]
    if len(regular) < 2 or not p:
        return BoxM([*ranks, p], [*logs, log_covariance(groups)])
    pooled = log_covariance(regular)
    terms = [(group.n - 1) * (pooled - own) for group, own in zip(groups, logs, strict=True)]
    statistic = max(float(np.nansum(terms)), 0.0)
    tests = approximations(statistic, [group.n for group in regular], p)
    return BoxM([*ranks, p], [*logs, pooled], statistic, *tests)


def approximations(m: float, sizes: Sequence[int], p: int) -> tuple[Significance, Significance]:
    """Box's F and χ² for a value of M, from groups of these sizes on p predictors."""
    df, h = np.array(sizes, dtype=float) - 1, len(sizes) - 1
    c1 = ((1 / df).sum() - 1 / df.sum()) * (2 * p * p + 3 * p - 1) / (6 * (p + 1) * h)
    c2 = ((1 / df**2).sum() - 1 / df.sum() ** 2) * (p - 1) * (p + 2) / (6 * h)
    f1 = h * p * (p + 1) / 2
    chi_square = chi_square_test(m * (1 - c1), f1)
    if c2 == c1**2:
        return Significance(chi_square.statistic / f1, f1, inf, chi_square.p), chi_square
    f2 = (f1 + 2) / abs(c2 - c1**2)
    if c2 > c1**2:
        return f_test(m * (1 - c1 - f1 / f2) / f1, f1, f2), chi_square
    bound = f2 / (1 - c1 + 2 / f2)
    return f_test(f2 * m / (f1 * (bound - m)) if m < bound else inf, f1, f2), chi_square
