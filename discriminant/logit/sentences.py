"""What a logistic regression says in words."""

from collections.abc import Sequence
from math import isclose, isnan

import polars as pl

from discriminant.design import Design
from discriminant.errors import listed
from discriminant.formula_fit import collinearity_notes
from discriminant.logit.model import Logit
from discriminant.significance import Significance
from discriminant.wording import bracketed, in_words, percent, ratio_in_words

_EVENTS_FOR_A_COLUMN = 10

UNDER_A_DESIGN = (
    "Shares, pseudo-R² and AUC are weighted; counts are of rows. Terms are tested by Wald's F, since "
    "likelihood ratios, AIC and the Hosmer-Lemeshow test take the rows for independent."
)


def outcome(response: str, event: str, events: int, n: int, unit: str, share: float) -> str:
    weighted = "" if isclose(share, events / n) else "weighted, "
    return f"In {events:,} of {n:,} {unit}s ({weighted}{percent(share)}), {response} is {event}."


def clearest(
    slopes: pl.DataFrame, design: Design, columns: Sequence[int], level: str, alpha: float
) -> list[str]:
    """The odds ratio with the smallest p, as an example of how to read the others."""
    uses = [variable for index in columns for variable in design.variables_of([index])]
    products = design.variables_of([index for index in columns if len(design.columns[index].parts) > 1])
    # Within an interaction, a term's own odds ratio holds only where its partners are zero.
    is_plain = [not set(design.variables_of([index])) & set(products) for index in columns]
    ranked = slopes.with_columns(column=pl.Series(columns)).filter(pl.Series(is_plain), pl.col("p") < alpha)
    ranked = ranked.drop_nulls(["lower", "upper"]).sort(
        "p", -(pl.col("estimate") / pl.col("std_error")).abs()
    )
    if not ranked.height:
        return []
    best = ranked.row(0, named=True)
    column, values = design.columns[best["column"]], design.column(best["column"])
    is_indicator = ((values == 0) | (values == 1)).all()
    low, ratio, high = (ratio_in_words(best[f"odds_ratio{end}"]) for end in ("_lower", "", "_upper"))
    return [
        f"The clearest {'adjusted ' * (len(set(uses)) > 1)}odds ratio is {ratio} "
        f"({level} CI {low} to {high}), for {'' if is_indicator else 'each unit of '}{column.label}."
    ]


def separation(terms: Sequence[str]) -> str:
    return f"Some rows' outcome is fixed by {in_words(terms)} (separation), so the estimates are Firth's."


def firth(names: Sequence[str], has_design: bool) -> str:
    tests = (
        "Under a design no error or test holds for those, so they have none."
        if has_design
        else "For those, intervals and p come from the profile of the penalised likelihood, as do the tests "
        "of terms."
    )
    return (
        f"Because of separation, maximum likelihood has no finite estimate for {listed(names)}. "
        f"All estimates are Firth's penalised ones. {tests}"
    )


def calibration(test: Significance, alpha: float) -> list[str]:
    if isnan(test.p):
        return []
    verdict = "finds" if test.p < alpha else "does not find"
    return [f"The Hosmer-Lemeshow test {verdict} that predicted and observed shares differ{bracketed(test)}."]


def cautions(model: Logit, rarer: int) -> list[str]:
    columns = model.space.inside
    notes = collinearity_notes(model.space, model.design)
    if rarer < _EVENTS_FOR_A_COLUMN * len(columns):
        notes.append(
            f"The rarer outcome has {rarer:,} rows, fewer than {_EVENTS_FOR_A_COLUMN} for each slope, "
            "so the estimates may be too extreme."
        )
    return notes
