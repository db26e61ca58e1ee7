"""Parameters with which every built-in four-fold quantifier is tried: loose, strict and at ties."""

_BINOMIAL = [
    {"p": 0.5, "alpha": 0.5},
    {"p": 0.3, "alpha": 0.1},
    {"p": 0.9, "alpha": 0.05},
    {"p": 0.02, "alpha": 0.3},
]

FOUR_FOLD = {
    "base": [0, 1, 3],
    "ceiling": [0, 2, 4],
    "support": [0.1, 0.25, 0.5],
    "founded_implication": [0.3, 0.6, 1],
    "confidence": [0.3, 0.6, 1],
    "lift": [1, 1.2, 2],
    "double_founded_implication": [0.2, 0.5, 1],
    "founded_equivalence": [0.4, 0.7, 1],
    "lower_critical_implication": _BINOMIAL,
    "upper_critical_implication": _BINOMIAL,
    "double_lower_critical_implication": _BINOMIAL,
    "double_upper_critical_implication": _BINOMIAL,
    "lower_critical_equivalence": _BINOMIAL,
    "upper_critical_equivalence": _BINOMIAL,
    "bayesian_implication": _BINOMIAL,
    "bayesian_double_implication": _BINOMIAL,
    "bayesian_equivalence": _BINOMIAL,
    "above_average": [0, 0.2, 1],
    "below_average": [0, 0.4, 1],
    "outside_average": [0, 0.1, 0.5],
    "average_difference": [
        {"p": p, "compare": compare}
        for p, compare in [(-0.3, ">="), (0, ">"), (0.5, "<="), (0, "<"), (-1, ">=")]
    ],
    "simple_deviation": [0, 1],
    "fisher": [0.5, 0.2, 0.05, 1e-30],
    "chi_square": [0.5, 0.2, {"alpha": 0.05, "halve_alpha": True}],
    "e_quantifier": [0.25, 0.5, 0.7],
    "paraconsistent_separation": [0, 1.5],
    "frequencies": [
        "b <= 1",
        "r > 4",
        "a+d >= 60% of n",
        "k < 50% of n",
        "n >= 0% of n",
        "min >= 1",
        "max < 5",
        "a >= 2, b+c < 4",
        "r >= 3, c <= 1",
    ],
    "leverage": [0, 0.05],
    "conviction": [1, 1.5],
    "odds_ratio": [0.5, 1, 3],
    "kulczynski": [0.4, 0.75],
    "cosine": [0.3, 0.5],
    "kappa": [0.1, 0.6],
}

EACH = [(name, value) for name, values in FOUR_FOLD.items() for value in values]
# Those that `missing: secured` and `optimistic` accept.
RANKED = [(name, value) for name, value in EACH if name not in ("leverage", "conviction")]
