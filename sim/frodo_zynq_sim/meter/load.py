"""Measures the server's handshakes per second, with a crowd of meters connected at once."""

import argparse
import http.client
import json
import resource
import ssl
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from frodo_zynq.errors import ToolError
from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools
from frodo_zynq_sim.meter.build import build
from frodo_zynq_sim.meter.site import DEADLINE_S, LOOPBACK, Site

METERS = 200
ROUNDS = 5


def meter_names() -> list[str]:
    return [f"meter-{number}" for number in range(METERS)]


def tls_context(folder: Path, name: str) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=folder / "ca.pem")
    context.load_cert_chain(folder / f"{name}.pem", folder / f"{name}.key")
    return context


def crowd(folder: Path, port: int, rounds: int) -> float:
    """Returns the seconds that the rounds take. OPENSSL_CONF must have loaded the provider.

    In a round, no meter posts its reading until all of them have finished their handshakes.
    """
    contexts = [tls_context(folder, name) for name in meter_names()]
    together = threading.Barrier(METERS, timeout=DEADLINE_S)

    def post(context: ssl.SSLContext, number: int) -> None:
        link = http.client.HTTPSConnection(LOOPBACK, port, context=context, timeout=DEADLINE_S)
        together.wait()
        link.connect()
        together.wait()
        reading = {"n": "energy", "u": "Wh", "t": int(time.time()), "v": number, "id": str(number)}
        link.request("POST", "/readings", json.dumps([reading]))
        status = link.getresponse().status
        link.close()
        if status != http.client.NO_CONTENT:
            raise ToolError(f"the server answered {status}")

    def meter(context: ssl.SSLContext) -> None:
        try:
            for number in range(rounds):
                post(context, number)
        except threading.BrokenBarrierError:
            if not failed.is_set():
                raise
        except Exception:
            failed.set()
            together.abort()
            raise

    failed = threading.Event()
    started = time.perf_counter()
    with ThreadPoolExecutor(METERS) as pool:
        list(pool.map(meter, contexts))
    return time.perf_counter() - started


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(site: Site, rounds: int) -> str:
    """The site has certificates for the server and for `meter_names()`."""
    with site.start(site.serve()) as server:
        # OpenSSL reads its configuration once, so the crowd needs a process of its own.
        command = [sys.executable, "-m", "frodo_zynq_sim.meter.load", "--rounds", str(rounds)]
        command += ["--crowd", str(site.folder), str(server.port)]
        seconds = float(tools.run(command, cwd=ROOT, env=site.environment()))
        before = children_cpu_seconds()
    server_seconds = children_cpu_seconds() - before

    handshakes = METERS * rounds
    if (stored := len(site.readings())) != handshakes:
        raise ToolError(f"{stored} of {handshakes} readings were stored")
    return (
        f"{METERS} meters at once, {handshakes} handshakes, none failed (backend cpu, loopback)\n"
        f"{handshakes / seconds:.0f} handshakes per second, with the meters on the same cores\n"
        f"{1000 * server_seconds / handshakes:.1f} ms of the server's CPU time for each"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, choices=range(1, 101), default=ROUNDS, metavar="N")
    parser.add_argument("--crowd", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.crowd:
        print(crowd(Path(args.crowd[0]), int(args.crowd[1]), args.rounds))
        return
    with tools.as_program(), tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder), build())
        site.certify("server", LOOPBACK)
        site.certify("meter", *meter_names())
        print(measure(site, args.rounds))


if __name__ == "__main__":
    main()
