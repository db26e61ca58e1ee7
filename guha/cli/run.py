"""`guha run`: search, write the files, and show the best rules."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from guha import api
from guha.cli.arguments import DATA_OPTIONS, option_of
from guha.cli.streams import notice_of_compilation, output, progress_bar, tell
from guha.errors import TaskError
from guha.export import check_output, inputs_of
from guha.report.terminal import show
from guha.result import Result
from guha.task.files import read_task_file
from guha.task.schema import parse_task


def run(options: Namespace) -> None:
    # A workbook may be too small for the rules, which should not cost the other files.
    outputs = sorted(dict.fromkeys(options.outputs), key=lambda path: path.suffix.lower() == ".xlsx")
    start, inputs = _from_task_file(options) if options.target is None else _from_table(options)
    for path in outputs:
        check_output(path, inputs)
    cluster = {"scheduler": options.scheduler} if options.scheduler is not None else {}
    with notice_of_compilation():
        with progress_bar() as progress:
            result = start(plugins=options.plugins, threads=options.threads, progress=progress, **cluster)
        for notice in result.findings.notices:
            tell(f"Note: {notice}")
        # The files come first, so that a reader who closes the pipe early loses none of them.
        for path in outputs:
            result.write(path)
            tell(f"Wrote {path}.")
        show(result.findings, output())


def _from_task_file(options: Namespace) -> tuple[Callable[..., Result], list[Path]]:
    for key in (*DATA_OPTIONS, "except", "design"):
        if getattr(options, key) is not None:
            raise TaskError(f"{option_of(key)} goes with a table and --target. A task file has its own keys.")
    if options.task is None:
        raise TaskError("name a task file, or a table and a column: `guha run survey.csv --target passed`.")
    file = read_task_file(options.task)
    return partial(api.run, options.task), list(
        inputs_of(file.task, file.folder, options.task, *options.plugins)
    )


def _from_table(options: Namespace) -> tuple[Callable[..., Result], list[Path]]:
    if options.task is not None and options.task.suffix.lower() in (".yaml", ".yml"):
        raise TaskError("--target goes with a table. In a task file, write the key `target`.")
    given = {"path": options.task, **{key: getattr(options, key) for key in DATA_OPTIONS}}
    keys = {
        "data": {key: value for key, value in given.items() if value is not None},
        "target": options.target,
        "except": vars(options)["except"] or [],
        "design": options.design,
    }
    return partial(api.mine, **keys), list(inputs_of(parse_task(keys), Path(), *options.plugins))
