"""keygen, encaps and decaps, and what they leave on disk. Both commands meet every case."""

import base64
import contextlib
import functools
import os
import shlex
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from frodo_zynq import PublicKey, SecretKey
from frodo_zynq_sim import csim
from tests.keys import der
from tests.keys.commands import DECAPS, ENCAPS, KEYGEN, in_shell, program, snapshot
from tests.model import Model

in_c = functools.partial(in_shell, "frodozynq")


@pytest.fixture(params=["frodo-zynq", "frodozynq"])
def name(request, cli):
    return request.param


@pytest.fixture
def shell(name):
    return functools.partial(in_shell, name)


@pytest.fixture
def run(name, cli):
    """Quicker than `shell`, since it starts no Python."""
    return cli if name == "frodo-zynq" else in_c


@pytest.fixture
def exchanged(cli):
    assert [in_c(line).status for line in (KEYGEN, ENCAPS, DECAPS)] == [0, 0, 0]
    return snapshot()


def is_a_pair():
    return SecretKey.load("sk").public_key == PublicKey.load("pk")


@pytest.mark.parametrize("form", ["pem", "der", "raw", "hex"])
def test_an_exchange_between_the_commands_in_each_format(cli, run, form):
    other = in_c if run is cli else cli
    algorithm = "eFrodoKEM-1344-AES"
    named = f"--alg {algorithm}" if form in ("raw", "hex") else ""
    assert [
        run(f"keygen --pk pk --sk sk --alg {algorithm} --format {form}"),
        other(f"{ENCAPS} {named}"),
        run(f"{DECAPS} {named}"),
    ] == [
        (0, "", f"{algorithm} on cpu: wrote {paths}\n")
        for paths in ("pk and sk", "ct and sent", "received")
    ]
    written, secret = snapshot(), SecretKey.load("sk", algorithm)
    assert (written["sk"], written["pk"]) == (secret.encode(form), secret.public_key.encode(form))
    expected = Model(algorithm).decaps(secret.raw, written["ct"])
    assert written["sent"] == written["received"] == expected
    assert set(written) == {"pk", "sk", "ct", "sent", "received"}


def test_the_backend_is_the_callers_choice(run):
    backend = "--backend csim" + f" --module {csim.module('z7010')}" * (run is in_c)
    assert "on csim" in run(f"keygen --pk pk --sk sk {backend} --verify").err
    assert "--fabric has no effect in software" in run(f"{ENCAPS} --fabric z7010").err
    assert run(f"{DECAPS} {backend} --offload sa,gen").status == 0
    assert snapshot()["sent"] == snapshot()["received"]
    assert PublicKey.load("pk").algorithm.name == "FrodoKEM-976-SHAKE"


def test_secrets_are_private_whatever_the_umask_and_the_old_mode(run):
    Path("sk").touch(0o666)
    previous = os.umask(0)
    try:
        assert [run(line).status for line in (f"{KEYGEN} --force", ENCAPS, DECAPS)] == [0, 0, 0]
    finally:
        os.umask(previous)
    modes = {name: os.stat(name).st_mode & 0o777 for name in snapshot()}
    assert modes == {"pk": 0o666, "ct": 0o666, "sk": 0o600, "sent": 0o600, "received": 0o600}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (KEYGEN, "pk: already exists; use --force"),
        ("keygen --pk new --sk sk", "sk: already exists"),
        ("encaps --pk pk --ct new --ss sent", "sent: already exists"),
        (DECAPS, "received: already exists"),
        ("keygen --pk new --sk ./new", "two purposes"),
        ("decaps --sk sk --ct ct --ss sk --force", "two purposes"),
        ("decaps --sk sk --ct ct --ss link --force", "two purposes"),
        ("keygen --pk absent/pk --sk new", "directory does not exist"),
        ("keygen --pk pk/pk --sk new", "directory does not exist"),
        ("keygen --pk . --sk sk --force", "is a directory"),
        ("keygen --pk new/ --sk sk --force", "is a directory"),
        ("keygen --pk '' --sk sk --force", "is a directory"),
        ("keygen --pk loop --sk sk --force", "loop: Too many levels"),
        (f"keygen --pk {'p' * 300} --sk new", "File name too long"),
        ("keygen --pk /dev/full --sk sk --force", "/dev/full: No space left"),
        ("keygen --pk /dev/fd/900 --sk new", "/dev/fd/900: Bad file descriptor"),
        ("keygen --pk - --sk -", "only one"),
        ("keygen --pk a --sk b --alg Kyber", "unknown algorithm 'Kyber'"),
        ("encaps --pk absent --ct a --ss b", "absent: No such file"),
        ("encaps --pk . --ct a --ss b", "Is a directory"),
        ("encaps --pk /dev/null --ct a --ss b", "is empty"),
        ("encaps --pk /dev/zero --ct a --ss b", "too large"),
        ("encaps --pk sk --ct a --ss b", "sk: expected a public key, but this is a secret key"),
        ("decaps --sk pk --ct ct --ss a", "pk: expected a secret key, but this is a public key"),
        ("decaps --sk ct --ct sk --ss a", "the size of a ciphertext"),
        ("decaps --sk sk --ct pk --ss a", "pk: the text is PEM"),
        ("decaps --sk sk --ct sent --ss a", "sent: the ciphertext has 16 bytes"),
        ("decaps --sk sk --ct ct --ss a --alg FrodoKEM-976-AES", "is for FrodoKEM-640-AES"),
    ],
    ids=lambda text: text[:50],
)
def test_a_refusal_changes_nothing_and_is_the_same_from_both(cli, exchanged, line, cause):
    os.link("sk", "link")
    os.symlink("loop", "loop")
    messages = [command(line).refusal.partition(": ")[2] for command in (cli, in_c)]
    assert cause in messages[0]
    if len(line) < 256:  # A report has no room for the whole of a longer path.
        assert messages[0] == messages[1]
    assert cause in messages[1]
    assert snapshot() == exchanged | {"link": exchanged["sk"]}


@pytest.mark.parametrize(
    ("line", "culprit"),
    [
        ("keygen --pk pk", "--sk"),
        (f"{KEYGEN} --format jwk", "--format"),
        (f"{ENCAPS} --verify", "--verify"),
        (f"{DECAPS} --pk pk", "--pk"),
    ],
)
def test_a_malformed_command_line(shell, line, culprit):
    outcome = shell(line)
    assert (outcome.status, outcome.out, snapshot()) == (2, "", {})
    assert culprit in outcome.err


@pytest.mark.usefixtures("exchanged")
def test_a_ciphertext_of_the_other_variant_is_named(run):
    assert run("keygen --pk epk --sk esk --alg eFrodoKEM-640-AES").status == 0
    assert run("encaps --pk epk --ct ect --ss ess").status == 0
    assert "eFrodoKEM" in run("decaps --sk sk --ct ect --ss a").refusal
    assert "salt" in run("decaps --sk esk --ct ct --ss a").refusal


@pytest.mark.parametrize("paste", [base64.b64encode, base64.encodebytes, base64.b16encode])
def test_a_key_and_a_ciphertext_as_people_paste_them(run, exchanged, paste):
    Path("sk").write_bytes(paste(SecretKey.load("sk").raw))
    Path("ct").write_bytes(paste(exchanged["ct"]).decode().replace("\n", "\r\n").encode("utf-16"))
    assert run("decaps --sk sk --ct ct --ss again --alg FrodoKEM-640-AES").status == 0
    assert snapshot()["again"] == exchanged["sent"]


@pytest.mark.parametrize("byte", [b"A", b" ", b"\0"])
def test_a_ciphertext_that_looks_like_text_is_still_one(run, exchanged, byte):
    ct = byte * len(exchanged["ct"])
    Path("ct").write_bytes(ct)
    assert run(f"{DECAPS} --force").status == 0
    assert snapshot()["received"] == Model("FrodoKEM-640-AES").decaps(SecretKey.load("sk").raw, ct)


@pytest.mark.usefixtures("exchanged")
def test_encapsulating_to_a_certificate(run):
    certificate = der.certificate(PublicKey.load("pk").encode("der"))
    Path("pk").write_text(der.pem("CERTIFICATE", certificate))
    assert run(f"{ENCAPS} --force").status == run(f"{DECAPS} --force").status == 0
    assert snapshot()["sent"] == snapshot()["received"]


def test_force_replaces_both_keys(run, exchanged):
    assert run(f"{KEYGEN} --force").status == 0
    assert set(snapshot()) == set(exchanged)
    assert snapshot()["sk"] != exchanged["sk"]
    assert is_a_pair()


@pytest.mark.parametrize("system", [{}, {"FAT": 1}], ids=["ext4", "fat"])
def test_a_full_disk_leaves_the_old_pair(shell, exchanged, system):
    assert "pk: No space left" in shell(f"{KEYGEN} --force", FULL=2, **system).refusal
    assert snapshot() == exchanged


@pytest.mark.parametrize("line", [f"{KEYGEN} --force", "keygen --pk new-pk --sk new-sk"])
def test_a_failure_at_the_second_name_undoes_the_first(shell, exchanged, line):
    assert "pk: Input/output error" in shell(line, BROKEN=4).refusal
    assert snapshot() == exchanged


@pytest.mark.parametrize("system", [{}, {"FAT": 1}], ids=["ext4", "fat"])
def test_a_file_that_appears_after_the_check_is_kept(shell, system):
    assert "pk: already exists" in shell(KEYGEN, INTRUDER="pk", **system).refusal
    assert snapshot() == {"pk": b""}


def test_a_file_system_without_hard_links(shell):
    for line in (KEYGEN, f"{KEYGEN} --force"):
        assert shell(line, FAT=1).status == 0
        assert is_a_pair()
        assert set(snapshot()) == {"pk", "sk"}


@pytest.mark.parametrize(("system", "left"), [({}, set()), ({"FAT": 1}, {"pk", "sk"})])
def test_a_signal_while_writing_leaves_both_files_or_none(shell, system, left):
    assert shell(KEYGEN, TERMINATE=1, **system).status == -signal.SIGTERM
    assert set(snapshot()) == left


def is_waiting_with_a_draft(pid):
    folder = Path(f"/proc/{pid}")
    with contextlib.suppress(FileNotFoundError):
        has_draft = any(os.readlink(d).startswith(f"{Path.cwd()}/") for d in folder.glob("fd/*"))
        return has_draft and "(sleeping)" in (folder / "status").read_text()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_waiting_for_a_pipe_leaves_nothing(name, stop):
    os.mkfifo("pipe")
    line = shlex.split("keygen --sk sk --pk pipe")
    with subprocess.Popen([*program(name), *line], stderr=subprocess.PIPE) as process:
        wait_until(lambda: is_waiting_with_a_draft(process.pid))
        process.send_signal(stop)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode in (-stop, 128 + stop)
    assert snapshot() == {}


def test_a_symbolic_link_is_followed_only_with_force(run):
    Path("folder").mkdir()
    Path("folder/link").symlink_to("elsewhere")
    Path("sk").symlink_to("folder/link")
    assert "already exists" in run(KEYGEN).refusal
    assert run(f"{KEYGEN} --force").status == 0
    assert Path("sk").is_symlink()
    assert SecretKey.load("folder/elsewhere").public_key == PublicKey.load("pk")


def test_a_named_pipe_is_written_to_and_not_replaced(run, exchanged):
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(Path("pipe").read_bytes)
        assert run("decaps --sk sk --ct ct --ss pipe").status == 0
        assert received.result(60) == exchanged["sent"]
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize(
    "streams",
    [
        "--ct - --ss - < ct >> log",
        "--ct /dev/stdin --ss /dev/stdout < ct >> log",
        "--ct ct --ss /dev/fd/5 --force 5>> log",
    ],
)
def test_a_redirected_stream_is_written_to_and_not_replaced(shell, exchanged, streams):
    Path("log").write_bytes(b"earlier\n")
    assert shell(f"decaps --sk sk {streams}").status == 0
    assert snapshot() == exchanged | {"log": b"earlier\n" + exchanged["sent"]}


@pytest.mark.parametrize(
    "line",
    [
        "decaps --force --sk - --ct ct --ss sk < sk",
        "decaps --sk sk --ct ct --ss - >> sk",
        "keygen --force --pk - --sk sk >> sk",
    ],
)
def test_a_redirected_stream_is_not_given_a_second_purpose(shell, exchanged, line):
    assert "two purposes" in shell(line).refusal
    assert snapshot() == exchanged


def test_python_saves_by_the_same_rules(cli, secret):
    path = Path("-")
    secret.save(path)
    assert (SecretKey.load(path), path.stat().st_mode & 0o777) == (secret, 0o600)
    with pytest.raises(ValueError, match="already exists"):
        secret.save(path, "der")
    secret.save(path, "der", force=True)
    assert path.read_bytes() == secret.encode("der")
    with pytest.raises(OSError, match="No space left on device: '/dev/full'"):
        secret.save("/dev/full")
    with pytest.raises(FileNotFoundError):
        SecretKey.load("absent")
