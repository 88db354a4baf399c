"""The armhf meter on an emulated Zynq: provider, /dev/frodo0, driver, DMA model and kernel RTL."""

import json
import shlex

from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.build import build
from frodo_zynq_sim.meter.site import DEADLINE_S, METER_CONF, openssl_conf
from frodo_zynq_sim.qemu import SERVER_ADDRESS, Board, Machine, debian
from tests.tls.support import METER_GROUP, serve

PACKAGES = ("libssl3", "libssl-dev", "libsqlite3-0", "libsqlite3-dev")
LIBRARIES = ("libssl.so.3", "libcrypto.so.3", "libsqlite3.so.0")
TRIPLET = "arm-linux-gnueabihf"


def armhf_files():
    """The meter, the provider and their libraries, by their place on the board."""
    usr = debian.unpack(*PACKAGES) / "usr"
    folder = build(
        f"-DCMAKE_FIND_ROOT_PATH={usr.parent}",
        f"-DCMAKE_C_STANDARD_INCLUDE_DIRECTORIES={usr}/include/{TRIPLET}",
        armhf=True,
    )
    return {
        "/usr/bin/frodo-meter": folder / "bin/frodo-meter",
        f"/usr/lib/{TRIPLET}/ossl-modules/frodozynq.so": folder / "lib/frodozynq.so",
        **{f"/lib/{name}": usr / "lib" / TRIPLET / name for name in LIBRARIES},
    }


def test_the_armhf_provider_has_64_bit_times_and_offsets():
    module = armhf_files()[f"/usr/lib/{TRIPLET}/ossl-modules/frodozynq.so"]
    symbols = tools.run(["nm", "--dynamic", "--undefined-only", "--just-symbols", module])
    imports = {symbol.split("@")[0] for symbol in symbols.split()}
    assert {"open64", "__sigtimedwait64"} <= imports
    assert not imports & {"open", "stat", "stat64", "clock_gettime", "sigtimedwait"}


def test_the_meter_on_the_emulated_zynq(release):
    site = release
    for path in site.folder.glob("server.*"):
        path.unlink()
    site.certify("server", SERVER_ADDRESS)
    files = {
        **armhf_files(),
        **{
            f"/etc/meter/{name}": site.folder / name
            for name in ("ca.pem", "alpha.pem", "alpha.key")
        },
        "/usr/lib/ssl/openssl.cnf": openssl_conf(METER_CONF, profile="/tmp/profile").encode(),
    }
    with serve(site) as server, Board(Machine(files=files, server_port=server.port)) as board:
        record = "frodo-meter record --queue /tmp/queue"
        send = ["frodo-meter", "send", "--queue", "/tmp/queue", "--ca", "/etc/meter/ca.pem"]
        send += ["--cert", "/etc/meter/alpha.pem", "--key", "/etc/meter/alpha.key"]
        send += ["--host", SERVER_ADDRESS, "--port", str(server.port), "--timeout", str(DEADLINE_S)]

        board.run(f"{record} 41 {2**40}", user="meter")
        assert f"TLSv1.3, group {METER_GROUP}" in board.run(shlex.join(send), user="meter")
        profile = [json.loads(line) for line in board.run("cat /tmp/profile").splitlines()]

    assert site.readings() == [("alpha", 41), ("alpha", 2**40)]
    assert [line["operation"] for line in profile] == ["keygen", "decaps"]
    for line in profile:
        assert (line["backend"], line["fell_back"]) == ("linux", False)
        assert line["fabric_cycles"] > 0
