import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def survey():
    """`score` rises with `level`. Treatment goes with recovery in the north alone."""
    random, rows = np.random.default_rng(3), 1200
    level, north, treated = random.integers(1, 4, rows), random.random(rows) < 0.5, random.random(rows) < 0.5
    recovered = random.random(rows) < 0.25 + 0.55 * (north & treated)
    return pl.DataFrame(
        {
            "level": level,
            "score": level + random.integers(0, 3, rows),
            "region": np.where(north, "north", "south"),
            "treated": np.where(treated, "yes", "no"),
            "recovered": np.where(recovered, "yes", "no"),
            "noise": pl.Series(random.integers(1, 5, rows)).scatter(np.arange(0, rows, 17), None),
        }
    )
