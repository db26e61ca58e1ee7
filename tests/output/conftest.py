import numpy as np
import polars as pl
import pytest

import guha
from tests.output.samples import AWKWARD_LABELS, AWKWARD_NAMES


@pytest.fixture(scope="session")
def smokers():
    """`smoker(yes) → ill(yes)` has the table (30, 10, 15, 45), and is the only rule found."""
    cells = [("yes", "yes")] * 30 + [("yes", "no")] * 10 + [("no", "yes")] * 15 + [("no", "no")] * 45
    frame = pl.DataFrame(cells, ["smoker", "ill"], orient="row")
    return guha.mine(frame, antecedent="smoker", succedent="ill", quantifiers={"above_average": 0.5})


@pytest.fixture(scope="session")
def survey():
    random = np.random.default_rng(5)
    age = random.integers(18, 80, 400)
    return pl.DataFrame(
        {
            "age": age,
            "job": random.choice(["clerk", "nurse", "učitel", None], 400).tolist(),
            "region": random.choice(["north", "south"], 400),
            "income": random.normal(age, 12),
            "passed": np.where(random.random(400) < np.where(age < 30, 0.9, 0.3), "yes", "no"),
        }
    )


@pytest.fixture(scope="session")
def survey_task():
    return {
        "attributes": {"age": {"breaks": [30, 50, 65]}},
        "antecedent": {"length": 2, "literals": {"age": {"sequence": 2}, "job": {"sign": "both"}}},
        "succedent": "passed",
        "condition": "region",
        "quantifiers": {"base": 5, "above_average": 0.3},
    }


@pytest.fixture(scope="session")
def result(survey, survey_task):
    return guha.mine(survey, **survey_task)


@pytest.fixture(scope="session")
def confirmed(survey, survey_task):
    return guha.mine(survey, **survey_task, confirm={"method": "holdout"})


@pytest.fixture(scope="session")
def empty(survey, survey_task):
    return guha.mine(survey, **survey_task | {"quantifiers": {"founded_implication": 1, "base": 100}})


@pytest.fixture(scope="session")
def regression(survey):
    return guha.mine(survey, procedure="regression", formula="income ~ age")


@pytest.fixture(scope="session")
def awkward():
    """Names and labels that some program might take for code. Every rule has b = 0."""
    frame = pl.DataFrame(dict.fromkeys(AWKWARD_NAMES, AWKWARD_LABELS) | {"y": list("pq") * 4})
    antecedent = {"length": 1, "literals": "*"}
    attributes = {name: {"each_value": True} for name in AWKWARD_NAMES}
    quantifiers = {"founded_implication": 1, "odds_ratio": 2}
    return guha.mine(
        frame, attributes=attributes, antecedent=antecedent, succedent="y", quantifiers=quantifiers
    )
