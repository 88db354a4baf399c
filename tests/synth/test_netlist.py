"""The netlist whose area is reported still does the kernel's work."""

import random

import pytest

from frodo_zynq import fabrics
from frodo_zynq_flow import synth
from tests.kernel import wire
from tests.kernel.kernel import encryption, random_product
from tests.kernel.reference import expected_output
from tests.synth.gates import Netlist

FABRIC = fabrics.resolve("z7010")
MAX_CYCLES = 20_000
STALL_SHARE = 0.1


@pytest.fixture(scope="module")
def netlist():
    netlist = Netlist(synth.synthesise(FABRIC).netlist)
    netlist.settle()
    netlist.clock()
    netlist["ap_rst_n"] = 1
    return netlist


def exchange(netlist, request):
    stalls, reply, offered = random.Random(1), b"", False
    netlist["request_TKEEP"] = 0xFF
    for _ in range(MAX_CYCLES):
        offered = bool(request) and (offered or stalls.random() > STALL_SHARE)
        netlist["request_TVALID"] = offered
        netlist["request_TDATA"] = int.from_bytes(request[:8], "little")
        netlist["request_TLAST"] = len(request) == 8
        netlist["reply_TREADY"] = stalls.random() > STALL_SHARE
        netlist.settle()
        if offered and netlist["request_TREADY"]:
            request, offered = request[8:], False
        arrives = netlist["reply_TVALID"] and netlist["reply_TREADY"]
        reply += netlist["reply_TDATA"].to_bytes(8, "little") if arrives else b""
        ends = arrives and netlist["reply_TLAST"]
        netlist.clock()
        if ends:
            return wire.parse_reply(reply)
    pytest.fail(f"no reply in {MAX_CYCLES} cycles")


def jobs():
    rng = random.Random(3)
    return {
        "identify": [wire.IDENTIFY],
        "hashes": [
            wire.shake(rng.randbytes(341), 43),
            wire.shake(rng.randbytes(277), 35, bits=256, domain=0x5F, chained=4),
        ],
        "noise": [wire.sample(n, rng.randbytes(2048)) for n in wire.SETS],
        "as": random_product(rng, "AS", 640, 3, "shake"),
        "sa-from-host": random_product(rng, "SA", 1344, 2, "host"),
        "encryption": encryption(FABRIC, 640, rng.randbytes(80), rows=5),
    }


@pytest.mark.parametrize("name", jobs())
def test_a_job_gives_the_models_answer(netlist, name):
    request = wire.job(*jobs()[name])
    reply = exchange(netlist, request)
    assert (reply.status, reply.output) == ("OK", expected_output(FABRIC, request))
    assert reply.cycles >= len(reply.output) // 8


def test_a_bad_request_is_refused(netlist):
    assert exchange(netlist, wire.header() + wire.shake(bytes(64), 1)[:32]).status == "TRUNCATED"
