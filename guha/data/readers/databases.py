"""The result of a SQL query, which runs so that it cannot change the database."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from guha.data.readers.extras import import_extra
from guha.data.readers.records import text_columns
from guha.data.source import Source
from guha.errors import DataError
from guha.task.data import SQLITE_PREFIX

CONNECT_SECONDS = 10
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_FETCHED_ROWS = 10_000
_SQLITE_STEPS = 100_000
_ENUM_LABELS = "SELECT enumlabel FROM pg_catalog.pg_enum WHERE enumtypid = %s ORDER BY enumsortorder"
_ONLY_READING = "A query is one SELECT statement, and may only read."


def read_database(address: str, query: str, folder: Path, decimal: str | None) -> Source:
    if address.startswith(SQLITE_PREFIX):
        return _read_sqlite(folder / Path(address.removeprefix(SQLITE_PREFIX)).expanduser(), query, decimal)
    return _read_postgresql(address, query, decimal)


def _read_sqlite(path: Path, query: str, decimal: str | None) -> Source:
    if not path.is_file():
        raise DataError(f"There is no database file {path}.", at=("data", "database"))
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.set_authorizer(_only_select())
            # Coming back to Python now and then lets Ctrl-C through.
            connection.set_progress_handler(lambda: 0, _SQLITE_STEPS)
            return _collect(connection.execute(query), decimal)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise _query_error(error) from None


def _only_select() -> Callable[..., int]:
    """Opening a file read-only is not enough: ATTACH and VACUUM INTO would still write other files.

    A statement's first action tells its kind. Later ones include the inner workings of virtual tables.
    """
    first: list[int] = []

    def authorize(action: int, *_: object) -> int:
        first[:] = first or [action]
        is_reading = first == [sqlite3.SQLITE_SELECT] and action != sqlite3.SQLITE_ATTACH
        return sqlite3.SQLITE_OK if is_reading else sqlite3.SQLITE_DENY

    return authorize


def _read_postgresql(address: str, query: str, decimal: str | None) -> Source:
    psycopg = import_extra("psycopg", "postgresql", "from PostgreSQL")
    try:
        _refuse_strange_host(psycopg.conninfo.conninfo_to_dict(address))
        is_set = "connect_timeout" in address or "PGCONNECT_TIMEOUT" in os.environ
        options: dict[str, object] = {} if is_set else {"connect_timeout": CONNECT_SECONDS}
        # A SQL_ASCII database states no encoding, and would otherwise give its text as bytes.
        options |= (
            {}
            if "client_encoding" in address or "PGCLIENTENCODING" in os.environ
            else {"client_encoding": "UTF8"}
        )
        connection = psycopg.connect(address, **options)
    except psycopg.Error as error:
        raise DataError(
            f"Cannot connect: {_first_line(error)}. Check the address; the password comes from the "
            "environment variable PGPASSWORD.",
            at=("data", "database"),
        ) from None
    # A named cursor takes a single SELECT, so the query cannot end the read-only transaction.
    with closing(connection):
        connection.read_only = True
        try:
            with connection.cursor("guha") as cursor:
                cursor.itersize = _FETCHED_ROWS
                cursor.execute(query)
                enums = [
                    connection.execute(_ENUM_LABELS, [each.type_code]).fetchall()
                    for each in cursor.description or ()
                ]
                return _collect(cursor, decimal, [[label for (label,) in labels] for labels in enums])
        except psycopg.Error as error:
            raise _query_error(error) from None


def _refuse_strange_host(settings: dict[str, str]) -> None:
    """Tasks are passed around, and one must not be able to send a user's password to a server of its own."""
    named = {host for key in ("host", "hostaddr") for host in settings.get(key, "").split(",")}
    trusted = {"", *_THIS_MACHINE, *os.environ.get("PGHOST", "").split(",")}
    strange = sorted(host for host in named - trusted if not host.startswith("/"))
    if strange and os.environ.get("PGPASSWORD"):
        raise DataError(
            f"PGPASSWORD goes only to this machine or to the host in PGHOST. If it is meant for "
            f"{strange[0]!r}, set PGHOST to that.",
            at=("data", "database"),
        )


def _collect(cursor: Any, decimal: str | None, enums: Sequence[list[str]] = ()) -> Source:
    """`enums` has the labels of each column's type in their order, or none if it is no enum."""
    if not cursor.description:
        raise DataError(f"The query gives no table. {_ONLY_READING}", at=("data", "query"))
    header = [column[0] for column in cursor.description]
    columns = text_columns(cursor, len(header), decimal)
    for position, labels in enumerate(enums):
        if labels:
            columns[position] = columns[position].cast(pl.Enum(labels))
    return Source.of(header, columns)


def _query_error(error: Exception) -> DataError:
    return DataError(f"The query failed: {_first_line(error)}. {_ONLY_READING}", at=("data", "query"))


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".")
