"""SPSS and Stata files, with their value labels. The codes that they declare missing arrive as missing."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from guha.data.readers.extras import import_extra
from guha.data.source import Source
from guha.errors import DataError
from guha.task.data import DataSpec


def read_labelled(path: Path, spec: DataSpec) -> Source:
    pyreadstat = import_extra("pyreadstat", "spss", "SPSS and Stata files")
    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    try:
        frame, about = read(path, encoding=spec.encoding, output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DataError(
            f"{path.name} cannot be read as an SPSS or Stata file: {error}. If the fault is in its "
            "characters, set `encoding` under `data`."
        ) from None
    # Stata's single-precision numbers arrive widened, 0.1 as 0.10000000149.
    singles = [name for name, kind in about.readstat_variable_types.items() if kind == "float"]
    frame = frame.cast({name: pl.Float32 for name in singles if frame.schema[name] == pl.Float64})
    labels = about.variable_value_labels
    value_labels = {position: labels[name] for position, name in enumerate(frame.columns) if name in labels}
    return replace(Source.of(frame.columns, frame.get_columns()), value_labels=value_labels)
