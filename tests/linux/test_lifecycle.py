"""Loading, unloading and unbinding. See `board` for what is checked after each test."""

import pytest

from frodo_zynq import block_design, device_tree
from frodo_zynq_sim.qemu import builds, debian
from tests.kernel import wire
from tests.linux import guests

UNBIND = f"echo {guests.DEVICE} > {guests.DRIVER}/unbind"
BIND = f"echo {guests.DEVICE} > {guests.DRIVER}/bind && mdev -s"
DMA_DRIVER = "/sys/bus/platform/drivers/xilinx-vdma"
DMA = f"{block_design.load().dma_base:x}.dma-controller"


def has_device(board):
    return board.attempt("test -e /dev/frodo0").status == 0


def test_repeated_load_and_unload_leaks_nothing(board):
    rounds = 20
    cycle = (
        f"rmmod frodo && insmod /lib/modules/frodo.ko timeout_ms=60000 && {guests.job_command()}"
    )
    board.run(cycle)
    before = guests.memory_in_use(board)
    lines = board.run(f"for i in $(seq {rounds}); do {cycle}; done; mdev -s").splitlines()
    after = guests.memory_in_use(board)
    assert [guests.reply(line).status for line in lines] == ["OK"] * rounds
    assert after["mappings"] == before["mappings"]
    assert after["objects"] - before["objects"] < rounds


def test_without_the_module_auto_takes_the_cpu_and_linux_fails(board):
    assert guests.exchange(board, backend="auto").backend == "linux"
    board.run("rmmod frodo")
    assert guests.exchange(board, backend="auto").backend == "cpu"
    result = board.attempt("frodozynq selftest --backend linux")
    board.run("load-frodo")
    assert result.status == 1
    assert "no device at /dev/frodo0" in result.output


def test_another_device_is_refused_by_name(board):
    result = board.attempt("frodozynq selftest --backend linux --options /dev/null")
    assert "/dev/null is not a frodo device" in result.output


@pytest.mark.parametrize("victim", ["accelerator", "dma"])
def test_unbind_during_a_job(board, victim):
    unbind = UNBIND if victim == "accelerator" else f"echo {DMA} > {DMA_DRIVER}/unbind"
    board.hold_fabric()
    running = guests.enqueue(board, guests.job_command(tries=2))
    queued = guests.enqueue(board, guests.job_command())
    unbinding = guests.Background(board, f'sh -c "{unbind}"')
    guests.wait_until(board, "! test -e /dev/frodo0")
    guests.wait_until(board, f"grep -q 'State:.D' /proc/{unbinding.pid}/status")
    board.release_fabric()

    completed, too_late = running.output().splitlines()
    assert guests.reply(completed).status == "OK"
    assert too_late == queued.output() == "ENODEV"
    assert unbinding.output() == ""
    if victim == "dma":
        board.run(f"echo {DMA} > {DMA_DRIVER}/bind")
    board.run(BIND)


def test_a_handle_finds_the_device_again_after_a_rebind(board):
    with guests.Session(board) as session:
        session.exchange()
        assert board.attempt("rmmod frodo").status != 0
        board.run(UNBIND)
        assert session.attempt() == "error 4 /dev/frodo0 was removed\n"
        board.run("rmmod frodo")
        assert session.attempt().startswith("error 4 no device at /dev/frodo0")
        board.run("load-frodo")
        session.exchange()


def test_a_device_that_comes_back_is_checked_before_it_sees_a_secret(board):
    with guests.Session(board) as session:
        session.exchange()
        board.run(f"{UNBIND}; {BIND}")
        assert "was removed" in session.attempt()
        board.inject(f"s2mm_flip:{wire.FIELDS['IDENTITY_LANES'][0]}")
        assert "identifying the fabric: the job failed its check" in session.attempt()
        assert guests.counters(board)["jobs"] == 1
        board.inject("s2mm_flip:0@1")
        assert "self-test: the job failed its check" in session.attempt()
        assert guests.counters(board)["jobs"] == 3
        session.exchange()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("s2mm_lost_interrupt", "no accelerator answers"),
        (
            f"s2mm_flip:{64 * wire.FZ['IDENTITY_WORDS'] + wire.FIELDS['TRAILER_VERSION'][0] + 1}",
            "the fabric speaks protocol 3, and this driver 1",
        ),
    ],
)
def test_a_failed_probe_says_why_and_can_be_repeated(board, fault, message):
    mappings = guests.memory_in_use(board)["mappings"]
    board.run(f"{UNBIND}; dmesg -c > /dev/null; echo 1000 > {guests.TIMEOUT}")
    board.inject(fault)
    assert board.attempt(BIND).status != 0
    assert not has_device(board)
    assert message in board.run("dmesg")
    board.run(f"echo {guests.LONG_TIMEOUT_MS} > {guests.TIMEOUT}; {BIND}")
    assert guests.memory_in_use(board)["mappings"] == mappings


def test_a_14_bit_dma_is_refused_by_name():
    overlay = device_tree.overlay().replace("length-width = <26>", "length-width = <14>")
    with guests.boot(overlay=overlay, model_options="length_bits=14") as board:
        assert not has_device(board)
        assert "xlnx,sg-length-width is 14, and must be at least 18" in board.kernel_log()
        guests.assert_kernel_is_content(board)


def test_a_14_bit_dma_that_the_tree_calls_wider_fails_the_probe():
    with guests.boot(load_driver=False, model_options="length_bits=14") as board:
        board.run("insmod /lib/modules/frodo.ko timeout_ms=1000")
        assert not has_device(board)
        assert "its DMA's length width" in board.run("dmesg")
        guests.assert_kernel_is_content(board)


def test_udev_gives_the_device_to_the_group():
    libraries = "acl1 blkid1 cap2 kmod2 lzma5 pcre2-8-0 selinux1 zstd1"
    udev = debian.unpack("udev", *(f"lib{name}" for name in libraries.split()))
    files = {
        "/bin/udevadm": udev / "bin" / "udevadm",
        "/etc/udev/rules.d/60-frodo.rules": builds.DRIVER / "60-frodo.rules",
        **{f"/lib/{path.name}": path for path in udev.rglob("*.so.?")},
    }
    with guests.boot(files, load_driver=False) as board:
        owner = "stat -c '%U:%G %a' /dev/frodo0"
        assert board.run(f"insmod /lib/modules/frodo.ko; {owner}") == "root:root 600\n"
        board.run(f"mkdir /run; udevadm test {guests.SYSFS}")
        assert board.run(owner) == "root:frodo 660\n"
