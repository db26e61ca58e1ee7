"""polars, pandas and Arrow tables in memory, and files of Parquet, Arrow and JSON lines."""

import codecs
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.bits import code_type
from guha.data.coded import Cells, Coded, with_missing
from guha.data.readers.extras import import_extra
from guha.data.readers.lists import LISTS
from guha.data.source import LayoutError, Source, is_numeric_type, nameless
from guha.errors import DataError
from guha.task.attributes import Level
from guha.task.data import DataSpec

_MOST_SHARED_OBJECTS = 512


def read_frame(frame: Any) -> Source:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return Source.of(frame.columns, frame.get_columns())
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _read_pandas(frame)
    if hasattr(frame, "column_names") and hasattr(frame, "__arrow_c_stream__"):
        return _read_arrow(frame)
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        return read_frame(pl.DataFrame(frame))
    if isinstance(frame, list | tuple) and frame and isinstance(frame[0], LISTS):
        raise LayoutError(
            "Lists are read as baskets of items; a table must be a frame.", {"basket_per_line": True}
        )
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
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return np.asarray(series.values)
    array = series.array
    if getattr(dtype, "storage", None) == "pyarrow":
        return _from_arrow(array.__arrow_array__())
    if dtype.name == "category":  # a missing cell has the code -1
        codes = array.codes.astype(code_type(len(dtype.categories) + 1)) + 1
        return Coded(codes, [None, *dtype.categories], bool(dtype.ordered))
    if dtype.name.startswith(("period", "interval")):
        return _from_pandas(series.astype("category").cat.as_ordered())
    if dtype.kind == "m":
        return pl.Series(array.to_numpy("timedelta64[us]"))
    if dtype.kind == "M":
        return pl.Series(array.tz_localize(None).to_numpy("datetime64[us]"))
    if dtype.kind not in "biuf":
        return _from_objects(series, np.asarray(array, object))
    if hasattr(array, "sp_values"):
        return np.asarray(array)
    return pl.Series(array.to_numpy(dtype.numpy_dtype, na_value=0)).scatter(array.isna().nonzero()[0], None)


def _from_objects(series: Any, objects: NDArray[Any]) -> Cells:
    """The cells of a label are mostly one object, and addresses are far quicker to compare than text."""
    codes, distinct = type(series)(np.frombuffer(objects.tobytes(), np.intp)).factorize()
    if len(distinct) > _MOST_SHARED_OBJECTS:
        return objects
    holders = np.empty(len(distinct), np.intp)
    holders[codes] = np.arange(len(codes))
    cells = objects[holders].tolist()
    # Copies of one text become one value. Other objects stay apart, since 1, 1.0 and True are equal.
    firsts: dict[object, int] = {}
    places = [
        firsts.setdefault(cell if type(cell) is str else place, place) for place, cell in enumerate(cells)
    ]
    return Coded(codes if len(firsts) == len(cells) else np.array(places).take(codes), cells)


def _read_arrow(table: Any) -> Source:
    def fetch(positions: Sequence[int]) -> list[Cells]:
        return [_from_arrow(table.column(position)) for position in positions]

    from pyarrow import types

    numeric = [
        types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)
        for kind in table.schema.types
    ]
    index = _pandas_index(table.schema.pandas_metadata or {}, table.column_names)
    return Source(table.column_names, table.num_rows, fetch, numeric, left_out=index)


def _from_arrow(column: Any) -> Cells:
    # Periods, and the intervals of `pd.cut`, have types that only pandas knows.
    is_pandas_type = getattr(
        getattr(column.type, "value_type", column.type), "extension_name", ""
    ).startswith("pandas.")
    if hasattr(column.type, "ordered") and (column.type.ordered or is_pandas_type) and len(column):
        whole = column.combine_chunks() if hasattr(column, "combine_chunks") else column
        values = whole.dictionary.to_pandas() if is_pandas_type else whole.dictionary.to_pylist()
        return replace(with_missing(pl.Series(whole.indices), list(values)), ranked=column.type.ordered)
    if is_pandas_type:
        return _from_pandas(column.to_pandas())
    # Joining the chunks would copy the column once more.
    return nameless(cast(pl.Series, pl.from_arrow(column, rechunk=False)))


def _pandas_index(metadata: Mapping[str, Any], names: Sequence[str]) -> set[int]:
    """The positions of the columns in which pandas stored a frame's index."""
    index = metadata.get("index_columns", ())
    return {
        position for position, name in enumerate(names) if name in index or name.startswith("__index_level_")
    }


def read_ipc(path: Path, _spec: DataSpec) -> Source:
    """pyarrow, unlike polars, keeps the order of a categorical and tells which columns are an index."""
    pyarrow = import_extra("pyarrow", "arrow", "Arrow files")
    opener = pyarrow.ipc.open_stream if path.suffix.lower() == ".arrows" else pyarrow.ipc.open_file
    try:
        with pyarrow.OSFile(str(path)) as file:
            return _read_arrow(opener(file).read_all())
    except pyarrow.ArrowException as error:
        raise DataError(f"{path.name} cannot be read as Arrow IPC: {error}.") from None


def read_json_lines(path: Path, _spec: DataSpec) -> Source:
    lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")
    try:
        return read_frame(pl.read_ndjson(lines, infer_schema_length=None))
    except pl.exceptions.PolarsError as error:
        raise DataError(
            f"{path.name} cannot be read as JSON lines, an object on each line in UTF-8: "
            f"{str(error).splitlines()[0]}"
        ) from None


def read_parquet(path: Path, _spec: DataSpec) -> Source:
    """Columns stay on disk until they are needed, so the whole table is never in memory."""

    def collect(*columns: pl.Expr) -> pl.DataFrame:
        try:
            return scan.select(columns).collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise DataError(f"{path.name} cannot be read as Parquet: {str(error).splitlines()[0]}") from None

    def fetch(positions: Sequence[int]) -> list[Cells]:
        plain = [position for position in positions if position not in for_pyarrow]
        read = dict(zip(plain, map(nameless, collect(pl.nth(plain))), strict=True))
        return [
            read[position]
            if position in read
            else _read_with_pyarrow(path, names[position], dtypes[position])
            for position in positions
        ]

    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    height = collect(pl.len()).item()
    schema, metadata = scan.collect_schema(), json.loads(pl.read_parquet_metadata(path).get("pandas", "{}"))
    names, dtypes = schema.names(), schema.dtypes()
    # Only pyarrow reads the order that pandas and R store with a categorical, and pandas' own types.
    for_pyarrow = {
        position
        for position, dtype in enumerate(dtypes)
        if (dtype == pl.Categorical and find_spec("pyarrow")) or _is_pandas_type(dtype)
    }
    # An ordered categorical of numbers is stored as plain numbers.
    ordered = {
        each["field_name"] for each in metadata.get("columns", ()) if (each["metadata"] or {}).get("ordered")
    }
    levels: dict[int, Level] = {
        at: "ordinal" for at, name in enumerate(names) if name in ordered and dtypes[at].is_numeric()
    }
    numeric = list(map(is_numeric_type, dtypes))
    return Source(names, height, fetch, numeric, levels=levels, left_out=_pandas_index(metadata, names))


def _read_with_pyarrow(path: Path, name: str, dtype: pl.DataType) -> Cells:
    if _is_pandas_type(dtype):
        if not (find_spec("pandas") and find_spec("pyarrow")):
            raise DataError(f"Column {name!r} has a type of pandas' own. Run: pip install pandas pyarrow")
        import pandas as pd

        return _from_pandas(pd.read_parquet(path, columns=[name])[name])
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        return _from_arrow(file.read([name]).column(name))


def _is_pandas_type(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.Extension) and dtype.ext_name().startswith("pandas.")
