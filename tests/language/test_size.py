"""Search spaces too large to list, against closed formulas."""

from math import comb

import pytest

from guha.errors import LimitError
from guha.language import size
from guha.language.cedent import CedentSpace
from guha.language.roles import CONDITION
from guha.language.size import count_rules


def flags(count, values=(1,)):
    return {f"x{number}": list(values) for number in range(count)}


def test_forty_attributes_at_any_length(language):
    table = language(flags(40))
    long = table.space({"literals": "*", "length": 40})
    assert sum(count_rules([table.space("*")])) == 10_700
    assert sum(count_rules([long])) == 2**40 - 1
    # Each attribute goes to one of three sides or to none, and no side may be empty.
    assert sum(count_rules([long] * 3)) == 4**40 - 3 * 3**40 + 3 * 2**40 - 1


def test_thousands_of_attributes(language):
    table = language(flags(3000, values=(0, 1)))
    spaces = [table.space({"literals": "*", "length": length}) for length in (4, 1)]
    expected = [comb(3000, length) * 2**length * (3000 - length) * 2 for length in range(1, 5)]
    assert count_rules([*spaces, CedentSpace(CONDITION)]) == [0, *expected]


def test_many_parts_and_classes(language):
    table = language(flags(60))
    pairs = [[f"x{number}", f"x{number + 30}"] for number in range(30)]
    by_parts = table.space({"length": 30, "parts": [{"literals": pair, "length": [0, 1]} for pair in pairs]})
    by_classes = table.space({"length": 30, "literals": "*", "exclusive": pairs})
    succedent = table.space({"literals": "*", "length": 1})
    expected = [0] + [comb(30, length) * 2**length * (60 - length) for length in range(1, 31)]
    assert count_rules([by_parts, succedent]) == count_rules([by_classes, succedent]) == expected


def test_a_task_with_no_rule(survey):
    assert count_rules([survey.space("sex"), survey.space("sex")]) == [0, 0]
    assert count_rules([CedentSpace(CONDITION)]) == [1]


def test_limit_on_the_work_of_counting(language, monkeypatch):
    long = language(flags(20)).space({"literals": "*", "length": 20})
    monkeypatch.setattr(size, "MAX_STATES", 100)
    with pytest.raises(LimitError, match="shorten"):
        count_rules([long] * 3)
