"""The meter and its server when all is well, and whom and what they refuse. Under ASan."""

import json
import random
import shutil
import sys

import pytest

from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.site import LOOPBACK, METER_CONF, Site, read_profile
from tests.tls import wire
from tests.tls.support import (
    BY_NAME,
    METER_GROUP,
    attempt,
    record,
    run,
    s_client,
    s_server,
    send,
    serve,
    simulated,
    stop,
)

READING = {"n": "energy", "u": "Wh", "t": 1_700_000_000, "v": 5, "id": "a"}


def identity(site, name):
    return ["-cert", site.folder / f"{name}.pem", "-key", site.folder / f"{name}.key"]


def post(body):
    return f"POST /readings HTTP/1.1\r\ncontent-length: {len(body)}\r\n\r\n{body}"


def test_make_meter():
    output = run([sys.executable, "-m", "frodo_zynq_sim.meter.demo"], {})
    assert f"over TLSv1.3, group {METER_GROUP}" in output
    assert "stored 3 from meter-1" in output
    rows = {line.split()[0]: line.split()[1:] for line in output.splitlines()[-3:]}
    cycles = {name: int(row[0].replace(",", "")) for name, row in rows.items()}
    assert cycles["handshake"] == cycles["keygen"] + cycles["decaps"] > 0


def test_a_backlog_arrives_in_order_and_once(site):
    values = [0, 7, 7, *range(2**63 - 600, 2**63)]  # the longest records, in three batches
    record(site, *values)
    with serve(site) as server:
        assert send(site, server.port).stdout.count(f"TLSv1.3, group {METER_GROUP}\n") == 3
        again = send(site, server.port)
        assert (again.returncode, again.stdout) == (0, "")
        stop(server)
    assert site.readings() == [("alpha", value) for value in values]


@pytest.mark.parametrize("broken", ["meter", "server"])
def test_a_failing_accelerator_is_reported_once_and_stops_no_delivery(release, broken):
    site, profile = release, release.folder / "profile"
    fault = {"offload": "shake,as,sa", "backend_options": "fault=s2mm_slave_error@20"}
    environments = dict.fromkeys(("meter", "server"), site.environment(METER_CONF))
    environments[broken] = site.environment(
        METER_CONF, **simulated("csim"), **fault, profile=profile
    )
    record(site, *range(300))
    with site.start(site.serve(), environments["server"]) as server:
        meter = attempt(site.send("alpha", server.port), environments["meter"])
    assert site.readings() == [("alpha", value) for value in range(300)]
    assert read_profile(profile)[0]["fell_back"]
    logs = {"meter": meter.stderr, "server": server.output()}
    assert logs.pop(broken).count("has failed; failures so far: 1\n") == 1
    assert "accelerator" not in logs.popitem()[1]


def test_curl_can_be_a_meter(site, release):
    with serve(site) as server:
        curl = ["curl", "-sS", "--noproxy", "*", "--cacert", site.folder / "ca.pem"]
        curl += ["--cert", site.folder / "beta.pem", "--key", site.folder / "beta.key"]
        curl += ["-w", "%{http_code}", "-d", json.dumps([READING])]
        curl += [f"https://{LOOPBACK}:{server.port}/readings"]
        assert run(curl, release.environment()) == "204"
    assert site.readings() == [("beta", 5)]


def test_the_server_listens_on_loopback_by_default(site):
    with serve(site) as server:
        assert server.wait_for(r"listening on (.*):\d+\n")[1] == "127.0.0.1"


OTHER_EXCHANGES = {
    "classical": ["-groups", "X448:X25519:P-256:P-384"],
    "pure": ["-groups", "efrodo976shake"],
    "640": ["-groups", "x25519_efrodo640shake"],
    "TLS 1.2": ["-tls1_2", "-groups", "P-256"],
}
each_other_exchange = pytest.mark.parametrize("other", OTHER_EXCHANGES)


def peer_environment(site, other):
    """Our openssl.cnf turns TLS 1.2 off."""
    return {"OPENSSL_CONF": "/dev/null"} if other == "TLS 1.2" else site.environment()


@each_other_exchange
def test_the_server_takes_no_other_key_exchange(site, other):
    with serve(site) as server:
        command = s_client(site, server.port, *identity(site, "alpha"), *OTHER_EXCHANGES[other])
        client = attempt(command, peer_environment(site, other), post(json.dumps([READING])))
        stop(server)
    assert client.returncode == 1
    assert "alert" in client.stderr
    assert site.readings() == []


@each_other_exchange
def test_the_meter_takes_no_other_key_exchange(site, other):
    record(site, 1)
    command = s_server(site, *OTHER_EXCHANGES[other])
    with site.start(command, peer_environment(site, other)) as server:
        meter = send(site, server.port)
    assert meter.returncode == 1
    assert "alert" in meter.stderr


def test_without_the_provider_neither_program_starts(site):
    environment = {**site.environment(), "OPENSSL_CONF": "/dev/null"}
    for command in (site.serve(), site.send("alpha", 1)):
        result = attempt(command, environment)
        assert result.returncode == 1
        assert "set OPENSSL_CONF" in result.stderr


def test_the_server_takes_only_its_own_meters(site):
    stranger = Site(site.folder / "stranger", site.build)
    stranger.certify("meter", "alpha")
    with serve(site) as server:
        for options, cause in [
            ([], "did not return a certificate"),
            (identity(stranger, "alpha"), "certificate refused: unable to get local issuer"),
            (identity(site, "server"), "certificate refused: un.* certificate purpose"),
        ]:
            command = s_client(site, server.port, *options)
            assert attempt(command, site.environment(), post(json.dumps([READING]))).stdout == ""
            server.wait_for(cause)
        stop(server)
    assert site.readings() == []


def test_a_name_that_the_server_cannot_take_is_explained_at_both_ends(site):
    request = ["openssl", "req", "-x509", "-key", "alpha.key", "-subj", "/CN=Meter 12"]
    request += ["-CA", "ca.pem", "-CAkey", "ca.key", "-out", "alpha.pem"]
    tools.run(request, cwd=site.folder)
    record(site, 1)
    with serve(site) as server:
        meter = send(site, server.port)
        stop(server)
    cause = "403 Forbidden: the certificate's common name is the meter's name, and must be 1 to 64"
    assert meter.returncode == 1
    assert cause in meter.stderr
    assert f"(/CN=Meter 12): refused with {cause}" in server.output()


def test_the_meter_takes_only_its_own_server(site):
    stranger = Site(site.folder / "stranger", site.build)
    stranger.certify("server", LOOPBACK)
    elsewhere = Site(site.folder / "elsewhere", site.build)
    elsewhere.folder.mkdir()
    for name in ("ca.pem", "ca.key"):
        shutil.copy(site.folder / name, elsewhere.folder)
    elsewhere.certify("server", "elsewhere.invalid")
    site.certify("meter", LOOPBACK)
    record(site, 1)
    for owner, name, cause in [
        (stranger, "server", "certificate refused"),
        (elsewhere, "server", "IP address mismatch"),
        (site, LOOPBACK, "certificate purpose"),
    ]:
        with serve(site, *owner.credentials(name)) as server:
            meter = send(site, server.port)
        assert meter.returncode == 1
        assert cause in meter.stderr
    assert site.readings() == []


def test_a_bad_request_is_refused_whole(site):
    changes = [{"v": "5"}, {"v": -1}, {"v": 1.5}, {"v": True}, {"v": 2**64}, {"t": None}]
    changes += [{"u": "kWh"}, {"n": "power"}, {"id": 1}, {"bv": 100}]
    packs = [json.dumps([READING, {**READING, **change}]) for change in changes]
    packs += [json.dumps([READING, other]) for other in ({}, 1, json.dumps(READING))]
    packs += ["", "[", json.dumps(READING), json.dumps([READING]) + "\0]", "[" * 60000]
    requests = [(post(pack), 400) for pack in packs] + [
        ("GET /readings HTTP/1.1\r\n\r\n", 404),
        ("POST /readings HTTP/1.1\r\n\r\n", 411),
        ("POST /readings HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400),
        (post(" " * 65535 + "[]"), 413),
        ("POST /readings HTTP/1.1\r\nX: " + "x" * 5000, 413),
        (post(" " * 65534 + "[]"), 204),
    ]
    with serve(site) as server:
        command = s_client(site, server.port, *identity(site, "alpha"))
        for request, status in requests:
            answer = run(command, site.environment(), request)
            assert answer.startswith(f"HTTP/1.1 {status} "), request[:200]
            assert bool(answer.partition("\n\n")[2]) == (status != 204), "a refusal has a cause"
        stop(server)
    assert site.readings() == []


@pytest.mark.parametrize("value", ["", "1.5", "1,000", "0x10", " 1", "5Wh", str(2**63)])
def test_a_bad_reading_is_named_and_nothing_is_recorded(site, value):
    result = attempt(site.meter("alpha", "record", "1", value), site.base_environment)
    assert result.returncode == 2
    assert f"not '{value}'" in result.stderr
    assert not (site.folder / "alpha.queue").exists()


def test_a_missing_or_wrong_credential_is_named(site):
    for option, name, cause in [
        ("--ca", "absent.pem", "absent.pem: No such file"),
        ("--cert", "alpha.key", "alpha.key: no start line"),
        ("--key", "beta.key", "beta.key: key values mismatch"),
    ]:
        meter = send(site, 1, option, site.folder / name)
        assert meter.returncode == 1
        assert cause in meter.stderr


def test_stalled_clients_block_no_other(site):
    group = BY_NAME[METER_GROUP]
    hello = wire.client_hello(group.code_point, random.Random(1).randbytes(group.share_size))
    record(site, 1)
    with (
        serve(site) as server,
        wire.connect(server.port) as _silent,
        wire.connect(server.port) as in_hello,
        wire.connect(server.port) as after_hello,
        site.start(s_client(site, server.port, *identity(site, "beta"))) as before_request,
    ):
        in_hello.sendall(hello[:1000])
        after_hello.sendall(hello)
        wire.read_hello(after_hello)
        before_request.wait_for("depth=0")
        assert send(site, server.port).returncode == 0
        assert "timed out" not in server.output()
    assert site.readings() == [("alpha", 1)]


def test_a_stalled_client_is_dropped_at_the_deadline(site):
    with serve(site, "--timeout", "1") as server, wire.connect(server.port) as link:
        assert link.recv(1) == b""
        server.wait_for("timed out")


def test_the_meter_gives_up_on_a_stalled_server(site):
    record(site, 1)
    with wire.listen() as (_, port):
        meter = send(site, port, "--timeout", "1")
    assert meter.returncode == 1
    assert "timed out" in meter.stderr
