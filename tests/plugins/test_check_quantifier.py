"""`check_quantifier` finds each kind of false declaration, and a smallest table that shows it."""

import pytest

import guha
from guha import Bounds, classes
from guha.testing import check_quantifier


def fault(function, *value, **declared):
    with pytest.raises(guha.PluginError) as raised:
        check_quantifier(guha.quantifier(function, name="own", **declared), *value)
    return str(raised.value)


def confident(t, p):
    return t.a / t.r >= p


def test_true_declarations_pass_however_the_parameters_are_given():
    calls = set()

    @guha.quantifier(classes=[classes.IMPLICATIONAL], bounds=lambda p: Bounds(least_confidence=p))
    def own(t, p, least=0):
        calls.add((p, least))
        return confident(t, p) & (t.a >= least)

    check_quantifier(own, 0.5)
    check_quantifier(own, p=0.6)
    check_quantifier(own, {"p": 0.7, "least": 2})
    check_quantifier(own, 0.8, least=3)
    assert calls == {(0.5, 0), (0.6, 0), (0.7, 2), (0.8, 3)}


@pytest.mark.parametrize(
    ("bounds", "table"),
    [
        ({"least_a": 2}, (1, 0, 0, 0)),
        ({"least_rows": 2}, (1, 0, 0, 0)),
        ({"least_confidence": 0.76}, (3, 1, 0, 0)),
        ({"most_lift": 2}, (1, 0, 0, 2)),
        ({"least_lift": 1}, (3, 1, 1, 0)),
        ({"least_chi_square": 1}, (1, 0, 1, 1)),
        ({"linear": [(1, 0, -1, 0, 0)]}, (1, 0, 2, 0)),
    ],
)
def test_a_false_bound_is_named_with_the_smallest_table(bounds, table):
    message = fault(confident, 0.75, bounds=Bounds(**bounds))
    assert f"own(p=0.75) accepts (a, b, c, d) = {table}, which its bound {next(iter(bounds))}=" in message


def test_a_large_counter_example_is_shrunk():
    message = fault(lambda t: t.a >= 1000, bounds=Bounds(least_support=0.5))
    assert sum(map(int, message.split("= (")[1].split(")")[0].split(","))) == 2001


def test_lift_is_not_implicational():
    message = fault(lambda t: t.lift >= 2, classes=[classes.IMPLICATIONAL])
    assert (
        "'implicational': it accepts (a, b, c, d) = (1, 0, 0, 1) but not (a, b, c, d) = (1, 0, 0, 0)"
        in message
    )


@pytest.mark.parametrize(
    "law",
    [
        *(law for law in vars(classes).values() if isinstance(law, classes.QuantifierClass)),
        classes.BySums(rises="a"),
        classes.ByEachCell(falls="b"),
    ],
    ids=str,
)
def test_each_class_can_be_refuted(law):
    assert f"is not of the class {law.name!r}" in fault(lambda t: t.b % 2 == 1, classes=[law])


def test_a_class_that_fails_only_on_large_tables():
    message = fault(lambda t: (t.a >= 100) & (t.a <= 5000), classes=[classes.IMPLICATIONAL])
    assert "accepts (a, b, c, d) = (100, 0, 0, 0) but not (a, b, c, d) = (5001, 0, 0, 0)" in message


def test_all_faults_are_told_at_once():
    assert (
        len(fault(confident, 0.75, classes=[classes.SYMMETRIC], bounds=Bounds(least_a=2)).splitlines()) == 2
    )


def test_a_verdict_that_depends_on_the_batch():
    assert "differently in different batches" in fault(lambda t: t.a > t.a.mean())


def test_a_false_bound_of_a_measure():
    measure = guha.Measure("confidence", bounds=lambda value: Bounds(least_support=value))
    assert "which its bound least_support=" in fault(confident, 0.5, measure=measure)


def test_a_measure_that_fails():
    assert "failed with AttributeError" in fault(confident, 0.5, measure=lambda t: t.e)


def test_histograms_and_cross_tables():
    def first_bar(t: guha.Histogram):
        return t.counts[:, 0] > 1

    def corner(t: guha.CrossTable):
        return t.counts[:, 0, 0] > 1

    assert "accepts [2, 0, 0, 0]," in fault(first_bar, bounds=Bounds(least_rows=3))
    assert "accepts [[2, 0, 0], [0, 0, 0]]," in fault(corner, bounds=Bounds(least_rows=3))


def test_an_undecorated_function():
    with pytest.raises(guha.PluginError, match="decorate it"):
        check_quantifier(confident, 0.5)
