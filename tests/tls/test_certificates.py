import stat

import pytest

from frodo_zynq_sim.meter.site import MAKE_CERTIFICATES
from tests.tls.support import attempt


def verifies(folder, name, *options):
    command = ["openssl", "verify", "-x509_strict", "-CAfile", folder / "ca.pem", *options]
    return attempt([*command, folder / f"{name}.pem"], {}).returncode == 0


def test_each_certificate_has_one_purpose(certificates):
    assert verifies(certificates, "alpha", "-purpose", "sslclient")
    assert not verifies(certificates, "alpha", "-purpose", "sslserver")
    assert verifies(certificates, "server", "-purpose", "sslserver", "-verify_ip", "127.0.0.1")
    assert verifies(certificates, "server", "-verify_hostname", "localhost")
    assert not verifies(certificates, "server", "-purpose", "sslclient")


def test_keys_are_private(certificates):
    modes = {key.name: stat.S_IMODE(key.stat().st_mode) for key in certificates.glob("*.key")}
    assert modes == dict.fromkeys(["ca.key", "server.key", "alpha.key", "beta.key"], 0o600)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["meter", "gamma", "alpha"], "alpha.pem exists already"),
        (["server", "localhost"], "server.pem exists already"),
        (["meter", "ca"], "cannot be called"),
        (["meter", "../outside"], "no meter name"),
        (["meter", "a/O=Utility"], "no meter name"),
        (["meter", ""], "no meter name"),
        (["meter", "m" * 65], "longer than 64"),
        (["server", "a,DNS:b"], "no host name"),
        (["client", "gamma"], "usage"),
    ],
)
def test_a_refusal_changes_nothing(certificates, arguments, cause):
    def contents():
        return {path: path.read_bytes() for path in certificates.iterdir()}

    before = contents()
    result = attempt([MAKE_CERTIFICATES, certificates, *arguments], {})
    assert result.returncode != 0
    assert cause in result.stderr
    assert contents() == before
