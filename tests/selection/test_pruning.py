"""The best rules of a search that cuts branches are those of the full search."""

import numpy as np
import polars as pl
import pytest

import guha
from guha.testing import check_quantifier

MEASURES = {"chi_square": 0.5, "fisher": 0.5, "leverage": 0}


def task_for(seed):
    random = np.random.default_rng(seed)
    columns = {f"x{number}": random.integers(4, size=400) for number in range(6)}
    columns["twin"] = columns["x0"]  # which makes ties
    y = random.random(400) < 0.15 + 0.6 * ((columns["x0"] > 1) & (columns["x1"] < 2))
    frame = pl.DataFrame(columns | {"y": y, "z": random.integers(2, size=400)})
    if seed % 2:
        frame = frame.with_columns(
            pl.when(pl.Series(random.random(400) > 0.1)).then(name) for name in ("x1", "x2", "y")
        )
    task = {
        "antecedent": {"literals": {"*": {"cuts": "all", "bands": True}}, "except": ["y", "z"]},
        "succedent": "y",
    }
    return frame, task | ({"condition": "z"} if seed % 3 == 2 else {})


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("seed", range(4))
def test_the_best_are_those_of_the_full_search(name, seed, monkeypatch):
    frame, task = task_for(seed)
    task["quantifiers"] = {name: MEASURES[name]}
    expected = guha.mine(frame, **task, select={"by": name}).to_polars().head(7)
    for threads, by_cubes in [(1, False), (3, False), (1, True), (3, True)]:
        monkeypatch.setattr("guha.engine.cubes.cubes_pay", lambda *_, by_cubes=by_cubes, **__: by_cubes)
        assert guha.mine(frame, **task, select={"top": 7}, threads=threads).to_polars().equals(expected)


@pytest.mark.parametrize("name", MEASURES)
def test_whole_branches_are_cut_without_a_base(name):
    random = np.random.default_rng(0)
    columns = {f"x{number}": random.integers(3, size=2000) for number in range(16)}
    frame = pl.DataFrame(columns | {"y": random.random(2000) < 0.1 + 0.8 * (columns["x0"] == 0)})
    task = {
        "antecedent": {"literals": "x*", "length": 6},
        "succedent": "y",
        "quantifiers": {name: MEASURES[name]},
    }
    findings = guha.mine(frame, **task, select={"top": 3}, threads=1).findings
    assert findings.verified < findings.searched / 10


def test_a_wrong_optimistic_estimate_is_found():
    def gain(t):
        return t.a - t.b

    def declared(estimate):
        return guha.quantifier(
            lambda t: gain(t) > 0, name="gain", measure=guha.Measure("gain", gain, optimistic=estimate)
        )

    check_quantifier(declared(gain))
    with pytest.raises(guha.PluginError, match="than its optimistic estimate"):
        check_quantifier(declared(lambda t: t.a - 1))


def test_a_wrong_bound_on_sums_is_found():
    @guha.quantifier(bounds=guha.Bounds(least_mean=3))
    def high(t: guha.Sums):
        return t.mean >= 1

    with pytest.raises(guha.PluginError, match="least_mean=3"):
        check_quantifier(high)
