"""The queue and the store: moved, removed or replaced under a program, misnamed, and of old."""

import gzip
import itertools
import json
import os
import re
import shutil
import signal
import sqlite3
import stat
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.site import DEADLINE_S
from tests.tls import wire
from tests.tls.support import attempt, column, queued, record, send, serve, stop, stored


@pytest.fixture
def site(release, faults):
    """Its programs say when they wait for a lock, so that a test can change a file just then."""
    return replace(release, base_environment=faults)


# Written out, and not made by today's programs, so that a change to them cannot change the files.
QUEUE_1 = """
PRAGMA application_id = 0x467A4D51; PRAGMA user_version = 1; PRAGMA journal_mode = PERSIST;
CREATE TABLE queue (position INTEGER PRIMARY KEY AUTOINCREMENT, id BLOB NOT NULL,
                    time INTEGER NOT NULL, watt_hours INTEGER NOT NULL);
INSERT INTO queue VALUES (41, x'000102030405060708090a0b0c0d0e0f', 1700000000, 11),
                         (42, x'f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff', 1700000900, 12);
"""
STORE_1 = """
PRAGMA application_id = 0x467A4D53; PRAGMA user_version = 1; PRAGMA journal_mode = WAL;
CREATE TABLE readings (meter TEXT NOT NULL, time INTEGER NOT NULL, watt_hours INTEGER NOT NULL,
                       id TEXT NOT NULL, UNIQUE (meter, time, watt_hours, id));
INSERT INTO readings VALUES ('beta', 1600000000, 7, 'a'),
                            ('alpha', 1700000000, 11, '000102030405060708090a0b0c0d0e0f');
"""
NEW_READING = ("alpha", 1700000900, 12, "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff")


def make(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def make_with_log(path, script):
    """As a killed server leaves a plain store: its readings are in the log alone."""
    with closing(sqlite3.connect(path.with_name("old"))) as old:
        old.executescript(script)
        for part in path.parent.glob("old*"):
            shutil.copy(part, f"{path}{part.name.removeprefix('old')}")
    path.with_name("old").unlink()
    return path


def deliver(site, server, *watt_hours):
    record(site, *watt_hours)
    return send(site, server.port)


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        yield writer


def await_obstacle(program):
    program.wait_for("waiting for a lock")


@contextmanager
def idle_connection(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("SELECT * FROM sqlite_master").fetchall()
        yield connection


@contextmanager
def query_in_progress(path):
    with idle_connection(path) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM readings")
        yield


def test_a_queue_of_format_1_is_delivered_whole(site):
    make(site.folder / "alpha.queue", QUEUE_1)
    with serve(site) as server:
        assert deliver(site, server, 13).returncode == 0
    rows = column(site.store, "SELECT json_array(meter, time, watt_hours, id) FROM readings")
    assert NEW_READING in [tuple(json.loads(row)) for row in rows]
    assert (stored(site.store), queued(site)) == ([11, 12, 13], [])


@pytest.mark.parametrize("ending", ["closed", "killed"])
def test_a_store_of_format_1_keeps_its_readings_and_knows_a_repeat(site, ending):
    {"closed": make, "killed": make_with_log}[ending](site.store, STORE_1)
    make(site.folder / "alpha.queue", QUEUE_1)
    with serve(site) as server:
        assert send(site, server.port).returncode == 0
        server.wait_for("stored 1 from alpha")
    assert site.readings() == [("beta", 7), ("alpha", 11), ("alpha", 12)]


CHANGES = {
    "moved": lambda path, _: path.rename(path.with_name("aside")),
    "removed": lambda path, _: path.unlink(),
    "emptied": lambda path, _: path.write_bytes(b""),
    "replaced": lambda path, other: other.rename(path),
    "overwritten": lambda path, other: path.write_bytes(other.read_bytes()),
}
each_change = pytest.mark.parametrize("change", CHANGES)


def brought_in(change, *watt_hours):
    return [*watt_hours] if change in ("replaced", "overwritten") else []


@each_change
def test_a_queue_that_changes_while_a_batch_travels_loses_nothing(site, change):
    """The new readings take the positions of those that are about to be acknowledged."""
    other = make(site.folder / "other", f"{QUEUE_1} UPDATE queue SET position = position - 40")
    record(site, 1, 2, 3, 4, 5)
    with serve(site) as server:
        command = [*site.send("alpha", server.port), "--follow"]
        with locked(site.store) as obstacle, site.start(command) as meter:
            await_obstacle(server)
            CHANGES[change](site.folder / "alpha.queue", other)
            record(site, 101, 102, 103, 104, 105, 106)
            obstacle.rollback()
            meter.wait_for(r"delivered 5 .*\ndelivered ")
    assert stored(site.store) == [1, 2, 3, 4, 5, *brought_in(change, 11, 12), *range(101, 107)]


def test_record_does_not_vouch_for_a_queue_that_was_moved_while_it_waited(site):
    record(site, 1)
    queue = site.folder / "alpha.queue"
    with locked(queue) as obstacle, site.start(site.record("alpha", 2)) as meter:
        await_obstacle(meter)
        queue.rename(site.folder / "aside")
        obstacle.rollback()
        assert meter.wait() == 1
    assert "was moved, removed or replaced\nfrodo-meter: nothing was recorded" in meter.output()


def test_send_makes_no_queue(site):
    meter = send(site, 1)
    assert meter.returncode == 1
    assert "alpha.queue: cannot open the meter's queue: No such file" in meter.stderr
    assert not list(site.folder.glob("alpha.queue*"))


def test_a_following_meter_may_start_before_its_queue(site):
    with serve(site) as server, site.start([*site.send("alpha", server.port), "--follow"]) as meter:
        meter.wait_for("No such file")
        record(site, 1)
        meter.wait_for("delivered 1 ")


@pytest.mark.parametrize("name", ["file:q", "file:q?mode=memory"])
def test_a_name_is_never_a_uri(site, name):
    tools.run([*site.record("alpha", 1), "--queue", name], cwd=site.folder)
    assert column(site.folder / name, "SELECT watt_hours FROM queue") == [1]
    assert not (site.folder / "q").exists()


@each_change
def test_the_server_follows_its_stores_name(site, change):
    other = make(site.folder / "other", STORE_1)
    with serve(site) as server:
        assert deliver(site, server, 1).returncode == 0
        CHANGES[change](site.store, other)
        assert deliver(site, server, 2).returncode == 0
        stop(server)
    assert stored(site.store) == [*brought_in(change, 7, 11), 2]
    if change == "moved":
        assert stored(site.folder / "aside") == [1]


def test_a_store_that_is_moved_during_a_request_acknowledges_nothing(site):
    record(site, 1)
    with serve(site) as server:
        command = site.send("alpha", server.port)
        with locked(site.store) as obstacle, site.start(command) as meter:
            await_obstacle(server)
            site.store.rename(site.folder / "aside")
            obstacle.rollback()
            assert meter.wait() == 1
        assert "507" in meter.output()
        assert send(site, server.port).returncode == 0
    assert stored(site.store) == [1]


def test_a_query_holds_up_no_meter_and_its_log_stays_with_a_renamed_store(site):
    aside = site.folder / "aside"
    with serve(site) as server:
        assert deliver(site, server, 1).returncode == 0
        with query_in_progress(site.store):
            assert deliver(site, server, 2).returncode == 0
            site.store.rename(aside)
            assert deliver(site, server, 3).returncode == 0
    assert (stored(aside), stored(site.store)) == ([1, 2], [3])


def test_the_file_becomes_whole_after_a_query_though_no_meter_calls(site):
    aside = site.folder / "aside"
    with serve(site) as server:
        assert deliver(site, server, 0).returncode == 0
        with query_in_progress(site.store):
            assert deliver(site, server, *range(1, 200)).returncode == 0
        deadline = time.monotonic() + DEADLINE_S
        while Path(f"{site.store.resolve()}-wal").stat().st_size > 0:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        tools.run(["gzip", "--force", site.store.rename(aside)])
        assert deliver(site, server, 200).returncode == 0
    tools.run(["gunzip", aside])
    assert (stored(aside), stored(site.store)) == ([*range(200)], [200])


def test_a_store_that_is_renamed_after_a_kill_keeps_its_log(site):
    aside = site.folder / "aside"
    with serve(site) as server:
        server.wait_for("listening")
        with query_in_progress(site.store):
            assert deliver(site, server, 1).returncode == 0
    assert Path(f"{site.store.resolve()}-wal").stat().st_size > 0
    site.store.rename(aside)
    with serve(site) as server:
        assert deliver(site, server, 2).returncode == 0
    assert (stored(aside), stored(site.store)) == ([1], [2])


def test_an_idle_connection_to_a_renamed_store_cannot_harm_the_next(site):
    aside = site.folder / "aside"
    with serve(site) as server:
        assert deliver(site, server, *range(200)).returncode == 0
        with idle_connection(site.store) as shell:
            site.store.rename(aside)
            assert deliver(site, server, *range(200, 230)).returncode == 0
            shell.execute("DELETE FROM readings WHERE watt_hours < 150")
            assert deliver(site, server, *range(230, 260)).returncode == 0
    assert (stored(aside), stored(site.store)) == ([*range(150, 200)], [*range(200, 260)])


def test_connections_to_a_plain_store_neither_stop_nor_harm_its_successor(site):
    make(site.store, STORE_1)
    with (
        closing(sqlite3.connect(site.store, isolation_level=None)) as yet_unused,
        query_in_progress(site.store),
        serve(site) as server,
    ):
        assert deliver(site, server, 1).returncode == 0
        with suppress(sqlite3.OperationalError):
            yet_unused.executescript("DELETE FROM readings; PRAGMA wal_checkpoint")
        assert deliver(site, server, 2).returncode == 0
    assert stored(site.store) == [7, 11, 1, 2]


def test_a_plain_store_keeps_its_mode_and_what_users_added(site):
    make(site.store, f"{STORE_1} CREATE VIEW total AS SELECT sum(watt_hours) FROM readings")
    site.store.chmod(0o640)
    with serve(site) as server:
        server.wait_for("listening")
    assert site.store.is_symlink()
    assert stat.S_IMODE(site.store.stat().st_mode) == 0o640
    assert column(site.store, "SELECT * FROM total") == [18]


@pytest.fixture
def taken_port():
    with wire.listen() as (_, port):
        yield port


def test_a_plain_store_survives_a_kill_at_each_step_of_getting_its_link(site, taken_port):
    command = site.serve(taken_port)  # It opens its store, and ends when it cannot listen.
    linked = set()
    for step in itertools.count(1):
        for path in site.folder.glob("readings.db*"):
            path.unlink()
        make_with_log(site.store, STORE_1)
        environment = {**site.environment(), "KILL_AT_WRITE": str(step)}
        status = attempt(command, environment).returncode
        linked.add(site.store.is_symlink())
        attempt(command, site.environment())
        assert site.store.is_symlink()
        assert stored(site.store) == [7, 11], step
        for ending in ("-wal", "@copy", "@copy-journal", "@link", "@old"):
            assert not os.path.lexists(f"{site.store}{ending}"), step
        copies = site.folder.resolve().glob("readings.db@" + 16 * "?")
        assert list(copies) == [site.store.resolve()], step
        if status != -signal.SIGKILL:
            break
    assert linked == {False, True}


def test_a_log_that_has_lost_its_plain_store_is_not_deleted(site):
    aside = make_with_log(site.store, STORE_1).rename(site.folder / "aside")
    refused = attempt(site.serve(), site.environment())
    assert refused.returncode == 1
    assert "readings.db-wal holds readings" in refused.stderr
    shutil.move(f"{site.store}-wal", f"{aside}-wal")
    assert stored(aside) == [7, 11]


def test_a_log_whose_plain_store_was_copied_through_the_link_is_not_deleted(site, taken_port):
    attempt(site.serve(taken_port), site.environment())
    backup = make_with_log(site.folder / "backup", STORE_1)
    for ending in ("", "-wal"):
        shutil.copy(f"{backup}{ending}", f"{site.store}{ending}")
    refused = attempt(site.serve(taken_port), site.environment())
    advice = re.search(r": (/.*-wal) may hold readings.* to (/.*-wal);", refused.stderr)
    assert advice, (refused.stderr, stored(site.store))
    shutil.move(*advice.groups())
    assert "listen" in attempt(site.serve(taken_port), site.environment()).stderr
    assert stored(site.store) == [7, 11]


def test_a_link_whose_file_is_gone_is_not_given_an_empty_one(site):
    record(site, 1)
    queue = site.folder / "alpha.queue"
    file = queue.resolve()
    file.unlink()
    refused = attempt(site.record("alpha", 2), {})
    assert refused.returncode == 1
    assert f"{file.name}: cannot open the meter's queue: No such file" in refused.stderr


def test_a_users_own_link_says_where_the_queue_is_made(site):
    elsewhere = site.folder / "data"
    elsewhere.mkdir()
    (site.folder / "alpha.queue").symlink_to("data/queue")
    record(site, 1)
    record(site, 2)
    assert (elsewhere / "queue").is_symlink()
    assert queued(site) == [1, 2]


def test_a_queue_works_where_there_are_no_links(site):
    for watt_hours in (1, 2):
        result = attempt(
            site.record("alpha", watt_hours), {**site.base_environment, "NO_LINKS": "1"}
        )
        assert result.returncode == 0
        assert "do not rename it" in result.stderr
    assert queued(site) == [1, 2]


def test_a_plain_queue_works_where_there_is_no_room_for_its_copy(site):
    queue = make(site.folder / "alpha.queue", QUEUE_1)
    cramped = {**site.base_environment, "FULL_WHILE_EXISTS": f"{queue}@copy"}
    result = attempt(site.record("alpha", 13), cramped)
    assert result.returncode == 0
    assert "disk is full" in result.stderr
    assert sorted(path.name for path in site.folder.glob("alpha.queue*")) == [
        "alpha.queue",
        "alpha.queue-journal",
    ]
    record(site, 14)
    assert queue.is_symlink()
    assert queued(site) == [11, 12, 13, 14]


def test_many_records_may_make_one_queue_together(site):
    with ExitStack() as running:
        meters = [running.enter_context(site.start(site.record("alpha", n))) for n in range(16)]
        assert [meter.output() for meter in meters if meter.wait() != 0] == []
    assert sorted(queued(site)) == [*range(16)]


def test_a_queue_that_is_renamed_after_a_kill_keeps_its_journal(site):
    queue, backlog = site.folder / "alpha.queue", [*range(300)]
    for step in itertools.count(1):
        record(site, *backlog)
        doomed = {**site.base_environment, "KILL_AT_WRITE": str(step)}
        status = attempt(site.record("alpha", *backlog), doomed).returncode
        aside = queue.rename(site.folder / f"aside-{step}")
        assert column(aside, "SELECT watt_hours FROM queue") in (backlog, backlog * 2), step
        if status != -signal.SIGKILL:
            break
    assert step > 10


def test_an_idle_connection_to_a_renamed_queue_takes_no_journal_of_the_next(site):
    queue, aside = site.folder / "alpha.queue", site.folder / "aside"
    record(site, 1)
    with idle_connection(queue) as shell:
        queue.rename(aside)
        for step in itertools.count(1):
            record(site, 2)
            doomed = {**site.base_environment, "KILL_AT_WRITE": str(step)}
            status = attempt(site.record("alpha", 3, 4), doomed).returncode
            assert shell.execute("SELECT watt_hours FROM queue").fetchall() == [(1,)], step
            assert queued(site).count(2) == step
            if status != -signal.SIGKILL:
                break


def archive(site, path):
    return [site.build / "bin/frodo-meter-server", "--store", site.store, "--archive", path]


def rotate(site, configuration):
    """Runs logrotate, with the guide's folder and program replaced by ours."""
    file = site.folder / "logrotate.conf"
    file.write_text(configuration.replace("/var/lib/meter", str(site.store.parent)))
    file.chmod(0o644)
    command = [tools.program("logrotate"), "--force", "--state", site.folder / "state", file]
    tools.run(command, env={"PATH": f"{site.build / 'bin'}:{os.environ['PATH']}"})


@pytest.fixture
def plainly_named(site, tmp_path):
    """For logrotate's configuration, which has no quotes in the guide."""
    return replace(site, folder=site.folder.rename(tmp_path / "meter"))


@pytest.mark.parametrize("bystander", [idle_connection, query_in_progress])
def test_the_guides_logrotate_compresses_every_reading(plainly_named, bystander):
    site = plainly_named
    guide = (ROOT / "docs/tls.md").read_text()
    configuration = re.search(r"(?ms)^/var/lib/meter/.*?^}", guide)[0]
    (site.folder / "archive.db").touch()
    with serve(site) as server:
        assert deliver(site, server, 0).returncode == 0
        with bystander(site.store):
            assert deliver(site, server, *range(1, 200)).returncode == 0
            rotate(site, configuration)
            assert deliver(site, server, 200).returncode == 0
    rotate(site, configuration)  # after SIGKILL
    for number, expected in [(2, [*range(200)]), (1, [200])]:
        unpacked = site.folder / f"unpacked-{number}"
        packed = site.folder / f"archive.db.{number}.gz"
        unpacked.write_bytes(gzip.decompress(packed.read_bytes()))
        assert stored(unpacked) == expected
    assert stored(site.store) == []


@pytest.mark.parametrize("way", ["nocreate", "copytruncate"])
def test_logrotate_cannot_part_the_store_from_its_log(plainly_named, way):
    site = plainly_named
    with serve(site) as server:
        server.wait_for("listening")
        with query_in_progress(site.store):
            assert deliver(site, server, 1).returncode == 0
        rotate(site, f"/var/lib/meter/readings.db {{\n rotate 1\n compress\n {way}\n}}")
        assert deliver(site, server, 2).returncode == 0
    assert stored(site.store) == [1, 2]


def test_an_archive_takes_a_large_store_in_order(site):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 25000)"
    make(site.store, f"{STORE_1} {numbers} INSERT INTO readings SELECT i % 7, 0, i, i FROM n")
    assert "archived 24903 in " in tools.run(archive(site, site.folder / "archive"))
    assert stored(site.folder / "archive") == [7, 11, *range(100, 25001)]
    assert stored(site.store) == []


def test_archiving_killed_at_each_write(site):
    for step in itertools.count(1):
        for path in site.folder.glob("readings.db*"):
            path.unlink()
        make(site.store, STORE_1)
        path = site.folder / f"archive-{step}"
        doomed = {**site.base_environment, "KILL_AT_WRITE": str(step)}
        status = attempt(archive(site, path), doomed).returncode
        tools.run(archive(site, path))
        assert (stored(path), stored(site.store)) == ([7, 11], []), step
        if status != -signal.SIGKILL:
            break
    assert step > 20


def test_a_bad_archive_takes_nothing(site):
    make(site.store, STORE_1)
    (site.folder / "alias").symlink_to(site.store)
    full = {**site.base_environment, "FULL_WHILE_EXISTS": str(site.folder)}
    for name, environment, cause in [
        ("alias", {}, "is the store itself"),
        ("alpha.key", {}, "not a database"),
        ("absent/archive", {}, "No such file"),
        ("archive", full, "disk"),
    ]:
        result = attempt(archive(site, site.folder / name), environment)
        assert result.returncode == 1
        assert cause in result.stderr
        assert stored(site.store) == [7, 11]
