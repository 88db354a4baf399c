"""The numpy face of the kernels. tests/kernel examines the kernels themselves."""

import shutil

import numpy as np
import pytest

from frodo_zynq import Device, FrodoError, FrodoKEM, InputError, Kernels
from frodo_zynq.errors import SelfTestError
from frodo_zynq_sim import csim
from tests import model

N = 640
SEED = bytes(range(16))
SECRET = np.random.default_rng(1).integers(-12, 13, (8, N))


@pytest.fixture(scope="module")
def kernels():
    return Kernels(Device("csim"))


def test_shake(kernels):
    assert kernels.shake128(b"", 5) == model.shake(128, b"", 5)
    assert kernels.shake256(bytearray(300), 999) == model.shake(256, bytes(300), 999)
    assert kernels.profile.jobs == 1


def test_sampling_keeps_the_shape(kernels):
    values = np.random.default_rng(2).integers(0, 1 << 16, (5, 7)).T
    noise = kernels.sample(976, values)
    assert np.array_equal(noise, model.sample(976, values).astype(np.int16))


@pytest.mark.parametrize("rows", [12, N])
def test_products_from_a_seed_and_from_an_array(kernels, rows):
    a = model.matrix_a(N, SEED, rows=rows)
    for source in (SEED, a, np.asfortranarray(a).astype(np.int64)):
        assert np.array_equal(
            kernels.a_times_s(source, SECRET, rows=rows), model.a_times_s(a, SECRET)
        )
        secret = SECRET[:, :rows]
        assert np.array_equal(kernels.s_times_a(secret, source, n=N), model.s_times_a(secret, a))


def test_a_raw_job_that_the_fabric_refuses(kernels):
    with pytest.raises(FrodoError, match="header"):
        kernels.job([0, 1])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda k: k.shake128(b"", 1 << 40), "up to 65,504 bytes"),
        (lambda k: k.sample(N, [0.5]), "integers"),
        (lambda k: k.sample(N, [1 << 16]), "16 bits"),
        (lambda k: k.sample(512, [1]), "512"),
        (lambda k: k.a_times_s(SEED[:15], SECRET), "16 bytes"),
        (lambda k: k.a_times_s(SEED, SECRET.T), "8 rows"),
        (lambda k: k.a_times_s(SEED, SECRET, rows=-1), "rows"),
        (lambda k: k.a_times_s(SEED, SECRET, generator="host"), "generator"),
        (lambda k: k.a_times_s(SEED, SECRET * 2), "12"),
        (lambda k: k.a_times_s(np.zeros((4, 976), int), SECRET), "rows x 640"),
        (lambda k: k.s_times_a(SECRET, np.zeros((4, N), int)), "640 x n"),
    ],
)
def test_bad_operands_are_named(kernels, call, cause):
    with pytest.raises(InputError, match=cause):
        call(kernels)


@pytest.mark.slow
def test_an_altered_sampler_runs_without_the_self_test_but_serves_no_kem(tmp_path, monkeypatch):
    sampler = shutil.copytree(csim.HLS, tmp_path / "hls") / "hash" / "sampler.h"
    sampler.write_text(sampler.read_text().replace("(random & 1) != 0", "(random & 1) == 0"))
    monkeypatch.setattr(csim, "HLS", tmp_path / "hls")
    monkeypatch.setattr(csim, "_KERNEL", tmp_path / "hls" / "frodo_kernel.cpp")
    with pytest.raises(SelfTestError, match="sampler"):
        Device("csim", "tiny")
    with Device("csim", "tiny", self_test=False) as device:
        values = np.arange(0, 1 << 16, 77)
        noise = Kernels(device).sample(N, values)
        assert np.array_equal(noise, -model.sample(N, values).astype(np.int16))
        with pytest.raises(InputError, match="had its self-test"):
            FrodoKEM(device=device)
