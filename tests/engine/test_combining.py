"""Listing every cedent without the walk, against the walk."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from guha.api import check_task
from guha.engine.combining import every_cedent
from guha.engine.listing import list_cedents
from guha.engine.threads import Runner
from guha.task.schema import parse_task


@pytest.mark.parametrize("length", [1, 2, 3, [2, 3], [3, 3], [0, 2]])
@pytest.mark.parametrize("number", [None, {"cuts": 3, "bands": True}])
def test_every_cedent_is_what_the_walk_lists(length, number):
    random = np.random.default_rng(0)
    table = pl.DataFrame(random.integers(1, 5, (40, 5)), schema=list("abcdy"))
    task = parse_task(
        {
            "data": {"compute": {"total": "a + b"}},
            "attributes": {"c": {}, "c_again": {"column": "c"}},
            "antecedent": {
                "length": length,
                "literals": {"a": number, "b": None, "c": None, "c_again": None, "d": number, "total": None},
            },
            "succedent": "y",
            "quantifiers": {"base": 1},
        }
    )
    procedure = check_task(task, table, Path()).procedure
    matrix, space = procedure.matrix, procedure.spaces["antecedent"]
    walked = list_cedents(matrix, space, 0, Runner(1)).cedents.ids
    assert every_cedent(matrix, space, Runner(1)).tolist() == walked.tolist()
