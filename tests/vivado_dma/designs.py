"""Overlays that others built with Vivado, recovered from their bits as modules of the simulator.

They are no part of this project. `make vivado-dma` names a folder, in which they are known by their
digests. docs/verification.md says where they were published.
"""

import hashlib
import os
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from frodo_zynq.errors import InputError
from frodo_zynq_flow import readback
from frodo_zynq_flow.circuit import HIGH, LOW, Gate
from frodo_zynq_sim import circuit

FOLDER = os.environ.get("VIVADO_FOLDER")

KNOWN = {
    "loopback": (
        "dma_tutorial.bit",
        "c8ef4e84495597ec251aae53e88e43184118e760d430aebbf65dafbced78ceb4",
    ),
    "adder": (
        "dma_axis_ip_example.bit",
        "66466b25f61af954640d242bc2e459446515b8c93e53c4fa8ba120b49e8acf8e",
    ),
    "filter": ("stream.bit", "bb22843edafb0f4840082e90a697da206b7446de71641f9f04fac5408dbcc88d"),
}
FOUR_BYTES = 2  # as AXI's AxSIZE has it
COPY = 0b10  # a gate's table


@cache
def _files():
    found = Path(FOLDER).rglob("*.bit")
    return {hashlib.sha256(path.read_bytes()).hexdigest(): path for path in found}


def find(name):
    published, digest = KNOWN[name]
    if digest not in _files():
        raise InputError(f"no .bit file in {FOLDER} is {published}: see docs/verification.md")
    return _files()[digest]


@cache
def module(name):
    design = readback.read_foreign(find(name)).circuit
    _fit_our_processor(design)
    return circuit.module(design)


def _fit_our_processor(design):
    """Our model of the processor has one HP port, and only the pins that our own DMA needs."""
    ports = defaultdict(dict)
    for port, bits in design.ports.items():
        if max(bits.values()) > HIGH or port.startswith("MAXIGP0"):
            shared = re.sub(r"^SAXIHP\d", "SAXIHP0", port)
            assert shared not in ports, f"two HP ports use {port}"
            ports[shared] = bits
    design.ports = ports

    def drive(port, bit, source):
        if bit in ports[port]:
            design.gates.append(Gate(ports[port][bit], [source], COPY))

    for port in ("MAXIGP0ARSIZE", "MAXIGP0AWSIZE"):
        for bit in range(2):
            drive(port, bit, HIGH if FOUR_BYTES >> bit & 1 else LOW)
    # The filter takes its reset from a GPIO pin.
    drive("EMIOGPIOO", 0, ports["FCLKRESETN"][0])
    for port in ports.keys() - set(circuit.ports()):
        del ports[port]
