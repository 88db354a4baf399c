"""Unmodified programs, which get the provider and its backend from OpenSSL's configuration."""

import sys
from pathlib import Path

import pytest

from frodo_zynq.fabrics import resolve
from frodo_zynq_sim import csim, rtl
from host.examples.meter.site import LOOPBACK, read_profile
from tests.tls import wire
from tests.tls.support import (
    BY_NAME,
    METER_GROUP,
    attempt,
    operations,
    run,
    s_client,
    s_server,
    without_leak_check,
)

PYTHON_PEER = [sys.executable, Path(__file__).with_name("python_peer.py")]
CLIENT_OPERATIONS = [("keygen", METER_GROUP), ("decaps", METER_GROUP)]


def simulated(backend):
    build = {"csim": csim.module, "rtl": rtl.module}[backend]
    return {"backend": backend, "backend_module": build(resolve("z7010"))}


def reverse(site, port, environment, *options):
    return run(s_client(site, port, *options), environment, "frodo\nCLOSE\n")


def test_s_client_and_s_server_both_use_the_rtl(site):
    profile = site.folder / "profile"
    environment = site.environment(**simulated("rtl"), fabric="z7010", profile=profile)
    with site.start(s_server(site), environment) as server:
        assert reverse(site, server.port, environment) == "odorf\n"
        assert server.wait() == 0, server.output()
    lines = read_profile(profile)
    assert [line["operation"] for line in lines] == ["keygen", "encaps", "decaps"]
    for line in lines:
        assert (line["backend"], line["group"]) == ("rtl", METER_GROUP)
        assert line["fabric_cycles"] == line["compute_cycles"] + line["transfer_cycles"] > 0


@pytest.mark.parametrize("program", ["curl", "python"])
def test_a_client_uses_the_accelerator(site, release, program):
    profile = site.folder / "profile"
    environment = release.environment(**simulated("csim"), offload="as,sa,gen", profile=profile)
    with site.start(s_server(site, "-www")) as server:
        curl = ["curl", "-sS", "--noproxy", "*", "--cacert", site.folder / "ca.pem"]
        curl += ["-o", site.folder / "page", "-w", "%{http_code}\n"]
        command = {
            "curl": [*curl, f"https://{LOOPBACK}:{server.port}/"],
            "python": [*PYTHON_PEER, "client", site.folder, str(server.port), "1"],
        }[program]
        assert run(command, environment) == "200\n"
    assert operations(profile) == CLIENT_OPERATIONS
    for line in read_profile(profile):
        assert (line["backend"], line["offload"]) == ("csim", "as,sa,gen")
        assert line["jobs"] > 0


@pytest.mark.parametrize("backend", ["cpu", "rtl"])
@pytest.mark.parametrize("kind", ["forking", "threading"])
def test_a_concurrent_server(site, kind, backend):
    count = 6
    settings = simulated(backend) if backend == "rtl" else {}
    profile = site.folder / "profile"
    environment = without_leak_check(site.environment(**settings, profile=profile))
    with site.start([*PYTHON_PEER, kind, site.folder], environment) as server:
        command = [*PYTHON_PEER, "client", site.folder, str(server.port), str(count)]
        assert run(command, without_leak_check(site.environment())).split() == ["200"] * count
    served = [line["backend"] for line in read_profile(profile) if line["operation"] == "encaps"]
    assert served == [backend] * count
    assert "Sanitizer" not in server.output()


def test_forked_children_do_not_repeat_their_random_numbers(site):
    group = BY_NAME[METER_GROUP]
    hello = wire.client_hello(group.code_point, b"\5" + bytes(group.share_size - 1))
    environment = without_leak_check(site.environment())
    replies = []
    with site.start([*PYTHON_PEER, "forking", site.folder], environment) as server:
        for _ in range(3):
            with wire.connect(server.port) as link:
                link.sendall(hello)
                replies.append(wire.read_hello(link)[2])
    assert len({reply[: group.point_size] for reply in replies}) == 3
    assert len({reply[group.point_size :] for reply in replies}) == 3


def test_a_hello_retry_request_moves_a_client_to_frodokem(site):
    profile = site.folder / "profile"
    with site.start(s_server(site)) as server:
        options = ["-groups", f"X25519:{METER_GROUP}"]
        assert reverse(site, server.port, site.environment(profile=profile), *options) == "odorf\n"
    assert operations(profile) == CLIENT_OPERATIONS


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"backend": "fpga"}, "fpga"),
        ({"backend": "rtl", "backend_module": "/nonexistent/rtl.so"}, "/nonexistent/rtl.so"),
        ({"backend": "linux", "backend_options": "/nonexistent/frodo0"}, "/nonexistent/frodo0"),
        ({"backend": "cpu", "offload": "shake"}, "no fabric to offload to"),
        ({"profile": "/nonexistent/profile"}, "/nonexistent/profile: No such file"),
    ],
    ids=["backend", "module", "device", "offload", "profile"],
)
def test_a_setting_that_cannot_be_honoured_is_an_error(site, settings, cause):
    with site.start(s_server(site)) as server:
        client = attempt(s_client(site, server.port), site.environment(**settings), "CLOSE\n")
    assert client.returncode == 1
    assert cause in client.stderr


def test_a_broken_backend_leaves_classical_groups_alone_and_shows_in_the_list(site):
    environment = site.environment(backend="fpga")
    with site.start(s_server(site, "-groups", "X25519"), environment) as server:
        assert reverse(site, server.port, environment, "-groups", "X25519") == "odorf\n"
    listing = run(["openssl", "list", "-providers", "-verbose"], environment)
    assert "status: inactive" in listing
    assert "fpga" in listing


def test_a_fabric_that_is_not_there_shows_in_the_list(site):
    environment = site.environment(backend="auto", fabric="z7020")
    listing = run(["openssl", "list", "-providers", "-verbose"], environment)
    assert "backend cpu, because no device was found for fabric z7020\n" in listing


def test_without_the_module_no_classical_group_is_used(release, openssl):
    """A client against a classical server, and then a server against a classical client."""
    missing = release.environment() | {"OPENSSL_MODULES": str(release.folder)}
    classical = {"OPENSSL_CONF": "/dev/null"}
    with release.start(s_server(release, connections=2), classical) as server:
        command = [openssl, *s_client(release, server.port)[1:]]
        assert attempt(command, missing, "frodo\nCLOSE\n").returncode == 1
        assert run(command, classical, "frodo\nCLOSE\n") == "odorf\n"
    with release.start([openssl, *s_server(release)[1:]], missing) as server:
        if found := server.wait_for(rf"{LOOPBACK}:(\d+)\n|rror")[1]:
            assert attempt(s_client(release, found), classical, "CLOSE\n").returncode == 1
