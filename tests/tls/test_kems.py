"""The provider's KEMs through OpenSSL's EVP interface, under AddressSanitizer."""

import hashlib
import random
import re
from pathlib import Path

import pytest

from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.site import read_profile
from tests.model import Model
from tests.tls.support import GROUPS, attempt, run, simulated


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
        (["encaps", "frodo640shake", "00" * len(pk)], "blank"),
        (["encaps", "frodo640shake", "a5" * len(pk)], "blank"),
        (["encaps", "x25519_frodo640shake", "09" * 32 + "ff" * len(pk)], "blank"),
        (["decaps", "frodo640shake", damaged.hex(), "00"], "unusable key"),
        (["decaps", "frodo640shake", pk.hex(), "00"], "unusable key"),
        (["decaps", "x25519_frodo640shake", sk.hex(), "00"], "no standard encoding"),
    ]:
        result = attempt([evp_kem, *arguments], site.environment())
        assert result.returncode == 1
        assert cause in result.stderr


def test_a_key_with_one_bad_row_never_leaves(site, evp_kem):
    """Such a key comes in, since the check of a key that is loaded reads only some rows."""
    _, pk, sk = model_keys("FrodoKEM-640-SHAKE")
    weak_pk = bytearray(pk)
    weak_pk[16 + 15 * 333] ^= 0x40  # after the seed, a row of B has 15 bytes
    weak = sk[:16] + weak_pk + sk[16 + len(pk) : -16] + hashlib.shake_128(weak_pk).digest(16)
    for key, n in [(sk, 1), (weak, 0)]:
        output = run([evp_kem, "export", "frodo640shake", key.hex()], site.environment())
        assert output == f"check={n} raw={n} param={n} der={n} pem={n} text={n}\n"


@pytest.fixture
def failing():
    """Settings of a device that passes its self-test, and then fails one job."""
    fault = "fault=s2mm_slave_error@20"
    return {**simulated("csim"), "offload": "shake,as", "backend_options": fault}


@pytest.mark.parametrize("settings", [{}, {"fall_back": "Off"}], ids=str)
def test_a_failing_device_is_an_error(site, evp_kem, failing, settings):
    command = [evp_kem, "health", "frodo640shake", "2"]
    result = attempt(command, site.environment(**failing, **settings))
    assert result.returncode == 1
    assert "the FrodoKEM backend failed" in result.stderr


def test_fall_back_does_a_failed_operation_again_and_counts_it(site, evp_kem, failing):
    profile = site.folder / "profile"
    environment = site.environment(**failing, fall_back="yes", profile=profile)
    assert run([evp_kem, "health", "frodo640shake", "1"], environment) == "1 1 1\n"
    (line,) = read_profile(profile)
    assert (line["fell_back"], line["failures"], line["fallbacks"]) == (True, 1, 1)


def test_a_working_device_counts_nothing(site, evp_kem):
    profile = site.folder / "profile"
    environment = site.environment(**simulated("csim"), fall_back="yes", profile=profile)
    assert run([evp_kem, "health", "frodo640shake", "1"], environment) == "0 0 0\n"
    (line,) = read_profile(profile)
    assert (line["fell_back"], line["failures"], line["fallbacks"]) == (False, 0, 0)


@pytest.mark.parametrize("switch", ["fall_back", "masking", "verify_keygen"])
def test_the_list_shows_a_switch_that_is_on(site, switch):
    environment = site.environment(**{switch: "TRUE"})
    listing = run(["openssl", "list", "-providers", "-verbose"], environment)
    assert f"build info: backend cpu, {switch} on\n" in listing


@pytest.mark.parametrize("masking", ["no", "yes"])
def test_masking_keeps_decapsulation_out_of_the_fabric(site, evp_kem, masking):
    profile = site.folder / "profile"
    settings = {**simulated("csim", "z7020"), "masking": masking, "verify_keygen": masking}
    run([evp_kem, "contract", "frodo640shake"], site.environment(**settings, profile=profile))
    decaps = read_profile(profile)[-1]
    assert (decaps["operation"], decaps["offload"] == "kem") == ("decaps", masking == "no")
