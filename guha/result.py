"""What `mine` and `run` return."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from guha.export.files import FilePath, write
from guha.rules.findings import Findings


class Result:
    def __init__(self, findings: Findings, inputs: Iterable[Path] = ()) -> None:
        self.findings = findings
        self._inputs = tuple(inputs)

    def __len__(self) -> int:
        return len(self.findings.rules)

    def to_polars(self) -> pl.DataFrame:
        return self.findings.rules.to_polars()

    def write(self, path: FilePath) -> None:
        write(self.findings, path, self._inputs)
