"""Reports under a sampling design, against pandas."""

import re

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

import guha
from guha.report import summary
from guha.report.entries import entries
from guha.report.findings_table import FindingsTable
from guha.report.methods import methods
from guha.report.views import view_of
from tests.output.test_paper import SETS, TREATED, TREATING, WELL, figures

DESIGN = {"weight": "w", "strata": "area", "cluster": "clinic"}
TO_WELL = {"succedent_change": {"literals": {"well": {"to": "yes"}}}}
FOUR_FOLD = {"antecedent": TREATED, "succedent": WELL}
MEANS = {"procedure": "means", "target": "pulse", "antecedent": TREATED}
AXES = {"rows": "treated", "columns": "well"}
# Each task has one rule.
TASKS = {
    "4ft": FOUR_FOLD,
    "cf": {"procedure": "cf", "target": "well", "condition": TREATED | {"length": 1}},
    "kl": {"procedure": "kl", **AXES},
    "sd4ft": {"procedure": "sd4ft", **FOUR_FOLD, **SETS},
    "sdcf": {"procedure": "sdcf", "target": "well", **SETS},
    "sdkl": {"procedure": "sdkl", **AXES, **SETS},
    "ac4ft": {"procedure": "ac4ft", **TREATING, "succedent": WELL},
}


@pytest.fixture(scope="module")
def patients():
    """The treated are less often well by their counts, and more often by their weights."""
    random, size = np.random.default_rng(3), 960
    treated, north = random.random((2, size)) < 0.5
    well = random.random(size) < np.where(treated, 0.4, 0.55)
    return pd.DataFrame(
        {
            "treated": np.where(treated, "yes", "no"),
            "well": np.where(well, "yes", "no"),
            "region": np.where(north, "north", "south"),
            "pulse": random.normal(70 + 20 * well, 5),
            "w": random.uniform(1, 2, size) * np.where(treated & well, 5 + 3 * north, 1) / 1e4,
            "area": np.arange(size) % 4,
            "clinic": np.arange(size) % 48,
        }
    )


def mine(table, design=DESIGN, **task):
    return guha.mine(table, design=design, **{"quantifiers": {}} | task)


def where(table, words):
    """The rows for words such as "well is yes"."""
    name, _, value = words.partition(" is ")
    return table[name] == value if words else pd.Series(True, table.index)


def share_of(rows, outcome):
    return np.average(where(rows, outcome), weights=rows["w"])


def spelled(rows, outcome):
    return f"{where(rows, outcome).sum()} ({share_of(rows, outcome):.1%})"


def first_entry(result):
    view = view_of(result.findings)
    columns = summary.listed_columns(view)
    entry = next(entries(view, result.findings.rules, columns))
    return entry, {shown.title: text for shown, text in zip(columns, entry.texts, strict=True)}


def assert_is_weighted(result, table):
    """The first finding's figures are those of the rows that its words name."""
    finding = FindingsTable(view_of(result.findings)).findings[0].comparison
    table = table[where(table, finding.groups.among)]
    inside, outcome = where(table, finding.groups.group), finding.groups.outcome
    group, others = table[inside], table[~inside]
    assert (finding.size, finding.total) == (len(group), len(table))
    assert (finding.in_group, finding.in_others) == (spelled(group, outcome), spelled(others, outcome))
    one, other = share_of(group, outcome), share_of(others, outcome)
    assert finding.effect.value == pytest.approx(one / (1 - one) / (other / (1 - other)))
    return group, outcome


@pytest.mark.parametrize("procedure", TASKS)
def test_shares_are_weighted_and_stand_beside_their_rows(procedure, patients, tmp_path):
    result = mine(patients, **TASKS[procedure])
    group, outcome = assert_is_weighted(result, patients)
    entry, listed = first_entry(result)
    assert f"({share_of(group, outcome):.1%})" in entry.sentence
    assert f" {len(group)} " in entry.sentence
    assert entry.sentence.endswith("counts are not.")
    assert "weighted a" not in entry.measures
    drawn = [value for chart in entry.charts for series in chart.series.values() for value in series]
    drawn += [value for grid in entry.count_tables for row in grid.shares for value in row]
    assert pytest.approx(share_of(group, outcome)) in drawn
    for chart in entry.charts[:1]:
        names = chart.series if len(chart.series) > 1 else chart.labels
        assert all(re.search(r"\(n\s=\s\d+\)$", name) for name in names)
    assert all(title.endswith("weighted") for title, text in listed.items() if text.endswith("%"))

    table = FindingsTable(view_of(result.findings))
    assert table.findings[0].comparison.effect[1:] == (None, None)
    assert not any("CI" in heading for heading in table.columns)
    assert " ".join(table.notes).count("No intervals are given") == 1
    assert "interval" not in " ".join(methods(table.view))

    result.write(tmp_path / "result.json")
    loaded = guha.load(tmp_path / "result.json")
    assert (str(loaded), first_entry(loaded)) == (str(result), (entry, listed))


def test_the_weights_decide_what_a_rule_says(patients):
    treated = patients[patients["treated"] == "yes"]
    assert (treated["well"] == "yes").mean() < (patients["well"] == "yes").mean()
    entry, listed = first_entry(mine(patients, **FOUR_FOLD))
    assert entry.clauses[-1] == ("more often", "well is yes")
    assert listed["base rate, weighted"] == f"{share_of(patients, 'well is yes'):.1%}"
    entry, listed = first_entry(mine(patients, **TASKS["cf"]))
    assert f"well is yes in {spelled(treated, 'well is yes')}" in entry.sentence
    assert listed["largest share, weighted"] == f"{share_of(treated, 'well is yes'):.1%}"
    largest = patients.groupby(["treated", "well"])["w"].sum().max() / patients["w"].sum()
    assert first_entry(mine(patients, **TASKS["kl"]))[1]["largest cell, weighted"] == f"{largest:.1%}"


def test_each_of_two_sets_has_its_size(patients):
    result = mine(patients, **TASKS["sd4ft"])
    north, south = (rows for _, rows in patients[patients["treated"] == "yes"].groupby("region"))
    assert list(first_entry(result)[1].values()) == [
        text for rows in (north, south) for text in (str(len(rows)), f"{share_of(rows, 'well is yes'):.1%}")
    ]


def test_a_printed_holdout_of_two_sets_keeps_its_p_value(patients):
    comparing = {"difference": {"confidence": 0}}
    result = mine(patients, **TASKS["sd4ft"], quantifiers=comparing, confirm="holdout")
    assert re.search(rf"(\d+ +[\d.]+% +){{2}}{result[0].p_adjusted:.3f} +no\n", str(result))


def test_an_evaluated_change_compares_the_later_outcome_in_both_states(patients):
    found = mine(patients, procedure="ac4ft", **TREATING, **TO_WELL)
    assert_is_weighted(guha.evaluate(patients, found), patients)
    assert_is_weighted(guha.evaluate(patients, found, design="independent"), patients.assign(w=1))


@pytest.mark.parametrize(
    ("design", "confirm", "prefix"), [(DESIGN, "holdout", "holdout_"), ({"cluster": "clinic"}, "layered", "")]
)
@pytest.mark.parametrize(
    ("task", "level", "effect"), [(FOUR_FOLD, "confidence", "odds_ratio"), (MEANS, "mean", "difference")]
)
def test_intervals_are_those_of_the_test(patients, design, confirm, prefix, task, level, effect):
    result = mine(patients, design, **task, confirm=confirm)
    rule, table = result[0], FindingsTable(view_of(result.findings))
    [[cell]] = (cells for heading, cells in table.columns.items() if heading.endswith("(95% CI)"))
    expected = [rule[prefix + effect + end] for end in ("", "_low", "_high")]
    assert figures(cell) == pytest.approx(expected, rel=0.005)
    limits = re.search(r"95% interval ([\d.]+)%? to ([\d.]+)", rule.sentence).groups()
    scale = 100 if level == "confidence" else 1
    assert list(map(float, limits)) == pytest.approx(
        [scale * rule[prefix + level + end] for end in ("_low", "_high")], abs=0.051
    )
    text = " ".join([*methods(table.view), *table.notes, rule.sentence])
    assert "Taylor linearisation" in text
    assert not re.search("Woolf|Welch|Wilson", text)
    assert ("weighted" in text, "within strata" in text) == ("weight" in design, "strata" in design)


def test_a_test_on_all_rows_gives_its_adjusted_effect_too(patients):
    [rule] = mine(patients, **FOUR_FOLD, confirm={"method": "layered", "adjust_for": "region"})
    cells = patients.groupby(["region", "treated", "well"])["w"].sum().to_numpy().reshape(2, 2, 2)
    pooled = StratifiedTable(list(cells)).oddsratio_pooled
    assert f"with the same region, the odds ratio is {pooled:.2f} (95% interval" in rule.sentence


def test_untested_means_have_no_interval_even_without_weights(patients):
    for design, weights in [(DESIGN, patients["w"]), ({"cluster": "clinic"}, 1)]:
        sides = patients.assign(w=weights).groupby("treated")
        other, one = (np.average(rows["pulse"], weights=rows["w"]) for _, rows in sides)
        [finding] = FindingsTable(view_of(mine(patients, design, **MEANS).findings)).findings
        assert finding.comparison.effect == (pytest.approx(one - other), None, None)


def test_the_page_its_csv_and_its_plot(patients, report):
    result, treated = mine(patients, **FOUR_FOLD), patients[patients["treated"] == "yes"]
    page = report(result)
    design = "weights from 'w', 4 strata from 'area' and 48 clusters from 'clinic', with 44 degrees"
    assert design in page.inner_text("header")
    assert design in " ".join(str(result).split())
    with page.expect_download() as saving:
        page.click("#csv")
    [saved] = pd.read_csv(saving.value.path()).to_dict("records")
    assert saved["rows"] == len(treated)
    assert saved["share with the outcome, weighted"] == f"{share_of(treated, 'well is yes'):.1%}"
    axes = result.plot().axes[0]
    assert axes.get_xlabel() == "Weighted odds ratio"
    assert f"n = {len(treated)} of 960" in [text.get_text() for text in axes.texts]
    assert not any(len(set(line.get_xdata())) > 1 for line in axes.lines)


def test_the_nearest_miss_gives_its_rows(patients):
    treated = patients[patients["treated"] == "yes"]
    empty = mine(patients, **FOUR_FOLD, quantifiers={"confidence": 0.99})
    miss = f"confidence = {share_of(treated, 'well is yes'):.4f}, on {len(treated)} rows:"
    assert miss in empty.findings.why_nothing[-1]
