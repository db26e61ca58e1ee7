"""Time and memory of `lda`, `regress` and `logistic`, against scikit-learn and statsmodels.

    python -m benchmarks.models [--rows N] [--predictors P] [--repeats R] [--only WORD]

Each case runs in a process of its own, after a small run that pays for the imports. Our cases are timed
to the end of the fit with its tests, and again to the end of `str(fit)`, which adds every table, the
cross-validation and the residuals' tests. Memory is the growth of the peak resident size (Linux, macOS).
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
import polars as pl

import discriminant

WARM_UP_ROWS = 2_000


class Data(NamedTuple):
    """One set of numbers, as the peers and as we take it. The frame shares the matrix's memory."""

    matrix: np.ndarray
    frame: pl.DataFrame


class Measurement(NamedTuple):
    fit: float
    whole: float
    fit_memory: float
    memory: float


def generate(rows: int, predictors: int) -> Data:
    """Correlated predictors, of which four in five matter, a response, three groups and an event."""
    random = np.random.default_rng(0)
    matrix = np.empty((rows, predictors), order="F")
    shared = random.normal(size=rows)
    for column in matrix.T:
        column[:] = random.normal(size=rows) + 0.5 * shared
    weights = random.normal(size=predictors) * (np.arange(predictors) % 5 > 0)
    response = matrix @ weights + np.sqrt(predictors) * random.normal(size=rows)
    groups = np.digitize(response, np.quantile(response, [0.3, 0.7]))
    columns = {f"x{number}": column for number, column in enumerate(matrix.T)}
    return Data(matrix, pl.DataFrame({**columns, "y": response, "group": groups, "event": groups == 2}))


def scikit_learn(data: Data) -> object:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    return LinearDiscriminantAnalysis().fit(data.matrix, data.frame["group"].to_numpy())


def statsmodels(data: Data) -> object:
    import statsmodels.api as sm

    return sm.OLS(data.frame["y"].to_numpy(), sm.add_constant(data.matrix)).fit().summary()


def lda(data: Data, stepwise: bool = False) -> object:
    fit = discriminant.lda(data.frame.drop("y", "event"), "group", stepwise=stepwise)
    _ = fit.rao, fit.box_m
    return fit


def regress(data: Data, method: str = "enter") -> object:
    fit = discriminant.regress(data.frame, "y ~ . - group - event", method)
    _ = fit.coefficients, fit.durbin_watson
    return fit


def statsmodels_logit(data: Data) -> object:
    import statsmodels.api as sm

    return sm.Logit(data.frame["event"].to_numpy(), sm.add_constant(data.matrix)).fit(disp=False).summary()


def logistic(data: Data) -> object:
    fit = discriminant.logistic(data.frame, "event ~ . - y - group")
    _ = fit.coefficients, fit.model_test
    return fit


CASES: dict[str, Callable[[Data], object]] = {
    "scikit-learn": scikit_learn,
    "lda": lda,
    "lda stepwise": lambda data: lda(data, stepwise=True),
    "statsmodels": statsmodels,
    "regress": regress,
    "regress stepwise": lambda data: regress(data, "stepwise"),
    "statsmodels logit": statsmodels_logit,
    "logistic": logistic,
}
RATIOS = [
    ("scikit-learn", "lda"),
    ("statsmodels", "regress"),
    ("statsmodels logit", "logistic"),
    ("lda stepwise", "lda"),
    ("regress stepwise", "regress"),
]


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def timed(case: str, data: Data) -> tuple[float, float, int]:
    """The times to the end of the fit and of printing, and the peak memory between the two."""
    start = time.perf_counter()
    result = CASES[case](data)
    fitted, peak = time.perf_counter(), peak_bytes()
    str(result)
    return fitted - start, time.perf_counter() - start, peak


def measure(case: str, rows: int, predictors: int, repeats: int) -> Measurement:
    timed(case, generate(WARM_UP_ROWS, predictors))
    data = generate(rows, predictors)
    before = peak_bytes()
    fit, whole, peak = np.min([timed(case, data) for _ in range(repeats)], axis=0)
    return Measurement(fit, whole, *((each - before) / data.matrix.nbytes for each in (peak, peak_bytes())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--predictors", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=2, help="the fastest run counts")
    parser.add_argument("--only", default="", help="the cases whose names hold this, such as logi")
    options = parser.parse_args()

    print(f"{options.rows:,} rows by {options.predictors} predictors\n")
    print(f"{'':18}{'fit, s':>10}{'printed, s':>12}{'extra memory / data: fit':>27}{'printed':>9}")
    results = {}
    for case in (name for name in CASES if options.only in name):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            job = process.submit(measure, case, options.rows, options.predictors, options.repeats)
            results[case] = fit, whole, fit_memory, memory = job.result()
        print(f"{case:18}{fit:10.3f}{whole:12.3f}{fit_memory:27.2f}{memory:9.2f}", flush=True)
    print(f"\n{'Ratio of times':30}{'fit':>8}{'printed':>10}")
    for over, under in (pair for pair in RATIOS if results.keys() >= set(pair)):
        first, second = results[over], results[under]
        print(f"{over + ' / ' + under:30}{first.fit / second.fit:8.2f}{first.whole / second.whole:10.2f}")


if __name__ == "__main__":
    main()
