"""No reading is lost or stored twice: outages, SIGKILL at each write, full queues and disks."""

import itertools
import signal
import socket
import sqlite3
from contextlib import closing

import pytest

from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.site import LOOPBACK
from tests.tls.support import attempt, queued, record, send, serve, stored

KILLED = -signal.SIGKILL


@pytest.fixture
def site(release):
    """The release build: AddressSanitizer would take the place of faults.c."""
    return release


def test_a_following_meter_rides_out_outages(site):
    record(site, 1, 2)
    with socket.socket() as reserved:  # bound but not listening, so the port stays ours
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind((LOOPBACK, 0))
        port = reserved.getsockname()[1]
        with site.start([*site.send("alpha", port), "--follow"]) as meter:
            meter.wait_for("Connection refused")
            with serve(site, "--port", str(port)):
                meter.wait_for("delivered 2 ")
            record(site, 3)
            meter.wait_for(r"delivered 2 .*\n.*Connection refused")
            with serve(site, "--port", str(port)):
                meter.wait_for("delivered 1 ")
    assert stored(site.store) == [1, 2, 3]


def test_record_killed_at_each_write(site, faults):
    """The first steps fall in the creation of the queue."""
    for step in itertools.count(1):
        for path in site.folder.glob("alpha.queue*"):
            path.unlink()
        result = attempt(site.record("alpha", 1, 2), {**faults, "KILL_AT_WRITE": str(step)})
        record(site, 3)
        if result.returncode != KILLED:
            break
        assert queued(site) in ([3], [1, 2, 3]), step
    assert (result.returncode, queued(site)) == (0, [1, 2, 3])
    assert step > 10


def test_send_killed_at_each_write(site, faults):
    with serve(site) as server:
        for step in itertools.count(1):
            record(site, step)
            environment = {**site.environment(), **faults, "KILL_AT_WRITE": str(step)}
            result = attempt(site.send("alpha", server.port), environment)
            assert send(site, server.port).returncode == 0
            assert (stored(site.store), queued(site)) == ([*range(1, step + 1)], [])
            if result.returncode != KILLED:
                break
    assert result.returncode == 0
    assert "stored 0 from alpha" in server.output()  # some reading did arrive twice


def test_the_server_killed_at_each_write(site, faults):
    repeats = 0
    for step in itertools.count(1):
        record(site, step)
        environment = {**site.environment(), **faults, "KILL_AT_WRITE": str(step)}
        with site.start([*site.serve(), "--connections", "1"], environment) as doomed:
            try:
                delivered = send(site, doomed.port).returncode == 0
            except tools.ToolError:  # it died before it listened
                delivered = False
            assert delivered or doomed.wait() == KILLED
        with serve(site) as server:
            assert send(site, server.port).returncode == 0
        repeats += "stored 0 from alpha" in server.output()
        assert (stored(site.store), queued(site)) == ([*range(1, step + 1)], [])
        if delivered:
            break
    assert repeats > 0


def test_a_meter_that_lost_its_queue_is_not_taken_for_a_repeat(site):
    with serve(site) as server:
        for _ in range(2):
            record(site, 5)
            assert send(site, server.port).returncode == 0
            for path in site.folder.glob("alpha.queue*"):
                path.unlink()
    assert stored(site.store) == [5, 5]


def test_a_full_queue_is_reported_and_keeps_what_it_has(site):
    def record_up_to_three(*watt_hours):
        return attempt([*site.record("alpha", *watt_hours), "--capacity", "3"], {})

    assert record_up_to_three(1, 2).returncode == 0
    refused = record_up_to_three(3, 4)
    assert refused.returncode == 3
    assert "the queue is full" in refused.stderr
    assert record_up_to_three(5).returncode == 0
    assert queued(site) == [1, 2, 5]


def test_a_meter_on_a_full_disk_reports_it_and_still_delivers(site, faults):
    backlog = [*range(600)]
    record(site, *backlog)
    full = {**site.environment(), **faults, "FULL_WHILE_EXISTS": str(site.folder)}
    refused = attempt(site.record("alpha", 1000), full)
    assert refused.returncode == 1
    assert "disk is full" in refused.stderr
    with serve(site) as server:
        meter = attempt(site.send("alpha", server.port), full)
        assert meter.returncode == 1
        assert "disk is full" in meter.stderr
        assert stored(site.store) == backlog
        assert send(site, server.port).returncode == 0
    assert (stored(site.store), queued(site)) == (backlog, [])


def test_a_following_meter_empties_its_queue_once_the_disk_has_room(site, faults):
    backlog = [*range(300)]
    record(site, *backlog)
    flag = site.folder / "full"
    flag.touch()
    full = {**site.environment(), **faults, "FULL_WHILE_EXISTS": str(flag)}
    with serve(site) as server:
        with site.start([*site.send("alpha", server.port), "--follow"], full) as meter:
            meter.wait_for(r"delivered 44 .*\n.*disk is full")
            flag.unlink()
            meter.wait_for(r"(?s)delivered 44 .*delivered 256 ")
            record(site, 300)
            meter.wait_for("delivered 1 ")
        assert set(queued(site)) <= {300}
    assert stored(site.store) == [*backlog, 300]


def test_a_server_on_a_full_disk_acknowledges_nothing(site, faults):
    record(site, 1)
    flag = site.folder / "full"
    environment = {**site.environment(), **faults, "FULL_WHILE_EXISTS": str(flag)}
    with site.start(site.serve(), environment) as server:
        port = server.port
        flag.touch()
        meter = send(site, port)
        assert meter.returncode == 1
        assert "507 Insufficient Storage" in meter.stderr
        assert "disk is full" in server.output()
        assert queued(site) == [1]
        flag.unlink()
        assert send(site, port).returncode == 0
    assert stored(site.store) == [1]


def test_a_file_that_is_no_queue_is_left_alone(site):
    with serve(site) as server:
        server.wait_for("listening")
        server.process.terminate()
        server.wait()
    record(site, 1)
    with closing(sqlite3.connect(site.folder / "alpha.queue")) as queue:
        queue.execute("PRAGMA user_version = 2")
    for name, cause in [
        ("alpha.key", "not a database"),
        ("readings.db", "not a meter's queue"),
        ("alpha.queue", "has format 2"),
    ]:
        path = site.folder / name
        before = path.read_bytes()
        result = attempt([*site.record("alpha", 1), "--queue", path], {})
        assert (result.returncode, path.read_bytes()) == (1, before)
        assert cause in result.stderr
    assert "must be a file" in attempt([*site.record("alpha", 1), "--queue", ""], {}).stderr
