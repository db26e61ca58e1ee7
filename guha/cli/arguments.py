"""The commands and their options."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# The keys of a task's `data`, as options of `init` and `run --target`: a name for the value, and the help.
DATA_OPTIONS = {
    "separator": ("CHAR", "the character between cells, if not , ; | or a tab"),
    "encoding": ("NAME", "the text encoding, such as cp1250, if not UTF-8"),
    "decimal": ("CHAR", "the decimal mark, if not a point"),
    "thousands": ("CHAR", "the mark between thousands"),
    "date_format": ("FORMAT", "how dates are written, such as %%d/%%m/%%Y"),
    "header": ("N", "lines of the header: 0, 1, or 2 whose names are joined"),
    "skip_rows": ("N", "lines above the header"),
    "skip_after_header": ("N", "rows under the header, such as units"),
    "skip_footer": ("N", "rows at the end, such as totals"),
    "sheet": ("SHEET", "the Excel sheet, by name or by number from 1"),
    "missing_values": ("VALUE", "a cell that means 'unknown'; may be repeated"),
    "letter_case": ("HOW", "merge or keep labels that differ only in letter case"),
    "weight": ("COLUMN", "how many cases each row stands for"),
    "basket": ("COLUMN", "for baskets in long form: the basket"),
    "item": ("COLUMN", "for baskets in long form: the item"),
    "basket_per_line": ("", "each line is a basket of items"),
    "split": ("COLUMN=MARK", "a column with several answers in a cell; may be repeated"),
    "compute": ("NAME=ARITHMETIC", "a new column; may be repeated"),
    "where": ("CEDENT", "only the rows where this holds, such as 'age(>=20)'"),
    "database": ("ADDRESS", "a sqlite:/// or postgresql:// address, in place of DATA"),
    "query": ("SQL", "the query that gives the table"),
}

DESIGN_FORMS = 'independent, or columns as in "{weight: w, strata: region, cluster: school}"'

_FIRST_STEPS = "To begin: guha run survey.csv --target passed -o report.html"


class _ShowVersion(Action):
    """Reading the installed version takes time that other commands should not spend."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"guha {version('guha')}")
        parser.exit()


class _AddEntry(Action):
    """Gathers values such as `travel=,` into a mapping."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, *_: Any, **__: Any) -> None:
        name, sign, value = values.rpartition("=")
        if not sign:
            parser.error(f"{option_of(self.dest)} takes {self.metavar}, not {values!r}")
        setattr(namespace, self.dest, {**(getattr(namespace, self.dest) or {}), name.strip(): value})


def option_of(key: str) -> str:
    return "--" + key.replace("_", "-")


def parse_arguments(arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="guha", description="Find every true rule of a stated form in a table.", epilog=_FIRST_STEPS
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose, declare in (
        ("init", "write a task to start from, fitted to a table", _declare_init),
        ("check", "validate a task; show its categories and the size of its search", _declare_check),
        ("run", "run a task, or ask about one column of a table, and show the best rules", _declare_run),
        ("quantifiers", "list the quantifiers with their formulas and parameters", _declare_quantifiers),
    ):
        declare(commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}."))
    return parser.parse_args(arguments or ["--help"])


def _declare_init(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s DATA [--target COLUMN] [options] -o task.yaml"
    parser.add_argument(
        "path", nargs="?", metavar="DATA", help="a table: CSV, Excel, Parquet, SPSS, Stata, SAS, ..."
    )
    parser.add_argument("--target", metavar="COLUMN", help="the column to explain; by default, every column")
    parser.add_argument("-o", "--output", type=Path, metavar="TASK", help="a new file; by default, print it")
    _declare_task_keys(parser)


def _declare_task_keys(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--except",
        action="append",
        metavar="COLUMN",
        help="with --target, a column to leave out; may be repeated",
    )
    parser.add_argument(
        "--design", type=_as_yaml, help=f"how the rows were sampled, if not as guha takes it: {DESIGN_FORMS}"
    )
    reading = parser.add_argument_group("how to read the table (the keys of `data`)")
    for key, (value, purpose) in DATA_OPTIONS.items():
        if not value:
            reading.add_argument(option_of(key), action="store_const", const=True, help=purpose)
            continue
        action = _AddEntry if "=" in value else "append" if key == "missing_values" else "store"
        reading.add_argument(option_of(key), action=action, metavar=value, help=purpose)


def _declare_check(parser: ArgumentParser) -> None:
    parser.add_argument("task", type=Path, metavar="TASK", help="a YAML task file")
    _declare_plugins(parser)


def _declare_run(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TASK [options]\n       %(prog)s DATA --target COLUMN [options]"
    parser.add_argument(
        "task", nargs="?", type=Path, metavar="TASK", help="a YAML task file or, with --target, a table"
    )
    parser.add_argument(
        "--target", metavar="COLUMN", help="the column to ask about, or one value: churn(yes)"
    )
    _declare_plugins(parser)
    parser.add_argument(
        "-o",
        "--output",
        dest="outputs",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="write every rule (.csv, .json, .parquet, .xlsx), a report (.html), the findings (.docx) or "
        "their figure (.svg, .png, .pdf); may be repeated",
    )
    parser.add_argument("--threads", type=_positive, metavar="N", help="by default, one for each core")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="search on the workers of a Dask scheduler")
    _declare_task_keys(parser)


def _declare_quantifiers(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="show only these")
    _declare_plugins(parser)


def _declare_plugins(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        dest="plugins",
        action="append",
        default=[],
        type=Path,
        metavar="FILE.py",
        help="a Python file with quantifiers of your own; may be repeated",
    )


def _as_yaml(text: str) -> object:
    from guha.errors import GuhaError
    from guha.task.document import read_document

    try:
        return read_document(text.encode(errors="replace"), "").content
    except GuhaError:
        raise ArgumentTypeError(f"expected {DESIGN_FORMS}") from None


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number of 1 or more, not {text!r}")
    return int(text)
