"""`where` and `compute`, against the same preparation in polars."""

import random
from pathlib import Path

import polars as pl
import pytest

import guha
from guha.api import check_task
from guha.data.catalog import Catalog
from guha.errors import DataError, TaskError
from guha.rules.where import read_table
from guha.task.attributes import AttributeSpec
from guha.task.data import DataSpec

CHANCE = random.Random(2)
TABLE = pl.DataFrame(
    {name: CHANCE.choices([1, 2, 3, 4, None], [5, 5, 5, 5, 1], k=120) for name in ("a", "b", "c d")}
    | {"job": CHANCE.choices(["clerk", "pupil", None], k=120), "age": CHANCE.choices(range(10, 70), k=120)}
)
A, B, C = pl.col("a"), pl.col("b"), pl.col("c d")


def prepared(table=TABLE, attributes=None, **data):
    specs = {name: AttributeSpec(**how) for name, how in (attributes or {}).items()}
    return Catalog(read_table(table, DataSpec(**data), Path(), specs), specs)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("age(>=20) & not job(pupil)", (pl.col("age") >= 20) & (pl.col("job") != "pupil")),
        ("a(1) | b(3..4)", (A == 1) | (B >= 3)),
        ("total(>5)", A + B > 5),
    ],
)
def test_where_keeps_the_rows_in_which_it_is_true(where, kept):
    catalog, expected = prepared(where=where, compute={"total": "a + b"}), TABLE.filter(kept)
    assert catalog.typed(TABLE.columns).equals(expected)
    assert f"leaves out {120 - expected.height} of 120 rows" in catalog.notices[-1]


def test_where_takes_the_labels_of_attributes():
    stage = {"stage": {"column": "age", "breaks": 30, "labels": ["young", "old"]}}
    assert prepared(attributes=stage, where="stage(old)").table.height == (TABLE["age"] >= 30).sum()


def test_where_chooses_lines_or_baskets():
    lines = pl.DataFrame({"b": [1, 1, 2, 3], "i": ["tea", "jam", "tea", "jam"], "price": [1, 9, 1, 9]})
    assert prepared(lines, basket="b", item="i", where="price(>5)").names == ["jam"]
    assert prepared(lines, basket="b", item="i", where="tea(1)").typed(["jam"])["jam"].to_list() == [1, 0]


@pytest.mark.parametrize(
    ("arithmetic", "expected"),
    [
        ("mean(a, b, 7 - `c d`)", (A + B + 7 - C) / 3),
        ("sum(a, b) * 2 ^ 2", (A + B) * 4),
        ("max(a, 2) - min(a, b)", A.clip(2) - (A + B - (A - B).abs()) / 2),
        ("log(a - 1)", pl.when(A > 1).then((A - 1).log())),
    ],
)
def test_computed_values(arithmetic, expected):
    values = prepared(compute={"x": arithmetic}).typed(["x"])["x"].to_list()
    assert values == pytest.approx(TABLE.select(expected).to_series().to_list())


def test_declared_missing_values_enter_no_sum():
    table = pl.DataFrame({"a": [0.1, 99], "b": [0.2, 1]})
    catalog = prepared(table, {"a": {"missing_values": 99}}, compute={"x": "a + b"})
    assert catalog.typed(["x"])["x"].to_list() == [0.3, None]


@pytest.mark.parametrize(
    ("keys", "error", "message"),
    [
        ({"compute": {"x": "__import__('os')"}}, TaskError, "function"),
        ({"compute": {"x": "a) + (b"}}, TaskError, "not allowed"),
        ({"compute": {"x": "mean(a)"}}, TaskError, "several values"),
        ({"compute": {"x": "scale(a)"}}, TaskError, "looks at all rows"),
        ({"compute": {"x": "agee + 1"}}, TaskError, "Did you mean 'age'"),
        ({"compute": {"x": "job + 1"}}, DataError, "needs numbers"),
        ({"compute": {"a": "b + 1"}}, TaskError, "already has a column"),
        ({"where": "age >= 20"}, TaskError, r"age\(>=20\)"),
        ({"where": "age(>200)"}, DataError, "No row"),
    ],
)
def test_refusals(keys, error, message):
    with pytest.raises(error, match=message):
        prepared(**keys)


def test_a_computed_column_never_meets_its_sources():
    compute = {"x": "max(a, b)", "y": "min(x, 3)"}
    names = ["a", "b", "c d", "x", "y"]
    result = guha.mine(
        TABLE,
        data={"compute": compute},
        antecedent={"literals": names, "length": 2},
        succedent=names,
        quantifiers={"base": 0},
    )
    sides = result.to_polars().select(pl.concat_str("antecedent", "succedent", separator=" & ")).to_series()
    met = {frozenset(literal.partition("(")[0] for literal in rule.split(" & ")) for rule in sides}
    allowed = [{"a", "b"}, {"a", "b", "c d"}, *({name, "c d"} for name in "abxy")]
    assert met == set(map(frozenset, allowed))
    assert len(result) == sum(check_task(result.task, TABLE, Path(), ()).procedure.sizes)


def test_rules_compute_their_columns_on_new_rows():
    data = {"compute": {"x": "a + b", "y": "age / 2"}, "where": "age(>=20)"}
    antecedent = {"literals": {"x": {"category": 5}}}
    result = guha.mine(TABLE, data=data, antecedent=antecedent, succedent="job", quantifiers={"base": 1})
    assert result[0].rows(pl.DataFrame({"a": [1, 2], "b": [4, 4]})).tolist() == [True, False]


def test_a_table_of_flags_does_not_lead_with_absences():
    flags = {f"item{number}": [int(CHANCE.random() < 0.3) for _ in range(300)] for number in range(6)}
    flags["item1"] = flags["item0"]
    result = guha.mine(pl.DataFrame(flags), antecedent="*", succedent="*", quantifiers={"base": 5})
    assert "(0)" not in " ".join(
        result.best(8).to_polars().select("antecedent", "succedent").sum_horizontal()
    )


def test_the_mean_of_a_computed_column_is_not_explained_by_its_sources():
    keys = {"procedure": "means", "target": "x", "antecedent": "*", "quantifiers": {"base": 5}}
    result = guha.mine(TABLE, data={"compute": {"x": "a + b"}}, **keys)
    assert {name for rule in result for name in rule.attributes} == {"x", "c d", "job", "age"}
