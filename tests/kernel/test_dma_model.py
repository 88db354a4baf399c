"""The model of AMD's DMA, and our own DMA's Verilog, around a kernel that echoes."""

import random
from pathlib import Path

import pytest

from frodo_zynq.errors import InputError
from frodo_zynq_sim import rtl
from frodo_zynq_sim.dma import Counter, DmaModel
from tests.kernel.bench import (
    ADDRESS,
    COMPLETION_IRQ,
    DECODE_ERROR,
    DMACR,
    DMASR,
    DONE,
    ERROR_IRQ,
    HALTED,
    IDLE,
    INTERNAL_ERROR,
    LENGTH,
    MEMORY_BYTES,
    MM2S,
    REPLY_AT,
    RESET,
    RUN,
    S2MM,
    SLAVE_ERROR,
    Bench,
)

LOOPBACK = Path(__file__).with_name("loopback.v")
CHANNELS = {"mm2s": MM2S, "s2mm": S2MM}
ERRORS = {"internal": INTERNAL_ERROR, "slave": SLAVE_ERROR, "decode": DECODE_ERROR}
DATA = random.Random(0).randbytes(4096)


@pytest.fixture(scope="module")
def module():
    return rtl.verilate([LOOPBACK], "loopback")


@pytest.fixture(scope="module", params=["model", "ours"])
def either(request):
    return rtl.verilate([LOOPBACK], "loopback", system=request.param == "ours")


@pytest.fixture
def bench(either):
    return Bench(either)


@pytest.fixture
def model(module):
    """For its timing, and for faults that only a model can have."""
    return Bench(module)


def marked(text):
    return text[::-1]


def cycles_until_done(bench, channel):
    cycles = 0
    while bench.status(channel) != DONE:
        assert bench.dma.run(1) == 1
        cycles += 1
    return cycles


def assert_recovers(bench):
    bench.reset()
    assert bench.exchange(DATA[:64]) == DATA[:64]


@pytest.mark.parametrize("channel", [MM2S, S2MM])
def test_a_channel_starts_halted_and_is_not_idle_before_its_first_transfer(bench, channel):
    assert (bench.dma.read(channel + DMACR), bench.status(channel)) == (0x10002, HALTED)
    bench.dma.write(channel + LENGTH, 64)
    assert bench.dma.run() == 0
    bench.dma.write(channel + DMACR, RUN)
    assert bench.status(channel) == 0


@pytest.mark.parametrize("size", [1, 7, 8, 9, 120, 128, 129, 136, 4095, 4096])
@pytest.mark.parametrize("options", ["", "stall=60,seed=3"])
def test_any_length_comes_back_and_nothing_else_is_written(either, module, size, options):
    bench = Bench(either, options)
    assert bench.exchange(DATA[:size]) == DATA[:size]
    assert sum(length for _, length in bench.writes) == size
    assert bench.dma.count(Counter.REQUEST_BEATS) == -(-size // 8)
    assert bench.dma.count(Counter.VIOLATIONS) == (size % 8 != 0 and either == module)


def test_bursts_have_sixteen_beats_and_stay_in_their_page(bench, either, module):
    bench.start(S2MM, REPLY_AT + 4096 - 160, 4096)
    bench.send(DATA[:400])
    bench.dma.run()
    # Ours ends its first burst at a multiple of the burst's length.
    start = [128, 32] if either == module else [32, 128]
    assert [length for _, length in bench.writes] == [*start, 128, 112]


def test_the_timing_is_as_documented(model):
    model.submit(DATA[:8])
    assert cycles_until_done(model, MM2S) == 40 + 1
    assert cycles_until_done(model, S2MM) == 1 + 2 + 60

    def cycles(bursts):
        model.submit(bytes(128 * bursts))
        return cycles_until_done(model, S2MM)

    assert cycles(200) - cycles(100) == 100 * (16 + 5)


def test_the_request_stream_rests_one_cycle_between_bursts(model):
    model.submit(DATA[: 2 * 128])
    assert cycles_until_done(model, MM2S) == 40 + 16 + 1 + 16


def test_stalls_follow_their_seed_and_their_rate(module):
    def cycles(options):
        bench = Bench(module, options)
        assert bench.exchange(DATA * 8) == DATA * 8
        return bench.dma.count(Counter.JOB_CYCLES)

    assert cycles("stall=50,seed=1") == cycles("stall=50,seed=1") != cycles("stall=50,seed=2")
    assert cycles("") < cycles("stall=20") < cycles("stall=80")


def test_the_clock_rests_when_nothing_can_happen(bench):
    bench.exchange(DATA)
    assert bench.dma.run() == 0


def test_an_unarmed_receiver_takes_four_beats_and_keeps_them(model):
    model.send(DATA)
    model.dma.run()
    assert (model.dma.count(Counter.REPLY_BEATS), model.status(MM2S)) == (4, 0)
    model.receive()
    model.dma.run()
    assert model.received() == DATA


def test_interrupts_need_their_enable_and_clear_on_writing_one(bench):
    bench.exchange(DATA)
    assert bench.dma.interrupts == (True, True)
    bench.dma.write(MM2S + DMACR, RUN)
    bench.dma.write(S2MM + DMASR, ERROR_IRQ)
    assert bench.dma.interrupts == (False, True)
    bench.dma.write(S2MM + DMASR, COMPLETION_IRQ)
    assert (bench.dma.interrupts, bench.status(S2MM)) == ((False, False), IDLE)


def test_a_narrow_length_register_cuts_the_transfer_short(module):
    bench = Bench(module, "length_bits=14")
    bench.receive(16383)
    bench.send(DATA * 4 + DATA[:16])
    bench.dma.run()
    assert (bench.dma.read(MM2S + LENGTH), bench.received()) == (16, DATA[:16])


def test_an_unaligned_address_is_not_honoured(bench):
    bench.memory[:16] = DATA[:16]
    bench.receive()
    bench.start(MM2S, 4, 8)
    bench.dma.run()
    assert bench.received() == DATA[:8]


@pytest.mark.parametrize("room", [8, 100, 4088])
def test_a_packet_that_outruns_its_buffer_halts_the_channel(model, room):
    model.receive(room)
    model.send(DATA)
    model.dma.run()
    assert model.status(S2MM) == HALTED | INTERNAL_ERROR | ERROR_IRQ
    assert max(address + length for address, length in model.writes) == REPLY_AT + room
    assert_recovers(model)


@pytest.mark.parametrize("channel", [MM2S, S2MM])
def test_an_address_without_memory_is_a_decode_error(bench, channel):
    for each in (S2MM, MM2S):
        bench.start(each, MEMORY_BYTES - 128 if each == channel else 0, 256)
    bench.dma.run()
    assert bench.status(channel) == HALTED | DECODE_ERROR | ERROR_IRQ
    assert_recovers(bench)


@pytest.mark.parametrize("name", CHANNELS)
@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("size", [8, 4096])
def test_an_injected_error_halts_its_channel_until_a_reset(model, name, error, size):
    channel = CHANNELS[name]
    model.dma.inject(f"{name}_{error}_error")
    model.submit(DATA[:size])
    model.dma.run()
    assert model.dma.interrupts[channel == S2MM]
    model.dma.write(channel + DMACR, RUN)
    assert model.status(channel) == HALTED | ERRORS[error] | ERROR_IRQ
    assert_recovers(model)


@pytest.mark.parametrize("name", CHANNELS)
def test_a_lost_interrupt_shows_only_in_the_status(model, name):
    model.dma.inject(f"{name}_lost_interrupt")
    assert model.exchange(DATA) == DATA
    assert model.dma.interrupts == (name != "mm2s", name != "s2mm")
    model.exchange(DATA)
    assert model.dma.interrupts == (True, True)


@pytest.mark.parametrize("name", CHANNELS)
@pytest.mark.parametrize("fault", ["no_tlast", "stuck"])
def test_a_hang_leaves_the_receiver_waiting_until_a_reset(model, name, fault):
    model.dma.inject(f"{name}_{fault}")
    model.submit(DATA)
    assert model.dma.run() < 10_000
    assert (model.status(MM2S), model.status(S2MM)) == (DONE if fault == "no_tlast" else 0, 0)
    assert_recovers(model)


@pytest.mark.parametrize("name", CHANNELS)
def test_a_flip_strikes_one_bit_of_the_chosen_transfer(either, name):
    bench = Bench(either, f"fault={name}_flip:1003@2")
    replies = [int.from_bytes(bench.exchange(DATA), "little") for _ in range(4)]
    assert [reply ^ replies[0] for reply in replies] == [0, 0, 1 << 1003, 0]
    assert bench.dma.count(Counter.FAULTS) == 1


def test_faults_outlive_a_reset_but_can_be_disarmed(bench):
    bench.dma.inject("s2mm_flip:0")
    bench.dma.inject("s2mm_flip:1")
    bench.reset()
    assert bench.exchange(bytes(8))[0] == 1
    bench.dma.inject("none")
    assert bench.exchange(bytes(8)) == bytes(8)


@pytest.mark.parametrize("channel", [MM2S, S2MM])
def test_a_reset_clears_both_channels_and_the_kernel(model, channel):
    model.send(DATA)
    model.dma.run()
    model.dma.write(channel + DMACR, RESET)
    model.dma.write(MM2S + ADDRESS, 8)
    assert [model.dma.read(channel + DMACR) & RESET for _ in range(2)] == [RESET, 0]
    assert (model.status(MM2S), model.status(S2MM)) == (HALTED, HALTED)
    assert (model.dma.read(MM2S + ADDRESS), model.dma.count(Counter.RESETS)) == (0, 1)
    assert model.exchange(DATA[:8]) == DATA[:8]


@pytest.mark.parametrize(("slow", "status"), [(0, HALTED), (1, 0)])
def test_clearing_run_halts_a_busy_channel_at_once_or_at_its_end(module, slow, status):
    bench = Bench(module, f"slow_halt={slow}")
    bench.receive()
    bench.dma.write(S2MM + DMACR, 0)
    assert bench.status(S2MM) == status
    bench.send(DATA[:8])
    bench.dma.run()
    assert bench.status(S2MM) == HALTED | slow * COMPLETION_IRQ


def test_the_monitor_sees_a_missing_strobe(model):
    model.exchange(marked(b"NOSTROBE"))
    assert model.dma.count(Counter.VIOLATIONS) == 1


def test_the_monitor_sees_a_beat_change_while_it_waits(model):
    model.send(bytes(4 * 8) + marked(b"UNSTABLE"))
    model.dma.run()
    assert model.dma.count(Counter.VIOLATIONS) == 1


def test_the_initial_state_is_zero_or_follows_the_seed(module):
    def state(options):
        return Bench(module, options).exchange(marked(b"POWER-ON"))

    first, second = "random_state=1,seed=1", "random_state=1,seed=2"
    assert bytes(8) == state("") != state(first) == state(first) != state(second)


def test_a_waveform_needs_a_module_that_was_built_for_it(module, tmp_path):
    waveform = tmp_path / "job.vcd"
    with pytest.raises(InputError, match="without tracing"):
        Bench(module, f"trace={waveform}")
    tracing = rtl.verilate([LOOPBACK], "loopback", trace=True)
    with pytest.raises(InputError, match="cannot write the waveform"):
        Bench(tracing, f"trace={tmp_path}/absent/job.vcd")
    bench = Bench(tracing, f"trace={waveform}")
    bench.exchange(DATA[:8])
    bench.dma.close()
    assert "reply_TDATA" in waveform.read_text()
    assert f"b{int.from_bytes(DATA[:8], 'little'):064b} " in waveform.read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("stal=3", "unknown simulation option 'stal'"),
        ("stall=96", "stall must be a number from 0 to 95, not '96'"),
        ("stall", "stall must be a number"),
        ("seed=-1", "seed must be a number"),
        ("length_bits=27", "from 8 to 26"),
        ("fault=stuck", "unknown fault 'stuck'"),
        ("fault=s2mm_stuck:3", "unknown fault"),
        ("fault=s2mm_flip", "the bit to flip must be a number"),
        ("fault=s2mm_stuck@x", "the transfers to skip must be a number"),
    ],
)
def test_a_bad_option_is_named(module, options, message):
    with pytest.raises(InputError, match=message):
        Bench(module, options)


def test_the_binding_reports_misuse_and_a_failing_callback(module):
    dma = DmaModel(module, lambda address, size: 1 / 0, lambda address, data: True)
    with pytest.raises(InputError, match="unknown fault"):
        dma.inject("gremlin")
    dma.write(MM2S + DMACR, RUN)
    dma.write(MM2S + LENGTH, 8)
    with pytest.raises(ZeroDivisionError):
        dma.run()
    dma.close()
    with pytest.raises(ValueError, match="closed"):
        dma.run()
