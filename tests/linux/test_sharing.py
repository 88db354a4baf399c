"""Many processes on one device: right answers, fair turns, and nothing left behind."""

import hashlib

import numpy as np
import pytest

from frodo_zynq import kat
from tests.kernel import wire
from tests.linux import guests

PROCESSES = 8
EXCHANGES_EACH = 42


def test_eight_processes_make_a_thousand_operations_without_growth():
    assert 3 * PROCESSES * EXCHANGES_EACH >= 1000
    # Neighbours work on different cases, so a reply that went astray would be a wrong answer.
    cases = guests.official(guests.QUICKEST, kat.CASES)
    shares = [
        [cases[(12 * process + i) % len(cases)] for i in range(EXCHANGES_EACH)]
        for process in range(PROCESSES)
    ]
    files = {
        f"/work/{process}": "".join(f"{case.line}\n" for case in share).encode()
        for process, share in enumerate(shares)
    }

    def run_all(exchanges):
        one = f"head -n {exchanges} /work/$p | kem linux all > /tmp/$p.out 2>&1"
        board.run(f"for p in $(ls /work); do {one} & done; wait", user="meter", timeout=3600)
        return [board.run(f"cat /tmp/{p}.out; rm /tmp/{p}.out") for p in range(PROCESSES)]

    with guests.boot(files) as board:
        run_all(1)
        before, jobs_before = guests.memory_in_use(board), guests.counters(board)["jobs"]
        outputs = run_all(EXCHANGES_EACH)
        after, counters = guests.memory_in_use(board), guests.counters(board)
        guests.assert_kernel_is_content(board)

    for share, output in zip(shares, outputs, strict=True):
        outcomes = [guests.Outcome.parse(line) for line in output.splitlines()]
        assert [outcome.answer for outcome in outcomes] == [case.answer for case in share]
        assert {outcome.backend for outcome in outcomes} == {"linux"}
        assert outcomes[-1].resident_pages <= outcomes[1].resident_pages
    assert counters["jobs"] - jobs_before >= 1000
    assert (counters["refused"], counters["failed"]) == (0, 0)
    assert after["mappings"] == before["mappings"]
    # One object or page lost in each job would be 1,000 objects or 4,000 KiB.
    assert after["objects"] - before["objects"] < 100
    assert after["kib"] - before["kib"] < 1000


def test_turns_go_in_order_of_arrival(board):
    """The nth reply has its nth bit flipped, so each client learns its place."""
    request, clients = wire.job(wire.shake(b"turn", 1)), 4
    right = int.from_bytes(hashlib.shake_128(b"turn").digest(8), "little")
    for place in range(clients):
        board.inject(f"s2mm_flip:{place}@{place}")

    board.hold_fabric()
    # Each asks again at once, and the last has the best priority. Neither may jump the queue.
    greedy = guests.job_command(request, tries=3)
    waiting = [guests.enqueue(board, greedy) for _ in range(clients)]
    board.run(f"renice -n -20 -p {waiting[-1].pid}")
    board.release_fabric()

    for place, client in enumerate(waiting):
        replies = [guests.reply(line).output for line in client.output().splitlines()]
        assert [int.from_bytes(r, "little") ^ right for r in replies] == [1 << place, 0, 0]


def test_an_open_file_has_one_place_in_the_queue(board):
    board.hold_fabric()
    family = guests.Background(board, guests.job_command(forks=2))
    guests.wait_until(board, "test $(grep -l frodo /proc/[0-9]*/wchan | wc -l) = 3")
    assert guests.counters(board)["queued"] == 1
    board.release_fabric()
    assert [guests.reply(line).status for line in family.output().splitlines()] == ["OK"] * 3


def test_the_wait_for_a_turn_is_reported(board):
    board.hold_fabric()
    first, second = (guests.enqueue(board, guests.job_command()) for _ in range(2))
    board.run("sleep 0.3")
    board.release_fabric()
    assert int(first.output().split()[2]) >= 0.3e9
    assert int(second.output().split()[1]) >= 0.3e9


@pytest.mark.parametrize("ending", ["delivered", "too long", "bad address", "lost interrupt"])
def test_no_copy_of_a_job_stays_in_memory(board, ending):
    secret = hashlib.shake_256(ending.encode()).digest(512)
    output = hashlib.shake_128(secret).digest(512)
    settings = {"too long": {"reply_capacity": 32}, "bad address": {"reply": 8}}.get(ending, {})
    command = guests.job_command(wire.job(wire.shake(secret, 64)), **settings)

    with board.memory() as memory:
        if ending == "lost interrupt":
            board.run(f"echo 1000 > {guests.TIMEOUT}")
            board.inject("s2mm_lost_interrupt")
            line = board.run(command).strip()
        else:
            board.hold_fabric()
            client = guests.enqueue(board, command)
            assert memory.find(secret) >= 0
            board.release_fabric()
            line = client.output()

        expected = {"too long": "EMSGSIZE", "bad address": "EFAULT", "lost interrupt": "ETIMEDOUT"}
        assert line.split()[0] == expected.get(ending, "ok")
        # The ends, since a freed object's start is overwritten in any case.
        assert memory.find(secret[-32:]) == memory.find(output[-32:]) == -1


def test_a_reply_that_poses_as_a_shorter_one_is_found_out_and_wiped(board):
    """A row of S'A with S' = 1 is a row of A, so a client can choose any word of its reply."""
    n, forged_at = 640, 8
    tail = hashlib.shake_256(b"tail").digest(8)
    row = bytearray(2 * n)
    row[8:16] = wire.put("TRAILER", magic=wire.FZ["WIRE_MAGIC"], length=forged_at + 1)
    row[-8:] = tail
    secret = np.zeros((8, 4), int)
    secret[:, 0] = 1
    request = wire.job(wire.secret(secret), wire.product("SA", n, 1, "host", bytes(row)))

    assert guests.job(board, request, reply_capacity=8 * (forged_at + 1)) == "EMSGSIZE"
    with board.memory() as memory:
        assert memory.find(8 * tail) == -1


def test_only_the_group_may_open_the_device(board):
    assert board.run("job", user="nobody") == "EACCES\n"
    # Falling back to the CPU here would hide the mistake.
    message = board.run(
        f"echo {guests.official(guests.QUICKEST)[0].line} | kem auto all", user="nobody"
    )
    assert "no permission to use /dev/frodo0: is this user in the group frodo?" in message
