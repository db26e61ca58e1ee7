"""Every built-in keeps what it declares, and is on offer."""

import importlib
import pkgutil

import pytest

import guha
import quantifiers
from guha.plugins.registry import Registry
from guha.testing import check_quantifier
from tests.builtin_quantifiers import reference
from tests.builtin_quantifiers.settings import FOUR_FOLD

MODULES = [
    importlib.import_module(f"quantifiers.{found.name}")
    for found in pkgutil.iter_modules(quantifiers.__path__)
]
BUILT_IN = [
    value for module in MODULES for value in vars(module).values() if isinstance(value, guha.Quantifier)
]
UNRANKED = {
    "frequencies": ["a = 3", "b != 0", "min > 10% of max", "r > 3, b < 2", "a >= 1%"],
    "average_difference": [{"p": 0, "compare": "="}, {"p": 0.5, "compare": "!="}],
}


def settings_for(quantifier):
    if quantifier.table is guha.FourFold:
        return FOUR_FOLD[quantifier.name] + UNRANKED.get(quantifier.name, [])
    needed = {"count": 5, "at_least": 1, "categories": ["1", "3"], "weights": {"1": 2, "4": 1}}
    return [{each.name: needed[each.name] for each in quantifier.parameters if each.name in needed}]


@pytest.mark.parametrize("quantifier", BUILT_IN, ids=lambda each: f"{each.table.kind} {each.name}")
def test_built_in(quantifier):
    assert Registry().find(quantifier.name, quantifier.table) is quantifier
    assert quantifier.formula
    assert quantifier.summary
    for value in settings_for(quantifier):
        check_quantifier(quantifier, value)


def test_the_reference_page_is_up_to_date():
    page = reference.PAGE.read_text(encoding="utf-8")
    assert page == reference.up_to_date(page), "run: python -m tests.builtin_quantifiers.reference"
    assert all(f"| `{quantifier.name}` | {quantifier.summary}" in page for quantifier in BUILT_IN)
