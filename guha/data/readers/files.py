"""Which reader a file gets."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

from guha.data.readers.archives import ARCHIVES, unpack
from guha.data.readers.arff import read_arff
from guha.data.readers.excel import read_excel
from guha.data.readers.frames import read_ipc, read_json_lines, read_parquet
from guha.data.readers.labelled import LABELLED_FORMATS, read_labelled
from guha.data.readers.text import read_text
from guha.data.source import Source
from guha.errors import DataError, TaskError
from guha.task.data import DataSpec

_ROW_KEYS = ("header", "skip_rows", "skip_after_header", "skip_footer")
FORMAT_KEYS = ("separator", "encoding", "sheet", *_ROW_KEYS)
_TEXT_KEYS = ("separator", "encoding", *_ROW_KEYS)
# For each extension but those of delimited text, its reader and the format keys that the reader obeys.
_READERS: dict[str, tuple[Callable[[Path, DataSpec], Source], tuple[str, ...]]] = {
    **dict.fromkeys((".parquet", ".pq"), (read_parquet, ())),
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), (read_ipc, ())),
    **dict.fromkeys((".jsonl", ".ndjson"), (read_json_lines, ())),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (read_excel, ("sheet", *_ROW_KEYS))),
    **dict.fromkeys(LABELLED_FORMATS, (read_labelled, ("encoding",))),
    ".por": (read_labelled, ()),
    ".arff": (read_arff, ("encoding",)),
}
_SAVE = "Save the table as CSV, Parquet or a workbook"
# What the other known extensions are, and what to do about each.
_UNREAD = {
    extension: (name, remedy)
    for extensions, name, remedy in (
        (".bz2 .xz .7z .rar .tar .tgz .zst .lz4", "an archive other than zip or gzip", "Unpack it"),
        (".db .sqlite .sqlite3", "a SQLite database", "Give `database` and `query`"),
        (".json", "JSON", "Save the table as JSON lines (.jsonl), a record on each line, or as CSV"),
        (".rds .rdata .rda .fst .qs", "R's own format", _SAVE),
        (".pkl .pickle", "a Python pickle", _SAVE),
        (".npy .npz", "a NumPy array", _SAVE),
        (".mat", "a MATLAB file", _SAVE),
        (".h5 .hdf5 .nc", "HDF5 or NetCDF", _SAVE),
        (".mdb .accdb", "an Access database", _SAVE),
        (".duckdb", "a DuckDB database", _SAVE),
        (".dbf", "a dBase table", _SAVE),
        (".orc .avro", "ORC or Avro", _SAVE),
        (".numbers", "a Numbers document", _SAVE),
        (".jmp .omv .jasp .mtw .mpx", "a file of JMP, jamovi, JASP or Minitab", _SAVE),
        (".sas7bcat .spv", "a SAS catalog or SPSS output, without cases", "Name the data file"),
        (".xml .html .htm", "XML or HTML", _SAVE),
        (".pdf .doc .docx .odt .rtf", "a document", _SAVE),
    )
    for extension in extensions.split()
}


def refuse_format_keys(spec: DataSpec, source: str, obeyed: Collection[str] = ()) -> None:
    for key in FORMAT_KEYS:
        if getattr(spec, key) is not None and key not in obeyed:
            raise TaskError(f"`{key}` does not apply to {source}. Remove it.", at=("data", key))


def read_file(path: Path, spec: DataSpec) -> Source:
    try:
        if not path.is_file():
            raise DataError(_absence(path), at=("data", "path"))
        if not path.stat().st_size:
            raise DataError(f"{path.name} is empty.")
        if path.suffix.lower() in ARCHIVES:
            return _read(*unpack(path), spec)
        return _read(path.name, path, spec)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror or error}.", at=("data", "path")) from None


def _read(name: str, content: Path | bytes, spec: DataSpec) -> Source:
    extension = Path(name).suffix.lower()
    if extension in ARCHIVES:
        raise DataError(f"{name} is an archive inside an archive. Unpack it.", at=("data", "path"))
    if extension in _UNREAD:
        kind, remedy = _UNREAD[extension]
        raise DataError(f"{name} is {kind}, which is not read as a table. {remedy}.", at=("data", "path"))
    reader, obeyed = _READERS.get(extension, (None, _TEXT_KEYS))
    refuse_format_keys(spec, f"a file like {name}", obeyed)
    if reader is None:
        return read_text(name, content, spec)
    if isinstance(content, Path):
        return reader(content, spec)
    with TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        source = reader(Path(folder, name), spec)
        if reader is not read_parquet:
            return source
        columns = source.fetch(range(len(source.header)))  # while the file is still there
    return replace(source, fetch=lambda positions: [columns[position] for position in positions])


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
