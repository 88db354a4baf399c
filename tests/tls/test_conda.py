"""The guide's recipes, and all else that needs another OpenSSL than Debian 12's."""

import os
import re
import sys
from pathlib import Path

import pytest

from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.build import build
from frodo_zynq_sim.meter.site import Site
from tests.tls.support import attempt, guide, newer_openssl, run, stale_error

with_cms = pytest.mark.parametrize("series", ["3.6", "4.0"])


def recipes(heading):
    return re.findall(r"```sh\n(.*?)```", guide(heading), re.DOTALL)


@pytest.fixture
def shell(release, series, tmp_path, monkeypatch):
    """The guide's shell, in a folder that stands for a checkout."""
    monkeypatch.chdir(tmp_path)
    Path("host").symlink_to(ROOT / "host")
    Path("bin").mkdir()
    Path("bin/frodozynq").symlink_to(Path(sys.executable).with_name("frodo-zynq"))
    path = [newer_openssl(series) / "bin", tmp_path / "bin", os.environ["PATH"]]
    environment = release.environment() | {"PATH": os.pathsep.join(map(str, path))}

    def execute(script, succeeds=True):
        result = attempt(["sh", "-e", "-c", script], environment)
        assert (result.returncode == 0) == succeeds, result.stderr
        return result.stdout

    return execute


@pytest.fixture
def certified(shell):
    """Follows the guide until a utility has a certificate, and stays in that folder."""
    (recipe, _) = recipes("Keys and certificates")
    os.chdir(shell(f"{recipe}pwd").splitlines()[-1])


@pytest.mark.parametrize("series", ["3.5", "3.6", "4.0"])
def test_a_secret_goes_to_a_certificate(shell, certified):
    shell(recipes("Keys and certificates")[1])
    assert Path("sent.ss").read_bytes() == Path("received.ss").read_bytes() != b""


@with_cms
def test_a_reading_is_signed_and_sealed(shell, certified):
    seal, unseal = recipes("Encrypt a message")
    shell(seal)
    shell(unseal)
    assert Path("received.json").read_bytes() == Path("reading.json").read_bytes() != b""
    assert Path("sender.pem").read_text() == Path("kitchen.pem").read_text()
    names = re.findall(r"OBJECT +:(.*)", shell("openssl asn1parse -inform der -in sealed.der"))
    assert {"id-smime-ori-kem", "FrodoKEM-976-SHAKE", "HKDF-SHA256", "aes-256-gcm"} <= set(names)

    Path("received.json").unlink()
    sealed = Path("sealed.der").read_bytes()
    for place in (1000, len(sealed) - 100, len(sealed) - 1):  # the KEM's part, the text, the tag
        damaged = bytearray(sealed)
        damaged[place] ^= 1
        Path("sealed.der").write_bytes(damaged)
        shell(unseal, succeeds=False)
        assert not Path("received.json").exists()


@with_cms
def test_nothing_goes_to_a_key_that_is_not_certified_as_the_utilitys(shell, certified):
    shell("""
        openssl genpkey -algorithm FrodoKEM-976-SHAKE | openssl pkey -pubout -out other.pub
        certify="openssl x509 -new -force_pubkey other.pub"
        $certify -subj /CN=utility -key kitchen.key -out forged.pem
        $certify -subj /CN=hall -CA ca.pem -CAkey ca.key -out hall.pem
        mv utility.pem real.pem
    """)
    send, (seal, unseal) = recipes("Keys and certificates")[1], recipes("Encrypt a message")
    for parts in ("kitchen.pem other.pub", "kitchen.pem forged.pem", "forged.pem", "hall.pem"):
        shell(f"cat {parts} >utility.pem")
        shell(send, succeeds=False)
        shell(seal, succeeds=False)
        assert not Path("message.ct").exists()
        assert not Path("sealed.der").exists()

    shell("cat other.pub real.pem forged.pem >utility.pem")
    shell(send + seal + unseal)
    assert Path("sent.ss").read_bytes() == Path("received.ss").read_bytes()
    assert Path("received.json").read_bytes() == Path("reading.json").read_bytes()


@with_cms
def test_a_signer_from_the_systems_authorities_is_refused(shell, certified):
    seal, unseal = recipes("Encrypt a message")
    shell("""
        ../../host/examples/meter/make-certificates public meter kitchen
        mv public/kitchen.* .
        openssl rehash public
    """)
    shell(seal)
    shell(f"export SSL_CERT_DIR=public\n{unseal}", succeeds=False)


@with_cms
def test_bouncy_castles_messages(shell, vectors):
    texts = set()
    messages = sorted(vectors.glob("cms/*_kemri_*.der"))
    assert len(messages) == 8
    for message in messages:
        stem = str(message).split("_kemri_")[0]
        recipient = f"-recip '{stem}_ee.der' -inkey '{stem}_priv.der'"
        texts.add(shell(f"openssl cms -decrypt -inform der -in '{message}' {recipient}"))
    assert texts == {"Hello, World!"}


@pytest.mark.parametrize("series", ["3.5"])
def test_bouncy_castles_ciphertexts(shell, vectors):
    keys = sorted(vectors.glob("keys/*_priv.der"))
    assert keys
    for key in keys:
        stem = str(key).removesuffix("_priv.der")
        shell(f"openssl pkeyutl -decap -inkey '{key}' -in '{stem}_ciphertext.bin' -secret ss")
        assert Path("ss").read_bytes() == Path(f"{stem}_ss.bin").read_bytes()


def test_all_builds_without_warnings_on_openssl_4(tmp_path):
    prefix = newer_openssl("4.0")
    folder = build(f"-DOPENSSL_ROOT_DIR={prefix}", "-DFZ_METER=ON", "-DCMAKE_BUILD_TYPE=None")
    assert b"libssl.so.4" in (folder / "bin/frodo-meter").read_bytes()
    environment = Site(tmp_path, folder).environment()
    for openssl in (prefix / "bin/openssl", "openssl"):  # the second has another libcrypto
        key = run([openssl, "genpkey", "-algorithm", "FrodoKEM-976-SHAKE"], environment)
        assert key.startswith("-----BEGIN PRIVATE KEY-----\n")


@pytest.mark.parametrize("series", ["3.0", "3.2"])
def test_the_system_file_as_built_for_an_early_release_leaves_no_error(release, series, tmp_path):
    prefix = newer_openssl(series)
    tools.run(["cmake", "-S", ROOT, "-B", tmp_path, f"-DOPENSSL_ROOT_DIR={prefix}"])
    built = {"OPENSSL_CONF": str(tmp_path / "host/provider/system.cnf")}
    assert stale_error(prefix / "lib/libssl.so.3", release.environment() | built) == 0
