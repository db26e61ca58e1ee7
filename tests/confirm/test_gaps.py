"""Unknown values must not pass for an association."""

import numpy as np
import polars as pl
import pytest

import guha
from tests.confirm.oracles import cells, fisher, parts_of, table_without_gaps

METHODS = ["holdout", "layered", {"method": "permutation", "permutations": 99}, {"adjust_for": "site"}]
BOTH = {"literals": ["r", "s"], "length": 2}


def unrelated_answers(skipped, seed=0, rows=4000):
    """Half the people skip the page with q and s; or half of those with r = 0 skip q."""
    random = np.random.default_rng(seed)
    frame = pl.DataFrame({name: random.integers(2, size=rows) for name in [*"pqrs", "site", "skips"]})
    skips = pl.col("skips") == 1
    gaps = (skips, ["q", "s"]) if skipped == "page" else (skips & (pl.col("r") == 0), ["q"])
    return frame.with_columns(pl.when(~gaps[0]).then(pl.col(gaps[1]))).drop("skips")


@pytest.mark.parametrize("confirm", METHODS)
@pytest.mark.parametrize(("skipped", "succedent"), [("page", BOTH), ("by outcome", "r")])
def test_gaps_confirm_no_rule(skipped, succedent, confirm):
    task = {"antecedent": ["p", "q"], "succedent": succedent, "quantifiers": {"above_average": 0.05}}
    result = guha.mine(unrelated_answers(skipped), **task, missing="delete", confirm=confirm)
    assert fisher(*cells(result.to_polars())).min() < 1e-4
    assert not result.to_polars()["confirmed"].any()
    assert "Gaps can pass" in " ".join(result.remarks)


@pytest.mark.parametrize(
    "task",
    [
        {"procedure": "cf", "target": "r", "condition": "q"},
        {"procedure": "sdcf", "target": "r", "first_set": {"literals": ["p", "q"], "length": 2}},
        {"procedure": "sd4ft", "antecedent": "p", "first_set": "r"},
        {"procedure": "ac4ft", "antecedent_change": "r"},
    ],
    ids=lambda task: task["procedure"],
)
@pytest.mark.parametrize("missing", ["complete", "delete"])
def test_gaps_confirm_no_rule_of_another_procedure(task, missing):
    task = task | {"missing": missing}
    task = task | ({"second_set": "complement"} if "first_set" in task else {})
    task |= {"succedent": {"literals": ["q", "s"], "length": 2}} if "4ft" in task["procedure"] else {}
    rules = guha.mine(unrelated_answers("by outcome"), **task, quantifiers={}, confirm="holdout").to_polars()
    assert len(rules)
    assert not rules["confirmed"].any()


@pytest.mark.parametrize("connective", ["and", "or"])
def test_p_is_the_larger_of_those_with_and_without_the_gaps(connective):
    frame = unrelated_answers("page", rows=300).with_columns(r=pl.max_horizontal("q", "r"))
    literals = {name: {"category": 1} for name in ("p", "q", "r", "s")}
    task = {
        "antecedent": {
            "literals": {n: literals[n] for n in "pq"},
            "length": [2, 2],
            "connective": connective,
        },
        "succedent": {"literals": {n: literals[n] for n in "rs"}, "length": [2, 2]},
        "condition": {"literals": {"site": {"category": 0}}, "length": [1, 1]},
        "quantifiers": {"base": 1},
    }
    rules = guha.mine(frame, **task, missing="delete", confirm="holdout").to_polars()
    [rule] = rules.iter_rows(named=True)
    answered = table_without_gaps(parts_of(frame)[1], task, rule)
    assert sum(answered) < sum(cells(rules, "holdout_"))
    assert rule["p_adjusted"] == pytest.approx(max(fisher(*answered), *fisher(*cells(rules, "holdout_"))))
