"""Each public function has an example in its docstring, and the example runs in a clone."""

import doctest
import inspect
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import discriminant
import guha
import guha.testing

HOLDERS = (
    guha,
    guha.tails,
    guha.testing,
    guha.Result,
    guha.Rule,
    discriminant,
    discriminant.RegressionFit,
    discriminant.LogisticFit,
    discriminant.DiscriminantFit,
)
FUNCTIONS = [
    function
    for holder in HOLDERS
    for name, function in inspect.getmembers(holder, inspect.isfunction)
    if not name.startswith("_")
    and function.__module__.startswith(getattr(holder, "__module__", holder.__name__))
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_the_example_runs(function, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "configs", tmp_path / "configs")
    monkeypatch.chdir(tmp_path)
    names = vars(inspect.getmodule(function)) | {
        "guha": guha,
        "discriminant": discriminant,
        "np": np,
        "pl": pl,
    }
    example = doctest.DocTestParser().get_doctest(
        function.__doc__ or "", names, function.__qualname__, None, 0
    )
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)
