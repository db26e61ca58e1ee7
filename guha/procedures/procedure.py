"""What a procedure declares, and what all of them have in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from guha.bounds import Bounds
from guha.data.attribute import Attribute
from guha.data.cases import Cases
from guha.data.catalog import Catalog
from guha.data.families import Alike
from guha.engine.matrix import BitMatrix
from guha.engine.pooling import Supply
from guha.engine.search import Candidates, Search, Threshold
from guha.engine.threads import Runner, Stage
from guha.errors import TaskError
from guha.language.cedent import Cedents, CedentSpace
from guha.language.given import GivenCatalog
from guha.language.resolve import beside_each_other, resolve_cedent
from guha.language.roles import TARGET, Role
from guha.language.size import count_rules
from guha.plugins.criteria import Criteria
from guha.plugins.criterion import Comparison, Criterion
from guha.plugins.registry import Registry
from guha.plugins.trial import takes_cells_for_cases
from guha.procedures.result_limit import ResultLimit
from guha.procedures.testable import Testable
from guha.rules.findings import Findings, Ranking
from guha.rules.order import Floor, Order
from guha.rules.table import WEIGHTED, CedentsByRole, Columns, Rules
from guha.tables import Batch, as_counts
from guha.task.searches import SearchTask

Member = Criterion | Comparison
AnyTables = TypeVar("AnyTables", bound=Batch)


class SearchPass(NamedTuple):
    """One run of the walk. A task with many targets takes several."""

    search: Search
    judge: Callable[[Candidates], Rules]  # makes the true rules of a batch
    stage: Stage
    has_all_targets: bool = False  # then rules that differ only in their targets come in one batch


# Gives the part of a batch that is to be held. Several threads call it at once.
Sieve = Callable[[SearchPass, Rules], Rules]


class Quantifiers(Protocol):
    """A task's quantifiers, whether they judge one table or two."""

    @property
    def texts(self) -> Mapping[Any, str]:
        """Each member, as the reader sees it."""

    @property
    def columns(self) -> Mapping[Any, str]:
        """The result column of each member that has a measure."""

    def waived(self, floors: Mapping[Member, float]) -> Self: ...


class Procedure(Testable):
    """A task fitted to a table. Making one checks the task; `search` does the work."""

    roles: ClassVar[Sequence[Role]]  # that its rules may have, in the order of the result's columns
    mirrored: ClassVar[tuple[Role, Role] | None] = None  # two that change places in a rule's mirror image

    criteria: Quantifiers
    spaces: Mapping[str, CedentSpace]  # by role

    def __init__(self, task: SearchTask, catalog: Catalog, registry: Registry) -> None:
        self.task, self.catalog, self.rows = task, catalog, catalog.table.cases
        # Counts take half the memory where they fit in 32 bits. Held-out cases may be the more.
        self._count_type = np.int32 if catalog.whole.table.cases < 2**31 else np.int64
        self._fit(registry)
        if catalog.table.sample:
            self._refuse_unfit_for_design()
        if not isinstance(catalog, GivenCatalog) and not any(self.sizes):
            raise TaskError(
                "this task allows no rule, since a rule never uses an attribute, or a column, twice. "
                "Give the cedents different attributes, or lower their least lengths.",
                at=(next(iter(self.spaces)),),
            )

    # What each procedure declares.

    @abstractmethod
    def _fit(self, registry: Registry) -> None:
        """Set `criteria` and `spaces` from the task."""

    @property
    @abstractmethod
    def ranking(self) -> Ranking: ...

    @abstractmethod
    def passes(self, runner: Runner) -> Iterator[SearchPass]:
        """The searches that together find every true rule."""

    # What it may declare.

    @property
    def association(self) -> Criteria | None:
        """The quantifiers, if a rule is one four-fold table. Most of `select` and `confirm` rests on that."""
        return None

    @cached_property
    def sizes(self) -> list[int]:
        """How many rules the task allows, by the length of their first cedent."""
        return count_rules(list(self.spaces.values()))

    def bounds_at(self, floor: Floor, order: Order) -> Bounds:
        """What the walk may ask of every table once only rules that reach the floor are wanted."""
        return Bounds()

    @property
    def details(self) -> Mapping[str, Any]:
        """What a view of the rules needs besides them, in a form that JSON can hold."""
        return {}

    # What all have.

    @property
    def attributes(self) -> list[Attribute]:
        return [attribute for space in self.spaces.values() for attribute in space.attributes]

    @property
    def _alike(self) -> list[Alike]:
        return [run.attributes for space in self.spaces.values() for run in space.runs]

    @property
    def quantifiers(self) -> tuple[str, ...]:
        return tuple(self.criteria.texts.values())

    @cached_property
    def matrix(self) -> BitMatrix:
        table = self.catalog.table
        return BitMatrix(
            self._alike,
            self.catalog.bit_strings,
            table.height,
            self.task.missing,
            table.frequencies,
            self.catalog.origins,
            table.sample,
            Supply(partial(self.catalog.whole.families.rows_of, table), self.catalog.share),
        )

    def matrix_of(self, cases: Cases) -> BitMatrix:
        return BitMatrix(
            self._alike,
            cases.bit_strings,
            len(cases.rows),
            self.task.missing,
            cases.frequencies,
            cases.rows,
            cases.sample,
            Supply(partial(self.catalog.whole.families.rows_of, cases.table)),
        )

    def waived(self, floors: Mapping[Member, float]) -> Self:
        """The same search with some quantifiers accepting every rule: see `Criterion.waived`."""
        lenient = copy(self)
        lenient.criteria = self.criteria.waived(floors)
        return lenient

    def search(
        self, runner: Runner, sieve: Sieve = lambda _, rules: rules, threshold: Threshold | None = None
    ) -> Rules:
        """The true rules that pass the sieve, in the order of the walk, less any that the threshold cuts."""
        limit, pieces = ResultLimit(self.task.limits.rules), [self.no_rules()]

        def keep(search_pass: SearchPass, rules: Rules) -> Rules:
            return limit.keep(sieve(search_pass, rules)) or pieces[0]

        for each in self.passes(runner):
            pieces += filter(
                len, runner.run(each.search, each.judge, partial(keep, each), threshold, each.stage)
            )
        return Rules.join(pieces)

    def findings(self, rules: Rules, verified: int = 0) -> Findings:
        details, matrix = dict(self.details), self.matrix
        if matrix.is_complete and (gapped := matrix.with_gaps(*self.spaces.values())):
            details["gaps"] = [attribute.name for attribute in gapped]
        if sample := self.catalog.whole.table.sample:
            details["design"] = sample.summary()
        return Findings(
            task=self.task,
            table=self.catalog.table.name,
            rows=self.rows,
            quantifiers=self.quantifiers,
            rules=rules,
            ranking=self.ranking,
            searched=sum(self.sizes),
            verified=verified,
            unit=self.catalog.table.unit,
            notices=tuple(self.catalog.notices),
            details=details,
        )

    def _refuse_unfit_for_design(self) -> None:
        target = self.spaces.get(TARGET.name)
        for member in self.criteria.texts:
            if takes_cells_for_cases(member, target.attributes[0].labels if target else ()):
                raise TaskError(
                    f"{member.name} takes its counts for independent cases, but this table has a sampling "
                    "`design`. Ask for shares, such as `lift`, and let `confirm` do the testing."
                    + " In a quantifier of your own, count rows in `t.respondents`."
                    * (not member.quantifier.is_built_in),
                    at=member.at,
                )

    def _as_weighted(self, tables: AnyTables) -> AnyTables:
        """Marked as weighted if the rows have weights. Only for tables whose respondents are not needed."""
        sample = self.catalog.table.sample
        return tables if not sample or sample.weights is None else tables.weighting(tables, 1)

    def _resolve(self, *roles: Role) -> dict[str, CedentSpace]:
        """The spaces of roles for which the task has a plain cedent."""
        spaces = [resolve_cedent(getattr(self.task, role.key), self.catalog, role) for role in roles]
        return {space.role.name: space for space in beside_each_other(spaces)}

    def _no_cedents(self) -> dict[str, Cedents]:
        return {name: Cedents.none(space) for name, space in self.spaces.items()}

    def _rules(self, cedents: CedentsByRole, counts: Columns, totals: Columns, measures: Columns) -> Rules:
        """`totals` are numbers of cases that stand among the measures."""
        kind = self._count_type
        weighted = {name: cells for name, cells in counts.items() if name.startswith(WEIGHTED)}
        whole = {name: as_counts(cells, kind) for name, cells in totals.items()}
        others = {name: column for name, column in measures.items() if name not in {*counts, *totals}}
        return Rules(
            {name: cedents[name] for name in self.spaces},
            {name: as_counts(cells, kind) for name, cells in counts.items() if name not in weighted},
            {**weighted, **whole, **others},
        )
