"""Queries on a SQLite file, and on a PostgreSQL server of the tests' own where one is installed."""

import os
import secrets
import shutil
import sqlite3
import subprocess
import tempfile
import traceback
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

import guha
from guha.errors import DataError, GuhaError, TaskError
from tests.data.helpers import everything, read

SETUP = """
CREATE TABLE visits (city text, age integer, dose real, price numeric(8, 2), paid boolean, day date);
INSERT INTO visits VALUES
    ('Plzeň', 30, 0.1, 12.00, true, '2024-02-29'),
    ('NA', NULL, 2, 9.5, false, NULL),
    (NULL, 7, NULL, NULL, NULL, '2024-03-01');
"""
ROWS = {
    "city": ["Plzeň", "NA", None],
    "age": ["30", None, "7"],
    "dose": ["0.1", "2", None],
    "price": ["12", "9.5", None],
    "day": ["2024-02-29", None, "2024-03-01"],
}
EVERYTHING = "SELECT * FROM visits"
TASK = {"antecedent": "city", "succedent": "age", "quantifiers": {"base": 1}}
PASSWORD = secrets.token_hex(12)


def rows_of(address, query=EVERYTHING):
    return {name: rows for name, (_, rows) in everything(database=address, query=query).items()}


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "clinic #1?.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SETUP)
    return f"sqlite:///{path}"


@pytest.fixture(scope="module")
def server():
    """A server that asks for a password, and listens only on a socket in its own folder."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(found).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        run(
            "initdb",
            "-U",
            "analyst",
            "-A",
            "scram-sha-256",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-k {folder} -h '' -p 5432")
        try:
            address = f"postgresql://analyst@{quote(folder, safe='')}:5432/postgres"
            with psycopg.connect(address, password=PASSWORD) as connection:
                connection.execute(SETUP + "CREATE SEQUENCE tickets;")
            yield address
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def postgresql(server, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    return server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.getfixturevalue(request.param)


def test_columns_of_every_type(database):
    paid = ["1", "0", None] if database.startswith("sqlite") else ["true", "false", None]
    assert rows_of(database) == ROWS | {"paid": paid}


def test_a_query_as_people_type_it(database):
    query = (
        "-- towns\nWITH p AS (SELECT city FROM visits WHERE city LIKE 'Pl%')\nSELECT city AS town FROM p;\n"
    )
    assert rows_of(database, query) == {"town": ["Plzeň"]}


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM visits",
        "DELETE FROM visits RETURNING *",
        "DROP TABLE visits",
        "WITH gone AS (DELETE FROM visits RETURNING *) SELECT * FROM gone",
        "SELECT 1; COMMIT; DELETE FROM visits; COMMIT",
        "SELECT * INTO copied FROM visits",
        "SELECT nextval('tickets')",
    ],
)
def test_a_query_cannot_write(query, database):
    before = rows_of(database)
    with pytest.raises(DataError, match="may only read"):
        rows_of(database, query)
    assert rows_of(database) == before


@pytest.mark.parametrize("query", ["VACUUM INTO '{}'", "ATTACH '{}' AS other"])
def test_sqlite_makes_no_other_file(query, sqlite, tmp_path):
    with pytest.raises(DataError, match="may only read"):
        rows_of(sqlite, query.format(tmp_path / "other.db"))
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * FROM absent", "absent"),
        ("SELECT * FROM visits WHERE age > 100", "no rows"),
        ("SELECT age, city, age FROM visits", "columns 1 and 3"),
    ],
)
def test_faulty_queries(query, message, database):
    with pytest.raises(DataError, match=message):
        rows_of(database, query)


def test_keys_of_files_do_not_apply(sqlite):
    with pytest.raises(TaskError, match="`skip_rows` does not apply"):
        read(database=sqlite, query=EVERYTHING, skip_rows=1)


def test_a_missing_sqlite_file_is_not_created(tmp_path):
    with pytest.raises(DataError, match="no database file"):
        rows_of(f"sqlite:///{tmp_path}/absent.db")
    assert not list(tmp_path.iterdir())


def test_a_sqlite_path_is_relative_to_the_task(sqlite, tmp_path):
    task = {"data": {"database": "sqlite:///clinic #1?.db", "query": EVERYTHING}} | TASK
    (tmp_path / "task.yaml").write_text(str(task))
    assert len(guha.run(tmp_path / "task.yaml")) == 1


def test_the_password_reaches_no_output(postgresql, tmp_path, capfd):
    result = guha.mine(data={"database": postgresql, "query": EVERYTHING}, **TASK)
    assert len(result) == 1
    result.write(tmp_path / "rules.json")
    assert PASSWORD not in "".join([str(result), (tmp_path / "rules.json").read_text(), *capfd.readouterr()])


def test_a_wrong_password_is_not_repeated(server, monkeypatch):
    wrong = secrets.token_hex(12)
    monkeypatch.setenv("PGPASSWORD", wrong)
    with pytest.raises(DataError, match=r"authentication failed.*PGPASSWORD") as caught:
        rows_of(server)
    assert wrong not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("form", ["postgresql://me:{0}@{1}/db", "postgresql://me@{1}/db?password={0}"])
def test_a_password_in_the_address_is_refused_and_not_repeated(form, tmp_path):
    address = form.format(PASSWORD, quote(str(tmp_path), safe=""))
    task = {"data": {"database": address, "query": EVERYTHING}} | TASK
    (tmp_path / "task.yaml").write_text(str(task))
    for attempt in (lambda: guha.mine(**task), lambda: guha.run(tmp_path / "task.yaml")):
        with pytest.raises(GuhaError, match="take the password out") as caught:
            attempt()
        assert PASSWORD not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("place", ["elsewhere/db", "localhost,elsewhere/db", "/db?host=elsewhere"])
def test_the_password_goes_only_to_a_host_that_the_environment_names(place, monkeypatch):
    def connect(address, **_):
        raise psycopg.OperationalError("reached the driver")

    monkeypatch.setattr(psycopg, "connect", connect)
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    monkeypatch.delenv("PGHOST", raising=False)
    with pytest.raises(DataError, match="meant for 'elsewhere', set PGHOST"):
        rows_of(f"postgresql://me@{place}")
    monkeypatch.setenv("PGHOST", "elsewhere")
    with pytest.raises(DataError, match="reached the driver"):
        rows_of(f"postgresql://me@{place}")


def test_an_enum_keeps_its_order_and_a_database_without_an_encoding_gives_text(postgresql):
    with psycopg.connect(postgresql, autocommit=True) as connection:
        connection.execute("CREATE DATABASE old ENCODING 'SQL_ASCII' TEMPLATE template0")
    address = postgresql.removesuffix("postgres") + "old"
    rows = "('bad', 'yes', '2 days'), ('none', 'no', '5 hours')"
    with psycopg.connect(address) as connection:
        connection.execute("CREATE TYPE pain AS ENUM ('none', 'mild', 'bad')")
    query = f"SELECT x::pain, y, stay::interval FROM (VALUES {rows}) t(x, y, stay)"
    labels = {name: labels for name, (labels, _) in everything(database=address, query=query).items()}
    assert labels == {"x": ["none", "bad"], "y": ["no", "yes"], "stay": ["05:00:00", "48:00:00"]}
