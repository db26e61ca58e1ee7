"""What reports say of a sampling design."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from guha.report.glossary import Term
from guha.report.text import counted, listed
from guha.rules.findings import Findings
from guha.task.design import DesignSpec

WEIGHTING = "Shares and measures are weighted; counts are not."
_TERMS = {
    "weight": Term(
        "weighted",
        "Each row counts in proportion to its sampling weight, so the figure speaks of the population. "
        "It cannot be worked out from the counts beside it.",
    ),
    "strata": Term("strata", "The parts of the population, from each of which a sample was drawn."),
    "cluster": Term("cluster", "Rows that were sampled together, and so tend to be alike."),
}
_FREEDOM = Term(
    "degrees of freedom", "The clusters, or else the rows, less their strata. With few, intervals are wide."
)


class DesignText(NamedTuple):
    columns: Mapping[str, str]  # by the keys of `design`
    strata: int
    clusters: int
    freedom: int

    @classmethod
    def of(cls, findings: Findings) -> "DesignText | None":
        """The design of a search or an evaluation, if it has one. A model describes its own in its notes."""
        spec, sizes = findings.task.design, findings.details.get("design")
        return cls(spec.columns, **sizes) if isinstance(spec, DesignSpec) and sizes else None

    @property
    def is_weighted(self) -> bool:
        return "weight" in self.columns

    @property
    def description(self) -> str:
        words = {
            "weight": "weights",
            "strata": "1 stratum" if self.strata == 1 else f"{self.strata:,} strata",
            "cluster": counted(self.clusters, "cluster"),
        }
        parts = listed([f"{words[key]} from {name!r}" for key, name in self.columns.items()])
        return f"The sampling design has {parts}, with {counted(self.freedom, 'degree')} of freedom."

    @property
    def in_brief(self) -> str:
        return self.description + f" {WEIGHTING}" * self.is_weighted

    @property
    def terms(self) -> list[Term]:
        return [*(_TERMS[key] for key in self.columns), _FREEDOM]

    def estimation(self) -> Iterator[str]:
        """Sentences for a paper's methods on how figures were estimated."""
        yield self.description
        if self.is_weighted:
            yield (
                "Shares, means and the measures made from them are weighted estimates, also where they "
                "decided which rules were kept. Numbers of rows are unweighted."
            )

    def inference(self, *, is_split: bool) -> Iterator[str]:
        """The same on how they were tested."""
        units, is_stratified = "clusters" if "cluster" in self.columns else "rows", self.strata > 1
        if is_split and is_stratified:
            yield (
                f"The held-out {units} were drawn within strata, except that a stratum with fewer than four "
                "was held out or searched as a whole."
            )
        yield (
            f"Variances were estimated by Taylor linearisation, from the variation between {units}"
            f"{' within strata' * is_stratified}, as if the {units} were drawn with replacement."
        )
        independent = "independent rows" + " with the same weights" * self.is_weighted
        yield (
            f"The score test's variance was not allowed below that of {independent}. Its statistic was "
            f"referred to a t distribution, with as many degrees of freedom as there were {units} in the "
            f"comparison, less {'the number of their strata' if is_stratified else 'one'}."
        )
