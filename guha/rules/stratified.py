"""The exact test that two sides are independent within each of some layers.

Given all margins, each layer's `a` is hypergeometric. The distribution of their sum is a convolution,
which takes one Fourier transform for each layer. The usual chi-square form of Mantel and Haenszel's test
is far too small in the tails of sparse tables, which is where a corrected alpha lies.
"""

import numpy as np

from guha.tables import Floats, FourFold
from guha.tails import chi_square_log_tail

_ROUNDING = 1e-13  # more than the transforms lose; added, so that no p is too small
_NORMAL_VARIANCE = 1e5  # above this the sum is as good as normal
_CELLS_AT_ONCE = 1 << 18


def stratified_log_p(layers: FourFold) -> Floats:
    """For tables [layer, rule], ln of the chance of at least this sum of `a`."""
    n = np.maximum(layers.n, 2)
    excess = (layers.determinant / n).sum(axis=0)
    variance = (layers.r * layers.s * layers.k * layers.l / (n * n * (n - 1))).sum(axis=0)
    log_p = _bernstein_bound(excess, variance)
    normal = np.flatnonzero((variance > _NORMAL_VARIANCE) & (excess > 0.5))
    if len(normal):
        statistic = (excess[normal] - 0.5) ** 2 / variance[normal]
        log_p[normal] = chi_square_log_tail(statistic, np.ones(len(normal))) - np.log(2)
    # A circle of this size holds all but 1e-16 of the distribution, by the same bound.
    sizes = 2 ** np.ceil(np.log2(18 * np.sqrt(variance) + 54)).astype(np.intp)
    exact = (variance <= _NORMAL_VARIANCE) & (log_p > np.log(_ROUNDING)) & (log_p < 0)
    for size in np.unique(sizes[exact]).tolist():
        alike = np.flatnonzero(exact & (sizes == size))
        for rules in np.array_split(alike, 1 + len(alike) * size // _CELLS_AT_ONCE):
            tables = FourFold(*(getattr(layers, cell)[:, rules] for cell in "abcd"))
            log_p[rules] = np.minimum(np.log(_upper_tail(tables, size) + _ROUNDING), 0)
    return log_p


def _bernstein_bound(excess: Floats, variance: Floats) -> Floats:
    """A hypergeometric count is a sum of independent trials. At or below its mean, p is taken as 1."""
    above = np.maximum(excess, 0)
    bound: Floats = -(above**2) / np.maximum(2 * variance + 2 * above / 3, np.finfo(float).tiny)
    return bound


def _upper_tail(layers: FourFold, size: int) -> Floats:
    """Sums are taken round a circle of `size`, counted from the sum of the layers' modes."""
    modes = np.floor((layers.r + 1) * (layers.k + 1) / (layers.n + 2))
    spectrum = np.ones((layers.a.shape[1], size // 2 + 1), np.complex128)
    for a, r, k, n in zip(modes, layers.r, layers.k, layers.n, strict=True):
        spectrum *= np.fft.rfft(_chances_round_mode(a, r - a, k - a, n - r - k + a, size))
    chances = np.fft.irfft(spectrum, size)
    # From the observed sum on, until half a circle past the mean.
    start = (layers.a - modes).sum(axis=0)[:, None]
    reach = size / 2 - (layers.determinant / np.maximum(layers.n, 1)).sum(axis=0)[:, None]
    tail: Floats = np.maximum(chances.sum(axis=1, where=(np.arange(size) - start) % size < reach), 0)
    return tail


def _chances_round_mode(a: Floats, b: Floats, c: Floats, d: Floats, size: int) -> Floats:
    a, b, c, d = (cell[:, None] for cell in (a, b, c, d))
    steps = np.arange(size // 2)
    up = np.cumprod((b - steps) * (c - steps) / ((a + 1 + steps) * (d + 1 + steps)), axis=1)
    down = np.cumprod((a - steps) * (d - steps) / ((b + 1 + steps) * (c + 1 + steps)), axis=1)
    chances = np.hstack([np.ones_like(a), up[:, :-1], down[:, ::-1]])
    normalised: Floats = chances / chances.sum(axis=1, keepdims=True)
    return normalised
