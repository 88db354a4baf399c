"""Runs inside Icarus: our DMA, around a kernel that echoes, between cocotbext-axi's models."""

import logging
import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiBurstType, AxiBus, AxiMaster, AxiResp, AxiSlave

from frodo_zynq import block_design
from tests.kernel.bench import (
    ADDRESS,
    COMPLETION_IRQ,
    DMACR,
    DMASR,
    DONE,
    ERROR_IRQ,
    HALTED,
    IDLE,
    INTERNAL_ERROR,
    LENGTH,
    MM2S,
    RESET,
    RUN,
    S2MM,
    SLAVE_ERROR,
)

BASE = block_design.load().dma_base
PAGE, MEMORY_BYTES = 4096, 16 * 4096
REPLY_AT = MEMORY_BYTES // 2
FAILED = HALTED | ERROR_IRQ | COMPLETION_IRQ
HELD = {
    "hp_ar": ("addr", "len", "size", "burst", "id"),
    "hp_aw": ("addr", "len", "size", "burst", "id"),
    "hp_w": ("data", "strb", "last", "id"),
    "gp_r": ("data", "resp", "last", "id"),
    "gp_b": ("resp", "id"),
}
case = cocotb.test(timeout_time=0.5, timeout_unit="ms")


class Memory:
    """An exception here becomes SLVERR."""

    def __init__(self, rng):
        self.bytes = bytearray(rng.randbytes(MEMORY_BYTES))
        self.broken = range(0)

    async def read(self, address, length):
        assert address not in self.broken
        return bytes(self.bytes[address : address + length])

    async def write(self, address, data):
        assert address not in self.broken
        self.bytes[address : address + len(data)] = data


class System:
    def __init__(self, dut, stall):
        self.dut, self.rng = dut, random.Random(7)
        self.memory = Memory(self.rng)
        self.open_bursts = self.cycles = 0
        logging.getLogger("cocotb.bench").setLevel(logging.ERROR)
        reset = {"reset": dut.FCLKRESETN, "reset_active_level": False}
        self.cpu = AxiMaster(AxiBus.from_prefix(dut, "gp"), dut.clk, max_burst_len=16, **reset)
        port = AxiSlave(AxiBus.from_prefix(dut, "hp"), dut.clk, target=self.memory, **reset)
        for end in (self.cpu, port):
            for side, names in ((end.write_if, "aw w b"), (end.read_if, "ar r")):
                for name in names.split():
                    pauses = iter(lambda: self.rng.random() < stall, None)
                    getattr(side, f"{name}_channel").set_pause_generator(pauses)

    @classmethod
    async def start(cls, dut, stall=0.4):
        dut.FCLKRESETN.value = 0
        Clock(dut.clk, 10, "ns").start()
        await ClockCycles(dut.clk, 8)
        system = cls(dut, stall)
        dut.FCLKRESETN.value = 1
        await ClockCycles(dut.clk, 32)
        cocotb.start_soon(system.watch())
        return system

    def moves(self, channel):
        return all(getattr(self.dut, channel + pin).value == 1 for pin in ("valid", "ready"))

    async def watch(self):
        """The rules that the models leave out: WID, and that what is offered stays until taken."""
        dut, waiting = self.dut, {}
        while True:
            await RisingEdge(dut.clk)
            for channel, pins in HELD.items():
                valid = bool(getattr(dut, f"{channel}valid").value)
                offered = valid and [int(getattr(dut, channel + pin).value) for pin in pins]
                assert waiting.pop(channel, offered) == offered, f"{channel} changed unanswered"
                if valid and not self.moves(channel):
                    waiting[channel] = offered
            assert not dut.hp_wvalid.value or dut.hp_wid.value == dut.hp_awid.value
            self.open_bursts += self.moves("hp_ar") + self.moves("hp_aw") - self.moves("hp_b")
            self.open_bursts -= self.moves("hp_r") and bool(dut.hp_rlast.value)
            self.cycles += 1

    async def read(self, offset):
        return await self.cpu.read_dword(BASE + offset)

    async def write(self, offset, value):
        await self.cpu.write_dword(BASE + offset, value)

    async def submit(self, source, target, size, room=None):
        for channel, address, length in ((S2MM, target, room or size), (MM2S, source, size)):
            await self.write(channel + DMACR, RUN | COMPLETION_IRQ | ERROR_IRQ)
            await self.write(channel + DMASR, COMPLETION_IRQ)
            await self.write(channel + ADDRESS, address)
            await self.write(channel + LENGTH, length)

    async def outcome(self, channel):
        while not (status := await self.read(channel + DMASR)) & (IDLE | HALTED):
            pass
        return status

    async def copy(self, source, target, size):
        expected = self.memory.bytes.copy()
        expected[target : target + size] = expected[source : source + size]
        await self.submit(source, target, size, room=size + 8 * self.rng.randrange(2))
        assert (await self.outcome(S2MM), await self.outcome(MM2S)) == (DONE, DONE)
        assert (self.open_bursts, await self.read(S2MM + LENGTH)) == (0, size)
        assert self.memory.bytes == expected
        assert (self.dut.mm2s_interrupt.value, self.dut.s2mm_interrupt.value) == (1, 1)

    async def recover(self):
        await self.write(MM2S + DMACR, RESET)
        while await self.read(MM2S + DMACR) & RESET:
            pass
        assert self.open_bursts == 0
        assert (await self.read(MM2S + DMASR), await self.read(S2MM + DMASR)) == (HALTED, HALTED)
        self.memory.broken = range(0)
        await self.copy(8 * self.rng.randrange(32), REPLY_AT, 200)


@case
async def any_length_across_any_page_boundary(dut):
    system = await System.start(dut)
    for size in [1, 7, 8, 9, 127, 128, 129, PAGE + 8, *system.rng.sample(range(1, 600), 12)]:
        source, target = (PAGE - 8 * system.rng.randrange(20) for _ in range(2))
        await system.copy(source, REPLY_AT + target, size)


@case
async def a_beat_a_cycle(dut):
    system, taken = await System.start(dut, stall=0), []
    for beats in (256, 1280):
        await system.submit(0, REPLY_AT, 8 * beats)
        before = system.cycles
        await RisingEdge(dut.s2mm_interrupt)
        taken.append(system.cycles - before)
    assert taken[1] - taken[0] == 1024


@case
async def an_error_response_halts_the_channels(dut):
    system = await System.start(dut)
    for channel, start in ((MM2S, 0), (S2MM, REPLY_AT)):
        for offset in (0, 520, 1016):
            system.memory.broken = range(start + offset, start + offset + 8)
            await system.submit(0, REPLY_AT, 1024)
            assert await system.outcome(channel) == FAILED | SLAVE_ERROR
            await system.recover()


@case
async def a_long_packet_stays_in_its_buffer(dut):
    system = await System.start(dut)
    beyond = system.memory.bytes[REPLY_AT + 300 :]
    await system.submit(0, REPLY_AT, 1024, room=300)
    assert await system.outcome(S2MM) == FAILED | INTERNAL_ERROR
    assert system.memory.bytes[REPLY_AT + 300 :] == beyond
    await system.recover()


@case
async def a_reset_in_mid_burst_finishes_what_the_bus_knows_of(dut):
    system = await System.start(dut)
    for delay in range(1, 90, 7):
        await system.submit(0, REPLY_AT, 2 * PAGE)
        await ClockCycles(dut.clk, delay)
        await system.recover()


@case
async def every_access_is_answered(dut):
    system = await System.start(dut)
    await system.write(MM2S + ADDRESS, 0x12345678)
    for address in (0x40000000, BASE + 0x7C, BASE + 0x80 + ADDRESS, BASE + 0xFFFC, 0x7FFFFFC0):
        for burst in (AxiBurstType.INCR, AxiBurstType.FIXED):
            assert (await system.cpu.write(address, b"\xff" * 4, burst=burst)).resp == AxiResp.OKAY
            assert (await system.cpu.read(address, 4, burst=burst)).data == bytes(4)
    assert (await system.cpu.write(0x50000000, b"\xff" * 64)).resp == AxiResp.OKAY
    together = [cocotb.start_soon(system.cpu.read(BASE, 64)) for _ in range(3)]
    await system.write(S2MM + ADDRESS, 8)
    for task in together:
        assert (await task).data[ADDRESS : ADDRESS + 4] == (0x12345678).to_bytes(4, "little")
