"""Tables whose design is known because it was planted."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from guha.data.loading import load_table
from guha.guidance.clusters import _f_test
from guha.guidance.sampling import recognise
from guha.task.data import DataSpec


def visits(name="patient", patients=111, each=5, effect=2.0, seed=0):
    draw = np.random.default_rng(seed)
    who = np.arange(patients).repeat(each)
    odds = effect * draw.normal(size=patients)[who] + draw.logistic(size=len(who))
    return pl.DataFrame(
        {
            name: who + 1,
            "sex": draw.choice(["f", "m"], patients)[who],
            "age": draw.integers(18, 80, patients)[who],
            "fever": draw.choice(["no", "yes"], len(who)),
            "ill": np.where(odds > 0, "yes", "no"),
        }
    )


def pupils(name="school", schools=80, seed=0):
    draw = np.random.default_rng(seed)
    where = np.arange(schools).repeat(draw.integers(15, 60, schools))
    return pl.DataFrame(
        {
            name: [f"s{each}" for each in where],
            "private": draw.integers(0, 2, schools)[where],
            "urban": draw.integers(0, 2, schools)[where],
            "sex": draw.choice(["f", "m"], len(where)),
            "ill": draw.normal(size=schools)[where] / 2 + draw.normal(size=len(where)),
        }
    )


def people(seed=0, rows=2000):
    """Independent rows, with predictors that matter and that have recodings."""
    draw = np.random.default_rng(seed)
    state, school, job = draw.integers(0, 50, rows), draw.integers(0, 16, rows), draw.zipf(1.4, rows) % 200
    age, pay = draw.integers(18, 80, rows), draw.normal(size=200)
    effects = draw.normal(size=50)[state] + school / 5 + pay[job] + age / 30
    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "state": [f"s{each}" for each in state],
            "region": state % 4,
            "stat": state * 7 % 50,  # under names that say nothing
            "x1": job,
            "x2": job % 9,
            "x3": pay[job].round(2),
            "x4": age,
            "x5": age // 10,
            "x6": age**2 / 100,
            "school": school,
            "degree": [f"d{each}" for each in school],
            "weight": draw.normal(75, 15, rows).round(1),
            "ill": effects + draw.logistic(size=rows) > 3,
        }
    ).with_columns(school=pl.col("school").clip(8, 12))


def design_of(frame, **keys):
    return recognise(load_table(frame, DataSpec(**keys)), ["ill"]).design


def shuffled(frame):
    return frame.sample(fraction=1, shuffle=True, seed=0)


@pytest.mark.parametrize("order", [lambda frame: frame, shuffled])
@pytest.mark.parametrize(
    ("make", "name"),
    [(visits, "patient"), (visits, "PatientID"), (visits, "x"), (pupils, "school"), (pupils, "skola")],
)
def test_clusters_are_found_under_any_name_and_in_any_order(make, name, order):
    assert design_of(order(make(name))) == {"cluster": name}


@pytest.mark.parametrize("name", ["patient", "x"])
def test_small_clusters_are_found_in_a_long_shuffled_table(name):
    assert design_of(shuffled(visits(name, patients=40_000, each=4))) == {"cluster": name}


def test_a_named_column_is_found_amid_a_wide_table():
    frame = visits()
    filler = [(pl.col("fever") == "yes").alias(f"q{place}") for place in range(200)]
    assert design_of(frame.select(*filler[:100], pl.all(), *filler[100:])) == {"cluster": "patient"}


def test_of_nested_clusters_the_outer_ones_count():
    frame = visits(patients=400).with_columns(clinic=pl.col("patient") // 10)
    frame = frame.with_columns(ill=pl.col("clinic") % 3 + (pl.col("ill") == "yes"))
    found = recognise(load_table(frame), ["ill"])
    assert (found.design, list(found.others)) == ({"cluster": "clinic"}, ["patient"])


def test_a_common_trend_does_not_hide_a_panel():
    draw, firm, year = np.random.default_rng(0), np.arange(12).repeat(10), np.tile(np.arange(10), 12)
    ill = 10 * year + draw.normal(size=12)[firm] * 3 + draw.normal(size=120)
    assert design_of(pl.DataFrame({"x": firm, "year": year, "ill": ill})) == {"cluster": "x"}


def test_groups_that_do_not_share_the_outcome_mostly_pass():
    stopped = [bool(design_of(visits(effect=0, seed=seed))) for seed in range(40)]
    assert sum(stopped) <= 6  # 2 are expected, and more than 6 in 0.3% of such trials


@pytest.mark.parametrize("rows", [300, 2000, 30_000])
@pytest.mark.parametrize("order", ["id", "state", "x1", "x4"])
def test_predictors_with_recodings_are_no_clusters(order, rows):
    for seed in range(3):
        assert design_of(people(seed, rows).sort(order)) == {}


def test_the_p_value_is_that_of_the_analysis_of_variance():
    draw = np.random.default_rng(0)
    for _ in range(30):
        groups = draw.integers(0, draw.integers(5, 60), 300)
        values = draw.normal(size=60)[groups] / 4 + draw.normal(size=300)
        expected = stats.f_oneway(*(values[groups == each] for each in np.unique(groups))).pvalue
        assert _f_test(groups, values) == pytest.approx(expected, rel=0.2, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "mean", "is_sampling"),
    [("WTMEC2YR", 75, True), ("sample_weight", 75, True), ("weight", 75, False), ("weight", 9000, True)],
)
def test_a_weight_is_known_by_its_name_and_its_values(name, mean, is_sampling):
    weights = np.random.default_rng(0).gamma(4, mean / 4, 555)
    assert design_of(visits(each=1, patients=555).with_columns(**{name: weights})) == (
        {"weight": name} if is_sampling else {}
    )


def test_weights_with_a_mean_of_one_are_sampling_weights():
    weights = np.random.default_rng(0).gamma(9, size=555)
    assert design_of(visits(each=1, patients=555).with_columns(wt=weights / weights.mean())) == {
        "weight": "wt"
    }


def test_a_trial_s_strata_and_a_few_segments_are_ordinary_columns():
    assert design_of(people().with_columns(stratum=pl.col("region"))) == {}
    assert design_of(people().with_columns(cluster=pl.col("region"))) == {}


@pytest.mark.parametrize("name", ["x", "weight", "psu", "subject"])
@pytest.mark.parametrize("cell", [None, [1], b"x", np.inf, "NA"])
def test_an_unused_column_that_cannot_be_read_does_no_harm(name, cell):
    assert design_of(visits().with_columns(pl.Series(name, [cell] * 555))) == {"cluster": "patient"}


def test_rounded_sampling_weights_are_told_from_counts():
    draw, frame = np.random.default_rng(0), people(rows=20_000).drop("weight")
    sample = frame.head(500).with_columns(w=draw.integers(2000, 50_000, 500))
    assert design_of(sample, weight="w") == {"weight": "w"}
    assert design_of(sample.select("region", "ill", "w"), weight="w") == {"weight": "w"}
    for columns in (["region", "x5", "ill"], ["state", "x4", "x1", "ill"]):
        assert design_of(frame.group_by(columns).len("w"), weight="w") == {}
