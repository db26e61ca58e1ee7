"""A table that a thread has begun to read."""

from pathlib import Path

import pytest

from guha.data.loading import load_table
from guha.data.readers import ahead
from guha.errors import DataError
from guha.task.data import DataSpec

SPEC = DataSpec(path="table.csv")


@pytest.fixture
def reads(tmp_path, monkeypatch):
    """The specs with which the file has been read."""
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text("a,b\nx,1\ny,2\n")
    specs, read_file = [], ahead.read_file
    monkeypatch.setattr(ahead, "read_file", lambda path, spec: specs.append(spec) or read_file(path, spec))
    return specs


@pytest.mark.parametrize("weight", [None, "b"])
def test_it_is_read_once(reads, weight):
    with ahead.reading_ahead(SPEC, Path()):
        assert load_table(None, DataSpec(path="table.csv", weight=weight)).height == 2
    assert reads == [SPEC]


def test_other_keys_get_a_reading_of_their_own(reads):
    with ahead.reading_ahead(SPEC, Path()):
        assert load_table(None, DataSpec(path="table.csv", header=0)).height == 3


def test_a_reading_that_nobody_took_is_forgotten(reads):
    with ahead.reading_ahead(SPEC, Path()):
        pass
    Path("table.csv").write_text("a,b\nx,1\n")
    assert load_table(None, SPEC).height == 1


def test_an_error_comes_when_the_table_is_asked_for(reads):
    Path("table.csv").write_text("")
    with ahead.reading_ahead(SPEC, Path()), pytest.raises(DataError, match="is empty"):
        load_table(None, SPEC)
    assert reads == [SPEC]
