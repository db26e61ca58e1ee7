import csv
from pathlib import Path
from typing import NamedTuple

import pytest

from guha.cli import execute


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def guha(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def command(*arguments):
        try:
            status = execute([str(argument) for argument in arguments])
        except SystemExit as leaving:
            status = leaving.code
        return Outcome(status, *capsys.readouterr())

    return command


@pytest.fixture
def rules_of(guha):
    """Runs a task's lines on a table's text, and gives the rows of the CSV that it writes."""

    def run(table, task, *options):
        Path("t.csv").write_text(table, encoding="utf-8")
        Path("t.yaml").write_text(f"data: t.csv\n{task}", encoding="utf-8")
        outcome = guha("run", "t.yaml", "-o", "rules.csv", *options)
        assert outcome.status == 0, outcome.err
        with Path("rules.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return run


@pytest.fixture
def task(guha):
    """A task with one true rule, smokes(yes) → coughs(yes), whose table is (3, 1, 1, 5)."""
    rows = ["yes,yes"] * 3 + ["yes,no", "no,yes"] + ["no,no"] * 5
    Path("survey.csv").write_text("\n".join(["smokes,coughs", *rows]))
    Path("task.yaml").write_text(
        "data: survey.csv\nantecedent: smokes\nsuccedent: coughs\n"
        "quantifiers: {base: 2, above_average: 0.5}\n"
    )
    return Path("task.yaml")
