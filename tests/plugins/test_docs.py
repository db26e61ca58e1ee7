"""The examples in docs/plugins.md run, and do what the page says."""

import re
import shlex
from fractions import Fraction
from pathlib import Path

import polars as pl
import pytest
import yaml

import guha
from guha.cli import execute
from guha.plugins.quantifier import Declarations
from guha.tables import TABLE_KINDS, columns_of
from guha.testing import check_quantifier

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)


@pytest.fixture(autouse=True)
def _from_the_root(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_page_shows_the_example_files():
    assert Path("docs/examples/f_score.py").read_text(encoding="utf-8") in blocks("python")
    assert Path("docs/examples/f_score.yaml").read_text(encoding="utf-8") in blocks("yaml")


def test_the_python_runs_and_the_counter_example_is_the_one_shown():
    names = {}
    exec("\n".join(blocks("python")), names)
    assert len(names["result"]) > 0
    symmetric = guha.quantifier(names["f_score"].function, classes=[guha.classes.SYMMETRIC])
    with pytest.raises(guha.PluginError) as raised:
        check_quantifier(symmetric, p=0.85, weight=2)
    assert [f"{raised.value}\n"] == blocks("text")


def test_the_command_finds_the_rules_of_the_definition(tmp_path):
    [command] = blocks("sh")
    assert execute([*shlex.split(command)[1:], "-o", str(tmp_path / "rules.parquet")]) == 0
    task = yaml.safe_load(blocks("yaml")[0]) | {"data": "configs/election.csv", "quantifiers": {"base": 1}}
    tables = guha.mine(**task).to_polars().select(*"abcd").rows()
    expected = [
        (a, b, c, d) for a, b, c, d in tables if Fraction(3 * a, 3 * a + b + 2 * c) >= Fraction("0.85")
    ]
    assert 0 < len(expected) < len(tables)
    assert sorted(pl.read_parquet(tmp_path / "rules.parquet").select(*"abcd").rows()) == sorted(expected)


def test_the_page_names_all_that_an_author_can_use():
    classes = [
        name for name, law in vars(guha.classes).items() if isinstance(law, guha.classes.QuantifierClass)
    ]
    values = [name for table in TABLE_KINDS for name in columns_of(table)]
    names = [*classes, *values, *Declarations.__annotations__, *vars(guha.Bounds())]
    assert [name for name in names if f"`{name}`" not in PAGE] == []
