"""Which cases a task searches, and which it holds out."""

from guha.data.cases import Cases, CasesCatalog, split
from guha.data.catalog import Catalog
from guha.errors import TaskError
from guha.task.confirm import SHARE, Confirm
from guha.task.searches import SearchTask


def hold_out(task: SearchTask, whole: Catalog) -> tuple[Catalog, Cases | None]:
    """The catalog of the cases to search, and the others, if a test or a follow-up needs any."""
    settings = task.confirm or Confirm()
    if _tests_on_holdout(task) or getattr(task, "follow_up", None):
        searched, held_out = split(whole, settings.share or SHARE, settings.seed)
        return CasesCatalog(searched, task.attributes), held_out
    if settings.share:
        raise TaskError(
            "nothing is held out without `method: holdout` or `follow_up`; remove this key.",
            at=("confirm", "share"),
        )
    return whole, None


def describe_split(task: SearchTask, held_out: Cases) -> str:
    table, seed = held_out.whole.table, (task.confirm or Confirm()).seed
    why = (
        ""
        if _tests_on_holdout(task)
        else f", since the follow-up needs {table.unit}s that did not choose its rules"
    )
    whole = ", in whole clusters," if table.sample and table.sample.is_clustered else ""
    return (
        f"{held_out.size:,} of {table.cases:,} {table.unit}s{whole} were held out at random "
        f"(seed {seed}){why}. "
        f"The bins, thresholds and counts of the search concern the other {table.cases - held_out.size:,}."
    )


def _tests_on_holdout(task: SearchTask) -> bool:
    return task.confirm is not None and task.confirm.method == "holdout"
