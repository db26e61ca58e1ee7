"""What a view says of one kind of rule. All its text is raw: whoever shows it escapes it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from guha.language.cedent import CedentSpace, Literal
from guha.language.formatting import describe
from guha.language.roles import Use
from guha.report.design import WEIGHTING, DesignText
from guha.report.glossary import TERMS
from guha.report.text import Style, capitalized, listed, styled
from guha.report.views.parts import Bars, Clause, Comparison, CountTable, Estimate, Groups, Scale, Shown
from guha.report.views.shares import Cells, Share
from guha.rules.effects import effects
from guha.rules.findings import Findings
from guha.rules.table import WEIGHTED, Rules
from guha.tables import Floats, FourFold

HELD_OUT = "holdout_"  # begins the names of the columns that concern the held-out cases
ODDS_RATIO = Scale(
    *TERMS["odds_ratio"],
    "Woolf's method",
    neutral=1,
    logarithmic=True,
    adjustment=", by Mantel and Haenszel's method with the interval of Robins, Breslow and Greenland",
)


def in_words(space: CedentSpace, ids: Sequence[int]) -> str:
    """A cedent in plain English. One that stands for a whole attribute is its name."""
    if space.role.use is Use.AXIS:
        return space.literals[ids[0] - 1].attribute.name
    return describe(space, ids)


def estimate(cells: Cells, name: str) -> Estimate | None:
    """A measure with its limits, if the result has them."""
    if f"{name}_low" not in cells:
        return None
    return Estimate(cells[name], cells[f"{name}_low"], cells[f"{name}_high"])


def level(findings: Findings) -> str:
    return f"{100 * (1 - findings.confirm.alpha):g}%"


class Reading(NamedTuple):
    """One rule, as a view reads it."""

    cells: Cells  # its row of `Rules.to_polars`
    rules: Rules
    position: int

    @classmethod
    def each(cls, rules: Rules) -> Iterator["Reading"]:
        rows = rules.to_polars().iter_rows(named=True)
        return (cls(cells, rules, position) for position, cells in enumerate(rows))

    @property
    def held_out(self) -> Cells | None:
        """The cells with the held-out figures in place of those of the search, if there are any."""
        tested = {
            name.removeprefix(HELD_OUT): cell
            for name, cell in self.cells.items()
            if name.startswith(HELD_OUT)
        }
        return {**self.cells, **tested} if tested else None

    @property
    def is_weighted(self) -> bool:
        return WEIGHTED + next(iter(self.rules.counts)) in self.cells

    def ids(self, role: str) -> list[int]:
        """The literal ids of one cedent, in declared order."""
        cedents = self.rules.cedents[role]
        ids = cedents.shared[cedents.which[self.position]]
        return sorted(ids[np.flatnonzero(ids)].tolist())

    def words(self, role: str) -> str:
        """One cedent in plain English. The empty one is ""."""
        return in_words(self.rules.cedents[role].space, self.ids(role))

    def lists_items(self, role: str) -> bool:
        """Whether a cedent names only items of baskets, so that its words are nouns."""
        literals = self.rules.cedents[role].space.literals
        return all(literals[number - 1].attribute.is_item for number in self.ids(role))

    def conjuncts(self, role: str) -> list[str]:
        """The same words, split at each "and"."""
        space = self.rules.cedents[role].space
        groups: dict[tuple[int, int], list[int]] = {}
        for number in self.ids(role):
            part = space.literals[number - 1].part
            groups.setdefault((part, 0 if space.parts[part].disjunctive else number), []).append(number)
        return [in_words(space, ids) for ids in groups.values()]

    @property
    def literals(self) -> list[Literal]:
        cedents = self.rules.cedents
        return [cedents[role].space.literals[number - 1] for role in cedents for number in self.ids(role)]

    @property
    def attributes(self) -> list[str]:
        return list(dict.fromkeys(literal.attribute.name for literal in self.literals))


class View(ABC):
    outcome_roles: tuple[str, ...] = ("succedent",)
    scale = ODDS_RATIO
    figure = "Outcome"  # what the findings table gives for the group and for the others
    weighted_figure = "Outcome (weighted %)"
    table_names = "in the first set", "in the second set"  # of rules that have two tables
    caveat = ""  # what a reader of the findings table has to know of this kind of rule
    may_overlap = False  # whether a row can be both in the group and among the others
    # Under a design only a test gives an interval. These are the column that gets one, and its scale.
    design_interval = ""
    design_scale = ODDS_RATIO._replace(
        method="Wald's method for its logarithm, with the design's standard error and a t distribution",
        adjustment=", by Mantel and Haenszel's method with an interval of the same kind",
    )

    def __init__(self, findings: Findings) -> None:
        self.findings, self.unit = findings, findings.unit
        self.confounders = listed(findings.confirm.adjust_for)
        self.design = DesignText.of(findings)
        self.is_weighted = bool(self.design and self.design.is_weighted)
        if self.design:
            limits = {f"{part}{self.design_interval}_low" for part in ("", HELD_OUT)}
            has_intervals = not limits.isdisjoint(findings.rules.values)
            self.scale = self.design_scale if has_intervals else self.scale._replace(method="")

    def cell(self, name: str) -> pl.Expr:
        """A count's column among `Rules.cells`, from which shares are made."""
        return pl.col(WEIGHTED * self.is_weighted + name)

    def noting_weights(self, shown: Shown) -> Shown:
        """The column with "weighted" in its heading on a page, if it is so. A terminal has no room."""
        return shown._replace(lay_heading=f"{shown.title}, weighted") if self.is_weighted else shown

    @abstractmethod
    def question(self) -> str:
        """What the task asked, in plain words: the report's title."""

    @abstractmethod
    def columns(self) -> Sequence[Shown]:
        """Two to four, of which the first counts rows.

        The measure that ranks the rules is added to them, and then the outcome of confirmation. The overview
        plots the last measure against the rows.
        """

    @abstractmethod
    def formula(self, rule: Reading) -> str:
        """The rule in GUHA's notation."""

    def counts(self) -> Sequence[Shown]:
        """What a page holds of every rule besides `columns`, so that its shares can be worked out."""
        return ()

    @abstractmethod
    def clauses(self) -> Sequence[Clause]:
        """The cedents in reading order. A role that the rules lack counts as empty."""

    @abstractmethod
    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        """The rule as one group against another. As in `says`, the rule's own cells choose the groups."""

    def of_shares(self, groups: Groups, group: Share, others: Share) -> Comparison:
        odds_ratio = self.interval("odds_ratio", group, others)
        return Comparison(groups, group.size, group.size + others.size, str(group), str(others), odds_ratio)

    def interval(self, name: str, group: Share, others: Share) -> Estimate:
        """The odds ratio or the group's confidence, with its limits unless there is a design."""
        tables = FourFold(group.weight, group.other_weight, others.weight, others.other_weight)
        with np.errstate(invalid="ignore"):
            columns = {"confidence": tables.confidence, **effects(tables, self.findings.confirm.alpha)}
        return self.from_counts(columns, name)

    def from_counts(self, columns: Mapping[str, Floats], name: str) -> Estimate:
        """From the columns that one table's counts give. Their limits hold only for independent cases."""
        values = (float(columns[name + end][0]) for end in ("", "_low", "_high"))
        value, low, high = (None if np.isnan(value) else value for value in values)
        return Estimate(value, None, None) if self.design else Estimate(value, low, high)

    def limits(self, cells: Cells, name: str, style: Style = "number") -> str:
        """Such as "95% interval 1.20 to 3.41", if the result has them."""
        low, high = cells.get(f"{name}_low"), cells.get(f"{name}_high")
        if low is None or high is None:
            return ""
        return f"{level(self.findings)} interval {styled(low, style)} to {styled(high, style)}"

    @abstractmethod
    def says(self, rule: Reading, cells: Cells) -> str:
        """What some counts of the rule say, as association and never as cause. It begins in lower case.

        The rule's own cells choose what to speak of, and `cells` give the figures.
        """

    def sentence(self, rule: Reading) -> str:
        return capitalized(self._sentence(rule)) + f" {WEIGHTING}" * self.is_weighted

    def _sentence(self, rule: Reading) -> str:
        """Held-out figures go first, since those of the search are optimistic."""
        if not (held_out := rule.held_out):
            text = self.says(rule, rule.cells)
        elif all(held_out.get(size, 1) for size in ("n", "n1", "n2")):
            text = f"in the held-out {self.unit}s, {self.says(rule, held_out)}"
        else:
            text = self._without_held_out_rows(rule)
        if gapped := self.with_gaps(rule):
            text += f" Only {self.unit}s with a value for {gapped} are counted."
        return text

    def _without_held_out_rows(self, rule: Reading) -> str:
        return f"no held-out {self.unit} matches. In the search {self.unit}s, {self.says(rule, rule.cells)}"

    def with_gaps(self, rule: Reading) -> str:
        """The rule's attributes whose gaps keep rows out of its table under `missing: complete`."""
        gaps = self.findings.details.get("gaps", ())
        named = (literal.attribute.name for literal in rule.literals if not literal.is_unknown)
        return listed([name for name in dict.fromkeys(named) if name in gaps])

    def count_tables(self, rule: Reading) -> Sequence[CountTable]:
        return ()

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return ()

    def subject(self, role: str) -> str:
        """The attributes that may stand in a role, in a few words for the report's title."""
        names = [attribute.caption for attribute in self.findings.rules.cedents[role].space.attributes]
        return " or ".join(names) if 0 < len(names) <= 3 else f"any of {len(names):,} attributes"
