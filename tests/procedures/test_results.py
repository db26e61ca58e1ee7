"""What becomes of each procedure's rules: short lists, files, words, limits."""

import polars as pl
import pytest

import guha
from tests.procedures.tasks import RECOVERED, TASKS

every_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


@every_task
def test_top_keeps_the_best(survey, task):
    everything = guha.mine(survey, **task)
    measure = everything.findings.ranking.column
    best = guha.mine(survey, **task, select={"top": 5}).to_polars()
    assert best[measure].to_list() == everything.to_polars()[measure].top_k(5).sort(descending=True).to_list()
    assert all(row in everything.to_polars().rows() for row in best.rows())


@every_task
@pytest.mark.parametrize("quantifiers", ["as they are", "impossible"])
def test_a_result_survives_json_and_makes_a_report(survey, task, quantifiers, tmp_path):
    if quantifiers == "impossible":
        too_many = {"base": 5000}
        task = task | {"quantifiers": too_many if task["procedure"] in ("cf", "kl") else {"first": too_many}}
    result = guha.mine(survey, **task)
    assert bool(len(result)) == (quantifiers != "impossible")
    for name in ("rules.json", "rules.csv", "report.html"):
        result.write(tmp_path / name)
    loaded = guha.load(tmp_path / "rules.json")
    assert loaded.to_polars().equals(result.to_polars())
    assert loaded.task.model_dump() == result.task.model_dump()
    assert [rule.sentence for rule in loaded] == [rule.sentence for rule in result]
    assert pl.read_csv(tmp_path / "rules.csv").columns == result.to_polars().columns


@every_task
def test_the_order_does_not_depend_on_threads(survey, task):
    one, three = (guha.mine(survey, **task, threads=threads).to_polars() for threads in (1, 3))
    assert one.equals(three)


@every_task
@pytest.mark.parametrize("limits", [{"rules": 3}, {"seconds": 1e-9}])
def test_limits_end_the_run(survey, task, limits):
    with pytest.raises(guha.LimitError) as raised:
        guha.mine(survey, **task, limits=limits)
    assert raised.value.at == ("limits", *limits)


TRIAL = pl.DataFrame(
    [
        ("north", "yes", "yes", 8),
        ("north", "yes", "no", 2),
        ("north", "no", "yes", 3),
        ("north", "no", "no", 7),
        ("south", "yes", "yes", 7),
        ("south", "yes", "no", 3),
        ("south", "no", "no", 10),
    ],
    schema=["region", "treated", "recovered", "cases"],
    orient="row",
)
NORTH = {"length": 1, "literals": {"region": {"category": "north"}}}
TREATED = {"literals": {"treated": {"category": "yes"}}}
TWO_SETS = {"first_set": NORTH, "second_set": "complement"}


def mine_trial(procedure, quantifiers=None, **task):
    return guha.mine(
        TRIAL, data={"weight": "cases"}, procedure=procedure, quantifiers=quantifiers or {}, **task
    )


@pytest.mark.parametrize(
    ("procedure", "task", "sentence"),
    [
        (
            "cf",
            {"target": "recovered", "condition": NORTH},
            "Of the 20 cases where region is north, recovered is yes in 11 (55.0%), "
            "against 45.0% of all 40 cases.",
        ),
        (
            "kl",
            {"rows": "treated", "columns": "recovered"},
            "Of the 20 cases where treated is yes, recovered is yes in 15 (75.0%), "
            "against 45.0% of all 40 in the table, and 15.0% where treated is no.",
        ),
        (
            "sd4ft",
            {"antecedent": TREATED, "succedent": RECOVERED, **TWO_SETS},
            "When treated is yes, recovered is yes in 8 (80.0%) of the 10 cases where region is north, "
            "against 7 (70.0%) of the 10 cases outside that set.",
        ),
        (
            "sdcf",
            {"target": "recovered", **TWO_SETS},
            "Of the 20 cases where region is north, recovered is yes in 11 (55.0%), "
            "against 7 (35.0%) of the 20 outside that set.",
        ),
        (
            "sdkl",
            {"rows": "treated", "columns": "recovered", **TWO_SETS},
            "When treated is no, recovered is no in 7 of 10 (70.0%) cases where region is north, "
            "and in 10 of 10 (100%) outside that set. The sets differ most in this cell.",
        ),
        (
            "ac4ft",
            {
                "antecedent": NORTH,
                "antecedent_change": {"literals": {"treated": {"to": "yes"}}},
                "succedent": RECOVERED,
            },
            "When region is north, recovered is yes in 3 (30.0%) of the 10 cases where treated is no, "
            "against 8 (80.0%) of the 10 cases where treated is yes. "
            "This compares groups of cases; it does not show what a change would do.",
        ),
    ],
)
def test_a_rule_in_words(procedure, task, sentence):
    assert [rule.sentence for rule in mine_trial(procedure, **task)] == [sentence]


def test_a_difference_at_its_limit_meets_it():
    # In floats, 0.3 − 0.2 is less than 0.1 and 0.8 − 0.7 is more.
    sides = {"antecedent": TREATED, "succedent": "recovered", "first_set": "region", "second_set": "region"}
    limits = {"at_least": 0.1, "at_most": 0.1}
    found = mine_trial("sd4ft", {"difference": {"founded_implication": limits}}, **sides).to_polars()
    assert sorted(found.select("succedent", "first_set").rows()) == [
        ("recovered(no)", "region(south)"),
        ("recovered(yes)", "region(north)"),
    ]


def test_a_share_over_none_is_an_infinite_ratio():
    sides = {"antecedent": "treated", "succedent": RECOVERED, **TWO_SETS}
    [rule] = mine_trial("sd4ft", {"ratio": {"founded_implication": 1000}}, **sides)
    assert (rule.antecedent, rule.a2, rule.confidence_ratio) == ("treated(no)", 0, float("inf"))


def test_a_plugin_judges_histograms():
    @guha.quantifier
    def tied(t: guha.Histogram):
        return t.counts[:, 0] == t.counts[:, 1]

    found = mine_trial("cf", {tied: {}}, target="treated", condition=["region", "recovered"]).to_polars()
    assert found["condition"].sort().to_list() == ["", "region(north)", "region(south)"]
