"""`guha run`: search, write the files, and show the best rules."""

from argparse import Namespace

from guha import api
from guha.cli.streams import notice_of_compilation, output, progress_bar, tell
from guha.export import check_output, inputs_of
from guha.report.terminal import show
from guha.task.files import read_task_file


def run(options: Namespace) -> None:
    # A workbook may be too small for the rules, which should not cost the other files.
    outputs = sorted(dict.fromkeys(options.outputs), key=lambda path: path.suffix.lower() == ".xlsx")
    if outputs:
        file = read_task_file(options.task)
        inputs = inputs_of(file.task, file.folder, options.task, *options.plugins)
        for path in outputs:
            check_output(path, inputs)
    cluster = {"scheduler": options.scheduler} if options.scheduler is not None else {}
    with notice_of_compilation():
        with progress_bar() as progress:
            result = api.run(
                options.task, plugins=options.plugins, threads=options.threads, progress=progress, **cluster
            )
        for notice in result.findings.notices:
            tell(f"Note: {notice}")
        # The files come first, so that a reader who closes the pipe early loses none of them.
        for path in outputs:
            result.write(path)
            tell(f"Wrote {path}.")
        show(result.findings, output())
