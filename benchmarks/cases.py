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
        is_parquet = self.table.suffix == ".parquet"
        if library == "polars":
            return pl.read_parquet(self.table) if is_parquet else pl.read_csv(self.table)
        import pandas as pd  # which would add to the memory of every other contender

        if is_parquet:
            return pd.read_parquet(self.table)
        return pd.read_csv(self.table, keep_default_na=False, na_values=[""])
