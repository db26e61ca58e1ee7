import random

import polars as pl
import pytest

import guha
from guha.errors import DataError, TaskError
from tests.data.helpers import NO_CATEGORY, everything, read


def sorted_rules(result):
    return sorted(result.to_polars().select("antecedent", "succedent", *"abcd").rows())


@pytest.mark.parametrize("seed", range(10))
def test_a_weight_stands_for_that_many_rows(seed):
    chance = random.Random(seed)
    rows = [
        (chance.choice(["a", "b", None]), chance.randrange(60), chance.randrange(3), chance.randrange(9))
        for _ in range(70)
    ] + [("unused", 1000, 7, 0)]
    counted = pl.DataFrame(rows, schema=["x", "y", "z", "n"], orient="row")
    repeated = pl.DataFrame([row[:3] for row in rows for _ in range(row[3])], ["x", "y", "z"], orient="row")

    def histograms(catalog):
        attributes = catalog.attributes(catalog.names)
        return [(attribute.labels, catalog.counts(attribute).tolist()) for attribute in attributes]

    assert histograms(read(counted, weight="n")) == histograms(read(repeated))
    task = {"antecedent": "*", "succedent": "z", "quantifiers": {"base": 5}}
    expected = sorted_rules(guha.mine(repeated, **task))
    assert expected
    assert sorted_rules(guha.mine(counted, data={"weight": "n"}, **task)) == expected


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1.0, 0.5], "'0.5' in data row 2. A weight is a whole number"),
        ([1, -1], "'-1' in data row 2"),
        ([1, None], "an empty cell in data row 2"),
        (["1", "many"], "'many' in data row 2"),
        (["900", "1.000"], "thousands"),
        ([0, 0], "add up to"),
    ],
)
def test_other_weights_are_refused_with_the_reason(weights, message):
    with pytest.raises(DataError, match=message):
        read(pl.DataFrame({"x": ["a", "b"], "n": weights}), weight="n")


@pytest.mark.parametrize("seed", range(10))
def test_long_baskets_become_a_flag_for_each_item(seed):
    chance = random.Random(seed)
    items = [f"item {index}" for index in range(chance.choice([3, 50, 300]))]
    name = chance.choice([int, str, "order {}".format])
    lines = [(name(chance.randrange(130)), chance.choice([*items, None])) for _ in range(600)]
    baskets = list(dict.fromkeys(basket for basket, _ in lines))
    bought = set(lines)
    expected = {
        item: (["1"], ["1" if (basket, item) in bought else NO_CATEGORY for basket in baskets])
        for item in {item for _, item in lines} - {None}
    }
    assert everything(pl.DataFrame(lines, ["b", "i"], orient="row"), basket="b", item="i") == expected


def test_long_baskets_give_the_rules_of_the_wide_table():
    long = pl.DataFrame({"b": [1, 1, 1, 2, 2, 3, 4], "i": ["tea", "jam", "jam", "jam", "tea", "tea", None]})
    found = guha.mine(
        long, data={"basket": "b", "item": "i"}, antecedent="*", succedent="*", quantifiers={"base": 1}
    )
    assert sorted_rules(found) == [("jam(1)", "tea(1)", 2, 0, 1, 1), ("tea(1)", "jam(1)", 2, 1, 0, 1)]


def test_spellings_of_a_basket_or_an_item_are_one():
    lines = pl.DataFrame({"b": ["7", " 7.0", "8", "8"], "i": ["tea", "jam", "Tea ", "tea"], "price": [1] * 4})
    keys = {"basket": "b", "item": "i", "letter_case": "merge"}
    assert everything(lines, **keys) == {"jam": (["1"], ["1", NO_CATEGORY]), "tea": (["1"], ["1", "1"])}
    assert "left out: 'price'" in read(lines, **keys).notices[0]


def test_an_item_that_new_baskets_lack_is_in_none_of_them():
    keys = {"basket": "b", "item": "i"}
    (tea,) = read(pl.DataFrame({"b": [1], "i": ["tea"]}), **keys).attributes(["tea"])
    assert not tea.bit_strings(read(pl.DataFrame({"b": [1], "i": ["jam"]}), **keys).table).any()


@pytest.mark.parametrize(
    ("baskets", "items", "item", "error", "message"),
    [
        ([1, None], ["a", "b"], "i", DataError, "an empty cell in data row 2"),
        (["1", "NA"], ["a", "b"], "i", DataError, "'NA' in data row 2"),
        ([1, 2], ["a", "A"], "i", DataError, "letter_case"),
        ([1, 2], [None, None], "i", DataError, "no items"),
        ([1, 2], ["a", "b"], "b", TaskError, "different columns"),
    ],
)
def test_bad_baskets_are_refused(baskets, items, item, error, message):
    with pytest.raises(error, match=message):
        read(pl.DataFrame({"b": baskets, "i": items}), basket="b", item=item)
