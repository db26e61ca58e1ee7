"""Evaluating given rules against mining them: python -m benchmarks.evaluation [ROWS]

The table is generated. A million rows have about 100,000 rules. Each measurement has its own process.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

import guha
from benchmarks.measuring import apart, best_time, peak_megabytes


def table(rows: int, seed: int) -> pl.DataFrame:
    """Twenty columns of four values that lean towards a trait of their row. Three of them have gaps."""
    random = np.random.default_rng(seed)
    trait = random.integers(4, size=rows, dtype=np.int8)

    def column(number: int) -> pl.Series:
        values = np.where(random.random(rows) < 0.3, trait, random.integers(4, size=rows, dtype=np.int8))
        return pl.Series(f"x{number}", values).set(pl.Series(random.random(rows) < 0.02 * (number < 3)), None)

    return pl.DataFrame([column(number) for number in range(20)])


def task(rows: int) -> dict[str, Any]:
    return {"antecedent": "*", "succedent": "*", "quantifiers": {"base": rows // 200, "lift": 1.464}}


def mining(rows: int, stored: Path) -> tuple[int, float, float]:
    frame = table(rows, seed=1)
    seconds, result = best_time(lambda: guha.mine(frame, **task(rows)), repeats=3)
    memory = peak_megabytes()
    result.write(stored)
    return len(result), seconds, memory


def evaluating(rows: int, stored: Path, as_text: bool) -> tuple[int, float, float]:
    frame, earlier = table(rows, seed=2), guha.load(stored)
    rules = list(map(str, earlier)) if as_text else earlier
    seconds, result = best_time(lambda: guha.evaluate(frame, rules), repeats=3)
    return len(result), seconds, peak_megabytes()


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with TemporaryDirectory() as folder:
        stored = Path(folder, "rules.json")
        measured = {
            "mine": apart(mining, rows, stored),
            "evaluate a result": apart(evaluating, rows, stored, False),
            "evaluate texts": apart(evaluating, rows, stored, True),
        }
    for name, figures in measured.items():
        print("{:18} {:,} rules  {:.2f} s  {:.0f} MB".format(name, *figures or ()))


if __name__ == "__main__":
    main()
