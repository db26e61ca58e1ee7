"""A task file as the benchmarks see it: a table, and the keywords of `guha.mine`."""

from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import yaml


class Case(NamedTuple):
    name: str
    table: Path
    task: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Case":
        task = yaml.safe_load(path.read_bytes())
        data = task.pop("data")
        data = data if isinstance(data, dict) else {"path": data}
        table = path.parent / data.pop("path")
        return cls(path.stem, table, task | ({"data": data} if data else {}))

    def frame(self, library: str = "polars") -> Any:
        frame = pl.read_parquet(self.table) if self.table.suffix == ".parquet" else pl.read_csv(self.table)
        return frame.to_pandas() if library == "pandas" else frame
