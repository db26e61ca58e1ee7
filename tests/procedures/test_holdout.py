"""The tests of held-out rows, against SciPy's Fisher test and on tables whose truth is known."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import fisher_exact, hypergeom

import guha
from guha.confirm.holdout import Holdout
from guha.procedures import contrasts
from guha.procedures.zelen import zelen_log_p
from tests.procedures.tasks import RECOVERED, TASKS

HOLDOUT = {"method": "holdout", "seed": 1}


def p_of_more(table):
    return fisher_exact(table, alternative="greater").pvalue


def test_histograms_are_merged_as_the_search_rows_say():
    found = np.array([[30, 5, 25, 0]]), np.array([[20, 50, 10, 0]])
    held_out = np.array([[4, 9, 20]]), np.array([[12, 30, 6]])
    assert np.exp(contrasts.two_histograms(found, held_out).exact_log_p()) == pytest.approx(
        p_of_more([[24, 9], [18, 30]])
    )


@pytest.mark.parametrize(
    ("found", "ordered", "merged"),
    [
        ([[20, 1, 20], [1, 30, 2], [25, 2, 18]], False, [[27, 10], [10, 5]]),
        ([[20, 20, 1], [2, 2, 20], [1, 2, 20]], True, [[11, 3], [25, 13]]),
        ([[1, 2, 20], [2, 2, 20], [20, 20, 1]], True, [[9, 20], [7, 16]]),
    ],
)
def test_cross_tables_are_merged_as_the_search_rows_say(found, ordered, merged):
    held_out = np.array([[[9, 2, 3], [4, 5, 6], [8, 8, 7]]])
    log_p = contrasts.cross_tables(np.array([found]), held_out, ordered=ordered).exact_log_p()
    assert np.exp(log_p) == pytest.approx(p_of_more(merged))


def p_of_higher_odds_ratio(first, second):
    """Given the sum of the two first cells, by SciPy's hypergeometric distributions."""
    total = first[0] + second[0]
    splits = np.arange(total + 1)
    one, other = (hypergeom(a + b + c + d, a + b, a + c) for a, b, c, d in (first, second))
    chances = np.exp((logs := one.logpmf(splits) + other.logpmf(total - splits)) - logs.max())
    return chances[first[0] :].sum() / chances.sum()


@pytest.mark.parametrize("most", [2, 9, 60, 3000])
def test_zelens_p_is_the_tail_of_a_product_of_hypergeometrics(most):
    tables = np.random.default_rng(most).integers(most // 2 * (most > 9), most + 1, (2, 4, 30))
    tables[:, 0] += tables.sum(axis=1) == 0
    found = np.exp(zelen_log_p(*(guha.FourFold(*cells) for cells in tables)))
    for p, (first, second) in zip(found, tables.transpose(2, 0, 1), strict=True):
        is_higher = first[0] * first[3] * second[1] * second[2] > first[1] * first[2] * second[0] * second[3]
        assert p == pytest.approx(
            p_of_higher_odds_ratio(first, second) if is_higher else 1, rel=1e-7, abs=2e-15
        )
    assert (found < 1).any()


def test_huge_tables_get_nearly_the_exact_p():
    first, second = [820_000, 810_000, 815_000, 812_000], [811_000, 812_000, 813_000, 814_000]
    log_p = zelen_log_p(guha.FourFold(*first), guha.FourFold(*second))
    assert np.exp(log_p) == pytest.approx(p_of_higher_odds_ratio(first, second), rel=1e-3)


@pytest.mark.parametrize("ordered", [False, True])
def test_two_cross_tables_are_merged_where_they_differed_on_the_search_rows(ordered):
    related, unrelated = [[30, 5], [30, 5], [10, 60]], [[20, 20], [20, 20], [40, 40]]
    held_out = np.array([[[9, 2], [8, 3], [4, 12]]]), np.array([[[5, 6], [7, 4], [10, 9]]])
    expected = p_of_higher_odds_ratio([17, 5, 4, 12], [12, 10, 10, 9])
    found = np.array([related]), np.array([unrelated])
    for turn in (1, -1):
        log_p = contrasts.two_cross_tables(found[::turn], held_out[::turn], ordered=ordered).exact_log_p()
        assert np.exp(log_p) == pytest.approx(expected)
    assert contrasts.two_cross_tables(found[::-1], held_out, ordered=ordered).exact_log_p() == 0


def test_only_real_differences_of_relations_are_confirmed(survey):
    assert confirmed(survey, "sdkl", "rows", "first_set", "second_set") >= {
        ("treated", "region(north)", "region(south)")
    }
    assert {rows for (rows,) in confirmed(survey, "sdkl", "rows")} == {"treated"}


def test_the_recount_keeps_to_the_limit_on_time(survey, monkeypatch):
    test = Holdout.test

    def test_when_time_is_up(self, findings, runner):
        runner.seconds = -1
        return test(self, findings, runner)

    monkeypatch.setattr(Holdout, "test", test_when_time_is_up)
    with pytest.raises(guha.LimitError, match="not finished"):
        guha.mine(survey, **TASKS["cf"], confirm=HOLDOUT)


@pytest.mark.parametrize(("first", "second"), [("north", "south"), ("south", "north")])
def test_two_sets_are_tested_in_the_direction_found(survey, first, second):
    [rule] = guha.mine(
        survey,
        procedure="sd4ft",
        antecedent={"literals": {"treated": {"category": "yes"}}},
        succedent=RECOVERED,
        first_set={"literals": {"region": {"category": first}}},
        second_set={"literals": {"region": {"category": second}}},
        quantifiers={},
        confirm=HOLDOUT,
    )
    table = [[rule.holdout_a1, rule.holdout_b1], [rule.holdout_a2, rule.holdout_b2]]
    assert rule.p_adjusted == pytest.approx(
        p_of_more(table if first == "north" else table[::-1]), abs=0, rel=1e-6
    )
    assert rule.a1 + rule.holdout_a1 == len(survey.filter(region=first, treated="yes", recovered="yes"))


def confirmed(survey, procedure, *columns):
    found = guha.mine(survey, **TASKS[procedure], confirm=HOLDOUT).to_polars()
    return set(found.filter("confirmed").select(columns).rows())


def test_only_real_histograms_are_confirmed(survey):
    found = confirmed(survey, "cf", "target", "condition")
    assert {("score", "level(1)"), ("recovered", "region(north) & treated(yes)")} <= found
    assert all("level" in condition for target, condition in found if target == "score")


def test_only_real_relations_are_confirmed(survey):
    pairs = {frozenset(pair) for pair in confirmed(survey, "kl", "rows", "columns")}
    real = [("level", "score"), ("region", "recovered"), ("treated", "recovered")]
    assert pairs == set(map(frozenset, real))


def test_only_real_differences_of_histograms_are_confirmed(survey):
    found = {
        (target, first.split("(")[0]) for target, first in confirmed(survey, "sdcf", "target", "first_set")
    }
    assert found == {("score", "level"), ("recovered", "region"), ("recovered", "treated")}


def test_an_action_is_confirmed_only_if_its_later_outcome_is_more_common_after(survey):
    found = confirmed(survey, "ac4ft", "antecedent", "antecedent_change")
    assert ("region(north)", "treated(no → yes)") in found
    assert {change for _, change in found} == {"treated(no → yes)"}
    assert "region(south)" not in {antecedent for antecedent, _ in found}


@pytest.mark.parametrize("procedure", ["cf", "kl", "sd4ft", "sdcf", "sdkl", "ac4ft"])
def test_nothing_is_confirmed_in_shuffled_columns(survey, procedure, tmp_path):
    shuffled = pl.DataFrame([column.shuffle(seed) for seed, column in enumerate(survey)])
    result = guha.mine(shuffled, **TASKS[procedure], confirm=HOLDOUT)
    assert len(result) > 10
    assert not result.to_polars()["confirmed"].any()
    result.write(tmp_path / "report.html")
    result.write(tmp_path / "rules.json")
    assert guha.load(tmp_path / "rules.json").to_polars().equals(result.to_polars())
