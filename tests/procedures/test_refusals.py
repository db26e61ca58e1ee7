"""Tasks that cannot mean what they say."""

import polars as pl
import pytest

import guha
from tests.procedures.tasks import TASKS


def change(**setting):
    return {"antecedent_change": {"literals": {"treated": setting}}}


@pytest.mark.parametrize(
    ("procedure", "keys", "at", "words"),
    [
        ("cf", {"missing": "secured"}, "missing", "only the procedure 4ft"),
        ("sd4ft", {"missing": "optimistic"}, "missing", "only the procedure 4ft"),
        ("cf", {"antecedent": "*"}, "antecedent", "4ft, means, sd4ft or ac4ft"),
        ("cf", {"disjoint": True}, "disjoint", "not to cf"),
        ("kl", {"follow_up": {}}, "follow_up", "not to kl"),
        ("cf", {"target": {"literals": "*", "length": 2}}, "target.length", "one whole attribute"),
        ("cf", {"target": {"literals": {"score": {"subset": 2}}}}, "target.literals", "all categories"),
        ("cf", {"target": "scor"}, "target.literals.scor", "Did you mean 'score'"),
        ("cf", {"quantifiers": {"fisher": 0.05}}, "quantifiers.fisher", "judges 4ft tables"),
        ("cf", {"quantifiers": {"steps_up": 1}}, "target", "`steps_up` needs ordered"),
        (
            "cf",
            {"quantifiers": {"category_share": {"at_least": 0.5, "categories": "yes"}}},
            "quantifiers.category_share",
            "no category 'yes'",
        ),
        ("sdkl", {"quantifiers": {"difference": {"kendall": 0.1}}}, "rows", "`kendall` needs ordered"),
        ("kl", {"rows": "score", "columns": "score"}, "rows", "allows no rule"),
        ("sd4ft", {"quantifiers": {"base": 5}}, "quantifiers.base", "{first: {base: 30}"),
        ("sd4ft", {"quantifiers": {"between": {}}}, "quantifiers.between", "only `procedure: sdcf`"),
        ("sd4ft", {"second_set": {"lenght": 1}}, "second_set.lenght", "Did you mean 'length'"),
        ("sd4ft", {"second_set": None}, "second_set", "found nothing"),
        ("sdcf", {"disjoint": True}, "disjoint", "never share a row"),
        ("sdcf", {"first_set": "complement", "second_set": "*"}, "first_set", "only the second set"),
        ("sdkl", {"confirm": {"adjust_for": "noise"}}, "confirm.adjust_for", "only 4ft"),
        ("cf", {"confirm": {"method": "permutation"}}, "confirm.method", "4ft"),
        ("kl", {"select": {"drop": ["unproductive"]}}, "select.drop.0", "not to kl"),
        ("ac4ft", {"succedent_change": None}, "succedent", "needs an outcome"),
        ("ac4ft", change(category="no"), "antecedent_change.literals.treated.category", "cannot change"),
        ("ac4ft", change(**{"from": "no", "to": "no"}), "antecedent_change", "nothing here can change"),
        ("ac4ft", change(to="maybe"), "antecedent_change.literals.treated", "no category 'maybe'"),
        (
            "ac4ft",
            change(**{"from": "no", "to": "yes", "subset": 2}),
            "antecedent_change.literals.treated.subset",
            "no effect",
        ),
        ("ac4ft", {"antecedent_change": {"from": "no"}}, "antecedent_change.from", "belongs to an attribute"),
        (
            "ac4ft",
            {"antecedent_change": {"literals": "*", "connective": "or"}},
            "antecedent_change.connective",
            'joined by "and"',
        ),
    ],
)
def test_a_task_is_refused_at_its_fault(survey, procedure, keys, at, words):
    with pytest.raises(guha.TaskError) as raised:
        guha.mine(survey, **TASKS[procedure] | keys)
    assert ".".join(map(str, raised.value.at)) == at
    assert words in raised.value.message


def test_a_pattern_passes_over_attributes_without_an_order(survey):
    result = guha.mine(survey, procedure="kl", rows="*", columns="*", quantifiers={"kendall": -1})
    assert set(result.to_polars()["rows"]) == {"level", "score", "noise"}
    assert any("'region'" in notice and "kendall" in notice for notice in result.notices)


def test_a_table_of_too_many_cells_is_refused():
    frame = pl.DataFrame({"a": range(101), "b": range(101), "c": [1] * 101})
    task = {"procedure": "kl", "attributes": {name: {"each_value": True} for name in "ab"}, "quantifiers": {}}
    assert len(guha.mine(frame, rows=["a", "c"], columns=["a", "c"], **task)) == 2
    with pytest.raises(guha.LimitError, match="10,201 cells"):
        guha.mine(frame, rows="*", columns="*", **task)
