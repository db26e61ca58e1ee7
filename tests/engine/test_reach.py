"""Long cedents of which there are few. A walk through their 2^30 prefixes would meet the limit on time."""

import numpy as np
import polars as pl
import pytest

import guha

NAMES = [f"x{number}" for number in range(30)]
ONES = {name: {"category": 1} for name in NAMES}
# Every cedent of ones holds in the first 40 rows.
TABLE = pl.DataFrame(
    np.vstack([np.ones((40, 30), int), np.random.default_rng(0).integers(2, size=(20, 30))]),
    schema=NAMES,
    orient="row",
).with_columns(y=np.arange(60) % 2)


def of(least, most, names=NAMES, **keys):
    return {"length": [least, most], "literals": {name: ONES[name] for name in names}, **keys}


@pytest.mark.parametrize(
    ("keys", "rules"),
    [
        ({"antecedent": of(30, 30)}, 2),
        ({"antecedent": {"length": [30, 30], "literals": NAMES}}, 2),
        ({"antecedent": of(29, 30, connective="or")}, 2 * 31),
        ({"antecedent": of(29, 29, exclusive=[["x3", "x20"]])}, 2 * 2),
        ({"antecedent": {"length": 40, "parts": [of(0, 1, NAMES[:2]), of(28, 28, NAMES[2:])]}}, 2 * 3),
        ({"antecedent": "y", "succedent": of(30, 30)}, 2),
        ({"antecedent": "y", "succedent": "x0(1)", "condition": of(29, 29)}, 2),
        ({"antecedent": of(29, 29), "succedent": of(1, 30)}, 30),
        ({"antecedent": of(29, 29), "condition": of(0, 30)}, 2 * 30 * 2),
        ({"antecedent": of(1, 30), "condition": of(29, 29)}, 2 * 30),
        (
            {
                "attributes": {"x0": {}, "again": {"column": "x0"}},
                "antecedent": {"length": [30, 30], "literals": ONES | {"again": {"category": 1}}},
            },
            2 * 2,
        ),
    ],
)
def test_only_prefixes_that_can_reach_the_least_length_are_walked(keys, rules):
    result = guha.mine(TABLE, **{"succedent": "y"} | keys, quantifiers={"base": 10}, limits={"seconds": 120})
    assert len(result) == rules
    assert result.findings.verified < 1000
