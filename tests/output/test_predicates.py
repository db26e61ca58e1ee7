"""A rule as data, as a polars expression and as SQL."""

import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta

import polars as pl
import psycopg
import pytest

import guha
from guha.rules.literals import Interval
from tests.data.test_databases import PASSWORD, server  # noqa: F401
from tests.random_tasks import random_case

NAME = 'it\'s a "name"; --'
MESSY = pl.DataFrame(
    {
        NAME: ["O'Hara", 'say "hi"', " O'Hara ", "", None, "x'); DROP TABLE cases; --", "a\\b", "100%"] * 3,
        "^x$": [0.1, 2.5, None, -99.0, 7.0, 2.5] * 4,
        "paid": [True, False, None] * 8,
        "box": [1, None, None, 1] * 6,
        "zip": ["01234", "1234", "NA", "00007"] * 6,
        "case": ["Žena", "ŽENA", "no", None] * 6,
        "filled": ["a", None, "b"] * 8,
        "seen": [datetime(2019, 12, 25) + timedelta(hours=331 * row) for row in range(23)] + [None],
        "y": [0, 1] * 12,
    }
)
MESSY_TASK = {
    "data": {"letter_case": "merge"},
    "attributes": {
        "^x$": {"missing_values": [-99], "breaks": [0.1, 3], "closed": "right", "missing_as": "none"},
        "filled": {"missing_as": "b"},
        "seen": {"cut_points": 3},
        **{part: {"column": "seen", "date_part": part} for part in ("hour", "weekday", "quarter")},
    },
    "antecedent": {"length": 1, "literals": {"*": {"sign": "both", "unknown": True}}, "except": "y"},
    "succedent": "y(1)",
    "quantifiers": {},
}
TYPES = {pl.String: "text", pl.Float64: "double precision", pl.Boolean: "boolean", pl.Date: "date"}
TYPES |= {pl.Datetime: "timestamp", pl.Int64: "bigint"}


@pytest.fixture(params=["sqlite", "postgresql"], scope="module")
def picked(request):
    """Stores a frame, and gives a function from the end of a query to the first column of its rows."""
    if request.param == "sqlite":
        connection, mark = sqlite3.connect(":memory:"), "?"
    else:
        address = request.getfixturevalue("server")
        connection, mark = psycopg.connect(address, password=PASSWORD, autocommit=True), "%s"

    def store(frame):
        frame = frame.with_row_index("row").cast({"row": pl.Int64})
        names = ['"' + name.replace('"', '""') + '"' for name in frame.columns]
        columns = [f"{name} {TYPES[type(kind)]}" for name, kind in zip(names, frame.dtypes, strict=True)]
        connection.execute("DROP TABLE IF EXISTS cases")
        connection.execute(f"CREATE TABLE cases ({', '.join(columns)})")
        rows = [[str(cell) if isinstance(cell, date) else cell for cell in row] for row in frame.rows()]
        connection.cursor().executemany(f"INSERT INTO cases VALUES ({', '.join([mark] * frame.width)})", rows)
        return lambda ending, column="row": sorted(
            row[0] for row in connection.execute(f'SELECT "{column}" FROM cases {ending}')
        )

    with closing(connection):
        yield store


def assert_same_rows(rules, frame, picked, *roles):
    query = picked(frame)
    for rule in rules:
        expected = rule.rows(frame, *roles)
        assert frame.select(rule.to_polars(*roles)).to_series().to_list() == expected.tolist(), rule
        assert query(f"WHERE {rule.to_sql(*roles)}") == expected.nonzero()[0].tolist(), rule


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("missing", ["complete", "delete", "ignore"])
def test_random_rules_pick_the_same_rows_everywhere(picked, seed, missing):
    case = random_case(8 * seed + 2, missing)
    result = guha.mine(case.frame, **case.task | {"quantifiers": {}})
    rules = result[:: len(result) // 4 + 1]
    assert_same_rows(rules, case.frame, picked, "antecedent", "succedent", "condition")


def test_quotes_gaps_and_every_kind_of_column(picked):
    result = guha.mine(MESSY, **MESSY_TASK)
    assert len(result.findings.rules.cedents["antecedent"].space.attributes) == 11
    assert_same_rows(result, MESSY, picked)


def test_an_expression_fits_any_type_that_holds_the_values():
    frame = pl.DataFrame(
        {"x": [0.7, 0.6, float("nan")], "wait": [timedelta(hours=h) for h in (30, 1, 2)], "y": 1}
    )
    [rule] = guha.evaluate(frame, "x(>=0.7) & wait(>26:00:00) -> y(1)")
    as_text = frame.with_columns(
        x=pl.Series([" 0.7", "0.6", "NA"]), wait=pl.Series(["30:00:00", "", "02:00:00"])
    )
    for other in (frame, frame.cast({"x": pl.Float32}), as_text):
        assert other.lazy().select(rule.to_polars()).collect().to_series().to_list() == [True, False, False]
    with pytest.raises(guha.OutputError, match="durations"):
        rule.to_sql()


def test_literals_are_plain_data():
    [rule] = guha.evaluate("configs/election.csv", "(age(30..<45) | tv_news(0, 7)) -> not vote(Dole)")
    age, news, vote = rule.literals
    assert (age.column, age.role, age.intervals) == ("age", "antecedent", (Interval(30, 45, True, False),))
    assert (news.values, news.clause, age.clause) == ((0, 7), 0, 0)
    assert (str(vote), vote.role, vote.negated, vote.values) == ("¬vote(Dole)", "succedent", True, ("Dole",))


def test_basket_rules_have_items_ids_and_sql(picked):
    lines = pl.DataFrame(
        {"order": [7, 3, 7, 3, 9, 7, 5], "item": ["tea", "tea", "jam, red", "bun", "jam, red", "bun", "tea"]}
    )
    task = {"antecedent": {"length": [2, 2], "literals": "*"}, "succedent": "bun", "quantifiers": {"base": 1}}
    result = guha.mine(lines, data={"basket": "order", "item": "item"}, **task)
    [rule] = result
    assert (rule.antecedent_items, rule.succedent_items) == (["jam, red", "tea"], ["bun"])
    assert result.to_polars()["antecedent_items"].to_list() == [["jam, red", "tea"]]
    assert result.features(lines).rows() == [(7, 1), (3, 0), (9, 0), (5, 0)]
    assert lines.filter(rule.to_polars())["order"].to_list() == [7, 7, 7]
    assert picked(lines)(f'GROUP BY "order" HAVING {rule.to_sql()}', "order") == [7]


def test_a_column_that_the_task_makes_has_no_sql():
    frame = pl.DataFrame({"x": [1, 2], "y": [0, 1]})
    [rule] = guha.evaluate(frame, "twice(>2) -> y(1)", data={"compute": {"twice": "2 * x"}})
    with pytest.raises(guha.OutputError, match="made by `compute`"):
        rule.to_sql()
