"""The queue and the store: moved, removed or replaced under a program, misnamed, and of old."""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from frodo_zynq_flow import tools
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
def query_in_progress(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM readings").fetchall()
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
    """A server of release 1.0.0 that was killed left its last readings in the log alone."""
    with closing(sqlite3.connect(site.folder / "old")) as old:
        old.executescript(STORE_1)
        if ending == "closed":
            old.close()
        for path in site.folder.glob("old*"):
            shutil.copy(path, f"{site.store}{path.name.removeprefix('old')}")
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
        assert "opening it again" in server.output()
        stop(server)
    assert stored(site.store) == [*brought_in(change, 7, 11), 2]
    if change == "moved":
        assert stored(site.folder / "aside") == [1]


def test_a_store_is_whole_without_its_log(site):
    with serve(site) as server:
        assert deliver(site, server, 1).returncode == 0
    aside = site.store.rename(site.folder / "aside")  # after SIGKILL
    with serve(site) as server:
        assert deliver(site, server, 2).returncode == 0
    assert (stored(aside), stored(site.store)) == ([1], [2])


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


def test_a_query_holds_up_no_meter_until_the_store_is_moved(site):
    aside = site.folder / "aside"
    with serve(site) as server:
        assert deliver(site, server, 1).returncode == 0
        with query_in_progress(site.store):
            assert deliver(site, server, 2).returncode == 0
            site.store.rename(aside)
            assert "507" in deliver(site, server, 3).stderr
            assert "stop any program that reads" in server.output()
        assert send(site, server.port).returncode == 0
    assert (stored(aside), stored(site.store)) == ([1, 2], [3])


def test_a_log_that_has_lost_its_store_is_not_deleted(site):
    aside = site.folder / "aside"
    with serve(site) as server:
        server.wait_for("listening")
        with query_in_progress(site.store):
            assert deliver(site, server, 1).returncode == 0
            site.store.rename(aside)
    refused = attempt(site.serve(), site.environment())
    assert refused.returncode == 1
    assert "readings.db-wal holds readings" in refused.stderr
    shutil.move(f"{site.store}-wal", f"{aside}-wal")
    assert stored(aside) == [1]
