"""Critical and Bayesian quantifiers: the founded ones, with the rows taken as a random sample.

Each reads a table as successes and failures, and asks about their binomial tail at the chance p.
"""

import math
from dataclasses import dataclass

import numpy as np

from guha import Bounds, Direction, Flags, Floats, FourFold, Measure, Quantifier, classes, quantifier, tails
from quantifiers.ranges import Level, Probability


@dataclass(frozen=True)
class _Trials:
    law: classes.BySums  # its rising cells are the successes, and its falling ones the failures
    success_text: str
    trial_text: str
    subject: str

    def count(self, t: FourFold) -> tuple[Floats, Floats]:
        """The successes and the trials."""
        successes = t.total(self.law.rises)
        return successes, successes + t.total(self.law.falls)

    @property
    def classes(self) -> list[classes.QuantifierClass]:
        return [self.law, classes.SYMMETRIC] if "c" in self.law.falls else [self.law]

    def linear(
        self, success: float, failure: float, least: float
    ) -> tuple[float, float, float, float, float]:
        weights = dict.fromkeys(self.law.rises, success) | dict.fromkeys(self.law.falls, failure)
        a, b, c, d = (weights.get(cell, 0.0) for cell in "abcd")
        return a, b, c, d, least

    def small_tail_bounds(self, p: float, alpha: float, successes: int = 0, trials: int = 0) -> Bounds:
        """A tail of at most ½ starts beyond the mean, and is at least p^x. The counts are a prior's."""
        fewest = max(math.ceil(math.log(alpha) / math.log(p) - 1e-6) - successes, 0)
        only_a = self.law.rises == "a"
        # A margin of half a row keeps the weights' rounding from mattering.
        beyond_mean = self.linear(1 - p, -p, p * trials - successes - 0.5)
        return Bounds(
            least_a=fewest if only_a else 0,
            least_confidence=p if only_a and not successes else 0,
            linear=() if self.law == classes.IMPLICATIONAL and not successes else (beyond_mean,),
        )

    def large_tail_bounds(self, p: float, alpha: float) -> Bounds:
        """Chernoff's bound on the lower tail is linear in the counts; each row suits one size of table."""
        rows = []
        for size in (30, 1000, 30_000):
            tilt = math.sqrt(-2 * math.log(alpha) / (size * p * (1 - p)))
            per_trial = math.log1p(p * math.expm1(-tilt))
            rows.append(self.linear(tilt + per_trial, per_trial, math.log(alpha) - 1e-6))
        return Bounds(linear=tuple(rows))


_IMPLICATION = _Trials(classes.IMPLICATIONAL, "a", "a + b", "confidence")
_DOUBLE = _Trials(classes.DOUBLE_IMPLICATIONAL, "a", "a + b + c", "double confidence")
_EQUIVALENCE = _Trials(classes.SUM_EQUIVALENCY, "a + d", "n", "agreement")


def _lower_critical(name: str, short: str, trials: _Trials) -> Quantifier:
    def verdict(t: FourFold, p: Probability, alpha: Level = 0.05) -> Flags:
        return tails.binomial_tail_within(*trials.count(t), p, alpha)

    def log10_p(t: FourFold, p: float) -> Floats:
        x, m = trials.count(t)
        return np.where(m > 0, tails.binomial_log_tail(x, m, p) / tails.LN_10, np.nan)

    verdict.__doc__ = f"The {trials.subject} is significantly above p."
    return quantifier(
        verdict,
        name=name,
        formula=f"P(X ≥ {trials.success_text}) ≤ alpha, X ~ Bin({trials.trial_text}, p)",
        measure=Measure(f"{short}_log10_p", log10_p, higher_is_better=False),
        classes=trials.classes,
        direction=Direction.MORE,
        bounds=lambda p, alpha: trials.small_tail_bounds(p, alpha),
    )


def _upper_critical(name: str, short: str, trials: _Trials) -> Quantifier:
    # The lower tail of the successes is the upper tail of the failures.
    def verdict(t: FourFold, p: Probability, alpha: Level = 0.05) -> Flags:
        x, m = trials.count(t)
        return (m > 0) & ~tails.binomial_tail_within(m - x, m, 1 - p, alpha)

    def log10_p(t: FourFold, p: float) -> Floats:
        x, m = trials.count(t)
        return np.where(m > 0, tails.binomial_log_tail(m - x, m, 1 - p) / tails.LN_10, np.nan)

    verdict.__doc__ = f"The {trials.subject} is not significantly below p."
    return quantifier(
        verdict,
        name=name,
        formula=f"P(X ≤ {trials.success_text}) > alpha, X ~ Bin({trials.trial_text}, p)",
        measure=Measure(f"{short}_log10_p", log10_p),
        classes=trials.classes,
        direction=Direction.MORE,
        bounds=trials.large_tail_bounds,
    )


def _bayesian(name: str, trials: _Trials) -> Quantifier:
    # A uniform prior adds a row to each cell, and P(θ < p) for θ ~ Beta(x, y) is P(Bin(x + y − 1, p) ≥ x).
    successes, failures = len(trials.law.rises), len(trials.law.falls)

    def posterior(t: FourFold) -> tuple[Floats, Floats]:
        x, m = trials.count(t)
        return x + successes, m + successes + failures

    def verdict(t: FourFold, p: Probability, alpha: Level = 0.05) -> Flags:
        x, size = posterior(t)
        return (size > successes + failures) & tails.binomial_tail_within(x, size - 1, p, alpha)

    def log10_doubt(t: FourFold, p: float) -> Floats:
        x, size = posterior(t)
        return np.where(
            size > successes + failures, tails.binomial_log_tail(x, size - 1, p) / tails.LN_10, np.nan
        )

    def mean(t: FourFold) -> Floats:
        x, size = posterior(t)
        return x / size

    def deviation(t: FourFold) -> Floats:
        x, size = posterior(t)
        return np.sqrt(x * (size - x) / (size + 1)) / size

    verdict.__doc__ = f"With a uniform prior, the {trials.subject} very probably reaches p."
    column = trials.subject.replace(" ", "_")
    shapes = f"{trials.success_text} + {successes}, {' + '.join(trials.law.falls)} + {failures}"
    return quantifier(
        verdict,
        name=name,
        formula=f"P(θ < p) ≤ alpha, θ ~ Beta({shapes})",
        measure=Measure(f"{column}_log10_doubt", log10_doubt, higher_is_better=False),
        extra_measures=[Measure(f"{column}_mean", mean), Measure(f"{column}_deviation", deviation)],
        classes=trials.classes,
        direction=Direction.MORE,
        bounds=lambda p, alpha: trials.small_tail_bounds(p, alpha, successes, successes + failures - 1),
    )


lower_critical_implication = _lower_critical("lower_critical_implication", "lci", _IMPLICATION)
upper_critical_implication = _upper_critical("upper_critical_implication", "uci", _IMPLICATION)
double_lower_critical_implication = _lower_critical("double_lower_critical_implication", "dlci", _DOUBLE)
double_upper_critical_implication = _upper_critical("double_upper_critical_implication", "duci", _DOUBLE)
lower_critical_equivalence = _lower_critical("lower_critical_equivalence", "lce", _EQUIVALENCE)
upper_critical_equivalence = _upper_critical("upper_critical_equivalence", "uce", _EQUIVALENCE)
bayesian_implication = _bayesian("bayesian_implication", _IMPLICATION)
bayesian_double_implication = _bayesian("bayesian_double_implication", _DOUBLE)
bayesian_equivalence = _bayesian("bayesian_equivalence", _EQUIVALENCE)
