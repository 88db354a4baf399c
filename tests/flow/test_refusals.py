"""C++ outside the subset is refused at its line, and never translated into something else."""

import pytest

from frodo_zynq_flow.lower import Refusal, lower
from tests.flow.harness import CASES

TEMPLATE = """#include "case.h"
int elsewhere(int);
static int forever(int x) {{ return x == 9 ? 0 : forever(x * 77 + 1); }}
static int shared() {{ static int count; return count++; }} // shared
static void first(port &in, hls::stream<int> &link) {{ // process
#pragma HLS PIPELINE II=1 style=flp
    int x = in.read().data;
    {first}
    link.write(x);
}}
static void second(hls::stream<int> &link, port &out) {{
#pragma HLS PIPELINE II=1 style=flp
    out.write(beat_of(link.read() + shared()));
}}
void top(port &in, port &out) {{ // top
#pragma HLS DATAFLOW
#pragma HLS INTERFACE axis port=in
#pragma HLS INTERFACE axis port=out
    static hls::stream<int> link;
    first(in, link);
    {top}
}}
"""
HERE = "// here"
SECOND = "second(link, out);"
RAM = """struct pair { int a, b; }; static pair m[8];
#pragma HLS BIND_STORAGE variable=m type=ram_s2p impl=bram
"""
BIND_Y = "#pragma HLS BIND_STORAGE variable=y type=ram_s2p impl=bram"
ROM = """static const uint32_t wide[4] = {1, 2, 3, 4};
#pragma HLS BIND_STORAGE variable=wide type=rom_np impl=bram // here
"""
DEEP_RAM = RAM + "#pragma HLS LATENCY max=3\n"

# The code in the first process, the mark on the line to blame, and the reason.
IN_A_PROCESS = [
    ("while (x & 1) x = x * 3 >> 1; // here", HERE, "a loop without a constant bound"),
    ("for (int i = 0; i < x; i++) x--; // here", HERE, "a loop without a constant bound"),
    ("do x = x * 77 + 1; while (x != 9); // here", HERE, "a loop without a constant bound"),
    ("x = forever(x);", "forever", "recursion without a constant bound"),
    ("x = x * 1.5; // here", HERE, "the operation sitofp"),
    ("x = x / 3; // here", HERE, "a division"),
    ("x = x / 4; // here", HERE, "a division"),
    ("x = elsewhere(x); // here", HERE, "which has no body"),
    ("x = *new int(x); // here", HERE, "which has no body"),
    ("x = long(&x) + 1; // here", HERE, "arithmetic on an address"),
    ("volatile int y = x; // here", HERE, "volatile"),
    ("int y[2] = {}; x = *(y + 2); // here", HERE, "an access outside y"),
    ("static int y = x; // here", HERE, "initial value is not a constant"),
    ("static int y, *p; p = &y;", "process", "the pointer in the static p"),
    ("x = ap_uint<32>(7) < x; // here", HERE, "one that may be negative"),
    ("x = (ap_uint<4>(x), ap_uint<4>(1)); // here", HERE, "deleted operator"),
    ("x += in.read().data; // here", HERE, "a second use of the stream in"),
    ("if (x) link.write(1);", "link.write(x)", "a second use of the stream link"),
    ("x += shared();", "// shared", "the static count, which no single process owns"),
    ("#pragma HLS INTERFACE s_axilite port=return // here", HERE, "Hint: a kernel has"),
    ("#pragma HLS ALLOCATION operation instances=mul // here", HERE, "is not translated"),
    ('_Pragma("HLS reset variable=x") // here', HERE, "unknown pragma"),
    ("#pragma HLS reset variable=x // here", HERE, "not a static"),
    (RAM + "x = m[x & 7].a;", "process", "a RAM read takes a stage"),
    (DEEP_RAM + "m[x & 7] = {m[x & 7].b, x}; x = m[1].a; // here", HERE, "after a write"),
    (DEEP_RAM + "x = m[x & 7].a + m[0].a; // here", HERE, "two reads of the RAM m"),
    (DEEP_RAM + "m[x & 7] = {}; m[0] = {}; // here", HERE, "two writes of the RAM m"),
    (DEEP_RAM + "m[x & 7].a = x;", "process", "a write to part of a word"),
    # Read, modify and write needs a DEPENDENCE distance.
    (DEEP_RAM + "pair p = m[x & 7]; m[x & 7] = {p.b, x}; x = p.a;", "process", "max=3"),
    (RAM + "#pragma HLS reset variable=m // here", HERE, "reset on a RAM"),
    (ROM, HERE, "a ROM of more than 1024 words or 18 bits"),
]
PIPELINE = "\n#pragma HLS PIPELINE\n"
IN_A_SEQUENCE = [
    ("for (;;) {" + PIPELINE + "while (x & 1) x /= 2; } // here", HERE, "has to be unrolled"),
    ("for (int i = 0; i < x; i++) { // here\n#pragma HLS UNROLL\n}", HERE, "has to be unrolled"),
    ("int y[2] = {}; for (int i = 0; i < x; i++) x += *(y + 2); // here", HERE, "outside y"),
    ("static char y[1 << 21]; x = y[x]; // here", HERE, "more than the chip's memory"),
    ("int y[8]; y[x] = x; ((char *)y)[1] = 0; // here", HERE, "part of a word of the RAM y"),
    ("struct { int a[2]; } y[8]; x = y[x].a[x & 1]; // here", HERE, "into a word of the RAM y"),
    ("int y[8];\n#pragma HLS ARRAY_PARTITION variable=y dim=2 // here", HERE, "check its dim"),
    ("#pragma HLS LATENCY max=3 // here", HERE, "LATENCY outside"),
    ("static int y[8] = {1};\n" + BIND_Y + " // here", HERE, "has initial values"),
    ("x += shared();", "// shared", "the static count, which no single process owns"),
    ("[] { // here\n#pragma HLS DATAFLOW\n}();", HERE, "called in sequence"),
]
IN_THE_TOP = [
    ("int n; [&] { n = link.read(); }(); // here", HERE, "a write to n of the DATAFLOW"),
    ("[&] { return link.read(); }(); // here", HERE, "a process that returns a value"),
    ("", "// top", "it needs one writer and one reader"),
    ("link.read(); // here", HERE, "its reader must be one process"),
    (SECOND + "\n" + SECOND, "link.read()", "its reader must be one process"),
]


def check(tmp_path, text, mark, reason):
    (source := tmp_path / "kernel.cpp").write_text(text)
    line = next(n for n, code in enumerate(text.splitlines(), 1) if mark in code)
    with pytest.raises(Refusal, match=reason) as refusal:
        lower(source, "top", [CASES])
    assert str(refusal.value).startswith(f"{source}:{line}:")


def test_the_template_itself_is_accepted(tmp_path):
    switched_off = "#if 0\n#pragma HLS ALLOCATION\n#endif"
    (source := tmp_path / "kernel.cpp").write_text(TEMPLATE.format(first=switched_off, top=SECOND))
    assert "module top (" in lower(source, "top", [CASES])


def test_a_branch_on_well_mixed_bytes_does_not_swamp_the_prover(tmp_path):
    mixing = """uint8_t b[4] = {uint8_t(x), uint8_t(x >> 8), uint8_t(x >> 16), uint8_t(x >> 24)};
    for (int i = 0; i < 40; i++)
        b[i % 4] ^= uint8_t(b[(i + 1) % 4] << 3 | b[(i + 1) % 4] >> 5) & b[(i + 2) % 4];
    if (b[3] == 7) x++;"""
    (source := tmp_path / "kernel.cpp").write_text(TEMPLATE.format(first=mixing, top=SECOND))
    assert "module top (" in lower(source, "top", [CASES])


@pytest.mark.parametrize(("code", "mark", "reason"), IN_A_PROCESS)
def test_in_a_process(tmp_path, code, mark, reason):
    check(tmp_path, TEMPLATE.format(first=f"\n{code}\n", top=SECOND), mark, reason)


@pytest.mark.parametrize(("code", "mark", "reason"), IN_A_SEQUENCE)
def test_in_a_function_with_loops(tmp_path, code, mark, reason):
    sequence = TEMPLATE.replace("#pragma HLS PIPELINE II=1 style=flp\n", "")
    check(tmp_path, sequence.format(first=f"\n{code}\n", top=SECOND), mark, reason)


@pytest.mark.parametrize(("code", "mark", "reason"), IN_THE_TOP)
def test_in_the_top(tmp_path, code, mark, reason):
    check(tmp_path, TEMPLATE.format(first="", top=code), mark, reason)
