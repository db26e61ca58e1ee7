"""Headers, baskets on lines and several answers to a cell. Each piece of advice is tested by following it."""

import random
import re
import shlex

import pandas as pd
import polars as pl
import pytest
import yaml

import guha
from guha.cli.arguments import parse_arguments
from guha.cli.init import init
from guha.data.catalog import Catalog
from guha.errors import DataError, LimitError
from guha.guidance.layouts import recognised_table
from guha.task.data import DataSpec
from tests.data.helpers import NO_CATEGORY, categories, everything, read

CHANCE = random.Random(1)
ITEMS = ["bread", "čaj", "eggs", "jam", "milk", "rice"]
BASKETS = [CHANCE.sample(ITEMS, CHANCE.randint(1, 5)) for _ in range(60)]
FLAGS = {item: (["1"], ["1" if item in basket else NO_CATEGORY for basket in BASKETS]) for item in ITEMS}
ROWS = [[CHANCE.choice(["red", "blue"]), str(CHANCE.randint(1, 9)), CHANCE.choice("xyz")] for _ in range(60)]
COLUMNS = list(map(list, zip(*ROWS, strict=True)))


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def cells(catalog):
    return {name: categories(catalog, name)[1] for name in catalog.names}


def recognised(source, **keys):
    return Catalog(recognised_table(source, DataSpec(**keys)), {})


def advice(source, **keys):
    """The keys that the error for this table offers, first things first."""
    with pytest.raises(DataError) as caught:
        everything(source, **keys)
    return list(map(yaml.safe_load, re.findall(r"`(\w+: [^`]+)`", str(caught.value))))


PADDED = [basket + [""] * (5 - len(basket)) for basket in BASKETS]
BASKET_FILES = {
    "ragged": lines(BASKETS),
    "padded": lines(PADDED),
    "spaces": lines(BASKETS, " ", " \n"),
    "semicolons and CRLF": lines(BASKETS, ";", "\r\n"),
    "CR": lines(BASKETS, end="\r"),
    "quotes": lines([[f'"{item}"' for item in basket] for basket in BASKETS]),
    "a mark, empty lines and blanks": "\ufeff" + lines(PADDED, ", ", "\n\n,,\n"),
    "a title": "Our shop\n\n" + lines(PADDED),
    "comments": "# Our shop\n" + lines(BASKETS),
    "numbered places": "item 1,item 2,item 3,item 4,item 5\n" + lines(BASKETS),
}


@pytest.mark.parametrize("way", BASKET_FILES)
def test_a_basket_on_each_line(way, save):
    path = save(BASKET_FILES[way])
    assert everything(path, **advice(path)[0]) == FLAGS
    assert cells(recognised(path)) == {item: rows for item, (_, rows) in FLAGS.items()}


@pytest.mark.parametrize(
    "make",
    [
        lambda: BASKETS,
        lambda: (set(basket) for basket in BASKETS),
        lambda: [[*basket, basket[0], None, "NA"] for basket in BASKETS],
        lambda: pl.Series(BASKETS),
        lambda: pl.DataFrame({"order": range(60), "items": BASKETS}),
        lambda: pd.DataFrame({"order": range(60), "items": BASKETS}),
        lambda: pl.DataFrame({"items": BASKETS}).to_arrow(),
        lambda: pd.DataFrame(PADDED),
    ],
)
def test_baskets_in_python(make):
    assert everything(make(), basket_per_line=True) == FLAGS


def test_an_empty_list_is_a_basket_and_a_text_is_none():
    for table in ([[], [7]], pl.DataFrame({"x": [None, ["7"]]}), pl.DataFrame({"x": [[], [7]]})):
        assert everything(table, basket_per_line=True) == {"7": (["1"], [NO_CATEGORY, "1"])}
    with pytest.raises(DataError, match="Basket 2 is 'jam', not a list"):
        read([["tea"], "jam"], basket_per_line=True)


def test_a_declared_padding_is_no_item(save):
    table = recognised(
        save(lines([[cell or "0" for cell in row] for row in PADDED])), basket_per_line=True, missing_values=0
    )
    assert cells(table) == {item: rows for item, (_, rows) in FLAGS.items()}
    assert table.table.spec.missing_values == ("0",)


def test_the_limit_on_items_holds_for_lines(save, monkeypatch):
    monkeypatch.setattr("guha.data.baskets.MAX_ITEMS", 5)
    with pytest.raises(LimitError, match="6 different items"):
        read(save(lines(BASKETS)), basket_per_line=True)


def test_ranked_choices_under_a_header_stay_a_table(save):
    catalog = recognised(save(lines([["first", "second", "third", "fourth", "fifth"], *PADDED])))
    assert cells(catalog)["first"] == [basket[0] for basket in BASKETS]


def test_a_basket_rule_reads_as_its_items():
    baskets = [["bread", "milk", "butter"]] * 3 + [["tea"]]
    keys = {"antecedent": {"literals": ["bread", "milk"], "length": [2, 2]}, "succedent": "butter"}
    [rule] = guha.mine(baskets, data={"basket_per_line": True}, quantifiers={"base": 1}, **keys)
    assert "rows with bread and milk, 3 have butter" in rule.sentence


def test_order_lines_get_a_pointer_and_returns_are_no_purchases(save):
    path = save("InvoiceNo,Description,Quantity\n1,tea,2\n1,jam,1\n2,tea,1\nC3,jam,-1\n")
    [pointer] = recognised(path).notices
    catalog = read(path, **yaml.safe_load("\n".join(re.findall(r"`(\w+: [^`]+)`", pointer))))
    assert cells(catalog) == {"jam": ["1", NO_CATEGORY], "tea": ["1", "1"]}
    assert "negative 'Quantity'" in catalog.notices[0]


def test_no_header(save):
    path, expected = save(lines(ROWS)), dict(zip(["column_1", "column_2", "column_3"], COLUMNS, strict=True))
    none, one = advice(path)
    assert cells(read(path, **none)) == cells(recognised(path)) == expected
    assert read(path, **one).names == ROWS[0]
    assert cells(recognised(save("Survey,,\n,,\n" + lines(ROWS)))) == expected
    assert read(save("red,,\n" + lines(ROWS)), header=0).table.height == 61


@pytest.mark.parametrize(
    "text",
    [
        "2019,2020,2021\n5,3,8\n1,2,4\n",
        "1,10,20,3\n0,1,0,1\n1,0,1,0\n",
        "400.5,401.5\n0.1,0.3\n0.2,0.4\n",
        "id,1,2\n7,1,2\n8,2,1\n",
        "Pool,Gym\nPool,\n,Gym\nPool,Gym\n",
        "a,b\nx,u\ny,v\na,b\nx,v\n",
        "#,name\n1,x\n2,y\n",
    ],
)
def test_headers_that_resemble_data(text, save):
    assert read(save(text)).names == text.split("\n")[0].split(",")


def test_two_lines_of_names(save):
    expected = dict(zip(["colour", "box: size", "box: mark"], COLUMNS, strict=True))
    path = save(lines([["colour", "box", ""], ["", "size", "mark"], *ROWS]))
    assert {"header": 2} in advice(path)
    assert cells(read(path, header=2)) == expected
    assert cells(read(save(lines([["colour", "box", ""], ["Response", "size", "mark"], *ROWS])))) == expected


def test_an_option_of_surveymonkey_is_a_box_to_tick(save):
    seen = everything(save("id,Use?,,Age\n,Pool,Gym,Response\n1,Pool,,30\n2,,Gym,40\n3,Pool,Gym,30\n"))
    assert seen["Use?: Pool"] == (["Pool"], ["Pool", NO_CATEGORY, "Pool"])


IMPORT_IDS = ['"{""ImportId"":""QID1""}"'] * 3


@pytest.mark.parametrize(
    "under",
    [
        [["Colour?", "Size?", "Mark?"], IMPORT_IDS],
        [["discrete", "continuous", "x y z"], ["", "", "class"]],
        [["discrete", "continuous", "discrete"], ["", "", ""]],
    ],
)
def test_three_lines_of_header(under, save):
    path = save(lines([["Q1", "Q2", "Q3"], *under, *ROWS]))
    keys = recognised(path).table.spec.model_dump(exclude_defaults=True)
    assert keys == {"skip_after_header": sum(map(any, under))}
    assert list(cells(read(path)).values()) == list(cells(read(path, **keys)).values()) == COLUMNS


def test_the_questions_of_qualtrics_are_titles(save):
    path = save(lines([["Q1", "Q2", "Q3"], ["Colour?", "Size?", "Mark?"], IMPORT_IDS, *ROWS]))
    [keys] = advice(path, skip_after_header=1)
    catalog = read(path, {"Q3": {"title": "Mine"}}, **keys)
    assert [each.title for each in catalog.attributes(catalog.names)] == ["Colour?", "Size?", "Mine"]


def test_a_header_that_is_one_name_short(save):
    text = lines([["id", "size", "mark"], *([str(at), *row] for at, row in enumerate(ROWS, 1))])
    with pytest.raises(DataError, match="put a separator at the start"):
        read(save(text))
    assert list(cells(read(save("," + text))).values()) == COLUMNS


def ticked(options):
    return [sorted(CHANCE.sample(options, CHANCE.choice([0, 1, 1, 2, 2]))) for _ in range(80)]


@pytest.mark.parametrize(
    ("options", "mark"),
    [
        (["Bus", "Car", "Fähre", "Other (bike, horse)"], ", "),
        (["Bus", "Car", "No, I walk", "Tram"], ";"),
        (list("1234"), ","),
    ],
)
def test_several_answers_in_a_cell(options, mark, save):
    chosen = ticked(options)
    path = save("id,way\n" + "".join(f'{at % 2},"{mark.join(each)}"\n' for at, each in enumerate(chosen)))
    expected = {"id": ["0", "1"] * 40} | {
        f"way: {option}": [("yes" if option in each else "no") if each else None for each in chosen]
        for option in options
    }
    assert cells(read(path, split={"way": mark.strip()})) == cells(recognised(path)) == expected


def test_codes_or_decimals_are_the_users_choice(save):
    path = save('x,y\n"1,2",a\n3,b\n')
    answers, numbers = advice(path)
    assert cells(read(path, **answers))["x: 2"] == ["yes", "no"]
    assert cells(read(path, **numbers))["x"] == ["1.2", "3"]


@pytest.mark.parametrize(
    "values",
    [
        ["Paris, Texas", "Paris, France", "Austin, Texas", "Lyon, France"],
        ["Yes, often", "Yes, rarely", "No, never", "No, rarely", "No"],
        ["1,3", "1,7", "2,3", "2,7", "3,3", "1", "3", "7"],
        ["1,5", "2,5", "3,5", "5", "2"],
    ],
)
def test_commas_that_part_no_answers(values, save):
    assert recognised(save("x;y\n" + "".join(f"{value};a\n" for value in values * 3))).names == ["x", "y"]


@pytest.mark.parametrize(("values", "message"), [([None, ""], "no answers"), ([1.2, 3], "stores decimals")])
def test_columns_that_cannot_be_split(values, message):
    with pytest.raises(DataError, match=message):
        read(pl.DataFrame({"x": values}), split={"x": ","})


def test_an_answer_that_new_rows_lack_is_not_given():
    keys = {"antecedent": {"literals": {"way: car": {"category": "no"}}}, "succedent": "y"}
    table = pl.DataFrame({"way": ["car", "bus"], "y": [1, 2]})
    [rule] = guha.mine(table, data={"split": {"way": ","}}, quantifiers={"base": 1}, **keys)
    assert rule.rows(pl.DataFrame({"way": ["tram", None]})).tolist() == [True, False]


def test_init_writes_the_keys_and_its_advice_can_be_typed(save, capfd):
    def data_of(*arguments):
        init(parse_arguments(["init", *map(str, arguments)]))
        printed = capfd.readouterr()
        return yaml.safe_load(printed.out)["data"], printed.err

    assert data_of(save(lines(BASKETS)))[0]["basket_per_line"] is True
    path = save("the x,y,z\n" + '"1,2",a,c\n3,b,d\n' * 10)
    option = re.search(r"--split '[^']+'", data_of(path)[1])[0]
    data, _ = data_of(path, *shlex.split(option), "--where", "y(a, b)")
    assert (data["split"], data["where"]) == ({"the x": ","}, "y(a, b)")


@pytest.mark.parametrize(
    ("dates", "months"),
    [
        (["2024/01/04", "2024/03/02"], ["Jan", "Mar"]),
        (["4 May 2024", "2 Mar 2024"], ["May", "Mar"]),
        (["04.01.2024", "2.3.2024"], ["Jan", "Mar"]),
        (["04/01/2024 10:30", "13/03/2024 09:00"], ["Jan", "Mar"]),
        (["04/01/2024", "03/13/2024"], ["Apr", "Mar"]),
        (["2024/01/04 1:35:29 PM GMT+1", "2024/07/04 1:35:29 AM GMT+2"], ["Jan", "Jul"]),
    ],
)
def test_dates_with_one_reading(dates, months):
    assert everything(pl.DataFrame({"x": dates}), {"x": {"date_part": "month"}})["x"][1] == months


@pytest.mark.parametrize("dates", [["13/01/2024", "01/13/2024"], ["04/01/24", "13/01/24"]])
def test_dates_without_one_reading(dates):
    with pytest.raises(DataError, match="`date_format`"):
        everything(pl.DataFrame({"x": dates}), {"x": {"date_part": "month"}})


@pytest.mark.parametrize(
    "values",
    [["1,250", "900"], ["a", "A"], ["Aa", "AA"], ["AaBb", "AABB"], [f"€{n}.250" for n in range(1, 20)]],
)
def test_cells_with_two_readings_are_refused(values):
    with pytest.raises(DataError):
        everything(pl.DataFrame({"x": values}))


def test_amounts_keep_their_labels_and_gain_their_order():
    table = pl.DataFrame({"x": ["10%", "5%", None]})
    assert everything(table)["x"] == (["5%", "10%"], ["10%", "5%", None])
    assert everything(table, {"x": {"breaks": 7, "missing_as": 0}})["x"][1] == [">=7", "<7", "<7"]
