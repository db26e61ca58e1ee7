"""A table's headings as words, and its numbers as a journal sets them."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import polars as pl

from discriminant.wording import degrees, fixed, number, p_value, percent, printable, ratio_in_words

Format = Callable[[float], str]
_ONE, _TWO, _THREE = (partial(fixed, decimals=decimals) for decimals in (1, 2, 3))

# Any other column is headed by its name with spaces, and has three significant digits.
_COLUMNS: Mapping[str, tuple[str, Format]] = {
    "accuracy": ("Accuracy", percent),
    "adjusted_r_squared": ("Adjusted R²", _THREE),
    "aic": ("AIC", _ONE),
    "auc": ("AUC", _THREE),
    "beta": ("Beta", _THREE),
    "bic": ("BIC", _ONE),
    "brier_score": ("Brier score", _THREE),
    "canonical_correlation": ("Canonical correlation", _THREE),
    "chi_square": ("χ²", _TWO),
    "cooks_distance": ("Cook's distance", _THREE),
    "cox_snell_r_squared": ("Cox-Snell R²", _THREE),
    "cumulative_share": ("Cumulative share", percent),
    "deviance": ("Deviance", _ONE),
    "df": ("df", degrees),
    "df1": ("df1", degrees),
    "df2": ("df2", degrees),
    "durbin_watson": ("Durbin-Watson", _TWO),
    "F": ("F", _TWO),
    "gvif": ("Generalised VIF", _TWO),
    "leverage": ("Leverage", _THREE),
    "lower": ("CI lower", number),
    "mcfadden_r_squared": ("McFadden R²", _THREE),
    "mcfadden_r_squared_change": ("Change in R²", _THREE),
    "n": ("n", degrees),
    "nagelkerke_r_squared": ("Nagelkerke R²", _THREE),
    "null_deviance": ("Null deviance", _ONE),
    "observed_share": ("Observed", percent),
    "odds_ratio": ("Odds ratio", ratio_in_words),
    "odds_ratio_lower": ("CI lower", ratio_in_words),
    "odds_ratio_upper": ("CI upper", ratio_in_words),
    "p": ("p", p_value),
    "predicted_share": ("Predicted", percent),
    "prior": ("Prior", percent),
    "r": ("R", _THREE),
    "r_squared": ("R²", _THREE),
    "r_squared_change": ("Change in R²", _THREE),
    "r_with_response": ("r with the response", _THREE),
    "rao_df1": ("Rao's df1", degrees),
    "rao_df2": ("Rao's df2", degrees),
    "rao_F": ("Rao's F", _TWO),
    "rao_p": ("Rao's p", p_value),
    "share": ("Share", percent),
    "standardised": ("Standardised", _TWO),
    "statistic": ("Statistic", _THREE),
    "std_deviation": ("SD", number),
    "std_error": ("SE", number),
    "studentised": ("Studentised", _TWO),
    "studentised_deleted": ("Studentised deleted", _TWO),
    "t": ("t", _TWO),
    "tolerance": ("Tolerance", _THREE),
    "upper": ("CI upper", number),
    "vif": ("VIF", _TWO),
    "wilks_lambda": ("Wilks' lambda", _THREE),
    "z": ("z", _TWO),
}
# By the start of their titles, the tables whose later columns are named by the user's groups or predictors.
_MATRICES: Mapping[str, Format] = {
    "Classification functions": number,
    "Confusion matrix": _ONE,
    "Correlations": _THREE,
    "Group means": number,
    "Group standard deviations": number,
    "Pooled within-groups correlations": _THREE,
}
# The tables whose columns are canonical functions, on a scale without units.
_UNITLESS = ("Group centroids", "Standardised coefficients", "Structure matrix")
_TERM_COLUMNS = ("term", "predictor", "variable")
_ROUNDING = 1e-13


def headings_and_cells(
    title: str, frame: pl.DataFrame, wording: Mapping[str, str]
) -> tuple[list[str], list[list[str]]]:
    """The headings, and the cells of each column."""
    of_matrix = next((form for start, form in _MATRICES.items() if title.startswith(start)), None)
    usual = _THREE if title in _UNITLESS else number
    layout = {
        name: (wording.get(name, name), of_matrix)
        if of_matrix and place
        else _COLUMNS.get(name, (name.replace("_", " ").strip().capitalize(), usual))
        for place, name in enumerate(frame.columns)
    }
    frame = _without_rounding(frame, [name for name, (_, form) in layout.items() if form is number])
    return [printable(heading) for heading, _ in layout.values()], [
        _cells(column, layout[column.name][1], wording if column.name.rstrip("_") in _TERM_COLUMNS else {})
        for column in frame
    ]


def _without_rounding(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Zero for what is only rounding beside the other numbers of its row, or else of its column."""
    columns = [frame[name] for name in names if frame[name].dtype.is_float()]
    if not columns:
        return frame
    sizes = np.nan_to_num(np.abs([column.to_numpy() for column in columns]), posinf=0)
    scale = sizes.max(axis=0) if len(columns) > 1 else sizes.max(initial=0)
    is_rounding = (sizes > 0) & (sizes < _ROUNDING * scale)
    return frame.with_columns(
        [c.set(pl.Series(zero), 0) for c, zero in zip(columns, is_rounding, strict=True)]
    )


def _cells(column: pl.Series, form: Format, wording: Mapping[str, str]) -> list[str]:
    def cell(value: object) -> str:
        match value:
            case None:
                return ""
            case bool():
                return "yes" if value else "no"
            case int():
                return f"{value:,}"
            case float():
                return form(value)
        return printable(wording.get(str(value), str(value)))

    return list(map(cell, column))
