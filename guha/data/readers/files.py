"""Which reader a file gets."""

from pathlib import Path

import polars as pl

from guha.data.readers.frames import read_parquet
from guha.data.source import Source
from guha.task.data import DataSpec


def read_file(path: Path, spec: DataSpec) -> Source:
    if path.suffix == ".parquet":
        return read_parquet(path)
    import gzip

    data = path.read_bytes()
    data = gzip.decompress(data) if path.suffix == ".gz" else data
    data = data.decode(spec.encoding).encode() if spec.encoding else data
    separator = spec.separator or max(",;\t", key=lambda mark: data.partition(b"\n")[0].count(mark.encode()))
    frame = pl.read_csv(data, separator=separator, infer_schema=False)
    return Source.of(frame.columns, frame.get_columns())
