"""Weka's ARFF files."""

import re
from dataclasses import replace
from pathlib import Path

from guha.data.readers.extras import import_extra
from guha.data.readers.records import text_columns
from guha.data.readers.text import encoding_error
from guha.data.source import Source
from guha.errors import DataError
from guha.task.attributes import Level
from guha.task.data import DataSpec

# The library knows no dates. Declared as strings, they are read like those of any other file.
_DATE_TYPE = re.compile(
    r"""^(\s*@attribute\s+(?:'.*?'|".*?"|\S+)\s+)date\b.*""", re.IGNORECASE | re.MULTILINE
)


def read_arff(path: Path, spec: DataSpec) -> Source:
    arff = import_extra("arff", "arff", "ARFF files")
    try:
        text = path.read_text(spec.encoding or "utf-8").removeprefix("\ufeff")
        relation = arff.loads(_DATE_TYPE.sub(r"\1string", text), return_type=arff.DENSE_GEN)
        names, types = zip(*relation["attributes"], strict=True)
        columns = text_columns(relation["data"], len(names), spec.decimal)
    except UnicodeError as error:
        raise encoding_error(path.name, spec, error) from None
    except (arff.ArffException, ValueError) as error:
        # The library formats its message again when asked for it, which fails where a cell holds a %.
        cause = getattr(error, "message", None) or str(error)
        cause = cause.replace("%d", str(getattr(error, "line", "")))
        raise DataError(f"{path.name} cannot be read as ARFF: {cause}") from None
    levels: dict[int, Level] = {at: "nominal" for at, kind in enumerate(types) if isinstance(kind, list)}
    return replace(Source.of(names, columns), levels=levels)
