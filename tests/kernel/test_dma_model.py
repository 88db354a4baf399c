"""The model of AMD's DMA, and our own DMA's Verilog, around a kernel that echoes.

`make vivado-dma` runs the same tests on AMD's own core, except those that take `model` or `module`.
"""

import random

import pytest

from frodo_zynq.errors import InputError
from frodo_zynq_sim import rtl
from frodo_zynq_sim.dma import Counter, DmaModel
from tests.kernel import echoes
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
    REPLY_ROOM,
    RESET,
    RUN,
    S2MM,
    SLAVE_ERROR,
    Bench,
)

CHANNELS = {"mm2s": MM2S, "s2mm": S2MM}
ERRORS = {"internal": INTERNAL_ERROR, "slave": SLAVE_ERROR, "decode": DECODE_ERROR}
DATA = random.Random(0).randbytes(4096)


@pytest.fixture(scope="module")
def module():
    return echoes.module("model")


@pytest.fixture(params=echoes.ALL)
def kind(request):
    return request.param


@pytest.fixture
def bench(kind):
    return Bench(echoes.module(kind))


@pytest.fixture(params=echoes.LIKE_AMDS)
def amds(request):
    """For what AMD's core does, and our own DMA need not."""
    return Bench(echoes.module(request.param))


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
def test_any_length_comes_back_and_nothing_else_is_written(kind, size, options):
    bench = Bench(echoes.module(kind), options)
    assert bench.exchange(DATA[:size]) == DATA[:size]
    assert sum(length for _, length in bench.writes) == size
    assert bench.dma.count(Counter.REQUEST_BEATS) == -(-size // 8)
    assert bench.dma.count(Counter.VIOLATIONS) == (size % 8 != 0 and kind == "model")


def test_bursts_end_at_multiples_of_sixteen_beats(bench):
    bench.start(S2MM, REPLY_AT + 4096 - 160, 4096)
    bench.send(DATA[:400])
    bench.dma.run()
    assert [length for _, length in bench.writes] == [32, 128, 128, 112]


@pytest.mark.parametrize(("beats", "completion"), [(1, 51), (16, 66), (17, 66), (128, 66)])
def test_the_latencies_are_as_documented(model, beats, completion):
    model.submit(DATA[: 8 * beats])
    assert cycles_until_done(model, MM2S) == 40 + beats
    assert cycles_until_done(model, S2MM) == completion


def cycles_of_100_bursts(bench):
    def cycles(bursts):
        bench.exchange(bytes(128 * bursts))
        return bench.dma.count(Counter.JOB_CYCLES)

    return cycles(120) - cycles(20)


def test_a_beat_moves_in_every_cycle(amds):
    assert cycles_of_100_bursts(amds) == 100 * 16


@pytest.mark.parametrize("gap", ["read_gap", "write_gap"])
def test_a_gap_follows_each_burst(module, gap):
    assert cycles_of_100_bursts(Bench(module, f"{gap}=15")) == 100 * (16 + 15)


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


def test_a_completion_clears_on_writing_one(bench):
    bench.exchange(DATA[:8])
    bench.dma.write(MM2S + DMASR, ERROR_IRQ)
    bench.dma.write(S2MM + DMASR, COMPLETION_IRQ)
    assert (bench.status(MM2S), bench.status(S2MM)) == (DONE, IDLE)


# The design that holds AMD's core leaves its interrupts unconnected.
@pytest.mark.parametrize("kind", echoes.BUILT_HERE)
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


@pytest.mark.parametrize("channel", [MM2S, S2MM])
def test_a_halted_channel_keeps_26_bits_of_a_length_and_starts_nothing(bench, channel):
    bench.dma.write(channel + LENGTH, 0xFFFFFFFF)
    bench.dma.write(channel + DMACR, RUN)
    assert bench.dma.read(channel + LENGTH) == (1 << 26) - 1
    bench.dma.write(channel + LENGTH, 0)
    assert bench.dma.run() == 0
    assert bench.exchange(DATA[:8]) == DATA[:8]


def test_a_length_for_a_busy_channel_is_kept_but_not_queued(amds):
    amds.receive(4096)
    amds.dma.write(S2MM + LENGTH, 64)
    assert amds.dma.read(S2MM + LENGTH) == 64
    amds.send(DATA[:128])
    amds.dma.run()
    assert (amds.status(S2MM), amds.received()) == (DONE, DATA[:128])


def test_a_new_length_ends_idle_at_once(bench):
    bench.exchange(DATA[:8])
    for channel in (S2MM, MM2S):
        bench.dma.write(channel + LENGTH, 8)
        assert bench.status(channel) == COMPLETION_IRQ


@pytest.mark.parametrize(
    ("written", "read"), [(0xFFFFFFFB, 0xFFFF701B), (0x50000, 0x50002), (0xFF000000, 0xFF010002)]
)
def test_control_keeps_the_fields_of_other_modes(amds, written, read):
    amds.dma.write(MM2S + DMACR, written)
    assert amds.dma.read(MM2S + DMACR) == read


def test_an_unaligned_reply_never_ends(amds):
    amds.start(S2MM, REPLY_AT + 4, 4096)
    amds.send(DATA[:16])
    amds.dma.run(1000)
    assert (amds.status(MM2S), amds.status(S2MM)) == (DONE, 0)


@pytest.mark.parametrize("kind", ["ours"])
def test_our_dma_ignores_the_low_bits_of_an_address(bench):
    bench.memory[:16] = DATA[:16]
    bench.receive()
    bench.start(MM2S, 4, 8)
    bench.dma.run()
    assert bench.received() == DATA[:8]


def assert_shut_down(bench, channel, error):
    """Both channels halt and signal completion, and neither runs again before a reset."""
    for each in (MM2S, S2MM):
        bench.dma.write(each + DMACR, RUN)
        cause = error | ERROR_IRQ if each == channel else 0
        assert bench.status(each) == HALTED | COMPLETION_IRQ | cause


@pytest.mark.parametrize("room", [8, 100, 4088])
def test_a_packet_that_outruns_its_buffer_is_an_internal_error(amds, room):
    amds.receive(room)
    amds.send(DATA)
    amds.dma.run()
    assert max(address + length for address, length in amds.writes) == REPLY_AT + room
    assert amds.received() == DATA[:room]
    assert_shut_down(amds, S2MM, INTERNAL_ERROR)


@pytest.mark.parametrize("channel", [MM2S, S2MM])
def test_an_address_without_memory_is_a_decode_error(bench, channel):
    for each in (S2MM, MM2S):
        bench.start(each, MEMORY_BYTES - 128 if each == channel else 0, 256)
    bench.dma.run()
    assert_shut_down(bench, channel, DECODE_ERROR)
    assert_recovers(bench)


@pytest.mark.parametrize("name", CHANNELS)
@pytest.mark.parametrize("error", ["slave", "decode"])
@pytest.mark.parametrize("size", [8, 4096])
def test_a_bus_error_shuts_both_channels_down_when_its_transfer_ends(amds, name, error, size):
    amds.dma.inject(f"{name}_{error}_error")
    amds.submit(DATA[:size])
    amds.dma.run()
    assert amds.dma.count(Counter.REQUEST_BEATS) == size // 8
    if name == "s2mm":
        assert sum(length for _, length in amds.writes) == max(0, size - 128)
        assert amds.dma.read(S2MM + LENGTH) == REPLY_ROOM
    assert_shut_down(amds, CHANNELS[name], ERRORS[error])
    assert_recovers(amds)


def test_an_error_keeps_a_halted_channel_halted(bench):
    bench.start(MM2S, MEMORY_BYTES, 8)
    bench.dma.run()
    bench.dma.write(S2MM + DMACR, RUN)
    assert bench.status(S2MM) == HALTED


@pytest.mark.parametrize("name", CHANNELS)
@pytest.mark.parametrize("size", [8, 4096])
def test_an_injected_internal_error_raises_both_interrupts(model, name, size):
    model.dma.inject(f"{name}_internal_error")
    model.submit(DATA[:size])
    model.dma.run()
    assert model.dma.interrupts == (True, True)
    assert_shut_down(model, CHANNELS[name], INTERNAL_ERROR)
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
def test_a_flip_strikes_one_bit_of_the_chosen_transfer(kind, name):
    bench = Bench(echoes.module(kind), f"fault={name}_flip:1003@2")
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
def test_a_reset_clears_both_channels_and_loses_a_write_that_does_not_wait(amds, channel):
    amds.exchange(DATA[:8])
    amds.dma.write(channel + DMACR, RESET)
    amds.dma.write(MM2S + ADDRESS, 8)
    amds.dma.run()
    for each in (MM2S, S2MM):
        values = [amds.dma.read(each + offset) for offset in (DMACR, DMASR, ADDRESS, LENGTH)]
        assert values == [0x10002, HALTED, 0, 0]


@pytest.mark.parametrize("polled", [MM2S, S2MM])
def test_a_reset_shows_in_either_channel_for_one_poll(amds, polled):
    amds.dma.write(MM2S + DMACR, RESET)
    assert [amds.dma.read(polled + DMACR) & RESET for _ in range(2)] == [RESET, 0]


# The design that holds AMD's core does not pass the soft reset on to its FIFO.
@pytest.mark.parametrize("room", [0, 8])
def test_a_reset_clears_the_kernel(model, room):
    model.receive(room)
    model.send(DATA)
    model.dma.run()
    assert_recovers(model)
    assert model.dma.count(Counter.RESETS) == 1


def test_clearing_run_halts_a_busy_channel_only_at_its_end(amds):
    amds.receive()
    amds.dma.write(S2MM + DMACR, 0)
    amds.dma.run(200)
    assert amds.status(S2MM) == 0
    amds.send(DATA[:8])
    amds.dma.run()
    assert (amds.status(S2MM), amds.received()) == (HALTED | COMPLETION_IRQ, DATA[:8])


def test_a_halt_ends_idle(bench):
    bench.exchange(DATA[:8])
    for control, status in ((0, HALTED), (RUN, 0)):
        bench.dma.write(MM2S + DMACR, control)
        assert bench.status(MM2S) == status | COMPLETION_IRQ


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
    tracing = rtl.verilate([echoes.LOOPBACK], "loopback", trace=True)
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
