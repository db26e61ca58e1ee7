"""`target`: a table and a column's name give a few distinct, confirmed findings."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import guha
from guha.guidance.proposal import propose_task
from guha.task.data import DataSpec


def table(seed, rows=3000, effect=1.0, kind="share"):
    """The outcome is higher where x0 is at least 60 and x1 is from 30 to 69."""
    random = np.random.default_rng(seed)
    columns = {f"x{number}": random.integers(100, size=rows) for number in range(4)}
    columns["town"] = random.choice(list("abc"), rows)
    inside = (columns["x0"] >= 60) & (columns["x1"] >= 30) & (columns["x1"] < 70)
    if kind == "share":
        y = np.where(random.random(rows) < 0.15 + 0.5 * effect * inside, "yes", "no")
    else:
        y = random.lognormal(1.2 * effect * inside, 1)
    return pl.DataFrame(columns | {"y": y}), inside


@pytest.mark.parametrize("kind", ["share", "mean"])
@pytest.mark.parametrize(("rows", "method"), [(700, "permutation"), (4000, "holdout")])
def test_a_planted_cut_and_band_come_first(kind, rows, method):
    frame, inside = table(1, rows, kind=kind)
    result = guha.mine(frame, target="y")
    found = result[0].rows(frame)
    assert (result.task.confirm.method, result[0].confirmed) == (method, True)
    assert sorted(result[0].attributes) == ["x0", "x1", "y"]
    assert (found & inside).sum() > 0.8 * (found | inside).sum()
    assert sum(rule.confirmed for rule in result) <= 2


@pytest.mark.parametrize("kind", ["share", "mean"])
def test_noise_is_seldom_confirmed(kind):
    results = (guha.mine(table(seed, 2100, 0, kind)[0], target="y") for seed in range(12))
    assert sum(any(rule.confirmed for rule in result) for result in results) <= 2


@pytest.mark.parametrize("kind", ["share", "mean"])
def test_it_is_the_task_that_init_prints_for_any_number_of_threads(kind, tmp_path):
    table(2, kind=kind)[0].write_csv(path := tmp_path / "t.csv")
    (tmp_path / "t.yaml").write_text(propose_task(DataSpec(path=path), "y").text)
    result = guha.mine(data=path, target="y", threads=1)
    assert guha.run(tmp_path / "t.yaml", threads=3) == result
    result.write(tmp_path / "r.json")
    assert str(guha.load(tmp_path / "r.json")) == str(result)


def test_the_held_out_p_is_that_of_the_weakest_literal():
    random = np.random.default_rng(3)
    a, b = random.random((2, 3000)) < 0.5
    frame = pl.DataFrame({"a": a, "b": b, "y": random.random(3000) < 0.1 + 0.15 * a + 0.3 * (a & b)})
    [rule] = guha.mine(frame, target="y", select={"findings": 1})
    held_out = frame[np.sort(np.random.default_rng(1).choice(3000, 1500, replace=False, shuffle=False))]
    cells = [[len(held_out.filter(a=True, b=side, y=y)) for y in (True, False)] for side in (True, False)]
    assert str(rule) == "a(true) & b(true) → y(true)"
    assert rule.p_adjusted == pytest.approx(stats.fisher_exact(cells, "greater").pvalue, rel=1e-6, abs=0)


def test_a_twin_column_is_named_and_takes_no_place(tmp_path):
    frame, _ = table(4)
    result = guha.mine(frame.with_columns(twice=2 * pl.col("x0")), target="y")
    assert sum(rule.confirmed for rule in result) == 1
    result.write(tmp_path / "r.json")
    assert "Rule 1 has nearly the same rows as" in str(guha.load(tmp_path / "r.json").best())
    assert {"x0", "twice"} <= {
        name for name in ("x0", "twice") if name in result[0].antecedent + result[0].twins
    }


def test_gaps_that_go_with_the_outcome_are_a_finding():
    frame, inside = table(5)
    frame = frame.select("town", "y", income=pl.when(~pl.Series(inside)).then("x2"))
    rule = guha.mine(frame, target="y")[0]
    assert str(rule) == "income(unknown) → y(yes)"
    assert "with a value" not in rule.sentence


@pytest.mark.parametrize(
    ("kind", "restating"),
    [
        ("mean", pl.col("y").log()),
        ("mean", (pl.col("y") > 1).cast(pl.String)),
        ("share", pl.when(pl.col("y") == "yes").then("x2")),
        ("share", pl.col("y").str.to_uppercase()),
    ],
)
def test_a_column_that_restates_the_target_is_left_out_with_a_notice(kind, restating):
    result = guha.mine(table(6, kind=kind)[0].with_columns(again=restating), target="y")
    assert any(notice.startswith("Left out 'again'") for notice in result.notices)
    assert "x0" in result[0].attributes


def test_other_keys_replace_their_parts():
    frame, _ = table(7)
    keys = {"except": ["x1"], "attributes": {"x0": {"breaks": [20, 60]}}, "antecedent": {"length": 1}}
    [rule] = guha.mine(frame, target="y", confirm=None, **keys)
    assert (str(rule), "confirmed" in rule.to_dict()) == ("x0(>=60) → y(yes)", False)


def test_one_value_is_asked_about_in_both_directions():
    frame, _ = table(8)
    assert guha.mine(frame, target="y(no)")[0].lift < 0.6
    with pytest.raises(guha.TaskError, match="no category 'maybe'"):
        guha.mine(frame, target="y(maybe)")


def test_a_wide_table_gets_a_coarser_task_and_says_so(tmp_path):
    columns = np.random.default_rng(9).normal(size=(200, 700)).round(2)
    pl.DataFrame({f"x{number}": each for number, each in enumerate(columns)}).write_csv(tmp_path / "t.csv")
    proposal = propose_task(DataSpec(path=tmp_path / "t.csv"), "x0")
    assert "length: 2" in proposal.text
    assert "rules have at most 2" in proposal.notices[-1]
