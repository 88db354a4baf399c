"""What the tests expect of the groups, and how they run OpenSSL's programs."""

import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from frodo_zynq.fabrics import resolve
from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools
from frodo_zynq_sim import csim, rtl
from frodo_zynq_sim.meter.site import DEADLINE_S, LOOPBACK, read_profile
from tests import conda

PYTHON_PEER = [sys.executable, Path(__file__).with_name("python_peer.py")]
METER_GROUP = "x448_efrodo976shake"
POINT_SIZES = {"": 0, "x25519": 32, "x448": 56, "p256": 65, "p384": 97, "p521": 133}
CURVES = {640: ("", "p256", "x25519"), 976: ("", "p384", "x448"), 1344: ("", "p521")}
PUBLIC_KEY_SIZES = {640: 9616, 976: 15632, 1344: 21520}
CIPHERTEXT_SIZES = {
    "e": {640: 9720, 976: 15744, 1344: 21632},
    "": {640: 9752, 976: 15792, 1344: 21696},
}


@dataclass(frozen=True)
class Group:
    code_point: int
    variant: str
    n: int
    generator: str
    curve: str

    def __str__(self):
        return f"{self.curve}_{self.variant}frodo{self.n}{self.generator}".lstrip("_")

    @property
    def algorithm(self):
        return f"{self.variant}FrodoKEM-{self.n}-{self.generator.upper()}"

    @property
    def point_size(self):
        return POINT_SIZES[self.curve]

    @property
    def share_size(self):
        return self.point_size + PUBLIC_KEY_SIZES[self.n]

    @property
    def ciphertext_size(self):
        return self.point_size + CIPHERTEXT_SIZES[self.variant][self.n]


# oqs-provider's ALGORITHMS.md numbers them in this order, from 65024 and from 65059.
_ORDER = [(n, kind, curve) for n in CURVES for kind in ("aes", "shake") for curve in CURVES[n]]
GROUPS = [
    Group(first + index, variant, *rest)
    for variant, first in (("e", 65024), ("", 65059))
    for index, rest in enumerate(_ORDER)
]
BY_NAME = {str(group): group for group in GROUPS}


def attempt(command, environment, input=""):
    return tools.attempt(command, env=environment, input=input, timeout=DEADLINE_S)


def run(command, environment, input=""):
    return tools.run(command, env=environment, input=input, timeout=DEADLINE_S)


def newer_openssl(series):
    """Each test that needs one has "conda" in its name, its parameters or its file's name."""
    versions = {"3.0": "3.0.2", "3.2": "3.2.0", "3.5": "3.5.9", "3.6": "3.6.5", "4.0": "4.0.1"}
    return conda.prefix(f"openssl={versions[series.removeprefix('conda-')]}")


def simulated(backend, fabric="z7010"):
    build = {"csim": csim.module, "rtl": rtl.module}[backend]
    return {"backend": backend, "backend_module": build(resolve(fabric))}


def without_leak_check(environment):
    """For Python, which does not free its memory at exit."""
    return {**environment, "ASAN_OPTIONS": environment["ASAN_OPTIONS"] + ":detect_leaks=0"}


def s_server(site, *options, connections=1):
    """Answers each line with its reverse, unless the options say otherwise."""
    identity = ["-cert", site.folder / "server.pem", "-key", site.folder / "server.key"]
    listen = ["-accept", f"{LOOPBACK}:0", "-naccept", str(connections)]
    mode = [] if "-www" in options else ["-rev"]
    return ["openssl", "s_server", *listen, *identity, *mode, *options]


def s_client(site, port, *options):
    """Runs until the server closes, which s_server does on the line CLOSE."""
    verify = ["-CAfile", site.folder / "ca.pem", "-verify_return_error"]
    return ["openssl", "s_client", "-connect", f"{LOOPBACK}:{port}", "-quiet", *verify, *options]


def stale_error(libssl, environment):
    """What lies on OpenSSL's stack once a program has made a context."""
    script = """
import ctypes, sys
libssl = ctypes.CDLL(sys.argv[1])
libssl.TLS_method.restype = ctypes.c_void_p
assert libssl.SSL_CTX_new(ctypes.c_void_p(libssl.TLS_method()))
print(libssl.ERR_peek_error())
"""
    return int(run([sys.executable, "-c", script, libssl], environment))


def guide(heading):
    """The text of a section of docs/tls.md."""
    return (ROOT / "docs/tls.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def operations(profile):
    return [(line["operation"], line["group"]) for line in read_profile(profile)]


def serve(site, *options):
    return site.start([*site.serve(), "--connections", "8", *options])


def stop(server):
    """A clean exit, so that LeakSanitizer has its say."""
    server.process.terminate()
    assert server.wait() == 0, server.output()


def send(site, port, *options):
    return attempt([*site.send("alpha", port), *options], site.environment())


def record(site, *watt_hours):
    run(site.record("alpha", *watt_hours), site.base_environment)


def column(path, query):
    with closing(sqlite3.connect(path, timeout=DEADLINE_S)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [value for (value,) in database.execute(query)]


def queued(site):
    return column(site.folder / "alpha.queue", "SELECT watt_hours FROM queue")


def stored(path):
    return column(path, "SELECT watt_hours FROM readings ORDER BY rowid")
