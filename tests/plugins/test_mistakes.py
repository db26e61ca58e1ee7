"""Each slip of a plugin's author gives a message that names the plugin and the remedy."""

import math

import numpy as np
import pytest

import guha
from guha.plugins.registry import Registry


def source(body="return t.a / t.r >= p", signature="t, p", declared=""):
    return f"@guha.quantifier({declared})\ndef own({signature}):\n    {body}"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return t.a > 3 and t.b < p", "write & for and"),
        ("return t.a > 3 & t.b < p", "each comparison in brackets"),
        ("return float(t.a) > p", "np.sqrt for math.sqrt"),
        ("return t.support > p", "The tables offer t.a, t.b, t.c, t.d, t.r"),
        ("a, b, c, d = t", "The tables offer"),
        ("return t.lift() > p", r"write t\.lift, not"),
        ("t.a += 1", "leave t.a as it is"),
        ("raise KeyError('mine')", "KeyError: 'mine'"),
        ("raise SystemExit", "SystemExit"),
    ],
)
def test_a_failure_gives_the_line_and_advice(mine, write, body, message):
    with pytest.raises(guha.PluginError, match=r"'own' failed with .*plugin\.py, line 5") as raised:
        mine({"own": 0.5}, plugins=[write(source(body))])
    assert raised.match(message)
    assert raised.value.at == ("quantifiers", "own")
    assert raised.value.__cause__ is not None


@pytest.mark.parametrize(
    ("body", "got"),
    [
        ("t.a > p", "nothing"),
        ("return t.a / t.r", "an array of float64"),
        ("return np.where(t.a > p, 1, 0)", "an array of int"),
        ("return (t.a > p)[:, None]", r"an array of bool with shape \(\d, 1\)"),
        ("return np.ones(99, bool)", r"an array of bool with shape \(99,\)"),
        ("return (t.a > p).all()", "one bool"),
        ("return t.a > p, 1", "one tuple"),
    ],
)
def test_a_wrong_shape_is_described(mine, write, body, got):
    with pytest.raises(guha.PluginError, match=f"'own' returned {got}.* True or False for each table"):
        mine({"own": 0.5}, plugins=[write(source(body))])


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"signature": "a, b, c, d, p"}, r"write def own\(t, \.\.\.\)"),
        ({"signature": ""}, "needs a first parameter"),
        ({"signature": "p: float"}, "annotate it as guha.FourFold"),
        ({"signature": "t, **p"}, "a name of its own"),
        ({"signature": "t, p: 'Absent'"}, "annotations of quantifier 'own' cannot be read"),
        ({"signature": "t, p: guha.Range(above=0)"}, r"Annotated\[float, guha.Range"),
        ({"declared": "'own'"}, "keywords such as name="),
        ({"declared": "name='my own'"}, "a name like a variable's"),
        ({"declared": "bound=1"}, "declares 'bound'; choose from .*bounds"),
        ({"declared": "bounds={'least_a': 1}"}, "should be a guha.Bounds"),
        ({"declared": "bounds=lambda q: guha.Bounds()"}, "asks for 'q'"),
        ({"declared": "bounds=lambda p: guha.Bounds(least_a='1')"}, "least_a should be a number"),
        ({"declared": "bounds=guha.Bounds(least_lift=np.nan)"}, "least_lift should be a number"),
        ({"declared": "bounds=guha.Bounds(linear=(1, -1, 0, 0, 0))"}, "linear should list rows"),
        ({"declared": "bounds=guha.Bounds(linear=[(1, -1, 0, 0)])"}, "linear should list rows"),
        ({"declared": "classes='implicational'"}, "such as guha.classes.IMPLICATIONAL"),
        ({"declared": "classes=guha.classes.BySums('ae')"}, "each of the cells a, b, c, d"),
        ({"declared": "direction='more'"}, "guha.Direction.MORE"),
        ({"declared": "measure='take'"}, "'take' of quantifier 'own' needs a function"),
        ({"declared": "extra_measures=[lambda t: t.a]"}, r"write guha.Measure\(name, function\)"),
        ({"declared": "measure=lambda t: 1.0"}, "a number for each table as its measure"),
    ],
)
def test_a_wrong_declaration_is_refused(mine, write, parts, message):
    with pytest.raises(guha.PluginError, match=message) as raised:
        mine({"own": 0.5}, plugins=[write(source(**parts))])
    assert raised.value.at == ("quantifiers", "own")


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ("bounds=guha.Bounds(least_a=2)", r"accepts \(a, b, c, d\) = \(1, 0, 0, 0\).* least_a=2"),
        ("classes=[guha.classes.SYMMETRIC]", "not of the class 'symmetric'"),
        ("measure=guha.Measure('a', bounds=lambda a: guha.Bounds(least_a=a + 1))", "has a .* or better"),
    ],
)
def test_a_run_stops_at_a_declaration_that_would_change_its_result(mine, write, declared, message):
    with pytest.raises(guha.PluginError, match=rf"own\(p=0.5\) .*{message}"):
        mine({"own": 0.5}, plugins=[write(source(declared=declared))])


def test_failing_on_made_up_tables_stops_nothing(mine):
    @guha.quantifier(bounds=guha.Bounds(least_a=1, linear=[[1, 0, 0, 0, 6]]))
    def picky(t):
        assert (t.n == 20).all()
        return t.a >= 6

    assert mine({picky: None}) == [(6, 2, 1, 11), (11, 1, 2, 6)]


def test_an_undecorated_function_is_named(mine):
    with pytest.raises(guha.PluginError, match="'source' is not a quantifier; decorate"):
        mine({source: 1})


def test_plain_python_works_too(mine):
    @guha.quantifier(measure=lambda t: np.vectorize(math.sqrt)(t.a))  # which fails on no tables
    def looping(t, least):
        return [a >= least for a in t.a]

    assert mine({looping: 7}) == [(11, 1, 2, 6)]
    assert mine({looping: 70}) == []


def test_a_quantifier_cannot_alter_the_counts(mine):
    @guha.quantifier
    def smoothed(t):
        t.a = t.a + 1
        return t.a > 0

    assert mine({smoothed: None, "base": 7}) == [(11, 1, 2, 6)]


@pytest.mark.parametrize("name", ["a", "lift", "antecedent", "confirmed", "support"])
def test_a_measure_never_takes_over_another_column(name):
    own = guha.quantifier(lambda t: t.a > 0, name="own", measure=guha.Measure(name, lambda t: t.d))
    measures = Registry().criteria({"support": 0.1, own: None}).measures(guha.FourFold(1, 1, 1, 7))
    assert {column: values[0] for column, values in measures.items()} == {
        "confidence": 0.5,
        "lift": 2.5,
        "support": 0.1,
        f"own_{name}": 7,
    }
