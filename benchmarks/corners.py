"""Times inputs that are large in an unusual way: python -m benchmarks.corners [--only WORD]

Each stands beside a plainer task that does about as much counting, on the same generated table.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

import discriminant
import guha
from benchmarks.measuring import best_time
from benchmarks.models import generate

Work = Callable[[], object]


def many_sets(rows: int, sets: int) -> Iterator[tuple[str, Work, str, Work]]:
    """Two attributes of 20 categories, and sets from attributes of four."""
    random = np.random.default_rng(0)
    sizes = {"x": 20, "y": 20} | {f"s{number}": 4 for number in range(sets // 4)}
    frame = pl.DataFrame({name: random.integers(size, size=rows) for name, size in sizes.items()})
    mine = partial(guha.mine, frame, attributes={"*": {"each_value": True}})
    each = {"literals": "s*", "length": 1}
    for procedure, axes, limit in [
        ("kl", {"rows": "x", "columns": "y"}, {"cramers_v": 0.5}),
        ("cf", {"target": "x"}, {"max_share": 0.5}),
    ]:
        pairs = {"first_set": each, "second_set": each, "quantifiers": {"difference": limit}}
        yield (
            f"sd{procedure}, {sets} sets of {rows:,} rows",
            partial(mine, procedure=f"sd{procedure}", **axes, **pairs),
            procedure,
            partial(mine, procedure=procedure, **axes, condition=each, quantifiers=limit),
        )


def cases() -> Iterator[tuple[str, Work, str, Work]]:
    yield from many_sets(rows=5_000, sets=80)
    yield from many_sets(rows=200_000, sets=200)

    frequencies = 10**13 + np.random.default_rng(0).integers(10**7, size=256)
    frame = pl.DataFrame((np.arange(256)[:, None] >> np.arange(8)) & 1).with_columns(n=frequencies)
    mine = partial(guha.mine, frame, data={"weight": "n"}, antecedent="*", succedent="*")
    exact, limit = (partial(mine, quantifiers={name: 0.05}) for name in ("fisher", "chi_square"))
    yield "fisher, frequencies of 10^13", exact, "chi_square", limit

    fit = partial(discriminant.lda, generate(5_000, 300).frame.drop("y", "event"), "group", stepwise=True)
    yield "printed stepwise lda, 300 predictors", lambda: str(fit()), "its fit", fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the cases whose names hold this, such as sdkl")
    only = parser.parse_args().only
    for name, work, plainer_name, plainer in cases():
        if only in name:
            seconds, plainer_seconds = (best_time(each, 3, patience=30)[0] for each in (work, plainer))
            print(f"{name:<38}{seconds:8.3f} s   {plainer_name:<12}{plainer_seconds:8.3f} s", flush=True)


if __name__ == "__main__":
    main()
