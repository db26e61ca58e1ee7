"""What `mine` and `run` return."""

import polars as pl

from guha.rules.findings import Findings


class Result:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings

    def __len__(self) -> int:
        return len(self.findings.rules)

    def to_polars(self) -> pl.DataFrame:
        return self.findings.rules.to_polars()
