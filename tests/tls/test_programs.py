"""Unmodified programs, which get the provider and its backend from OpenSSL's configuration."""

import os
import random
import re
from pathlib import Path

import pytest

from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.site import LOOPBACK, read_profile
from tests.tls import wire
from tests.tls.support import (
    BY_NAME,
    METER_GROUP,
    PYTHON_PEER,
    attempt,
    guide,
    operations,
    run,
    s_client,
    s_server,
    simulated,
    without_leak_check,
)

CLIENT_OPERATIONS = [("keygen", METER_GROUP), ("decaps", METER_GROUP)]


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
    hello = wire.client_hello(group.code_point, random.Random(1).randbytes(group.share_size))
    environment = without_leak_check(site.environment())
    replies = []
    with site.start([*PYTHON_PEER, "forking", site.folder], environment) as server:
        for _ in range(3):
            with wire.connect(server.port) as link:
                link.sendall(hello)
                replies.append(wire.read_hello(link)[2])
    assert len({reply[: group.point_size] for reply in replies}) == 3
    assert len({reply[group.point_size :] for reply in replies}) == 3


def test_the_guide_gives_the_bytes_of_a_handshake(release):
    rows = re.findall(r"^\| `(\w+)` \| ([\d.]+) \| ([\d.]+) \|$", guide("Groups"), re.MULTILINE)
    assert len(rows) == 4
    for group, *stated in rows:
        with release.start(s_server(release, "-groups", group)) as server:
            command = s_client(release, server.port, "-groups", group)
            command[command.index("-quiet")] = "-ign_eof"
            output = run(command, release.environment(), "CLOSE\n")
        read, written = re.search(r"read (\d+) bytes and written (\d+)", output).groups()
        measured = [int(written) / 1000, int(read) / 1000]
        assert measured == pytest.approx([*map(float, stated)], abs=0.06), group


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
        ({"masking": "maybe"}, "masking must be yes or no"),
    ],
    ids=["backend", "module", "device", "offload", "switch"],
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


def test_fall_back_keeps_handshakes_going_on_a_device_that_cannot_start(site):
    profile = site.folder / "profile"
    broken = {**simulated("csim"), "backend_options": "fault=mm2s_slave_error"}
    environment = site.environment(**broken, fall_back="yes", profile=profile)
    with site.start(s_server(site)) as server:
        assert reverse(site, server.port, environment) == "odorf\n"
    assert read_profile(profile)[0]["fell_back"]
    listing = run(["openssl", "list", "-providers", "-verbose"], environment)
    assert "backend csim, which is failing" in listing


def test_a_fabric_that_is_not_there_shows_in_the_list(site):
    environment = site.environment(backend="auto", fabric="z7020")
    listing = run(["openssl", "list", "-providers", "-verbose"], environment)
    assert "backend cpu, because no device was found for fabric z7020\n" in listing


@pytest.mark.parametrize("kind", ["no folder", "full disk", "pipe", "size limit"])
def test_a_profile_that_cannot_be_written_costs_only_the_line(site, kind):
    profile, limit = site.folder / "profile", []
    if kind == "no folder":
        profile /= "profile"
    elif kind == "full disk":
        profile.symlink_to("/dev/full")
    elif kind == "pipe":
        os.mkfifo(profile)
    else:
        limit = ["prlimit", "--fsize=0"]
    with site.start(s_server(site)) as server:
        command = [*limit, *s_client(site, server.port)]
        assert run(command, site.environment(profile=profile), "frodo\nCLOSE\n") == "odorf\n"


def test_a_program_with_its_own_libcrypto_ends_cleanly(release):
    program, source = release.folder / "two_copies", Path(__file__).with_name("two_copies.c")
    static = ["-Wl,-Bstatic", "-lcrypto", "-Wl,-Bdynamic"]
    tools.run(["cc", "-Wall", "-Wextra", "-Werror", source, *static, "-o", program])
    for mode in ("alone", "shared"):
        assert attempt([program, mode], release.environment()).returncode == 0, mode
