"""The size of the report, and the time to write, open, filter and sort it in Chromium.

python -m benchmarks.report [RULES] [holdout]
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

import guha

# The time until the browser has laid out the result of an event.
_TIMED = """([selector, value]) => {
    const control = document.querySelector(selector), start = performance.now();
    if (value === null) control.click();
    else Object.assign(control, {value}).dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    return (performance.now() - start) / 1000;
}"""
_ACTIONS = {
    "search": ("#search", "x3 is b"),
    "filter by outcome": ("#outcome", "y is yes"),
    "clear the search": ("#search", ""),
    "filter by attribute": ("#attribute", "5"),
    "clear the attribute": ("#attribute", ""),
    "clear the outcome": ("#outcome", ""),
    "sort": ("#list th:nth-child(3) button", None),
}


def many_rules(count: int, confirm: dict[str, str]) -> guha.Result:
    """Rules of up to four literals in random data, whose counts compress badly."""
    random = np.random.default_rng(0)
    width = 20 if count > 100_000 else 12
    columns = {f"x{at}": random.choice(list("abcd"), 50_000, p=[0.4, 0.3, 0.2, 0.1]) for at in range(width)}
    table = pl.DataFrame(columns | {"y": random.choice(["yes", "no"], 50_000)})
    found = guha.mine(
        table, antecedent={"length": 4, "literals": "*"}, succedent="y", quantifiers={"base": 40}, **confirm
    )
    return found[np.sort(random.permutation(len(found))[:count])]


def main(count: str = "50000", method: str = "") -> None:
    result = many_rules(int(count), {"confirm": method} if method else {})
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        path, start = Path(folder, "report.html"), perf_counter()
        result.write(path)
        print(f"{len(result):,} rules, {path.stat().st_size / 1e6:.1f} MB, in {perf_counter() - start:.1f} s")
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = perf_counter()
        page.goto(path.as_uri())
        page.wait_for_function("() => !document.querySelector('[aria-busy]')")
        print(f"open: {perf_counter() - start:.2f} s, with {page.inner_text('#count')}")
        for name, action in _ACTIONS.items():
            print(f"{name}: {page.evaluate(_TIMED, action):.3f} s, leaving {page.inner_text('#count')}")


if __name__ == "__main__":
    main(*sys.argv[1:])
