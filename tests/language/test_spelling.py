"""Cedents in notation and in words."""

import numpy as np
import polars as pl
import pytest

from guha.language.cedent import CedentSpace
from guha.language.formatting import describe, format_cedents
from guha.language.roles import CONDITION


def said(language, *parts):
    """The cedent that takes all the literals of these parts, spelled and described."""
    space = language.space({"parts": list(parts), "length": 9})
    ids = [0, *range(len(space.literals), 0, -1)]
    return format_cedents(space, np.array([ids], np.int32)).item(), describe(space, ids)


def part(connective="and", **categories):
    return {"connective": connective, "literals": {name: {"category": c} for name, c in categories.items()}}


def negated(name, category):
    return {"literals": {name: {"category": category, "sign": "negative"}}}


@pytest.mark.parametrize(
    ("parts", "notation", "words"),
    [
        (
            [part(age=["30..39", "40..45"], job=["teacher", "clerk"])],
            "age(30..45) & job(clerk, teacher)",
            "age is 30 to 45 and job is clerk or teacher",
        ),
        ([part(age=["<30", ">=60"])], "age(<30, >=60)", "age is below 30 or at least 60"),
        ([part(job=["clerk", "nurse"])], "job(clerk, nurse)", "job is clerk or nurse"),
        ([part(q2=[1, 2, 3])], "q2(1..3)", "q2 is 1 to 3"),
        ([part(q2=[1, 2, 4])], "q2(1..2, 4)", "q2 is 1, 2 or 4"),
        ([negated("sex", "F")], "¬sex(F)", "sex is not F"),
        ([negated("job", ["clerk", "nurse"])], "¬job(clerk, nurse)", "job is neither clerk nor nurse"),
        ([part("or", q1=1, q2=2)], "q1(1) | q2(2)", "q1 is 1, or q2 is 2"),
        ([part(sex="F"), part("or", q1=1)], "sex(F) & q1(1)", "sex is F and q1 is 1"),
        (
            [part("or", sex="F", job="clerk"), part("or", q1=1, q2=2), part(age="<30")],
            "(sex(F) | job(clerk)) & (q1(1) | q2(2)) & age(<30)",
            "(sex is F, or job is clerk) and (q1 is 1, or q2 is 2) and age is below 30",
        ),
    ],
)
def test_notation_and_words(survey, parts, notation, words):
    assert said(survey, *parts) == (notation, words)


@pytest.mark.parametrize(
    ("closed", "words"),
    [
        ("left", ["below -1.5", "-1.5 to under 2", "at least 2"]),
        ("right", ["at most -1.5", "above -1.5 up to 2", "above 2"]),
    ],
)
def test_intervals_in_words(language, closed, words):
    space = language({"x": [-2.5, 0.1, 3.0]}, {"x": {"breaks": [-1.5, 2], "closed": closed}}).space("x")
    assert [describe(space, [number]) for number in (1, 2, 3)] == [f"x is {text}" for text in words]


def test_labels_that_hold_a_sign_of_the_notation_are_quoted(language):
    table = language({"x": ["so..so", "<b>", "{}"]})
    assert said(table, part(x=["so..so", "<b>", "{}"])) == ('x(<b>, "so..so", {})', "x is <b>, so..so or {}")


@pytest.mark.parametrize("shape", [(0, 0), (0, 2), (3, 0), (3, 1), (3, 2)])
def test_empty_cedents_and_no_cedents(survey, shape):
    for space in (CedentSpace(CONDITION), survey.space({"literals": "q*", "connective": "or"})):
        texts = format_cedents(space, np.zeros(shape, np.int32))
        assert (texts.dtype, texts.to_list()) == (pl.String, [""] * shape[0])
        assert describe(space, [0] * shape[1]) == ""
