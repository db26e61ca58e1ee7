"""Which reader a file gets."""

from collections.abc import Collection
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from guha.data.readers.excel import read_excel
from guha.data.readers.frames import read_parquet
from guha.data.readers.labelled import read_labelled
from guha.data.readers.text import read_text
from guha.data.source import Source
from guha.errors import DataError, TaskError
from guha.task.data import DataSpec

_SKIPPING = ("skip_rows", "skip_after_header", "skip_footer")
_FORMAT_KEYS = ("separator", "encoding", "sheet", *_SKIPPING)
_TEXT = (read_text, ("separator", "encoding", *_SKIPPING))
# For each extension, its reader and those of the format keys that the reader obeys.
_READERS = {
    **dict.fromkeys((".parquet", ".pq"), (read_parquet, ())),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (read_excel, ("sheet", *_SKIPPING))),
    **dict.fromkeys((".sav", ".zsav", ".dta"), (read_labelled, ("encoding",))),
}
_UNREAD = {".zip", ".bz2", ".xz", ".7z", ".json", ".rds", ".rdata", ".sas7bdat", ".db", ".sqlite", ".sqlite3"}


def refuse_format_keys(spec: DataSpec, source: str, obeyed: Collection[str] = ()) -> None:
    for key in _FORMAT_KEYS:
        if getattr(spec, key) is not None and key not in obeyed:
            raise TaskError(f"`{key}` does not apply to {source}. Remove it.", at=("data", key))


def read_file(path: Path, spec: DataSpec) -> Source:
    try:
        if not path.is_file():
            raise DataError(_absence(path), at=("data", "path"))
        if not path.stat().st_size:
            raise DataError(f"{path.name} is empty.")
        if path.suffix.lower() in _UNREAD:
            raise DataError(
                f"{path.name} is not CSV, Parquet, Excel, SPSS or Stata. Save it as one of these or, if it "
                "is a database, give `database` and `query`.",
                at=("data", "path"),
            )
        reader, obeyed = _READERS.get(path.suffix.lower(), _TEXT)
        refuse_format_keys(spec, f"a file like {path.name}", obeyed)
        return reader(path, spec)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror or error}.", at=("data", "path")) from None


def _absence(path: Path) -> str:
    if {"http:", "https:"} & set(path.parts):
        return "A table is never fetched from the web. Download it, and give the path of the file."
    if path.is_dir():
        return f"{path.resolve()} is a folder. Name the file with the table."
    with suppress(OSError):
        names = {each.name.casefold(): each.name for each in path.parent.iterdir()}
        stems = {Path(folded).stem: name for folded, name in names.items() if Path(name).suffix != ".yaml"}
        for nearest in get_close_matches(path.name.casefold(), stems | names, n=1, cutoff=0.8):
            return f"There is no file {path}. Did you mean {(stems | names)[nearest]!r}?"
    return f"There is no file {path}. In a task file, paths start from that file's folder."
