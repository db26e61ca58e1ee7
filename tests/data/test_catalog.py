"""Which attributes a table offers, and how they apply to other rows."""

import json
import random

import numpy as np
import polars as pl
import pytest

from guha.data import catalog as catalog_module
from guha.data.attribute import Attribute
from guha.errors import DataError, LimitError, TaskError
from tests.data.helpers import NO_CATEGORY, categories, everything, read, row_labels


def applied(old, how, new, **data):
    """The categories of `old`, stored and loaded again, on the rows of `new`."""
    (attribute,) = read(pl.DataFrame({"x": old}), {"x": how}, **data).attributes(["x"])
    loaded = Attribute.from_json(json.loads(json.dumps(attribute.to_json(), allow_nan=False)))
    assert loaded.categories == attribute.categories
    return row_labels(loaded, loaded.bit_strings(read(pl.DataFrame({"X ": new}), **data).table), len(new))


def test_declared_attributes_take_the_place_of_their_column():
    frame = pl.DataFrame({"id": [1, 2], "Age": [20, 70], "sex": ["F", "M"]})
    catalog = read(frame, {"old": {"column": "age", "breaks": 65}, "years": {"column": " AGE"}})
    assert catalog.names == ["id", "old", "years", "sex"]
    assert categories(catalog, "old")[1] == ["<65", ">=65"]
    assert categories(catalog, "years")[1] == ["20", "70"]


def test_a_mistyped_column_gets_a_suggestion():
    with pytest.raises(TaskError, match=r"attributes\.incom: .*Did you mean 'income'"):
        read(pl.DataFrame({"income": [1]}), {"incom": {}})


def test_a_faulty_column_matters_only_when_it_is_used():
    catalog = read(pl.DataFrame({"good": ["a", "b"], "bad": ["a", "A"]}))
    assert categories(catalog, "good")[1] == ["a", "b"]
    with pytest.raises(DataError, match="letter case"):
        catalog.attributes(["bad"])


def test_equal_labels_of_different_columns_stay_apart():
    seen = everything(pl.DataFrame({"q1": ["yes", "no", "no"], "q2": ["no", "yes", "no"]}))
    assert (seen["q1"][1], seen["q2"][1]) == (["yes", "no", "no"], ["no", "yes", "no"])


@pytest.mark.parametrize("height", [30, 2000])
def test_identifiers_are_text_in_which_nearly_every_value_differs(height):
    rows = range(height)
    frame = pl.DataFrame(
        {
            "name": [f"P{row}" for row in rows],
            "declared": [f"P{row}" for row in rows],
            "pair": [f"P{row // 2}" for row in rows],
            "number": list(rows),
            "written": [f"{row}.5" for row in rows],
            "commas": [f"{row},5" for row in rows],
            "debts": [f"({row})" for row in rows],
        }
    )
    catalog = read(frame, {"declared": {}})
    assert catalog.identifiers(catalog.names) == {"name"}


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(catalog_module, "MIN_THREADED_ROWS", 1)
    chance = random.Random(1)
    cells = {f"c{index}": chance.choices(["1", "2", "NA"], k=99) for index in range(9)}
    catalog = read(pl.DataFrame(cells), threads=3)
    catalog.attributes(catalog.names)
    assert catalog.notices == [f"In column {name!r}, 'NA' is read as missing." for name in cells]
    for name, column in cells.items():
        assert categories(catalog, name)[1] == [None if cell == "NA" else cell for cell in column]


def test_too_many_strings_are_refused_before_they_are_made():
    catalog = read(pl.DataFrame({"x": np.arange(400_000) % 50_000}), {"x": {"each_value": True}})
    with pytest.raises(LimitError, match="2 GB"):
        catalog.attributes(["x"])


@pytest.mark.parametrize(
    ("old", "how", "new", "expected"),
    [
        ([1, 2, 3, 4], {"equifrequent": 2}, [-50, 2.5, 3, 900, None], ["<3", "<3", ">=3", ">=3", None]),
        ([1.0, float("inf")], {"equifrequent": 2}, [5.0], ["<inf"]),
        (["a", "b"], {}, ["b", "c", None], ["b", NO_CATEGORY, None]),
        (["a", "b"], {"groups": {"first": "a"}, "other": "rest"}, ["c", "a"], ["rest", "first"]),
        ([1, 2], {}, ["2.0", "NA", "3"], ["2", None, NO_CATEGORY]),
        (["1", "9+"], {}, [1.0, 9.0], ["1", NO_CATEGORY]),
        ([1, 2], {"missing_values": 999}, [999, 1], [None, "1"]),
        ([0, 1], {}, [True, False], ["1", "0"]),
        ([True, False], {}, [1, 0, 2], ["true", "false", NO_CATEGORY]),
        (["2020-01-05"], {"date_part": "year"}, ["2020-07-01", "2021-01-01"], ["2020", NO_CATEGORY]),
        (["5/1/20"], {"date_part": "month", "date_format": "%d/%m/%y"}, ["1/7/21"], ["Jul"]),
    ],
)
def test_new_rows_go_into_the_stored_categories(old, how, new, expected):
    new = pl.Series(new, strict=False)
    assert applied(old, how, new) == expected


def test_merged_letter_case_holds_for_new_rows():
    assert applied(["Yes", "Yes", "yes"], {}, ["YES"], letter_case="merge") == ["Yes"]


@pytest.mark.parametrize(
    ("old", "how", "new", "message"),
    [
        ([1, 2], {"breaks": 2}, ["1", "many"], "'many' in data row 2"),
        ([1.5, 2.0], {}, ["1,5", "2"], "decimal"),
        ([900, 1250], {}, ["900", "1.250"], "thousands"),
        (["yes", "no"], {}, ["Yes"], "letter case"),
    ],
)
def test_new_rows_in_another_spelling_are_refused(old, how, new, message):
    with pytest.raises(DataError, match=message):
        applied(old, how, new)


def test_taken_rows_keep_their_cells_and_weights():
    catalog = read(pl.DataFrame({"x": ["a", "b", None], "n": [1, 2, 3]}), weight="n")
    (attribute,) = catalog.attributes(["x"])
    taken = catalog.table.take([2, 0])
    assert row_labels(attribute, attribute.bit_strings(taken), 2) == [None, "a"]
    assert taken.frequencies.tolist() == [3, 1]


def test_typed_columns_for_the_statistics():
    frame = pl.DataFrame(
        {
            "count": ["3", "NA"],
            "size": ["1,5", "2"],
            "flag": ["TRUE", "false"],
            "city": [" Brno", ""],
            "level": pl.Series(["high", "low"], dtype=pl.Enum(["low", "high"])),
        }
    )
    typed = read(frame, decimal=",").typed(frame.columns)
    assert typed.rows() == [(3, 1.5, True, "Brno", "high"), (None, 2.0, False, None, "low")]
    assert typed.dtypes == [pl.Int64, pl.Float64, pl.Boolean, pl.String, pl.Enum(["low", "high"])]
