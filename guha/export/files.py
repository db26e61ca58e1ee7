"""Where a result may be written, and writing it in one step."""

import os
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from guha.errors import OutputError
from guha.export.drafts import replacing
from guha.task.common import Task
from guha.task.data import SQLITE_PREFIX
from guha.task.schema import RulesTask

if TYPE_CHECKING:
    from guha.rules.findings import Findings

FilePath = str | PathLike[str]

# Each writer takes the findings and a binary file, and is imported only when it is used.
_WRITERS = {
    ".csv": ("guha.export.flat", "write_csv"),
    ".json": ("guha.export.stored", "write_json"),
    ".parquet": ("guha.export.flat", "write_parquet"),
    ".xlsx": ("guha.export.workbook", "write_workbook"),
    ".html": ("guha.report.page", "write_page"),
    ".docx": ("guha.export.document", "write_document"),
    ".svg": ("guha.report.pictures", "write_svg"),
    ".png": ("guha.report.pictures", "write_png"),
    ".pdf": ("guha.report.pictures", "write_pdf"),
}


def inputs_of(task: Task, folder: Path, *others: object) -> tuple[Path, ...]:
    """The files that a run reads: the task's table or database, and those of `others` that are paths."""
    paths = [Path(other) for other in others if isinstance(other, str | PathLike)]
    if task.data and task.data.path:
        paths.append(folder / Path(task.data.path).expanduser())
    if task.data and task.data.database and task.data.database.startswith(SQLITE_PREFIX):
        paths.append(folder / Path(task.data.database.removeprefix(SQLITE_PREFIX)).expanduser())
    if isinstance(task, RulesTask) and isinstance(task.rules, str):
        paths.append(folder / Path(task.rules).expanduser())
    return tuple(path.expanduser().absolute() for path in paths)


def check_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse a path that `write` would refuse, so that no search is wasted on it."""
    if fault := _fault(Path(path).expanduser(), inputs):
        raise OutputError(f"Cannot write {path}: {fault}.")


def write(findings: "Findings", path: FilePath, inputs: Iterable[FilePath] | None = ()) -> None:
    """Where the `inputs` are not known, as for a stored result, any file with the table's name is one."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if inputs is None:
        inputs = [folder / findings.table for folder in (Path(path).expanduser().parent, target.parent)]
    check_output(path, inputs)
    module, writer = _WRITERS[Path(path).suffix.lower()]
    try:
        with replacing(target) as file:
            getattr(import_module(module), writer)(findings, file)
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. Check that the disk has room, and that no "
            "other program has the file open."
        ) from None


def _fault(path: Path, inputs: Iterable[FilePath]) -> str | None:
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        return f"the extension chooses the format, so end the name with one of {', '.join(_WRITERS)}"
    if suffix == ".xlsx" and not find_spec("xlsxwriter"):
        return 'workbooks need xlsxwriter. In your clone of guha, run: pip install ".[excel]"'
    try:
        return _place_fault(Path(os.path.realpath(path)), inputs)
    except OSError as error:
        return f"{error.strerror}; choose another name"


def _place_fault(path: Path, inputs: Iterable[FilePath]) -> str | None:
    if any(part.is_symlink() for part in (path, *path.parents)):  # only a loop leaves one unresolved
        return "its symbolic links form a loop; choose another name"
    if not path.parent.is_dir():
        return f"there is no folder {path.parent}; create it first"
    if not os.access(path.parent, os.W_OK):
        return "its folder is read-only; choose another"
    if not path.exists():
        return None
    if any(Path(source).exists() and path.samefile(source) for source in inputs):
        return "the task reads this file, which would be lost; choose another name"
    if not path.is_file():
        return "this is a folder or a device; choose another name"
    return None if os.access(path, os.W_OK) else "the file is read-only; choose another name"
