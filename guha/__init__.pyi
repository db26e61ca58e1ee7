from . import tails as tails
from .api import evaluate as evaluate, mine as mine, run as run
from .bounds import Bounds as Bounds
from .completions import classes as classes
from .errors import (
    ClusterError as ClusterError,
    DataError as DataError,
    GuhaError as GuhaError,
    LimitError as LimitError,
    OutputError as OutputError,
    PluginError as PluginError,
    TaskError as TaskError,
)
from .plugins.parameters import Count as Count, Range as Range
from .plugins.quantifier import (
    Direction as Direction,
    Measure as Measure,
    Quantifier as Quantifier,
    quantifier as quantifier,
)
from .result import Result as Result, load as load
from .rule import Rule as Rule
from .tables import (
    CrossTable as CrossTable,
    Flags as Flags,
    Floats as Floats,
    FourFold as FourFold,
    Histogram as Histogram,
    Sums as Sums,
)
from .task.common import Task as Task
