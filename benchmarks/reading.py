"""How quickly tables become bit strings, and in how much memory: python -m benchmarks.reading [TASK.yaml ...]

With task files, it times their tables from polars and pandas frames. Without, it measures generated
tables: CSV files against polars' own time, wide baskets, a basket on each line, and a long Parquet file.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import guha
from benchmarks.cases import Case
from benchmarks.measuring import apart, best_time, peak_megabytes
from guha.data.catalog import Catalog
from guha.data.loading import load_table
from guha.engine.matrix import BitMatrix
from guha.engine.pooling import Supply
from guha.language.resolve import resolve_cedent
from guha.language.roles import SUCCEDENT
from guha.task.cedents import CedentSpec
from guha.task.data import DataSpec

CSV_ROWS, CSV_MARK = 1_000_000, 1.5
PARQUET_ROWS, PARQUET_MARK_MEGABYTES = 10_000_000, 2000
BASKETS, ITEMS, PURCHASES = 100_000, 5_000, 1_000_000
LISTED_BASKETS, BASKET_SIZE, LISTED_MARK, LISTED_MARK_MEGABYTES = 1_000_000, 10, 2, 1000


def encode(table: Any, **data: Any) -> int:
    """Do what the pattern `*` does, and give the size of the strings in bytes."""
    catalog = Catalog(load_table(table, DataSpec(**data)), {})
    space = resolve_cedent(CedentSpec.model_validate("*"), catalog, SUCCEDENT)
    supply = Supply(partial(catalog.families.rows_of, catalog.table), catalog.share)
    alike = [run.attributes for run in space.runs]
    strings = BitMatrix(alike, catalog.bit_strings, catalog.table.height, "complete", supply=supply).strings
    return strings.bits.nbytes + strings.rows.nbytes


def time_frames(tasks: list[Path]) -> None:
    print(f"{'from a frame':<28}{'polars':>11}{'pandas':>11}")
    for case in map(Case.read, tasks):
        works = [partial(encode, case.frame(library)) for library in ("polars", "pandas")]
        print(f"{case.name:<28}" + "".join(f"{best_time(work, 25)[0] * 1000:>8.1f} ms" for work in works))


def answers(random: np.random.Generator, choices: int, rows: int) -> pl.Series:
    labels = pl.Series([f"answer {index}" for index in range(choices)])
    return labels.gather(random.integers(choices, size=rows))


def survey(random: np.random.Generator, rows: int, scores: int = 5) -> pl.DataFrame:
    return pl.DataFrame(
        {f"choice{index}": answers(random, 3 + 2 * index, rows) for index in range(6)}
        | {f"score{index}": pl.Series(random.integers(1, 8, rows)) for index in range(scores)}
        | {"age": pl.Series(random.integers(18, 90, rows))}
        | {f"amount{index}": pl.Series(random.lognormal(5, 1, rows).round(2)) for index in range(3)}
    )


def csv_tables(rows: int) -> Iterator[tuple[str, pl.DataFrame]]:
    random = np.random.default_rng(1)
    yield "survey", survey(random, rows)
    gaps = [
        column.scatter(np.flatnonzero(random.random(rows) < 0.05), None) for column in survey(random, rows)
    ]
    yield "survey with gaps", pl.DataFrame(gaps)
    yield "labels", pl.DataFrame({f"q{index}": answers(random, 2 + 3 * index, rows) for index in range(12)})
    yield "flags", pl.DataFrame({f"item{index}": random.integers(2, size=rows) for index in range(15)})


def time_csv(path: Path) -> bool:
    print(f"{f'CSV, {CSV_ROWS:,} rows':<28}{'polars':>9}{'guha':>9}{'ratio':>7}{'up to bit strings':>19}")
    ratios = []
    for name, frame in csv_tables(CSV_ROWS):
        frame.write_csv(path)
        theirs, ours, whole = (
            best_time(partial(read, path))[0] for read in (pl.read_csv, load_table, encode)
        )
        ratios.append(ours / theirs)
        print(f"{name:<28}{theirs:>8.3f}s{ours:>8.3f}s{ratios[-1]:>7.2f}{whole:>18.3f}s", flush=True)
    return max(ratios) <= CSV_MARK


def baskets(form: str) -> tuple[Any, dict[str, str]]:
    """The table, and its keys of `data`."""
    import pandas as pd
    from scipy.sparse import csc_array

    random = np.random.default_rng(1)
    rows, items = (
        random.integers(BASKETS, size=PURCHASES),
        (random.random(PURCHASES) ** 2 * ITEMS).astype(int),
    )
    if form == "long":
        return pl.DataFrame({"basket": rows, "item": items.astype(str)}), {"basket": "basket", "item": "item"}
    flags = csc_array((np.ones(PURCHASES, np.bool_), (rows, items)))
    if form == "pandas, sparse":
        return pd.DataFrame.sparse.from_spmatrix(flags), {}
    dense = np.full(flags.shape, False, order="F")
    dense[rows, items] = True
    return pd.DataFrame(dense, copy=False), {}


def measure_baskets(form: str) -> tuple[float, float, float]:
    table, data = baskets(form)
    before = peak_megabytes()
    seconds, size = best_time(partial(encode, table, **data), 3)
    return seconds, peak_megabytes() - before, size / 1e6


def time_baskets() -> None:
    print(f"{f'{BASKETS:,} baskets, {ITEMS:,} items':<30}{'time':>7}{'added peak':>13}{'bit strings':>13}")
    for form in ("pandas, dense", "pandas, sparse", "long"):
        seconds, added, size = apart(measure_baskets, form)
        print(f"{form:<28}{seconds:>8.3f}s{added:>10.0f} MB{size:>10.0f} MB", flush=True)


def write_listed(path: Path, count: int) -> None:
    random, names = np.random.default_rng(1), pl.Series([f"item{index}" for index in range(1000)])
    places = (names.gather((random.random(count) ** 2 * len(names)).astype(int)) for _ in range(BASKET_SIZE))
    pl.DataFrame(dict(zip(map(str, range(BASKET_SIZE)), places, strict=True))).write_csv(
        path, include_header=False
    )


def measure_listed(path: Path) -> tuple[float, float, float, float]:
    whole, _ = best_time(partial(encode, path, basket_per_line=True), 1)
    peak = peak_megabytes()
    ours, _ = best_time(partial(load_table, path, DataSpec(basket_per_line=True)), 3)
    theirs, _ = best_time(partial(pl.read_csv, path, has_header=False), 3)
    return theirs, ours, whole, peak


def time_listed(path: Path, count: int = LISTED_BASKETS) -> dict[str, bool]:
    apart(write_listed, path, count)
    theirs, ours, whole, peak = apart(measure_listed, path)
    print(
        f"{count:,} lines of {BASKET_SIZE} items: polars {theirs:.3f} s, guha {ours:.3f} s, ratio "
        f"{ours / theirs:.2f}; up to bit strings {whole:.3f} s and {peak:,.0f} MB"
    )
    return {
        f"Lines of baskets in {LISTED_MARK} times polars' time": ours <= LISTED_MARK * theirs,
        f"Lines of baskets in {LISTED_MARK_MEGABYTES:,} MB": peak <= LISTED_MARK_MEGABYTES,
    }


def write_parquet(path: Path) -> None:
    survey(np.random.default_rng(1), PARQUET_ROWS, scores=10).write_parquet(path)


def mine_parquet(path: Path) -> tuple[int, float, float]:
    began = time.perf_counter()
    antecedent = {"literals": "*", "length": 2}
    result = guha.mine(
        path, antecedent=antecedent, succedent="choice0", quantifiers={"founded_implication": 0.336}
    )
    return len(result), time.perf_counter() - began, peak_megabytes()


def time_parquet(path: Path) -> bool:
    apart(write_parquet, path)
    rules, seconds, peak = apart(mine_parquet, path)
    print(
        f"Parquet, {PARQUET_ROWS:,} rows of 20 columns: {rules:,} rules in {seconds:.1f} s and {peak:,.0f} MB"
    )
    return peak <= PARQUET_MARK_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", type=Path)
    parser.add_argument("--baskets", action="store_true", help="only the file with a basket on each line")
    options = parser.parse_args()
    if options.tasks:
        time_frames(options.tasks)
        return 0
    # Memory is measured first, because a new process starts with the peak of its parent.
    with tempfile.TemporaryDirectory() as folder:
        marks = time_listed(Path(folder, "baskets.csv"))
        if not options.baskets:
            time_baskets()
            marks[f"Parquet in {PARQUET_MARK_MEGABYTES:,} MB"] = time_parquet(Path(folder, "table.parquet"))
            marks[f"CSV in {CSV_MARK} times polars' time"] = time_csv(Path(folder, "table.csv"))
    for mark, is_met in marks.items():
        print(f"{mark}: {'met' if is_met else 'missed'}")
    return 0 if all(marks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
