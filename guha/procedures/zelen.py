"""Zelen's exact test that two four-fold tables have one odds ratio, made one-sided.

With the margins of both tables and of their sum fixed, one number is free: a shift by which four of the
eight cells rise and the others fall. Its chance is inversely proportional to the cells' factorials.
"""

import numpy as np

from guha.tables import Floats, FourFold
from guha.tails import chi_square_log_tail

_HALVINGS = 60
_BEYOND = 1e-15  # more than lies outside the shifts that are summed; added, so that no p is too small
_NORMAL_VARIANCE = 1e5  # above this the shift is as good as normal
_CELLS_AT_ONCE = 1 << 16


def zelen_log_p(first: FourFold, second: FourFold) -> Floats:
    """ln of the chance that the first odds ratio is so much higher. If it is not higher, p is taken as 1."""
    rising = np.array([first.a, first.d, second.b, second.c])
    falling = np.array([first.b, first.c, second.a, second.d])
    excess = _excess(rising, falling)
    variance = 1 / (1 / (rising - excess + 1) + 1 / (falling + excess + 1)).sum(axis=0)
    log_p = np.zeros(len(first))
    normal = np.flatnonzero((variance > _NORMAL_VARIANCE) & (excess > 0.5))
    if len(normal):
        statistic = (excess[normal] - 0.5) ** 2 / variance[normal]
        log_p[normal] = chi_square_log_tail(statistic, np.ones(len(normal))) - np.log(2)
    # By Bernstein's bound, so many steps each way hold all of the distribution but `_BEYOND`.
    reaches = 2 ** np.ceil(np.log2(9 * np.sqrt(variance) + 27)).astype(np.intp)
    exact = (variance <= _NORMAL_VARIANCE) & (rising.prod(axis=0) > falling.prod(axis=0))
    for reach in np.unique(reaches[exact]).tolist():
        alike = np.flatnonzero(exact & (reaches == reach))
        for some in np.array_split(alike, 1 + len(alike) * reach // _CELLS_AT_ONCE):
            shift = np.round(excess[some])
            tail = _upper_tail(rising[:, some] - shift, falling[:, some] + shift, shift, reach)
            log_p[some] = np.minimum(np.log(tail + _BEYOND), 0)
    return log_p


def _excess(rising: Floats, falling: Floats) -> Floats:
    """How far the tables are shifted from those with equal odds ratios."""
    low, high = -falling.min(axis=0), rising.min(axis=0)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_short = (rising - middle).prod(axis=0) > (falling + middle).prod(axis=0)
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    excess: Floats = (low + high) / 2
    return excess


def _upper_tail(rising: Floats, falling: Floats, shift: Floats, reach: int) -> Floats:
    """The chance of at least this shift, from tables near the likeliest ones."""
    steps = np.arange(reach)
    up, down = (
        np.cumprod(((losing[..., None] - steps) / (gaining[..., None] + 1 + steps)).prod(axis=0), axis=1)
        for losing, gaining in ((falling, rising), (rising, falling))
    )
    chances = np.hstack([down[:, ::-1], np.ones((len(shift), 1)), up])
    is_as_far = np.arange(-reach, reach + 1) >= shift[:, None]
    tail: Floats = chances.sum(axis=1, where=is_as_far) / chances.sum(axis=1)
    return tail
