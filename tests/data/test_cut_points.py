"""Cut points, and patterns under `attributes`."""

import re
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import guha
from tests.data.helpers import categories, read


def cuts_in(labels):
    return [float(re.match(r"(?:>=?)?(.+?)(<?\.\.|$)", label)[1]) for label in labels[1:]]


@pytest.mark.parametrize("seed", range(12))
def test_the_labels_say_exactly_which_rows_a_bin_has(seed):
    random = np.random.default_rng(seed)
    values = (random.lognormal(0, 1, 900) - seed % 3) * 10.0 ** (seed - 5)
    most = int(random.integers(1, 40))
    labels, rows = categories(read(pl.DataFrame({"x": values}), {"x": {"cut_points": most}}), "x")
    cuts = cuts_in(labels)
    assert rows == [labels[sum(value >= cut for cut in cuts)] for value in values]
    shares = [(values < cut).mean() * (most + 1) for cut in cuts]
    assert shares == pytest.approx(range(1, most + 1), abs=0.5)
    assert all(float(f"{cut:.4g}") == cut for cut in cuts)


@pytest.mark.parametrize(
    ("values", "most", "labels"),
    [
        (np.linspace(0.013, 119.987, 1000), 2, ["<50", "50..<80", ">=80"]),
        ([0, 1, 1, 2, 3], 32, ["<1", "1", "2", ">=3"]),
        ([0] * 60 + list(range(1, 41)), 2, ["<=0", "1..19", ">=20"]),
        ([4] * 5, 3, ["any"]),
    ],
)
def test_cuts_are_round(values, most, labels):
    assert categories(read(pl.DataFrame({"x": values}), {"x": {"cut_points": most}}), "x")[0] == labels


def test_automatic_bins_are_round_too():
    values = np.random.default_rng(1).uniform(0, 2500, 5000)
    assert cuts_in(categories(read(pl.DataFrame({"x": values})), "x")[0]) == [500, 1000, 1500, 2000]


@pytest.mark.parametrize(
    ("values", "cut"),
    [
        ([date(2020, 6, 1) + timedelta(day) for day in range(400)], "2021-01-01"),
        ([datetime(2020, 6, 1, 9) + timedelta(minutes=step) for step in range(350)], "2020-06-01 12:00:00"),
        ([timedelta(minutes=7 * step) for step in range(400)], "24:00:00"),
    ],
)
def test_dates_and_durations_can_be_cut(values, cut, tmp_path):
    frame = pl.DataFrame({"x": values, "late": [place >= 300 for place in range(len(values))]})
    task = {"antecedent": "*", "succedent": "late", "quantifiers": {"founded_implication": 1}}
    result = guha.mine(frame, attributes={"*": {"cut_points": 1}}, **task)
    assert list(map(str, result)) == [f"x(<{cut}) → late(false)"]
    result.write(tmp_path / "result.json")
    assert guha.load(tmp_path / "result.json")[0].rows(frame).sum() == result[0].a


def test_a_pattern_goes_to_the_columns_that_it_suits():
    frame = pl.DataFrame(
        {
            "age": range(20, 60),
            "size": range(40),
            "flag": [0, 1] * 20,
            "town": ["a", "b"] * 20,
            "q1": ["no", "yes"] * 20,
            "q2": ["yes", "maybe"] * 20,
        }
    )
    catalog = read(frame, {"q?": {"order": ["yes", "no"]}, "*": {"cut_points": 1}, "size": {"breaks": [7]}})
    assert {name: categories(catalog, name)[0] for name in catalog.names} == {
        "age": ["<40", ">=40"],
        "size": ["<7", ">=7"],
        "flag": ["0", "1"],
        "town": ["a", "b"],
        "q1": ["yes", "no"],
        "q2": ["maybe", "yes"],
    }
    with pytest.raises(guha.TaskError, match="no column matches 'z\\*'"):
        read(frame, {"z*": {"cut_points": 1}})


def test_held_out_rows_do_not_place_the_cuts():
    def labels(values):
        frame = pl.DataFrame({"x": values, "y": [0, 1] * 100})
        task = {"antecedent": "x", "succedent": "y", "quantifiers": {"base": 1}, "confirm": "holdout"}
        result = guha.mine(frame, attributes={"*": {"cut_points": 5}}, **task)
        return set(result.to_polars()["antecedent"])

    values = np.arange(200.0)
    held_out = np.isin(values, np.random.default_rng(1).choice(200, 100, replace=False, shuffle=False))
    assert labels(values) == labels(values + 1000 * held_out) != labels(values + 1000 * ~held_out)
