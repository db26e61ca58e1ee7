"""SPSS and Stata files."""

import datetime
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from guha.errors import DataError
from tests.data.helpers import categories, read

SCALE = {1: "never", 2: "often", 3: "always"}


@pytest.fixture
def spss(tmp_path):
    def spss(cells, labels=None, **options):
        path = tmp_path / ("survey.zsav" if options.get("compress") else "survey.sav")
        pyreadstat.write_sav(
            pd.DataFrame({"x": cells}), path, variable_value_labels={"x": labels or {}}, **options
        )
        return path

    return spss


@pytest.mark.parametrize("compress", [False, True])
def test_labels_order_and_missing_codes(spss, compress):
    missing = {"x": [{"lo": 8, "hi": 9}, -1]}
    cells = [3, 1, 9, 2, None, -1, 4]
    catalog = read(spss(cells, SCALE | {9: "refused"}, missing_ranges=missing, compress=compress))
    labels = ["never", "often", "always", "4"]
    assert categories(catalog, "x") == (labels, ["always", "never", None, "often", None, None, "4"])
    assert catalog.attributes(["x"])[0].ordered
    assert catalog.typed(["x"]).dtypes == [pl.Int64]


def test_codes_stored_as_text(spss):
    path = spss(["3", "1", "2", ""], {str(code): label for code, label in SCALE.items()})
    assert categories(read(path), "x") == (list(SCALE.values()), ["always", "never", "often", None])


@pytest.mark.parametrize("never", [1, "never"])
def test_a_task_names_a_value_by_its_code_or_its_label(never, spss):
    how = {"groups": {"no": never, "yes": 2}, "missing_values": "always"}
    assert categories(read(spss([1, 2, 3], SCALE), {"x": how}), "x")[1] == ["no", "yes", None]


def test_a_labelled_code_among_measurements_is_not_binned_silently(spss):
    path = spss([*range(20, 60), 999], {999: "refused"})
    with pytest.raises(DataError, match=r"missing_values: \['refused'\]"):
        categories(read(path), "x")
    assert categories(read(path, missing_values="refused"), "x")[1][-2:] == [">=52", None]


def test_dates(spss):
    path = spss([datetime.date(2024, 2, 29), None])
    assert categories(read(path, {"x": {"date_part": "month"}}), "x")[1] == ["Feb", None]


def test_stata_as_pandas_writes_it(tmp_path):
    frame = pd.DataFrame(
        {
            "how": pd.Categorical(["always", None, "never", "often"], list(SCALE.values())),
            "dose": np.array([0.1, 0.2, np.nan, 0.1], np.float32),
            "city": ["Plzeň", "", "NA", "Brno"],
        }
    )
    frame.to_stata(tmp_path / "trial.dta", write_index=False, version=118)
    catalog = read(tmp_path / "trial.dta")
    assert categories(catalog, "how") == (list(SCALE.values()), ["always", None, "never", "often"])
    assert categories(catalog, "dose")[1] == ["0.1", "0.2", None, "0.1"]
    assert categories(catalog, "city")[1] == ["Plzeň", None, "NA", "Brno"]


def test_the_lettered_missing_values_of_stata(tmp_path):
    labels = {"x": SCALE | {"a": "refused"}}
    frame = pd.DataFrame({"x": [2, "a", 1]})
    pyreadstat.write_dta(
        frame, tmp_path / "t.dta", variable_value_labels=labels, missing_user_values={"x": ["a"]}
    )
    assert categories(read(tmp_path / "t.dta"), "x")[1] == ["often", None, "never"]


def test_a_missing_library_is_named_with_its_extra(spss, monkeypatch):
    path = spss([1])
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(DataError, match=r"pyreadstat.*\[spss\]"):
        read(path)
