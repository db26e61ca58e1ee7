"""docs/study.md against its tasks, and its figures against counts made here."""

import re

import polars as pl
import pytest
from statsmodels.multivariate.manova import MANOVA

import guha
from tests.confirm.oracles import CONFIGS, parts_of

PAGE = (CONFIGS.parent / "docs" / "study.md").read_text(encoding="utf-8")
ELECTION = pl.read_csv(CONFIGS / "election.csv")
GROUP = (pl.col("income") >= 25).cast(int) + (pl.col("income") >= 60)
RULES = {
    "education(doctorate)": pl.col("education") == "doctorate",
    "age(>=64) & education(primary..high school)": (pl.col("age") >= 64)
    & pl.col("education").is_in(["primary", "some high school", "high school"]),
    "education(master..doctorate) & vote(Dole)": pl.col("education").is_in(["master", "doctorate"])
    & (pl.col("vote") == "Dole"),
}


@pytest.fixture(scope="module")
def study():
    return guha.run(CONFIGS / "study.yaml")


def test_party_repeats_vote():
    rules = guha.run(CONFIGS / "study_questions.yaml")
    assert {frozenset(rule.attributes) for rule in rules} == {frozenset({"party", "vote"})}
    agreement = (ELECTION["party"].str.contains("Republican") == (ELECTION["vote"] == "Dole")).mean()
    assert rules.to_polars()["agreement"].max() == pytest.approx(agreement)
    assert f"{agreement:.1%}" in PAGE


def test_the_table_of_rules(study):
    rules, rows = study.to_polars(), re.findall(r"\| `(.*) → (.*)` \| (.*) \| (.*) \| (\w+) \|", PAGE)
    assert (len(rows), len(rules), rules["confirmed"].sum()) == (4, 10, 9)
    for antecedent, succedent, *printed in rows:
        rule = rules.filter(antecedent=antecedent, succedent=succedent).row(0, named=True)
        assert printed == [
            f"{rule['lift']:.2f}",
            f"{rule['holdout_lift']:.2f}",
            ["no", "yes"][rule["confirmed"]],
        ]


def test_the_discriminant_analysis(study):
    fit, held_out = study.analyses["discriminant"], parts_of(ELECTION)[1]
    groups = held_out.select(GROUP).to_series()
    manova = MANOVA(
        held_out.select(**RULES).cast(float).to_numpy(), groups.to_dummies().cast(float).to_numpy()
    )
    tests = manova.mv_test([("groups", pl.DataFrame([[1, 1], [-1, 0], [0, -1]]).to_numpy())])
    assert set(fit.predictors) == set(RULES)
    assert fit.wilks_lambda == pytest.approx(tests["groups"]["stat"].loc["Wilks' lambda", "Value"])
    for figure in (
        f"{fit.wilks_lambda:.3f}",
        f"{fit.canonical_correlations[0]:.2f}",
        f"{fit.cross_validated_accuracy:.1%}",
        f"{(groups == 1).mean():.1%}",
    ):
        assert figure in PAGE


def test_the_pages_python_runs(monkeypatch):
    monkeypatch.chdir(CONFIGS.parent)
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    assert names["features"].shape == (944, 5)
    assert names["features"][:, 0].sum() == (ELECTION["education"] == "doctorate").sum()
