"""`guha run`: search, write the files, and show the best rules."""

from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guha.cli.arguments import DATA_OPTIONS, option_of
from guha.cli.keys import data_keys, errors_naming_options, naming_options
from guha.cli.streams import notice_of_compilation, output, progress_bar, tell
from guha.data.readers.ahead import reading_ahead
from guha.errors import TaskError
from guha.export import check_output, inputs_of
from guha.task.common import Task
from guha.task.data import DataSpec
from guha.task.files import read_task_file
from guha.task.schema import parse_task

if TYPE_CHECKING:
    from guha.result import Result

_WITHOUT_A_SHORT_LIST = (".csv", ".parquet")  # so these can be written while it is chosen


def run(options: Namespace) -> None:
    if options.target is None:
        _run(*_from_task_file(options), options)
        return
    with errors_naming_options():
        _run(_from_table(options), Path(), options)


def _run(task: Task, folder: Path, options: Namespace) -> None:
    inputs = inputs_of(task, folder, options.task, *options.plugins)
    for path in options.outputs:
        check_output(path, inputs)
    # The table is read while the engine is imported.
    with reading_ahead(task.data or DataSpec(), folder), notice_of_compilation():
        from guha.report.terminal import show

        result = _search(options)
        for notice in result.findings.notices:
            tell(f"Note: {notice if options.target is None else naming_options(notice)}")
        # The files come first, so that a reader who closes the pipe early loses none of them.
        _write(result, list(dict.fromkeys(options.outputs)))
        show(result.findings, output())


def _from_task_file(options: Namespace) -> tuple[Task, Path]:
    for key in (*DATA_OPTIONS, "except", "design"):
        if getattr(options, key) is not None:
            raise TaskError(f"{option_of(key)} goes with a table and --target. A task file has its own keys.")
    if options.task is None:
        raise TaskError("name a task file, or a table and a column: `guha run survey.csv --target passed`.")
    file = read_task_file(options.task)
    return file.task, file.folder


def _from_table(options: Namespace) -> Task:
    if options.task is not None and options.task.suffix.lower() in (".yaml", ".yml"):
        raise TaskError("--target goes with a table. In a task file, write the key `target`.")
    return parse_task(_keys(options))


def _keys(options: Namespace) -> dict[str, Any]:
    return {
        "data": data_keys(options, options.task),
        "target": options.target,
        "except": vars(options)["except"] or [],
        "design": options.design,
    }


def _search(options: Namespace) -> "Result":
    from guha import api

    with progress_bar() as progress:
        how = {key: getattr(options, key) for key in ("plugins", "threads", "scheduler")}
        how["progress"] = progress
        return api.run(options.task, **how) if options.target is None else api.mine(**_keys(options), **how)


def _write(result: "Result", paths: list[Path]) -> None:
    def write(path: Path) -> None:
        result.write(path)
        tell(f"Wrote {path}.")

    flat = [path for path in paths if path.suffix.lower() in _WITHOUT_A_SHORT_LIST]
    with ThreadPoolExecutor(1) as chooser:
        # The findings keep their short list. If choosing it fails here, it fails again when it is shown.
        chooser.submit(result.findings.lead)
        for path in flat:
            write(path)
    # A workbook may be too small for the rules, which should not cost the other files.
    others = [path for path in paths if path not in flat]
    for path in sorted(others, key=lambda path: path.suffix.lower() == ".xlsx"):
        write(path)
