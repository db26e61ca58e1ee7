"""The models work with only the libraries that a plain install brings."""

import subprocess
import sys

import pytest

SCRIPT = """
import sys

sys.modules["pyarrow"] = None
import polars as pl

import discriminant

frame = pl.DataFrame({"group": ["a", "a", "b", "b"], "y": [0.0, 2.0, 3.0, 5.0]})
print(*discriminant.regress(frame, "y ~ group").coefficients["estimate"])
"""


def test_a_categorical_predictor_needs_no_pyarrow():
    printed = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True
    ).stdout
    assert list(map(float, printed.split())) == pytest.approx([1, 3])  # the first mean, and the gap
