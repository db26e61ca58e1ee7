"""The one table in a zip or gzip file."""

import gzip
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from guha.data.cells import quoted
from guha.errors import DataError, LimitError

ARCHIVES = (".zip", ".gz")
MAX_UNPACKED_BYTES = 2 << 30
_PIECE_BYTES = 1 << 24
# What an operating system or a publisher puts beside the table.
_BESIDE = re.compile(
    r"\..*|thumbs\.db|desktop\.ini|(read_?me|licen[cs]e|codebook)\b.*|.*\.(pdf|docx?|html?|md|rtf|names)",
    re.IGNORECASE,
)


def unpack(path: Path) -> tuple[str, bytes]:
    """The table's name, without any folder, and its bytes."""
    try:
        return _unzip(path) if path.suffix.lower() == ".zip" else (path.stem, _gunzip(path))
    # zipfile raises RuntimeError for a password or a method of compression that it lacks.
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        raise DataError(f"{path.name} cannot be unpacked: {error}.") from None


def _unzip(path: Path) -> tuple[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        files = [each for each in archive.infolist() if not each.is_dir()]
        names = {each: PurePosixPath(each.filename.replace("\\", "/")).name for each in files}
        tables = [each for each in files if not _BESIDE.fullmatch(names[each])]
        if len(tables) != 1:
            held = quoted(each.filename for each in tables) or "no table"
            raise DataError(f"{path.name} holds {held}. Unpack it, and name the file with the table.")
        [table] = tables
        _check_size(path, table.file_size)
        with archive.open(table.filename) as file:
            return names[table], file.read(table.file_size + 1)


def _gunzip(path: Path) -> bytes:
    """A gzip file states its size only modulo 4 GB, so the bytes are counted as they come."""
    pieces, size = [], 0
    with gzip.open(path) as file:
        while piece := file.read(_PIECE_BYTES):
            _check_size(path, size := size + len(piece))
            pieces.append(piece)
    return b"".join(pieces)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"{path.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB. Unpack it "
            "yourself, and name the file with the table."
        )
