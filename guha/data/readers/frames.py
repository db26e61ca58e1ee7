"""polars, pandas and Arrow tables in memory, and Parquet files."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from guha.data.bits import code_type
from guha.data.coded import Cells, Coded
from guha.data.source import Source, is_numeric_type, nameless
from guha.errors import DataError
from guha.task.data import DataSpec


def read_frame(frame: Any) -> Source:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return Source.of(frame.columns, frame.get_columns())
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _read_pandas(frame)
    if hasattr(frame, "column_names") and hasattr(frame, "__arrow_c_stream__"):
        return Source.of(frame.column_names, [_from_arrow(column) for column in frame.columns])
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        return read_frame(pl.DataFrame(frame))
    raise DataError(f"Expected a path, or a polars, pandas or Arrow table, but got {type(frame).__name__}.")


def _read_pandas(frame: Any) -> Source:
    columns = [series for _, series in frame.items()]
    header = [
        " ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns.tolist()
    ]
    numeric = [series.dtype.kind in "biuf" for series in columns]

    def fetch(positions: Sequence[int]) -> list[Cells]:
        return [_from_pandas(columns[position]) for position in positions]

    return Source(header, len(frame), fetch, numeric)


def _from_pandas(series: Any) -> Cells:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufO":
        return np.asarray(series.values)
    array = series.array
    if getattr(dtype, "storage", None) == "pyarrow":
        return _from_arrow(array.__arrow_array__())
    if dtype.name == "category":  # a missing cell has the code -1
        codes = array.codes.astype(code_type(len(dtype.categories) + 1)) + 1
        return Coded(codes, [None, *dtype.categories], bool(dtype.ordered))
    if dtype.kind == "M":
        return pl.Series(array.tz_localize(None).to_numpy("datetime64[us]"))
    if dtype.kind not in "biuf":
        return np.asarray(array, object)
    if hasattr(array, "sp_values"):
        return np.asarray(array)
    return pl.Series(array.to_numpy(dtype.numpy_dtype, na_value=0)).scatter(array.isna().nonzero()[0], None)


def _from_arrow(column: Any) -> pl.Series:
    series = nameless(pl.Series(column))
    if getattr(column.type, "ordered", False) and len(column):
        whole = column.combine_chunks() if hasattr(column, "combine_chunks") else column
        return series.cast(pl.String).cast(pl.Enum(pl.Series(whole.dictionary).cast(pl.String)))
    return series


def read_parquet(path: Path, _spec: DataSpec) -> Source:
    """Columns stay on disk until they are needed, so the whole table is never in memory."""

    def collect(*columns: pl.Expr) -> pl.DataFrame:
        try:
            return scan.select(columns).collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise DataError(f"{path.name} cannot be read as Parquet: {str(error).splitlines()[0]}") from None

    def fetch(positions: Sequence[int]) -> list[pl.Series]:
        return list(map(in_order, collect(pl.nth(positions))))

    def in_order(series: pl.Series) -> pl.Series:
        """Only pyarrow reads the order that pandas and R store with a categorical."""
        if series.dtype != pl.Categorical or not find_spec("pyarrow"):
            return nameless(series)
        from pyarrow.parquet import ParquetFile

        with ParquetFile(path) as file:
            return _from_arrow(file.read([series.name]).column(series.name))

    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    height = collect(pl.len()).item()
    schema = scan.collect_schema()
    numeric = [is_numeric_type(dtype) for dtype in schema.dtypes()]
    pandas_index = {position for position, name in enumerate(schema) if name.startswith("__index_level_")}
    return Source(schema.names(), height, fetch, numeric, left_out=pandas_index)
