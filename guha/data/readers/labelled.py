"""SPSS, Stata and SAS files, with their labels. The codes that they declare missing arrive as missing."""

import re
import struct
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from guha.data.readers.extras import import_extra
from guha.data.source import Source
from guha.errors import DataError
from guha.task.attributes import Level
from guha.task.data import DataSpec

# For each extension, its program and pyreadstat's function.
LABELLED_FORMATS = {
    ".sav": ("an SPSS", "read_sav"),
    ".zsav": ("an SPSS", "read_sav"),
    ".por": ("an SPSS", "read_por"),
    ".dta": ("a Stata", "read_dta"),
    ".xpt": ("a SAS", "read_xport"),
    ".sas7bdat": ("a SAS", "read_sas7bdat"),
}
_SPSS_EPOCH, _STATA_EPOCH = datetime(1582, 10, 14), datetime(1960, 1, 1)
_SPSS_MOMENT = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
_SPSS_DURATION = re.compile(r"[DM]?TIME[\d.]*")
_STATA_MOMENT = re.compile(r"%-?(?:t([cCdwmqh])|d)")
_SAS_MOMENT = re.compile(r"(DATETIME|DATEAMPM|MDYAMPM|NLDATM\w*|DT\w+|(IS|[BE])8601D[TNZX])[\d.]*")
_SAS_DATE = re.compile(
    r"(NL)?DATE\w*|(DDMMYY|MMDDYY|YYMM|MMYY|YYQ|YYMON|MONYY|WEEKDAT|WORDDAT|JULIAN|YEAR|(IS|[BE])8601DA)\w*"
)
_SAS_DURATION = re.compile(r"(TIME|TIMEAMPM|TOD|HHMM|MMSS|(IS|[BE])8601TM)[\d.]*")
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_DAY = 86_400


def read_labelled(path: Path, spec: DataSpec) -> Source:
    pyreadstat = import_extra("pyreadstat", "spss", "SPSS, Stata and SAS files")
    program, function = LABELLED_FORMATS[path.suffix.lower()]
    # Its own conversion wraps durations at 24 hours, and passes over Stata's monthly and quarterly dates.
    options = {"disable_datetime_conversion": True} | ({"encoding": spec.encoding} if spec.encoding else {})
    try:
        frame, about = getattr(pyreadstat, function)(path, output_format="polars", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DataError(
            f"{path.name} cannot be read as {program} file: {error}. If the fault is in its "
            "characters, set `encoding` under `data`."
        ) from None
    is_sas = program == "a SAS"
    columns = [(_in_sas_format if is_sas else _in_its_format)(column, about) for column in frame]
    labels = about.variable_value_labels
    levels: dict[int, Level] = {
        position: "nominal"
        for position, column in enumerate(columns)
        if about.variable_measure.get(column.name) == "nominal" and _holds_codes(column)
    }
    return replace(
        Source.of(frame.columns, columns),
        value_labels={
            position: labels[name] for position, name in enumerate(frame.columns) if name in labels
        },
        levels=levels,
        weight=_weight_variable(path, about.variable_storage_width) if function == "read_sav" else None,
        titles={position: label for position, label in enumerate(about.column_labels) if label},
    )


def _in_its_format(column: pl.Series, about: Any) -> pl.Series:
    if not column.dtype.is_numeric():
        return column
    form = about.original_variable_types[column.name] or ""
    if _SPSS_DURATION.fullmatch(form):
        return _durations(column)
    if _SPSS_MOMENT.fullmatch(form):
        return _SPSS_EPOCH + _durations(column)
    if stata := _STATA_MOMENT.match(form):
        return _stata_moments(column.cast(pl.Float64), stata[1] or "d")
    # Stata's single-precision numbers arrive widened, 0.1 as 0.10000000149.
    return column.cast(pl.Float32) if about.readstat_variable_types[column.name] == "float" else column


def _in_sas_format(column: pl.Series, about: Any) -> pl.Series:
    """SAS counts days or seconds from the same day as Stata."""
    form = (about.original_variable_types[column.name] or "").upper() if column.dtype.is_numeric() else ""
    if _SAS_DURATION.fullmatch(form):
        return _durations(column)
    if _SAS_MOMENT.fullmatch(form):
        return _STATA_EPOCH + _durations(column)
    return _STATA_EPOCH + _durations(column * _DAY) if _SAS_DATE.match(form) else column


def _durations(seconds: pl.Series) -> pl.Series:
    return (seconds.cast(pl.Float64) * 1000).round().cast(pl.Int64, strict=False).cast(pl.Duration("ms"))


def _stata_moments(steps: pl.Series, unit: str) -> pl.Series:
    """Stata counts steps since 1960. A week, a month or a quarter becomes its first day."""
    if unit in "cCd":
        return _STATA_EPOCH + _durations(steps * _DAY if unit == "d" else steps / 1000)
    # Each year begins with a new week, and has 52.
    months, days = (
        (steps // 52 * 12, steps % 52 * 7) if unit == "w" else (steps * _STATA_MONTHS[unit], steps * 0)
    )
    offsets = months.cast(pl.Int64).cast(pl.String) + "mo"
    starts = pl.select(pl.lit(_STATA_EPOCH).dt.offset_by(pl.lit(offsets)).alias(steps.name)).to_series()
    return starts + _durations(days * _DAY)


def _holds_codes(column: pl.Series) -> bool:
    """SPSS guesses at levels too, and a column of fractions or of dates is not nominal."""
    return column.dtype.is_numeric() and bool((column == column.round()).all())


def _weight_variable(path: Path, widths: Mapping[str, int]) -> str | None:
    """pyreadstat does not report it. The header gives its place, from 1, among the 8-byte slots of a case."""
    with path.open("rb") as file:
        header = file.read(80)
    byte_order = "<" if header[64] else ">"  # the first field after the product's name holds a 2 or a 3
    [place], slot = struct.unpack_from(f"{byte_order}i", header, 76), 1
    for name, width in widths.items():
        if slot == place:
            return name
        # A text of more than 255 bytes is stored in pieces of 32 slots, each of which counts for 252.
        pieces = (width - 1) // 252 if width > 255 else 0
        slot += 32 * pieces + -(-(width - 252 * pieces) // 8)
    return None
