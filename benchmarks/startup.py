"""A small command beside a process that only starts numba and polars: python -m benchmarks.startup [TASK]"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROUNDS = 9
BARE = """
import numba, numpy, polars

@numba.njit(cache=True)
def first(values):
    return values[0]

first(numpy.ones(3))
"""


def seconds(command: list[str | Path], variables: dict[str, str]) -> tuple[float, float]:
    """On the clock, and on the processor."""
    began, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, env=variables, capture_output=True, check=True)
    return time.perf_counter() - began, sum(os.times()[2:4]) - used


def main() -> None:
    task = sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "configs" / "vote.yaml"
    with TemporaryDirectory() as folder:
        Path(folder, "bare.py").write_text(BARE)
        # Both sides get cached bytecode, as after an ordinary installation.
        variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        guha = [sys.executable, "-m", "guha"]
        commands: dict[str, list[str | Path]] = {
            "numba and polars alone": [sys.executable, Path(folder, "bare.py")],
            "guha run -o rules.csv": [*guha, "run", task, "-o", Path(folder, "rules.csv")],
            "guha --help": [*guha, "--help"],
        }
        rounds = [[seconds(command, variables) for command in commands.values()] for _ in range(ROUNDS)]
    best = [[min(times) for times in zip(*runs[1:], strict=True)] for runs in zip(*rounds, strict=True)]
    print(f"{'':24}{'seconds':>9}{'ratio':>7}{'CPU':>7}{'ratio':>7}")
    for name, (clock, processor) in zip(commands, best, strict=True):
        print(f"{name:24}{clock:9.2f}{clock / best[0][0]:7.2f}{processor:7.2f}{processor / best[0][1]:7.2f}")


if __name__ == "__main__":
    main()
