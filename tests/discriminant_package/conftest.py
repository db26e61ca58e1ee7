import numpy as np
import polars as pl
import pytest
from sklearn import datasets


@pytest.fixture(scope="session")
def wine():
    """178 wines of three cultivars, as scikit-learn ships them."""
    data = datasets.load_wine()
    return pl.DataFrame(data.data, schema=data.feature_names).with_columns(cultivar=data.target)


@pytest.fixture(scope="session")
def survey():
    """Makes a seeded table in which `blend` stands in for `a` and `b` until they enter a model."""

    def make(n=120, seed=0):
        random = np.random.default_rng(seed)
        a, b, c, noise, blur, error = random.normal(size=(6, n))
        kind = random.integers(3, size=n)
        y = a + b + 0.25 * c + 0.5 * (kind == 2) + 0.6 * error
        return pl.DataFrame(
            {
                "a": a,
                "b": b,
                "c": c,
                "blend": a + b + 0.6 * blur,
                "noise": noise,
                "size": np.exp(random.normal(size=n)),
                "kind": np.array(["p", "q", "r"])[kind],
                "y": y,
                "grade": np.array(["low", "mid", "top"])[np.digitize(y, [-0.5, 1])],
            }
        )

    return make
