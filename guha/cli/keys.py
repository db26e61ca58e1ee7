"""Options that stand for the keys of a task, where a command takes a table in place of a task file."""

import json
import re
import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from guha.cli.arguments import DATA_OPTIONS, option_of
from guha.errors import GuhaError


def data_keys(options: Namespace, path: object) -> dict[str, Any]:
    given = {"path": path, **{key: getattr(options, key) for key in DATA_OPTIONS}}
    return {key: value for key, value in given.items() if value is not None}


@contextmanager
def errors_naming_options() -> Iterator[None]:
    try:
        yield
    except GuhaError as error:
        key = next((str(key) for key in error.at if key != "data"), "")
        error.source = option_of(key) if key in (*DATA_OPTIONS, "target", "except", "design") else ""
        error.message, error.at = naming_options(error.message), ()
        raise


def naming_options(message: str) -> str:
    """The message with `--skip-rows 2` for `skip_rows: 2`, and so on for `design` and each key of `data`."""

    def as_option(quotation: re.Match[str]) -> str:
        key, _, value = quotation[1].partition(": ")
        if key == "design" and value:
            return f'--design "{value}"' if " " in value else f"--design {value}"
        if key not in DATA_OPTIONS or value.startswith("["):
            return quotation[0]
        with suppress(ValueError):
            if isinstance(entries := json.loads(value), dict):
                pairs = (shlex.quote(f"{name}={text}") for name, text in entries.items())
                return " ".join(f"{option_of(key)} {pair}" for pair in pairs)
        return f"{option_of(key)} {value.removeprefix('true')}".strip()

    message = message.replace(" under `data`", "").replace("Under `data`, set", "Set")
    return re.sub("`([^`]+)`", as_option, message)
