import shutil
from pathlib import Path

import pytest

from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.build import build
from frodo_zynq_sim.meter.site import LOOPBACK, Site
from tests.tls.support import newer_openssl

SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g1"


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("certificates"), build=None)
    site.certify("server", "localhost", LOOPBACK)
    site.certify("meter", "alpha", "beta")
    return site.folder


@pytest.fixture(scope="session")
def sanitized():
    """A build under AddressSanitizer, and what lets an uninstrumented program load it."""
    folder = build("-DCMAKE_BUILD_TYPE=None", f"-DCMAKE_C_FLAGS={SANITIZE}")
    libraries = [
        tools.run(["cc", f"-print-file-name={name}"]).strip()
        for name in ("libasan.so", "libstdc++.so")  # ASan must find __cxa_throw when it starts
    ]
    # A status of its own, so that no test takes a sanitizer's report for a clean refusal.
    options = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
    return folder, {"LD_PRELOAD": " ".join(libraries), **options}


@pytest.fixture(scope="session", params=["system", "conda-3.5", "conda-3.6", "conda-4.0"])
def openssl(request):
    """The program. The provider is built against the system's OpenSSL, and loads in each."""
    return "openssl" if request.param == "system" else newer_openssl(request.param) / "bin/openssl"


@pytest.fixture(scope="session")
def faults(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("faults.c")
    tools.run(["cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", source, "-o", library])
    return {"LD_PRELOAD": str(library)}


@pytest.fixture
def folder(tmp_path, certificates):
    """Its name has characters that a shell or OpenSSL's configuration would take for syntax."""
    return shutil.copytree(certificates, tmp_path / "a $site #1")


@pytest.fixture
def site(folder, sanitized):
    return Site(folder, *sanitized)


@pytest.fixture
def release(folder):
    """The same site with the release build. Debian's curl hangs at start if ASan is preloaded."""
    return Site(folder, build())
