"""Times reading CSV files of a million rows against polars' own time: python -m benchmarks.reading"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from guha.data.catalog import Catalog
from guha.data.table import load_table

MARK = 1.5


def tables(rows: int) -> Iterator[tuple[str, pl.DataFrame]]:
    random = np.random.default_rng(1)

    def labels(count: int) -> pl.Series:
        return pl.Series([f"answer {index}" for index in range(count)]).gather(
            random.integers(count, size=rows)
        )

    def with_gaps(series: pl.Series) -> pl.Series:
        return series.scatter(np.flatnonzero(random.random(rows) < 0.05), None)

    survey = pl.DataFrame(
        {f"choice{index}": labels(3 + 2 * index) for index in range(6)}
        | {f"score{index}": pl.Series(random.integers(1, 8, rows)) for index in range(5)}
        | {"age": pl.Series(random.integers(18, 90, rows))}
        | {f"amount{index}": pl.Series(random.lognormal(5, 1, rows).round(2)) for index in range(3)}
    )
    yield "survey", survey
    yield "survey with gaps", pl.DataFrame([with_gaps(column.clone()) for column in survey])
    yield "labels", pl.DataFrame({f"q{index}": labels(2 + 3 * index) for index in range(12)})
    yield "flags", pl.DataFrame({f"item{index}": random.integers(2, size=rows) for index in range(15)})


def best_times(works: list[Callable[[], object]], repeats: int) -> list[float]:
    """The least time of each. They take turns, so that a busy moment hits all alike."""
    times = np.empty((repeats, len(works)))
    for repeat, index in np.ndindex(times.shape):
        start = time.perf_counter()
        works[index]()
        times[repeat, index] = time.perf_counter() - start
    return list(times.min(axis=0))


def make_strings(path: Path) -> None:
    catalog = Catalog(load_table(path), {})
    catalog.attributes(catalog.names)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    print(f"{'table':<28}{'polars':>9}{'guha':>9}{'ratio':>7}{'up to bit strings':>19}")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, frame in tables(options.rows):
            frame.write_csv(path)
            works = [partial(read, path) for read in (pl.read_csv, load_table, make_strings)]
            theirs, ours, whole = best_times(list(works), options.repeats)
            ratios.append(ours / theirs)
            print(f"{name:<28}{theirs:>8.3f}s{ours:>8.3f}s{ratios[-1]:>7.2f}{whole:>18.3f}s", flush=True)
    met = max(ratios) <= MARK
    print(f"The mark of {MARK} times is {'met' if met else 'missed'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
