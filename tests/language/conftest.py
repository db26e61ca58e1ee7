from pathlib import Path

import polars as pl
import pytest

from guha.data.catalog import Catalog
from guha.data.loading import load_table
from guha.language.resolve import resolve_cedent
from guha.language.roles import ANTECEDENT
from guha.task.schema import parse_task


class Language:
    """Resolves antecedents on one table."""

    def __init__(self, columns, attributes=None):
        table = load_table(pl.DataFrame(columns), None, Path())
        self.catalog = Catalog(table, self._task("*", attributes).attributes)

    def _task(self, cedent, attributes=None):
        return parse_task(
            {"antecedent": cedent, "succedent": "*", "quantifiers": {}, "attributes": attributes}
        )

    def space(self, cedent):
        return resolve_cedent(self._task(cedent).antecedent, self.catalog, ANTECEDENT)


@pytest.fixture
def language():
    return Language


@pytest.fixture
def survey():
    return Language(
        {
            "id": [f"person {number}" for number in range(120)],
            "age": list(range(20, 80)) * 2,
            "job": ["clerk", "nurse", "teacher"] * 40,
            "sex": ["F", "M"] * 60,
            "q1": [0, 1] * 60,
            "q2": [1, 2, 3, 4] * 30,
            "q3 [a]": [2, 3] * 60,
            "why?": ["work", "play"] * 60,
        },
        {"age": {"breaks": [30, 40, 46, 60]}},
    )
