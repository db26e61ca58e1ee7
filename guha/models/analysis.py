"""A statistical task: one model, fitted on the whole table."""

from guha.data.attribute import Attribute
from guha.data.cases import Cases
from guha.data.catalog import Catalog
from guha.models.fitting import model_of
from guha.models.variables import Variables
from guha.rules.findings import Findings, Ranking
from guha.rules.table import Rules
from guha.task.common import Task
from guha.task.schema import DiscriminantTask, LogisticTask, RegressionTask


def analyse(task: Task, catalog: Catalog) -> tuple[Findings, list[Attribute]]:
    """The findings, and the attributes whose categories the model uses."""
    assert isinstance(task, DiscriminantTask | RegressionTask | LogisticTask)
    variables = Variables(task, catalog)
    fit = model_of(task, variables, ()).fit(Cases.all_of(catalog))
    findings = Findings(
        task=task,
        table=catalog.table.name,
        rows=fit.rows_read,
        quantifiers=(),
        rules=Rules({}, {}),
        ranking=Ranking(""),
        searched=0,
        verified=0,
        unit=catalog.table.unit,
        notices=tuple(catalog.notices),
        analyses={task.procedure: fit},
    )
    return findings, variables.attributes
