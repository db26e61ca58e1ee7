import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def survey():
    """`score` rises with hours and with coaching; `passed` is a score above 0. `shoe` is noise."""
    random, rows = np.random.default_rng(7), 600
    hours, coached = random.normal(10, 3, rows).round(2), random.random(rows) < 0.4
    score = (hours - 10) / 3 + coached + random.normal(-0.4, 1, rows)
    return pl.DataFrame(
        {
            "hours": hours,
            "coached": np.where(coached, "yes", "no"),
            "town": random.choice(["north", "south", "west"], rows),
            "shoe": random.integers(36, 40, rows),
            "score": score,
            "passed": np.where(score > 0, "yes", "no"),
        }
    )


@pytest.fixture
def task():
    return {
        "antecedent": ["hours", "coached", "town", "shoe"],
        "succedent": "passed",
        "quantifiers": {"base": 10, "above_average": 0.1},
    }
