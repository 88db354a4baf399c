"""The provider's KEMs through OpenSSL's EVP interface, under AddressSanitizer."""

import random
import re
from pathlib import Path

import pytest

from frodo_zynq_flow import tools
from tests.model import Model
from tests.tls.support import GROUPS, attempt, run


@pytest.fixture(scope="module")
def evp_kem(tmp_path_factory, sanitized):
    program = tmp_path_factory.mktemp("evp") / "evp_kem"
    source = Path(__file__).with_name("evp_kem.c")
    tools.run(["cc", "-Wall", "-Wextra", "-Werror", source, "-lcrypto", "-o", program])
    return program


def model_keys(algorithm):
    model = Model(algorithm)
    return model, *model.keygen(random.Random(1).randbytes(model.keygen_coin_bytes))


def test_openssl_lists_the_kems_and_the_backend(site):
    listing = ["openssl", "list", "-kem-algorithms", "-providers", "-verbose"]
    output = run(listing, site.environment())
    assert sorted(re.findall(r"\b(\w*frodo\d\w+).* @ frodozynq", output)) == sorted(
        map(str, GROUPS)
    )
    assert "build info: backend cpu\n" in output


def test_every_kem_round_trips_and_refuses_misuse(site, evp_kem):
    output = run([evp_kem, "contract", *map(str, GROUPS)], site.environment())
    bits = {640: 128, 976: 192, 1344: 256}
    assert output.splitlines() == [f"{g} {bits[g.n]} {g.ciphertext_size}" for g in GROUPS]


@pytest.mark.parametrize("group", [group for group in GROUPS if not group.curve], ids=str)
def test_each_name_is_the_algorithm_that_it_says(site, evp_kem, group):
    model, pk, sk = model_keys(group.algorithm)
    environment = site.environment()
    ct, ss = run([evp_kem, "encaps", str(group), pk.hex()], environment).split()
    assert model.decaps(sk, bytes.fromhex(ct)).hex() == ss
    assert run([evp_kem, "decaps", str(group), sk.hex(), ct], environment).strip() == ss


def test_bad_raw_keys_are_refused_with_the_cause(site, evp_kem):
    _, pk, sk = model_keys("FrodoKEM-640-SHAKE")
    damaged = sk[:100] + bytes([sk[100] ^ 1]) + sk[101:]
    for arguments, cause in [
        (["encaps", "frodo976shake", pk.hex()], "has 15632 bytes, not 9616"),
        (["decaps", "frodo640shake", damaged.hex(), "00"], "unusable key"),
        (["decaps", "frodo640shake", pk.hex(), "00"], "unusable key"),
        (["decaps", "x25519_frodo640shake", sk.hex(), "00"], "no standard encoding"),
    ]:
        result = attempt([evp_kem, *arguments], site.environment())
        assert result.returncode == 1
        assert cause in result.stderr
