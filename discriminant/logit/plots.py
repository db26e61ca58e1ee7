"""The plots of a logistic regression."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from discriminant.logit.assessment import Predictions
from discriminant.plotting import MAX_POINTS, canvas, caption, finished, label

_MOST_RATIOS = 40
_LARGEST_LOG = 40  # a ratio beyond e to this power is drawn at the edge
_STYLES = ("-", "--")


def odds_ratios(slopes: pl.DataFrame, labels: Sequence[str], level: str) -> Figure:
    """A forest plot. Of very many ratios it draws those with the smallest p."""
    figure, axes = canvas(f"Odds ratio, with its {level} confidence interval", "")
    shown = np.sort(slopes["p"].arg_sort(nulls_last=True).to_numpy()[:_MOST_RATIOS])
    logs = slopes["estimate", "lower", "upper"].to_numpy()[shown]
    ratios, lower, upper = np.exp(logs.clip(-_LARGEST_LOG, _LARGEST_LOG)).T
    names, places = [label(labels[place]) for place in shown], np.arange(len(shown))
    lines = 1 + max(name.count("\n") for name in names)
    figure.set_figheight(max(2.2, 1 + len(shown) * (0.12 + 0.17 * lines)))
    axes.axvline(1, color="black", linewidth=0.8)
    axes.hlines(places, lower, upper)
    axes.plot(ratios, places, "s", markersize=5)
    axes.set(xscale="log", ylim=(len(shown) - 0.5, -0.5))
    axes.set_yticks(places, names)
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 500 else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    if len(shown) < len(slopes):
        caption(figure, f"The {len(shown)} of {len(slopes):,} with the smallest p are drawn")
    return finished(figure)


def roc(curves: Mapping[str, Predictions]) -> Figure:
    figure, axes = canvas("1 − specificity", "Sensitivity")
    axes.plot([0, 1], [0, 1], color="black", linewidth=0.8)
    for (name, predictions), style in zip(curves.items(), _STYLES, strict=False):
        false, true = predictions.roc
        shown = np.linspace(0, len(false) - 1, min(len(false), MAX_POINTS)).round().astype(np.intp)
        axes.plot(false[shown], true[shown], style, label=f"{name}: AUC {predictions.auc:.3f}")
    axes.legend(loc="lower right", frameon=False)
    return figure


def calibration(curves: Mapping[str, Predictions]) -> Figure:
    figure, axes = canvas("Predicted chance, in tenths of the rows", "Observed share")
    axes.axline((0, 0), slope=1, color="black", linewidth=0.8)
    for (name, predictions), style in zip(curves.items(), _STYLES, strict=False):
        groups = predictions.calibration
        axes.plot(groups["predicted_share"], groups["observed_share"], f"o{style}", markersize=4, label=name)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", frameon=False)
    return figure
