"""Short runs of the simulations in benchmarks/confirmation.py."""

from functools import partial

import pytest

from benchmarks.confirmation import (
    METHODS,
    NULLS,
    confirms_any,
    finds_planted,
    noise,
    planted,
    share,
    simpson,
)


@pytest.mark.parametrize("method", METHODS)
def test_noise_is_seldom_confirmed(method):
    shuffles = {"permutations": 39} if method == "permutation" else {}
    cases = [partial(noise, kind, rows=300, attributes=4) for kind in NULLS]
    confirmed = sum(60 * share(confirms_any, case, 60, method=method, **shuffles) for case in cases)
    # Of 480. At a true rate of 5% this holds with a chance of 99%, and at 10% with one of 4%.
    assert confirmed <= 36


@pytest.mark.parametrize("method", METHODS)
def test_a_planted_rule_is_confirmed_and_leads(method):
    shuffles = {"permutations": 39} if method == "permutation" else {}
    assert share(finds_planted, partial(planted, attributes=8), 3, method=method, **shuffles) == 1


def test_simpsons_paradox_falls_under_adjustment_and_a_real_effect_stands():
    assert share(confirms_any, simpson, 3) == 1
    assert share(confirms_any, simpson, 3, adjust_for="mild") == 0
    assert share(confirms_any, partial(simpson, effect=0.15), 3, adjust_for="mild") == 1
