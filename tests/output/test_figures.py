"""Each figure is what its name says, and Python's results mean what they seem to."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import kendalltau
from statsmodels.stats.contingency_tables import StratifiedTable

import guha
from tests.confirm.oracles import parts_of


def test_rows_select_from_numpy_pandas_and_polars(result, survey):
    rule = result[0]
    rows = rule.rows(survey)
    sizes = (
        np.sum(rows),
        len(survey.to_pandas().loc[rows]),
        len(survey.filter(rows)),
        rule.bits(survey).count(),
    )
    assert sizes == (rule.a + rule.b,) * 4
    assert rule.bits(survey).tolist() == rows.tolist()


def test_a_pandas_mask_goes_by_its_index(result):
    frame = result.to_pandas().sort_values("lift")
    strong = frame["lift"] > frame["lift"].median()
    assert [rule.lift for rule in result[strong]] == frame["lift"][strong].sort_index().tolist()
    assert [rule.lift for rule in result[frame.index[:2]]] == frame["lift"][:2].tolist()
    for misfit in (strong.iloc[1:], strong.set_axis(frame["antecedent"])):
        with pytest.raises(IndexError, match="index of a pandas mask"):
            result[misfit]


@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_best_rules_are_the_same_once_stored(survey, tmp_path, length):
    live = guha.mine(
        survey, antecedent={"length": length, "literals": "*"}, succedent="passed", quantifiers={}
    )
    live.write(tmp_path / "result.json")
    loaded = guha.load(tmp_path / "result.json")
    for count in (1, 3, 10, 11, 40, 100, 150):
        assert list(loaded.best(count)) == list(live.best(count))
    assert list(live.best(3)) == list(live.best())[:3]


@pytest.fixture(scope="module")
def flights():
    random = np.random.default_rng(1)
    return pl.DataFrame(
        {"delay": random.exponential(50, 300).round(), "line": random.choice(["a", "b"], 300)}
    )


@pytest.mark.parametrize("measure", ["mean", "median", "deviation"])
@pytest.mark.parametrize(
    "spec", [{}, {"breaks": [30], "labels": ["short", "long"]}, {"groups": {"none": [0]}, "other": "some"}]
)
def test_bins_have_no_mean(flights, measure, spec):
    with pytest.raises(guha.TaskError, match=r"no single number.*each_value: true"):
        guha.mine(
            flights, procedure="cf", attributes={"delay": spec}, target="delay", quantifiers={measure: 0}
        )


def test_the_remedy_gives_the_columns_own_figures(flights):
    quantifiers = dict.fromkeys(["mean", "median", "deviation"], 0)
    attributes = {"delay": {"each_value": True}}
    rules = guha.mine(
        flights,
        procedure="cf",
        attributes=attributes,
        target="delay",
        condition="line",
        quantifiers=quantifiers,
    )
    delays = flights.filter(line="a")["delay"].to_numpy()
    expected = delays.mean(), np.quantile(delays, 0.5, method="inverted_cdf"), delays.std()
    [rule] = [rule for rule in rules if rule.condition == "line(a)"]
    assert (rule.mean, rule.median, rule.deviation) == pytest.approx(expected)


def test_an_absolute_rank_correlation_keeps_its_sign_and_ranks_by_its_size():
    random = np.random.default_rng(3)
    x = random.integers(5, size=300)
    frame = pl.DataFrame(
        {
            "x": x,
            "against": (6 - x + random.integers(2, size=300)),
            "along": x // 3 + random.integers(3, size=300),
        }
    )
    quantifiers = {"kendall": {"at_least": 0.2, "absolute": True}}
    first, second = guha.mine(frame, procedure="kl", rows="x", columns="a*", quantifiers=quantifiers).best()
    assert [first.kendall, second.kendall] == pytest.approx(
        [kendalltau(x, frame[name]).statistic for name in ("against", "along")]
    )
    assert "Higher x goes with lower against (Kendall's tau -0." in first.sentence
    assert "Higher x goes with higher along" in second.sentence


def test_confirmed_rules_lead_with_held_out_and_adjusted_figures():
    random = np.random.default_rng(4)
    mild = random.random(3000) < 0.5
    drug = random.random(3000) < np.where(mild, 0.8, 0.2)
    frame = pl.DataFrame(
        {"mild": mild, "drug": drug, "well": random.random(3000) < 0.35 + 0.4 * mild - 0.1 * drug}
    )
    task = {
        side: {"literals": {name: {"category": True}}}
        for side, name in [("antecedent", "drug"), ("succedent", "well")]
    }
    held_out = parts_of(frame)[1].to_pandas()
    treated = held_out[held_out["drug"]]
    ratio = StratifiedTable(
        [pd.crosstab(each["drug"], each["well"]).to_numpy() for _, each in held_out.groupby("mild")]
    ).oddsratio_pooled
    lift = treated["well"].mean() / held_out["well"].mean()
    for confirm, shown, absent in [
        ({}, f"{lift:.2f}", f"{ratio:.3f}"),
        ({"adjust_for": "mild"}, f"{ratio:.3f}", f"{lift:.2f}"),
    ]:
        result = guha.mine(frame, **task, quantifiers={}, confirm=confirm)
        [cells] = [
            line.split() for line in str(result).splitlines() if line.split()[:2] == ["1", "drug(true)"]
        ]
        assert {str(len(treated)), f"{treated['well'].mean():.1%}", shown} <= set(cells)
        assert absent not in cells
        assert result[0].sentence.startswith(f"In the held-out rows, of the {len(treated)} rows")
    assert f"Among rows with the same mild, the odds ratio is {ratio:.3f} (95% interval" in result[0].sentence


def test_weighted_cases_are_not_called_rows(tmp_path):
    frame = pl.DataFrame({"x": [1, 1, 2, 2], "y": [1, 2, 1, 2], "n": [300, 100, 100, 300]})
    rules = guha.mine(
        frame, data={"weight": "n"}, antecedent="x", succedent="y", quantifiers={}, confirm="holdout"
    )
    model = guha.mine(frame, data={"weight": "n"}, procedure="regression", formula="y ~ x")
    rules.write(tmp_path / "result.json")
    for result in (rules, guha.load(tmp_path / "result.json")):
        assert "400 cases of the table" in repr(result)
        assert "rows" not in str(result)
    assert "Read 800 cases" in str(model)
    assert "Cases: 800 read" in str(model)


def test_a_loaded_result_does_not_replace_its_table(survey, tmp_path):
    (tmp_path / "data").mkdir()
    survey.write_csv(table := tmp_path / "data" / "survey.csv")
    guha.mine(table, antecedent="*", succedent="passed", quantifiers={"base": 30}).write(tmp_path / "r.json")
    (tmp_path / "link.csv").symlink_to(table)
    for path in (table, tmp_path / "link.csv"):
        with pytest.raises(guha.OutputError, match="would be lost"):
            guha.load(tmp_path / "r.json").best().write(path)
    assert pl.read_csv(table).height == survey.height


def test_a_loop_of_links_is_no_place_to_write(result, tmp_path):
    (tmp_path / "a.csv").symlink_to(tmp_path / "b.csv")
    (tmp_path / "b.csv").symlink_to(tmp_path / "a.csv")
    for path in (tmp_path / "a.csv", tmp_path / "a.csv" / "rules.csv"):
        with pytest.raises(guha.OutputError, match="loop"):
            result.write(path)


def test_a_fit_reads_the_same_wherever_it_is_shown(regression, tmp_path):
    fit = regression.analyses["regression"]
    regression.write(tmp_path / "report.html")
    cells = [cell for table in fit.text_tables for row in table.rows for cell in row[1:] if " " not in cell]
    assert f"{fit.r_squared:.3f}" in cells
    for shown in (str(fit), str(regression), fit._repr_html_(), (tmp_path / "report.html").read_text()):
        assert [cell for cell in cells if cell not in shown.replace("&lt;", "<")] == []


def test_tables_may_have_more_than_a_thousand_columns(tmp_path):
    """polars reads a generator of series in chunks of 1,000, and takes the later ones for rows."""
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(1010, 1001)))
    fit = guha.mine(frame, procedure="regression", formula="column_0 ~ .")
    fit.write(tmp_path / "fit.json")
    assert (
        max(table.width for table in guha.load(tmp_path / "fit.json").analyses["regression"].tables.values())
        > 1000
    )
    rules = guha.mine(
        frame[:, :251], antecedent={"length": 1, "literals": "*"}, succedent="column_0", quantifiers={}
    )
    assert rules.features(frame).width == 250 * 5
