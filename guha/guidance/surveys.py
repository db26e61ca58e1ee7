"""Recognising a survey's weights, strata and sampling units, by their names, titles and values."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from guha.data.coded import holds_collections
from guha.data.table import Table
from guha.guidance.excerpt import excerpt
from guha.guidance.names import words_of
from guha.tables import Floats

COUNT_NAMES = ("n", "count", "counts", "freq", "frequency")
DESCRIPTIONS = {
    "weight": "a sampling weight",
    "strata": "a survey's strata",
    "cluster": "a survey's sampling units",
}

_WT = "(weights?|wgh?t|wt)"
# These match a name or title in lower case, without its spaces and signs. The better choice comes first.
_WEIGHTS = [
    re.compile(pattern)
    for pattern in (
        rf"wtmec\w+|anweight|wtssall|wtssps|llcpwt|wtfa\w*|wtfinl|asecwt|perwt\d*f?|pwgtp|fnlwgt|(svy|survey){_WT}\d*",
        rf"wtint\w+|pspwght|wtss\w*|.*(sampling|poststratifi(ed|cation)|raked|raking|calibrated){_WT}.*",
        rf"dweight|pweight|hhwt|wgtp|(design|household|population|analysis){_WT}\d*|wt(saf|dr\w+|s[a-c])\dyr",
    )
]
# These may also name the weight of a thing, so the column's values decide.
_LIKELY_WEIGHT = re.compile(
    rf"(.*sample|samp|smp|final|fin|person|respondent|case|hh){_WT}\d*|{_WT}final|w?pw"
)
_BARE_WEIGHT = re.compile(rf"{_WT}\d*|w")
_REPLICATE = re.compile(rf"(rep(l|licate)?{_WT}p?|{_WT}rep|p?wgtp|wt[mi]rep|wfstr|wfsturwt|brr|bsw|jkw)\d+")
_STRATA = re.compile(r"(sdmv|v|var|p|pseudo|design|sampling|sample)?(strat(a|um)?|stra)(id|no)?|(st|var)str")
_UNITS = re.compile(r"(sdmv|v|var|p|pseudo)?psu(id|no)?|.*primarysamplingunit.*|.*pseudopsu")
_CLUSTERS = re.compile(r"(sampling|sample)?clust(er)?(id|no|number)?")
_OF_PEOPLE = re.compile(r"(.* )?(sex|gender|female|male|age|race)( .*)?")
_SIGNS = re.compile(r"[\W_]+")
_HINT = re.compile(r"w|str|psu|clust|unit|brr", re.IGNORECASE)  # a quick first test, for wide tables

_LEAST_ROWS = 50
_LEAST_SPREAD = 0.3  # over the mean. People, cars and newborns vary less
_HEAVIEST_PERSON = 400  # the mean in kilograms or pounds
_LEAST_TYPICAL_WEIGHT, _MOST_ONES = 5, 0.05
_LEAST_DIFFERENT, _MOST_CELLS_FOR_A_ROW = 0.9, 100


class Survey(NamedTuple):
    design: dict[str, str]  # by its keys
    others: dict[str, str]  # further columns that say how rows were sampled, with what each seems to be


def find_survey(table: Table, unavailable: Collection[str] = (), weight: str | None = None) -> Survey:
    """Neither strata nor sampling units count alone: a trial has strata too, and a computer a PSU.

    `weight` is the sampling weight, if that is known already.
    """
    texts = {
        name: [_squeezed(text) for text in (name, table.title(name) or "") if _HINT.search(text)]
        for name in table.names
        if name not in unavailable
    }
    texts = {name: own for name, own in texts.items() if own}

    def named(pattern: re.Pattern[str]) -> list[str]:
        found = [name for name, own in texts.items() if any(map(pattern.fullmatch, own))]
        return [
            name for batch in table.batches(found) for name in batch if not holds_collections(batch[name])
        ]

    replicates, strata, units = named(_REPLICATE), named(_STRATA), named(_UNITS)
    is_survey = bool(replicates or units or (strata and named(_CLUSTERS)))
    sure = [name for pattern in _WEIGHTS for name in named(pattern)]
    likely = named(_LIKELY_WEIGHT)
    weights: dict[str, Floats] = {}
    for name in dict.fromkeys([*sure, *likely, *named(_BARE_WEIGHT)]):
        if name not in replicates and (values := _weights_in(table, name)) is not None:
            varies = np.nanstd(values) >= _LEAST_SPREAD * np.nanmean(values)
            is_backed = name in likely or (is_survey and not weights)
            if name in sure or (varies and is_backed) or _are_scaled(values, table):
                weights[name] = values
    if strata or sure or weight:
        units += named(_CLUSTERS)
    if not (weight or weights or replicates or (strata and units)):
        return Survey({}, {})
    others = dict.fromkeys(replicates, "a replicate weight") | dict.fromkeys(weights, DESCRIPTIONS["weight"])
    others |= dict.fromkeys(strata, DESCRIPTIONS["strata"]) | dict.fromkeys(units, DESCRIPTIONS["cluster"])
    usable = [name for name, values in weights.items() if np.nanstd(values) > 0]
    usable.sort(key=lambda name: bool(np.isnan(weights[name]).any()))  # those without gaps first
    choices = {
        "weight": [weight] if weight else usable,
        "strata": [name for name in strata if 1 < len(table.column(name).numbers) <= table.height / 2],
        "cluster": [name for name in units if 1 < len(table.column(name).numbers) < table.height],
    }
    design = {key: names[0] for key, names in choices.items() if names}
    return Survey(design, {name: what for name, what in others.items() if name not in design.values()})


def sampling_weight_evidence(table: Table, name: str) -> str | None:
    """Why the table's frequencies, from the column of this name, seem to be rounded sampling weights."""
    assert table.frequencies is not None
    frequencies, squeezed = table.frequencies[table.frequencies > 0], _squeezed(name)
    if set(words_of(name).split()) & set(COUNT_NAMES) or frequencies.max() == 1:
        return None
    if any(pattern.fullmatch(squeezed) for pattern in (*_WEIGHTS, _LIKELY_WEIGHT)):
        return "surveys name theirs so"
    if "cluster" in find_survey(table).design:
        return "the table has a survey's sampling units"
    is_large = np.median(frequencies) >= _LEAST_TYPICAL_WEIGHT and (frequencies == 1).mean() <= _MOST_ONES
    if len(frequencies) >= _LEAST_ROWS and is_large and not _is_cross_table(table):
        return f"the rows seem to be individuals, yet each stands for about {np.median(frequencies):,.0f}"
    return None


def _squeezed(text: str) -> str:
    return _SIGNS.sub("", text.lower())


def _weights_in(table: Table, name: str) -> Floats | None:
    """Each row's, if the column could hold weights."""
    column = table.column(name)
    numbers = column.numbers
    if column.value_labels() or not (numbers > 0).any() or ((numbers < 0) | np.isinf(numbers)).any():
        return None
    return numbers[column.rows.codes()]


def _are_scaled(values: Floats, table: Table) -> bool:
    """Sampling weights have a mean of 1, or add up to a population and so are too large for people's own."""
    mean, spread = np.nanmean(values), np.nanstd(values)
    has_fractions = (values > np.floor(values)).any()
    if len(values) < _LEAST_ROWS or not spread:
        return False
    if abs(mean - 1) < 0.01:
        return bool(has_fractions)
    is_large = mean > _HEAVIEST_PERSON * (1 if has_fractions else 10) and spread >= _LEAST_SPREAD * mean
    return bool(is_large) and any(_OF_PEOPLE.fullmatch(words_of(name)) for name in table.names)


def _is_cross_table(table: Table) -> bool:
    """Whether the rows are different cells, and a fair share of all that the columns' values could form."""
    columns = list(excerpt(table).values())
    # A row's number, or a share that was worked out from the counts, says nothing of the cells.
    if sum(2 * len(each.sizes) > len(each.codes) for each in columns) == 1:
        columns = [each for each in columns if 2 * len(each.sizes) <= len(each.codes)]
    if not columns:
        return True
    rows = np.unique(np.stack([each.codes for each in columns], axis=1), axis=0)
    # By their variety, columns with one common value count for little, as they make few cells.
    log_cells = -sum(np.log(1 - each.variety) for each in columns)
    are_different = len(rows) >= _LEAST_DIFFERENT * len(columns[0].codes)
    return are_different and bool(log_cells <= np.log(_MOST_CELLS_FOR_A_ROW * table.height))
