"""The result's measures in lay words. A stored result is read without its plugins, so the words are here."""

import re
from typing import NamedTuple


class Term(NamedTuple):
    title: str
    meaning: str

    @property
    def the(self) -> str:
        """The title with its article. A person's name takes none."""
        return self.title if self.title[:1].isupper() else f"the {self.title}"


_UNCERTAINTY = "Its standard deviation, with a uniform prior."
_DOUBT = "The common logarithm of the chance that it falls short of the limit, with a uniform prior."
_LIKELY = "Its expected value, with a uniform prior."
_SHARES = {
    "confidence": Term(
        "share with the outcome",
        "The share of the group that has the outcome. Rule miners call it confidence; it is no interval.",
    ),
    "double_confidence": Term("overlap", "Of those in the group or with the outcome, the share with both."),
    "agreement": Term("agreement", "The share in which group and outcome both hold, or neither does."),
}
TERMS = {
    **_SHARES,
    **{
        f"{name}_{ending}": Term(f"{term.title}, {title}", meaning)
        for name, term in _SHARES.items()
        for ending, title, meaning in [
            ("mean", "posterior mean", _LIKELY),
            ("deviation", "posterior deviation", _UNCERTAINTY),
            ("log10_doubt", "log doubt", _DOUBT),
        ]
    },
    "a": Term("count a", "How many are in the group and have the outcome."),
    "b": Term("count b", "How many are in the group and lack the outcome."),
    "c": Term("count c", "How many of the others have the outcome."),
    "d": Term("count d", "How many of the others lack the outcome."),
    "n": Term("size", "How many are counted in the rule's table."),
    "lift": Term("lift", "The group's share with the outcome over everyone's: 2 is twice as often as usual."),
    "lift_distance": Term("distance of lift from 1", "How far the lift is from 1, in either direction."),
    "support": Term("support", "The share of all that are in the group and have the outcome."),
    "odds_ratio": Term(
        "odds ratio", "The odds of the outcome in the group over its odds in the others: 1 is no difference."
    ),
    "adjusted_odds_ratio": Term(
        "adjusted odds ratio", "The odds ratio among those who are alike in the attributes adjusted for."
    ),
    "log_odds_ratio": Term("log odds ratio", "The natural logarithm of the odds ratio: 0 is no difference."),
    "chi_square": Term("chi-square", "How far the counts are from those of unrelated attributes."),
    "conviction": Term("conviction", "How many times as many exceptions unrelated sides would have."),
    "cosine": Term("cosine", "The geometric mean of each side's share that has the other, from 0 to 1."),
    "kulczynski": Term("Kulczynski's measure", "The mean of each side's share that has the other."),
    "kappa": Term("Cohen's kappa", "Agreement beyond chance: 0 is none, and 1 is complete."),
    "leverage": Term("leverage", "The share with both sides, less what unrelated sides would give."),
    "worse_error": Term("larger error rate", "How often the rule errs, inside or outside the group."),
    "separation": Term("separation", "How much more often the two sides occur apart than together."),
    "category_count": Term("count of the chosen categories", "How many fall in the categories asked about."),
    "category_share": Term("share of the chosen categories", "The share in the categories asked about."),
    "category_lift": Term(
        "lift of the chosen categories", "How many times as common they are as in the whole table."
    ),
    "weighted_lift": Term("weighted lift", "The chosen categories' excess over the whole table, weighted."),
    "distance": Term(
        "distance between the distributions", "The share that would have to change category to match."
    ),
    "max_distance": Term("largest gap in a share", "The most that a category's two shares differ by."),
    "max_count": Term("largest count", "The count of the most common category."),
    "min_count": Term("smallest count", "The count of the least common category."),
    "max_share": Term("largest share", "The share of the most common category."),
    "min_share": Term("smallest share", "The share of the least common category."),
    "share_range": Term("range of the shares", "The largest share of a category less the smallest."),
    "steps_up": Term("number of rises", "How often a category is more common than the one before it."),
    "steps_down": Term("number of falls", "How often a category is less common than the one before it."),
    "variation_ratio": Term("variation ratio", "The share outside the most common category."),
    "nominal_variation": Term("nominal variation", "0 if one category has all, and 1 if all are as common."),
    "ordinal_variation": Term("ordinal variation", "0 if one category has all, and 1 if each end has half."),
    "mean": Term("mean", "The average. Ordered words count as 1, 2, 3 and so on, unless given values."),
    "median": Term("median", "The middle value."),
    "deviation": Term("standard deviation", "How far values typically lie from their mean."),
    "overall_mean": Term("overall mean", "The mean of the group and the others together."),
    "rest_n": Term("number of others", "How many are counted outside the group."),
    "rest_mean": Term("mean of the others", "The mean outside the group."),
    "rest_deviation": Term("standard deviation of the others", "The standard deviation outside the group."),
    "share_of_total": Term("share of the total", "The group's part of the sum of all values."),
    "mean_lift": Term("mean over the overall mean", "2 is twice the overall mean."),
    "mean_difference": Term("mean less the overall mean", "0 is the overall mean."),
    "difference": Term("difference in means", "The group's mean less the others': 0 is no difference."),
    "adjusted_difference": Term(
        "adjusted difference", "The difference among those who are alike in the attributes adjusted for."
    ),
    "effect_size": Term("Cohen's d", "The difference from the others' mean, in standard deviations."),
    "impact": Term("impact", "The distance from the overall mean, weighted by the group's size."),
    "kendall": Term("Kendall's tau", "A rank correlation from −1 to 1: 0 is no trend."),
    "cramers_v": Term("Cramér's V", "0 for unrelated attributes, and 1 if one determines the other."),
    "conditional_entropy": Term("conditional entropy", "The bits left unknown of the column, given the row."),
    "mutual_information": Term("mutual information", "The bits that either attribute tells of the other."),
    "normalized_mutual_information": Term(
        "normalized mutual information", "What one attribute tells of the other, from 0 to 1."
    ),
    "information_dependence": Term(
        "information dependence", "The share of the column's uncertainty that the row removes."
    ),
    "functional_dependence": Term("functional dependence", "How often a row's most common column is right."),
    "p_adjusted": Term("adjusted p", "The p-value, corrected for all the rules that were tried."),
    "confirmed": Term("confirmed", "Whether the rule passed the test that allows for the search."),
    "status": Term("status", "Whether the rule of an earlier result held, weakened or reversed."),
    "effect_kept": Term("effect kept", "The new effect as a multiple of the earlier one."),
    "twins": Term("twins", "Other groups with nearly the same members, which the data cannot tell apart."),
    "dropped": Term("dropped", "Why the selection would leave the rule out, and which rule replaces it."),
}
# How a column's name is made from that of a measure, and its title from the measure's title.
_VARIANTS = {
    "holdout_(.+)": "held-out {}",
    "earlier_(.+)": "earlier {}",
    "secured_(.+)": "{} at worst",
    "optimistic_(.+)": "{} at best",
    "(.+)_std_error": "{}, standard error",
    "(.+)_low": "{}, lower limit",
    "(.+)_high": "{}, upper limit",
    "(.+)_difference": "difference in {}",
    "(.+)_ratio": "ratio of {}",
    "(.+)1": "{} (first)",
    "(.+)2": "{} (second)",
}


def term(column: str) -> Term:
    """The title of a result's column, and what its measure means."""
    title, measure = _parsed(column)
    return Term(title, measure_term(measure).meaning)


def measure_term(column: str) -> Term:
    """The term of the measure that a column is made from: the lift, for `holdout_lift`."""
    measure = _parsed(column)[1]
    return TERMS.get(
        measure, Term(measure.replace("_", " "), "A measure that one of the quantifiers defines.")
    )


def _parsed(column: str) -> tuple[str, str]:
    if column in TERMS:
        return TERMS[column].title, column
    if column.startswith("replacing_"):
        return column.replace("_", " "), "dropped"
    for pattern, form in _VARIANTS.items():
        if variant := re.fullmatch(pattern, column):
            title, measure = _parsed(variant[1])
            return form.format(title), measure
    return column.replace("_", " "), column


def is_weighted_total(column: str) -> bool:
    """Whether it is the weighted form of a count, as `weighted_a` is and `weighted_lift` is not."""
    return bool(re.search(r"(^|_)weighted_([abcd]|n|rest_n)\d*$", column))


def is_raw_p(column: str) -> bool:
    """A p-value that does not allow for the search is no evidence, so only files hold it."""
    return bool(re.search(r"(^|_)p(value)?[12]?(_|$)", column)) and column != "p_adjusted"
