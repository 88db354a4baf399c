"""The programs in guest/, and what the tests ask of a board that has them."""

import functools
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from frodo_zynq import FrodoKEM, kat
from frodo_zynq_sim.dma import Counter
from frodo_zynq_sim.qemu import Board, Machine, cross_compile, debian
from tests.kernel import wire

SOURCES = Path(__file__).parent / "guest"
QUICKEST = "FrodoKEM-640-SHAKE"
SYSFS = "/sys/class/misc/frodo0"
DRIVER = "/sys/bus/platform/drivers/frodo"
DEVICE = "axi:accelerator"
TIMEOUT = "/sys/module/frodo/parameters/timeout_ms"
LONG_TIMEOUT_MS = 60000
TAINT_OUT_OF_TREE = 4096


def boot(files=None, load_driver=True, **settings):
    openssl = debian.unpack("libssl3", "libssl-dev") / "usr"
    multiarch = "arm-linux-gnueabihf"
    crypto = openssl / "lib" / multiarch / "libcrypto.so.3"
    includes = (f"-I{openssl}/include", f"-I{openssl}/include/{multiarch}")
    programs = {
        "/bin/job": cross_compile(SOURCES / "job.c"),
        "/bin/kem": cross_compile(SOURCES / "kem.c", *includes, str(crypto)),
        "/lib/libcrypto.so.3": crypto,
    }
    machine = Machine(files=programs | (files or {}), **settings)
    return Board(machine, load_driver=load_driver)


@dataclass(frozen=True)
class Case:
    line: str
    answer: list


@functools.cache
def official(algorithm, cases=1):
    """The first official case or all of them, after a check against the published digests."""
    kem = FrodoKEM(algorithm, backend="cpu")
    exchanges = [kat.exchange(kem, count) for count in range(cases)]
    assert kat.judge(exchanges).passed
    return [
        Case(
            " ".join([algorithm, *(coins.hex() for coins in kat.coins(e.algorithm, e.count))]),
            [*(hashlib.sha256(v).hexdigest() for v in (e.pk, e.sk, e.ct)), e.ss.hex(), e.ss.hex()],
        )
        for e in exchanges
    ]


@dataclass(frozen=True)
class Outcome:
    """A line of the kem program's output."""

    answer: list
    backend: str
    jobs: int
    cycles: int
    resident_pages: int

    @classmethod
    def parse(cls, line):
        assert not line.startswith("error"), line
        *answer, backend, jobs, cycles, pages = line.split()
        return cls(answer, backend, int(jobs), int(cycles), int(pages))


def exchange(board, algorithm=QUICKEST, backend="linux", offload="all"):
    """Makes the first official exchange in a new process without privileges, and checks it."""
    (case,) = official(algorithm)
    line = board.run(f"echo {case.line} | kem {backend} {offload}", user="meter")
    outcome = Outcome.parse(line)
    assert outcome.answer == case.answer
    return outcome


def job_command(request=None, **settings):
    request = wire.job(wire.IDENTIFY) if request is None else request
    return " ".join(["job", f"put={request.hex()}", *(f"{k}={v}" for k, v in settings.items())])


def job(board, request=None, **settings):
    return board.run(job_command(request, **settings), user="meter").strip()


def reply_bytes(line):
    assert line.startswith("ok "), line
    return bytes.fromhex(line.split()[3])


def reply(line):
    return wire.parse_reply(reply_bytes(line))


class Background:
    def __init__(self, board, command):
        self.board = board
        self.pid = int(board.run(f"sh -c 'exec > /tmp/$$ 2>&1; exec {command}' & echo $!"))

    def signal(self, name):
        self.board.run(f"kill -{name} {self.pid}")

    def output(self):
        """Waits for its end."""
        wait_until(self.board, f"! test -e /proc/{self.pid}/exe")
        return self.board.run(f"cat /tmp/{self.pid}").strip()


class Session:
    """A process that keeps one handle open, as a meter would."""

    def __init__(self, board):
        self.board = board
        board.run("rm -f /tmp/in /tmp/out; mkfifo -m 666 /tmp/in /tmp/out")
        self.process = Background(board, 'su meter -c "kem linux all <> /tmp/in 1<> /tmp/out"')

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.signal("KILL")
        self.process.output()

    def attempt(self):
        return self.board.run(f"echo {official(QUICKEST)[0].line} > /tmp/in; head -n 1 /tmp/out")

    def exchange(self):
        assert Outcome.parse(self.attempt()).answer == official(QUICKEST)[0].answer


def wait_until(board, condition):
    board.run(f"until {condition}; do sleep 0.05; done")


def enqueue(board, command):
    """Starts a client while the fabric is held, and returns once its job has a place."""
    ahead = counters(board)["queued"]
    client = Background(board, command)
    wait_until(board, f"grep -qx {ahead + 1} {SYSFS}/counters/queued")
    return client


def attributes(board, group):
    lines = board.run(f"cd {SYSFS}/{group} && grep '' *").splitlines()
    return dict(line.split(":", 1) for line in lines)


def counters(board):
    return {name: int(value) for name, value in attributes(board, "counters").items()}


def assert_kernel_is_content(board):
    """Also that lockdep and the DMA checks are still on: both switch off when they give up."""
    alarms = r"^.*(WARNING|BUG|Oops|INFO:|DMA-API: (?!preallocated|debugging enabled)).*$"
    assert not re.search(alarms, board.kernel_log(), re.MULTILINE), board.kernel_log()
    state = board.run(
        "cd /sys/kernel/debug/dma-api; grep -h '' /proc/sys/kernel/tainted disabled error_count;"
        "grep debug_locks /proc/lockdep_stats"
    )
    assert state.split() == [str(TAINT_OUT_OF_TREE), "N", "0", "debug_locks:", "1"]
    assert board.count(Counter.VIOLATIONS) == 0


def memory_in_use(board):
    """Kernel objects, DMA mappings, and the KiB that are neither free nor in a slab or a file."""
    board.run("sleep 1")  # RCU frees some objects late.
    objects = sum(
        int(line.split()[1])
        for line in board.run("grep -E '^(kmalloc|vmap_area|kernfs)' /proc/slabinfo").splitlines()
    )
    info = {k: int(v) for k, v in re.findall(r"(\w+): +(\d+)", board.run("cat /proc/meminfo"))}
    return {
        "objects": objects,
        "mappings": int(board.run("wc -l < /sys/kernel/debug/dma-api/dump")),
        "kib": info["MemTotal"] - info["MemFree"] - info["Slab"] - info["Cached"],
    }
