"""clang-tidy, with the flags that each file is built with."""

import functools
import importlib
from fnmatch import fnmatch

from frodo_zynq import fabrics
from frodo_zynq.paths import ROOT
from frodo_zynq_flow import system
from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import csim, native, rtl

FOLDERS = [
    "hls",
    "host/include",
    "host/src",
    "driver",
    "sim/a9",
    "sim/dma",
    "sim/system",
    "tests/library",
]
COMMON = ["-Wall", "-Wextra", "-D_GNU_SOURCE", *(f"-I{folder}" for folder in FOLDERS)]
COMMON += ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=25000"]
STANDARDS = {".c": "-std=c11", ".cpp": "-std=c++17"}

# HLS code passes ap_int by value and has arrays of streams. The analyser misreads AMD's headers.
NOT_FOR_HLS = (
    "--checks=-clang-analyzer-*,-performance-unnecessary-value-param,"
    "-bugprone-pointer-arithmetic-on-polymorphic-object"
)


def amd_headers():
    return [*csim.include_flags(), "-Wno-unknown-pragmas", "-Wno-unused-label"]


def checked_streams():
    return [*csim.checked_flags(), "-Wno-unknown-pragmas"]


def kernel():
    return ["-std=c++14", f"-I{fabrics.resolve().include}", *amd_headers()]


def verilated(top=rtl.TOP):
    sources = [ROOT / "tests" / "kernel" / "loopback.v", *system.dma_sources()]
    command = [tools.program("verilator"), "--cc", "-Wno-fatal", "--top-module", top, *sources]
    inputs = [*sources, top]
    folder = cache.build("lint-verilated", inputs, lambda f: tools.run([*command, "--Mdir", f]))
    return [*rtl.runtime_flags(), f"-isystem{folder}"]


def armhf():
    tools.apt("libc6-dev-armhf-cross")
    headers = "-isystem/usr/arm-linux-gnueabihf/include"
    return ["--target=armv7a-linux-gnueabihf", "-mfpu=neon", "-nostdlibinc", headers]


def bare_metal(cpu):
    tools.apt("libnewlib-dev")
    target = {"m4": "thumbv7em", "a9": "armv7a"}[cpu]
    settings = ["-DDMA_BASE=0x40400000", "-DCONSOLE_UART=0", "-DCPU_MHZ=650", "-DFABRIC_MHZ=1"]
    includes = ["-nostdlibinc", "-isystem/usr/include/newlib", "-Ihost/tools"]
    return [f"--target={target}-none-eabihf", f"-mcpu=cortex-{cpu}", *includes, *settings]


def openssl():
    tools.apt("libssl-dev", "libsqlite3-dev")
    return []


def valgrind():
    tools.apt("valgrind")
    return []


def botan():
    return ["-std=c++20", f"-isystem{importlib.import_module('tests.tls.botan').headers()}"]


def xrt():
    tools.apt("libxrt-dev", "uuid-dev")
    settings = ["-DFZ_DMA_BASE=0", '-DFZ_DMA_INSTANCE=""', "-DFZ_SLOWEST_MHZ=1"]
    return ["-isystem/usr/include/xrt", *settings]


# The first pattern that a file matches gives its further flags.
RULES = {
    "hls/*": kernel,
    "host/src/kem/cpu/neon.c": armhf,
    "*/m4/*": lambda: bare_metal("m4"),
    "host/examples/zynq/*": lambda: bare_metal("a9"),
    "host/examples/*": openssl,
    "host/provider/*": openssl,
    "host/tools/*": lambda: ['-DFZ_BOARD_CLOCKS={"",1}', "-DFZ_ASSUMED_MHZ=1"],
    "*xrt*": xrt,
    "sim/dma/rtl_kernel.*": lambda: verilated(rtl.ACCELERATOR),
    "sim/dma/csim_kernel.cpp": checked_streams,
    "sim/kernel/*": verilated,
    "sim/system/*": lambda: [*verilated(system.SYSTEM), *native.system_flags()],
    "tests/flow/cases/moods.cpp": checked_streams,
    "tests/flow/*": kernel,
    "tests/linux/*": openssl,
    "tests/secrets/*": valgrind,
    "tests/upsets/*": lambda: [*verilated(rtl.ACCELERATOR), f"-I{native.DMA}"],
    "tests/*/botan_peer.cpp": botan,
    "tests/tls/*": openssl,
    "*": list,
}


class Findings(Exception):
    pass


@functools.cache
def further_flags(pattern):
    return RULES[pattern]()


def check(file):
    """Returns the findings. A clean result is cached by the file's text and every header's."""
    pattern = next(pattern for pattern in RULES if fnmatch(str(file), pattern))
    flags = [STANDARDS[file.suffix], *COMMON, *further_flags(pattern)]
    options = ["--quiet", *[NOT_FOR_HLS] * (RULES[pattern] in (kernel, checked_streams))]
    tidy, clang = tools.programs({"clang-tidy-19": "clang-tidy-19", "clang-19": "clang-19"})
    expanded = tools.attempt([clang, *flags, "-E", "-P", "-frewrite-includes", file], cwd=ROOT)

    def run(_folder):
        result = tools.attempt([tidy, *options, file, "--", *flags], cwd=ROOT)
        if result.returncode:
            raise Findings(result.stdout or result.stderr)

    settings = [path for p in file.parents if (path := ROOT / p / ".clang-tidy").exists()]
    inputs = [tidy.resolve(), *settings, ROOT / file, expanded.stdout, *options, *flags]
    try:
        cache.build(
            "lint", [i.replace(str(ROOT), "") if isinstance(i, str) else i for i in inputs], run
        )
    except Findings as findings:
        return str(findings)
    return ""
