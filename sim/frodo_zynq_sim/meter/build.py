"""Builds the provider and the example's two programs."""

import shutil
from pathlib import Path

from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import library


def build(*cmake_options: str, armhf: bool = False) -> Path:
    """Returns a folder with lib/frodozynq.so, bin/frodo-meter and bin/frodo-meter-server."""
    tools.apt("libssl-dev", "libsqlite3-dev")
    options = ["-DFZ_TOOLS=OFF", "-DFZ_WERROR=ON", *cmake_options]

    def make(folder: Path) -> None:
        tree = folder / "tree"
        library.build(tree, *options, armhf=armhf)
        for part in ("bin", "lib"):
            (tree / part).rename(folder / part)
        shutil.rmtree(tree)

    notice = "Building the OpenSSL provider and the meter"
    return cache.build("meter", [*library.inputs(armhf), *options], make, notice)
