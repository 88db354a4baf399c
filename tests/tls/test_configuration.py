"""What the two shipped files do to other programs, with the module and without it."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.site import DEADLINE_S, LOOPBACK
from tests.tls import wire
from tests.tls.support import (
    BY_NAME,
    METER_GROUP,
    PYTHON_PEER,
    attempt,
    operations,
    run,
    s_client,
    s_server,
    stale_error,
)

STRICT, SYSTEM = (ROOT / "host/provider" / name for name in ("openssl.cnf", "system.cnf"))
STOCK = {"OPENSSL_CONF": "/dev/null"}
# A system with a policy of its own, in the sections that Ubuntu uses.
POLICY = """
openssl_conf = openssl_init
config_diagnostics = 1
[openssl_init]
ssl_conf = ssl_sect
[ssl_sect]
system_default = system_default_sect
[system_default_sect]
CipherString = DEFAULT:!CHACHA20:@SECLEVEL=2
"""
NGINX = """
daemon off; master_process off; pid pid; error_log stderr notice; events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {
        listen unix:secure ssl;
        listen unix:plain;
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_certificate server.pem;
        ssl_certificate_key server.key;
        location / { ACTION; }
    }
}
"""


@pytest.fixture(scope="module")
def rsa(tmp_path_factory):
    """Only with an RSA certificate can a connection lose forward secrecy."""
    folder = tmp_path_factory.mktemp("rsa")
    identity = ["-subj", "/CN=localhost", "-addext", f"subjectAltName=DNS:localhost,IP:{LOOPBACK}"]
    files = ["-keyout", folder / "server.key", "-out", folder / "server.pem"]
    run(["openssl", "req", "-x509", "-newkey", "rsa:3072", "-noenc", *identity, *files], STOCK)
    shutil.copy(folder / "server.pem", folder / "ca.pem")
    return folder


@pytest.fixture
def site(release, rsa, monkeypatch):
    shutil.copytree(rsa, release.folder, dirs_exist_ok=True)
    monkeypatch.chdir(release.folder)
    return release


@pytest.fixture(params=["module", "no module"])
def has_module(request):
    return request.param == "module"


@pytest.fixture
def strict(site, has_module):
    modules = site.build / "lib" if has_module else site.folder
    return {"OPENSSL_CONF": str(STRICT), "OPENSSL_MODULES": str(modules)}


def including_ours(text, environment):
    Path("including.cnf").write_text(f"{text}\n.include {SYSTEM}\n")
    return environment | {"OPENSSL_CONF": str(Path("including.cnf").resolve())}


@pytest.fixture
def system(strict):
    return including_ours(POLICY, strict)


@contextmanager
def nginx(site, environment, action='return 200 "$ssl_protocol $ssl_cipher $ssl_curve"'):
    Path("nginx.conf").write_text(NGINX.replace("ACTION", action))
    command = [tools.program("nginx", "nginx-light"), "-e", "stderr", "-p", ".", "-c", "nginx.conf"]
    with site.start(command, environment) as server:
        server.wait_for("event method")
        yield
    for socket in ("secure", "plain"):
        Path(socket).unlink()


def curl(environment, *options):
    """Returns the page, or nothing."""
    command = ["curl", "-sS", "--noproxy", "*", "--cacert", "ca.pem", *options]
    return attempt(command, environment).stdout


def ask_nginx(environment, *options):
    return curl(environment, "--unix-socket", "secure", *options, "https://localhost/")


def used_frodokem(page):
    return page.endswith((METER_GROUP, hex(BY_NAME[METER_GROUP].code_point)))


def test_strict_nginx_uses_frodokem_or_fails(site, strict, has_module):
    with nginx(site, strict):
        assert used_frodokem(ask_nginx(site.environment())) == has_module
        assert ask_nginx(STOCK) == ""
        assert ask_nginx(STOCK, "--tls-max", "1.2") == ""
        assert ask_nginx(STOCK, "--tls-max", "1.2", "--ciphers", "kRSA") == ""


def test_system_nginx_prefers_frodokem_and_serves_the_rest_as_before(site, system, has_module):
    def answers():
        options = [[], ["--tls-max", "1.2"], ["--curves", "P-384"]]
        return [ask_nginx(STOCK, *option) for option in options]

    with nginx(site, STOCK):
        before = answers()
    assert before[1].startswith("TLSv1.2 ECDHE-RSA-")
    with nginx(site, system):
        assert answers() == before
        assert used_frodokem(ask_nginx(system)) == has_module


def client_connects(site, program, port, environment):
    if program == "curl":
        return curl(environment, f"https://{LOOPBACK}:{port}/") != ""
    return attempt([*PYTHON_PEER, "client", ".", str(port), "1"], environment).stdout == "200\n"


@pytest.mark.parametrize("version", ["-tls1_2", "-tls1_3"])
@pytest.mark.parametrize("program", ["curl", "python"])
def test_a_client_and_a_classical_server(site, strict, system, program, version):
    with site.start(s_server(site, "-www", version, connections=2), STOCK) as server:
        assert client_connects(site, program, server.port, system)
        assert not client_connects(site, program, server.port, strict)


@pytest.mark.parametrize("program", ["curl", "python"])
def test_a_client_and_a_server_that_has_both(site, strict, system, has_module, program):
    profile = site.folder / "profile"
    profile.touch()
    command = s_server(site, "-www", "-groups", f"X25519:{METER_GROUP}", connections=2)
    with site.start(command, site.environment(profile=profile)) as server:
        assert client_connects(site, program, server.port, system)
        assert client_connects(site, program, server.port, strict) == has_module
    assert operations(profile) == ([("encaps", METER_GROUP)] * 2 if has_module else [])


@pytest.mark.parametrize("version", ["-tls1_2", "-tls1_3"])
def test_a_python_server_and_a_classical_client(site, strict, system, version):
    for environment, answers in [(system, True), (strict, False)]:
        with site.start([*PYTHON_PEER, "threading", "."], environment) as server:
            page = attempt(s_client(site, server.port, version), STOCK, "GET /\n").stdout
        assert ("200 OK" in page) == answers


def test_nginx_as_a_client_does_not_fall_to_static_rsa(site, strict, system):
    """It asks for older protocols, and for ciphers of its own."""
    command = s_server(site, "-www", "-tls1_2", "-cipher", "ECDHE:kRSA", connections=2)
    with site.start(command, STOCK) as upstream:
        action = f"proxy_pass https://{LOOPBACK}:{upstream.port}"
        for environment, answer in [(system, "Cipher is ECDHE-RSA-"), (strict, "502 Bad Gateway")]:
            with nginx(site, environment, action):
                assert answer in curl(STOCK, "--unix-socket", "plain", "http://localhost/")


def start_patiently(site, command, environment):
    """s_server and s_client stop where their input ends."""
    return site.start(["sh", "-c", f'sleep {DEADLINE_S} | "$@"', "sh", *command], environment)


def key_exchange(site, openssl, protocol, server_environment, client_environment):
    """What s_client says of it, or None if either end gives up."""
    listen = ["-accept", f"{LOOPBACK}:0", "-naccept", "1", "-cert", "server.pem"]
    serve = [openssl, "s_server", protocol, *listen, "-key", "server.key"]
    with start_patiently(site, serve, server_environment) as server:
        if not (port := server.wait_for(rf"{LOOPBACK}:(\d+)\n|:error:")[1]):
            return None
        connect = [openssl, "s_client", protocol, "-brief", "-connect", f"{LOOPBACK}:{port}"]
        with start_patiently(site, connect, client_environment) as client:
            # Over UDP, one end may never hear that the other has given up.
            doubtful = client if server_environment is STOCK else server
            if doubtful.wait_for(r"(ESTABLISHED|CIPHER is)|:error:|\nERROR")[1]:
                return client.wait_for(r"(?:Temp Key|TLS1.3 group): (.*)\n")[1]
    return None


@pytest.mark.parametrize("protocol", ["-dtls", "-tls1_2", "-no_ssl3"])
def test_strict_openssl_reaches_no_classical_peer(site, openssl, strict, protocol):
    assert key_exchange(site, openssl, protocol, strict, STOCK) is None
    assert key_exchange(site, openssl, protocol, STOCK, strict) is None


@pytest.mark.parametrize("protocol", ["-dtls", "-tls1_2", "-no_ssl3"])
def test_system_openssl_reaches_a_classical_peer_as_before(site, openssl, system, protocol):
    before = key_exchange(site, openssl, protocol, STOCK, STOCK)
    assert before.startswith("X25519")
    assert key_exchange(site, openssl, protocol, system, STOCK) == before
    assert key_exchange(site, openssl, protocol, STOCK, system) == before


@pytest.mark.parametrize("file", ["strict", "system"])
def test_two_ends_with_the_same_file_use_frodokem(site, openssl, file):
    profile = site.folder / "profile"
    environment = site.environment(profile=profile)
    if file == "system":
        text = f"{POLICY}[frodozynq_provider]\nprofile = profile"
        environment = including_ours(text, environment)
    with site.start([openssl, *s_server(site)[1:]], environment) as server:
        command = [openssl, *s_client(site, server.port)[1:]]
        assert run(command, environment, "frodo\nCLOSE\n") == "odorf\n"
    assert operations(profile) == [(step, METER_GROUP) for step in ("keygen", "encaps", "decaps")]


def test_system_only_adds_to_what_a_client_offers(site, openssl, system, has_module):
    def offer(environment):
        with (
            wire.listen() as (listener, port),
            site.start([openssl, *s_client(site, port)[1:]], environment),
            wire.accept(listener) as link,
        ):
            _, suites, extensions = wire.read_offer(link)
        for varying in (wire.KEY_SHARE, wire.PADDING):
            extensions.pop(varying, None)
        return extensions.pop(wire.SUPPORTED_GROUPS)[2:], suites, extensions

    Path("policy.cnf").write_text(POLICY)
    groups, *rest = offer({"OPENSSL_CONF": "policy.cnf"})
    added = bytes.fromhex("fe0b fe0a") if has_module else b""
    assert offer(system) == (added + groups, *rest)


def test_system_leaves_no_error_behind(site):
    """One that lay on OpenSSL's stack would be blamed on the program's next read."""
    assert stale_error("libssl.so.3", including_ours(POLICY, site.environment())) == 0


@pytest.mark.parametrize("file", [STRICT, SYSTEM], ids=lambda file: file.name)
def test_the_certificate_commands_work(site, openssl, file):
    environment = site.environment()
    if file == SYSTEM:
        stock = "/etc" if openssl == "openssl" else openssl.parents[1]
        environment = including_ours(f".include {stock}/ssl/openssl.cnf", environment)

    def ssl(line, answers=""):
        return run([openssl, *line.split()], environment, answers)

    for folder in ("newcerts", "private"):
        Path("demoCA", folder).mkdir(parents=True)
    Path("demoCA/index.txt").touch()
    ca, key = "demoCA/cacert.pem", "demoCA/private/cakey.pem"
    new_key = "-newkey ed25519 -noenc -keyout"
    ssl(f"req -x509 {new_key} {key} -subj /C=PT/ST=Porto/O=Utility/CN=authority -out {ca}")
    assert "CA:TRUE" in ssl(f"x509 -in {ca} -noout -ext basicConstraints")
    ssl(f"req -new {new_key} leaf.key -out request", "PT\nPorto\n\nUtility\n\nleaf\n\n\n\n")
    ssl("pkey -in leaf.key -pubout -out leaf.pub")
    for command in (
        "ca -batch -create_serial -in request",
        f"x509 -req -in request -CA {ca} -CAkey {key}",
        f"x509 -new -subj /CN=leaf -force_pubkey leaf.pub -CA {ca} -CAkey {key}",
    ):
        ssl(f"{command} -out leaf.pem")
        assert ssl(f"verify -trusted {ca} leaf.pem") == "leaf.pem: OK\n"
        assert "CA:TRUE" not in ssl("x509 -in leaf.pem -noout -text")


def test_a_file_of_settings_in_format_1_still_works(site):
    settings = "backend = cpu\noffload = none\nprofile = profile"
    released = Path(__file__).with_name("settings-1.cnf").read_text()
    Path("released.cnf").write_text(released.replace("backend = auto", settings))
    environment = site.environment() | {"OPENSSL_CONF": "released.cnf"}
    with site.start(s_server(site)) as server:
        assert run(s_client(site, server.port), environment, "frodo\nCLOSE\n") == "odorf\n"
    assert operations(Path("profile")) == [("keygen", METER_GROUP), ("decaps", METER_GROUP)]
