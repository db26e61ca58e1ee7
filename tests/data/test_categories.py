"""Every way of making categories, against definitions that go row by row."""

import datetime
import math
import random
from collections import Counter
from fractions import Fraction

import polars as pl
import pytest
from pydantic import ValidationError

from guha.errors import DataError, LimitError, TaskError
from guha.task.attributes import AttributeSpec
from tests.data.helpers import categories, read

SEEDS = range(25)


def column(cells, **how):
    return read(pl.DataFrame({"x": cells}, strict=False), {"x": how} if how else None)


def made(cells, **how):
    return categories(column(cells, **how), "x")


def bins_of(cells, **how):
    labels, rows = made(cells, **how)
    return [None if label is None else labels.index(label) for label in rows]


def random_numbers(chance):
    """Few or many values, whole or not, with gaps, at heights around the end of a word."""
    spread, scale = chance.choice([3, 30, 300, 10**6]), chance.choice([1, 1, 10, 100])
    height = chance.choice([63, 64, 65, 700])
    cells = [chance.randint(-spread, spread) for _ in range(height)]
    return [None if chance.random() < 0.1 else cell if scale == 1 else cell / scale for cell in cells]


def as_given(cells, chance):
    return [cell if cell is None else str(cell) for cell in cells] if chance.random() < 0.5 else cells


@pytest.mark.parametrize("seed", SEEDS)
def test_each_value_of_numbers_ascends(seed):
    chance = random.Random(seed)
    cells = random_numbers(chance)
    labels, rows = made(as_given(cells, chance), each_value=True)
    assert list(map(float, labels)) == sorted(set(cells) - {None})
    assert [label and float(label) for label in rows] == cells


@pytest.mark.parametrize("seed", SEEDS)
def test_breaks(seed):
    chance = random.Random(seed)
    cells, closed = random_numbers(chance), chance.choice(["left", "right"])
    breaks = sorted(set(chance.choices(cells, k=chance.choice([3, 8, 60]))) - {None})
    expected = [
        None if cell is None else sum(cell > cut or (cell == cut and closed == "left") for cut in breaks)
        for cell in cells
    ]
    assert bins_of(as_given(cells, chance), breaks=breaks, closed=closed) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_equidistant(seed):
    chance = random.Random(seed)
    cells, count, closed = random_numbers(chance), chance.randint(2, 12), chance.choice(["left", "right"])
    exact = {cell: Fraction(str(cell)) for cell in cells if cell is not None}
    least, greatest = min(exact.values()), max(exact.values())

    def bin_of(number):
        widths = (number - least) * count / (greatest - least)
        return min(math.floor(widths), count - 1) if closed == "left" else max(math.ceil(widths) - 1, 0)

    expected = [None if cell is None else bin_of(exact[cell]) for cell in cells]
    assert bins_of(as_given(cells, chance), equidistant=count, closed=closed) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_equifrequent_cuts_at_the_quantiles(seed):
    chance = random.Random(seed)
    cells = random_numbers(chance)
    known = sorted(cell for cell in cells if cell is not None)
    count = chance.randint(2, min(12, len(known) // max(Counter(known).values())))
    cuts = {known[step * len(known) // count] for step in range(1, count)} - {known[0]}
    expected = [None if cell is None else sum(cell >= cut for cut in cuts) for cell in cells]
    assert bins_of(as_given(cells, chance), equifrequent=count) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_value_that_overfills_a_bin_is_alone_in_its_own(seed):
    chance = random.Random(seed)
    cells = [chance.choice([0, 7, chance.randint(-20, 20)]) for _ in range(200)]
    count = chance.randint(4, 9)
    bins = bins_of(cells, equifrequent=count)
    assert sorted(bins) == [index for _, index in sorted(zip(cells, bins, strict=True))]
    assert set(bins) == set(range(max(bins) + 1))
    for value in (0, 7):
        if cells.count(value) > len(cells) / count:
            assert bins.count(bins[cells.index(value)]) == cells.count(value)


def test_the_rest_share_the_other_bins():
    labels, rows = made([0] * 70 + list(range(1, 31)), equifrequent=4)
    assert labels == ["<=0", "1..10", "11..20", ">=21"]
    assert [rows.count(label) for label in labels] == [70, 10, 10, 10]


def test_ties_and_gaps_give_fewer_bins_and_a_notice():
    catalog = column([0] * 6 + [1, 2, None], equifrequent=4)
    assert categories(catalog, "x")[1] == ["<=0"] * 6 + ["1", ">=2", None]
    assert "3 bins in place of 4" in catalog.notices[0]


@pytest.mark.parametrize(
    ("cells", "how", "labels"),
    [
        ([5, 25], {"breaks": [10, 20]}, ["<10", "10..19", ">=20"]),
        ([5, 25], {"breaks": [10, 20], "closed": "right"}, ["<=10", "11..20", ">20"]),
        ([5.5, 25], {"breaks": [10, 20]}, ["<10", "10..<20", ">=20"]),
        ([5.5, 25], {"breaks": [10, 20], "closed": "right"}, ["<=10", "10<..20", ">20"]),
        ([0, 0.3], {"equidistant": 3}, ["<0.1", "0.1..<0.2", ">=0.2"]),
        ([0, 0.5, 1], {"equidistant": 3}, ["<0.3333", "0.3333..<0.6667", ">=0.6667"]),
        ([5, 25], {"breaks": 10, "labels": ["low", "high"]}, ["low", "high"]),
        (range(12), {}, [str(number) for number in range(12)]),
        (range(15), {}, ["<3", "3..5", "6..8", "9..11", ">=12"]),
        (["10", "1", "2"], {}, ["1", "2", "10"]),
        ([1.0, 2.0, None], {}, ["1", "2"]),
        (["q10", "q2", "Q3"], {}, ["q2", "Q3", "q10"]),
        (["007", "010"], {}, ["007", "010"]),
        (["010", "10"], {}, ["010", "10"]),
        ([2**60, 2**60 + 1, None], {}, [str(2**60), str(2**60 + 1)]),
        (["1", "2", "9+"], {}, ["1", "2", "9+"]),
        (["TRUE", "False", "true", "NA"], {}, ["false", "true"]),
        (["１", "1", "2"], {}, ["1", "2"]),
    ],
)
def test_labels(cells, how, labels):
    assert made(list(cells), **how)[0] == labels


@pytest.mark.parametrize("seed", SEEDS)
def test_groups_and_order(seed):
    chance = random.Random(seed)
    values = [f"v{index}" for index in range(chance.choice([5, 50, 400]))]
    cells = chance.choices([*values, None], k=chance.choice([64, 900]))
    listed = chance.sample(values, len(values) - 2)
    groups = {"z": listed[:1], "a": listed[1::2], "m": listed[2::2]}
    group_of = {value: name for name, members in groups.items() for value in members} | {None: None}
    assert made(cells, groups=groups, other="rest") == (
        ["z", "a", "m", "rest"],
        [group_of.get(cell, "rest") for cell in cells],
    )
    chance.shuffle(values)
    assert made(cells, order=values) == (values, cells)


@pytest.mark.parametrize("cells", [[1, 2, None], [1.0, 2.0, None], ["1.0", "2", "NA"]])
@pytest.mark.parametrize("one", [1, "1", 1.0])
def test_a_number_is_named_by_any_of_its_spellings(cells, one):
    assert made(cells, groups={"one": one, "two": 2})[1] == ["one", "two", None]
    (attribute,) = column(cells).attributes(["x"])
    assert (attribute.category(one), attribute.category(3)) == (0, None)


@pytest.mark.parametrize(
    ("part", "directive"), [("year", "%Y"), ("month", "%b"), ("weekday", "%a"), ("hour", "%H")]
)
@pytest.mark.parametrize("form", [None, "%Y-%m-%dT%H:%M", "%d/%m/%Y %H:%M"])
def test_date_parts(part, directive, form):
    chance = random.Random(1)
    moments = [
        datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=chance.randrange(30_000)) for _ in range(99)
    ]
    cells = [moment.strftime(form) if form else moment for moment in moments]
    how = {"date_format": form} if form and "/" in form else {}
    expected = [moment.strftime(directive).removeprefix("0") for moment in moments]
    assert made([*cells, None], date_part=part, **how)[1] == [*expected, None]


def test_every_step_of_a_cycle_is_a_category():
    cells = ["2024-03-31", "2024-04-01", "2024-12-31"]
    assert made(cells, date_part="quarter") == (["Q1", "Q2", "Q3", "Q4"], ["Q1", "Q2", "Q4"])


def test_markers_are_labels_among_text():
    assert made(["NA", "None", "null", "EU", ""]) == (
        ["EU", "NA", "None", "null"],
        ["NA", "None", "null", "EU", None],
    )


@pytest.mark.parametrize("height", [5, 3000])
def test_markers_are_missing_among_numbers_and_the_run_says_so(height):
    catalog = column(["NA", "n/a", "NaN", "#N/A", *map(str, range(height))], breaks=2)
    assert categories(catalog, "x")[1][:7] == [None] * 4 + ["<2", "<2", ">=2"]
    assert catalog.notices == ["In column 'x', '#N/A', 'NA', 'NaN', 'n/a' is read as missing."]


@pytest.mark.parametrize("cells", [[30, 40, 999], [30.0, 40.0, 999.0], ["30", "40", "999.0"]])
def test_a_declared_code_is_no_data(cells):
    catalog = column(cells, breaks=40, missing_values=999)
    assert categories(catalog, "x")[1] == ["<40", ">=40", None]
    assert catalog.typed(["x"])["x"].mean() == 35


@pytest.mark.parametrize("height", [3, 3000])
@pytest.mark.parametrize("code", ["-9,9", -9.9])
def test_a_code_may_be_declared_in_the_notation_of_the_table(height, code):
    frame = pl.DataFrame({"x": ["-9,9", *(f"{number},5" for number in range(height))]})
    catalog = read(frame, {"x": {"breaks": 1}}, decimal=",", missing_values=code)
    assert categories(catalog, "x")[1][:3] == [None, "<1", ">=1"]


def test_an_empty_column_is_all_unknown():
    catalog = column([None, None])
    assert categories(catalog, "x")[1] == [None, None]
    assert "no known values" in catalog.notices[0]


@pytest.mark.parametrize(
    ("cells", "how", "error", "message"),
    [
        (["a", "b", "c"], {"order": ["a", "b"]}, DataError, "does not list 'c'.*other"),
        ([1, 2], {"groups": {"x": [1], "y": ["1.0", 2]}}, TaskError, "'1.0' twice"),
        (["1", "9+"], {"breaks": 5}, DataError, r"'9\+' in data row 2"),
        ([*map(str, range(12)), "9+"], {}, DataError, r"'9\+' in data row 13"),
        ([*map(str, range(3000)), "9+"], {}, DataError, r"'9\+' in data row 3001"),
        ([f"{'$£'[number % 2]}{number}" for number in range(20)], {}, DataError, "with a unit"),
        (["1", "(2)"], {}, DataError, r"'\(2\)' in data row 2 may be a negative"),
        (["1", "2-"], {}, DataError, "'2-' in data row 2 may be a negative"),
        ([0, 0, 0, 1], {"equifrequent": 3, "labels": ["a", "b", "c"]}, DataError, "2 bins for 3 `labels`"),
        (["2024-01-01", "02/03/2024", "01/03/2024"], {"date_part": "year"}, DataError, "row 2.*date_format"),
        ([45296], {"date_part": "year"}, DataError, "a number, not a date"),
        ([[1], [2]], {}, DataError, "not one plain value"),
        (range(100_001), {"each_value": True}, LimitError, "100,001 categories"),
    ],
)
def test_refusals(cells, how, error, message):
    with pytest.raises(error, match=message):
        made(list(cells), **how)


@pytest.mark.parametrize(
    "how",
    [
        {"breaks": [2, 1]},
        {"breaks": [1], "equidistant": 3},
        {"equifrequent": 3, "closed": "right"},
        {"equifrequent": 3, "labels": ["a", "b"]},
        {"labels": ["a"]},
        {"other": "rest"},
        {"date_format": "%Y"},
    ],
)
def test_keys_that_disagree_are_refused(how):
    with pytest.raises(ValidationError):
        AttributeSpec(**how)


@pytest.mark.parametrize(
    ("cells", "how", "typed_in"),
    [
        (["x", None, " ", "x"], {"missing_as": "no"}, ["x", "no", "no", "x"]),
        ([1, None, 1], {"missing_as": 0}, [1, 0, 1]),
        ([1, None, 2], {"missing_as": "unknown"}, ["1", "unknown", "2"]),
        (["1", "NA", "", "3"], {"missing_as": 3}, [1, 3, 3, 3]),
        (["EU", "NA", None], {"missing_as": "EU"}, ["EU", "NA", "EU"]),
        ([True, None], {"missing_as": False}, [True, False]),
        ([5, 99, None], {"missing_as": 0, "missing_values": [99]}, [5, 0, 0]),
        ([None, *range(1, 40), None], {"missing_as": 0.5}, [0.5, *range(1, 40), 0.5]),
        ([None, None], {"missing_as": "no"}, ["no", "no"]),
    ],
)
def test_missing_as_is_the_same_as_typing_the_value_in(cells, how, typed_in):
    catalog = column(cells, **how)
    assert categories(catalog, "x") == made(typed_in)
    assert catalog.typed(["x"]).equals(column(typed_in).typed(["x"]))


def test_missing_as_follows_the_tables_decimal_mark():
    frame = pl.DataFrame({"x": ["1,5", "", "2"]})
    for value in (0.5, "0,5"):
        catalog = read(frame, {"x": {"missing_as": value}}, decimal=",")
        assert categories(catalog, "x") == (["0.5", "1.5", "2"], ["1.5", "0.5", "2"])
