"""Tables in memory and Parquet files, whatever the types of their columns."""

import datetime
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import guha
from guha.data import table as table_module
from guha.errors import DataError, TaskError
from tests.data.helpers import categories, everything, read, row_labels

DAY = datetime.date(2024, 2, 29)
MOMENT = datetime.datetime(2024, 2, 29, 23, 30)
LEVELS = ["low", "mid", "high"]
TEXT_FORMS = {
    "polars": lambda cells: pl.DataFrame({"x": cells}),
    "polars categorical": lambda cells: pl.DataFrame({"x": cells}, {"x": pl.Categorical}),
    "polars objects": lambda cells: pl.DataFrame({"x": pl.Series(cells, dtype=pl.Object)}),
    "polars in chunks": lambda cells: pl.concat(
        [pl.DataFrame({"x": cells})[:9], pl.DataFrame({"x": cells})[9:]]
    ),
    "pandas": lambda cells: pd.DataFrame({"x": cells}),
    "pandas objects": lambda cells: pd.DataFrame({"x": cells}, dtype=object),
    "pandas copied objects": lambda cells: pd.DataFrame({"x": cells}).astype(object),
    "pandas python strings": lambda cells: pd.DataFrame({"x": cells}, dtype="string[python]"),
    "pandas categorical": lambda cells: pd.DataFrame({"x": cells}, dtype="category"),
    "arrow": lambda cells: pa.table({"x": cells}),
}


@pytest.mark.parametrize("form", TEXT_FORMS)
@pytest.mark.parametrize(
    ("height", "values", "skew"),
    [(64, 3, 1), (40_000, 20, 9), (5000, 300, 4), (3000, 900, 1), (3000, 900, 20)],
)
def test_every_row_gets_its_own_label(form, height, values, skew):
    """Skewed columns have values that a sample misses."""
    chance = random.Random(height)
    labels = [None, *(f"label {index}" + " long" * (index % 4) for index in range(values))]
    cells = [labels[int(len(labels) * chance.random() ** skew)] for _ in range(height)]
    column = read(TEXT_FORMS[form](cells)).table.column("x")
    assert [column.written[code] or None for code in column.rows.codes()] == cells
    assert len(column.written) == len(set(cells))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"])
@pytest.mark.parametrize("ends", ["lowest", "highest", "both"])
def test_integers_at_the_ends_of_their_type(dtype, ends):
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    cells = {"lowest": [low + 1, low], "highest": [high, high - 1], "both": [high, low]}[ends] * 150
    labels, rows = categories(read(pd.DataFrame({"x": np.array(cells, dtype)})), "x")
    assert (sorted(labels), rows) == (sorted(map(str, cells[:2])), list(map(str, cells)))


@pytest.mark.parametrize(
    ("series", "rows"),
    [
        (pl.Series([True, None, False]), ["true", None, "false"]),
        (pl.Series([0.1, float("nan"), None], dtype=pl.Float32), ["0.1", None, None]),
        (pl.Series([Decimal("1.250"), Decimal("900"), None]), ["1.25", "900", None]),
        (pl.Series([DAY, None]), ["2024-02-29", None]),
        (pl.Series([MOMENT, None]), ["2024-02-29 23:30:00", None]),
        (pl.Series([datetime.time(18, 30)]), ["18:30:00"]),
        (pl.Series(["a", 1, None], dtype=pl.Object), ["a", "1", None]),
        (pl.Series([-0.0, 0.0, float("inf")]), ["0", "0", "inf"]),
        (pd.Series([True, False]), ["true", "false"]),
        (pd.Series([False, None], dtype="boolean"), ["false", None]),
        (pd.Series([3, None], dtype="Int8"), ["3", None]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), [str(2**60 + 1), None]),
        (pd.Series([0.1, None], dtype="Float32"), ["0.1", None]),
        (pd.Series([0.5, None], dtype="float16"), ["0.5", None]),
        (pd.Series([3, None], dtype="int64[pyarrow]"), ["3", None]),
        (pd.Series([True, False], dtype="Sparse[bool]"), ["true", "false"]),
        (pd.Series([0, 2, 0], dtype="Sparse[int]"), ["0", "2", "0"]),
        (pd.Series([1.5, None], dtype="Sparse[float]"), ["1.5", None]),
        (pd.Series([MOMENT, None]), ["2024-02-29 23:30:00", None]),
        (pd.Series([MOMENT]).dt.tz_localize("Asia/Tokyo"), ["2024-02-29 23:30:00"]),
        (pd.Series(pd.period_range("2024-01", periods=2, freq="M")), ["2024-01", "2024-02"]),
        (pd.Series(pd.cut([1, 7], [0, 5, 10])), ["(0, 5]", "(5, 10]"]),
        (pd.Series(["a", 1, 1.0, True, None, np.nan, pd.NA, pd.NaT]), ["a", "1", "1", "true", *[None] * 4]),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_types_of_columns(series, rows):
    assert categories(read(series.to_frame("x")), "x")[1] == rows


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"x": ["high", "low", "mid"]}, {"x": pl.Enum(LEVELS)}),
        pd.DataFrame({"x": pd.Categorical(["high", "low", "mid"], LEVELS, ordered=True)}),
        pa.table({"x": pa.DictionaryArray.from_arrays([2, 0, 1], LEVELS, ordered=True)}),
    ],
    ids=["polars", "pandas", "arrow"],
)
def test_an_ordered_categorical_keeps_its_order(frame):
    catalog = read(frame)
    assert categories(catalog, "x") == (LEVELS, ["high", "low", "mid"])
    (attribute,) = catalog.attributes(["x"])
    assert attribute.ordered
    assert row_labels(attribute, attribute.bit_strings(catalog.table.take([2, 0])), 2) == ["mid", "high"]


def test_collections_in_cells_are_refused():
    with pytest.raises(DataError, match=r"'x'.*not one plain value"):
        everything(pd.DataFrame({"x": [["tea", "jam"], ["tea"]]}))


def test_other_kinds_of_table():
    cells = {"x": ["a", None], "y": [2, 1]}
    expected = {"x": (["a"], ["a", None]), "y": (["1", "2"], ["2", "1"])}
    for table in (
        pl.LazyFrame(cells),
        pa.record_batch(cells),
        pa.table(cells).to_reader(),
        pd.DataFrame(cells, [9, 9]),
    ):
        assert everything(table) == expected


def test_mining_leaves_a_frame_as_it_was():
    cells = {"text": [" a", "b", None, "b"], "whole": [9, -1, 3, 3], "real": [2.5, None, 0.5, 9.0]}
    task = {"antecedent": "*", "succedent": "*", "quantifiers": {"base": 1}, "data": {"missing_values": 9}}
    pandas = pd.DataFrame(cells).assign(
        coded=pd.Categorical(cells["text"]), masked=pd.array([1, None, 9, 1]), flag=[True, False] * 2
    )
    before = pandas.copy(deep=True)
    assert len(guha.mine(pandas, **task))
    pd.testing.assert_frame_equal(pandas, before)
    polars = pl.DataFrame(cells)
    assert len(guha.mine(polars, **task))
    assert polars.to_dict(as_series=False) == cells


@pytest.mark.parametrize(
    ("table", "data", "error", "message"),
    [
        (pd.DataFrame([[1, 2, 3]], columns=["age", "sex", "age"]), {}, DataError, "columns 1 and 3"),
        (pl.DataFrame({"age": [1], "age ": [2]}), {}, DataError, "columns 1 and 2"),
        (pd.DataFrame({"x": []}), {}, DataError, "no rows"),
        ([1, 2], {}, DataError, "got list"),
        ([[1, 2]], {}, DataError, "`basket_per_line: true`"),
        (None, {}, TaskError, "names no table"),
        (pl.DataFrame({"x": [1]}), {"separator": ";"}, TaskError, "`separator` does not apply"),
        (pl.DataFrame({"x": [1]}), {"path": "other.csv"}, TaskError, "given twice"),
    ],
)
def test_refusals(table, data, error, message):
    with pytest.raises(error, match=message):
        read(table, **data)


def test_parquet_is_read_a_few_columns_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(table_module, "BATCH_CELLS", 4)
    path = tmp_path / "[odd] name*.parquet"
    pd.DataFrame({"^a$": ["u", None], "*": [2, 1], "c": [True, False]}, index=["p", "q"]).to_parquet(path)
    catalog = read(path)
    catalog.attributes(catalog.names)
    rows = {name: categories(catalog, name)[1] for name in catalog.names}
    assert rows == {"^a$": ["u", None], "*": ["2", "1"], "c": ["true", "false"]}


def test_parquet_keeps_the_order_of_an_enum(tmp_path):
    pl.DataFrame({"x": LEVELS[::-1]}, {"x": pl.Enum(LEVELS)}).write_parquet(tmp_path / "t.parquet")
    assert categories(read(tmp_path / "t.parquet"), "x")[0] == LEVELS


def test_parquet_keeps_the_order_of_a_pandas_categorical(tmp_path):
    cells = [*LEVELS[::-1], None, LEVELS[1]]
    columns = {"a.b": pd.Categorical(cells, LEVELS, ordered=True), "plain": pd.Categorical(cells, LEVELS)}
    pd.DataFrame(columns).to_parquet(tmp_path / "t.parquet", row_group_size=2)
    catalog = read(tmp_path / "t.parquet")
    assert categories(catalog, "a.b") == (LEVELS, cells)
    assert categories(catalog, "plain") == (sorted(LEVELS), cells)
