"""From a task's cedent to literals: coefficients, patterns, lengths, faults and limits."""

import json

import pytest
import yaml

from guha.errors import LimitError, TaskError
from guha.language.cedent import CedentSpace, Part
from guha.language.resolve import MAX_LENGTH, MAX_PARTS, resolve_cedent
from guha.language.roles import CONDITION


def names(space):
    return [attribute.name for attribute in space.attributes]


def coefficients(space):
    return " ".join("".join(str(category + 1) for category in one.categories) for one in space.literals)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        (None, "1 2 3 4"),
        ({"subset": [2, 2]}, "12 13 14 23 24 34"),
        ({"subset": 2}, "1 12 13 14 2 23 24 3 34 4"),
        ({"subset": [3, 9]}, "123 124 134 234"),
        ({"sequence": [2, 2]}, "12 23 34"),
        ({"cyclic": [2, 2]}, "12 23 34 41"),
        ({"left_cut": 9}, "1 12 123"),
        ({"right_cut": [2, 2]}, "34"),
        ({"cuts": [2, 2]}, "12 34"),
        ({"category": 3}, "3"),
        ({"category": ["4", 1.0, 1]}, "14"),
    ],
)
def test_coefficients_of_four_categories(survey, setting, expected):
    assert coefficients(survey.space({"literals": {"q2": setting}})) == expected


@pytest.mark.parametrize("kind", ["subset", "sequence", "cyclic", "left_cut", "right_cut", "cuts"])
def test_a_lone_category_gives_one_literal(language, kind):
    assert coefficients(language({"x": [5, 5]}).space({"literals": {"x": {kind: 3}}})) == "1"


def test_numbers_as_text_are_neighbours_by_value(language):
    space = language({"x": ["10", "1", "2"]}).space({"literals": {"x": {"sequence": [2, 2]}}})
    labels = [[one.attribute.labels[category] for category in one.categories] for one in space.literals]
    assert labels == [["1", "2"], ["2", "10"]]


def test_both_signs_are_made_even_where_they_mirror(survey):
    space = survey.space({"literals": {"sex": {"sign": "both"}}})
    assert [(*one.categories, one.negated) for one in space.literals] == [(0, 0), (1, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("cedent", "expected"),
    [
        ("Q*", ["q1", "q2", "q3 [a]"]),
        ("q?", ["q1", "q2"]),
        ("* [a]", ["q3 [a]"]),
        ("why?", ["why?"]),
        (" SEX ", ["sex"]),
        (["q*", "q1", "sex"], ["q2", "q3 [a]", "q1", "sex"]),
        ({"literals": "*", "except": ["q*", "why?"]}, ["age", "job", "sex"]),
        ({"literals": ["s*", "q2"], "except": "q*"}, ["sex", "q2"]),
        ({"parts": ["q?", "s*"], "except": "q1"}, ["q2", "sex"]),
        ({"parts": [{"literals": "q?", "except": "q1"}, "q*"]}, ["q2", "q1", "q3 [a]"]),
        ("id", ["id"]),
    ],
)
def test_names_and_patterns(survey, cedent, expected):
    assert names(survey.space(cedent)) == expected


def test_a_name_wins_over_a_pattern_and_an_earlier_pattern_over_a_later(survey):
    space = survey.space({"parts": [{"literals": {"q?": {"sign": "negative"}}}, ["q*", "q2"]]})
    places = {one.attribute.name: (one.part, one.negated) for one in space.literals}
    assert places == {"q1": (0, True), "q3 [a]": (1, False), "q2": (1, False)}


def test_a_pattern_passes_over_identifiers_and_says_so_once(survey):
    assert "id" not in names(survey.space("*")) + names(survey.space("*"))
    assert sum("'id'" in notice for notice in survey.catalog.notices) == 1


@pytest.mark.parametrize(
    ("setting", "kept", "notice"),
    [
        ({"category": 1}, ["q1", "q2"], "'q3 [a]': no such category"),
        ({"subset": [2, 3]}, ["q2"], "'q1', 'q3 [a]': too few categories"),
    ],
)
def test_a_pattern_passes_over_attributes_that_do_not_fit(survey, setting, kept, notice):
    assert names(survey.space({"literals": {"q*": setting}})) == kept
    assert any(notice in said for said in survey.catalog.notices)


def test_all_literals_are_basic_where_a_part_has_no_basic_one(survey):
    remaining = {"basic": False}
    space = survey.space(
        {"parts": [{"literals": {"q1": None, "sex": remaining}}, {"literals": {"job": remaining}}]}
    )
    assert {one.attribute.name: one.basic for one in space.literals} == {
        "q1": True,
        "sex": False,
        "job": True,
    }


def test_lengths_are_narrowed_to_what_exists(survey):
    parts = [{"literals": ["q1", "q2", "sex"], "length": [2, 9], "connective": "or"}, "job", "q?"]
    space = survey.space({"length": [0, 10**9], "parts": parts, "exclusive": [["sex", "job"]]})
    assert (space.least, space.most) == (2, 3)
    assert space.parts == (Part(2, 3, disjunctive=True), Part(0, 1, disjunctive=False))


def test_no_section_is_the_empty_cedent(survey):
    assert resolve_cedent(None, survey.catalog, CONDITION).literals == ()


def test_a_space_reads_back_from_json(survey):
    parts = [{"literals": {"q2": {"cyclic": 2, "sign": "both"}, "sex": {"basic": False}}}, "job"]
    space = survey.space({"parts": parts, "exclusive": [["sex", "job"]]})
    attributes = {attribute.name: attribute for attribute in space.attributes}
    read = CedentSpace.from_json(space.role, json.loads(json.dumps(space.to_json())), attributes)
    assert (read.literals, read.parts, read.least, read.most) == (space.literals, space.parts, 1, 2)


@pytest.mark.parametrize(
    ("cedent", "at", "words"),
    [
        ("agee", ("literals", "agee"), "Did you mean 'age'?"),
        ("age, job", ("literals", "age, job"), "needs brackets: [age, job]"),
        ("sex = F", ("literals", "sex = F"), "{literals: {sex: {category: F}}}"),
        ("sex(F)", ("literals", "sex(F)"), "{literals: {sex: {category: F}}}"),
        ("age > 30", ("literals", "age > 30"), "age: {breaks: [30]}"),
        ("z*", ("literals", "z*"), "no attribute or column matches 'z*'"),
        ({"literals": "*", "except": ["sex", "jobb"]}, ("except", 1), "Did you mean 'job'?"),
        (["sex", "Sex"], ("literals", "Sex"), "named twice"),
        ({"parts": ["sex", "sex"]}, ("parts", 1, "literals", "sex"), "named twice"),
        ({"literals": {"q1": {"category": 3}}}, ("literals", "q1"), "its categories are '0', '1'"),
        ({"literals": {"q*": {"category": 9}}}, ("literals", "q*"), "no attribute that matches fits"),
        ({"literals": {"q1": {"cuts": [2, 2]}}}, ("literals", "q1"), "needs at least 3 categories"),
        ({"literals": {"*": {"sequence": 2}}}, ("literals", "*"), "'job' has no declared order"),
        ("i*", (), "no attribute is left"),
        ({"literals": "sex", "except": "sex"}, (), "no attribute is left"),
        ({"literals": "q?", "length": [3, 4]}, ("length",), "no cedent of 3 or more literals"),
        ({"literals": "q?", "length": [2, 2], "exclusive": [["q*"]]}, ("length",), "no cedent of 2"),
        ({"parts": [{"literals": "sex", "length": [2, 2]}]}, ("parts", 0, "length"), "this part has 1"),
        ({"length": 1, "parts": [{"literals": "q?", "length": [2, 2]}]}, ("length",), "raise its `length`"),
        ({"literals": "q*", "exclusive": [["q?"], ["q2", "q3*"]]}, ("exclusive", 1), "in two classes"),
        ({"literals": "q*", "exclusive": [["q1", "sex"]]}, ("exclusive", 0), "not among the `literals`"),
        (
            {"parts": [{"literals": "q1", "exclusive": [["q1", "sex"]]}, "sex"]},
            ("parts", 0, "exclusive", 0),
            "move this class up",
        ),
    ],
)
def test_faults(survey, cedent, at, words):
    with pytest.raises(TaskError) as caught:
        survey.space(cedent)
    assert caught.value.at == ("antecedent", *at)
    assert words in caught.value.message


def test_the_order_line_that_an_error_shows_mends_it(language):
    columns = {"why: not": ["no", "a, b", "žena"]}
    cedent = {"literals": {"why: not": {"sequence": 2}}}
    with pytest.raises(TaskError) as caught:
        language(columns).space(cedent)
    line = caught.value.message.splitlines()[-1]
    assert coefficients(language(columns, yaml.safe_load(line)).space(cedent)) == "1 12 2 23 3"


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"subset": 3000}, "1,000,000 literals"),
        ({"subset": [2500, 2500]}, "1,000,000"),
        ({"cuts": 4999}, "lists more"),
    ],
)
def test_too_many_literals_are_refused_before_they_are_made(language, setting, words):
    wide = language({"x": range(5000)}, {"x": {"each_value": True}})
    with pytest.raises(LimitError, match=words) as caught:
        wide.space({"literals": {"x": setting}})
    assert caught.value.at == ("antecedent", "literals", "x")


def test_limit_on_length(language):
    wide = language({f"x{number}": [1] for number in range(MAX_LENGTH + 1)})
    assert wide.space({"literals": "*", "length": MAX_LENGTH}).most == MAX_LENGTH
    with pytest.raises(LimitError, match="shorten"):
        wide.space({"literals": "*", "length": MAX_LENGTH + 1})


def test_limit_on_parts(language):
    columns = {f"x{number}": [1] for number in range(MAX_PARTS + 1)}
    wide = language(columns)
    assert len(wide.space({"parts": list(columns)[1:]}).parts) == MAX_PARTS
    with pytest.raises(LimitError, match="parts at most"):
        wide.space({"parts": list(columns)})
