"""A proposed task runs as it is, finds something, and makes sensible use of each column."""

import datetime
import sqlite3

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import guha
from guha.guidance.proposal import propose_task
from guha.guidance.writing import comment, entry
from guha.task.data import DataSpec
from guha.task.document import read_document

ROWS = 600
ANSWERS = ["strongly disagree", "disagree", "neutral", "agree", "strongly agree"]


@pytest.fixture
def propose(tmp_path):
    def run(columns, target=None, **keys):
        pl.DataFrame(columns, strict=False).write_csv(tmp_path / "t.csv")
        proposal = propose_task(DataSpec(path=tmp_path / "t.csv", **keys), target)
        (tmp_path / "t.yaml").write_text(proposal.text, encoding="utf-8")
        return proposal, guha.run(tmp_path / "t.yaml")

    return run


@pytest.fixture
def survey():
    """Those who agree mostly pass; nothing else matters."""
    random = np.random.default_rng(1)
    answer = random.integers(5, size=ROWS)
    passed = random.random(ROWS) < np.where(answer >= 3, 0.9, 0.2)
    return {
        "studies": np.array(ANSWERS)[answer],
        "town": random.choice(["Aš", "Brno", "Cheb"], ROWS),
        "height": random.normal(170, 10, ROWS).round(2),
        "passed": np.where(passed, "yes", "no"),
    }


def used(result):
    return {attribute.name for attribute in result.findings.rules.cedents["antecedent"].space.attributes}


def test_the_planted_rule_is_found_and_confirmed(propose, survey):
    _, result = propose(survey, "PASSED")
    confirmed = result.to_polars().filter("confirmed").select("antecedent", "succedent").rows()
    assert ("studies(agree..strongly agree)", "passed(yes)") in confirmed
    assert result.task.attributes["studies"].order == tuple(ANSWERS)
    assert len(confirmed) == 1


def test_without_a_target_every_column_stands_on_both_sides(propose, survey):
    _, result = propose(survey)
    assert {"studies", "passed"} <= {rule.succedent.partition("(")[0] for rule in result}


def test_useless_columns_are_left_out_with_the_reason(propose, survey):
    random = np.random.default_rng(2)
    useless = {
        "row": np.arange(ROWS) + 1001,
        "email": [f"person{number}@example.org" for number in range(ROWS)],
        "classId": random.integers(40, size=ROWS),
        "Subject": random.permutation(ROWS) * 3 + 100,
        "wave": [3] * ROWS,
        "notes": [None] * ROWS,
        "failed": survey["passed"] == "no",
    }
    useful = {"year": np.arange(ROWS) + 1500, "NO": random.random(ROWS)}
    proposal, result = propose(survey | useless | useful, "passed")
    assert used(result) == {"studies", "town", "height", *useful}
    assert all(f"# Left out '{name}': " in proposal.text for name in useless)
    assert all(f"'{name}'" in " ".join(proposal.notices) for name in useless)


def test_a_column_that_cannot_be_read_is_left_out_and_said(propose, survey):
    survey["height"] = [f"{height / 100:.3f}".replace(".", ",") for height in survey["height"]]
    proposal, result = propose(survey | {"span": survey["height"][::-1]}, "passed")
    assert used(result) == {"studies", "town"}
    (notice,) = proposal.notices
    assert notice.startswith("Left out 'height', 'span'.")
    assert 'decimal: ","' in notice
    assert "height" in used(propose(survey, "passed", decimal=",")[1])


def test_words_for_no_answer_are_declared_missing(propose, survey):
    survey["height"] = ["refused", *map(str, survey["height"][1:])]
    survey["studies"] = ["Don't know", *survey["studies"][1:]]
    survey["age"] = [999, *(20 + np.arange(ROWS - 1) % 50)]
    proposal, result = propose(survey, "passed")
    declared = {name: spec.missing_values for name, spec in result.task.attributes.items()}
    assert declared == {"studies": ("Don't know",), "height": ("refused",), "age": ("999",)}
    assert "The task takes 'refused' in 'height' to mean unknown." in proposal.notices
    survey["age"][0] = 99  # which is not so far off as to be sure
    assert "add `missing_values: [99]`" in propose(survey, "passed")[0].text


def test_dates_give_their_parts_and_no_order_of_day_and_month_is_guessed(propose, survey):
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(number % 300) for number in range(ROWS)]
    parts = {"day", "day month", "day weekday"}
    assert used(propose(survey | {"day": days}, "passed")[1]) - set(survey) == parts
    survey["day"] = [day.strftime("%d.%m.%Y") for day in days]
    assert parts <= used(propose(survey, "passed")[1])
    survey["day"] = [day.strftime("%d.%m.%y") for day in days]
    assert "date_format" in propose(survey, "passed")[0].notices[0]
    assert parts <= used(propose(survey, "passed", date_format="%d.%m.%y")[1])
    survey["day"] = [day.strftime("day %j of %Y") for day in days]
    assert parts <= used(propose(survey, "passed", date_format="day %j of %Y")[1])


def test_a_numeric_target_is_asked_about_in_both_directions(propose, survey):
    survey["height"] += 20 * (survey["town"] == "Aš") - 20 * (survey["town"] == "Cheb")
    _, result = propose(survey, "height")
    assert result.task.procedure == "means"
    assert {rule.antecedent for rule in result if rule.confirmed} == {"town(Aš)", "town(Cheb)"}


@pytest.mark.parametrize("target", [None, "item 1"])
def test_only_the_presence_of_an_item_is_a_fact(propose, target):
    bought = np.random.default_rng(3).random((20, ROWS)) < 0.1
    bought[1] |= bought[0]
    _, result = propose({f"item {n}": row.astype(int) for n, row in enumerate(bought)}, target)
    assert "item 0(1) → item 1(1)" in map(str, result)
    assert not any("(0)" in str(rule) for rule in result)


@pytest.mark.parametrize("target", [None, "butter"])
def test_baskets_in_long_form(propose, target):
    baskets = [["bread", "butter"], ["milk"], ["tea", "milk"]] * 30
    lines = [{"bill": number, "ware": ware} for number, wares in enumerate(baskets) for ware in wares]
    _, result = propose(lines, target, basket="bill", item="ware")
    assert "bread(1) → butter(1)" in map(str, result)


@pytest.mark.parametrize(("name", "keys"), [("people", {"weight": "people"}), ("Freq", {})])
def test_a_table_of_counts(propose, name, keys):
    columns = {"x": list("aabb"), "y": list("uvuv"), name: [400, 100, 100, 400]}
    proposal, result = propose(columns, "y", **keys)
    assert {str(rule) for rule in result if rule.confirmed} in ({"x(a) → y(u)"}, {"x(b) → y(v)"})
    assert len(proposal.notices) == (not keys)


def test_a_count_in_a_table_of_cases_is_no_weight(propose, survey):
    del survey["height"]
    assert "count" in used(propose(survey | {"count": np.arange(ROWS) % 7}, "passed")[1])


def test_the_score_that_the_target_was_cut_from_is_left_out(propose, survey):
    proposal, result = propose(survey | {"tall": survey["height"] > 175}, "tall")
    assert used(result) == {"studies", "town", "passed"}
    assert "# Left out 'height': it alone fixes tall" in proposal.text


def test_na_among_labels_is_unknown_but_among_codes_is_one_more(propose, survey):
    marked = {"sex": ["F", "M", "NA"], "job": ["clerk", "nurse", "NA"], "region": ["EU", "APAC", "NA"]}
    proposal, _ = propose(survey | {name: cells * (ROWS // 3) for name, cells in marked.items()}, "passed")
    assert proposal.notices == ["The task takes 'NA' in 'sex', 'job' to mean unknown."]


def test_a_query(tmp_path):
    with sqlite3.connect(tmp_path / "t.db") as database:
        database.execute("create table t (x, y)")
        database.executemany("insert into t values (?, ?)", ["au", "bv"] * 9)
    database.close()
    spec = DataSpec(database=f"sqlite:///{tmp_path}/t.db", query="select *\n  from t -- 'all': #1")
    (tmp_path / "t.yaml").write_text(propose_task(spec, "y").text)
    assert len(guha.run(tmp_path / "t.yaml")) == 1


def test_a_table_without_a_target_keeps_a_bounded_number_of_rules(propose):
    flags = np.arange(100) % 2
    assert len(propose({f"v{n}": flags for n in range(40)})[1]) == 5000


AWKWARD = [
    "*",
    "why?",
    "<<",
    "null",
    "~",
    "no",
    "a: b",
    "# x",
    "[1]",
    "{",
    "'",
    '"',
    "&a",
    "!t",
    "- x",
    "010",
]


@pytest.mark.parametrize("target", [None, "*", "null", "<<"])
def test_names_and_labels_that_are_awkward_for_yaml(propose, target):
    random = np.random.default_rng(6)
    columns = {name: random.choice(AWKWARD[:3], 60) for name in AWKWARD[:4]}
    columns |= {name: random.choice(["1: a, b", "2 # [c]", "3 'd\""], 60) for name in AWKWARD[4:]}
    columns |= {"ž" * 700: random.random(60), "%": [1] * 60}
    _, result = propose(columns, target)
    assert used(result) == set(columns) - {"%", target}


@settings(max_examples=80, derandomize=True, database=None)
@given(st.text(min_size=1) | st.sampled_from(AWKWARD))
def test_any_text_reads_back(text):
    lines = [*comment(text), *entry(text, {"order": [text]}, text)]
    assert read_document("\n".join(lines).encode(), "").content == {text: {"order": [text]}}


@pytest.mark.parametrize(
    ("columns", "target", "message"),
    [
        ({"x": [1, 2], "y": [1, 1]}, "y", "'y' cannot be the target: it has one value"),
        ({"x": [1, 2] * 10, "y": list("abcdefghijklmnopqrst")}, "y", "identifier"),
        ({"x": [1, 1], "y": [1, 2]}, None, "two usable columns"),
    ],
)
def test_a_hopeless_table_is_refused(propose, columns, target, message):
    with pytest.raises(guha.DataError, match=message):
        propose(columns, target)


@pytest.mark.parametrize("target", ["passed", "tutor"])
def test_a_box_to_tick_is_an_attribute_also_in_stored_rules(propose, survey, tmp_path, target):
    ticked = (survey["passed"] == "yes") & (np.arange(ROWS) % 5 > 0)
    table = survey | {"tutor": ["x" if tick else None for tick in ticked]}
    _, result = propose(table, target)
    result.write(tmp_path / "rules.json")
    rule = guha.load(tmp_path / "rules.json")[0]
    assert set(rule.attributes) == {"tutor", "passed"}
    assert rule.rows(pl.DataFrame(table), "antecedent", "succedent").sum() == rule.a
    assert rule.a in (ticked.sum(), (survey["passed"] == "no").sum())


def test_codes_with_leading_zeros_get_no_order(tmp_path):
    rows = [f"{code:04},{'yes' if code == 700 else 'no'}" for code in range(100, 1700, 100)] * 5
    (tmp_path / "codes.csv").write_text("\n".join(["diagnosis,ill", *rows]))
    text, _ = propose_task(DataSpec(path=str(tmp_path / "codes.csv")), "ill")
    assert "order" not in text
    assert "sequence" not in text
