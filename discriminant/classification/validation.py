"""Cases classified by a rule that was fitted without them."""

from collections.abc import Iterator

import numpy as np

from discriminant.classification.classifier import Classifier
from discriminant.classification.model import Separation
from discriminant.classification.sample import Sample
from discriminant.design import BLOCK_ROWS
from discriminant.frames import Floats, Integers
from discriminant.scatter import Scatter, merge, scatter_of, summarise
from discriminant.selection import History, select

# Rows of the sample with their evidence for each group. Where a row comes twice, the later one holds.
Verdicts = Iterator[tuple[slice, Floats]]

# Below this share of det W left without a case, the update has too few digits.
_SINGULAR = 1e-8


def resubstitution(sample: Sample, rule: Classifier) -> Verdicts:
    for _, rows, block in sample.blocks(rule.columns):
        yield rows, rule.evidence(block)


def leave_one_out(sample: Sample, model: Separation, rule: Classifier) -> Verdicts:
    """Each case judged by the rule without it, through a rank-one update. Priors and predictors stay."""
    df = model.error_df
    indispensable: list[int] = []
    for group, rows, block in sample.blocks(rule.columns):
        size = model.groups[group].n
        stretch = size / (size - 1)  # how much farther a case lies from its group's mean once it has left
        block -= rule.group_means[group]
        offsets = block @ rule.whitening
        gaps = rule.centres[group] - rule.centres
        own = np.einsum("ij,ij->i", offsets, offsets)[:, None]
        cross = offsets @ gaps.T
        distances, along = own + 2 * cross + (gaps**2).sum(axis=1), own + cross
        distances[:, [group]], along[:, [group]] = stretch**2 * own, stretch * own
        left = 1 - stretch * own / df
        distances += stretch * along**2 / (df * np.maximum(left, _SINGULAR))
        yield rows, rule.log_priors - distances * (df - 1) / (2 * df)
        indispensable.extend(rows.start + np.flatnonzero(left < _SINGULAR))
    if indispensable:
        yield from _refitted(sample, rule, np.array(indispensable))


def _refitted(sample: Sample, rule: Classifier, cases: Integers) -> Verdicts:
    """Leave out cases that alone make some predictor vary; the rule without one loses that predictor."""

    def scatter(rows: Integers) -> list[Scatter]:
        blocks = (rows[start : start + BLOCK_ROWS] for start in range(0, len(rows), BLOCK_ROWS))
        return (
            [summarise(scatter_of(sample.design.matrix(rule.columns, block)) for block in blocks)]
            if len(rows)
            else []
        )

    ordinary = np.ones(len(sample.codes), dtype=bool)
    ordinary[cases] = False
    cores = [scatter(np.flatnonzero(ordinary & (sample.codes == g))) for g in range(sample.group_count)]
    for case in cases:
        others = cases[cases != case]
        model = Separation(
            [merge(core + scatter(others[sample.codes[others] == g])) for g, core in enumerate(cores)]
        )
        model.admit(range(len(rule.columns)), tolerance=0)
        without = Classifier(model, np.exp(rule.log_priors))
        row = slice(case, case + 1)
        yield row, without.evidence(sample.design.matrix(rule.columns, row)[:, without.columns])


def in_folds(sample: Sample, history: History | None, tolerance: float, priors: Floats) -> Verdicts:
    """Each fold judged by a rule whose predictors were selected, and weighed, on the other folds alone."""
    for fold in range(sample.folds):
        model = Separation(sample.scatters(without_fold=fold))
        if history:
            for term in (history.terms[place] for place in history.plan.forced):
                if model.space.admits_block(term.columns, tolerance):
                    model.add(term.columns)
            select(model, history.terms, history.plan)
        else:
            model.admit(range(len(sample.design.columns)), tolerance)
        rule = Classifier(model, priors)
        for _, rows, block in sample.blocks(rule.columns, fold):
            yield rows, rule.evidence(block)
