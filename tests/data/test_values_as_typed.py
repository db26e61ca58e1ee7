"""Values that must reach the search unchanged: codes, labels, durations and the noise of formulas."""

import datetime as dt
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
import statsmodels.formula.api as smf
import xlsxwriter

import guha
from guha.api import check_task
from guha.guidance.proposal import propose_task
from guha.task.data import DataSpec
from guha.task.document import read_document
from guha.task.schema import parse_task


def counted(table, name="x", data=None, **spec):
    """An attribute's cases by label, and whether the labels are ordered."""
    task = {"procedure": "cf", "target": name, "quantifiers": {}, "attributes": {name: spec} if spec else {}}
    catalog, [attribute], _ = check_task(parse_task(task | {"data": data}), table, Path())
    return dict(zip(attribute.labels, catalog.counts(attribute).tolist(), strict=False)), attribute.ordered


def csv(folder, cells, copies=1):
    (folder / "t.csv").write_text("x,y\n" + "".join(f"{cell},some padding\n" for cell in cells) * copies)
    return folder / "t.csv"


def sav(folder, columns, **options):
    pyreadstat.write_sav(pd.DataFrame(columns), folder / "t.sav", **options)
    return folder / "t.sav"


def weighted_by(path, slot):
    """pyreadstat cannot write a weight, which is one number in the header."""
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 76, slot)
    path.write_bytes(content)
    return path


def proposed(path, target):
    text = propose_task(DataSpec(path=str(path)), target).text
    return parse_task(read_document(text.encode(), "").content).attributes


@pytest.mark.parametrize("copies", [1, 2000], ids=["small", "large"])
@pytest.mark.parametrize(
    ("cells", "spec"),
    [
        (["7.1", "7.10", "7.2"], {}),
        (["480.0", "480.00", "V12", "480"], {}),
        ([f"2.{number}" for number in range(1, 31)], {"each_value": True}),
        ([f"2.{number}" for number in range(1, 31)], {"level": "nominal"}),
        ([f"{number:05}" for number in range(17, 99_999, 5_000)] * 2, {}),
    ],
)
def test_codes_stay_as_typed(tmp_path, cells, spec, copies):
    expected = {cell: cells.count(cell) * copies for cell in cells}
    assert counted(csv(tmp_path, cells, copies), **spec) == (expected, False)


def test_padded_codes_are_seen_even_late_in_a_large_file(tmp_path):
    cells = [f"{number:04}" for number in range(9_000, 0, -200) for _ in range(300)]
    assert counted(csv(tmp_path, [*cells, "NA"]))[0] == dict.fromkeys(cells, 300)


def test_numbers_that_are_written_in_two_ways_stay_numbers(tmp_path):
    assert counted(csv(tmp_path, ["12", "12.0", "3"])) == ({"3": 1, "12": 2}, True)
    weights = [*range(60, 80), "70.5", "70.50"]
    assert counted(csv(tmp_path, weights), breaks=[70.25, 71])[0] == {
        "<70.25": 11,
        "70.25..<71": 2,
        ">=71": 9,
    }
    assert len(counted(csv(tmp_path, weights))[0]) == 5


def test_level_overrules_the_guess(tmp_path):
    hours = csv(tmp_path, [f"{hour:02}" for hour in range(24)] * 2)
    assert counted(hours, level="ordinal") == ({f"{hour:02}": 2 for hour in range(24)}, True)
    assert len(counted(hours, level="numeric")[0]) == 5
    with pytest.raises(guha.TaskError, match="say what its order is"):
        counted(csv(tmp_path, ["low", "high"]), level="ordinal")
    with pytest.raises(guha.TaskError, match="needs numbers"):
        counted(hours, level="nominal", breaks=[3])


def test_codes_that_share_a_label_stay_apart_and_the_label_names_both(tmp_path):
    labels = {"x": {1: "low", 2: "..", 3: "mid", 4: "..", 5: "high"}}
    path = sav(tmp_path, {"x": [1, 2, 2, 3, 4, 4, 4, 5]}, variable_value_labels=labels)
    found, is_ordered = counted(path)
    assert (list(found.items()), is_ordered) == (
        [("low", 1), (".. (2)", 2), ("mid", 1), (".. (4)", 3), ("high", 1)],
        True,
    )
    assert list(counted(path, missing_values=[".."])[0]) == ["low", "mid", "high"]
    assert counted(path, groups={"named": [1, 3, 5], "dots": [".."]})[0] == {"named": 3, "dots": 5}


def test_a_nominal_variable_has_no_order(tmp_path):
    options = {
        "variable_value_labels": {"x": {1: "red", 2: "blue"}},
        "variable_measure": dict.fromkeys("xyz", "nominal"),
    }
    path = sav(tmp_path, {"x": [1, 2, 1], "y": [10, 9, 9], "z": [0.5, 1.5, 1.5]}, **options)
    assert counted(path) == ({"red": 2, "blue": 1}, False)
    assert counted(path, "y") == ({"9": 2, "10": 1}, False)
    assert counted(path, "z")[1]
    assert counted(path, level="ordinal") == ({"red": 2, "blue": 1}, True)
    assert counted(path, level="numeric") == ({"1": 2, "2": 1}, True)


DURATIONS = {"-01:00:00": 1, "00:00:30.5": 1, "03:00:00": 1, "27:00:00": 1, "123:00:00": 1}
SECONDS = [27 * 3600, 3 * 3600, 123 * 3600, 30.5, -3600]


@pytest.mark.parametrize("source", ["spss", "pandas", "polars", "arrow", "parquet", "objects"])
def test_durations_keep_their_days_and_their_order(tmp_path, source):
    frame = pd.DataFrame({"x": pd.to_timedelta(SECONDS, unit="s")})
    frame.to_parquet(tmp_path / "t.parquet")
    table = {
        "spss": sav(tmp_path, {"x": SECONDS}, variable_format={"x": "TIME11.2"}),
        "pandas": frame,
        "polars": pl.from_pandas(frame),
        "arrow": pa.table(frame),
        "parquet": tmp_path / "t.parquet",
        "objects": pd.DataFrame(
            {"x": pd.Series([dt.timedelta(seconds=each) for each in SECONDS], dtype=object)}
        ),
    }[source]
    found, is_ordered = counted(table)
    assert (list(found.items()), is_ordered) == (list(DURATIONS.items()), True)


@pytest.mark.parametrize(
    ("form", "steps", "day"),
    [
        ("%tm", 722, "2020-03-01"),
        ("%tq", -1, "1959-10-01"),
        ("%th", 121, "2020-07-01"),
        ("%tw", 53, "1961-01-08"),
        ("%td", 366, "1961-01-01"),
        ("%tc", 90_000_000, "1960-01-02 01:00:00"),
    ],
)
def test_statas_dates_are_dates(tmp_path, form, steps, day):
    pyreadstat.write_dta(
        pd.DataFrame({"x": [float(steps), None]}), tmp_path / "t.dta", variable_format={"x": form}
    )
    assert counted(tmp_path / "t.dta")[0] == {day: 1}


@pytest.mark.parametrize("form", ["MOYR8", "QYR8", "ADATE10", "DATETIME20"])
def test_spss_dates_are_dates(tmp_path, form):
    seconds = (dt.datetime(2021, 4, 1) - dt.datetime(1582, 10, 14)).total_seconds()
    assert counted(sav(tmp_path, {"x": [seconds]}, variable_format={"x": form}))[0] == {"2021-04-01": 1}


def test_a_date_past_the_year_9999_is_named(tmp_path):
    days = pl.DataFrame({"x": pl.Series([19_000, 6_700_000]).cast(pl.Date)})
    spss = sav(tmp_path, {"x": [1.39e10, 5.9e11]}, variable_format={"x": "DATE11"})
    for table in (days, spss):
        with pytest.raises(guha.DataError, match=r"'\+20\d\d\d-.* in data row 2"):
            counted(table, date_part="month")


@pytest.mark.parametrize(("text", "slot"), [("a", 3), ("a" * 9, 4), ("a" * 255, 34), ("a" * 600, 78)])
def test_the_weight_of_an_spss_file_is_obeyed(tmp_path, text, slot):
    columns = {"x": [1, 2, 2, 1], "note": [text] * 4, "n": [30, 4, 5, None], "last": [1.5] * 4}
    path = weighted_by(sav(tmp_path, columns), slot)
    assert counted(path)[0] == {"1": 30, "2": 9}
    assert counted(path, data={"weight": "none"})[0] == {"1": 2, "2": 2}


def test_a_sampling_weight_in_an_spss_file_becomes_the_design_s(tmp_path):
    columns = {"x": [1, 1, 1, 2], "y": [1, 2, 2, 2], "w": [0.4, 1.6, np.nan, 1.0], "c": [1, 2, 3, 3]}
    path = weighted_by(sav(tmp_path, columns), 3)
    task = {"antecedent": "x(1)", "succedent": "y(1)", "quantifiers": {"base": 1}}
    result = guha.mine(path, **task)
    assert (result.task.design.columns, result[0].confidence) == ({"weight": "w"}, pytest.approx(0.2))
    assert "weight of the task's `design`" in " ".join(result.findings.notices)
    assert guha.run(result.task, path)[0].confidence == pytest.approx(0.2)
    assert guha.mine(path, **task, design={"cluster": "c"}).task.design.columns == {
        "weight": "w",
        "cluster": "c",
    }
    for keys in ({"design": "independent"}, {"data": {"weight": "none"}}):
        assert guha.mine(path, **task, **keys)[0].confidence == pytest.approx(1 / 3)
    assert result[0].rows(path).tolist() == [True, True, True, False]


@pytest.fixture
def scales():
    random = np.random.default_rng(5)
    item, region = random.integers(1, 8, 200), random.integers(1, 4, 200)
    return pd.DataFrame(
        {"item": item, "region": region, "liking": np.clip(item + random.integers(-1, 2, 200), 1, 7)}
    )


@pytest.mark.parametrize(
    ("attributes", "terms"),
    [
        ({}, "item + C(region)"),
        ({"item": {"level": "nominal"}, "region": {"level": "numeric"}}, "C(item) + region"),
    ],
)
def test_models_take_the_codes_unless_a_variable_is_nominal(tmp_path, scales, attributes, terms):
    ends = {1: "not at all", 7: "very much"}
    labels = {"item": ends, "liking": ends, "region": {1: "north", 2: "east", 3: "south"}}
    path = sav(tmp_path, scales, variable_value_labels=labels, variable_measure={"region": "nominal"})
    fit = guha.mine(path, procedure="regression", formula="liking ~ item + region", attributes=attributes)
    estimates = fit.analyses["regression"].coefficients["estimate"]
    assert sorted(estimates) == pytest.approx(sorted(smf.ols(f"liking ~ {terms}", scales).fit().params))


def test_a_model_refuses_the_code_of_no_answer(tmp_path, scales):
    path = sav(tmp_path, scales, variable_value_labels={"item": {1: "low", 7: "Don't know"}})
    task = {"procedure": "regression", "formula": "liking ~ item"}
    with pytest.raises(guha.DataError, match="Don't know"):
        guha.mine(path, **task)
    fit = guha.mine(path, **task, attributes={"item": {"missing_values": ["Don't know"]}})
    assert fit.analyses["regression"].n == (scales["item"] < 7).sum()


def test_a_first_task_keeps_no_answers_off_the_scales(tmp_path):
    random = np.random.default_rng(2)

    def drawn(values, chances=None):
        return random.choice(values, 400, p=chances)

    columns = {
        "schooling": drawn([1, 2, 3, 7, 9]),
        "income": drawn([*range(1, 16), 77, 99]),
        "insured": drawn([1, 2, 7, 9]),
        "trust": drawn([-9, -8, 1, 2, 3, 4]),
        "mood": drawn([-2, -1, 0, 1, 2]),
        "children": drawn([0, 1, 2, 3, 4, 7]),
        "age": drawn([*range(18, 95), 98, 99]),
        "ill": drawn([0, 1]),
    }
    labels = {"schooling": {1: "basic", 2: "middle", 3: "college", 7: "Refused", 9: "Don't Know/Not sure"}}
    attributes = proposed(sav(tmp_path, columns, variable_value_labels=labels), "ill")
    assert {name: spec.missing_values for name, spec in attributes.items() if spec.missing_values} == {
        "schooling": ("Refused", "Don't Know/Not sure"),
        "income": ("77", "99"),
        "insured": ("7", "9"),
        "trust": ("-9", "-8"),
    }


def test_a_formulas_result_is_what_excel_shows(tmp_path):
    noisy, typed = [4.1 - 4, 1000.1 - 1000, 0.1 + 0.2, 8.7 - 8.4], [1000000.0001, 0.123456789012345]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["x", *noisy, *typed])
    assert counted(tmp_path / "t.xlsx")[0] == {"0.1": 2, "0.123456789012345": 1, "0.3": 2, "1000000.0001": 1}


@pytest.mark.parametrize("source", ["pandas", "arrow", "parquet"])
def test_the_types_of_pandas_keep_their_form_and_order(tmp_path, source):
    frame = pd.DataFrame(
        {
            "month": pd.PeriodIndex(["2021-01", "2020-12"] * 10, freq="M"),
            "rank": pd.Categorical(range(20), ordered=True),
            "band": pd.cut([3, 12] * 10, [0, 5, 20]),
        },
        index=pd.Index(range(100, 140, 2), name="person").to_numpy(),
    ).rename_axis("person")
    frame.drop(columns="band").to_parquet(tmp_path / "t.parquet")  # pyarrow cannot write intervals
    table = {"pandas": frame, "arrow": pa.table(frame), "parquet": tmp_path / "t.parquet"}[source]
    expected = {
        "month": ["2020-12", "2021-01"],
        "rank": list(map(str, range(20))),
        "band": ["(0, 5]", "(5, 20]"],
    }
    for name in list(expected)[: 2 if source == "parquet" else 3]:
        found, is_ordered = counted(table, name)
        assert (list(found), is_ordered) == (expected[name], True)
    with pytest.raises(guha.TaskError, match="person"):
        counted(table, "person")


@pytest.mark.parametrize("others", [2, 3000], ids=["few values", "many values"])
def test_a_lone_surrogate_becomes_its_escape(others):
    cells = pd.Series(["caf\udce9", *(f"text {number}" for number in range(others))], dtype=object)
    assert counted(pd.DataFrame({"x": cells}), each_value=True)[0]["caf\\udce9"] == 1


@pytest.mark.parametrize("spec", [{"breaks": [10, 20]}, {"equifrequent": 3}, {}])
def test_the_gaps_of_a_binned_number_can_be_a_category_outside_its_order(spec, tmp_path):
    frame = pl.DataFrame({"x": [*range(30), *[None] * 6], "y": ["u"] * 30 + ["v"] * 6})
    attributes = {"x": spec | {"missing_as": "unknown"}}
    antecedent = {"literals": {"x": {"sequence": 2}}}
    result = guha.mine(
        frame, attributes=attributes, antecedent=antecedent, succedent="y", quantifiers={"base": 1}
    )
    result.write(tmp_path / "r.json")
    [rule] = [rule for rule in guha.load(tmp_path / "r.json") if "unknown" in rule.antecedent]
    assert (str(rule), rule.a, rule.d) == ("x(unknown) → y(v)", 6, 30)
    assert rule.rows(pl.DataFrame({"x": [None, 99]})).tolist() == [True, False]


@pytest.mark.parametrize("tick", [1.0, True, "x"])
def test_a_gap_beside_ticks_means_no(tick):
    baskets = [("bread", "milk"), ("bread",), ("bread",), ("milk",), ("tea",)]
    frame = pd.DataFrame([dict.fromkeys(items, tick) for items in baskets])
    result = guha.mine(frame, antecedent="bread", succedent="milk", quantifiers={})
    assert [(rule.a, rule.b, rule.c, rule.d) for rule in result] == [(1, 2, 1, 1)]
    assert result.features(frame).to_series().to_list() == [1, 1, 1, 0, 0]
    assert "box to tick" in result.notices[0]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["no", "yes", "NA"], ["no", "yes"]),
        (["EU", "APAC", "NA"], ["APAC", "EU", "NA"]),
        (["a", "b", "", "NA"], ["a", "b", "NA"]),
    ],
)
def test_the_na_of_r_is_missing_unless_it_may_be_a_label(tmp_path, cells, labels):
    assert list(counted(csv(tmp_path, cells))[0]) == labels
    assert "NA" in counted(csv(tmp_path, cells), each_value=True)[0]


@pytest.mark.parametrize(
    ("label", "counts"), [("unasked", {"low": 1, "high": 1, "unasked": 1}), ("low", {"low": 2, "high": 1})]
)
def test_a_scale_keeps_its_order_when_its_gaps_get_a_label(label, counts):
    frame = pl.DataFrame({"x": pl.Series(["high", None, "low"], dtype=pl.Enum(["low", "high"]))})
    found, is_ordered = counted(frame, missing_as=label)
    assert (list(found.items()), is_ordered) == (list(counts.items()), True)
