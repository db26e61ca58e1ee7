"""Items and flags, which are handled in families, against the plain miner and against single attributes."""

import pickle
import random
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import guha
from guha.api import check_task
from guha.data import families
from guha.data.cells import natural_order
from guha.data.coded import in_natural_order
from guha.data.items import RowLists
from guha.task.schema import parse_task
from tests import plain_miner

LONG = {"basket": "basket", "item": "item"}
NAMES = ["a1", "a2", "a10", "b1", "b2", "b3", "c1"]
COLUMNS = ["antecedent", "succedent", "condition", *"abcd"]


def tables(flags, names):
    """The same baskets as lines, in any order and with repeats, and as a column for each item."""
    rows, items = np.nonzero(flags)
    lines = pl.DataFrame({"basket": rows, "item": np.array(names)[items]})
    everyone = pl.DataFrame(
        {"basket": np.arange(len(flags)), "item": pl.Series([None] * len(flags), dtype=pl.String)}
    )
    lines = pl.concat([everyone, lines.sample(fraction=1, shuffle=True, seed=0), lines.head(3)])
    return lines, pl.DataFrame(flags.astype(np.int8), schema=names, orient="row")


def random_cedent(rng, most):
    def literals(entries):
        return {
            entry: {"category": 1, "sign": rng.choice(["positive"] * 4 + ["negative", "both"])}
            for entry in entries
        }

    cedent = {"length": [rng.randint(1, most), most]}
    if rng.random() < 0.3:
        parts = [{"literals": literals([pattern]), "length": [0, 2]} for pattern in ("b*", "a*")]
        return cedent | {"parts": parts}
    cedent["literals"] = literals(rng.choice([["*"], ["*"], ["b2", "*"], ["b*", "c1", "a*"]]))
    extras = {"except": ["a2"], "exclusive": [["b1", "b3"]], "connective": "or"}
    return cedent | {key: value for key, value in extras.items() if rng.random() < 0.25}


@pytest.mark.parametrize("seed", range(16))
def test_items_and_flags_give_the_rules_of_the_plain_miner(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr("guha.engine.sparse_table.lists_pay", lambda *_: seed % 4 > 0)
    # Of three words to a string, an item with two rows is a list.
    flags = np.random.default_rng(seed).random((130, 7)) < [0.5, 0, 0.3, 0, 0.4, 0.1, 0]
    flags[5, :] = flags[[9, 129], [1, 3]] = True
    lines, wide = tables(flags, NAMES)
    task = {
        "antecedent": random_cedent(rng, 2),
        "succedent": random_cedent(rng, 1),
        "quantifiers": {"base": 1 + seed % 3},
    }
    if seed % 3 == 0:
        task["condition"] = {"literals": {"b?": {"category": 1}}, "length": [0, 1]}
    rows = wide.to_dicts()
    expected = Counter(plain_miner.mine(rows, task))
    searched = len(list(plain_miner.mine(rows[:1] + rows[5:6], task | {"quantifiers": {"base": 0}})))
    assert expected
    for result in (guha.mine(lines, data=LONG, **task), guha.mine(wide, **task)):
        assert Counter(result.to_polars().select(COLUMNS).rows()) == expected
        assert result.findings.searched == searched


@pytest.fixture(scope="module")
def long_tail():
    generator = np.random.default_rng(0)
    flags = generator.random((1500, 120)) < 0.9 / (2 + np.arange(120)) ** 1.3
    flags[:, 3] |= flags[:, 1] & flags[:, 2] | flags[:, 40]
    flags[:120] |= np.eye(120, dtype=bool)
    return tables(flags, [f"item {number}" for number in range(120)])


TASK = {
    "antecedent": {"literals": {"*": {"category": 1}}, "length": 2},
    "succedent": {"literals": {"*": {"category": 1}}},
    "quantifiers": {"base": 4, "founded_implication": 0.4},
}


@pytest.mark.parametrize(
    "keys",
    [
        {"select": {"drop": ["unproductive", "mirrored", "implied"]}},
        {"select": {"top": 5, "diverse": True}},
        {"select": {"findings": 2}, "succedent": "item 3(1)"},
        {"confirm": {"method": "holdout"}},
        {"confirm": {"method": "layered"}},
        {"data": {"where": "¬item 0(1)"}},
    ],
    ids=str,
)
def test_later_steps_give_the_same_for_lists_as_for_single_attributes(long_tail, keys, monkeypatch):
    lines, wide = long_tail
    listed = guha.mine(lines, **TASK | keys | {"data": LONG | keys.get("data", {})})
    monkeypatch.setattr(families.Families, "start", lambda *_: None)
    single = guha.mine(wide, **TASK | keys)
    assert len(single)
    expected = single.to_polars()
    assert_frame_equal(listed.to_polars().select(expected.columns), expected, check_row_order=False)


def test_only_items_that_are_read_become_objects_and_rare_ones_get_no_words(long_tail, monkeypatch):
    lines, _ = long_tail
    monkeypatch.setattr("guha.engine.pool.MAX_STRING_BYTES", 40 * 24 * 8)  # for a third of the items
    result = guha.mine(lines, data=LONG, **TASK)
    [run] = result.findings.rules.cedents["antecedent"].space.runs
    assert len(run.attributes.family.places) <= 2
    assert "item 40(1)" in str(result)
    assert len(guha.mine(lines, data=LONG, **TASK | {"quantifiers": {"base": 100}}))
    with pytest.raises(guha.LimitError, match="each of 120 items in each of 1,500 baskets"):
        guha.mine(lines, data=LONG, **TASK | {"antecedent": {"literals": "*", "connective": "or"}})


def test_items_are_counted_without_their_strings(long_tail, monkeypatch):
    lines, wide = long_tail
    monkeypatch.setattr("guha.data.store.MAX_STRING_BYTES", 0)
    catalog, attributes, _ = check_task(parse_task(TASK | {"data": LONG}), lines, Path())
    assert {each.name: catalog.counts(each)[0] for each in attributes} == wide.sum().row(0, named=True)


def test_a_result_of_baskets_is_stored_and_applied_to_others(long_tail, tmp_path):
    lines, wide = long_tail
    result = guha.mine(lines, data=LONG, **TASK)
    result.write(tmp_path / "rules.json")
    for copy in (guha.load(tmp_path / "rules.json"), pickle.loads(pickle.dumps(result))):
        assert_frame_equal(copy.to_polars(), result.to_polars())
    again = guha.evaluate(lines.filter(pl.col("basket") < 700), result).to_polars()
    for antecedent, succedent, a in again.select("antecedent", "succedent", "a").rows():
        items = [literal.removesuffix("(1)") for literal in (*antecedent.split(" & "), succedent)]
        assert a == wide.head(700).select(items).to_numpy().all(axis=1).sum()


@pytest.mark.parametrize("height", [70, 1 << 30])
def test_lists_of_rows_hold_each_pair_once(height):
    sets, rows = np.random.default_rng(0).integers([[9], [70]], size=(2, 300))
    lists = RowLists.of_pairs(sets, rows + (height - 70), 8, height)
    found = [each.tolist() for each in np.split(lists.rows - (height - 70), lists.starts[1:-1])]
    assert found == [sorted(set(rows[sets == number].tolist())) for number in range(8)]


def test_many_names_are_sorted_as_a_few_are():
    rng = random.Random(0)
    pieces = ["a", "B", "b", "ß", " ", "-", "$1", "0", "007", "7", "10", "9" * 18, "é", "٣"]
    names = list({"".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(3000)})
    assert in_natural_order(pl.Series(names)).to_list() == sorted(names, key=natural_order)
