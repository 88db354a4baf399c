import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from frodo_zynq import Device, FrodoKEM, SoftwareFallbackWarning, boards, fabrics
from frodo_zynq_flow.lower import kernel_verilog
from frodo_zynq_setup import tools
from tests.model import ALGORITHMS

SMALL = "--alg FrodoKEM-640-SHAKE"
FIELDS = {
    *("fabric_cycles", "compute_cycles", "transfer_cycles", "bytes_to_fabric"),
    *("bytes_from_fabric", "jobs", "shake_calls", "host_ns"),
}


@pytest.fixture
def wrong_decaps(monkeypatch):
    monkeypatch.setattr(FrodoKEM, "decaps", lambda *_: bytes(16))


def test_the_demo_runs_on_rtl_and_shows_the_fabrics_own_counts(cli):
    demo = cli(f"demo {SMALL}")
    assert demo.status == 0
    assert "on rtl, fabric z7010" in demo.out
    assert "ok    keys, ciphertext and secret match the official" in demo.out
    assert "simulated" in demo.out
    assert max(map(len, demo.out.splitlines())) <= 100
    for operation in cli(f"profile {SMALL} --backend rtl --json").json["operations"].values():
        for field in ("fabric_cycles", "compute_cycles", "transfer_cycles"):
            assert f" {operation[field]:,} " in demo.out


@pytest.mark.parametrize("backend", ["cpu", "csim"])
def test_the_demo_claims_no_cycles_where_none_are_counted(cli, backend):
    demo = cli(f"demo --backend {backend}")
    assert demo.status == 0
    assert "FrodoKEM-976-SHAKE" in demo.out
    assert "MHz" not in demo.out


@pytest.mark.usefixtures("wrong_decaps")
@pytest.mark.parametrize("command", ["demo", "kat --quick", "kat --quick --json", "profile"])
def test_a_wrong_answer_fails_the_command(cli, command):
    assert cli(f"{command} {SMALL} --backend cpu").status == 1


def test_info(cli):
    info = cli("info --backend csim --fabric z7020 --json").json
    assert (info["backend"], info["fabric"], info["simulated"]) == ("csim", "z7020", True)
    assert info["device"]["lanes"] == fabrics.resolve("z7020").lanes
    assert [fabric["name"] for fabric in info["fabrics"]] == fabrics.names()
    text = cli("info --backend cpu").out
    assert all(name in text for name in [*ALGORITHMS, *fabrics.names(), "software only"])


def test_kat_covers_every_algorithm_by_default(cli):
    results = cli("kat --quick --json").json
    assert sorted(result["algorithm"] for result in results) == sorted(ALGORITHMS)
    assert all(result["passed"] and result["cases"] == 1 for result in results)


def test_kat_runs_all_100_cases(cli):
    result = cli("kat --alg frodokem-640-aes --backend cpu")
    assert result.status == 0
    assert "100 of 100 cases  SHA-256 ed46a5054b2dca53" in result.out


def test_a_custom_fabric_runs(cli):
    line = f"kat {SMALL} --quick --backend csim --fabric z7020,lanes=4,name=mine --json"
    assert [(r["fabric"], r["passed"]) for r in cli(line).json] == [("mine", True)]


@pytest.mark.parametrize("backend", ["cpu", "csim", "rtl"])
def test_profile(cli, backend):
    document = cli(f"profile {SMALL} --backend {backend} --json").json
    assert list(document["operations"]) == ["keygen", "encaps", "decaps"]
    assert document["simulated"] == (backend != "cpu")
    text = cli(f"profile {SMALL} --backend {backend}").out
    assert ("Keccak-round bound" in text) == (backend == "rtl")
    for operation in document["operations"].values():
        assert set(operation) >= FIELDS
        assert bool(operation["fabric_cycles"]) == (backend == "rtl")
        assert f" {operation['bytes_to_fabric']:,}" in text


@pytest.mark.parametrize(
    ("offload", "permutations"),
    [("all", 5120 // 2 + 240), ("shake", 5120 + 240), ("sa,gen", 5120 // 2), ("as,gen", 0)],
)
def test_the_keccak_bound_counts_only_the_fabrics_rounds(cli, offload, permutations):
    document = cli(f"profile {SMALL} --backend rtl --offload {offload} --json").json
    encaps = document["operations"]["encaps"]
    assert encaps["keccak_bound_cycles"] == pytest.approx(24 * permutations, rel=0.001)
    assert encaps["keccak_bound_cycles"] <= encaps["fabric_cycles"]


@pytest.mark.slow
def test_a_fabric_that_hashes_beside_its_lanes_does_not_beat_the_bound(cli):
    document = cli(f"profile {SMALL} --backend rtl --fabric z7020 --json").json
    for operation in document["operations"].values():
        assert 24 * 5120 // 8 == operation["keccak_bound_cycles"] <= operation["fabric_cycles"]


def test_profile_takes_several_algorithms_and_gives_operations_a_second(cli):
    line = f"profile {SMALL} --alg efrodokem-640-shake --backend rtl"
    first, second = cli(f"{line} --json").json
    assert (first["algorithm"], second["algorithm"]) == (SMALL.split()[1], "eFrodoKEM-640-SHAKE")
    rates = re.findall(r"a second, fabric alone +([\d,]+)", cli(line).out)
    for document, rate in zip((first, second), rates, strict=True):
        cycles = document["operations"]["keygen"]["fabric_cycles"]
        assert rate == f"{document['clock_mhz'] * 1e6 / cycles:,.0f}"


@pytest.mark.parametrize("command", ["demo", "info", "partitions", "keygen --pk a --sk b"])
def test_a_command_for_one_algorithm_refuses_a_second(cli, capfd, command):
    with pytest.raises(SystemExit, match="2"):
        cli(f"{command} {SMALL} --alg FrodoKEM-976-AES")
    assert "give --alg only once" in capfd.readouterr().err


@pytest.mark.parametrize("command", ["demo", "info", "profile", "kat --quick"])
def test_the_commands_say_when_the_cpu_makes_a(cli, command):
    text = cli(f"{command} --backend rtl --alg FrodoKEM-640-AES").out
    assert "A is made on the CPU, since z7010 has no AES lanes" in text
    assert not (command == "demo" and "ms at" in text)


def test_a_fabric_that_is_not_used_is_pointed_out(cli):
    assert "--fabric has no effect" in cli("profile --backend cpu --fabric z7020").err


@pytest.mark.slow
def test_a_waveform_is_small_in_real_time_and_not_overwritten(cli):
    line = "profile --trace 'a wave.vcd' --json"
    assert cli(line).json["backend"] == "rtl"
    waveform = Path("a wave.vcd").read_text()
    assert len(waveform) < 50e6
    assert re.search(r"\$timescale\s+1ns", waveform)
    thousand_cycles_ns = int(1e6 / boards.clock_mhz("z7010"))
    assert f"\n#{thousand_cycles_ns}\n" in waveform
    assert all(name in waveform for name in ("request_TDATA", "rows_1_push", "first_done"))
    assert "data_8_r" not in waveform
    assert "--force" in cli(line).refusal


TRACED = f"profile {SMALL} --offload sample"
FST = "wave.fst --fabric tiny --trace-all --trace-cycles 0:8000"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wave.vcd", FST])
def test_a_waveform_that_does_not_fit_is_an_error_and_replaces_nothing(cli, name):
    line, path = f"{TRACED} --trace {name} --force", Path(name.split()[0])
    assert cli(line).status == 0
    size = path.stat().st_size
    path.write_text("old")
    limited = ["prlimit", f"--fsize={size // 2}", sys.executable, "-m", "frodo_zynq"]
    result = tools.attempt([*limited, *line.split()], timeout=300)
    assert (result.returncode, result.stdout, path.read_text()) == (1, "", "old")
    assert "File too large" in result.stderr

    path.unlink()
    path.symlink_to("/dev/full")
    assert "No space left" in cli(line).refusal


@pytest.mark.slow
def test_a_waveform_takes_only_the_file_that_it_is_given(cli):
    for name in ("-", "old.vcd"):
        Path(name).write_text("old")
    assert "needs a file" in cli(f"{TRACED} --trace -").refusal
    assert cli(f"{TRACED} --trace old.vcd --force --offload typo").status == 1
    assert cli(f"{TRACED} --trace '|a,b' --trace-cycles 0:9").status == 0
    starts = {path.name: path.read_text()[:8] for path in Path().iterdir()}
    assert starts == {"-": "old", "old.vcd": "old", "|a,b": "$version"}


@pytest.mark.slow
def test_a_range_of_everything_as_fst(cli):
    assert (
        cli(f"{TRACED} --fabric tiny --trace wave.fst --trace-all --trace-cycles 100:120").status
        == 0
    )
    header = struct.unpack(">BQQQ24xQ8xQb", Path("wave.fst").read_bytes()[:74])
    _, _, start, end, signals, _, exponent = header
    assert (start, end, exponent) == (1000, 1195, -9)
    assert signals > 5000


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("demo --alg FrodoKEM-512", "unknown algorithm"),
        ("info --backend fpga", "unknown backend"),
        ("kat --backend rtl --fabric z7030", "unknown fabric"),
        ("kat --backend rtl --fabric lanes=0", "impossible"),
        ("kat --backend cpu --offload as", "cpu"),
        ("profile --backend cpu --offload everything", "everything"),
        ("profile --backend cpu --trace wave.vcd", "only the rtl backend"),
        ("profile --trace-all", "need --trace FILE"),
        ("profile --backend xrt --host a9", "--host a9"),
    ],
)
def test_a_mistake_gets_one_line(cli, line, cause):
    assert cause in cli(line).refusal


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "frodo_zynq", "info", "--backend", "cpu"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Broken" not in process.stderr.read()
        assert process.wait(600) == 141


@pytest.mark.parametrize(
    ("closed", "line", "status", "message"),
    [
        (">&-", "info --backend cpu", 1, "Bad file descriptor"),
        (">&-", "keygen --pk a --sk b", 0, ""),
        ("<&-", "decaps --sk - --ct a --ss b", 1, "frodo-zynq: "),
        ("2>&-", "info --backend fpga", 1, ""),
    ],
)
def test_a_closed_stream_gives_no_traceback(cli, closed, line, status, message):
    script = f'exec "$0" -m frodo_zynq {line} {closed}'
    result = tools.attempt(["sh", "-c", script, sys.executable])
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr
    assert result.stderr.count("\n") <= 1 + (status == 0)


@pytest.mark.parametrize("module", ["argparse", "ctypes", "frodo_zynq.algorithm"])
def test_ctrl_c_at_start_up_is_quiet(module):
    script = f"""
import runpy, signal, sys
sys.addaudithook(lambda kind, a: kind == "import" and a[0] == {module!r} and signal.raise_signal(2))
sys.argv[1:] = ["info"]
runpy.run_module("frodo_zynq", run_name="__main__")
"""
    result = tools.attempt([sys.executable, "-c", script])
    assert (result.returncode, result.stderr) == (130, "")


@pytest.mark.parametrize("wanted", [{"fabric": "z7020"}, {"options": "/absent/frodo0"}])
def test_python_warns_when_auto_drops_what_was_named(wanted):
    with pytest.warns(SoftwareFallbackWarning, match=next(iter(wanted.values()))):
        assert Device(**wanted).info.backend == "cpu"


def test_profile_on_the_cortex_a9(cli):
    document = cli(f"profile {SMALL} --host a9 --json").json
    text = cli(f"profile {SMALL} --host a9").out
    assert document["assumptions"] in text
    for operation in document["operations"].values():
        low, high = operation["estimated_latency_ms"]
        assert low < high
        assert f" {operation['host_instructions']:,}" in text
        parts = operation["estimated_ms_by_part"]
        assert list(parts) == ["cpu", "driver", "fabric"]
        assert [sum(ends) for ends in zip(*parts.values(), strict=True)] == pytest.approx(
            [low, high]
        )
        assert parts["fabric"] == [operation["fabric_cycles"] / document["clock_mhz"] / 1000] * 2


@pytest.mark.slow
def test_kat_runs_a_folder_of_verilog(cli, tmp_path):
    assert "has no Verilog module frodo_kernel" in cli("kat --verilog .").refusal
    for module in re.finditer(
        r"^module (\w+).*?^endmodule\n", kernel_verilog("tiny").read_text(), re.M | re.S
    ):
        (tmp_path / f"{module[1]}.v").write_text(module[0])
    (verdict,) = cli("kat --verilog . --quick --alg FrodoKEM-640-SHAKE --json").json
    assert (verdict["fabric"], verdict["passed"]) == ("tiny", True)
