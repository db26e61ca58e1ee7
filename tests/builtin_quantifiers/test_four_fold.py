"""Four-fold quantifiers against LISp-Miner's printed values, SciPy, and exact fractions."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats

import guha
from guha.plugins.registry import Registry

CRITICAL = {
    "lci": "lower_critical_implication",
    "uci": "upper_critical_implication",
    "dlci": "double_lower_critical_implication",
    "duci": "double_upper_critical_implication",
    "lce": "lower_critical_equivalence",
    "uce": "upper_critical_equivalence",
}
SMALL = list(product(range(6), repeat=4))


def batch(tables):
    return guha.FourFold(*np.array(tables).T)


def holds(table, **quantifiers):
    return bool(Registry().criteria(quantifiers, rows=1000).verdict(batch([table]))[0])


def measured(tables, **quantifiers):
    return Registry().criteria(quantifiers).measures(batch(tables))


def near_independence(count, most_rows, seed=0):
    random = np.random.default_rng(seed)
    rows = (10 ** random.uniform(1, math.log10(most_rows), count)).astype(int)
    r, k = random.uniform(0.03, 0.97, (2, count))
    shift = random.normal(0.5, 0.7, count) / np.sqrt(rows)
    shares = np.array([r * k + shift, r * (1 - k) - shift, (1 - r) * k - shift, (1 - r) * (1 - k) + shift])
    return np.maximum(np.round(shares * rows), 0).T


PRINTED = [(37, 9, 690, 5445), (31, 0, 226, 2043), (30, 0, 0, 54), (279, 18, 0, 0)]


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("founded_implication", "confidence", [0.8043478261, 1, 1, 0.9393939394]),
        ("double_founded_implication", "double_confidence", [0.0502717391, 0.1206225681, 1, 0.9393939394]),
        ("founded_equivalence", "agreement", [0.8869115030, 0.9017391304, 1, 0.9393939394]),
        ("above_average", "lift", [6.8386161115, 8.9494163424, 2.8, 1]),
        # LISp-Miner prints 0 for the last, whose empty margin makes it 0/0.
        ("chi_square", "chi_square", [210.5916407198, 249.7987594597, 84, math.nan]),
        ("bayesian_implication", "confidence_mean", [0.7916666667, 0.9696969697, 0.96875, 0.9364548495]),
        (
            "bayesian_implication",
            "confidence_deviation",
            [0.0580166330, 0.0293982576, 0.0302882303, 0.0140839346],
        ),
    ],
)
def test_measures_printed_by_lisp_miner(name, column, values):
    assert measured(PRINTED, **{name: 0.5})[column] == pytest.approx(values, abs=2e-10, nan_ok=True)


@pytest.mark.parametrize(
    ("short", "values"),
    [
        ("lci", [0.9859734316, 0.0381520424, 0.0423911583, 0.0111826953]),
        ("uci", [0.0363644835, 1, 1, 0.9939303475]),
        ("dlci", [1, 1, 0.0423911583, 0.0111826953]),
        ("duci", [0, 0, 1, 0.9939303475]),
        ("lce", [0.9996543171, 0.4072920623, 0.0001433411, 0.0111826953]),
        ("uce", [0.0004010046, 0.6195788213, 1, 0.9939303475]),
    ],
)
def test_tails_printed_by_lisp_miner(short, values):
    assert 10 ** measured(PRINTED, **{CRITICAL[short]: 0.9})[f"{short}_log10_p"] == pytest.approx(
        values, abs=2e-10
    )


@pytest.mark.parametrize(
    ("table", "p", "statistic", "verdicts"),
    [
        ((1080, 4374, 101, 626), 0.0000528561, 14.4929274133, (True, True, True)),
        ((154, 573, 1089, 4365), 0.2349328008, 0.5903577876, (False, False, False)),
        ((159, 568, 1035, 4419), 0.0367249824, 3.4466942944, (True, True, False)),
        ((101, 626, 1080, 4374), 0.9999662703, -14.4929274133, (False, False, False)),
    ],
)
def test_tests_printed_by_lisp_miner(table, p, statistic, verdicts):
    measures = measured([table], fisher=0.05, chi_square=0.05)
    assert 10 ** measures["fisher_log10_p"] == pytest.approx([p], abs=2e-10)
    assert measures["chi_square"] == pytest.approx([statistic], abs=2e-10)
    halved = holds(table, chi_square={"halve_alpha": True})
    assert (holds(table, fisher=0.05), holds(table, chi_square=0.05), halved) == verdicts


def test_published_posterior_tail():
    doubt = 10 ** measured([PRINTED[0]], bayesian_implication=0.9)["confidence_log10_doubt"]
    assert 1 - doubt == pytest.approx([0.0162603599], abs=2e-10)


@pytest.mark.parametrize(
    ("table", "name", "value", "expected"),
    [
        ((7, 0, 0, 93), "support", 0.07, True),
        ((35, 15, 0, 17), "founded_implication", 0.7, True),
        ((4, 1, 0, 1), "founded_implication", 0.8, True),
        ((2, 0, 1, 1), "founded_implication", 1, True),
        ((3, 2, 2, 3), "above_average", 0.2, True),
        ((2, 3, 3, 2), "below_average", 0.2, True),
        ((3, 0, 0, 3), "fisher", 0.05, True),
        ((1, 0, 0, 0), "lower_critical_implication", {"p": 0.05, "alpha": 0.05}, True),
        ((0, 1, 0, 0), "upper_critical_implication", {"p": 0.9, "alpha": 0.1}, False),
        ((2, 2, 2, 2), "simple_deviation", 0, False),
        ((70, 0, 0, 0), "base", "7%", True),
        ((69, 0, 0, 0), "base", "7%", False),
        ((70, 0, 0, 0), "ceiling", "7%", True),
        ((7, 0, 0, 93), "frequencies", "a = 7% of n, max ≥ 93, r <= 0.7%, a + d == 100", True),
        ((7, 0, 0, 93), "frequencies", ["k > 6", "min > 0"], False),
        ((5, 5, 10, 50), "frequencies", "c = 20% of max, s = 60, l != 50, n < 71", True),
    ],
)
def test_thresholds_are_exact(table, name, value, expected):
    assert holds(table, **{name: value}) is expected


def over(top, bottom):
    return Fraction(top, bottom) if bottom else math.inf if top > 0 else math.nan


def lift(a, b, c, d):
    return over(a * (a + b + c + d), (a + b) * (a + c))


def kappa(a, b, c, d):
    n = a + b + c + d
    chance = over((a + b) * (a + c) + (c + d) * (b + d), n * n)
    return math.nan if not n or chance == 1 else (over(a + d, n) - chance) / (1 - chance)


def binomial(successes, m, p):
    return sum(math.comb(m, i) * p**i * (1 - p) ** (m - i) for i in successes) if m else math.nan


def fisher(a, b, c, d):
    ways = sum(math.comb(a + c, i) * math.comb(b + d, a + b - i) for i in range(a, a + b + 1))
    return Fraction(ways, math.comb(a + b + c + d, a + b))


ALPHA = Fraction("0.05")
DEFINITIONS = {
    "support": lambda a, b, c, d, p: over(a, a + b + c + d) >= p,
    "founded_implication": lambda a, b, c, d, p: over(a, a + b) >= p,
    "double_founded_implication": lambda a, b, c, d, p: over(a, a + b + c) >= p,
    "founded_equivalence": lambda a, b, c, d, p: over(a + d, a + b + c + d) >= p,
    "above_average": lambda a, b, c, d, p: lift(a, b, c, d) >= 1 + p,
    "below_average": lambda a, b, c, d, p: lift(a, b, c, d) <= 1 - p,
    "outside_average": lambda a, b, c, d, p: abs(lift(a, b, c, d) - 1) >= p,
    "average_difference": lambda a, b, c, d, p: lift(a, b, c, d) - 1 >= p,
    "e_quantifier": lambda a, b, c, d, p: over(b, a + b) <= p and over(c, c + d) <= p,
    "paraconsistent_separation": lambda a, b, c, d, p: (1 + p) * a <= b + c,
    "simple_deviation": lambda a, b, c, d, p: a * d > math.exp(p) * b * c,
    "fisher": lambda a, b, c, d, p: a * d > b * c and fisher(a, b, c, d) <= p,
    "lower_critical_implication": lambda a, b, c, d, p: binomial(range(a, a + b + 1), a + b, p) <= ALPHA,
    "upper_critical_implication": lambda a, b, c, d, p: binomial(range(a + 1), a + b, p) > ALPHA,
    "leverage": lambda a, b, c, d, p: over(a, n := a + b + c + d) - over((a + b) * (a + c), n * n) >= p,
    "odds_ratio": lambda a, b, c, d, p: over(a * d, b * c) >= p,
    "kulczynski": lambda a, b, c, d, p: (over(a, a + b) + over(a, a + c)) / 2 >= p,
    "cosine": lambda a, b, c, d, p: over(a * a, (a + b) * (a + c)) >= p * p,
    "kappa": lambda a, b, c, d, p: kappa(a, b, c, d) >= p,
    "conviction": lambda a, b, c, d, p: 1 / p >= lift(b, a, d, c),
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_verdicts_equal_the_definition_in_fractions(name):
    for p in {"conviction": ["1", "1.2"], "leverage": ["0", "0.1"]}.get(name, ["0.2", "0.5"]):
        expected = [DEFINITIONS[name](*table, Fraction(p)) for table in SMALL]
        assert Registry().criteria({name: p}).verdict(batch(SMALL)).tolist() == expected


@pytest.mark.parametrize("scale", [1, 1000, 1_000_000])
def test_ratios_do_not_depend_on_the_size(scale):
    measures = measured([np.array([40, 10, 10, 40]) * scale], kappa=0.1, odds_ratio=1, chi_square=0.05)
    assert [measures[name][0] for name in ("kappa", "lift", "odds_ratio")] == [0.6, 1.6, 16]
    assert measures["chi_square"] == pytest.approx([36 * scale])


def test_the_far_tail_is_kept():
    tables = [(600, 0, 0, 600), (1000, 0, 0, 1000), (50_000_000, 0, 0, 50_000_000)]
    measures = measured(tables, fisher=1e-300, lower_critical_implication=0.1)
    middle_binomial = 1e8 * math.log10(2) - math.log10(math.pi * 5e7) / 2
    assert measures["fisher_log10_p"] == pytest.approx([-359.598, -600.311, -middle_binomial], abs=1e-3)
    assert measures["lci_log10_p"] == pytest.approx([-600, -1000, -5e7])
    assert all(holds(table, fisher=1e-300) for table in tables)


@pytest.mark.parametrize(("count", "most_rows"), [(1500, 1e5), (20, 1e8)])
def test_fisher_and_chi_square_equal_scipy(count, most_rows):
    tables = near_independence(count, most_rows)
    t = batch(tables)
    p = stats.hypergeom.sf(t.a - 1, t.n, t.k, t.r)
    assert 10 ** measured(tables, fisher=0.05)["fisher_log10_p"] == pytest.approx(p, rel=1e-6)
    with np.errstate(invalid="ignore"):
        z = np.sqrt(t.n) * (t.a * t.d - t.b * t.c) / np.sqrt(t.r * t.s * t.k * t.l)
    for alpha in (0.4321, 0.0432, 1e-9):
        assert (Registry().criteria({"fisher": alpha}).verdict(t) == ((p <= alpha) & (z > 0))).all()
        assert (Registry().criteria({"chi_square": alpha}).verdict(t) == (stats.norm.sf(z) <= alpha)).all()


@pytest.mark.parametrize("p", [0.03, 0.5, 0.9])
def test_binomial_quantifiers_equal_scipy(p):
    random = np.random.default_rng(0)
    m = np.floor(10 ** random.uniform(0, 8, 400))
    x = np.clip(np.round(m * p + random.normal(0, 3, 400) * np.sqrt(m * p * (1 - p))), 0, m)
    half_x, half_rest = x // 2, (m - x) // 2
    families = {
        ("lci", "uci", "bayesian_implication", 1, 1): (x, m - x, half_x, m),
        ("dlci", "duci", "bayesian_double_implication", 1, 2): (x, half_rest, m - x - half_rest, m),
        ("lce", "uce", "bayesian_equivalence", 2, 2): (half_x, half_rest, m - x - half_rest, x - half_x),
    }
    upper, lower, alpha = stats.binom.sf(x - 1, m, p), stats.binom.cdf(x, m, p), 0.0432
    for (lower_name, upper_name, bayesian, successes, failures), cells in families.items():
        doubt = stats.beta.cdf(p, x + successes, m - x + failures)
        for name, tail, expected in [
            (CRITICAL[lower_name], upper, upper <= alpha),
            (CRITICAL[upper_name], lower, lower > alpha),
            (bayesian, doubt, doubt <= alpha),
        ]:
            criteria = Registry().criteria({name: {"p": p, "alpha": alpha}})
            assert (criteria.verdict(guha.FourFold(*cells)) == expected).all()
            assert 10 ** criteria.members[0].measure(guha.FourFold(*cells)) == pytest.approx(tail, rel=1e-8)


def test_a_tail_does_not_depend_on_its_batch():
    tables = near_independence(40, 1e6)
    alone = [measured([table], fisher=0.05)["fisher_log10_p"][0] for table in tables]
    assert measured(tables, fisher=0.05)["fisher_log10_p"].tolist() == alone
