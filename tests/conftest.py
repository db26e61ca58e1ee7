"""Keeps the whole suite short. Workers and the processes that tests start inherit the environment."""

import gc
import os
import sys

import pytest

# The workers fill the cores already, and OpenBLAS's spare threads would spin while they wait for one.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Otherwise each process that a test starts would compile guha's modules from their source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# Each worker takes the next file when it is free. So while one compiles the kernels that all will load from
# the cache, the other runs tests that need none of those. And no long file is left until the end.
FIRST = [
    "tests/engine/test_cluster.py",
    "tests/engine/test_compiling.py",
    "tests/test_against_plain_miner.py",
    "tests/selection/test_against_plain_selection.py",
    "tests/procedures/test_against_plain_procedures.py",
    "tests/engine/test_walk.py",
    "tests/output/",
    "tests/cli/",
]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [*map(item.nodeid.startswith, FIRST), True].index(True))


def pytest_collection_finish():
    # numba's compiler and the plain miners make millions of objects, which each full collection would visit.
    gc.freeze()
    gc.set_threshold(50_000)
