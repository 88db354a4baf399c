"""Sets up nextpnr for the 7-series, which only Debian unstable packages.

It is unpacked into the cache with its own C library, and the system's packages are left alone.
"""

import shutil
from pathlib import Path

from frodo_zynq.errors import ToolError
from frodo_zynq_flow import cache, tools

PACKAGE = "nextpnr-himbaechel-xilinx"
_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def command(device: str) -> list[str | Path]:
    """The start of a command line, for a device such as xc7z010."""
    notice = f"Downloading {PACKAGE} from Debian unstable into the cache (nothing is installed)"
    root = cache.build("nextpnr", [PACKAGE], _unpack, notice)
    database = next(root.glob(f"usr/share/**/chipdb-{device}.bin"), None)
    if not database:
        raise ToolError(f"{PACKAGE} has no database for the {device}")
    loader = next(root.glob("usr/lib/*/ld-linux*.so.*"))
    start: list[str | Path] = ["env", f"PYTHONHOME={root / 'usr'}", loader]
    return [
        *start,
        "--library-path",
        loader.parent,
        root / "usr/bin" / PACKAGE,
        "--chipdb",
        database,
    ]


def _mirror(apt_get: Path) -> str:
    """The Debian archive among the machine's own sources."""
    listing = tools.run([apt_get, "indextargets", "--no-release-info", "--format", "$(REPO_URI)"])
    for source in listing.split():
        if source.endswith("/debian/"):
            return source
    raise ToolError(f"{PACKAGE} comes from Debian unstable, but apt has no Debian mirror here")


def _unpack(root: Path) -> None:
    apt_get, dpkg_deb = tools.programs({"apt-get": "apt", "dpkg-deb": "dpkg"})
    tools.apt("debian-archive-keyring")
    state = root / "apt"
    for folder in ("lists", "archives"):
        (state / folder / "partial").mkdir(parents=True)
    (state / "sources.list").write_text(
        f"deb [signed-by={_KEYRING}] {_mirror(apt_get)} unstable main\n"
    )
    (state / "status").touch()
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": state / "lists",
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
        "Debug::NoLocking": 1,
        "Acquire::Languages": "none",
    }
    apt = [str(apt_get), "--yes", *(f"--option={key}={value}" for key, value in settings.items())]
    tools.run([*apt, "update", "--error-on=any"])
    tools.run([*apt, "install", "--download-only", "--no-install-recommends", PACKAGE])
    for package in sorted(state.glob("archives/*.deb")):
        tools.run([dpkg_deb, "--extract", package, root])
    shutil.rmtree(state)
