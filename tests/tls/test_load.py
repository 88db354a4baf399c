"""200 meters at once, each with a certificate of its own."""

import signal
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from frodo_zynq_sim.meter.load import measure, meter_names
from frodo_zynq_sim.meter.site import DEADLINE_S, LOOPBACK, Site
from tests.tls.support import run

NAMES = meter_names()


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("crowd"), build=None)
    site.certify("server", LOOPBACK)
    site.certify("meter", *NAMES)
    return site.folder


@pytest.fixture
def site(release):
    return release


def connections_to(port):
    established = f"0100007F:{port:04X} 01 "
    return Path("/proc/net/tcp").read_text().count(established)


def test_the_benchmark_holds_200_sessions_open_together(site):
    assert "200 meters at once, 200 handshakes, none failed" in measure(site, rounds=1)
    assert sorted(site.readings()) == sorted((name, 0) for name in NAMES)


def test_200_meter_programs_arrive_together(site):
    for number, name in enumerate(NAMES):
        run(site.record(name, number), {})
    environment = site.environment()
    with site.start(site.serve()) as server, ExitStack() as running:
        port = server.port
        server.process.send_signal(signal.SIGSTOP)  # until every meter has connected
        meters = [
            running.enter_context(site.start(site.send(name, port), environment)) for name in NAMES
        ]
        deadline = time.monotonic() + DEADLINE_S
        while connections_to(port) < len(NAMES):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        server.process.send_signal(signal.SIGCONT)
        assert [meter.output() for meter in meters if meter.wait() != 0] == []
    assert sorted(site.readings()) == sorted((name, number) for number, name in enumerate(NAMES))
