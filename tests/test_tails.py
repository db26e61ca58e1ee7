"""Exact tails of large tables, which are integrated, against plain sums and the normal limit."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import guha
from guha.tails import binomial_log_tail, fisher_log_tail

ERRORS = np.array([-5, -0.5, 0, 0.3, 2, 6, 15, 30])  # standard ones, from the mean


def plain_log_tails(ratios, starts):
    """From the ratio of each chance to the one before, over all values that have any."""
    likeliest = np.argmax(ratios < 1)
    below, above = np.cumprod(1 / ratios[:likeliest][::-1])[::-1], np.cumprod(ratios[likeliest:])
    chances = np.concatenate([below, [1], above])
    return [np.log(chances[start:].sum() / chances.sum()) for start in starts]


@pytest.mark.parametrize(
    ("r", "k", "n"), [(85_000, 85_000, 170_000), (10**6, 120_000, 10**7), (10**6, 10**6, 10**7)]
)
def test_fishers_tail_equals_the_plain_sum(r, k, n):
    every = np.arange(k, dtype=float)
    a = np.round(r * k / n + ERRORS * np.sqrt(r * k * (1 - r / n) * (1 - k / n) / n))
    expected = plain_log_tails(
        (r - every) * (k - every) / ((every + 1) * (n - r - k + every + 1)), a.astype(int)
    )
    assert fisher_log_tail(guha.FourFold(a, r - a, k - a, n - r - k + a)) == pytest.approx(
        expected, abs=1e-11
    )


@pytest.mark.parametrize(("m", "p"), [(41_000, 0.5), (10**6, 0.011), (10**6, 0.9)])
def test_the_binomial_tail_equals_the_plain_sum(m, p):
    every, x = np.arange(m), np.round(m * p + ERRORS * np.sqrt(m * p * (1 - p)))
    expected = plain_log_tails(p / (1 - p) * (m - every) / (every + 1), x.astype(int))
    assert binomial_log_tail(x, np.full(len(x), float(m)), p) == pytest.approx(expected, abs=1e-11)


def test_huge_symmetric_tails_are_normal_ones():
    half = 2.0**50
    excess = np.round(ERRORS * 2**23.5)
    a, b = half / 2 + excess, half / 2 - excess
    for found, variance in [
        (fisher_log_tail(guha.FourFold(a, b, b, a)), half / 8),
        (binomial_log_tail(a, a + b, 0.5), half / 4),
    ]:
        assert found == pytest.approx(stats.norm.logsf((excess - 0.5) / np.sqrt(variance)), abs=1e-6)


def test_huge_frequencies_near_independence_are_judged_as_chi_square_judges_them():
    cells = (np.arange(256)[:, None] >> np.arange(8)) & 1
    table = pl.DataFrame(cells).with_columns(n=10**13 + np.random.default_rng(0).integers(10**7, size=256))
    task = {"data": {"weight": "n"}, "antecedent": {"literals": "*", "length": 2}, "succedent": "*"}
    exact, limit = (
        set(guha.mine(table, **task, quantifiers={name: 0.05}).to_polars()["antecedent", "succedent"].rows())
        for name in ("fisher", "chi_square")
    )
    assert len(exact) > 20
    assert exact == limit
