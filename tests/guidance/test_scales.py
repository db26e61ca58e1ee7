import pytest

from guha.guidance.scales import find_scale


@pytest.mark.parametrize(
    "order",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Somewhat agree|Agree",
        "very_low|low|medium|high",
        "never|sometimes|often|always",
        "poor|fair|good|excellent",
        "under 18|18-24|25-100|over 100",
        "<1|1-3|7-10|>10",
        "[0,10)|[10,15)|[75,100)|100+",
        "$5,000-$9,999|$10,000-$19,999|$100,000 or more",
        "none|1|2|10+",
        "1 = never|2 = rarely|10 = always",
        "Jan|Feb|Apr",
    ],
)
def test_a_plain_order_is_found(order):
    assert find_scale(sorted(order.split("|"), reverse=True)) == (order.split("|"), False)


def test_a_whole_week_is_a_cycle():
    week = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    assert find_scale(sorted(week)) == (week, True)


@pytest.mark.parametrize(
    "labels",
    [
        "red|green|blue",
        "low|high|other",
        "disagree|neutral|undecided|agree",
        "6 months|1 year|2 years",
        "5th avenue|5th street|7th avenue",
        "500|2k|10k",
        "1st|2nd|crew",
        "10a4|2b7|33c1",
    ],
)
def test_no_order_is_invented(labels):
    assert find_scale(labels.split("|")) is None
