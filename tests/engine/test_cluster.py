"""Searches on a real Dask scheduler, with worker processes on this machine."""

import os
import shutil
import socket
from importlib import import_module
from pathlib import Path, PosixPath, WindowsPath

import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster

import guha
from guha.cli import execute
from guha.engine import cluster, serialization

CONFIGS = Path(__file__).parents[2] / "configs"
MINING_TASKS = [
    path
    for path in sorted(CONFIGS.glob("*.yaml"))
    if not path.stem.startswith(("discriminant", "regression", "cholesterol"))
]
ON_LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
TABLE = pl.DataFrame(np.random.default_rng(0).integers(3, size=(2_000, 12)), schema=list("ABCDEFGHIJKL"))
TASK = {"antecedent": "*", "succedent": "*", "quantifiers": {"base": 20, "above_average": 0.2}}


@pytest.fixture(scope="module")
def client():
    guha.mine(TABLE, **TASK)  # so that the workers find the kernels in the cache
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **ON_LOOPBACK) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client


def assert_as_local(client, **changes):
    local = guha.mine(TABLE, **TASK | changes).to_polars()
    assert len(local) > 50
    assert guha.mine(TABLE, **TASK | changes, scheduler=client).to_polars().equals(local)


def data_on_workers(client):
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    return [name for names in plugins.values() for name in names if name.startswith("guha")]


@pytest.mark.parametrize("task", MINING_TASKS, ids=lambda path: path.stem)
def test_every_example_writes_the_same_bytes_as_a_local_run(task, client, tmp_path):
    for name, scheduler in [("local", None), ("remote", client)]:
        result = guha.run(task, scheduler=scheduler)
        for extension in ("csv", "json"):
            result.write(tmp_path / f"{name}.{extension}")
    for extension in ("csv", "json"):
        assert (tmp_path / f"remote.{extension}").read_bytes() == (
            tmp_path / f"local.{extension}"
        ).read_bytes()
    assert data_on_workers(client) == []


def test_workers_weigh_the_rows_of_a_design(client):
    assert_as_local(client, design={"weight": "A", "strata": "B"})


def test_the_command_takes_an_address_and_a_plugin_file(client, tmp_path):
    TABLE.write_csv(tmp_path / "table.csv")
    (tmp_path / "remote.py").write_text(
        "import os, guha\n"
        "@guha.quantifier\n"
        "def elsewhere(t: guha.FourFold, count: int):\n"
        f"    return (t.a >= count) & (os.getpid() != {os.getpid()})\n"
    )
    (tmp_path / "task.yaml").write_text(
        "data: table.csv\nantecedent: A\nsuccedent: B\nquantifiers: {elsewhere: 1}\n"
    )
    options = ["--plugin", tmp_path / "remote.py", "-o", tmp_path / "rules.csv"]
    assert (
        execute(
            ["run", *map(str, [tmp_path / "task.yaml", *options]), "--scheduler", client.scheduler.address]
        )
        == 0
    )
    assert len(pl.read_csv(tmp_path / "rules.csv")) == 3 * 3


@pytest.fixture
def sent(monkeypatch):
    contents, broadcast = [], serialization.Broadcast
    monkeypatch.setattr(cluster, "Broadcast", lambda *parts: contents.append(parts[1]) or broadcast(*parts))
    return contents


def test_a_design_travels_without_the_names_of_its_clusters(client, sent):
    number = pl.int_range(pl.len())
    table = TABLE.with_columns(patient=pl.format("Novák {}", number // 5), weight=1 + number % 7 / 3)
    task = TASK | {"design": {"cluster": "patient", "weight": "weight"}}
    task["antecedent"] = {"literals": "*", "length": 2}
    local, remote = (guha.mine(table, **task, scheduler=each).to_polars() for each in (None, client))
    assert len(local) > 50
    assert remote.equals(local)
    assert not any("Novák".encode() in search for search in sent[1:])


def test_the_bit_strings_travel_once_for_several_searches(client, sent, monkeypatch):
    monkeypatch.setattr("guha.engine.targets._TARGETS_IN_A_PASS", (256, 256))
    assert_as_local(
        client, antecedent={"literals": "*", "length": 1}, succedent={"literals": "*", "length": 2}
    )
    strings, *searches = sent
    assert len(searches) > 1
    assert not any(strings[1:4].tobytes() in search for search in searches)


def test_sets_that_fill_several_passes_are_paired_on_the_workers(client, monkeypatch):
    monkeypatch.setattr("guha.engine.targets._TARGETS_IN_A_PASS", (20, 20))
    sets = {"literals": list("CDE"), "length": 1}
    task = {"procedure": "sdkl", "rows": "A", "columns": "B", "first_set": sets, "second_set": sets}
    task |= {"condition": {"literals": "*", "length": 2}, "quantifiers": {"difference": {"cramers_v": 0.2}}}
    local, remote = (guha.mine(TABLE, **task, scheduler=each).to_polars() for each in (None, client))
    assert len(local) > 50
    assert remote.equals(local)


def test_a_rising_threshold_gives_the_same_best_rules(client):
    assert_as_local(client, select={"top": 60, "by": "lift"})


def test_a_unit_with_too_large_a_reply_is_done_at_home(client):
    def set_limit(limit):
        from guha.engine import serialization

        serialization.MOST_REPLY_BYTES = limit

    client.run(set_limit, 3_000)
    try:
        assert_as_local(client)
    finally:
        client.run(set_limit, serialization.MOST_REPLY_BYTES)


def test_a_quantifier_that_fails_on_a_worker_is_named(client):
    home = os.getpid()

    @guha.quantifier
    def homesick(t: guha.FourFold, count: int):
        if os.getpid() != home:
            raise RuntimeError("not here")
        return t.a >= count

    with pytest.raises(guha.PluginError, match=r"homesick.*not here"):
        guha.mine(TABLE, **TASK | {"quantifiers": {homesick: 1}}, scheduler=client)
    assert data_on_workers(client) == []


def test_the_limit_on_rules_holds(client):
    with pytest.raises(guha.LimitError):
        guha.mine(TABLE, **TASK, limits={"rules": 100}, scheduler=client)


def test_a_worker_killed_in_mid_run_loses_and_repeats_no_rule(client, tmp_path):
    home = os.getpid()

    @guha.quantifier
    def deadly(t: guha.FourFold, count: int):
        if os.getpid() != home:
            with (tmp_path / "batches").open("ab", buffering=0) as batches:
                batches.write(b".")
                if batches.tell() == 4:
                    (tmp_path / "killed").touch()
                    os._exit(1)
        return t.a >= count

    assert_as_local(client, quantifiers=TASK["quantifiers"] | {deadly: 1})
    assert (tmp_path / "killed").exists()
    assert (tmp_path / "batches").stat().st_size > 4


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(guha.ClusterError, match=f"Cannot reach a Dask scheduler at {address}"):
            guha.mine(TABLE, **TASK, scheduler=address)


def test_a_scheduler_without_workers_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_FOR_WORKER_SECONDS", 0.2)
    with (
        LocalCluster(n_workers=0, **ON_LOOPBACK) as empty,
        pytest.raises(guha.ClusterError, match="no workers"),
    ):
        guha.mine(TABLE, **TASK, scheduler=empty.scheduler_address)


@pytest.fixture
def copy_in_use(tmp_path, monkeypatch):
    """Makes this process, though not the workers, take an edited copy of a package for its own."""

    def use(package, edit):
        module = import_module(package)
        folder = shutil.copytree(*module.__path__, tmp_path / package, ignore=lambda *_: ["__pycache__"])
        for path in folder.rglob("*.py"):
            path.write_bytes(edit(path.read_bytes().replace(b"\r\n", b"\n")))
        (folder / "notes (copy).py").write_text("left = 'by an editor'")
        monkeypatch.setattr(module, "__path__", [str(folder)])
        serialization.fingerprint.cache_clear()

    yield use
    serialization.fingerprint.cache_clear()


@pytest.mark.parametrize(
    ("package", "old", "new", "named"),
    [
        ("guha", b"TIE = 1e-11", b"TIE = 1e-10", "guha"),
        ("quantifiers", b">=", b">", "the package 'quantifiers'"),
    ],
)
def test_a_worker_with_other_code_is_refused(client, copy_in_use, package, old, new, named):
    assert_as_local(client)  # so that no module is imported from the copy
    copy_in_use(package, lambda source: source.replace(old, new))
    with pytest.raises(guha.ClusterError, match=f"another version of {named}\\."):
        guha.mine(TABLE, **TASK, scheduler=client)
    assert data_on_workers(client) == []


def test_a_client_on_windows_has_other_line_ends_and_paths(client, copy_in_use, monkeypatch):
    assert_as_local(client)
    monkeypatch.setattr(PosixPath, "__reduce__", lambda path: (WindowsPath, path.parts))
    for package in ("guha", "quantifiers"):
        copy_in_use(package, lambda source: source.replace(b"\n", b"\r\n"))
    assert_as_local(client)
