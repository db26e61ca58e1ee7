"""From a table and settings to a discriminant analysis."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from discriminant import frames, selection
from discriminant.classification.fit import DiscriminantFit, Settings
from discriminant.classification.groups import Intervals, Priors, find_groups, prior_probabilities
from discriminant.classification.model import Separation
from discriminant.classification.sample import Sample, deal
from discriminant.design import Term, build, learn
from discriminant.errors import DiscriminantError, blaming, listed
from discriminant.factors import Factor
from discriminant.folds import check_folds
from discriminant.frames import Table
from discriminant.sampling import read_table
from discriminant.selection import Plan
from discriminant.significance import check_alpha
from discriminant.subspace import check_tolerance
from discriminant.terms import Chosen
from discriminant.thresholds import refuse_unused, thresholds


def lda(
    frame: Any,
    group: str,
    predictors: Sequence[str] | None = None,
    *,
    priors: Priors = "proportional",
    stepwise: bool | Literal["F", "p"] = False,
    tolerance: float = 0.001,
    breaks: Sequence[float] | None = None,
    intervals: Intervals | None = None,
    f_enter: float | None = None,
    f_remove: float | None = None,
    p_enter: float | None = None,
    p_remove: float | None = None,
    force: Sequence[str] | None = None,
    max_steps: int | None = None,
    folds: int = 10,
    seed: int = 0,
    alpha: float = 0.05,
    weight: str | None = None,
    design: Mapping[str, str] | None = None,
) -> DiscriminantFit:
    """Linear discriminant analysis. Rows that lack the group or any predictor are dropped first.

    Args:
        frame: A polars, pandas or Arrow table. It is not altered.
        group: The column that holds the groups, or the numbers that `breaks` or `intervals` cut.
        predictors: Columns; by default all other numeric and Boolean ones. Text becomes indicators.
        priors: "proportional", "equal", or a weight for each group, by name or in order.
        stepwise: Select by Wilks' lambda: True or "F" (3.84 to enter, 2.71 to remove), or "p" (0.05, 0.10).
        tolerance: The least share of a predictor's within-groups variance that the others may leave.
        breaks: Cut points; each belongs to the group above it.
        intervals: Group name → (lowest, highest), None for an open end. Other rows are left out.
        f_enter, f_remove, p_enter, p_remove: Other thresholds for selection, of one kind.
        force: Predictors that selection must keep.
        max_steps: A limit on the steps of selection; by default four for each predictor.
        folds, seed: Of the cross-validation after selection, or under a design.
        alpha: The level at which the notes call a test significant.
        weight: A column of whole numbers: how many cases each row stands for.
        design: A sampling design: the columns under any of "weight", "strata" and "cluster".

    >>> table = pl.DataFrame({"size": [1, 2, 3, 7, 8, 9], "kind": list("aaabbb")})
    >>> discriminant.lda(table, group="kind").accuracy
    1.0
    """
    check_tolerance(tolerance)
    check_alpha(alpha)
    if stepwise not in (False, True, "F", "p"):
        raise DiscriminantError(f"stepwise must be True, False, 'F' or 'p', not {stepwise!r}.")
    check_folds(folds, seed)
    limits = thresholds((f_enter, f_remove), (p_enter, p_remove), "p" if stepwise == "p" else "F")
    if not stepwise:
        given = {"f_enter": f_enter, "f_remove": f_remove, "p_enter": p_enter, "p_remove": p_remove}
        refuse_unused("add stepwise=True", **given, force=force or None, max_steps=max_steps)
    elif design is not None and limits.by == "p":
        raise DiscriminantError(
            "Under a design the p-values of lda would not hold. Select by F, or use logistic.", "stepwise"
        )

    table, sampling = read_table(frame, weight, design)
    columns = table.columns([group])
    with blaming("predictors"):
        candidates, notes = _candidates(table, group, predictors)
    columns |= candidates
    complete = table.cases(columns)
    with blaming("group"):
        groups = find_groups(columns[group], complete, breaks, intervals)
    with blaming("priors"):
        probabilities = prior_probabilities(priors, groups, sampling.weights if sampling else None)

    rows, cell_sizes = deal(groups, sampling, folds if stepwise or sampling else 1, seed)
    variables = [learn(Factor.of_column(name), columns, rows) for name in candidates]
    matrix, spans = build(variables, [[[(place, True)]] for place in range(len(variables))], columns, rows)
    terms = [Term(name, span) for name, span in zip(candidates, spans, strict=True)]
    sample = Sample(matrix.weighted(sampling.weights) if sampling else matrix, cell_sizes)
    model = Separation(sample.scatters())
    _refuse_perfect_separation(model, matrix.names())

    history = None
    if stepwise:
        with blaming("force"):
            forced = selection.find_terms(force or (), terms)
        plan = Plan("stepwise", limits, tolerance, forced, max_steps)
        selection.enter_forced(model, terms, plan)
        history = selection.select(model, terms, plan)
    else:
        notes += _enter_all(model, matrix.names(), tolerance)
    _refuse_perfect_separation(model, matrix.names())
    chosen = Chosen(selection.included_terms(terms, model.space), history, notes)
    settings = Settings(probabilities, tolerance, alpha, sampling)
    return DiscriminantFit(sample, groups.levels, model, chosen, settings, table, len(complete))


def _candidates(
    table: Table, group: str, predictors: Sequence[str] | None
) -> tuple[frames.Columns, list[str]]:
    """The predictors' columns, and a note on any that the default passed over."""
    if predictors is None:
        others = table.columns(name for name in table.names if name not in (group, *table.reserved))
        columns = {name: series for name, series in others.items() if frames.is_numeric(series)}
        passed_over = [name for name in others if name not in columns]
    else:
        columns, passed_over = table.columns([predictors] if isinstance(predictors, str) else predictors), []
    if group in columns:
        raise DiscriminantError(f"The group column {group!r} is also among the predictors.")
    if not columns:
        raise DiscriminantError("There are no predictors. Name at least one column.")
    return columns, [
        f"Not numeric, and so not used unless named: {listed(passed_over)}."
    ] if passed_over else []


def _separating(model: Separation, names: Sequence[str]) -> list[str]:
    """The columns left out that the model fixes within the groups, but not between them."""
    return [
        name
        for column, name in enumerate(names)
        if column not in model.space.inside
        and model.space.spans(column)
        and not model.total_space.spans(column)
    ]


def _refuse_perfect_separation(model: Separation, names: Sequence[str]) -> None:
    if model.space.size < model.error_df and (separating := _separating(model, names)):
        others = listed(names[column] for column in model.space.inside)
        how = f"together with {others}" if others else "being constant within each"
        raise DiscriminantError(
            f"No finite coefficient exists for {listed(separating)}: it separates groups perfectly, {how}. "
            "Leave it out to study the rest."
        )


def _enter_all(model: Separation, names: Sequence[str], tolerance: float) -> list[str]:
    """Enter every column that passes the tolerance limit. Returns notes on the others."""
    rejected = model.admit(range(len(names)), tolerance)
    if not model.space.size:
        raise DiscriminantError(f"Every predictor is constant: {listed(names)}.")
    if model.space.size == model.error_df and (surplus := _separating(model, names)):
        raise DiscriminantError(
            f"{model.n:,} rows in {len(model.groups)} groups support at most {model.error_df:,} predictors, "
            f"which leaves no room for {listed(surplus)}. Name fewer, or select stepwise."
        )
    return selection.rejection_notes(model.space, rejected, names, tolerance)
