"""Every built-in keeps what it declares, and is on offer."""

import importlib
import pkgutil

import numpy as np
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
LIMITS = [{"at_most": 0.5}, {"at_least": -2, "at_most": 3}]
SIGNED = [*LIMITS, {"at_least": 2, "absolute": True}, {"at_most": 2, "absolute": True}, {"at_most": -1}]
MEANS = {"mean": LIMITS, "mean_lift": LIMITS, "mean_difference": SIGNED, "effect_size": SIGNED}
MEANS["impact"] = [limits | {"power": power} for limits in SIGNED for power in (0, 0.5, 0.8, 1)]
UNRANKED = {
    "frequencies": ["a = 3", "b != 0", "min > 10% of max", "r > 3, b < 2", "a >= 1%"],
    "average_difference": [{"p": 0, "compare": "="}, {"p": 0.5, "compare": "!="}],
}


def settings_for(quantifier):
    if quantifier.table is guha.FourFold:
        return FOUR_FOLD[quantifier.name] + UNRANKED.get(quantifier.name, [])
    needed = {"count": 5, "at_least": 1, "categories": ["1", "3"], "weights": {"1": 2, "3": 0.3, "4": 1}}
    usual = {each.name: needed[each.name] for each in quantifier.parameters if each.name in needed}
    return [usual, *MEANS.get(quantifier.name, [])] if quantifier.table is guha.Sums else [usual]


@pytest.mark.parametrize("quantifier", BUILT_IN, ids=lambda each: f"{each.table.kind} {each.name}")
def test_built_in(quantifier):
    assert Registry().find(quantifier.name, quantifier.table) is quantifier
    assert quantifier.formula
    assert quantifier.summary
    for value in settings_for(quantifier):
        check_quantifier(quantifier, value)


def tables_of(kind, counts):
    if kind is guha.Sums:
        return guha.Sums(*counts.T[:6] + 1)
    if kind is guha.Histogram:
        return guha.Histogram(counts, np.arange(7, 19), ["1", "3", "4", *map(str, np.arange(9) + 4.1)])
    return (
        guha.CrossTable(counts.reshape(-1, 3, 4)) if kind is guha.CrossTable else guha.FourFold(*counts.T[:4])
    )


@pytest.mark.parametrize("quantifier", BUILT_IN, ids=lambda each: f"{each.table.kind} {each.name}")
def test_a_measure_has_the_same_last_digit_in_any_batch(quantifier):
    """Batches depend on the threads, and a last digit can break a tie between rules."""
    criteria = Registry().criteria({quantifier: settings_for(quantifier)[0]}, table=quantifier.table)
    counts = np.random.default_rng(0).integers(300, size=(23, 12)).astype(float)
    together = criteria.measures(tables_of(quantifier.table, np.asfortranarray(counts)))
    for part in (slice(0, 1), slice(1, 4), slice(4, None)):
        apart = criteria.measures(tables_of(quantifier.table, counts[part]))
        assert {name: values.tolist() for name, values in apart.items()} == {
            name: values[part].tolist() for name, values in together.items()
        }


def test_the_reference_page_is_up_to_date():
    page = reference.PAGE.read_text(encoding="utf-8")
    assert page == reference.up_to_date(page), "run: python -m tests.builtin_quantifiers.reference"
    assert all(f"| `{quantifier.name}` | {quantifier.summary}" in page for quantifier in BUILT_IN)
